"""The plot of capture probability against each covariate."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import expit

from recapture.arrays import Floats
from recapture.display import drawing, style, words
from recapture.errors import InputError
from recapture.inference.statistics import interval_of
from recapture.season.answers.stretches import by_site, of_seasons
from recapture.season.results.estimate import RunEstimate
from recapture.season.views.plots.marks import Trials, scale


class _Site(NamedTuple):
    fit: RunEstimate
    name: str | None
    span: slice
    trials: Trials

    def values(self, term: str) -> Floats:
        return self.fit.outline.covariates[term].values[self.span]

    def fitted(self, values: dict[str, Floats]) -> Floats:
        """The interval of a usual stratum's p at these values of some terms."""
        draws = self.fit.draws
        logits = draws["capture_trend"][..., self.span].mean(axis=-1, keepdims=True)
        for term, at in values.items():
            own = f"slope[{term}][{self.name}]"
            slope = draws[own if own in draws else f"slope[{term}]"]
            logits = logits + slope[..., None] * (at - self.values(term).mean())
        return interval_of(expit(logits), self.fit.options.level)


def covariates(fit: RunEstimate) -> Figure:
    """Plot the trials and the fitted p against each covariate, with the others at their means."""
    if not fit.outline.covariates:
        raise InputError("This fit has no covariate.")
    columns: dict[str, list[str]] = {}
    for term in fit.outline.covariates:
        columns.setdefault(term.removesuffix("^2").partition("=")[0], []).append(term)
    trials, sites = Trials.of(fit), []
    for numbers in by_site(fit.trapping):
        span = of_seasons(fit.trapping, numbers).span
        sites.append(_Site(fit, fit.trapping.seasons[numbers[0]].site, span, trials.within(span)))
    wanted = [(site, column) for site in sites for column in columns]
    across = min(len(wanted), 2)
    rows = math.ceil(len(wanted) / across)
    figure, panels = style.new_figure(rows, across, height=0.8 + (2.7 if rows < 3 else 2.1) * rows)
    for axes, (site, column) in zip(panels, wanted, strict=False):
        (_categories if "=" in columns[column][0] else _numbers)(axes, site, column, columns[column])
        axes.set_ylabel("Capture probability")
        axes.set_title(style.literal(site.name) if len(sites) > 1 else "", fontsize=9)
    for axes in panels[len(wanted) :]:
        axes.remove()
    return drawing.finish(figure, fit, panels[: len(wanted)])


def _numbers(axes: Axes, site: _Site, column: str, terms: list[str]) -> None:
    x, centre = site.values(column), site.fit.outline.covariates[column].centre
    grid = np.linspace(x.min(), x.max(), 60)
    ends = site.fitted({term: grid if term == column else (grid - centre) ** 2 for term in terms})
    if is_logged := column.startswith("log("):
        x, grid = np.exp(x), np.exp(grid)
    drawing.band(axes, grid, ends, site.fit.options.level)
    few = len(site.fit.trapping.releases) <= 60
    site.trials.draw(axes, x, 4 if few else 2.5, bars=few)
    scale(axes, grid, ends, site.trials.ends[1])
    axes.set_xlabel(style.literal(f"{column[4:-1]} (log scale)" if is_logged else column))
    if is_logged:
        axes.set_xscale("log")
        style.count_axis(axes.xaxis)
        axes.tick_params(axis="x", labelsize=7.5)


def _categories(axes: Axes, site: _Site, column: str, terms: list[str]) -> None:
    codes = np.array([site.values(term) for term in terms]).T @ np.arange(1, len(terms) + 1)
    x = np.arange(len(terms) + 1)
    ends = site.fitted({term: (x == code).astype(float) for code, term in enumerate(terms, 1)})
    axes.hlines(ends[1], x - 0.35, x + 0.35, color=style.BLUE, label="Median")
    name = words.interval_title(site.fit.options.level)
    axes.bar(x, ends[2] - ends[0], 0.7, ends[0], color=style.BLUE, alpha=style.BAND_ALPHA, label=name)
    site.trials.draw(axes, codes + np.linspace(-0.28, 0.28, len(codes)))
    scale(axes, x.astype(float), ends, site.trials.ends[1])
    labels = [site.fit.outline.covariates[terms[0]].baseline, *(term.partition("=")[2] for term in terms)]
    axes.set_xticks(x, map(style.literal, labels), rotation=90 if len(x) > 6 else 0)
    axes.set_xlabel(style.literal(column))
