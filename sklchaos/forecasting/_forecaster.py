"""Forecasts, intervals and new signals from the dynamics of a series."""

import warnings
from dataclasses import KW_ONLY
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.checks import check_integer, check_positive
from sklchaos._core.descriptions.marks import runs_of
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats
from sklchaos._core.storage.stored import CHANGED_SINCE_2, UPGRADES_OF_2, StoredMixin
from sklchaos.forecasting._blend import Blend
from sklchaos.forecasting._dynamics import FAR_BETTER, Dynamics, LinearDynamics, learn_dynamics
from sklchaos.forecasting._error_growth import (
    is_slow,
    least_half_widths,
    memory_of,
)
from sklchaos.forecasting._gaps import unseen_season
from sklchaos.forecasting._linear import MIN_LENGTH
from sklchaos.forecasting._reading import (
    MAX_LENGTH,
    Dates,
    Stretch,
    as_stretch,
    check_gaps,
    check_same_rows,
    dates_of,
    read_history,
    read_inputs,
    read_runs,
    split_runs,
)
from sklchaos.forecasting._recent import Break, latest_break, widths_on_history
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._scale import check_bounds, scale_of
from sklchaos.forecasting._stored import upgrade
from sklchaos.forecasting._terms import is_beyond

MAX_VALUES = 100_000_000
# The doubt about inputs that are not known is judged from this many possible courses of them.
N_COURSES = 30
# A forecast this many standard deviations below a floor that was never reached doubts that floor.
FAR_BELOW = 0.1


class Situation(NamedTuple):
    """All that a forecast needs. It first crosses the ``skipped`` samples of a gap at the end."""

    dynamics: Dynamics
    past: Runs
    inputs: Floats  # of the past and of all leads; NaN where they are not known
    leads: int
    skipped: int
    dates: Dates | None
    bounds: Floats
    breaks: dict[int, Break]  # by channel


