"""What every measure does first: check the series, normalise it and embed it."""

import warnings
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from sklchaos._core.checks import check_integer, check_length, check_positive
from sklchaos._core.descriptions.description import DescriptionWarning, same_rate
from sklchaos._core.descriptions.marks import clean_runs, longest, with_gaps
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.sources import (
    as_recording,
    as_samples,
    describe,
    is_described,
    is_from_mne,
    unpack,
)
from sklchaos._core.descriptions.time_index import on_grid, with_time_index
from sklchaos._core.jit import also_in_kernels

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

MAX_DIMENSION = 100
# A spread below this share of the magnitude is rounding residue, not signal.
FLAT_SPREAD = 8 * float(np.finfo(np.float64).eps)
WAYS_ROUND_GAPS = (
    "Absent times and marked spans are gaps too. Fill the gaps with fill_gaps, or keep the "
    'windows without any with Segmenter(window, gaps="skip").'
)


def as_channels(x: Any, whole: bool = False) -> Floats:
    """Return ``x`` as finite, contiguous float64 of shape ``(channels, time)``.

    The result may share memory with ``x``: never write to it. A DataFrame is ``(time, channels)``.
    Of a recording with marked spans it is the longest clean stretch. A caller whose result holds
    times or samples needs the ``whole``, and then such a recording is refused.
    """
    if type(x) is not np.ndarray or x.dtype != np.float64:
        x = _as_floats(x, whole)
    values = channels_first(x, "give many recordings to a feature transformer")
    check_length(values.shape[1], 1, "any measure")
    if np.count_nonzero(np.isfinite(values)) < values.size:
        finite = np.isfinite(values).all(axis=0)
        raise ValueError(
            f"The series holds NaN or infinity at {np.sum(~finite)} sample(s), first at index "
            f"{np.argmin(finite)}. {WAYS_ROUND_GAPS}"
        )
    # One memory layout for all input, so that each kernel compiles once.
    return values if values.flags.carray else values.copy()


def channels_first(x: Any, way_out: str = "time is the last axis") -> Any:
    """One series, one column of samples or ``(channels, time)``, as the last."""
    values = x if x.ndim > 1 else x.reshape(1, -1)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values.T
    if values.ndim != 2 or values.shape[0] > max(values.shape[1], 1):
        raise ValueError(
            f"Expected one series, or an array of shape (channels, time), got shape {values.shape}."
            f" Transpose a (time, channels) array; {way_out}."
        )
    return values


def _as_floats(x: Any, whole: bool) -> Floats:
    values, _ = unpack(x := sole_recording(x))
    if isinstance(x, Recording) and x.is_marked:
        values = _clean_part(x, values, whole)
    values = np.asarray(as_samples(values))
    if np.iscomplexobj(values):
        raise ValueError("The series is complex. Pass its modulus or its real part.")
    return np.asarray(values, dtype=np.float64)


def _clean_part(x: Recording, values: Any, whole: bool) -> Any:
    channels = [c for c, name in enumerate(x.channel_names) if name not in x.bad_channels]
    start, stop = longest(clean_runs(values))
    if start == stop:
        raise ValueError("All of the recording is marked bad, so there is nothing to measure.")
    if stop - start < values.shape[1]:
        if whole:
            raise ValueError(f"This needs all samples, and some are marked bad. {WAYS_ROUND_GAPS}")
        warnings.warn(
            f"The recording has spans that are marked bad, so only its longest clean stretch is "
            f"measured: samples {start:,} to {stop:,} of {values.shape[1]:,}. A feature "
            "transformer uses the other stretches too.",
            DescriptionWarning,
            stacklevel=5,
        )
    return values[:, start:stop][channels]


def sole_recording(x: Any) -> Any:
    """The Recording in a list of one, as a step returns it."""
    return as_recording(x[0] if isinstance(x, list) and len(x) == 1 and is_described(x[0]) else x)


def as_series(x: ArrayLike, whole: bool = False) -> Floats:
    """Return ``x`` as one finite, contiguous float64 series. Never write to the result."""
    channels = as_channels(x, whole)
    if len(channels) != 1:
        raise ValueError(
            f"This measure takes one channel, got {len(channels)}. Pass one channel at a time."
        )
    return channels[0]


