"""Reading a batch file: which tables to fit, with which options, and where the results go."""

import glob
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import takewhile
from pathlib import Path
from typing import Any

from recapture.errors import InputError, unknown
from recapture.files import PathLike, is_json_text
from recapture.options.fitting import FitOptions
from recapture.options.records import FILE_OPTIONS, record_options
from recapture.options.results import Questions
from recapture.season.fit import fit_options

KEYS = ("output", "defaults", "job")
# The folder, within the output folder, that records what is done.
RECORDS = ".done"
# The options that name a further file.
SIDE_FILES = (*FILE_OPTIONS, "trial_log")
EXAMPLE = 'Each job is a line [[job]], followed by a line such as file = "trap.csv".'
_PATTERN = re.compile(r"[*?]")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@dataclass(frozen=True)
class Job:
    """`file` is as the batch file names it, and `path` is where that is. The options are not yet checked.

    Paths are text, since a worker on another system could not unpickle a `Path`.
    """

    name: str
    file: str
    path: str
    options: Mapping[str, Any]
    analysis: str = "fit"

    @property
    def stem(self) -> str:
        """The name of its outputs: legal on every system, and with no way to name another folder."""
        stem = re.sub(r"[^\w-]+", "-", unicodedata.normalize("NFC", self.name)).strip("-")
        stem = stem.encode()[:200].decode(errors="ignore") or "job"
        return f"{stem}-job" if _WINDOWS_DEVICE.fullmatch(stem) else stem


def job_options(given: Mapping[str, Any]) -> tuple[FitOptions, Questions]:
    """How to fit a job, and what its report answers besides."""
    asked = {entry.name for entry in fields(Questions)}
    fitting = fit_options({name: value for name, value in given.items() if name not in asked})
    return fitting, Questions.of({name: value for name, value in given.items() if name in asked})


def read_jobs(
    file: PathLike, output: PathLike | None, overrides: Mapping[str, Any]
) -> tuple[list[Job], Path]:
    """The jobs and the output folder. What concerns them all is refused here; a job's own faults wait."""
    file = Path(file).expanduser()
    try:
        document = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(
            f"The file cannot be opened ({error.strerror}). Check its name.", str(file)
        ) from None
    except ValueError as error:
        hint = "Save it as UTF-8, put text in quotes, and put a Windows path in 'single quotes'."
        raise InputError(f"This is not valid TOML: {error}. {hint}", str(file)) from None
    try:
        return _jobs(document, file, output, overrides)
    except InputError as error:
        raise error.in_file(str(file)) from None


def _jobs(
    document: dict[str, Any], file: Path, output: PathLike | None, overrides: Mapping[str, Any]
) -> tuple[list[Job], Path]:
    for key in document:
        if key not in KEYS:
            raise InputError(f"{unknown('setting', key, KEYS)} Options for every job go under [defaults].")
    defaults, entries = document.get("defaults", {}), document.get("job")
    named = document.get("output", f"{file.stem}-results")
    if not (isinstance(entries, list) and entries and all(isinstance(entry, dict) for entry in entries)):
        raise InputError(f"There are no jobs. {EXAMPLE}")
    if not isinstance(defaults, dict) or not isinstance(named, str):
        raise InputError(
            'Write [defaults] on a line of its own, and the output folder as output = "results".'
        )
    folder = file.parent / Path(named).expanduser() if output is None else Path(output).expanduser()

    defaults = _options(defaults, file.parent)
    analyses = {str(entry.get("analysis", defaults.get("analysis", "fit"))) for entry in entries}
    shared = {key: value for key, value in defaults.items() if key not in ("file", "analysis")}
    taken = {analysis: _taken_by(analysis) for analysis in analyses}
    for key in (key for key in shared if not any(key in names for names in taken.values())):
        raise unknown("option", key, sorted(set().union(*taken.values())))
    if "fit" in analyses:
        job_options({key: value for key, value in shared.items() if key in taken["fit"]})
    jobs = []
    for number, entry in enumerate(entries, 1):
        analysis = str(entry.get("analysis", defaults.get("analysis", "fit")))
        # What is set for every job holds for those whose analysis takes it.
        before, after = (
            {key: value for key, value in common.items() if key == "file" or key in taken[analysis]}
            for common in (defaults, overrides)
        )
        options = before | _options(entry, file.parent) | after
        options.pop("analysis", None)
        pattern, name = options.pop("file", None), options.pop("name", None)
        if not isinstance(pattern, str) or not pattern.strip() or "\0" in pattern:
            raise InputError(f"Job {number} does not name one file. {EXAMPLE}")
        for title, match in _matches(pattern, None if name is None else str(name), file, folder):
            jobs.append(Job(title, match, str(file.parent / Path(match).expanduser()), options, analysis))

    seen: dict[str, Job] = {}
    for job in jobs:
        if (other := seen.setdefault(job.stem.casefold(), job)) is not job:
            raise InputError(
                f"The jobs '{other.name}' and '{job.name}' would both be reported in {job.stem}.html. "
                'Give each its own name, as in name = "upper trap".'
            )
    for path in (file, *(Path(job.path) for job in jobs)):
        if folder.resolve() in (path.parent.resolve(), path.resolve().parent):
            raise InputError(
                f"The output folder holds the input {path}. Give the results a folder of their own."
            )
    return jobs, folder


def _taken_by(analysis: str) -> set[str]:
    kinds = (FitOptions, Questions) if analysis == "fit" else (type(record_options(analysis, {})),)
    return {entry.name for kind in kinds for entry in fields(kind)}


def _options(entry: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    options = {key.replace("-", "_"): value for key, value in entry.items()}
    if isinstance(init := options.get("init"), str) and not is_json_text(init):
        options["init"] = str(folder / init)
    for key in SIDE_FILES:
        if isinstance(name := options.get(key), str) and (key != "sites" or "," not in name):
            options[key] = str((folder / name).resolve())
    return options


def _matches(pattern: str, name: str | None, file: Path, output: Path) -> Iterator[tuple[str, str]]:
    """Each job's name and file. A pattern that matches nothing stays, to be reported as a missing file."""
    found = []
    if _PATTERN.search(pattern):
        # A pattern such as **/*.csv must not pick up an earlier run's table, nor Excel's lock files.
        ours = output.resolve() if (output / RECORDS).is_dir() else None
        literal_brackets = str(Path(pattern).expanduser()).replace("[", "[[]")
        for match in sorted(map(Path, glob.glob(literal_brackets, root_dir=file.parent, recursive=True))):  # noqa: PTH207
            path = (file.parent / match).resolve()
            if path.is_file() and path != file.resolve() and path.parent != ours and match.name[:2] != "~$":
                found.append(match)
    fixed = len(list(takewhile(lambda part: not _PATTERN.search(part), Path(pattern).expanduser().parts)))
    for match in found:
        own = Path(*match.parts[fixed:]).with_suffix("").as_posix()
        yield f"{name} {own}" if name else own, match.as_posix()
    if not found:
        yield name or Path(pattern).stem, pattern
