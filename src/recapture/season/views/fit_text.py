"""A fit in words, for the terminal, the report and the page."""

import re
from datetime import date

from recapture.display import terminal, words
from recapture.display.result_text import estimate, parameters_grid, priors_grid, verdict
from recapture.grammar import listed, plural
from recapture.notices import Setting, worded
from recapture.season.answers.questions import Answers
from recapture.season.answers.stretches import by_site
from recapture.season.answers.totals import caught, is_guessed, operating_span, season_record
from recapture.season.data.season import Season, Stratum
from recapture.season.model.description import trial_effects
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.uncounted import uncounted_groups
from recapture.season.views import answers as answer_text
from recapture.season.views.checks import suspects_grid
from recapture.season.views.grids import groups_grid, notes_key, seasons_grid, strata_grid
from recapture.tables.values import key_of


def within(season: Season, first: Stratum, last: Stratum) -> str:
    end = season.axis.last_of(season.index(last))
    if isinstance(first, date) and isinstance(end, date):
        return f"from {words.day(first)} to {words.day(end)}"
    return f"in stratum {first}" if first == end else f"in strata {first} to {end}"


def of_season(season: Season) -> str:
    """The words that say which season is meant, each after a space."""
    name = "" if season.name is None else f" of season {season.name}"
    return name if season.site is None else f"{name} at {season.site}"


def answer(fit: RunEstimate, number: int = 0) -> list[str]:
    """One season's result, a sentence a line. The first is the headline."""
    row, level, season = season_record(fit, number), fit.options.level, fit.trapping.seasons[number]
    where = (
        "in the fished strata only" if row["fished_strata_only"] else within(season, *fit.run_span(number))
    )
    population = "Population (unmarked and marked fish)"
    if fit.headline == "population":
        lines = [
            f"{population} {where}{of_season(season)}: {estimate(row['population'], level)}.",
            f"Unmarked fish: {estimate(row['unmarked'], level)}.",
        ]
    else:
        lines = [
            f"Unmarked fish {where}{of_season(season)}: {estimate(row['unmarked'], level)}.",
            f"{population}: {estimate(row['population'], level)}. "
            "That is the run only if fish were marked at another site.",
        ]
    lines += group_lines(fit, number)
    if span := operating_span(fit, number):
        lines.append(
            f"Unmarked fish {within(season, *span)}, without the unfished ends: "
            f"{estimate(row['unmarked_while_operating'], level)}."
        )
    lines.append(
        f"Of the unmarked fish, {words.whole_percent(row['share_not_fished'])} are extrapolated to time not "
        f"fished, and {words.whole_percent(row['share_without_trial'])} are from strata with no trial."
    )
    return lines


def group_lines(fit: RunEstimate, number: int) -> list[str]:
    seen = [group for group in fit.groups if caught(fit, number, group)]
    lines = [f"{g}: {estimate(fit[fit.outline.total_name(g, number)], fit.options.level)}." for g in seen]
    guessed = [group for group in fit.groups if group not in seen and is_guessed(fit, number, group)]
    for group in guessed:
        total = estimate(fit[fit.outline.total_name(group, number)], fit.options.level)
        lines.append(f"{group}, which was not counted, is a guess: {total}.")
    uncounted = uncounted_groups(fit.outline, number)
    if unseen := [group for group in fit.groups if group not in (*seen, *guessed, *uncounted)]:
        lines.append(f"No fish were classed as {listed(unseen)}.")
    if uncounted:
        lines.append(f"Not counted, and so not in the total: {listed(uncounted)}.")
    return lines


def featured(fit: RunEstimate, numbers: list[int]) -> int:
    """Of a site's seasons, the latest that rests on a catch and trials of its own, if any does."""
    seasons = fit.trapping.seasons
    return max(numbers, key=lambda n: (seasons[n].counted.any(), seasons[n].trials.any(), n))


