"""Meeting a recurrence rate on coarsely quantised data, whose distances tie in large groups."""

import warnings

from sklchaos._core.series import Floats

# A rate counts as met within this share of itself: 0.045 to 0.055 for 0.05.
RATE_TOLERANCE = 0.1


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
