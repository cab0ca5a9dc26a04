"""Checks, comparisons and diagnostics in words and tables, for the terminal, the report and the page."""

import math
from collections.abc import Iterable

from recapture.arrays import Mask
from recapture.display import terminal, words
from recapture.display.words import Grid
from recapture.grammar import listed
from recapture.notices import worded
from recapture.season.checks.comparison import Comparison, Row
from recapture.season.checks.goodness import Checks
from recapture.season.checks.trials import TrialPredictions
from recapture.season.model.places import trials_in_words
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.suspects import LIKELY, suspects
from recapture.season.views.answers import chance

MEASURE_NAMES = {"freeman_tukey": "Freeman-Tukey", "deviance": "Deviance"}
MOST_NAMED = 6
_MOST_COLUMNS = 2


def _tenths(value: float | None) -> str:
    return "-" if value is None else f"{value:,.1f}"


def _p_value(value: float | None) -> str:
    return "-" if value is None or math.isnan(value) else words.p_value(value)


def dic_grid(checks: Checks) -> Grid:
    forms = {
        "Deviance at the mean (WinBUGS)": (checks.pd, checks.dic),
        "Half its variance (R2jags)": (checks.pd_variance, checks.dic_variance),
    }
    rows = [[name, *map(_tenths, (checks.mean_deviance, *values))] for name, values in forms.items()]
    return ["pD from", "Mean deviance", "pD", "DIC"], rows


def p_values_grid(checks: Checks) -> Grid:
    rows = [
        [MEASURE_NAMES[name], *map(_p_value, values.values())] for name, values in checks.p_values.items()
    ]
    return ["Bayesian p-value", "Catch", "Recaptures", "Both"], rows


def trials_grid(trials: TrialPredictions) -> Grid:
    span, labels = words.interval_title(trials.fit.options.level), trials.fit.trapping.release_labels
    particulars = _particulars(trials.fit)
    rows = [
        [
            labels[trial],
            *(column[trial] for column in particulars.values()),
            words.whole(trials.marked[k]),
            words.whole(trials.recaptured[k]),
            _tenths(trials.expected[k]),
            words.interval(trials.interval[0, k], trials.interval[1, k], words.whole),
            _p_value(trials.p_value[k]),
            "likely failed" if trials.failure[k] > LIKELY else "outlier" if trials.outlier[k] else "",
        ]
        for k, trial in enumerate(trials.trials)
    ]
    return ["Trial", *particulars, "Marked", "Recaptured", "Others predict", span, "p-value", "Note"], rows


def _particulars(fit: RunEstimate) -> dict[str, list[str]]:
    """What tells single trials apart: their dates, and their first few columns of words, such as origin."""
    releases = fit.trapping.releases
    used = {term.partition("=")[0] for term in fit.outline.trial_covariates}
    of_words = [name for name, values in releases.covariates.items() if values.dtype == object]
    of_words.sort(key=lambda name: name not in used)
    columns: dict[str, Iterable[object]] = {"Released": releases.dates} if any(releases.dates) else {}
    columns |= {name[:1].upper() + name[1:]: releases.covariates[name] for name in of_words[:_MOST_COLUMNS]}
    return {name: [str(value or "-") for value in values] for name, values in columns.items()}


def suspects_grid(fit: RunEstimate) -> Grid:
    """The trials that more likely failed than not."""
    rows = [
        [
            suspect.label,
            words.whole(suspect.marked),
            words.whole(suspect.recaptured),
            chance(suspect.failure),
            *(words.median_and_interval(total) if (total := suspect.total_if_believed) else ["-", "-"]),
        ]
        for suspect in suspects(fit)
    ]
    span = words.interval_title(fit.options.level)
    return ["Suspect trial", "Marked", "Recaptured", "Chance that it failed", "Total if believed", span], rows


