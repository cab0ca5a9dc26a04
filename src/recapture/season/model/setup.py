"""From a table and options to the data and the model that will be fitted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from recapture.arrays import Floats
from recapture.errors import InputError, NothingToEstimate, unknown
from recapture.models.runs import CurveRun
from recapture.notices import Caution, Setting, caution, remedy
from recapture.options.fitting import FitOptions
from recapture.season.data.axis import YEAR, date_in
from recapture.season.data.labels import Label
from recapture.season.data.season import Season
from recapture.season.data.trapping import Trapping
from recapture.season.model.capture import BetaCapture
from recapture.season.model.flow import with_usable_flow
from recapture.season.model.groups import bounds
from recapture.season.model.model import USE_SMOOTH, Model
from recapture.season.model.places import labels_of
from recapture.season.model.presets import configured, preset


@dataclass(frozen=True, eq=False)
class Setup:
    """`trapping` is the data after every drop. `released` counts each stratum's marks, dropped trials too.

    `reported` lists the seasons, by number in the trapping, that the user asked about.
    """

    trapping: Trapping
    model: Model
    released: Floats
    reported: tuple[int, ...]
    warnings: tuple[str, ...]


def set_up(table: tuple[Season, ...], options: FitOptions, model: Model | None = None) -> Setup:
    chosen = _chosen(Trapping(table), options)
    trapping = Trapping(chosen if options.alone and chosen else table)
    trapping = _without_others_groups(trapping)
    warnings = list(dict.fromkeys(note for season in trapping.seasons for note in season.notes))

    groups = (model or Model()).groups
    start, end = options.run_start or groups.run_start, options.run_end or groups.run_end
    if recoveries := trapping.recovery_span:
        start, end = start or recoveries[0], end or recoveries[1]
    for labels, before in ((start, True), (end, False)):
        for label in bounds(labels):
            trapping = _reaching(trapping, label, before)
    released = {season.title: np.nan_to_num(season.marked) for season in trapping.seasons}
    trapping = _without_drops(trapping, options, warnings)

    in_doubt = options.marks_exposed is None and not trapping.lagged and trapping.part_fished_trials.any()
    if options.two_sites and in_doubt:
        # Fish that were marked elsewhere do not wait for the trap.
        options = replace(options, marks_exposed=True)
    base = model or preset(options.model, trapping, options)
    base = replace(base, groups=replace(base.groups, run_start=start, run_end=end))
    known_p = tuple((in_season(label, options, table), p) for label, p in options.known_p)
    options = replace(options, known_p=known_p) if len(trapping.seasons) > 1 else options
    model = configured(base, options, trapping, Trapping(table))
    asked = [season.title for season in chosen]
    trapping = _estimable(trapping, model, asked, warnings)
    trapping, model = _with_flow(trapping, model, warnings)
    titles = [season.title for season in trapping.seasons]
    reported = tuple(number for number, title in enumerate(titles) if title in asked or not asked)
    marks = np.concatenate([released[title] for title in titles])
    return Setup(trapping, model, marks, reported, tuple(warnings))


def _reaching(trapping: Trapping, text: str, before: bool) -> Trapping:
    """A bare date is for each site's season that holds it, or that starts (or ends) within half a year."""
    label = Label.parse(text)
    if label.scope or len(trapping.sites) == 1 or not trapping.dated or not (when := date_in(label.stratum)):
        return trapping.reaching(text, before)

    def distance(season: Season) -> float:
        axis = season.axis
        return abs(axis.day_of(when) - axis.edges[0 if before else -1]) if axis.days_outside(when) else 0

    sites = ([season for season in trapping.seasons if season.site == site] for site in trapping.sites)
    nearest = [min(seasons, key=distance) for seasons in sites]
    meant = [season for season in nearest if distance(season) <= YEAR / 2]
    for season in meant or [min(nearest, key=distance)]:
        trapping = trapping.reaching(str(Label(season.title, label.stratum)), before)
    return trapping


def _chosen(table: Trapping, options: FitOptions) -> tuple[Season, ...]:
    """The seasons that the user asked about; none if that is all of them."""
    if options.site is None and options.season is None:
        if options.alone and len(table.seasons) > 1:
            which = (
                Setting("season") + " or " + Setting("site") if len(table.sites) > 1 else Setting("season")
            )
            raise InputError(Setting("alone") + " needs " + which + ", to say which season to fit.")
        return ()
    if options.site is not None:
        if table.sites == (None,):
            raise InputError(f"There is no site '{options.site}': the table has no column of sites.")
        if options.site not in table.sites:
            raise unknown("site", options.site, table.sites)
        table = Trapping(tuple(season for season in table.seasons if season.site == options.site))
    return tuple(table.seasons[number] for number in table.season_numbers(options.season))


def _without_others_groups(trapping: Trapping) -> Trapping:
    """Without the columns of catch that only sites which are not in the fit count."""
    ours = [name for name, counts in trapping.catch.items() if not np.isnan(counts).all()]
    if trapping.sites == (None,) or not 0 < len(ours) < len(trapping.catch):
        return trapping
    seasons = []
    for season in trapping.seasons:
        catch = {name: season.catch[name] for name in ours}
        if len(ours) == 1:
            catch = {ours[0]: np.where(season.counted, season.total_catch, np.nan)}
        seasons.append(replace(season, catch=catch, unassigned=season.unassigned if len(ours) > 1 else None))
    return Trapping(tuple(seasons))


