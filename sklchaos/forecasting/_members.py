"""One linear account of a channel: an autoregression, with a warp, a clock and inputs."""

from functools import partial
from typing import NamedTuple

import numpy as np
import scipy  # its signal module is slow to load, and loads on first use
from scipy import stats

from sklchaos._core.series import Floats, Indices
from sklchaos.forecasting._linear import LinearModel, fit_linear
from sklchaos.forecasting._local import stretches
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._terms import (
    Clock,
    Warp,
    choose_input_terms,
    input_forms,
    longest_input_lag,
)
from sklchaos.measures._signal import regress

# A series of fewer samples gets extra care, which costs little at that size.
SHORT = 500


class Recipe(NamedTuple):
    """What is taken out of a channel before its autoregression is fitted."""

    warp: Warp = Warp()
    trend: bool = False
    seasons: bool = False  # as spectral lines
    period: int = 0  # or else as the mean of the samples 1 to ``cycles`` periods earlier
    cycles: int = 1
    differenced: bool = False
    generous: bool = False  # with its lags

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

    def half_widths(self, past: Runs, horizon: int, coverage: float) -> Floats:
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
    terms = clock.terms(0, runs.length, runs.length)
    forms, rows, lags = input_forms(runs.inputs), np.zeros(0, np.intp), np.zeros(0, np.intp)
    if len(forms):
        forms = scipy.signal.lfilter(taps, [1.0], forms)
        longest = max(1, longest_input_lag(len(runs.inputs), runs.run_length - len(taps), room))
        times = np.flatnonzero(runs.known & (ages >= longest))
        rows, lags = choose_input_terms(x, forms, terms, times, longest)
    lagged = [np.roll(forms[row], lag) for row, lag in zip(rows, lags, strict=True)]
    fit = partial(
        fit_linear,
        x,
        known=runs.known,
        ages=ages,
        terms=np.vstack([*lagged, terms[1:]]),
        reach=lags.max(initial=0),
        differenced=recipe.differenced,
        generous=recipe.generous,
    )
    model, weights = fit(room)
    if runs.length < SHORT:  # the rows that only the longer orders had to leave out matter
        model, weights = fit(min(room, max(1, model.order)))
    responses = np.zeros((len(forms), lags.max(initial=0) + len(taps)))
    responses[rows, lags] = weights[: len(rows)]
    if recipe.period:
        responses = scipy.signal.lfilter(taps, [1.0], responses) if len(rows) else responses
        model = model._replace(polynomial=np.convolve(model.polynomial, taps), wanders=True)
    return Member(recipe, clock, model, responses)
