"""Schnabel's and Schumacher and Eschmeyer's estimates, from repeated samples of a closed population."""

import math

from scipy.special import stdtrit

from recapture.arrays import Floats
from recapture.classical.result import ClassicalResult, DoesNotApply, Estimate, Interval, ratio
from recapture.counting import poisson_limits


def repeated_samples(caught: Floats, recaptured: Floats, at_large: Floats, level: float) -> ClassicalResult:
    """Every estimate from each sample's catch, its recaptures, and the marks at large before it."""
    counts = {"samples": len(caught), "caught": int(caught.sum()), "recaptured": int(recaptured.sum())}
    result = ClassicalResult(level, counts=counts)
    seen = float((at_large + caught - recaptured).max())
    for method, extra in (("schnabel", 0), ("schnabel_chapman", 1)):
        result.population[method] = schnabel(caught, recaptured, at_large, level, extra).at_least(seen)
    with result.trying("schumacher_eschmeyer") as method:
        result.population[method] = schumacher_eschmeyer(caught, recaptured, at_large, level).at_least(seen)
    return result


def schnabel(caught: Floats, recaptured: Floats, at_large: Floats, level: float, extra: int = 0) -> Estimate:
    """Schnabel's estimate. With an `extra` recapture it is Chapman's less biased form."""
    exposure, total = float(caught @ at_large), float(recaptured.sum())
    size, spread = exposure / (total + extra), math.sqrt(total) / exposure
    fewest, most = poisson_limits(total, level)
    intervals = {
        "poisson": (exposure / (most + extra), exposure / (fewest + extra)),
        "t": _inverted(size, spread, max(1, len(caught) - 1), level),
    }
    return Estimate(size, spread * size**2, intervals)


def schumacher_eschmeyer(caught: Floats, recaptured: Floats, at_large: Floats, level: float) -> Estimate:
    """The weighted regression, through the origin, of the marked share on the marks at large."""
    if (at_large > 0).sum() < 2 or len(caught) < 3:
        raise DoesNotApply("it needs three samples or more")
    squares, products, df = float(caught @ at_large**2), float(recaptured @ at_large), len(caught) - 2
    size = squares / products
    residuals = float(caught @ (recaptured / caught - at_large / size) ** 2)
    spread = math.sqrt(residuals / (df * squares))
    return Estimate(size, spread * size**2, {"t": _inverted(size, spread, df, level)})


def _inverted(size: float, spread: float, df: int, level: float) -> Interval:
    half = float(stdtrit(df, (1 + level) / 2)) * spread
    return 1 / (1 / size + half), ratio(1, 1 / size - half)
