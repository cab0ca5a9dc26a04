"""What is asked of a fit once it is made."""

from dataclasses import dataclass

from recapture.options.chains import RESULTS
from recapture.options.fields import Options, Pairs, option


@dataclass(frozen=True, kw_only=True)
class Questions(Options):
    """Each is a keyword of `Fit.report` and `Fit.tables` too."""

    between: tuple[str, ...] = option(
        "list", "Add up these strata or days, as in 10..20.", RESULTS, "FIRST..LAST"
    )
    periods: tuple[str, ...] = option(
        "list", "Add up by month, fortnight or week, or from each of these dates.", RESULTS, "PERIOD"
    )
    timing: tuple[str, ...] = option(
        "list", "The shares of the run to date, as in 5%,50%,95%.", RESULTS, "SHARES"
    )
    target: tuple[str, ...] = option(
        "each", "The chance of reaching a count, and when: 50000, or wild=5000.", RESULTS, "N"
    )
    derive: Pairs = option(
        "pairs", 'A sum or ratio of totals, as in "equivalents=fry+1.7*smolt".', RESULTS, "NAME=FORMULA"
    )
    label: Pairs = option(
        "pairs", "A group's or a site's name in reports and plots: \"fall=Fall run\".", RESULTS, "OLD=NEW"
    )
