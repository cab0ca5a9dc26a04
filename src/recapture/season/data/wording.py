"""Seasons and strata as a person names them: `weeks 11 to 12 of 2021 at Mill`. `labels` has them as typed."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from recapture.grammar import listed, number_of, plural
from recapture.season.data.season import Season


class Span(NamedTuple):
    """Strata in a row. `site` and `season` are None where they go without saying."""

    site: str | None
    season: object
    strata: Sequence[object]


def stratum_noun(seasons: Sequence[Season]) -> str:
    """In a lone season it is `stratum`, as it is typed and as it heads that season's table."""
    units = {season.axis.unit for season in seasons}
    return units.pop() if len(seasons) > 1 and units in ({"day"}, {"week"}, {"month"}) else "stratum"


def strata_in_words(spans: Sequence[Span], noun: str, most: int = 8) -> str:
    """With over `most` spans, it gives the count and the first few.

    Examples
    --------
    >>> strata_in_words([Span("Mill", 2020, [3]), Span("Mill", 2021, [7, 8, 9])], "week")
    'week 3 of 2020 and weeks 7 to 9 of 2021 at Mill'
    """
    seasons = {(span.site, span.season) for span in spans}
    if len(spans) > most and len(seasons) > 1:
        count = number_of(sum(len(span.strata) for span in spans), noun)
        return (
            f"{count} (the first is {strata_in_words([spans[0]._replace(strata=spans[0].strata[:1])], noun)})"
        )
    left_out = sum(len(span.strata) for span in spans[most:])
    sites = []
    for site, at_site in groupby(spans[:most], key=lambda span: span.site):
        by_season = groupby(at_site, key=lambda span: span.season)
        parts = [_of_season(list(own), noun, left_out) for _, own in by_season]
        sites.append(listed(parts, most=None) + _at(site))
    return _across_sites(sites)


def _of_season(spans: list[Span], noun: str, left_out: int) -> str:
    ranges = (" to ".join(dict.fromkeys([str(span.strata[0]), str(span.strata[-1])])) for span in spans)
    kind = plural(noun, sum(len(span.strata) for span in spans))
    if noun != "stratum" and isinstance(spans[0].strata[0], date):
        kind = f"the {kind} of"
    words = f"{kind} {', '.join(ranges)}"
    if left_out:
        words += f" and {left_out} more"
    return words if spans[0].season is None else f"{words} of {spans[0].season}"


def season_spans(seasons: Sequence[Season], chosen: Iterable[bool]) -> list[tuple[str | None, str]]:
    """The chosen seasons by site and name, with three or more in a row as one range."""
    spans = []
    rows = zip(chosen, seasons, strict=True)
    for (is_chosen, site), run in groupby(rows, key=lambda row: (row[0], row[1].site)):
        names = [str(season.name) for _, season in run] if is_chosen else []
        spans += [(site, name) for name in ([f"{names[0]} to {names[-1]}"] if len(names) > 2 else names)]
    return spans


def seasons_in_words(seasons: Sequence[Season], chosen: Sequence[bool]) -> str:
    """`2001 and 2004 to 2006 at Mill, and 2003 at Deer`. The site is given only among several."""
    several_sites = len({season.site for season in seasons}) > 1
    sites = []
    for site, spans in groupby(season_spans(seasons, chosen), key=lambda span: span[0]):
        has_names = any(season.name is not None for season in seasons if season.site == site)
        names = listed((name for _, name in spans), most=None) if has_names else "the season"
        sites.append(names + _at(site if several_sites else None))
    return _across_sites(sites)


def _at(site: str | None) -> str:
    return "" if site is None else f" at {site}"


def _across_sites(parts: list[str]) -> str:
    return ", and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
