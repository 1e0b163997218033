"""What every measure of coupling does first: check the two series and read their time scale."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_length, integer_or_auto
from sklchaos._core.pairs import same_moments
from sklchaos._core.series import Floats, as_series
from sklchaos.measures._signal import (
    autocorrelation,
    decay_lag,
    excerpt,
    is_map_like,
    standardize_on_grid,
    theiler_window,
)

# Fewer samples leave too few time shifts for a test at the 5% level.
MIN_COUPLING_LENGTH = 60
MAX_COUPLING_LENGTH = 1_000_000
# Embedding and lags must leave this many states.
MIN_STATES = 40
# A chosen delay is the lag at which the autocorrelation is down to this: an eighth of a cycle.
DELAY_CORRELATION = 0.7
# The series is at least this many chosen delays long, so that long delay vectors fit.
FEWEST_DELAYS = 100
# Noise of this many standard deviations parts equal samples, and little else.
JITTER = 1e-8
# Farther than any two standardised states can be from each other.
FAR_APART = 1e6


def as_pair(x: ArrayLike, y: ArrayLike) -> Floats:
    """Return two series of the same moments as rows, each standardised. A flat one is zeros."""
    x, y = (as_series(series, whole=True) for series in same_moments(x, y))
    if len(x) != len(y):
        raise ValueError(
            f"The two series must hold the same moments, but have {len(x):,} and {len(y):,} "
            "samples. Cut them to the time that they share."
        )
    check_coupling_length(len(x))
    return standardize_on_grid(np.array([x, y]))


def check_coupling_length(length: int, least: int = MIN_COUPLING_LENGTH) -> None:
    check_length(length, least, "a measure of coupling")
    if length > MAX_COUPLING_LENGTH:
        raise ValueError(
            f"A measure of coupling takes at most {MAX_COUPLING_LENGTH:,} samples, got "
            f"{length:,}. Cut the series into windows with Segmenter."
        )


def coupling_length(span: int) -> int:
    """The fewest samples for states and lags that together span ``span`` samples."""
    return max(MIN_COUPLING_LENGTH, span + MIN_STATES)


def longest_delay(length: int) -> int:
    """The longest delay that is chosen for ``length`` samples."""
    return max(1, length // FEWEST_DELAYS)


def delay_and_theiler(z: Floats, delay: int | str, theiler: int | str) -> tuple[int, int]:
    """Check the two settings, and choose from standardised ``z`` those that are ``"auto"``."""
    spacing, window = integer_or_auto("delay", delay), integer_or_auto("theiler", theiler)
    if spacing and window:
        return spacing, window
    correlation = autocorrelation(excerpt(z))
    longest = longest_delay(len(z))
    decay = 1 if is_map_like(correlation) else decay_lag(correlation, DELAY_CORRELATION)
    return spacing or min(decay or longest, longest), window or theiler_window(correlation, len(z))


def without_trend(z: Floats) -> Floats:
    """Each standardised row of ``z`` less its least-squares line."""
    time = np.arange((1 - z.shape[1]) / 2, z.shape[1] / 2)
    return z - np.outer(z @ time / (time @ time), time)


def break_ties(x: Floats, y: Floats, random_state: Any) -> Floats:
    """Both series with a trace of noise: counting neighbours needs distances that differ."""
    # A stream of its own, in case the series were simulated from the same seed.
    rng = np.random.default_rng(np.random.default_rng(random_state).integers(2**63))
    return np.stack([x, y]) + JITTER * rng.random((2, len(x)))
