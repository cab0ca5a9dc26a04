"""A model meets its data: the posterior for the sampler, and the way back from its draws to fish."""

import numpy as np
from scipy.special import expit, logit

from recapture.arrays import Floats, Integers, Mask
from recapture.errors import InputError
from recapture.models import covariates
from recapture.models.capture import BetaCapture, LogitCapture
from recapture.models.counts import NO_FACTOR
from recapture.models.field import Field, Linear
from recapture.models.model import AVAILABLE
from recapture.models.passage import MarkedFish, Passage
from recapture.models.priors import Beta
from recapture.models.runs import CurveRun
from recapture.models.setup import Setup
from recapture.models.travel import FreeTravel

MOST_WITH_EXTRA_GEAR = 0.6


class Assembly:
    """
    Attributes
    ----------
    field
        The unknowns, their prior and the counts.
    known_p
        Each stratum's capture probability where it is known, and NaN elsewhere.
    exposure
        (stratum of release, lag): what multiplies p for a marked fish that arrives then; 0 after the season.
    tested
        Strata whose capture probability some trial measured.
    covariates
        The value of each covariate term in each stratum.
    released
        Each stratum's marks that belong to the run: those that could arrive between its start and its end.
    side_studies
        Each reported season's, if some marks never come by.
    shown
        The positions of the strata that are reported.
    """

    def __init__(self, setup: Setup) -> None:
        self.setup, self.warnings = setup, list(setup.warnings)
        self.survey, self.model, self.field = survey, model, field = setup.survey, setup.model, Field()
        self.shown = np.flatnonzero(np.isin(survey.season_of, setup.reported))
        self.census = model.groups.census(survey, self.warnings)
        self.known_p = self._known_p()
        self.trials = np.flatnonzero(survey.trials)
        columns = survey.recaptured.shape[1]
        if columns > 1 and model.travel is None:
            raise InputError("The table has lag columns, so the model needs a travel part.")
        self.recovery, self.exposure = self._recoveries(model.travel.lags(columns) if model.travel else 1)
        arrivals = self.recovery[:, :columns]
        same_season = survey.season_of[arrivals] == survey.season_of[:, None]
        self.released = setup.released * (self.census.present[:, arrivals] & same_season).any(axis=(0, 2))
        observed = survey.trials[:, None] & ~np.isnan(survey.recaptured) & (self.exposure[:, :columns] > 0)
        self.tested = np.isin(np.arange(len(survey)), arrivals[observed])

        terms = model.capture.covariates if isinstance(model.capture, LogitCapture) else ()
        self.covariates = covariates.design(terms, survey, survey.counted | self.tested, self.warnings)
        self.warnings += covariates.extrapolations(self.covariates, survey, self.tested)
        self.logits = model.capture.logits(field, survey, self.covariates)
        self._capture_factor = np.where(
            np.isnan(self.known_p), field.counts.share(self.logits.unknowns), NO_FACTOR
        )
        self._ceiling = model.capture.ceilings(survey)
        rough_p = self._rough_p()
        self._check_extra_gear(rough_p)
        rough_p = np.minimum(rough_p, 0.9 / np.maximum(survey.gear, 1))
        self._capture_weight = np.where(np.isnan(self.known_p), self._ceiling, self.known_p)
        field.guess(self.logits, logit(np.minimum(rough_p / self._ceiling, 0.9)))

        studies = model.marks.side_studies(survey)
        shares = {name: self._share_available(name, belief) for name, belief in dict(studies).items()}
        self._available = np.array([shares[study.name] for study in studies], int)
        self.side_studies = [studies[season] for season in setup.reported] if studies else []
        self.journeys = (
            model.travel.journeys(field, survey, self.trials) if model.travel and len(self.trials) else None
        )
        self._add_recaptures()
        self.log_sizes: Linear | None = None
        if isinstance(model.run, CurveRun):
            trend = field.by_stratum.get("capture_trend")
            noise = Linear.of(np.zeros(len(survey))) if trend is None else self.logits - trend
            self.log_sizes = model.run.log_sizes(field, survey, self.census, noise)
            self._add_catches(self.log_sizes, np.where(np.isnan(self.known_p), rough_p, self.known_p))
        elif self.census.mixed:
            raise InputError(
                f"The {model.name} model cannot tell wild from unclipped hatchery fish. Use smooth."
            )
        self.passage = Passage(setup, self.census, self.shown)
        self.marked_fish = MarkedFish(survey, self.shown, self.released, self.recovery, self.exposure)

    @property
    def exact(self) -> bool:
        """Whether Beta priors meet plain binomial trials, so that no sampler is needed."""
        plain = self.journeys is None and not self.side_studies and self.log_sizes is None
        scaled = (self.exposure[self.trials] != 1).any() or (self._ceiling < 1).any()
        return isinstance(self.model.capture, BetaCapture) and plain and not scaled

    def _known_p(self) -> Floats:
        known = np.full(len(self.survey), np.nan)
        for stratum, p in self.model.marks.known_p:
            where = self.survey.covered(stratum)
            most = 1 / max(1, self.survey.gear[where].max())
            if not 0 < p <= most:
                raise InputError(
                    f"--known-p gives {p:g} for stratum {stratum}. It must be above 0 and at most {most:g}"
                    + (", since gear multiplies it." if most < 1 else ".")
                )
            if (abs(known[where] - p) > 0).any():
                raise InputError(f"--known-p gives two values for stratum {stratum}. Give one.")
            known[where] = p
        return known

    def _share_available(self, name: str, belief: Beta) -> int:
        self.field.priors[name] = belief, AVAILABLE
        return int(self.field.logit_beta(belief).unknowns[0])

    def _recoveries(self, lags: int) -> tuple[Integers, Floats]:
        survey = self.survey
        recovery = np.arange(len(survey))[:, None] + np.arange(lags)
        inside = recovery < survey.starts[survey.season_of + 1, None]
        recovery = np.minimum(recovery, len(survey) - 1)
        fishing = survey.effort if survey.lagged or self.model.marks.exposed else survey.effort > 0
        return recovery, (fishing * survey.gear)[recovery] * inside

    def _rough_p(self) -> Floats:
        marked = np.where(self.survey.trials, self.survey.marked * self.survey.gear, 0)
        recaptured = np.nansum(self.survey.recaptured, axis=1) * self.survey.trials
        pooled = (recaptured.sum() + 0.5) / (marked.sum() + 1)
        if self.survey.lagged:
            return np.full(len(marked), pooled)
        return np.asarray((recaptured + 10 * pooled) / (marked + 10))

    def _check_extra_gear(self, rough_p: Floats) -> None:
        """Gear times p is a probability. A trial that missed several fish holds it below 1; no other does."""
        survey, gear = self.survey, self.survey.gear
        held = survey.trials & (survey.marked - survey.recaptured[:, 0] >= 5) & (not survey.lagged)
        crowded = (gear * self._ceiling > 1) & (gear * rough_p > MOST_WITH_EXTRA_GEAR) & ~held
        if crowded.any():
            raise InputError(
                f"With the extra gear of {self.survey.named(crowded)}, the chance of capture could pass 1. "
                f"Divide the gear column by {self.survey.gear.max():g}, so that the most gear counts as 1."
            )

    def _add_recaptures(self) -> None:
        survey, trials = self.survey, self.trials
        counts = np.zeros(self.exposure.shape)
        counts[:, : survey.recaptured.shape[1]] = survey.recaptured
        if (impossible := survey.trials & ((counts > 0) & (self.exposure == 0)).any(axis=1)).any():
            raise InputError(
                f"Marks of {survey.named(impossible)} were recaptured when the trap was not fishing. "
                "Correct the lags, or give the effort of the strata in which they were caught."
            )
        certain = (self.exposure * self.known_p[self.recovery] >= 1).all(axis=1) & survey.trials
        lost = certain & (counts.sum(axis=1) < survey.marked)
        if lost.any() and isinstance(self.model.travel, FreeTravel) and not self.side_studies:
            raise InputError(
                f"Some marks of {survey.named(lost)} were never recaptured, though --known-p says that "
                "every fish that came by was caught. Lower it, or add --available."
            )
        used: Mask = ~np.isnan(counts[trials]) & (self.exposure[trials] > 0)
        recovery = self.recovery[trials][used]
        factors = [
            self._capture_factor[recovery],
            *(f[used] for f in (self.journeys.factors if self.journeys else ())),
        ]
        if self.side_studies:
            factors.append(self.field.counts.share(self._available[survey.season_of[recovery]]))
        weights = self.exposure[trials][used] * self._capture_weight[recovery]
        self.field.counts.multinomial(
            survey.marked[trials], np.nonzero(used)[0], counts[trials][used], weights, factors
        )

    def _add_catches(self, log_sizes: Linear, rough_p: Floats) -> None:
        census, fished = self.census, self.survey.effort * self.survey.gear
        unknown = np.zeros(census.present.shape, int)
        unknown[census.present] = log_sizes.unknowns
        column, stratum = np.nonzero(~np.isnan(census.catch))
        count, group = np.nonzero(census.shares[column, :, stratum] * census.present.T[stratum])
        where = stratum[count]
        self.field.counts.poisson(
            census.catch[column, stratum],
            count,
            census.shares[column[count], group, where] * fished[where] * self._capture_weight[where],
            [self._capture_factor[where], self.field.counts.exponential(unknown[group, where])],
        )
        rough = (census.rough_catch + 0.5) / (np.where(fished > 0, fished, 1) * rough_p)
        self.field.guess(log_sizes, np.log(rough[census.present]))

    @np.errstate(over="ignore")
    def derive(self, unknowns: Floats, sds: Floats, generator: np.random.Generator) -> dict[str, Floats]:
        """What is reported, from draws of the sampler. Every array is (draw, ..., chain)."""
        draws = {name: sds[:, k] for k, name in enumerate(self.field.sds)}
        draws |= {name: value.at(unknowns)[:, 0] for name, value in self.field.reported.items()}
        for name, value in self.field.by_stratum.items():
            draws[name] = value[self.shown].at(unknowns).astype(np.float32)
        available = None
        if self.side_studies:
            available = expit(unknowns.take(self._available[list(self.setup.reported)], axis=1))
            draws |= {study.name: available[:, place] for place, study in enumerate(self.side_studies)}
        if self.journeys:
            shown = np.isin(self.trials, self.shown)
            draws["travel"] = self.journeys.shares(unknowns).compress(shown, axis=1)
        log_sizes = None
        if self.log_sizes:
            shown = np.isin(np.nonzero(self.census.present)[1], self.shown)
            log_sizes = unknowns.take(self.log_sizes.unknowns[shown], axis=1)
        shares = 1 / (1 + np.exp(-unknowns.take(self.logits.unknowns[self.shown], axis=1)))
        return draws | self._fish(shares, log_sizes, available, draws.get("travel"), generator)

    def draw_exactly(self, count: int, chains: int, generator: np.random.Generator) -> dict[str, Floats]:
        """Independent draws of an `exact` model, like those of `derive`."""
        capture = self.model.capture
        assert isinstance(capture, BetaCapture)
        units, trials = capture.units(self.survey), self.trials[np.isnan(self.known_p[self.trials])]
        marked, recaptured = (
            np.bincount(units[trials], counts[trials], units[-1] + 1)[:, None]
            for counts in (self.survey.marked, self.survey.recaptured[:, 0])
        )
        a, b = capture.capture.a + recaptured, capture.capture.b + marked - recaptured
        shares = generator.beta(a, b, (count, len(a), chains))
        return self._fish(shares[:, units[self.shown]], None, None, None, generator)

    def _fish(
        self,
        p: Floats,
        log_sizes: Floats | None,
        available: Floats | None,
        travel: Floats | None,
        generator: np.random.Generator,
    ) -> dict[str, Floats]:
        p, known = p * self._ceiling[self.shown, None], self.known_p[self.shown]
        p[:, ~np.isnan(known)] = known[~np.isnan(known), None]
        marks = self.marked_fish.draw(p, available, travel, generator)
        return {"capture_probability": p, "marks": marks} | self.passage.draw(p, log_sizes, generator)
