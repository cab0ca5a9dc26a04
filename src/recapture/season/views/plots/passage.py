"""Plots of when the fish pass."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from recapture.display import drawing, style, words
from recapture.inference.statistics import interval_of
from recapture.season.answers.stretches import by_site
from recapture.season.answers.timing import check_target, cumulative, position_of, run_passed, spread_of
from recapture.season.answers.totals import caught
from recapture.season.answers.trend import years_of
from recapture.season.data.season import Season
from recapture.season.model.places import title_of
from recapture.season.results.estimate import RunEstimate
from recapture.season.views.plots import pieces
from recapture.season.views.plots.pieces import Calendar


def timing(fit: RunEstimate, season: object = None) -> Figure:
    """Plot the share of each group that has passed, or the middle and length of each of several seasons.

    Examples
    --------
    >>> figure = recapture.plots.timing(recapture.fit("examples/season.csv"))
    """
    if len(numbers := fit.trapping.season_numbers(season)) > 1:
        return _by_season(fit, numbers)
    calendar, level = Calendar(fit.trapping.seasons[fit.season_number(season)]), fit.options.level
    figure, (axes,) = style.new_figure(height=3.4)
    seen = [group for group in fit.groups if caught(fit, numbers[0], group)]
    for number, group in enumerate(seen or [None]):
        passed = cumulative(fit.fish(group, season))
        ends = interval_of(passed / np.maximum(passed[..., -1:], 1), level)
        # A legend leaves out a name that starts with an underscore.
        line = {"label": f" {style.literal(group)}", "linestyle": drawing.DASHES[number % 4]} if group else {}
        drawing.band(axes, calendar.edges, ends, level, style.PALETTE[number % len(style.PALETTE)], **line)
    calendar.shade_gaps(axes)
    calendar.label(axes, at_starts=True)
    axes.set(ylabel="Share of unmarked fish passed", ylim=(0, 1.01), yticks=[0, 0.25, 0.5, 0.75, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color="#CCCCCC", lw=0.5)
    return drawing.finish(figure, fit, [axes])


def _by_season(fit: RunEstimate, numbers: list[int]) -> Figure:
    sites = by_site(fit.trapping, [number for number in numbers if caught(fit, number)])
    fished = [[fit.trapping.seasons[number] for number in own] for own in sites]
    if len(fished) > 1:
        figure, panels = pieces.panel_grid([seasons[0].site for seasons in fished])
        figure.set_figheight(1.35 * figure.get_figheight())
    else:
        figure, panels = style.new_figure(height=1.4 + 0.2 * len(fished[0]))
    for axes, seasons in zip(panels, fished, strict=True):
        _bars(axes, fit, seasons, is_small=len(fished) > 1)
    return drawing.finish(figure, fit, panels)


def _bars(axes: Axes, fit: RunEstimate, seasons: list[Season], is_small: bool) -> None:
    calendar, level = Calendar(max(seasons, key=len)), fit.options.level
    days = np.empty((3, 3, len(seasons)))
    for column, season in enumerate(seasons):
        passed = cumulative(fit.fish(season=title_of(season)))
        for row, share in enumerate((0.1, 0.5, 0.9)):
            positions = spread_of(position_of(passed, share * passed[..., -1]), level)
            days[row, :, column] = season.axis.day_at(positions)
    (start, _, _), (middle, lower, upper), (end, _, _) = calendar.on(days)
    # A small panel cannot name every row, so its rows are years: a reader can count along them.
    years = years_of(seasons) if is_small and isinstance(seasons[0].name, int) else None
    rows = np.arange(len(seasons)) if years is None else years
    thickness = 3.5 if is_small else 7
    axes.hlines(rows, start, end, color=style.SKY, alpha=0.6, lw=thickness, label="From 10% to 90% passed")
    axes.hlines(rows, lower, upper, color=style.BLACK, lw=thickness / 6)
    name = f"Half passed, with its {words.percent(level)} interval"
    axes.plot(middle, rows, "o", color=style.BLACK, markersize=0.6 * thickness, label=name)
    calendar.label(axes, 3 if is_small else 9, at_starts=True)
    axes.set_xlim(np.nanmin([calendar.edges[0], *start]), np.nanmax([calendar.edges[-1], *end]))
    if calendar.dated:
        axes.set_xlabel("Date")
    if years is None:
        shown = slice(None, None, 1 + len(seasons) // 10 if is_small else 1)
        axes.set_yticks(rows[shown], [style.literal(season.name or "") for season in seasons[shown]])
    else:
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axes.yaxis.set_major_formatter("{x:.0f}")
    axes.set(ylabel="Season", ylim=(rows.max() + 0.6, rows.min() - 0.6))


def target(fit: RunEstimate, count: float, season: object = None, group: str | None = None) -> Figure:
    """Plot the run so far against a target, above the chance that the target has been reached."""
    calendar, level = Calendar(fit.trapping.seasons[fit.season_number(season)]), fit.options.level
    passed = run_passed(fit, group, season)
    ends, positions = interval_of(passed, level), np.sort(position_of(passed, check_target(count)), axis=None)
    figure, (top, bottom) = style.new_figure(2, height=4.6, sharex=True, height_ratios=[2, 1])
    drawing.band(top, calendar.edges, ends, level)
    top.axhline(count, color=style.VERMILION, linestyle="--", label=f"Target: {words.whole(count)}")
    drawing.count_scale(top, np.c_[ends, np.full(3, count)])
    drawing.mark_overflow(top, calendar.edges, ends[2])
    top.set_ylabel(style.literal(f"{group or 'Fish'} passed so far"))
    grid = np.linspace(0, len(calendar.season), 400)
    bottom.plot(
        calendar.at(grid), np.searchsorted(positions, grid, "right") / len(positions), style.VERMILION
    )
    bottom.set(ylabel="Chance reached", ylim=(-0.02, 1.02), yticks=[0, 0.5, 1])
    bottom.yaxis.set_major_formatter(PercentFormatter(1))
    for axes in (top, bottom):
        calendar.shade_gaps(axes)
    calendar.label(bottom, at_starts=True)
    figure.align_ylabels()
    return drawing.finish(figure, fit, [top])
