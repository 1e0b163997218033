"""Whether the past of one series improves a regression of another: a nonlinear Granger test.

The regression is built a term at a time, from lags of the series in a few curved forms, and from
products of the terms that it has. A cause is then tested against the best regression that does
without it, at every lag and in each of four shapes. Bonferroni's rule pays for that search, with
weights that favour short lags and simple shapes.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, special, stats

from sklchaos._core.series import Floats, Indices
from sklchaos.measures._coupling._past import COMMON_FORMS, Factor, Past, Term
from sklchaos.measures._signal import add_terms, needed_terms, orthonormal, regress, unexplained

# The target gains noise of this share of its change over a step. In a deterministic system every
# series would otherwise help with the last digits of every other.
DITHER = 0.01
# Errors below this share of the dither leave a cause nothing to explain.
FORETOLD = 0.1
# A series that is in the regression may enter in this many forms, and in products of so many.
ALL_FORMS, MAX_FACTORS = 14, 5
MAX_ROUNDS, MAX_TERMS, ROWS_PER_TERM, MAX_VARIED = 6, 50, 6, 8
# What a term must gain. A straight lag of the target itself pays Akaike's price, with a margin.
OWN_COST, CURVE_COST = 3.0, 3.0
# Lags up to about this many steps share most of the level of the test.
SHORT_LAGS = 4
# The shapes of an influence: their columns among those of `_shapes`, and their shares of the level.
SHAPES = (([0], 0.55), ([0, 1], 0.15), ([0, 1, 2, 3, 4], 0.15), ([0, 5, 6], 0.15))
# A series is persistent if, by an autoregression of this order, it forgets fewer times than this.
# Its largest root must also stand out from those that noise gives.
WHITENING_ORDER, FEW_MEMORIES, LEAST_ROOT = 3, 45, 0.7
# What is called detectable is found this often. A test that needs more than NO_POWER has none.
POWER, NO_POWER = 0.8, 0.7
# The cause says nothing new if the conditions leave less than the first share of its variance at
# every lag, and it is nearly a rhythm if they leave less than the second.
NOTHING_NEW, NEARLY_A_RHYTHM = 0.01, 0.1


class Evidence(NamedTuple):
    """The test of one cause of one effect."""

    p_value: float
    lag: int
    value: float  # half the log of the ratio of the squared errors without and with the cause
    detectable: float  # the partial correlation at a short lag that the test would find
    is_blind: bool  # whether the cause or the effect has nothing that the conditions leave open
    logs: Floats  # of the p-value of each shape and lag, before any correction

    def limit(self, max_lag: int) -> str:
        """What a test that found nothing could have missed."""
        if self.is_blind or self.detectable > NO_POWER:
            why = (
                "the past or the seasons all but foretell one"
                if self.is_blind
                else "they are short"
            )
            return f"The test has little power on these series: {why}."
        return (
            f"No coupling was found at lags up to {max_lag}. One with a partial correlation below "
            f"{self.detectable:.2f} could be missed."
        )


def lag_shares(steps: Floats) -> Floats:
    """How a test's level is shared out among lags of so many steps."""
    shares = 1 / (1 + (steps / SHORT_LAGS) ** 2)
    return shares / shares.sum()


def first_shares(steps: Floats) -> Floats:
    """The same among shapes and lags, as ``(shapes, lags)``."""
    return np.outer([share for _, share in SHAPES], lag_shares(steps))


def corrected(logs: Floats, shares: Floats) -> float:
    """Bonferroni's p-value, from the logs of those of several tests and their shares."""
    return float(np.exp(np.clip(np.min(logs - np.log(shares)), -690, 0)))


