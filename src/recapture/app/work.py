"""The one state: files, and what was chosen for them. All that the page shows follows from it."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from recapture import kinds
from recapture.app.controls import LOGS, OF_SEASONS, OPTIONS, Control, Heading, PriorCheck, Value, controls_of
from recapture.app.uploads import (
    DATA,
    EXPORT,
    UNUSED,
    Origin,
    Upload,
    recognise,
    renewed,
    role_by_name,
    roles_for,
)
from recapture.errors import InputError, unknown
from recapture.options.chains import ChainOptions
from recapture.options.fields import Options
from recapture.options.fitting import FitOptions
from recapture.options.importing import ImportOptions
from recapture.options.reading import ReadOptions, SheetOptions
from recapture.options.results import Questions
from recapture.season.data.season import Season
from recapture.season.model.setup import in_season

BY_STRATUM = ("drop_marks", "drop_catch", "jump_after")
OF_STRATA = (*BY_STRATUM, "known_p")
GROUP, OTHER = "group", "ignore"
# The order of any other list matters, so it is changed only as a whole.
_SETS = (*BY_STRATUM, "covariate")
_ONE_FOR_EACH_KEY = ("answer", "column", "correct", "header_row", "known_p", "prior", "recode", "sheet")
_CATCH = ("unmarked", "caught")


class Change(NamedTuple):
    """A choice that can be taken back: a whole setting, or one `item` of it."""

    name: str
    item: str | None
    text: str


@dataclass(frozen=True)
class Work:
    """`settings` keeps what was typed, even if it is refused, or if this model or season cannot use it.

    `identity` stays the same through every change, and tells work on other files of the same name apart.
    `may_be_open` holds until the user says whether capture records are of a closed population.
    """

    files: tuple[Upload, ...]
    origin: Origin
    analysis: str
    settings: Mapping[str, Value] = field(default_factory=dict)
    identity: str = field(default_factory=lambda: secrets.token_hex(8))
    may_be_open: bool = False

    @staticmethod
    def of(paths: Sequence[Path]) -> Work:
        return Work(*recognise(paths)).with_values({})._doubted()

    def _doubted(self) -> Work:
        """For an analysis that was guessed. Records of individuals look alike, closed or open."""
        is_closed = self.origin == "table" and self.analysis == "closed"
        return replace(self, may_be_open=is_closed and kinds.kind_of(self.paths(DATA)[0]) is kinds.CLOSED)

    @property
    def name(self) -> str:
        chief = (file for file in self.files if file.role in (DATA, EXPORT, "catch"))
        return next(chief, self.files[0]).name

    @property
    def of_seasons(self) -> bool:
        return self.analysis in OF_SEASONS

    @property
    def subject(self) -> object:
        """Two results are estimates of the same thing only if this is the same."""
        return (
            self.identity,
            self.name,
            self.analysis,
            [self.settings.get(name) for name in ("site", "season", "sheet")],
        )

    @cached_property
    def controls(self) -> dict[str, Control]:
        if self.origin == "saved":
            found = {"level": replace(controls_of(ChainOptions)["level"], default=None)}
        else:
            found = controls_of(OPTIONS[self.analysis])
        if self.origin == "logs":
            found = controls_of(ImportOptions, LOGS) | found
        if self.of_seasons:
            found |= controls_of(Questions) | controls_of(PriorCheck)
        return found | controls_of(Heading)

    @cached_property
    def refusals(self) -> dict[str, InputError]:
        held = (name for name in self.settings if name in self.controls)
        return {name: error for name in held if (error := self.controls[name].refusal(self.settings[name]))}

    @property
    def changes(self) -> list[Change]:
        return list(self._changes())

    def _changes(self) -> Iterator[Change]:
        for name, control in self.controls.items():
            if (value := self.settings.get(name)) is None or name == "seed":
                continue
            if isinstance(value, tuple) and _is_set(control):
                yield from (Change(name, item, f"{control.title} {item}") for item in value)
            elif control.declared.kind == "flag":
                yield Change(name, None, control.title)
            else:
                yield Change(name, None, f"{control.title}: {control.text_of(value)}")

    def items(self, name: str) -> tuple[str, ...]:
        value = self.settings.get(name)
        return value if isinstance(value, tuple) else ()

    def keywords(self, owner: type[Options], prefix: str = "") -> dict[str, Any]:
        """The settings that are options of this kind."""
        names = (prefix + entry.name for entry in fields(owner))
        held = (name for name in names if name in self.settings and name in self.controls)
        return {name.removeprefix(prefix): self.settings[name] for name in held}

    def paths(self, role: str) -> list[Path]:
        return [file.path for file in self.files if file.role == role]

    def control(self, name: str) -> Control:
        if name not in self.controls:
            raise unknown("option", name, self.controls)
        return self.controls[name]

    def with_values(self, values: Mapping[str, Value]) -> Work:
        settings = dict(self.settings)
        if any(name in values and values[name] != settings.get(name, "") for name in ("sheet", "header_row")):
            settings |= {"column": (), "groups": ()}  # They name the columns of another table.
        if values.get("sheet", settings.get("sheet", "")) != settings.get("sheet", ""):
            settings |= dict.fromkeys(("header_row", "site", "season", *OF_STRATA), "")
        for name, value in values.items():
            control = self.control(name)
            is_default = value is control.default or value == str(control.default)
            settings[name] = "" if is_default else value
        settings = {name: value for name, value in settings.items() if value not in ("", ())}
        if "seed" in self.controls:
            settings.setdefault("seed", str(ChainOptions().seeded().seed))
        return replace(self, settings=settings)

    def pinned(self, seasons: Sequence[Season]) -> Work:
        """With each stratum under its site's and season's name, so that it stays when another is chosen."""
        chosen = FitOptions.of({name: self.settings.get(name) for name in ("season", "site")})
        names = [season.name for season in seasons if chosen.site in (None, season.site)]
        if self.analysis == "forecast" and chosen.season is None and len(set(names)) > 1:
            chosen = replace(chosen, season=str(names[-1]))

        def pin(item: str) -> str:
            label, equals, rest = item.partition("=")
            is_unclear = ":" in label and not seasons  # Only the table can tell a site from a season.
            return item if is_unclear else in_season(label, chosen, seasons) + equals + rest

        named = (name for name in OF_STRATA if self.items(name))
        pinned = {name: tuple(dict.fromkeys(map(pin, self.items(name)))) for name in named}
        return replace(self, settings={**self.settings, **pinned})

    def with_typed(self, name: str, given: str | bool) -> Work:
        return self.with_values({name: self.control(name).value_of(given)})

    def with_item(self, name: str, item: str, wanted: bool) -> Work:
        """Add an item to a list, or take it out."""
        control = self.control(name)
        others = [other for other in self.items(name) if other != item]
        if not wanted:
            return self.with_values({name: tuple(others)})
        added = control.items_in([item])
        kept = (other for other in others if not any(_clash(control, other, new) for new in added))
        return self.with_values({name: (*kept, *added)})

    def with_remedy(self, settings: Iterable[tuple[str, str | bool]]) -> Work:
        work = self
        for name, value in settings:
            adds = _is_set(self.control(name))
            work = work.with_item(name, str(value), True) if adds else work.with_typed(name, value)
        return work

    def with_column(self, column: str, role: str) -> Work:
        """Say what a column holds. Any other column that had this role gives it up."""
        mapped = [item for item in self.items("column") if item.partition("=")[2] != column]
        groups = [group for group in self.items("groups") if group != column]
        if role in (GROUP, *_CATCH):
            mapped = [item for item in mapped if item.partition("=")[0] not in _CATCH]
            groups = [*groups, column] if role == GROUP else []
        work = self.with_values({"column": tuple(mapped), "groups": tuple(groups)})
        return work if role == GROUP else work.with_item("column", f"{role}={column}", True)

    def with_analysis(self, analysis: str) -> Work:
        """Other kinds of analysis mean other things by the same options, so those are left behind."""
        if analysis == "import":
            logs = (replace(file, role=role_by_name(file.path, "logs", "fit")) for file in self.files)
            return Work(tuple(logs), "logs", "fit", {}, self.identity).with_values({})
        if analysis not in OPTIONS or self.origin == "saved":
            raise unknown("analysis", analysis, OPTIONS)
        if self.of_seasons and analysis in OF_SEASONS:
            return replace(self, analysis=analysis)
        roles = roles_for("table", analysis)

        def named(file: Upload) -> Upload:
            return replace(file, role=role_by_name(file.path, "table", analysis))

        others = (file for file in self.files if file.name != self.name)
        files = (
            *(replace(file, role=DATA) for file in self.files if file.name == self.name),
            *(file if file.role in roles and file.role != UNUSED else named(file) for file in others),
        )
        kept = self.keywords(SheetOptions) | self.keywords(ChainOptions) | self.keywords(Heading)
        kept.pop("column", None)
        work = Work(files, "table", analysis, kept, self.identity)
        # "These are not a trap's logs" does not say what they are.
        return work._doubted() if self.origin == "logs" else work

    def with_role(self, name: str, role: str) -> Work:
        """Say what a file holds. Only a log can be in several files."""
        if role not in roles_for(self.origin, self.analysis):
            raise unknown("kind of file", role, roles_for(self.origin, self.analysis))

        def changed(file: Upload) -> Upload:
            is_displaced = file.role == role and self.origin != "logs"
            return replace(file, role=role if file.name == name else UNUSED if is_displaced else file.role)

        return replace(self, files=tuple(map(changed, self.files)))

    def with_files(self, paths: Sequence[Path]) -> Work:
        """With new copies of some of its files, and with further files."""
        work = replace(self, files=renewed(self.files, paths))
        for path in (path for path in paths if path not in (file.path for file in work.files)):
            work = replace(work, files=(*work.files, Upload(path, UNUSED)))
            work = work.with_role(path.name, role_by_name(path, self.origin, self.analysis))
        return work

    def is_continued_by(self, paths: Sequence[Path]) -> bool:
        """Whether files are new copies of these, or plainly ones that they lack."""
        names = {file.name for file in self.files}
        copies = names & {path.name for path in paths}
        # Another river's logs often have the same names, and must not be mixed with what is left of these.
        if self.origin == "saved" or 1 < len(copies) < len(names):
            return False
        return all(path.name in copies or self._lacks(path) for path in paths)

    def _lacks(self, path: Path) -> bool:
        role = role_by_name(path, self.origin, self.analysis)
        if role in (UNUSED, EXPORT) or self.paths(role):
            return False
        if self.paths(EXPORT) and role not in ("gauge", "length_at_date", "answers"):
            return False
        return kinds.kind_of(path) not in (kinds.SEASON, kinds.DETECTIONS, kinds.SURVIVAL)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of the analysis."""
        return self.keywords(ChainOptions if self.origin == "saved" else OPTIONS[self.analysis])

    @property
    def reading_key(self) -> object:
        """All that decides how the files are read."""
        return self.files, self.of_seasons, self.keywords(ReadOptions), self.keywords(ImportOptions, LOGS)


def _is_set(control: Control) -> bool:
    return control.name in _SETS or control.declared.kind in ("each", "pairs")


def _clash(control: Control, old: str, new: str) -> bool:
    """Whether a new item takes the place of an old one."""
    if control.option in _ONE_FOR_EACH_KEY:
        key = new.partition("=")[0]
        return old == new or (old.partition("=")[0] == key and key.rpartition(".")[2] != OTHER)
    return old == new or (control.name == "covariate" and "none" in (old, new))
