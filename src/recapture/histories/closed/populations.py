"""Splitting a file into lakes, years or reaches, and finding their sizes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recapture.arrays import Floats, Integers
from recapture.errors import InputError, unknown
from recapture.histories.covariates import find_covariate
from recapture.notices import Setting
from recapture.tables.values import as_text, key_of

_ENDING = "(name|id|code|no|number)?"
WATERS = re.compile(f"(lake|pond|waterbody|water|reservoir|stream|river|creek|population){_ENDING}")
REACHES = re.compile(f"(reach|site|section|station|unit|location|plot|sample){_ENDING}")
NO_FISH = {"nofish", "nofishcaught", "nofishcaptured", "nocatch", "nfc"}
SPECIES = re.compile(f"(species|spec|spp?|taxon|commonname){_ENDING}")
TIMES = re.compile(r"(sample|survey)?(year|yr|season|month|date)")
AGES = re.compile(r"age\w*|lifestage|stage|sizeclass|sex")
_SIZES = re.compile(
    r"(surface|wetted|reach|site|lake|pond|section)?area(m2|ha|km2|acres)?|hectares|acres"
    r"|(reach|site|section|station|stream|unit)length(m|km|ft)?"
)
MOST_POPULATIONS = 1000


@dataclass(frozen=True)
class Populations:
    """Each population has a capture probability of its own. A group, which is reported, sums one or more.

    Attributes
    ----------
    columns
        Those that tell the populations apart.
    place
        Of each population. Two species of one reach share a place, and so its size.
    """

    labels: tuple[str, ...] = ("all",)
    groups: tuple[str, ...] = ()
    group: tuple[int, ...] = (0,)
    by: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    place: tuple[int, ...] = (0,)

    def __len__(self) -> int:
        return len(self.labels)


def chosen_columns(by: Sequence[str], table: pd.DataFrame, source: str) -> list[str]:
    """The file's names for the columns asked for."""
    found = {name: find_covariate(table, name) for name in by if name.casefold() != "none"}
    for name, column in found.items():
        if column is None:
            raise InputError(unknown("column", name, table.columns).problem, source, kind="missing_column")
    return list(dict.fromkeys(map(str, found.values())))


def apart(asked: Sequence[str], by: Sequence[str], evident: Sequence[str]) -> list[str]:
    """The columns that tell populations apart. Only `none` makes two lakes one."""
    return list(dict.fromkeys([*by, *([] if "none" in asked else evident)]))


def varying(table: pd.DataFrame, *patterns: re.Pattern[str]) -> list[str]:
    """The columns with such names that hold more than one value."""
    named = [str(name) for name in table if any(pattern.fullmatch(key_of(str(name))) for pattern in patterns)]
    return [name for name in named if table[name].nunique() > 1]


def split(
    table: pd.DataFrame,
    columns: Sequence[str],
    by: Sequence[str],
    source: str,
    rows: Integers,
    each_row: bool = False,
) -> tuple[Populations, Integers]:
    """The populations that `columns` tell apart, grouped `by` some of them, and that of each row."""
    for name in columns:
        for row in rows[table[name].isna().to_numpy()][:1]:
            raise InputError(
                "This cell says which population the row is of. Fill it in.", source, int(row), name
            )
    population, labels = _labelled(table, columns)
    if each_row and len(labels) < len(table):
        is_shared = np.bincount(population)[population] > 1
        order = np.lexsort((rows, population))
        labels = [
            _with_row(labels[population[i]], rows[i]) if is_shared[i] else labels[population[i]]
            for i in order
        ]
        population = np.argsort(order)
    if len(labels) > MOST_POPULATIONS:
        raise InputError(
            f"There are {len(labels):,} populations, and the limit is {MOST_POPULATIONS:,}.", source
        )
    if len(labels) == 1 and not by:
        return Populations(), population
    firsts = table.iloc[np.unique(population, return_index=True)[1]]
    group, groups = _labelled(firsts, by) if by else (np.arange(len(labels)), labels)
    places = [name for name in columns if not any(kind.fullmatch(key_of(name)) for kind in (SPECIES, AGES))]
    place = _labelled(firsts, places)[0] if columns else np.arange(len(labels))
    found = Populations(
        tuple(labels),
        tuple(groups),
        tuple(map(int, group)),
        tuple(by or columns),
        tuple(columns),
        tuple(map(int, place)),
    )
    return found, population


def _with_row(label: str, row: int) -> str:
    return f"{label} (row {row})" if label else f"row {row}"


def _labelled(table: pd.DataFrame, columns: Sequence[str]) -> tuple[Integers, list[str]]:
    """Number the rows by their values, with 'reach 9' before 'reach 10'."""
    if not columns:
        return np.zeros(len(table), int), [""]
    which, values = pd.MultiIndex.from_frame(table[list(columns)]).factorize()
    labels = [":".join(map(as_text, row)) for row in values]
    order = sorted(
        range(len(labels)), key=lambda k: re.sub(r"\d+", lambda digits: digits[0].zfill(12), labels[k])
    )
    return np.argsort(order)[which], [labels[k] for k in order]


def sizes_of(
    populations: Populations, population: Integers, table: pd.DataFrame, asked: str | None
) -> tuple[str, Mapping[int, float]] | None:
    """The name of the areas or lengths, and each place's own: as a number, as NAME=SIZE, or from a column."""
    place = np.array(populations.place)
    names = [str(name) for name in table if _SIZES.fullmatch(key_of(str(name)))]
    names.sort(key=lambda name: "length" in key_of(name))
    if asked is not None and (column := find_covariate(table, asked)) is None:
        return "area", dict(zip(map(int, place), _typed_sizes(asked, populations), strict=True))
    for name in names if asked is None else [str(column)]:
        if pd.api.types.is_float_dtype(table[name]):
            sizes = table[name].groupby(place[population]).agg(["min", "max"])
            if len(sizes) == place.max() + 1 and ((sizes["min"] == sizes["max"]) & (sizes["min"] > 0)).all():
                return name, dict(enumerate(map(float, sizes["min"])))
        if asked is not None:
            raise InputError(f"For densities, '{name}' must hold one number above 0 for each population.")
    return None


def _typed_sizes(asked: str, populations: Populations) -> Floats:
    pairs = {name.strip(): size for name, _, size in (part.rpartition("=") for part in asked.split(","))}
    is_one = list(pairs) == [""] and "," not in asked and max(populations.place) == 0
    try:
        sizes = np.array([float(pairs["" if is_one else label]) for label in populations.labels])
    except (KeyError, ValueError):
        sizes = np.zeros(1)
    if not (np.isfinite(sizes) & (sizes > 0)).all():
        each = (
            "a number" if len(populations) == 1 else f"each population's, as in {populations.labels[0]}=2.5"
        )
        raise InputError(Setting("area") + f" takes the name of a column, or else {each}; not '{asked}'.")
    return sizes
