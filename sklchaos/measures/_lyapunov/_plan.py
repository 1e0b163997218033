"""What a Lyapunov estimate reads from the series before it starts: scales, noise, embeddings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from sklchaos._core.checks import check_length
from sklchaos._core.series import Floats, as_channels, embedding_span, rounding_floor, standardize
from sklchaos.measures._lyapunov._artefacts import (
    angle_channels,
    bridge,
    find_glitches,
    on_a_circle,
)
from sklchaos.measures._lyapunov._divergence import Track, smooth_track
from sklchaos.measures._signal import (
    EXCERPT_LENGTH,
    autocorrelation,
    excerpt,
    is_map_like,
    periodogram,
    standardize_on_grid,
    theiler_window,
    turning_time,
)
from sklchaos.measures._state_space import MAX_SEARCH_LENGTH, SAME_STATE, fitting_delay

# A flow's durations are counted in turning times, and a sine's cycle has eight of them. These
# settings gave the least error on the development half of examples/benchmarks/lyapunov_accuracy.py.
WINDOWS = (5.5, 8.3)  # the spans of the two delay vectors that are compared
DELAY, MAX_DELAY = 1.3, 2.0
SMOOTHING = 0.9  # the standard deviation of the Gaussian
HORIZON = 600
STEPS_PER_TURN = 2.5  # the sampling of the smoothed track
MIN_TURNS = 50  # about six cycles
MAP_DIMENSIONS = (2, 3)
MAX_COORDINATES = 20  # of a model, and of a curve whose dimension is not given
MIN_STATES = 30


class Plan(NamedTuple):
    """The settings of one estimate. Durations are in samples of the series."""

    track: Track
    is_flow: bool
    turn: float  # the turning time of a flow; 1 for a map
    dimensions: list[int]  # one or two; the last is measured
    delay: int
    theiler: int
    horizon: int
    memory: float  # for this long, even noise keeps neighbours close
    white_noise: float  # of a flow, as the mean squared separation that it causes
    rounding: float  # the same, for the steps of a quantised series
    too_slow: bool


def prepare_series(
    x: ArrayLike,
    dimension: int | None,
    delay: int | None,
    horizon: int | None = None,
    bridged: bool = True,
) -> Floats:
    """Check that ``x`` is long enough for what is given, remove its artefacts, and standardise."""
    values = excerpt(as_channels(x), MAX_SEARCH_LENGTH)
    needed = embedding_span(dimension or 2, delay or 1) + MIN_STATES + (horizon or 0)
    settings = {"dimension": dimension, "delay": delay, "horizon": horizon}
    named = ", ".join(f"{name}={value}" for name, value in settings.items() if value)
    check_length(values.shape[1], needed, named or "a Lyapunov exponent")
    if bridged:
        # A fitted model depends a little on the sign of its data, so the longer tail is turned up.
        values = np.where(np.sum(standardize(values) ** 3, axis=1)[:, None] < 0, -values, values)
        channels = (bridge(each, find_glitches(each)) for each in values)
        values = np.vstack([on_a_circle(each, angle_channels(each)) for each in channels])
    z = standardize_on_grid(values)
    return _distinct(z) if bridged and len(z) > 1 else z


def _distinct(z: Floats) -> Floats:
    """Without dead channels and copies, along which a model would find spurious exponents."""
    likeness = np.abs(z @ z.T) / z.shape[1]
    is_new = z.any(axis=1) & ~np.isclose(np.tril(likeness, -1), 1, rtol=0).any(axis=1)
    return z[is_new] if is_new.any() else z[:1]


def make_plan(z: Floats, dimension: int | None, delay: int | None, transverse: bool) -> Plan:
    """Choose what is not given, for the standardised ``(channels, time)`` array ``z``."""
    channels, length = z.shape
    sample = excerpt(z)
    correlation = autocorrelation(sample)
    turn = turning_time(correlation)
    is_flow = turn >= 1 and not is_map_like(correlation)
    too_slow = is_flow and turn > length / MIN_TURNS
    turn = min(turn, length / MIN_TURNS) if is_flow else 1.0
    up, down = int(np.ceil(STEPS_PER_TURN / turn)), max(1, int(turn / STEPS_PER_TURN))
    delay = delay or (_delay_from_turning_time(turn, down, dimension, length) if is_flow else 1)
    if dimension is None:
        ladder = np.array(WINDOWS) * turn / delay if is_flow else np.array(MAP_DIMENSIONS)
        dimensions = _fitting(ladder / channels, length // (2 * delay), smallest=3 * is_flow)
    else:
        dimensions = [dimension]
    # With two coordinates there is no room for both a path and growth across it.
    roomy = dimensions[0] * channels >= 3 and dimensions[-1] * delay <= length // 2
    if transverse and is_flow and roomy:
        down = max(d for d in range(1, down + 1) if delay % d == 0)
        z = excerpt(z, EXCERPT_LENGTH * down // up + dimensions[-1] * delay)
        track = smooth_track(z, SMOOTHING * max(1.0, turn), up, down, DELAY * turn)
    else:
        z = np.ascontiguousarray(excerpt(z, EXCERPT_LENGTH + dimensions[-1] * delay))
        track = Track(z, z)
    # The periodogram of white noise is exponential, so its median is ln 2 times its mean.
    variance = np.median(_fast_power(sample), axis=1).mean() / np.log(2)
    return Plan(
        track=track,
        is_flow=bool(is_flow),
        turn=turn,
        dimensions=dimensions,
        delay=delay,
        theiler=theiler_window(correlation, length),
        horizon=int(min(z.shape[1] / 3, HORIZON * turn)),
        memory=WINDOWS[1] * turn if is_flow else MAP_DIMENSIONS[1],
        white_noise=2 * variance * track.noise_gain**2,
        rounding=max(rounding_floor(sample) * track.noise_gain**2, SAME_STATE**2),
        too_slow=bool(too_slow),
    )


def _delay_from_turning_time(turn: float, step: int, dimension: int | None, length: int) -> int:
    """A multiple of the track's ``step``, so that a given dimension spans about one cycle."""
    turns = DELAY if dimension is None else min(MAX_DELAY, WINDOWS[1] / dimension)
    return fitting_delay(step * max(1, round(turns * turn / step)), dimension or 1, length)


def _fitting(ladder: Floats, largest: int, smallest: int) -> list[int]:
    """Round ``ladder`` to rising dimensions, and keep those that the series has room for."""
    lower = max(1, smallest, round(ladder[0]))
    dimensions = lower, max(lower + 1, round(ladder[1]))
    largest = max(1, min(largest, MAX_COORDINATES))
    return [dimension for dimension in dimensions if dimension <= largest] or [largest]


def _fast_power(z: Floats) -> Floats:
    """The top quarter of each channel's periodogram, scaled so that unit white noise gives 1."""
    taper = np.hanning(z.shape[1])
    power = periodogram(z, taper, fft.next_fast_len(z.shape[1], real=True))
    return power[:, 3 * power.shape[1] // 4 :] / (taper @ taper)