class Regression:
    """One series of a ``Past``, regressed on the terms that it needs of the ``sources``."""

    def __init__(self, past: Past, effect: int, sources: list[int]) -> None:
        self.past, self.effect = past, effect
        now, before = past.cleaned(past.values(effect, np.array([0, past.step])))
        # A stream of its own, in case the series were simulated from a small seed.
        noise = np.random.default_rng([effect, 2**40]).normal(size=(1, len(now)))
        self.noise = (DITHER * np.std(now - before) + 1e-9) * past.cleaned(noise)[0]
        self.target = now + self.noise
        self.is_persistent = len(_whitener(past, effect)) > 1
        self.own: list[Term] = [(Factor(effect, k * past.step),) for k in (1, 2)]
        self.sources = sorted({effect, *sources})
        self.terms = self._search(self._search(self.own, [effect]), self.sources)

    def residual(self, simultaneous: int | None = None) -> Floats:
        """What the terms leave, and the present of the series ``simultaneous`` if there is one."""
        present = [] if simultaneous is None else [(Factor(simultaneous, 0),)]
        return unexplained(self.target, self._basis(self.terms + present))

    def residual_without(self, cause: int) -> Floats:
        """What the terms leave in which ``cause`` has no part."""
        return unexplained(self.target, self._basis(self._free_of(cause)))

    def is_foretold(self, terms: list[Term] | None = None) -> bool:
        """Whether the terms leave hardly more than the dither."""
        basis = self._basis(terms or self.terms)
        error = np.linalg.norm(unexplained(self.target, basis) - unexplained(self.noise, basis))
        return bool(error < FORETOLD * np.linalg.norm(self.noise))

    def without(self, cause: int) -> list[Term]:
        """The best regression in which ``cause`` has no part. Other terms may take its place."""
        kept = self._free_of(cause)
        if len(kept) == len(self.terms):
            return kept
        return self._search(kept, [source for source in self.sources if source != cause])

    def single_terms(self, target: Floats) -> list[Factor]:
        """The lags and forms of the sources that a regression of another ``target`` needs."""
        table, costs, factor = self._candidates(self.sources)
        added = add_terms(table, costs, target, table[:0], self.past.freedom // ROWS_PER_TERM)
        return [factor(added[k]) for k in needed_terms(table[added], costs[added], target)]

    def test(self, cause: int, null: list[Term], lags: Indices, level: float = 0.05) -> Evidence:
        """Whether ``cause`` at any of ``lags`` adds to the regression on the ``null`` terms."""
        past, basis = self.past, self._basis(null)
        residual = unexplained(self.target, basis)
        raw = self._shapes(cause, lags, self.target - residual)
        columns = unexplained(raw.reshape(-1, raw.shape[-1]), basis).reshape(raw.shape)
        freedom = max(1, past.freedom - len(basis))
        whole = past.values(cause, lags).var(axis=1) + 1e-300
        new = np.max(columns[:, 0].var(axis=1) / whole)
        logs = _log_p_values(columns, np.vecdot(raw, raw), residual, freedom, new < NEARLY_A_RHYTHM)
        shares = first_shares(lags / past.step)
        shape, place = np.unravel_index(np.argmin(logs - np.log(shares)), logs.shape)
        left = unexplained(residual, orthonormal(columns[place, SHAPES[shape][0]]))
        lag = int(lags[place])
        if len(lags) > 1 and (strongest := self._strongest_lag(cause)) in lags:
            lag, left = strongest, min(left, self.residual(), key=np.linalg.norm)
        needed = stats.norm.isf(level * shares[0, 0] / 2) + stats.norm.ppf(POWER)
        return Evidence(
            corrected(logs, shares),
            lag,
            float(np.log(np.linalg.norm(residual) / np.linalg.norm(left))),
            float(np.tanh(needed / np.sqrt(freedom))),
            new <= NOTHING_NEW or self.is_foretold(null),
            logs,
        )

    def _shapes(self, cause: int, lags: Indices, fitted: Floats) -> Floats:
        """``(lags, 7, times)``: the cause's forms, and its products with the effect's state."""
        past = self.past
        if self.is_persistent and len(whitener := _whitener(past, cause)) > 1:
            # Two random walks, or two steady oscillations, seem related far too often. The
            # innovations of one do not.
            earlier = np.minimum(
                lags + past.step * np.arange(len(whitener))[:, None], past.times[0]
            )
            raw = [
                np.tensordot(whitener, past.values(cause, earlier, f), 1)
                for f in range(COMMON_FORMS)
            ]
            straight, forms = raw[0], np.stack([past.cleaned(form) for form in raw], axis=1)
        else:
            straight, forms = (
                past.values(cause, lags),
                past.common[cause, np.searchsorted(past.lags, lags)],
            )
        states = past.values(self.effect, past.step), fitted
        products = [past.cleaned(straight * state)[:, None] for state in states]
        return np.concatenate([forms, *products], axis=1)

    def _strongest_lag(self, cause: int) -> int:
        """The lag of ``cause`` that the regression would miss most, or 0 if it has none."""

        def error_without(lag: int) -> float:
            rest = [term for term in self.terms if all(f[:2] != (cause, lag) for f in term)]
            return float(np.linalg.norm(unexplained(self.target, self._basis(rest))))

        lags = sorted({f.lag for term in self.terms for f in term if f.series == cause})
        return max(lags, key=error_without, default=0)

    def _free_of(self, cause: int) -> list[Term]:
        return [term for term in self.terms if all(f.series != cause for f in term)]

    def _basis(self, terms: list[Term]) -> Floats:
        return orthonormal(self.past.columns(terms))

    def _search(self, terms: list[Term], sources: list[int]) -> list[Term]:
        """Add and drop terms of the sources until none is worth it."""
        past, limit = self.past, min(MAX_TERMS, self.past.freedom // ROWS_PER_TERM)
        table, costs, factor = self._candidates(sources)
        for _ in range(MAX_ROUNDS):
            before = set(terms)
            added = add_terms(table, costs, self.target, self._basis(terms), limit - len(terms))
            terms = terms + [(factor(a),) for a in added]
            grown, basis = _grown(terms), self._basis(terms)
            columns, room = past.columns(grown), limit - len(terms)
            added = add_terms(columns, self._costs(grown), self.target, basis, room)
            terms = terms + [grown[a] for a in added]
            prices = np.where([term in self.own for term in terms], -1, self._costs(terms))
            terms = [terms[k] for k in needed_terms(past.columns(terms), prices, self.target)]
            if set(terms) == before:
                break
        return terms

    def _candidates(self, sources: list[int]) -> tuple[Floats, Floats, Callable[[int], Factor]]:
        """The columns of all single factors, their costs, and what gives the factor of each."""
        # The table is not copied: the series that may not enter have an infinite cost.
        first, last = min(sources), max(sources) + 1
        table = self.past.common[first:last]
        series, lags, forms = np.indices(table.shape[:3]).reshape(3, -1)
        series, lags = series + first, self.past.lags[lags]
        costs = np.where(np.isin(series, sources), self._cost(series, lags, forms > 0), np.inf)
        return (
            table.reshape(len(costs), -1),
            costs,
            lambda k: Factor(int(series[k]), int(lags[k]), int(forms[k])),
        )

    def _cost(self, series: Indices, lags: Indices, is_curved: NDArray[Any]) -> Floats:
        """About twice the log of the number of terms that are as plausible."""
        is_own, steps = series == self.effect, lags / self.past.step
        base = np.where(is_own, OWN_COST, 2 * OWN_COST + 2 * np.log(len(self.sources)))
        return (
            base + 2 * np.log1p((steps / SHORT_LAGS) ** 2) + CURVE_COST * (1 + is_own) * is_curved
        )

    def _costs(self, terms: list[Term]) -> Floats:
        """A term costs as much as its dearest factor."""
        factors = np.array([(*f[:2], len(t) > 1 or f.form > 0) for t in terms for f in t]).T
        starts = np.cumsum([0, *map(len, terms[:-1])])
        return np.maximum.reduceat(self._cost(*factors), starts)


def _grown(terms: list[Term]) -> list[Term]:
    """Other forms of the first lags in the terms, and the terms' products with those lags."""
    lags = list(dict.fromkeys(Factor(*f[:2]) for term in terms for f in term))[:MAX_VARIED]
    grown: list[Term] = [(lag._replace(form=form),) for lag in lags for form in range(ALL_FORMS)]
    shorter = [(lag,) for lag in lags] + [term for term in terms if len(term) < MAX_FACTORS]
    grown += [tuple(sorted((*term, lag))) for term in shorter for lag in lags]
    return list(dict.fromkeys(grown))


def _whitener(past: Past, series: int) -> Floats:
    """The filter that leaves the innovations of a series with few memories, and else ``[1]``."""
    lags = past.step * np.arange(min(WHITENING_ORDER, len(past.lags)) + 1)
    now, *before = past.cleaned(past.values(series, lags))
    whitener = np.append(1, -regress(np.array(before), now))
    largest = np.abs(np.roots(whitener)).max(initial=0)
    span = min(np.ptp(past.times), past.trials.known.sum()) / past.step
    if (1 - largest) * span > FEW_MEMORIES or largest < LEAST_ROOT:
        return whitener[:1]
    # Least squares makes the root too small, and would leave some of the memory in.
    return whitener / largest ** np.arange(len(whitener))


def _log_p_values(
    columns: Floats, sizes: Floats, residual: Floats, freedom: int, is_rhythmic: bool
) -> Floats:
    """Score tests of ``(lags, columns, times)``, as ``(shapes, lags)``.

    White's variance holds where the errors are uneven, and the plain one where events are rare.
    In each direction of a shape's columns, the larger of the two counts.

    Both take the errors to be uncorrelated in time. What a regression leaves of a chaotic
    oscillator is not: it has spectral peaks, which a rhythmic cause may share by chance. Bartlett's
    variance, the product of the two spectra, then widens them further.
    """
    weighted, scores, count = columns * residual, columns @ residual, len(residual)
    variance = residual @ residual / freedom
    ridge = (1e-9 * variance * sizes + 1e-300)[..., None] * np.eye(columns.shape[1])
    spreads = np.array([variance * columns @ columns.mT, count / freedom * weighted @ weighted.mT])
    if is_rhythmic:
        spectra = (fft.rfft(columns) * np.abs(fft.rfft(residual))).view(np.float64)
        bartlett = 2 / (count * freedom) * spectra @ spectra.mT + ridge
    logs = []
    for shape, _ in SHAPES:
        plain, white = (spreads + ridge)[..., shape, :][..., shape]
        whitener = np.linalg.inv(np.linalg.cholesky(plain))
        ratios, directions = np.linalg.eigh(whitener @ white @ whitener.mT)
        squares = (directions.mT @ whitener @ scores[:, shape, None])[..., 0] ** 2
        share = np.clip(squares.sum(axis=1) / freedom, 1e-300, 1 - 1e-12)
        # A true relation itself raises White's variance, by twice the share that it explains.
        ratios = np.maximum(ratios / (1 + 2 * share[:, None] / len(shape)), 1)
        caution = np.minimum(1, np.sum(squares / ratios, axis=1) / (share * freedom))
        if is_rhythmic:
            solved = np.linalg.solve(bartlett[:, shape][..., shape], scores[:, shape, None])[..., 0]
            caution *= np.minimum(1, np.vecdot(solved, scores[:, shape]) / (share * freedom))
        statistic = -caution * (freedom - len(shape) / 2 - 1) * np.log1p(-share)
        tail = special.chdtrc(len(shape), np.maximum(statistic, 0))
        logs.append(np.where(tail > 1e-300, np.log(tail + 1e-320), -statistic / 2))
    return np.array(logs)
