"""What became of a batch's jobs, and the table of them all."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from recapture.batches.jobs import Job
from recapture.errors import InputError

TABLE = "summary.csv"
Status = Literal["done", "not converged", "failed", "not run"]
STATISTICS = ("median", "lower", "upper", "mean", "sd")
COLUMNS = (
    *("job", "site", "season", "quantity", "headline", *STATISTICS, "level", "status"),
    *("model", "seed", "file", "command", "report", "notes"),
)


@dataclass(frozen=True)
class Outcome:
    """What became of one job. `totals` has each total of each season. `reused`: by an earlier run."""

    name: str
    file: str
    status: Status
    totals: tuple[dict[str, Any], ...] = ()
    command: str = ""
    report: str | None = None
    warnings: tuple[str, ...] = ()
    error: str | None = None
    reused: bool = False


@dataclass(frozen=True)
class Batch:
    """The jobs in the batch file's order, and the folder that holds the table and the reports."""

    jobs: tuple[Outcome, ...]
    output: Path

    def summary(self) -> pd.DataFrame:
        """The table: a row for each total of each season, and one for each job that gave none."""
        rows = [
            {**vars(job), **total, "job": job.name, "notes": job.error or " ".join(job.warnings)}
            for job in self.jobs
            for total in job.totals or ({},)
        ]
        table = pd.DataFrame(rows, columns=list(COLUMNS), dtype=object)
        return table.astype(
            {**dict.fromkeys([*STATISTICS, "level"], float), "seed": "Int64", "headline": "boolean"}
        )


def failure(job: Job, error: Exception) -> Outcome:
    if isinstance(error, InputError):
        return Outcome(job.name, job.file, "failed", error=error.worded("command"))
    return Outcome(job.name, job.file, "failed", error=f"An unexpected {type(error).__name__}: {error}")
