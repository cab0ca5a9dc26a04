"""Each trial's recaptures, predicted from the other trials without refitting.

Weighting draws by 1/likelihood fails where every stratum has its own effect, since that effect follows its
trial. So the effect is integrated out, and so is its sd, which one bad trial inflates. Only the trend is left
to be weighted. Both integrals are sums over grids, and the work grows linearly with the trials.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import bdtr, betaln, expit, logit, ndtr, softmax, xlog1py, xlogy

from recapture.arrays import Floats, Integers, Mask
from recapture.models.capture import BetaCapture
from recapture.models.priors import Fixed
from recapture.results.fit import Fit
from recapture.results.observations import picked, routes, spread_draws

# About the chance that any trial of a fit is flagged when the model is right.
FALSE_ALARM = 0.025
FEWEST_TRIALS, MOST_DESCRIBED = 4, 3
_DRAWS, _STEP, _MOST_POINTS, _TINY = 1000, 0.05, 500, 1e-100


@dataclass(frozen=True, eq=False, repr=False)
class TrialPredictions:
    """What the other trials predict of each one. With lags, a trial's count is its total recaptures.

    Attributes
    ----------
    positions
        Each trial's place in `fit.survey`. The other arrays follow this order.
    chances, weights
        (trial, point): the predicted distribution of a marked fish's chance of recapture.
    score
        The log probability that the prediction gave to the real count.
    judged
        Whether the other trials say enough for a count to be called surprising.
    """

    fit: Fit
    positions: Integers
    marked: Floats
    recaptured: Floats
    chances: Floats
    weights: Floats
    score: Floats
    judged: Mask

    @cached_property
    def expected(self) -> Floats:
        """Recaptures at the median of the predicted chance."""
        middle = (self.weights.cumsum(axis=1) < 0.5).sum(axis=1)
        return np.asarray(self.marked * self.chances[np.arange(len(middle)), middle])

    @cached_property
    def p_value(self) -> Floats:
        """Twice the chance of a count at least this far out on its side; NaN where not `judged`."""
        few = self.recaptured < self.expected
        trial, point = np.nonzero(self.weights > 1e-14)
        chance, count = (
            self.chances[trial, point],
            np.where(few, self.recaptured, self.marked - self.recaptured),
        )
        tails = bdtr(count[trial], self.marked.astype(int)[trial], np.where(few[trial], chance, 1 - chance))
        tail = np.bincount(trial, tails * self.weights[trial, point], len(few))
        return np.where(self.judged, np.clip(2 * tail, 1e-12, 1), np.nan)

    @property
    def outlier(self) -> Mask:
        """Trials that are surprising even when the number of trials is allowed for."""
        return np.asarray(self.p_value * self.judged.sum() < FALSE_ALARM)

    @cached_property
    def interval(self) -> Floats:
        """The lower and upper ends of each predicted count, at the fit's level."""
        generator, level = np.random.default_rng(self.fit.options.seed), self.fit.options.level
        shares, ends = (np.arange(4000) + 0.5) / 4000, np.zeros((2, len(self.marked)))
        for trial, (marked, chances) in enumerate(zip(self.marked, self.chances, strict=True)):
            counts = generator.binomial(
                int(marked), chances[self.weights[trial].cumsum().searchsorted(shares)]
            )
            ends[:, trial] = np.quantile(counts, [(1 - level) / 2, (1 + level) / 2], method="inverted_cdf")
        return ends

    def table(self) -> pd.DataFrame:
        """A row for each trial."""
        survey = self.fit.survey
        names = survey.joined(lambda season: np.full(len(season), season.name, object))
        strata = survey.joined(lambda season: np.array(season.strata, object))
        return pd.DataFrame(
            {
                **({"season": names[self.positions]} if len(survey.seasons) > 1 else {}),
                "stratum": strata[self.positions],
                "marked": self.marked.astype(int),
                "recaptured": self.recaptured.astype(int),
                "expected": self.expected,
                "lower": self.interval[0].astype(int),
                "upper": self.interval[1].astype(int),
                "p_value": self.p_value,
                "score": self.score,
                "outlier": self.outlier,
            }
        ).infer_objects()

    def warnings(self) -> Iterator[str]:
        """A sentence for each outlier, or one for all where there are many."""
        survey, outliers = self.fit.survey, np.flatnonzero(self.outlier)
        if many := len(outliers) > MOST_DESCRIBED:
            named = survey.named(np.isin(np.arange(len(survey)), self.positions[outliers]))
            yield (
                f"{len(outliers)} of {len(self.marked)} trials do not fit the others: {named}. "
                "Either their records are wrong, or capture probability varies more than the "
                f"{self.fit.model.name} model allows."
            )
        for trial in [outliers[self.score[outliers].argmin()]] if many else outliers:
            label, expected = survey.labels[self.positions[trial]], self.expected[trial]
            place = self.positions[trial]
            share = self.fit.share(
                np.arange(len(survey)) == place, survey.seasons[survey.season_of[place]].name
            )
            stake = f"That stratum makes up {share:.0%} of the total. " * (share > 0.1 and not survey.lagged)
            yield (
                f"The trial in stratum {label} is {'the worst' if many else 'an'} outlier: "
                f"{self.recaptured[trial]:,.0f} of {self.marked[trial]:,.0f} marks were recaptured, "
                f"where the other trials predict about {expected:,.{int(expected < 3)}f}. {stake}Check its "
                f"record, and if the trial went wrong, leave it out with --drop-marks {label}."
            )

    def __repr__(self) -> str:
        return f"<Predictions of {len(self.marked)} trials, {self.outlier.sum()} outlying>"


