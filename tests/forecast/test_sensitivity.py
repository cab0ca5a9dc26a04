import numpy as np
import pandas as pd
import pytest
from scipy import stats

import recapture
from recapture import InputError, Scenario, simulate

THIN = pd.DataFrame(
    {
        "stratum": range(1, 6),
        "marked": [0, 0, 30, 0, 0],
        "recaptured": [0, 0, 2, 0, 0],
        "unmarked": [500, 1200, 3000, 1500, 400],
    }
)


def test_priors_matter_where_data_are_thin_and_not_where_they_are_rich():
    rich = recapture.sensitivity(recapture.fit(simulate(Scenario(marks=1000), 1).season, seed=1))
    assert not rich.matters
    assert all(abs(shift.change) < 0.02 for shift in rich.shifts)
    thin = recapture.sensitivity(recapture.fit(THIN, seed=1))
    narrower, wider = thin.shifts
    assert thin.matters
    assert narrower.total.upper < thin.fitted[0].upper < wider.total.upper


def test_the_change_is_the_exact_one_within_its_monte_carlo_error():
    """With a large catch the pooled total is close to the catch over p, whose posterior is a Beta."""
    result = recapture.sensitivity(recapture.fit(THIN, "pooled", seed=1))
    for shift, a in zip(result.shifts, (2, 0.5), strict=True):
        exact = stats.beta.median(3, 29) / stats.beta.median(2 + a, 28 + a) - 1
        assert abs(shift.change - exact) < 4 * shift.change_mcse < abs(exact)


def test_chosen_priors_of_a_saved_fit(tmp_path):
    fit = recapture.load(recapture.fit(THIN, seed=1, draws=100).save(tmp_path / "thin.nc"))
    assert list(recapture.sensitivity(fit, 3, "capture_drift").priors) == ["capture_drift"]
    with pytest.raises(InputError, match="no prior named 'season_size'"):
        recapture.sensitivity(fit, priors="season_size")
    with pytest.raises(InputError, match="above 1"):
        recapture.sensitivity(fit, 1)


def test_the_option_leaves_the_fit_as_it_was(command, tmp_path):
    THIN.to_csv(file := tmp_path / "thin.csv", index=False)
    plain, checked = (
        command("fit", file, "--seed", 1, "--json", *more).json for more in ([], ["--sensitivity"])
    )
    assert checked["total"] == plain["total"]
    assert [shift["priors"] for shift in checked["sensitivity"]["shifts"]] == ["narrower", "wider"]
    assert "The priors matter:" in command("fit", file, "--seed", 1, "--sensitivity").out


def test_warnings_that_the_prior_is_doing_the_work():
    def warned(scenario, **options):
        return " ".join(recapture.fit(simulate(scenario, 1).season, seed=1, **options).warnings)

    assert "prior" not in warned(Scenario())
    assert "days from any trial" in warned(Scenario(trial_strata=tuple(range(8))))
    assert "upper limit" in warned(Scenario(pulses=1), drop_catch=np.arange(1, 15).tolist())
