"""The catch and the trials brought together in strata."""

from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from recapture.errors import InputError
from recapture.grammar import listed, number_of
from recapture.logs.catch import Catch
from recapture.logs.conditions import site_key
from recapture.logs.exposure import Passage, drop_unfished
from recapture.logs.groups import UNASSIGNED
from recapture.logs.imported import Imported
from recapture.logs.inquiry import Inquiry
from recapture.logs.log import Log
from recapture.logs.nights import Nights, nights_of, traps_at
from recapture.logs.releases import Trial
from recapture.logs.single_trials import daily_flows, flows_met, trial_table
from recapture.logs.strata import Strata, season_start
from recapture.logs.tally import Tally
from recapture.logs.trial_checks import check_counts, check_dates, require_own_dates
from recapture.logs.trials import Pairs, Trials
from recapture.logs.unseen import drop_unseen
from recapture.logs.visits import Span
from recapture.notices import Notice, Setting
from recapture.options.importing import ImportOptions
from recapture.season.table.carried import carrying


class Assembly:
    """`fished` holds the nights on which marks could be caught, and `counted` those whose catch is known."""

    def __init__(
        self,
        logs: dict[str, Log],
        catch: Catch | None,
        trials: Trials | None,
        span: Span,
        options: ImportOptions,
        inquiry: Inquiry,
    ) -> None:
        self.logs = logs
        self.catch = catch
        self.trials = trials
        self.span = span
        self.options = options
        self.inquiry = inquiry
        visits = catch.visits if catch else []
        traps = traps_at(visits, inquiry)
        self.all_fished = nights_of(visits, traps)
        self.fished = self._within(self.all_fished)
        self.counted = self._within(nights_of([visit for visit in visits if visit.is_counted], traps))
        if catch and not self.fished:
            raise self._nothing_left("No night that was fished is left.")
        # Without lags, a trial measures the first night after its release.
        self.shift = int(bool(catch) and not options.lags)
        self.watched: set[Trial] = set()
        self.unseen: Pairs = []

    def _within(self, nights: Nights) -> Nights:
        return {key: night for key, night in nights.items() if self._is_within(key[1])}

    def _is_within(self, day: date) -> bool:
        return self.span[0] <= day <= self.span[1]

    def _nothing_left(self, problem: str) -> InputError:
        self.inquiry.raise_questions()
        advice = " Check " + Setting("start") + ", " + Setting("end") + " and " + Setting("where") + "."
        return InputError(problem + advice)

    def _credited(self, trial: Trial) -> date:
        return trial.day + timedelta(self.shift)

    def result(self) -> Imported:
        trials = self.trials
        if trials:
            outside = [trial for trial in trials.all if not self._is_within(self._credited(trial))]
            trials.drop(outside, "released outside the season")
        strata = self._strata()
        if trials:
            self._judge(trials, strata)
        else:
            self._check_trial_options()
        days = list(self.fished)
        for trial in trials.all if trials else ():
            days.append((trial.site, self._credited(trial)))
            days += [(trial.site, found.day) for found in trial.recaptures if found.day and self.options.lags]
        if not days:
            raise self._nothing_left("No row of the logs is left.")
        if not self.options.start and not self.fished:
            strata.origin = min(day for _, day in days)
        tally = Tally(strata, days)
        passage = Passage(self.watched, self.all_fished, bool(trials and trials.own_dates), self.unseen)
        singles = self._add_trials(tally, passage)
        groups = self._add_catch(tally)
        if "gauge" in self.logs:
            daily = daily_flows(self.logs["gauge"], tally, {site for site, _ in days})
            tally.add_flow(daily)
            singles["flow"] = flows_met(singles, daily, passage)
            if blank := [
                key[1] for key, flow in zip(tally.keys, tally.columns["flow"], strict=True) if np.isnan(flow)
            ]:
                self.inquiry.warn("no_flow", f"The gauge has no flow for the strata of {listed(blank)}.")
        self.inquiry.close()
        return self._imported(tally, singles, groups)

    def _strata(self) -> Strata:
        nights = {day for _, day in self.fished}
        days = nights | {self._credited(trial) for trial in (self.trials.all if self.trials else ())}
        origin = self.span[0] if self.options.start else min(nights or days, default=date.min)
        return Strata(origin, self.span[1], season_start(days, self.options, self.inquiry), self.options)

    def _judge(self, trials: Trials, strata: Strata) -> None:
        """A trial in a season with no visits is used as it stands: nothing says which nights were fished."""
        seasons = {(site, strata.season(day)) for site, day in self.fished}
        watched = [t for t in trials.all if (t.site, strata.season(self._credited(t))) in seasons]
        drop_unfished(trials, watched, self.all_fished)
        check_dates(trials)
        check_counts(trials)
        if self.options.lags:
            require_own_dates(trials)
            # The model expects no recapture after the table ends.
            trials.drop_recaptures(
                lambda _, found: found.day and found.day > self.span[1], "dated outside the season"
            )
        if self.catch:
            self.unseen = drop_unseen(trials, set(watched), self.catch)
        self.watched = set(watched) & set(trials.all)
        if self.catch and (alone := [trial for trial in trials.all if trial not in self.watched]):
            self.inquiry.decide(
                "trials_alone",
                f"No visit is logged in the season of {number_of(len(alone), 'trial')}, from {alone[0].day} "
                f"to {alone[-1].day}. They inform capture, and are taken to have been fished throughout.",
            )
        if not trials.all:
            self.inquiry.warn("no_trials", "No trial is left. The account says why.")
        trials.close()

    def _check_trial_options(self) -> None:
        for name in sorted(self.options.changed().keys() & {"lags", "recapture_days", "trial_nights"}):
            raise InputError(Setting(name) + " has no effect without " + Setting("releases") + ".")

    def _add_trials(self, tally: Tally, passage: Passage) -> pd.DataFrame:
        if self.trials:
            singles = trial_table(self.trials, tally.strata, self.watched, passage, self.shift)
        else:
            singles = pd.DataFrame(columns=["site", "stratum", "date", "marked", "recaptured"])
        counts = [
            name for name in singles.columns if name in ("marked", "recaptured") or name.startswith("lag")
        ]
        tally.add_trials(singles, counts)
        if not self.trials or not self.trials.out:
            tally.columns["marked"][:] = np.nan
            problem = (
                "With no "
                + Setting("releases")
                + ", the numbers marked are not known. Add them before fitting."
            )
            self.inquiry.warn("no_releases", problem)
            return singles[:0].copy()
        return singles.astype(dict.fromkeys(counts, int))

    def _add_catch(self, tally: Tally) -> tuple[str, ...]:
        if not self.catch:
            problem = (
                "With no "
                + Setting("catch")
                + ", the table has no 'unmarked' column. Add one before fitting."
            )
            self.inquiry.warn("no_catch", problem)
            return ()
        fish = {
            group: {key: count for key, count in by_night.items() if self._is_within(key[1])}
            for group, by_night in self.catch.fish.items()
        }
        groups = sorted(fish.keys() - {UNASSIGNED, "unmarked"})
        if not groups and UNASSIGNED in fish:
            self.inquiry.warn("no_groups", "No fish has a group, so the catch is not split.")
            fish["unmarked"] = fish.pop(UNASSIGNED)
        tally.add_catch(fish, groups or ["unmarked"], self.counted, self.fished)
        return tuple(groups)

    def _site_names(self) -> dict[str, str]:
        """Each site as the logs first spell it."""
        logs = [log for log in self.logs.values() if "site" in log.roles and self.options.by_site]
        return {
            site_key(code): text
            for log in logs[::-1]
            for code, text in log.written(log.roles["site"]).items()
        }

    def _imported(self, tally: Tally, singles: pd.DataFrame, groups: tuple[str, ...]) -> Imported:
        names = self._site_names()
        labels = tally.labels(list(zip(singles["site"], singles["stratum"], strict=True)), names)
        singles = pd.concat([pd.DataFrame(labels), singles.drop(columns=["site", "stratum"])], axis=1)
        unused = {
            name: tuple(c for c in log.columns if c not in log.heeded) for name, log in self.logs.items()
        }
        accounts = [log.account() for log in self.logs.values()]
        account = pd.DataFrame(
            {"log": pd.Categorical(list(self.logs), list(self.logs)).repeat(list(map(len, accounts)))}
        )
        for name in ("file", "row", "used", "reason", "fish"):
            parts = [each[name] for each in accounts]
            is_text = name in ("file", "reason")
            account[name] = pd.api.types.union_categoricals(parts) if is_text else np.concatenate(parts)
        inquiry = self.inquiry
        record = list(map(_for_readers, inquiry.decisions))
        record += [_for_readers(warning.notice) for warning in inquiry.warnings]
        record += [f"Only rows that meet {condition} are used." for condition in self.options.where]
        record += [
            f"Columns of the {name} log not used: {listed(own, None)}." for name, own in unused.items() if own
        ]
        return Imported(
            table=carrying(tally.frame(names), singles, record, groups),
            trials=singles,
            account=account,
            groups=groups,
            decisions=tuple(inquiry.decisions),
            warnings=tuple(inquiry.warnings),
            unused=unused,
            options=self.options,
        )


def _for_readers(notice: Notice) -> str:
    """A report names a file, but not the folder that it was in."""
    source = notice.place.source
    return replace(notice, place=replace(notice.place, source=source and Path(source).name)).statement(
        "reader"
    )
