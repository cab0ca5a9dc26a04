"""The trials: releases with their recaptures, each judged before any are summed."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import date

import numpy as np

from recapture.errors import InputError
from recapture.grammar import number_of
from recapture.logs.conditions import Condition, keep, named_in
from recapture.logs.counts import fish_of, with_further_recaptures
from recapture.logs.dates import require_dates
from recapture.logs.joining import Join, by_day, credit_daily_recaptures
from recapture.logs.kinds import Events, kind_of
from recapture.logs.log import Log
from recapture.logs.recapture_columns import (
    ask_if_all_marked,
    find_recapture_dates,
    find_recaptures,
    has_recaptures,
    joining_role,
    no_recaptures,
)
from recapture.logs.release_columns import ask_about_other_fish, drop_void_trials
from recapture.logs.releases import Recapture, Trial, marked_in, recaptures_beside, recaptures_in, releases_in
from recapture.logs.repeats import drop_repeated_fish
from recapture.logs.rows import Mask
from recapture.logs.shorthand import undo_running_totals
from recapture.logs.totals import drop_bare_totals
from recapture.logs.uncounted import ask_about_blank_rows, ask_about_blank_trials, ask_about_repeated_totals
from recapture.logs.visits import Span
from recapture.logs.vocabulary import RELEASE_PLACE, is_one_of
from recapture.notices import Setting

Pairs = list[tuple[Trial, Recapture]]


class Trials:
    """The trials in use. Releases and recaptures have their own logs, share one, or are in the catch log.

    Tags recaptured with no log of releases make trials whose number marked is unknown.

    Attributes
    ----------
    own_dates
        Whether each recapture has its own date, rather than one for its whole batch.
    is_guessed
        Whether recaptures went to the latest release, so that only a stratum's sum can be trusted.
    """

    def __init__(
        self, logs: dict[str, Log], where: dict[str, list[Condition]], events: Events | None, span: Span
    ) -> None:
        self.all: list[Trial] = []
        self.is_guessed = False
        self.span = span
        self.where = where
        catch, releases = logs.get("catch"), logs.get("releases")
        if releases and "recaptures" not in logs and "recaptured" not in {*releases.roles, *releases.named}:
            find_recaptures(releases, is_elsewhere=events is not None and bool(events.recaptured.any()))
        self.is_beside = "recaptures" not in logs and has_recaptures(releases)
        in_catch = catch if events is not None and (events.recaptured.any() or not releases) else None
        self.out = releases or (catch if events is not None and events.marked.any() else None)
        back = logs.get("recaptures") or (releases if self.is_beside else in_catch)
        if back is None:
            assert releases is not None
            raise no_recaptures(releases)
        self.back = back
        self.inquiry = back.inquiry
        self.options = back.options
        self.role = joining_role(self.out, back)
        self.by_tag = "tag" in back.roles and (back is not catch or self.role == "tag")
        self._read(events)
        several_dates = any(len({found.day for found in trial.recaptures}) > 1 for trial in self.all)
        counted_singly = ("recaptured" if self.is_beside else "count") not in back.roles
        self.own_dates = self.by_tag or several_dates or counted_singly or back is catch
        self._drop_unusable()

    def _read(self, events: Events | None) -> None:
        out, back = self.out, self.back
        if out and out.name == "releases":
            self.all = self._releases(out)
        elif out and events:
            self.all = _marked_in_catch(out, events.marked, self.role)
        if self.is_beside:
            recaptures_beside(back, self.all)
            self.is_guessed = credit_daily_recaptures(back, self.all)
            if "tag" not in back.roles:
                ask_about_blank_trials(back, self.all)
                ask_about_repeated_totals(back, self.all)
            return
        rows = self._recapture_rows(back) if back.name == "recaptures" or not events else events.recaptured
        found = recaptures_in(back, rows, self.role)
        if out is None:
            self.all = _stated_releases(back, found)
        elif self.role is None:
            self.all = by_day(self.all)
        join = Join(self.all, back, self.role, self.span, out is back, _unplaced(out, back))
        for orphan, reason in join.take(found):
            self._drop_recaptures([orphan], reason)
        self.is_guessed = join.is_guessed

    def _releases(self, log: Log) -> list[Trial]:
        marked_in(log)
        if self.is_beside:
            find_recapture_dates(log)
        were_used = log.used.copy()
        drop_bare_totals(log, fewest_parts=4)  # Releases of 100, 100 and 200 are common.
        totals = were_used & ~log.used
        keep(log, self.where["releases"])
        drop_void_trials(log, named_in(log, self.where["releases"]))
        ask_about_other_fish(log, self.where["catch"])
        require_dates(log)
        own = next((role for role in ("tag", "batch", "mark") if role in log.roles), None)
        # Releases that were set aside stay for now, to take their recaptures with them.
        rows = ~totals & ~np.isnat(log.days()) & ~(log.elsewhere & self.is_beside)
        trials = releases_in(log, rows, self.role or own, self.is_beside)
        if not self.is_beside and self.role is None:
            for trial in trials:
                trial.code = ""
        return trials

    def _recapture_rows(self, log: Log) -> Mask:
        """A condition that the releases cannot share would drop recaptures and keep their marks."""
        log.fish = fish_of(log)
        if "count" in log.roles:
            ask_if_all_marked(log, log.roles["count"])
            log.fish = with_further_recaptures(log, log.fish, log.roles["count"])
        drop_repeated_fish(log)
        drop_bare_totals(log)
        undo_running_totals(log)
        for condition in self.where["recaptures"]:
            name = log.must_have(condition.column)
            is_shared = self.out is None or condition.column_in(self.out)
            if condition.log or kind_of(log, name) == "species" or (is_shared and self.role is None):
                keep(log, [condition], blank_fails=False)
            elif not is_shared:
                statement = f"{condition.text} is not applied to recaptures, whose releases all count."
                log.inquiry.decide("recaptures_kept", statement, log.place(column=name))
        if self.out and log.used.sum() > len(self.all):
            ask_about_blank_rows(log)
        return log.used

    def _drop_unusable(self) -> None:
        for reason in {trial.aside for trial in self.all} - {""}:
            self.drop([trial for trial in self.all if trial.aside == reason], reason)
        if self.out:
            self.drop([trial for trial in self.all if math.isnan(trial.marked)], "number released not given")
        self.drop([trial for trial in self.all if math.isnan(trial.recaptured)], "recaptures not counted")
        if self.options.by_site and self.out and "site" not in self.out.roles:
            self._find_sites(self.out)
        if self.options.by_site and "site" in self.back.roles:
            self.drop_recaptures(
                lambda trial, found: found.site not in ("", trial.site), "recaptured at another site"
            )

    def _find_sites(self, log: Log) -> None:
        """A release with no site belongs where most fish from its place of release were recaptured."""
        name = next((name for name in log.others if is_one_of(RELEASE_PLACE, name)), None)
        places = list(log.codes(name)) if name else [""] * len(log)
        seen: dict[object, Counter[str]] = defaultdict(Counter)
        for trial in self.all:
            sites = [found.site for found in trial.recaptures if found.site]
            seen[places[trial.rows[0]] or trial].update(sites)
        for trial in self.all:
            place = places[trial.rows[0]]
            trial.site = next((site for site, _ in seen[place or trial].most_common(1)), "")
        if name:
            log.heeded.add(name)
        if lost := [trial for trial in self.all if not trial.site]:
            rows = [trial.rows[0] for trial in lost]
            problem = (
                f"Nothing says which site {number_of(len(lost), 'release')} served. A column of sites would: "
                + (Setting("column", "releases.site=NAME") + ".")
            )
            choices = {"aside": "Set those trials aside"}
            self.inquiry.ask(
                "orphan_rows", "releases.no-site", problem, log.place(rows), choices, fish=log.fish_in(rows)
            )
            self.drop(lost, "has no site")

    def drop(self, trials: Iterable[Trial], reason: str) -> None:
        """Set trials aside: their releases and their recaptures together."""
        dropped = set(trials)
        if not dropped:
            return
        self.all = [trial for trial in self.all if trial not in dropped]
        if self.out:
            rows = [row for trial in dropped for row in trial.rows]
            if self.out.name == "catch":
                self.out.remark(rows, f"counted as catch; as a release, {reason}")
            else:
                self.out.set_aside(rows, reason)
        self._drop_recaptures([found for trial in dropped for found in trial.recaptures], reason)

    def _drop_recaptures(self, recaptures: list[Recapture], reason: str) -> None:
        rows = [found.row for found in recaptures]
        if self.back.name == "releases":
            self.back.remark(rows, f"release used; recapture {reason}")
        else:
            self.back.set_aside(rows, reason)

    def recaptures_that(self, test: Callable[[Trial, Recapture], object]) -> Pairs:
        return [(trial, found) for trial in self.all for found in trial.recaptures if test(trial, found)]

    def drop_recaptures(self, test: Callable[[Trial, Recapture], object], reason: str) -> float:
        """Set aside the recaptures that meet the test, and say how many fish they were."""
        return self.drop_pairs(self.recaptures_that(test), reason)

    def drop_pairs(self, pairs: Pairs, reason: str) -> float:
        for trial, found in pairs:
            trial.recaptures.remove(found)
        self._drop_recaptures([found for _, found in pairs], reason)
        return sum(found.count for _, found in pairs)

    def close(self) -> None:
        """Recaptures in the catch log were set aside as catch. Those in use are marked so."""
        if self.back.name == "catch":
            rows = [found.row for trial in self.all for found in trial.recaptures]
            self.back.used[rows] = True
            self.back.remark(rows, "as a recapture")


def _unplaced(out: Log | None, back: Log) -> Mask:
    """The recaptures that do not say at which of the releases' places they were caught."""
    roles = {"site"} if back.options.by_site else out.chosen_by if out else set()
    unplaced = np.zeros(len(back), dtype=bool)
    for role in roles:
        unplaced |= back.holds(back.roles[role], "") if role in back.roles else True
    return unplaced


def _marked_in_catch(log: Log, rows: Mask, role: str | None) -> list[Trial]:
    found = sorted(recaptures_in(log, rows, role), key=lambda fish: fish.day or date.max)
    return [Trial(fish.day, fish.count, [fish.row], fish.site, fish.code) for fish in found if fish.day]


def _stated_releases(log: Log, recaptures: list[Recapture]) -> list[Trial]:
    if "release_date" not in log.roles:
        problem = "These recaptures do not say when they were released. Add " + Setting("releases") + "."
        raise InputError(problem, log.sheets[0].source)
    releases = sorted({(found.released, found.site) for found in recaptures if found.released})
    return [Trial(day, math.nan, [], site) for day, site in releases]
