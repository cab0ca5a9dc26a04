"""The nights to which each trial's marks were exposed."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, timedelta

from recapture.grammar import listed
from recapture.logs.nights import Nights
from recapture.logs.releases import Trial
from recapture.logs.strata import Key
from recapture.logs.trials import Pairs, Trials

_PASSAGE_DAYS = 14  # With lags, a trial tells nothing unless the trap fished within this long.


def drop_unfished(trials: Trials, watched: Collection[Trial], nights: Nights) -> None:
    """Set aside the trials whose marks passed while the trap was out."""
    options = trials.options
    judged = any if options.lags else all
    after = range(
        1, 1 + ((options.recapture_days or _PASSAGE_DAYS) if options.lags else options.trial_nights)
    )
    unfished = [
        t for t in watched if not judged((t.site, t.day + timedelta(days)) in nights for days in after)
    ]
    if unfished:
        days = listed(sorted({trial.day for trial in unfished}))
        problem = f"The trap did not fish the nights after the releases of {days}. They are left out."
        trials.inquiry.warn("trials_not_fished", problem)
        trials.drop(unfished, "the trap did not fish the nights after the release")


def _delay(trial: Trial, day: date) -> int:
    return max((day - trial.day).days, 1)


class Passage:
    """The share of marks that pass on each night after release, from recaptures with their own dates.

    Each night's recaptures are set against the marks that were exposed on it. Without such
    dates, all are taken to pass on the first night. Recaptures that were set aside as `unseen` still
    show that marks pass on a night to which no other trial was exposed.
    """

    def __init__(self, trials: Collection[Trial], nights: Nights, own_dates: bool, unseen: Pairs) -> None:
        self.nights = nights
        caught: dict[int, float] = defaultdict(float)
        released: dict[Key, tuple[Trial, float]] = {}
        for trial in trials if own_dates else ():
            key = (trial.site, trial.day)
            released[key] = (trial, released.get(key, (trial, 0))[1] + trial.marked)
            for found in trial.recaptures:
                if found.day and found.count:
                    caught[_delay(trial, found.day)] += found.count
        missed: dict[int, dict[Key, float]] = defaultdict(lambda: defaultdict(float))
        for trial, found in unseen:
            if found.day and (trial.site, trial.day) in released:
                missed[_delay(trial, found.day)][trial.site, trial.day] += found.count
        shares = {}
        for delay in sorted({*caught, *missed}):
            if exposed := sum(marked * self._fished(trial, delay)[1] for trial, marked in released.values()):
                shares[delay] = caught[delay] / exposed
            elif marks := sum(released[key][1] for key in missed[delay]):
                shares[delay] = sum(missed[delay].values()) / marks
        self.shares = {delay: share for delay, share in shares.items() if share} or {1: 1.0}

    def _fished(self, trial: Trial, delay: int) -> tuple[float, float]:
        """The share of that night that was fished, and the same weighed by its gear."""
        night = self.nights.get((trial.site, trial.day + timedelta(delay)))
        if night is None:
            return 0.0, 0.0
        time = min(night.time, 1.0)
        return time, time * night.power / night.time

    def exposure(self, trial: Trial) -> tuple[float, float]:
        """The share of the trial's passage that was fished, and the gear with which it was."""
        time = power = 0.0
        for delay, share in self.shares.items():
            fished, weighed = self._fished(trial, delay)
            time += share * fished
            power += share * weighed
        if not time:
            return float("nan"), float("nan")
        return time / sum(self.shares.values()), power / time
