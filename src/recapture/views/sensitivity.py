"""The check of the priors, in words and a table."""

from recapture.results.sensitivity import END_MOVES, MEDIAN_MOVES, Sensitivity
from recapture.summary import Summary
from recapture.views import terminal, words
from recapture.views.words import Grid


def sensitivity_grid(result: Sensitivity) -> Grid:
    def cells(total: Summary) -> list[str]:
        return [words.count(total.median), words.interval(total.lower, total.upper)]

    rows = []
    for fitted, narrower, wider in zip(result.fitted, result.shifts[::2], result.shifts[1::2], strict=True):
        season = [str(wider.season)] * (len(result.fitted) > 1)
        first, last = (
            [
                *season,
                shift.priors + " (NOT CONVERGED)" * (not shift.converged),
                *cells(shift.total),
                f"{shift.change:+.1%}",
                f"{shift.change_mcse:.1%}",
            ]
            for shift in (narrower, wider)
        )
        rows += [first, [*season, "as fitted", *cells(fitted), "", ""], last]
    headers = ["Priors", "Total", f"{words.percent(result.level)} interval", "Change", "Monte Carlo error"]
    return ["Season"] * (len(result.fitted) > 1) + headers, rows


def sensitivity_verdict(result: Sensitivity) -> str:
    limits = f"the median by over {MEDIAN_MOVES:.0%}, or an end of the interval by over {END_MOVES:.0%}"
    if not result.matters:
        return f"The priors matter little: neither change moves {limits}."
    seasons = dict.fromkeys(shift.season for shift in result.shifts if shift.matters)
    where = f" in {words.listing(seasons)}" * (len(result.fitted) > 1)
    return f"The priors matter{where}: changing them moves {limits}. Report that with the estimate."


def sensitivity_text(result: Sensitivity) -> str:
    return terminal.paragraphs(
        f"The total with each prior's scale divided, and multiplied, by {result.factor:g}.\n"
        + terminal.table(*sensitivity_grid(result), left=1 + (len(result.fitted) > 1)),
        terminal.wrapped(sensitivity_verdict(result)),
    )
