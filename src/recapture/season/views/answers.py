"""Timing, targets, subtotals, periods, formulas and the trend, in words and tables."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from recapture.display import words
from recapture.display.words import Grid
from recapture.grammar import listed
from recapture.season.answers.formulas import time_order
from recapture.season.answers.questions import Answers, Period, Reaching, Subtotal
from recapture.season.answers.timing import Moment, When
from recapture.season.answers.totals import caught
from recapture.season.answers.trend import Trend
from recapture.season.results.estimate import RunEstimate
from recapture.summary import Summary

GROUPS_ACROSS = 4
CAPTIONS = {
    "Brood years": (
        "Each brood year, summed over the seasons in which it was caught. It may be incomplete if it has no "
        "count at an age when other broods of its run were caught."
    ),
    "Periods": (
        "Fish by period. A stratum that lies in two is shared by its days. Medians need not add up. A dash "
        "is no estimate, as for a group that was not counted."
    ),
    "Ranges of strata": "Fish in each range that was asked for.",
    "Targets": "The chance that the run reaches each target, and when.",
    "Sums and ratios": "Sums and ratios, worked out draw by draw in the seasons that their totals share.",
}
TREND_NOTE = (
    "A trend's interval includes the uncertainty of each total and the scatter of runs about the line, but "
    "not cycles or spells of good years, nor changes in the trap that trials missed."
)


class Line(NamedTuple):
    """A table's row, with what tells it from the others."""

    site: str | None
    season: object
    group: str | None
    cells: list[str]


def labelled(fit: RunEstimate, headers: list[str], lines: Sequence[Line]) -> Grid:
    """Put the site, the season and the group first, where they tell rows apart."""
    labels = {}
    if len(fit.trapping.sites) > 1 and any(line.site for line in lines):
        labels["Site"] = [line.site or "-" for line in lines]
    if len(fit.trapping.seasons) > 1 and any(line.season is not None for line in lines):
        labels["Season"] = ["-" if line.season is None else str(line.season) for line in lines]
    if any(line.group for line in lines):
        labels["Group"] = [line.group or "All" for line in lines]
    body = [[*(column[at] for column in labels.values()), *line.cells] for at, line in enumerate(lines)]
    return [*labels, *headers], body


def without_empty_notes(grid: Grid) -> Grid:
    headers, rows = grid
    return grid if any(row[-1] for row in rows) else (headers[:-1], [row[:-1] for row in rows])


def moment(time: Moment) -> str:
    """Stratum numbers are cut, not rounded: 52.97 is still in week 52."""
    if time is None:
        return "never"
    return str(time) if isinstance(time, date) else f"{int(time * 10 + 1e-9) / 10:.1f}"


def span(when: When) -> str:
    return "-" if when.lower is None else f"{moment(when.lower)} to {moment(when.upper)}"


