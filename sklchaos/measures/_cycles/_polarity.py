"""Which way up an ECG is, and what rate it needs."""

from typing import Any

import numpy as np

from sklchaos._core.checks import check_positive
from sklchaos._core.series import Floats
from sklchaos.measures._signal import bandpass

# In Hz: above the baseline and most of the T wave, below muscle noise and pacing spikes.
QRS_BAND = (3.0, 30.0)
MIN_ECG_RATE = 64
# Long enough to hold a beat at 30 a minute.
BLOCK_SECONDS = 2.0


def check_ecg_dt(dt: Any) -> None:
    """Refuse a sampling interval that cannot show a QRS complex, such as a rate given as ``dt``."""
    if check_positive("dt", dt) > 1 / MIN_ECG_RATE:
        raise ValueError(
            f"dt={dt:g} is too coarse for an ECG, which needs {MIN_ECG_RATE} Hz or more. dt is the "
            "seconds between samples: 250 Hz is 1 / 250."
        )


def polarity(windows: Floats, dt: float) -> Floats:
    """1 for each upright channel of a ``(windows, channels, time)`` ECG, and -1 for the others."""
    qrs = bandpass(windows, dt, *QRS_BAND, order=2)
    block = min(round(BLOCK_SECONDS / dt), qrs.shape[-1])
    blocks = qrs[..., : qrs.shape[-1] // block * block].reshape(*qrs.shape[:2], -1, block)
    lean = np.median(blocks.max(axis=-1) + blocks.min(axis=-1), axis=(0, 2))
    return np.where(lean < 0, -1.0, 1.0)