def headline(fit: RunEstimate, numbers: list[int]) -> str:
    """The answer for one site, in a sentence."""
    number = featured(fit, numbers)
    season, row = fit.trapping.seasons[number], season_record(fit, number)
    fish = "fish, marked and unmarked," if fit.headline == "population" else "unmarked fish"
    passed = "passed" if season.site is None else f"passed {season.site}"
    when = within(season, *fit.run_span(number))
    if season.name is not None:
        when = f"in season {season.name}" if len(numbers) > 1 else f"{when} of season {season.name}"
    if number != numbers[-1]:
        when += ", the latest with trials of its own" if season.trials.any() else ", the latest fished"
    if row["fished_strata_only"]:
        when += ", counting the fished strata only"
    median, ends = words.median_and_interval(row[fit.headline])
    sentence = (
        f"An estimated {median} {fish} {passed} {when} ({words.interval_title(fit.options.level)} {ends})."
    )
    return f"{sentence} That rests on the other sites' trials." if row["rests_on_other_sites"] else sentence


def opening(fit: RunEstimate, found: Answers) -> list[str]:
    """What a report opens with: the headline, and then a sentence a line."""
    sites = by_site(fit.trapping)
    if len(sites) > 1:
        seasons = len(fit.trapping.seasons)
        whole = f"Passage at {len(sites)} sites, in {seasons:,} {plural('season', seasons)} of trapping."
        return [whole, *(headline(fit, numbers) for numbers in sites)]
    (numbers,) = sites
    if len(numbers) == 1:
        return [headline(fit, numbers), *answer(fit)[1:]]
    trend = answer_text.trend_sentences(fit, found.trend)
    return [headline(fit, numbers), *group_lines(fit, featured(fit, numbers)), *trend[:1]]


def unused_columns(fit: RunEstimate) -> list[str]:
    """The table's columns that have no role, and are in no covariate term."""
    terms = {re.sub(r"^log\((.*)\)$", r"\1", term.partition("=")[0]) for term in fit.outline.covariates}
    used = {key_of(term) for term in terms}
    return [name for name in fit.table[0].unused if key_of(name) not in used]


def covariates_note(fit: RunEstimate) -> str:
    terms = dict.fromkeys(term.partition("=")[0] for term in fit.outline.covariates)
    sentences = [f"Capture probability is taken to depend on {listed(terms, most=None)}."] if terms else []
    return " ".join([*sentences, *trial_effects(fit.outline)])


def unused_note(fit: RunEstimate) -> str:
    names = unused_columns(fit)
    return f"These columns were not used: {listed(names, most=None)}." if names else ""


def fit_text(fit: RunEstimate, found: Answers) -> str:
    """The details first and the answer last, where a terminal leaves it in view."""
    parameters, travel = parameters_grid(fit), answer_text.travel_grid(fit, found)
    timing = answer_text.timing_grid(fit, found)
    details = [
        terminal.wrapped(f"Model {fit.assumptions.name}. {fit.assumptions.description}"),
        terminal.wrapped(unused_note(fit)),
        terminal.table(*priors_grid(fit), left=3),
        terminal.table(*parameters) if parameters[1] else None,
        f"{terminal.wrapped(answer_text.travel_note(fit))}\n{terminal.table(*travel)}" if travel else None,
    ]
    timed = f"{terminal.wrapped(answer_text.timing_note(fit))}\n{terminal.table(*timing)}"
    asked = [terminal.table(*grid) for grid in answer_text.asked_grids(fit, found).values()]
    suspects = suspects_grid(fit)
    asked += [terminal.table(*suspects) if suspects[1] else "", terminal.wrapped(covariates_note(fit))]
    if len(fit.trapping.seasons) == 1:
        rest = [terminal.table(*strata_grid(fit)), timed, *asked, "\n".join(answer(fit))]
    else:
        groups = terminal.table(*groups_grid(fit)) if fit.groups else ""
        sentences = answer_text.trend_sentences(fit, found.trend)
        trend = "\n".join(map(terminal.wrapped, [*sentences, answer_text.TREND_NOTE])) if sentences else ""
        seasons = seasons_grid(fit)
        key = "\n".join(map(terminal.wrapped, notes_key([seasons])))
        unit = "site" if len(fit.trapping.sites) == len(fit.trapping.seasons) else "season"
        advice = worded("Add " + Setting(unit) + f" for one {unit}'s strata.", "command")
        rest = [timed, groups, terminal.table(*seasons), key, trend, *asked, advice]
    return terminal.paragraphs(*details, *rest, verdict(fit))


def brief(fit: RunEstimate) -> str:
    """The answer alone."""
    return terminal.table(*seasons_grid(fit)) if len(fit.trapping.seasons) > 1 else answer(fit)[0]
