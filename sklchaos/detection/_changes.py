"""Where the dynamics of a series change, and what changes there."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from sklchaos._core.checks import check_integer, check_length
from sklchaos._core.series import Floats, Indices
from sklchaos.detection._regimes import MIN_STRETCH, groups_of, label_states, merge
from sklchaos.detection._series import Series, read_series

MAX_CHANNELS = 256
# The running sums take as much memory as the signal, which is 2 GB at this limit.
MAX_SIZE = 2**28
SHORTEST_REGIME = 16
MAX_REGIMES = 2000
MEASURE_COLUMNS = ["point", "measure", "channel", "window", "before", "after", "step"]
DRIFT_COLUMNS = ["segment", "measure", "channel", "window", "first", "last", "score"]
# So many changes are printed, and so many measures of each.
PRINTED_CHANGES, PRINTED_MEASURES = 20, 3


@dataclass(frozen=True, eq=False, repr=False)
class Changes:
    """What :func:`find_changes` returns. Printing it gives a line for each change and drift.

    Attributes
    ----------
    points : ndarray of int
        The first sample of each new regime, in order. It is empty if nothing changes.
    confidence : ndarray
        For each change, about the share of stationary series that give weaker evidence.
    scores : ndarray of shape (time,)
        The evidence for a change at each sample. A peak above 1 is a change.
    measures : DataFrame
        What changed, the clearest first for each ``point``: the ``measure``, its ``channel``, the
        ``window`` in samples at which it shows best, its medians ``before`` and ``after``, and the
        ``step`` in standard errors. :doc:`/guide/changes` describes the measures.
    drifts : DataFrame
        What moves smoothly within a regime, the clearest first: the regime's number as
        ``segment``, its ``start`` and ``end``, the ``measure``, ``channel`` and ``window``, its
        ``first`` and ``last`` value, and the ``score`` in standard errors.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import find_changes
    >>> x = np.random.default_rng(0).normal(size=1500) * np.repeat([1, 4, 1], 500)
    >>> find_changes(x).table.round(-2)[["start", "end"]].to_numpy().tolist()
    [[0, 500], [500, 1000], [1000, 1500]]
    """

    points: Indices
    confidence: Floats
    scores: Floats
    measures: pd.DataFrame
    drifts: pd.DataFrame
    _series: Series
    _label_states: Callable[[], Indices]

    @property
    def signal(self) -> Floats:
        """The series, as ``(channels, time)``."""
        return self._series.signal

    @property
    def dt(self) -> float:
        """The time between samples, or 1."""
        return self._series.description.dt or 1.0

    @property
    def channel_names(self) -> list[str]:
        """The names of the channels."""
        return self._series.channel_names

    @property
    def times(self) -> Floats:
        """The times of the changes: from the first sample, or an event's own."""
        return self._series.times_of(self.points)

    @property
    def segments(self) -> list[tuple[int, int]]:
        """The start and the stop of each regime, in samples, as for a slice."""
        return list(pairwise([0, *self.points.tolist(), len(self.scores)]))

    @cached_property
    def states(self) -> Indices:
        """A number for each of the ``segments``, which is the same where a regime returns."""
        return self._label_states()

    @property
    def table(self) -> pd.DataFrame:
        """A row for each regime: the times of its ``start`` and ``end``, and its ``state``."""
        return self._series.spans(*np.transpose(self.segments)).assign(state=self.states)

    def plot(self, figure: Any = None) -> Any:
        """Draw the series with its changes and states, above the scores.

        Parameters
        ----------
        figure : matplotlib Figure or SubFigure, optional
            An empty figure to draw in. The default is a new one.

        Returns
        -------
        ChangeDisplay
            With ``figure_`` and ``axes_``.
        """
        from sklchaos.plotting import ChangeDisplay

        return ChangeDisplay(self).plot(figure)

    def __repr__(self) -> str:
        lines = [f"{len(self.points) or 'No'} change(s) in {len(self.scores):,} samples"]
        shown = zip(self.points[:PRINTED_CHANGES], self.times, self.confidence, strict=False)
        for point, time, confidence in shown:
            what = self._in_words(self.measures[self.measures["point"] == point])
            when = "" if time == point else f" (time {time:.6g})"
            lines.append(f"  at {point}{when}, confidence {confidence:.2f}: {what}")
        lines += ["  ..."] * (len(self.points) > PRINTED_CHANGES)
        for (start, end), rows in list(self.drifts.groupby(["start", "end"]))[:PRINTED_CHANGES]:
            lines.append(f"  drift from {start:.6g} to {end:.6g}: {self._in_words(rows)}")
        return "\n".join(lines)

    def _in_words(self, rows: pd.DataFrame) -> str:
        words = []
        for *_, measure, channel, window, before, after, _ in rows.to_numpy()[:PRINTED_MEASURES]:
            of_channel = f" of {channel}" if len(self.channel_names) > 1 else ""
            # The spread within a short window also grows with the frequency.
            within = f" within {window} samples" if measure == "standard deviation" else ""
            moves = f"{of_channel}{within} {'rises' if after > before else 'falls'}"
            words.append(measure + (" differs" if np.isnan(before) else moves))
        return ", ".join(words)


