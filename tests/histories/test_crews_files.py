"""Records as crews write them give the clean file's reading, or a question."""

import numpy as np
import pandas as pd
import pytest

import recapture
from recapture.errors import InputError
from recapture.histories.closed.passes import read_passes
from recapture.histories.closed.populations import sizes_of
from recapture.histories.closed.reading import read_marks
from recapture.histories.open.schedule import numbered
from recapture.histories.reading import read_histories
from recapture.kinds import kind_of
from recapture.options.closed import MarkOptions, PassOptions
from recapture.options.histories import HistoryOptions

DAYS = ["2024-05-20"] * 20 + ["2024-05-23"] * 20
NUMBERS = [*range(1, 21), *range(11, 31)]
RECAPTURES = range(20, 30)


def captures(**changes):
    return pd.DataFrame({"date": DAYS, "tag": [f"{number:03d}" for number in NUMBERS], **changes})


def totals(study):
    return study.totals(study.new).tolist(), study.totals(study.recaptured).tolist()


@pytest.mark.parametrize("spelling", ["{}", "{:03d}R", "#{:03d}", "{:03d} (R)"])
def test_a_tag_is_known_however_its_recapture_is_typed(spelling):
    table = captures()
    table.loc[RECAPTURES, "tag"] = [spelling.format(NUMBERS[row]) for row in RECAPTURES]
    assert totals(read_marks(table, MarkOptions())) == ([[20, 10]], [[0, 10]])
    assert read_histories(table).animals == 30


def test_two_series_of_tags_stay_apart():
    plain = captures(tag=list(map(str, NUMBERS)))
    colours = pd.concat([captures(**{"Tag Color": colour}) for colour in ("red", "blue")])
    for table in (pd.concat([captures(), plain]), colours):
        assert totals(read_marks(table, MarkOptions())) == ([[40, 20]], [[0, 20]])


def test_a_filler_is_no_tag():
    table = pd.concat([captures(), pd.DataFrame({"date": DAYS[14:26], "tag": "9999"})])
    assert totals(read_marks(table, MarkOptions())) == ([[26, 16]], [[0, 10]])


def test_a_time_of_day_is_no_visit():
    table = captures(Time=[f"9:{minute + 10}" for minute in range(40)])
    assert totals(read_marks(table, MarkOptions())) == ([[20, 10]], [[0, 10]])


@pytest.mark.parametrize(
    ("name", "lost", "kept"),
    [
        ("Disposition", "Barge", "River"),
        ("Fate", "died in net", "tag retained"),
        ("Released", "N", "Y"),
        ("Kept", "Y", "N"),
        ("Fate", "chopped, tag removed", "tag removed"),
        ("Fate", "not released", "released"),
        ("Fate", "cut in half", "returned"),
        ("Status", "DOA", "OK"),
    ],
)
def test_losses_in_the_crews_words(name, lost, kept):
    assert read_histories(captures(**{name: [lost] * 5 + [kept] * 35})).lost.sum() == 5


def test_losses_in_remarks_or_codes_are_asked_about():
    remarks = captures(Comments=["died in net"] * 5 + [None] * 35)
    for table in (remarks, captures(Disposition=["T"] * 5 + ["R"] * 35)):
        with pytest.raises(InputError, match="put back"):
            read_histories(table)
        assert not read_histories(table, HistoryOptions(column=(("fate", "none"),))).lost.any()
    assert read_histories(remarks, HistoryOptions(column=(("fate", "Comments"),))).lost.sum() == 5


@pytest.mark.parametrize(("blank", "tally"), [(None, "count"), ("none", "No. Fish"), (None, "Total")])
def test_chops_need_no_tag(blank, tally):
    chops = pd.DataFrame({"date": DAYS[18:22], "tag": blank, "fate": "Chop", tally: [1, 1, 3, 4]})
    histories = read_histories(pd.concat([captures(fate="Release"), chops]))
    assert (histories.count @ (histories.codes == 2)).tolist() == [2, 7]


def test_a_tally_is_never_read_as_single_animals():
    table = pd.DataFrame({"ch": ["10", "01", "11"], "Total": [80, 60, 20]})
    with pytest.raises(InputError, match="'Total' may say how many"):
        read_histories(table)
    assert read_histories(table.rename(columns={"Total": "No. of fish"})).animals == 160
    with pytest.raises(InputError, match="Each pass has one row"):
        read_passes(pd.DataFrame({"pass": [1, 2, 3], "BKT": [38, 26, 12]}), PassOptions())


@pytest.mark.parametrize("values", [[1, 2, 3, 4, 5, 6], [1, 1, 2, 1, 1, 2]])
def test_a_serial_number_or_a_sum_of_captures_is_no_tally(values):
    assert read_histories(pd.DataFrame({"ch": ["10", "01", "11"] * 2, "Number": values})).animals == 6


def test_a_schnabel_table_of_unmarked_fish_and_recaptures():
    table = pd.DataFrame({"visit": [1, 2, 3], "Unmarked": [80, 70, 60], "Recaps": [0, 15, 25]})
    assert totals(read_marks(table, MarkOptions())) == ([[80, 70, 60]], [[0, 15, 25]])


