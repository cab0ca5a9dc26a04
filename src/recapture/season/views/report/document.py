"""What a fit's report says."""

from collections.abc import Callable

import numpy as np

from recapture.display import words
from recapture.display.document import Block, Document, Drawer, Folded, Notes, Picture, Section, Table
from recapture.display.result_text import verdict
from recapture.grammar import plural
from recapture.season.answers.questions import Answers
from recapture.season.answers.stretches import by_site
from recapture.season.answers.totals import caught
from recapture.season.answers.trend import trend_if_any
from recapture.season.checks.goodness import Checks, check
from recapture.season.results.estimate import RunEstimate
from recapture.season.views import answers as answer_text
from recapture.season.views import checks as checks_text
from recapture.season.views import fit_text, grids
from recapture.season.views.report import sections

UNCHECKABLE = (
    "No check can show that marked fish are caught as readily as unmarked ones, and the interval does not "
    "allow for any difference."
)
_COLUMNS = (
    "In the tables of seasons, CV is the total's coefficient of variation, with a dash where its upper tail "
    "is too long for it to have one. “Not fished” is the share extrapolated to time that was not fished."
)
_MEDIANS = "Medians need not add up."
_SUSPECTS = (
    "Suspect trials: they more likely failed than not, and so count for little. Beside each is its season's "
    "total if the trials of its stratum are taken just as they stand."
)
_ON_SCREEN = "Open the HTML report to read or print this."
# Past these sizes, tables by stratum and by trial are folded away and not printed.
_FEW_SEASONS, _FEW_ROWS = 6, 80


def document(
    fit: RunEstimate, found: Answers, plots: list[str], figure: Callable[[str], Drawer], repeat: str, key: str
) -> Document:
    """`plots` names those that apply, and `figure` gives any by its name. `key` explains any new names."""
    checks, writer = check(fit), _Writer(fit, found, plots, figure, key)
    sites = by_site(fit.trapping)
    if len(sites) > 1:
        runs = [Section("The sites", writer.overview())]
        runs += [Section(str(fit.trapping.seasons[own[0]].site), writer.seasons(own)) for own in sites]
    elif len(sites[0]) > 1:
        runs = [Section("The run", [*writer.seasons(sites[0]), *writer.asked()])]
    else:
        runs = [Section("The run", writer.one_season())]
    appendices = {
        "results by period": writer.answers("Periods"),
        "results by stratum": writer.strata(),
        "checks": _checks(fit, checks),
        "classical estimates": sections.classical(fit),
        "how the logs were read": _decisions(fit),
    }
    return Document(
        title="Run estimate",
        subject=_subject(fit),
        answer=fit_text.opening(fit, found),
        cautions=list(filter(None, [checks_text.lack_of_fit(checks), UNCHECKABLE])),
        sections=[
            *runs,
            Section("Capture probability", writer.capture()),
            Section("Timing", writer.timing()),
        ],
        methods=" ".join(filter(None, [sections.methods(fit), fit_text.unused_note(fit), key])),
        appendices=[Section(f"Appendix: {title}", blocks) for title, blocks in appendices.items() if blocks],
        repeat=repeat,
    )


def _subject(fit: RunEstimate) -> str:
    trapping = fit.trapping
    names = [season.name for season in trapping.seasons if season.name is not None]
    if len(trapping.sites) > 1:
        names.sort(key=str)
    ends = list(dict.fromkeys(map(str, names[:1] + names[-1:])))
    place = trapping.sites[0] if len(trapping.sites) == 1 else None
    seasons = f"{plural('season', len(ends))} {' to '.join(ends)}" if ends else None
    return sections.subject(place, seasons, fit.table[0].source)


