"""Any analysis's tables as an Excel workbook or as CSV. Users' text stays text."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recapture.display.result_text import verdict
from recapture.display.view import View
from recapture.files import TABLE_SUFFIXES, PathLike, check_output, write_bytes
from recapture.inference.result import Result
from recapture.notices import worded

_LABELS = ("site", "season", "stratum", "group", "name")
_FIRST = (
    "table",
    *_LABELS,
    "formula",
    "first",
    "last",
    "share",
    "count",
    "chance",
    "median",
    "lower",
    "upper",
)


def write_tables(view: View[Result], path: PathLike) -> Path:
    """A workbook gets a sheet for each table, the data and notes. CSV gets the tables one under another."""
    result = view.result
    path = check_output(path, result.inputs, TABLE_SUFFIXES)
    frames = view.tables()
    if path.suffix.lower() == ".csv":
        rows = [{"table": name, **row} for name, frame in frames.items() for row in frame.to_dict("records")]
        joined = tidy_frame(rows).assign(level=result.options.level, converged=result.converged)
        write_bytes(path, csv_text(joined).encode("utf-8-sig"))
    else:
        write_bytes(path, _workbook({"about": _about(view), **frames, "data": view.data()}))
    return path


def csv_text(frame: pd.DataFrame) -> str:
    """An apostrophe goes before text that a spreadsheet would run as a formula."""

    def safe(cell: Any) -> Any:
        if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
            return int(cell)
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell

    cells = [[safe(cell) for cell in row] for row in frame.astype(object).to_numpy()]
    return pd.DataFrame(cells, columns=[safe(name) for name in frame], dtype=object).to_csv(index=False)


def tidy_frame(rows: list[Any]) -> pd.DataFrame:
    """With the labels first, less those that say nothing."""
    filled = [{name: np.nan if cell is None else cell for name, cell in row.items()} for row in rows]
    frame = pd.DataFrame(filled, dtype=object)
    frame = frame.drop(columns=[name for name in _LABELS if name in frame and frame[name].isna().all()])
    order = dict.fromkeys([*(name for name in _FIRST if name in frame), *frame])
    return frame[list(order)].infer_objects()


def _about(view: View[Result]) -> pd.DataFrame:
    result = view.result
    notes = [
        *(("Answer", line) for line in view.answer()),
        *(("Warning", worded(warning, "reader")) for warning in view.warnings()),
        ("Convergence", verdict(result)),
        ("Level", f"The intervals hold probability {result.options.level:g}. Empty cells do not exist."),
        ("Model", f"{result.assumptions.name}. {result.assumptions.description}"),
        *(("Prior", f"{name} ~ {prior}: {meaning}") for name, (prior, meaning) in result.priors.items()),
        ("Data", ", ".join(sorted(Path(source).name for source in result.inputs))),
        ("Options", result.options.arguments()),
        ("Version", f"recapture {result.version}"),
    ]
    return pd.DataFrame(notes, columns=["item", "note"])


def _workbook(frames: dict[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    options = {"default_date_format": "yyyy-mm-dd", "nan_inf_to_errors": True, "in_memory": True}
    image = io.BytesIO()
    with xlsxwriter.Workbook(image, options) as book:
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "valign": "top"})
        large = book.add_format({"num_format": "#,##0"})
        for name, frame in frames.items():
            sheet = book.add_worksheet(name.capitalize().replace("_", " "))
            sheet.freeze_panes(1, 0)
            for column, header in enumerate(frame):
                width = 110 if header == "note" else max(len(str(header)) + 2, 12)
                sheet.set_column(column, column, width, wrapped if name == "about" else None)
                sheet.write_string(0, column, header, bold)
                for row, cell in enumerate(frame[header].astype(object), 1):
                    # Left to choose, XlsxWriter takes some text for a formula or a link.
                    if isinstance(cell, str):
                        sheet.write_string(row, column, cell)
                    elif not pd.isna(cell):
                        is_large = isinstance(cell, float) and abs(cell) >= 1000 and header not in _LABELS
                        sheet.write(row, column, cell, large if is_large else None)
    return image.getvalue()
