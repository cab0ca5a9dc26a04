"""`closed` and `removal`: reference values, what must not matter, hard files, and what is shown."""

import io
import shlex

import numpy as np
import pandas as pd
import pytest

import recapture
from benchmarks.closed.waters import catches, lake, stream
from recapture.errors import InputError
from recapture.notices import as_caution

QUICK = {"seed": 1, "draws": 400, "burn_in": 150}


@pytest.fixture(scope="module")
def data(shared):
    return shared / "data/histories"


@pytest.fixture(scope="module")
def fish():
    return lake(np.random.default_rng(5), 900, 3, 0.2, "rising", dying=0.05)


def table(text):
    return pd.read_csv(io.StringIO(text), dtype=str)


def kinds(result):
    return {as_caution(warning).notice.kind for warning in result.warnings}


def holds(summary, value):
    return summary.lower <= value <= summary.upper


def assert_quantiles(result, expected, rounding=0.5):
    """Each reference has its share of the draws below it, within four Monte Carlo errors."""
    draws = result.draws["population"]
    for value, share in zip(expected, (0.5, 0.025, 0.975), strict=True):
        error = 4 * np.sqrt(share * (1 - share) / (result.population.ess / 2))
        assert (draws < value - rounding).mean() - error < share < (draws <= value + rounding).mean() + error


@pytest.mark.parametrize(
    ("name", "capture", "expected"),
    [
        ("hare", "constant", (75, 70, 84)),
        ("hare", "time", (74, 70, 82)),
        ("hare", "behaviour", (81, 71, 116)),
        ("hare", "individual", (94, 75, 154)),
        ("rabbits", "constant", (97, 86, 113)),
        ("rabbits", "time", (90, 82, 102)),
        ("rabbits", "behaviour", (97, 82, 149)),
        ("rabbits", "individual", (157, 106, 338)),
        ("deermice", "constant", (38, 38, 40)),
        ("deermice", "time", (38, 38, 40)),
        ("deermice", "behaviour", (42, 38, 60)),
    ],
)
def test_exact_posteriors_of_marks(data, name, capture, expected):
    assert_quantiles(recapture.closed(data / f"{name}.csv", capture=capture, seed=1), expected)


@pytest.mark.parametrize(
    ("passes", "capture", "expected"),
    [
        ("38,26,12", "constant", (96, 81, 154)),
        ("5,7,8", "constant", (71, 26, 1551)),
        ("100,75,240", "constant", (28_800, 5700, 750_000)),
        ("180,115,94,84,75,58,60", "constant", (905, 826, 1028)),
        ("180,115,94,84,75,58,60", "individual", (1022, 849, 2207)),
    ],
)
def test_exact_posteriors_of_removals(passes, capture, expected):
    assert_quantiles(recapture.removal(catches=passes, capture=capture, seed=1), expected)


@pytest.mark.parametrize(
    ("name", "capture", "published"),
    [
        ("deermice", "behaviour+weight+sex+age", 47.14),
        ("pike", "time", 49_536),
        ("pike", "time*sex", 49_382),
        ("pike", "time*length", 49_587),
        ("pike", "time*length + time*length^2", 59_208),
    ],
)
def test_published_estimates_are_inside(data, name, capture, published):
    assert holds(recapture.closed(data / f"{name}.csv", capture=capture, **QUICK).population, published)


def test_published_estimates_of_many_populations_are_inside(data):
    walleye = recapture.closed(data / "WalleyePL.csv", capture="time", by="year", **QUICK)
    assert all(map(holds, walleye.by.values(), (3974, 2071, 4290, 3291)))
    for name, column in (("trout_ontario", "pop.cs"), ("brooktrout_schnute", "Moran.N")):
        samples = pd.read_csv(data / f"removal_{name}.csv")
        samples["sample"] = range(len(samples))
        found = recapture.removal(samples, capture="constant", by="sample", seed=1).by
        outside = samples[~np.array([*map(holds, found.values(), samples[column].round())])]
        # For these rising catches the published figure is just their sum, and its authors reject it.
        assert outside[["first", "second", "third"]].to_numpy().tolist() in ([], [[2, 4, 4]])