def one_recording(x: Any) -> Recording:
    """Any one recording as a Recording, with its gaps as NaN. Samples on disk stay there."""
    x = sole_recording(x)
    if isinstance(x, Recording):
        return with_gaps(x)
    values, known = unpack(x)
    if np.ma.is_masked(values) or getattr(values, "dtype", np.dtype(object)).kind not in "fiu":
        values = _as_floats(values, whole=True)
    values = values if known.channel_names else channels_first(values)
    return Recording(values, known.dt, known.channel_names, units=known.units)


def dt_of(x: Any, dt: float | None) -> float:
    """The time between samples: the given ``dt``, or else what ``x`` states, or else 1."""
    stated = None
    if is_from_mne(x):
        stated = 1 / x.info["sfreq"]
    elif isinstance(x := sole_recording(x), Recording):
        stated = describe(x).dt
    elif (timed := with_time_index(x)) is not None:
        stated = on_grid(timed).dt
    return agreed_dt(dt, stated) or 1.0


def agreed_dt(dt: float | None, stated: float | None) -> float | None:
    """The parameter ``dt`` or the one that the recordings state, which must not differ."""
    if dt is None:
        return stated
    dt = check_positive("dt", dt)
    if stated is not None and not same_rate(dt, stated):
        raise ValueError(
            f"dt={dt:g} was given, but the recordings state dt={stated:g}. Leave dt out to use "
            "theirs, in seconds, or correct it where they are read. For another unit of time, "
            "pass the bare samples."
        )
    return dt


def is_flat(x: Floats) -> Any:
    """Whether ``x`` is constant up to rounding, along its last axis."""
    return is_rounding(x.min(axis=-1), x.max(axis=-1))


@also_in_kernels
def is_rounding(low: Any, high: Any) -> Any:
    """Whether values between these bounds differ by rounding alone."""
    return (high - low <= FLAT_SPREAD * high) | (high - low <= -FLAT_SPREAD * low)


def standardize(x: Floats) -> Floats:
    """Return ``x`` with mean 0 and standard deviation 1 along its last axis; zeros where flat."""
    # Going through the unit interval keeps huge offsets and extreme scales out of the squares.
    low, high = x.min(axis=-1, keepdims=True), x.max(axis=-1, keepdims=True)
    unit, flat = x - low, is_rounding(low, high)
    unit /= np.where(flat, np.inf, high - low)
    # This is np.mean and np.std to the last bit, without an overhead that would double the time.
    unit -= np.add.reduce(unit, -1, keepdims=True) / x.shape[-1]
    squares = unit - np.add.reduce(unit, -1, keepdims=True) / x.shape[-1]
    squares *= squares
    unit /= np.sqrt(np.add.reduce(squares, -1, keepdims=True) / x.shape[-1] + flat)
    return unit


def embedding_span(dimension: int, delay: int) -> int:
    """Check the pair, and return how many samples embedding takes off the length."""
    dimension = check_integer("dimension", dimension, maximum=MAX_DIMENSION)
    return (dimension - 1) * check_integer("delay", delay)


def delay_view(x: NDArray[Any], dimension: int, delay: int, min_points: int = 1) -> NDArray[Any]:
    """``(..., time)`` as a read-only view ``(..., dimension, points)`` of its delayed copies."""
    span = embedding_span(dimension, delay)
    check_length(x.shape[-1], span + min_points, f"dimension={dimension}, delay={delay}")
    return sliding_window_view(x, x.shape[-1] - span, axis=-1)[..., ::delay, :]


def delay_vectors(
    x: Floats, dimension: int, delay: int, min_points: int = 1, times: Indices | None = None
) -> Floats:
    """Embed ``(..., channels, time)`` as a new ``(..., channels * dimension, points)`` array.

    Row ``c * dimension + k`` is channel ``c``, advanced by ``k * delay`` samples. ``times`` picks
    some of the points.
    """
    view = delay_view(x, dimension, delay, min_points)
    copies = view.copy() if times is None else np.ascontiguousarray(view[..., times])
    return copies.reshape(*x.shape[:-2], -1, copies.shape[-1])


def rounding_floor(z: Floats) -> float:
    """The mean squared separation due to rounding to the smallest step between two values."""
    gaps = np.diff(np.sort(z, axis=1), axis=1)
    steps = np.where(gaps > 0, gaps, np.inf).min(axis=1)
    return float(np.mean(np.where(np.isfinite(steps), steps, 0.0) ** 2) / 6)
