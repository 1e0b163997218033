"""Surrogates, and tests for nonlinearity and chaos. It builds on ``_state_space``."""

from sklchaos.measures._nonlinearity._surrogate_test import (
    SurrogateTestResult,
    rank_pvalue,
    surrogate_test,
)
from sklchaos.measures._nonlinearity._surrogates import (
    draw_surrogates,
    matching_ends,
    rotate_phases,
    surrogates,
)
from sklchaos.measures._nonlinearity._time_reversal import time_reversal_asymmetry
from sklchaos.measures._nonlinearity._zero_one import MIN_ZERO_ONE_LENGTH, zero_one_test
