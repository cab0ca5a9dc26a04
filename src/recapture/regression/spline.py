"""Bayesian P-spline regression of any y on x, on the sampler that fits seasons."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from recapture.arrays import Floats
from recapture.display.presented import Presented
from recapture.inference.quantities import Draws, elements
from recapture.inference.result import Assumptions
from recapture.inference.samplers import Progress, Sampled
from recapture.inference.sampling import draw_enough
from recapture.inference.stopping import unconverged
from recapture.models import splines
from recapture.models.builder import Builder
from recapture.models.part import Part, prior
from recapture.models.priors import Fixed, GammaInverseSd, GammaPrecision, Normal, SdPrior
from recapture.notices import as_caution
from recapture.options.keywords import keywords
from recapture.options.regression import MOST_KNOTS, SplineOptions
from recapture.regression.curve import Curve, asked_for, check_reach
from recapture.regression.points import Points, read_points
from recapture.regression.residuals import misfits, rough_scatter
from recapture.regression.view import CurveView
from recapture.tables.grid import Source


@dataclass(frozen=True, kw_only=True)
class _Priors(Part):
    """For a standardised y."""

    anchor: Normal = prior(Normal(0, 1000), "the first two coefficients")
    curve: SdPrior = prior(GammaInverseSd(0.05, 0.05), "1/lambda, the sd of their second differences")
    noise: SdPrior = prior(GammaPrecision(0.001, 0.001), "the sd of y about the curve")

    def describe(self) -> str:
        return (
            "The standardised y is a B-spline in x, plus Normal noise. The second differences of its "
            "coefficients are Normal about 0."
        )


class Regression(Curve, Presented):
    """A fitted curve, which `predict` and `band` give at any x."""

    analysis = "spline"

    def view(self) -> CurveView:
        return CurveView(self)

    def __repr__(self) -> str:
        verdict = "converged" if self.converged else "NOT converged"
        return f"<Regression of {self.points.y_name} on {self.points.x_name}, {verdict}>"


def _priors_for(points: Points, smoothness: float | None) -> _Priors:
    """The usual priors keep both sds above about 1% of y's. Precise data need them scaled down."""
    scatter = rough_scatter(points.x, points.y) / points.y.std(ddof=1)
    scale = 10.0 ** np.clip(np.round(np.log10(10 * scatter + 1e-9)), -3, 0).item()
    curve = GammaInverseSd(0.05, 0.05 * scale) if smoothness is None else Fixed(1 / smoothness)
    return _Priors(curve=curve, noise=GammaPrecision(0.001, 0.001 * scale**2))


@keywords(SplineOptions)
def spline(source: Source, *, progress: Progress | None = None, **options: Any) -> Regression:
    """Fit a smooth curve to y against x, with Normal errors.

    Parameters
    ----------
    source
        Any table: a file or a DataFrame.

    Examples
    --------
    >>> growth = spline("examples/growth.csv", x="day", y="length", seed=1)
    >>> growth.predict([30, 60])
    """
    chosen = SplineOptions.of(options).seeded()
    points = read_points(source, chosen)
    check_reach(points, asked_for(points, chosen))
    result = _fitted(points, chosen, progress)
    is_too_stiff = any(as_caution(warning).notice.kind == "curve_misses" for warning in result.warnings)
    # A given smoothness has its meaning only for the usual knots.
    if is_too_stiff and options.get("knots") is None and chosen.smoothness is None:
        return _fitted(points, replace(chosen, knots=MOST_KNOTS), progress)
    return result


def _fitted(points: Points, chosen: SplineOptions, progress: Progress | None) -> Regression:
    centre, scale = points.y.mean(), points.y.std(ddof=1)
    priors = _priors_for(points, chosen.smoothness)

    builder = Builder()
    knots = splines.even_knots(points.x.min(), points.x.max(), chosen.knots - 1, chosen.degree)
    noise, size = builder.sd(priors, "noise"), splines.basis_size(knots, chosen.degree)
    coefficients = builder.second_order_walk(size, builder.use(priors, "anchor"), builder.sd(priors, "curve"))
    curve = splines.spline(coefficients, knots, points.x, chosen.degree)
    builder.near_zero(curve - (points.y - centre) / scale, noise)

    def derive(unknowns: Floats, sds: Floats, generator: np.random.Generator) -> Draws:
        estimated = {"smoothness": 1 / sds[:, 1]} if chosen.smoothness is None else {}
        return {"noise_sd": scale * sds[:, 0], **estimated, "coefficient": centre + scale * unknowns}

    chains = Sampled(builder.posterior(), derive, chosen)
    axes = {"coefficient": {"knot": tuple(range(1, size + 1))}}
    draws, diagnostics, mixing = draw_enough(chains, partial(elements, axes=axes), size + 2, chosen, progress)
    warnings: list[str] = [*unconverged(diagnostics, chosen), *points.notes]
    fitted = curve.at((draws["coefficient"].mean(axis=(0, 1)))[None, :, None]).ravel()
    warnings += misfits(points, fitted)
    asked = asked_for(points, chosen)
    if ((asked < points.x.min()) | (asked > points.x.max())).any():
        warnings.append(
            f"Some predictions lie beyond the range of {points.x_name}, so they rest on the prior."
        )
    return Regression(
        points=points,
        options=chosen,
        assumptions=Assumptions("P-spline", priors.describe(), builder.priors),
        draws=draws,
        diagnostics=diagnostics,
        axes=axes,
        sources=(points.source,),
        warnings=tuple(warnings),
        mixing=mixing,
    )
