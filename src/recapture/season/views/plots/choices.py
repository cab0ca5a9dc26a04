"""The plots of a fit by name, and which of them apply. Importing this does not import Matplotlib."""

from __future__ import annotations

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from recapture.errors import InputError, unknown
from recapture.notices import Setting, Words
from recapture.season.answers.questions import Asked
from recapture.season.model.outline import Outline
from recapture.season.results.estimate import RunEstimate
from recapture.season.results.uncounted import is_uncounted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Drawer = Callable[[RunEstimate], "Figure"]
_MODULES = {
    **dict.fromkeys(["run", "total", "boxes", "groups"], "fish"),
    **dict.fromkeys(["capture", "travel", "available"], "marks"),
    "covariates": "covariates",
    **dict.fromkeys(["timing", "target"], "passage"),
    "seasons": "seasons",
}
_OF_ONE_SEASON = ("total", "boxes", "travel", "target")
_OF_THE_WHOLE_FIT = ("covariates", "available")


def _lacks(outline: Outline, asked: Asked) -> dict[str, Words | None]:
    """Every plot's name, with what it needs and this fit has not."""
    return {
        "seasons": None if len(outline.trapping.seasons) > 1 else "several seasons",
        **dict.fromkeys(["run", "run-log", "capture", "timing", "total", "boxes"]),
        "groups": None if outline.groups else "groups",
        "covariates": None if outline.covariates else "a " + Setting("covariate"),
        "travel": None if outline.has_travel and outline.trapping.trials.any() else "trials with lag columns",
        "available": None if outline.side_studies else "a side study, given with " + Setting("available"),
        "target": None if asked.targets else "a " + Setting("target"),
    }


def applicable(outline: Outline, asked: Asked) -> list[str]:
    """The names of the plots that apply. Further targets are `target-2`, `target-3` and so on."""
    several = len(outline.trapping.seasons) > 1
    names = [name for name, lack in _lacks(outline, asked).items() if not lack]
    names += list(_targets(asked))[1:]
    uncounted = [name for name, (group, _) in _targets(asked).items() if is_uncounted(outline, 0, group)]
    names = [name for name in names if name not in uncounted]
    return [name for name in names if not (several and name.partition("-")[0] in _OF_ONE_SEASON)]


def _targets(asked: Asked) -> dict[str, tuple[str | None, float]]:
    return {f"target-{n + 1}" if n else "target": target for n, target in enumerate(asked.targets)}


def drawer(label: str, outline: Outline, asked: Asked) -> Drawer:
    """The function that draws the plot called `NAME`, or `NAME:SEASON` or `NAME:SITE` among several."""
    name, _, season = label.partition(":")
    targets = _targets(asked)
    lacks, kind = _lacks(outline, asked) | dict.fromkeys(targets), name.partition("-")[0]
    if name not in lacks:
        raise unknown("plot", name, lacks)
    if lack := lacks[name]:
        raise InputError(f"The plot '{name}' needs " + lack + ".")
    keywords: dict[str, object] = {"log": True} if name == "run-log" else {}
    if name in targets:
        group, keywords["count"] = targets[name]
        keywords["group"] = asked.names.get(group or "", group)
    if season:
        if kind in _OF_THE_WHOLE_FIT:
            raise InputError(f"The plot '{name}' is of all the seasons. Leave out ':{season}'.")
        choose = outline.trapping.season_number if kind in _OF_ONE_SEASON else outline.trapping.season_numbers
        choose(season)
        keywords["site" if kind == "seasons" else "season"] = season
    elif kind in _OF_ONE_SEASON and len(seasons := outline.trapping.seasons) > 1:
        raise InputError(
            f"The plot '{name}' is of one season. Name it, as in {name}:{seasons[0].title}=FILE."
        )
    return lambda fit: resolve_name(f"{__package__}.{_MODULES[kind]}:{kind}")(fit, **keywords)
