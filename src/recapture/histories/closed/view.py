"""A closed population in words, tables and a report."""

import io
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from recapture.display import terminal, words
from recapture.display.document import Block, Document, Drawer, Folded, Picture, Section, Table
from recapture.display.result_text import estimate, verdict
from recapture.display.view import View
from recapture.display.words import Grid
from recapture.grammar import number_of
from recapture.histories.closed.result import PopulationEstimate

_CAPTIONS = {
    "population": "The posterior of the population's size.",
    "by": "Each population, beside the animals that were caught in it.",
    "lengths": "Animals by length class, beside those that were caught.",
    "selectivity": "The chance of capture by length, and the lengths in each sample.",
    "checks": "The counts, beside what the model predicts of them.",
}
_TITLES = {"by_sex": "Sex", "by_length": "Length"}


class PopulationView(View[PopulationEstimate]):
    def answer(self) -> list[str]:
        result, level = self.result, self.result.options.level
        name = "Sum of the populations" if len(result.by) > 1 else "Population"
        if not result.is_limited("population"):
            return [
                f"{name}: at least {words.count(result.population.lower, 3)} (the lower end of its "
                f"{words.interval_title(level)}).",
                f"The data set no upper limit: {result.no_upper_limit['population']}.",
            ]
        sentences = [f"{name}: {estimate(result.population, level)}."]
        if result.density_per:
            density = estimate(result["density"], level, words.number)
            sentences.append(f"Density: {density} for each unit of {result.density_per}.")
        return sentences

    def text(self) -> str:
        result = self.result
        grids = [self.grid(name) for name in ("by", *_TITLES) if name in result.axes]
        return terminal.paragraphs(
            "\n".join(map(terminal.wrapped, self.answer())),
            terminal.wrapped(self._summary),
            *(terminal.table(*grid) for grid in grids),
            terminal.table(*self._checks_grid()),
            terminal.wrapped(" ".join([f"Model: {result.assumptions.name}.", *self._limits_of_the_model])),
            verdict(result),
        )

    def grid(self, name: str) -> Grid:
        """A row for each population or class. Where the data set no upper limit, only the lower is shown."""
        result = self.result
        title = {"by": ":".join(result.grouped_by) or "Row", **_TITLES}.get(name, "Class")
        headers = [title, "Caught", "Estimate", words.interval_title(result.options.level)]
        has_density = name == "by" and result.density_per is not None
        rows = []
        for label, caught in zip(result.classes(name), result.caught[name].ravel().tolist(), strict=True):
            density = self._cells(f"density_by[{label}]", words.number) if has_density else []
            rows.append([label, words.whole(caught), *self._cells(f"{name}[{label}]"), *density])
        return headers + (["Density", headers[-1]] if has_density else []), rows

    def _cells(self, name: str, write: words.Format | None = None) -> list[str]:
        if self.result.is_limited(name):
            return words.median_and_interval(self.result[name], write)
        return ["-", f"at least {(write or partial(words.count, figures=3))(self.result[name].lower)}"]

    def _checks_grid(self) -> Grid:
        rows = [
            [check.claim, "< 0.01" if check.p_value < 0.01 else f"{check.p_value:.2f}"]
            for check in self.result.checks.values()
        ]
        return ["Check (a small p speaks against it)", "p"], rows

    def record(self) -> dict[str, Any]:
        result = self.result
        return {
            "population": result.population,
            "by": result.by,
            **(
                {"density": result["density"], "density_per": result.density_per}
                if result.density_per
                else {}
            ),
            **{name: result.classes(name) for name in result.axes if name != "by"},
            "no_upper_limit": dict(result.no_upper_limit),
            "caught": round(result.caught["population"][0]),
            "visits": self._visits().to_dict("records"),
            "checks": {
                name: {"claim": check.claim, "p_value": check.p_value}
                for name, check in result.checks.items()
            },
            **super().record(),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        tables = {
            "population": pd.DataFrame([{"name": name, **self._row(name)} for name in result.headlines])
        }
        for name, axes in result.axes.items():
            tables[name] = pd.DataFrame(
                dict(zip(axes, labels, strict=True)) | self._row(f"{name}[{':'.join(map(str, labels))}]")
                for labels in product(*axes.values())
            )
            if name in result.caught:
                tables[name].insert(len(axes), "caught", result.caught[name].ravel().round(1))
        checks = pd.DataFrame(
            [{"check": check.claim, "p_value": check.p_value} for check in result.checks.values()]
        )
        return tables | {"visits": self._visits(), "checks": checks} | super().tables()

    def _row(self, name: str) -> dict[str, Any]:
        summary = asdict(self.result[name])
        return (
            summary if self.result.is_limited(name) else dict.fromkeys(summary) | {"lower": summary["lower"]}
        )

    def _visits(self) -> pd.DataFrame:
        counts = {name: values.round().astype(int) for name, values in self.result.counts.items()}
        return pd.DataFrame({"visit": self.result.visits, **counts})

    def data(self) -> pd.DataFrame:
        return pd.read_csv(io.StringIO(self.result.table), dtype=str, keep_default_na=False)

    def figures(self) -> dict[str, Drawer]:
        from recapture.histories.closed import plots

        result = self.result
        is_limited = result.is_limited("population")
        wanted = {
            "by": (plots.populations, len(result.by) > 1),
            "population": (plots.population, is_limited),
            "lengths": (plots.lengths, "by_length" in result.axes and is_limited),
            "selectivity": (plots.selectivity, result.selectivity is not None),
            "checks": (plots.catches, True),
        }
        return {name: partial(draw, result) for name, (draw, applies) in wanted.items() if applies}

    def document(self) -> Document:
        result, figures = self.result, self.figures()

        def pictures(*names: str) -> list[Block]:
            return [Picture(figures[name], _CAPTIONS[name]) for name in names if name in figures]

        def tables(caption: str, *names: str) -> list[Block]:
            return [Table(self.grid(name), caption) for name in names if name in result.axes]

        visits = self._visits().drop(columns="recaptured" if result.is_removal else [])
        headers = ["Pass" if result.is_removal else "Visit", *(name.title() for name in visits.columns[1:])]
        catches = headers, [[row[0], *map(words.whole, row[1:])] for row in visits.to_numpy().tolist()]
        crossed = tables("By population and class.", "by_group_and_sex", "by_group_and_length")
        each = "Each population."
        if result.density_per:
            each += f" Densities are for each unit of {result.density_per}."
        sections = {
            "The population": [*pictures("by", "population"), *tables(each, "by")],
            "Sex and length": [
                *pictures("lengths"),
                *tables("By sex, corrected for selectivity.", "by_sex"),
                *tables(
                    "By length, corrected for selectivity. A class includes its first length.", "by_length"
                ),
                *([Folded("In each population", crossed)] if crossed else []),
            ],
            "Checks": [
                Table(catches, "The catches."),
                *pictures("checks", "selectivity"),
                Table(self._checks_grid(), "Checks. Selectivity does no harm if the model allows for it."),
                verdict(result),
            ],
        }
        of_the_file = ("sheet", "header_row", "inp_groups", "inp_covariates", "catches")
        unset: dict[str, Any] = {name: None for name in of_the_file if hasattr(result.options, name)}
        options = replace(result.options, **unset)
        command = "removal" if result.is_removal else "closed"
        return Document(
            title="Removal estimate" if result.is_removal else "Closed population",
            subject="" if result.sources[0] == "the table" else Path(result.sources[0]).stem,
            answer=[*self.answer(), self._summary],
            cautions=[
                "The estimate holds only if no animal came, left or died during the study, and it leaves out "
                "animals that the gear cannot catch at all.",
                *self._limits_of_the_model,
            ],
            sections=[Section(title, blocks) for title, blocks in sections.items() if blocks],
            methods=f"{self._summary} We used recapture {result.version}.",
            repeat=f"recapture {command} data.csv {options.arguments()}",
        )

    @property
    def _summary(self) -> str:
        result = self.result
        animals, visits = round(result.caught["population"][0]), len(result.visits)
        most = "up to " if len(result.by) > 1 else ""
        if result.is_removal:
            return f"{number_of(animals, 'animal')} removed in {most}{visits} passes."
        recaptures = number_of(round(result.counts["recaptured"].sum()), "recapture")
        return f"{number_of(animals, 'animal')} and {recaptures} in {most}{visits} visits."

    @property
    def _limits_of_the_model(self) -> list[str]:
        return [*self._on_differences, *self._on_shyness]

    @property
    def _on_shyness(self) -> list[str]:
        result = self.result
        if result.is_removal or any("behaviour" in name or "again" in name for name in result.draws):
            return []
        if "response" in result.draws:
            return [
                "Unless most animals were caught, the interval allows for only mild shyness after capture."
            ]
        return ["If animals turn shy after capture, the estimate is too high."]

    @property
    def _on_differences(self) -> list[str]:
        result = self.result
        if "individual_sd" not in result.draws:
            return ["If some animals are harder to catch than this model allows, the estimate is too low."]
        if "times" in result.checks:
            return ["Data seldom settle how much animals differ in ease of capture, so the prior has a say."]
        return [
            "These data barely show how animals differ in ease of capture, so the prior widens the interval."
        ]
