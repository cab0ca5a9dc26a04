"""The trials, as counts for the sampler, and what its draws say of each one."""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit, logit

from recapture.arrays import Floats, Integers, Mask
from recapture.errors import InputError
from recapture.models.builder import Builder, Linear
from recapture.models.counts import NO_FACTOR
from recapture.notices import Setting, remedy
from recapture.season.model.catches import Chances
from recapture.season.model.faults import Faults
from recapture.season.model.floods import SpellFalls, lower_for_floods
from recapture.season.model.flow import is_log_flow
from recapture.season.model.model import AVAILABLE
from recapture.season.model.outline import Outline
from recapture.season.model.routes import routes_of
from recapture.season.model.setup import Setup
from recapture.season.model.sharing import OF_SITE
from recapture.season.model.spells import Spell, find_spells
from recapture.season.model.travel import FreeTravel


class Recaptures:
    """Arrays have a row for each trial of every season that is used, and perhaps a column for each lag.

    `logits` and `capture` are each stratum's logit of capture probability and that probability.
    """

    def __init__(
        self, builder: Builder, setup: Setup, outline: Outline, logits: Linear, capture: Chances
    ) -> None:
        self.builder = builder
        self.model = setup.model
        self.outline = outline
        self.trapping = outline.trapping
        self.releases = outline.trapping.releases
        self.travels = self.releases.recaptured.shape[1] > 1
        self.routes = routes_of(setup)
        self.season = self.trapping.season_of[self.releases.position]
        self.shown = np.flatnonzero(np.isin(self.season, setup.reported))
        self.reported = list(setup.reported)
        # Travel time belongs to a stratum of release, which several trials may share.
        self.strata, self.journey = np.unique(self.releases.position, return_inverse=True)

        self.available = self._shares_available()
        self.journeys = None
        if self.model.travel and len(self.releases):
            self.journeys = self.model.travel.journeys(builder, self.trapping, self.strata)
        self.exposed = self._shares_exposed()
        estimated = outline.meets_no_known_p(self.routes.recovery)
        self.fallible: Mask = np.asarray(estimated & bool(self.model.trials))
        self.faults = self._faults()
        self.spells = SpellFalls(builder, self.trapping, self._spells(), self.reported)
        self.own = self._own_terms(logits)
        self._add_counts(capture)

    @property
    def plain(self) -> bool:
        """Whether every trial is binomial in its stratum's capture probability."""
        scaled = (self.routes.exposure != 1).any() or self.routes.at_risk.any()
        return not (self.journeys or self.outline.side_studies or scaled or self.fallible.any())

    def _shares_available(self) -> Integers:
        """The unknown that is each season's logit of it, if some marks never come by."""
        unknowns = {}
        for name, belief in dict(self.outline.side_studies).items():
            self.builder.priors[name] = belief, AVAILABLE
            unknowns[name] = self.builder.logit_beta(belief).unknowns[0]
        return np.array([unknowns[study.name] for study in self.outline.side_studies], int)

    def _shares_exposed(self) -> Integers | None:
        """Each site's unknown logit of the share of marks that meet outages, if that is in doubt."""
        if not self.routes.at_risk.any():
            return None
        belief = self.builder.use(self.model.marks, "marks_exposed")
        with self.builder.tier(OF_SITE):
            return self.builder.draw(belief, len(self.trapping.sites)).unknowns

    def _own_terms(self, logits: Linear) -> Linear | None:
        """Each fallible trial's own logit. With lags it is the log of what multiplies p."""
        part, builder = self.model.trials, self.builder
        if not part or not self.fallible.any():
            return None
        mean = Linear.of(np.zeros(len(self.releases)))
        for name, values in self.outline.trial_covariates.items():
            if f"slope[{name}]" not in builder.reported:
                scale = 1 if "=" in name else values.std()
                with builder.tier(OF_SITE):
                    slope = builder.draw(builder.use(part, "trial_slope"))
                builder.reported[f"slope[{name}]"] = slope * (1 / scale)
            mean += builder.reported[f"slope[{name}]"] * values
        if self.travels:
            return builder.normal(mean[self.fallible], builder.sd(part, "trial_error"))
        mean -= self.spells.of_trials()
        positions = self.releases.position[self.fallible]
        own = builder.normal(mean[self.fallible] + logits[positions], builder.sd(part, "trial_error"))
        builder.guess(own, logit(rough_capture(self.outline, cautious=True)[positions]))
        return own

    def _faults(self) -> Faults | None:
        part = self.model.trials
        if not part or not self.fallible.any():
            return None
        flows = [term.values for name, term in self.outline.covariates.items() if is_log_flow(name)]
        flood = part.flood_chances(flows[0] if flows else None, self.trapping.site_of)[self.releases.position]
        recaptured = np.nansum(self.releases.recaptured, axis=1)
        return Faults(self.releases.marked, recaptured, np.full(len(flood), part.failure), flood)

    def _spells(self) -> Iterable[Spell]:
        if not (self.faults and self.model.trials and self.model.trials.flood) or self.travels:
            return ()
        categories = [values for name, values in self.outline.trial_covariates.items() if "=" in name]
        kinds = np.unique([np.zeros(len(self.releases)), *categories], axis=1, return_inverse=True)[1]
        reach = self.routes.exposure[:, 0] * (1 - self.routes.at_risk / 2) * self.fallible
        return find_spells(self.trapping, self.faults.tables, reach, kinds.ravel())

    def _add_counts(self, capture: Chances) -> None:
        counts = np.zeros(self.routes.exposure.shape)
        counts[:, : self.releases.recaptured.shape[1]] = self.releases.recaptured
        self._check_possible(counts)
        used = ~np.isnan(counts) & (self.routes.exposure > 0)
        self._add_cells(counts, used & ~self.fallible[:, None], capture, None)
        if self.faults:
            self._add_cells(counts, used & self.fallible[:, None], capture, self.faults.tables)

    def _add_cells(self, counts: Floats, used: Mask, capture: Chances, tables: Floats | None) -> None:
        """Where exposure is in doubt a cell has two terms: the marks sure to meet the trap, and the rest."""
        make, routes = self.builder.counts, self.routes
        release, lags = np.nonzero(used)
        at_risk = routes.at_risk[release]
        count, is_rest = np.nonzero(np.c_[np.ones(len(release)), at_risk])
        trial, lag = release[count], lags[count]
        recovery = routes.recovery[trial, lag]
        weights = routes.exposure[trial, lag] * capture.weights[recovery]
        weights *= np.where(is_rest, at_risk[count], 1 - at_risk[count])

        factors = [capture.factors[recovery]]
        if self.own is not None and tables is not None:
            own = self.own.unknowns[np.cumsum(self.fallible)[trial] - 1]
            factors = [*factors, make.exponential(own)] if self.travels else [make.share(own)]
        if self.journeys:
            factors += [factor[self.journey[trial], lag] for factor in self.journeys.factors]
        if len(self.available):
            factors.append(make.share(self.available[self.season[trial]]))
        if self.exposed is not None:
            spared = make.rest(self.exposed[self.trapping.site_of[recovery]])
            factors.append(np.where(is_rest, spared, NO_FACTOR))
        make.multinomial(
            self.releases.marked, release, counts[used], weights, factors, count_of_term=count, tables=tables
        )

    def _check_possible(self, counts: Floats) -> None:
        def named(trials: Mask) -> str:
            return self.trapping.named(np.isin(np.arange(len(self.trapping)), self.releases.position[trials]))

        if (impossible := ((counts > 0) & (self.routes.exposure == 0)).any(axis=1)).any():
            raise InputError(
                f"Marks of {named(impossible)} were recaptured when the trap was not fishing. "
                "Correct the lags, or give the effort of the strata in which they were caught."
            )
        certain = (self.routes.exposure * self.outline.known_p[self.routes.recovery] >= 1).all(axis=1)
        lost = certain & (counts.sum(axis=1) < self.releases.marked)
        if lost.any() and isinstance(self.model.travel, FreeTravel) and not len(self.available):
            raise InputError(
                f"Some marks of {named(lost)} were never recaptured, though "
                + Setting("known_p")
                + " says that every fish that came by was caught.",
                remedies=[
                    remedy("Lower it", known_p=None),
                    remedy("Or give the share that comes by", available=None),
                ],
            )

    def derive(self, unknowns: Floats) -> dict[str, Floats]:
        """What is reported of how the marks behave. Every array is (draw, ..., chain)."""
        draws: dict[str, Floats] = {}
        for season in self.reported if len(self.available) else ():
            draws[self.outline.side_studies[season].name] = expit(unknowns[:, self.available[season]])
        if self.journeys:
            shown = np.isin(self.trapping.season_of[self.strata], self.reported)
            draws["travel"] = self.journeys.shares(unknowns).compress(shown, axis=1)
        if self.exposed is not None:
            for site in np.unique(self.trapping.site_of_season[self.reported]):
                draws[self.outline.exposure_names[self.trapping.sites[site]]] = expit(
                    unknowns[:, self.exposed[site]]
                )
        return draws

    def befell(
        self, unknowns: Floats, p: Floats, reach: Floats, shown: Outline, generator: np.random.Generator
    ) -> dict[str, Floats]:
        """Each reported trial's chance of having failed, and the chance of recapture that its marks had.

        `reach` is (draw, trial, lag, chain). Where a flood is drawn, `p` is lowered in place.
        """
        assert self.faults is not None
        fallible = self.fallible[self.shown]
        met = p.take(shown.recovery, axis=1)
        if self.own is not None:
            rows = (np.cumsum(self.fallible) - 1)[self.shown[fallible]]
            own = unknowns.take(self.own.unknowns[rows], axis=1)[:, :, None]
            met[:, fallible] = met[:, fallible] * np.exp(own) if self.travels else expit(own)
        logits = logit(np.clip((reach * met).sum(axis=2), 1e-300, 1 - 1e-12))
        failure, fall, flooded = self.faults.draw(self.shown, self.season[self.shown], logits, generator)
        fall *= fallible[:, None]

        if len(self.shown):
            lower_for_floods(p, shown.trapping, reach, fall, flooded)
        self.spells.settle(p, failure, unknowns, generator)
        return {
            "trial_failure": (failure * fallible[:, None]).astype(np.float32),
            "trial_chance": expit(logits - fall).astype(np.float32),
        }


def rough_capture(outline: Outline, cautious: bool) -> Floats:
    """A first guess at p. One that is `cautious` does not believe a very low trial."""
    trapping = outline.trapping
    marked = np.where(trapping.trials, trapping.marked * trapping.gear, 0)
    recaptured = np.nansum(trapping.recaptured, axis=1) * trapping.trials
    site_marked, site_recaptured = (np.bincount(trapping.site_of, counts) for counts in (marked, recaptured))
    pooled = (site_recaptured + 0.5) / (site_marked + 1)
    pooled = np.where(site_marked > 0, pooled, (recaptured.sum() + 0.5) / (marked.sum() + 1))[
        trapping.site_of
    ]
    if trapping.lagged:
        return np.asarray(pooled)
    own = (recaptured + 10 * pooled) / (marked + 10)
    return np.asarray(np.clip(own, np.minimum(pooled / 2, 0.9), 0.9) if cautious else own)
