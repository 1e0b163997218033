"""Fit the weights of the exponent's evidence: ``python -m examples.training.exponents``.

Each series gives its evidence once. The fits on that table take seconds, and the validation
figures come from fits that left the series' family out.
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import signal
from threadpoolctl import threadpool_limits

from examples.training.corpus.dynamics import LATENT
from examples.training.corpus.families import EQUATIONS, RANDOM_EQUATIONS, TRAINING
from examples.training.corpus.instrument import record, spoil
from examples.training.corpus.lookalikes import FORCED
from examples.training.corpus.observation import clean_series, training_series
from examples.training.corpus.published import PUBLISHED, chaotic_runs
from examples.training.corpus.pulse_trains import chaotically_timed
from examples.training.corpus.seasons import DRIFTS, HELD_OUT_SEASONS, SEASONS
from examples.training.corpus.shaken import HELD_OUT_SHAKEN, SHAKEN
from examples.training.exponent_network import train
from examples.training.gathering import LOOKALIKES, gather_all
from sklchaos._core.series import Floats, standardize
from sklchaos.datasets import add_noise, catalogue, simulate
from sklchaos.datasets._simulation import log_uniform
from sklchaos.measures._lyapunov import make_plan, prepare_series
from sklchaos.measures._lyapunov._automatic import gather_evidence

# None of these is held out in a benchmark.
# fmt: off
CATALOGUED = (
    "act", "burke_shaw", "chua", "cusp", "delayed_logistic", "double_scroll", "forced_brusselator",
    "halvorsen", "holmes_cubic", "kaplan_yorke", "mackey_glass", "pinchers", "rabinovich_fabrikant",
    "ricker", "rossler", "simplest_piecewise", "sinai", "sine_circle", "sprott_c", "sprott_e",
    "sprott_i", "sprott_m", "sprott_o", "sprott_s", "ueda", "folded_towel", "hyperjerk",
    "mackey_glass_30", "dissipative_standard", "nose_hoover",
)
DRAWN = (
    "quadratic_map+2", "quadratic_map+3", "cubic_map", "quintic_map", "tanh_network_map",
    "convection", "jerk", "forced_oscillator", "sine_network_flow", "forced_cubic",
    "forced_plane_map", "blowflies", "lorenz96+5", "food_chain", "rikitake", "torus_breakdown",
    "circle_map", "intermittent_map", "chialvo_map", "coupled_logistic+2", "logistic_cascade",
    "rossler_cascade", "chirikov", "hindmarsh_rose",
)
# Noise drives these maps, so they may be stable ones whose exponents are not known.
UNMEASURED = (
    "population", "contracting_map", "exponential_ar", "kicked_map", "random_maps", "jittered_map",
    "jittered_henon", "bilinear",
)
# fmt: on
OTHERS = [
    name
    for name in TRAINING
    if name in FORCED or (name not in EQUATIONS and name not in RANDOM_EQUATIONS)
]
SOURCES = [
    *(("catalogued", name) for name in CATALOGUED),
    *(("drawn", name) for name in DRAWN),
    *(("published", name) for name in PUBLISHED),
    *(("shaken", name) for name in SHAKEN if name not in HELD_OUT_SHAKEN),
    *(("shaken", name) for name in SEASONS if name not in HELD_OUT_SEASONS),
    *(("shaken", name) for name in DRIFTS),
    *(("timed", name) for name in ("henon", "logistic", "cusp", "holmes_cubic")),
    *(("edged", name) for name in ("square", "sawtooth")),
    *(("other", name) for name in (*OTHERS, *LOOKALIKES)),
]
# The share of the series of which a short, noisy part is measured too.
WORN_SHARE = 0.6


def draw(
    kind: str, name: str, rng: Generator, is_long: bool
) -> Iterator[tuple[Floats, bool, float]]:
    """Yield series, whether each is chaotic, and its exponent per sample if that is known."""
    if kind == "edged":  # A model needs a season for the edges, and then finds a damped rule.
        for cycle, length in log_uniform(rng, [4, 300], [40, 4000], (40, 2)):
            phase = 2 * np.pi * np.arange(length) / cycle
            x = getattr(signal, name)(phase, rng.choice([0.5, rng.uniform(0.05, 1)]))
            yield add_noise(x, log_uniform(rng, 0.001, 0.05), random_state=rng), False, np.nan
        return
    if kind == "other":
        drawn = [each[:2] for each in training_series(name, 7, rng)]
        if (
            name in LOOKALIKES
            or name.startswith(("wandering", "irregular"))
            or (is_long and name in FORCED)
        ):
            # These fool an estimate most when they are long and nearly clean.
            clean = clean_series(name, rng, np.full(16, 4000), log_uniform(rng, 8, 60, 16))
            levels = rng.choice([0, 0.01, 0.04], len(clean))
            for (x, label), level in zip(clean, levels, strict=True):
                drawn.append((add_noise(x, level, random_state=rng), label))
        for x, label in drawn:
            if label not in ("changing", "brief", LATENT):
                yield x, label == "chaotic", np.nan
        return
    for x, label, exponent in _with_exponents(kind, name, rng, is_long):
        if x.ndim == 1 and rng.random() < 0.12:
            x = record(rng, standardize(x), label)[0]
        else:
            level = rng.choice([0, log_uniform(rng, 0.01, 0.2)], p=[0.4, 0.6])
            x = add_noise(x, level, random_state=rng)
        yield x, label == "chaotic", exponent
        if kind == "shaken" and rng.random() < 0.15:  # Several channels get no fit through noise.
            yield np.array([x[1:], x[:-1]]), label == "chaotic", exponent


def _with_exponents(
    kind: str, name: str, rng: Generator, is_long: bool
) -> Iterator[tuple[Floats, str, float]]:
    def lengths(count: int, is_flow: bool, longest: int = 12_000) -> Any:
        shortest = (600 if is_flow else 60) * (4 if is_long else 1)
        return log_uniform(rng, shortest, longest, count).clip(max=4000).astype(int)

    if kind == "timed":
        yield from ((x[:9000], "chaotic", rate) for x, rate in chaotically_timed(name, rng))
    elif kind == "shaken":
        shaken = (SHAKEN | SEASONS | DRIFTS)[name]
        shaken = shaken._replace(near_zero=not (shaken.cycle or shaken.neutral))
        yield from shaken(rng, lengths(30, True) if shaken.cycle else lengths(90, False, 2500))
    elif kind == "published":
        system = PUBLISHED[name]
        yield from chaotic_runs(system, rng, lengths(16, system.kind == "flow", 40_000))
    elif kind == "drawn":
        shares = {"chaotic": 0.8, "periodic": 0.1, "quasiperiodic": 0.1}
        family = replace((EQUATIONS | RANDOM_EQUATIONS)[name], shares=shares)
        wanted = lengths(20, family.system.kind == "flow"), log_uniform(rng, 8, 50, 20)
        yield from family.with_exponents(rng, *wanted, 16_000)
    else:
        system = catalogue()[name]
        for run, length in enumerate(lengths(16, system.kind == "flow", 40_000)):
            dt = system.dt * (log_uniform(rng, 0.6, 3) if system.kind == "flow" else 1)
            state = simulate(name, length, dt=dt, random_state=rng)
            x = state if run == 0 else state[rng.integers(len(state))]
            yield x, "chaotic", (system.exponent or 0) * dt


def _several_channels(kind: str, name: str, rng: Generator) -> Iterator[tuple[Floats, bool, float]]:
    """Runs side by side, as the sites of a survey are, and some variables of one system."""
    if kind not in ("catalogued", "published", "shaken") or name in SEASONS:
        return
    runs = [each for each in draw(kind, name, rng, is_long=True) if each[0].ndim == 1]
    runs.sort(key=lambda each: len(each[0]))
    for group in np.array_split(np.arange(len(runs)), len(runs) // 3 + 1)[-6:]:
        if len(group) > 1:
            series, labels, exponents = zip(*(runs[k] for k in group), strict=True)
            yield np.array([x[: len(series[0])] for x in series]), any(labels), max(exponents)
    for length in log_uniform(rng, 500, 4000, 10 * (kind == "catalogued")).astype(int):
        system = catalogue()[name]
        dt = system.dt * (log_uniform(rng, 1, 3) if system.kind == "flow" else 1)
        state = simulate(name, length, dt=dt, random_state=rng)
        # A channel that is a function of others confines the states to a curved sheet.
        angle = rng.uniform(0.5, 2) * standardize(state[rng.integers(len(state))])
        channels = rng.permutation(np.vstack([state, np.sin(angle), np.cos(angle)]))
        level = rng.choice([0, log_uniform(rng, 0.005, 0.1)])
        x = add_noise(channels[: rng.integers(2, 5)], level, random_state=rng)
        yield x, True, (system.exponent or 0) * dt


def series_of(source: tuple[str, str], seed: int) -> Iterator[tuple[Floats, bool, float]]:
    """Seed 0 adds noisy parts to ``draw``, 1 draws long series, 2 spoils and 3 joins those."""
    rng = np.random.default_rng([seed, zlib.crc32(" ".join(source).encode())])
    if seed == 3:
        yield from _several_channels(*source, rng)
        return
    drawn = list(draw(*source, rng, is_long=seed > 0))
    if seed == 2:
        yield from ((spoil(rng, x), *truth) for x, *truth in drawn[::2] if x.ndim == 1)
        return
    for x, *truth in drawn:
        yield x, *truth
        length = int(log_uniform(rng, 200, 2000))
        may_wear = not seed and source[0] != "shaken" and x.shape[-1] > length
        if may_wear and rng.random() < WORN_SHARE:
            yield add_noise(x[..., :length], rng.uniform(0, 0.35), random_state=rng), *truth


def gather(source: tuple[str, str]) -> list[dict[str, Any]]:
    """A row of evidence for each series of a family, and for each sequence of its events."""
    rows = []
    with np.errstate(all="ignore"), threadpool_limits(1):
        for x, is_chaotic, exponent in chain(*(series_of(source, seed) for seed in range(4))):
            z = prepare_series(x, None, None)
            rows += [
                {
                    "family": " ".join(source),
                    "is_chaotic": is_chaotic,
                    "may_be_stable": source[1] in UNMEASURED,
                    "exponent": exponent * each.step,
                    "growth": each.growth,
                    "signs": each.signs,
                }
                for each in gather_evidence(z, make_plan(z, None, None, transverse=True))
                if each.growth
            ]
    return rows


def main() -> None:
    train(pd.DataFrame(list(chain(*gather_all(gather, SOURCES, __doc__)))))


if __name__ == "__main__":
    main()
