"""What a fitted model of any kind says of the windows of one recording."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_outlier_detector, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.descriptions.description import Description, same_rate
from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.segments import SegmentModel
from sklchaos._learners.wrapped import is_from, reads_series, steps_of, takes_recordings
from sklchaos.detection._anomaly import ChaosAnomalyDetector
from sklchaos.detection._anomaly_windows import with_history
from sklchaos.detection._series import Series
from sklchaos.preprocessing import Segmenter

UNKNOWN = "unknown"
# Windows go to the model in batches of about this many values.
BATCH_VALUES = 2**20
# Where classifiers of sktime and aeon note the length of their rows, if they do.
LENGTH_ATTRIBUTES = ("series_length", "series_length_", "n_timepoints_")


class Reader:
    """Hands windows to a fitted classifier, regressor or detector, and collects its answers."""

    def __init__(self, model: Any) -> None:
        self.model = model = getattr(model, "best_estimator_", model)
        # A regressor of a transformed target hands its input on as it is.
        self.inner = getattr(model, "regressor_", model)
        self.steps = [step for _, step in steps_of(self.inner)]
        first, last = self.steps[0], self.steps[-1]
        if not (hasattr(model, "predict") or hasattr(model, "predict_proba")):
            raise ValueError(f"{type(model).__name__} is no classifier, regressor or detector.")
        if is_from("sktime", last) or is_from("aeon", last):
            is_number = any(base.__name__ == "BaseRegressor" for base in type(last).__mro__)
            self.kind = "regressor" if is_number else "classifier"
        elif isinstance(last, BaseEstimator):
            check_is_fitted(last)
            self.kind = "regressor" if is_regressor(last) else "classifier"
            self.kind = "detector" if is_outlier_detector(last) else self.kind
        else:
            self.kind = "classifier"
        self.description: Description = getattr(first, "description_", Description())
        self.n_channels: int | None = getattr(first, "n_channels_in_", None)
        self.history = model._history if isinstance(model, ChaosAnomalyDetector) else 0

    @property
    def classes(self) -> list[Any]:
        return np.asarray(getattr(self.model, "classes_", [])).tolist()

    def own_windows(self) -> tuple[int | None, int | None]:
        """The window and the step that the model was trained with, in its samples, if it says."""
        first, last = self.steps[0], self.steps[-1]
        if isinstance(first, ChaosAnomalyDetector):
            return first.window_, None
        cutter = steps_of(first.segmenter_)[0][1] if isinstance(first, SegmentModel) else first
        if isinstance(cutter, Segmenter):
            is_one_row = cutter is not first or isinstance(last, ChaosAnomalyDetector)
            return (cutter.window, cutter.step) if is_one_row else (None, None)
        if hasattr(first, "_extent"):
            return first._extent.usual[1] if first._extent.usual[1] > 1 else None, None
        names = *LENGTH_ATTRIBUTES, "_shortest_trained", "n_features_in_"
        return next((int(n) for name in names if (n := getattr(first, name, None))), None), None

    def trained_window(self, series: Series, way_out: str) -> int:
        """The samples of ``series`` that last as long as a row in training."""
        if (window := self.own_windows()[0]) is None:
            raise ValueError(
                f"This {type(self.model).__name__} does not say how long its training rows were. "
                + way_out
            )
        given, own = series.description.dt, self.description.dt
        return round(window * own / given) if given and own else window

    def check_window(self, window: int, way_out: str) -> None:
        """Refuse rows of a length that the model would take without a word."""
        names = ["window_"] if isinstance(self.model, ChaosAnomalyDetector) else LENGTH_ATTRIBUTES
        for name in names:
            if (trained := getattr(self.model, name, None)) and trained != window:
                raise ValueError(
                    f"{type(self.model).__name__} was trained on rows of {trained} samples, but a "
                    f"window has {window}. {way_out.format(trained)}"
                )

    def answers(self, series: Series, starts: Indices, stops: Indices) -> tuple[Floats, Any]:
        """A row of numbers for each window, NaN if it has a gap, and which are unfamiliar."""
        width = {"classifier": len(self.classes), "regressor": 1, "detector": 2}[self.kind]
        values, is_unknown = np.full((len(starts), width), np.nan), np.zeros(len(starts), bool)
        size = len(series.signal) * int((stops - starts).max(initial=1))
        for batch in slices(len(starts), BATCH_VALUES // size):
            rows = np.arange(len(starts))[batch]
            parts = [series.part(starts[row], stops[row]) for row in rows]
            is_whole = np.array([part.is_whole() for part in parts])
            rows, parts = (
                rows[is_whole],
                [p for p, whole in zip(parts, is_whole, strict=True) if whole],
            )
            if not len(rows):
                continue
            if isinstance(self.model, ChaosAnomalyDetector):
                values[rows] = self._scores(series, starts[rows], parts)
            else:
                values[rows], familiar = self._predict(parts)
                is_unknown[rows] = np.logical_not(familiar)
        values[is_unknown] = np.nan
        return values, is_unknown

    def table(self, values: Floats, is_unknown: Any) -> pd.DataFrame:
        """The answers with their columns' names."""
        if self.kind == "detector":
            # What a detector cannot even measure is unlike what it saw.
            return pd.DataFrame({"score": values[:, 0], "anomaly": (values[:, 1] < 0) | is_unknown})
        if self.kind == "regressor":
            return pd.DataFrame({"prediction": values[:, 0], UNKNOWN: is_unknown})
        labels = np.array(self.classes, object)[values.argmax(axis=1)]
        labels[np.isnan(values[:, 0])] = np.nan
        labels[is_unknown] = UNKNOWN
        taken = "start", "end", "label"
        names = [f"class {name}" if name in taken else name for name in self.classes]
        return pd.DataFrame(
            {"label": pd.Series(labels, dtype=object), **dict(zip(names, values.T, strict=True))}
        )

    def _scores(self, series: Series, starts: Indices, parts: list[Series]) -> Floats:
        """Our detector also looks at the cycle that ends with each window."""
        detector, first = self.model, max(0, starts[0] - self.history)
        whole = self._as_input([series.part(first, starts[-1] + detector.window_)], as_list=True)
        signal = detector._check(whole, reset=False, allow_nan=True)[0][0]
        windows = (with_history(signal, s - first, detector.window_, self.history) for s in starts)
        names = detector.description_.covariate_names
        covariates = [[np.median(part.covariates[name]) for name in names] for part in parts]
        scores = detector._scores_of(windows, np.array(covariates))
        return np.column_stack([scores, scores - detector.offset_])

    def _predict(self, parts: list[Series]) -> tuple[Any, Any]:
        model, X = self.model, self._as_input(parts)
        if isinstance(model, SegmentModel) and _knows_its_limits(model.estimator_):
            windows = model._segment(model._check(X, reset=False))
            counts = windows.shapes[:, 0]
            inner = model._as_input(windows, [np.arange(count) for count in counts])
            values, familiar = self._ask(model.estimator_, inner)
            if counts.max() > 1:
                # The familiar windows answer, if they are the most.
                owners = np.repeat(np.arange(len(counts)), counts)
                votes = pd.DataFrame(values).where(pd.Series(familiar), axis=0).groupby(owners)
                combine = getattr(model, "_vote", lambda rows: rows.mean(axis=0))
                familiar = 2 * votes[0].count().to_numpy() > counts
                values = np.array(
                    [
                        combine(v.dropna().to_numpy()) if f else values[0]
                        for (_, v), f in zip(votes, familiar, strict=True)
                    ]
                )
            return values, familiar
        return self._ask(model, X)

    def _ask(self, model: Any, X: Any) -> tuple[Floats, Any]:
        """Follow the steps of a pipeline, to see where a window leaves what they can judge."""
        *before, last = (step for _, step in steps_of(model))
        if not isinstance(model, Pipeline) or not _is_scikit_learns(last):
            before, last = [], model
        is_defined = np.ones(len(X), bool)
        for step, following in pairwise([*before, last]):
            X = step.transform(X)
            is_table = isinstance(X, np.ndarray | pd.DataFrame) and X.ndim == 2
            if (
                is_table
                and _is_scikit_learns(following)
                and not get_tags(following).input_tags.allow_nan
            ):
                # The measures of a flat window are undefined, and this step would refuse them.
                is_known = ~np.asarray(pd.isna(X)).any(axis=1)
                X, is_defined[is_defined] = X[is_known], is_known
                if not is_known.any():
                    return np.full((len(is_defined), 1), np.nan), is_defined
        answers, familiar = self._ask_last(last, X)
        values = np.full((len(is_defined), answers.shape[1]), np.nan)
        values[is_defined] = answers
        is_defined[is_defined] = familiar
        return values, is_defined

    def _ask_last(self, model: Any, X: Any) -> tuple[Floats, Any]:
        if _knows_its_limits(model):
            values, familiar = model._answers(X)
            return np.reshape(values, (len(familiar), -1)), familiar
        if self.kind == "detector":
            scores = model.score_samples(X)
            return np.column_stack([scores, scores - self.steps[-1].offset_]), True
        if self.kind == "regressor":
            if (values := np.asarray(model.predict(X))).size > len(values):
                raise ValueError("This regressor has several targets. Monitor one model for each.")
            return values.reshape(-1, 1), True
        if hasattr(model, "predict_proba"):
            return np.asarray(model.predict_proba(X)), True
        return np.asarray(model.predict(X))[:, None] == np.asarray(self.classes), True

    def has_own_rate(self, series: Series) -> bool:
        given, own = series.description.dt, self.description.dt
        return given is None or own is None or same_rate(given, own)

    def _as_input(self, parts: list[Series], as_list: bool = False) -> Any:
        first = parts[0]
        # An array is trusted to have the model's channels and units, as in predict.
        says_only_rate = replace(first.description, dt=None) == Description()
        are_timed = first.description.dt and self.description.dt
        if takes_recordings(self.inner) and (are_timed or not says_only_rate):
            if says_only_rate:
                known = replace(self.description, dt=first.description.dt)
                parts = [replace(part, description=known) for part in parts]
            return [part.recording() for part in parts]
        # Recordings in a list may have any length, as those of a model that cuts them itself do.
        as_list = as_list or isinstance(self.steps[0], SegmentModel | Segmenter)
        if as_list or len({part.length for part in parts}) > 1:
            return [part.signal for part in parts]
        windows = np.stack([part.signal for part in parts])
        is_table = windows.shape[1] == 1 or not reads_series(self.model)
        return windows.reshape(len(windows), -1) if is_table else windows


def _is_scikit_learns(step: Any) -> bool:
    return isinstance(step, BaseEstimator) and not is_from("aeon", step)


def _knows_its_limits(model: Any) -> bool:
    return hasattr(steps_of(model)[-1][1], "_answers") and hasattr(
        steps_of(model)[-1][1], "is_familiar"
    )
