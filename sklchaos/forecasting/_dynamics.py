"""What a forecaster learns of standardised runs: a model, its errors and its horizon.

The ``inputs`` of a method are those of its past, followed by those of its horizon.
"""

from functools import cache, partial
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats, Indices
from sklchaos.forecasting._baseline import Baseline
from sklchaos.forecasting._blend import TOO_SHORT_TO_TELL, TREND_ROOM, Blend
from sklchaos.forecasting._error_growth import error_curve, leads_below
from sklchaos.forecasting._generation import generate
from sklchaos.forecasting._global import MAX_ROWS, GlobalForecaster, GlobalSetting, global_settings
from sklchaos.forecasting._linear import fit_linear
from sklchaos.forecasting._local import LocalModel, bounds_of, stretches
from sklchaos.forecasting._mixture import Mixture
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._search import LOST, Race, is_clear_gain, loss
from sklchaos.forecasting._terms import Clock

# A shorter series gets the linear model.
MIN_NONLINEAR_LENGTH = 20
# The chosen model is rehearsed anew, from this many origins and for this many blocks at most.
TEST_ORIGINS, TEST_BLOCKS = 100, 160
# The best local and global models join that test if their losses are within this factor.
WORTH_TESTING = 1.15
# Symmetry is tried if the series upside down is foretold within this factor of the usual error.
# The mirror image has rarer states, which cost a factor of 5 to 20; asymmetry costs hundreds.
MIRROR_ERROR = 50.0
# A nonlinear model must gain this share of the linear loss, and clearly so over this many parts of
# the series. It is tested with hindsight, in which even a random walk returns to its range.
LEAST_GAIN, LEAST_GAIN_ON_DRIFT, N_GROUPS = 0.02, 0.1, 16
# Luck, or a late change that it has learnt by heart, leaves a model more of the linear loss.
FAR_BETTER = 0.6
# The end of a series is this share of it.
LAST_SHARE = 0.05
# A forecast knows nothing once its error is this share of the error of the series' mean, which a
# linear forecast only approaches.
NO_SKILL = 0.95
# Steadier forecasts are tried up to this horizon, with these shares. The average of the analogues
# reaches this many samples ahead.
SHORT_HORIZON, STEADY_SHARES, AVERAGED_LEADS = 32, ((0, 1), (0.6, 1), (1, 1)), 64
# The log of a mean error scatters by about this much over the root of the length.
CAUTION = 1.0
# A state is unfamiliar if it is this many standard deviations from every analogue, and this many
# times as far as any tested state was.
UNFAMILIAR, UNFAMILIAR_FACTOR = 0.75, 2.0
# A generated signal drops this many horizons, or the length of the series if that is less, so
# that it has forgotten its start.
FORGETTING = 3
# Beyond the coverage that the tests vouch for, and up to this one, errors are taken to be normal.
MAX_COVERAGE = 0.99


