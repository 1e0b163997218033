"""What kind of break the end of a channel shows, and what would follow from it.

An outlier, a shift and a turn each leave their own trace in a model's shocks, as in the analysis
of interventions. Each is tried at every recent time, beside mere noise.
"""

from typing import NamedTuple

import numpy as np
import scipy  # its signal module is slow to load, and loads on first use
from scipy import special

from sklchaos._core.series import Floats
from sklchaos.forecasting._linear import NOISE_FLOOR
from sklchaos.forecasting._members import Member
from sklchaos.forecasting._runs import Runs
from sklchaos.measures._signal import orthonormal, regress, unexplained

# Each kind is the running sum of the one before.
KINDS = ("an outlier", "a shift of the level", "a turn of the trend")
# What a kind must gain over noise beyond the cost of its search, in twice the log likelihood.
# The further it would carry a forecast, the more.
KIND_COSTS = (2.0, 3.0, 6.0)
# Fewer samples show no slope.
SHORTEST_TURN = 5
# The intervals span each kind that has at least this probability.
PLAUSIBLE = 0.05
# A flat start has no noise, and would veto every change. It gets this share of the end's shocks.
QUIETEST = 0.03


class Change(NamedTuple):
    """A kind of break, as it best fits the end."""

    kind: int  # in KINDS
    onset: int
    size: float
    doubt: float  # the standard error of the size


class Break(NamedTuple):
    """The end of ``past``, from ``start`` on, was a surprise to a model of the rest."""

    past: Runs
    start: int
    member: Member
    changes: list[Change | None]  # the plausible ones, the likeliest first; None is mere noise
    loudness: float  # the size of the shocks that are left at the end, over that in all of past

    @property
    def followed(self) -> Change | None:
        """The likeliest change, if noise is ruled out. Real series have bursts that die down."""
        return self.changes[0] if all(self.changes) else None

    @property
    def description(self) -> str:
        if change := self.followed:
            return f"{KINDS[change.kind]}, {self.past.length - change.onset} sample(s) from the end"
        return f"more noise in the last {self.past.length - self.start} samples"

    def likeliest(self, forecast: Floats, inputs: Floats) -> Floats:
        """The course to expect in place of a ``forecast`` that knows of no break."""
        change = self.followed
        return self._course(change, change.size, inputs, len(forecast)) if change else forecast

    def extremes(self, forecast: Floats, inputs: Floats) -> Floats:
        """The lowest and the highest of the plausible courses and of that ``forecast``."""
        courses = [forecast] + [
            self._course(change, change.size + sign * change.doubt, inputs, len(forecast))
            for change in filter(None, self.changes)
            for sign in (-1, 1)
        ]
        return np.array([np.min(courses, axis=0), np.max(courses, axis=0)])

    def _course(self, change: Change, size: float, inputs: Floats, horizon: int) -> Floats:
        past, member, before = self.past, self.member, self.past.until(self.start)
        drive = member.drive(before, inputs[:, -(past.length + horizon) :])
        shocks, clock = member.shocks_of(past, before), _clock(member, self.start, len(drive))
        effect = np.zeros(len(drive))
        effect[change.onset :] = size * _trace(member, change.kind, len(drive) - change.onset)
        rows = np.flatnonzero(np.isfinite(shocks))
        drive += effect + regress(clock[:, rows], shocks[rows] - effect[rows]) @ clock
        return member.recipe.warp.undo(member.run(past, np.array([past.length]), drive, horizon)[0])


def explain_break(
    member: Member, past: Runs, start: int, spread: float, rival: float
) -> Break | None:
    """``member`` was fitted before ``start``, where its shocks have this ``spread``.

    There is no break unless it accounts for ``past`` better than shocks of the size ``rival`` do.
    """
    shocks = member.shocks_of(past, past.until(start))
    rows = np.flatnonzero(np.isfinite(shocks))
    basis, is_new = orthonormal(_clock(member, start, past.length)[:, rows]), rows >= start
    spread = max(spread, QUIETEST * np.abs(shocks[rows[is_new]]).mean())

    def cost(left: Floats) -> Floats:
        """Twice the negative log likelihood. The end may be the noisier part."""
        late = np.maximum(spread**2, np.mean(left[..., is_new] ** 2, axis=-1, keepdims=True))
        variances = np.where(is_new, late, spread**2)
        return np.sum(left**2 / variances + np.log(variances), axis=-1)

    free = unexplained(shocks[rows], basis)
    changes: list[Change | None] = [None]
    lefts = [free]
    # A slow change begins before it stands out.
    times = np.arange(2 * start - past.length, past.length)
    for kind in range(len(KINDS)):
        onsets = times[: 1 - SHORTEST_TURN] if kind == len(KINDS) - 1 else times
        ages = rows - onsets[:, None]
        traces = np.where(ages >= 0, _trace(member, kind, ages.max() + 1)[ages.clip(0)], 0)
        traces = unexplained(traces, basis)
        norms = np.linalg.norm(traces, axis=1) + 1e-12
        sizes = traces @ free / norms**2
        left = free - sizes[:, None] * traces
        best = cost(left).argmin()
        changes.append(Change(kind, onsets[best], sizes[best], spread / norms[best]))
        lefts.append(left[best])
    left = np.array(lefts)
    costs = cost(left) + np.append(0, 2 * np.log(len(times)) + np.array(KIND_COSTS))
    if costs.min() > len(rows) * (1 + 2 * np.log(rival + NOISE_FLOOR)):
        return None
    weights = special.softmax(-costs / 2)
    loudness = np.sqrt(weights @ np.mean(left[:, is_new] ** 2, axis=1) / np.mean(free**2))
    plausible = [changes[k] for k in np.argsort(-weights) if weights[k] > PLAUSIBLE]
    return Break(past, start, member, plausible, max(1.0, loudness))


def _trace(member: Member, kind: int, length: int) -> Floats:
    """The shocks that a change of size 1 gives, from its onset on."""
    sums = np.atleast_1d(np.poly(np.ones(kind)))
    return scipy.signal.lfilter(member.model.polynomial, sums, scipy.signal.unit_impulse(length))


def _clock(member: Member, span: int, length: int) -> Floats:
    """The terms that are fitted anew beside a change. A random walk keeps its drift."""
    return member.clock.terms(0, length, span)[int(member.model.wanders) :]
