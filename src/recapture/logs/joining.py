"""Each recapture joined to its release: by tag, by batch or mark, or by date."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import groupby

from recapture.grammar import listed
from recapture.logs.log import Log
from recapture.logs.places import ELSEWHERE
from recapture.logs.releases import Recapture, Trial
from recapture.logs.rows import Mask
from recapture.logs.visits import Span
from recapture.notices import Setting

LONGEST_TRAVEL = 120  # days, past which a recapture's date is doubted
_TELLING_SHARE = 0.2  # of the recaptures
_RIVAL_DAYS = 14  # An earlier release this recent could as well be a recapture's own.


def by_day(trials: list[Trial]) -> list[Trial]:
    """With no code to tell them apart, one day's releases are one trial."""
    merged: dict[tuple[object, ...], Trial] = {}
    for trial in trials:
        if (first := merged.setdefault((trial.site, trial.day), trial)) is not trial:
            first.marked += trial.marked
            first.rows += trial.rows
            first.aside = first.aside or (trial.aside and f"a release of the same day {trial.aside}")
    return list(merged.values())


def credit_daily_recaptures(log: Log, trials: list[Trial]) -> bool:
    """Recaptures may stand on rows with no release. True if all are read as on the day they came back."""
    unreleased = [trial for trial in trials if not trial.marked > 0 and trial.recaptured > 0]
    if "tag" in log.roles or not any(not trial.aside for trial in unreleased):
        return False
    fish = sum(trial.recaptured for trial in unreleased)
    choices = {"above": "Add these to the last release, or to that of their batch"}
    if not log.roles.keys() & {"batch", "recapture_date"}:
        daily = {"latest": "Credit every recapture to the last release before its day"}
        is_daily = fish >= _TELLING_SHARE * sum(trial.recaptured for trial in trials if trial.recaptured > 0)
        choices = daily | choices if is_daily else choices | daily
    choices["own"] = "Each row is a trial of its own"
    problem = f"There are recaptures on rows with no release ({listed((t.day for t in unreleased), 4)})."
    place = log.place(unreleased[0].rows, log.roles["recaptured"])
    choice = log.inquiry.ask("which_release", "releases.daily", problem, place, choices, fish=fish)
    if choice == "own":
        return False
    if choice == "above":
        _add_to_release_above(trials, set(unreleased))
    else:
        _credit_to_day_before(trials)
    trials[:] = [trial for trial in trials if trial.marked > 0 or trial.recaptures]
    return choice == "latest"


def _add_to_release_above(trials: list[Trial], unreleased: set[Trial]) -> None:
    latest: dict[tuple[str, str], Trial] = {}  # by site and code, or by site alone
    for trial in sorted(trials, key=lambda trial: (trial.day, trial in unreleased)):
        if trial.marked > 0:
            latest[trial.site, trial.code] = latest[trial.site, ""] = trial
        elif trial in unreleased and (release := latest.get((trial.site, trial.code))):
            release.rows += trial.rows
            release.recaptures = [
                found for found in release.recaptures if found.count >= 0
            ] + trial.recaptures
            trial.recaptures = []


def _credit_to_day_before(trials: list[Trial]) -> None:
    latest: dict[str, Trial] = {}
    for _, of_day in groupby(trials, lambda trial: trial.day):
        today = list(of_day)
        for trial in today:
            found = [replace(each, day=trial.day) for each in trial.recaptures if each.count > 0]
            trial.recaptures = []
            latest.get(trial.site, trial).recaptures += found
        latest |= {trial.site: trial for trial in today if trial.marked > 0}