class LinearDynamics:
    """A blend of autoregressions for each channel."""

    name, leans_on_linear, loss = "linear", True, 1.0

    def __init__(self, runs: Runs, heights: Floats, max_window: int, n_jobs: int | None) -> None:
        self.runs, values = runs, runs.values

        def blend(channel: int) -> Blend:
            return Blend.fit(runs.channel(channel), heights[channel], max_window)

        self.blends = list(parallel_map(blend, range(len(values)), n_jobs))
        self.window = max(blend.window for blend in self.blends)
        self.reach = max(m.window for blend in self.blends for m in (blend.plain, *blend.members))
        spreads = np.array([blend.spread(runs.length) for blend in self.blends])
        # A spread is that of warped values.
        warps = [blend.members[0].recipe.warp for blend in self.blends]
        deviations = [warp.apply(x).std() for warp, x in zip(warps, values, strict=True)]
        self.horizon = leads_below(spreads.sum(axis=0), NO_SKILL * (sum(deviations) or 1))

    @property
    def linear(self) -> "LinearDynamics":
        return self

    def proven_horizon(self) -> int:
        """The horizon as far as rehearsals bear it out. A fitted clock promises to hold forever."""
        if any(blend.errors is None for blend in self.blends):
            return self.horizon
        errors, spreads = np.sum([blend.errors for blend in self.blends], axis=0)
        curve = error_curve(errors[None], np.nanmean, self.runs.length)
        return min(self.horizon, leads_below(curve, spreads.mean()))

    @property
    def settles(self) -> bool:
        """Whether any of its members follows a transient."""
        return any(member.clock.decay for blend in self.blends for member in blend.members)

    def forecast(self, past: Runs, inputs: Floats, horizon: int) -> Floats:
        return self.rehearse(past, inputs, np.array([past.length]), horizon)[0]

    def rehearse(self, past: Runs, inputs: Floats, origins: Indices, horizon: int) -> Floats:
        """Forecast from ``origins`` in the ``past``, as ``(origins, channels, leads)``."""
        futures = []
        for c, blend in enumerate(self.blends):
            room = blend.room(past.values[c, -self.window :], inputs)
            futures.append(blend.forecast(past.channel(c), inputs, origins, horizon).clip(*room))
        return np.stack(futures, axis=1)

    def is_held(self, past: Runs, inputs: Floats, forecast: Floats) -> NDArray[np.bool_]:
        """For each channel and lead, whether a ``forecast`` has run out of room for its trend."""
        pairs = zip(self.blends, past.values[:, -self.window :], strict=True)
        low, high = np.transpose([blend.room(x, inputs) for blend, x in pairs])[..., None]
        # A forecast that has faded into the linear one differs from it by rounding.
        return (low < high) & (np.minimum(forecast - low, high - forecast) < 1e-9)

    def interval(self, past: Runs, inputs: Floats, forecast: Floats, coverage: float) -> Floats:
        """``(2, channels, leads)``. They follow a trend from which the forecast is held back."""
        pairs, horizon = enumerate(self.blends), forecast.shape[1]
        limits = [blend.interval(past.channel(c), inputs, horizon, coverage) for c, blend in pairs]
        return np.stack(limits, axis=1)

    def sample(self, length: int, inputs: Floats, rng: np.random.Generator) -> Floats:
        runs, members = self.runs.last_run(), [blend.generator for blend in self.blends]
        window, clocks = max(member.window for member in members), [m.clock for m in members]
        start, dropped = _start(runs, window, self.horizon, clocks, length, rng)
        count = dropped + length
        inputs = (
            np.hstack([runs.inputs, inputs]) if len(inputs) else np.empty((0, runs.length + count))
        )
        # The channels share the times of their shocks, and so keep their correlation.
        fewest = min(len(member.model.shocks) for member in members)
        times = rng.integers(fewest, size=count) - fewest
        pairs = enumerate(self.blends)
        paths = [b.generate(b.generator, runs.channel(c), inputs, start, times) for c, b in pairs]
        return np.array(paths)[:, dropped:]

    def is_unfamiliar(self, past: Runs) -> bool:
        """Whether a channel that returns to its mean lies wholly outside its range."""
        low, high = bounds_of(self.runs.values, TREND_ROOM)
        latest = past.values[:, -self.window :]
        outside = (latest.max(axis=1) < low) | (latest.min(axis=1) > high)
        return bool(np.any(outside & ~self.drifts()))

    def drifts(self) -> NDArray[np.bool_]:
        """For each channel, whether it has no mean to return to."""
        leaders = [blend.members[0] for blend in self.blends]
        return np.array([member.model.wanders or member.clock.drifts for member in leaders])