def test_the_default_covers_known_truths_and_finds_the_pikes_curve(data):
    assert holds(recapture.closed(data / "rabbits.csv", seed=1).population, 135)
    assert holds(recapture.removal(data / "removal_darter.csv", seed=1).population, 1151)
    pike = recapture.compare(data / "pike.csv", ["default", "time*length"], **QUICK)
    assert pike.ranked["time*length"].worse
    seen = np.median(pike.fits["default"].selectivity.seen, axis=0)
    assert max(seen[0], seen[-1]) < 0.75 * seen.max()
    assert holds(pike.fits["default"].population, 59_208)
    assert holds(recapture.closed(data / "pike_tagloss.csv", capture="time", **QUICK)["tag_retention"], 0.98)


@pytest.mark.parametrize("shy", [1, 0, -1])
def test_the_default_allows_for_a_response_that_the_data_show(shy):
    pond = lake(np.random.default_rng(8), 2000, 6, 0.25, shy=shy)[["tag", "visit"]]
    found = recapture.closed(pond, **QUICK)
    assert abs(found.population.median - 2000) < 3 * found.draws["population"].std()
    assert abs(found["response"].mean + shy) < 3 * found["response"].sd
    assert found.population.upper < 1.25 * found.population.lower
    assert ("responds_to_capture" in kinds(found)) == bool(shy)
    textbook = recapture.closed(pond, capture="time", **QUICK).population
    assert (abs(textbook.mean - 2000) > 3 * textbook.sd) == bool(shy)


def test_the_default_has_no_response_from_two_visits_or_beside_behaviour(fish):
    assert "response" not in recapture.closed(fish[fish["visit"] < 3], **QUICK).draws
    assert "response" not in recapture.closed(fish, capture="default+behaviour", **QUICK).draws


def test_order_layout_and_units_do_not_matter(fish):
    wide = pd.crosstab(fish["tag"], fish["visit"]).add_prefix("visit")
    traits = fish.groupby("tag").agg({"length": "first", "sex": "first", "died": "max"})
    strings = traits.assign(ch=wide.astype(str).sum(axis=1))
    dated = fish.assign(visit=pd.Timestamp("2024-05-01") + pd.to_timedelta(3 * fish["visit"], "D"))
    first, *others = (
        recapture.closed(each, **QUICK)
        for each in (fish, fish.sample(frac=1, random_state=1), wide.join(traits), strings, dated)
    )
    for other in others:
        assert other.population.median == pytest.approx(
            first.population.median, abs=6 * first.population.mcse
        )
    assert others[0].population == first.population
    inches = recapture.closed(fish.assign(length=fish["length"] / 25.4), **QUICK)
    assert inches.population.median == pytest.approx(first.population.median, abs=6 * first.population.mcse)
    assert holds(first.population, 900)
    assert first.draws["by_sex"].sum(axis=2) == pytest.approx(first.draws["population"])


def test_counts_and_batch_marks_give_what_tags_do(fish):
    counts = fish.groupby("visit").agg(
        caught=("tag", "size"), recaptured=("recap", "sum"), died=("died", "sum")
    )
    counts["returned"] = counts["caught"] - counts.pop("died")
    tags, *others = (
        recapture.closed(each, capture="time", seed=1).population
        for each in (fish, counts, fish[["visit", "recap", "died"]])
    )
    for other in others:
        assert other.median == pytest.approx(tags.median, abs=6 * tags.mcse + 1)


