"""What acts on a series from outside its own past: growth, the clock, and known inputs."""

from typing import Any, NamedTuple

import numpy as np
import scipy  # its signal module is slow to load, and loads on first use
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sklchaos._core.series import Floats, Indices
from sklchaos.forecasting._linear import ROWS_PER_COEFFICIENT
from sklchaos.forecasting._local import bounds_of
from sklchaos.measures._signal import (
    PADDING,
    add_terms,
    needed_terms,
    orthonormal,
    periodogram,
    regress,
    spread_indices,
    unexplained,
    waves,
)

# A series whose largest value is less than this many times its least is as good as its logarithm.
LEAST_GROWTH = 1.3
# A series settles if its first third is this many times as far from its end as its last third is.
SETTLING = 1.5
# A transient that falls by less than this many e-folds within the series is a trend.
SLOWEST_DECAY = 0.5
# An input may act up to this many samples later, and all inputs together have so many lags.
LONGEST_INPUT_LAG, ALL_INPUT_LAGS = 200, 600
MAX_INPUT_TERMS, SELECTION_ROWS, OWN_LAGS, SELECTION_ROUNDS = 60, 4_000, 8, 3
# What an input does is known up to this share of its range beyond the values seen.
INPUT_ROOM = 0.4
# An input's effect may bend at these values, in its standard deviations.
KNOTS = np.array([-1.0, 0.0, 1.0])
N_FORMS = 2 + len(KNOTS)
# What a bent term must gain beyond a straight one, in twice the log likelihood.
CURVE_COST = 4.0


class Warp(NamedTuple):
    """Box and Cox's power of a standardised channel whose raw zero is at ``-height``.

    Near the mean it changes nothing. ``least`` is the lowest ratio to the mean that it takes.
    """

    power: float = 1.0
    height: float = 1.0
    least: float = 0.0

    def apply(self, z: Floats) -> Floats:
        if self.power == 1:
            return z
        ratios = np.maximum(1 + z / self.height, self.least)
        return self.height * scipy.special.boxcox(ratios, self.power)

    def slope(self, z: Floats) -> float:
        """The geometric mean of its slope at these values."""
        if self.power == 1:
            return 1.0
        ratios = np.maximum(1 + z / self.height, self.least)
        ratios = ratios[ratios > 1e-9]
        return float(scipy.stats.gmean(ratios) ** (self.power - 1)) if len(ratios) else 1.0

    def undo(self, warped: Floats) -> Floats:
        if self.power == 1:
            return warped
        # The limits keep a root from folding back, and an exponential from overflowing.
        logs = np.clip(warped / self.height, -1 / self.power if self.power else -np.inf, 30)
        return self.height * (scipy.special.inv_boxcox(logs, self.power) - 1)


def warps_of(z: Floats, height: float) -> list[Warp]:
    """No warp, and the logarithm of a channel of one sign or the root of one that reaches zero."""
    ratios = 1 + z / (height or np.inf)
    low, high = ratios.min(), ratios.max()
    if low < -1e-9 or high < LEAST_GROWTH * low:
        return [Warp()]
    return [Warp(), Warp(0.0, height, low / 2) if low > 1e-9 else Warp(0.5, height)]


class Clock(NamedTuple):
    """A trend, spectral lines and a transient, ``exp(decay * time)``, which may oscillate.

    Their sizes and phases are fitted to whatever is continued.
    """

    trend: bool = False
    lines: Floats = np.empty(0)
    decay: complex = 0

    @property
    def drifts(self) -> bool:
        return self.trend or bool(self.decay)

    @property
    def is_empty(self) -> bool:
        return not (self.drifts or len(self.lines))

    def terms(self, start: int, stop: int, span: int) -> Floats:
        """A constant and the terms, as rows. The trend rises by 1 over the first ``span`` times."""
        times = np.arange(start, stop, dtype=np.float64)
        polynomial = [np.ones(len(times)), times / span - 0.5][: 1 + self.trend]
        terms: list[Any] = [polynomial, waves(self.lines, times)]
        if self.decay:
            # The derivative by the decay lets a regression correct it, and shows its doubt.
            modes = _modes(self.decay, times)
            terms += [modes, self.decay.real * times * modes]
        return np.vstack(terms)

    def needed(self, fitted: int) -> int:
        """The samples that tell its terms apart, if it was found in ``fitted`` samples."""
        gaps = np.diff(np.sort(np.append(self.lines, self.lines.min(initial=1) / 2)))
        cycles = 1 / gaps.min() if len(gaps) else 0
        rows = ROWS_PER_COEFFICIENT * len(self.lines)
        return int(min(fitted, max(cycles, rows, self.drifts * fitted / 4)))


