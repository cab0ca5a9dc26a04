"""Season tables that are made for timing: real logs by day, and real or simulated seasons made larger."""

import zipfile

import numpy as np
import pandas as pd

from benchmarks.speed.measure import DATA, KNIGHTS, TRINITY

DAYS = 112


def knights_landing_by_day(years: tuple[int, ...] = (2013, 2014, 2015, 2016, 2018)) -> pd.DataFrame:
    """Natural Chinook from New Year's Day. The catches are large and jumpy; three seasons have trials."""
    with zipfile.ZipFile(DATA / "raw/knights_landing.zip") as export:
        catch, visits, releases, recaptures = (
            pd.read_csv(export.open(f"knights_landing_{name}.csv"), low_memory=False)
            for name in ("catch", "trap", "release", "recapture")
        )

    def day(times: pd.Series) -> pd.Series:
        return pd.to_datetime(times.str[:10])

    catch = catch.query("commonName == 'Chinook salmon' and fishOrigin == 'Natural'")
    fished = day(visits.query("fishProcessed in ['Processed fish', 'No fish were caught']")["visitTime"])
    releases["recaptured"] = releases["releaseID"].map(recaptures.groupby("releaseID")["n"].sum())
    trials = releases.query("nReleased > 0").groupby(day(releases["releaseTime"]))
    dates = pd.DatetimeIndex(np.concatenate([pd.date_range(str(year), periods=DAYS) for year in years]))
    table = pd.DataFrame({"season": dates.year, "stratum": dates.strftime("%Y-%m-%d")}, dates)
    table["marked"] = trials["nReleased"].sum().reindex(dates, fill_value=0)
    table["recaptured"] = trials["recaptured"].sum().reindex(dates, fill_value=0)
    counted = catch.groupby(day(catch["visitTime"]))["n"].sum().reindex(dates, fill_value=0)
    table["unmarked"] = counted.where(dates.isin(fished))
    return table.reset_index(drop=True)


def with_lags(columns: int) -> pd.DataFrame:
    """A daily season with a release every day, whose recaptures spread over all the lag columns."""
    random, day, lag = np.random.default_rng(1), np.arange(DAYS), np.arange(columns)
    run = 500 * np.exp(-(((day - DAYS / 2) / 25) ** 2) + random.normal(0, 0.4, DAYS))
    table = pd.DataFrame({"stratum": pd.date_range("2020", periods=DAYS).strftime("%Y-%m-%d"), "marked": 300})
    arrives = np.exp(-4 * lag / columns)
    recaptured = random.multinomial(300, [*(0.1 * arrives / arrives.sum()), 0.9], DAYS)[:, :-1]
    lags = pd.DataFrame(recaptured * (day[:, None] + lag < DAYS)).add_prefix("lag")
    return table.assign(unmarked=random.poisson(run)).join(lags)


def in_groups(count: int) -> tuple[pd.DataFrame, list[str]]:
    """Trinity, with its catch dealt into groups whose shares wander."""
    random, table = np.random.default_rng(1), pd.read_csv(DATA / TRINITY)
    catch = table.pop("unmarked")
    weights = np.exp(random.normal(0, 0.3, (len(table), count)).cumsum(axis=0))
    dealt = random.multinomial(catch.fillna(0).astype(int), weights / weights.sum(axis=1, keepdims=True))
    groups = pd.DataFrame(dealt).add_prefix("group").where(catch.notna(), axis=0)
    return table.join(groups), list(groups)


def knights_landing_repeated(times: int) -> pd.DataFrame:
    """Its thirty seasons, so many times over."""
    table = pd.read_csv(DATA / KNIGHTS)
    return pd.concat([table.assign(season=table["season"] - 30 * back) for back in range(times - 1, -1, -1)])
