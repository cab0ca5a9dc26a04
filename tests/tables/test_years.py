"""Dates with no year, in logs and in season tables."""

import pandas as pd
import pytest

from recapture import InputError, import_logs, read_seasons
from recapture.tables.years import years_in

WINTER = pd.date_range("2023-12-18", periods=12, freq="7D")
SPRING = WINTER[2:]


def table(days, spelling="%d-%b", **columns):
    counts = {"marked": 50, "recaptured": 5, "unmarked": range(100, 100 - len(days), -1)}
    return pd.DataFrame({"Date": days.strftime(spelling), **counts, **columns})


def strata(source):
    (season,) = read_seasons(source)
    return list(season.strata)


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("catch2024", (2024, 2024)),
        ("Bear Creek 2023-24", (2023, 2024)),
        ("1999_2000", (1999, 2000)),
        ("catch 2025-01-15", None),
        ("Printed 1/15/2025", None),
        ("BY2023", None),
        ("2019-2024", None),
    ],
)
def test_the_season_that_a_name_gives(text, years):
    assert years_in(text) == years


@pytest.mark.parametrize("spelling", ["%d-%b", "%b %d", "%a %d %B", "%m/%d", "%d/%m", "%d.%m."])
def test_a_column_gives_the_year(spelling):
    assert strata(table(WINTER, spelling, year=WINTER.year)) == list(WINTER.date)
    assert strata(table(WINTER, spelling, season="2023-24")) == list(WINTER.date)
    assert strata(table(WINTER[::-1], spelling, season="2023-24")) == list(WINTER.date)
    assert strata(table(SPRING, spelling, season="2023-24")) == list(SPRING.date)


def test_the_file_gives_the_year(tmp_path):
    table(SPRING).to_csv(tmp_path / "weeks 2024.csv", index=False)
    assert strata(tmp_path / "weeks 2024.csv") == list(SPRING.date)


@pytest.mark.parametrize(
    ("source", "problem"), [(table(SPRING), "has no year"), (table(WINTER, year=2024), "cross New Year")]
)
def test_a_year_is_never_guessed(source, problem):
    with pytest.raises(InputError, match=problem):
        read_seasons(source)


def test_an_import_asks_for_the_year():
    logs = {"catch": table(WINTER)[["Date", "unmarked"]], "visits_from_catch": True, "nights": "all"}
    with pytest.raises(InputError, match="has no year"):
        import_logs(**logs)
    imported = import_logs(**logs, answer=["year=2023-24"])
    assert str(imported.table["stratum"].iloc[0]) == "2023-12-18"
    assert len(imported.table) == len(WINTER)


def test_days_of_the_year_under_a_season_are_not_put_in_one_year():
    catch = pd.DataFrame({"Year": 2024, "Julian day": WINTER.day_of_year, "Count": 5})
    with pytest.raises(InputError, match="December to January"):
        import_logs(catch, visits_from_catch=True, nights="all")
