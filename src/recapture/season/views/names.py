"""A fit under the names that a reader is to see."""

from collections.abc import Mapping
from dataclasses import replace

from recapture.notices import Caution, as_caution
from recapture.season.data.season import Season
from recapture.season.data.trapping import Trapping
from recapture.season.data.wording import with_names
from recapture.season.results.estimate import RunEstimate


def with_groups(fit: RunEstimate, names: Mapping[str, str]) -> RunEstimate:
    if not names:
        return fit
    grouping = fit.outline.grouping._replace(names=tuple(names.get(name, name) for name in fit.groups))
    return replace(fit, outline=replace(fit.outline, grouping=grouping))


def with_sites(fit: RunEstimate, names: Mapping[str, str]) -> RunEstimate:
    """For reports and plots only: the labels of its strata can no longer be typed."""
    if not names:
        return fit

    def renamed(seasons: tuple[Season, ...]) -> tuple[Season, ...]:
        return tuple(replace(season, site=names.get(season.site or "", season.site)) for season in seasons)

    exposures = {names.get(site or "", site): name for site, name in fit.outline.exposure_names.items()}
    slopes = {
        f"slope[{term}][{site}]": f"slope[{term}][{name}]"
        for term in fit.outline.covariates
        for site, name in names.items()
    }
    return replace(
        fit,
        table=renamed(fit.table),
        setup=replace(fit.setup, trapping=Trapping(renamed(fit.setup.trapping.seasons))),
        outline=replace(
            fit.outline, trapping=Trapping(renamed(fit.trapping.seasons)), exposure_names=exposures
        ),
        draws={slopes.get(name, name): values for name, values in fit.draws.items()},
    )


def renamed_warnings(
    warnings: tuple[str, ...], fit: RunEstimate, groups: Mapping[str, str], sites: Mapping[str, str]
) -> tuple[str, ...]:
    """The warnings with these groups and sites of `fit` renamed. Remedies keep them as they are typed."""
    groups = {group: groups.get(group, group) for group in fit.groups}
    sites = {site: sites.get(site, site) for site in fit.setup.trapping.sites if site}

    def renamed(warning: str) -> str:
        notice = as_caution(warning).notice
        if not isinstance(notice.problem, str):
            return warning
        problem = with_names(notice.problem, "total of", groups)
        return Caution(replace(notice, problem=with_names(problem, "at", sites)))

    return tuple(map(renamed, warnings))
