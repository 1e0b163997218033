"""The families of columns behind ChaosFeatures."""

from sklchaos.features._bank._families import (
    FAMILIES,
    MAX_SCALE,
    PRESETS,
    Bank,
    format_1_names,
    shared_bank,
)
from sklchaos.features._bank._multiscale import SAMPLES_PER_SCALE, largest_scale, mean_of_defined
from sklchaos.features._bank._summaries import RESOLUTION
