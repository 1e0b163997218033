"""The cycles of a signal, such as heartbeats, pulses and strides, and their intervals."""

from sklchaos.measures._cycles._bands import band_powers, with_holes
from sklchaos.measures._cycles._context import beat_context
from sklchaos.measures._cycles._events import are_whole, cycle_grid
from sklchaos.measures._cycles._find import (
    channel_number,
    check_heart_dt,
    cycle_times,
    find_beats,
    find_cycles,
    heart_pace,
)
from sklchaos.measures._cycles._intervals import (
    BETWEEN_UNITS,
    DOUBTFUL_SHARE,
    ECTOPIC,
    EXTRA,
    GAP,
    KINDS,
    LOCAL_INTERVALS,
    MAX_INTERVALS,
    MIN_INTERVALS,
    MISSED,
    NORMAL,
    Kinds,
    check_tolerance,
    ectopic_among,
    is_arrhythmic,
    join_extra,
    sort_intervals,
)
from sklchaos.measures._cycles._kinds import is_resampled, is_wave, names_wave
from sklchaos.measures._cycles._peaks import peaks, turning_points
from sklchaos.measures._cycles._polarity import check_ecg_dt, polarity
from sklchaos.measures._cycles._pulses import MIN_PULSE_RATE
from sklchaos.measures._cycles._result import Cycles
from sklchaos.measures._cycles._waves import between
