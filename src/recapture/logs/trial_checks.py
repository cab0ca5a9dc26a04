"""Whether each trial, and each of its recaptures, can be believed."""

from collections import defaultdict
from datetime import date, timedelta
from itertools import groupby

import numpy as np

from recapture.errors import InputError
from recapture.grammar import listed, number_of
from recapture.logs.conditions import named_in
from recapture.logs.inquiry import key_for
from recapture.logs.joining import LONGEST_TRAVEL
from recapture.logs.release_columns import ask_about_recaptures, weigh_by_recaptures
from recapture.logs.releases import Recapture, Trial, is_unsettled
from recapture.logs.rows import Mask
from recapture.logs.trials import Trials
from recapture.notices import Setting, remedy
from recapture.season.table.evidence import TELLING_RECAPTURES

_TELLING_SHARE = 0.1  # of the recaptures


def _delay(trial: Trial, found: Recapture) -> float:
    return (found.day - trial.day).days if found.day else np.nan


def _date_column(trials: Trials) -> str | None:
    return trials.back.roles.get("recapture_date" if trials.is_beside else "date")


def check_dates(trials: Trials) -> None:
    """A tag's odd date costs one fish. A batch's could hide a wrong join, so it must be put right."""
    for trial in trials.all:
        trial.recaptures.sort(key=lambda found: found.day or date.max)
    window = trials.options.recapture_days
    if trials.by_tag:
        _drop_early_tags(trials)
    else:
        longest = max(LONGEST_TRAVEL, window or 0)
        _ask_about_dates(
            trials, trials.recaptures_that(lambda t, f: _delay(t, f) < 0 or _delay(t, f) > longest)
        )
    if window and trials.own_dates:
        late = trials.drop_recaptures(
            lambda t, f: _delay(t, f) > window, f"over {window} days after its release"
        )
        if late:
            trials.inquiry.warn(
                "late_recaptures",
                Setting("recapture_days", str(window))
                + f" leaves out {number_of(int(late), 'recapture')}, but keeps their "
                "releases. That raises the estimate, unless those fish stayed upstream.",
            )
    first: dict[tuple[Trial, str], int] = {}
    trials.drop_recaptures(
        lambda trial, found: found.tag and first.setdefault((trial, found.tag), found.row) != found.row,
        "of a tag already recaptured",
    )
    if trials.by_tag and not window:
        _ask_about_late_tags(trials)


def _drop_early_tags(trials: Trials) -> None:
    same_day = trials.recaptures_that(lambda trial, found: _delay(trial, found) == 0)
    choice = "aside"
    if same_day:
        choices = {"aside": "Set them aside, as fish seen again before release", "count": "Count them"}
        problem = f"{number_of(len(same_day), 'tag')} came back on the day of release."
        asked = ("same_day", "recaptures.same-day", problem, trials.back.place(same_day[0][1].row), choices)
        is_telling = len(same_day) > max(_TELLING_SHARE * sum(trial.recaptured for trial in trials.all), 1)
        choice = (
            trials.inquiry.ask(*asked, fish=len(same_day)) if is_telling else trials.inquiry.assume(*asked)
        )
    soonest = 1 if choice == "aside" else 0
    trials.drop_recaptures(lambda trial, found: _delay(trial, found) < soonest, "not dated after its release")


def _ask_about_late_tags(trials: Trials) -> None:
    if late := trials.recaptures_that(lambda trial, found: _delay(trial, found) > LONGEST_TRAVEL):
        problem = f"{number_of(len(late), 'tag')} came back over {LONGEST_TRAVEL} days after release."
        choices = {"aside": "Set them aside, as fish of a later run", "count": "Count them"}
        place = trials.back.place(late[0][1].row, _date_column(trials))
        if (
            trials.inquiry.ask("late_recaptures", "recaptures.late", problem, place, choices, fish=len(late))
            == "aside"
        ):
            trials.drop_recaptures(
                lambda trial, found: _delay(trial, found) > LONGEST_TRAVEL, "of a later run"
            )


def _ask_about_dates(trials: Trials, odd: list[tuple[Trial, Recapture]]) -> None:
    log, column = trials.back, _date_column(trials)
    for trial, found in odd:
        assert found.day is not None
        soon = (trial.day + timedelta(days) for days in range(30))
        meant = next((day for day in soon if (day.month, day.day) == (found.day.month, found.day.day)), None)
        problem = f"Fish released on {trial.day} cannot have been recaptured on {found.day}."
        choice = trials.inquiry.ask(
            "impossible_date",
            key_for("recaptures", found.day),
            problem,
            log.place(found.row, column),
            {"count": "Count them, with no date", "aside": "Set the whole trial aside"},
            fish=found.count,
            hint="" if meant else log.how_to_correct(found.row, column),
            others=[remedy(f"Correct it to {meant}", correct=f"{log.cell(found.row, column)}={meant}")]
            if meant
            else [],
        )
        trial.recaptures[trial.recaptures.index(found)] = Recapture(found.row, None, found.count, found.site)
        if choice == "aside":
            trials.drop([trial], "a recapture's date is impossible")


