"""Poincaré sections and return maps: a flow, reduced to one point for each cycle."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import ndimage

from sklchaos._core.checks import check_choice, check_integer, check_length
from sklchaos._core.series import Floats, Indices, as_channels, as_series, dt_of, standardize
from sklchaos.measures._cycles import peaks
from sklchaos.measures._state_space._embedding import choose_embedding
from sklchaos.measures._state_space._local_projection import noise_level

# A crossing must pass from this many standard deviations of the noise on one side to as many on
# the other, and a peak must stand out by the same span. Noise alone seldom does.
NOISE_BAND = 4.0
# A filter or reduce_noise leaves smooth ripples. They show as more noise among so many samples a
# cycle than among all, though only in small part, so that excess counts this many times. It may
# also be a rule that the series is too short to show, so it skips no more than small peaks.
COARSE_SAMPLES, RIPPLE_BAND, MAX_RIPPLE = 12, 25.0, 0.1
# A series that predicts itself better than this is a simulation, and all its peaks are true.
EXACT = 1e-6
# With fewer samples a cycle, as in a map, nothing can be said of the values between samples.
MIN_CYCLE = 5.0
# A crossing is located by halving its interval this often.
HALVINGS = 30
# Within this many samples of either end, a spline is not accurate.
EDGE = 3
MIN_POINTS, MIN_LENGTH = 2, 40


@dataclass(frozen=True, eq=False)
class SectionResult:
    """The points of a Poincaré section or of a return map.

    :class:`~sklchaos.plotting.SectionDisplay` draws them.

    Attributes
    ----------
    points : ndarray of shape (coordinates, points)
        In the units of the series. It is empty if there is a ``reason``.
    times : ndarray of shape (points,)
        When each point was passed, in the units of ``dt`` from the first sample.
    labels : tuple of str
        What each coordinate is.
    ranges : ndarray of shape (coordinates,)
        The range that each coordinate has in the whole series, or the longest interval. Points
        that differ by a tiny share of it are one point.
    reason : str or None
        Why there are no points.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import return_map
    >>> return_map(np.sin(np.arange(200) / 5)).labels
    ('Maximum n', 'Maximum n + 1')
    """

    points: Floats
    times: Floats
    labels: tuple[str, ...]
    ranges: Floats
    reason: str | None = None


def poincare_section(
    x: Any,
    *,
    channel: int = 0,
    level: float | None = None,
    direction: str = "up",
    dimension: int = 3,
    delay: int | str = "auto",
    dt: float | None = None,
) -> SectionResult:
    """Find the states in which one channel crosses a level [Kantz2004]_.

    A cycle gives a few points, quasi-periodic motion a closed curve, and chaos a pattern of
    strands. Crossings are located by cubic splines, and those that noise makes are skipped. A
    series with fewer than 5 samples a cycle, such as a map, has no section.

    Parameters
    ----------
    x : array-like of shape (time,) or (channels, time)
        Several channels are the coordinates of the state. One channel is embedded.
    channel : int, default=0
        The channel that crosses.
    level : float, optional
        The value that it crosses. The default is its mean.
    direction : {"up", "down"}, default="up"
        The way in which it crosses.
    dimension : int, default=3
        The dimension of the embedding of one channel.
    delay : int or "auto", default="auto"
        The delay of that embedding, in samples.
    dt : float, optional
        The time between samples. The default is a Recording's own, or else 1.

    Returns
    -------
    SectionResult
        Its points hold the other channels, or the delayed values, at each crossing.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import poincare_section
    >>> t = np.arange(0, 20, 0.1)
    >>> section = poincare_section([np.sin(t), np.cos(t)], level=0.6, dt=0.1)
    >>> section.points.round(3), section.times.round(3)
    (array([[0.8, 0.8, 0.8, 0.8]]), array([ 0.644,  6.927, 13.21 , 19.493]))
    """
    dt, values = dt_of(x, dt), as_channels(x, whole=True)
    channel = check_integer("channel", channel, 0, len(values) - 1)
    check_choice("direction", direction, ("up", "down"))
    crossing = values[channel]
    if level is not None and not np.isfinite(level):
        raise ValueError(f"level must be a finite number, got {level!r}.")
    sign = 1 if direction == "up" else -1
    times = _upward_crossings(sign * (crossing - (crossing.mean() if level is None else level)))
    if len(values) == 1:
        dimension, step = choose_embedding(
            crossing, check_integer("dimension", dimension, 2), delay
        )
        lags = step * np.arange(1, dimension)
        times = times[times + lags[-1] <= len(crossing) - 1 - EDGE]
        points = _between_samples(crossing, times + lags[:, None])
        labels = tuple(f"x[n + {lag}]" for lag in lags)
        others = [0] * len(lags)
    else:
        others = [c for c in range(len(values)) if c != channel]
        points = np.array([_between_samples(values[c], times) for c in others])
        names = list(getattr(x, "columns", getattr(x, "channel_names", [])))
        labels = tuple(str(names[c]) if names else f"Channel {c}" for c in others)
    return _checked(SectionResult(points, dt * times, labels, np.ptp(values, axis=1)[others]), dt)


def return_map(
    x: Any, *, of: str = "maxima", lag: int = 1, dt: float | None = None
) -> SectionResult:
    """Pair each peak of a series with the next, as [Lorenz1963]_ did.

    If the pairs lie on a curve, one peak decides the next, and where the curve is steeper than
    the diagonal small differences grow. Peaks are located by parabolas, and those that noise
    makes are skipped. A series with fewer than 5 samples a cycle has no return map: it is a map.

    Parameters
    ----------
    x : array-like of shape (time,)
        The series.
    of : {"maxima", "minima", "intervals"}, default="maxima"
        What is paired. Intervals are the times from one maximum to the next.
    lag : int, default=1
        How many cycles lie between the two of a pair.
    dt : float, optional
        The time between samples. The default is a Recording's own, or else 1.

    Returns
    -------
    SectionResult
        Its points are the earlier and the later value of each pair, and its times the earlier's.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import return_map
    >>> t = np.arange(0, 30, 0.1)
    >>> return_map(np.exp(-t * np.log(2) / (2 * np.pi)) * np.cos(t)).points.round(2)
    array([[0.5 , 0.25, 0.13],
           [0.25, 0.13, 0.06]])
    """
    names = {"maxima": "Maximum", "minima": "Minimum", "intervals": "Interval"}
    check_choice("of", of, names)
    dt, lag, sign = dt_of(x, dt), check_integer("lag", lag), -1 if of == "minima" else 1
    series = sign * as_series(x, whole=True)
    times, heights = peaks(series, 2 * _noise_band(series))
    values = dt * np.diff(times) if of == "intervals" else sign * heights
    points = np.array([values[:-lag], values[lag:]])
    labels = (f"{names[of]} n", f"{names[of]} n + {lag}")
    ranges = np.full(2, values.max(initial=0) if of == "intervals" else np.ptp(series))
    return _checked(SectionResult(points, dt * times[: points.shape[1]], labels, ranges), dt)


def _noise_band(x: Floats) -> float:
    """Infinite if it is wider than the series' deviation: most true cycles would be skipped."""
    check_length(len(x), MIN_LENGTH, "telling cycles from noise")
    z = standardize(x)
    white = noise_level(z)
    smooth = _coarse_noise(z) - white if white > EXACT else 0.0
    band = max(NOISE_BAND * white, min(RIPPLE_BAND * smooth, MAX_RIPPLE))
    return band * np.ptp(x) / np.ptp(z) if band < 1 and z.any() else np.inf


