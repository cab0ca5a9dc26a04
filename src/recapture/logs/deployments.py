"""A row of the visits may be a whole deployment, from set to pull, with the trap emptied in between."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from recapture.arrays import Floats
from recapture.grammar import number_of
from recapture.logs.hauls import Hauls
from recapture.logs.rows import Mask, combined, first_rows
from recapture.logs.visits import LONGEST_SET, Visit


class Deployments:
    """`checks` holds, for each such row, the days between set and pull that have a catch, and their hauls."""

    def __init__(self, hauls: Hauls) -> None:
        self.hauls = hauls
        self.checks: dict[int, dict[date, int]] = {}
        log, catch = hauls.log, hauls.catch
        self._sets = log.days("set_date")
        if "set_date" not in log.roles:
            return
        orphans = np.flatnonzero(catch.used & ~np.isin(hauls.of_catch, hauls.of_visit[hauls.rows]))
        for row in orphans[first_rows(combined(hauls.of_catch[orphans]))]:
            day = catch.days()[row]
            is_here = hauls.places[: len(log)] == hauls.places[len(log) + row]
            for visit in np.flatnonzero(hauls.rows & is_here & (self._sets < day) & (day < log.days())):
                self.checks.setdefault(int(visit), {})[day.item()] = int(hauls.of_catch[row])

    @property
    def rows(self) -> Mask:
        return np.isin(np.arange(len(self.hauls.log)), list(self.checks))

    def fish(self) -> Floats:
        """The fish of each row of the visits, those of its checks included."""
        by_haul = self.hauls.fish()
        fish = by_haul[self.hauls.of_visit]
        for row, checks in self.checks.items():
            fish[row] += by_haul[list(checks.values())].sum()
        return fish

    def split(self, visits: list[Visit]) -> None:
        """Give each check its part of the time, and leave each deployment the part after its last."""
        deployments = [visit for visit in visits if visit.length and visit.row in self.checks]
        for visit in deployments:
            self._split(visit)
        if rows := [visit.row for visit in deployments]:
            statement = (
                f"The catch has days between the set and the pull of {number_of(len(rows), 'row')}. The trap "
                "is taken to have fished throughout, and to have been emptied on each of those days."
            )
            self.hauls.log.inquiry.decide("nights", statement, self.hauls.log.place(rows))

    def _split(self, visit: Visit) -> None:
        checks = self.checks[visit.row]
        emptied: date = self._sets[visit.row].item()
        nightly = visit.days / (visit.day - emptied).days
        for day in [*sorted(checks), visit.day]:
            nights = (day - emptied).days
            # No catch waits so long. These are empty visits, which may be asked about.
            if nights > LONGEST_SET:
                for back in range(1, nights):
                    self.hauls.add(replace(visit, day=day - timedelta(back), length=1, days=nightly))
                nights = 1
            if day in checks:
                self.hauls.add(replace(visit, day=day, length=nights, days=nights * nightly), checks[day])
            else:
                visit.length, visit.days = nights, nights * nightly
            emptied = day
