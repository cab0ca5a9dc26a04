"""The totals of several seasons."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from recapture.arrays import Floats
from recapture.display import drawing, style, words
from recapture.errors import InputError
from recapture.inference.statistics import interval_of
from recapture.season.answers.stretches import by_site
from recapture.season.answers.totals import caught
from recapture.season.answers.trend import season_totals, trend_if_any, years_of
from recapture.season.data.season import Season
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.uncounted import is_uncounted
from recapture.season.views.plots import pieces


def seasons(
    fit: RunEstimate, group: str | None = None, *, site: str | None = None, log: bool = True
) -> Figure:
    """Plot each season's total and the trend, marking the seasons that lean on the others.

    Examples
    --------
    >>> figure = recapture.plots.seasons(recapture.fit("examples/fry-and-smolts.csv", groups="fry,smolt"))
    """
    if len(fit.trapping.seasons) < 2:
        raise InputError("This fit reports only one season.")
    titles = {"unmarked": "Total unmarked fish", "population": "Population"}
    title = style.literal(f"Total {group}" if group else titles[fit.headline])
    sites = by_site(fit.trapping, fit.trapping.season_numbers(site))
    sites = [own for own in sites if not all(is_uncounted(fit.outline, number, group) for number in own)]
    if not sites:
        raise InputError(f"{group} was not counted at {site}.", kind="not_counted")
    if len(fit.trapping.sites) > 1 and site is None:
        return _panels(fit, {fit.trapping.seasons[own[0]].site: (own, group) for own in sites}, title, log)
    figure, (axes,) = style.new_figure(height=3.9)
    x = _totals(axes, fit, sites[0], group, log)
    trend = trend_if_any(fit, group, site)
    if trend and trend.is_informative and (change := trend.yearly_change).median is not None:
        line = np.linspace(x.min(), x.max())
        name = f"Trend: {change.median:+.1%} a year ({change.lower:+.1%} to {change.upper:+.1%})"
        totals = trend.middle_total * (1 + change.median) ** (line - trend.middle_year)
        axes.plot(line, totals, "--", color=style.BLACK, lw=1, label=name)
    axes.set(xlabel="Season", ylabel=title)
    return drawing.finish(figure, fit, [axes])


def groups_by_season(fit: RunEstimate, numbers: list[int]) -> Figure:
    """A panel for each group at each site, with the seasons in which it was caught."""
    sites = by_site(fit.trapping, numbers)
    panels: dict[str, tuple[list[int], str]] = {}
    for own in sites:
        prefix = f"{fit.trapping.seasons[own[0]].site}: " if len(sites) > 1 else ""
        panels |= {prefix + g: (own, g) for g in fit.groups if any(caught(fit, n, g) for n in own)}
    return _panels(fit, panels, "Total unmarked fish", log=True)


def place_seasons(axes: Axes, each: Sequence[Season]) -> Floats:
    """Label the x axis with these seasons, of one site, and give their places on it."""
    years = years_of(each)
    x = np.arange(float(len(each))) if years is None else years
    if years is not None and isinstance(each[0].name, int):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axes.xaxis.set_major_formatter("{x:.0f}")
    else:
        names = [style.literal(season.name or "") for season in each]
        axes.set_xticks(x, names, rotation=90 if len(each) > 8 else 0)
    margin = 0.4 + 0.02 * np.ptp(x)
    axes.set_xlim(x.min() - margin, x.max() + margin)
    return x


def _panels(
    fit: RunEstimate, wanted: Mapping[Any, tuple[list[int], str | None]], title: str, log: bool
) -> Figure:
    figure, panels = pieces.panel_grid(list(wanted))
    for axes, (numbers, group) in zip(panels, wanted.values(), strict=True):
        _totals(axes, fit, numbers, group, log, size=3.5)
    figure.supxlabel("Season", fontsize=10)
    figure.supylabel(f"{title} (scales differ)", fontsize=10)
    return drawing.finish(figure, fit, panels)


def _totals(
    axes: Axes, fit: RunEstimate, numbers: list[int], group: str | None, log: bool, size: float = 5
) -> Floats:
    """Returns the places of the seasons that were fished."""
    each, level = [fit.trapping.seasons[number] for number in numbers], fit.options.level
    ends, x = interval_of(season_totals(fit, numbers, group), level), place_seasons(axes, each)
    fished = np.array([season.counted.any() for season in each])
    tried = np.array([season.trials.any() for season in each])
    shown = np.array([group is None or caught(fit, number, group) for number in numbers])
    for kind, marker, colour, fill, name in [
        (fished & tried, "o", style.BLUE, style.BLUE, f"Median and {words.percent(level)} interval"),
        (fished & ~tried, "s", style.VERMILION, "white", "No trial: capture probability borrowed"),
        (~fished, "x", style.GREY, style.GREY, "Never fished: a guess from other seasons"),
    ]:
        if (which := kind & shown).any():
            axes.vlines(x[which], ends[0, which], ends[2, which], color=colour, lw=1.2)
            axes.plot(x[which], ends[1, which], marker, color=colour, mfc=fill, markersize=size, label=name)
    drawing.count_scale(axes, ends[:, shown] if shown.any() else ends, log)
    drawing.mark_overflow(axes, x[shown], ends[2, shown])
    return x[fished]
