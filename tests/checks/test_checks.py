import shutil

import numpy as np
import pytest
from scipy import stats
from scipy.special import gammaln

import recapture
from benchmarks.peers import jags_models
from benchmarks.peers.season import Season
from recapture.sampler.convergence import effective_size, split
from recapture.season.checks.observations import Samples, catches, recaptures

QUICK = {"chains": 4, "draws": 250, "burn_in": 200, "seed": 1}


def mean_and_error(values):
    """Of (chain, draw) values."""
    values = np.asarray(values, float)
    size = effective_size(split(values[None]))[0]
    return values.mean(), 0 if np.isnan(size) else values.std() / np.sqrt(size)


def from_draws(season, draws):
    """Each statistic with its Monte Carlo error, straight from its definition."""
    p, fish, trials = draws["capture_probability"], draws["unmarked"], season.marked > 0
    sizes = np.concatenate(
        [fish, np.broadcast_to(season.marked[trials], (*p.shape[:2], trials.sum()))], axis=2
    )
    chances = np.concatenate([p, p[..., trials]], axis=2)
    real = np.r_[season.catch[0], season.recaptured[trials, 0]]
    simulated = np.random.default_rng(0).binomial(sizes.astype(int), chances)

    def deviance(k, n=sizes, p=chances):
        return -2 * (
            gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1) + k * np.log(p) + (n - k) * np.log1p(-p)
        )

    measures = {"deviance": deviance, "freeman_tukey": lambda k: (np.sqrt(k) - np.sqrt(sizes * chances)) ** 2}
    parts = {"catch": slice(season.size), "recaptures": slice(season.size, None), "both": slice(None)}
    total = deviance(real).sum(axis=2)
    mean, error = mean_and_error(total)
    at_mean = deviance(real, *(np.exp(np.log(values).mean(axis=(0, 1))) for values in (sizes, chances))).sum()
    found = {
        "pd": (mean - at_mean, error),
        "dic": (2 * mean - at_mean, 2 * error),
        "pd_variance": mean_and_error((total - mean) ** 2 / 2),
        "dic_variance": mean_and_error(total + (total - mean) ** 2 / 2),
    }
    for name, measure in measures.items():
        excess = measure(simulated) - measure(real)
        found |= {
            (name, part): mean_and_error(excess[..., cells].sum(axis=2) > 0) for part, cells in parts.items()
        }
    return found


@pytest.mark.parametrize("model", ["pooled", "hierarchical", "btspas"])
@pytest.mark.study
def test_agrees_with_values_from_jags_draws(need, trinity, trinity_fit, model):
    need(shutil.which("jags"), "JAGS")
    season = Season(trinity, drop_marks=[41], jump_after=[22, 39] * (model == "btspas"))
    theirs = from_draws(season, getattr(jags_models, model)(season, draws=2500, burn_in=500))
    checks = recapture.check(trinity_fit(model, cleaned=True))
    for name, (value, error) in theirs.items():
        ours = getattr(checks, name) if isinstance(name, str) else checks.p_values[name[0]][name[1]]
        # Our 4,000 draws are about as many, in effect, as JAGS's, so the errors are alike.
        assert abs(ours - value) <= 4 * np.sqrt(2) * error, name


def test_the_p_value_rejects_pooled_on_trinity(trinity_fit):
    checks = recapture.check(trinity_fit("pooled", cleaned=True))
    assert all(values["both"] < 0.001 for values in checks.p_values.values())
    assert checks.misfits == ["recaptures"]


def test_the_p_value_does_not_reject_pooled_on_its_own_data(trinity):
    rejected = []
    for seed in range(20):
        generator = np.random.default_rng(seed)
        season = trinity.assign(
            recaptured=generator.binomial(trinity.marked, 0.05),
            unmarked=generator.binomial(20 * trinity.unmarked, 0.05),
        )
        checks = recapture.check(recapture.fit(season, "pooled", seed=seed, draws=100))
        rejected.append([values["both"] < 0.05 for values in checks.p_values.values()])
    assert np.sum(rejected, axis=0).max() <= stats.binom.ppf(0.999, 20, 0.05)


def test_deviance_is_multinomial():
    chance, counts = np.array([[[0.1, 0.0, 0.3]]]), np.array([[4.0, 0, 7]])
    expected = -2 * stats.multinomial.logpmf([4, 7, 19], 30, [0.1, 0.3, 0.6])
    assert Samples(np.array([[30.0]]), chance, counts).deviance() == pytest.approx([expected])


def test_a_dropped_value_does_not_leak(table):
    seasons = (table([8] * 6, 80, unmarked=[30, 90, value, 200, 70, 10]) for value in (150, 99999))
    plausible, absurd = (recapture.check(recapture.fit(s, drop_catch=[3], **QUICK)).record() for s in seasons)
    assert plausible == absurd


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("trinity-2003-chinook-clips", {"clip_share": 0.25}),
        (
            "trinity-2003-steelhead",
            {"groups": "wild_age0,wild_age1,hatchery_age1", "starts_after": {"hatchery_age1": 11}},
        ),
        ("fallback-adults", {"available": "40/66"}),
        ("conne-1987-smolts", {"travel": "lognormal"}),
    ],
)
def test_every_design_expects_what_it_saw(shared, name, options):
    fit = recapture.fit(shared / "data" / f"{name}.csv", **options, **QUICK)
    for samples in (catches(fit, np.arange(1000)), recaptures(fit, np.arange(1000))):
        expected = (samples.size[..., None] * samples.chance).mean(axis=0)
        assert (abs(np.sqrt(expected) - np.sqrt(samples.counts)) < 2).all()
    checks = recapture.check(fit)
    assert 0 < checks.pd < checks.mean_deviance


@pytest.mark.parametrize("model", ["smooth", "hierarchical", "stratified", "pooled"])
def test_extreme_seasons_give_finite_checks_and_a_plot(table, model):
    extreme = table([0, 20, 0, 0, 1], [20, 20, 20, 0, 20], unmarked=[0, 15, 0, 0, 2])
    for season, options in [
        (extreme, {}),
        (table([0] * 5, 0), {"known_p": dict.fromkeys(range(1, 6), 0.5) | {3: 1}}),
    ]:
        checks = recapture.check(recapture.fit(season, model, **options, **QUICK))
        assert np.isfinite([checks.dic, checks.dic_variance, checks.score]).all()
        assert len(recapture.plots.checks(checks).axes) == 7
    assert checks.p_values["deviance"]["recaptures"] is None


def test_commands_give_the_same_checks_from_a_table_and_a_saved_fit(command, examples, season_fit, tmp_path):
    saved = command(
        "check", season_fit.save(tmp_path / "fit.nc"), "--json", "--plot", tmp_path / "checks.svg"
    ).json
    direct = command("fit", examples / "season.csv", "--seed", 1, "--checks", "--json").json["checks"]
    assert direct.items() <= saved.items() and len(direct["trials"]) == 13
    assert "Freeman-Tukey" in (tmp_path / "checks.svg").read_text()


def test_check_exits_3_when_the_chains_have_not_converged(command, examples):
    outcome = command("check", examples / "season.csv", "--draws", 10, "--seed", 1)
    assert outcome.status == 3 and "NOT CONVERGED" in outcome.out and "DIC" in outcome.out