class _Writer:
    def __init__(
        self,
        fit: RunEstimate,
        found: Answers,
        plots: list[str],
        figure: Callable[[str], Drawer],
        names_key: str,
    ) -> None:
        self.names_key = names_key
        self.fit = fit
        self.found = found
        self.plots = plots
        self.figure = figure
        self.several = len(fit.trapping.seasons) > 1
        self.several_sites = len(fit.trapping.sites) > 1
        self.grids = answer_text.asked_grids(fit, found)
        sites = {fit.trapping.seasons[own[0]].site: own for own in by_site(fit.trapping) if self.several}
        self.totals = {site: grids.seasons_grid(fit, own) for site, own in sites.items()}
        self.trends = {
            site: answer_text.trend_sentences(fit, trend_if_any(fit, site=site), site) for site in sites
        }

    def picture(self, name: str, caption: str, scope: str | None = None) -> Block:
        if name not in self.plots:
            return None
        return Picture(self.figure(f"{name}:{scope}" if scope else name), caption)

    def answers(self, *titles: str) -> list[Block]:
        return [Table(self.grids[name], answer_text.CAPTIONS[name]) for name in titles if name in self.grids]

    def asked(self) -> list[Block]:
        tables = self.answers("Brood years", "Ranges of strata", "Sums and ratios")
        return [*tables, Notes([self.names_key]) if self.names_key and self.found.derived else None]

    def one_season(self) -> list[Block]:
        medians = np.nan_to_num(np.median(self.fit.fish()[0], axis=0))
        is_peaked = medians.max() > 30 * np.median(medians)
        on_log_scale = self.picture("run-log", "The same on a log scale, which shows the smaller strata.")
        return [
            self.picture("run", "Unmarked fish passing in each stratum, and the catch that they rest on."),
            on_log_scale if is_peaked else None,
            Table(grids.groups_grid(self.fit), f"Each group's total. {_MEDIANS}"),
            self.picture("groups", "The run of each group."),
            self.picture("total", "How probable each value of the total is."),
            *self.asked(),
        ]

    def key(self) -> list[Block]:
        """How to read every site's table and trend."""
        meanings = grids.notes_key(list(self.totals.values()))
        return [
            f"{_COLUMNS} The notes on a season mean:" if meanings else _COLUMNS,
            Notes(meanings),
        ]

    def overview(self) -> list[Block]:
        return [
            self.picture("seasons", "Each season's total at each site, on a log scale."),
            *self.key(),
            answer_text.TREND_NOTE if any(self.trends.values()) else None,
            *self.asked(),
        ]

    def seasons(self, numbers: list[int]) -> list[Block]:
        """One site's seasons."""
        site = self.fit.trapping.seasons[numbers[0]].site
        scope = site if self.several_sites else None
        at_site = f" at {site}" if scope else ""
        trend = self.trends[site]
        if trend and not scope:
            trend = [*trend, answer_text.TREND_NOTE]
        featured = self.fit.trapping.seasons[fit_text.featured(self.fit, numbers)]
        when = "" if featured.name is None else f" in season {featured.name}"
        groups = grids.groups_grid(self.fit, numbers)
        return [
            Table(self.totals[site], f"Each season's total{at_site}."),
            *([] if scope else self.key()),
            None if scope else self.picture("seasons", "Each season's total, on a log scale."),
            " ".join(trend),
            Table(groups, f"Each group's total{at_site}, in the seasons that caught any. {_MEDIANS}"),
            self.picture("groups", f"Each group's total by season{at_site}, on a log scale.", scope),
            self.picture("run", f"Unmarked fish passing{at_site} through each season.", scope),
            self.picture("groups", f"The run of each group{at_site}{when}.", featured.title),
        ]

    def capture(self) -> list[Block]:
        caption = (
            "The chance that a passing fish is caught, with the trap fishing all the time with its usual "
            "gear. Each trial's recapture rate is put on that footing."
        )
        if self.several_sites:
            caption += " A bar is the mean over a season's strata."
        if self.fit.outline.has_travel:
            caption += " A trial is drawn at its release, though its marks met the trap later."
        travel = answer_text.travel_grid(self.fit, self.found)
        by_covariate = "Capture probability in a usual stratum by each covariate, the others at their means."
        return [
            self.picture("capture", caption),
            fit_text.covariates_note(self.fit),
            _folded_if_long(
                Table(sections.by_place(self.fit, checks_text.suspects_grid(self.fit)), _SUSPECTS)
            ),
            self.picture("covariates", by_covariate),
            self.picture("travel", "How long marked fish took to reach the trap, by release."),
            Table(travel, answer_text.travel_note(self.fit)) if travel else None,
            self.picture("available", "The share of marked fish that come by the trap."),
        ]

    def timing(self) -> list[Block]:
        interval = words.interval_title(self.fit.options.level)
        caption = f"The share of the run that had passed, with its {interval}."
        if self.several:
            caption = "When the fish passed, in each season that was fished."
        blocks = [
            self.picture("timing", caption),
            _folded_if_long(
                Table(answer_text.timing_grid(self.fit, self.found), answer_text.timing_note(self.fit))
            ),
        ]
        against = "The run so far against a target, and the chance that it had been reached."
        blocks += [self.picture(name, against) for name in self.plots if name.startswith("target")]
        return [*blocks, *self.answers("Targets")]

    def strata(self) -> list[Block]:
        seasons = self.fit.trapping.seasons
        tables = [self._strata_of(number) for number in range(len(seasons))]
        if len(seasons) <= _FEW_SEASONS:
            return [table for own in tables for table in own]
        titles = [
            ", ".join(str(part) for part in (each.site, each.name) if part is not None) for each in seasons
        ]
        folded = [Folded(title, own) for title, own in zip(titles, tables, strict=True)]
        return [Folded(f"Each season's counts and results by stratum. {_ON_SCREEN}", folded)]

    def _strata_of(self, number: int) -> list[Block]:
        which = fit_text.of_season(self.fit.trapping.seasons[number]) if self.several else ""
        caption = f"The counts, the unmarked fish that passed and capture probability, by stratum{which}."
        tables: list[Block] = [Table(grids.strata_grid(self.fit, number), caption)]
        groups = [group for group in self.fit.groups if caught(self.fit, number, group)]
        for start in range(0, len(groups), answer_text.GROUPS_ACROSS):
            grid = grids.group_strata_grid(
                self.fit, number, groups[start : start + answer_text.GROUPS_ACROSS]
            )
            tables.append(Table(grid, f"The fish of each group that passed, by stratum{which}."))
        return tables


def _folded_if_long(table: Table) -> Block:
    rows = len(table.grid[1])
    if rows <= _FEW_ROWS:
        return table
    return Folded(f"{table.caption} {rows:,} rows. {_ON_SCREEN}", [Table(table.grid)])


def _checks(fit: RunEstimate, checks: Checks) -> list[Block]:
    grid = sections.by_place(fit, answer_text.without_empty_notes(checks_text.trials_grid(checks.trials)))
    trials = Table(grid, "Each trial against what the others predict.")
    return [
        verdict(fit),
        " ".join(checks_text.findings(checks)),
        Table(checks_text.p_values_grid(checks), "Bayesian p-values. Near 0 means lack of fit."),
        Table(checks_text.dic_grid(checks), "The deviance information criterion, to compare models."),
        _folded_if_long(trials),
    ]


def _decisions(fit: RunEstimate) -> list[Block]:
    decisions = list(dict.fromkeys(decision for season in fit.table for decision in season.decisions))
    return (
        ["The table was made from the crew's logs, with these decisions.", Notes(decisions)]
        if decisions
        else []
    )
