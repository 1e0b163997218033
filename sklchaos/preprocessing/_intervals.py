"""Cleaning series of beat intervals."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.estimators import RecordingsMixin, SeriesTransformer
from sklchaos._core.series import Floats
from sklchaos.measures import _cycles as beats


class IntervalsMixin(RecordingsMixin):
    """Takes series of beat intervals, in which NaN is a gap."""

    def _check(self, X: Any, reset: bool = True, allow_nan: bool = True) -> Batch:
        if isinstance(X, list | tuple | Recording):
            # Intervals come a beat apart, so a dt from a time column must not resample them.
            items = [X] if isinstance(X, Recording) else X
            if any(isinstance(item, Recording) and item.dt for item in items):
                X = [replace(item, dt=None, times=None) for item in items]
        recordings = super()._check(X, reset, allow_nan=True)
        if recordings.n_channels != 1:
            raise ValueError(
                f"Beat intervals are one channel, and X has {recordings.n_channels}. Pick theirs."
            )
        if (longest := recordings.shapes[:, 2].max()) > beats.MAX_INTERVALS:
            raise ValueError(
                f"{type(self).__name__} takes at most {beats.MAX_INTERVALS:,} intervals, got "
                f"{longest:,}. Put a Segmenter before it."
            )
        for index, windows in enumerate(recordings):
            _check_intervals(np.asarray(windows, np.float64), index)
        return recordings

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.positive_only = True
        return tags


def _check_intervals(values: Floats, index: int) -> None:
    if np.any(values < 0):
        raise ValueError(
            f"Negative values in data: recording {index} is no series of beat intervals. From an "
            "ECG, take np.diff(cut_beats(ecg).times)."
        )
    series = values.reshape(-1, values.shape[-1])[0]
    # No heart slows to a quarter of its rate without once speeding up.
    if (
        len(series) > beats.LOCAL_INTERVALS
        and np.all(np.diff(series) > 0)
        and series[-1] > 4 * series[0]
    ):
        raise ValueError(
            f"Recording {index} only rises, as the times of beats do. Pass the intervals between "
            "them: np.diff(times)."
        )


class IntervalCleaner(IntervalsMixin, SeriesTransformer):
    """Mend missed, extra and ectopic beats and gaps in series of beat intervals.

    Each interval is compared with the median of the eleven around it, so the unit does not matter.
    A warning names the recordings of which over a fifth is changed. See :doc:`/guide/hrv`.

    Parameters
    ----------
    method : {"correct", "remove"}, default="correct"
        ``"correct"`` splits the interval of a missed beat, and interpolates the intervals on both
        sides of an ectopic beat. ``"remove"`` drops all of these. Both join the two parts that an
        extra beat has split, and drop gaps.
    tolerance : float or "auto", default="auto"
        The share by which a normal interval may differ from that median. ``"auto"`` follows the
        scatter nearby, from 0.12 to 0.25, so that deep breathing is not taken for ectopic beats.

    Examples
    --------
    The output is a list, since recordings come out with different lengths.

    >>> from sklchaos.preprocessing import IntervalCleaner
    >>> X = [[800, 810, 1600, 790, 800, 820, 800, 790, 9000, 810]]
    >>> cleaner = IntervalCleaner().fit(X)
    >>> cleaner.transform(X)[0]
    array([800., 810., 800., 800., 790., 800., 820., 800., 790., 810.])
    >>> cleaner.report(X)
               intervals  extra  missed  ectopic  gap  changed
    recording
    0                 10      0       1        0    1      0.2
    """

    def __init__(self, method: str = "correct", *, tolerance: float | str = "auto") -> None:
        self.method = method
        self.tolerance = tolerance

    def report(self, X: Any) -> pd.DataFrame:
        """Count what ``transform`` changes in each recording.

        Parameters
        ----------
        X : array or list
            Series of beat intervals.

        Returns
        -------
        DataFrame
            A row for each recording: its number of ``intervals``, how many are of each faulty
            kind, and the share that is ``changed``.
        """
        kinds = [self._sort(item)[1] for item in self._whole(self._check(X, reset=False))]
        counts = [np.bincount(each, minlength=len(beats.KINDS)) for each in kinds]
        table = pd.DataFrame(counts, columns=beats.KINDS).rename_axis("recording")
        table.insert(0, "intervals", table.sum(axis=1))
        return table.assign(changed=1 - table.pop("normal") / table["intervals"])

    def faults(self, X: Any) -> pd.DataFrame:
        """List every interval that ``transform`` changes.

        Parameters
        ----------
        X : array or list
            Series of beat intervals.

        Returns
        -------
        DataFrame
            A row for each: its ``recording``, its ``position`` there, its ``kind``, the
            ``interval`` as given, and the ``expected`` one.
        """
        tables = []
        for index, item in enumerate(self._whole(self._check(X, reset=False))):
            intervals, kinds, expected = self._sort(item)
            at = np.flatnonzero(kinds != beats.NORMAL)
            columns = {"recording": index, "position": at, "kind": np.take(beats.KINDS, kinds[at])}
            tables.append(
                pd.DataFrame(columns).assign(interval=intervals[at], expected=expected[at])
            )
        return pd.concat(tables, ignore_index=True)

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_choice("method", self.method, ("correct", "remove"))
        beats.check_tolerance(self.tolerance)
        self._whole(recordings)

    def _whole(self, recordings: Batch) -> Batch:
        if recordings.windowed:
            raise ValueError("X is cut into windows. Put IntervalCleaner before the segmenter.")
        recordings.require_length(beats.MIN_INTERVALS, "telling which intervals are normal")
        return recordings

    def _sort(self, item: Any) -> tuple[Floats, beats.Kinds, Floats]:
        intervals = np.asarray(item[0, 0], dtype=np.float64)
        return intervals, *beats.sort_intervals(intervals, self.tolerance)

    def _transform(self, recordings: Batch) -> list[Floats]:
        cleaned, faulty = [], []
        for index, item in enumerate(self._whole(recordings)):
            intervals, kinds, expected = self._sort(item)
            if not np.any(kinds == beats.NORMAL):
                raise ValueError(f"Recording {index} has no normal interval. Leave it out.")
            if np.mean(kinds != beats.NORMAL) > beats.DOUBTFUL_SHARE:
                faulty.append(index)
            cleaned.append(self._clean(intervals, kinds, expected))
        if faulty:
            warnings.warn(
                f"IntervalCleaner changed over {beats.DOUBTFUL_SHARE:.0%} of the recordings "
                f"{faulty[:10]}{'...' * (len(faulty) > 10)}. {beats.DOUBTFUL_ADVICE}",
                stacklevel=3,
            )
        return cleaned

    def _clean(self, intervals: Floats, kinds: beats.Kinds, expected: Floats) -> Floats:
        is_missed = kinds == beats.MISSED
        parts = np.rint(intervals[is_missed] / expected[is_missed]).astype(np.intp)
        intervals, kinds = beats.join_extra(intervals, kinds)
        normal, ectopic = (np.flatnonzero(kinds == kind) for kind in (beats.NORMAL, beats.ECTOPIC))
        if self.method == "remove":
            return intervals[normal]
        intervals[ectopic] = np.interp(ectopic, normal, intervals[normal])
        counts = (kinds != beats.GAP).astype(np.intp)
        counts[kinds == beats.MISSED] = parts
        return np.repeat(intervals / np.maximum(counts, 1), counts)