def _coarse_noise(z: Floats) -> float:
    """The noise among a few samples a cycle, where smooth noise no longer follows from the rest."""
    cycles = len(peaks(z, 2 * MAX_RIPPLE)[0])
    coarse = z[:: max(2, round(len(z) / (COARSE_SAMPLES * max(cycles, 1))))]
    return noise_level(coarse) if len(coarse) >= MIN_LENGTH else 0.0


def _upward_crossings(x: Floats) -> Floats:
    """The fractional samples at which ``x`` rises through zero, from below the noise to above."""
    clear: Indices = np.flatnonzero(np.abs(x) > _noise_band(x))
    last_below = clear[:-1][(x[clear[:-1]] < 0) & (x[clear[1:]] > 0)]
    rises = np.flatnonzero((x[:-1] < 0) & (x[1:] >= 0))
    times = rises[np.searchsorted(rises, last_below)].astype(float)
    spline = ndimage.spline_filter1d(x, mode="mirror")
    for width in 0.5 ** np.arange(1, HALVINGS + 1):
        middles = ndimage.map_coordinates(spline, [times + width], mode="mirror", prefilter=False)
        times += width * (middles < 0)
    return times[(times >= EDGE) & (times <= len(x) - 1 - EDGE)]


def _between_samples(x: Floats, times: Floats) -> Floats:
    return ndimage.map_coordinates(x, [times], mode="mirror")


def _checked(section: SectionResult, dt: float) -> SectionResult:
    if len(section.times) < MIN_POINTS:
        reason = "Too few cycles stand out from the noise. If there are cycles, use reduce_noise."
    elif np.median(np.diff(section.times)) < MIN_CYCLE * dt:
        reason = (
            f"A cycle has fewer than {MIN_CYCLE:g} samples. For a map, plot each sample against "
            "the next with AttractorDisplay."
        )
    else:
        return section
    return replace(section, points=section.points[:, :0], times=section.times[:0], reason=reason)
