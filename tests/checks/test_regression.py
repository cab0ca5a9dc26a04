import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import recapture
from benchmarks.peers import jags_models
from recapture import InputError
from recapture.inference.statistics import summarise
from recapture.regression.points import MOST_POINTS
from recapture.sampler.convergence import effective_size, split


@pytest.fixture(scope="module")
def growth(examples):
    return pd.read_csv(examples / "growth.csv")


@pytest.fixture(scope="module")
def curve(growth):
    return recapture.spline(growth, seed=1)


def assert_same_posterior(ours, theirs):
    """The means, and the mean squares about one centre, agree within Monte Carlo error."""
    for power in (1, 2):
        pair = [(draws - theirs.mean()) ** power for draws in (ours, theirs)]
        error = np.hypot(*(values.std() / np.sqrt(effective_size(split(values[None]))[0]) for values in pair))
        assert abs(pair[0].mean() - pair[1].mean()) < 4.5 * error


@pytest.mark.parametrize("options", [{"knots": 20}, {"knots": 8, "degree": 2, "smoothness": 30}])
@pytest.mark.study
def test_agrees_with_jags(need, growth, options):
    need(shutil.which("jags"), "JAGS")
    theirs = jags_models.regression(growth.day, growth.length, **options, draws=3000)
    ours = recapture.spline(growth, **options, seed=1)
    for name in ours.parameters:
        assert_same_posterior(np.log(ours.quantity(name)), np.log(theirs[name]))
    values = ours.curve(growth.day.to_numpy(float))
    for point in range(0, 70, 6):
        assert_same_posterior(values[..., point], theirs["curve"][..., point])
    assert ours.converged


def test_a_stiff_curve_predicts_as_a_straight_line_does(growth):
    stiff, line = (
        recapture.spline(growth, smoothness=1e5, seed=1),
        stats.linregress(growth.day, growth.length),
    )
    x, count = np.array([-30, 40, 200]), len(growth)
    sd = np.std(growth.length - line.intercept - line.slope * growth.day, ddof=2)
    spread = sd * np.sqrt(1 + 1 / count + (x - growth.day.mean()) ** 2 / (count * growth.day.var(ddof=0)))
    exact, found = stats.t(count - 2, line.intercept + line.slope * x, spread), stiff.predict(x)
    # A 2.5% quantile's standard error is 2.7 sd over the root of the effective draws.
    error = 2.7 * spread / np.sqrt(stiff.diagnostics.min_ess)
    assert (abs(found.new_lower - exact.ppf(0.025)) < 4 * error).all()
    assert (abs(found.new_upper - exact.ppf(0.975)) < 4 * error).all()


def test_predicting_beyond_the_data_leaves_the_curve_alone_and_widens(curve):
    alone, beside = curve.predict([70]), curve.predict([-20, 70, 160, 200])
    assert beside.iloc[1].tolist() == pytest.approx(alone.iloc[0].tolist())
    width = beside.upper - beside.lower
    assert width[1] < width[2] < width[3]
    with pytest.raises(InputError, match="further beyond"):
        curve.predict([1000])


@pytest.mark.parametrize("sd", [0.2, 0.01])
def test_the_most_points_allowed_converge_on_the_true_noise(sd):
    generator = np.random.default_rng(0)
    x = generator.uniform(0, 6, MOST_POINTS)
    result = recapture.spline(pd.DataFrame({"x": x, "y": generator.normal(np.sin(x), sd)}), seed=1, draws=500)
    assert result.converged and result["noise_sd"].median == pytest.approx(sd, rel=4 / np.sqrt(2 * len(x)))


def test_units_do_not_matter(growth, curve):
    scaled = recapture.spline(growth.assign(day=growth.day / 7, length=1e6 + 1000 * growth.length), seed=2)
    assert_same_posterior(
        (scaled.curve(np.array([10.0]))[..., 0] - 1e6) / 1000, curve.curve(np.array([70.0]))[..., 0]
    )


