"""The filling of gaps, from the dynamics on both of their sides."""

from sklchaos.forecasting._gaps._bridges import interpolate_linearly
from sklchaos.forecasting._gaps._fill import (
    LONGEST_GAP,
    MaxGap,
    check_max_gap,
    fill_channels,
    fill_gaps,
)
from sklchaos.forecasting._gaps._seasons import unseen_season
