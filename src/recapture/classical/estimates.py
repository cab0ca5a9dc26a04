"""The classical estimates from whatever is given: a few counts, repeated samples, or a season table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, fields, replace
from typing import TYPE_CHECKING, Any

from recapture.classical.removal import removal_estimates
from recapture.classical.repeated import repeated_samples
from recapture.classical.result import ClassicalResult
from recapture.classical.tag_loss import DoubleTagging
from recapture.classical.two_samples import two_samples
from recapture.counting import check_count, check_visits
from recapture.errors import InputError, NothingToEstimate, check_level
from recapture.grammar import listed
from recapture.notices import Setting, Words, caution
from recapture.options.classical import ClassicalOptions, PoolingOptions, VisitCounts
from recapture.options.closed import MarkOptions, PassOptions
from recapture.options.fields import Options
from recapture.options.keywords import keywords
from recapture.options.reading import SheetOptions

if TYPE_CHECKING:
    from recapture.season.data.season import Season
    from recapture.season.table.reading import Table
    from recapture.tables.grid import Source
    from recapture.tables.sheet import Sheet


@keywords(ClassicalOptions)
def classical_estimates(
    source: "Table | None" = None, *, level: float = 0.95, **options: Any
) -> ClassicalResult | list[ClassicalResult]:
    """Find every classical estimate that the data allow, and the reason for each that they do not.

    Parameters
    ----------
    source
        A file or DataFrame: a season table, or repeated samples with `caught`, `recaptured` and `returned`.
        Leave it out to give `marked`, `caught` and `recaptured` as numbers, or the passes' `catches`.
    level
        The confidence level of each interval.

    Returns
    -------
    ClassicalResult
        Or a list of them, for a file with several seasons, sites or populations.

    Examples
    --------
    >>> round(classical_estimates(marked=948, caught=421, recaptured=167).population["chapman"].estimate)
    2383
    """
    given = ClassicalOptions.of(options)
    check_level(level)
    if source is None and given.catches:
        _refuse_others(given, {"catches"}, "on the catches of removal passes")
        return removal_estimates(given.catches, level)
    if source is None:
        _refuse_others(given, _names(VisitCounts), "without a file")
        return _two_visits(given, level)
    _refuse_others(given, _names(ClassicalOptions) - _names(VisitCounts) - {"catches"}, "with a file")
    return _from_table(source, given, level)


def _names(kind: type[Options]) -> set[str]:
    return {entry.name for entry in fields(kind)}


def _refuse_others(given: Options, allowed: Collection[str], where: str) -> None:
    for name in given.changed():
        if name not in allowed:
            raise InputError(Setting(name) + f" has no effect {where}. Leave it out.", kind="no_effect")


def _require(given: VisitCounts, names: tuple[str, str, str], advice: str) -> None:
    first, second, third = map(Setting, names)
    for name in names:
        if getattr(given, name) is None:
            problem = Setting(name) + " is missing. " + advice + first + ", " + second + " and " + third + "."
            raise InputError(problem, kind="missing_count")


def _two_visits(given: VisitCounts, level: float) -> ClassicalResult:
    _require(given, ("marked", "caught", "recaptured"), "Give a file, or all three of ")
    visits = check_visits(given.marked, given.caught, given.recaptured)
    result = two_samples(*visits, level)
    tags = [count for count in (given.double_tagged, given.kept_both, given.lost_one) if count is not None]
    if not tags:
        return result
    _require(given, ("double_tagged", "kept_both", "lost_one"), "For tag loss, give all three of ")
    study = DoubleTagging(*visits, *tags)
    result.counts = asdict(study)
    result.notes.append("Petersen, Chapman and Bailey ignore tag loss, and so are too high if there is any.")
    for fit in (study.conditional, study.full):
        with result.trying(f"tag_loss_{fit.__name__}") as method:
            size, result.tag_loss[method] = fit(level)
            result.population[method] = size.at_least(study.marked + study.caught - study.recaptured)
    if result.tag_loss and not study.lost_one:
        problem = "No lost tag was seen, so the intervals take the chance of loss to be exactly 0."
        result.warnings.append(caution("no_lost_tag", problem))
    return result


def _from_table(
    source: "Table", given: ClassicalOptions, level: float
) -> ClassicalResult | list[ClassicalResult]:
    # Imported here so that three numbers do not wait for pandas.
    from recapture.kinds import columns, kind_of, mark_text
    from recapture.kinds.samples import sample_roles
    from recapture.season.data.season import Season
    from recapture.season.table.names import is_known
    from recapture.season.table.reading import read_seasons
    from recapture.tables.sheet import read_sheet

    if isinstance(source, Season | Sequence) and not isinstance(source, str):
        read: Sequence[Season] = read_seasons(source)
    elif mark_text(source) is not None:
        return _from_records(source, False, given, level)
    else:
        sheet = read_sheet(source, given, lambda name: is_known(name) or columns.is_known(name))
        if roles := sample_roles(sheet):
            return _from_samples(sheet, roles, given, level)
        kind = kind_of(sheet)
        if kind is not None and kind.commands[0] != "fit" and "classical" in kind.commands:
            return _from_records(sheet, "removal" in kind.commands, given, level)
        read = _seasons_in(sheet, given)
    _refuse_others(given, _names(ClassicalOptions) - {"by"}, "on a season table")
    seasons = _chosen(read, given)
    released = {season.title: float(season.marked[season.marked > 0].sum()) for season in read}
    results = [_season(season, given, level, released[season.title]) for season in seasons]
    if not any(result.unmarked for result in results):
        raise InputError(f"There is no estimate: {results[0].skipped['chapman']}.", seasons[0].source)
    _refuse_idle(seasons, results, given, level, released)
    return results if len(results) > 1 else results[0]


def _from_records(
    source: "Source | Sheet", is_removal: bool, given: ClassicalOptions, level: float
) -> ClassicalResult | list[ClassicalResult]:
    from recapture.classical.records import study_estimates
    from recapture.histories.closed.passes import read_passes
    from recapture.histories.closed.reading import read_marks

    _refuse_others(given, {*_names(SheetOptions), "by"}, "on individual records or removals")
    if is_removal:
        study = read_passes(source, PassOptions.of(given.changed()))
    else:
        study = read_marks(source, MarkOptions.of(given.changed()))
    results = study_estimates(study, level)
    return results if len(results) > 1 else results[0]


def _from_samples(
    sheet: "Sheet", roles: Mapping[str, str], given: ClassicalOptions, level: float
) -> ClassicalResult | list[ClassicalResult]:
    from recapture.kinds.samples import MARKS, populations, read_samples

    _refuse_others(given, {*_names(SheetOptions), "by"}, "on a table of repeated samples")
    marks = [f"'{roles[role]}' is read as {meaning}." for role, meaning in MARKS.items() if role in roles]
    note = (
        marks[0] if marks else "With no 'returned' column, every animal is taken to be marked and returned."
    )
    parts = populations(sheet, roles, given.by)
    results = []
    for (site, season), part in parts.items():
        try:
            samples = read_samples(part, roles)
            result = repeated_samples(samples.caught, samples.recaptured, samples.at_large, level)
        except NothingToEstimate:
            if len(parts) == 1:
                raise
            result = ClassicalResult(level, counts={"samples": len(part), "recaptured": 0})
            result.skipped["schnabel"] = "no marked animal was recaptured"
        name = int(season) if season and season.isdecimal() else season
        results.append(replace(result, site=site, season=name, notes=[note], warnings=list(sheet.notes)))
    return results if len(results) > 1 else results[0]


def _seasons_in(sheet: "Sheet", given: ClassicalOptions) -> Sequence["Season"]:
    """No estimate depends on a matrix's shift, so the least that fits will do."""
    from recapture.season.table.matrix import NumberedApart
    from recapture.season.table.reading import seasons_in

    try:
        return seasons_in(sheet, given)
    except NumberedApart as apart:
        if given.recovery_shift is not None:
            raise
        note = (
            f"Some fish (as in row {apart.row}, column '{apart.column}') would be recovered before their "
            "release, so recoveries are taken to be numbered apart."
        )
        seasons = seasons_in(sheet, replace(given, recovery_shift=apart.shift))
        return [replace(season, notes=(*season.notes, caution("numbered_apart", note))) for season in seasons]


