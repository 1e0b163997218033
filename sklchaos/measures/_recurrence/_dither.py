"""Meeting a recurrence rate on coarsely quantised data, whose distances tie in large groups."""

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
