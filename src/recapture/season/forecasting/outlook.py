"""A forecast as plain data, and whether the data can tell how the run will end."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from recapture.arrays import Floats, Mask
from recapture.inference.quantities import Quantity
from recapture.inference.result import Result
from recapture.notices import Caution, caution, remedy
from recapture.options.fitting import FitOptions
from recapture.options.results import Questions
from recapture.season.answers.questions import Answers, answers
from recapture.season.data.season import Season, Stratum
from recapture.season.fit import Fit
from recapture.season.forecasting.present import strata_begun
from recapture.season.model.model import Model
from recapture.season.model.outline import Outline
from recapture.season.model.setup import Setup
from recapture.season.results.uncounted import is_uncounted
from recapture.summary import Summary

if TYPE_CHECKING:
    import xarray

# A peak is in sight once the latest fortnight's passage is below this share of the best fortnight's.
FORTNIGHT, FALLEN_TO = 14, 0.5


class Replay(NamedTuple):
    """The forecast as it stood on an earlier day. `total` is None where the data could not tell it."""

    today: float
    so_far: Summary
    total: Summary | None


class PastSeason(NamedTuple):
    """`passed` is the median number that had passed by each of `days`, on the axis that seasons share."""

    name: object
    days: Floats
    passed: Floats
    by_today: Summary
    total: Summary


class Background(NamedTuple):
    """What a bulletin sets a forecast beside. Its intervals hold probability `level`."""

    replays: tuple[Replay, ...]
    past: tuple[PastSeason, ...]
    level: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Outlook(Result):
    """What the season so far, and the seasons before it, say of the whole run.

    Attributes
    ----------
    fit
        The fit behind it, whose strata go on to the season's end.
    today
        The end of what is known, as a day on the season's axis.
    cannot_tell
        Why there is no final total, or None. Without one, only `so_far` is given.
    so_far, total
        By `unmarked`, `population` and each group.
    to_come, share_passed
        Of the unmarked fish.
    answers
        `timing`, `targets`, and whatever else was asked.
    own_model
        The model that was given in place of a name, if any.
    """

    options: FitOptions
    table: tuple[Season, ...]
    setup: Setup
    outline: Outline
    questions: Questions
    today: float
    own_model: Model | None = None
    cannot_tell: str | None = None
    background: Background | None = None

    @cached_property
    def fit(self) -> Fit:
        return Fit(
            **{entry.name: getattr(self, entry.name) for entry in fields(Fit) if hasattr(self, entry.name)}
        )

    @cached_property
    def quantities(self) -> Mapping[str, Quantity]:
        return self.fit.quantities

    @cached_property
    def posterior(self) -> xarray.Dataset:
        return self.fit.posterior

    def with_draws(self, variables: Mapping[str, xarray.DataArray]) -> Self:
        return replace(self, draws=self.fit.with_draws(variables).draws)

    @property
    def season(self) -> Season:
        return self.outline.trapping.seasons[0]

    @property
    def groups(self) -> list[str]:
        """Those that are forecast: all but any that this season does not count."""
        return [group for group in self.fit.groups if not is_uncounted(self.outline, 0, group)]

    @property
    def elapsed(self) -> int:
        """How many strata have begun."""
        return strata_begun(self.season, self.today)

    @property
    def as_of(self) -> Stratum | None:
        """The last stratum that has begun; None before the season starts."""
        return self.season.strata[self.elapsed - 1] if self.elapsed else None

    def through(self, today: float | None = None) -> Stratum | None:
        """The last date, or numbered stratum, that is past."""
        today, axis = self.today if today is None else today, self.season.axis
        if not (begun := strata_begun(self.season, today)):
            return None
        return axis.date_at(today - 1) if axis.dated else axis.strata[begun - 1]

    @property
    def earlier(self) -> list[Season]:
        """This site's earlier seasons."""
        own = [season for season in self.setup.trapping.seasons if season.site == self.season.site]
        return own[:-1]

    @property
    def learnt_from(self) -> list[object]:
        """The earlier seasons that had anything to teach."""
        return [season.name for season in self.earlier if (season.counted | season.trials).any()]

    @cached_property
    def so_far(self) -> dict[str, Summary]:
        draws = {"unmarked": self._past(), "population": self._past() + self.draws["marks"][..., 0]}
        draws |= {group: self._past(group) for group in self.groups}
        return {kind: self.summarise(values) for kind, values in draws.items()}

    @cached_property
    def total(self) -> dict[str, Summary] | None:
        return (
            None if self.cannot_tell else {kind: self[self.outline.total_name(kind)] for kind in self.so_far}
        )

    @cached_property
    def to_come(self) -> Summary | None:
        return None if self.cannot_tell else self.summarise(self.draws_to_come)

    @property
    def draws_to_come(self) -> Floats:
        return self.fit.total() - self._past()

    @cached_property
    def share_passed(self) -> Summary | None:
        return None if self.cannot_tell else self.summarise(self._past() / np.maximum(self.fit.total(), 1))

    @cached_property
    def answers(self) -> Answers | None:
        return None if self.cannot_tell else answers(self.fit, self.questions, foreseen=True)

    def _past(self, group: str | None = None) -> Floats:
        shares = self.season.axis.overlap(self.season.axis.start, self.today)
        return np.asarray((self.fit.fish(group) * shares).sum(axis=-1))


def is_over(outlook: Outlook) -> bool:
    to_come: Mask = outlook.season.axis.edges[1:] > outlook.today + 1e-9
    return not outlook.outline.grouping.present[:, to_come].any()


def has_precedent(outlook: Outlook) -> bool:
    """Whether an earlier season was fished beyond this point, or up to it where the season is over."""
    now = outlook.today - (outlook.season.axis.step if is_over(outlook) else 0)
    return any((season.counted & (season.axis.middles > now)).any() for season in outlook.earlier)


def why_not(outlook: Outlook) -> Caution | None:
    """Why the final total would be the prior's and not the data's, if it would."""
    over = is_over(outlook)
    if (over and outlook.outline.grouping.closes.any()) or has_precedent(outlook):
        return None
    if not _peak_in_sight(outlook):
        return caution(
            "no_peak",
            "The data cannot tell the final total: the run has shown no clear peak yet, and no past season "
            "shows what comes next.",
            remedy("Add past seasons to the table, or wait until the catch has fallen"),
        )
    if over:
        return caution(
            "no_end",
            "The data cannot tell the final total, since nothing says when the season ends.",
            remedy("Give the run's end, or add empty rows for the strata to come", run_end=None),
            remedy("If the season is over, fit it", command="fit"),
        )
    return None


def _peak_in_sight(outlook: Outlook) -> bool:
    """Whether passage has fallen well below its best, and the model thinks that nothing larger will come."""
    season = outlook.season
    daily, width = outlook.fit.fish() / season.axis.days, max(round(FORTNIGHT / season.axis.step), 1)
    seen = np.median(daily, axis=(0, 1))[season.counted]
    if len(seen) < 2 * width:
        return False
    fortnights = np.convolve(seen, np.ones(width), "valid")
    is_past = (daily.argmax(axis=-1) < outlook.elapsed).mean() > 0.5
    return bool(fortnights[-1] < FALLEN_TO * fortnights.max() and is_past)
