"""A fit as the shared frames ask for it."""

from functools import cached_property, partial
from typing import Any

import pandas as pd

from recapture.display.document import Document, Drawer
from recapture.display.view import View
from recapture.options.results import Questions
from recapture.season.answers.questions import Answers, Asked, answers
from recapture.season.answers.stretches import by_site
from recapture.season.answers.totals import season_record
from recapture.season.answers.trend import trend_if_any
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.suspects import suspects
from recapture.season.table.frame import to_frame
from recapture.season.views import fit_text
from recapture.season.views.names import names_key, renamed_warnings, with_groups, with_sites
from recapture.season.views.plots.choices import applicable, drawer
from recapture.season.views.tables import tables


class FitView(View[RunEstimate]):
    def __init__(self, result: RunEstimate, questions: Questions) -> None:
        super().__init__(result)
        self.questions = questions
        self.asked = Asked(questions, result.outline)
        self.readable = with_groups(result, self.asked.names)
        self.published: RunEstimate = with_sites(self.readable, self.asked.site_names)

    @cached_property
    def answers(self) -> Answers:
        return answers(self.result, self.questions)

    @cached_property
    def _published_answers(self) -> Answers:
        return self.answers.renamed(self.asked.names, self.asked.site_names)

    def answer(self) -> list[str]:
        return fit_text.opening(self.published, self._published_answers)

    def warnings(self) -> tuple[str, ...]:
        return renamed_warnings(self.result, self.published)

    def text(self) -> str:
        return fit_text.fit_text(self.readable, self.answers.renamed(self.asked.names))

    def data(self) -> pd.DataFrame:
        return to_frame(self.result.table)

    def readable_data(self) -> pd.DataFrame:
        return to_frame(self.result.table, whole=False)

    def figures(self) -> dict[str, Drawer]:
        return {name: self.figure(name) for name in applicable(self.result.outline, self.asked)}

    def figure(self, name: str) -> Drawer:
        kind, colon, scope = name.partition(":")
        site, within, season = scope.partition(":")
        return self._figure(kind + colon + self.asked.site_names.get(site, site) + within + season)

    def _figure(self, name: str) -> Drawer:
        """Any site in the name is under its new name."""
        return partial(drawer(name, self.published.outline, self.asked), self.published)

    def tables(self) -> dict[str, pd.DataFrame]:
        return tables(self.result, self.answers) | super().tables()

    def document(self) -> Document:
        from recapture.season.views.report.document import document
        from recapture.season.views.report.sections import repeat

        plots = applicable(self.result.outline, self.asked)
        recipe, key = repeat(self.result, self.questions), names_key(dict(self.questions.label))
        return document(self.published, self._published_answers, plots, self._figure, recipe, key)

    def record(self) -> dict[str, Any]:
        seasons = [season_record(self.result, number) for number in self._numbers]
        totals: dict[str, Any]
        if len(self.result.trapping.sites) > 1:
            totals = {"sites": [self._site(own, seasons) for own in by_site(self.result.trapping)]}
        elif self._several:
            totals = {"seasons": seasons}
        else:
            totals = {"total": seasons[0], "groups": seasons[0].pop("groups")}
        own: dict[str, Any] = {"headline": self.result.headline, "strata": self._strata()}
        own["suspects"] = suspects(self.result)
        own["unused_columns"] = fit_text.unused_columns(self.result)
        return totals | own | self.answers._asdict() | super().record()

    @property
    def _numbers(self) -> range:
        return range(len(self.result.trapping.seasons))

    @property
    def _several(self) -> bool:
        return len(self._numbers) > 1

    def _site(self, numbers: list[int], records: list[dict[str, Any]]) -> dict[str, Any]:
        site = self.result.trapping.seasons[numbers[0]].site
        return {
            "site": site,
            "rests_on_other_sites": records[numbers[0]]["rests_on_other_sites"],
            "seasons": [records[number] for number in numbers],
            "trend": trend_if_any(self.result, site=site),
        }

    def _strata(self) -> list[dict[str, Any]]:
        fit, summaries, rows = self.result, self.result.summaries(), []
        for number, season in enumerate(fit.trapping.seasons):
            labels = fit.trapping.labels[fit.trapping.span(number)]
            for stratum, label in zip(season.strata, labels, strict=True):
                row: dict[str, Any] = {} if season.site is None else {"site": season.site}
                row |= {"season": season.name} if self._several else {}
                row["stratum"] = stratum
                row |= {name: summaries[f"{name}[{label}]"] for name in ("unmarked", "capture_probability")}
                if fit.groups:
                    row["groups"] = {name: summaries[f"{name}[{label}]"] for name in fit.groups}
                rows.append(row)
        return rows
