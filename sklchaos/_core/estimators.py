"""What all estimators of recordings share, and the base of series-in, series-out steps."""

import warnings
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.context import Context, attach, attached
from sklchaos._core.descriptions.description import Description, DescriptionWarning
from sklchaos._core.descriptions.recording import default_names
from sklchaos._core.descriptions.sources import states_rate
from sklchaos._core.inputs import check_batch
from sklchaos._core.series import agreed_dt
from sklchaos._core.storage.stored import StoredMixin

# Series do not fit in a DataFrame, so scikit-learn must not wrap them for pandas output.
_UNWRAPPED: dict[str, Any] = {"auto_wrap_output_keys": None}
# Short epochs of dense EEG or MEG have more channels than samples, but not this many times more.
MAX_CHANNELS_PER_SAMPLE = 2


class RecordingsMixin(StoredMixin):
    """Checks input against the shape contract, and brings it to what ``fit`` saw."""

    description_: Description
    _uses_covariates: ClassVar = False
    # False for an estimator of images, whose last two axes may have any lengths.
    _time_is_last: ClassVar = True

    def _check(self, X: Any, reset: bool = True, allow_nan: bool = False) -> Batch:
        return self._check_first(X, allow_nan) if reset else self._check_later(X, allow_nan)

    def _check_first(self, X: Any, allow_nan: bool) -> Batch:
        recordings = check_batch(X, allow_nan)
        is_bare = recordings.description.channel_names is None and attached(X) is None
        if is_bare and self._time_is_last and not isinstance(X, Batch):
            _check_axes(recordings)
        self.n_channels_in_ = recordings.n_channels
        for name in ("n_features_in_", "_table_columns"):
            vars(self).pop(name, None)
        if recordings.stacked and recordings.rank == 2 and not recordings.context.from_recordings:
            self.n_features_in_ = recordings[0].shape[2]
            if isinstance(X, pd.DataFrame) and X.columns.is_unique:
                self._table_columns = list(X.columns)
        covariates = recordings.covariates if self._uses_covariates else None
        names = () if covariates is None else tuple(sorted(covariates.dropna(axis=1, how="all")))
        self.description_ = replace(recordings.description, covariate_names=names)
        return self._with_fitted_covariates(recordings)

    def _check_later(self, X: Any, allow_nan: bool) -> Batch:
        check_is_fitted(self)
        columns = getattr(self, "_table_columns", None)
        if columns and isinstance(X, pd.DataFrame) and set(X.columns) == set(columns):
            X = X[columns]
        context, wanted = attached(X) or Context(), self.description_
        if wanted.dt is None and (states_rate(X) or context.description.dt):
            wanted = replace(wanted, dt=getattr(self, "dt", None))
        if len(getattr(X, "shape", ())) == 2 and not context.from_recordings:
            self._check_table_length(X.shape[1])
        recordings = check_batch(X, allow_nan, wanted, self._coarsest_dt())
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
                "they are not used. Fit on Recordings, in a pipeline without memory.",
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
        """The lowest rate that holds all that this step uses, if that is below the fitted one."""
        return None

    def _dt(self) -> float:
        """The parameter ``dt``, or else what the recordings in ``fit`` state."""
        dt = agreed_dt(getattr(self, "dt", None), self.description_.dt)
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
    its ``allow_nan`` tag says so.
    """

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

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        """
        allow_nan = self.__sklearn_tags__().input_tags.allow_nan
        recordings = self._check(X, reset=False, allow_nan=allow_nan)
        recordings = recordings.stack() if recordings.context.from_recordings else recordings
        return self._hand_on(self._transform(recordings), recordings)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: series stay arrays, so that later steps can give pandas output."""
        return self

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the output channels, so that a pipeline can name its columns."""
        check_is_fitted(self)
        return np.array(default_names(self._n_channels_out()), dtype=object)

    def _n_channels_out(self) -> int:
        return self.n_channels_in_

    def _describe_output(self, description: Description) -> Description:
        """By default, other channels than the input's have no names and no units."""
        is_same = self._n_channels_out() == self.n_channels_in_
        return description if is_same else Description(dt=description.dt)

    def _hand_on(self, output: Any, recordings: Batch, **changes: Any) -> Any:
        """``output`` with the context of ``recordings``, for the next step."""
        if attached(output) is not None and not changes:
            return output
        description = self._describe_output(self.description_)
        return attach(output, replace(recordings.context, description=description, **changes))

    def _learn(self, recordings: Batch, y: Any) -> None:
        """Check the parameters and set fitted attributes."""

    def _transform(self, recordings: Batch) -> Any:
        recordings.require_room("Put this step before the segmenter, or pass fewer recordings.")
        return recordings.restore(
            [self._transform_recording(np.asarray(item, dtype=np.float64)) for item in recordings]
        )

    def _transform_recording(self, windows: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return a new ``(windows, channels, time)`` array, leaving the given one as it is."""
        raise NotImplementedError
