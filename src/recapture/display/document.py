"""What a report says, as plain data. `report` turns it into a page."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from recapture.display.words import Grid

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Drawer = Callable[[], "Figure"]


@dataclass(frozen=True)
class Table:
    """The first `left` columns hold words, and the rest numbers."""

    kind: ClassVar[str] = "table"
    grid: Grid
    caption: str = ""
    left: int = 1

    @property
    def wordy(self) -> list[bool]:
        """Which columns hold words: the first `left`, notes, formulas, and any with letters but no digit."""
        headers, rows = self.grid
        columns = ["".join(cell for row in rows for cell in row[at : at + 1]) for at in range(len(headers))]
        return [
            at < self.left
            or headers[at] in ("Note", "Formula")
            or (any(map(str.isalpha, text)) and not any(map(str.isdigit, text)))
            for at, text in enumerate(columns)
        ]


@dataclass(frozen=True)
class Picture:
    kind: ClassVar[str] = "picture"
    draw: Drawer
    caption: str


@dataclass(frozen=True)
class Notes:
    """A list in small print."""

    kind: ClassVar[str] = "notes"
    lines: Sequence[str]


@dataclass(frozen=True)
class Folded:
    """Blocks that a reader opens if they want them."""

    kind: ClassVar[str] = "folded"
    title: str
    blocks: Sequence[Block]


# A string is a paragraph, and None is left out.
Block = str | Table | Picture | Notes | Folded | None


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True, kw_only=True)
class Document:
    """An analysis's own part of a report. The frame adds the warnings, priors, sampling and data.

    Attributes
    ----------
    answer
        Sentences, of which the first is the headline.
    cautions
        Besides the result's warnings: what no check can show.
    methods
        What was fitted to what, for a paragraph that can go into a paper.
    repeat
        What repeats the result, given the view's data as data.csv.
    is_brief
        Whether it is to print on one page, with the methods folded away.
    """

    title: str
    subject: str = ""
    answer: Sequence[str]
    cautions: Sequence[str] = ()
    sections: Sequence[Section]
    methods: str
    repeat: str
    appendices: Sequence[Section] = ()
    is_brief: bool = False
