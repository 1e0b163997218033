"""What all estimators of recordings share, and the base of series-in, series-out steps."""

import warnings
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.description import Description, DescriptionWarning
from sklchaos._core.descriptions.marks import across_gaps
from sklchaos._core.descriptions.recording import default_names
from sklchaos._core.descriptions.recording_list import RecordingList
from sklchaos._core.descriptions.sources import is_from_mne, unpack
from sklchaos._core.finite import Marks
from sklchaos._core.inputs import check_batch
from sklchaos._core.lazy import Computed
from sklchaos._core.series import agreed_dt
from sklchaos._core.storage.stored import StoredMixin
from sklchaos._core.subjects import fingerprints, warn_if_scored_on_training_subjects
from sklchaos._core.windows import as_one_window, each_window, is_on_disk, window_of

# Series do not fit in a DataFrame, so scikit-learn must not wrap them for pandas output.
_UNWRAPPED: dict[str, Any] = {"auto_wrap_output_keys": None}
# Short epochs of dense EEG or MEG have more channels than samples, but not this many times more.
MAX_CHANNELS_PER_SAMPLE = 2

Kind = TypeVar("Kind", bound=type)


@dataclass_transform(eq_default=False)
def with_constructor(kind: Kind) -> Kind:
    """Give an estimator a constructor that stores the parameters which its body declares."""
    dataclass(repr=False, eq=False, match_args=False)(kind)
    # Dask and pandas take a dataclass for its fields alone, and would drop what fit has learnt.
    for marker in ("__dataclass_fields__", "__dataclass_params__"):
        delattr(kind, marker)
    return kind


