import numpy as np
import pytest
from scipy.signal import lfilter

from sklchaos import EntropyFeatures
from sklchaos.measures import approximate_entropy, multiscale_entropy, sample_entropy

EXACT = lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=4000))
EXACT /= EXACT.std()
COARSE = np.round(EXACT / 0.21)


@pytest.mark.parametrize("measure", [sample_entropy, approximate_entropy, multiscale_entropy])
@pytest.mark.parametrize("steps_in_radius", [0.7, 0.95, 1.05, 1.9, 2.1, 4.05])
def test_the_clock_does_not_decide_the_entropy(measure, steps_in_radius):
    coarse = np.round(EXACT * steps_in_radius / 0.2)
    np.testing.assert_allclose(measure(coarse), measure(EXACT), atol=0.05)
    assert np.abs(measure(coarse, dither=False) - measure(EXACT)).max() > 0.05


@pytest.mark.parametrize(
    "blur",
    [
        lambda x: np.diff(np.cumsum(np.r_[0, 0.8 + 0.008 * x]).astype(np.float32)),
        lambda x: x + np.linspace(0, 0.1, len(x)),
        lambda x: x + 0.3 * EXACT[::-1] * (np.arange(len(x)) % 5 == 0),
    ],
    ids=["beat times in single precision", "a slight trend", "interpolated values"],
)
def test_a_blurred_clock_is_still_a_clock(blur):
    assert sample_entropy(blur(COARSE)) == pytest.approx(sample_entropy(EXACT), abs=0.05)


def test_without_dither_the_value_is_that_of_antropy():
    antropy = pytest.importorskip("antropy")
    assert sample_entropy(COARSE, dither=False) == pytest.approx(antropy.sample_entropy(COARSE))


@pytest.mark.parametrize(
    "x",
    [
        EXACT,
        np.round(150 * EXACT),
        np.r_[EXACT[:200], EXACT[[3, 3, 90, 90]]],
        np.repeat(COARSE[:300], 8),
        np.tile(COARSE[:40], 10),
        np.sign(EXACT) + 0.05 * EXACT[::-1],
    ],
    ids=["exact", "fine steps", "a few ties", "staircase", "periodic", "two noisy states"],
)
def test_dither_stays_away_where_it_is_needless_or_would_mislead(x):
    assert sample_entropy(x) == sample_entropy(x, dither=False)


def test_units_sign_and_batch_change_nothing():
    expected = sample_entropy(COARSE)
    assert sample_entropy(800 - 7.8125 * COARSE) == pytest.approx(expected, abs=1e-4)
    table = EntropyFeatures(measures=["sample", "multiscale"]).fit_transform([EXACT, COARSE])
    assert table[1].tolist() == [expected, *multiscale_entropy(COARSE, scales=[2, 3, 4])]