def test_dates_blanks_and_the_command(command, growth, tmp_path):
    table = growth.assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(growth.day, "D"), site="a")
    table.loc[5, "length"], table.loc[9, "day"] = np.nan, pd.NaT
    table.to_csv(path := tmp_path / "dated.csv", index=False)
    assert "--x and --y" in command("spline", path).err
    arguments = ["spline", path, "--x", "Day", "--y", "length", "--predict", "2024-03-01", "--seed", 1]
    outcome = command(*arguments, "--json", "--plot", tmp_path / "curve.png")
    assert [row["x"] for row in outcome.json["predictions"]] == ["2024-03-01", str(table.day[5].date())]
    assert outcome.json["points"] == 68 and "row 11" in outcome.err and outcome.status == 0
    assert isinstance(recapture.spline(table, x="day", y="length", draws=10).band().x[0], date)
    short = command(*arguments, "--draws", 10)
    assert short.status == 3 and "NOT CONVERGED" in short.out


def test_diagnostics_take_a_regression(curve):
    table = recapture.diagnose(curve)
    assert list(table.index) == ["noise_sd", "smoothness"]
    assert table["median"]["noise_sd"] == summarise(curve.draws["noise_sd"]).median
    assert len(recapture.plots.chains(curve, "coefficient[3]").axes) == 4


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1, 1, 1, 1, 1], {}, "same in every row"),
        ([1, 2, None, None, 3], {}, "Only 3 rows"),
        ([1, 2, "three", 4, 5], {}, "'three' is not a number"),
        ([1, 2, 4, 3, 5], {"knots": 1}, "`knots` is 1"),
        ([1, 2, 4, 3, 5], {"smoothness": 0}, "`smoothness` is 0"),
        ([1, 2, 4, 3, 5], {"predict": "soon"}, "Cannot predict at 'soon'"),
    ],
)
def test_refusals(y, options, message):
    with pytest.raises(InputError, match=message):
        recapture.spline(pd.DataFrame({"x": range(5), "y": y}), **options)


def line(count=90, sd=1.0):
    noise = np.random.default_rng(1).normal(0, sd, count)
    return pd.DataFrame({"x": np.arange(count), "y": 30 + np.arange(count) / 2 + noise})


def kinds(result):
    return [warning.notice.kind for warning in result.warnings]


def test_dates_are_x_in_either_column_and_when_written_as_one_number():
    days = pd.date_range("2024-01-01", periods=90)
    table = pd.DataFrame({"length": line().y, "when": days.strftime("%Y%m%d").astype(int)})
    points = recapture.spline(table, seed=1).points
    assert points.shown(points.x) == list(days.date)


def test_times_of_day_are_kept(tmp_path):
    hours = pd.date_range("2024-06-01", periods=72, freq="h")
    heat = 12 + 3 * np.sin(np.arange(72) / 24 * 2 * np.pi) + np.random.default_rng(1).normal(0, 0.1, 72)
    result = recapture.spline(pd.DataFrame({"time": hours, "heat": heat}), seed=1)
    found = recapture.load(result.save(tmp_path / "heat.nc")).predict(["2024-06-02 06:00", "2024-06-02"])
    assert found["median"].tolist() == pytest.approx([15, 12], abs=0.2)
    assert result.view().data().time.tolist() == list(hours)


@pytest.mark.parametrize("column", ["x", "y"])
def test_a_code_for_no_reading_is_not_fitted(column):
    table = line()
    table.loc[20, column] = -999
    with pytest.raises(InputError, match="code for no reading"):
        recapture.spline(table)


def test_the_scatter_of_precise_data_is_not_set_by_the_prior():
    sd = recapture.spline(line(30, sd=0.003), seed=1)["noise_sd"]
    assert sd.lower < 0.003 < sd.upper


def test_points_that_do_not_scatter_as_the_model_takes_them_to_are_named(curve):
    table, noise = line(), line().y - line(sd=0).y
    flow = np.exp(np.linspace(2, 10, 90))
    faults = {
        "outlier": table.assign(y=table.y.mask(table.x == 20, 400)),
        "uneven_scatter": table.assign(y=np.exp(table.x / 30 + noise / 5)),
        "curve_misses": table.assign(x=flow, y=np.log(flow) + noise / 10),
    }
    assert not curve.warnings
    for kind, faulty in faults.items():
        assert kinds(recapture.spline(faulty, knots=20, seed=1)) == [kind]


def test_knots_are_added_where_the_usual_ones_cannot_follow_the_points():
    days = np.arange(24 * 20) / 24
    heat = np.sin(2 * np.pi * days) + np.random.default_rng(1).normal(0, 0.1, len(days))
    result = recapture.spline(pd.DataFrame({"x": days, "y": heat}), seed=1)
    assert result.predict([10.25])["median"].item() == pytest.approx(1, abs=0.2)
    assert not result.warnings
