"""Whether bare values are a sampled wave, which must not pass for the intervals between beats."""

import numpy as np

from sklchaos._core.series import Floats, Indices

# Fewer values tell nothing.
MIN_VALUES = 100
# Noise, hum and rounding hide a wave's form, which means of so many samples bring back.
SCALES = (4, 16)
# Over four rows a smooth wave changes four times as much, in the square, as over two. The
# intervals of over 100 hearts stayed below three.
MAX_SMOOTHNESS = 3.3
# Where the usual step is this many times the smallest, no more than this share of them repeat.
FINE_STEPS, MAX_REPEATS = 8, 0.25
# In an ECG of so many samples, this share of the steps makes that share of their squares, and each
# has a neighbour of the last share of its size. None of 7,000 real series of intervals did.
SHORTEST_ECG, LARGE_STEPS, SPIKY_SHARE, FLANK_SHARE = 1000, 0.05, 0.5, 0.6
# Spikes are over this many values apart, and one distance is within this share of the next.
SPIKE_WIDTH, EVEN_SPIKES = 5, 0.3


def is_wave(values: Floats) -> bool:
    """Whether the values are an ECG, a pulse wave, or intervals that were resampled."""
    if len(values) <= MIN_VALUES:
        return False
    if _glides(values) or _repeats(values) or len(_flanks(values)):
        return True
    for scale in (scale for scale in SCALES if len(values) >= scale * SHORTEST_ECG // 2):
        means = values[: len(values) // scale * scale].reshape(-1, scale).mean(axis=1)
        # The means of true intervals have spikes too, as at an arousal, but at no even distances.
        distances = np.diff(_flanks(means))
        changes = np.abs(np.diff(np.log(distances[distances > SPIKE_WIDTH])))
        # A breath of about as many beats as a mean leaves a slow alias, which is faint.
        is_slow = _glides(means) and means.var() > values.var() / 2
        if is_slow or (len(changes) > 3 and np.median(changes) < EVEN_SPIKES):
            return True
    return False


def _glides(values: Floats) -> bool:
    near, far = (np.mean((values[lag:] - values[:-lag]) ** 2) for lag in (2, 4))
    return bool(far > MAX_SMOOTHNESS * near > 0)


def _repeats(values: Floats) -> bool:
    """Whether the values are held, or lie on straight lines, as interpolation leaves them."""
    steps = np.diff(values)
    if not len(sizes := np.abs(steps[steps != 0])):
        return False
    # On a coarse clock, true intervals often repeat, and so do their steps.
    is_fine = np.median(sizes) > FINE_STEPS * sizes.min()
    repeats = max(np.mean(steps == 0), np.mean(np.abs(np.diff(steps)) < 1e-6 * np.median(sizes)))
    return bool(is_fine and repeats > MAX_REPEATS)


def _flanks(values: Floats) -> Indices:
    """The large steps, if they make most of the change and come in runs, as on R waves.

    The large steps of intervals are those of early or missed beats, which turn back at once.
    """
    steps = np.diff(values)
    large = 1 + np.flatnonzero(np.abs(steps[1:-1]) > np.quantile(np.abs(steps), 1 - LARGE_STEPS))
    # An ECG has many spikes, so the few steps of one gap or artefact must not decide.
    squares = np.minimum(steps**2, np.quantile(steps**2, 1 - LARGE_STEPS / 2))
    if len(values) < SHORTEST_ECG or squares[large].sum() <= SPIKY_SHARE * squares.sum():
        return large[:0]
    beside = np.maximum(steps[large - 1] / steps[large], steps[large + 1] / steps[large])
    return large if np.median(beside) > FLANK_SHARE else large[:0]
