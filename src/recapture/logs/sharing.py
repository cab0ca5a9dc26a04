"""The fish of each haul by group. Those that were only counted are shared out like the rest."""

from collections import defaultdict
from datetime import date, timedelta

import numpy as np

from recapture.grammar import listed
from recapture.logs.blanks import blanks_key, seasons_at_stake, seasons_of_rows
from recapture.logs.conditions import FAILS, MEETS, UNKNOWN, Condition, Verdicts
from recapture.logs.groups import NO_GROUP, NO_SAMPLE, UNASSIGNED, Classes, group_name
from recapture.logs.hauls import Hauls
from recapture.logs.log import Log
from recapture.logs.rows import Mask, Numbers, combined, first_rows

# What is known of a fish: whether it meets each condition, and then each class. NO_SAMPLE is not known.
Traits = tuple[int, ...]
Shares = dict[str, float]

SAMPLE_DAYS = 7  # the furthest that a visit looks for a sample
_DISTANCES = sorted(range(-SAMPLE_DAYS, SAMPLE_DAYS + 1), key=abs)
_ENOUGH = 10  # Another visit's sample must have ten fish, or one for every ten that it classes.
_BLANKS = {
    "count": "Count them",
    "aside": "Set them aside",
    "missing": "Take those visits' catch as not known",
    "share": "Share them out like the fish of the same days that have one",
}
_OWN, _NEAR, _UNASSIGNED, _UNKNOWN = FATES = (
    "shared out by the sample of its own visit",
    "shared out by the sample of the nearest visit",
    "in no group, so unassigned",
    "not known to meet the conditions",
)


def _as_plus_counts(log: Log, tests: dict[Condition, Verdicts], classes: list[Classes]) -> list[Numbers]:
    """Each row's verdicts and classes, less what a length would tell of the plus count beside it."""
    length = log.roles.get("length")
    columns: list[tuple[Numbers, bool]] = [
        *((verdicts, test.column_in(log) == length) for test, verdicts in tests.items()),
        *((each.of_row, each.is_by_length) for each in classes),
    ]
    if log.plus_share is None:
        return [column for column, _ in columns]
    return [
        np.where((log.plus_share > 0) & is_by_length, NO_SAMPLE, column) for column, is_by_length in columns
    ]