def test_every_layout_of_removals_gives_the_same():
    generator = np.random.default_rng(2)
    reaches = {"A": stream(generator, 150, 3, 0.5), "B": stream(generator, 60, 3, 0.6)}
    each_fish = pd.concat(reaches, names=["reach", "n"]).reset_index()[["reach", "pass"]]
    each_pass = each_fish.value_counts().rename("catch").reset_index()
    wide = pd.DataFrame([[name, *catches(own, 3)] for name, own in reaches.items()])
    wide.columns = ["reach", "Pass 1", "Pass 2", "Pass 3"]
    first, *others = (
        recapture.removal(each, **QUICK).by for each in (wide, wide[::-1], each_pass, each_fish)
    )
    assert all(other == first for other in others)


def test_effort_compounds():
    """Two passes' effort in one is as good as the two."""
    found = recapture.removal(catches=[7500, 1250, 625], effort=[2, 1, 1], capture="constant", **QUICK)
    assert holds(found.population, 10_000)
    assert found.population.upper < 10_200


def test_an_unmeasured_catch_is_not_taken_for_a_hidden_class(fish):
    skipped = (fish["visit"] == 3) & ~fish["recap"] & (np.arange(len(fish)) % 2 == 0)
    whole = recapture.closed(fish, **QUICK).population
    part = recapture.closed(fish.assign(length=fish["length"].mask(skipped)), **QUICK)
    assert part.population.median == pytest.approx(whole.median, rel=0.08)
    assert any("'length' is unknown" in warning for warning in part.warnings)


@pytest.mark.parametrize("measured", [50, 250])
def test_lengths_of_a_subsample_invent_no_selectivity(measured):
    catch = lake(np.random.default_rng(7), 3000, 2, 0.15).drop(columns="sex")
    catch["length"] = catch["length"].where(catch.groupby("visit").cumcount() < measured)
    found = recapture.closed(catch, **QUICK).population
    assert holds(found, 3000)
    assert found.median < 1.5 * 3000


def test_lakes_stay_apart_whatever_is_reported(fish):
    both = pd.concat([fish.assign(lake="Long"), fish.assign(lake="Round")]).drop(columns="length")
    assert recapture.closed(both, by="sex", **QUICK).caught["population"] == 2 * fish["tag"].nunique()


def test_fish_released_untagged_are_not_counted_twice():
    counts = pd.DataFrame({"caught": [4000] * 3, "recaptured": [0, 400, 760], "newmarks": [1000, 900, 0]})
    found = recapture.closed(counts, capture="time", **QUICK).population
    assert holds(found, 10_000)
    assert found.upper < 10_800


def test_fish_too_small_to_tag_are_left_out(fish):
    small = fish["length"] < 280
    found = recapture.closed(fish.assign(tag=fish["tag"].mask(small), recap=fish["recap"] & ~small), **QUICK)
    least = fish["length"][~small & ~fish["died"] & (fish["visit"] < 3)].min()
    assert found.population == recapture.closed(fish, min_length=least, **QUICK).population
    assert any("the shortest that was tagged" in warning for warning in found.warnings)


def test_lost_tags_are_allowed_for():
    """Of 10,000 animals, 2,000 get two tags, each of which stays on with chance 0.6; a fifth are caught."""
    histories = pd.DataFrame({"ch": ["1100", "1111", "111X", "0010"], "freq": [1664, 144, 192, 1664]})
    found = recapture.closed(histories, capture="time", **QUICK)
    assert found.population.median == pytest.approx(10_000, rel=0.02)
    plain = pd.DataFrame({"ch": ["10", "11", "01"], "freq": [1664, 336, 1664]})
    known = recapture.closed(plain, capture="time", tag_retention=0.84, **QUICK)
    assert known.population.median == pytest.approx(10_000, rel=0.02)
    rows = table("tag,tag2,visit\na,b,1\nc,d,1\ne,f,1\n,b,2\nc,d,2\ng,h,2\n")
    assert recapture.closed(rows, capture="time", **QUICK).counts["recaptured"].tolist() == [0, 2]


