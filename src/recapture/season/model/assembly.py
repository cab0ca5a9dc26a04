"""A model meets its data: the posterior for the sampler, and the way back from its draws to fish."""

import numpy as np
from scipy.special import logit

from recapture.arrays import Floats, Integers
from recapture.errors import InputError
from recapture.models.builder import Builder, Linear
from recapture.models.counts import NO_FACTOR
from recapture.models.runs import CurveRun
from recapture.season.model.capture import BetaCapture
from recapture.season.model.catches import Chances, add_catches, add_composition
from recapture.season.model.composition import Shares
from recapture.season.model.model import USE_SMOOTH
from recapture.season.model.outline import Outline
from recapture.season.model.passage import MarkedFish, Passage
from recapture.season.model.reach import reach
from recapture.season.model.recaptures import Recaptures, rough_capture
from recapture.season.model.setup import Setup

MOST_WITH_EXTRA_GEAR = 0.6
LEAST_CAPTURE = 1e-30
# With fewer strata, or with lags, the sampler's tiers cost more steps than they save in work.
MANY_STRATA = 90


class Assembly:
    """How a model is laid out for the sampler. Only `derive` and `draw_exactly` should be seen from outside.

    Attributes
    ----------
    outline
        Of every season that is used.
    builder
        The unknowns, their prior and the counts.
    log_sizes, catch_per_fish
        The logs of the expected numbers of fish. Where they are those of the catch at full effort instead,
        `catch_per_fish` is a rough capture probability.
    shown
        The positions of the strata that are reported.
    """

    def __init__(self, setup: Setup, outline: Outline) -> None:
        self.model = setup.model
        self.reported = setup.reported
        self.outline = outline
        self.trapping = outline.trapping
        self.grouping = outline.grouping
        self.known_p = outline.known_p
        self.builder = Builder(tiered=len(self.trapping) >= MANY_STRATA and not self.trapping.lagged)
        self.shown = np.flatnonzero(np.isin(self.trapping.season_of, setup.reported))
        self.shown_outline = outline.of_seasons(setup.reported)

        rough_p = self._add_capture()
        self.recaptures = Recaptures(self.builder, setup, outline, self.logits, self._capture)
        self.shares: Shares | None = None
        self.catch_per_fish: Floats | None = None
        self.log_sizes = self._add_run(rough_p)
        self.passage = Passage(self.shown_outline)
        self.marked_fish = MarkedFish(self.shown_outline)

    @property
    def exact(self) -> bool:
        """Whether Beta priors meet plain binomial trials, so that no sampler is needed."""
        plain = self.recaptures.plain and self.log_sizes is None and (self._ceiling == 1).all()
        return isinstance(self.model.capture, BetaCapture) and bool(plain)

    def _add_capture(self) -> Floats:
        """Returns a first guess at p."""
        builder, trapping, capture = self.builder, self.trapping, self.model.capture
        covariates = {name: covariate.values for name, covariate in self.outline.covariates.items()}
        self.logits, self._noise, self._on_catch = capture.logits(builder, trapping, covariates)
        estimated = np.isnan(self.known_p)
        self._ceiling = capture.ceilings(trapping)
        self._capture = Chances(
            np.where(estimated, self._ceiling, self.known_p),
            np.where(estimated, builder.counts.share(self.logits.unknowns), NO_FACTOR),
        )
        rough_p = rough_capture(self.outline, cautious=self.model.trials is not None)
        self._check_extra_gear(rough_p)
        rough_p = np.minimum(rough_p, 0.9 / np.maximum(trapping.gear, 1))
        builder.guess(self.logits, logit(np.minimum(rough_p / self._ceiling, 0.9)))
        return np.where(estimated, rough_p, self.known_p)

    def _add_run(self, rough_p: Floats) -> Linear | None:
        if not isinstance(self.model.run, CurveRun):
            if self.grouping.mixed:
                raise InputError(
                    f"The {self.model.name} model cannot tell wild from unclipped hatchery fish.",
                    remedies=[USE_SMOOTH],
                )
            return None
        builder, trapping, run = self.builder, self.trapping, self.model.run
        fished = trapping.effort * trapping.gear
        self._runs = self.grouping.whole if self.model.composition else self.grouping
        if run.gives_catch and self._on_catch is not None:
            self.catch_per_fish = rough_p
            chances = Chances(fished, np.full(len(trapping), NO_FACTOR))
            log_sizes = run.log_sizes(builder, trapping, self._runs, self._with_known_p(self._on_catch) * -1)
        else:
            chances = self._capture._replace(weights=fished * self._capture.weights)
            log_sizes = run.log_sizes(builder, trapping, self._runs, self._noise)
        add_catches(builder, self._runs, log_sizes, chances)
        caught = self.grouping.total_catch[None] if self.model.composition else self.grouping.rough_catch
        rough = (caught + 0.5) / (np.where(fished > 0, fished, 1) * rough_p)
        builder.guess(log_sizes, np.log(self.as_unknown(rough)[self._runs.present]))
        if self.model.composition:
            jumps = trapping.following(run.jump_after)
            self.shares = self.model.composition.shares(builder, trapping, self.grouping, jumps)
            add_composition(builder, self.grouping, self.shares, log_sizes, chances)
        return log_sizes

    def _with_known_p(self, on_catch: Linear) -> Linear:
        """A known p takes the place of the trend, on the scale of the other strata's odds."""
        known = ~np.isnan(self.known_p)
        usual = np.median(rough_capture(self.outline, cautious=True)[~known]) if not known.all() else 0
        return on_catch * ~known + np.log(np.where(known, self.known_p / (1 - usual), 1))

    @property
    def strata_of_sizes(self) -> Integers:
        return np.nonzero(self._runs.present)[1]

    def as_unknown(self, fish: Floats) -> Floats:
        """Roughly what `log_sizes` is the log of, given the numbers of fish by stratum."""
        return fish if self.catch_per_fish is None else fish * self.catch_per_fish

    def _check_extra_gear(self, rough_p: Floats) -> None:
        """Gear times p is a probability. A trial that missed several fish holds it below 1; no other does."""
        trapping, gear = self.trapping, self.trapping.gear
        held = trapping.trials & (trapping.marked - trapping.recaptured[:, 0] >= 5) & (not trapping.lagged)
        crowded = (gear * self._ceiling > 1) & (gear * rough_p > MOST_WITH_EXTRA_GEAR) & ~held
        if crowded.any():
            raise InputError(
                f"With the extra gear of {self.trapping.named(crowded)}, the chance of capture could pass 1. "
                f"Divide the gear column by {self.trapping.gear.max():g}, so that the most gear counts as 1."
            )

    @np.errstate(over="ignore")
    def derive(self, unknowns: Floats, sds: Floats, generator: np.random.Generator) -> dict[str, Floats]:
        """What is reported, from draws of the sampler. Every array is (draw, ..., chain)."""
        draws = {name: sds[:, k] for k, name in enumerate(self.builder.sds)}
        draws |= {name: value.at(unknowns)[:, 0] for name, value in self.builder.reported.items()}
        for name, value in self.builder.by_stratum.items():
            draws[name] = value[self.shown].at(unknowns).astype(np.float32)
        draws |= self.recaptures.derive(unknowns)
        p = self._probabilities(1 / (1 + np.exp(-unknowns.take(self.logits.unknowns[self.shown], axis=1))))
        sizes = self._sizes(unknowns) if self.log_sizes else None
        if sizes is not None and self.catch_per_fish is not None:
            sizes /= np.maximum(p, LEAST_CAPTURE)[:, None]
        if self.recaptures.faults:
            without_floods = p.copy()
            draws |= self.recaptures.befell(unknowns, p, self._reach(draws), self.shown_outline, generator)
            if sizes is not None:
                # The same catch in a flood stands for more fish.
                sizes *= np.divide(without_floods, p, out=np.ones(p.shape), where=p > 0)[:, None]
        return draws | self._fish(p, sizes, draws, generator)

    def _reach(self, draws: dict[str, Floats]) -> Floats:
        """As (draw, trial, lag, chain)."""
        found = reach(self.shown_outline, lambda name: np.moveaxis(draws[name], -1, 1))
        return np.moveaxis(found.reshape((1, 1, *found.shape)[-4:]), 1, -1)

    def _sizes(self, unknowns: Floats) -> Floats:
        """The expected numbers of fish, as (draw, group, stratum, chain)."""
        assert self.log_sizes is not None
        present = self._runs.present[:, self.shown]
        is_shown = np.isin(self.strata_of_sizes, self.shown)
        log_sizes = unknowns.take(self.log_sizes.unknowns[is_shown], axis=1)
        unwatched = (self._runs.seen * self.trapping.effort * self.trapping.gear)[:, self.shown] == 0
        limit = np.minimum(np.where(unwatched, self.model.run.log_limit, np.inf), 600)
        sizes = np.zeros((len(unknowns), *present.shape, unknowns.shape[2]))
        sizes[:, present] = np.exp(np.minimum(log_sizes, limit[present, None]))
        return sizes * self.shares.at(unknowns, self.shown) if self.shares else sizes

    def draw_exactly(self, count: int, chains: int, generator: np.random.Generator) -> dict[str, Floats]:
        """Independent draws of an `exact` model, like those of `derive`."""
        capture = self.model.capture
        assert isinstance(capture, BetaCapture)
        units = capture.units(self.trapping)
        trials = np.flatnonzero(self.trapping.trials & np.isnan(self.known_p))
        marked, recaptured = (
            np.bincount(units[trials], counts[trials], units[-1] + 1)[:, None]
            for counts in (self.trapping.marked, self.trapping.recaptured[:, 0])
        )
        a, b = capture.capture.a + recaptured, capture.capture.b + marked - recaptured
        shares = generator.beta(a, b, (count, len(a), chains))
        return self._fish(self._probabilities(shares[:, units[self.shown]]), None, {}, generator)

    def _probabilities(self, shares: Floats) -> Floats:
        """From each p's share of its ceiling."""
        p, known = shares * self._ceiling[self.shown, None], self.known_p[self.shown]
        p[:, ~np.isnan(known)] = known[~np.isnan(known), None]
        return p

    def _fish(
        self, p: Floats, sizes: Floats | None, draws: dict[str, Floats], generator: np.random.Generator
    ) -> dict[str, Floats]:
        marks = self.marked_fish.everyone(p)
        if studies := self.shown_outline.side_studies:
            available = np.stack([draws[study.name] for study in studies], axis=1)
            marks = self.marked_fish.came_by(p, available, self._reach(draws), generator)
        return {"capture_probability": p, "marks": marks} | self.passage.draw(p, sizes, generator)
