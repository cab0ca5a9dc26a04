"""A fit under the names that a reader is to see."""

from collections.abc import Mapping
from dataclasses import replace

from recapture.errors import InputError
from recapture.grammar import listed
from recapture.notices import Caution, as_caution
from recapture.season.checks.cautions import cautions
from recapture.season.data.labels import Label
from recapture.season.data.season import Season
from recapture.season.data.trapping import Trapping
from recapture.season.model.outlining import outline_of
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

    table = renamed(fit.table)
    scopes = {
        old: new
        for before, after in zip(fit.table, table, strict=True)
        for old, new in zip(before.scopes, after.scopes, strict=True)
    }

    def relabelled(labels: tuple[str, ...]) -> tuple[str, ...]:
        parsed = map(Label.parse, labels)
        return tuple(
            str(replace(label, scope=scopes.get(label.scope or "", label.scope))) for label in parsed
        )

    families = ["capture_level", "marks_exposed", *(f"slope[{term}]" for term in fit.outline.covariates)]
    parameters = {f"{each}[{old}]": f"{each}[{new}]" for each in families for old, new in names.items()}
    exposures = {
        names.get(site or "", site): parameters.get(name, name)
        for site, name in fit.outline.exposure_names.items()
    }
    options = fit.options
    return replace(
        fit,
        table=table,
        options=replace(
            options, drop_marks=relabelled(options.drop_marks), drop_catch=relabelled(options.drop_catch)
        ),
        setup=replace(fit.setup, trapping=Trapping(renamed(fit.setup.trapping.seasons))),
        outline=replace(
            fit.outline, trapping=Trapping(renamed(fit.trapping.seasons)), exposure_names=exposures
        ),
        draws={parameters.get(name, name): values for name, values in fit.draws.items()},
    )


def renamed_warnings(fit: RunEstimate, published: RunEstimate) -> tuple[str, ...]:
    """The warnings of `fit`, worded afresh from the same fit under other names.

    Remedies, and warnings about the table itself, keep the names that are typed.
    """
    if published is fit:
        return fit.warnings
    try:
        whole, _ = outline_of(fit.setup)
        typed = list(cautions(fit, whole, []))
    except InputError:  # The model has a part that is unknown here.
        return fit.warnings
    readable = cautions(published, replace(whole, trapping=published.setup.trapping), [])
    renamed: dict[str, str] = {
        old: Caution(replace(as_caution(old).notice, problem=as_caution(new).notice.problem))
        for old, new in zip(typed, readable, strict=True)
    }
    return tuple(renamed.get(warning, warning) for warning in fit.warnings)


def names_key(names: Mapping[str, str]) -> str:
    """For a reader who meets the table's own names, as in a formula."""
    pairs = [f"“{old}” is {new}" for old, new in names.items()]
    return f"In the data and in formulas, {listed(pairs, most=None)}." if pairs else ""
