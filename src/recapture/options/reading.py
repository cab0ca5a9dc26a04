"""Options that say how to read a season table."""

from dataclasses import dataclass

from recapture.options.fields import Options, Pairs, option

PANEL = "Reading the file"


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    column: Pairs = option("pairs", "Say which column is which, as in marked=Released.", PANEL, "OURS=YOURS")
    groups: tuple[str, ...] = option("list", "Catch columns of groups that share the trap.", PANEL, "COLUMNS")
    stratum_days: float | None = option("number", "Length of a numbered stratum, in days.", PANEL, "DAYS")
