import shlex
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import recapture
from benchmarks.calibration import uniformity
from benchmarks.open import calibration, peers, problems
from benchmarks.open.rivers import Spawning
from recapture import InputError
from recapture.errors import NothingToEstimate

QUICK = {"seed": 1, "chains": 4, "draws": 30, "burn_in": 50}
CONSTANT = {"survival": "constant", "capture": "constant", "arrivals": "time"}
SMALL = Spawning(fish=900, visits=7, tagged=0.5)


@pytest.fixture(scope="module")
def survey():
    return SMALL.survey(1)


def quick(survey, histories=None, **changes):
    histories = survey.histories if histories is None else histories
    return recapture.escapement(histories, **survey.options() | QUICK | changes)


def same(one, other):
    return np.array_equal(one.draws["escapement"], other.draws["escapement"])


def kinds(result):
    return {warning.notice.kind for warning in result.warnings if hasattr(warning, "notice")}


@pytest.mark.parametrize(
    ("river", "expected"),
    [("american_2021", [7431, 10721, 0.455, 0.567]), ("sacramento_winter_2021", [5390, 6061, 0.787, 0.286])],
)
def test_the_constant_model_matches_maximum_likelihood(shared, river, expected):
    histories, files = problems.carcass_files(river)
    fit = recapture.escapement(histories, chops=files["chops"], **CONSTANT, seed=1, draws=200)
    found = fit.summary("present", "escapement", "typical_survival", "typical_capture")["median"]
    assert found.tolist() == pytest.approx(expected, rel=0.03)


def test_the_dipper_matches_jags(shared):
    table = pd.read_csv(shared / "data/histories/dipper.csv", dtype=str)[["ch"]]
    present = recapture.escapement(table, **CONSTANT, seed=1).draws["present"]
    # The reference's prior is uniform in N, and ours 1/N.
    assert np.average(present, weights=present) == pytest.approx(312.4, abs=0.6)
    assert np.quantile(present, [0.025, 0.975]) == pytest.approx([301, 328], abs=1.5)


def test_the_chase_rivers_groups_hold_their_maximum_likelihood(shared):
    options = {"survival": "group", "capture": "group", "arrivals": "time", "inp_groups": "adults,jacks"}
    path = shared / "data/histories/inp/chase.inp"
    fit = recapture.escapement(path, intervals="1.5,1,1,1,1,1,1.5", **options, seed=1, draws=300)
    expected = {"by_group[adults]": 382, "by_group[jacks]": 603, "present": 339 + 553}
    for name, value in (
        expected | {"typical_survival[adults]": 0.697, "typical_capture[jacks]": 0.179}
    ).items():
        assert abs(fit[name].median - value) < fit[name].sd


@pytest.mark.study
def test_the_default_survival_agrees_with_jags(shared, need):
    need(shutil.which("jags"), "JAGS")
    theirs = peers.by_jags("lemhi", problems.lemhi(), 5000)
    ours = peers.ours_like(problems.fit("lemhi", seed=1), theirs)
    assert abs(peers.gaps(ours, theirs)).max() < 4.5


@pytest.mark.study
def test_a_short_calibration_passes_and_its_control_fails():
    assert uniformity(calibration.ranks("escapement", 25)).min() > 0.01
    assert uniformity(calibration.ranks("control", 25)).min() < 0.01


