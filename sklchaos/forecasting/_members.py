"""One linear account of a channel: an autoregression, with a warp, a clock and inputs."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import scipy  # its signal module is slow to load, and loads on first use
from scipy import stats

from sklchaos._core.series import Floats, Indices
from sklchaos.forecasting._linear import MIN_LENGTH, ROWS_PER_COEFFICIENT, LinearModel, fit_linear
from sklchaos.forecasting._local import stretches
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._terms import (
    Clock,
    Warp,
    choose_input_terms,
    decay_of,
    input_forms,
    longest_input_lag,
)
from sklchaos.measures._signal import regress, spectral_lines

# A series of fewer samples gets extra care, which costs little at that size.
SHORT = 500
N_ROUNDS = 3
# The size of the shocks follows so many lines at most, down to this share of its mean.
MAX_SPELLS, QUIETEST = 4, 0.1


class Recipe(NamedTuple):
    """What is taken out of a channel before its autoregression is fitted."""

    warp: Warp = Warp()
    trend: bool = False
    seasons: bool = False  # as spectral lines
    period: int = 0  # or else as the mean of the samples 1 to ``cycles`` periods earlier
    cycles: int = 1
    differenced: bool | None = None
    generous: bool = False  # with its lags
    transient: bool = False

    @property
    def prefilter(self) -> Floats:
        taps = np.zeros(self.period * self.cycles + 1)
        taps[:: self.period or 1] = -1 / self.cycles
        taps[0] = 1
        return taps


class Member(NamedTuple):
    """A fitted recipe. Its methods take the ``Runs`` of one channel."""

    recipe: Recipe
    clock: Clock
    model: LinearModel
    responses: Floats  # to each form of each input, at lags from 0 on
    spells: Floats = np.empty(0)  # the spectral lines of the size of its shocks

    @property
    def window(self) -> int:
        return max(1, self.model.order, self.responses.shape[1] - 1)

    def drive(self, past: Runs, inputs: Floats) -> Floats:
        """What inputs and clock add at each time of ``inputs``, which begin with ``past``."""
        length, drive = inputs.shape[1], np.zeros(inputs.shape[1])
        for response, form in zip(self.responses, input_forms(inputs), strict=True):
            if response.any():
                drive += np.convolve(form, response)[:length]
        if self.clock.is_empty:
            return drive
        x, rows = self.recipe.warp.apply(past.values[0]), self._rows(past)
        left = np.convolve(x, self.model.polynomial)[rows] - drive[rows] - self.model.constant
        terms = self._clock_terms(length, past.length)
        return drive + regress(terms[:, rows], left) @ terms

    def run(self, runs: Runs, origins: Indices, drive: Floats, horizon: int) -> Floats:
        """Warped forecasts from the origins, as ``(origins, leads)``."""
        pasts = self.recipe.warp.apply(runs.pasts(origins, self.window)[:, 0])
        return self.model.forecast(pasts, horizon, stretches(drive[None], origins, horizon)[:, 0])

    def with_limits(
        self,
        past: Runs,
        runs: Runs,
        inputs: Floats,
        origins: Indices,
        horizon: int,
        coverage: float,
        stretch: Floats | float = 1.0,
    ) -> Floats:
        """Forecasts of runs and their limits, ``(3, origins, leads)``, by the clock of past."""
        centres = self.run(runs, origins, self.drive(past, inputs), horizon)
        widths = stretch * self._half_widths(past, horizon, coverage)
        return self.recipe.warp.undo(np.array([centres, centres - widths, centres + widths]))

    def with_spells(self, past: Runs) -> Self:
        """With the seasons, if any, in which its shocks are large and small."""
        sizes = np.abs(self.shocks_of(past))
        if not past.is_single or np.isfinite(sizes).sum() < 2 * MIN_LENGTH:
            return self
        return self._replace(spells=spectral_lines(sizes)[0][:MAX_SPELLS])

    def loudness(self, past: Runs, length: int) -> Floats:
        """The size of a shock at each of ``length`` times from the start of ``past``, around 1."""
        sizes, terms = (
            np.abs(self.shocks_of(past)),
            Clock(False, self.spells).terms(0, length, length),
        )
        rows = np.flatnonzero(np.isfinite(sizes))
        if len(rows) < ROWS_PER_COEFFICIENT / 2 * len(terms):
            return np.ones(length)
        curve = np.maximum(
            regress(terms[:, rows], sizes[rows]) @ terms, QUIETEST * sizes[rows].mean()
        )
        return (curve + 1e-150) / np.sqrt(np.mean((curve[rows] + 1e-150) ** 2))

    def seasonal_stretch(self, past: Runs, horizon: int) -> Floats | float:
        """How much wider or narrower the intervals after ``past`` are for their season."""
        if not len(self.spells):
            return 1.0
        squares = self.model.response(horizon) ** 2
        loudness = self.loudness(past, past.length + horizon)[past.length :]
        variances = scipy.signal.convolve(squares, loudness**2)[:horizon]
        return np.sqrt(variances.clip(0) / np.cumsum(squares))

    def new_shocks(self, past: Runs, start: int, times: Indices) -> Floats:
        """The shocks of the fit at ``times``, in the sizes of the seasons from ``start`` on."""
        if not len(self.spells):
            return self.model.shocks[times]
        loudness = self.loudness(past, max(past.length, start + len(times)))
        even = self.shocks_of(past) / loudness[: past.length]
        return np.take(even[np.isfinite(even)], times, mode="wrap") * loudness[start:][: len(times)]

    def shocks_of(self, past: Runs, fitted: Runs | None = None) -> Floats:
        """At each time of ``past``, or NaN. The clock is that of its ``fitted`` start."""
        sums = np.convolve(self.recipe.warp.apply(past.values[0]), self.model.polynomial)
        shocks = sums[: past.length] - self.drive(fitted or past, past.inputs) - self.model.constant
        return np.where(past.usable(self.window), shocks, np.nan)

    def _half_widths(self, past: Runs, horizon: int, coverage: float) -> Floats:
        """Of the warped forecasts after ``past``: from shocks, and from doubt about the clock."""
        widths = self.model.half_widths(horizon, coverage)
        if self.clock.is_empty and not (self.model.wanders and self.model.constant):
            return widths
        terms = self._clock_terms(past.length + horizon, past.length)
        if self.clock.is_empty:
            seen = np.ones((1, len(self.model.shocks)))
        else:
            seen = terms[:, self._rows(past)]
        effects = scipy.signal.lfilter([1.0], self.model.polynomial, terms[:, past.length :])
        variances = np.sum(effects * (np.linalg.pinv(seen @ seen.T, 1e-10) @ effects), axis=0)
        doubt = stats.norm.ppf((1 + coverage) / 2) * self.model.shocks.std() * np.sqrt(variances)
        return np.hypot(widths, np.maximum.accumulate(doubt))

    def _rows(self, past: Runs) -> Indices:
        return np.flatnonzero(past.usable(self.window))

    def _clock_terms(self, length: int, span: int) -> Floats:
        # The constant of a random walk is its drift, which the model has kept or left out.
        terms = self.clock.terms(0, length, span)
        return terms[1:] if self.model.wanders and not self.clock.is_empty else terms


def fit_member(recipe: Recipe, lines: Floats, runs: Runs, max_window: int) -> Member:
    """Fit a recipe to one channel. It reads at most ``max_window`` samples, beside its clock."""
    clock, taps = Clock(recipe.trend, lines if recipe.seasons else lines[:0]), recipe.prefilter
    room, ages = max(1, max_window - len(taps) + 1), runs.ages - len(taps) + 1
    x = np.convolve(recipe.warp.apply(runs.values[0]), taps)[: runs.length]
    clock = clock._replace(decay=decay_of(x)) if recipe.transient else clock
    terms = clock.terms(0, runs.length, runs.length)

    def fit(target: Floats, lagged: Floats, reach: int, room: int) -> tuple[LinearModel, Floats]:
        options: dict[str, Any] = {"known": runs.known, "ages": ages, "reach": reach}
        options |= {"differenced": recipe.differenced, "generous": recipe.generous}
        others = np.vstack([lagged, terms[1:]])
        model, weights = fit_linear(target, room, terms=others, **options)
        if runs.length < SHORT:  # the rows that only the longer orders had to leave out matter
            model, weights = fit_linear(
                target, max(1, min(room, model.order)), terms=others, **options
            )
        return model, weights[: len(lagged)]

    if len(runs.inputs):
        forms = scipy.signal.lfilter(taps, [1.0], input_forms(runs.inputs))
        longest = max(1, longest_input_lag(len(runs.inputs), runs.run_length - len(taps), room))
        model, responses = _driven(fit, x, forms, clock, runs._replace(ages=ages), longest, room)
        responses = scipy.signal.convolve(responses, taps[None], method="direct")
    else:
        model, responses = fit(x, terms[:0], 0, room)[0], np.empty((0, 1))
    if recipe.period:
        model = model._replace(polynomial=np.convolve(model.polynomial, taps), wanders=True)
    return Member(recipe, clock, model, responses)


def _driven(
    fit: Callable[..., tuple[LinearModel, Floats]],
    x: Floats,
    forms: Floats,
    clock: Clock,
    runs: Runs,
    longest: int,
    room: int,
) -> tuple[LinearModel, Floats]:
    """The likelier of two accounts of the inputs, as a model and its responses.

    They may feed the autoregression, which remembers what they did. Or their effect lies on top of
    it, and is gone when they are.
    """
    times, accounts = np.flatnonzero(runs.usable(longest)), []
    # A trend may only have what the inputs leave, or it would stand in for one that rises.
    seasons = clock._replace(trend=False).terms(0, len(x), len(x))
    for on_top in (False, True):
        rows, lags = choose_input_terms(x, forms, seasons, times, longest, not on_top)
        reach = lags.max(initial=0)
        lagged = forms[rows[:, None], np.arange(len(x)) - lags[:, None]]
        if not on_top:
            (model, weights), memory = fit(x, lagged, reach, room), np.ones(1)
        elif len(rows) and reach < room:
            # Cochrane and Orcutt's rounds: the effects and the autoregression take turns.
            table, memory = np.vstack([lagged, clock.terms(0, len(x), len(x)), x]), np.ones(1)
            for _ in range(N_ROUNDS):
                white = scipy.signal.lfilter(memory, [1.0], table)[
                    :, runs.usable(reach + len(memory) - 1)
                ]
                weights = regress(white[:-1], white[-1])[: len(rows)]
                model = fit(x - weights @ lagged, lagged[:0], reach, room - reach)[0]
                memory = model.polynomial
        else:
            continue
        responses = np.zeros((len(forms), reach + 1))
        responses[rows, lags] = weights
        cost = len(times) * np.log(model.shocks.var() + 1e-20) + np.log(len(times)) * (
            len(rows) + model.order
        )
        accounts.append(
            (cost, model, scipy.signal.convolve(responses, memory[None], method="direct"))
        )
    return min(accounts, key=lambda account: account[0])[1:]
