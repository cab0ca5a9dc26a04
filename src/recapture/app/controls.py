"""The page's controls, made from the options that the library declares."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from recapture.errors import InputError
from recapture.options.chains import RESULTS
from recapture.options.fields import Declaration, Options, option
from recapture.options.fitting import FitOptions
from recapture.options.forecast import ForecastOptions
from recapture.options.records import RECORD_OPTIONS

# What a control holds: text as it was typed, a tick, or the items of a list.
Value = str | bool | tuple[str, ...]

OPTIONS: dict[str, type[Options]] = {"fit": FitOptions, "forecast": ForecastOptions, **RECORD_OPTIONS}
ANALYSES = {
    "fit": "The run past a trap",
    "forecast": "A forecast of the run",
    "closed": "A closed population",
    "removal": "Removal passes",
    "survival": "Survival",
    "escapement": "Escapement, from carcasses",
}
OF_SEASONS = ("fit", "forecast")
# The importer and the two-visit calculator have options with the same names as a fit's.
LOGS, VISITS = "logs.", "visits."
_LEFT_OUT = ("threads", "catches")
_TITLES = {
    "alone": "Use no other season or site",
    "as_of": "Forecast as of",
    "available": "Side study",
    "between": "Add up between",
    "burn_in": "Warm-up",
    "by": "Estimate for each",
    "capture": "Capture depends on",
    "clip_share": "Share clipped",
    "column": "Column",
    "decimal": "Decimal mark",
    "derive": "Sum or ratio",
    "draws": "Draws per chain",
    "drop_marks": "Drop trial",
    "known_p": "Known capture",
    "label": "Name of a group or site",
    "level": "Interval level",
    "marks_exposed": "Marks can pass while the trap is out",
    "min_length": "Least length",
    "periods": "Add up by",
    "sensitivity": "Check the priors",
    "starts_after": "Late group",
    "survival": "Survival depends on",
    "thin": "Thinning",
    "travel": "Travel time",
    "two_sites": "Fish are marked at another site",
    "logs.by": "Strata by",
    "logs.where": "Count only",
    "logs.start": "First day",
    "logs.end": "Last day",
    "visits.marked": "Marked on the first visit",
    "visits.caught": "Caught on the second visit",
    "visits.recaptured": "Recaptured",
    "visits.population": "Guess of the population",
    "visits.within": "Wanted precision",
    "visits.max_population": "Largest possible population",
}


@dataclass(frozen=True, kw_only=True)
class Heading(Options):
    title: str | None = option("text", "The report's title.", "The report")
    author: str | None = option("text", "The report's author.", "The report")


@dataclass(frozen=True, kw_only=True)
class PriorCheck(Options):
    sensitivity: bool = option("flag", "Fit again under narrower and wider priors.", RESULTS)


@dataclass(frozen=True)
class Control:
    """`name` is the page's name for `option`, which `owner` declares."""

    name: str
    option: str
    owner: type[Options]
    declared: Declaration
    default: object

    @property
    def title(self) -> str:
        return (
            _TITLES.get(self.name) or _TITLES.get(self.option) or self.option.replace("_", " ").capitalize()
        )

    @property
    def is_list(self) -> bool:
        return self.declared.kind in ("list", "each", "pairs")

    def refusal(self, value: Value) -> InputError | None:
        """Why the library would not take this value, whatever the data."""
        if self.option == "sites" and isinstance(value, tuple) and len(value) == 1:
            # The library would take it for the name of a file.
            return InputError("List two or more sites, or add a table of them as a file.")
        try:
            self.owner.of({self.option: value})
        except InputError as error:
            return error
        return None

    def value_of(self, given: str | bool) -> Value:
        """What was typed or ticked, with a list split into its items. Text that is refused is kept."""
        if isinstance(given, bool):
            return given
        if self.declared.kind in ("flag", "switch"):
            return {"yes": True, "no": False}.get(given, "")
        if not self.is_list:
            return given.strip()
        return self.items_in(part.strip() for part in given.split(";") if part.strip())

    def items_in(self, texts: Iterable[str]) -> tuple[str, ...]:
        given = tuple(texts)
        try:
            items = getattr(self.owner.of({self.option: given}), self.option)
        except InputError:
            return given
        return tuple(item if isinstance(item, str) else "=".join(item) for item in items)

    def text_of(self, value: Value) -> str:
        """The reverse of `value_of`."""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, tuple):
            return (", " if self.declared.kind == "list" else "; ").join(value)
        return value


def controls_of(owner: type[Options], prefix: str = "") -> dict[str, Control]:
    """An option that names a file has no control: the page reads only the files that it is handed."""
    return {
        prefix + entry.name: Control(prefix + entry.name, entry.name, owner, declared, entry.default)
        for entry in fields(owner)
        if (declared := entry.metadata["option"]).metavar != "FILE" and entry.name not in _LEFT_OUT
    }
