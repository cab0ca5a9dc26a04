"""A forecast in words and tables, and as a bulletin."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from recapture.arrays import Floats
from recapture.display import terminal, words
from recapture.display.document import Block, Document, Drawer, Picture, Section, Table
from recapture.display.result_text import estimate, verdict
from recapture.display.spreadsheets import tidy_frame
from recapture.display.view import View
from recapture.display.words import Grid
from recapture.grammar import listed
from recapture.inference.statistics import interval_of
from recapture.notices import worded
from recapture.season.answers.questions import Asked
from recapture.season.forecasting.outlook import Background, Outlook, Replay, is_over
from recapture.season.results.estimate import RunEstimate
from recapture.season.table.frame import to_frame
from recapture.season.views.answers import CAPTIONS, asked_grids, timing_grid, timing_note
from recapture.season.views.fit_text import of_season
from recapture.season.views.names import renamed_warnings, with_groups, with_sites
from recapture.season.views.tables import tables
from recapture.summary import Summary

OPEN_ENDED = 100  # times the lower end of an interval, past which its upper end is not put into words
_CAPTIONS = CAPTIONS | {
    "Periods": "Fish by period, forecast for the days to come. Medians need not add up.",
    "Ranges of strata": "Fish in each range that was asked for, forecast for the days to come.",
}


class ForecastView(View[Outlook]):
    def __init__(self, result: Outlook, background: Callable[[], Background]) -> None:
        super().__init__(result)
        self.background = background
        self.level = result.options.level
        self.kind = result.fit.headline
        asked = Asked(result.questions, result.outline)
        self.names = asked.names
        self.site_names = asked.site_names
        self.fit = with_groups(result.fit, self.names)
        self.published: RunEstimate = with_sites(self.fit, self.site_names)
        self.answers = result.answers and result.answers.renamed(self.names)

    def answer(self) -> list[str]:
        result = self.result
        fish = "fish, marked and unmarked," if self.kind == "population" else "unmarked fish"
        median, ends = words.median_and_interval(result.so_far[self.kind])
        passed = f"An estimated {median} {fish} had passed {self._by(result.today)}"
        lines = [f"{passed} ({words.interval_title(self.level)} {ends})."]
        if result.total and result.share_passed:
            lines += self._final_total(result.total)
            lines.append(f"Share of the run that has passed: {self._share(result.share_passed)}.")
        return lines

    def warnings(self) -> tuple[str, ...]:
        return renamed_warnings(self.result.fit, self.published)

    def text(self) -> str:
        result, blocks = self.result, []
        if self.answers:
            timing = terminal.table(*timing_grid(self.fit, self.answers))
            blocks = [f"{timing_note(self.fit, 'will have')}\n{timing}"]
            blocks += [terminal.table(*grid) for grid in self._asked().values()]
        lines = self._lines(
            "so far", {kind: estimate(fish, self.level) for kind, fish in result.so_far.items()}
        )
        if result.total and result.to_come and result.share_passed:
            lines.append(f"Share of the run that has passed: {self._share(result.share_passed)}.")
            to_come = estimate(result.to_come, self.level)
            if self._is_open(result.total["unmarked"]):
                to_come = self._supported(result.to_come, result.draws_to_come)
            lines.append(f"Unmarked fish still to come: {to_come}.")
            lines += self._lines(self._by_the_end(), {kind: self._final(kind) for kind in result.total})
            lines += map(terminal.wrapped, self._too_early(result.total))
        else:
            lines.append(terminal.wrapped(worded(result.cannot_tell or "", "command")))
        return terminal.paragraphs(
            self._heading(result.season.site), *blocks, "\n".join(lines), verdict(result)
        )

    def record(self) -> dict[str, Any]:
        result = self.result
        own = "learnt_from", "cannot_tell", "so_far", "to_come", "total", "share_passed"
        asked = "timing", "targets", "between", "periods", "derived"
        return {
            "site": result.season.site,
            "season": result.season.name,
            "as_of": result.as_of,
            "through": result.through(),
            "last_stratum": result.fit.run_span()[1],
            "headline": self.kind,
            **{name: getattr(result, name) for name in own},
            **{name: getattr(result.answers, name) if result.answers else [] for name in asked},
            **super().record(),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        figures = {"so_far": result.so_far, "total": result.total or {}}
        figures |= {
            name: {"unmarked": value}
            for name in ("to_come", "share_passed")
            if (value := getattr(result, name))
        }
        rows: dict[str, list[dict[str, Any]]] = {
            "forecast": [
                {"name": name, "fish": kind, "through": result.through(), **vars(summary)}
                for name, summaries in figures.items()
                for kind, summary in summaries.items()
            ],
            "past_seasons": [
                {"season": past.name, "name": name, **vars(summary)}
                for past in self.background().past
                for name, summary in (("so_far", past.by_today), ("total", past.total))
            ],
            "earlier_forecasts": [
                {"name": name, "through": result.through(replay.today), **vars(summary)}
                for replay in self._replays()
                for name, summary in (("so_far", replay.so_far), ("total", replay.total))
                if summary
            ],
        }
        own = {name: tidy_frame(each) for name, each in rows.items() if each}
        of_fit = tables(result.fit, result.answers) if result.answers else {}
        return own | {name: frame for name, frame in of_fit.items() if name != "totals"} | super().tables()

    def data(self) -> pd.DataFrame:
        return to_frame(self.result.table)

    def readable_data(self) -> pd.DataFrame:
        return to_frame(self.result.table, whole=False)

    def figures(self) -> dict[str, Drawer]:
        from recapture.season.forecasting import plot

        return {
            "forecast": lambda: plot.forecast(self.result),
            "bulletin": lambda: plot.bulletin(self.result, self.background(), self._replays()),
        }

    def document(self) -> Document:
        from recapture.season.views.report.sections import for_our_table, subject

        result = self.result
        caption = "The fish that have passed, against past seasons; and the forecast as it stood each week."
        blocks: list[Block] = [
            Picture(self.figure("bulletin"), caption),
            Table(self._figures(), "The fish so far, and the forecast of the final total, as medians."),
        ]
        if self.answers:
            blocks.append(
                Table(timing_grid(self.fit, self.answers, across=True), timing_note(self.fit, "will have"))
            )
            blocks += [Table(grid, _CAPTIONS[title]) for title, grid in self._asked().items()]
        options = for_our_table(result.options, result.table).arguments()
        as_of = f"--as-of {result.through()}" if result.elapsed else ""
        site = self.site_names.get(result.season.site or "", result.season.site)
        season = None if result.season.name is None else f"season {result.season.name}"
        return Document(
            title="Run bulletin",
            subject=subject(site, season, result.season.source),
            answer=[*self.answer(), *self._against_the_past(), *self._moved()],
            sections=[Section("", blocks)],
            methods=f"{self._heading(site)} Made with recapture {result.version}.",
            repeat=" ".join(
                filter(None, ["recapture forecast data.csv", options, result.questions.arguments(), as_of])
            ),
            is_brief=True,
        )

    def _asked(self) -> dict[str, Grid]:
        return asked_grids(self.fit, self.answers, foreseen=True) if self.answers else {}

    def _by(self, day: float) -> str:
        through = self.result.through(day)
        if through is None:
            return "before the season's start"
        return f"by {words.day(through)}" if isinstance(through, date) else f"by the end of stratum {through}"

    def _by_the_end(self) -> str:
        season = self.result.season
        return self._by(season.axis.edges[season.index(self.result.fit.run_span()[1]) + 1])

    def _share(self, share: Summary) -> str:
        return estimate(share, self.level, lambda value: words.percent(value, 2))

    def _heading(self, site: str | None) -> str:
        result, earlier = self.result, self.result.learnt_from
        through = result.through()
        moment = f"at the end of {words.day(through) if isinstance(through, date) else f'stratum {through}'}"
        which = of_season(replace(result.season, site=site))
        opening = f"Forecast{which}, {'before its start' if through is None else moment}"
        if not earlier:
            return f"{opening}, with no past season."
        if len(earlier) == 1:
            return f"{opening}, learning from season {earlier[0]}."
        return f"{opening}, learning from {len(earlier)} past seasons, {earlier[0]} to {earlier[-1]}."

    def _lines(self, when: str, totals: dict[str, str]) -> list[str]:
        fish = "Population (unmarked and marked fish)" if self.kind == "population" else "Unmarked fish"
        groups = [f"  {self.names.get(g, g)}: {totals[g]}." for g in self.result.groups]
        return [f"{fish} {when}: {totals[self.kind]}.", *groups]

    def _is_open(self, total: Summary) -> bool:
        """Whether the upper end of a forecast is too far off to be read as a limit."""
        return (total.upper or 0) > OPEN_ENDED * max(total.lower or 0, 1) and not is_over(self.result)

    def _supported(self, summary: Summary, draws: Floats) -> str:
        """What can be said of an open-ended forecast."""
        least, median = (words.count(value, 2) for value in (summary.lower, summary.median))
        low, _, high = (words.count(value, 2) for value in interval_of(draws, 0.5))
        chance = words.percent((1 + self.level) / 2)
        middle = f"a median of {median} and an even chance of {low} to {high}"
        return f"at least {least} ({chance} chance), with {middle}"

    def _final(self, kind: str) -> str:
        result = self.result
        assert result.total is not None
        if not self._is_open(total := result.total[kind]):
            return estimate(total, self.level)
        return self._supported(total, result.quantities[result.outline.total_name(kind)].draws)

    def _too_early(self, totals: dict[str, Summary]) -> list[str]:
        groups = [self.names.get(g, g) for g in self.result.groups if self._is_open(totals[g])]
        if self._is_open(totals[self.kind]):
            which = "the total"
        elif groups:
            which = f"the total of {listed(groups)}"
        else:
            return []
        return [
            f"It is too early to put an upper limit on {which}. More past seasons would narrow the forecast."
        ]

    def _final_total(self, totals: dict[str, Summary]) -> list[str]:
        total = f"The total {self._by_the_end()} is forecast"
        if self._is_open(totals[self.kind]):
            return [*self._too_early(totals), f"{total} to be {self._final(self.kind)}."]
        return [f"{total} at {self._final(self.kind)}.", *self._too_early(totals)]

    def _replays(self) -> list[Replay]:
        """The earlier forecasts, and then this one."""
        result = self.result
        now = Replay(
            result.today, result.so_far[self.kind], result.total[self.kind] if result.total else None
        )
        return [*self.background().replays, now]

    def _figures(self) -> Grid:
        result, span, rows = self.result, words.interval_title(self.level), []
        for kind in (self.kind, *result.groups):
            final = words.median_and_interval(result.total[kind]) if result.total else ["-", "-"]
            name = "All" if kind == self.kind else self.names.get(kind, kind)
            rows.append([name, *words.median_and_interval(result.so_far[kind]), *final])
        return ["Fish", "So far", span, "Final total", span], rows

    def _against_the_past(self) -> list[str]:
        past = self.background().past
        if len(past) < 2:
            return [
                f"By this point, season {one.name} had {estimate(one.by_today, self.level)}." for one in past
            ]
        quantiles = np.quantile([season.by_today.median or 0 for season in past], [0, 0.5, 1])
        least, middle, most = (words.count(value, 2) for value in quantiles)
        spread = f"from {least} to {most} fish, with a median of {middle}"
        return [f"By this point, {len(past)} past seasons had {spread}."]

    def _moved(self) -> list[str]:
        *earlier, now = self._replays()
        if not (earlier and earlier[-1].total and now.total):
            return []
        last = self._by(earlier[-1].today).removeprefix("by ")
        if self._is_open(then := earlier[-1].total):
            return [
                f"With the data to {last}, the median was {words.count(then.median, 2)}, with no upper limit."
            ]
        return [f"With the data to {last}, the forecast was {estimate(then, self.level)}."]
