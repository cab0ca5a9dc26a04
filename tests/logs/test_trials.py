"""A trial counts only the recaptures of the place and the nights whose catch is counted."""

import pytest

from recapture import read_seasons

DAYS = [f"3-{day}" for day in range(1, 31)]


def log(header, *rows):
    return " / ".join([header, *rows])


def trials(imported):
    return imported.trials[["marked", "recaptured"]].to_numpy().tolist()


def rates(imported):
    """The capture probability that each trial shows, with all the gear fishing throughout."""
    own = imported.trials
    return (own["recaptured"] / own["marked"] / own["effort"] / own["gear"]).round(4).tolist()


def at(role, *places):
    return {
        "catch": log(f"date,{role},count", *(f"{day},{place},50" for day in DAYS for place in places)),
        "visits": log(f"date,{role}", *(f"{day},{place}" for day in DAYS for place in places)),
    }


SITES = at("site", "Mill", "Deer")
APART = "date,site,released / 3-1,Mill,100 / 3-20,Deer,200"
TOGETHER = "date,site,released / 3-1,Mill,100 / 3-20,Mill,150 / 3-21,Deer,200"


@pytest.mark.parametrize(
    ("releases", "recaptures"),
    [
        (APART, "date,count / 3-2,10 / 3-21,60"),
        (APART, "date,site,count / 3-2,Mill,10 / 3-21,,50 / 3-22,Deer,10"),
        (
            "date,site,mark,released / 3-1,Mill,red,100 / 3-20,Deer,red,200",
            "date,mark,count / 3-2,red,10 / 3-21,red,60",
        ),
        (
            "date,site,mark,released / 3-1,Mill,red,100 / 3-1,Deer,blue,200",
            "date,mark,count / 3-2,red,10 / 3-2,blue,60",
        ),
    ],
)
def test_recaptures_with_no_site_go_with_their_own_sites_release(run, releases, recaptures):
    given = SITES | {"releases": releases, "recaptures": recaptures}
    assert trials(run(**given, where="site=Mill")) == [[100, 10]]
    assert trials(run(**given, where="site=Deer")) == [[200, 60]]
    assert sorted(trials(run(**given, by_site=True))) == [[100, 10], [200, 60]]


def test_recaptures_that_may_be_either_sites_are_asked_about(run, asked):
    given = SITES | {"releases": TOGETHER, "recaptures": "date,count / 3-2,10 / 3-22,60"}
    for chosen in ({"where": "site=Mill"}, {"by_site": True}):
        (question,) = asked(run, **given, **chosen)
        assert (question.kind, question.fish, question.place.row) == ("which_site", 60, 3)
        assert trials(run(**given, **chosen, answer="recaptures.site=aside")) == [[100, 10]]
    assert trials(run(**given, where="site=Mill", answer="recaptures.site=here")) == [[100, 10], [150, 60]]


def test_one_batch_number_at_two_sites_on_one_day(run, asked):
    given = SITES | {"releases": "date,site,batch,released / 3-1,Mill,1,100 / 3-1,Deer,1,200"}
    unplaced = "date,batch,count / 3-2,1,10 / 3-2,1,60"
    assert [each.kind for each in asked(run, **given, recaptures=unplaced, where="site=Mill")] == [
        "which_site"
    ]
    placed = "date,site,batch,count / 3-2,Mill,1,10 / 3-2,Deer,1,60"
    assert trials(run(**given, recaptures=placed, where="site=Mill")) == [[100, 10]]
    assert trials(run(**given, recaptures=placed, where="site=Deer")) == [[200, 60]]


@pytest.mark.parametrize(
    ("role", "recaptures", "key"),
    [
        ("site", "date,batch,count / 3-2,a,10 / 3-21,b,3", "releases.site"),
        ("site", "date,site,batch,count / 3-2,Mill,a,10 / 3-21,Mill,b,3 / 3-21,Deer,b,9", "releases.site"),
        ("trap", "date,batch,count / 3-2,a,10 / 3-21,b,3", "recaptures.trap"),
    ],
)
def test_trials_that_name_no_place_are_not_given_to_the_chosen_one_unasked(run, asked, role, recaptures, key):
    given = at(role, "Mill", "Deer") | {"recaptures": recaptures, "where": f"{role}=Mill"}
    given["releases"] = "date,batch,released / 3-1,a,100 / 3-20,b,200"
    assert [question.kind for question in asked(run, **given)] == ["which_site"]
    assert trials(run(**given, answer=f"{key}=here")) == [[100, 10], [200, 3]]


