"""The files of each log, given one by one or as a database's export."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from recapture.errors import InputError
from recapture.grammar import listed, plural
from recapture.logs.columns import is_known, named_by_user
from recapture.logs.inquiry import Inquiry
from recapture.logs.sheets import ask_about_others, continued, one_log_among, which_sheet
from recapture.notices import Remedy, Setting
from recapture.options.importing import ImportOptions
from recapture.options.reading import SheetOptions
from recapture.season.table.vocabulary import speaks_of
from recapture.tables.grid import Source
from recapture.tables.sheet import Sheet, read_sheet
from recapture.tables.sources import files_in, sheet_names

Sources = Source | Sequence[Source]

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_NO_LOG = "no log"
# Words in the name of each log's file. The first that fits holds: 'trap_catch' is a catch log.
_FILE_NAMES = {
    "length_at_date": r"length at date|lad",
    _NO_LOG: r"release ?fish|metadata|lookup|readme",
    "recaptures": r"recaptures?|recaps?",
    "releases": r"releases?|efficiency|trials?",
    "catch": r"catch|catches|catchraw|fish|captures?",
    "gauge": r"ga[u]?ge|flows?|discharge",
    "visits": r"visits?|trapvisit|traps?|operations?|ops|effort",
}


def gather(
    given: Mapping[str, Sources | None], export: Sources | None, inquiry: Inquiry
) -> dict[str, list[Source]]:
    """The files of each log. A log that is given by itself takes the place of the export's."""
    found = {name: _each(sources) for name, sources in given.items() if sources is not None}
    if export is None and _is_archive(only := given["catch"]) and len(_each(only or [])) > 1:
        export = found.pop("catch") if _sorted(found["catch"]).keys() - {"catch", "", _NO_LOG} else None
    if export is not None:
        by_log = _sorted(_each(export))
        if beside := by_log.pop(_NO_LOG, []):
            inquiry.decide(
                "files_not_read", f"Not needed: {listed(Path(str(file)).name for file in beside)}."
            )
        passed = [Path(str(file)).name for file in by_log.pop("", [])]
        if not by_log:
            raise InputError(
                f"No file's name says which log it is: {listed(passed) or 'there are none'}. Give each as "
                + (Setting("catch") + ", " + Setting("visits") + ", " + Setting("releases") + " or ")
                + (Setting("recaptures") + ".")
            )
        if passed:
            inquiry.warn("files_not_read", f"Not read, as no log has such a name: {listed(passed, None)}.")
        found = by_log | found
    return {name: found[name] for name in given if found.get(name)}


def _is_archive(source: object) -> bool:
    if isinstance(source, list | tuple):
        return len(source) == 1 and _is_archive(source[0])
    return isinstance(source, str | os.PathLike) and (Path(source).suffix == ".zip" or Path(source).is_dir())


def _each(sources: Sources) -> list[Source]:
    several = list(sources) if isinstance(sources, list | tuple) else [sources]
    files: list[Source] = []
    for source in several:
        files += files_in(source) if isinstance(source, str | os.PathLike) else [source]  # type: ignore[list-item]
    paths = [Path(file).resolve() for file in files if isinstance(file, str | os.PathLike)]
    if len(set(paths)) < len(paths):
        raise InputError(f"{max(paths, key=paths.count).name} is given twice. Give it once.")
    return files


def log_of(file: Source) -> str:
    """The log that a file's name speaks of, or ''."""
    return _log_called(Path(file).stem if isinstance(file, str | os.PathLike) else "")


def _log_called(name: str) -> str:
    words = "".join(" " if letter.isdecimal() else letter for letter in name)
    return next((log for log, names in _FILE_NAMES.items() if speaks_of(names, words)), "")


def _names_in(file: Source) -> list[str]:
    is_workbook = isinstance(file, str | os.PathLike) and Path(file).suffix.lower() in _WORKBOOKS
    return sheet_names(file) if is_workbook else []  # type: ignore[arg-type]


def _sheets_by_log(file: Source) -> dict[str, list[str]]:
    by_log: dict[str, list[str]] = {}
    for sheet in _names_in(file):
        by_log.setdefault(_log_called(sheet), []).append(sheet)
    return {log: sheets for log, sheets in by_log.items() if log not in ("", _NO_LOG)}


def _sorted(files: list[Source]) -> dict[str, list[Source]]:
    by_log: dict[str, list[Source]] = {}
    for file in files:
        inside = _sheets_by_log(file)
        for log in inside if len(inside) > 1 else [log_of(file)]:
            by_log.setdefault(log, []).append(file)
    return by_log


def read_files(log: str, sources: list[Source], options: ImportOptions, inquiry: Inquiry) -> list[Sheet]:
    found = []
    for source in sources:
        sheets = _sheets_of(log, source, options, inquiry)
        if names := [sheet.grid.sheet for sheet in sheets if sheet.grid.sheet]:
            statement = (
                f"The {log} log is the {plural('sheet', len(names))} {listed(map(repr, names), None)}."
            )
            inquiry.decide("sheet", statement)
        for sheet in sheets:
            name = f"{sheet.source} [{sheet.grid.sheet}]" if len(sheets) > 1 else sheet.source
            name = f"the {log} table" if sheet.grid.form == "frame" else name
            found.append(replace(sheet, grid=replace(sheet.grid, source=name)))
            inquiry.warnings |= dict.fromkeys(sheet.cautions)
    return found


def _sheets_of(log: str, source: Source, options: ImportOptions, inquiry: Inquiry) -> list[Sheet]:
    """A file's table. In a workbook it may go on from sheet to sheet, as with one for each month."""
    if chosen := dict(options.sheet).get(log):
        names = [chosen] if chosen in _names_in(source) else chosen.split("|")
        return [_read(log, source, name, options) for name in dict.fromkeys(names)]
    by_log = _sheets_by_log(source)
    own = by_log.get(log, []) if len(by_log) > 1 else []
    free = [name for name in _names_in(source) if len(by_log) < 2 or _log_called(name) in (log, "")]
    if len(free) < 2:
        return [_read(log, source, next(iter(own), None), options)]
    tables = []
    for name in free:
        with suppress(InputError):  # Notes and charts are no tables. One that is needed is read again below.
            tables.append(_read(log, source, name, options))
    try:
        whole = continued(_read(log, source, own[0] if len(own) == 1 else None, options), tables)
    except InputError as error:
        if error.notice.kind != "choose_sheet" or not tables:
            raise
        if not (whole := one_log_among(tables, log)):
            raise which_sheet(log, tables, error) from None
    ask_about_others(log, whole, tables, inquiry)
    return whole


def _read(log: str, source: Source, sheet: str | None, options: ImportOptions) -> Sheet:
    header_row = dict(options.header_row).get(log)
    reading = SheetOptions.of(
        {
            "decimal": options.decimal,
            "date_order": options.date_order,
            "sheet": sheet,
            "header_row": header_row,
            "column": tuple(named_by_user(log, options).items()),
        }
    )
    try:
        return read_sheet(source, reading, lambda title: is_known(log, title))
    except InputError as error:
        notice = error.notice
        remedies = [_for_log(log, each) for each in notice.remedies]
        raise InputError(
            notice.problem, error.source, error.row, error.column, remedies, notice.kind
        ) from None


def _for_log(log: str, advice: Remedy) -> Remedy:
    """Here a sheet or a header row is given for one log."""
    settings = (
        Setting(each.name, f"{log}={each.value}")
        if each.name in ("sheet", "header_row") and each.value
        else each
        for each in advice.settings
    )
    return replace(advice, settings=tuple(settings))