class Sharing:
    """`fish` holds each haul's fish by group."""

    def __init__(self, hauls: Hauls, tests: dict[Condition, Verdicts], classes: list[Classes]) -> None:
        self.hauls = hauls
        self.log = log = hauls.catch
        assert log.fish is not None
        self.classes = classes
        self.fish: dict[int, Shares] = defaultdict(lambda: defaultdict(float))
        self._names: dict[Traits, str] = {}
        measured = [*tests.values(), *(each.of_row for each in classes)]
        traits_of_rows = _as_plus_counts(log, tests, classes)
        tests = {test: own.astype(np.int8) for test, own in zip(tests, traits_of_rows, strict=False)}
        self.tests: dict[Condition, Verdicts] = tests
        self._report_conditions()
        for condition, verdicts in tests.items():
            if verdicts.min(initial=0) != UNKNOWN:  # Otherwise those that fail are part of a sample.
                log.set_aside(verdicts == FAILS, condition.reason)
        self._rows = rows = np.flatnonzero(log.used)
        columns = [column[rows] for column in traits_of_rows]
        fish, of_catch = np.nan_to_num(log.fish[rows]), hauls.of_catch[rows]
        if log.plus_share is not None:  # Fish that were measured may share their row with a plus count.
            plus = fish * log.plus_share[rows]
            fish, of_catch = np.r_[plus, fish - plus], np.tile(of_catch, 2)
            columns = [np.r_[column, own[rows]] for column, own in zip(columns, measured, strict=True)]
        # A lot is the fish of one haul of which the same is known.
        lot = combined(of_catch.astype(np.int32), *columns)
        self._lot = lot[: len(rows)]
        first = first_rows(lot)
        counts = np.bincount(lot, fish).tolist()
        traits = list(zip(*(column[first].tolist() for column in columns), strict=True)) or [()] * len(first)
        self._lots = list(zip(of_catch[first].tolist(), traits, counts, strict=True))
        self._take_samples()
        for condition, verdicts in tests.items():
            log.set_aside(verdicts == FAILS, condition.reason)
        for position, condition in enumerate(tests):
            self._settle_blanks(position, condition)
        self._share_out()

    def _take_samples(self) -> None:
        self._samples: dict[tuple[str, date], dict[Traits, float]] = defaultdict(lambda: defaultdict(float))
        for haul, known, count in self._lots:
            if count:
                self._samples[self._when(haul)][known] += count

    def _report_conditions(self) -> None:
        """Say what each condition leaves out, of the fish that the others let through."""
        log = self.log
        failures = sum((verdicts == FAILS).astype(np.int8) for verdicts in self.tests.values())
        for condition, verdicts in self.tests.items():
            name = log.must_have(condition.column)
            failed = log.used & (verdicts == FAILS) & (failures == 1)
            unknown = log.used & (verdicts == UNKNOWN) & (failures == 0)
            statement = f"{condition.text} leaves out {log.fish_in(failed):,.0f} fish"
            if failed.any() and condition.sign in ("=", "!="):
                tally = log.tally(name, failed, log.fish)
                each = (f"'{code or 'NA'}' {fish:,.0f}" for code, fish in tally.items())
                statement += f" ({listed(each, 8)})"
            if fish := log.fish_in(unknown):
                statement += f", and cannot tell for {fish:,.0f} whose {name} is blank or not known"
            if failed.any() or fish:
                log.inquiry.decide("left_out", f"{statement}.")
            filled = failed & log.filled_by_recoding(name)
            among = filled | (log.used & (failures == 0))
            if filled.any() and (seasons := seasons_of_rows(log, filled, among)):
                log.inquiry.warn(
                    "unknown_left_out",
                    f"{condition.text} leaves out {seasons}, only because their {name} was blank or not "
                    "known and is recoded. If they belong to the run, the catch is too low.",
                )

    def _when(self, haul: int) -> tuple[str, date]:
        visit = self.hauls.visits[haul][0]
        return visit.site, visit.day

    def _group(self, known: Traits) -> str:
        own = known[len(self.tests) :]
        if own not in self._names:
            if min(own, default=0) < 0:
                self._names[own] = UNASSIGNED
            else:
                words = [each.names[number] for each, number in zip(self.classes, own, strict=True)]
                self._names[own] = group_name(" ".join(words)) if words else "unmarked"
        return self._names[own]

    def _share_out(self) -> None:
        lots: dict[str, list[int]] = {fate: [] for fate in FATES}
        own: dict[object, tuple[str, Shares]] = {}  # Traps side by side have one sample.
        kept = 0.0
        for lot, (haul, known, count) in enumerate(self._lots):
            if FAILS in known[: len(self.tests)] or not count or not self.hauls.visits[haul][0].is_counted:
                continue
            if NO_SAMPLE in known:
                key = (self._when(haul), known)
                fate, shares = own.get(key) or self._shares(haul, known, count)
                if fate == _OWN:
                    own[key] = fate, shares
                kept += count * sum(shares.values()) if fate in (_OWN, _NEAR) else 0
                lots[fate].append(lot)
            else:
                shares = {self._group(known): 1.0}
                lots[_UNASSIGNED] += [lot] if NO_GROUP in known else []
            for group, share in shares.items():
                self.fish[haul][group] += count * share
        rows = {fate: self._rows_of(numbers) for fate, numbers in lots.items()}
        for fate in FATES:
            self.log.remark(rows[fate], fate)
        self._report(rows, kept)
        if lots[_UNKNOWN]:
            self._settle(lots[_UNKNOWN], rows[_UNKNOWN])

    def _rows_of(self, lots: list[int]) -> Mask:
        rows = np.zeros(len(self.log), dtype=bool)
        if lots:
            chosen = np.zeros(len(self._lots), dtype=bool)
            chosen[lots] = True
            rows[self._rows] = chosen[self._lot]
        return rows

    def _shares(self, haul: int, known: Traits, count: float) -> tuple[str, Shares]:
        """Look for fish that are known in full; failing that, for fish that are known to count or not."""
        tests = len(self.tests)
        if found := self._nearest(haul, known, len(known), count):
            distance, sample = found
            return _NEAR if distance else _OWN, self._split(sample, None)
        if NO_SAMPLE not in known[:tests]:
            return _UNASSIGNED, {UNASSIGNED: 1.0}
        if self.classes and (found := self._nearest(haul, known, tests, count)):
            group = self._group(known)
            return _UNASSIGNED if group == UNASSIGNED else _NEAR, self._split(found[1], group)
        return _UNKNOWN, {}

    def _nearest(
        self, haul: int, known: Traits, width: int, fish: float
    ) -> tuple[int, dict[Traits, float]] | None:
        """The nearest day's fish whose first `width` traits are all known, and agree with these."""
        site, day = self._when(haul)
        for distance in _DISTANCES:
            sample = {
                other: count
                for other, count in self._samples.get((site, day + timedelta(distance)), {}).items()
                if all(
                    b != NO_SAMPLE and a in (b, NO_SAMPLE) for a, b in zip(known[:width], other, strict=False)
                )
            }
            enough = min(_ENOUGH, fish / _ENOUGH) if distance else 0
            if sample and sum(sample.values()) >= enough:
                return distance, sample
        return None

    def _split(self, sample: dict[Traits, float], group: str | None) -> Shares:
        total = sum(sample.values())
        shares: Shares = defaultdict(float)
        for other, count in sample.items():
            if all(verdict == MEETS for verdict in other[: len(self.tests)]):
                shares[group or self._group(other)] += count / total
        return shares

    def _report(self, rows: dict[str, Mask], kept: float) -> None:
        log = self.log
        if shared := log.fish_in(rows[_OWN] | rows[_NEAR]):
            statement = (
                f"{shared:,.0f} fish were counted but not measured or classed. They were shared out like the "
                f"rest of their visit's catch, which puts {kept:,.0f} of them in the table."
            )
            log.inquiry.decide("shared_out", statement)
        if rows[_NEAR].any():
            days = listed(np.unique(log.days()[rows[_NEAR]]))
            log.inquiry.warn(
                "sample_borrowed",
                f"{log.fish_in(rows[_NEAR]):,.0f} fish were shared out by the nearest visit's sample, since "
                f"none like them was classed on {days}.",
            )
        if rows[_UNASSIGNED].any():
            log.inquiry.decide(
                "unassigned",
                f"{log.fish_in(rows[_UNASSIGNED]):,.0f} fish fit no group, or were not classed and have no "
                f"sample within {SAMPLE_DAYS} days. They are left unassigned.",
                log.place(rows[_UNASSIGNED]),
            )

    def _seasons_at_stake(self, doubted: dict[int, float]) -> str:
        """Given the fish that are in doubt in some lots."""
        lots = {
            n: lot for n, lot in enumerate(self._lots) if lot[2] and FAILS not in lot[1][: len(self.tests)]
        }
        when = [self._when(haul) for haul, _, _ in lots.values()]
        return seasons_at_stake(
            self.log,
            [site for site, _ in when],
            np.array([day for _, day in when], dtype="datetime64[D]"),
            np.array([doubted.get(number, 0.0) for number in lots]),
            np.array([count for _, _, count in lots.values()]),
        )

    def _settle_blanks(self, position: int, test: Condition) -> None:
        """Crews may record an origin only where they see a clip, so the fish with one are no fair sample."""
        log, name = self.log, self.log.must_have(test.column)
        key = blanks_key(name)
        is_answered = key in log.inquiry.answers
        if not is_answered and test.is_of_a_sample(log, self.tests[test]):
            return
        left_out, is_shared = {}, False
        for lot, (haul, known, count) in enumerate(self._lots):
            if count and known[position] == UNKNOWN and FAILS not in known[: len(self.tests)]:
                fate, shares = self._shares(haul, known, count)
                left_out[lot] = round(count * (1 - sum(shares.values())), 6)
                is_shared |= fate != _UNKNOWN and left_out[lot] > 0
        if not is_shared and not is_answered:
            return
        rows, seasons = self._rows_of(list(left_out)), self._seasons_at_stake(left_out)
        fish = sum(self._lots[lot][2] for lot in left_out)
        problem = (
            f"{fish:,.0f} fish may or may not meet {test.text}, since their {name} is blank or not known."
        )
        if seasons:
            problem += f" Going by like fish of the same days would leave out {seasons}."
        asked = ("unclassed", key, problem, log.place(rows, name))
        if seasons:
            choice = log.inquiry.ask(*asked, _BLANKS, fish=sum(left_out.values()))
        else:
            choice = log.inquiry.assume(*asked, {"share": _BLANKS["share"]} | _BLANKS, matters=fish > 0)
        if choice == "share":
            return
        if choice == "aside":
            log.set_aside(rows, f"has no {name}")
        if choice == "missing":
            self.hauls.lose([self._lots[lot][0] for lot in left_out], "its visit's catch is not known")
        verdict = MEETS if choice == "count" else FAILS
        for lot, (haul, known, count) in enumerate(self._lots):
            if known[position] == UNKNOWN:
                self._lots[lot] = haul, (*known[:position], verdict, *known[position + 1 :]), count
        self._take_samples()

    def _settle(self, lots: list[int], rows: Mask) -> None:
        """Fish that may or may not meet a condition, with no sample to tell by."""
        log = self.log
        blank = listed(
            test.text for test, verdicts in self.tests.items() if (verdicts[rows] == NO_SAMPLE).any()
        )
        fish = log.fish_in(rows)
        problem = (
            f"{fish:,.0f} fish may or may not meet {blank}: the cell is blank, and no like fish was classed "
            f"within {SAMPLE_DAYS} days ({listed(np.unique(log.days()[rows]), 4)})."
        )
        if seasons := self._seasons_at_stake({lot: self._lots[lot][2] for lot in lots}):
            problem += f" They are {seasons}."
        choices = {word: _BLANKS[word] for word in ("aside", "count", "missing")}
        asked = ("unclassed", "catch.unclassed", problem, log.place(rows), choices)
        choice = log.inquiry.ask(*asked, fish=fish) if seasons else log.inquiry.assume(*asked)
        if choice == "aside":
            log.set_aside(rows, _UNKNOWN)
        for haul, known, count in (self._lots[lot] for lot in lots if choice == "count"):
            self.fish[haul][self._group(known)] += count
        if choice == "missing":
            self.hauls.lose([self._lots[lot][0] for lot in lots], "its visit's catch is not known")
