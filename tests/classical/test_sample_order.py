"""A table of repeated samples gives one answer however its rows lie, or says what is wrong."""

import pandas as pd
import pytest

from recapture import InputError, classical_estimates

SAMPLES = pd.DataFrame(
    {"sample": [1, 2, 3, 4, 5], "caught": [50, 60, 55, 70, 65], "recaptured": [0, 6, 11, 20, 24]}
)
BY_HAND = (60 * 50 + 55 * 104 + 70 * 148 + 65 * 198) / 61


def schnabel(table):
    return classical_estimates(table).population["schnabel"]


@pytest.mark.parametrize("rows", [[0, 3, 1, 4, 2], [4, 3, 2, 1, 0], [1, 2, 3, 4, 0]])
@pytest.mark.parametrize("label", ["{}", "Visit {}"])
def test_numbered_samples_may_come_in_any_order(rows, label):
    table = SAMPLES.assign(sample=SAMPLES["sample"].map(label.format))
    assert schnabel(table.iloc[rows]).estimate == pytest.approx(BY_HAND)


def test_weeks_may_run_into_a_new_year():
    table = SAMPLES.drop(columns="sample").assign(week=[51, 52, 1, 2, 3])
    assert schnabel(table).estimate == pytest.approx(BY_HAND)


def test_a_row_that_was_entered_twice_is_refused():
    with pytest.raises(InputError, match="repeats an earlier one"):
        schnabel(SAMPLES.iloc[[0, 1, 2, 2, 3, 4]])


def test_deaths_are_not_passed_over():
    table = SAMPLES.assign(dead=[10, 12, 8, 9, 3])
    new = table.caught - table.recaptured
    for unclear in (table, table.drop(columns="sample"), table.assign(newly_marked=new)):
        with pytest.raises(InputError, match="not put back"):
            schnabel(unclear)
    returned = schnabel(table.assign(returned=table.caught - table.dead))
    assert returned == schnabel(table.assign(newly_marked=new - table.dead))
    assert schnabel(table.assign(dead=0)).estimate == pytest.approx(BY_HAND)


def test_no_interval_goes_below_the_animals_seen():
    assert schnabel(pd.DataFrame({"caught": [20, 22, 21, 20], "recaptured": [0, 19, 21, 20]})).lower == 23
