"""Falls in capture that only the marks show, and which the unmarked fish may have met too."""

from collections.abc import Iterable, Iterator

import numpy as np

from recapture.arrays import Floats, Mask
from recapture.models.builder import Builder, Linear
from recapture.models.priors import Normal
from recapture.notices import caution, remedy
from recapture.season.data.trapping import Trapping
from recapture.season.model.faults import FLOOD_FALLS
from recapture.season.model.places import labels_of
from recapture.season.model.spells import Spell

SPELL_FALL = Normal(0, 1.5)
# The chance that unmarked fish met a spell's fall too, if it is no deeper than a flood's.
REAL = 0.8


def lower_for_floods(p: Floats, trapping: Trapping, reach: Floats, fall: Floats, flooded: Mask) -> None:
    """A flood is no deeper than the least fall on its day of release.

    In each stratum, a day of release counts by the share of its marks that the trap could meet there.
    `reach` is (draw, trial, lag, chain).
    """
    position, day = trapping.releases.position, trapping.release_days[0]
    order = np.lexsort((day, position))
    days = np.flatnonzero((np.diff(position[order], prepend=-1) > 0) | (np.diff(day[order], prepend=0) > 0))
    depth = np.minimum.reduceat(fall.take(order, axis=1), days, axis=1).clip(0)
    depth *= np.logical_or.reduceat(flooded.take(order, axis=1), days, axis=1)
    strata, firsts = np.unique(position[order[days]], return_index=True)

    # Only the few draws with a flood need the work.
    draw, chain = np.nonzero(depth.any(axis=1))
    rises, lags = np.expm1(depth[draw, :, chain]), reach.shape[2]
    due = np.broadcast_to(reach, (*fall.shape[:2], lags, fall.shape[2]))[draw, :, :, chain][:, order[days]]
    extra, whole = np.zeros((2, len(draw), len(trapping) + lags))
    for lag in range(lags):
        extra[:, strata + lag] += np.add.reduceat(due[..., lag] * rises, firsts, axis=1)
        whole[:, strata + lag] += np.add.reduceat(due[..., lag], firsts, axis=1)
    times = 1 + extra / np.maximum(whole, 1e-300)
    p[draw, :, chain] = _lowered(p[draw, :, chain], times[:, : len(trapping)])


class SpellFalls:
    """One unknown for each spell: how far its marks' logit of recapture fell.

    Draws are (draw, stratum or trial, chain), of the seasons that are `reported`.
    """

    def __init__(
        self, builder: Builder, trapping: Trapping, spells: Iterable[Spell], reported: list[int]
    ) -> None:
        self.trapping = trapping
        self.spells = [(spell, builder.draw(SPELL_FALL)) for spell in spells]
        is_shown = np.isin(trapping.season_of, reported)
        self._shown = [(spell, fall) for spell, fall in self.spells if is_shown[spell.strata[0]]]
        self._strata = np.flatnonzero(is_shown)
        self._trials = np.flatnonzero(is_shown[trapping.releases.position])

    def of_trials(self) -> Linear:
        """Each trial's fall; 0 outside the spells."""
        numbers = np.zeros(len(self.trapping.releases), int)
        for number, (spell, _) in enumerate(self.spells, 1):
            numbers[spell.trials] = number
        return Linear.join([Linear.of(0.0), *(fall for _, fall in self.spells)])[numbers]

    def settle(self, p: Floats, failure: Floats, unknowns: Floats, generator: np.random.Generator) -> None:
        """In place: lower p where a spell is drawn as real, and add the chance that it is not to `failure`.

        A fall beyond any flood's is put down to the marks, or to the crew's not seeing them.
        """
        for spell, fall in self._shown:
            depth = fall.at(unknowns)
            real = REAL * (depth < FLOOD_FALLS[1])
            rise = np.expm1(depth) * (generator.random(depth.shape) < real)
            strata = self._strata.searchsorted(spell.strata)
            p[:, strata] = _lowered(p[:, strata], 1 + spell.shares[:, None] * rise)
            trials = self._trials.searchsorted(spell.trials)
            failure[:, trials] += (1 - failure[:, trials]) * (1 - real) * (depth > FLOOD_FALLS[0])

    def warnings(self) -> Iterator[str]:
        if not self._shown:
            return
        strata = np.concatenate([spell.strata for spell, _ in self._shown])
        where = np.isin(np.arange(len(self.trapping)), strata)
        yield caution(
            "low_spell",
            f"The marks of several releases were far scarcer in {self.trapping.named(where)} than in the "
            "weeks around. The estimate takes it that the trap caught fewer of all the fish then, unless "
            "hardly any marks came back. The interval allows that only the marks were affected.",
            remedy("Check the field record, and if those trials went wrong, leave them out", drop_marks=None),
            strata=labels_of(self.trapping, where),
        )


def _lowered(p: Floats, times: Floats) -> Floats:
    """With its odds divided by so much."""
    return p / (1 + (1 - p) * (times - 1))
