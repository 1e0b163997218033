"""What a series shows without being embedded: its spectrum, time scales and power laws."""

from sklchaos.measures._signal._distribution import moments_about, percentiles
from sklchaos.measures._signal._filter import bandpass
from sklchaos.measures._signal._fits import gram_polynomials, parabola_vertex, slope
from sklchaos.measures._signal._lines import (
    NUMERICAL_FLOOR,
    PADDING,
    background,
    spectral_lines,
    waves,
)
from sklchaos.measures._signal._pass_band import pass_band
from sklchaos.measures._signal._power_law import FEWEST_SEGMENTS, MIN_SCALING_LENGTH, segment_sizes
from sklchaos.measures._signal._quantisation import (
    dither_for_radius,
    dithered,
    without_coarse_steps,
)
from sklchaos.measures._signal._sampling import (
    GRID,
    golden_sequence,
    round_to_grid,
    spread_indices,
    standardize_on_grid,
)
from sklchaos.measures._signal._selection import (
    add_terms,
    needed_terms,
    orthonormal,
    regress,
    unexplained,
)
from sklchaos.measures._signal._spectrum import (
    lagged_products,
    periodogram,
    repeat_errors,
    repeat_mismatch,
)
from sklchaos.measures._signal._time_scales import (
    EXCERPT_LENGTH,
    autocorrelation,
    decay_lag,
    excerpt,
    is_map_like,
    longest_lag,
    theiler_window,
    turning_time,
    typical_period,
)
