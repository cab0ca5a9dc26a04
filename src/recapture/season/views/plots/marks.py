"""Plots of what the trials say: capture probability, travel time and the share of marks available."""

from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.special import betaincinv

from recapture.arrays import Floats, Integers, Mask
from recapture.display import drawing, style, words
from recapture.errors import InputError
from recapture.exact.binomial import BetaDistribution
from recapture.inference.statistics import interval_of
from recapture.season.answers.stretches import by_site
from recapture.season.answers.travel_times import season_journeys
from recapture.season.checks.observations import routes, spread_draws
from recapture.season.checks.trials import predict_trials
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.suspects import LIKELY
from recapture.season.views.plots import pieces
from recapture.season.views.plots.pieces import Calendar
from recapture.season.views.plots.seasons import place_seasons


class Trials(NamedTuple):
    """By trial: its stratum's position, its own p between the ends of an interval, and its kind."""

    positions: Integers
    ends: Floats
    outlier: Mask
    failed: Mask

    @staticmethod
    def of(fit: RunEstimate) -> "Trials":
        """Rates are put on the footing of p: full effort, the usual gear, and all marks coming by."""
        found, tail = predict_trials(fit), (1 - fit.options.level) / 2
        reach = routes(fit, spread_draws(fit, 200))[1].sum(axis=2).mean(axis=0)[found.trials]
        missed, rate = found.marked - found.recaptured, found.recaptured / found.marked
        lower, upper = betaincinv(found.recaptured + 0.5, missed + 0.5, [[tail], [1 - tail]])
        ends = np.minimum([np.minimum(lower, rate), rate, np.maximum(upper, rate)] / reach, 1)
        failed = found.failure > LIKELY
        return Trials(found.positions, ends, found.outlier & ~failed, failed)

    def within(self, span: slice) -> "Trials":
        """Those of these strata, with positions counted from the first."""
        kept = (span.start <= self.positions) & (self.positions < span.stop)
        return Trials(
            self.positions[kept] - span.start, self.ends[:, kept], self.outlier[kept], self.failed[kept]
        )

    def draw(self, axes: Axes, of_strata: Floats, size: float = 4, bars: bool = True) -> None:
        x = of_strata[self.positions]
        for which, marker, colour, name in [
            (~self.outlier & ~self.failed, "o", style.BLACK, "Trial and interval" if bars else "Trial"),
            (self.outlier, "D", style.ORANGE, "Outlying trial"),
            (self.failed, "X", style.VERMILION, "Likely failed"),
        ]:
            if which.any() and bars:
                axes.vlines(x[which], *self.ends[::2, which], color=colour, lw=0.7, alpha=0.55)
            if which.any():
                (points,) = axes.plot(x[which], self.ends[1, which], marker, color=colour, label=name)
                points.set(
                    markersize=size if marker == "o" else size + 2, markeredgewidth=0, clip_on=False, zorder=4
                )


def scale(axes: Axes, x: Floats, ends: Floats, rates: Floats) -> None:
    """Show every median and rate, and as much of the intervals as does not flatten them."""
    highest = np.nanmax([*ends[1], *rates])
    axes.set_ylim(0, min(1.12 * np.clip(ends[2].max(), highest, 3 * highest), 1.0))
    drawing.mark_overflow(axes, x, ends[2])


def capture(fit: RunEstimate, season: object = None) -> Figure:
    """Plot capture probability with the trials, or a panel for each of several seasons.

    Examples
    --------
    >>> figure = recapture.plots.capture(recapture.fit("examples/season.csv"))
    """
    numbers, trials = fit.trapping.season_numbers(season), Trials.of(fit)
    if len(sites := by_site(fit.trapping, numbers)) > 1:
        return _capture_by_site(fit, sites, trials)
    several = len(numbers) > 1
    figure, panels = pieces.season_grid(fit, numbers) if several else style.new_figure(height=3.6)
    for axes, number in zip(panels, numbers, strict=True):
        calendar, span = Calendar(fit.trapping.seasons[number]), fit.trapping.span(number)
        ends = interval_of(fit.draws["capture_probability"][..., span], fit.options.level)
        drawing.band(
            axes, calendar.middles, ends, fit.options.level, marker="_" if ends.shape[1] == 1 else ""
        )
        trials.within(span).draw(axes, calendar.middles, 2.5 if several else 4, bars=not several)
        rates = np.r_[trials.within(span).ends[1], _set_aside(axes, calendar, fit, number)]
        calendar.shade_gaps(axes)
        calendar.label(axes, 3 if several else 9, titled=not several)
        scale(axes, calendar.middles, ends, rates)
        axes.locator_params("y", nbins=3 if several else 6, steps=[1, 2, 5, 10])
    if several:
        figure.supxlabel(calendar.title, fontsize=10)
        figure.supylabel("Capture probability (scales differ)", fontsize=10)
    else:
        axes.set_ylabel("Capture probability")
    return drawing.finish(figure, fit, panels)


