"""A dynamical system, and the means to run it."""

import inspect
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_choice, check_positive
from sklchaos._core.series import Floats
from sklchaos.datasets._simulation._integrator import advance, make_work
from sklchaos.datasets._simulation._tracing import Program, trace

RUNS_AT_ONCE = 32
MAX_VARIABLES = 200


@dataclass(frozen=True)
class System:
    """A map, flow or delay equation, with its usual start and sampling.

    Parameters
    ----------
    equations : callable
        Returns the derivatives of a flow, or the next state of a map. Its arguments are the
        variables (or one vector of them), ``t`` for the time if it is needed, and the parameters
        with their defaults. With a parameter ``tau``, an argument ``x_tau`` is the variable ``x``
        that long ago. Use NumPy's functions, and ``np.where`` in place of ``if``.
    start : sequence of float
        The initial state. A delay equation has stayed there for all the past.
    kind : {"flow", "map"}, default="flow"
        Whether time is continuous.
    dt : float, default=1.0
        The usual sampling interval. The integrator chooses its own steps.
    exponent : float, optional
        The reference value of the largest Lyapunov exponent at the default parameters, in nats
        per unit of time.
    attractor_dimension : float, optional
        The Kaplan-Yorke dimension at the default parameters.
    hyperchaotic : bool, optional
        Whether at least two Lyapunov exponents are positive there.
    source : str, default=""
        Where the equations and the exponent come from.

    Examples
    --------
    >>> from sklchaos.datasets import System, simulate
    >>> def van_der_pol(x, v, mu=1.0):
    ...     return v, mu * (1 - x**2) * v - x
    >>> oscillator = System(van_der_pol, start=(1, 0), dt=0.2)
    >>> oscillator.variables, oscillator.parameters
    (('x', 'v'), {'mu': 1.0})
    >>> simulate(oscillator, 500, parameters={"mu": 3}).shape
    (2, 500)
    """

    equations: Callable[..., Any]
    start: Sequence[float]
    _: KW_ONLY
    kind: str = "flow"
    dt: float = 1.0
    exponent: float | None = None
    attractor_dimension: float | None = None
    hyperchaotic: bool | None = None
    source: str = ""

    def __post_init__(self) -> None:
        check_choice("kind", self.kind, ("flow", "map"))
        check_positive("dt", self.dt)
        start = np.atleast_1d(np.asarray(self.start, dtype=float))
        if start.ndim != 1 or not 0 < len(start) <= MAX_VARIABLES or not np.isfinite(start).all():
            raise ValueError(
                f"start must hold one finite number for each variable, at most {MAX_VARIABLES}, "
                f"got {self.start!r}."
            )
        object.__setattr__(self, "start", tuple(start.tolist()))
        if len(self.variables) not in (1, len(start)):
            raise ValueError(
                f"start has {len(start)} value(s), but the equations take the variables "
                f"{self.variables}. Give each parameter a default value, and name the time t."
            )
        if self.delayed and ("tau" not in self.parameters or self.kind == "map"):
            raise ValueError("A delayed variable needs a flow with a parameter named tau.")

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the variables."""
        names = [name for name in self._arguments if name not in self.parameters]
        return tuple(name for name in names if name != "t" and not name.endswith("_tau"))

    @property
    def parameters(self) -> dict[str, float]:
        """The parameters and their default values."""
        arguments = self._arguments.values()
        return {each.name: each.default for each in arguments if each.default is not each.empty}

    @property
    def delayed(self) -> bool:
        """Whether this is a delay equation."""
        return any(name.endswith("_tau") for name in self._arguments)

    @property
    def driven(self) -> bool:
        """Whether the equations take the time."""
        return "t" in self._arguments

    @property
    def _arguments(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.equations).parameters

    def _evaluate(self, state: Any, delayed: Any, t: Any, parameters: Mapping[str, Any]) -> Any:
        """Call the equations on numbers, arrays or symbols; the result has an item a variable."""
        if len(self.variables) < len(state):
            state, delayed = [np.array(state)], [np.array(delayed)]
        known = dict(zip(self.variables, state, strict=True), t=t, **parameters)
        known |= {f"{name}_tau": x for name, x in zip(self.variables, delayed, strict=True)}
        return self.equations(**{name: known[name] for name in self._arguments if name in known})

    def _program(self, varied: Mapping[str, Floats], n_tangents: int) -> Program:
        def call(state: list[Any], delayed: list[Any], t: Any, symbols: list[Any]) -> Any:
            unused = iter(symbols)
            parameters = {
                name: np.array([next(unused) for _ in value.T]) if value.ndim > 1 else next(unused)
                for name, value in varied.items()
            }
            results = np.array(self._evaluate(state, delayed, t, parameters), dtype=object).ravel()
            if len(results) != len(self.start):
                raise ValueError(
                    f"The equations return {len(results)} value(s) for {len(self.start)} variables."
                )
            return results

        n_parameters = sum(math.prod(value.shape[1:]) for value in varied.values())
        return trace(call, len(self.start), n_parameters, n_tangents)


def integrate(
    system: System,
    starts: Floats,
    length: int,
    *,
    dt: ArrayLike,
    transient: int = 0,
    first_sample: int = 0,
    parameters: Mapping[str, Floats] | None = None,
    n_exponents: int = 0,
    tolerance: float = 1e-8,
    bound: float = 1e100,
    max_steps: int = 100_000,
    steps_per_delay: int = 200,
) -> tuple[Floats, Floats]:
    """Run from each row of ``starts``; ``dt`` may differ from run to run.

    Each parameter has a row for each run: a number, or a vector of coefficients. The clock
    starts at ``first_sample``.
    Returns the samples as (runs, variables, time), and the Lyapunov exponents along them as
    (runs, exponents). A run that diverges is NaN from there on.
    """
    n_runs, n = starts.shape
    values = parameters or {}
    program = system._program(values, n_exponents)
    if n_exponents and program.jumps and system.kind == "flow":
        raise ValueError(
            "Tangent equations miss what a jump in a flow adds to the exponents. Write kinks "
            "with abs, np.minimum or np.maximum, and smooth np.sign(x) to np.tanh(100 * x)."
        )
    step = np.broadcast_to(np.asarray(dt, dtype=float), n_runs)
    lag, every = np.zeros(n_runs), 1
    if system.kind == "map":
        step, every, tolerance = np.ones(n_runs), int(step[0]), 0.0
    elif system.delayed:
        lag = lag + values.get("tau", system.parameters["tau"])
        check_positive("tau", lag.min())
        every = int(np.ceil(steps_per_delay * np.max(step / lag)))
        step = step / every

    samples, exponents = np.empty((n_runs, n, length)), np.empty((n_runs, n_exponents))
    for first in range(0, n_runs, RUNS_AT_ONCE):
        batch = slice(first, first + RUNS_AT_ONCE)
        inputs = [row for value in values.values() for row in np.atleast_2d(value[batch].T)]
        runs = _Runs(program, starts[batch], inputs, step[batch], lag[batch])
        runs.sample, limits = first_sample * every, (tolerance, bound, max_steps)
        runs.advance(transient, every, limits)
        runs.growth[:] = 0
        begun = runs.renormalised_at
        runs.advance(length, every, limits, out=samples[batch])
        exponents[batch] = (runs.growth / ((runs.renormalised_at - begun or 1) * step[batch])).T
    return samples, exponents


class _Runs:
    """The integrator's memory for one batch of runs."""

    def __init__(
        self, program: Program, starts: Floats, parameters: list[Floats], dt: Floats, lag: Floats
    ) -> None:
        (n_runs, self.n), size = starts.shape, len(program.outputs)
        self.program, self.dt, self.lag, self.sample = program, dt.copy(), lag.copy(), 0
        self.registers = np.repeat(program.constants[:, None], n_runs, axis=1)
        for register, value in enumerate(parameters, start=2 * size + 1):
            self.registers[register] = value
        kept = int(np.max(lag / dt)) + 4 if lag.any() else 1
        self.history = np.empty((kept, size, n_runs))
        # Tangent vectors in general position: an axis can be invariant and hide an exponent.
        self.history[:] = np.random.default_rng(0).normal(size=(kept, size, 1))
        self.history[:, : self.n] = starts.T
        self.work = make_work(size, self.dt, starts)
        self.growth = np.zeros((size // self.n - 1, n_runs))

    @property
    def renormalised_at(self) -> int:
        return self.sample - self.sample % len(self.history)

    def advance(
        self, length: int, every: int, limits: tuple[float, float, int], out: Floats | None = None
    ) -> None:
        """Take ``length`` samples, in blocks short enough for Ctrl-C to get through."""
        done, block = 0, 16
        while done < length * every:
            samples = np.empty((min(block, length * every - done), self.n, len(self.dt)))
            began = time.perf_counter()
            memory = (self.registers, self.history, self.work, self.growth, samples)
            code = (self.program.code, self.program.outputs)
            advance(*code, *memory, self.dt, self.lag, self.sample, *limits)
            if out is not None:
                kept, first = samples[-done % every :: every], -(-done // every)
                out[..., first : first + len(kept)] = kept.T
            done, self.sample = done + len(samples), self.sample + len(samples)
            block = min(2 * block, 2048) if time.perf_counter() - began < 0.1 else block // 2 + 1
