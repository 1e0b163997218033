"""From the families to training series: lengths, sampling, surrogates and unanswerable cases."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.ndimage import map_coordinates

from examples.training.corpus.dynamics import LATENT
from examples.training.corpus.families import FAMILIES
from examples.training.corpus.instrument import REGULAR, record
from sklchaos._core.series import Floats, is_flat, standardize
from sklchaos.datasets._simulation import log_uniform
from sklchaos.diagnosis._features import MIN_LENGTH, PIECE_LENGTH
from sklchaos.measures import surrogates
from sklchaos.measures._signal import periodogram

Labelled = tuple[Floats, str]

# The families that supply the other part of a series that changes regime.
PARTNERS = ("waveform", "pattern", "tones", "independent", "resonant", "short_filter")


def draw_sampling(rng: Generator, lengths: Floats, min_cycles: float, fewest: float = 3) -> Floats:
    """Samples a cycle, log-uniform up to 300 as far as the length allows."""
    return log_uniform(rng, fewest, np.clip(lengths / min_cycles, fewest, 300))


def clean_series(family: str, rng: Generator, lengths: Floats, samplings: Floats) -> list[Labelled]:
    """The family's labelled series, standardised, without those that overflowed or are flat."""
    with np.errstate(all="ignore"):
        drawn = list(FAMILIES[family](rng, lengths, samplings))
    return [(standardize(x), name) for x, name in drawn if np.isfinite(x).all() and not is_flat(x)]


def training_series(family: str, count: int, rng: Generator) -> Iterator[tuple[Floats, str, float]]:
    """Yield about ``count`` series as an instrument would record them, with label and noise."""
    short, long = (
        log_uniform(rng, MIN_LENGTH, 700, count),
        log_uniform(rng, 700, PIECE_LENGTH, count),
    )
    lengths = np.where(rng.random(count) < 0.22, short, long).astype(int)
    samplings = draw_sampling(rng, lengths, log_uniform(rng, 4, 50, count), fewest=2.2)
    series = [each for each in clean_series(family, rng, lengths, samplings) if each[1] != LATENT]
    for x, label in series:
        if label not in ("transient", "changing") and len(x) > 300 and rng.random() < 0.06:
            for _ in range(rng.choice([1, 1, 1, 2])):
                x, label = _change_regime(rng, (x, label), series[rng.integers(len(series))])
        elif label == "chaotic" and rng.random() < 0.1 and _is_broadband(x):
            x, label = _surrogate(rng, x), "stochastic"
        elif label in ("chaotic", *REGULAR) and rng.random() < 0.08 and np.diff(x).std() < 0.5:
            x, label = _few_cycles(rng, x), "brief"
        x, noise = record(rng, x, label)
        if not is_flat(x):
            yield x, label, noise


def _is_broadband(x: Floats) -> bool:
    """Whether random phases make noise of ``x``; a few sharp lines would stay a regular signal."""
    power = np.sort(periodogram(x))
    return bool(power[-6:].sum() < 0.6 * power.sum())


def _surrogate(rng: Generator, x: Floats) -> Floats:
    """Noise with the spectrum of ``x``, and mostly with its values too."""
    method = "fourier" if rng.random() < 0.25 else "iaaft"
    return standardize(surrogates(x, method=method, random_state=rng)[0])


def _few_cycles(rng: Generator, x: Floats) -> Floats:
    """One to three cycles of ``x``, stretched to its whole length."""
    span = min(len(x) / 2, log_uniform(rng, 0.8, 3) * 2 * np.pi / np.diff(x).std())
    return standardize(map_coordinates(x, [len(x) / 4 + np.linspace(0, span, len(x))], order=5))


def _change_regime(rng: Generator, first: Labelled, sibling: Labelled) -> Labelled:
    """Replace an end or a middle part by a signal of another kind, or of another amplitude."""
    (x, label), (other, other_label) = first, sibling
    if other_label == label or len(other) < len(x):
        lengths, partner = np.array([len(x)]), PARTNERS[rng.integers(len(PARTNERS))]
        other, other_label = next(FAMILIES[partner](rng, lengths, draw_sampling(rng, lengths, 30)))
    other = standardize(other[: len(x)]) * log_uniform(rng, 0.5, 1.5)
    if other_label == label or {label, other_label} == set(REGULAR) or rng.random() < 0.1:
        other = x * rng.choice([0, 1, 1, 1]) * log_uniform(rng, 0.1, 0.4)
    width = rng.uniform(0.2, 0.8)
    start = rng.choice([0, rng.random()], p=[0.6, 0.4]) * (1 - width)
    inside = np.abs(np.arange(len(x)) / len(x) - start - width / 2) <= width / 2
    joined = np.where(inside ^ (rng.random() < 0.5), x, other + rng.choice([0, 0.5]))
    return standardize(joined), "changing"
