"""Text with separators, split into columns by pandas's parser."""

import csv
import io
import unicodedata
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recapture.arrays import Integers
from recapture.errors import InputError
from recapture.tables.column import Column
from recapture.tables.grid import CellGrid, check_size
from recapture.tables.values import Cell, as_cell

_SAMPLE_BYTES = 20_000
_SAMPLE_ROWS = 2_000
_LONGEST_ID = 40  # bytes
_SPARE_BYTES = 6
_NEWLINE = ord("\n")


def grid_of_text(content: bytes, source: str) -> CellGrid:
    """`content` is UTF-8, in which every line ends with a line feed."""
    separator = _separator(content)
    lengths, last_lines = _row_lengths(content, separator, source)
    width = int(lengths.max())
    check_size(len(lengths), width, source)
    if lengths.min() < width:
        content = _padded(content, separator, last_lines, width - lengths)

    def parse(rows: int | None, dtype: Any, only: list[int] | None = None) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            header=None,
            names=range(width),
            nrows=rows,
            usecols=only,
            dtype=dtype,
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )

    if len(lengths) < 10 * _SAMPLE_ROWS:
        frame = parse(None, object)
    else:
        sample = parse(_SAMPLE_ROWS, object)
        frame = parse(None, {place: _quickest_type(cells) for place, cells in sample.items()})
    columns = []
    for place in range(width):
        cells = frame.iloc[:, place]
        column = _ids(cells.to_numpy()) if cells.dtype.kind == "S" else _texts(cells)
        columns.append(column or _column(parse(None, object, [place]).iloc[:, 0]))
    return CellGrid(source, columns, lengths, "text", separator)


def _quickest_type(sample: "pd.Series[str]") -> str:
    """Categories suit values that repeat, and bytes those that never do."""
    if sample.nunique() < len(sample) / 4:
        return "category"
    longest = max(len(cell.encode()) for cell in sample)
    return f"S{longest + _SPARE_BYTES}" if sample.is_unique and longest <= _LONGEST_ID else "object"


def _separator(content: bytes) -> str:
    sample = content[:_SAMPLE_BYTES].rpartition(b"\n")[0].decode()
    if not any(separator in sample for separator in ";\t|"):
        return ","

    from clevercsv import Detector

    try:
        dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    except csv.Error:
        return ","
    return (dialect and dialect.delimiter) or ","


def _row_lengths(content: bytes, separator: str, source: str) -> tuple[Integers, Integers]:
    """The cells in each row, which pandas does not report, and the line (from 0) on which each row ends."""
    ordinary = bytes(set(range(256)) - set(f'{separator}"\n'.encode()))
    skeleton = content.translate(None, ordinary).replace(b'""', b"")
    if b'"' not in skeleton:  # No quotes hide a separator or a line end, so these can just be counted.
        ends = np.flatnonzero(np.frombuffer(skeleton, np.uint8) == _NEWLINE)
        return np.diff(ends, prepend=-1), np.arange(len(ends))

    # Strict, since a quote that is left open would swallow the rows below it.
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="\n")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    lengths, last_lines = [], []
    try:
        for row in reader:
            lengths.append(len(row))
            last_lines.append(reader.line_num)
    except csv.Error as error:
        problem = f"This row cannot be read ({error}). Look for a quotation mark without its pair."
        raise InputError(problem, source, len(lengths) + 1, kind="unreadable") from None
    return np.maximum(lengths, 1), np.array(last_lines) - 1


def _padded(content: bytes, separator: str, last_lines: Integers, shortfall: Integers) -> bytes:
    """Rows of one length: pandas's parser can overflow on ragged ones."""
    data = np.frombuffer(content, np.uint8)
    ends = np.flatnonzero(data == _NEWLINE)[last_lines]
    return np.insert(data, np.repeat(ends, shortfall), ord(separator)).tobytes()


def _ids(cells: NDArray[np.bytes_]) -> Column[Cell] | None:
    """Cells that were read as bytes of one width. None if any was cut short, or holds a line end."""
    letters = cells.copy().view(np.uint8).reshape(len(cells), -1)
    if letters[:, -1].any() or (letters == _NEWLINE).any():
        return None
    letters[:, -1] = _NEWLINE
    texts = letters.tobytes().translate(None, b"\0").decode().split("\n")[:-1]
    hashes = np.sort(np.fromiter(map(hash, texts), np.int64, len(texts)))
    if (hashes[1:] == hashes[:-1]).any():
        return _column(pd.Series(texts, dtype=object))
    return _tidied(texts, np.arange(len(texts), dtype=np.int32))


def _texts(series: "pd.Series[str]") -> Column[Cell] | None:
    """None if pandas turned its categories into numbers, which loses their spelling."""
    return _column(series) if isinstance(series.iloc[0], str) else None


def _column(series: "pd.Series[str]") -> Column[Cell]:
    codes, distinct = series.factorize()
    return _tidied(distinct.tolist(), codes)


def _tidied(values: list[Any], codes: NDArray[Any]) -> Column[Cell]:
    # A column of a million tags seldom needs tidying, and can be checked all at once.
    if unicodedata.is_normalized("NFKC", "\n".join(values)) and list(map(str.strip, values)) == values:
        return Column([value or None for value in values] if "" in values else values, codes)
    return Column(values, codes).recoded(as_cell)