def check_counts(trials: Trials) -> None:
    """Ask about more recaptures than marks, about columns that go with none, and about a log that stops."""
    if trials.out is None:
        return
    if not trials.is_guessed and not is_unsettled(trials.out):
        _ask_about_excess(trials, [trial for trial in trials.all if trial.recaptured > trial.marked])
    if (back := trials.back).name == "recaptures":
        ask_about_recaptures(back, named_in(back, (each for each in trials.where["recaptures"] if each.log)))
    log = trials.out
    if log.name == "releases":
        marked, recaptured = np.zeros((2, len(log)))
        for trial in trials.all:
            marked[trial.rows[0]], recaptured[trial.rows[0]] = trial.marked, trial.recaptured

        def drop(rows: Mask, reason: str) -> None:
            trials.drop([trial for trial in trials.all if rows[trial.rows[0]]], reason)

        weigh_by_recaptures(log, marked, recaptured, named_in(log, trials.where["releases"]), drop)
    if not trials.is_beside:
        for site in {trial.site for trial in trials.all}:
            _ask_about_silences(trials, [trial for trial in trials.all if trial.site == site])
    if log.name == "releases" and not trials.is_beside and trials.role != "tag":
        silent = [row for trial in trials.all if not trial.recaptures for row in trial.rows]
        log.remark(silent, "no row of recaptures, so 0 recaptured")


def _ask_about_excess(trials: Trials, excess: list[Trial]) -> None:
    log = trials.back
    column = log.roles.get("recaptured" if trials.is_beside else "count")
    for trial in excess:
        row = trial.recaptures[-1].row
        trials.inquiry.ask(
            "too_many_recaptures",
            key_for("releases", "too many", trial.day),
            f"The release of {trial.marked:g} on {trial.day} has {trial.recaptured:g} recaptures.",
            log.place(row, column),
            {"aside": "Set the trial aside"},
            fish=trial.marked,
            hint=log.how_to_correct(row, column),
        )
    trials.drop(excess, "more recaptures than marks")


def _ask_about_silences(trials: Trials, own: list[Trial]) -> None:
    """Releases that have no rows of recaptures may not have been entered yet."""
    by_day: dict[date, list[Trial]] = defaultdict(list)
    for trial in own:
        by_day[trial.day].append(trial)
    days = sorted(by_day)
    has_rows = {day: any(trial.recaptures for trial in by_day[day]) for day in days}
    heard = [trial for trial in own if has_rows[trial.day]]
    rate = sum(trial.recaptured for trial in heard) / max(sum(trial.marked for trial in heard), 1)
    for is_heard, group in groupby(days, has_rows.__getitem__):
        run = list(group)
        silent = [trial for day in run for trial in by_day[day]]
        marked = sum(trial.marked for trial in silent)
        # Inside the log, silence stands out only if nearly every other release has its rows.
        is_rare = sum(has_rows.values()) >= 0.9 * (len(days) - len(run))
        is_at_an_end = run[0] == days[0] or run[-1] == days[-1]
        telling = TELLING_RECAPTURES if is_at_an_end else 2 * TELLING_RECAPTURES
        if is_heard or not (not heard or (marked * rate >= telling and (is_at_an_end or is_rare))):
            continue
        expected = f", where the others suggest {marked * rate:,.0f}" if heard else ""
        choice = trials.inquiry.ask(
            "recaptures_stop",
            key_for("recaptures", "no rows", *filter(None, [own[0].site]), run[0]),
            f"No recapture is entered for the releases of {listed(run)}{expected}.",
            trials.back.place(),
            {"missing": "Set those trials aside, as not entered", "zero": "Take it that none came back"},
            fish=marked,
        )
        if choice == "missing":
            trials.drop(silent, "its recaptures are not entered")


def require_own_dates(trials: Trials) -> None:
    source = trials.back.sheets[0].source
    if not trials.own_dates:
        raise InputError(
            "Each batch's recaptures all carry one date, which does not say when each fish came back. "
            "They give no lags: leave out " + Setting("lags") + ".",
            source,
        )
    for _, found in trials.recaptures_that(lambda _, found: found.day is None and found.count)[:1]:
        trials.inquiry.raise_questions()
        column = _date_column(trials)
        problem = "Lags need the date of every recapture." + trials.back.how_to_correct(found.row, column)
        place = trials.back.place(found.row)
        raise InputError(problem, place.source, place.row, column)
