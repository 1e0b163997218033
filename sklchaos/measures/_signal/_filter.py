"""A Butterworth filter without phase shift."""

from functools import lru_cache

import numpy as np

from sklchaos._core.series import Floats, is_flat

# The notch's frequency over its width.
NOTCH_QUALITY = 30
# The ends are extended by this many periods of the lowest cutoff, for the filter to settle in.
SETTLING_PERIODS = 3


def bandpass(
    x: Floats,
    dt: float,
    low: float | None,
    high: float | None,
    notch: float | None = None,
    order: int = 4,
) -> Floats:
    """Filter along the last axis, with no phase shift."""
    from scipy import signal

    sections = _sections(float(dt), low, high, notch, order)
    slowest = min(f for f in (low, high, notch and notch / NOTCH_QUALITY) if f is not None)
    padding = min(int(SETTLING_PERIODS / (slowest * dt)), x.shape[-1] - 1)
    # Rounding residue must not pass for signal: offsets stay out, and a flat series stays flat.
    level = x.mean(axis=-1, keepdims=True)
    centred = x - level
    centred[is_flat(x)] = 0.0
    # A point reflection at an end that lies on a peak would be a step to the high-pass filter.
    filtered = signal.sosfiltfilt(
        sections, centred, padtype="odd" if low is None else "even", padlen=padding
    )
    return filtered + level if low is None else filtered


@lru_cache(maxsize=32)
def _sections(
    dt: float, low: float | None, high: float | None, notch: float | None, order: int
) -> Floats:
    """The design takes longer than filtering a short recording does."""
    from scipy import signal

    sections = [
        signal.butter(order, cutoff, kind, fs=1 / dt, output="sos")
        for cutoff, kind in [(low, "highpass"), (high, "lowpass")]
        if cutoff is not None
    ]
    if notch is not None:
        sections.append(signal.tf2sos(*signal.iirnotch(notch, NOTCH_QUALITY, fs=1 / dt)))
    return np.vstack(sections)