class Join:
    """`is_guessed` says that some recaptures went to the latest of several possible releases.

    An `unplaced` recapture may belong to any site's release.
    """

    def __init__(
        self, trials: list[Trial], log: Log, role: str | None, span: Span, is_daily: bool, unplaced: Mask
    ) -> None:
        self.trials = trials
        self.log = log
        self.role = role
        self.span = span
        self.is_daily = is_daily
        self.unplaced = unplaced
        self.is_guessed = False
        self._window = log.options.recapture_days or _RIVAL_DAYS
        self._candidates: dict[str, dict[str, list[Trial]]] = defaultdict(dict)  # by code, and then by site
        for trial in trials:
            self._candidates[trial.code if role else ""].setdefault(trial.site, []).append(trial)
        self._rivals: list[tuple[Recapture, Trial, Trial]] = []
        self._disputed: list[tuple[Recapture, list[Trial]]] = []

    def take(self, recaptures: list[Recapture]) -> list[tuple[Recapture, str]]:
        """Give each trial its recaptures. Those that are left come back, each with the reason."""
        orphans = []
        for found in recaptures:
            if trial := self._release_of(found):
                trial.recaptures.append(found)
            else:
                orphans.append(found)
        self._ask_about_sites()
        self._ask_about_rivals()
        self._ask_about_orphans(orphans, len(recaptures))
        reason = f"{self.role} not among the releases" if self.role else "no release on or before its date"
        return [(found, reason) for found in orphans]

    def _release_of(self, found: Recapture) -> Trial | None:
        if self.role and not found.code:
            return None
        by_site = self._candidates.get(found.code if self.role else "", {})
        if not self.unplaced[found.row] and (found.site in by_site or not self.role):
            return self._release_among(by_site.get(found.site, []), found)
        matches = [trial for trials in by_site.values() if (trial := self._release_among(trials, found))]
        likely = [trial for trial in matches if self._is_recent(trial, found)] or matches
        likely.sort(key=lambda trial: trial.site == ELSEWHERE)
        if len(likely) > 1 and found.count:
            self._disputed.append((found, likely))
        return next(iter(likely), None)

    def _is_recent(self, trial: Trial, found: Recapture) -> bool:
        return bool(found.day and 0 <= (found.day - trial.day).days <= self._window)

    def _release_among(self, trials: list[Trial], found: Recapture) -> Trial | None:
        """Of one site's releases, in order of date."""
        if self.role and len(trials) == 1:
            return trials[0]
        if found.released:
            place = bisect_left(trials, found.released, key=lambda trial: trial.day)
            return next((trial for trial in trials[place : place + 1] if trial.day == found.released), None)
        if not found.day:
            return None
        end = bisect_right(trials, found.day, key=lambda trial: trial.day)
        recent = [trial for trial in trials[max(end - 3, 0) : end] if self._is_recent(trial, found)]
        if len(recent) > 1:
            if recent[-1].site != ELSEWHERE:
                self._rivals.append((found, recent[-2], recent[-1]))
            # The trap is emptied before that day's fish are released.
            return recent[-2] if recent[-1].day == found.day else recent[-1]
        return trials[end - 1] if end and (found.day - trials[end - 1].day).days <= LONGEST_TRAVEL else None

    def _ask_about_sites(self) -> None:
        disputed = [(found, trials) for found, trials in self._disputed if not all(t.aside for t in trials)]
        if not disputed:
            return
        trials = [trial for _, likely in disputed for trial in likely if not trial.aside]
        days = listed(sorted({trial.day for trial in trials}), 4)
        choices = {"aside": "Set those trials aside"}
        if not self.log.options.by_site:
            choices["here"] = "They were all caught at the chosen site"
        choice = self.log.inquiry.ask(
            "which_site",
            "recaptures.site",
            f"Recaptures with no site may be from the releases of {days}, or from another site's.",
            self.log.place(disputed[0][0].row),
            choices,
            fish=sum(found.count for found, _ in disputed if found.count > 0),
            hint=" A column of sites would tell: " + Setting("column", "recaptures.site=NAME") + ".",
        )
        for trial in trials if choice == "aside" else ():
            trial.aside = "its recaptures cannot be told from another site's"

    def _ask_about_rivals(self) -> None:
        if not self._rivals:
            return
        self.is_guessed = True
        log = self.log
        found, earlier, later = self._rivals[0]
        problem = f"Some recaptures may be from either of two releases, as of {earlier.day} and {later.day}."
        choices = {"latest": "Credit each to the last release before its day"}
        place = log.place(found.row)
        if self.is_daily:
            log.inquiry.assume("which_release", "recaptures.release", problem, place, choices)
        else:
            advice = (
                " A column 'batch' in both logs would tell, or a short " + Setting("recapture_days") + "."
            )
            fish = sum(found.count for found, _, _ in self._rivals if found.count > 0)
            log.inquiry.ask(
                "which_release", "recaptures.release", problem, place, choices, fish=fish, hint=advice
            )

    def _ask_about_orphans(self, orphans: list[Recapture], among: int) -> None:
        log = self.log
        days = sorted(trial.day for trial in self.trials)
        doubtful = [
            found
            for found in orphans
            if found.count != 0
            and (not found.day or self.span[0] <= found.day <= self.span[1])
            and (not found.released or (days and days[0] <= found.released <= days[-1]))
        ]
        if not doubtful:
            return
        rows = [found.row for found in doubtful]
        column = log.roles.get(self.role or "date")
        if self.role:
            codes = Counter(found.code for found in doubtful)
            problem = f"No release has the {self.role} {listed(map(repr, codes), 8)}."
        else:
            dates = dict.fromkeys(found.released or found.day or "no date" for found in doubtful)
            problem = f"No release goes with the recaptures of {listed(dates, 4)}."
        key, place, choices = "recaptures.no-release", log.place(rows, column), {"aside": "Set them aside"}
        is_tagged = self.role == "tag" and all(found.code for found in doubtful)
        if is_tagged and 2 * len(doubtful) <= among:  # Fish tagged by others pass every trap.
            log.inquiry.assume("orphan_rows", key, problem, place, choices)
        else:
            hint = log.how_to_correct(rows, column)
            log.inquiry.ask("orphan_rows", key, problem, place, choices, fish=log.fish_in(rows), hint=hint)
