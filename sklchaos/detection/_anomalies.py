"""The strangest stretches of one series."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from sklchaos._core.checks import check_length
from sklchaos._core.descriptions.marks import runs_of
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.series import Floats, is_flat, standardize
from sklchaos.detection._blocks import weak_blocks
from sklchaos.detection._discords import SHORTEST_WINDOW, THRESHOLD, gather, sightings_in
from sklchaos.detection._innovations import follows_the_rule
from sklchaos.detection._series import Series, read_series
from sklchaos.detection._timing import mistimed_cycles

# The search takes about 15 microseconds and 400 bytes for each sample of a channel.
MAX_LENGTH, MAX_SIZE = 2**24, 2**27
MIN_LENGTH = 64
# A channel's normal part counts if it has this share of the fullest channel's samples.
LEAST_NORMAL_SHARE = 0.25
# A stretch with this score in one channel may pass the threshold with the votes of others.
EXAMINED = 2.0
# So many stretches are listed even if they are ordinary.
MIN_ROWS = 10
# Resampling by less than this factor hardly changes the noise.
SAME_RATE = 1.05


@dataclass(frozen=True, eq=False, repr=False)
class Anomalies:
    """What :func:`find_anomalies` returns. Printing it gives the strangest stretches.

    Attributes
    ----------
    table : DataFrame
        A row for each stretch, the strangest first: its ``start`` and ``end``, its ``score``,
        whether it stands out as an ``anomaly``, and the ``channel`` and the ``form`` in which it
        shows best. Times are in seconds, or in samples without a rate.
    segments : list of tuple of int
        The start and the stop of each row, in samples, as for a slice.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import find_anomalies
    >>> x = np.random.default_rng(0).normal(size=3000)
    >>> print(find_anomalies(x).table["anomaly"].any())
    False
    """

    table: pd.DataFrame
    segments: list[tuple[int, int]]
    _series: Series

    def plot(self, figure: Any = None) -> Any:
        """Draw the series with its anomalies shaded, above the scores.

        Parameters
        ----------
        figure : matplotlib Figure or SubFigure, optional
            An empty figure to draw in. The default is a new one.

        Returns
        -------
        AnomalyDisplay
            With ``figure_`` and ``axes_``.
        """
        from sklchaos.plotting import AnomalyDisplay

        return AnomalyDisplay(self).plot(figure)

    def __repr__(self) -> str:
        count, length = self.table["anomaly"].sum(), self._series.length
        return f"{count or 'No'} anomaly(s) in {length:,} samples\n{self.table.head(MIN_ROWS)}"


def find_anomalies(
    x: Any, normal: Any = None, *, dt: float | None = None, verbose: bool = False
) -> Anomalies:
    """Find the strangest stretches of a series, at whatever length they have.

    Each window, of 4 samples or more, is matched with its nearest normal one by its values, its
    shape and its texture. A stretch is strange if it has no close match at some of these, or is far
    stiller than any other, unless it follows from the samples before it, as a drift or a rare orbit
    of chaos does. So is a cycle that comes early or late, and a slight but long shift in noise. See
    :doc:`/guide/anomalies`.

    Parameters
    ----------
    x : array of shape (time,) or (channels, time), DataFrame or Recording
        One recording, of at most 16 million samples and 134 million values. Gaps are left out.
    normal : recording or slice, optional
        What is known to be normal: another recording, or a slice of the samples of ``x``, which
        is then not searched. Without it, normal is what recurs in several parts of ``x``.
    dt : float, optional
        The time between samples. A Recording states its own; otherwise it is 1.
    verbose : bool, default=False
        Whether to show progress over the channels.

    Returns
    -------
    Anomalies
        Its ``table`` has the ``start``, ``end`` and ``score`` of each stretch, the strangest
        first, and says which stand out as an ``anomaly``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import find_anomalies
    >>> x = np.sin(np.arange(5000) / 8) + np.random.default_rng(0).normal(0, 0.05, 5000)
    >>> x[3000:3300] = x[3000]
    >>> find_anomalies(x).table.loc[0, ["start", "end"]].astype(int).round(-2).tolist()
    [3000, 3300]
    """
    series = read_series(x, dt)
    searched, reference = _searched_and_normal(series, normal)
    length = series.length + reference.shape[1]
    if length > MAX_LENGTH or length * len(searched) > MAX_SIZE:
        raise ValueError(
            f"find_anomalies takes at most {MAX_LENGTH:,} samples and {MAX_SIZE:,} values, got "
            f"{len(searched)} channel(s) of {length:,}. Pick channels, resample, or take parts."
        )
    seen, longest = [], _longest_run(*searched)
    n_normal = dict(zip(series.channel_names, np.isfinite(reference).sum(axis=1), strict=True))
    channels = zip(series.channel_names, reference, searched, strict=True)
    for name, *parts in tqdm(channels, "find_anomalies", len(searched), disable=not verbose):
        if _longest_run(parts[1]) < min(MIN_LENGTH, longest):
            warnings.warn(
                f"Channel {name!r} is missing or has so many gaps that anomalies in it may go "
                "unseen. Fill them with fill_gaps.",
                stacklevel=2,
            )
        if n_normal[name] < max(MIN_LENGTH, LEAST_NORMAL_SHARE * max(n_normal.values())):
            parts[0] = parts[0][:0]  # With next to nothing known as normal, it is its own measure.
        values = np.concatenate(parts)
        known = np.isfinite(values)
        if known.any() and not is_flat(values[known]):
            values[known] = standardize(values[known])
            seen += _unexplained(values, len(parts[0]), name)
    found = gather(seen).drop(columns="members")
    found.insert(3, "anomaly", found["score"] > THRESHOLD)
    found = found.head(max(MIN_ROWS, found["anomaly"].sum()))
    starts, stops = found.pop("start").tolist(), found.pop("stop").tolist()
    table = pd.concat([series.spans(starts, stops), found], axis=1)
    return Anomalies(table, list(zip(starts, stops, strict=True)), series)


def _unexplained(z: Floats, n_normal: int, channel: str) -> list[tuple[Any, ...]]:
    """The sightings in one channel, less those of stretches that follow its rule of motion."""
    searches = sightings_in, weak_blocks
    seen = [(*sighting, channel) for search in searches for sighting in search(z, n_normal)]
    stretches = gather(seen)
    strange = stretches[stretches["score"] > EXAMINED]
    spans = (strange[["start", "stop"]].to_numpy(np.intp) + n_normal).tolist()
    explained = set().union(*strange["members"][follows_the_rule(z, n_normal, spans)])
    seen = [sighting for number, sighting in enumerate(seen) if number not in explained]
    # The rule sees too few samples to know when a cycle is due.
    return seen + [(*sighting, channel) for sighting in mistimed_cycles(z, n_normal)]


def _longest_run(*channels: Floats) -> int:
    return max(int(np.diff(runs_of(np.isfinite(channel))).max(initial=0)) for channel in channels)


def _searched_and_normal(series: Series, normal: Any) -> tuple[Floats, Floats]:
    searched, reference = series.signal, series.signal[:, :0]
    if np.isscalar(normal):
        raise ValueError(
            f"normal must be a recording or a slice of samples, got {normal!r}. For the first "
            "samples of x, pass normal=slice(0, count)."
        )
    if isinstance(normal, slice):
        if normal.step not in (None, 1):
            raise ValueError(f"normal must be a slice without a step, got {normal!r}.")
        searched, reference = searched.copy(), searched[:, normal]
        searched[:, normal] = np.nan
    elif normal is not None:
        is_described = isinstance(normal, Recording | pd.DataFrame | pd.Series)
        reference = read_series(normal, like=series.description if is_described else None).signal
        dt, own = series.description.dt, read_series(normal).description.dt
        if dt and own and dt > SAME_RATE * own:
            warnings.warn(
                "normal has a higher rate than x. Resampling it takes out some of its noise, so "
                "that ordinary noise in x may be flagged. Record both at one rate.",
                stacklevel=3,
            )
        if len(reference) != len(searched):
            raise ValueError(
                f"x has {len(searched)} channel(s) and normal has {len(reference)}. Pass the same."
            )
    needed = MIN_LENGTH
    for name, signal in [("x", searched), ("normal", reference)][: 1 + (normal is not None)]:
        subject = f"The longest stretch of {name} without a gap"
        check_length(_longest_run(*signal), SHORTEST_WINDOW, "finding anomalies", subject)
    counted = searched if normal is None else reference
    check_length(int(np.isfinite(counted).sum(axis=1).max()), needed, "learning what is normal")
    return searched, reference
