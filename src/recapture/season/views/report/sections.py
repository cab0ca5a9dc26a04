"""The words and tables that only the report has."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from recapture.classical import text as classical_text
from recapture.classical.result import ClassicalResult
from recapture.classical.seasons import season_estimates
from recapture.display import words
from recapture.display.document import Block, Notes, Table
from recapture.display.words import Grid
from recapture.errors import InputError
from recapture.grammar import listed, number_of
from recapture.options.classical import PoolingOptions
from recapture.options.fitting import FitOptions
from recapture.options.reading import SheetOptions
from recapture.options.results import Questions
from recapture.season.data.labels import Label, in_words
from recapture.season.data.season import Season
from recapture.season.data.wording import stratum_noun
from recapture.season.model.setup import set_up
from recapture.season.results.estimate import RunEstimate
from recapture.season.views.answers import Line, labelled


def subject(site: str | None, seasons: str | None, source: str) -> str:
    """The line under a title: `Mill, season 2024`. With no site, the file's name says what it is about."""
    file = f"from {Path(source).name}" if Path(source).suffix and not site else None
    line = ", ".join(filter(None, [site, seasons, file]))
    return line if site else line[:1].upper() + line[1:]


def classical(fit: RunEstimate) -> list[Block]:
    """The classical estimates from the data that the fit used, beside the fit's own."""
    options, level = PoolingOptions(marks_exposed=bool(fit.model.marks.exposed)), fit.options.level
    released = np.bincount(fit.trapping.season_of, fit.outline.released)
    results = [
        season_estimates(season, level, options, marks)
        for season, marks in zip(fit.trapping.seasons, released.tolist(), strict=True)
    ]
    span = words.interval_title(level)
    ignored = {
        "marked fish that never come by": fit.outline.side_studies,
        "the known capture probabilities": fit.model.marks.known_p,
        "the declared start or end of a run": (
            fit.model.groups.starts_after or fit.model.groups.run_start or fit.model.groups.run_end
        ),
    }
    sentences = [
        "These use the same counts as the fit, each season on its own, and have confidence intervals."
    ]
    if unused := [what for what, given in ignored.items() if given]:
        sentences.append(f"Unlike the fit, they do not allow for {listed(unused)}.")
    if len(results) > 1:
        return [sentences[0], *_by_season(fit, results, sentences[1:])]

    (result,) = results
    rows = [[classical_text.method_name(m, result), *_estimate(fit, result, m)] for m in result.unmarked]
    grid = ["Method", fit.headline.capitalize(), span], [["This fit", *_own(fit, 0)], *rows]
    tables = [Table(grid, "Classical estimates of the total, beside this fit's.")]
    if result.tests:
        tables.append(Table(classical_text.tests_grid(result), "Tests of pooling."))
    skipped = classical_text.skipped_sentences(result)
    remarks = [classical_text.pooling_verdict(result), *result.warnings, *result.notes, *skipped]
    return [sentences[0], *tables, Notes([*sentences[1:], *filter(None, remarks)])]


def _by_season(fit: RunEstimate, results: list[ClassicalResult], notes: list[str]) -> list[Block]:
    methods = [
        m for m in ("chapman", "stratified_chapman", "darroch") if any(m in r.unmarked for r in results)
    ]
    lines = []
    for number, (season, result) in enumerate(zip(fit.trapping.seasons, results, strict=True)):
        if any(method in result.unmarked for method in methods):
            cells = [cell for method in methods for cell in _estimate(fit, result, method)]
            lines.append(Line(season.site, season.name, None, [_own(fit, number)[0], *cells]))
    span = words.interval_title(fit.options.level)
    names = (classical_text.method_name(method, results[0]) for method in methods)
    grid = labelled(fit, ["This fit", *(header for name in names for header in (name, span))], lines)
    caption = "Classical estimates of each season's total, beside this fit's median."
    if left_out := len(results) - len(lines):
        caption += f" It leaves out the {number_of(left_out, 'season')} for which there is none."
    if not fit.trapping.lagged and not fit.trapping.counted.all():
        notes = [*notes, "The classical estimates leave out the strata with no catch data."]
    return [Table(grid, caption), Notes(notes)]


