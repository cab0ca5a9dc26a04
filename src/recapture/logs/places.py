"""Sites, and the traps side by side at one site."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from recapture.grammar import listed
from recapture.logs.conditions import FAILS, Condition, keep, named_in, site_key
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.logs.rows import combined
from recapture.logs.vocabulary import BOOKKEEPING, RELEASE_PLACE, is_one_of, visit_meaning
from recapture.notices import Setting, remedy
from recapture.season.table.vocabulary import speaks_of
from recapture.tables.content import NO, YES, is_surroundings
from recapture.tables.values import key_of

ELSEWHERE = "(elsewhere)"  # the site of a release that served none of those chosen

_MOST_OFFERED = 12


def place_of(log: Log, role: str) -> pd.Categorical:
    """Each row's site or trap, or '' where the log has no such column. A log of one place has no blanks."""
    if role not in log.roles:
        nowhere: pd.Index[Any] = pd.Index([""])
        return pd.Categorical.from_codes(np.zeros(len(log), dtype=np.int8), nowhere)
    codes = log.codes(log.roles[role])
    in_use = _places_in(log, role)
    only = next(iter(in_use)) if len(in_use) == 1 else ""
    merged, names = pd.factorize(
        np.array([site_key(code) or only for code in codes.categories], dtype=object)
    )
    return pd.Categorical.from_codes(merged.astype(codes.codes.dtype)[codes.codes], pd.Index(names))


def site_of(log: Log) -> pd.Categorical:
    """The site under which each row goes in the table."""
    return place_of(log, "site" if log.options.by_site else "no site")


def _places_in(log: Log, role: str) -> dict[str, str]:
    """The key and the name of each place in use."""
    codes = log.tally(log.roles[role]) if role in log.roles else {}
    return {site_key(code): code for code in codes if code}


def find_places(logs: Mapping[str, Log]) -> None:
    """Settle which columns name sites and traps, where their names do not."""
    visits = logs.get("visits")
    for log in logs.values():
        if "trap" in log.roles and "trap" not in log.named and _says_if_fished(log, log.roles["trap"]):
            del log.roles["trap"]
        is_loose = key_of(log.roles.get("trap", "")).endswith(("location", "position"))
        # Crews name one spot in many ways, so only two names on the same day show that there are two.
        if is_loose and "trap" not in log.named and not _on_one_day(log, log.roles["trap"]).any():
            del log.roles["trap"]
    if visits and "trap" not in visits.roles and "trap" not in visits.named:
        for name in [name for name in visits.others if _names_traps(visits, name, logs.get("catch"))][:1]:
            visits.roles["trap"] = name
    for role in ("site", "trap"):
        if visits and role in visits.roles:
            for log in logs.values():
                if role not in log.roles and role not in log.named and (twin := _twin(log, visits, role)):
                    log.roles[role] = twin
    if any(log.options.by_site for log in logs.values()):
        _require_sites(logs)


def _says_if_fished(log: Log, name: str) -> bool:
    codes = set(log.tally(name)) - {"", "1"}
    return bool(codes) and (codes <= YES | NO or any(visit_meaning(name, code) for code in codes))


def _require_sites(logs: Mapping[str, Log]) -> None:
    if not any(len(_places_in(log, "site")) > 1 for log in logs.values()):
        for log in (log for log in logs.values() if "trap" in log.roles):
            log.roles["site"] = log.roles.pop("trap")
    for name in logs.keys() & {"catch", "visits"}:
        logs[name].require("site")


def _on_one_day(log: Log, name: str) -> "pd.Series[bool]":
    """For each day, whether the column has several values on it."""
    rows = ~log.holds(name, "")
    return pd.Series(log.codes(name).codes[rows]).groupby(log.days()[rows]).nunique() > 1


def _names_traps(visits: Log, name: str, catch: Log | None) -> bool:
    """Whether each of a few codes has its own visit on most days."""
    if is_surroundings(name) or visits.variety(name) > _MOST_OFFERED:
        return False
    values = [code for code in visits.tally(name) if code]
    if visits.shape(name) not in ("codes", "whole", "numbers") or any(visit_meaning(name, v) for v in values):
        return False
    if speaks_of(rf"{BOOKKEEPING}|visit|shift|period|check|hours|hrs", name) and not (
        catch and catch.column(name)
    ):
        return False
    if {"am", "day", "morning"} & set(values):
        return False
    return len(values) > 1 and _on_one_day(visits, name).mean() >= 0.3


def _twin(log: Log, visits: Log, role: str) -> str | None:
    """The column that names the same places as the visits do."""
    places = set(_places_in(visits, role))
    for name in log.others if len(places) > 1 else ():
        if log.variety(name) <= len(places) + 1 and not speaks_of("release|rel|source", name):
            values = {site_key(code) for code in log.tally(name) if code}
            is_telling = key_of(name) == key_of(visits.roles[role]) or log.shape(name) == "codes"
            if is_telling and values and values <= places:
                return name
    return None


def choose_places(logs: Mapping[str, Log], where: dict[str, list[Condition]]) -> None:
    """Keep the places that the user chose, and ask about logs that still mix several."""
    for name, log in logs.items():
        own = [condition for condition in where[name] if condition.on_place(log)]
        where[name] = [condition for condition in where[name] if condition not in own]
        for condition in own:
            if (fails := condition.verdicts(log) == FAILS).any():
                log.elsewhere |= fails
                log.chosen_by.add("site" if condition.column_in(log) == log.roles.get("site") else "trap")
        keep(log, own, blank_fails=name not in ("catch", "recaptures"))
        for role in log.roles.keys() & {"site", "trap"}:
            log.heeded.add(log.roles[role])
            is_chosen = log.roles[role] in named_in(log, own)
            if name in ("catch", "visits") and (is_chosen or len(_places_in(log, role)) > 1):
                _ask_about_blanks(log, role)
    for log in logs.values():
        _ask_if_mixed(log, logs)
    _ask_if_different(logs)
    _ask_about_placeless_trials(logs, where)


