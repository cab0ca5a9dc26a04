"""Plots of the number of fish: by stratum, by group and in total."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recapture.arrays import Floats
from recapture.display import drawing, style, words
from recapture.errors import InputError
from recapture.inference.statistics import interval_of
from recapture.season.answers.timing import check_counted
from recapture.season.answers.totals import caught
from recapture.season.model.places import title_of
from recapture.season.results.estimate import RunEstimate
from recapture.season.views.plots import pieces
from recapture.season.views.plots.pieces import Calendar
from recapture.season.views.plots.seasons import groups_by_season


def run(fit: RunEstimate, season: object = None, *, log: bool = False) -> Figure:
    """Plot the fish passing in each stratum above the catch, or a panel for each of several seasons.

    Examples
    --------
    >>> figure = recapture.plots.run(recapture.fit("examples/season.csv"), log=True)
    """
    if len(numbers := fit.trapping.season_numbers(season)) > 1:
        figure, panels = pieces.season_grid(fit, numbers)
        for axes, number in zip(panels, numbers, strict=True):
            each = fit.trapping.seasons[number]
            calendar = Calendar(each)
            _passing(axes, calendar, fit.fish(season=title_of(each)), fit.options.level, log, ticks=3)
            calendar.label(axes, 3, titled=False)
        figure.supxlabel(calendar.title, fontsize=10)
        figure.supylabel(f"Unmarked fish {calendar.per_stratum} (scales differ)", fontsize=10)
        return drawing.finish(figure, fit, panels)

    strata = fit.trapping.seasons[fit.season_number(season)]
    calendar = Calendar(strata)
    figure, (top, bottom) = style.new_figure(2, height=4.9, sharex=True, height_ratios=[5, 2])
    _passing(top, calendar, fit.fish(season=season), fit.options.level, log)
    top.set_ylabel(f"Unmarked fish {calendar.per_stratum}")
    _catch(bottom, calendar, log)
    calendar.label(bottom)
    figure.align_ylabels()
    return drawing.finish(figure, fit, [top, bottom])


def _passing(
    axes: Axes,
    calendar: Calendar,
    fish: Floats,
    level: float,
    log: bool,
    colour: str = style.BLUE,
    ticks: int = 6,
) -> None:
    ends = interval_of(fish, level)
    calendar.band(axes, ends, level, colour)
    calendar.shade_gaps(axes)
    drawing.count_scale(axes, ends, log, ticks)
    drawing.mark_overflow(axes, calendar.middles, ends[2])


def _catch(axes: Axes, calendar: Calendar, log: bool) -> None:
    season = calendar.season
    catch = season.total_catch
    # One outline for all the bars: a patch for each would be slow in a daily season.
    sides = (calendar.middles[:, None] + 0.42 * calendar.widths[:, None] * np.array([-1, 1])).ravel()
    kinds = [
        (season.effort >= 1, style.BLACK, "Catch"),
        (season.effort < 1, style.ORANGE, "Catch, part fished"),
    ]
    for which, colour, name in kinds:
        if (which := which & season.counted).any():
            heights = np.insert(np.where(which, catch, 0), np.arange(1, len(catch)), 0)
            axes.stairs(heights, sides, fill=True, color=colour, alpha=0.8, label=name)
    if (empty := season.counted & (catch == 0)).any():
        marks = {"markersize": 3, "markerfacecolor": "white", "markeredgewidth": 0.7, "clip_on": False}
        x, where = calendar.middles[empty], axes.get_xaxis_transform()
        axes.plot(x, 0 * x, "ko", transform=where, zorder=3, label="Fished, none caught", **marks)  # type: ignore[arg-type]
    calendar.shade_gaps(axes)
    if log:
        axes.set(yscale="log", ylim=(0.7, 2 * max(catch.max(), 5)))
        axes.set_yticks(
            10 ** np.arange(0, math.log10(2 * max(catch.max(), 5)), 2 if catch.max() > 1e3 else 1)
        )
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.minorticks_off()
    else:
        axes.set_ylim(0, 1.05 * max(catch.max(), 1))
        style.count_axis(axes.yaxis, 3)
    axes.set_ylabel("Catch")


def groups(fit: RunEstimate, season: object = None, *, log: bool = False) -> Figure:
    """Plot each group's run, in a panel of its own; or among several seasons, its total in each."""
    if not fit.groups:
        raise InputError("This fit has no groups.")
    if len(numbers := fit.trapping.season_numbers(season)) > 1:
        return groups_by_season(fit, numbers)
    calendar = Calendar(fit.trapping.seasons[numbers[0]])
    seen = [group for group in fit.groups if caught(fit, numbers[0], group)] or fit.groups
    figure, panels = style.new_figure(len(seen), height=1 + 1.35 * len(seen), sharex=True)
    for axes, group in zip(panels, seen, strict=True):
        _passing(axes, calendar, fit.fish(group, season), fit.options.level, log, ticks=4)
        axes.set_title(style.literal(group), fontsize=10, loc="left")
    calendar.label(panels[-1])
    figure.supylabel(f"Unmarked fish {calendar.per_stratum} (scales differ)", fontsize=10)
    return drawing.finish(figure, fit, panels)


def total(fit: RunEstimate, season: object = None, group: str | None = None) -> Figure:
    """Plot the posterior of the run's total, or of one group's."""
    check_counted(fit, group, season)
    name = fit.outline.total_name(group or fit.headline, fit.season_number(season))
    figure, (axes,) = style.new_figure(height=2.9)
    drawing.density(axes, fit.quantity(name), fit.options.level)
    style.count_axis(axes.xaxis, 5)
    titles = {"unmarked": "Total unmarked fish", "population": "Population (unmarked and marked fish)"}
    axes.set_xlabel(style.literal(f"Total {group}" if group else titles[fit.headline]))
    return drawing.finish(figure, fit, [axes])


def boxes(fit: RunEstimate, season: object = None) -> Figure:
    """Plot each stratum's fish and capture probability as boxes: the quartiles, in the fit's interval."""
    number, level = fit.season_number(season), fit.options.level
    calendar = Calendar(fit.trapping.seasons[number])
    figure, (top, bottom) = style.new_figure(2, height=5.6, sharex=True)
    capture = fit.draws["capture_probability"][..., fit.trapping.span(number)]
    for axes, draws in ((top, fit.fish(season=season)), (bottom, capture)):
        ends, (first, _, third), x = interval_of(draws, level), interval_of(draws, 0.5), calendar.middles
        half = 0.36 * calendar.widths
        axes.hlines(ends[1], x - half, x + half, color=style.BLACK, lw=1.2, zorder=4, label="Median")
        axes.bar(x, third - first, 2 * half, first, color=style.SKY, zorder=3, label="Middle 50%")
        whiskers = words.interval_title(level)
        axes.vlines(x, ends[0], ends[2], color=style.BLUE, lw=min(1, 80 / len(x)), label=whiskers)
        calendar.shade_gaps(axes)
        if axes is top:
            drawing.count_scale(axes, ends, log=True)
            drawing.mark_overflow(axes, x, ends[2])
    top.set_ylabel(f"Unmarked fish {calendar.per_stratum}")
    bottom.set(ylabel="Capture probability", ylim=0)
    calendar.label(bottom)
    figure.align_ylabels()
    return drawing.finish(figure, fit, [top, bottom])
