"""The cycles of a signal, such as heartbeats, pulses and strides, and their intervals."""

from sklchaos.measures._cycles._context import beat_context
from sklchaos.measures._cycles._intervals import (
    DOUBTFUL_ADVICE,
    DOUBTFUL_SHARE,
    ECTOPIC,
    GAP,
    KINDS,
    LOCAL_INTERVALS,
    MAX_INTERVALS,
    MIN_INTERVALS,
    MISSED,
    NORMAL,
    Kinds,
    check_tolerance,
    join_extra,
    sort_intervals,
)
from sklchaos.measures._cycles._peaks import peaks, turning_points
from sklchaos.measures._cycles._polarity import check_ecg_dt, polarity
from sklchaos.measures._cycles._r_peaks import MIN_DETECTION_SECONDS, find_r_peaks

__all__ = [
    "DOUBTFUL_ADVICE",
    "DOUBTFUL_SHARE",
    "ECTOPIC",
    "GAP",
    "KINDS",
    "LOCAL_INTERVALS",
    "MAX_INTERVALS",
    "MIN_DETECTION_SECONDS",
    "MIN_INTERVALS",
    "MISSED",
    "NORMAL",
    "Kinds",
    "beat_context",
    "check_ecg_dt",
    "check_tolerance",
    "find_r_peaks",
    "join_extra",
    "peaks",
    "polarity",
    "sort_intervals",
    "turning_points",
]
