"""Series from equations with random parameters, labelled by the exponents of those equations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.ndimage import map_coordinates

from sklchaos._core.series import Floats
from sklchaos.datasets._simulation._random import log_uniform
from sklchaos.datasets._simulation._system import RUNS_AT_ONCE, System, integrate

# Starts, and the parameters with a row for each start.
Draws = tuple[Floats, dict[str, Floats]]

# Exponents per cycle of a flow, or per iteration of a map. What lies between is not used.
CLEARLY_NONZERO = {"flow": 0.04, "map": 0.02}
ZERO = {"flow": 0.012, "map": 0.0015}
SHARES = {"chaotic": 0.57, "periodic": 0.25, "quasiperiodic": 0.18}
SETTLING = 600
# Few flows come to rest at any parameters, but most do at some of these rates of loss a sample.
DAMPING = (0.02, 0.5)


@dataclass(frozen=True)
class Family:
    """A system, and a way to ``draw`` starts and parameters for it.

    ``drives`` counts the incommensurate frequencies that force it. ``tries`` multiplies the
    number of draws, and ``span`` is the number of samples that decide a label. Without
    ``has_tori``, a second zero exponent is that of a cycle about to double its period.
    """

    system: System
    draw: Callable[[Generator, int], Draws]
    drives: int = 0
    tries: int = 1
    span: int = 3000
    has_tori: bool = True
    shares: dict[str, float] = field(default_factory=SHARES.copy)

    def with_exponents(
        self, rng: Generator, lengths: Any, samplings: Floats, recorded: int
    ) -> Iterator[tuple[Floats, str, float]]:
        """Yield up to one series for each length and number of samples a cycle.

        Each comes with its label and its largest exponent per sample, and is cut from an orbit of
        ``recorded`` samples.
        """
        draws = self._settle(self.draw(rng, 2 * RUNS_AT_ONCE * self.tries))
        labels, cycles, exponents, draws = self._label(draws)
        most = min(RUNS_AT_ONCE * min(self.tries, 3), len(lengths))
        chosen = np.concatenate(
            [
                rng.permutation(np.flatnonzero(labels == label))[: int(share * most)]
                for label, share in self.shares.items()
            ]
        )
        labels, cycles, exponents = labels[chosen], cycles[chosen], exponents[chosen]
        # A flow is recorded twice as finely, so that any sampling can be interpolated from it.
        finer = 2 if self.system.kind == "flow" else 1
        dt = self.system.dt / finer
        orbits, again = self._run(
            _rows(draws, chosen),
            recorded,
            dt=dt,
            first_sample=finer * (3 * SETTLING + self.span - 3),
            transient=SETTLING,
            n_exponents=1,
        )
        # Chaos can be transient, and a regular stretch can end: the record must confirm the label.
        chaotic, again = labels == "chaotic", again[:, 0]
        regular = again * self._time_unit(cycles) < ZERO[self.system.kind] / 2
        confirmed = np.flatnonzero(np.where(chaotic, again > 0.7 * exponents, regular))

        wanted = zip(lengths, samplings, strict=True)
        for run in confirmed:
            label = str(labels[run])
            share = self.shares[label] * len(lengths) / np.sum(labels[confirmed] == label)
            count = int(min(share, 2 * len(lengths) / most + 1))
            for length, sampling in islice(wanted, count):
                variable = rng.choice(np.flatnonzero(cycles[run]))
                x = _observe(rng, orbits[run], variable, cycles[run] > 0)
                step = min(finer * cycles[run, variable] / sampling, (len(x) - 50) / length)
                x = _excerpt(rng, x, int(length), step if finer > 1 else None)
                if np.isfinite(x).all() and x[len(x) // 2 :].std() > 1e-4:
                    yield x, label, again[run] * (step * dt if finer > 1 else 1)

    def transients(self, rng: Generator, length: int, count: int) -> Iterator[Floats]:
        """Yield up to ``count`` series of a ``varied`` flow that is damped, from distant starts."""
        starts, parameters = self.draw(rng, 3 * count)
        parameters["damping"] = log_uniform(rng, *DAMPING, len(starts)) / self.system.dt
        starts = starts + np.abs(self.system.start).max() * rng.uniform(-1, 1, starts.shape)
        dt = self.system.dt * log_uniform(rng, 0.15, 1, len(starts))
        runs, _ = self._run((starts, parameters), 8 * (length // 2), dt=dt)
        x = runs[np.arange(len(runs)), rng.integers(len(self.system.start), size=len(runs))]
        sizes = x.reshape(len(x), 8, -1).std(axis=2)
        is_fading = (sizes[:, 1] < 0.8 * sizes[:, 0]) & (sizes[:, -1] < 0.03 * sizes[:, 0])
        yield from x[is_fading, :length][:count]

    def _time_unit(self, cycles: Floats) -> Any:
        """A cycle of each run's slowest variable, or one iteration of a map."""
        is_flow = self.system.kind == "flow"
        return cycles.max(axis=1) * self.system.dt if is_flow else np.ones(len(cycles))

    def _run(self, draws: Draws, length: int, **options: Any) -> tuple[Floats, Floats]:
        coarse = {"tolerance": 3e-5, "bound": 1e4, "max_steps": 80, "steps_per_delay": 20}
        options = {"dt": self.system.dt, **coarse, **options}
        return integrate(self.system, draws[0], length, parameters=draws[1], **options)

    def _settle(self, draws: Draws) -> Draws:
        """Run through the transient, dropping the draws that escape or come to rest."""
        first = 0
        for length in (SETTLING // 10, 2 * SETTLING - SETTLING // 10):
            runs, _ = self._run(draws, length, first_sample=first, max_steps=40, tolerance=1e-3)
            moving = np.flatnonzero(runs[..., -length // 4 :].std(axis=2).max(axis=1) > 1e-3)
            draws, first = _rows((runs[..., -1], draws[1]), moving), first + length - 1
        return _rows(draws, slice(12 * RUNS_AT_ONCE))

    def _label(self, draws: Draws) -> tuple[Any, Floats, Floats, Draws]:
        """Labels, each variable's samples a cycle (0 if of no use), exponents and last states."""
        kind = self.system.kind
        runs, exponents = self._run(
            draws,
            self.span,
            first_sample=2 * SETTLING - 2,
            transient=SETTLING,
            n_exponents=2 if len(self.system.start) > 1 or self.system.delayed else 1,
        )
        early, late = (half.std(axis=2) for half in np.array_split(runs, 2, axis=2))
        cycles = 2 * np.pi * runs.std(axis=2) / np.diff(runs).std(axis=2)
        # Left out: variables at rest or still settling, and angles that wander without bound.
        useful = (late > 1e-3) & (np.abs(late / early - 1) < 0.3) & (cycles < self.span / 35)
        cycles = np.where(useful, cycles, 0)
        rates = exponents * self._time_unit(cycles)[:, None]

        zero = np.abs(rates) < ZERO[kind]
        regular = (zero | (rates < -CLEARLY_NONZERO[kind])).all(axis=1)
        frequencies = (zero if self.has_tori else zero[:, :1]).sum(axis=1) + self.drives
        torus = regular & (frequencies >= 2)
        # Tori fill a range of parameters; a stray second zero is a cycle at its bifurcation.
        torus &= torus.sum() > 0.1 * regular.sum() + 2
        cycle = regular & (frequencies <= 1 if kind == "map" else frequencies == 1)
        conditions = [~useful.any(axis=1), rates[:, 0] > CLEARLY_NONZERO[kind], cycle, torus]
        labels = np.select(conditions, ["", "chaotic", "periodic", "quasiperiodic"], "")
        return self._refine(labels, runs), cycles, exponents[:, 0], (runs[..., -1], draws[1])

    def _refine(self, labels: Any, runs: Floats) -> Any:
        """The labels, after a look at the runs. A subclass may know more kinds of orbit."""
        return labels


def varied(base: System, forced: bool = False) -> Family:
    """A system with scaled parameters; a flow also with scaled equations, and perhaps forced."""
    names, n, is_flow = list(base.parameters), len(base.start), base.kind == "flow"

    def equations(
        s: Any, t: Any, values: Any = 0, gains: Any = 0, force: Any = 0, damping: Any = 0
    ) -> Any:
        state = s if n > 1 else [s]
        rates = base._evaluate(state, state, t, dict(zip(names, values, strict=False)))
        rates = np.array(rates, dtype=object).ravel()
        if forced:
            rates[0] = rates[0] + force[0] * np.sin(force[1] * t)
        return rates * gains - damping * np.array(state, dtype=object) if is_flow else rates

    def draw(rng: Generator, count: int) -> Draws:
        width = log_uniform(rng, 0.005, 0.6, (count, 1))
        factors = np.exp(width * rng.normal(size=(count, len(names) + 1)))
        values = factors * [*base.parameters.values(), 0]
        gains = np.exp(width * rng.normal(size=(count, n)) * (0.3 if names else 1))
        starts = base.start + width * 0.3 * rng.normal(size=(count, n))
        force = np.c_[np.exp(rng.uniform(-6, -3, count)), rng.uniform(0.03, 0.4, count)] / base.dt
        return starts, {"values": values, "gains": gains, "force": force}

    system = replace(base, equations=equations, dt=2 * base.dt if is_flow else 1)
    return Family(system, draw, drives=base.driven + forced, tries=1 if is_flow else 3)


def _rows(draws: Draws, rows: Any) -> Draws:
    return draws[0][rows], {name: value[rows] for name, value in draws[1].items()}


def _observe(rng: Generator, orbit: Floats, variable: int, useful: Any) -> Floats:
    """One variable, or now and then a mixture or a product of two."""
    x, other = orbit[variable], orbit[rng.choice(np.flatnonzero(useful))]
    choice = rng.random()
    if choice < 0.15:
        return x / x.std() + rng.uniform(-0.8, 0.8) * other / other.std()
    return x * other / other.std() if choice < 0.23 and len(orbit) > 1 else x


def _excerpt(rng: Generator, x: Floats, length: int, step: float | None) -> Floats:
    """``length`` values from a random place: consecutive, or interpolated every ``step``."""
    if step is None:
        return x[rng.integers(len(x) - length) :][:length].copy()
    times = 20 + np.arange(length) * step
    span = int(times[-1]) + 20
    return map_coordinates(x[rng.integers(len(x) - span) :][:span], [times], order=5)