def lack_of_fit(checks: Checks) -> str | None:
    if not checks.misfits:
        return None
    counts = []
    for name in checks.misfits:
        least = min(p for table in checks.p_values.values() if (p := table[name]) is not None)
        counts.append(f"the {name} (Bayesian p-value {words.p_value(least)})")
    return (
        f"A check found lack of fit in {listed(counts)}: counts drawn from the model are seldom as far out."
    )


def findings(checks: Checks) -> list[str]:
    """What the checks found, a sentence a line."""
    trials = checks.trials
    lines = [lack_of_fit(checks) or "The p-values show no lack of fit."]
    if checks.pd < 0:
        lines.append("pD is negative, so the posterior is too far from Normal for its DIC to mean anything.")
    failed = trials.failure > LIKELY
    if failed.any():
        lines.append(f"Trials that have probably failed, and count for little: {_which(trials, failed)}.")
    if not trials.judged.any():
        return [*lines, "No trial is judged, since the others say too little about it."]
    if (outliers := trials.outlier & ~failed).any():
        return [*lines, f"Trials that do not fit the others: {_which(trials, outliers)}."]
    return [*lines, f"No {'other trial' if failed.any() else 'trial'} is an outlier."]


def _which(trials: TrialPredictions, chosen: Mask) -> str:
    if chosen.sum() > MOST_NAMED:
        return f"{chosen.sum():,} of {len(chosen):,}"
    return trials_in_words(trials.fit.trapping, trials.trials[chosen].tolist())


def checks_text(checks: Checks) -> str:
    return terminal.paragraphs(
        terminal.table(*trials_grid(checks.trials)) if len(checks.trials.positions) else None,
        terminal.table(*dic_grid(checks)),
        terminal.table(*p_values_grid(checks)),
        "\n".join(map(terminal.wrapped, findings(checks))),
    )


def comparison_grid(comparison: Comparison) -> Grid:
    """The last column holds each model's notes, or the reason why it was not fitted."""
    first = comparison.first
    total = first.headline.capitalize()
    if comparison.left_out:
        total += ", shared seasons"
    elif len(first.trapping.seasons) > 1:
        total += ", all seasons"
    headers = ["Model", total, words.interval_title(first.options.level), "pD", "DIC", "Score"]
    headers += ["Behind (SE)", "p, F-T", "p, deviance", "Note"]
    return headers, [[row.model, *_figures(row), _remarks(row)] for row in comparison.rows]


def _remarks(row: Row) -> str:
    return " ".join(worded(words, "command") for words in ([row.reason] if row.reason else row.notes))


def _figures(row: Row) -> list[str]:
    if row.total is None or row.p_values is None:
        return ["-"] * 8
    error = f" ({_tenths(row.behind_se)})" if row.behind_se else ""
    return [
        *words.median_and_interval(row.total),
        *map(_tenths, (row.pd, row.dic, row.score)),
        "best" if row.behind == 0 else _tenths(row.behind) + error,
        *(_p_value(values["both"]) for values in row.p_values.values()),
    ]


def comparison_text(comparison: Comparison) -> str:
    headers, rows = comparison_grid(comparison)
    header, rule, *lines = terminal.table(headers[:-1], [row[:-1] for row in rows]).splitlines()
    # A reason runs on in its row, since a column for it would push the figures off the screen.
    for place, row in enumerate(comparison.rows):
        if row.reason:
            lines[place] = f"{lines[place].rstrip('- ')}: not fitted. {_remarks(row)}"
    return terminal.paragraphs(
        "\n".join([header, rule, *lines]),
        "\n".join(terminal.wrapped(f"{row.model}: {_remarks(row)}") for row in comparison.rows if row.notes),
        terminal.wrapped(
            "Score is the log probability of each trial given the others, summed: higher is better. It tests "
            "capture probability, not the run's shape. A lower DIC is better. "
            "A Freeman-Tukey (F-T) or deviance p-value near 0 means lack of fit. "
            f"Seed {comparison.first.options.seed}."
        ),
        terminal.wrapped(comparison.verdict),
    )
