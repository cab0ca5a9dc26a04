"""Covariates that a trial has of its own: how its marks differed from the unmarked fish of its stratum."""

import re
from collections import Counter
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recapture.arrays import Floats
from recapture.errors import InputError
from recapture.notices import caution
from recapture.season.data.releases import known
from recapture.season.data.season import spelling_of
from recapture.season.data.trapping import Trapping
from recapture.season.model.covariates import MOST_LEVELS, TERM
from recapture.season.model.flow import NO_READING, is_log_flow

NIGHT_TIMES_OUT, USUALLY_TIMES_OUT = 30, 3
_ORIGIN = re.compile("origin|rear|source|stock", re.IGNORECASE)
_WILD = re.compile(r"wild|natur|^(nor|w|n)$", re.IGNORECASE)
_HATCHERY = re.compile(r"hatch|^(hor|h)$", re.IGNORECASE)


def origin_design(trapping: Trapping, terms: tuple[str, ...], warnings: list[str]) -> dict[str, Floats]:
    """A slope for hatchery marks, which are seldom caught as wild ones are, unless `terms` has their column.

    Marks of mixed or unrecorded origin count as wild, lest a change in record-keeping rescale the run.
    """
    for name, values in trapping.releases.covariates.items():
        if values.dtype != object or not _ORIGIN.search(name):
            continue
        if any(spelling_of(_parsed(term)["column"], {name: values}) for term in terms):
            return {}
        hatchery = np.array([_is_only(_HATCHERY, _WILD, str(value)) for value in values], bool)
        if hatchery.any() and not hatchery.all():
            return {f"{name}=hatchery": 1.0 * hatchery}
        if hatchery.any():
            problem = (
                "Every trial used hatchery fish. They are often recaptured less readily than wild fish are "
                "caught, which would make the total too high."
            )
            warnings.append(caution("hatchery_marks", problem))
    return {}


def _is_only(kind: re.Pattern[str], other: re.Pattern[str], label: str) -> bool:
    return bool(kind.search(label.strip())) and not other.search(label.strip())


def belongs_to_trials(term: str, trapping: Trapping) -> bool:
    """Whether the trials have this term's column, and the strata do not."""
    column = _parsed(term)["column"]
    in_table = any(
        spelling_of(column, {**season.covariates, **season.unreadable}) for season in trapping.seasons
    )
    return not in_table and spelling_of(column, trapping.releases.covariates) is not None


def trial_design(
    terms: tuple[str, ...], of_strata: dict[str, Floats], trapping: Trapping, warnings: list[str]
) -> dict[str, Floats]:
    """One column for each slope, which is 0 for a trial that stands for the unmarked fish as it is.

    A trial with its own value of a term `of_strata`, such as its night's flow, departs by the difference.
    """
    columns: dict[str, Floats] = {}
    for name, usual in of_strata.items():
        parsed = _parsed(name)
        own = spelling_of(parsed["column"], trapping.releases.covariates)
        if own is not None and not parsed["squared"] and trapping.releases.covariates[own].dtype != object:
            values = _numbers(trapping.releases.covariates[own], parsed["function"])
            departures: Floats = values - usual[trapping.releases.position]
            read = known(trapping.joined(methodcaller("covariate", parsed["column"])))
            departures[~read[trapping.releases.position]] = np.nan
            if is_log_flow(name):
                departures[np.isin(trapping.releases.covariates[own], NO_READING)] = np.nan
                departures = _in_like_units(departures, own, trapping, warnings)
            columns[name] = np.nan_to_num(departures)
    for term in terms:
        parsed = _parsed(term)
        values = trapping.release_covariate(parsed["column"])
        if values.dtype == object or parsed["function"] == "factor":
            if parsed["function"] == "log" or parsed["squared"]:
                raise InputError(f"Cannot work out {term}: {parsed['column']} holds categories, not numbers.")
            columns |= _categories(parsed["column"], values)
            continue
        if parsed["function"] == "log" and (values <= 0).any():
            raise InputError(f"Cannot take log({parsed['column']}): it is 0 or less in some trials.")
        name = f"log({parsed['column']})" if parsed["function"] else parsed["column"]
        numbers = _numbers(values, parsed["function"])
        if len(np.unique(numbers[~np.isnan(numbers)])) < (3 if parsed["squared"] else 2):
            raise InputError(
                f"The covariate {name} changes too little for the effect of {term} to be estimated."
            )
        columns[name] = np.nan_to_num(numbers - np.nanmean(numbers))
        if parsed["squared"]:
            columns[f"{name}^2"] = columns[name] ** 2
    return columns


def _in_like_units(departures: Floats, column: str, trapping: Trapping, warnings: list[str]) -> Floats:
    """Without the departures in log flow that no night could have from its stratum."""
    site_of, kept = trapping.site_of[trapping.releases.position], abs(departures) < np.log(NIGHT_TIMES_OUT)
    for site in np.unique(site_of[~np.isnan(departures)]):
        if abs(np.nanmedian(departures[site_of == site])) > np.log(USUALLY_TIMES_OUT):
            kept &= site_of != site
            where = f" at {trapping.sites[site]}" if len(trapping.sites) > 1 else ""
            problem = f"The trials' own {column}{where} seems to be in other units, and is not used."
            warnings.append(caution("flow_unused", problem))
    return np.where(kept, departures, np.nan)


def _parsed(term: str) -> dict[str, str]:
    found = TERM.fullmatch(term)
    assert found is not None
    return found.groupdict("") | {"column": found["inner"] or found["name"]}


def _numbers(values: Floats, function: str) -> Floats:
    return np.log(np.where(values > 0, values, np.nan)) if function == "log" else values


def _categories(name: str, values: NDArray[Any]) -> dict[str, Floats]:
    """Unmarked fish are taken to be of the category named wild or natural, or else of the commonest."""
    texts = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    spellings = {text.casefold(): text for text in sorted(texts)}
    labels = np.where(known(values), [spellings[text.casefold()] for text in texts], "not given")
    counts = Counter(labels[known(values)].tolist())
    levels = np.unique(labels).tolist()
    if not 2 <= len(levels) <= MOST_LEVELS:
        raise InputError(f"The covariate {name} has {len(levels)} categories; it needs 2 to {MOST_LEVELS}.")
    baseline = min(counts, key=lambda level: (not _is_only(_WILD, _HATCHERY, level), -counts[level], level))
    return {f"{name}={level}": 1.0 * (labels == level) for level in levels if level != baseline}
