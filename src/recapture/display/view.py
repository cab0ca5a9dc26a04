"""What an analysis writes in order to be shown: text, JSON, tables, figures and a report's own sections."""

from dataclasses import asdict
from typing import Any, Generic, TypeVar

import pandas as pd

from recapture.display.document import Document, Drawer
from recapture.errors import unknown
from recapture.inference.result import Result

Shown = TypeVar("Shown", bound=Result, covariant=True)


class View(Generic[Shown]):
    """Import Matplotlib only inside a `Drawer`: most commands draw nothing."""

    def __init__(self, result: Shown) -> None:
        self.result = result
        # The same, under the names that a report's reader is to see.
        self.published: Result = result

    def answer(self) -> list[str]:
        """The result in a few sentences, the headline first."""
        raise NotImplementedError

    def warnings(self) -> tuple[str, ...]:
        """The result's warnings, as a report gives them."""
        return self.result.warnings

    def text(self) -> str:
        """What the command prints, without the warnings."""
        raise NotImplementedError

    def data(self) -> pd.DataFrame:
        """The data as they were read, in a form that the analysis reads back."""
        raise NotImplementedError

    def readable_data(self) -> pd.DataFrame:
        """The data, less any columns that only a program can read."""
        return self.data()

    def figures(self) -> dict[str, Drawer]:
        """Every plot that applies, by name, the chief one first."""
        raise NotImplementedError

    def document(self) -> Document:
        raise NotImplementedError

    def figure(self, name: str) -> Drawer:
        figures = self.figures()
        if name not in figures:
            raise unknown("plot", name, figures)
        return figures[name]

    def record(self) -> dict[str, Any]:
        """What `--json` prints. Put the analysis's own keys before these."""
        result = self.result
        return {
            "level": result.options.level,
            "parameters": {name: result[name] for name in result.parameters},
            "model": {
                "name": result.assumptions.name,
                "description": result.assumptions.description,
                "priors": {name: str(prior) for name, (prior, _) in result.priors.items()},
            },
            "options": result.options.changed(),
            "diagnostics": result.diagnostics,
            "warnings": result.warnings,
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """By name. Put the analysis's own before these."""
        rows = [{"name": name, **asdict(self.result[name])} for name in self.result.parameters]
        return {"parameters": pd.DataFrame(rows)} if rows else {}
