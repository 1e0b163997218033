"""The filling of gaps, from the dynamics on both of their sides."""

from sklchaos.forecasting._gaps._bridges import interpolate_linearly
from sklchaos.forecasting._gaps._fill import (
    LONGEST_GAP,
    MaxGap,
    check_max_gap,
    even_numbers,
    fill_channels,
    fill_gaps,
    unseen_season,
)
