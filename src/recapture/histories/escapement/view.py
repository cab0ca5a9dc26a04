"""An escapement in words, tables and a report."""

from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recapture.display import terminal, words
from recapture.display.document import Block, Document, Drawer, Picture, Section, Table
from recapture.display.result_text import estimate, verdict
from recapture.display.words import Grid
from recapture.histories.escapement.result import Spawners
from recapture.histories.open.schedule import numbered
from recapture.histories.open.view import OpenView, cell, chance, long_table
from recapture.histories.records import SEEN, UNSEEN
from recapture.summary import Summary

_ASSUMED = (
    "Only carcasses that lay in the surveyed reach, between the first visit and the last, are counted.",
    "Tagged carcasses are taken to last, and to be found, like untagged ones of their sex and length. Tags "
    "that are lost or overlooked make the estimate too high.",
)
_AGELESS = (
    "Carcasses are taken to last alike at every age. If old ones vanish faster, the escapement is too high, "
    "and the number present too low."
)
_TAGGED_FRESH = (
    "Carcasses are taken to be fresh when tagged. If decayed ones were tagged too, the escapement is "
    "somewhat high."
)


class EscapementView(OpenView[Spawners]):
    def visits(self) -> list[dict[str, Any]]:
        result = self.result
        return [
            {
                "visit": visit,
                "newly_found": int(found),
                "processed": float(share),
                "arrivals": result[f"arrivals[{visit}]"],
                "persistence": result[f"persistence[{visit}]"] if visit != result.study.visits[0] else None,
                "capture": result[f"capture[{visit}]"],
            }
            for visit, found, share in zip(
                result.study.visits, result.newly_found, result.processed, strict=True
            )
        ]

    def classes(self) -> dict[str, dict[str, Summary]]:
        return {
            name: {label: self.result[f"by_{name}[{label}]"] for label in labels}
            for name, labels in self.result.breakdowns.items()
        }

    def timing(self) -> list[dict[str, Any]]:
        """`elapsed` is the time after the first visit, in the unit of the intervals."""
        rows = []
        for share in self.result.axes["timing"]["share"]:
            elapsed = self.result[f"timing[{share}]"]
            ends = {name: self._moment(getattr(elapsed, name)) for name in ("median", "lower", "upper")}
            rows.append({"share": share, "elapsed": elapsed, "when": ends})
        return rows

    def _moment(self, elapsed: float) -> str:
        """A date; or a place among the visits, by their own numbers where those rise."""
        study = self.result.study
        times = np.concatenate([[0], study.gaps.cumsum()])
        if study.dates:
            days = np.interp(elapsed, times, [(day - study.dates[0]).days for day in study.dates])
            return str(study.dates[0] + timedelta(round(days)))
        numbers = numbered(study.visits) or np.flatnonzero(study.kept) + 1
        return f"{np.interp(elapsed, times, numbers):.1f}"

    def answer(self) -> list[str]:
        result, level = self.result, self.result.options.level
        middle = self.timing()[1]["when"]
        return [
            f"Escapement: {estimate(result['escapement'], level)}.",
            f"Present at some visit: {estimate(result['present'], level)}. "
            "The rest came and went between visits.",
            f"Half had arrived by {'' if result.study.dates else 'visit '}{middle['median']} "
            f"({middle['lower']} to {middle['upper']}).",
        ]

    def _visits_grid(self) -> Grid:
        rows = [
            [
                row["visit"],
                f"{row['newly_found']:,}",
                cell(row["arrivals"]),
                cell(row["persistence"], chance),
                cell(row["capture"], chance),
            ]
            for row in self.visits()
        ]
        return ["Visit", "Newly found", "Arrivals", "Persistence", "Capture"], rows

    def _classes_grid(self) -> Grid:
        result, rows = self.result, []
        for name, classes in self.classes().items():
            for label, summary in classes.items():
                share = result.summarise(result.quantity(f"by_{name}[{label}]") / result.draws["escapement"])
                rows.append([name, label, cell(summary), cell(share, partial(words.percent, figures=2))])
        return ["By", "Class", "Escapement", "Share"], rows

    def _timing_grid(self) -> Grid:
        title = "By date" if self.result.study.dates else "By visit"
        rows = [
            [row["share"], "{median} ({lower} to {upper})".format(**row["when"])] for row in self.timing()
        ]
        return ["Arrived", title], rows

    @property
    def _about(self) -> str:
        study = self.result.study
        tagged = study.count[(study.codes == SEEN).any(axis=1)].sum()
        again = study.count[(study.codes > UNSEEN).sum(axis=1) > 1].sum()
        return (
            f"{len(study.visits)} visits found {study.count.sum():,} carcasses. {tagged:,} were tagged and "
            f"put back, and {again:,} of those were seen again."
        )

    @property
    def _key(self) -> str:
        level = words.percent(self.result.options.level)
        return f"Medians, with {level} intervals. Arrivals and persistence are since the visit before."

    def text(self) -> str:
        result = self.result
        return terminal.paragraphs(
            "\n".join(map(terminal.wrapped, self.answer())),
            terminal.table(*self._classes_grid(), left=2) if result.breakdowns else None,
            f"{self._key}\n{terminal.table(*self._visits_grid())}",
            terminal.wrapped(f"{self._about} {result.assumptions.description}"),
            f"{self.fit_in_words()}\n{verdict(result)}",
        )

    def record(self) -> dict[str, Any]:
        result = self.result
        return {
            "escapement": result["escapement"],
            "present": result["present"],
            "found": int(result.study.count.sum()),
            "classes": self.classes(),
            "visits": self.visits(),
            "timing": self.timing(),
            **super().record(),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        classes = [
            {"by": name, "class": label, "escapement": summary}
            for name, own in self.classes().items()
            for label, summary in own.items()
        ]
        timing = [{**row, "when": row["when"]["median"]} for row in self.timing()]
        totals = [self.result.summaries("escapement", "present")]
        own = {"totals": totals, "visits": self.visits(), "classes": classes, "timing": timing}
        return {name: long_table(rows) for name, rows in own.items() if rows} | super().tables()

    def figures(self) -> dict[str, Drawer]:
        from recapture.histories.escapement import plots

        own = {"arrivals": plots.arrivals, "rates": plots.carcass_rates}
        if self.result.breakdowns:
            own["classes"] = plots.carcass_classes
        return {**{name: partial(plot, self.result) for name, plot in own.items()}, **super().figures()}

    def document(self) -> Document:
        result = self.result
        run: list[Block] = [
            Picture(
                self.figure("arrivals"), "The carcasses that arrived before each visit, and those it found."
            ),
            Table(self._timing_grid(), "When each share of the carcasses had arrived."),
            Table(self._visits_grid(), self._key),
            Picture(
                self.figure("rates"), "The chances of lasting from the visit before, and of being found."
            ),
        ]
        sections = [Section("The run", run)]
        if result.breakdowns:
            picture = Picture(self.figure("classes"), "Escapement by class, with intervals.")
            table = Table(self._classes_grid(), "Medians and intervals, allowing for selectivity.", left=2)
            sections.append(Section("By class", [picture, table]))
        processed = result.processed.tolist() if (result.processed < 1).any() else None
        return Document(
            title="Escapement",
            subject=Path(result.sources[0]).stem,
            answer=[*self.answer(), self._about],
            cautions=(*_ASSUMED, _TAGGED_FRESH if "survival_ageing" in result.draws else _AGELESS),
            sections=[*sections, self.fit_section()],
            methods=f"Our {self._about} We estimated the escapement with recapture {result.version}.",
            repeat=self.repeat("escapement", chops=None, processed=processed),
        )
