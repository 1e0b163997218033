"""Nonlinear noise reduction, as a function and as a step of a pipeline."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from tqdm.auto import tqdm

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer, check_length, check_positive, integer_or_auto
from sklchaos._core.descriptions.marks import runs_of
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos._core.forms import in_form_of
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats, Indices, as_channels, standardize
from sklchaos._core.storage.stored import CHANGED_SINCE_2
from sklchaos._core.windows import equal_parts
from sklchaos.measures._nonlinearity import surrogate_test
from sklchaos.measures._signal import excerpt, periodogram
from sklchaos.measures._state_space import (
    NO_NOISE,
    choose_projection,
    noise_level,
    project_locally,
)

MIN_LENGTH = 64
MAX_DIMENSION, MAX_NEIGHBORS = 513, 1000
# A long series is cleaned a stretch at a time, each with its own noise level.
# Stretches overlap by the longest window, because their ends are cleaned least.
STRETCH = 20_000
# Noise that is taken to be too strong costs signal. So it is judged in blocks of this length, and a
# new part begins where it differs by this factor from that of the last part's first few blocks.
NOISE_BLOCK, NOISE_JUMP, FIRST_BLOCKS = 500, 3.0, 9
# So short a block cannot tell less noise than this from the bends of its signal.
LEAST_NOISE = 0.01
# Choosing the settings takes longer than cleaning. So a stretch takes those of an earlier one whose
# noise, and whose steps over these lags, are the same within this share.
LAGS, ALIKE = (1, 2, 4, 8, 16, 32), 0.25
# To lose less than this share of its size does a random signal no harm that is worth a warning.
HARMLESS = 0.1
# Whether it is random is judged on so many samples. The top of a flat spectrum seems to slope, and
# a linear process to follow a rule, with these chances.
JUDGED, SLOPE_CHANCE, RULE_CHANCE = 4000, 0.01, 0.05


class Settings(NamedTuple):
    """None stands for "auto"."""

    dimension: int | None
    n_neighbors: int | None
    noise: float | None

    @property
    def length_needed(self) -> int:
        return max(MIN_LENGTH, 2 * ((self.dimension or 0) + (self.n_neighbors or 0)))


class Stretch(NamedTuple):
    channel: tuple[int, tuple[int, ...]]
    samples: Any  # with the margins
    target: Floats  # where its cleaned samples go
    margin: int


def reduce_noise(
    x: Any,
    *,
    dimension: int | str = "auto",
    n_neighbors: int | str = "auto",
    noise: float | str = "auto",
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Any:
    """Remove white measurement noise from a deterministic series, by local projection.

    Each window is compared with the most similar windows of the same channel, and loses the part
    that they do not share [Grassberger1993]_. Unlike a filter, this also removes the noise at
    the signal's own frequencies. Whatever follows no rule counts as noise, so test for chaos
    before this step and not after it. See :doc:`/guide/cleaning`.

    Parameters
    ----------
    x : array of shape (time,) or (channels, time), Recording, Series or DataFrame
        One recording of at least 64 samples. Each channel is cleaned alone.
    dimension : int or "auto", default="auto"
        The samples in a window, from 2 to 513. About one cycle of a flow is best.
    n_neighbors : int or "auto", default="auto"
        How many similar windows are compared, from 3 to 1,000.
    noise : float or "auto", default="auto"
        The standard deviation of the noise, as a share of that of ``x``.
    n_jobs : int, optional
        The number of joblib workers. It does not change the result.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    ndarray, Recording, Series or DataFrame
        The cleaned recording, in the shape and the units of ``x``.

    Examples
    --------
    >>> from sklchaos.datasets import add_noise, simulate
    >>> from sklchaos.preprocessing import reduce_noise
    >>> x = simulate("henon", 2000)[0]
    >>> noisy = add_noise(x, 0.1, random_state=0)
    >>> bool((reduce_noise(noisy) - x).std() < 0.5 * (noisy - x).std())
    True
    """
    settings, channels = _check_settings(dimension, n_neighbors, noise), as_channels(x, whole=True)
    check_length(channels.shape[1], settings.length_needed, "noise reduction")
    return in_form_of(x, _clean_all([channels], settings, n_jobs, verbose)[0])


@with_constructor
class NoiseReducer(SeriesTransformer):
    """Clean each channel of each recording by local projection, as :func:`reduce_noise` does.

    Nothing is learnt across recordings. Put it before the segmenter: the longer the series, the
    closer the neighbours.

    Parameters
    ----------
    dimension, n_neighbors, noise, n_jobs, verbose
        As for :func:`reduce_noise`. "auto" is settled for each channel of each recording.

    Examples
    --------
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.preprocessing import NoiseReducer
    >>> X = simulate("henon", 500, n_runs=2, noise=0.1, random_state=0)
    >>> NoiseReducer(dimension=5).fit_transform(X).shape
    (2, 2, 500)
    """

    dimension: int | str = "auto"
    _: KW_ONLY
    n_neighbors: int | str = "auto"
    noise: float | str = "auto"
    n_jobs: int | None = None
    verbose: bool = False

    def _learn(self, recordings: Batch, y: Any) -> None:
        _check_settings(self.dimension, self.n_neighbors, self.noise)

    def _transform(self, recordings: Batch) -> Any:
        settings = _check_settings(self.dimension, self.n_neighbors, self.noise)
        recordings.require_length(settings.length_needed, "noise reduction")
        recordings.require_room("Put this step before the segmenter, or pass fewer recordings.")
        return recordings.restore(_clean_all(recordings, settings, self.n_jobs, self.verbose))


CHANGED_SINCE_2["NoiseReducer"] = lambda state: "the noise that is left, by about a hundredth of it"


def _check_settings(dimension: Any, n_neighbors: Any, noise: Any) -> Settings:
    size, count = (
        integer_or_auto("dimension", dimension),
        integer_or_auto("n_neighbors", n_neighbors),
    )
    return Settings(
        size and check_integer("dimension", size, 2, MAX_DIMENSION),
        count and check_integer("n_neighbors", count, 3, MAX_NEIGHBORS),
        None if noise == "auto" else check_positive("noise", noise, below=1),
    )


def _clean_all(
    arrays: Iterable[Any], settings: Settings, n_jobs: int | None, verbose: bool
) -> list[Floats]:
    """Clean each array along its last axis, between any gaps. A very short stretch stays."""
    sources = [np.asarray(array) for array in arrays]
    results = [np.array(source, np.float64) for source in sources]
    stretches = [
        Stretch((number, row), source[row][padded], result[row][kept], kept.start - padded.start)
        for number, (source, result) in enumerate(zip(sources, results, strict=True))
        for row in np.ndindex(source.shape[:-1])
        for first, last in runs_of(np.isfinite(source[row]))
        for start, stop in first + _even_parts(source[row][first:last], settings)
        if stop - start >= settings.length_needed
        for kept, padded in _stretches(start, stop)
    ]
    samples = [stretch.samples for stretch in stretches]
    traits = list(parallel_map(partial(_traits, noise=settings.noise), samples, n_jobs))
    models = _first_alike(stretches, traits)
    firsts = sorted(set(models.values()))
    if not settings.noise and any(_is_random(samples[k], traits[k][0]) for k in firsts):
        warnings.warn(
            "Some series follow no rule that can be found, and their spectrum has no flat floor of "
            "white noise. What was taken for noise may be their own fast changes. If you know the "
            "noise level, give it as noise=. Otherwise leave them as they are, or use a filter.",
            stacklevel=3,
        )
    trials = ((samples[k], traits[k][0]) for k in firsts)
    choices = parallel_map(partial(_choose, settings=settings), trials, n_jobs)
    chosen = dict(zip(firsts, choices, strict=True))
    tasks = ((samples[k], traits[k][0], *chosen[model]) for k, model in models.items())
    cleaned = parallel_map(_clean, tasks, n_jobs)
    progress = tqdm(cleaned, total=len(models), unit="stretch", disable=not verbose)
    for (_, _, target, margin), values in zip(
        (stretches[k] for k in models), progress, strict=True
    ):
        target[:] = values[margin : margin + len(target)]
    return results


def _even_parts(samples: Any, settings: Settings) -> Indices:
    """The starts and stops of the parts in which the noise is about equally strong."""
    blocks = equal_parts(len(samples), NOISE_BLOCK)
    if settings.noise or len(blocks) < 2:
        return np.array([[0, len(samples)]])
    edges, levels = [0], list[float]()
    for start, stop in blocks:
        x = np.array(samples[start:stop], np.float64)
        z = standardize(x)
        level = max(noise_level(z, roughly=True), LEAST_NOISE) * np.ptp(x) / (np.ptp(z) or 1)
        usual = np.median(levels[:FIRST_BLOCKS] or level)
        has_room = min(start - edges[-1], len(samples) - start) >= settings.length_needed
        if has_room and max(level, usual) > NOISE_JUMP * min(level, usual):
            edges, levels = [*edges, start], []
        levels.append(level)
    return np.column_stack([edges, [*edges[1:], len(samples)]])


def _stretches(first: int, last: int) -> Iterator[tuple[slice, slice]]:
    """Equal stretches, each also with its margins."""
    for start, stop in first + equal_parts(last - first, STRETCH):
        padded = slice(max(first, start - MAX_DIMENSION), min(last, stop + MAX_DIMENSION))
        yield slice(start, stop), padded


def _traits(samples: Any, noise: float | None) -> Floats:
    """What the best settings depend on: the noise level, the length and the sizes of the steps."""
    z = standardize(np.array(samples, dtype=np.float64))
    level = (noise or noise_level(z)) if z.any() else 0.0
    return np.array([level, len(z), *(np.std(z[lag:] - z[:-lag]) for lag in LAGS)])


def _first_alike(stretches: list[Stretch], traits: list[Floats]) -> dict[int, int]:
    """For each stretch that has noise, the first one of its channel that is like it."""
    models, firsts = {}, defaultdict[Any, list[int]](list)
    for k, own in enumerate(traits):
        if own[0] > 2 * NO_NOISE:
            earlier = firsts[stretches[k].channel]
            alike = (j for j in earlier if np.allclose(own, traits[j], rtol=ALIKE, atol=0))
            models[k] = next(alike, k)
            if models[k] == k:
                earlier.append(k)
    return models


def _is_random(samples: Any, noise: float) -> bool:
    """Whether neither a floor in the spectrum nor a rule sets the noise apart from the signal."""
    from scipy import signal, stats

    if noise < HARMLESS:
        return False
    z = standardize(np.array(excerpt(samples, JUDGED), dtype=np.float64))
    # A short taper keeps the frequencies independent.
    top = periodogram(z, signal.get_window(("tukey", 0.1), len(z)))[len(z) // 4 :]
    if not stats.spearmanr(np.arange(len(top)), top).pvalue < SLOPE_CHANCE:
        return False
    return surrogate_test(z, n_surrogates=round(1 / RULE_CHANCE) - 1).pvalue > RULE_CHANCE


def _choose(trial: tuple[Any, float], settings: Settings) -> tuple[int, int]:
    z = standardize(np.array(trial[0], dtype=np.float64))
    return choose_projection(z, trial[1], settings.dimension, settings.n_neighbors)


def _clean(task: tuple[Any, float, int, int]) -> Floats:
    """Takes the samples, their noise level, the dimension and the number of neighbours."""
    x = np.array(task[0], dtype=np.float64)
    z = standardize(x)
    return x + (project_locally(z, *task[1:]) - z) * (np.ptp(x) / np.ptp(z))
