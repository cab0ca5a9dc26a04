"""Text for the terminal. Users' text stays text, and no number is cut short, however narrow the window."""

import io
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def plain(text: object) -> str:
    """Replace control characters, with which a name from a file could command the terminal."""
    return "".join(" " if unicodedata.category(c) == "Cc" and c != "\n" else c for c in str(text))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> str:
    """Lay out a table at its natural width, with the first `left` columns flush left and the rest right."""
    # Hyphens, since a redirected stream on Windows cannot encode box-drawing characters.
    rule = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)
    grid = Table(box=rule, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), show_header=any(headers))
    for position, header in enumerate(headers):
        grid.add_column(Text(plain(header)), justify="left" if position < left else "right", no_wrap=True)
    for row in rows:
        grid.add_row(*(Text(plain(cell)) for cell in row))
    page = io.StringIO()
    Console(file=page, width=100_000, color_system=None, force_jupyter=False, legacy_windows=False).print(
        grid
    )
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def wrapped(text: str) -> str:
    return textwrap.fill(text, 100, break_long_words=False)


def paragraphs(*blocks: str | None) -> str:
    """Join sentences and tables with blank lines, leaving out those that are empty."""
    return "\n\n".join(block for block in blocks if block)


def show(*blocks: str | None) -> None:
    """Print sentences and tables to standard output."""
    encoding = sys.stdout.encoding or "utf-8"
    print(plain(paragraphs(*blocks)).encode(encoding, "backslashreplace").decode(encoding))
