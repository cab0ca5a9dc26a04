"""A spline regression in words, tables and a report."""

import math
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recapture.display import terminal, words
from recapture.display.document import Block, Document, Drawer, Picture, Section, Table
from recapture.display.result_text import estimate, verdict
from recapture.display.view import View
from recapture.display.words import Grid
from recapture.options.reading import SheetOptions
from recapture.regression.curve import Curve


def curve_grid(result: Curve, table: pd.DataFrame) -> Grid:
    """Rows of `predict` or `band`, to a tenth of the noise's sd or finer."""
    points, level = result.points, words.percent(result.options.level)
    decimals = max(0, 2 - math.floor(math.log10(np.median(result.draws["noise_sd"]))))

    def write(value: float | None) -> str:
        return f"{value:,.{decimals}f}" if decimals < 9 else f"{value:.4g}"

    rows = [
        [
            str(row["x"]) if isinstance(row["x"], date) else f"{row['x']:.7g}",
            write(row["median"]),
            words.interval(row["lower"], row["upper"], write),
            words.interval(row["new_lower"], row["new_upper"], write),
        ]
        for row in table.to_dict("records")
    ]
    return [
        points.x_name,
        points.y_name,
        f"{level} band of the curve",
        f"{level} interval for a new value",
    ], rows


class CurveView(View[Curve]):
    def answer(self) -> list[str]:
        result, options = self.result, self.result.options
        if options.smoothness is None:
            smoothness = estimate(result["smoothness"], options.level, words.number)
        else:
            smoothness = f"fixed at {options.smoothness:g}"
        return [
            f"Sd about the curve: {estimate(result['noise_sd'], options.level, words.number)}.",
            f"Smoothness (lambda): {smoothness}.",
        ]

    def text(self) -> str:
        result, predictions = self.result, self.result.predict()
        return terminal.paragraphs(
            terminal.wrapped(self._summary),
            terminal.table(*curve_grid(result, result.band(11))),
            "Predictions:\n" + terminal.table(*curve_grid(result, predictions)) if len(predictions) else None,
            "\n".join(self.answer()),
            verdict(result),
        )

    def record(self) -> dict[str, Any]:
        points = self.result.points
        return {
            "x": points.x_name,
            "y": points.y_name,
            "points": len(points.x),
            "curve": self.result.band(101).to_dict("records"),
            "predictions": self.result.predict().to_dict("records"),
            **super().record(),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        own = {"curve": self.result.band(101), "predictions": self.result.predict()}
        return {name: table for name, table in own.items() if len(table)} | super().tables()

    def data(self) -> pd.DataFrame:
        points = self.result.points
        x = points.shown(np.concatenate([points.x, points.blanks]))
        y = np.concatenate([points.y, np.full(len(points.blanks), np.nan)])
        return pd.DataFrame({points.x_name: x, points.y_name: y})

    def figures(self) -> dict[str, Drawer]:
        from recapture.regression.plot import spline

        return {"curve": partial(spline, self.result)}

    def document(self) -> Document:
        result, points = self.result, self.result.points
        blocks: list[Block] = [
            Picture(self.figure("curve"), "The points, the curve, and the interval for a new value."),
            Table(curve_grid(result, result.band(21)), "The curve at evenly spaced values."),
            Table(curve_grid(result, result.predict()), "Predictions."),
            verdict(result),
        ]
        options = replace(result.options.without(SheetOptions), x=points.x_name, y=points.y_name)
        # Unless the knots are given, they may be raised.
        knots = "" if "knots" in options.changed() else f" --knots {options.knots}"
        return Document(
            title="Smooth curve",
            subject=Path(points.source).stem,
            answer=[self._summary, *self.answer()],
            sections=[Section("The curve", blocks)],
            methods=f"{self._summary} We used recapture {result.version}.",
            repeat=f"recapture spline data.csv {options.arguments()}{knots}",
        )

    @property
    def _summary(self) -> str:
        points, options = self.result.points, self.result.options
        return (
            f"P-spline regression of {points.y_name} on {points.x_name}: {len(points.x):,} points, "
            f"{options.knots} knots, degree {options.degree}."
        )