@with_constructor
class ChaosForecaster(StoredMixin, BaseEstimator):
    """Learn the dynamics of a series, and forecast it. There is nothing to tune.

    The forecaster rehearses forecasts on the series itself, and so chooses among local and global
    models of its states, and autoregressions with trend, growth and seasons. A nonlinear model is
    used only if it is clearly better. See :doc:`/guide/forecasting`.

    Parameters
    ----------
    bounds : "auto", None or (low, high), default="auto"
        The values that no forecast, interval or sample passes. ``"auto"`` takes a floor or a
        ceiling that the data rest on, and 0 for counts. ``low`` and ``high`` are each a number,
        None, or a list with one for each channel.
    n_jobs : int, optional
        The number of joblib workers that share the rehearsals. It does not change the result.
    verbose : bool, default=False
        Whether to show the progress of the rehearsals.

    Attributes
    ----------
    method_ : {"local", "global", "linear"}
        The model that won. A local one may be averaged with a global one.
    horizon_ : int
        The number of samples after which a forecast is no better than the mean of the series. It
        is 0 for white noise, and at most the length of the series.
    window_ : int
        The samples of history that a forecast needs.
    bounds_ : ndarray of shape (2, channels)
        The lowest and the highest possible values, which may be infinite.
    n_channels_in_, n_inputs_in_ : int
        The numbers of channels and of inputs.
    description_ : Description
        The channels, rate and units of the recording. All results are in these.

    Examples
    --------
    >>> from sklchaos import ChaosForecaster
    >>> from sklchaos.datasets import simulate
    >>> x = simulate("rossler", 2100)[0]
    >>> forecaster = ChaosForecaster().fit(x[:2000])
    >>> bool(abs(forecaster.predict(100) - x[2000:]).max() < 0.1 * x.std())
    True
    """

    _: KW_ONLY
    bounds: Any = "auto"
    n_jobs: int | None = None
    verbose: bool = False

    def fit(self, X: Any, y: Any = None, *, inputs: Any = None) -> Self:
        """Choose the model, and measure its errors.

        Parameters
        ----------
        X : array of shape (time,) or (channels, time), Recording, Series or DataFrame
            The series to forecast: at least 8 samples and at most 64 channels. A gap is NaN, or
            absent from a time index. The last 100,000 samples are used. A list of Recordings or
            DataFrames holds several runs of one system, of which the last is continued.
        y : None
            Accepted for pipelines.
        inputs : array of shape (time,) or (inputs, time), Recording, Series or DataFrame, optional
            What drives the series from outside, at the same moments. For several runs, a list.
        """
        if y is not None:
            raise ValueError(
                "fit takes the series alone, and no y. The horizon goes to predict. To forecast y "
                "from series u that drive it, call fit(y, inputs=u)."
            )
        given, given_inputs = split_runs(X, inputs)
        for pair in zip(given, given_inputs, strict=True):
            check_same_rows(*pair)
        runs, description = read_runs(given)
        dates, driving, known = [dates_of(run) for run in given], [], None
        for run, dated, each in zip(runs, dates, given_inputs, strict=True):
            check_gaps(run, "The series", MIN_LENGTH)
            if period := max(unseen_season(x, description.dt) for x in run):
                warnings.warn(
                    f"The same part of each cycle of about {period} samples is missing. Nothing "
                    "shows what the series does there, so forecasts of that part, and their "
                    "intervals, do not hold.",
                    stacklevel=2,
                )
            values = np.empty((0, run.shape[1]))
            if each is not None:
                times, what = dated and dated.times, "one for each sample of the series"
                values, known = read_inputs(each, times, run.shape[1], description.dt, known, what)
                check_gaps(values, "inputs", MIN_LENGTH)
            driving.append(values)
        if len({len(values) for values in driving}) > 1:
            raise ValueError("Each run must have the same inputs.")
        self._learn(runs, driving, dates[-1])
        self.description_, self._input_description = description, known
        return self

    def _learn(self, runs: list[Floats], inputs: list[Floats], dates: Dates | None) -> None:
        series, driving = (np.hstack([x[:, -MAX_LENGTH:] for x in each]) for each in (runs, inputs))
        self.bounds_ = check_bounds(self.bounds, series)[..., 0]
        self._scales = scale, _ = scale_of(series), scale_of(driving)
        stretches = [
            as_stretch(*each, self._scales, dates) for each in zip(runs, inputs, strict=True)
        ]
        self._end, self._runs = (
            stretches[-1],
            Runs.joined([s.run for s in stretches]).latest(MAX_LENGTH),
        )
        self._heights = -scale.apply(np.zeros((len(series), 1)))[:, 0]
        self._dynamics = self._dynamics_for(self._end.run.length)
        # Seasons, transients and inputs have shown how a series moves, however slowly.
        leaders = [blend.members[0].recipe for blend in self._dynamics.linear.blends]
        self._memories = [
            1 if len(driving) or r.seasons or r.period or r.transient else memory_of(channel)
            for channel, r in zip(self._runs.values, leaders, strict=True)
        ]
        self.n_channels_in_, self.n_inputs_in_ = len(series), len(driving)
        self.method_, self.horizon_ = self._dynamics.name, self._dynamics.proven_horizon()
        self.window_ = self._dynamics.window

    def predict(self, horizon: int, history: Any = None, *, inputs: Any = None) -> Any:
        """Forecast the next samples.

        Parameters
        ----------
        horizon : int
            The number of samples, at most 100 million over all channels.
        history : array, Recording, Series or DataFrame, optional
            Another stretch of the same system, to be continued in place of the fitted one. One
            with fewer than ``window_`` samples takes as long as ``fit``, because a model that
            needs no more is chosen for it.
        inputs : array, Recording, Series or DataFrame, optional
            The inputs during the horizon, if ``fit`` had any. With ``history``, those during the
            history come first. A dated table may hold other times too. A NaN is a value that is
            not known, and is forecast from that input's past.

        Returns
        -------
        ndarray of shape (horizon,) or (channels, horizon), Series or DataFrame
            A table with the next times as its index, if the series that it continues has dates
            or years as its own.
        """
        now = self._situation(horizon, history, inputs)
        expected = _courses(now, self._runs)[0]
        forecast = now.dynamics.forecast(now.past, expected, now.leads)
        for c, change in now.breaks.items():
            room = now.dynamics.linear.blends[c].room(change.past.values[0], expected)
            forecast[c] = change.likeliest(forecast[c], expected).clip(*room)
        self._check_floor(forecast, now)
        values, (low, high) = self._scales[0].undo(forecast), now.bounds[..., None]
        is_held = now.dynamics.linear.is_held(now.past, expected, forecast)
        if (held := (is_held & (low < values) & (values < high))[:, now.skipped :]).any():
            warnings.warn(
                f"From lead {held.any(axis=0).argmax() + 1:,} on, the forecast is held back from a "
                "trend that would go far beyond the values seen. predict_interval allows for it.",
                stacklevel=2,
            )
        return self._restore(forecast, now)

    def predict_interval(
        self, horizon: int, history: Any = None, *, inputs: Any = None, coverage: float = 0.9
    ) -> tuple[Any, Any]:
        """Bound the next samples. The bounds part as the lead grows, and in noisy seasons.

        Parameters
        ----------
        horizon, history, inputs
            As for :meth:`predict`.
        coverage : float, default=0.9
            The share of samples that lie within their bounds, over many forecasts.

        Returns
        -------
        lower, upper : ndarray, Series or DataFrame
            Each in the form that :meth:`predict` returns.
        """
        now = self._situation(horizon, history, inputs)
        coverage = check_positive("coverage", coverage, below=1)
        dynamics, past, leads = now.dynamics, now.past, now.leads
        expected, *possible = _courses(now, self._runs, N_COURSES)
        forecast = dynamics.forecast(past, expected, leads)
        self._check_floor(forecast, now)
        lower, upper = dynamics.interval(past, expected, forecast, coverage)
        widths = np.maximum([forecast - lower, upper - forecast], 0)
        if possible:
            others = np.array([dynamics.forecast(past, course, leads) for course in possible])
            spread = np.sqrt(np.mean((others - forecast) ** 2, axis=0))
            widths = np.hypot(widths, stats.norm.ppf((1 + coverage) / 2) * spread)
        if history is not None:
            widths = np.maximum(widths, widths_on_history(dynamics, past, leads, coverage))
        centres = np.array([forecast, forecast])
        for c, change in now.breaks.items():
            centres[:, c] = change.extremes(forecast[c], expected)
            widths[:, c] *= change.loudness
        lower, upper = centres[0] - widths[0], centres[1] + widths[1]
        if history is not None and dynamics.linear.settles and past.length >= MIN_LENGTH:
            # A transient happens once, so another stretch may settle in a way of its own.
            own = LinearDynamics(past, self._heights, past.length, self.n_jobs)
            low, high = own.interval(past, expected, forecast, coverage)
            lower, upper = np.minimum(lower, low), np.maximum(upper, high)
        for c, (x, memory) in enumerate(zip(self._runs.values, self._memories, strict=True)):
            if is_slow(len(x), memory):
                warp = dynamics.linear.blends[c].members[0].recipe.warp._replace(least=1e-300)
                least = least_half_widths(warp.apply(x), memory, leads, coverage)
                lower[c] = np.minimum(lower[c], warp.undo(warp.apply(forecast[c]) - least))
                upper[c] = np.maximum(upper[c], warp.undo(warp.apply(forecast[c]) + least))
        return self._restore(lower, now), self._restore(upper, now)

    def sample(
        self, n: int, *, inputs: Any = None, random_state: int | np.random.Generator | None = None
    ) -> Floats:
        """Generate a new signal with the dynamics, and the noise, of the fitted one.

        The model runs freely from a random moment, or from the start of a trend. Each step gains
        an error that the model made, so the signal neither fades nor repeats the recording.

        Parameters
        ----------
        n : int
            The number of samples, at most 100 million over all channels.
        inputs : array, Recording, Series or DataFrame, optional
            The ``n`` samples of the inputs, if ``fit`` had any. The signal then goes on from the
            end of the fitted one.
        random_state : int or Generator, optional
            Seeds the start and the errors.

        Returns
        -------
        ndarray of shape (n,) or (channels, n)
        """
        check_is_fitted(self)
        n, rng = self._check_count("n", n), np.random.default_rng(random_state)
        driving = self._scales[1].apply(
            self._check_inputs(inputs, None, n, "one for each new sample")
        )
        if np.isnan(driving).any():
            raise ValueError("sample needs every value of the inputs, and some are NaN.")
        values = self._scales[0].undo(self._dynamics.sample(n, driving, rng))
        values = values.clip(*self.bounds_[..., None])
        return values[0] if len(values) == 1 else values

    def _check_floor(self, forecast: Floats, now: Situation) -> None:
        values, scale = self._runs.values, self._scales[0]
        is_assumed = (
            isinstance(self.bounds, str)
            & (now.bounds[0] == 0)
            & (values.min(axis=1) + self._heights > 1e-9)
        )
        if np.any(is_assumed & (scale.undo(forecast + FAR_BELOW).min(axis=1) < 0)):
            warnings.warn(
                "The trend runs through 0, where it is stopped because the series looks like "
                "counts. Pass bounds=None if it can be negative, or bounds=(0, None) if not.",
                stacklevel=3,
            )

    def _dynamics_for(self, max_window: int) -> Dynamics:
        return learn_dynamics(self._runs, self._heights, max_window, self.n_jobs, self.verbose)

    def _situation(self, horizon: int, history: Any, inputs: Any) -> Situation:
        check_is_fitted(self)
        horizon, dynamics, bounds = (
            self._check_count("horizon", horizon),
            self._dynamics,
            self.bounds_,
        )
        if history is None:
            end, what = self._end, "one for each sample of the horizon"
            coming = self._check_inputs(
                inputs, end.dates and end.dates.after(horizon), horizon, what
            )
        else:
            end, coming, bounds = self._check_history(history, inputs, horizon)
            if end.run.length < self.window_:
                dynamics = self._dynamics_for(end.run.length)
            if dynamics.is_unfamiliar(end.run):
                _warn(
                    "history ends unlike anything in the fitted recording",
                    "Check its units, or fit on it.",
                )
                dynamics = dynamics.linear
        scale = self._scales[1]
        breaks: dict[int, Break] = {}
        if is_beyond(coming, scale.undo(self._runs.inputs)).any():
            _warn(
                "inputs go far beyond those of fit",
                "Check their units, or fit on data in which they vary as much.",
            )
            dynamics = dynamics.linear
        else:
            dynamics, breaks = _after_breaks(dynamics, end.run, self._heights)
        coming = scale.apply(coming)
        driving, skipped = np.hstack([end.run.inputs, end.overdue, coming]), end.overdue.shape[1]
        leads = skipped + horizon
        return Situation(dynamics, end.run, driving, leads, skipped, end.dates, bounds, breaks)

    def _check_history(
        self, history: Any, inputs: Any, horizon: int
    ) -> tuple[Stretch, Floats, Floats]:
        """The history, the inputs of the horizon, and the bounds that the history keeps to."""
        series, dates = read_history(history, self.description_, self.n_channels_in_)
        check_gaps(series, "history", 1)
        check_same_rows(history, inputs)
        if dates is not None:
            dates = dates.like(self._end.dates, self.description_.channel_names)
        length, times = series.shape[1], dates and dates.times.append(dates.after(horizon))
        what = "one for each sample of the history and then of the horizon"
        driving = self._check_inputs(inputs, times, length + horizon, what)
        if len(driving):
            check_gaps(driving[:, :length], "inputs", 1)
        if isinstance(self.bounds, str):
            passed = [
                np.nanmin(series, axis=1) < self.bounds_[0],
                np.nanmax(series, axis=1) > self.bounds_[1],
            ]
            bounds = np.where(passed, [[-np.inf], [np.inf]], self.bounds_)
        else:
            bounds = check_bounds(self.bounds, series)[..., 0]
        # A clock is fitted to as many samples as it was found in.
        end = as_stretch(series, driving[:, :length], self._scales, dates, self._runs.length)
        return end, driving[:, length:], bounds

    def _check_inputs(self, inputs: Any, times: Any, length: int, what: str) -> Floats:
        if inputs is None and self.n_inputs_in_:
            raise ValueError(
                f"The forecaster was fitted with inputs, so pass inputs= with {length:,} samples, "
                f"{what}. Put NaN for future values that are not known."
            )
        if inputs is None:
            return np.empty((0, length))
        if not self.n_inputs_in_:
            raise ValueError(
                "The forecaster was fitted without inputs. Call fit(y, inputs=u) first."
            )
        values, _ = read_inputs(
            inputs, times, length, self.description_.dt, self._input_description, what
        )
        if len(values) != self.n_inputs_in_:
            raise ValueError(f"Got {len(values)} input(s), but fit had {self.n_inputs_in_}.")
        return values

    def _check_count(self, name: str, count: int) -> int:
        return check_integer(name, count, maximum=MAX_VALUES // self.n_channels_in_)

    def _restore(self, values: Floats, now: Situation) -> Any:
        restored = self._scales[0].undo(values[:, now.skipped :]).clip(*now.bounds[..., None])
        if now.dates is not None:
            return now.dates.label(restored)
        return restored[0] if len(restored) == 1 else restored

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # The input is one recording, and no table with a row for each sample.
        tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, False
        tags.input_tags.allow_nan = True
        return tags


def _after_breaks(
    dynamics: Dynamics, past: Runs, heights: Floats
) -> tuple[Dynamics, dict[int, Break]]:
    """The model that can continue ``past``, and the breaks at its end, which draw a warning."""
    channels = [(blend, past.channel(c)) for c, blend in enumerate(dynamics.linear.blends)]
    if is_jolted := any(blend.ends_with_jolt(run) for blend, run in channels):
        dynamics = dynamics.linear  # no other model has seen such a state
    # The linear model finds the breaks, unless it is far the worse one.
    if dynamics.loss < FAR_BETTER and not dynamics.leans_on_linear:
        return dynamics, {}
    found = (latest_break(*each, height) for each, height in zip(channels, heights, strict=True))
    if breaks := {c: change for c, change in enumerate(found) if change}:
        warnings.warn(
            "The last samples break with those before. The forecast takes that for "
            f"{breaks[min(breaks)].description}. predict_interval also allows for other readings. "
            "Set an outlier to NaN, and after a lasting change fit on the samples since.",
            stacklevel=4,
        )
    elif is_jolted:
        warnings.warn(
            "The series ends with a jump unlike any before, which neither the forecast nor its "
            "intervals can be sure of. If it is an outlier, set it to NaN.",
            stacklevel=4,
        )
    return dynamics, breaks


def _courses(now: Situation, fitted: Runs, count: int = 0) -> list[Floats]:
    """The inputs with their NaN forecast, and then ``count`` other ways in which those could go."""
    if not np.isnan(now.inputs).any():
        return [now.inputs]
    courses, rng = np.repeat(now.inputs[None], 1 + count, axis=0), np.random.default_rng(0)
    for row in np.flatnonzero(np.isnan(now.inputs).any(axis=1)):
        own = fitted._replace(values=fitted.inputs[row : row + 1], inputs=fitted.inputs[:0])
        blend = Blend.fit(own, 0.0, now.past.length)
        for start, stop in runs_of(np.isnan(now.inputs[row])):
            past = Runs.whole(courses[0, row : row + 1, :start])
            expected = blend.forecast(past, now.inputs[:0, :stop], np.array([start]), stop - start)
            model = blend.members[0].model._replace(constant=0.0)
            shocks = np.vstack(
                [np.zeros(stop - start), rng.choice(model.shocks, (count, stop - start))]
            )
            doubts = model.forecast(np.zeros((1 + count, model.order + 1)), stop - start, shocks)
            courses[:, row, start:stop] = expected + doubts
    return list(courses)


def _warn(cause: str, way_out: str) -> None:
    message = f"{cause}, so the forecast is a linear one and its intervals do not hold. {way_out}"
    warnings.warn(message, stacklevel=4)


UPGRADES_OF_2["ChaosForecaster"] = upgrade
CHANGED_SINCE_2["ChaosForecaster"] = lambda state: (
    "the intervals of a series that drifts or holds only a few cycles, and the forecast of one "
    "that has just changed"
)
