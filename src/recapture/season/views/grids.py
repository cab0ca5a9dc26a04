"""A fit's totals by season, group and stratum, as tables."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from recapture.display import words
from recapture.display.result_text import cells
from recapture.display.words import Grid
from recapture.inference.statistics import interval_of
from recapture.season.answers.stretches import by_site, of_seasons
from recapture.season.answers.totals import caught, caveats, classed, is_guessed, season_record
from recapture.season.data.season import Season
from recapture.season.model.places import title_of
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.season_notes import MEANINGS, season_notes
from recapture.season.results.uncounted import lacking_groups
from recapture.season.views.answers import Line, labelled, without_empty_notes

MUCH_UNCLASSED = 0.25


def seasons_grid(fit: RunEstimate, numbers: Sequence[int] | None = None) -> Grid:
    """A row for each of these seasons, or of all. With two sites, the unmarked fish follow the population."""
    also = ["unmarked"] if fit.headline == "population" else []
    headers = [fit.headline.capitalize(), words.interval_title(fit.options.level), "CV"]
    headers += [*map(str.capitalize, also), "Catch", "Trials", "Not fished", "Note"]
    lines = []
    for number in range(len(fit.trapping.seasons)) if numbers is None else numbers:
        season, row = fit.trapping.seasons[number], season_record(fit, number)
        variation = row["coefficient_of_variation"]
        figures = [
            *words.median_and_interval(row[fit.headline]),
            "-" if variation is None else f"{variation:.0%}",
            *(words.median_and_interval(row[kind])[0] for kind in also),
            words.whole(season.total_catch.sum()),
            str(len(season.releases)),
            words.whole_percent(row["share_not_fished"]),
            ", ".join(season_notes(fit, number)),
        ]
        lines.append(Line(season.site if numbers is None else None, season.name, None, figures))
    return without_empty_notes(labelled(fit, headers, lines))


def notes_key(grids: Sequence[Grid]) -> list[str]:
    """What each note means that these tables of seasons hold."""
    cells = [row[-1] for headers, rows in grids if headers[-1] == "Note" for row in rows]
    used = {note for cell in cells for note in cell.split(", ")}
    return [f"“{note}”: {meaning}." for note, meaning in MEANINGS.items() if note in used]


def groups_grid(fit: RunEstimate, numbers: Sequence[int] | None = None) -> Grid:
    """A row for each group in each of these seasons, or of all, in which it was caught or is lacking."""
    lines = []
    for own in by_site(fit.trapping, numbers):
        for group, number in product(fit.groups, own):
            season = fit.trapping.seasons[number]
            if caught(fit, number, group) or is_guessed(fit, number, group):
                figures = words.median_and_interval(fit[fit.outline.total_name(group, number)])
                notes = [
                    *caveats(fit, of_seasons(fit.trapping, [number]), group),
                    _classing(fit, number, group),
                ]
            elif group in lacking_groups(fit.outline, number, fit.setup.trapping):
                figures, notes = ["-", "-"], ["not counted"]
            else:
                continue
            site = season.site if numbers is None else None
            lines.append(Line(site, season.name, group, [*figures, "; ".join(filter(None, notes))]))
    return without_empty_notes(
        labelled(fit, ["Unmarked", words.interval_title(fit.options.level), "Note"], lines)
    )


def _classing(fit: RunEstimate, number: int, group: str) -> str:
    if is_guessed(fit, number, group):
        return "not counted: a guess"
    if not classed(fit, number, group):
        return "none classed: its share is borrowed"
    span = fit.trapping.span(number)
    share = fit.trapping.unassigned[span].sum() / max(fit.trapping.total_catch[span].sum(), 1)
    return f"{words.whole_percent(share)} of the catch was not classed" if share > MUCH_UNCLASSED else ""


def observed_columns(season: Season) -> dict[str, list[str]]:
    observed = {
        "Marked": np.where(season.trials, season.marked, np.nan),
        "Recaptured": np.where(season.trials, np.nansum(season.recaptured, axis=1), np.nan),
        "Catch": np.where(season.counted, season.total_catch, np.nan),
    }
    return {
        name: ["-" if np.isnan(v) else words.whole(v) for v in values] for name, values in observed.items()
    }


def strata_grid(fit: RunEstimate, number: int = 0) -> Grid:
    season, level = fit.trapping.seasons[number], fit.options.level
    fish = interval_of(fit.fish(season=title_of(season)), level).T
    capture = interval_of(fit.draws["capture_probability"][..., fit.trapping.span(number)], level).T
    columns = observed_columns(season)
    if not season.axis.equal:
        columns["Days"] = [f"{days:g}" for days in season.axis.days]
    if (season.effort[season.counted] != 1).any():
        columns["Fished"] = [f"{effort:.0%}" for effort in season.effort]
    span = words.interval_title(level)
    rows = [
        [str(stratum), *counts, *cells(passed), *cells(p, lambda value: words.probability(value, 2))]
        for stratum, passed, p, *counts in zip(season.strata, fish, capture, *columns.values(), strict=True)
    ]
    return ["Stratum", *columns, "Passed", span, "Capture", span], rows


def group_strata_grid(fit: RunEstimate, number: int, groups: Sequence[str]) -> Grid:
    """These groups' fish in each stratum of a season."""
    season, level = fit.trapping.seasons[number], fit.options.level
    ends = [interval_of(fit.fish(group, title_of(season)), level).T for group in groups]
    rows = [
        [str(stratum), *(cell for group in each for cell in cells(group))]
        for stratum, *each in zip(season.strata, *ends, strict=True)
    ]
    return ["Stratum", *(header for group in groups for header in (group, words.interval_title(level)))], rows
