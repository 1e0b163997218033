"""Whether a curve over the default scales is a power law, so that its slope is an exponent."""

import warnings
from typing import Any

import numpy as np

from sklchaos.measures._signal import slope

# Scales that span less than this factor, as they do below 160 samples, leave DFA's exponent
# uncertain by 0.15 or more.
LEAST_SPAN = 4
# The half slopes of a true power law differ by 0.36 over the logarithm of the span, as a standard
# deviation. One in a thousand exceeds the first bound. A smaller bend than the second is harmless.
CHANCE_BEND, HARMLESS_BEND = 1.2, 0.3


def half_slopes(scales: Any, curve: Any) -> tuple[float, float]:
    """The slopes of a curve's logarithm over the smaller and the larger half of the scales."""
    with np.errstate(divide="ignore"):
        logs, count = np.log([scales, curve]), len(scales) // 2 + 1
    return slope(*logs[:, :count].copy()), slope(*logs[:, -count:].copy())


def warn_unless_power_law(scales: Any, curve: Any) -> None:
    span, (small, large) = scales[-1] / scales[0], half_slopes(scales, curve)
    if span < LEAST_SPAN:
        message = (
            f"The series is so short that its scales reach only from {scales[0]} to {scales[-1]} "
            "samples, and the exponent is mostly chance. Use a longer one, or average many."
        )
    elif abs(small - large) > max(CHANCE_BEND / np.log(span), HARMLESS_BEND):
        message = (
            f"No one power law holds, as for a rhythm: the slope is {small:.2f} at small scales "
            f"and {large:.2f} at large ones. Give the scales that you mean, as scales=."
        )
    else:
        return
    warnings.warn(message, stacklevel=3)
