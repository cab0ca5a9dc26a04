"""What is asked of a fit once it is made, and the files that are written."""

from dataclasses import dataclass

from recapture.options.fields import Options, Pairs, option
from recapture.options.fitting import RESULTS

FILES = "Files to write"


@dataclass(frozen=True, kw_only=True)
class Questions(Options):
    """Each is a keyword of `Fit.report` and `Fit.tables` too."""

    between: tuple[str, ...] = option("list", "Add up these strata, as in 10..20.", RESULTS, "FIRST..LAST")
    timing: tuple[str, ...] = option(
        "list", "The shares of the run to date, as in 5%,50%,95%.", RESULTS, "SHARES"
    )
    target: tuple[str, ...] = option(
        "each", "The chance of reaching a count, and when: 50000, or wild=5000.", RESULTS, "N"
    )
    derive: Pairs = option(
        "pairs", "A sum or ratio of totals, as in 'equivalents=fry+1.7*smolt'.", RESULTS, "NAME=FORMULA"
    )


@dataclass(frozen=True, kw_only=True)
class Outputs(Options):
    report: str | None = option("text", "Write a report that stands alone.", FILES, "FILE.html")
    save: str | None = option("text", "Save the whole fit, for later or for ArviZ.", FILES, "FILE.nc")
    tables: str | None = option("text", "Write the results as tables.", FILES, "FILE.xlsx|csv")
    coda: str | None = option(
        "text", "Write the draws for R: STEMindex.txt, STEMchain1.txt...", FILES, "STEM"
    )
    plot: Pairs = option("pairs", "Draw one plot, as in run=run.pdf.", FILES, "NAME=FILE")
    plots: str | None = option("text", "Draw every plot that applies.", FILES, "FOLDER")
    plot_format: str | None = option(
        "text", "The format for --plots, if not png.", FILES, choices=("png", "svg", "pdf")
    )