def _modes(decay: complex, times: Floats) -> Floats:
    mode = np.exp(decay * times)
    return np.array([mode.real, mode.imag][: 1 + bool(decay.imag)])


def settles(x: Floats) -> bool:
    """Whether a series starts far from where it ends, compared with how it still moves there."""
    first, *_, last = np.array_split(x, 3)
    return bool(np.mean((first - last.mean()) ** 2) > SETTLING**2 * last.var())


def decay_of(x: Floats) -> complex:
    """The exponent of the transient that best fits ``x`` on its way to a level.

    An autoregression takes the noise of measurement for motion, and so misjudges that level.
    """
    times, rates = np.arange(len(x), dtype=np.float64), np.geomspace(SLOWEST_DECAY / len(x), 1, 8)

    def misses(point: Any) -> Floats:
        terms = np.vstack([np.ones(len(x)), _modes(complex(*point), times)])
        return x - regress(terms, x) @ terms

    # An oscillation must show a whole cycle: a part of one fits any slow wave.
    limits = np.array([[-2 * rates[-1], 2 * np.pi / len(x)], [-rates[0] / 2, np.pi]])
    power = periodogram(x - x[len(x) // 2 :].mean(), size=PADDING * len(x))
    fits, angle = [], np.clip(2 * np.pi * power.argmax() / (PADDING * len(x)), *limits[:, 1])
    for turn in ([], [angle]):
        start = min(([-rate, *turn] for rate in rates), key=lambda p: np.linalg.norm(misses(p)))
        bounds = limits[:, : len(start)]
        fit = scipy.optimize.least_squares(misses, start, bounds=bounds, ftol=1e-3, max_nfev=12)
        price = 2 * len(start) * np.log(len(x))
        fits.append((len(x) * np.log(fit.cost + 1e-12) + price, complex(*fit.x)))
    return min(fits, key=lambda fit: fit[0])[1]


def input_forms(inputs: Floats) -> Floats:
    """Each input, its square and its bends, as ``(inputs * N_FORMS, time)``."""
    bends = np.maximum(inputs[:, None] - KNOTS[:, None], 0)
    forms = np.concatenate([inputs[:, None], inputs[:, None] ** 2, bends], axis=1)
    return forms.reshape(-1, inputs.shape[1])


def is_beyond(inputs: Floats, seen: Floats) -> NDArray[np.bool_]:
    """At each time of ``(..., inputs, time)``, whether any is far outside the range ``seen``."""
    low, high = bounds_of(seen, INPUT_ROOM)[..., None]
    return np.any((inputs < low) | (inputs > high), axis=-2)


def longest_input_lag(n_inputs: int, length: int, max_window: int) -> int:
    lags = min(LONGEST_INPUT_LAG, ALL_INPUT_LAGS // n_inputs, length // ROWS_PER_COEFFICIENT)
    return min(lags, max_window)


def choose_input_terms(
    x: Floats, forms: Floats, clock: Floats, times: Indices, longest: int, with_past: bool
) -> tuple[Indices, Indices]:
    """The forms and lags of the inputs that add to the clock of ``x[times]``, and its past."""
    times = times[spread_indices(len(times), SELECTION_ROWS)]
    own = x[times - np.arange(1, min(OWN_LAGS, longest, len(times) // 20 + 1) + 1)[:, None]]
    base = orthonormal(np.vstack([clock[:, times], own if with_past else own[:0]]))
    lagged = sliding_window_view(forms, longest + 1, axis=1)[:, times - longest, ::-1]
    candidates = lagged.swapaxes(1, 2).reshape(-1, len(times))
    rows, lags = np.indices((len(forms), longest + 1)).reshape(2, -1)
    costs = (
        np.log(len(times) * len(forms) / N_FORMS)
        + 2 * np.log1p(lags)
        + CURVE_COST * (rows % N_FORMS > 0)
    )
    limit, chosen = (
        min(MAX_INPUT_TERMS, len(times) // ROWS_PER_COEFFICIENT + 1),
        np.zeros(0, np.intp),
    )
    for _ in range(SELECTION_ROUNDS):
        basis = orthonormal(np.vstack([base, candidates[chosen]]))
        added = add_terms(candidates, costs, x[times], basis, limit - len(chosen))
        chosen = np.append(chosen, added).astype(np.intp)
        terms, target = unexplained(candidates[chosen], base), unexplained(x[times], base)
        chosen = chosen[needed_terms(terms, costs[chosen], target)]
    return rows[chosen], lags[chosen]
