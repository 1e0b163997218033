"""Beats, knocks and tones whose timing is random: regular within a cycle, but not across cycles."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.ndimage import map_coordinates

from examples.training.corpus.draws import smooth_noise
from sklchaos._core.series import Floats, standardize
from sklchaos.datasets import catalogue, simulate
from sklchaos.datasets._simulation import log_uniform
from sklchaos.datasets._simulation._signals import modulated_waveform, random_wave, tones, torus

Shape = Callable[[Floats], Floats]

# A signal that will be resampled is made this many times as finely.
FINER = 3


def _intervals(rng: Generator, count: int) -> Floats:
    """Intervals of mean 1 that scatter by 7% or more: independent, correlated, or with a swing."""
    memory = rng.choice([1, log_uniform(rng, 2, 30)])
    wander = smooth_noise(rng, count, memory, order=rng.integers(1, 3))
    wander += rng.choice([0, 0, 1]) * np.sin(2 * np.pi * np.arange(count) / rng.uniform(3, 8))
    return np.exp(log_uniform(rng, 0.07, 0.35) * standardize(wander))


def _bumps(rng: Generator, cycle: float, narrowest: float, widest: float) -> Shape:
    """A random shape of two to five bumps, as a function of the time since the event in cycles."""
    count = rng.integers(2, 6)
    places, heights = rng.uniform(-0.25, 0.35, (count, 1)), rng.normal(size=count)
    widths = log_uniform(rng, narrowest, widest, (count, 1)) + 0.5 / cycle
    return lambda age: heights @ np.exp(-0.5 * ((age - places) / widths) ** 2)


def superpose(n: int, cycle: float, times: Floats, shape: Shape, sizes: ArrayLike = 1.0) -> Floats:
    """The sum of one ``shape`` at each of ``times``, in cycles. Only the nearest six reach."""
    t, sizes = np.arange(n) / cycle, np.broadcast_to(sizes, len(times))
    nearest = np.searchsorted(times, t) + np.arange(-4, 2)[:, None]
    return sum(shape(t - times[each]) * sizes[each] for each in nearest.clip(0, len(times) - 1))


def _times(intervals: Floats) -> Floats:
    """Event times that begin a few events before the series does."""
    return np.cumsum(intervals) - intervals[:5].sum() - 0.3


def _count(n: int, cycle: float) -> int:
    return int(2 * n / cycle) + 30


def spiky_beats(rng: Generator, n: int, cycle: float) -> Floats:
    """One shape with sharp parts, as in an ECG."""
    cycle = max(cycle, 8)
    times = _times(_intervals(rng, _count(n, cycle)))
    sizes = np.exp(rng.choice([0, 0.05, 0.2]) * rng.normal(size=len(times)))
    return superpose(n, cycle, times, _bumps(rng, cycle, 0.008, 0.08), sizes)


def round_beats(rng: Generator, n: int, cycle: float) -> Floats:
    """Broad pulses that overlap, as in blood flow or gait; a pause may swell the next."""
    cycle = max(cycle, 6)
    intervals = _intervals(rng, _count(n, cycle))
    sizes = intervals ** rng.choice([0, 0.5, 1]) * np.exp(
        rng.choice([0, 0.1]) * smooth_noise(rng, len(intervals), log_uniform(rng, 1, 10))
    )
    return superpose(n, cycle, _times(intervals), _bumps(rng, cycle, 0.05, 0.25), sizes)


def mixed_beats(rng: Generator, n: int, cycle: float) -> Floats:
    """A steady rhythm in which random beats are early, missing or of another shape."""
    cycle = max(cycle, 8)
    count = _count(n, cycle)
    times = _times(np.exp(log_uniform(rng, 0.005, 0.06) * rng.normal(size=count)))
    odd = rng.random(count) < max(rng.uniform(0.05, 0.35), 4 * cycle / n)
    times = np.sort(times - odd * rng.choice([0, rng.uniform(0.15, 0.4)]))
    usual, other = (_bumps(rng, cycle, 0.01, rng.choice([0.06, 0.15])) for _ in range(2))
    size = rng.choice([0, 1, 1, 1]) * rng.uniform(0.5, 1.5)
    return superpose(n, cycle, times, usual, ~odd) + superpose(n, cycle, times, other, size * odd)


def knocks(rng: Generator, n: int, cycle: float) -> Floats:
    """A resonance that is struck at random times."""
    swings = log_uniform(rng, 2, 15)
    cycle = max(cycle, 3 * swings)
    times, decay = _times(_intervals(rng, _count(n, cycle))), rng.uniform(3, 12)
    sizes = np.exp(rng.choice([0, 0.1, 0.4]) * rng.normal(size=len(times)))

    def ringing(age: Floats) -> Floats:
        age = age.clip(0)
        return np.exp(-decay * age) * np.sin(2 * np.pi * swings * age)

    return superpose(n, cycle, times, ringing, sizes)


def late_pulses(rng: Generator, n: int, cycle: float) -> Floats:
    """Pulses that each miss the tick of a perfect clock by a random time."""
    cycle = max(cycle, 6)
    count, width = _count(n, cycle), log_uniform(rng, 0.03, 0.2) + 0.5 / cycle
    times = np.sort(np.arange(count) - 5 + log_uniform(rng, 0.06, 0.25) * rng.normal(size=count))
    return superpose(n, cycle, times, lambda age: 1 / np.cosh(age / width) ** 2)


def wandering_pitch(rng: Generator, n: int, cycle: float) -> Floats:
    """A tone or waveform whose frequency, and perhaps its size, follows smooth noise."""
    memory, order = min(n / 12, cycle * log_uniform(rng, 1, 25)), rng.choice([1, 2, 4, 8])
    speed, swell = (smooth_noise(rng, n, memory, order) for _ in range(2))
    phase = 2 * np.pi / cycle * np.cumsum(np.exp(log_uniform(rng, 0.06, 0.3) * speed))
    x = np.sin(phase) if rng.random() < 0.5 else random_wave(rng, phase)
    return x * np.exp(rng.choice([0, 0, 0.3]) * rng.random() * (swell + rng.normal() * speed))


def wandering_chord(rng: Generator, n: int, cycle: float) -> Floats:
    """Two tones, each of a pitch that wanders by itself."""
    periods = cycle * np.array([1, rng.uniform(1.3, 4)])
    speeds = [smooth_noise(rng, n, min(n / 12, 8 * period), order=4) for period in periods]
    phases = np.cumsum(np.exp(rng.uniform(0.06, 0.2) * np.array(speeds)), axis=1)
    return [1, rng.uniform(0.2, 1)] @ np.sin(2 * np.pi * phases / periods[:, None])


def wandering_tones(rng: Generator, n: int, cycle: float) -> Floats:
    """Two to four oscillators that know nothing of each other. One may keep its pitch."""
    periods = cycle * np.r_[1, 1 + log_uniform(rng, 0.2, 6, rng.choice([1, 1, 1, 2, 3]))]
    parts = [standardize(wandering_pitch(rng, n, min(period, n / 6))) for period in periods]
    if rng.random() < 0.2:
        parts[rng.integers(2)] = np.sin(2 * np.pi * np.arange(n) / rng.choice(periods))
    weights = log_uniform(rng, 0.25, 1, len(parts))
    return weights @ parts + rng.choice([0, 0, 0.5]) * weights[0] * parts[0] * parts[1]


def wandering_torus(rng: Generator, n: int, cycle: float) -> Floats:
    """A quasi-periodic signal, played back at a speed that wanders."""
    speed = smooth_noise(rng, n, min(n / 12, cycle * log_uniform(rng, 2, 30)), rng.integers(1, 6))
    times = FINER * np.cumsum(np.exp(log_uniform(rng, 0.07, 0.25) * speed))
    make = rng.choice(np.array([tones, torus, modulated_waveform]))
    return map_coordinates(make(rng, int(times[-1]) + 2, FINER * cycle), [times], mode="nearest")


def gearbox(rng: Generator, n: int, cycle: float) -> Floats:
    """A shaft of wandering speed, the meshing of its gear, and a second shaft on a belt."""
    speed = smooth_noise(rng, n, min(n / 12, cycle * log_uniform(rng, 4, 40)), order=3)
    mesh = 2 * np.pi / cycle * np.cumsum(1 + rng.uniform(0.06, 0.2) * speed)
    shaft, belt = mesh / rng.integers(3, 8), mesh / rng.uniform(1.5, 5)
    swell = 1 + rng.uniform(0.1, 0.6) * np.sin(shaft)
    return swell * np.sin(mesh) + rng.uniform(0, 0.7, 2) @ np.sin([shaft + 1, belt])


def bowed_string(rng: Generator, n: int, cycle: float) -> Floats:
    """A rounded sawtooth with vibrato, whose depth and rate wander, as does its pitch."""
    pitch, depth, rate = (smooth_noise(rng, n, min(n / 12, 15 * cycle), 2) for _ in range(3))
    vibrato = np.sin(np.cumsum(2 * np.pi / (cycle * rng.uniform(4, 10)) * np.exp(0.2 * rate)))
    speed = np.exp(rng.uniform(0.06, 0.15) * pitch + 0.06 * (1 + 0.4 * depth) * vibrato)
    orders = np.arange(1, 5)
    return orders**-1.3 @ np.sin(np.outer(orders, 2 * np.pi / cycle * np.cumsum(speed)))


def limping_steps(rng: Generator, n: int, cycle: float) -> Floats:
    """Steps with two humps at random times, the left ones unlike the right."""
    cycle = max(cycle, 10)
    left = np.arange(_count(n, cycle)) % 2
    times = _times(_intervals(rng, len(left)) * (1 + rng.uniform(0, 0.2) * left))
    sizes = (1 - rng.uniform(0, 0.4) * left) * rng.normal(1, 0.04, len(left))
    width, push = rng.uniform(0.06, 0.12), rng.uniform(0.5, 1)
    return superpose(
        n, cycle, times, lambda age: _bell(age, width) + push * _bell(age - 0.3, width), sizes
    )


def refractory_spikes(rng: Generator, n: int, cycle: float) -> Floats:
    """Spikes with an undershoot after a dead time and a random wait; early ones are smaller."""
    cycle, dead = max(cycle, 15), rng.uniform(0.3, 0.8)
    intervals = dead + rng.exponential(1 - dead, _count(n, cycle))
    sizes, width = 1 - rng.uniform(0, 0.8) * np.exp(-2 * intervals), 0.02 + 0.7 / cycle

    def spike(age: Floats) -> Floats:
        return _bell(age, width) - 0.35 * _bell(age - 4 * width, 2.5 * width)

    return superpose(n, cycle, _times(intervals), spike, sizes)


def _living(
    rng: Generator, n: int, cycle: float, jitter: float, widths: Floats, odd_shapes: int = 0
) -> Floats:
    """Waves that vary from beat to beat and with breathing, on a wandering baseline.

    Beats of the ``odd_shapes`` come early and at random, alone or in runs, and are broader.
    """
    count = _count(n, cycle)
    breath = np.sin(np.cumsum(2 * np.pi / rng.uniform(2.5, 7) * rng.normal(1, 0.2, count)))
    wander = smooth_noise(rng, count, log_uniform(rng, 1, 30), order=1) + rng.random() * 2 * breath
    times, kinds = _times(np.exp(jitter * standardize(wander))), np.zeros(count)
    if odd_shapes:
        is_odd = smooth_noise(rng, count, rng.choice([1, 1, 6])) > rng.uniform(0, 1)
        kinds = is_odd * rng.integers(1, odd_shapes + 1, count)
        times = np.sort(times - is_odd * rng.uniform(0.1, 0.4))
    scatter, x = log_uniform(rng, 0.01, 0.12), np.zeros(n)
    for kind in range(odd_shapes + 1):
        own = widths * (rng.uniform(1, 3) if kind else 1)
        # Sharp waves crowd around the beat, and broad ones lie before and after it.
        places = np.where(widths < 0.025, 0.04, 0.35) * rng.uniform(-1, 1, len(widths))
        heights = rng.normal(size=len(widths)) * (widths.min() / widths) ** rng.uniform(0, 0.8)
        for place, width, height in zip(places, own + 0.4 / cycle, heights, strict=True):
            sizes = height * (1 + scatter * (rng.normal(size=count) + rng.normal() * breath))
            wave = partial(_bell, width=width)
            x += superpose(n, cycle, times + place, wave, sizes * (kinds == kind))
    baseline = smooth_noise(rng, n, cycle * log_uniform(rng, 1.5, 20), rng.integers(1, 4))
    return standardize(x) + log_uniform(rng, 0.03, 0.6 if jitter < 0.05 else 1) * baseline


def _bell(age: Floats, width: float) -> Floats:
    return np.exp(-0.5 * (age / width) ** 2)


def _heart(rng: Generator, n: int, cycle: float, jitter: float, odd_shapes: int = 0) -> Floats:
    widths = np.r_[log_uniform(rng, 0.007, 0.025, 3), log_uniform(rng, 0.03, 0.1, 3)]
    # Such signals are recorded finely, so the cycle is lengthened as far as some beats still fit.
    cycle = max(cycle, min(log_uniform(rng, 30, 400), n / (12 if odd_shapes else 6)))
    return _living(rng, n, cycle, jitter, widths, odd_shapes)


def steady_heart(rng: Generator, n: int, cycle: float) -> Floats:
    return _heart(rng, n, cycle, log_uniform(rng, 0.005, 0.045))


def unsteady_heart(rng: Generator, n: int, cycle: float) -> Floats:
    return _heart(rng, n, cycle, log_uniform(rng, 0.055, 0.25))


def ectopic_heart(rng: Generator, n: int, cycle: float) -> Floats:
    return _heart(rng, n, cycle, log_uniform(rng, 0.02, 0.2), rng.choice([1, 1, 2]))


def steady_steps(rng: Generator, n: int, cycle: float) -> Floats:
    widths = log_uniform(rng, 0.04, 0.2, rng.integers(2, 6))
    return _living(rng, n, max(cycle, 12), log_uniform(rng, 0.01, 0.045), widths)


def unsteady_steps(rng: Generator, n: int, cycle: float) -> Floats:
    widths = log_uniform(rng, 0.04, 0.2, rng.integers(2, 6))
    return _living(rng, n, max(cycle, 12), log_uniform(rng, 0.055, 0.2), widths)


STEADY_TRAINS = (steady_heart, steady_steps)
PULSE_TRAINS = (
    spiky_beats, round_beats, mixed_beats, knocks, late_pulses, wandering_pitch, wandering_chord,
    wandering_tones, wandering_torus, gearbox, bowed_string, limping_steps, refractory_spikes,
    unsteady_heart, ectopic_heart, unsteady_steps,
)  # fmt: skip


def chaotically_timed(
    system: str, rng: Generator, count: int = 12, events: int = 260, shuffled: bool = False
) -> Iterator[tuple[Floats, float]]:
    """Pulses whose intervals or sizes follow a map, each with its exponent per sample.

    If they are ``shuffled``, they differ from those in their order alone, and have no exponent.
    """
    for run in range(count):
        orbit = simulate(system, events, random_state=rng)[0]
        orbit = rng.permutation(orbit) if shuffled else orbit
        varied = 1 + rng.uniform(0.08, 0.2) * (orbit - orbit.mean()) / orbit.std()
        intervals, sizes = (varied, 1.0) if run % 3 else (np.ones(events), varied)
        cycle, width = rng.uniform(25, 80), rng.uniform(0.04, 0.15)

        def pulse(age: Floats, width: float = width) -> Floats:
            return np.exp(-((age / width) ** 2)) + 0.3 * np.exp(-(((age - 0.25) / 0.1) ** 2))

        times = intervals.cumsum() - 6  # the train begins before the series, and outlasts it
        x = superpose(int(cycle * (times[-1] - 3)), cycle, times, pulse, sizes)
        yield x, np.nan if shuffled else (catalogue()[system].exponent or 0) / cycle
