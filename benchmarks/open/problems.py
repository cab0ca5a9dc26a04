"""The default models of the Lemhi and the American River, as our fits and as arrays for the peers.

The peers get the fastest form that we know: two binomials for each visit and class, in place of the m-array.
Of those released at a visit, some are seen again. Of those known to have passed one, some were seen there.
"""

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline

import recapture
from benchmarks.speed.measure import DATA

FOLDER = DATA / "histories"
LEMHI = FOLDER / "lemhi_pit.csv"


def carcass_files(river):
    """The histories, and the other two files as options."""
    stem = FOLDER / "carcass" / river
    return f"{stem}_histories.csv", {"chops": f"{stem}_chops.csv", "covariates": f"{stem}_covariates.csv"}


def fit(problem, **options):
    if problem == "lemhi":
        return recapture.survival(LEMHI, **options)
    histories, files = carcass_files("american_2021")
    return recapture.escapement(histories, **files, **options)


def binomials(codes, leaving=True, arriving=True):
    """By visit: those released and those of them seen again; those known to have passed, and those seen.

    The first two count only where `leaving` holds, and the others where `arriving` does.
    """
    seen = codes > 0
    before = seen.cumsum(axis=1) - seen > 0
    later = seen[:, ::-1].cumsum(axis=1)[:, ::-1] - seen > 0
    return {
        "released": ((codes == 1) & leaving).sum(axis=0),
        "again": ((codes == 1) & later & leaving).sum(axis=0),
        "passed": (before & (seen | later) & arriving).sum(axis=0),
        "recaptured": (before & seen & arriving).sum(axis=0),
    }


def binomials_by_age(codes):
    """As (age, visit), for carcasses that are 1, 2, and 3 or more intervals past their first find."""
    age = np.arange(codes.shape[1]) - (codes > 0).argmax(axis=1)[:, None]
    each = [binomials(codes, np.minimum(age + 1, 3) == k, np.minimum(age, 3) == k) for k in (1, 2, 3)]
    return stacked(each)


def stacked(tables):
    return {name: np.array([own[name] for own in tables]) for name in tables[0]}


def lemhi():
    return binomials(pd.read_csv(LEMHI).iloc[:, 3:].to_numpy())


def american(cuts):
    """`cuts` are the lengths at which our classes start."""
    histories, files = carcass_files("american_2021")
    codes, fish = pd.read_csv(histories).iloc[:, 1:].to_numpy(), pd.read_csv(files["covariates"])
    codes = np.where((codes == 2).cumsum(axis=1) > (codes == 2), 0, codes)
    chops = pd.read_csv(files["chops"]).to_numpy()[0, 1:]
    fish["band"] = np.searchsorted(cuts, fish["length"], side="right")
    keys, rows = zip(*sorted(fish.groupby(["band", "sex"]).indices.items()), strict=True)
    by_class = [binomials_by_age(codes[own]) for own in rows]
    first = np.array([np.bincount((codes[own] > 0).argmax(axis=1), minlength=len(chops)) for own in rows])

    known = first.sum(axis=1)
    sizes = known + chops.sum() * (known + 0.5) / (known + 0.5).sum()
    length = fish.groupby("band")["length"].mean().to_numpy()[[band for band, _ in keys]]
    visits, found = np.arange(len(chops)), first.sum(axis=0) + chops
    knots = -0.5 + (len(chops) - 1) / 8 * np.arange(-3, 12)
    return {
        **stacked(by_class),
        "first": first,
        "chops": chops,
        "male": np.array([sex == "M" for _, sex in keys], int),
        "size": _standard(length, sizes),
        "commonest": sizes.argmax(),
        "weight": sizes / sizes.sum(),
        "time": _standard(visits, found),
        "basis": BSpline.design_matrix(visits - 0.5, knots, 3, extrapolate=True).toarray(),
        "log_found": np.log(found * sizes.max() / sizes.sum()),
    }


def _standard(values, weights):
    return (values - np.average(values, weights=weights)) / np.sqrt(np.cov(values, aweights=weights, ddof=0))


def arrays(problem, ours):
    if problem == "lemhi":
        return lemhi()
    return american([float(label.split()[0]) for label in ours.breakdowns["length"][1:]])