def chance(probability: float) -> str:
    """Draws cannot show that anything is certain."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def timing_note(fit: RunEstimate, verb: str = "had") -> str:
    scale = "" if fit.trapping.dated else " Times are in strata: 20.5 is half-way through stratum 20."
    return f"When each share of the unmarked fish {verb} passed.{scale}"


def timing_grid(fit: RunEstimate, answers: Answers, across: bool = False) -> Grid:
    """A row for each share; or, where that would be long, the shares `across` a row for each group."""
    rows = [row for row in answers.timing if row.passed.median is not None]
    if len(fit.trapping.seasons) == 1 and not (fit.groups or across):
        lines = [Line(None, None, None, [words.percent(row.share), *_when(row.passed)]) for row in rows]
        return labelled(fit, ["Share", "Passed by", _interval(fit)], lines)
    cells: dict[tuple[str | None, object, str | None], list[str]] = {}
    for row in rows:
        cells.setdefault((row.site, row.season, row.group), []).append(moment(row.passed.median))
    headers = list(dict.fromkeys(words.percent(row.share) for row in rows))
    if halves := [row for row in rows if row.share == 0.5]:
        headers.append(f"{_interval(fit)} for half")
        for row in halves:
            cells[row.site, row.season, row.group].append(span(row.passed))
    return labelled(fit, headers, [Line(*key, times) for key, times in cells.items()])


def travel_note(fit: RunEstimate) -> str:
    unit = words.lag_unit(fit.trapping.seasons[0].axis.unit)
    return f"The marked fish's mean lag, in {unit}, and the share of them that arrive at each lag."


def travel_grid(fit: RunEstimate, answers: Answers) -> Grid | None:
    """A row for each season."""
    lines = []
    for row in (row for row in answers.travel if row.stratum is None):
        lag = [f"{row.median:.2f}", f"{row.lower:.2f} to {row.upper:.2f}"]
        lines.append(Line(row.site, row.season, None, [*lag, *(f"{share:.0%}" for share in row.shares)]))
    lags = map(str, range(fit.trapping.recaptured.shape[1]))
    return labelled(fit, ["Mean lag", _interval(fit), *lags], lines) if lines else None


def asked_grids(fit: RunEstimate, answers: Answers, foreseen: bool = False) -> dict[str, Grid]:
    """A table, by its title, for each kind of question that was asked.

    A group of which none were caught has no periods, unless it is `foreseen` from other seasons.
    """
    shown = answers.periods if foreseen else [_of_those_caught(fit, period) for period in answers.periods]
    kinds = list(dict.fromkeys([fit.headline, "unmarked"]))
    totals = [header for kind in kinds for header in (kind.capitalize(), _interval(fit))]

    def subtotal(row: Subtotal) -> Line:
        found = [cell for kind in kinds for cell in _cells(getattr(row, kind))]
        return Line(row.site, row.season, row.group, [f"{row.first} to {row.last}", *found, _note(row.notes)])

    if len(fit.groups) <= GROUPS_ACROSS:
        groups = [header for group in fit.groups for header in (group, _interval(fit))]
        periods = labelled(
            fit, ["Period", *totals, *groups, "Note"], [_across(period, kinds) for period in shown]
        )
    else:
        lines = [subtotal(row) for period in shown for row in _by_group(period)]
        periods = labelled(fit, ["Period", *totals, "Note"], sorted(lines, key=partial(_order, fit)))
    broods = [
        Line(row.site, None, row.group, [listed(row.seasons), *_cells(row.unmarked), _note(row.notes)])
        for row in answers.brood_years
    ]
    targets = [Line(row.site, row.season, row.group, _reaching(row)) for row in answers.targets]
    grids = {
        "Brood years": labelled(fit, ["Seasons", "Unmarked", _interval(fit), "Note"], broods),
        "Periods": periods,
        "Ranges of strata": labelled(
            fit,
            ["Period" if fit.trapping.dated else "Strata", *totals, "Note"],
            [subtotal(row) for row in answers.between],
        ),
        "Targets": labelled(fit, ["Target", "Chance", "Reached by", _interval(fit)], targets),
        "Sums and ratios": labelled(
            fit, ["Name", "Formula", "Median", _interval(fit), "Note"], _derived(fit, answers)
        ),
    }
    return {title: without_empty_notes(grid) for title, grid in grids.items() if grid[1]}


def _reaching(row: Reaching) -> list[str]:
    if row.chance is None:
        return [words.whole(row.count), "not counted", "-", "-"]
    # Beside a chance of 40%, a median of "never" would read as a verdict.
    median = "-" if row.reached.median is None else moment(row.reached.median)
    return [words.whole(row.count), chance(row.chance), median, span(row.reached)]


def _derived(fit: RunEstimate, answers: Answers) -> list[Line]:
    """Each formula's values, with a row for each season that it leaves out."""
    lines = []
    for row in answers.derived:
        cells = [row.name, row.formula, *_cells(row.value, _figures(row.value)), _note(row.notes)]
        season = row.season if row.season is not None else _in_short(row.seasons)
        lines.append(Line(row.site, season, None, cells))
    for gap in answers.left_out:
        cells = [gap.name, gap.formula, *_cells(None), f"left out: {gap.reason}"]
        lines.append(Line(gap.site, gap.season, None, cells))
    names = list(dict.fromkeys(row.name for row in answers.derived))
    sites = [None, *fit.trapping.sites]
    return sorted(
        lines, key=lambda line: (names.index(line.cells[0]), sites.index(line.site), time_order(line.season))
    )


