"""A fit's results as tables, for spreadsheets and scripts."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from recapture.display.spreadsheets import tidy_frame
from recapture.grammar import listed
from recapture.season.answers.questions import Answers
from recapture.season.answers.totals import season_record
from recapture.season.answers.trend import trend_if_any
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.suspects import suspects
from recapture.season.results.uncounted import is_uncounted
from recapture.summary import Summary

Row = dict[str, Any]
_RESTS_ON = (
    "coefficient_of_variation",
    "share_not_fished",
    "share_without_trial",
    "fished_strata_only",
    "borrowed",
    "rests_on_other_sites",
)


def tables(fit: RunEstimate, found: Answers) -> dict[str, pd.DataFrame]:
    """Every table that has rows, by name. An empty `group` is all the fish."""
    summaries = fit.summaries()
    rows: dict[str, list[Row]] = {"totals": [], "passage": [], "capture": []}
    for number, season in enumerate(fit.trapping.seasons):
        record = season_record(fit, number)
        for group, name, total in _each_total(record):
            rests_on = {key: record[key] for key in _RESTS_ON if group is None and name == fit.headline}
            rows["totals"].append(
                {
                    "site": season.site,
                    "season": season.name,
                    "group": group,
                    "name": name,
                    **vars(total),
                    **rests_on,
                }
            )
        counted = [group for group in (None, *fit.groups) if not is_uncounted(fit.outline, number, group)]
        catch = np.where(season.counted, season.total_catch, np.nan)
        trials = np.where(season.trials, [season.marked, np.nansum(season.recaptured, axis=1)], np.nan)
        for i, label in enumerate(fit.trapping.labels[fit.trapping.span(number)]):
            place = {"site": season.site, "season": season.name, "stratum": season.strata[i]}
            for group in counted:
                caught = season.catch.get(group, np.full(len(season), np.nan)) if group else catch
                seen = {"group": group, "catch": caught[i], "effort": season.effort[i]}
                rows["passage"].append(place | vars(summaries[f"{group or 'unmarked'}[{label}]"]) | seen)
            trial = {"marked": trials[0, i], "recaptured": trials[1, i]}
            rows["capture"].append(place | vars(summaries[f"capture_probability[{label}]"]) | trial)
    for name in ("timing", "targets", "derived", "left_out", "brood_years"):
        rows[name] = [_flat(asdict(row)) for row in getattr(found, name)]
    rows["between"] = [
        {
            "site": row.site,
            "season": row.season,
            "group": row.group,
            "name": name,
            "first": row.first,
            "last": row.last,
        }
        | vars(total)
        | _flat({"notes": row.notes})
        for row in found.between
        for name, total in (("unmarked", row.unmarked), ("population", row.population))
        if total
    ]
    rows["travel"] = [
        _flat(vars(row) | {"shares": {f"lag{lag}": share for lag, share in enumerate(row.shares)}})
        for row in found.travel
    ]
    rows["suspects"] = [_flat(asdict(suspect)) for suspect in suspects(fit)]
    rows["periods"] = [
        {
            "site": row.site,
            "season": row.season,
            "group": group,
            "name": name,
            "first": row.first,
            "last": row.last,
        }
        | vars(total)
        | _flat({"notes": row.notes})
        for row in found.periods
        for group, name, total in _each_total(vars(row))
    ]
    rows["trend"] = [
        {"site": site, "name": name, **vars(getattr(trend, name))}
        for site in fit.trapping.sites
        if (trend := trend_if_any(fit, site=site))
        for name in ("yearly_change", "yearly_change_in_these_seasons")
    ]
    return {name: tidy_frame(each) for name, each in rows.items() if each}


def _each_total(record: Row) -> list[tuple[str | None, str, Summary]]:
    """Each total's group, name and statistics."""
    whole = [(None, name, record[name]) for name in ("unmarked", "population")]
    return [*whole, *((group, "unmarked", total) for group, total in record["groups"].items())]


def _flat(row: Row) -> Row:
    """With a column for each statistic, and each list as text."""
    flat: Row = {}
    for name, item in row.items():
        if isinstance(item, dict):
            flat |= item
        elif isinstance(item, tuple):
            flat[name] = ("; ".join(item) if name == "notes" else listed(item, None)) or None
        else:
            flat[name] = item
    return flat