class RecordingsMixin(StoredMixin):
    """Checks input against the shape contract, and brings it to what ``fit`` saw."""

    description_: Description
    _uses_covariates: ClassVar = False
    # False for an estimator of images, whose last two axes may have any lengths.
    _time_is_last: ClassVar = True
    # What becomes of spans and channels that are marked bad: see check_batch.
    _marks: ClassVar[Marks] = "refuse"
    # True for a stored estimator, whose columns were numbered even where channels had names.
    _numbers_channels = False
    _subjects_in_fit: NDArray[np.uint64] | None = None

    def _check(self, X: Any, reset: bool = True, allow_nan: bool = False) -> Batch:
        return self._check_first(X, allow_nan) if reset else self._check_later(X, allow_nan)

    def _check_first(self, X: Any, allow_nan: bool) -> Batch:
        recordings = check_batch(X, allow_nan, None, self._coarsest_dt(), self._marks)
        context = recordings.context
        is_bare = recordings.description.channel_names is None and not context.is_described
        if is_bare and self._time_is_last and not isinstance(X, Batch):
            _check_axes(recordings)
        self.n_channels_in_ = recordings.n_channels
        for name in ("n_features_in_", "_table_columns", "_numbers_channels"):
            vars(self).pop(name, None)
        if recordings.stacked and recordings.rank == 2:
            self.n_features_in_ = recordings[0].shape[2]
            if isinstance(X, pd.DataFrame) and X.columns.is_unique:
                self._table_columns = list(X.columns)
        covariates = recordings.covariates if self._uses_covariates else None
        names = () if covariates is None else tuple(sorted(covariates.dropna(axis=1, how="all")))
        self.description_ = replace(recordings.description, covariate_names=names)
        if isinstance(X, Batch):  # an inner step, whose owner names the channels and sees scores
            self._numbers_channels = True
        else:
            self._subjects_in_fit = fingerprints(context.groups)
        return self._with_fitted_covariates(recordings)

    def _check_later(self, X: Any, allow_nan: bool) -> Batch:
        check_is_fitted(self)
        columns = getattr(self, "_table_columns", None)
        if columns and isinstance(X, pd.DataFrame) and set(X.columns) == set(columns):
            X = X[columns]
        wanted = self.description_
        if wanted.dt is None and getattr(self, "dt", None) and _states_rate(X):
            wanted = replace(wanted, dt=self.dt)  # type: ignore[attr-defined]
        if not isinstance(X, list | Batch) and len(getattr(X, "shape", ())) == 2:
            self._check_table_length(X.shape[1])
        coarsest = max(self._coarsest_dt() or 0, wanted.dt or 0)
        recordings = check_batch(X, allow_nan, wanted, coarsest, self._marks)
        warn_if_scored_on_training_subjects(self._subjects_in_fit, recordings.groups)
        if recordings.n_channels != self.n_channels_in_:
            is_transposed = recordings[0].shape[2] == self.n_channels_in_
            way_out = "Pass the same channels as in fit."
            raise ValueError(
                f"X has {recordings.n_channels} channel(s), but {type(self).__name__} was fitted "
                f"on {self.n_channels_in_}. {_TRANSPOSE if is_transposed else way_out}"
            )
        if (
            self._uses_covariates
            and recordings.covariates is not None
            and not wanted.covariate_names
        ):
            warnings.warn(
                f"X has the covariates {list(recordings.covariates)}, but none reached fit, so "
                "they are not used. Fit on Recordings, with no other library's step before this.",
                DescriptionWarning,
                stacklevel=2,
            )
        return self._with_fitted_covariates(recordings)

    def _with_fitted_covariates(self, recordings: Batch) -> Batch:
        if not self._uses_covariates:
            return recordings
        names, given = list(self.description_.covariate_names), recordings.covariates
        if missing := [name for name in names if given is None or name not in given]:
            raise ValueError(
                f"{type(self).__name__} was fitted with the covariates {names}, and X lacks "
                f"{missing}. Pass Recordings that have them; NaN stands for an unknown value."
            )
        used = None if given is None or not names else given[names]
        return recordings.with_context(covariates=used)

    def _coarsest_dt(self) -> float | None:
        """The lowest rate that holds all that this step uses, as a time between samples."""
        return None

    def _channel_labels(self, names: Sequence[str] | None, count: int) -> Sequence[str]:
        """What stands for each channel in the names of columns."""
        is_usable = names and len(set(names)) == count and not self._numbers_channels
        return names if names and is_usable else default_names(count)

    def _dt(self) -> float:
        """The parameter ``dt``, or else what the recordings in ``fit`` state."""
        dt = agreed_dt(getattr(self, "dt", None), self.description_.dt)
        if self.description_.events:
            raise ValueError(
                f"{type(self).__name__} needs a sampled wave, and these recordings are series of "
                "events, or unevenly sampled. For an even grid, read them with resample_to=."
            )
        if dt is None:
            raise ValueError(
                f"{type(self).__name__} needs the time between samples. Give dt (250 Hz is "
                "1 / 250), or pass Recordings that state it, such as data.recordings."
            )
        return dt

    def _check_table_length(self, length: int) -> None:
        if length != getattr(self, "n_features_in_", length):
            raise ValueError(
                f"X has {length} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. 2D input must keep its length; 3D input "
                "(X[:, None]) or a list of recordings allows other lengths."
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.three_d_array = True
        return tags


_TRANSPOSE = "If X is (recordings, time, channels), transpose it: time is the last axis."


def _states_rate(X: Any) -> bool:
    first = next(iter(X), None) if isinstance(X, list | tuple) else X
    if isinstance(X, pd.DataFrame | np.ndarray):  # their rows are the recordings
        return False
    return is_from_mne(first) or unpack(first, picks_by_name=True)[1].dt is not None


def _check_axes(recordings: Batch) -> None:
    """Catch ``(recordings, time, channels)``, the order of Keras and tslearn."""
    channels, length = recordings.n_channels, int(recordings.shapes[:, 2].max())
    if channels <= length:
        return
    message = (
        f"X is read as {channels} channels because time is the last axis, with only {length} "
        "sample(s) in each. If it is (recordings, time, channels), transpose it: "
        "X.swapaxes(-1, -2). If it is meant so, pass a list of Recordings."
    )
    if channels > MAX_CHANNELS_PER_SAMPLE * length:
        raise ValueError(message)
    warnings.warn(message, DescriptionWarning, stacklevel=5)


class SeriesTransformer(RecordingsMixin, TransformerMixin, BaseEstimator, **_UNWRAPPED):
    """Base of the steps that return series.

    A subclass defines ``_transform_recording``, or ``_transform`` if the output has another rank,
    and ``_describe_output`` if it changes the channels, the rate or the units. It accepts NaN if
    its ``allow_nan`` tag says so. Described input comes back as a RecordingList.
    """

    _marks: ClassVar[Marks] = "gaps"

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs | _UNWRAPPED)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters and learn what the step needs.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        y : ignored
            Accepted for pipelines.
        """
        self._learn(self._check(X, allow_nan=self.__sklearn_tags__().input_tags.allow_nan), y)
        return self

    def transform(self, X: Any) -> Any:
        """Transform each recording. A row stays one recording.

        Arrays give arrays. Recordings and other described input give a
        :class:`~sklchaos.datasets.RecordingList`.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        """
        allow_nan = self.__sklearn_tags__().input_tags.allow_nan
        recordings = self._check(X, reset=False, allow_nan=allow_nan)
        return self._hand_on(self._transform(recordings), recordings)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: series make no DataFrame, and later steps can still give pandas output."""
        return self

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the output channels, so that a pipeline can name its columns."""
        check_is_fitted(self)
        names = self._describe_output(self.description_).channel_names
        return np.array(self._channel_labels(names, self._n_channels_out()), dtype=object)

    def _n_channels_out(self) -> int:
        return self.n_channels_in_

    def _length_out(self, length: int) -> int:
        return length

    def _describe_output(self, description: Description) -> Description:
        """By default, other channels than the input's have no names and no units."""
        is_same = self._n_channels_out() == self.n_channels_in_
        return description if is_same else replace(description, channel_names=None, units=None)

    def _hand_on(self, output: Any, recordings: Batch, **changes: Any) -> Any:
        """``output`` as it is for bare input, and as Recordings for described input."""
        if not recordings.context.is_described or isinstance(output, RecordingList):
            return output
        if not isinstance(output, Batch):
            rank = output[0].ndim + 1
            output = Batch([x[(None,) * (4 - rank)] if rank < 4 else x for x in output], rank)
        description = self._describe_output(recordings.description)
        context = replace(recordings.context, description=description, **changes)
        return replace(output, context=context).as_recordings()

    def _learn(self, recordings: Batch, y: Any) -> None:
        """Check the parameters and set fitted attributes."""

    def _transform(self, recordings: Batch) -> Any:
        in_memory = np.flatnonzero([not is_on_disk(item) for item in recordings])
        if len(in_memory):
            copied = recordings if len(in_memory) == len(recordings) else recordings.take(in_memory)
            copied.require_room("Put this step before the segmenter, or pass fewer recordings.")
        # What is on disk is transformed when it is read, by the step as it is fitted now.
        step, items = copy(self) if len(in_memory) < len(recordings) else self, []
        for row, item in enumerate(recordings):
            is_marked = recordings.context.is_marked(row)
            work = step._transform_marked if is_marked else step._transform_recording
            shape = self._n_channels_out(), self._length_out(item.shape[2])
            if not is_on_disk(item):
                items.append(work(np.asarray(item, dtype=np.float64)))
            elif recordings.windowed:
                items.append(each_window(item, partial(_on_any_axes, work), shape))
            else:
                whole = Computed(window_of(item), partial(_on_any_axes, work), shape)
                items.append(as_one_window(whole))
        return recordings.restore(items)

    def _transform_marked(self, windows: NDArray[np.float64]) -> NDArray[np.float64]:
        """As ``_transform_recording``, for windows with NaN where they are marked bad."""
        return across_gaps(self._transform_recording, windows)

    def _transform_recording(self, windows: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return a new ``(windows, channels, time)`` array, leaving the given one as it is."""
        raise NotImplementedError


def _on_any_axes(work: Callable[[Any], Any], values: NDArray[Any]) -> NDArray[Any]:
    output = work(np.asarray(values, np.float64).reshape(-1, *values.shape[-2:]))
    return output.reshape(*values.shape[:-2], *output.shape[1:])