def predict_trials(fit: Fit) -> TrialPredictions:
    """Predict each trial from the others: leave-one-out cross-validation.

    Examples
    --------
    >>> trials = predict_trials(recapture.fit("examples/season.csv", seed=1)).table()
    >>> trials[trials.outlier]
    """
    survey, assembly, draws = fit.survey, fit.assembly, spread_draws(fit, _DRAWS)
    strata, reach = routes(fit, draws)
    used = reach[0].any(axis=1)
    positions, strata, reach = np.flatnonzero(survey.trials)[used], strata[used], reach[:, used]
    marked, recaptured = survey.marked[positions], np.nansum(survey.recaptured[positions], axis=1)
    known_p = assembly.known_p[assembly.shown][strata]
    known = (~np.isnan(known_p) | (reach[0] == 0)).all(axis=1)
    free, judged = ~known, np.ones(len(positions), bool)
    parts: list[tuple[Mask, Floats, Floats, Floats]] = []
    if known.any():
        chances = np.sort((reach * np.nan_to_num(known_p)).sum(axis=2)[:, known].T)[
            :, :: 1 + len(draws) // 200
        ]
        likelihood = np.exp(_log_binomial(marked[known], recaptured[known], chances))
        score = np.log(np.maximum(likelihood.mean(axis=1), _TINY))
        parts.append((known, chances, np.ones(chances.shape), score))
    if free.any():
        counts, reach = (marked[free], recaptured[free]), reach[:, free]
        if isinstance(capture := fit.model.capture, BetaCapture):
            units = capture.units(survey)[positions[free]]
            judged[free] = np.bincount(units)[units] > 1
            parts.append((free, *_from_beta(capture, units, *counts, reach.sum(axis=2).mean(axis=0))))
        else:
            judged[free] = assembly.survey.trials.sum() >= FEWEST_TRIALS
            trend = expit(picked(fit, "capture_trend", draws)[:, strata[free]])
            trend = np.where(np.isnan(known_p[free]), trend, known_p[free])
            parts.append((free, *_from_trend(fit, draws, *counts, trend, reach)))

    shape = len(positions), max([1] + [part[1].shape[1] for part in parts])
    chances, weights, score = np.zeros(shape), np.zeros(shape), np.zeros(len(positions))
    for rows, points, mass, scores in parts:
        chances[rows, : points.shape[1]], score[rows] = np.minimum(points, 1), scores
        weights[rows, : points.shape[1]] = mass / mass.sum(axis=1, keepdims=True)
    return TrialPredictions(fit, positions, marked, recaptured, chances, weights, score, judged)


def _log_ways(marked: Floats, recaptured: Floats) -> Floats:
    return np.asarray(-np.log1p(marked) - betaln(marked - recaptured + 1, recaptured + 1))


def _log_binomial(marked: Floats, recaptured: Floats, chances: Floats) -> Floats:
    """The log likelihood of each trial's row of chances."""
    marked, recaptured, chances = marked[:, None], recaptured[:, None], np.minimum(chances, 1)
    return np.asarray(
        _log_ways(marked, recaptured) + xlogy(recaptured, chances) + xlog1py(marked - recaptured, -chances)
    )


def _from_beta(
    capture: BetaCapture, units: Integers, marked: Floats, recaptured: Floats, reach: Floats
) -> tuple[Floats, Floats, Floats]:
    """Beta-binomial, and exact unless something scales p: then a trial counts as that share of its marks."""
    missed = np.maximum(marked * reach - recaptured, 0)
    a = capture.capture.a + np.bincount(units, recaptured)[units] - recaptured
    b = capture.capture.b + np.bincount(units, missed)[units] - missed
    b = np.maximum((a + b) / reach - a, b / reach / 2)  # Extra gear cannot take the chance past 1.
    logits = np.log(a / b)[:, None] + np.sqrt(1 / a + 1 / b)[:, None] * np.linspace(-10, 10, 201)
    density = a[:, None] * logits - (a + b)[:, None] * np.logaddexp(0, logits)
    score = _log_ways(marked, recaptured) + betaln(a + recaptured, b + marked - recaptured) - betaln(a, b)
    return expit(logits), softmax(density, axis=1), score