def _ask_about_placeless_trials(logs: Mapping[str, Log], where: Mapping[str, list[Condition]]) -> None:
    """Where the catch is of one place among several, trials that name none may be of the others too."""
    releases = logs.get("releases")
    if not releases or releases.chosen_by or releases.options.by_site:
        return
    chosen_by = {role for name in logs.keys() & {"catch", "visits"} for role in logs[name].chosen_by}
    is_told = "site" in releases.roles or any(is_one_of(RELEASE_PLACE, name) for name in releases.others)
    is_picked = any(condition.log for condition in where["releases"])
    if "site" in chosen_by and not (is_told or is_picked):
        _ask_if_here(releases, "site", "These releases do not say which site they served.")
    back = logs.get("recaptures") or (releases if "recaptured" in releases.roles else None)
    if "trap" in chosen_by and back and "trap" not in {*back.roles, *releases.roles}:
        _ask_if_here(back, "trap", "These recaptures do not say which trap caught them.")


def _ask_if_here(log: Log, role: str, problem: str) -> None:
    choices = {"here": f"They are all of the chosen {role}"}
    column = Setting("column", f"{log.name}.{role}=NAME")
    hint = " If some are of another, they need a column that tells: " + column + "."
    log.inquiry.ask("which_site", key_for(log.name, role), problem, log.place(), choices, hint=hint)


def _ask_about_blanks(log: Log, role: str) -> None:
    name = log.roles[role]
    if (blank := log.used & log.holds(name, "")).any():
        choices = {"aside": "Set them aside"}
        if len(places := _places_in(log, role)) == 1:
            choices["keep"] = f"Count them at '{next(iter(places.values()))}'"
        problem = f"Rows with no {role}: {blank.sum():,}."
        hint = log.how_to_correct(blank, name)
        key = key_for(log.name, f"no {role}")
        place = log.place(blank, name)
        if (
            log.inquiry.ask("orphan_rows", key, problem, place, choices, fish=log.fish_in(blank), hint=hint)
            == "aside"
        ):
            log.set_aside(blank, f"has no {role}")


def _ask_if_mixed(log: Log, logs: Mapping[str, Log]) -> None:
    options = log.options
    for role in ("site", "trap"):
        places = _places_in(log, role)
        if len(places) < 2 or options.by_site:
            continue
        name = log.roles[role]
        if log.name != "gauge" and (options.mix_sites or (role == "trap" and not _needs_asking(log))):
            continue
        if any(key.startswith(role) and _is_asked(key, logs, role, places) for key in log.inquiry.questions):
            continue
        others = [
            remedy(f"Use only '{code}'", where=_choice(logs, log, role, code)) for code in places.values()
        ]
        others = others[:_MOST_OFFERED]
        if log.name != "gauge":
            others.append(remedy("Add them up, as traps side by side", mix_sites=True))
        if log.name != "gauge" and all(
            logs[each].roles.keys() & {"site", "trap"} for each in logs.keys() & {"catch", "visits"}
        ):
            others.append(remedy("Keep each as a site of its own", by_site=True))
        log.inquiry.ask(
            "several_sites",
            f"{role} {log.name}",
            f"This log mixes {listed(map(repr, places.values()), _MOST_OFFERED)}.",
            log.place(column=name),
            {},
            fish=log.fish_in(log.used),
            others=others,
        )


def _is_asked(key: str, logs: Mapping[str, Log], role: str, places: dict[str, str]) -> bool:
    return places.keys() <= _places_in(logs[key.split()[1]], role).keys()


def _choice(logs: Mapping[str, Log], log: Log, role: str, code: str) -> str:
    """A role stands for each log's own column."""
    if log.name == "gauge":
        return f"gauge.{log.roles[role]}={code}"
    names = {
        key_of(other.roles[role]) for other in logs.values() if role in other.roles and other.name != "gauge"
    }
    return f"{log.roles[role] if len(names) == 1 else role}={code}"


def _needs_asking(log: Log) -> bool:
    """CAMP's subsites are side by side. Other traps may be miles apart, if one site has several."""
    if key_of(log.roles["trap"]).startswith("subsite"):
        return False
    sites, traps = (place_of(log, role).codes[log.used] for role in ("site", "trap"))
    return bool(combined(sites, traps).max() > combined(sites).max())


def _ask_if_different(logs: Mapping[str, Log]) -> None:
    seen: dict[str, tuple[str, Log]] = {}
    for log in logs.values():
        places = _places_in(log, "site")
        if len(places) != 1 or log.name == "gauge" or log.options.mix_sites:
            continue
        site = next(iter(places.values()))
        other, first = seen.setdefault(key_of(log.roles["site"]), (site, log))
        if site_key(site) != site_key(other):
            log.inquiry.ask(
                "several_sites",
                key_for(log.name, "another site"),
                f"This log is of '{site}', but {first.sheets[0].source} is of '{other}'.",
                log.place(column=log.roles["site"]),
                {},
                others=[remedy("Take them for one place", mix_sites=True)],
            )
