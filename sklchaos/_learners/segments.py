"""Training on windows, whatever the target, and gathering their answers by recording."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice
from sklchaos._core.descriptions.description import Description, same_rate
from sklchaos._core.estimators import RecordingsMixin
from sklchaos._core.inputs import check_batch
from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, agreed_dt
from sklchaos._core.window_times import window_times
from sklchaos._core.windows import Spans
from sklchaos._learners.subjects import fit_by_subject, fit_keywords
from sklchaos._learners.windows import check_training_size
from sklchaos._learners.wrapped import input_for, reads_series, steps_of, takes_recordings
from sklchaos.preprocessing import Segmenter

PREDICTION_VALUES = 2**21
# Repeating windows in place of weighting them multiplies their number by at most this.
MAX_REPETITION = 3


class SegmentModel(RecordingsMixin, MetaEstimatorMixin, BaseEstimator):
    """Base of the estimators that fit another on windows. A subclass says what a window answers."""

    estimator: Any
    segmenter: Any
    equal_weight: str
    __metadata_request__fit: ClassVar = {"groups": True}

    def _fit_windows(self, recordings: Batch, y: Any, targets: NDArray[Any], groups: Any) -> None:
        """The segmenter gets ``y``, and the estimator each window's share of ``targets``."""
        check_choice("equal_weight", self.equal_weight, ("recordings", "windows"))
        groups = recordings.groups_or_files if groups is None else groups
        recordings.group_codes(groups)  # refuses missing ones
        self.segmenter_ = clone(self._segmenter()).fit(self._for_segmenter(recordings), y)
        windows = self._segment(recordings)

        counts = windows.shapes[:, 0]
        chosen = [np.arange(count) for count in counts]
        options = {}
        if self.equal_weight == "recordings" and np.ptp(counts) > 0:
            if keyword := self._weight_keyword():
                options[keyword] = np.repeat(counts.mean() / counts, counts)
            else:
                quota = min(counts.max(), int(MAX_REPETITION * counts.mean()))
                chosen = [np.arange(quota) * count // quota for count in counts]
        rows = np.repeat(np.arange(len(counts)), [len(some) for some in chosen])
        if not (windows.context.is_described and takes_recordings(self.estimator)):
            check_training_size(windows.shapes[rows, 1:].prod(axis=1).sum())

        groups = rows if groups is None else np.asarray(groups)[rows]
        X = self._as_input(windows, chosen)
        self.estimator_ = clone(self.estimator)
        fit_by_subject(self.estimator_, X, targets[rows], groups, **options)

    def _answers(self, X: Any, answer: Callable[[Any], Any]) -> list[Floats]:
        """For each recording, a row of what ``answer`` gives for each window."""
        windows = self._segment(self._check(X, reset=False, allow_nan=True))
        return self._answers_of(windows, answer)

    def _answers_in_time(
        self, X: Any, answer: Callable[[Any], Any], columns: Any, dt: float | None
    ) -> list[pd.DataFrame]:
        """As ``_answers``, indexed by the time of each window's centre."""
        recordings = self._check(X, reset=False, allow_nan=True)
        windows = self._segment(recordings)
        spans = windows.context.spans
        spans = None if spans and np.isnan(spans[0].starts[0]) else spans
        given = recordings.context.sources
        if given and dt and all(source.dt and same_rate(source.dt, dt) for source in given):
            dt = None  # it is their own, and they have been brought to the model's
        step = agreed_dt(dt, recordings.description.dt or (spans[0].dt if spans else None)) or 1.0
        if spans is None and hasattr(self.segmenter_, "window_starts"):
            starts = zip(self.segmenter_.window_starts(recordings.bare()), windows, strict=True)
            spans = [Spans(first, np.add(first, item.shape[2]), None) for first, item in starts]
        if spans:
            centres = [(np.add(span.starts, span.stops) - 1) / 2 * step for span in spans]
            if recordings.description.events and dt is None:
                times = window_times(windows.with_context(spans=spans)).groupby("recording")
                centres = [(table["start"] + table["end"]).to_numpy() / 2 for _, table in times]
            indexes = [pd.Index(centre, name="time") for centre in centres]
        else:
            indexes = [pd.RangeIndex(len(item), name="window") for item in windows]
        tables = zip(self._answers_of(windows, answer), indexes, strict=True)
        return [pd.DataFrame(values, index, columns) for values, index in tables]

    def _answers_of(self, windows: Batch, answer: Callable[[Any], Any]) -> list[Floats]:
        counts = windows.shapes[:, 0]
        rows, numbers = (
            np.repeat(np.arange(len(counts)), counts),
            np.concatenate([*map(np.arange, counts)]),
        )
        size = PREDICTION_VALUES // windows.shapes[:, 1:].prod(axis=1).max()
        # A block holds windows of one shape, since most estimators take no others.
        shapes = windows.shapes[rows, 2]
        outputs = []
        for run in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(shapes)) + 1):
            for block in (run[part] for part in slices(len(run), size)):
                some, firsts = np.unique(rows[block], return_index=True)
                chosen = np.split(numbers[block], firsts[1:])
                outputs.append(answer(self._as_input(windows.take(some), chosen)))
        return np.split(np.concatenate(outputs, dtype=np.float64), counts.cumsum()[:-1])

    def _segmenter(self) -> Any:
        return Segmenter() if self.segmenter is None else self.segmenter

    def _weight_keyword(self) -> str | None:
        """The keyword that gives weights to the final step."""
        keyword = steps_of(self.estimator)[-1][0] + "sample_weight"
        return keyword if keyword in fit_keywords(self.estimator, "sample_weight") else None

    def _for_segmenter(self, recordings: Batch) -> Any:
        """Our own steps get Recordings, since only those say where their windows were cut."""
        steps = (step for _, step in steps_of(self._segmenter()))
        are_ours = all(isinstance(step, RecordingsMixin) for step in steps)
        return recordings.as_recordings() if are_ours else input_for(self._segmenter(), recordings)

    def _segment(self, recordings: Batch) -> Batch:
        """The windows, with all that is known of their recordings."""
        windows = check_batch(
            self.segmenter_.transform(self._for_segmenter(recordings)), marks="gaps"
        )
        if not windows.windowed:
            raise ValueError(
                "segmenter must return (recordings, windows, channels, time) or a list of "
                "(windows, channels, time), as Segmenter does."
            )
        known, said = recordings.context, recordings.description != Description()
        return windows.with_context(
            groups=known.groups,
            covariates=known.covariates,
            is_described=known.is_described or said,
        )

    def _as_input(self, windows: Batch, chosen: Sequence[Any]) -> Any:
        """The ``chosen`` windows of each recording as the estimator takes them, one a row."""
        if windows.context.is_described and takes_recordings(self.estimator):
            return windows.as_rows(chosen).as_recordings()
        parts = [item[some] for item, some in zip(windows, chosen, strict=True)]
        if len({part.shape[1:] for part in parts}) > 1:
            return [window for part in parts for window in part]
        joined = np.concatenate(parts, dtype=np.float64)
        return joined if reads_series(self.estimator) else joined.reshape(len(joined), -1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self._segmenter()).input_tags.allow_nan
        return tags
