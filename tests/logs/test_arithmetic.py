"""Tiny logs, against sums made by hand."""

import pytest

from recapture import InputError

VISITS = "date / 3-1 / 3-2 / 3-3"
CATCH = "date,count / 3-1,10"


def total(imported, name):
    return imported.table[name].sum()


def hours(imported):
    return pytest.approx(total(imported, "effort") * 168, abs=0.01)


def trials(imported):
    return imported.trials[["marked", "recaptured"]].to_numpy().tolist()


@pytest.fixture
def settled(run, asked):
    """The import after this answer to its one question."""

    def importing(answer, **given):
        assert len(asked(run, **given)) == 1
        return run(**given, answer=answer)

    return importing


@pytest.mark.parametrize(
    ("visits", "fished"),
    [
        ("date,set time,end time / 3-1,20:00,00:00 / 3-2,20:00,24:00", 4 + 4),
        ("date,set time,end time / 3-1,00:00,06:00 / 3-2,00:00,12:00", 6 + 12),
        ("date,hours,Downtime / 3-1,24,0 / 3-2,24,0 / 3-4,48,12", 24 + 24 + 36),
        ("date,hours,Downtime / 3-1,24,0 / 3-2,24,0 / 3-4,36,12", 24 + 24 + 36),
        ("date,Days not fished / 3-1,0 / 3-8,2 / 3-15,3", 24 * (1 + 5 + 4)),
        ("date,action / 3-1,check / 3-2,check and pull / 3-6,check", 24 * 3),
    ],
)
def test_hours_fished(run, visits, fished):
    assert hours(run(catch=CATCH, visits=visits, by="week", nights="all")) == fished


def test_a_check_just_after_the_time_of_setting_may_be_a_day_later(settled):
    visits = "date,start time,end time / 3-1,09:00,08:00 / 3-2,08:00,09:00 / 3-3,09:00,09:30"
    given = {"catch": CATCH, "visits": visits, "by": "week"}
    assert hours(settled("visits.short-sets=overnight", **given)) == 23 + 25 + 24.5
    assert hours(settled("visits.short-sets=same-day", **given)) == 23 + 1 + 0.5


def test_like_visits_may_be_two_halves_of_a_day(settled):
    visits = "date,hours / 3-1,12 / 3-1,12 / 3-2,24 / 3-2,24"
    assert hours(settled("visits.repeats=all", catch=CATCH, visits=visits, by="week")) == 48


def test_a_night_is_not_fished_twice(settled):
    visits = "date,hours,crew / 3-1,24,AB / 3-2,24,AB / 3-2,24,CD"
    imported = settled("visits.overlap=once", catch="date,count / 3-2,10", visits=visits, by="week")
    assert (hours(imported), total(imported, "unmarked")) == (48, 10)


def test_ids_of_visits_that_start_again(run):
    with pytest.raises(InputError, match="several dates"):
        run(catch="visit id,count / 1,10 / 1,5", visits="visit id,date / 1,3-1 / 1,3-2")


@pytest.mark.parametrize("catch", ["3-1,1,40,100 / 3-1,1,90,", "3-1,1,40, / 3-1,1,90, / 3-1,0,,100"])
def test_a_fish_that_shares_its_row_with_a_plus_count_is_in_the_sample(run, catch):
    given = {"catch": f"date,count,length,plus count / {catch}", "visits": VISITS}
    assert total(run(**given, where="length<60"), "unmarked") == 1 + 50
    assert total(run(**given, where="length>60"), "unmarked") == 1 + 50
    grouped = run(**given, length_at_date="group,month,day,min,max / fry,1,1,0,60 / smolt,1,1,61,")
    assert (total(grouped, "fry"), total(grouped, "smolt")) == (51, 51)


def test_groups_that_differ_by_a_sign_stay_apart(run):
    imported = run(catch="date,size,count / 3-1,<60,10 / 3-1,>60,3", visits=VISITS, group_by="size")
    assert (total(imported, "under_60"), total(imported, "over_60")) == (10, 3)


def test_minutes_counted(settled):
    catch = "date,count,Minutes counted / 3-1,10,10 / 3-2,7,30"
    assert total(settled("catch.minutes-counted=hour", catch=catch, visits=VISITS), "unmarked") == 60 + 14


def test_hours_in_the_catch_log_are_not_passed_over(run, asked):
    (question,) = asked(run, catch="date,count,Hours fished / 3-1,10,12 / 3-2,7,24", visits=VISITS)
    assert question.place.column == "Hours fished"


