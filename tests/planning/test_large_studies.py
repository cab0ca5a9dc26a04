import pytest

import recapture


def test_the_widths_of_a_large_study_follow_the_textbook_variance():
    size, missed = 1_000_000, 0.7
    for effort in recapture.design_visits(size, visits=4, capture=1 - missed).efforts:
        variance = size / (missed**-effort.visits + effort.visits - 1 - effort.visits / missed)
        assert effort.relative_width == pytest.approx(2 * 1.96 * variance**0.5 / size, rel=0.02)