def test_no_fish_is_no_species():
    table = pd.DataFrame(
        {
            "site": ["01"] * 4 + ["02"] * 2,
            "pass": [1, 1, 1, 2, 1, 2],
            "species": ["BKT"] * 4 + ["No fish"] * 2,
        }
    )
    study = read_passes(table, PassOptions())
    assert study.populations.labels == ("01", "02")
    assert np.bincount(study.population, study.histories.count).tolist() == [4, 0]


def test_a_reachs_length_is_no_fishs_and_yields_to_its_area():
    table = pd.DataFrame(
        {"site": list("AABB"), "Length (m)": [90, 90, 70, 70], "pass": [1, 2] * 2, "catch": [30, 12, 20, 9]}
    )
    for more, sizes in (({}, [90, 70]), ({"Area": [400, 400, 300, 300]}, [400, 300])):
        study = read_passes(table.assign(**more), PassOptions())
        _, found = sizes_of(study.populations, study.population, study.histories.covariates, None)
        assert list(found.values()) == sizes
        assert study.histories.find("length") is None


def test_a_missed_week_counts_in_a_survey_over_new_year():
    assert np.diff(numbered(["Week 49", "Week 50", "Week 52", "Week 1", "Week 3"])).tolist() == [1, 2, 1, 2]


def test_chops_and_efficiency_trials_name_their_commands(shared):
    chops = shared / "data/histories/carcass/sacramento_winter_2021_chops.csv"
    assert kind_of(chops).commands == kind_of("examples/carcass-chops.csv").commands == ("escapement",)
    assert kind_of(shared / "data/raw/mill_efficiency_data_2022.csv").commands == ("import",)


def test_chops_in_place_of_histories_are_named():
    with pytest.raises(InputError, match="Give the histories first"):
        recapture.escapement("examples/carcass-chops.csv")


SCATTERED = [*range(1, 21), *range(2, 21, 2), *range(21, 31)]


@pytest.mark.parametrize(
    ("put_on", "read"),
    [
        ("Y-{:04}", "{:04}"),
        ("Y-{:04}", "{}"),
        ("98900100123{:04}", "{:04}"),
        ("98900100123{:04}", "989.00100123{:04}"),
    ],
)
def test_a_recapture_may_be_noted_in_short(put_on, read):
    tags = [(read if row in RECAPTURES else put_on).format(number) for row, number in enumerate(SCATTERED)]
    assert totals(read_marks(captures(tag=tags), MarkOptions())) == ([[20, 10]], [[0, 10]])


def test_a_later_series_without_a_prefix_is_no_recapture():
    tags = [f"Y-{number}" for number in range(1, 21)] + ["Y-3", "Y-8", *map(str, range(1, 19))]
    assert totals(read_marks(captures(tag=tags), MarkOptions())) == ([[20, 18]], [[0, 2]])


@pytest.mark.parametrize(("put_on", "read"), [("Tag", "Recap Tag #"), ("New PIT", "Old PIT")])
def test_recaptured_tags_may_have_their_own_column(put_on, read):
    tags = captures()["tag"]
    again = tags.index.isin(RECAPTURES)
    table = pd.DataFrame({"date": DAYS, put_on: tags.mask(again), read: tags.where(again)})
    assert totals(read_marks(table, MarkOptions())) == ([[20, 10]], [[0, 10]])
    table.loc[25, put_on] = "777"
    with pytest.raises(InputError, match="was given 777"):
        read_marks(table, MarkOptions())


def test_tags_that_a_spreadsheet_rounded_are_refused():
    table = captures(tag=[f"{989001e9 + 3e8 * number:.5E}" for number in NUMBERS])
    with pytest.raises(InputError, match="has rounded this tag"):
        read_marks(table, MarkOptions())
    with pytest.raises(InputError, match="has rounded this tag"):
        recapture.survival(table.assign(site=["A"] * 20 + ["B"] * 20), sites="A,B")


def test_a_night_is_one_visit_though_it_passes_midnight():
    moments = pd.to_datetime(DAYS) + pd.to_timedelta(np.resize([22, 23.5, 24.5, 26], 40), "h")
    apart = captures(date=moments.strftime("%Y-%m-%d"), Time=moments.strftime("%H:%M"))
    for table in (captures(date=moments), apart):
        assert totals(read_marks(table, MarkOptions())) == ([[20, 10]], [[0, 10]])
    dawn_and_dusk = pd.to_datetime(DAYS) + pd.to_timedelta(np.resize([6, 20], 40), "h")
    assert totals(read_marks(captures(date=dawn_and_dusk), MarkOptions())) == ([[20, 10]], [[0, 10]])


@pytest.mark.parametrize("empty", [{"tag": "NO FISH", "species": "LMB"}, {"species": "No catch"}])
def test_an_empty_net_is_no_capture(empty):
    table = pd.concat([captures(species="LMB"), pd.DataFrame({"date": DAYS[19:21], **empty})])
    assert totals(read_marks(table, MarkOptions())) == ([[20, 10]], [[0, 10]])


@pytest.mark.parametrize("name", ["No. Fish", "Total"])
def test_removals_may_be_tallied_by_length(name):
    table = pd.DataFrame({"pass": [1, 1, 2, 2], "length": [80, 100] * 2, name: [30, 12, 9, 4]})
    assert totals(read_passes(table, PassOptions()))[0] == [[42, 13]]