def test_lakes_keep_their_own_visits_and_tags(fish):
    other = lake(np.random.default_rng(6), 400, 2, 0.3)
    both = pd.concat([fish.assign(lake="Long"), other.assign(lake="Round", visit=other["visit"] + 7)])
    found = recapture.closed(both.drop(columns=["length", "sex"]), by="lake", area="Long=9,Round=2", **QUICK)
    assert found.caught["by"].tolist() == [fish["tag"].nunique(), other["tag"].nunique()]
    assert found.draws["by"].sum(axis=2) == pytest.approx(found.draws["population"])
    assert found["density_by[Round]"].median == pytest.approx(found.by["Round"].median / 2)
    assert holds(found.by["Round"], 400)


def test_no_upper_limit_shows_only_the_lower(command, tmp_path):
    asked = ["removal", "--catches", "5,7,8", "--capture", "constant", "--seed", 1]
    shown = command(*asked, "--tables", tmp_path / "t.csv", "--report", tmp_path / "r.html")
    record = command(*asked, "--json").json
    assert shown.out.startswith("Population: at least 2")
    assert "do not fall" in shown.out
    assert record["population"]["upper"] > 1000
    assert record["population"]["mean"] is None
    assert pd.read_csv(tmp_path / "t.csv").loc[0, ["median", "upper"]].isna().all()
    assert "no_upper_limit" not in kinds(recapture.removal(catches="38,26,12", seed=1))
    none_again = recapture.closed(table("ch,freq\n10,30\n01,25\n"), **QUICK)
    assert "no marked animal" in none_again.no_upper_limit["population"]


def test_checks_find_what_is_wrong(data, fish):
    assert "not_closed" in kinds(recapture.closed(data / "dipper.csv", **QUICK))
    assert "selective" in kinds(recapture.closed(data / "pike.csv", capture="time", **QUICK))
    assert "poor_fit" in kinds(recapture.closed(data / "rabbits.csv", capture="constant", **QUICK))
    generator = np.random.default_rng(3)
    for share, fails in ((0.5, False), (0.9, True)):
        north = generator.random(len(fish)) < np.where(fish["recap"], share, 0.5)
        found = recapture.closed(fish.assign(net=np.where(north, "N", "S")), capture="time", **QUICK)
        assert ("poor_mixing" in kinds(found)) == fails


@pytest.mark.parametrize(
    ("analysis", "text", "row", "words"),
    [
        ("closed", "tag,visit,died\na,1,yes\nb,1,\na,2,\nb,2,\n", 2, "after it died"),
        ("closed", "tag,visit,recap\na,1,N\na,2,Y\nb,2,Y\n", 4, "not put on before"),
        ("closed", "visit,recap\n1,N\n2,Y\n2,Y\n", 3, "more recaptures than there were marks"),
        ("closed", "v1,v2,v3\n1,0,1\n1,,1\n0,1,1\n", 3, "is blank"),
        ("closed", "caught,recaptured,returned\n9,0,9\n4,5,4\n", 3, "more recaptures than animals"),
        ("removal", "reach,pass1,pass2,pass3\nA,30,9,4\nB,20,,3\n", 3, "a later one is not"),
        ("removal", "catch,effort\n30,2\n12,0\n", 3, "effort must be above 0"),
    ],
)
def test_an_impossible_record_is_named(analysis, text, row, words):
    with pytest.raises(InputError, match=words) as raised:
        getattr(recapture, analysis)(table(text))
    assert raised.value.row == row


