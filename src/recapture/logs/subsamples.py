"""Catches of which only a part was counted."""

import re

import numpy as np

from recapture.arrays import Floats
from recapture.logs.amounts import numbers_in
from recapture.logs.inquiry import key_for
from recapture.logs.log import Log
from recapture.season.table.vocabulary import FISHING, speaks_of
from recapture.tables.content import is_percent, is_surroundings

_SCALES = (
    r"sub ?sampl\w*|fraction|proportion|portion|expansion|multiplier|sampl\w+ (rate|ratio)|split"
    r"|(^|exp |raising |scaling |correction |count |sample )factor"
)
_BULK = r"scoops|dips|netfuls|(total|bulk|catch) (weight|wt)"
_RATIO = re.compile(r"(\d+) ?(?:[:/]|in|of) ?(\d+)")
_WHOLE = ("all", "none", "no", "n", "full", "total")


def is_subsample(log: Log, name: str) -> bool:
    if speaks_of("moon|lunar", name):
        return False
    if speaks_of(_SCALES, name):
        return True
    # Among the columns of a visit, '% sampled' is read as the time fished, which comes to the same.
    is_of_time = log.options.visits_from_catch and speaks_of(FISHING, name)
    is_counted = speaks_of(r"sampl\w*|counted|processed", name) and not is_surroundings(name)
    return is_percent(name) and is_counted and not is_of_time


def ask_about_bulk(log: Log) -> None:
    """Large catches are measured by weight or by the scoop, and only a sample is counted."""
    for name in (name for name in log.others if speaks_of(_BULK, name)):
        is_whole_weight = speaks_of("weight|wt", name)
        samples = [other for other in log.others if speaks_of(r"(sub ?)?sample (weight|wt)", other)]
        sample = numbers_in(log, samples[0]) if is_whole_weight and samples else 0
        if (samples or not is_whole_weight) and (rows := log.used & (numbers_in(log, name) > sample)).any():
            log.inquiry.ask(
                "subsample",
                key_for(log.name, name),
                "Some fish may have been measured in bulk, and not counted.",
                log.place(rows, name),
                {"ignore": "The counts are already whole catches"},
                hint=" If so, add a column with the whole catch, and name it as the count.",
            )
            log.roles[f"bulk {name}"] = name


def _ratios(log: Log, name: str) -> Floats | None:
    """The share counted, where it is written as 1:4 or 1/4."""
    codes = log.codes(name)
    shares = []
    for code in codes.categories:
        if (found := _RATIO.fullmatch(code)) and min(parts := list(map(int, found.groups()))):
            shares.append(min(parts) / max(parts))
        elif code in ("", "1", *_WHOLE):
            shares.append(1.0)
        else:
            return None
    return np.array(shares, dtype=float).take(np.asarray(codes.codes))


def ask_to_scale(log: Log, name: str) -> None:
    assert log.fish is not None
    factors = _ratios(log, name)
    if factors is None and log.shape(name) not in ("shares", "whole", "hours", "numbers"):
        return
    given = log.numbers(name) if factors is None else factors
    factors = np.where(given > 0, given, 1)
    choices = {"ignore": "The counts are already whole catches"}
    if factors.max() <= 1:
        choices["divide"] = "Divide each count by it"
    elif is_percent(name) or np.median(factors) == 100:
        factors = np.where(given > 0, factors / 100, 1)
        choices["divide"] = "Take it as the percentage that was counted"
    else:
        choices["multiply"] = "Multiply by it"
    if (factors == 1).all():
        return
    log.heeded.add(name)
    problem = "Only part of the catch may have been counted."
    key, place = key_for(log.name, name), log.place(column=name)
    choice = log.inquiry.ask("subsample", key, problem, place, choices, fish=log.fish_in(factors != 1))
    if choice != "ignore":
        log.fish = log.fish / factors if choice == "divide" else log.fish * factors
