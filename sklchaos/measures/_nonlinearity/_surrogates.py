"""Surrogates: random series that keep chosen properties of a given one."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, optimize

from sklchaos._core.checks import check_choice, check_integer, check_length
from sklchaos._core.jit import kernel
from sklchaos._core.series import Floats, Indices, as_series, delay_vectors
from sklchaos.measures._signal import spread_indices, standardize_on_grid
from sklchaos.measures._state_space import (
    Forecaster,
    nearest_neighbors,
)

MAX_SURROGATE_LENGTH = 1_000_000
MAX_VALUES = 250_000_000
# IAAFT stops once an iteration takes less than this share off the error of the spectrum.
MIN_PROGRESS = 0.02
# A pseudo-periodic walk chooses among this many nearest states; the others have no weight left.
N_CANDIDATES = 32
# Its noise radius is tuned on this many states.
RADIUS_STATES = 500
# Matching the ends compares this many samples, and costs at most this share of the series.
MATCHED_SAMPLES = 5
MAX_TRIM = 0.15


def surrogates(
    x: ArrayLike, n_surrogates: int = 1, *, method: str = "iaaft", random_state: Any = None
) -> Floats:
    """Draw random series that resemble ``x`` as far as a null hypothesis says they should.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series, of at most a million samples.
    n_surrogates : int, default=1
        How many to draw. Together they may hold 250 million samples.
    method : {"iaaft", "fourier", "shuffle", "pseudo_periodic"}, default="iaaft"
        What is kept. ``"shuffle"``: the values. ``"fourier"``: the power spectrum. ``"iaaft"``:
        the values, and the spectrum closely [Schreiber2000]_. ``"pseudo_periodic"``: the shape of
        the cycles, but not the way one cycle follows from another [Small2001]_.
    random_state : int, numpy.random.Generator or None, default=None
        Seed. With None, each call gives other surrogates.

    Returns
    -------
    ndarray of shape (n_surrogates, time)
        The surrogates, in the units of ``x``.

    See Also
    --------
    surrogate_test : Compare a statistic of ``x`` with that of its surrogates.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import surrogates
    >>> x = np.sin(np.arange(500) / 10) ** 3
    >>> copies = surrogates(x, 19, random_state=0)
    >>> copies.shape
    (19, 500)
    >>> np.array_equal(np.sort(copies[0]), np.sort(x))
    True
    """
    series = as_series(x, whole=True)
    check_request(len(series), n_surrogates, method)
    drawn = draw_surrogates(series, n_surrogates, method, random_state)
    return np.fromiter(drawn, np.dtype((np.float64, len(series))), n_surrogates)


def check_request(length: int, count: int, method: str) -> None:
    """Refuse an unknown method, or more work than the limits allow."""
    check_choice("method", method, METHODS)
    check_length(length, 4, "surrogates")
    if check_integer("n_surrogates", count) * length > MAX_VALUES or length > MAX_SURROGATE_LENGTH:
        raise ValueError(
            f"Surrogates may have {MAX_SURROGATE_LENGTH:,} samples each and {MAX_VALUES:,} in all, "
            f"got {count:,} of {length:,}. Use a part of the series, or lower n_surrogates."
        )


def draw_surrogates(x: Floats, count: int, method: str, random_state: Any) -> Iterator[Floats]:
    """Yield the surrogates one at a time."""
    return islice(METHODS[method](x, np.random.default_rng(random_state)), count)


def matching_ends(z: Floats) -> slice:
    """The stretch that is followed by what is most like its own start, among quick FFT lengths."""
    longest = len(z) - MATCHED_SAMPLES
    length = fft.next_fast_len(math.ceil((1 - MAX_TRIM) * len(z)))
    best, stretch = math.inf, slice(None)
    while length <= longest:
        mismatch = np.convolve((z[length:] - z[:-length]) ** 2, np.ones(MATCHED_SAMPLES), "valid")
        start = int(mismatch.argmin())
        if mismatch[start] <= best:
            best, stretch = mismatch[start], slice(start, start + length)
        length = fft.next_fast_len(length + 1)
    return stretch


def _shuffle(x: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    while True:
        yield rng.permutation(x)


def rotate_phases(x: Floats, cycles: Floats) -> Floats:
    """Advance each nonzero frequency along the last axis by its ``time // 2`` shares of a cycle.

    Uniform ``cycles`` give a Fourier surrogate. All channels get the same, which keeps their
    cross-spectra.
    """
    level = x[..., :1]  # exact zeros for a flat series, and no huge offset
    spectrum, phasors = fft.rfft(x - level), np.exp(2j * np.pi * cycles)
    if x.shape[-1] % 2 == 0:  # the Nyquist term is real, so only its sign is free
        phasors[-1] = np.copysign(1, phasors[-1].real)
    spectrum[..., 1:] *= phasors
    return fft.irfft(spectrum, x.shape[-1]) + level


def _fourier(x: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    while True:
        yield rotate_phases(x, rng.random(len(x) // 2 + 1)[1:])


def _iaaft(x: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """Impose the spectrum and the values in turn, ending on the values."""
    z = standardize_on_grid(x)
    amplitudes, levels, values = np.abs(fft.rfft(z)), np.sort(z), np.sort(x)
    while True:
        order, trial, error = rng.permutation(len(x)), np.empty(len(x)), np.inf
        while True:
            trial[order] = levels
            spectrum = fft.rfft(trial)
            moduli = np.abs(spectrum)
            previous, error = error, float(np.linalg.norm(moduli - amplitudes))
            if error >= (1 - MIN_PROGRESS) * previous:
                break
            spectrum *= amplitudes / np.maximum(moduli, 1e-100)
            order = fft.irfft(spectrum, len(x)).argsort()
        trial[order] = values
        yield trial


def _pseudo_periodic(x: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """Walk on the attractor, following neighbours drawn by ``exp(-distance / radius)``."""
    z = standardize_on_grid(x)
    settings = Forecaster.choose(z)
    states = delay_vectors(z[None], settings.dimension, settings.delay)
    n_states = states.shape[1]
    neighbors, distances = nearest_neighbors(states, min(N_CANDIDATES, n_states), theiler=0)
    distances[neighbors == n_states - 1] = np.inf  # the last state has no successor
    distances -= distances.min(axis=1, keepdims=True)
    radius = _noise_radius(distances[spread_indices(n_states, RADIUS_STATES)])
    weights = np.exp(-distances / radius).cumsum(axis=1)
    while True:
        yield x[follow_neighbors(neighbors, weights, rng.integers(n_states), rng.random(len(x)))]


def _noise_radius(distances: Floats) -> float:
    """The radius at which every other step is a jump, which gives the most short true segments."""

    def excess_of_stays(log_radius: float) -> float:
        return np.mean(1 / np.exp(-distances / np.exp(log_radius)).sum(axis=1)) - 0.5

    smallest, largest = -20.0, 10.0
    if excess_of_stays(smallest) <= 0:  # states repeat exactly, so the walk jumps at any radius
        return np.exp(smallest)
    return np.exp(optimize.brentq(excess_of_stays, smallest, largest, xtol=1e-3))


@kernel
def follow_neighbors(neighbors: Indices, weights: Floats, state: int, uniforms: Floats) -> Indices:
    """Step to the successor of a neighbour, drawn by the state's row of cumulative ``weights``."""
    path = np.empty(len(uniforms), np.intp)
    for time in range(len(uniforms)):
        path[time] = state
        choice, level = 0, uniforms[time] * weights[state, -1]
        while weights[state, choice] <= level:
            choice += 1
        state = neighbors[state, choice] + 1
    return path


METHODS: dict[str, Callable[[Floats, np.random.Generator], Iterator[Floats]]] = {
    "iaaft": _iaaft,
    "fourier": _fourier,
    "shuffle": _shuffle,
    "pseudo_periodic": _pseudo_periodic,
}
