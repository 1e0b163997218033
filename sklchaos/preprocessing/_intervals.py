"""Cleaning series of beat intervals."""

import warnings
from dataclasses import KW_ONLY, replace
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos._core.series import Floats
from sklchaos._core.storage.stored import CHANGED_SINCE_2
from sklchaos.measures import _cycles as beats
from sklchaos.preprocessing._interval_sources import IntervalsMixin


@with_constructor
class IntervalCleaner(IntervalsMixin, SeriesTransformer):
    """Mend missed, extra and ectopic beats and gaps in series of beat intervals.

    Each interval is compared with the median of the eleven around it, so the unit does not matter.
    It takes the same input as :class:`~sklchaos.HRVFeatures`. A warning names the recordings that
    are too irregular to clean. See :doc:`/guide/hrv`.

    Parameters
    ----------
    method : {"correct", "remove"}, default="correct"
        ``"correct"`` splits the interval of a missed beat, and interpolates the intervals on both
        sides of an ectopic beat. ``"remove"`` drops all of these. Both join the two parts that an
        extra beat has split, and drop gaps.
    tolerance : float or "auto", default="auto"
        The share by which a normal interval may differ from that median. ``"auto"`` follows the
        scatter nearby, from 0.12 to 0.25, so that deep breathing is not taken for ectopic beats.
        It also finds beats that are less early, alone or in runs, by their abrupt start and end.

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

    method: str = "correct"
    _: KW_ONLY
    tolerance: float | str = "auto"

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
                pd.DataFrame(columns).assign(interval=np.abs(intervals[at]), expected=expected[at])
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

    def _transform(self, recordings: Batch) -> Any:
        cleaned, faulty, sources = [], [], list(recordings.context.sources or [])
        for index, item in enumerate(self._whole(recordings)):
            intervals, kinds, expected = self._sort(item)
            if not np.any(kinds == beats.NORMAL):
                raise ValueError(f"Recording {index} has no normal interval. Leave it out.")
            is_doubtful = np.mean(kinds != beats.NORMAL) > beats.DOUBTFUL_SHARE
            if is_doubtful or beats.is_arrhythmic(intervals, kinds, expected):
                faulty.append(index)
            values, places = self._clean(intervals, kinds, expected)
            cleaned.append(values)
            if sources and (times := sources[index].times) is not None:
                ends = np.interp(places, np.arange(len(times)), times)
                sources[index] = replace(sources[index], times=ends)
        if faulty:
            warnings.warn(
                f"IntervalCleaner changed much of the recordings {faulty[:10]}"
                f"{'...' * (len(faulty) > 10)}. They hold an arrhythmia or a poor signal, and what "
                "is left says little of the sinus rhythm. To study the arrhythmia, do not clean.",
                stacklevel=3,
            )
        return self._hand_on(cleaned, recordings, sources=sources or None)

    def _clean(
        self, intervals: Floats, kinds: beats.Kinds, expected: Floats
    ) -> tuple[Floats, Floats]:
        """The clean intervals, and the place among the given ones at which each ends."""
        is_missed = kinds == beats.MISSED
        parts = np.rint(intervals[is_missed] / expected[is_missed]).astype(np.intp)
        places = np.delete(
            np.arange(len(kinds), dtype=float), np.flatnonzero(kinds == beats.EXTRA)[::2]
        )
        intervals, kinds = beats.join_extra(intervals, kinds)
        normal, ectopic = (np.flatnonzero(kinds == kind) for kind in (beats.NORMAL, beats.ECTOPIC))
        if self.method == "remove":
            return intervals[normal], places[normal]
        intervals[ectopic] = np.interp(ectopic, normal, intervals[normal])
        counts = (kinds != beats.GAP).astype(np.intp)
        counts[kinds == beats.MISSED] = parts
        whole = np.repeat(np.arange(len(counts)), counts)
        later_parts = np.cumsum(counts)[whole] - 1 - np.arange(len(whole))
        return intervals[whole] / counts[whole], places[whole] - later_parts / counts[whole]


CHANGED_SINCE_2["IntervalCleaner"] = lambda state: (
    "which early beats are ectopic" if state["tolerance"] == "auto" else None
)
