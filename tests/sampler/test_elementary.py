import numpy as np
from numba import njit
from scipy import stats

from recapture.sampler.elementary import exp, log, normal_density_and_tail
from recapture.sampler.lanes import WIDTH, view


@njit
def _apply(arguments, exps, logs, densities, tails):
    x = view(arguments)
    for i in range(len(arguments)):
        view(exps)[i], view(logs)[i] = exp(x[i]), log(x[i])
        view(densities)[i], view(tails)[i] = normal_density_and_tail(x[i])


def apply(x):
    results = np.zeros((4, len(x) // WIDTH, WIDTH))
    _apply(np.array(x, float).reshape(-1, WIDTH), *results)
    return dict(zip(["exp", "log", "density", "tail"], results.reshape(4, -1), strict=True))


def test_exp():
    x = np.r_[np.linspace(-700, 700, 4000), np.linspace(-1, 1, 4000)]
    np.testing.assert_allclose(apply(x)["exp"], np.exp(x), rtol=1e-12)


def test_log():
    x = np.r_[np.geomspace(1e-300, 1e300, 4000), np.linspace(0.5, 2, 4000)]
    np.testing.assert_allclose(apply(x)["log"], np.log(x), rtol=1e-14, atol=1e-14)


def test_normal_density_and_tail():
    x = np.linspace(-35, 35, 8000)
    found = apply(x)
    np.testing.assert_allclose(found["density"], stats.norm.pdf(x), rtol=1e-12)
    np.testing.assert_allclose(found["tail"], stats.norm.sf(abs(x)), rtol=1e-9)


def test_extremes_are_never_taken_for_likely_values():
    np.testing.assert_allclose(apply([-np.inf, -1e9, 1e9, np.inf])["exp"], np.exp([-700, -700, 700, 700]))
    assert (apply([0, 1e-310, -1e-3, -5])["log"] < -1e100).all()
    assert (apply([-1e6, -50, 50, 1e6])["tail"] < 1e-300).all()
