import pytest

import recapture


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "counts", "options"),
    [
        ("binomial", (1, 1), {"prior": (0.001, 0.001)}),
        ("binomial", (10**9, 5 * 10**8), {}),
        ("petersen", (5, 5, 5), {"max_population": 5}),
        ("petersen", (50, 100, 2), {}),
        ("design_visits", (2,), {}),
    ],
)
def test_extremes_are_drawn(name, counts, options):
    figure = getattr(recapture.plots, name)(getattr(recapture, name)(*counts, **options))
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert all(axes.get_xlabel() and axes.get_ylim()[1] > 0 for axes in figure.axes)
