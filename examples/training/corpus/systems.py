"""A family of one system with ranges of parameters, and the catalogue far from its defaults."""

from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from examples.training.corpus.dynamics import Equations
from sklchaos.datasets._simulation import SYSTEMS, Draws, System, varied

# A random number generator, two that diffuse without bound, and two that repeat other entries.
SKIPPED = ("lcg", "labyrinth", "chaotic_web", "sprott_a", "sprott_b")
# The catalogue's larger systems stay unseen.
SPROTT = {name: system for name, system in SYSTEMS.items() if system.source.startswith("Sprott")}


def ranged(
    equations: Callable[..., Any],
    start: Any,
    dt: float | None = None,
    spread: float = 0.1,
    **options: Any,
) -> Equations:
    """A system whose parameters default to the ranges they are drawn from; without dt, a map."""
    system = System(equations, start, kind="flow" if dt else "map", dt=dt or 1)

    def draw(rng: Generator, count: int) -> Draws:
        ranges: dict[str, Any] = system.parameters
        starts = start + spread * rng.normal(size=(count, len(start)))
        return starts, {name: rng.uniform(low, high, count) for name, (low, high) in ranges.items()}

    options.setdefault("tries", 1 if dt else 3)
    return Equations(system, draw, **options)


_VARIED = {
    **{name: varied(s) for name, s in SPROTT.items() if name not in SKIPPED and not s.delayed},
    **{f"{name}+forced": varied(SYSTEMS[name], True) for name in ("rossler", "sprott_n")},
}
CATALOGUE = {name: Equations(**vars(family)) for name, family in _VARIED.items()}