def by_place(fit: RunEstimate, grid: Grid) -> Grid:
    """A table of trials, with the site and the season of each label in columns of their own."""
    (headers, rows), trapping, lines = grid, fit.trapping, []
    if len(trapping.seasons) == 1:
        return grid
    positions = dict(zip(trapping.release_labels, trapping.releases.position, strict=True))
    for label, *cells in rows:
        season = trapping.seasons[trapping.season_of[positions[label]]]
        stratum = str(replace(Label.parse(label), scope=None))
        lines.append(Line(season.site, season.name, None, [stratum, *cells]))
    return labelled(fit, [stratum_noun(trapping.seasons).capitalize(), *headers[1:]], lines)


def _own(fit: RunEstimate, number: int) -> list[str]:
    return words.median_and_interval(fit[fit.outline.total_name(fit.headline, number)])


def _estimate(fit: RunEstimate, result: ClassicalResult, method: str) -> list[str]:
    if (found := getattr(result, fit.headline).get(method)) is None:
        return ["-", "-"]
    write = words.supported(found.lower, found.upper)
    return [write(found.estimate), words.interval(found.lower, found.upper, write)]


def methods(fit: RunEstimate) -> str:
    """A paragraph that can go into a paper."""
    used, options = fit.setup.trapping, fit.options
    marked, recaptured = used.marked[used.trials].sum(), np.nansum(used.recaptured[used.trials])
    length = used.seasons[0].axis.unit
    strata = f"{len(used):,} strata of {f'one {length}' if length.isalpha() else length}"
    if len(used.seasons) > 1:
        strata += f" in {len(used.seasons)} seasons"
        strata += (
            f" at {len(used.sites)} sites, fitted together" if len(used.sites) > 1 else ", fitted together"
        )
    sentences = [
        f"We estimated the run with a Bayesian time-stratified capture-recapture model (the "
        f"{fit.assumptions.name} model of recapture {fit.version}).",
        f"The data were {strata}, with a catch of {used.total_catch.sum():,.0f} "
        f"unmarked fish in the {used.counted.sum():,} that were counted.",
        f"In {number_of(len(used.releases), 'trial')}, {marked:,.0f} marked fish were released and "
        f"{recaptured:,.0f} recaptured.",
        *(
            f"We left out the {what} of {listed(map(in_words, labels), most=None)}."
            for what, labels in (("trials", options.drop_marks), ("catch", options.drop_catch))
            if labels
        ),
        "Within a stratum, marked and unmarked fish are taken to be caught independently and equally often.",
    ]
    return " ".join(sentences)


def for_our_table(options: FitOptions, table: tuple[Season, ...]) -> FitOptions:
    """The options for the table as `to_frame` writes it, in place of the file that was read."""
    axis = table[0].axis
    days = axis.step if not axis.dated and axis.step != 7 else options.stratum_days
    return replace(options.without(SheetOptions), recovery_shift=None, trial_log=None, stratum_days=days)


def repeat(fit: RunEstimate, questions: Questions) -> str:
    """What repeats the fit from the report's data: a command, or Python for a model from parts."""
    options = for_our_table(fit.options, fit.table)
    with suppress(InputError):
        if not fit.migrated and set_up(fit.table, options).model == fit.model:
            return f"recapture fit data.csv {options.arguments()} {questions.arguments()}".strip()
    keywords = "".join(f", {name}={value!r}" for name, value in options.changed().items() if name != "model")
    return (
        "import recapture\nfrom recapture import Model\nfrom recapture.parts import *\n\n"
        f'model = {fit.model!r}\nfit = recapture.fit("data.csv", model{keywords})'
    )