def _in_short(seasons: Sequence[object]) -> str | None:
    """Three or more years in a row are a range."""
    if len(seasons) > 2 and all(time_order(b) - time_order(a) == 1 for a, b in pairwise(seasons)):
        return f"{seasons[0]} to {seasons[-1]}"
    return listed(seasons, most=None) or None


def _note(notes: Sequence[str]) -> str:
    return "; ".join(notes)


def trend_sentences(fit: RunEstimate, trend: Trend | None, site: str | None = None) -> list[str]:
    """No sentences where the seasons are too few or too scattered to show a trend. The first stands alone."""
    if trend is None or not trend.is_informative:
        return []

    def change(value: float | None) -> str:
        return words.MISSING if value is None else f"{value:+,.1%}"

    line, described = trend.yearly_change, trend.yearly_change_in_these_seasons
    first = (
        f"Trend over {len(trend.seasons)} seasons: {change(line.median)} a year ({_interval(fit)} "
        f"{words.interval(line.lower, line.upper, change)}); the chance of a decline is "
        f"{chance(trend.chance_of_decline)}."
    )
    seasons = [fit.trapping.seasons[number] for number in fit.trapping.season_numbers(site)]
    untried = sum(season.name in trend.seasons and not season.trials.any() for season in seasons)
    if untried > len(trend.seasons) / 2:
        first += (
            f" But {untried} of those {len(trend.seasons)} seasons have no trial, so a change in the trap "
            "could pass for a change in the run."
        )
    ends = words.interval(described.lower, described.upper, change)
    sentences = [first, f"From the uncertainty of the totals alone, the interval would be {ends}."]
    if trend.left_out:
        left_out = listed(trend.left_out, most=None)
        sentences.append(f"The trend leaves out {left_out}, in which all or much of the run was not counted.")
    return sentences


def _number_of(fit: RunEstimate, site: str | None, name: object) -> int:
    return next(
        n for n, season in enumerate(fit.trapping.seasons) if (season.site, season.name) == (site, name)
    )


def _of_those_caught(fit: RunEstimate, period: Period) -> Period:
    number = _number_of(fit, period.site, period.season)
    groups = {
        name: total if caught(fit, number, name) else Summary() for name, total in period.groups.items()
    }
    return replace(period, groups=groups)


def _across(period: Period, kinds: list[str]) -> Line:
    """With a pair of columns for each group."""
    totals = [*(getattr(period, kind) for kind in kinds), *period.groups.values()]
    cells = [cell for total in totals for cell in _cells(total)]
    return Line(
        period.site, period.season, None, [f"{period.first} to {period.last}", *cells, _note(period.notes)]
    )


def _by_group(period: Period) -> list[Subtotal]:
    """All the fish, and each group that has an estimate."""
    row = partial(
        Subtotal, period.site, period.season, first=period.first, last=period.last, notes=period.notes
    )
    groups = {name: total for name, total in period.groups.items() if total.median is not None}
    return [
        row(None, unmarked=period.unmarked, population=period.population),
        *(row(name, unmarked=total, population=None) for name, total in groups.items()),
    ]


def _order(fit: RunEstimate, line: Line) -> tuple[int, int]:
    return _number_of(fit, line.site, line.season), (None, *fit.groups).index(line.group)


def _cells(total: Summary | None, write: words.Format | None = None) -> list[str]:
    return ["-", "-"] if total is None or total.median is None else words.median_and_interval(total, write)


def _figures(value: Summary) -> words.Format | None:
    """A large value is taken for a count."""
    return None if abs(value.median or 0) >= 100 else words.number


def _interval(fit: RunEstimate) -> str:
    return words.interval_title(fit.options.level)


def _when(when: When) -> list[str]:
    return [moment(when.median), span(when)]
