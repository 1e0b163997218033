import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import erf

from sklchaos.measures import approximate_entropy, multiscale_entropy, sample_entropy
from tests.naive import entropy as naive

NOISE = np.random.default_rng(0).normal(size=20_000)


@given(
    # Lengths around 1,024 put the last templates on either side of a block's edge.
    length=st.integers(30, 200) | st.integers(1023, 1036),
    dimension=st.integers(1, 4),
    delay=st.integers(1, 5),
    radius=st.sampled_from([0.3, 1.0, 2.0]),
    ties=st.booleans(),
)
def test_matches_the_naive_twin(length, dimension, delay, radius, ties):
    x = np.round(2 * NOISE[:length]) if ties else NOISE[:length]
    settings = {"dimension": dimension, "delay": delay, "radius": radius}
    np.testing.assert_allclose(
        [
            f(x, **settings, normalize=False, dither=False)
            for f in (sample_entropy, approximate_entropy)
        ],
        [f(x, **settings) for f in (naive.sample_entropy, naive.approximate_entropy)],
    )


def test_white_noise_has_the_closed_form_at_every_scale():
    expected = -np.log(erf(0.2 * np.sqrt(np.arange(1, 5)) / 2))
    np.testing.assert_allclose(multiscale_entropy(NOISE, scales=4), expected, atol=0.02)


def test_scale_one_is_sample_entropy():
    assert multiscale_entropy(NOISE[:3000], scales=[1])[0] == sample_entropy(NOISE[:3000])


def test_no_match_is_nan_not_infinity():
    assert np.isnan(sample_entropy(NOISE[:17]))


def test_block_means_that_cancel_are_flat():
    assert np.isnan(multiscale_entropy(np.tile([0.1, 0.7], 100), scales=[2])[0])


def test_a_tiled_period_is_perfectly_regular():
    assert sample_entropy(np.tile(np.arange(5), 50)) == 0


def test_a_series_that_would_take_hours_is_refused():
    with pytest.raises(ValueError, match=r"at most 2,000,000 samples.*Segmenter"):
        sample_entropy(np.arange(2_000_001), normalize=False)
