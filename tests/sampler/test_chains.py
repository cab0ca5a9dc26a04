import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import recapture
from benchmarks.agreement import FALSE_ALARM, compare
from benchmarks.speed.tables import with_lags
from recapture import InputError
from recapture.options.fitting import FitOptions
from recapture.sampler.chains import Chains
from recapture.sampler.guide import Guide
from recapture.season.model.assembly import Assembly
from recapture.season.model.outlining import outline_of
from recapture.season.model.setup import set_up
from recapture.season.model.starts import starting_values

EXAMPLE = Path(__file__).parents[2] / "examples" / "season.csv"


def fit(**options):
    return recapture.fit(EXAMPLE, **{"model": "btspas", "seed": 1, "draws": 20, "burn_in": 50} | options)


def same_draws(one, other):
    return all(np.array_equal(values, other.draws[name]) for name, values in one.draws.items())


@pytest.mark.parametrize("options", [{"chains": 12}, {"draws": None, "burn_in": None}])
def test_draws_do_not_depend_on_threads(options):
    assert same_draws(fit(threads=1, **options), fit(threads=3, **options))


def test_seed_repeats_a_fit_even_when_it_was_not_given():
    first = fit(seed=None)
    assert same_draws(first, fit(seed=first.options.seed))
    assert not same_draws(first, fit(seed=first.options.seed + 1))


@pytest.mark.parametrize("chains", [1, 3, 5])
def test_any_number_of_chains(chains):
    result = fit(chains=chains, draws=None, burn_in=None)
    totals = result.quantity("total_unmarked")
    assert result.converged
    assert len(totals) == result.diagnostics.chains == len(np.unique(totals, axis=0)) == chains
    usual = fit(seed=2, draws=500, burn_in=None).quantity("total_unmarked")
    assert compare({"total": (totals, usual)})["p"].min() > FALSE_ALARM


def test_thinning_keeps_every_nth_iteration():
    plain, thinned = fit(draws=60, burn_in=None), fit(draws=10, burn_in=None, thin=6)
    assert (thinned.diagnostics.iterations, thinned.diagnostics.thin) == (60, 6)
    np.testing.assert_array_equal(thinned.quantity("run_noise"), plain.quantity("run_noise")[:, 5::6])


def test_chains_start_where_they_are_told():
    options = FitOptions(model="btspas")
    setup = set_up(recapture.read_seasons(EXAMPLE), options)
    assembly = Assembly(setup, outline_of(setup)[0])
    given = [{"run_noise": 3, "capture_probability": 0.2}, {"run_noise": 0.5, "capture_probability": 0.01}]
    starts = starting_values(json.dumps(given), assembly, 4)
    with ThreadPoolExecutor(1) as executor:
        chains = Chains(assembly.builder.posterior(), 4, np.random.SeedSequence(1), executor, starts)
    values = chains.quartets[0].settle(chains.target)[0]
    logits = values[chains.guide.ranks[assembly.logits.unknowns]]
    noise = values[chains.guide.size + 1 + list(assembly.builder.sds).index("run_noise")]
    np.testing.assert_allclose(expit(logits), [[0.2, 0.01] * 2] * 26)
    np.testing.assert_allclose(noise, [3, 0.5] * 2)


@pytest.mark.parametrize(
    "init",
    [
        [{"run_noise": 30}, {"run_noise": 0.01}],
        [{"capture_probability": 0.5}, {"capture_probability": 0.01}],
        {"unmarked": 1},
        {"unmarked": 1e9, "capture_probability": 1e-4},
    ],
)
def test_burn_in_forgets_the_start(init):
    started, usual = fit(init=init, draws=500, burn_in=None), fit(seed=2, draws=500, burn_in=None)
    assert started.diagnostics.max_rhat < 1.05
    pairs = {name: (started.quantity(name), usual.quantity(name)) for name in ("run_noise", "total_unmarked")}
    assert compare(pairs)["p"].min() > FALSE_ALARM


@pytest.mark.parametrize("init", [{"unmarked": 1}, {"unmarked": 1e9, "capture_probability": 1e-4}])
def test_burn_in_forgets_a_wild_start_under_smooth(init):
    assert fit(model="smooth", init=init, draws=300, burn_in=None).diagnostics.max_rhat < 1.05


def test_starting_values_are_read_from_a_file(tmp_path):
    path = tmp_path / "starts.json"
    path.write_text('{"capture_probability": 0.05,\n "run_noise": 1}')
    assert same_draws(fit(init=path), fit(init={"capture_probability": 0.05, "run_noise": 1}))
    assert not same_draws(fit(init=path), fit())


@pytest.mark.parametrize(
    ("init", "message"),
    [
        ("no-such-file.json", "Cannot read the starting values"),
        ("{run_noise: 1}", "must be JSON"),
        ([{}] * 9, "a list of up to 8"),
        ({"run_nose": 1}, "run_noise"),
        ({"run_noise": 0}, "must lie above 0"),
        ({"capture_probability": 1.5}, "below 1"),
        ({"unmarked": [1, 2]}, "a list of 26"),
    ],
)
def test_bad_starting_values_are_refused(init, message):
    with pytest.raises(InputError, match=message):
        fit(init=init)


def test_progress_is_reported_and_can_stop_a_fit():
    stages = {}
    fit(progress=stages.__setitem__)
    assert stages == {"Warming up": pytest.approx(1, abs=0.05), "Sampling": 1}

    def stop(stage, share):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        fit(progress=stop)


def test_ctrl_c_stops_the_command_without_a_traceback(interrupted):
    endless = ["fit", EXAMPLE, "--draws", "10000", "--thin", "1000", "--burn-in", "50", "--threads", "1"]
    status, out, err = interrupted("Sampling", *endless)
    assert (status, out) == (130, "")
    assert "Traceback" not in err


def test_the_work_of_a_step_grows_no_faster_than_the_lag_columns():
    def work(columns):
        setup = set_up(recapture.read_seasons(with_lags(columns)), FitOptions())
        guide = Guide(Assembly(setup, outline_of(setup)[0]).builder.posterior())
        return np.array([len(guide.pattern.targets), len(guide.likelihood.factors)])

    assert (work(40) < 12 * work(4)).all()
