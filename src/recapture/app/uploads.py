"""Our copies of the files that were dropped, and what each of them is."""

import mimetypes
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from recapture import kinds
from recapture.analyses import load
from recapture.app.controls import ANALYSES
from recapture.errors import InputError
from recapture.files import is_saved_fit
from recapture.logs.sources import log_of
from recapture.tables.sources import files_in, read_text

Origin = Literal["table", "logs", "saved"]

DATA, EXPORT, UNUSED = "data", "export", "unused"
LOG_ROLES = {
    EXPORT: "An export of several logs",
    "catch": "Catch",
    "visits": "Visits to the trap",
    "releases": "Releases",
    "recaptures": "Recaptures",
    "gauge": "Flow gauge",
    "length_at_date": "Length at date",
    "answers": "Saved answers",
}
# The further files of each analysis, by the option that names them.
_SIDE_ROLES = {
    "fit": {"trial_log": "Single trials"},
    "forecast": {"trial_log": "Single trials"},
    "survival": {"covariates": "Covariates of each tag", "sites": "Sites, in order"},
    "escapement": {"chops": "Chops", "covariates": "Covariates of each tag"},
}
_SIDE_WORDS = {"trial_log": "trial|efficiency", "covariates": "covariate", "sites": "sites", "chops": "chop"}
_NO_TABLES = ("image/", "audio/", "video/", "application/pdf", "application/msword")
_FOLDER = "recapture-upload-"


@dataclass(frozen=True)
class Upload:
    """Our copy has the name of the user's file, in a folder of its own, and is never changed."""

    path: Path
    role: str = DATA

    @property
    def name(self) -> str:
        return self.path.name


def place_for(name: str, within: Path) -> Path:
    """Where a new file of this name is to be written."""
    folder = within / f"{_FOLDER}{secrets.token_hex(8)}"
    folder.mkdir()
    return folder / (re.sub(r"[\\/\0]|^\w:", "_", name).rstrip(".") or "file")


def without_folders(text: str, within: Path) -> str:
    """Text that names our copies, as if it named the user's own files."""
    return re.sub(rf"{re.escape(str(within))}[\\/]{_FOLDER}\w{{16}}[\\/]", "", text)


def check_readable(path: Path) -> None:
    """Refuse what can be no kind of data, such as a picture."""
    if (mimetypes.guess_type(path.name)[0] or "").startswith(_NO_TABLES) or path.suffix.lower() == ".docx":
        raise InputError("It is not a table. Give CSV, Excel, a zip file of logs or a saved fit.")
    if not is_saved_fit(path) and len(files_in(path)) < 2:
        read_text(path)


def roles_for(origin: Origin, analysis: str) -> dict[str, str]:
    """What a file can be, with the titles that the page gives."""
    roles = LOG_ROLES if origin == "logs" else {DATA: "The data", **_SIDE_ROLES.get(analysis, {})}
    return {**roles, UNUSED: "Not used"}


def role_by_name(path: Path, origin: Origin, analysis: str) -> str:
    if origin == "logs":
        role = {".zip": EXPORT, ".toml": "answers"}.get(path.suffix.lower()) or log_of(path)
        return role if role in LOG_ROLES else UNUSED
    named = (
        role for role in _SIDE_ROLES.get(analysis, ()) if re.search(_SIDE_WORDS[role], path.stem.casefold())
    )
    return next(named, UNUSED)


def recognise(paths: Sequence[Path]) -> tuple[tuple[Upload, ...], Origin, str]:
    """The files with their roles, what they amount to, and the analysis that they most likely call for."""
    if saved := next(filter(is_saved_fit, paths), None):
        return (Upload(saved),), "saved", load(saved).analysis
    # The name of a further file says so, and the data's does not.
    paths = sorted(
        paths, key=lambda path: bool(re.search("|".join(_SIDE_WORDS.values()), path.stem.casefold()))
    )
    if _are_logs(paths) or (kind := kinds.kind_of(paths[0])) is kinds.LOG:
        return tuple(Upload(path, role_by_name(path, "logs", "fit")) for path in paths), "logs", "fit"
    analysis = kind.commands[0] if kind and kind.commands[0] in ANALYSES else "fit"
    if any(role_by_name(path, "table", "escapement") == "chops" for path in paths[1:]):
        analysis = "escapement"  # Histories alone may look like those of living animals.
    others = (Upload(path, role_by_name(path, "table", analysis)) for path in paths[1:])
    return (Upload(paths[0]), *others), "table", analysis


def _are_logs(paths: Sequence[Path]) -> bool:
    tables = [table for path in paths for table in files_in(path)]
    is_archive = len(tables) > len(paths)
    return is_archive or len({log_of(table) for table in tables} & LOG_ROLES.keys()) > 1


def renewed(files: Sequence[Upload], paths: Sequence[Path]) -> tuple[Upload, ...]:
    """The same files, but for those of which there is a new copy."""
    new = {path.name: path for path in paths}
    return tuple(replace(file, path=new.get(file.name, file.path)) for file in files)
