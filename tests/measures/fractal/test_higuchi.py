import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sklchaos.measures import higuchi_dimension
from tests.naive import fractal as naive


@given(st.integers(2, 12), st.integers(0, 800))
def test_matches_the_naive_twin(max_delay, extra):
    x = np.random.default_rng(extra).normal(size=2 * max_delay + extra).cumsum()
    expected = naive.higuchi_dimension(x, max_delay)
    assert higuchi_dimension(x, max_delay=max_delay) == pytest.approx(expected)


def test_a_line_has_dimension_one():
    assert higuchi_dimension(np.arange(100)) == pytest.approx(1)


def test_a_short_period_has_no_dimension():
    assert np.isnan(higuchi_dimension(np.sin(np.arange(400) * np.pi / 4)))


@pytest.mark.filterwarnings("error")
def test_a_dimension_above_two_draws_a_warning_unless_it_is_chance():
    rhythm = np.sin(np.arange(1000) * 0.7)
    with pytest.warns(UserWarning, match="No curve has"):
        higuchi_dimension(rhythm)
    assert higuchi_dimension(rhythm, max_delay=2) < 1.1
    assert max(map(higuchi_dimension, np.random.default_rng(0).normal(size=(50, 100)))) > 2.02
