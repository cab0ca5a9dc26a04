"""The plots of a forecast."""

from datetime import date

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recapture.display import drawing, style, words
from recapture.inference.statistics import interval_of
from recapture.season.answers.timing import run_passed
from recapture.season.forecasting.outlook import Background, Outlook, PastSeason, Replay
from recapture.season.views.plots import pieces

_MOST_NAMED = 5  # past seasons
_NAME_HEIGHT = 0.06  # of the panel


def forecast(result: Outlook) -> Figure:
    """Plot the fish in each stratum above their running total: the past in blue, and the future in orange.

    Examples
    --------
    >>> figure = recapture.plots.forecast(recapture.forecast("examples/season.csv", as_of=18))
    """
    fit, now, level = result.fit, result.elapsed, result.fit.options.level
    calendar = pieces.Calendar(result.season)
    shown = max(now, 1) if result.cannot_tell else len(result.season)
    targets = [row.count for row in result.answers.targets if not row.group] if result.answers else []
    figure, (top, bottom) = style.new_figure(2, height=5.4, sharex=True)
    panels = [
        (top, calendar.middles[:shown], fit.fish()[..., :shown], now),
        (bottom, calendar.edges[: shown + 1], run_passed(fit)[..., : shown + 1], now + 1),
    ]
    for axes, x, draws, past in panels:
        ends, start = interval_of(draws, level), max(past - 1, 0)
        drawing.band(axes, x[:past], ends[:, :past], level, label="So far")
        if now < shown:
            drawing.band(axes, x[start:], ends[:, start:], level, style.VERMILION, label="Forecast", ls="--")
        axes.axvline(float(calendar.on(np.array(result.today))), color=style.GREY, lw=0.8)
        drawing.count_scale(axes, ends)
        if axes is bottom:
            for count in targets:
                axes.axhline(count, color=style.BLACK, lw=1, ls=":", label="Target")
            axes.set_ylim(top=max([axes.get_ylim()[1], *(1.05 * count for count in targets)]))
        drawing.mark_overflow(axes, x, ends[2])
    top.fill_between([], [], color=style.GREY, alpha=0.3, lw=0, label=words.interval_title(level))
    if result.cannot_tell:
        top.set_title("The data cannot tell the final total", fontsize=10)
    top.set_ylabel(f"Unmarked fish {calendar.per_stratum}")
    bottom.set_ylabel("Fish passed")
    calendar.label(bottom)
    figure.align_ylabels()
    return drawing.finish(figure, fit, [top, bottom])


def bulletin(result: Outlook, background: Background, replays: list[Replay]) -> Figure:
    """Plot the running total against those of past seasons, beside the forecast as it stood each week."""
    figure, (left, right) = style.new_figure(1, 2, width=7.5, height=2.7, width_ratios=[5, 2])
    calendar, level, now = pieces.Calendar(result.season), result.options.level, result.today
    edges = result.season.axis.edges
    days = np.unique([*(edges[edges < now] if result.cannot_tell else edges), now])
    ends = np.array([np.interp(days, edges, end) for end in interval_of(run_passed(result.fit), level)])
    for past in background.past:
        left.plot(
            calendar.on(past.days), past.passed, color=style.GREY, lw=0.6, alpha=0.6, label="Past seasons"
        )
    x, known, to_come = calendar.on(days), days <= now, days >= now
    drawing.band(left, x[known], ends[:, known], level, label="So far")
    if to_come.sum() > 1:
        drawing.band(left, x[to_come], ends[:, to_come], level, style.VERMILION, label="Forecast", ls="--")
    left.fill_between([], [], color=style.GREY, alpha=0.3, lw=0, label=words.interval_title(level))
    usual = np.median([past.passed[-1] for past in background.past] or [0])
    drawing.count_scale(left, np.c_[ends, np.full(3, usual)])
    drawing.mark_overflow(left, x, ends[2])
    calendar.label(left, 6, at_starts=True)
    if len(background.past) <= _MOST_NAMED:
        _name_lines(left, calendar, background.past)
    left.set_ylabel("Fish passed")
    _moves(right, result, replays)
    return drawing.finish(figure, result, [left])


def _name_lines(axes: Axes, calendar: pieces.Calendar, seasons: tuple[PastSeason, ...]) -> None:
    """Name each past season at the end of its line, or where it leaves the top. Close names move apart."""
    top = axes.get_ylim()[1]
    ends = []
    for past in seasons:
        height = min(past.passed[-1], (1 - 2 * _NAME_HEIGHT) * top)
        day = past.days[-1] if height == past.passed[-1] else np.interp(height, past.passed, past.days)
        ends.append((height, float(calendar.on(np.array(day))), style.literal(str(past.name))))
    free = 0.0
    for height, x, name in sorted(ends):
        y = max(height, free)
        x = min(x, axes.get_xlim()[1])
        axes.text(x, y, name, color=style.GREY, fontsize=7, ha="right", va="bottom", in_layout=False)
        free = y + _NAME_HEIGHT * top


def _moves(axes: Axes, result: Outlook, replays: list[Replay]) -> None:
    told = [(at, replay.total) for at, replay in enumerate(replays) if replay.total]
    if not told:
        style.say_instead(axes, "No final total\ncan be told yet")
        return
    x = np.array([at for at, _ in told], float)
    ends = np.array([[total.lower, total.median, total.upper] for _, total in told], float).T
    axes.vlines(x, ends[0], ends[2], color=style.VERMILION, lw=5, alpha=0.3)
    axes.plot(x, ends[1], "o-", color=style.VERMILION, markersize=4, lw=1)
    drawing.count_scale(axes, ends, ticks=5)
    drawing.mark_overflow(axes, x, ends[2])
    moments = [result.through(replay.today) or "start" for replay in replays]
    names = [f"{when.day}\n{when:%b}" if isinstance(when, date) else str(when) for when in moments]
    axes.set_xticks(range(len(names)), names, fontsize=8)
    axes.set(xlabel="With the data to", ylabel="Forecast total", xlim=(-0.5, len(names) - 0.5))