def find_changes(
    x: Any, *, dt: float | None = None, min_length: int | None = None, verbose: bool = False
) -> Changes:
    """Find where the dynamics of a series change abruptly, and which regimes return.

    A change is a cut across which short stretches of the series stop finding their nearest
    neighbours, or at which a measure such as the mean or the roughness steps. Both are tested at
    several time scales, against what a stationary or a smoothly drifting series would do. See
    :doc:`/guide/changes`.

    Parameters
    ----------
    x : array of shape (time,) or (channels, time), DataFrame or Recording
        One recording of at least 96 samples, with at most 256 channels and 268 million values.
        Each channel is searched where it has no gap.
    dt : float, optional
        The time between samples. A Recording states its own; otherwise it is 1.
    min_length : int, optional
        The fewest samples between two changes, and between a change and an end. The default is
        one in 2,000 of the series, and at least 16.
    verbose : bool, default=False
        Whether to show progress.

    Returns
    -------
    Changes
        The ``points`` and ``times`` of the changes, a ``confidence`` for each, the ``measures``
        that changed, the ``states`` of the ``segments``, their ``drifts``, and ``plot()``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import find_changes
    >>> from sklchaos.datasets import simulate
    >>> runs = [simulate("logistic", 1000, parameters={"r": r})[0] for r in (3.8, 3.9, 3.8)]
    >>> changes = find_changes(np.concatenate(runs))
    >>> changes.points.round(-2), changes.states
    (array([1000, 2000]), array([0, 1, 0]))
    """
    series = read_series(x, dt)
    _check_size(series.signal)
    known = max(int(np.isfinite(channel).sum()) for channel in series.signal)
    check_length(known, MIN_STRETCH, "finding changes", "The series without its gaps")
    if min_length is None:
        min_length = max(SHORTEST_REGIME, known // MAX_REGIMES)
    min_length = check_integer("min_length", min_length, maximum=known // 2)

    groups, scores = list(groups_of(series)), np.zeros(series.length)
    total = sum(len(group.samples) for group in groups)
    with tqdm(total=total, desc="find_changes", unit="sample", disable=not verbose) as bar:
        found = [list(group.find(min_length, len(groups), scores, bar.update)) for group in groups]
    changes = merge(found, min_length)
    edges = np.array([0, *(change.point for change in changes), series.length], np.intp)
    drifts = _drift_table([row for group in groups for row in group.drifts(edges)], series, edges)
    return Changes(
        edges[1:-1],
        np.array([change.confidence for change in changes]),
        scores,
        clearest([(c.point, *row) for c in changes for row in c.measures], MEASURE_COLUMNS),
        drifts,
        series,
        partial(label_states, groups, edges, drifts),
    )


def clearest(rows: Iterable[tuple[Any, ...]], columns: list[str]) -> pd.DataFrame:
    """Keep each measure at its best window."""
    table = pd.DataFrame(sorted(rows, key=lambda row: (row[0], -abs(row[-1]))), columns=columns)
    return table.drop_duplicates(columns[:3], ignore_index=True)


def _check_size(signal: Floats) -> None:
    if len(signal) > MAX_CHANNELS:
        raise ValueError(
            f"find_changes takes at most {MAX_CHANNELS} channels, got {len(signal)}. Pick "
            "channels, or take their principal components."
        )
    if signal.size > MAX_SIZE:
        raise ValueError(
            f"find_changes takes at most {MAX_SIZE:,} values, got {len(signal)} channel(s) of "
            f"{signal.shape[1]:,} samples. Pick channels, resample, or search in parts."
        )


def _drift_table(rows: list[tuple[Any, ...]], series: Series, edges: Indices) -> pd.DataFrame:
    table = clearest(rows, DRIFT_COLUMNS)
    segments = table["segment"].to_numpy(np.intp)
    spans = series.spans(edges[segments], edges[segments + 1])
    return pd.concat([table.iloc[:, :1], spans, table.iloc[:, 1:]], axis=1)