def _without_drops(trapping: Trapping, options: FitOptions, warnings: list[str]) -> Trapping:
    trials = [in_season(label, options, trapping.seasons) for label in options.drop_marks]
    trapping = trapping.without_releases(trials)
    marks = trapping.unambiguous(label for label in trials if Label.parse(label).trial is None)
    catches = trapping.of_recoveries(options.drop_catch)
    catch = trapping.unambiguous(in_season(label, options, trapping.seasons) for label in catches)
    # Dropping a catch leaves its trial in, so it must not matter whether the cell was emptied as well.
    emptied = [
        place for place in catch if not (trapping.effort[place] or trapping.lagged) and trapping.trials[place]
    ]
    warnings += _already_so(trapping, marks, [place for place in catch if place not in emptied], options)
    trapping = trapping.without(marks, catch).fishing_at(emptied)
    if trapping.lagged or not (idle := trapping.trials & (trapping.effort == 0)).any():
        return trapping
    problem = f"The trap was not fishing in {trapping.named(idle)}, so the marks released then are set aside."
    advice = remedy("If it was, and only the count is lost, give its effort")
    warnings.append(caution("trial_set_aside", problem, advice, strata=labels_of(trapping, idle)))
    return trapping.without(marks=np.flatnonzero(idle).tolist())


def _with_flow(trapping: Trapping, model: Model, warnings: list[str]) -> tuple[Trapping, Model]:
    """A model that knows of flow takes it from the table, unless it was given covariates."""
    capture = model.capture
    if isinstance(capture, BetaCapture) or not capture.capture_flow:
        return trapping, model
    if capture.covariates and not capture.found_flow:
        return trapping, model
    trapping, flow = with_usable_flow(trapping, warnings)
    capture = replace(capture, covariates=(flow,) if flow else (), found_flow=flow is not None)
    return trapping, replace(model, capture=capture)


def in_season(label: str, options: FitOptions, seasons: Iterable[Season] = ()) -> str:
    """The label with what it leaves unsaid taken from the chosen site and season."""
    sites = {season.site for season in seasons}
    return str(Label.parse(label).within(options.site, options.season, sites))


def _already_so(trapping: Trapping, marks: list[int], catch: list[int], options: FitOptions) -> Iterator[str]:
    """Options that ask for what holds anyway: not refused, so that one command suits many tables."""
    drops = ("marks", marks, trapping.trials, "trial"), ("catch", catch, trapping.counted, "known catch")
    for name, positions, observed, thing in drops:
        if (idle := np.isin(np.arange(len(trapping)), positions) & ~observed).any():
            yield _no_effect(
                Setting(f"drop_{name}"), f" in {trapping.named(idle)}, where there is no {thing}"
            )
    if options.marks_exposed is None:
        return
    exposure = Setting("marks_exposed", options.marks_exposed)
    if trapping.lagged:
        yield _no_effect(exposure, ": with lag columns, effort always scales recaptures")
    elif not trapping.part_fished_trials.any():
        yield _no_effect(exposure, ": no trial is in a stratum that was fished only in part")


def _no_effect(option: Setting, reason: str) -> Caution:
    return caution("no_effect", option + f" has no effect{reason}.")


def _estimable(trapping: Trapping, model: Model, asked: list[str], warnings: list[str]) -> Trapping:
    """Refuse data that say nothing of the run, and leave out seasons that this model cannot estimate."""
    known = [position for stratum, _ in model.marks.known_p for position in trapping.covered(stratum)]
    estimated = trapping.counted & ~np.isin(np.arange(len(trapping)), known)
    needs_marks = np.bincount(trapping.season_of, estimated) > 0
    if reason := _lack(trapping.seasons, catch=True, marks=bool(needs_marks.any())):
        name = trapping.seasons[0].name if len(trapping.seasons) == 1 else None
        advice = remedy("Fit it together with the trap's other seasons")
        subject = "There is" if name is None else f"Season {name} has"
        raise NothingToEstimate(
            f"{subject} {reason}, so the run cannot be estimated.",
            trapping.seasons[0].source,
            remedies=[] if name is None else [advice],
            kind="nothing_to_estimate",
        )
    borrows_capture = not isinstance(model.capture, BetaCapture)
    borrows_run = isinstance(model.run, CurveRun) and model.run.borrows
    kept = []
    for season, needs in zip(trapping.seasons, needs_marks, strict=True):
        if not (reason := _lack((season,), catch=not borrows_run, marks=needs and not borrows_capture)):
            kept.append(season)
            continue
        problem = f"Season {season.title} has {reason}, and the {model.name} model cannot borrow that."
        if [season.title] == asked:
            raise InputError(problem, season.source, remedies=[USE_SMOOTH])
        warnings.append(caution("season_left_out", f"{problem} It is left out.", USE_SMOOTH))
    if not any(season.title in asked or not asked for season in kept):
        raise InputError("No season has both a catch and a recapture.", remedies=[USE_SMOOTH])
    return Trapping(tuple(kept))


def _lack(seasons: tuple[Season, ...], *, catch: bool, marks: bool) -> str | None:
    if catch and not any(season.total_catch.any() for season in seasons):
        return "no catch of unmarked fish"
    if marks and not any(np.nansum(s.recaptured[s.trials]) for s in seasons):
        return "no recapture of a marked fish"
    return None
