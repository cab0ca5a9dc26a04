"""Several sites in one fit."""

import numpy as np
import pandas as pd
import pytest

import recapture
from recapture import InputError
from recapture.options.fitting import FitOptions
from recapture.season.model.outlining import reported_outline
from recapture.season.model.setup import set_up
from tests.fit.test_field_faults import assert_same_draws, fit, weeks


def site(name, p, seasons=(2020, 2021), strata=8, marked=1000):
    """10,000 fish pass each week."""
    table = weeks(marked=marked, recaptured=[round(marked * p)] * strata, unmarked=round(10_000 * p))
    return pd.concat([table.assign(site=name, season=season) for season in seasons])


SITES = pd.concat(
    [site("Mill", 0.2), site("Deer", 0.02, (2021, 2022), 10), site("Butte", 0.05, [2021], marked=0)]
)


@pytest.fixture(scope="module")
def together():
    return fit(SITES)


def test_each_site_keeps_its_own_capture(together):
    assert np.median(together.total(season="Mill:2021")) == pytest.approx(80_000, rel=0.05)
    assert np.median(together.total(season="Deer:2021")) == pytest.approx(100_000, rel=0.08)
    assert together["capture_level[Mill]"].lower > together["capture_level[Deer]"].upper


def test_a_site_with_no_trial_rests_on_the_others(together):
    lower, upper = np.quantile(together.total(season="Butte"), [0.025, 0.975])
    assert lower < 80_000 < upper and upper > 10 * lower
    assert any("no trial at Butte" in warning for warning in together.warnings)


def test_the_order_of_the_sites_does_not_matter():
    assert_same_draws(fit(SITES), fit(pd.concat([rows for _, rows in SITES.groupby("site")][::-1])))


def test_a_saved_fit_of_sites_opens_whole(together, tmp_path):
    assert_same_draws(recapture.load(together.save(tmp_path / "sites.nc")), together)


def test_one_site_or_season_can_be_reported():
    assert fit(SITES, site="Mill").trapping.titles == ["2020", "2021"]
    assert fit(SITES, season=2021).trapping.titles == ["Butte:2021", "Deer:2021", "Mill:2021"]
    one = fit(SITES, site="Deer", season=2021, drop_marks=3)
    assert one.trapping.trials.sum() == 9 and one.setup.trapping.trials.sum() == 35
    assert not fit(SITES, site="Mill", drop_marks="2021:3").trapping.trials[10]
    assert_same_draws(fit(SITES, site="Mill", alone=True), fit(site("Mill", 0.2)))
    with pytest.raises(InputError, match=r"no site 'Mil'.*Mill"):
        fit(SITES, site="Mil")


def test_sites_may_differ_in_groups_and_in_having_flow():
    mill = site("Mill", 0.2).assign(fry=1500, smolt=500, flow=lambda rows: 100 + 10 * rows.stratum)
    table = pd.concat([mill, site("Deer", 0.02).assign(fry=200)]).drop(columns="unmarked")
    result = fit(table, groups="fry,smolt")
    alone = fit(table, groups="fry,smolt", site="Deer", season="Deer:2020", alone=True, drop_marks=3)
    assert np.median(alone.total()) == pytest.approx(80_000, rel=0.1)
    assert np.isnan(result.total("smolt", "Deer:2020")).all()
    assert np.median(result.total(season="Deer:2020")) == pytest.approx(80_000, rel=0.08)
    assert np.median(result.total("smolt", "Mill:2020")) == pytest.approx(20_000, rel=0.08)


def outline(table, **options):
    return reported_outline(set_up(recapture.read_seasons(table), FitOptions.of(options)))


def test_a_label_may_name_another_site_than_the_one_that_is_reported():
    table = recapture.read_seasons(SITES.query("season == 2021").drop(columns="season"))
    setup = set_up(table, FitOptions.of({"site": "Mill", "drop_marks": ["Deer:3", "4"]}))
    assert setup.trapping.named(~setup.trapping.trials).endswith("week 3 at Deer, and week 4 at Mill")


def test_clip_shares_may_differ_by_site():
    table = SITES.assign(clipped=SITES.unmarked // 10).rename(columns={"unmarked": "unclipped"})
    found = outline(table, clip_share="0.1,Deer=0.2,Mill:2021=0.3,2022=0.4")
    hatchery = found.groups.index("hatchery")
    shares = found.grouping.shares[hatchery, hatchery, found.trapping.starts[:-1]]
    assert dict(zip(found.trapping.titles, shares, strict=True)) == {
        "Butte:2021": 0.1,
        "Deer:2021": 0.2,
        "Deer:2022": 0.4,
        "Mill:2020": 0.1,
        "Mill:2021": 0.3,
    }


def test_a_late_group_that_is_not_yet_due_stays_in_the_run():
    table = site("Mill", 0.2).rename(columns={"unmarked": "fry"}).reset_index(drop=True)
    table["smolt"] = np.where(table.stratum > 5, 50, np.nan)
    table.loc[(table.season == 2021) & (table.stratum > 4), ["fry", "smolt", "marked", "recaptured"]] = np.nan
    options = FitOptions.of({"groups": "fry,smolt", "starts_after": {"smolt": 5}, "season": 2021})
    found = reported_outline(set_up(recapture.read_seasons(table, options), options))
    assert found.grouping.present[1].tolist() == [False] * 5 + [True] * 3
