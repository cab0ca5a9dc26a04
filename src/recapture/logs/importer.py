"""From the crew's logs to a season table."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date
from typing import Any

from recapture.errors import InputError, unknown
from recapture.files import PathLike
from recapture.grammar import listed
from recapture.logs.agreement import compare_recaptures
from recapture.logs.answers import options_with
from recapture.logs.assembly import Assembly
from recapture.logs.catch import read_catch
from recapture.logs.conditions import conditions_by_log, keep
from recapture.logs.corrections import one_date
from recapture.logs.counts import caught_in
from recapture.logs.dates import require_dates
from recapture.logs.hauls import date_by_check, date_by_visit
from recapture.logs.imported import Imported
from recapture.logs.inquiry import Inquiry
from recapture.logs.log import Log
from recapture.logs.overlaps import ask_about_overlaps
from recapture.logs.places import choose_places, find_places
from recapture.logs.recaptures_in_catch import gather_recapture_columns, has_trial_columns
from recapture.logs.roles import ROLES
from recapture.logs.shorthand import fill_dittos
from recapture.logs.sources import Sources, gather, read_files
from recapture.logs.trials import Trials
from recapture.notices import Setting, remedy
from recapture.options.importing import ImportOptions
from recapture.options.keywords import keywords
from recapture.tables.content import folded

_MOST_DAYS = 366


@keywords(ImportOptions)
def import_logs(
    catch: Sources | None = None,
    visits: Sources | None = None,
    releases: Sources | None = None,
    recaptures: Sources | None = None,
    gauge: Sources | None = None,
    length_at_date: Sources | None = None,
    *,
    export: Sources | None = None,
    answers: PathLike | None = None,
    **options: Any,
) -> Imported:
    """Build a season table from logs, and account for every row of them.

    Each log is a file, a DataFrame, or a list of them.

    Parameters
    ----------
    catch, visits
        A row for each fish or batch of fish, and a row for each visit to the trap.
    releases, recaptures
        A row for each batch or tag. Recaptures may instead be a column beside their releases.
    gauge
        Flow by date.
    length_at_date
        The lengths that put a fish in each group, by day of the year.
    export
        A zip file, a folder or a list of files, whose names say which log each is.
    answers
        A file of options, as `Imported.save_answers` writes it.
    **options
        Those of `recapture import`, with underscores for hyphens.

    Raises
    ------
    Unanswered
        If the logs can be read in several ways. Its `questions` hold all of them, with their answers.

    Examples
    --------
    >>> logs = import_logs(
    ...     "catch.csv", "visits.csv", "releases.csv", "recaptures.csv", where=["species=chinook"], nights=1
    ... )  # doctest: +SKIP
    >>> fit = recapture.fit(logs.table)  # doctest: +SKIP
    """
    chosen = options_with(answers, options)
    inquiry = Inquiry(chosen.answer)
    given = dict(zip(ROLES, [catch, visits, releases, recaptures, gauge, length_at_date], strict=True))
    files = gather(given, export, inquiry)
    _check_options(chosen, files.keys())
    logs = {
        name: Log(name, read_files(name, sources, chosen, inquiry), chosen, inquiry)
        for name, sources in files.items()
    }
    if not logs.keys() & {"releases", "recaptures"} and has_trial_columns(logs["catch"]):
        inquiry.decide("column", "The catch log gives the marks and recaptures too.", logs["catch"].place())
        logs["releases"] = Log("releases", logs["catch"].sheets, replace(chosen, correct=()), inquiry)
    gather_recapture_columns(logs)
    _check_edits(chosen, logs.values())
    return _import(logs, chosen, inquiry)


def _import(logs: dict[str, Log], options: ImportOptions, inquiry: Inquiry) -> Imported:
    start = one_date(options.start, Setting("start")) if options.start else date.min
    end = one_date(options.end, Setting("end")) if options.end else date.max
    inquiry.span = start, end
    if "catch" in logs:
        logs["catch"].fish = caught_in(logs["catch"])
    if "visits" in logs:
        date_by_visit(logs["catch"], logs["visits"])
        date_by_check(logs["catch"], logs["visits"])
    for log in logs.values():
        fill_dittos(log)
    find_places(logs)
    where = conditions_by_log(options.where, logs)
    choose_places(logs, where)
    for log in logs.values():
        if log.name in ("catch", "releases", "recaptures"):
            ask_about_overlaps(log)
        if log.name in ("catch", "visits", "gauge"):
            require_dates(log)
    if "gauge" in logs:
        keep(logs["gauge"], where["gauge"])
    catch = read_catch(logs, where, (start, end)) if "catch" in logs else None
    events = catch.events if catch else None
    has_trials = logs.keys() & {"releases", "recaptures"} or (events and events.marked.any())
    trials = Trials(logs, where, events, (start, end)) if has_trials else None
    if trials:
        compare_recaptures(trials, logs.get("catch"), events)
    return Assembly(logs, catch, trials, (start, end), options, inquiry).result()


def _check_options(options: ImportOptions, given: Collection[str]) -> None:
    if not {"catch", "releases", "recaptures"} & set(given):
        raise InputError(
            "Give the logs: "
            + Setting("catch")
            + " with "
            + Setting("visits")
            + ", and "
            + (Setting("releases") + " with " + Setting("recaptures") + ".")
        )
    if "visits" in given and options.visits_from_catch:
        raise InputError("Give either " + Setting("visits") + " or " + Setting("visits_from_catch") + ".")
    if "catch" in given and "visits" not in given and not options.visits_from_catch:
        raise InputError(
            "A catch log cannot tell a day when nothing was caught from one that was not fished.",
            remedies=[
                remedy("Give the log of visits", visits=None),
                remedy("If it has a row for every visit, even an empty one, say so", visits_from_catch=True),
            ],
            kind="no_visits",
        )
    if options.by_site and options.mix_sites:
        raise InputError("Give either " + Setting("by_site") + " or " + Setting("mix_sites") + ".")
    present = {*options.changed(), *given}
    for name in ("visits", "length_at_date", "visits_from_catch", "group_by", "nights", "trial_nights"):
        if name in present and "catch" not in given:
            raise InputError(Setting(name) + " has no effect without " + Setting("catch") + ".")
    if options.lags and options.trial_nights != 1:
        problem = "With " + Setting("lags") + " the model allows for nights not fished. Leave out "
        raise InputError(problem + Setting("trial_nights") + ".")
    for name in ("nights", "pulled_after", "trial_nights", "recapture_days"):
        value = str(getattr(options, name))
        if value not in ("None", "all") and not (
            value.isdecimal() and len(value) < 4 and 1 <= int(value) <= _MOST_DAYS
        ):
            raise InputError(Setting(name) + f" takes a number from 1 to {_MOST_DAYS}, not '{value}'.")
    named = [
        *dict(options.sheet),
        *dict(options.header_row),
        *(ours.partition(".")[0] for ours, _ in options.column),
    ]
    implied = {"visits"} if options.visits_from_catch else set()
    for name in (name for name in named if name not in {*given, *implied}):
        advice = unknown("log called", name, sorted(given)).problem + " Name the log first, as in "
        raise InputError(
            advice + Setting("column", "catch.count=Qty") + " or " + Setting("sheet", "catch=Fish") + "."
        )


def _check_edits(options: ImportOptions, logs: Collection[Log]) -> None:
    for old, new in options.correct:
        if not any(old in log.corrections for log in logs):
            problem = " matches no cell. Give OLD=NEW, or LOG:ROW:COLUMN=NEW."
            raise InputError(Setting("correct", f"{old}={new}") + problem)
    for old, new in options.recode:
        column, colon, codes = old.partition(":")
        if not colon:
            raise InputError(Setting("recode") + f" takes COLUMN:OLD=NEW, not '{old}={new}'.")
        holders = [(log, name) for log in logs if (name := log.column(column))]
        if not holders:
            raise unknown("column", column, dict.fromkeys(name for log in logs for name in log.columns))
        inquiry = holders[0][0].inquiry
        present = {code for log, name in holders for code in log.written(name)} | {"na", ""}
        if absent := [code for code in codes.split("|") if folded(code) not in present]:
            inquiry.warn(
                "idle_recode", Setting("recode") + f" finds no {listed(map(repr, absent))} in '{column}'."
            )
        inquiry.decide("recoded", f"In '{column}', '{codes}' is read as '{new}'.")
