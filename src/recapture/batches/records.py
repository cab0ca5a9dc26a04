"""The output folder's reports, and the record by which a job that is unchanged is not run again."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

from recapture.batches.jobs import RECORDS, SIDE_FILES, Job
from recapture.batches.outcomes import COLUMNS, TABLE, Outcome, failure
from recapture.errors import InputError
from recapture.files import check_closed, write_bytes
from recapture.notices import remedy
from recapture.options.chains import ChainOptions
from recapture.options.results import Questions
from recapture.tables import limits


def inputs_digest(job: Job, options: ChainOptions, questions: Questions) -> str:
    """A digest of all that a job's results depend on. A file's date is not among those things."""
    settings = replace(options, threads=None).changed() | questions.changed()
    further = [settings[name] for name in SIDE_FILES if name in settings]
    paths = [job.path, *(value if isinstance(value, str) else value[0] for value in further)]
    about = [version("recapture"), job.analysis, job.name, job.file, [*map(_file_digest, paths)], settings]
    return _digest(json.dumps(about).encode())


def _file_digest(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            return _digest(file.read(limits.FILE_BYTES + 1))
    except OSError:
        return ""  # Reading the table will say what is wrong.


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _paths(job: Job, folder: Path) -> tuple[Path, Path]:
    return folder / f"{job.stem}.html", folder / RECORDS / f"{job.stem}.json"


def check_table(folder: Path) -> None:
    """Refuse to replace a table that no batch wrote, or to which the user has added columns."""
    table, header = folder / TABLE, ",".join(COLUMNS)
    check_closed(table)
    if table.is_file():
        with table.open(encoding="utf-8-sig", errors="replace") as file:
            # Earlier versions wrote no column of sites.
            if file.readline().strip() not in (header, header.replace(",site", "")):
                raise _not_ours(table)


def check_report(job: Job, folder: Path) -> None:
    report, record = _paths(job, folder)
    if report.is_file() and not record.exists():
        raise _not_ours(report)


def _not_ours(path: Path) -> InputError:
    advice = remedy("Move it, or choose another folder", output=None)
    return InputError(f"{path} is not as a batch left it, and would be overwritten.", remedies=[advice])


def recall(job: Job, key: str, folder: Path) -> Outcome | None:
    """An earlier outcome, if it came from these inputs and its report is intact."""
    report, record = _paths(job, folder)
    with suppress(OSError, ValueError, LookupError, TypeError):
        kept = json.loads(record.read_bytes())
        if kept["inputs"] == key and kept["report"] == _digest(report.read_bytes()):
            outcome = Outcome(**kept["outcome"])
            return replace(
                outcome, totals=tuple(outcome.totals), warnings=tuple(outcome.warnings), reused=True
            )
    return None


def keep(job: Job, key: str, outcome: Outcome, page: bytes, folder: Path) -> Outcome:
    """Write the record and then its report, so that an interruption between the two only repeats the job."""
    if outcome.status == "failed":
        withdraw(job, folder)
        return outcome
    report, record = _paths(job, folder)
    outcome = replace(outcome, report=report.name)
    kept = json.dumps({"inputs": key, "report": _digest(page), "outcome": asdict(outcome)})
    try:
        write_bytes(record, kept.encode())
        write_bytes(report, page)
    except InputError as error:
        return failure(job, error)
    return outcome


def withdraw(job: Job, folder: Path) -> None:
    """Set a failed job's earlier report aside: it would pass for current, but may be the only copy."""
    report, record = _paths(job, folder)
    with suppress(OSError):
        record.unlink()
        report.replace(report.with_suffix(".outdated.html"))