@pytest.mark.parametrize(
    ("asked", "name", "named"),
    [
        ("closed", "histories/removal_darter.csv", "removal"),
        ("closed", "histories/lemhi_pit.csv", "survival"),
        ("closed", "histories/carcass/demo_histories.csv", "escapement"),
        ("closed", "trinity-2003-chinook.csv", "fit"),
        ("removal", "histories/hare.csv", "closed"),
        ("removal", "histories/WalleyePL.csv", "closed"),
        ("removal", "histories/inp/dipper.inp", "closed"),
        ("removal", "raw/mill_2022_catch.csv", "import"),
        ("survival", "histories/removal_trout_ontario.csv", "removal"),
        ("escapement", "trinity-2003-chinook.csv", "fit"),
    ],
)
def test_the_wrong_kind_of_file_names_its_command(command, shared, asked, name, named):
    outcome = command(asked, shared / "data" / name)
    assert outcome.status == 2
    assert f"recapture {named}" in outcome.err


@pytest.mark.parametrize(
    ("analysis", "name"), [("closed", "inp/dipper.inp"), ("removal", "removal_darter.csv")]
)
def test_a_saved_result_and_a_reports_data_give_the_same(
    command, data, tmp_path, monkeypatch, analysis, name
):
    monkeypatch.chdir(tmp_path)
    result = getattr(recapture, analysis)(data / name, capture="constant", seed=1)
    result.save("saved.nc")
    assert str(recapture.load("saved.nc")) == str(result)
    result.view().data().to_csv("data.csv", index=False)
    repeated = command(*shlex.split(result.view().document().repeat)[1:], "--json")
    assert repeated.json["population"]["median"] == result.population.median


def test_classical_takes_the_same_files(data):
    assert round(recapture.classical_estimates(data / "pike.csv").population["petersen"].estimate) == 49_536
    assert recapture.classical_estimates(data / "inp/edwardsandeberhardt.inp").counts["recaptured"] == 66
    assert recapture.classical_estimates(data / "BrownTroutVC1.csv").counts["recaptured"] == 276
    samples = recapture.classical_estimates(data / "removal_brooktrout_schnute.csv")
    assert [result.site for result in samples] == [str(k) for k in range(1, 17)]
    assert samples[3].population["carle_strub"].estimate == 123


def test_compare_goes_by_the_kind_of_file(command, data):
    rabbits = recapture.compare(data / "rabbits.csv", ["constant", "time+individual"], seed=1)
    assert rabbits.table().index[0] == "time+individual"
    assert rabbits.table().loc["constant", "p_value"] < 0.01 < rabbits.table()["p_value"].iloc[0]
    assert "seldom settle" in rabbits.verdict
    assert "at least" in str(recapture.compare(catches="5,7,8", **QUICK))
    dippers = command("compare", data / "dipper.csv", "--analysis", "survival", "--seed", 1, "--json").json
    assert len({model["quantity"] for model in dippers["models"]}) == 1


def test_a_batch_takes_every_analysis(data, tmp_path):
    jobs = {"closed": "hare.csv", "removal": "removal_darter.csv", "survival": "dipper.csv"}
    text = "".join(f"[[job]]\nanalysis = '{name}'\nfile = '{data / file}'\n" for name, file in jobs.items())
    (tmp_path / "jobs.toml").write_text(f"[defaults]\nseed = 1\ncapture = 'constant'\n{text}")
    done = recapture.batch(tmp_path / "jobs.toml", cores=1)
    assert [job.status for job in done.jobs] == ["done"] * 3
    assert done.summary().set_index("job").loc["hare", "median"] == 75
    assert all(job.reused for job in recapture.batch(tmp_path / "jobs.toml", cores=1).jobs)


def test_another_pass_is_judged_by_the_exact_posterior():
    design = recapture.design_visits(catches=[38, 26, 12])
    assert design.relative_width == pytest.approx((154 - 81) / 96, rel=0.02)
    assert "is worth it" in design.verdict
    assert "not needed" in recapture.design_visits(5000, visits=3, capture=0.3).verdict
    planned = recapture.design_visits(2000, visits=2, caught=300).relative_width
    assert planned == pytest.approx(
        recapture.design_visits(2000, marked=300, caught=300).relative_width, rel=0.1
    )
