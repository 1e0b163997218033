"""The linear forecast of one channel: a blend of the recipes that rehearsals favour.

Each recipe is fitted to the past of several moments, and forecasts what came after. Its spectral
lines are sought anew each time, since hindsight would find seasons in any slow wave.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import special, stats

from sklchaos._core.series import Floats, Indices
from sklchaos.forecasting._linear import MIN_LENGTH
from sklchaos.forecasting._local import bounds_of, stretches
from sklchaos.forecasting._members import SHORT, Member, Recipe, fit_member
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._terms import Clock, Warp, is_beyond, settles, warps_of
from sklchaos.measures._signal import (
    orthonormal,
    repeat_mismatch,
    spectral_lines,
    spread_indices,
    unexplained,
)

# Seasons are sought, and rehearsals held, in this many of the latest samples.
LATEST = 12_000
# The rehearsals begin after this share of the series. Each fit serves several origins.
FIRST_SHARE, N_FITS, ORIGINS_PER_FIT = 0.5, 6, 8
# Beyond SHORT samples, lines are sought anew only once the past has grown by this factor.
NEW_SEARCH = 1.4
LEAD_SHARE, MAX_LEADS = 0.2, 256
# A recipe with twice the squared error of another has 2**-SHARPNESS of its weight. The
# exponent grows with the root of the length up to SHORT: few rehearsals tell little.
SHARPNESS, LEAST_WEIGHT = 6, 0.03
# A trend or a transient must gain this much, in twice the log likelihood.
TREND_COST = 6.0
# Differences are tried for a channel whose neighbouring samples correlate this well.
PERSISTENT = 0.7
MAX_PERIOD, MAX_CYCLES = 1_000, 3
# A longer period is taken for a shorter one only if it repeats this much better.
CLOSER_REPEAT = 0.85
# The intervals are stretched until the rehearsals bear them out at this coverage.
CHECKED_COVERAGE, MAX_STRETCH = 0.9, 4.0
# On fewer samples, rehearsals seldom tell a gain from luck.
TOO_SHORT_TO_TELL = 120
# Each candidate for a generator makes this many trial signals.
N_DRAWS = 4
# Among so many last samples, a surprise of this many times the largest before is pointed out.
LAST_SAMPLES, JOLT = 3, 3.0
# A linear forecast follows a trend for at most this many ranges beyond the values seen.
TREND_ROOM = 1.0


class Rehearsal(NamedTuple):
    """A recipe's forecasts, and the limits of their intervals: ``(3, origins, leads)``."""

    member: Member
    forecasts: Floats
    squares: Floats  # the mean squared error around each lead

    @property
    def loss(self) -> float:
        return float(self.squares[-1])


