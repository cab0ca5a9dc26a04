"""Brood years as ages: this year's yearlings run like last year's yearlings, not as they did as fry."""

from dataclasses import replace

import numpy as np

from recapture.arrays import Floats
from recapture.errors import InputError
from recapture.notices import remedy
from recapture.season.answers.broods import season_years
from recapture.season.data.season import Season
from recapture.season.data.trapping import Trapping
from recapture.season.data.years import year_in

_BY_STAGE = remedy("Name the groups by run or life stage")


def by_age(table: tuple[Season, ...], forecast: Season) -> tuple[Season, ...]:
    """With each brood's catch under the name of the brood that has that age in the season to `forecast`.

    Ages that were never caught are left out.
    """
    columns, trapping = list(forecast.catch), Trapping(table)
    broods = [name for name in columns if year_in(name)]
    if len(columns) < 2 or not broods or len(table) == len(trapping.sites):
        return table
    if any(name.startswith(("clipped", "unclipped")) for name in broods):
        raise InputError("A forecast cannot match clip columns of brood years by age.", remedies=[_BY_STAGE])
    years = _years(trapping)
    this_year = next(year for year, season in zip(years, table, strict=True) if season is forecast)
    catches = [
        {_later(name, this_year - year, broods): counts for name, counts in season.catch.items()}
        for year, season in zip(years, table, strict=True)
    ]
    caught = {name for catch in catches for name, counts in catch.items() if (counts > 0).any()}
    kept = [name for name in columns if name in caught or name not in broods]
    kept += sorted(caught - set(columns))
    if len(kept) < 2:
        # A lone column would be all the fish, and lose its name.
        kept += [name for name in reversed(broods) if name not in kept][: 2 - len(kept)]

    def with_catch(season: Season, catch: dict[str, Floats]) -> Season:
        # A brood has no column because none of it was ever caught.
        none = np.where(season.counted, 0, np.nan)
        return replace(season, catch={name: catch.get(name, none) for name in kept})

    return tuple(map(with_catch, table, catches))


def _years(trapping: Trapping) -> list[int]:
    if len(found := season_years(trapping)) < len(trapping.seasons):
        raise InputError(
            "A forecast of brood years needs each season's year, to tell their ages.",
            remedies=[remedy("Name the seasons by year, as in 2016 or 2015-16"), _BY_STAGE],
        )
    return [found[number] for number in sorted(found)]


def _later(name: str, years: int, broods: list[str]) -> str:
    """The brood of the same run that is so many years younger, as the table spells it if it has one."""
    if not (born := year_in(name)) or not years:
        return name
    spelled = {(other.run, other.year): brood for brood in broods if (other := year_in(brood))}
    usual = min(filter(None, map(year_in, broods)), key=lambda other: other.run != born.run)
    return spelled.get((born.run, born.year + years), usual.renamed(born.year + years))
