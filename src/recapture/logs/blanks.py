"""Fish whose cell is blank or not known, in a column by which the catch is chosen."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from recapture.arrays import Floats
from recapture.grammar import listed
from recapture.logs.inquiry import Inquiry, key_for
from recapture.logs.log import Log
from recapture.logs.places import site_of
from recapture.logs.rows import Days, Mask
from recapture.logs.strata import Strata, season_start

_TELLING_SHARE = 0.01  # of a season's fish


def blanks_key(name: str) -> str:
    return key_for("catch", name, "unknown")


def seasons_of_rows(log: Log, doubted: Mask, among: Mask) -> str:
    assert log.fish is not None
    fish = np.nan_to_num(log.fish[among])
    return seasons_at_stake(log, list(site_of(log)[among]), log.days()[among], fish * doubted[among], fish)


def seasons_at_stake(log: Log, sites: Sequence[str], days: Days, doubted: Floats, fish: Floats) -> str:
    """Each site's seasons in which the `doubted` are a telling share of the `fish`, with both numbers."""
    # The seasons are put to the user later, once the trials are known too.
    start = season_start(np.unique(log.days()[log.used]).tolist(), log.options, Inquiry(()))
    strata = Strata(date.min, date.max, start, log.options)
    each_day, day = np.unique(days, return_inverse=True)
    seasons = np.array([strata.season(one) if start else 0 for one in each_day.tolist()])[day]
    lots = pd.DataFrame({"site": sites, "season": seasons, "doubted": doubted, "fish": fish})
    sums = lots.groupby(["site", "season"], as_index=False, observed=True).sum()
    telling = sums[(sums["doubted"] > 0) & (sums["doubted"] >= _TELLING_SHARE * sums["fish"])]
    phrases = []
    for site, season, part, whole in telling.sort_values("doubted", ascending=False).to_numpy():
        when = f" in season {season}" if start else ""
        where = f" at '{site}'" if log.options.by_site else ""
        phrases.append(f"{part:,.0f} of {whole:,.0f} fish{when}{where}")
    return listed(phrases, 8) if phrases else ""