def _capture_by_site(fit: RunEstimate, sites: list[list[int]], trials: Trials) -> Figure:
    """Each season's mean capture probability, with its trials."""
    seasons = fit.trapping.seasons
    figure, panels = pieces.panel_grid([seasons[numbers[0]].site for numbers in sites])
    for axes, numbers in zip(panels, sites, strict=True):
        x, spans = place_seasons(axes, [seasons[n] for n in numbers]), [fit.trapping.span(n) for n in numbers]
        means = np.stack([fit.draws["capture_probability"][..., span].mean(axis=-1) for span in spans], -1)
        ends = interval_of(means, fit.options.level)
        name = words.interval_title(fit.options.level)
        axes.bar(x, ends[2] - ends[0], 0.8, ends[0], color=style.BLUE, alpha=style.BAND_ALPHA, label=name)
        axes.hlines(ends[1], x - 0.4, x + 0.4, color=style.BLUE, label="Median")
        own = trials.within(slice(spans[0].start, spans[-1].stop))
        own.draw(axes, x.repeat([len(seasons[n]) for n in numbers]), 2, bars=False)
        scale(axes, x, ends, own.ends[1])
    figure.supxlabel("Season", fontsize=10)
    figure.supylabel("Mean capture probability (scales differ)", fontsize=10)
    return drawing.finish(figure, fit, panels)


def _set_aside(axes: Axes, calendar: Calendar, fit: RunEstimate, number: int) -> Floats:
    """Show the trials that the fit did not use, at their plain recapture rate."""
    read = fit.as_read(number)
    aside = read.trials & ~calendar.season.trials
    rates: Floats = np.nansum(read.recaptured[aside], axis=1) / read.marked[aside]
    if aside.any():
        axes.plot(
            calendar.middles[aside], rates, "x", color=style.GREY, clip_on=False, label="Trial set aside"
        )
    return rates


def travel(fit: RunEstimate, season: object = None) -> Figure:
    """Plot each release's mean lag, above the shares of it that arrive at each lag."""
    number, level = fit.season_number(season), fit.options.level
    strata = fit.trapping.seasons[number]
    if "travel" not in fit.draws or not strata.trials.any():
        raise InputError("This fit has no travel times: they need trials with lag columns.")
    calendar = Calendar(strata)
    _, *releases = season_journeys(fit, number)
    lags, x = np.arange(strata.recaptured.shape[1]), calendar.middles[strata.trials]
    figure, (top, bottom) = style.new_figure(2, height=5, sharex=True)
    ends = np.full((3, len(strata)), np.nan)
    ends[:, strata.trials] = np.transpose([(row.lower, row.median, row.upper) for row in releases])
    calendar.band(top, ends, level)
    seen = np.nan_to_num(strata.recaptured[strata.trials])
    counts = seen.sum(axis=1)
    sizes, some = 4 + 40 * np.sqrt(counts / max(counts.max(), 1)), counts > 0
    name = "Recaptures (larger if more)"
    top.scatter(x[some], (seen @ lags)[some] / counts[some], sizes[some], "none", edgecolors="k", label=name)
    units = words.lag_unit(strata.axis.unit)
    top.set(ylabel=f"Mean lag ({units})", ylim=0)

    colours, mean = colormaps["viridis"].resampled(len(lags)), np.array([row.shares for row in releases])
    stacked = np.full((len(strata), len(lags) + 1), np.nan)
    stacked[strata.trials] = np.insert(mean.cumsum(axis=1), 0, 0, axis=1)
    for lag in lags:
        bottom.stairs(
            stacked[:, lag + 1], calendar.edges, baseline=stacked[:, lag], fill=True, color=colours(lag)
        )
    key = ScalarMappable(BoundaryNorm(np.arange(len(lags) + 1) - 0.5, len(lags)), colours)
    figure.colorbar(
        key, ax=bottom, label=f"Lag ({units})", ticks=MaxNLocator(integer=True), pad=0.02
    ).minorticks_off()
    bottom.set(ylabel="Share arriving", ylim=(0, 1))
    bottom.yaxis.set_major_formatter(PercentFormatter(1))
    calendar.label(bottom)
    bottom.set_xlabel(f"Release {bottom.get_xlabel().lower()}")
    figure.align_ylabels([top, bottom])
    return drawing.finish(figure, fit, [top])


def available(fit: RunEstimate) -> Figure:
    """Plot the share of marked fish that come by the trap, with what the side study alone says of it."""
    if not (studies := fit.outline.side_studies):
        raise InputError("This fit takes every marked fish to come by the trap.")
    figure, (axes,) = style.new_figure(height=3.1)
    title, alone, level = "Share of marked fish that come by the trap", "Side study alone", fit.options.level
    if len(dict(studies)) == 1:
        (name, belief), grid = studies[0], np.linspace(0.001, 0.999, 500)
        drawing.density(axes, fit.draws[name], level, words.probability, may_log=False)
        axes.plot(
            grid, BetaDistribution(belief.a, belief.b).density(grid), "--", color=style.VERMILION, label=alone
        )
        axes.set(xlabel=title, xlim=(0, 1))
        return drawing.finish(figure, fit, [axes])
    x, shares = np.arange(len(studies)), [(1 - level) / 2, 0.5, (1 + level) / 2]
    for shift, colour, label, ends in (
        (-0.1, style.VERMILION, alone, [betaincinv(belief.a, belief.b, shares) for _, belief in studies]),
        (0.1, style.BLUE, "This fit", [interval_of(fit.draws[name], level) for name, _ in studies]),
    ):
        lower, median, upper = np.transpose(ends)
        label = f"{label}, with {words.interval_title(level)}"
        axes.errorbar(x + shift, median, [median - lower, upper - median], fmt="o", color=colour, label=label)
    names = [style.literal(title) for title in fit.trapping.titles]
    axes.set_xticks(x, names, rotation=90 if len(x) > 8 else 0)
    axes.set(xlabel="Season", ylabel="Share of marks that come by", xlim=(-0.5, len(x) - 0.5), ylim=(0, 1))
    return drawing.finish(figure, fit, [axes])
