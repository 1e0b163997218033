"""The base of all feature transformers: map a measure over windows in parallel, then pool."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from sklchaos._core.batch import Batch, Piece
from sklchaos._core.checks import check_choice
from sklchaos._core.descriptions.description import DescriptionWarning, is_named
from sklchaos._core.estimators import RecordingsMixin
from sklchaos._core.lengths import Limits, least_length, strata_of, tells_apart
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats
from sklchaos._core.subjects import row_index
from sklchaos._core.window_times import window_times
from sklchaos.features._cache import cache_folder, load_row, row_path, store_row
from sklchaos.features._marked import around_gaps, with_channel_names
from sklchaos.features._pooling import Pool, check_pooling
from sklchaos.measures._signal import excerpt


class UndefinedMeasureWarning(UserWarning):
    """Some windows have a measure that is undefined, and so NaN.

    Examples
    --------
    >>> import warnings
    >>> from sklchaos.features import UndefinedMeasureWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", UndefinedMeasureWarning)
    """


class _Output(TransformerMixin):
    """scikit-learn does not say which output is asked for, but wraps ``transform`` to give it."""

    def transform(self, X: Any) -> Any:
        return X


class WindowFeatures(RecordingsMixin, _Output, BaseEstimator):
    """Base of the transformers that turn recordings into a named table. Subclass it for your own.

    It supplies shapes, descriptions, channels, pooling, workers and the cache. A subclass defines:

    ``_columns()``
        The names of the values of one window.
    ``_length_needed()``
        The fewest samples of a window, and in a few words what needs them.
    ``_measure(window)``
        The values of one ``(channels, time)`` window, with NaN for those that are undefined.
        Or ``_measure_batch(windows)``, with a row for each of several.

    It gets one channel at a time, unless it has a ``channels`` parameter that is ``"joint"``. Its
    constructor may take any of the :ref:`options of every feature transformer <feature-options>`.
    With ``memory``, it also states a ``cache_version``: see :doc:`/guide/scaling`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import WindowFeatures
    >>> class TurningFeatures(WindowFeatures):
    ...     def _columns(self):
    ...         return ["turning_points"]
    ...     def _length_needed(self):
    ...         return 3, "a turning point"
    ...     def _measure(self, window):
    ...         return [np.mean(np.diff(np.diff(window[0]) > 0))]
    >>> TurningFeatures().fit_transform([[0, 1, 0, 1], [0, 1, 2, 1]])
    array([[1. ],
           [0.5]])
    """

    pooling: Any = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False
    _shortest_trained = 0
    _marks = "gaps"
    # Threads suit measures that spend their time in kernels; others say "processes".
    _prefer = "threads"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters and learn those that are ``"auto"``.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        y : array of shape (recordings,), optional
            Labels. If the recordings' lengths give them away, equally many windows and samples of
            each are measured. ``max_windows_`` and ``max_length_`` say how many.
        """
        check_pooling(self.pooling)
        check_choice("channels", getattr(self, "channels", "separate"), ["joint", "separate"])
        check_choice("too_short", self.too_short, ["raise", "nan"])
        recordings = self._check(X)
        if self.too_short == "nan":
            # Settings that are learnt fit the shortest recording, which must not be an outlier.
            lengths = recordings.shapes[:, 2]
            typical = np.flatnonzero(lengths >= np.median(lengths) / 2)
            recordings, y = recordings.take(typical), y if y is None else np.asarray(y)[typical]
        clean = recordings.clean_parts()
        self.max_windows_, self.max_length_ = self._choose_limits(clean, y)
        self._warn_if_bad_channels_tell(recordings, y)
        self._learn(clean, y)
        # With a target, a model follows, which knows only such lengths as these.
        shortest = int(recordings.shapes[:, 2].min())
        self._shortest_trained = 0 if y is None else min(shortest, self.max_length_ or shortest)
        self._long_enough(recordings)
        return self

    def transform(self, X: Any) -> Any:
        """Return one row of features per recording.

        With pandas output, the index holds each row's subject and file where they are known.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        """
        recordings = self._check(X, reset=False)
        table, undefined = self._pooled_table(recordings)
        if undefined:
            warnings.warn(
                f"{type(self).__name__}: {undefined} of {recordings.shapes[:, 0].sum()} windows "
                "have an undefined measure, as a flat or short window or a bad channel does. It "
                "is NaN, and pooling skips it.",
                UndefinedMeasureWarning,
                stacklevel=3,
            )
        return self._indexed(table, recordings)

    def _pooled_table(self, recordings: Batch) -> tuple[Floats, int]:
        """A row for each of the checked recordings, and how many windows have a NaN."""
        recordings = Limits(vars(self).get("max_windows_")).cut(recordings)
        recordings = recordings.longest_clean() if vars(self).get("max_length_") else recordings
        kept = self._long_enough(recordings)
        # In order of length, recordings share the calls that measure them.
        order = np.flatnonzero(kept)[recordings.shapes[kept, 2].argsort(kind="stable")]
        if not kept.any():
            return np.full((len(kept), len(self.get_feature_names_out())), np.nan), 0
        is_in_order, folder = np.array_equal(order, np.arange(len(kept))), cache_folder(self)
        measured = recordings if is_in_order else recordings.take(order)
        # A wide table is filled in place, since each further copy costs as much as a cheap measure.
        table, undefined, done = np.empty(0), 0, 0
        for rows in [self._cached_rows(measured, folder)] if folder else self._rows(measured):
            table = table if done else np.full((len(kept), rows.shape[1] - 1), np.nan)
            table[order[done : done + len(rows)]] = rows[:, :-1]
            undefined, done = undefined + int(rows[:, -1].sum()), done + len(rows)
        return table, undefined

    def _indexed(self, table: Floats, recordings: Batch) -> Any:
        """The table with subjects and files in its index, if pandas output is asked for."""
        groups, files = recordings.groups, recordings.context.files
        if groups is None and files is None:
            return table
        output = _Output.transform(self, table)
        return output.set_axis(row_index(groups, files)) if hasattr(output, "index") else table

    def transform_windows(self, X: Any, dt: float | None = None) -> pd.DataFrame:
        """Return the features of every window, unpooled, to follow them along a recording.

        Parameters
        ----------
        X : array or list
            Windows, as a :class:`~sklchaos.Segmenter` returns them for Recordings. A recording
            that is not cut is one window.
        dt : float, optional
            Time between samples. Recordings state their own; otherwise it is 1.

        Returns
        -------
        DataFrame
            A row for each window: the number of its ``recording``, the times of its ``start`` and
            ``end``, and the features. The times are in seconds where the rate is known, and else
            in samples. A bare array of windows does not say where they were cut, so its times are
            NaN. The index holds the subjects and files, where they are known.
        """
        recordings = self._check(X, reset=False)
        kept, names = self._long_enough(recordings), self._window_columns()
        counts = recordings.shapes[:, 0]
        values = np.full((counts.sum(), len(names)), np.nan)
        if kept.any():
            tables = self._tables(recordings if kept.all() else recordings.take(kept))
            values[np.repeat(kept, counts)] = np.vstack(
                [t.reshape(-1, len(names)) for _, t in tables]
            )
        table = pd.DataFrame(values, columns=self._named(names), copy=False)
        table = pd.concat([window_times(recordings, dt), table], axis=1)
        if table["start"].isna().all():
            warnings.warn(
                "An array does not say where its windows were cut, so start and end are NaN. Give "
                "the segmenter Recordings: [Recording(x) for x in X].",
                DescriptionWarning,
                stacklevel=2,
            )
        known = replace(recordings.context, covariates=None, spans=None, sources=None)
        known = known.take(table["recording"].to_numpy())
        index = row_index(known.groups, known.files)
        return table if index is None else table.set_axis(index)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the columns: ``det``, or ``Fz_det_std`` with several channels and statistics.

        Channels without names are ``ch0``, ``ch1`` and so on.

        Parameters
        ----------
        input_features : ignored
            Accepted for pipelines.
        """
        check_is_fitted(self)
        names = self._named(self._window_columns())
        if not isinstance(self.pooling, str):
            names = [f"{name}_{statistic}" for name in names for statistic in self.pooling]
        return np.array(names, dtype=object)

    def _learn(self, recordings: Batch, y: Any) -> None:
        """Check the parameters and set fitted attributes."""

    def _columns(self) -> list[str]:
        """Names of the values of one channel or state, before pooling."""
        raise NotImplementedError

    def _length_needed(self) -> tuple[int, str]:
        """The shortest window, and the parameters that set it."""
        raise NotImplementedError

    def _measure(self, window: Floats) -> ArrayLike:
        """Values of one ``(channels, time)`` window."""
        raise NotImplementedError

    def _measure_batch(self, windows: Floats) -> ArrayLike:
        """Values of ``(windows, channels, time)``, one row each. Never write to ``windows``."""
        return np.array([self._measure(window) for window in windows])

    def _choose_limits(self, recordings: Batch, y: Any) -> Limits:
        """The most windows and samples to measure, so that their numbers do not give ``y`` away."""
        if not np.ptp(recordings.shapes, axis=0).any() or np.asarray(y).shape != (len(recordings),):
            return Limits()
        limits = Limits.harmless(recordings, strata_of(np.asarray(y)))
        for unit, most in limits._asdict().items():
            if most is not None:
                warnings.warn(
                    "The lengths of the recordings tell their labels apart, so "
                    f"{type(self).__name__} measures only the middle {most:,} {unit} of each. "
                    "Spans that are marked bad do not count as length. SegmentClassifier and "
                    "SegmentRegressor learn from every window.",
                    stacklevel=3,
                )
        return limits

    def _warn_if_bad_channels_tell(self, recordings: Batch, y: Any) -> None:
        sources = recordings.context.sources
        if recordings.context.marked is None or not sources or np.shape(y) != (len(sources),):
            return
        marks, strata = [source.bad_channels for source in sources], strata_of(np.asarray(y))
        is_bad = {name: np.array([name in own for own in marks]) for name in set().union(*marks)}
        if telling := sorted(name for name, bad in is_bad.items() if tells_apart(bad, strata)):
            warnings.warn(
                f"Whether {telling} are marked bad goes with the labels, so the NaN in their "
                "columns gives the labels away. Leave those channels out of all recordings.",
                stacklevel=3,
            )

    def _window_columns(self) -> list[str]:
        names = self._columns()
        if self._per_channel() and self.n_channels_in_ > 1:
            return [f"ch{c}_{name}" for c in range(self.n_channels_in_) for name in names]
        return list(names)

    def _named(self, columns: list[str]) -> list[str]:
        names = self._channel_labels(self.description_.channel_names, self.n_channels_in_)
        if len(names) == 1 or not is_named(names):
            return columns
        return [with_channel_names(column, names) for column in columns]

    def _long_enough(self, recordings: Batch) -> NDArray[np.bool_]:
        """Mark the recordings that can be measured. The others are refused, unless NaN will do."""
        needed, reason = max(self._length_needed(), least_length(self._shortest_trained))
        way_out = 'Or pass too_short="nan" for a row of NaN.'
        return recordings.long_enough(needed, reason, self.too_short, way_out)

    def _per_channel(self) -> bool:
        return getattr(self, "channels", "separate") == "separate"

    def _pieces(self, recordings: Batch, max_recordings: int) -> Iterator[Piece]:
        return recordings.pieces(max_recordings)

    def _measured_part(self, values: NDArray[Any]) -> NDArray[Any]:
        return excerpt(values, vars(self).get("max_length_") or values.shape[-1])

    def _measure_piece(self, piece: Piece) -> tuple[int, Floats]:
        values = self._measured_part(piece.values)
        n_recordings, n_windows, n_channels, length = values.shape
        windows = np.require(values, np.float64, ["C", "W", "A"])
        windows = windows.reshape(-1, 1 if self._per_channel() else n_channels, length)
        table = np.asarray(self._measure_batch(windows), dtype=np.float64)
        return piece.first, table.reshape(n_recordings, n_windows, -1)

    def _measure_marked(self, piece: Piece, columns: list[str]) -> tuple[int, Floats]:
        """As ``_measure_piece``, where some windows may have NaN for what is marked bad."""
        if all(np.isfinite(values).all() for values in piece.values):
            return self._measure_piece(piece)

        def measure(window: Floats) -> Floats:
            return self._measure_piece(Piece(0, window[None, None]))[1][0, 0]

        def row(window: Floats) -> Floats:
            if np.isfinite(window).all():
                return measure(window)
            return around_gaps(window, measure, columns, self._length_needed()[0])

        recordings = (values.reshape(-1, *values.shape[-2:]) for values in piece.values)
        return piece.first, np.array([list(map(row, windows)) for windows in recordings])

    def _tables(self, recordings: Batch) -> Iterator[tuple[int, Floats]]:
        """Yield each piece's first row and its ``(recordings, windows, columns)``, in order."""
        # Few recordings are still spread over all the workers.
        pieces = self._pieces(recordings, -(-len(recordings) // effective_n_jobs(self.n_jobs)))
        total, name = int(recordings.shapes[:, 0].sum()), type(self).__name__
        measure: Any = self._measure_piece
        if recordings.context.marked is not None:
            measure = partial(self._measure_marked, columns=self._window_columns())
        with tqdm(total=total, desc=name, unit="window", disable=not self.verbose) as progress:
            for first, table in parallel_map(measure, pieces, self.n_jobs, self._prefer):
                progress.update(table.shape[0] * table.shape[1])
                yield first, table

    def _rows(self, recordings: Batch) -> Iterator[Floats]:
        """Yield pooled rows in order, each ending in its count of windows with a NaN."""
        statistics = check_pooling(self.pooling)
        if statistics == ["mean"] and not recordings.windowed:  # there is nothing to pool
            for _, table in self._tables(recordings):
                yield np.hstack([table[:, 0], np.isnan(table).any(axis=2)])
            return
        for _, parts in groupby(self._tables(recordings), key=lambda part: part[0]):
            pool, undefined = Pool(statistics), 0
            for _, table in parts:
                pool.add(table)
                undefined += np.isnan(table).any(axis=2).sum(axis=1)
            yield np.column_stack([pool.result(), undefined])

    def _cached_rows(self, recordings: Batch, folder: Path) -> Floats:
        paths = [row_path(folder, recording) for recording in recordings]
        rows: dict[Path, Any] = {path: load_row(path) for path in paths}
        if missing := {path: row for row, path in enumerate(paths) if rows[path] is None}:
            blocks = self._rows(recordings.take(list(missing.values())))
            for path, row in zip(missing, (row for rows in blocks for row in rows), strict=True):
                store_row(path, row)
                rows[path] = row
        return np.array([rows[path] for path in paths])