def test_numbers_that_follow_releases_may_be_recaptures(settled):
    days = range(1, 13)
    catch = "date,count,Bismarck / " + " / ".join(f"3-{day},{40 + day},{9 * (day == 3)}" for day in days)
    visits = "date / " + " / ".join(f"3-{day}" for day in days)
    given = {"catch": catch, "visits": visits, "releases": "date,released,recaps / 3-2,100,9"}
    assert total(settled("catch.bismarck=subtract", **given), "unmarked") == 480 + 78 - 9


@pytest.mark.parametrize("condition", ["origin=wild", "length<60"])
def test_recaptures_in_the_catch_follow_their_release(run, condition):
    catch = (
        "date,origin,length,batch,count / 3-2,wild,40,,10 / 3-2,wild,,,20"
        " / 3-2,hatchery,90,A,6 / 3-2,wild,40,A,2"
    )
    imported = run(catch=catch, visits=VISITS, releases="batch,date,released / A,3-1,100", where=condition)
    assert (trials(imported), total(imported, "unmarked")) == ([[100, 8]], 30)


def test_marks_are_not_split_by_a_trait_that_their_recaptures_lack(run):
    catch = "date,CMR,length,count / 3-1,M,40,50 / 3-1,M,90,50 / 3-2,C,40,7 / 3-2,RC,,10"
    imported = run(catch=catch, visits=VISITS, where="length<60")
    assert (trials(imported), total(imported, "unmarked")) == ([[100, 10]], 57)


@pytest.mark.parametrize("rows", ["a,3-1 / a,3-3", "a,3-3 / a,3-1"])
def test_a_tag_released_twice_is_not_catch_in_between(run, rows):
    imported = run(catch="date,tag,count / 3-2,a,1 / 3-2,,5", visits=VISITS, releases=f"tag,date / {rows}")
    assert total(imported, "unmarked") == 5


def test_recaptures_with_no_tag_are_not_dropped_unasked(run, asked):
    releases = "tag,date,released / a,3-1,1 / b,3-1,1 / ,3-1,100"
    (question,) = asked(run, releases=releases, recaptures="tag,date,count / a,3-2,1 / b,3-2,1 / ,3-2,12")
    assert question.fish == 12


@pytest.mark.parametrize(
    "releases",
    [
        "date,released,recaps / 3-1,100,20 / 3-2,,3 / 3-8,200,30",
        "batch,date,released,recaps / A,3-1,100,20 / B,3-2,200,30 / A,3-3,,3",
        "batch,date,released,recaps / A,3-1,,3 / A,3-1,100,20 / B,3-2,200,30",
        "date,released,recap date,recaps / 3-1,100,3-2,20 / 3-1,,3-3,3 / 3-8,200,3-9,30",
    ],
)
def test_recaptures_that_run_on_below_their_release(settled, releases):
    assert trials(settled("releases.daily=above", releases=releases)) == [[100, 23], [200, 30]]


def test_recaptures_on_a_row_with_no_date(run, asked):
    releases = "date,released,recaps / 3-1,100,20 / ,,3 / 3-8,200,30"
    assert asked(run, releases=releases)[0].fish == 3
    imported = run(releases=releases, answer=["releases.no-date=above", "releases.daily=above"])
    assert trials(imported) == [[100, 23], [200, 30]]


def test_the_number_released_under_an_odd_name(run, asked, answered):
    given = {"releases": "date,marked,Out,recaps / 3-1,100,95,10 / 3-8,120,110,13"}
    (question,) = asked(run, **given)
    assert trials(run(**answered(given, question.remedies[0]))) == [[95, 10], [110, 13]]
    assert trials(run(**answered(given, question.remedies[1]))) == [[100, 10], [120, 13]]


def test_dead_recaptures(settled):
    logs = {"releases": "date,released / 3-1,100", "recaptures": "date,count,Morts / 3-2,10,2 / 3-3,4,0"}
    assert trials(settled("recaptures.morts=add", **logs)) == [[100, 16]]


def test_hatchery_and_wild_trials(run, asked):
    releases = "date,released,recaps,Source / 3-1,500,50,wild / 3-8,500,{},hatchery"
    assert "(10% recaptured)" in str(run(releases=releases.format(45)).decisions[0].problem)
    assert asked(run, releases=releases.format(25))[0].place.column == "Source"
    assert trials(run(releases=releases.format(25), where="releases.Source=wild")) == [[500, 50]]


