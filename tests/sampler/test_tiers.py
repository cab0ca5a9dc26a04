"""The guide in tiers is the whole guide where the variances are the usual ones, for far less work."""

from dataclasses import replace

import numpy as np
import pytest

import recapture
from benchmarks.designs import EVERYTHING
from benchmarks.prior_draws import PriorDraw
from recapture.models.builder import Builder
from recapture.options.fitting import FitOptions
from recapture.sampler.guide import Guide
from recapture.sampler.lanes import WIDTH
from recapture.sampler.quartet import Quartet
from recapture.sampler.warp import first_warp
from recapture.season.model import assembly
from recapture.season.model.assembly import Assembly
from recapture.season.model.outlining import outline_of
from recapture.season.model.setup import set_up


def posterior_of(table, options=None, model=None):
    options = options or FitOptions()
    setup = set_up(recapture.read_seasons(table, options), options, model)
    return Assembly(setup, outline_of(setup)[0]).builder.posterior()


def in_one_tier(posterior):
    return posterior._replace(tiers=np.zeros_like(posterior.tiers))


def gaussian(posterior):
    """The mean and covariance of a guide that is fitted at the model's own guess."""
    guide, sds = Guide(posterior), posterior.start_sd - posterior.variances.lower
    values = np.empty((1, guide.size + 1 + len(sds), WIDTH))
    values[0, guide.ranks] = np.append(posterior.start, -1)[:, None]
    values[0, guide.size + 1 :] = sds[:, None]
    target, quartet = (
        guide.fit(values, first_warp(sds, np.ones(len(sds)))),
        Quartet(guide, np.random.default_rng(1)),
    )

    def unknowns(white):
        quartet.state.position[: guide.size] = white[:, None]
        return quartet.settle(target)[0, guide.ranks[:-1], 0]

    mean = unknowns(np.zeros(guide.size))
    root = np.array([unknowns(white) - mean for white in np.eye(guide.size)])
    return mean, root.T @ root


def test_tiers_give_the_same_gaussian_at_the_usual_variances(monkeypatch):
    monkeypatch.setattr(assembly, "Builder", lambda tiered: Builder())
    design = replace(EVERYTHING, seasons=2, smooth=True, available=None)
    table = PriorDraw(design, np.random.default_rng(1)).table
    posterior = posterior_of(table, FitOptions(groups=design.columns), design.model)
    assert len(Guide(posterior).pattern.tiers) == 4
    for tiered, whole in zip(gaussian(posterior), gaussian(in_one_tier(posterior)), strict=True):
        assert tiered == pytest.approx(whole, abs=1e-7)


def test_a_step_with_many_seasons_costs_each_no_more_than_one_alone(shared):
    seasons = recapture.read_seasons(shared / "data/knights-landing-1996-2025-chinook.csv")
    alone, together = (Guide(posterior_of(table)) for table in (seasons[20], seasons))
    assert len(together.pattern.targets) / together.size < len(alone.pattern.targets) / alone.size
