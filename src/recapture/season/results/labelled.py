"""A fit's draws as an xarray Dataset, and back."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import xarray

from recapture.arrays import Floats, Integers
from recapture.season.data.trapping import Trapping
from recapture.season.model.outline import Outline
from recapture.season.results.quantities import totals


def labelled(outline: Outline, draws: Mapping[str, Floats]) -> xarray.Dataset:
    """With several seasons, a stratum that a season lacks is NaN.

    Dated strata of several seasons are numbered by their place in the year, with their dates in `date`.
    """
    trapping, several = outline.trapping, len(outline.trapping.seasons) > 1
    column, coordinates = _columns(trapping)
    chains, count = draws["unmarked"].shape[:2]
    coordinates |= {"chain": np.arange(chains), "draw": np.arange(count)}
    is_regular = np.array_equal(column, np.tile(np.arange(column.max() + 1), len(trapping.seasons)))
    by_season = ("season",) * several
    if several:
        coordinates["season"] = (
            [season.name for season in trapping.seasons] if len(trapping.sites) == 1 else trapping.titles
        )

    def by_stratum(values: Floats, *axes: str, where: Any = slice(None)) -> tuple[tuple[str, ...], Floats]:
        shape = *values.shape[:-1], len(trapping.seasons), column.max() + 1
        if several and is_regular and isinstance(where, slice):
            # A view, since a programme's draws are most of its memory.
            values = values.reshape(shape)
        elif several or not isinstance(where, slice):
            grid = np.full(shape, np.nan, values.dtype)
            grid[..., trapping.season_of[where], column[where]] = values
            values = grid if several else grid[..., 0, :]
        return ("chain", "draw", *axes, *by_season, "stratum"), values

    variables: dict[str, Any] = {}
    sums = totals(outline, draws)
    for kind in ("unmarked", "population"):
        names = (outline.total_name(kind, season) for season in range(len(trapping.seasons)))
        stacked = np.stack([sums[name].draws for name in names], axis=-1)
        variables[f"total_{kind}"] = ("chain", "draw", *by_season), stacked if several else stacked[..., 0]
    for name, values in draws.items():
        if name == "marks":
            variables[name] = ("chain", "draw", *by_season), values if several else values[..., 0]
        elif name == "group_unmarked":
            variables[name], coordinates["group"] = by_stratum(values, "group"), list(outline.groups)
        elif name in ("trial_failure", "trial_chance"):
            variables[name] = ("chain", "draw", "trial"), values
            coordinates["trial"] = trapping.release_labels
        elif name == "travel":
            variables[name] = by_stratum(values.swapaxes(2, 3), "lag", where=trapping.trials)
            coordinates["lag"] = np.arange(values.shape[3])
        else:
            variables[name] = (("chain", "draw"), values) if values.ndim == 2 else by_stratum(values)
    return xarray.Dataset(variables, coordinates)


def unlabelled(name: str, variable: xarray.DataArray, trapping: Trapping) -> Floats:
    """One variable of `labelled`, as `Fit.draws` holds it."""
    values = variable.to_numpy()
    if name == "marks":
        return values.reshape(*values.shape[:2], -1)
    if "stratum" not in variable.dims:
        return values
    if "season" in variable.dims:
        values = values[..., trapping.season_of, _columns(trapping)[0]]
    if name == "travel":
        values = values[..., trapping.trials].swapaxes(2, 3)
    # In memory each quantity's draws lie together, since that is how they are read.
    return np.moveaxis(np.ascontiguousarray(np.moveaxis(values, (0, 1), (-2, -1))), (-2, -1), (0, 1))


def _columns(trapping: Trapping) -> tuple[Integers, dict[str, Any]]:
    """Where each stratum lies along the `stratum` dimension, and that dimension's coordinates."""
    strata = [stratum for season in trapping.seasons for stratum in season.strata]
    dated = isinstance(strata[0], date)
    if len(trapping.seasons) == 1:
        return np.arange(len(trapping)), {"stratum": pd.to_datetime(strata) if dated else strata}
    if dated:
        first_days = trapping.day[trapping.starts[:-1]]
        first_columns = np.floor((first_days - first_days.min()) / trapping.stratum_days + 1e-6).astype(int)
        column = np.arange(len(trapping)) + (first_columns - trapping.starts[:-1])[trapping.season_of]
        dates = np.full((len(trapping.seasons), column.max() + 1), np.datetime64("NaT", "ns"))
        dates[trapping.season_of, column] = strata
        return column, {"stratum": 1 + np.arange(column.max() + 1), "date": (("season", "stratum"), dates)}
    # Counting round from the earliest number puts week 53, which few seasons have, before week 1.
    numbers = np.unique(np.array(strata))
    numbers = np.roll(numbers, -numbers.tolist().index(strata[trapping.day.argmin()]))
    return pd.Index(numbers).get_indexer(pd.Index(strata)), {"stratum": numbers}