def test_what_must_not_matter_does_not(survey, tmp_path):
    survey.chops.to_csv(tmp_path / "chops.csv", index=False)
    plain, histories, chops = quick(survey), survey.histories, survey.chops
    weeks = {name: f"Week {name}" for name in chops}
    changes = [
        {"histories": histories[::-1], "covariates": survey.covariates.sample(frac=1, random_state=1)},
        {"intervals": [7] * 6},
        {"chops": tmp_path / "chops.csv"},
        {"histories": histories.rename(columns={"tag": "Hog ring"})},
        {"covariates": survey.covariates.assign(tag=survey.covariates["tag"].map("00{}.0".format))},
        {"histories": histories.merge(survey.covariates), "covariates": None},
        {"chops": pd.concat([chops // 2, chops - chops // 2])},
        {"chops": pd.concat([chops // 2, chops - chops // 2, chops]).assign(section=["A", "B", "All"])},
        {"chops": chops.melt(var_name="visit", value_name="chops")[::-1]},
        {
            "histories": histories.rename(columns=weeks | {"tag": "Disc Tag #"}),
            "chops": chops.add_prefix("X"),
        },
        {
            "covariates": survey.covariates.replace({"F": "female", "M": "m"}).rename(
                columns={"length": "FL (mm)"}
            )
        },
    ]
    for number, change in enumerate(changes):
        assert same(quick(survey, **change), plain), number
    inches = quick(survey, covariates=survey.covariates.assign(length=survey.covariates["length"] / 25.4))
    assert inches.scores == pytest.approx(plain.scores, abs=0.5)
    assert len(inches.breakdowns["length"]) == len(plain.breakdowns["length"])


def test_a_missed_visit_is_the_same_left_out_blank_or_zero(survey):
    histories = survey.histories[survey.histories["4"] != 2]
    histories = histories[histories[list("23567")].any(axis=1)]
    fits = [
        quick(survey, change(histories), chops=change(survey.chops), processed=None)
        for change in (
            lambda t: t.drop(columns="4"),
            lambda t: t.assign(**{"4": 0}),
            lambda t: t.assign(**{"4": None}),
        )
    ]
    assert fits[0].study.gaps.tolist() == [1, 1, 2, 1, 1]
    assert same(fits[0], fits[1])
    assert same(fits[0], fits[2])


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%b %d", "%m/%d"])
def test_dates_as_headings_give_the_intervals(survey, form):
    days = pd.Timestamp("2021-12-06") + pd.to_timedelta([0, 7, 14, 22, 35, 42, 49], "D")
    names = dict(zip(survey.chops, days.strftime(form), strict=True))
    fit = quick(survey, survey.histories.rename(columns=names), chops=survey.chops.rename(columns=names))
    assert fit.study.gaps.tolist() == [7, 7, 8, 13, 7, 7]


def test_a_carcass_seen_after_its_chop_is_named_and_cut(survey):
    wrong = survey.histories.copy()
    row = wrong.index[wrong["4"] == 2][0]
    wrong.loc[row, "6"] = 1
    fit = quick(survey, wrong)
    assert same(fit, quick(survey))
    assert any(f"tag {wrong['tag'][row]}" in warning for warning in fit.warnings)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: {"chops": s.chops.drop(columns="5")}, "chops of visit 5 are missing"),
        (lambda s: {"chops": s.chops.assign(**{"8": 4})}, "no visit 8"),
        (lambda s: {"chops": s.histories}, "swapped"),
        (lambda s: {"histories": s.histories.assign(**{"4": 0}).rename(columns={"4": "4?x"})}, "heading"),
        (
            lambda s: {"covariates": s.covariates.assign(tag=s.covariates["tag"] + 10**6)},
            "None of these tags",
        ),
        (lambda s: {"processed": "1,1,2,3,1,1,1"}, "every second"),
        (lambda s: {"processed": "1,1"}, "7 visits"),
        (lambda s: {"intervals": "1,1,0,1,1,1"}, "above zero"),
        (lambda s: {"length_classes": "65"}, "among the lengths"),
        (lambda s: {"capture": "lenth"}, "length"),
        (lambda s: {"survival": "sex*aging"}, "stand alone"),
    ],
)
def test_bad_input_is_named(survey, change, message):
    with pytest.raises(InputError, match=message):
        quick(survey, **change(survey))


def test_no_recapture_gives_no_estimate(survey):
    once = (survey.histories.iloc[:, 1:] > 0).sum(axis=1) == 1
    with pytest.raises(NothingToEstimate):
        quick(survey, survey.histories[once])


def test_the_default_holds_a_truth_that_the_constant_model_misses():
    survey = Spawning(fish=40_000, selectivity=1, trend=-1, subsampled=True).survey(2)
    fit = quick(survey, draws=200, burn_in=200, length_classes="650")
    for name, truth in {
        "escapement": survey.escapement,
        "present": survey.present,
        "by_sex[F]": survey.females,
    }.items():
        assert abs(fit[name].mean - truth) < 3 * fit[name].sd
    for parts in ("by_sex", "by_length", "arrivals"):
        assert fit.draws[parts].sum(axis=2) == pytest.approx(fit.draws["escapement"])
    assert fit.breakdowns["length"] == ("under 650", "650 and over")
    assert quick(survey, **CONSTANT)["escapement"].upper < 0.9 * survey.escapement


def test_a_crew_that_read_every_tag_is_warned_and_can_say_so():
    survey = Spawning(fish=8000, subsampled=True, all_tags_read=True).survey(4)
    untold, told = (quick(survey, covariates=None, draws=150, all_tags_read=own) for own in (False, True))
    assert "tags_not_subsampled" in kinds(untold)
    assert abs(told["escapement"].mean - survey.escapement) < 3 * told["escapement"].sd
    honest = Spawning(fish=8000, subsampled=True).survey(4)
    assert "tags_not_subsampled" not in kinds(quick(honest, covariates=None, draws=150))


def test_chops_stay_in_their_own_section():
    upper, lower = (replace(SMALL, fish=3000, tagged=share).survey(1) for share in (0.6, 0.1))
    histories = pd.concat([upper.histories.assign(section="A"), lower.histories.assign(section="B")])
    chops = pd.concat([upper.chops.assign(Section="a"), lower.chops.assign(Section="b")])
    options = {"by": "section", **QUICK, "draws": 100}
    fit = recapture.escapement(histories, chops=chops, **options)
    for name in ("by_section[A]", "by_section[B]"):
        assert abs(fit[name].mean - 3000) < 3 * fit[name].sd
    long = chops.melt("Section", var_name="visit", value_name="chops")
    assert same(recapture.escapement(histories, chops=long, **options), fit)
    assert "chops_shared_out" in kinds(recapture.escapement(histories, chops=chops.iloc[:, :-1], **options))
    with pytest.raises(InputError, match="section 'c'"):
        recapture.escapement(histories, chops=chops.replace("b", "c"), **options)


def test_a_survey_that_stops_at_the_peak_is_warned_of():
    survey = replace(SMALL, visits=12).survey(3)
    histories = survey.histories.iloc[:, :7]
    assert "early_end" in kinds(quick(survey, histories, chops=survey.chops.iloc[:, :6], processed=None))


def test_the_command_saves_and_its_report_repeats_it(command, tmp_path, monkeypatch):
    files = ["--chops", "examples/carcass-chops.csv", "--covariates", "examples/carcass-covariates.csv"]
    options = [*files, "--seed", 1, "--draws", 300, "--json", "--save", tmp_path / "a.nc"]
    first = command(
        "escapement", "examples/carcass-histories.csv", *options, "--tables", tmp_path / "a.xlsx"
    ).json
    assert command("escapement", tmp_path / "a.nc", "--json").json == first
    view = recapture.load(tmp_path / "a.nc").view()
    monkeypatch.chdir(tmp_path)
    view.data().to_csv("data.csv", index=False)
    assert (
        command(*shlex.split(view.document().repeat)[1:], "--json").json["escapement"] == first["escapement"]
    )


@pytest.mark.parametrize("ageing", [{"decay": 0.5}, {"fading": 0.3, "chopped": 1}])
@pytest.mark.study
def test_the_default_holds_the_truth_where_carcasses_age(ageing):
    survey = Spawning(fish=60_000, persistence=0.7, tagged=0.5, only_fresh=True, **ageing).survey(1)
    fit = quick(survey, covariates=None, draws=150, burn_in=150)
    for name, truth in {"escapement": survey.escapement, "present": survey.present}.items():
        assert abs(fit[name].mean - truth) < 3 * fit[name].sd
    assert fit["survival_ageing" if "decay" in ageing else "capture_ageing"].lower > 0
    assert fit.goodness.p_value > 0.01
    ageless = quick(survey, covariates=None, draws=150, survival="drift(time)", capture="drift(time)")
    assert ageless["escapement"].lower > survey.escapement


def test_days_that_each_cover_a_part_of_the_reach_are_not_visits(survey):
    finds = survey.histories.melt("tag", var_name="week", value_name="code").query("code.astype('int') > 0")
    week, section = pd.factorize(finds.week, sort=True)[0], pd.factorize(finds.tag)[0] % 3
    rows = pd.DataFrame({"tag": finds.tag, "fate": np.where(finds.code.astype(int) == 2, "chop", "released")})

    def dated(days):
        return rows.assign(date=np.datetime64("2021-11-01") + days)

    def fit(table):
        return recapture.escapement(table, **QUICK)

    with pytest.raises(InputError, match="only a part of the reach"):
        fit(dated(7 * week + section))
    assert same(fit(dated(7 * week + section).assign(survey_week=week + 1)), fit(rows.assign(visit=week + 1)))
    twice_a_week = fit(dated(7 * (week // 2) + 2 * (week % 2)))
    assert twice_a_week.draws["arrivals"].shape[-1] == finds.week.nunique()