def _from_trend(
    fit: Fit, draws: Integers, marked: Floats, recaptured: Floats, trend: Floats, reach: Floats
) -> tuple[Floats, Floats, Floats]:
    """`trend` is p without its noise, and `reach` what multiplies it, each as (draw, trial, lag)."""
    most = reach.sum(axis=2).max(axis=0)
    centres = logit(np.clip((trend * reach).sum(axis=2) / most, 1e-7, 1 - 1e-7))
    own = logit(np.minimum((recaptured + 0.5) / (marked + 1) / most, 1 - 0.5 / (marked + 1)))
    errors = np.sqrt(1 / (recaptured + 0.5) + 1 / (marked - recaptured + 0.5))
    low, high = min(own.min() - 4, centres.min() - 1), max(own.max() + 4, centres.max() + 1)
    step = max(min(_STEP, errors.min()), (high - low) / _MOST_POINTS)
    logits = np.arange(low, high, step)
    chances = most[:, None] * expit(logits)

    # A likelihood that is narrower than the grid's step is widened to it, and keeps its area.
    peak = _log_binomial(marked, recaptured, np.minimum(recaptured / marked, most)[:, None])
    power = np.minimum(errors / (0.6 * step), 1)[:, None] ** 2
    widened = peak + power * (_log_binomial(marked, recaptured, chances) - peak) + np.log(power) / 2
    likelihood = np.exp(np.maximum(widened, np.log(_TINY)))

    points = np.rint((centres - low) / step).astype(int)
    first, last = points.min(), points.max()
    cells = (points - first + (last + 1 - first) * np.arange(len(marked))).ravel()
    # Marks that arrive over several strata meet the average of those strata's noise.
    shares = reach.mean(axis=0) / reach.mean(axis=0).sum(axis=1, keepdims=True)
    sds, log_prior = _noise_grid(fit, draws)
    kernels = [
        _kernel(sd * np.sqrt((shares**2).sum(axis=1).mean()) / step, len(logits), first, last) for sd in sds
    ]
    marginals = [likelihood @ kernel.T for kernel in kernels]
    fits = [np.log(marginal).take(cells).reshape(points.shape).sum(axis=1) for marginal in marginals]
    weights = np.zeros(chances.shape)
    for kernel, marginal, chance_of_sd in zip(
        kernels, marginals, softmax(log_prior + fits, axis=0), strict=True
    ):
        mass = np.bincount(cells, chance_of_sd.repeat(len(marked)), marginal.size).reshape(marginal.shape)
        weights += np.maximum(mass / marginal, _TINY) @ kernel
    return chances, weights, np.log((weights * likelihood).sum(axis=1) / weights.sum(axis=1))


def _noise_grid(fit: Fit, draws: Integers) -> tuple[Floats, Floats]:
    """Values of the noise's sd, and their log weights before the reported trials, as (sd, draw or 1)."""
    prior = fit.priors["capture_noise"][0]
    if isinstance(prior, Fixed):
        return np.array([prior.sd]), np.zeros((1, 1))
    prior = fit.assembly.field.sds["capture_noise"]
    drawn = np.log(np.maximum(picked(fit, "capture_noise", draws) - prior.lower, 1e-300))
    low, high = np.quantile(drawn, [0.005, 0.999])
    edges = np.linspace(low, high + 0.01, 12)
    if fit.survey.trials.sum() < fit.assembly.survey.trials.sum():
        # The other seasons' trials hold the sd, so each draw keeps its own.
        nearest = abs(edges[:, None] - drawn).argmin(axis=0)
        return prior.lower + np.exp(edges), np.where(np.arange(len(edges))[:, None] == nearest, 0, -np.inf)
    # Without a bad trial the sd may lie far below any that was drawn.
    edges = np.concatenate([low - np.geomspace(4, min(edges[1] - low, 0.4), 6), edges])
    excess = np.exp((edges[1:] + edges[:-1]) / 2)
    sds = prior.lower + excess
    density = np.array(prior.terms()) @ [np.log(sds), sds**-2, 1 / sds, sds, sds**2]
    return sds, (density + np.log(excess * np.diff(edges)))[:, None]


def _kernel(sd: float, length: int, first: int, last: int) -> Floats:
    """Normal weights on a grid, about each centre from `first` to `last`. The ends take what lies beyond."""
    centres = np.arange(first, last + 1)
    bell = np.exp(np.maximum(-0.5 * (np.arange(-length, length) / sd) ** 2, np.log(_TINY)))
    kernel = np.lib.stride_tricks.sliding_window_view(bell, length)[length - centres] / (
        sd * np.sqrt(2 * np.pi)
    )
    kernel[:, 0] += ndtr((-0.5 - centres) / sd)
    kernel[:, -1] += ndtr((centres + 0.5 - length) / sd)
    return np.asarray(kernel / kernel.sum(axis=1, keepdims=True))