# A fifth of the marks are caught: 15% on the first night, and 5% on the second.
TWO_TRIALS = {
    "catch": log("date,count", *(f"{day},50" for day in DAYS)),
    "releases": "date,batch,released / 3-1,a,100 / 3-10,b,100",
    "recaptures": "date,batch,count / 3-2,a,15 / 3-3,a,5 / 3-11,b,15 / 3-12,b,5",
}


def visits(column, usual, odd):
    return log(f"date,{column}", *(f"{day},{odd if day == '3-12' else usual}" for day in DAYS))


@pytest.mark.parametrize(
    "excluded",
    [
        {"visits": visits("include", "yes", "no")},
        {"visits": visits("rpm", 4, 1), "where": "visits.rpm>2"},
        {"visits": visits("fishProcessed", "Processed fish", "No catch data")},
    ],
)
def test_recaptures_leave_with_their_night(run, excluded):
    imported = run(**TWO_TRIALS, **excluded)
    assert trials(imported) == [[100, 20], [100, 15]]
    assert rates(imported) == [0.2, 0.2]
    assert imported.account.query("log == 'recaptures'")["used"].tolist() == [True, True, True, False]
    weekly = run(**TWO_TRIALS, **excluded, lags=True, by="week")
    assert weekly.table.filter(like="lag").sum().sum() == 35


def test_a_lone_trial_keeps_its_rate_when_a_night_is_left_out(run):
    given = {"releases": "date,released / 3-10,100", "recaptures": "date,count / 3-11,15 / 3-12,5"}
    assert rates(run(**TWO_TRIALS | given, visits=visits("include", "yes", "no"))) == [0.2]


def test_recaptures_in_the_fish_log_leave_with_their_night(run):
    events = ["3-1,M,100", "3-2,RC,15", "3-3,RC,5", "3-10,M,100", "3-11,RC,15", "3-12,RC,5"]
    catch = log("date,cmr,count", *(f"{day},C,50" for day in DAYS), *events)
    imported = run(catch=catch, visits=visits("include", "yes", "no"))
    assert rates(imported) == [0.2, 0.2]


def test_recaptures_on_a_day_with_no_visit_are_asked_about(run, asked):
    days = [day for day in DAYS if day != "3-12"]
    given = TWO_TRIALS | {"catch": log("date,count", *(f"{day},50" for day in days))}
    given |= {"visits": log("date", *days), "nights": 1}
    assert [question.fish for question in asked(run, **given)] == [5]
    assert rates(run(**given, answer="recaptures.not-fished=aside")) == [0.2, 0.2]
    assert trials(run(**given, answer="recaptures.not-fished=trials")) == [[100, 20]]


def test_one_of_two_traps_is_left_out_for_a_night(run, asked):
    flags = (f"{day},{trap},{(day, trap) != ('3-11', 'B')}" for day in DAYS for trap in "AB")
    given = at("subsite", "A", "B") | {"visits": log("date,subsite,include", *flags)}
    given["releases"] = TWO_TRIALS["releases"]
    named = "date,subsite,batch,count / 3-2,A,a,10 / 3-2,B,a,10 / 3-11,A,b,10 / 3-11,B,b,10"
    assert rates(run(**given, recaptures=named)) == [0.2, 0.2]
    given["recaptures"] = "date,batch,count / 3-2,a,20 / 3-11,b,20"
    assert [question.fish for question in asked(run, **given)] == [20]
    assert rates(run(**given, answer="recaptures.part-left-out=trials")) == [0.2]


