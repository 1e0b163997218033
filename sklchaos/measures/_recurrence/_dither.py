"""Meeting a recurrence rate on quantised or clipped data, whose distances tie in large groups."""

import warnings

import numpy as np

from sklchaos._core.series import Floats

# A rate counts as met within this share of itself: 0.045 to 0.055 for 0.05.
RATE_TOLERANCE = 0.1
# A rail has this many times more samples than the commonest level of a grid or a cycle.
RAIL = 4


def missed_rates(reached: Floats, rates: Floats, points: int) -> list[int]:
    """The rows of ``reached`` that miss one of ``rates`` by more than the plot's size explains."""
    pair, diagonal = 2 / points**2, 1 / points
    missed = set()
    for rate, column in zip(rates.tolist(), reached.T.tolist(), strict=True):
        low = (1 - RATE_TOLERANCE) * rate - pair
        high = (1 + RATE_TOLERANCE) * max(rate, diagonal) + pair
        missed |= {row for row, value in enumerate(column) if value < low or value > high}
    return sorted(missed)


def warn_of_missed_rates(reached: Floats, rates: Floats, points: int) -> None:
    """For rows that have had what dither they can take."""
    if missed := missed_rates(reached, rates, points):
        first = reached[missed[0]]
        worst = abs(first / rates - 1).argmax()
        warnings.warn(
            f"No radius gives recurrence_rate={rates[worst]:g}, because a series repeats exactly "
            f"or rests on one value. The nearest rate, {first[worst]:.2g}, is used, so its "
            "measures do not compare with those of other series. Pass a radius to treat all alike, "
            "or dither=False to accept the nearest rate.",
            stacklevel=2,
        )


def warn_of_rest(channels: Floats, max_share: float) -> None:
    """States on a rail of a clipped series all recur, and outweigh the shape of the rest."""
    for channel in channels:
        counts = np.sort(np.unique(channel, return_counts=True)[1])
        # There may be a rail on each side.
        if len(counts) > 2 and counts[-1] > max(max_share * len(channel), RAIL * counts[-3]):
            warnings.warn(
                "The series rests on one value for much of its time, as a clipped one does. The "
                "measures describe that value more than the motion, which looks simpler than it "
                "is. Measure a part without it.",
                stacklevel=3,
            )
            return