def test_recaptures_in_a_log_and_beside_their_releases(run, asked, answered):
    releases = "batch,date,released,recaps / A,3-1,100,10 / B,3-8,100,8"
    agreed = run(releases=releases, recaptures="batch,date,count / A,3-2,10 / B,3-9,8")
    assert trials(agreed) == [[100, 10], [100, 8]]
    given = {"releases": releases, "recaptures": "batch,date,count / A,3-2,10 / B,3-9,5"}
    (question,) = asked(run, **given)
    results = [trials(run(**answered(given, answer))) for answer in question.remedies]
    assert results == [[[100, 10], [100, 5]], [[100, 10]]]


def test_more_recaptures_in_the_catch_than_in_their_log(run, asked):
    given = {"catch": "date,batch,count / 3-2,,50 / 3-2,A,12", "visits": VISITS}
    assert trials(run(**given, releases="batch,date,released,recaps / A,3-1,100,12")) == [[100, 12]]
    assert asked(run, **given, releases="batch,date,released,recaps / A,3-1,100,7")[0].fish == 5


def test_a_condition_says_what_it_left_out(run):
    catch = (
        "date,species,origin,count / 3-1,coho,wild,30 / 3-1,coho,hatchery,10"
        " / 3-1,coho,Unknown,8 / 3-1,dace,hatchery,5"
    )
    imported = run(
        catch=catch, visits=VISITS, where=["species=coho", "origin=wild"], answer="catch.origin.unknown=share"
    )
    assert total(imported, "unmarked") == 30 + 6
    (said,) = [str(each.problem) for each in imported.decisions if str(each.problem).startswith("origin=")]
    assert "('hatchery' 10), and cannot tell for 8" in said


@pytest.mark.parametrize(
    ("column", "where"), [("origin", "origin=wild"), ("origin", "origin!=hatchery"), ("kind", "kind=wild")]
)
def test_fish_of_unknown_origin_are_not_left_out_in_silence(run, asked, answered, column, where):
    catch = f"date,{column},count / 3-1,hatchery,10 / 3-1,Unknown,80 / 3-2,wild,5 / 2023-03-01,wild,90000"
    given = {"catch": catch, "visits": f"{VISITS} / 2023-03-01 / 2023-03-02", "where": where}
    (question,) = asked(run, **given)
    assert "80 of 85 fish in season 2024" in str(question.problem)
    tables = [run(**answered(given, answer)).table.query("season == 2024") for answer in question.remedies]
    first_days = [table["unmarked"].fillna(-1).tolist()[:2] for table in tables]
    assert first_days == [[80, 5], [0, 5], [-1, 5], [0, 5]]


def test_a_stage_that_is_written_only_for_adults_is_no_sample(run, asked):
    catch = "date,stage,count / 3-1,adult,1 / 3-1,,200"
    (question,) = asked(run, catch=catch, visits=VISITS, where="stage!=adult")
    assert question.fish == 200


def test_a_small_season_with_no_sample_is_asked_about(run, asked):
    catch = "date,run,count / 3-1,,40 / 2023-03-01,fall,90000 / 2023-03-01,spring,10"
    (question,) = asked(run, catch=catch, visits=f"{VISITS} / 2023-03-01 / 2023-03-02", where="run=fall")
    assert "40 of 40 fish in season 2024" in str(question.problem)


def test_decisions_are_a_record_of_the_dates_imported(run):
    stopped = "Trap stopped functioning"
    visits = f"date,status / 3-1,{stopped} / 3-2,Trap not in service / 3-3,ok / 3-4,{stopped} / 3-5,ok"
    imported = run(catch="date,count / 3-4,10", visits=visits, start="2024-03-03")
    (said,) = [str(decision.problem) for decision in imported.decisions]
    assert "is on 1 visit." in said
    assert "The import counted them as fished for half the time" in said


@pytest.mark.parametrize("remark", ["trap raised at 20:00", "Pulled cone around 8pm", "lifted at 2200"])
def test_a_trap_that_was_raised_in_the_night_is_asked_about(run, asked, answered, remark):
    given = {"catch": CATCH, "visits": f"date,comments / 3-1,{remark} / 3-2,river rose at 20:00 / 3-3,"}
    (question,) = asked(run, **given)
    assert run(**answered(given, question.remedies[0])).table["effort"].tolist() == [0.5, 1, 1]
