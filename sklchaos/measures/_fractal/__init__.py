"""Scaling exponents and fractal dimensions. It builds on ``_state_space``."""

from sklchaos.measures._fractal._box_counting import (
    MIN_BOX_LENGTH,
    BoxSpectrum,
    box_counting_spectrum,
)
from sklchaos.measures._fractal._correlation_dimension import (
    MIN_CORRELATION_STATES,
    CorrelationDimensionResult,
    correlation_dimension,
)
from sklchaos.measures._fractal._dfa import (
    MAX_DEGREE,
    DFAResult,
    MultifractalResult,
    check_moments,
    dfa,
    dfa_exponents,
    multifractal_dfa,
)
from sklchaos.measures._fractal._fluctuations import log_moments, segment_variances
from sklchaos.measures._fractal._higuchi import (
    higuchi_dimension,
    higuchi_dimensions,
    higuchi_length_needed,
)
from sklchaos.measures._fractal._rescaled_range import rescaled_range
