"""Training on windows, whatever the target, and gathering their answers by recording."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice
from sklchaos._core.descriptions.context import Context, Spans, attach
from sklchaos._core.estimators import RecordingsMixin
from sklchaos._core.inputs import check_batch
from sklchaos._core.series import Floats, agreed_dt
from sklchaos._learners.subjects import described_for, fit_by_subject, fit_keywords
from sklchaos._learners.windows import check_training_size, window_outputs
from sklchaos._learners.wrapped import reads_series, steps_of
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
        groups = recordings.groups if groups is None else groups
        recordings.group_codes(groups)  # refuses missing ones
        self.segmenter_ = clone(self._segmenter()).fit(recordings.plain(), y)
        windows, _ = self._segment(recordings)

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
        check_training_size(windows.shapes[rows, 1:].prod(axis=1).sum())

        groups = rows if groups is None else np.asarray(groups)[rows]
        parts = [item[some] for item, some in zip(windows, chosen, strict=True)]
        X = self._as_input(parts, replace(windows.context.take(rows), groups=groups))
        self.estimator_ = clone(self.estimator)
        fit_by_subject(self.estimator_, X, targets[rows], groups, **options)

    def _answers(self, X: Any, answer: Callable[[Any], Any]) -> list[Floats]:
        """For each recording, a row of what ``answer`` gives for each window."""
        windows, _ = self._segment(self._check(X, reset=False, allow_nan=True))
        return self._answers_of(windows, answer)

    def _answers_in_time(
        self, X: Any, answer: Callable[[Any], Any], columns: Any, dt: float | None
    ) -> list[pd.DataFrame]:
        """As ``_answers``, indexed by the time of each window's centre."""
        recordings = self._check(X, reset=False, allow_nan=True)
        windows, spans = self._segment(recordings)
        step = agreed_dt(dt, recordings.description.dt or (spans[0].dt if spans else None)) or 1.0
        if spans is None and hasattr(self.segmenter_, "window_starts"):
            starts = zip(self.segmenter_.window_starts(recordings.plain()), windows, strict=True)
            spans = [Spans(first, np.add(first, item.shape[2]), None) for first, item in starts]
        if spans:
            centres = ((np.add(span.starts, span.stops) - 1) / 2 for span in spans)
            indexes = [pd.Index(centre * step, name="time") for centre in centres]
        else:
            indexes = [pd.RangeIndex(len(item), name="window") for item in windows]
        tables = zip(self._answers_of(windows, answer), indexes, strict=True)
        return [pd.DataFrame(values, index, columns) for values, index in tables]

    def _answers_of(self, windows: Batch, answer: Callable[[Any], Any]) -> list[Floats]:
        def of_block(rows: list[int], block: Floats) -> Any:
            X = self._as_input([block], windows.context.take(np.array(rows)))
            return answer(described_for(self.estimator_, X))

        return window_outputs(windows.items, of_block, PREDICTION_VALUES)

    def _segmenter(self) -> Any:
        return Segmenter() if self.segmenter is None else self.segmenter

    def _weight_keyword(self) -> str | None:
        """The keyword that gives weights to the final step."""
        keyword = steps_of(self.estimator)[-1][0] + "sample_weight"
        return keyword if keyword in fit_keywords(self.estimator, "sample_weight") else None

    def _segment(self, recordings: Batch) -> tuple[Batch, Sequence[Spans] | None]:
        """The windows, and where they were cut if the segmenter says so."""
        windows = check_batch(self.segmenter_.transform(recordings.plain()))
        if not windows.windowed:
            raise ValueError(
                "segmenter must return (recordings, windows, channels, time) or a list of "
                "(windows, channels, time), as Segmenter does."
            )
        spans = windows.context.spans
        return windows.with_context(spans=None, covariates=recordings.covariates), spans

    def _as_input(self, parts: list[NDArray[Any]], context: Context) -> Any:
        """Join arrays of windows into what the estimator takes, one window a row."""
        if len({part.shape[1:] for part in parts}) > 1:
            return attach([window for part in parts for window in part], context)
        windows = np.concatenate(parts, dtype=np.float64)
        if reads_series(self.estimator):
            return attach(windows, context)
        return windows.reshape(len(windows), -1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self._segmenter()).input_tags.allow_nan
        return tags
