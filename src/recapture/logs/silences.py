"""Stretches in which the visits go on, but the catch log has no rows."""

from collections import defaultdict
from datetime import date
from itertools import groupby

import numpy as np

from recapture.arrays import Floats
from recapture.grammar import number_of
from recapture.logs.hauls import Hauls
from recapture.logs.inquiry import key_for
from recapture.logs.places import place_of
from recapture.logs.rows import Mask
from recapture.logs.visits import SEASON_BREAK
from recapture.season.table.evidence import STEADY_CATCH

_SHORT_RUN, _RUN, _LONG_RUN = 3, 5, 20  # days of visits with no rows


def ask_about_silent_traps(hauls: Hauls) -> None:
    """Where only the catch names the traps, one whose rows stop for a while may have been out."""
    catch = hauls.catch
    assert catch.fish is not None
    role = "trap" if "trap" in catch.roles else "site"
    if role not in catch.roles or catch.options.by_site or hauls.log.roles.keys() & {"trap", role}:
        return
    traps = place_of(catch, role)
    present = np.unique(traps.codes[catch.used])
    numbers = [haul for haul, visits in hauls.visits.items() if any(visit.length for visit in visits)]
    numbers.sort(key=lambda haul: hauls.visits[haul][0].day)
    days = [hauls.visits[haul][0].day for haul in numbers]
    written = np.bincount(hauls.of_catch, minlength=hauls.size)[numbers] > 0
    out = np.zeros(len(numbers))
    is_even = all(hauls.visits[haul][0].gear == 1 for haul in numbers)
    for trap in present if len(present) > 1 and is_even else ():
        own = traps.codes == trap
        has_rows = np.bincount(hauls.of_catch[own], minlength=hauls.size)[numbers] > 0
        caught = np.bincount(hauls.of_catch[own], np.nan_to_num(catch.fish[own]), hauls.size)[numbers]
        for run in _silences(days, has_rows | ~written, caught.astype(float)):
            name, first, last = traps.categories[trap], days[run[0]], days[run[-1]]
            choice = catch.inquiry.ask(
                "catch_stops",
                key_for("catch", "no rows", name, first),
                f"The {role} '{name}' has no rows from {first} to {last}, though another has.",
                catch.place(column=catch.roles[role]),
                {"out": "Take it as not fishing", "zero": "Take it that it caught nothing"},
            )
            out[run] += choice == "out"
    for haul, traps_out in zip(numbers, out, strict=True):
        for visit in hauls.visits[haul] if traps_out else ():
            visit.gear *= 1 - traps_out / len(present)


def ask_about_silences(hauls: Hauls) -> None:
    """Ask where the visits go on but the catch log has no rows, and zeros are hard to believe."""
    written = np.bincount(hauls.of_catch[~hauls.catch.elsewhere], minlength=hauls.size) > 0
    fish = hauls.fish()
    by_trap: dict[tuple[str, object], dict[date, list[int]]] = defaultdict(lambda: defaultdict(list))
    for haul, visits in hauls.visits.items():
        if any(visit.length for visit in visits):
            first = visits[0]
            by_trap[first.site, first.trap if hauls.knows_traps else None][first.day].append(haul)
    for (site, _), by_day in by_trap.items():
        days = sorted(by_day)
        has_rows = np.array([any(written[haul] for haul in by_day[day]) for day in days])
        caught = np.array([sum(fish[haul] for haul in by_day[day]) for day in days])
        for run in _silences(days, has_rows, caught):
            inside = [days[place] for place in run if hauls.span[0] <= days[place] <= hauls.span[1]]
            if inside:
                _ask_about_silence(hauls, site, inside, [haul for day in inside for haul in by_day[day]])


def _ask_about_silence(hauls: Hauls, site: str, days: list[date], numbers: list[int]) -> None:
    choice = hauls.log.inquiry.ask(
        "catch_stops",
        key_for("catch", "no rows", *filter(None, [site]), days[0]),
        f"The catch log has no rows from {days[0]} to {days[-1]}, though the trap was visited on "
        f"{number_of(len(days), 'day')}.",
        hauls.catch.place(),
        {"missing": "Take that catch as not known", "zero": "Take it that nothing was caught"},
    )
    if choice == "missing":
        hauls.lose(numbers, "")


def _silences(days: list[date], has_rows: Mask, caught: Floats) -> list[list[int]]:
    """The runs of visits with no rows that stand out from the rest of the log."""
    seasons = np.cumsum([0, *(np.diff([day.toordinal() for day in days]) > SEASON_BREAK / 3)])
    suspect = []
    for (is_written, season), places in groupby(
        range(len(days)), lambda place: (has_rows[place], seasons[place])
    ):
        run = list(places)
        if is_written or len(run) < _SHORT_RUN:
            continue
        same = np.flatnonzero(seasons == season)
        sides = [same[same < run[0]][-_SHORT_RUN:], same[same > run[-1]][:_SHORT_RUN]]
        levels = [float(np.median(caught[side])) for side in sides if len(side)]
        elsewhere = np.delete(has_rows, run)
        is_rare = elsewhere.size > 0 and elsewhere.mean() >= 0.9
        writes_zeros = bool((has_rows & (caught == 0)).any())
        if not levels:
            stands_out = len(run) >= _RUN
        elif len(levels) == 2:
            stands_out = min(levels) >= STEADY_CATCH or (len(run) >= _RUN and max(levels) >= 4 * STEADY_CATCH)
        else:
            stands_out = levels[0] >= STEADY_CATCH * (1 if len(run) >= _RUN else 4)
        if stands_out or (is_rare and len(run) >= (_RUN if writes_zeros else _LONG_RUN)):
            suspect.append(run)
    return suspect