def test_a_recapture_in_a_trap_that_has_no_visit_is_asked_about(run, asked):
    checks = [f"{day},{trap}" for day in DAYS for trap in "AB" if (day, trap) != ("3-11", "B")]
    given = {
        "catch": log("date,subsite,count", *(f"{check},50" for check in checks)),
        "visits": log("date,subsite", *checks),
        "releases": "date,batch,released / 3-10,b,100",
        "recaptures": "date,subsite,batch,count / 3-11,A,b,10 / 3-11,B,b,9",
        "nights": 1,
    }
    assert [question.fish for question in asked(run, **given)] == [9]
    assert rates(run(**given, answer="recaptures.not-fished=aside")) == [0.2]


def test_one_of_a_days_two_visits_is_left_out(run):
    rows = [(f"{day}{half}".replace("-", "_"), day) for day in DAYS for half in "ab"]
    checks = (f"{visit},{day},12,{visit != '3_11b'}" for visit, day in rows)
    imported = run(
        catch=log("visit_id,date,count", *(f"{visit},{day},25" for visit, day in rows)),
        visits=log("visit_id,date,hours,include", *checks),
        releases=TWO_TRIALS["releases"],
        recaptures="visit_id,date,batch,count / 3_2a,3-2,a,20 / 3_11a,3-11,b,10 / 3_11b,3-11,b,10",
    )
    assert rates(imported) == [0.2, 0.2]


NORMAL, STOPPED = "Trap functioning normally", "Trap stopped functioning"


@pytest.mark.parametrize(
    ("columns", "usual", "stopped", "fished"),
    [
        ("trapFunctioning", NORMAL, STOPPED, 0.5),
        ("comments", "", "cone jammed by a log", 0.5),
        ("trapFunctioning,hours", f"{NORMAL},24", f"{STOPPED},24", 0.5),
        ("comments,hours", ",24", "cone jammed by a log,24", 0.5),
        # The log already gives the time that was lost.
        ("trapFunctioning,hours", f"{NORMAL},24", f"{STOPPED},18", 0.75),
        ("comments,hours", ",24", "cone jammed by a log,18", 0.75),
        ("trapFunctioning,downtime hours", f"{NORMAL},0", f"{STOPPED},6", 0.75),
    ],
)
def test_a_trap_found_stopped_fished_half_the_time_unless_the_log_says(run, columns, usual, stopped, fished):
    imported = run(catch=TWO_TRIALS["catch"], visits=visits(columns, usual, stopped))
    assert imported.table["effort"].tolist() == [fished if day == "3-12" else 1 for day in DAYS]
    assert imported.table["unmarked"].sum() == 1500


def test_a_trial_that_met_a_stop_says_so(run):
    given = TWO_TRIALS | {"recaptures": "date,batch,count / 3-2,a,20 / 3-12,b,10"}
    given["releases"] = "date,batch,released / 3-1,a,100 / 3-11,b,100"
    assert rates(run(**given, visits=visits("trapFunctioning", NORMAL, STOPPED))) == [0.2, 0.2]


def of_origins(*rows):
    releases = log("date,origin,released,recaptured", *(f"3-{2 + n},{row}" for n, row in enumerate(rows)))
    return {"catch": TWO_TRIALS["catch"], "visits": log("date", *DAYS), "releases": releases}


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        (["Hatchery,1000,20", "Natural,500,50"], [[500, 50]]),
        (["Hatchery,1000,20", "Natural,500,50", "Unknown,2000,190"], [[500, 50], [2000, 190]]),
        (["Hatchery,9000,650", "Natural,3000,300"], [[3000, 300]]),
    ],
)
def test_trials_of_two_origins_that_differ_are_asked_about(run, asked, answered, rows, kept):
    (question,) = asked(run, **of_origins(*rows))
    assert trials(run(**answered(of_origins(*rows), question.remedies[0]))) == kept


def test_each_trial_takes_its_origin_to_the_fit(run):
    imported = run(**of_origins("Hatchery,100,9", "Natural,100,12", "Unknown,100,10"))
    (season,) = read_seasons(imported.table)
    assert season.trial_log.covariates["origin"].tolist() == ["hatchery", "natural", None]
