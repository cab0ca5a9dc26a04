"""Which column of a season table is which, as far as names and the user's own words tell."""

import re
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches

from recapture.errors import InputError, unknown
from recapture.grammar import listed
from recapture.notices import Remedy, caution, remedy
from recapture.options.reading import ReadOptions
from recapture.season.data.labels import rejoined
from recapture.season.table.asking import ignore, read_as
from recapture.season.table.columns import Columns
from recapture.season.table.names import (
    ALIASES,
    CATCHES,
    EFFORT_FORMS,
    ENDS,
    FIRST_DAYS,
    FISH,
    LAG,
    LAST_DAYS,
    LATE_LAG,
    NAMES,
    ODD_LAG,
    RELEASED,
    ROLES,
    STRATA,
    clip_key,
)
from recapture.tables.content import is_percent
from recapture.tables.questions import Unanswered
from recapture.tables.sheet import Sheet
from recapture.tables.values import date_readings, is_missing, key_of

_MOST_OFFERED = 6


class NamedColumns(Columns):
    """The columns that their names identify, found as far as the first `problem`."""

    def __init__(
        self, sheet: Sheet, options: ReadOptions, imported_groups: tuple[str, ...], has_trial_log: bool
    ) -> None:
        self.has_trial_log = has_trial_log
        super().__init__(sheet, options, imported_groups)
        self.problem: InputError | None = None
        try:
            self._map()
            self._find_roles()
            self._find_stratum()
            self._find_dates()
            self._find_lags()
            self._find_catch()
            self._check()
        except InputError as error:
            self.problem = error

    def _note(self, kind: str, problem: str, *remedies: Remedy) -> None:
        self.notes.append(caution(kind, problem, *remedies))

    def _map(self) -> None:
        """Take in what the user said, and keep the ignored columns out of the search."""
        sheet = self.sheet
        pairs = [(ours, yours) for ours, yours in sheet.options.column if key_of(ours) != "ignore"]
        self.ignored = {
            sheet.named(yours) for ours, yours in sheet.options.column if key_of(ours) == "ignore"
        }
        searched = {name: cells for name, cells in sheet.columns.items() if name not in self.ignored}
        self._searched = replace(sheet, columns=searched, options=replace(sheet.options, column=tuple(pairs)))
        for ours, yours in pairs:
            key = key_of(ours)
            is_role = key in map(key_of, ROLES) or clip_key(ours) or re.fullmatch(r"lag\d+", key)
            if not is_role and (key in NAMES or get_close_matches(key, ROLES, cutoff=0.8)):
                raise unknown("role for a column called", ours, ROLES)
            if yours.casefold() not in ("", "none"):
                self.mapped[ours] = self._searched.named(yours)
        self.refused = {key_of(ours) for ours, _ in pairs if ours not in self.mapped}

    def _find(self, role: str, *aliases: str) -> str | None:
        try:
            return self._searched.find(role, *aliases)
        except InputError:
            found = [name for key in (role, *aliases) for name in self._searched.matches(key)]
            counts = [name for name in found if not is_percent(name)]
            if role in ("marked", "recaptured", "unmarked") and len(counts) == 1:
                return counts[0]
            answers = [read_as(f"It is '{name}'", role, name) for name in found]
            if role == "unmarked":
                answers.insert(0, _as_groups("They are groups that share the trap", found))
            self.ask(
                "ambiguous_column", f"{listed(map(repr, found))} could each be '{role}'.", None, *answers
            )
            self.ignored |= set(found[1:])
            return found[0]

    def _find_roles(self) -> None:
        sought = dict(ALIASES)
        if self.options.groups or self.is_stated("caught"):
            del sought["unmarked"]
        for ours, name in self.mapped.items():
            if forms := [form for form in EFFORT_FORMS if key_of(form) == key_of(ours)]:
                self.roles["effort"] = name
                self.effort_as = forms[0]
                sought.pop("effort", None)
            elif key_of(ours) == "markslost":
                self.roles["marks_lost"] = name
        groups = set(map(key_of, self.options.groups))
        for role, aliases in sought.items():
            found = self._find(role, *aliases)
            if found and role in ("site", "days") and not any(self.sheet.text(found)):
                continue
            if found and not (role == "unassigned" and key_of(found) in groups):
                self.roles[role] = found

    def _find_stratum(self) -> None:
        sheet = self._searched
        stated = sheet.find("stratum")
        free = self.free()
        found = [name for key in STRATA for name in sheet.matches(key) if free.get(name) == name]
        found += [
            name for key in FIRST_DAYS for name in sheet.matches(key) if not found and self._holds_dates(name)
        ]
        if not (found := [stated] if stated else found):
            return
        distinct = [name for name in found if self.tell_rows_apart(name)]
        self.roles["stratum"] = name = (distinct or found)[0]
        if others := [other for other in found if other != name and key_of(other) not in ENDS]:
            other = read_as("Use another column", "stratum", others[0])
            self._note("stratum_column", f"The strata are read from '{name}'.", other)
        if not distinct and "season" not in self.roles and (year := sheet.find("season", "year", "yr")):
            self.roles["season"] = year
            if {"1", "52"} <= set(sheet.text(name)):
                problem = f"A run may cross New Year here, so '{year}' may not be its season."
                answers = read_as("It is the season", "season", year), remedy("If not, add a column 'season'")
                self.ask("year_or_season", problem, year, *answers)

    def _holds_dates(self, name: str) -> bool:
        cells = {cell for cell in self.sheet.columns[name] if not is_missing(cell)}
        return bool(cells) and all(map(date_readings, cells))

    def _find_dates(self) -> None:
        """The columns of each stratum's first and last dates, where the table has both."""
        stratum = self.roles.get("stratum")
        free = {name: key_of(ours) for name, ours in self.free().items()}
        ends = [name for name, key in free.items() if key in ENDS and self._holds_dates(name)]
        starts = [
            name for name, key in free.items() if key in (*FIRST_DAYS, "date") and self._holds_dates(name)
        ]
        if not stratum or "end" in self.refused:
            return
        if key_of(stratum) in LAST_DAYS and starts:
            self.roles |= {"stratum": starts[0], "end": stratum}
        elif ends and self._holds_dates(stratum):
            self.roles["end"] = ends[0]
        elif ends and starts:
            self.roles |= {"start": starts[0], "end": ends[0]}

    def _find_lags(self) -> None:
        families: dict[str, dict[int, str]] = {}
        for name, ours in self.free().items():
            if found := LAG.fullmatch(key_of(ours)):
                family = families.setdefault(found[1], {})
                if family.setdefault(int(found[2]), name) != name and found[1] == "lag":
                    raise self.sheet.error(f"Two columns hold lag {found[2]}. Remove one.", column=name)
        lags = families.get("lag") or next((family for family in families.values() if 0 in family), {})
        if absent := [f"lag{lag}" for lag in range(max(lags, default=0)) if lag not in lags]:
            raise self.sheet.error(f"There is no column for {listed(absent)}. Add it, with 0 for no fish.")
        self.lags = [lags[lag] for lag in range(len(lags))]

    def unused_counts(self, suspect: Callable[[str], object]) -> list[str]:
        """The names are tested first, since reading a column's cells is slow."""
        unused = (name for name, ours in self.free().items() if ours == name and suspect(key_of(name)))
        return [name for name in unused if self.holds_counts(name)]

    def _find_catch(self) -> None:
        clips = [(key, name) for name, ours in self.free().items() if (key := clip_key(ours))]
        groups = self.options.groups
        if not (groups or self.is_stated("caught") or "unmarked" in self.roles):
            groups = self.imported_groups
        if groups:
            found = [
                (clip_key(group) or group, self._group(group))
                for group in rejoined(groups, self.sheet.columns)
            ]
        elif self.is_stated("caught"):
            found = [("caught", self._searched.require("caught"))]
        elif "unmarked" in self.roles:
            found = [("unmarked", self.roles["unmarked"])]
            self._note_clips_beside(self.roles["unmarked"], clips)
        else:
            found = clips
            taken = [name for _, name in clips]
            if clips and (others := [name for name in self.unused_counts(FISH.search) if name not in taken]):
                more = _as_groups("Count those fish too", taken + others)
                self._note("fish_left_out", f"The catch leaves out {listed(map(repr, others))}.", more)
        self.catch = dict(found)
        if len(self.catch) < len(found):
            raise self.sheet.error(
                f"A group is there twice among {listed(name for _, name in found)}. Keep one."
            )
        for key in filter(clip_key, self.catch):
            other = key.removeprefix("un") if key.startswith("un") else f"un{key}"
            if other not in self.catch:
                problem = f"'{key}' needs a column '{other}' beside it. Add that, or rename one."
                raise self.sheet.error(problem, column=self.catch[key])

    def _note_clips_beside(self, unmarked: str, clips: list[tuple[str, str]]) -> None:
        if names := [name for _, name in clips]:
            use = _as_groups("Use them instead", names)
            if [key for key, _ in clips] == ["clipped"]:
                use = remedy("Use both", column=f"unclipped={unmarked}", clip_share=None)
            self._note("clips_left_out", f"The catch is '{unmarked}', without {listed(names)}.", use)

    def _group(self, group: str) -> str:
        """An exact name comes first, since groups may differ only in brackets."""
        is_exact = group in self.sheet.columns and group not in self.mapped
        return group if is_exact else self._searched.find(group) or self.sheet.named(group)

    def _check(self) -> None:
        sheet = self.sheet
        has_returns = "recaptured" in self.roles or bool(self.lags)
        if not self.has_trial_log or has_returns or "marked" in self.roles:
            if "marked" in self.roles:
                self._ask_about_released()
            self._ask_about_stray_lags()
            if "marked" not in self.roles or not has_returns:
                raise self._lacking(has_returns)
        if not self.catch:
            self._ask_for_catch()
        if "stratum" not in self.roles:
            if self.covariates and self.catch and sheet.grid.form != "winbugs":
                raise sheet.lacks("stratum")
            self._note("no_strata", "There is no 'stratum' column, so the rows are numbered from 1.")
        for name in self.used:
            if self.used.count(name) > 1:
                raise sheet.error("This column is given two roles. Give it one.", column=name)

    def _lacking(self, has_returns: bool) -> InputError:
        """Ask at once for each count that has no known name, if there are columns enough to hold them."""
        has_catch = self.catch or any(key_of(name) in CATCHES for name in self.free())
        found = {"marked": "marked" in self.roles, "recaptured": has_returns, "unmarked": has_catch}
        roles = [role for role, is_found in found.items() if not is_found]
        counts = self.unused_counts(lambda key: key not in (*CATCHES, *STRATA))
        lack = self.sheet.lacks(roles[0])
        if not len(roles) <= len(counts) <= _MOST_OFFERED:
            return lack
        if has_catch and not self.catch:
            self._ask_for_catch()
        for role in roles:
            answers = [read_as(f"The {role} fish are in '{name}'", role, name) for name in counts]
            self.ask(
                "missing_column", f"No column is called '{role}'.", None, *answers, *lack.notice.remedies
            )
        return Unanswered(self.questions)

    def _ask_about_released(self) -> None:
        marked = self.roles["marked"]
        for name in () if marked in self.mapped.values() else self.free():
            if key_of(name) in RELEASED and self.sheet.text(name) != self.sheet.text(marked):
                problem = (
                    f"'{marked}' and '{name}' differ. A trial counts the marked fish that were let go alive."
                )
                answers = [read_as(f"They are in '{each}'", "marked", each) for each in (name, marked)]
                self.ask("marked_or_released", problem, name, *answers)

    def _ask_about_stray_lags(self) -> None:
        """Recaptures in a column such as 'lag 3 or more' would be lost, and the run would be too high."""
        lag = len(self.lags)
        strays = self.unused_counts(lambda key: ODD_LAG.match(key) or (lag and LATE_LAG.fullmatch(key)))
        for offset, name in enumerate(strays):
            problem = f"'{name}' looks like recaptures at a lag, but is not named as one."
            answer = read_as(f"It holds lag {lag + offset}, with any later ones", f"lag{lag + offset}", name)
            self.ask("stray_lag", problem, name, answer, ignore(name))

    def _ask_for_catch(self) -> None:
        free = self.free()
        # Beside 'a' and 'b', the name 'c' is not short for catch.
        catches = set(CATCHES) - ({"c"} if "b" in map(key_of, free) else set())
        if name := next((name for name in free if key_of(name) in catches), None):
            self.ask(
                "catch_unclear",
                f"'{name}' may or may not include the recaptured fish.",
                name,
                read_as("It counts unmarked fish only", "unmarked", name),
                read_as("It includes recaptures, which are to be taken off", "caught", name),
            )
            self.catch = {"unmarked": name}  # Either way, the other columns can be judged against it.
            return
        counts = self.unused_counts(lambda key: True)
        one = [read_as(f"The catch is '{name}' alone", "unmarked", name) for name in counts[:_MOST_OFFERED]]
        if len(counts) + ("unassigned" in self.roles) < 2:
            lack = self.sheet.lacks("unmarked").notice
            raise self.sheet.error(lack.problem, remedies=[*one, *lack.remedies], kind=lack.kind)
        groups = _as_groups(f"{listed(map(repr, counts))} are groups that share the trap", counts)
        self.ask("catch_unclear", "No column is called 'unmarked'.", None, groups, *one)


def _as_groups(action: str, names: list[str]) -> Remedy:
    return remedy(action, groups=",".join(names))
