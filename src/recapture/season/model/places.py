"""Where a warning applies."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from recapture.arrays import Mask
from recapture.grammar import listed, plural
from recapture.season.data.labels import Label
from recapture.season.data.season import Season
from recapture.season.data.trapping import Trapping


def labels_of(trapping: Trapping, where: Mask) -> list[str]:
    return list(compress(trapping.labels, where))


def trials_in_words(trapping: Trapping, trials: Sequence[int]) -> str:
    """Where these trials were: `strata 38 and 41#2`, or `week 11 of 2021 at Mill (release 2)`."""
    labels = [trapping.release_labels[trial] for trial in trials]
    if len(trapping.seasons) == 1:
        return f"{plural('stratum', len(labels))} {listed(labels, most=None)}"
    places = []
    for trial, label in zip(trials, labels, strict=True):
        place = trapping.named(np.arange(len(trapping)) == trapping.releases.position[trial])
        release = Label.parse(label).trial
        places.append(place if release is None else f"{place} (release {release})")
    return listed(places, most=None)


def title_of(season: Season) -> str | None:
    """What picks out a season among a fit's: nothing, if it has neither a name nor a site."""
    return None if season.name is None and season.site is None else season.title