class Blend:
    """Members with a weight at each lead. It begins as one member alone."""

    # At each lead, the root mean square error of its rehearsals, and that of the series' mean.
    errors: Floats | None = None

    def __init__(self, runs: Runs, plain: Member) -> None:
        self.range = runs.values.min(), runs.values.max()
        self.input_range = runs.inputs.min(axis=1), runs.inputs.max(axis=1)
        self.members, self.weights, self.stretch = [plain], np.ones((1, 1)), 1.0
        self.plain, self.generator, self.fitted = plain, plain, runs.length

    @classmethod
    def fit(cls, runs: Runs, height: float, max_window: int) -> Self:
        """``height`` is the channel's raw mean, standardised."""
        reach = max_window if runs.is_single else min(max_window, max(1, runs.run_length // 3))
        members = _candidates(runs, height, reach)
        blend = cls(runs, members[0])
        if runs.values.any() and runs.length < 2 * MIN_LENGTH:
            blend.members = [_plain_or_growing(blend.plain, runs, height, reach)]
        elif runs.values.any():
            blend._choose_generator(members, runs, reach)
            blend._weigh(*_rehearse(members, runs.latest(LATEST), reach))
            blend.members = [member.with_spells(runs.latest(LATEST)) for member in blend.members]
        return blend

    def _choose_generator(self, members: list[Member], runs: Runs, reach: int) -> None:
        # A season that follows the last cycles wanders off in a new signal, and lines do not.
        steady = [member for member in members if not member.recipe.period]
        steady += [
            fit_member(m.recipe._replace(differenced=False), m.clock.lines, runs, reach)
            for m in steady
            if m.model.wanders and not m.recipe.differenced
        ]
        best = min(steady, key=lambda member: self._unlikeness(member, runs))
        self.generator = best.with_spells(runs.latest(LATEST))

    def _weigh(self, tried: list[Rehearsal], truth: Floats) -> None:
        if not tried:
            return
        better = sorted(
            (each for each in tried if each.loss <= tried[0].loss), key=lambda each: each.loss
        )
        squares = np.array([each.squares for each in better])
        sharpness = SHARPNESS * min(1, self.fitted / SHORT) ** 0.5
        weights = (squares.min(axis=0) / squares) ** sharpness
        kept = np.flatnonzero(weights.max(axis=1) >= LEAST_WEIGHT)
        self.members = [better[k].member for k in kept]
        self.weights = weights[kept] / weights[kept].sum(axis=0)
        made = np.array([better[k].forecasts for k in kept])
        blended = _blended(self.weights, made, CHECKED_COVERAGE)
        stretch, counts = _stretch(blended, truth), np.isfinite(truth).sum(axis=0)
        squares = np.nansum([(blended[0] - truth) ** 2, truth**2], axis=1)
        self.errors = np.sqrt(squares / counts.clip(1))[:, counts > 0]
        # The same rehearsals chose the weights. A few of them flatter the blend, so they may show
        # that its intervals are too narrow, but not that they are too wide.
        self.stretch = max(stretch, 1.0) if self.fitted < TOO_SHORT_TO_TELL else stretch

    @property
    def window(self) -> int:
        return max(_needed(member, self.fitted) for member in self.members)

    def forecast(self, past: Runs, inputs: Floats, origins: Indices, horizon: int) -> Floats:
        """From ``origins`` in ``past`` or at its end, as ``(origins, leads)``."""
        members, weights = self._mix(past, horizon)
        paths = [
            m.recipe.warp.undo(m.run(past, origins, m.drive(past, inputs), horizon))
            for m in members
        ]
        return np.einsum("ml,mol->ol", weights, paths)

    def interval(self, past: Runs, inputs: Floats, horizon: int, coverage: float) -> Floats:
        """The lower and the upper limits after ``past``."""
        (members, weights), end = self._mix(past, horizon), np.array([past.length])
        made = [
            m.with_limits(
                past,
                past,
                inputs,
                end,
                horizon,
                coverage,
                self.stretch * m.seasonal_stretch(past, horizon),
            )
            for m in members
        ]
        return _blended(weights, np.array(made), coverage)[1:, 0]

    def generate(
        self, member: Member, run: Runs, inputs: Floats, start: int, times: Indices
    ) -> Floats:
        """A free run from ``start``, with the shocks of the fit at ``times``."""
        drive = member.drive(run, inputs)
        drive[start : start + len(times)] += member.new_shocks(run, start, times)
        path = member.recipe.warp.undo(member.run(run, np.array([start]), drive, len(times))[0])
        # An exponential magnifies every excursion.
        return (
            path if member.recipe.warp.power == 1 else path.clip(*self.room(run.values[0], inputs))
        )

    def _unlikeness(self, member: Member, runs: Runs) -> float:
        """How far new signals are from the recording, in their summed power and their quantiles.

        The best forecaster may be a poor generator: a sharp resonance keeps its phase for a while,
        but swells and fades at random.
        """
        run, rng = runs.last_run().latest(LATEST), np.random.default_rng(0)
        if run.length < member.window + MIN_LENGTH:
            return np.inf
        draws = rng.integers(len(member.model.shocks), size=(N_DRAWS, run.length - member.window))
        paths = [self.generate(member, run, run.inputs, member.window, times) for times in draws]
        signals = np.array([run.values[0, member.window :], *paths])
        powers = np.abs(np.fft.rfft(signals, norm="forward")[:, 1:]) ** 2
        sums = np.cumsum(powers[:, ::-1], axis=1)
        quantiles = np.sort(signals - signals.mean(axis=1, keepdims=True), axis=1)
        spectral = np.abs(sums[1:] - sums[0]).max(axis=1).mean()
        return float(spectral + np.abs(quantiles[1:] - quantiles[0]).mean())

    def ends_with_jolt(self, past: Runs) -> bool:
        """Whether one of the last samples was far more of a surprise than any in the fit."""
        member, shocks = self.plain, np.abs(self.plain.model.shocks[:-LAST_SAMPLES])
        latest = past.latest(member.window + LAST_SAMPLES)
        origins = np.arange(member.window, latest.length)
        if len(shocks) < 2 * MIN_LENGTH or not len(origins):
            return False
        expected = member.run(latest, origins, member.drive(latest, latest.inputs), 1)[:, 0]
        return bool(np.abs(latest.values[0, origins] - expected).max() > JOLT * shocks.max() + 1e-3)

    def spread(self, horizon: int) -> Floats:
        """About the root mean square error at each lead."""
        return self.members[0].model.spread(horizon)

    def room(self, pasts: Floats, inputs: Floats) -> tuple[float, float]:
        """The values between which a forecast is held. Inputs beyond those seen widen them."""
        low, high = min(self.range[0], pasts.min()), max(self.range[1], pasts.max())
        least, most = self.input_range
        beyond = np.maximum(least - inputs.min(axis=1), inputs.max(axis=1) - most)
        margin = (TREND_ROOM + np.sum(beyond.clip(0) / (most - least + 1e-9))) * (high - low)
        return low - margin, high + margin

    def _mix(self, past: Runs, horizon: int) -> tuple[list[Member], Floats]:
        """The members that can continue ``past``, and their weights at each lead."""
        if past.length < self.window:  # a nonlinear model that needs less fades into this
            return [self.plain], np.ones((1, horizon))
        return self.members, self.weights[:, np.arange(horizon).clip(max=self.weights.shape[1] - 1)]


def _blended(weights: Floats, made: Floats, coverage: float) -> Floats:
    """A blend's forecasts and limits from its members'. Their disagreement adds to the doubt."""
    mean = np.einsum("ml,mbol->bol", weights, made)
    spread = np.sqrt(np.einsum("ml,mol->ol", weights, (made[:, 0] - mean[0]) ** 2))
    below, above = np.hypot(mean[1:] - mean[0], special.ndtri((1 + coverage) / 2) * spread)
    return np.array([mean[0], mean[0] - below, mean[0] + above])


def _needed(member: Member, fitted: int) -> int:
    if member.clock.is_empty:
        return member.window
    return min(fitted, member.window + member.clock.needed(min(fitted, LATEST)))


def _lines(runs: Runs, warp: Warp) -> Floats:
    latest = runs.last_run().latest(LATEST)
    if latest.known.sum() < 2 * MIN_LENGTH:
        return np.empty(0)
    # An input that switches or drifts would pass for slow lines, and pull at the true ones.
    x = warp.apply(latest.values[0])
    x = unexplained(x, orthonormal(np.vstack([np.ones(len(x)), latest.inputs])))
    return spectral_lines(np.where(latest.known, x, np.nan))[0]


def _candidates(runs: Runs, height: float, max_window: int) -> list[Member]:
    """The recipes that the channel gives cause for, fitted to all of it. The plain one is first."""
    x, members = runs.values[0], []
    if not x.any() or runs.length < 2 * MIN_LENGTH:
        return [fit_member(Recipe(), np.empty(0), runs, max_window)]
    warps = warps_of(x, height)
    lines = _lines(runs, warps[-1])
    period = _period(warps[-1].apply(runs.last_run().latest(LATEST).values[0]), lines)
    # Each run would need phases of its own.
    has_clock = runs.is_single
    may_settle = has_clock and not len(runs.inputs) and runs.length <= LATEST and settles(x)
    for warp in warps:
        for seasons in [False, True][: 1 + (has_clock and len(lines) > 0)]:
            recipe = Recipe(warp, seasons=seasons)
            members.append(level := fit_member(recipe, lines, runs, max_window))
            if not level.model.wanders and x[1:] @ x[:-1] > PERSISTENT * (x @ x):
                members.append(
                    fit_member(recipe._replace(differenced=True), lines, runs, max_window)
                )
            if not seasons:
                longer = fit_member(recipe._replace(generous=True), lines, runs, max_window)
                members += [longer] if longer.window > level.window else []
            drifting = [recipe._replace(trend=True)] if has_clock else []
            if may_settle and warp.power == 1:
                drifting.append(recipe._replace(transient=True))
            for each in (fit_member(r, lines, runs, max_window) for r in drifting):
                gain = (
                    2 * runs.length * np.log(level.model.spread(1) / each.model.spread(1) + 1e-300)
                )
                members += [each] if gain > TREND_COST and not each.model.wanders else []
        room = min(max_window - 1, int(FIRST_SHARE * runs.length) - MIN_LENGTH)
        most = min(MAX_CYCLES, room // period) if period else 0
        for cycles in sorted({1, most}) if most > 0 else []:
            members.append(
                fit_member(Recipe(warp, period=period, cycles=cycles), lines, runs, max_window)
            )
    return [member for member in members if _needed(member, runs.length) <= max_window]


def _plain_or_growing(plain: Member, runs: Runs, height: float, max_window: int) -> Member:
    """For a series too short to rehearse: steady growth, if that is likelier."""
    x, warp = runs.values[0], warps_of(runs.values[0], height)[-1]
    if warp.power or abs(np.sign(np.diff(x)).sum()) < len(x) - 1:
        return plain
    growing = fit_member(Recipe(warp, differenced=True), np.empty(0), runs, max_window)
    return growing if growing.model.spread(1) / warp.slope(x) < plain.model.spread(1) else plain


def _period(x: Floats, lines: Floats) -> int:
    """The whole number of samples after which the strongest line, and most else, repeats."""
    longest = min(MAX_PERIOD, len(x) // 3)
    if not len(lines) or longest * lines[0] < 1:
        return 0
    periods = np.rint(np.arange(1, int(longest * lines[0]) + 1) / lines[0]).astype(np.intp)
    trend = Clock(trend=True).terms(0, len(x), len(x))
    mismatch = repeat_mismatch(unexplained(x, orthonormal(trend)), longest + 2)[periods]
    return int(periods[np.argmax(CLOSER_REPEAT * mismatch <= mismatch.min() + 1e-9)])


def _rehearse(members: list[Member], runs: Runs, max_window: int) -> tuple[list[Rehearsal], Floats]:
    """Each member's rehearsal, and the truth as ``(origins, leads)``."""
    leads = int(np.clip(LEAD_SHARE * runs.run_length, 1, MAX_LEADS))
    # A recipe is refitted with no more of its own lags than it has, which saves most of the time.
    windows = [max_window if len(runs.inputs) else min(max_window, m.window + 1) for m in members]
    first = max(MIN_LENGTH, int(FIRST_SHARE * runs.length))
    places = np.flatnonzero(runs.known[first:] & runs.known[first - 1 : -1]) + first
    places = places[spread_indices(len(places), N_FITS * ORIGINS_PER_FIT)]
    inputs = np.pad(runs.inputs, ((0, 0), (0, leads)))
    forecasts, truths, lines, searched = [], [], np.empty(0), 0
    seasonal = [member.recipe.warp for member in members if member.recipe.seasons]
    for origins in filter(len, np.array_split(places, N_FITS)):
        past = runs.until(origins[0])
        if past.known.sum() < MIN_LENGTH:
            continue
        if seasonal and (past.length < SHORT or past.length > NEW_SEARCH * searched):
            lines, searched = _lines(past, seasonal[-1]), past.length
        refitted = [
            fit_member(m.recipe, lines, past, w) for m, w in zip(members, windows, strict=True)
        ]
        origins = origins[runs.ages[origins] >= max(member.window for member in refitted)]
        if len(origins):
            made = [
                m.with_limits(past, runs, inputs, origins, leads, CHECKED_COVERAGE)
                for m in refitted
            ]
            forecasts.append(made)
            # No recipe can know what an input will do at values that it has not had.
            is_new = is_beyond(stretches(inputs, origins, leads), past.inputs).cumsum(axis=1) > 0
            truths.append(np.where(is_new, np.nan, runs.truth(origins, leads)[:, 0]))
    if not any(np.isfinite(truth[:, 0]).any() for truth in truths):
        return [], np.empty(0)
    truth, rehearsals = np.concatenate(truths), []
    # Each doubling of the lead counts alike, and a lead is judged with those up to twice as far.
    shares, reach = 1 / np.arange(1, leads + 1), np.minimum(2 * np.arange(leads) + 4, leads - 1)
    counts = np.cumsum(np.isfinite(truth).sum(axis=0) * shares)
    for member, made in zip(members, np.concatenate(forecasts, axis=2), strict=True):
        made[0] = made[0].clip(*bounds_of(runs.values, TREND_ROOM))
        sums = np.cumsum(np.nansum((made[0] - truth) ** 2, axis=0) * shares)
        rehearsals.append(Rehearsal(member, made, (sums / counts)[reach] + 1e-20))
    return rehearsals, truth


def _stretch(forecasts: Floats, truth: Floats) -> float:
    """The factor by which the intervals were too narrow, as far as that is beyond chance."""
    centres, lower, upper = forecasts
    room = np.where(truth > centres, upper - centres, centres - lower)
    scores = np.abs(truth - centres) / np.maximum(room, 1e-12)
    seen = np.isfinite(scores)
    shares = np.broadcast_to(1 / np.sqrt(np.arange(1, truth.shape[1] + 1)), truth.shape)
    factor = np.quantile(
        scores[seen], CHECKED_COVERAGE, weights=shares[seen], method="inverted_cdf"
    )
    # Neighbouring origins err alike, so the scatter is taken among groups of them.
    groups = np.array_split(
        np.where(seen, shares * ((scores > factor) - (1 - CHECKED_COVERAGE)), 0), 2 * N_FITS
    )
    scatter = np.linalg.norm([group.sum() for group in groups]) / shares[seen].sum()
    normal = stats.norm.ppf((1 + CHECKED_COVERAGE) / 2)
    error = scatter / (2 * normal * stats.norm.pdf(normal))
    log = np.log(np.clip(factor, 1 / MAX_STRETCH, MAX_STRETCH))
    return float(np.exp(log * max(0, 1 - (error / (log + 1e-12)) ** 2)))