def _season(season: "Season", options: PoolingOptions, level: float, released: float) -> ClassicalResult:
    from recapture.classical.seasons import season_estimates
    from recapture.season.checks.copied_counts import copied_warnings
    from recapture.season.data.trapping import Trapping

    result = season_estimates(season, level, options, released)
    if season.unused:
        result.notes.append(f"Columns not used: {listed(season.unused, 30)}.")
    return replace(result, warnings=[*season.notes, *copied_warnings(Trapping((season,))), *result.warnings])


def _chosen(seasons: Sequence["Season"], given: ClassicalOptions) -> list["Season"]:
    """The seasons asked for, without what is dropped."""
    from recapture.season.data.labels import Label
    from recapture.season.data.trapping import Trapping

    check_count(Setting("min_recaptures"), given.min_recaptures)
    trapping = Trapping(tuple(seasons))
    for scope in filter(None, (given.site, given.season)):
        trapping = Trapping(tuple(trapping.seasons[number] for number in trapping.season_numbers(scope)))
    if len(trapping.seasons) > 1 and (given.pool or given.pool_releases or given.pool_recoveries):
        raise InputError(
            "Strata are pooled in one season at a time. Choose it with " + Setting("season") + "."
        )
    trapping = trapping.without_releases(given.drop_marks)
    strata = [label for label in given.drop_marks if Label.parse(label).trial is None]
    catches = trapping.of_recoveries(given.drop_catch)
    return list(trapping.without(trapping.unambiguous(strata), trapping.unambiguous(catches)).seasons)


def _refuse_idle(
    seasons: list["Season"],
    results: list[ClassicalResult],
    given: ClassicalOptions,
    level: float,
    released: dict[Any, float],
) -> None:
    """Refuse an option that would let a user believe in an adjustment that was never made."""
    travel = "marks recaptured in later strata; otherwise use " + Setting("pool")
    needs: dict[str, Words] = {
        "pool_releases": travel,
        "pool_recoveries": travel,
        "min_recaptures": "strata with fewer recaptures than that, beyond those that are pooled anyway",
        "marks_exposed": "a trial in a part-fished stratum, in a table without lags",
        "yates": "a test with one degree of freedom",
    }
    for name in needs.keys() & given.changed().keys():
        unset: dict[str, Any] = {name: None}
        others = [
            _season(season, replace(given, **unset), level, released[season.title]) for season in seasons
        ]
        pooling_alone = name.startswith("pool") and any(result.strata for result in results)
        if others == results or pooling_alone:
            raise InputError(
                Setting(name) + " has no effect here. It needs " + needs[name] + ".", kind="no_effect"
            )