class NonlinearDynamics:
    """The local or global model that wins a race, or their mean, tested beside the linear one."""

    # Whether its gain is beyond chance, as that of every model stored by release 0.2.0 is.
    is_proven = True
    # As a share of the linear model's.
    loss = 0.0

    def __init__(
        self,
        linear: LinearDynamics,
        baseline: Baseline,
        max_window: int,
        n_jobs: int | None,
        verbose: bool,
    ) -> None:
        self.linear, self.baseline, self.runs = linear, baseline, linear.runs
        left, levels = baseline.remove(self.runs, 0)
        models, self.local, average = _finalists(left, max_window, n_jobs, verbose)
        reach = max(linear.reach, *(m.setting.window for m in (*models, self.local) if m))
        step = max(model.setting.step for model in models)
        leads = max(1, min(left.run_length // 3, left.run_length - reach, TEST_BLOCKS * step))
        origins = left.origins(reach, leads, TEST_ORIGINS)
        truth, levels = self.runs.truth(origins, leads), stretches(levels, origins, leads)
        fallback = linear.rehearse(self.runs, self.runs.inputs, origins, leads)

        @cache
        def made(model: Any) -> Floats:
            if isinstance(model, LocalModel):
                return model.rehearse(left.values, origins, leads)
            paths = model.rehearse(left, origins, leads)
            model.forget()
            return paths

        tests = []
        for pair in combinations_with_replacement(models, 2):
            forecasts = (made(pair[0]) + made(pair[1])) / 2
            missed = np.abs(forecasts - left.truth(origins, leads)).mean(axis=1)
            curve = error_curve(missed / np.abs(left.values).mean(), np.nanmean, left.length)
            alone = Mixture(
                list(dict.fromkeys(pair)), None, leads_below(curve, NO_SKILL), left.length
            )
            mixtures = [alone._replace(average=average, share=share) for share in STEADY_SHARES]
            is_brief = average is not None and alone.horizon <= SHORT_HORIZON
            for mixture in [alone, *mixtures] if is_brief else [alone]:
                paths = {model: baseline.restore(made(model), levels) for model in mixture.used}
                tests.append((np.abs(mixture.mix(paths, fallback) - truth), mixture))
        is_short = any(mixture.share for _, mixture in tests)
        judge = _log_loss if is_short else lambda errors: _losses(errors).mean()
        # On a short series the best of several tests is mostly the luckiest, so caution counts.
        start = CAUTION / np.sqrt(left.length) if is_short else 0
        self.errors, self.mixture = min(
            tests, key=lambda test: judge(test[0]) - start * test[1].caution
        )
        self.name = "local" if self.local in self.mixture.used else "global"
        self.window = reach if baseline.is_empty else max(linear.window, reach)
        self.horizon = max(self.mixture.horizon, 0 if baseline.is_empty else linear.horizon)

        to_beat = _losses(fallback - truth)
        self.loss = _losses(self.errors).mean() / (to_beat.mean() + 1e-300)
        if not baseline.is_empty:  # hindsight has fitted it, which helps a linear model as much
            hindsight = baseline.restore(_autoregressions(left, origins, reach, leads), levels)
            to_beat = min(to_beat, _losses(hindsight - truth), key=np.mean)
        self.is_proven, is_harmless = self._judge_gain(to_beat)
        is_wanted = self.is_proven or is_harmless
        self.beats_linear = is_wanted and not _ends_outside(left.values)
        if self.local is not None:
            hidden = self.local.setting.window
            distances = [self.local.nearest(left.values, at, hidden)[1] for at in origins]
            self.familiar = max(UNFAMILIAR, UNFAMILIAR_FACTOR * max(distances))

    @property
    def leans_on_linear(self) -> bool:
        """Whether the linear model has a say in its intervals."""
        return not self.is_proven or not self.baseline.is_empty or bool(self.linear.drifts().any())

    def proven_horizon(self) -> int:
        """The horizon, less what only looks like skill."""
        if self.loss >= FAR_BETTER and self.linear.drifts().any():
            # With hindsight, even a random walk returns to its range.
            return self.linear.proven_horizon()
        # The median beats the mean of skewed values in absolute errors.
        values = self.runs.values
        spread = np.abs(values - np.median(values, axis=1, keepdims=True)).mean()
        curve = error_curve(self.errors.mean(axis=1), np.nanmean, self.runs.length)
        own = min(self.mixture.horizon, leads_below(curve, NO_SKILL * spread))
        return own if self.baseline.is_empty else max(own, self.linear.proven_horizon())

    def _judge_gain(self, to_beat: Floats) -> tuple[bool, bool]:
        """Whether the model clearly beats one with these losses, and whether it does no harm."""
        gains = to_beat - _losses(self.errors)
        # Neighbouring origins forecast the same samples, so they count as one.
        parts = np.array([part.mean() for part in np.array_split(gains, min(N_GROUPS, len(gains)))])
        least = LEAST_GAIN_ON_DRIFT if self.linear.drifts().any() else LEAST_GAIN
        is_proven = is_clear_gain(parts) and gains.mean() > least * to_beat.mean()
        # A mixture that is largely linear risks little, and a short series can prove nothing.
        wanders = any(blend.plain.model.wanders for blend in self.linear.blends)
        risks_little = bool(self.mixture.share) and self.linear.horizon > 0 and not wanders
        is_short = self.runs.length < TOO_SHORT_TO_TELL
        return is_proven, risks_little and is_short and not is_clear_gain(-parts)

    def forecast(self, past: Runs, inputs: Floats, horizon: int) -> Floats:
        start, end = self.mixture.fade
        leads, forecast = min(horizon, end), np.zeros((len(past.values), horizon))
        if horizon > start or self.mixture.share:
            forecast = self.linear.forecast(past, inputs, horizon)
        left, levels = self.baseline.remove(past, leads)
        paths = {}
        for model in self.mixture.used:
            driven = [] if isinstance(model, LocalModel) else [inputs[:, : past.length + leads]]
            path = model.forecast(left.values, leads, *driven)
            paths[model] = self.baseline.restore(path, levels[:, past.length :])
        forecast[:, :leads] = self.mixture.mix(paths, forecast[:, :leads])
        if not self.baseline.is_empty:  # a trend is followed no further than the linear model does
            rooms = [
                b.room(x, inputs) for b, x in zip(self.linear.blends, past.values, strict=True)
            ]
            forecast = forecast.clip(*np.transpose(rooms)[..., None])
        return forecast

    def interval(self, past: Runs, inputs: Floats, forecast: Floats, coverage: float) -> Floats:
        """From quantiles of the tested errors, with the correction of conformal prediction."""
        (count, _, tested), horizon = self.errors.shape, forecast.shape[1]
        if coverage > MAX_COVERAGE:
            raise ValueError(
                f"The intervals rest on {count} test forecasts, which cannot vouch for "
                f"coverage={coverage}. Ask for {MAX_COVERAGE} or less."
            )
        vouched = min(coverage, count / (count + 1))
        quantile = partial(np.nanquantile, q=min(1.0, vouched * (count + 1) / count))
        widths = []
        for errors, channel in zip(self.errors.swapaxes(0, 1), self.runs.values, strict=True):
            curve = error_curve(errors, quantile, max(horizon, tested))
            knowing_nothing = quantile(np.abs(channel))
            widths.append(np.minimum(curve, max(curve[tested - 1], knowing_nothing))[:horizon])
        factor = np.divide(*stats.norm.ppf([(1 + coverage) / 2, (1 + vouched) / 2]))
        limits = forecast + np.multiply.outer([-factor, factor], widths)
        if not self.leans_on_linear:
            return limits
        # The tests knew the baseline and the range. The linear limits allow for their future. A
        # model whose gain may be luck has no claim to narrower limits at any lead.
        linear = self.linear.interval(past, inputs, forecast, coverage)
        least = self.mixture.faded(limits, linear) if self.is_proven else linear
        return np.array([np.minimum(limits[0], least[0]), np.maximum(limits[1], least[1])])

    def sample(self, length: int, inputs: Floats, rng: np.random.Generator) -> Floats:
        model = self.local or self.mixture.models[0]
        run, clocks = self.runs.last_run(), self.baseline.clocks
        last, window = self.runs.length - run.length, min(self.window, run.length)
        start, dropped = _start(run, window, self.mixture.horizon, clocks, length, rng)
        left, levels = self.baseline.remove(self.runs, dropped + length)
        history = left.values[:, : last + start]
        if isinstance(model, LocalModel):
            path = generate(left, model.setting, history, dropped + length, rng)
        else:
            shocks = rng.choice(model.errors, length)
            path = model.forecast(history, length, np.hstack([left.inputs, inputs]), shocks)
        return self.baseline.restore(
            path[:, dropped:], levels[:, last + start + dropped :][:, :length]
        )

    def is_unfamiliar(self, past: Runs) -> bool:
        left = self.baseline.remove(past, 0)[0].values
        if self.local is None:
            low, high = self.mixture.models[0].bounds[..., 0]
            return bool(
                np.any((left[:, -1] < low - UNFAMILIAR) | (left[:, -1] > high + UNFAMILIAR))
            )
        return self.local.nearest(left, past.length)[1] > self.familiar


LocalDynamics = NonlinearDynamics  # the name under which release 0.2.0 stored it
Dynamics = LinearDynamics | NonlinearDynamics


def learn_dynamics(
    runs: Runs, heights: Floats, max_window: int, n_jobs: int | None, verbose: bool
) -> Dynamics:
    """The best model that needs at most ``max_window`` samples of history."""
    linear = LinearDynamics(runs, heights, max_window, n_jobs)
    if runs.usable(1).sum() + 1 < MIN_NONLINEAR_LENGTH or not runs.values.any():
        return linear
    best = NonlinearDynamics(linear, Baseline.none(len(heights)), max_window, n_jobs, verbose)
    baseline = Baseline.of(linear.blends, runs)
    if not baseline.is_empty and _simplifies(baseline, runs, max_window):
        adjusted = NonlinearDynamics(linear, baseline, max_window, n_jobs, verbose)
        best = min(best, adjusted, key=lambda each: (not each.beats_linear, each.loss))
    return best if best.beats_linear else linear


def _simplifies(baseline: Baseline, runs: Runs, max_window: int) -> bool:
    """Whether analogues foretell the next sample better without the baseline."""
    left = baseline.remove(runs, 0)[0]
    before, after = (Race(each.values, max_window, each.usable).noise for each in (runs, left))
    return bool(after * np.mean(baseline.deviations**2) < before)


def _finalists(
    runs: Runs, max_window: int, n_jobs: int | None, verbose: bool
) -> tuple[list[Any], LocalModel | None, LocalModel | None]:
    """The models that are worth a test, the best local one, and a plain average of analogues.

    Only a global model can read inputs.
    """
    longest = None if runs.is_single else max(1, runs.run_length // 3)
    race = Race(runs.values, max_window, runs.usable, n_jobs, verbose, longest)
    local = average = None
    if not len(runs.inputs):
        setting = race.run()
        local = LocalModel(runs.values, setting, runs.usable(setting.window))
        block = max(1, min(race.leads, AVERAGED_LEADS) // setting.stride)
        # So much noise leaves the analogues nearly equal weights.
        count = round(np.sqrt(min(runs.length, MAX_ROWS)) / 2) + 1
        plain = setting._replace(block=block, n_analogues=count, noise=1.0)
        average = LocalModel(runs.values, plain, runs.usable(setting.window))

    def rehearsed(setting: GlobalSetting) -> tuple[Floats, GlobalForecaster]:
        model = GlobalForecaster(runs, setting)
        return model.rehearse(runs, race.origins, race.leads, LOST) - race.truth, model

    def best_of(trials: Any) -> Any:
        return min(trials, key=lambda trial: loss(trial[0]).mean(), default=(None, None))

    settings = global_settings(runs, race.max_window, local.setting if local else None, race.noise)
    errors, rival = best_of(map(rehearsed, settings))
    if rival and local and len(runs.values) == 1 and not rival.setting.degree:
        # Many systems obey the same law upside down, which doubles what their data teach.
        centre, error = rival.best_mirror(runs)
        if error < MIRROR_ERROR * np.median(np.abs(errors[..., 0])):
            mirrored = rehearsed(rival.setting._replace(centre=centre))
            errors, rival = best_of([(errors, rival), mirrored])
    lost = np.inf if rival is None else loss(errors).mean()
    close = [local] if local and race.best_loss <= WORTH_TESTING * lost else []
    close += [rival] if lost < WORTH_TESTING * race.best_loss else []
    return close, local, average


def _ends_outside(values: Floats) -> bool:
    """Whether a channel has left the range that it had, so that no state has an analogue."""
    tail = max(1, round(LAST_SHARE * values.shape[1]))
    (low, high), latest = bounds_of(values[:, : -4 * tail], 0), np.median(values[:, -tail:], axis=1)
    return bool(np.any((latest < low) | (latest > high)))


def _autoregressions(runs: Runs, origins: Indices, window: int, leads: int) -> Floats:
    pairs = zip(runs.values, runs.pasts(origins, window).swapaxes(0, 1), strict=True)
    futures = [fit_linear(x, window, runs.known)[0].forecast(pasts, leads) for x, pasts in pairs]
    return np.stack(futures, axis=1)


def _log_loss(errors: Floats) -> float:
    """Each halving of the error counts alike, so that no blur wins by its later leads.

    The errors are not squared, or a few lost forecasts would hide how good the others are.
    """
    means = np.mean(np.nan_to_num(errors), axis=(0, 1)) + 1e-15
    return float(np.average(np.log(means), weights=1 / np.arange(1, len(means) + 1)))


def _losses(errors: Floats) -> Floats:
    """The ``loss`` from each origin. Where the truth is unknown, no model errs."""
    return loss(np.nan_to_num(errors))


def _start(
    run: Runs, window: int, horizon: int, clocks: list[Clock], length: int, rng: np.random.Generator
) -> tuple[int, int]:
    """Where a new signal starts, and how much of it is dropped. Inputs go on from the end."""
    if len(run.inputs):
        return run.length, 0
    if any(clock.drifts for clock in clocks):
        return window, 0
    if not all(clock.is_empty for clock in clocks):
        # Close lines beat, and only the recorded span has shown how strongly.
        return int(rng.integers(window, max(window, run.length - length) + 1)), 0
    return int(rng.integers(window, run.length + 1)), min(FORGETTING * horizon + window, run.length)
