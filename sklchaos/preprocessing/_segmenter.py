"""Cutting recordings into windows."""

import zlib
from dataclasses import KW_ONLY
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags, check_consistent_length

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice, check_integer
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos._core.inputs import check_batch
from sklchaos._core.windows import Spans, cut_windows, materialize, window_of, window_starts
from sklchaos.measures._cycles import are_whole


@with_constructor
class Segmenter(SeriesTransformer):
    """Cut each recording into windows, and keep them together in the recording's row.

    Labels stay aligned, and cross-validation cannot put windows of one recording on both sides.
    The windows are a read-only view of the input, so overlap costs no memory. Samples after the
    last whole window are dropped: nothing is padded.

    Parameters
    ----------
    window : int, default=200
        Samples in a window.
    step : int, optional
        Samples from one window's start to the next. By default ``window``: no overlap.
    gaps : {"raise", "skip"}, default="raise"
        Refuse NaN and infinity, or keep the windows that have none. Windows that touch a span
        that is marked bad are always left out.

    Examples
    --------
    The output is ``(recordings, windows, channels, time)``, or a list with one
    ``(windows, channels, time)`` array per recording if the input is a list or gaps are skipped.
    Recordings come back as Recordings, which also say where each window was cut.

    >>> import numpy as np
    >>> from sklchaos import Segmenter
    >>> Segmenter(200, step=100).fit_transform(np.zeros((5, 1000))).shape
    (5, 9, 1, 200)
    """

    window: int = 200
    step: int | None = None
    _: KW_ONLY
    gaps: str = "raise"

    def window_starts(self, X: Any) -> list[NDArray[np.intp]]:
        """Return, for each recording, the first sample of each window that ``transform`` gives.

        Parameters
        ----------
        X : array or list of arrays
            Recordings, as for ``transform``.
        """
        recordings = self._check(X, reset=False, allow_nan=self.gaps == "skip")
        self._require_whole(recordings)
        return [np.asarray(starts) for starts in self._starts(recordings)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.gaps == "skip"
        return tags

    def _step(self) -> int:
        return self.window if self.step is None else self.step

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_integer("window", self.window)
        check_integer("step", self._step())
        check_choice("gaps", self.gaps, ["raise", "skip"])
        self._require_whole(recordings)

    def _require_whole(self, recordings: Batch) -> None:
        if recordings.windowed:
            raise ValueError("X is already cut into windows. Use one segmenter in a pipeline.")
        recordings.require_length(self.window, f"window={self.window}")

    def _transform(self, recordings: Batch) -> Any:
        self._require_whole(recordings)
        recordings = recordings.stack_if_short()
        starts, is_described = self._starts(recordings), recordings.context.is_described
        if recordings.stacked and self.gaps != "skip":
            windows = cut_windows(recordings.items[:, 0], starts[0], self.window)
        else:
            pairs = zip(map(window_of, recordings), starts, strict=True)
            windows = [cut_windows(signal, at, self.window) for signal, at in pairs]
        if not is_described:
            return materialize(windows) if self.gaps == "skip" else windows
        spans = [Spans.of(at, self.window, recordings.description.dt) for at in starts]
        return self._hand_on(windows, recordings, spans=spans)

    def _starts(self, recordings: Batch) -> list[Any]:
        """Ranges where no window is skipped, since those take no memory."""
        lengths, context = recordings.shapes[:, 2].tolist(), recordings.context
        by_length = {n: window_starts(n, self.window, self._step()) for n in set(lengths)}
        starts = [by_length[length] for length in lengths]
        if self.gaps != "skip" and context.marked is None:
            return starts
        return [
            self._clean(recordings, row, at)
            if self.gaps == "skip" or context.is_marked(row)
            else at
            for row, at in enumerate(starts)
        ]

    def _clean(self, recordings: Batch, row: int, starts: range) -> Any:
        """The starts of the windows that have no gap."""
        context, at = recordings.context, np.arange(starts.start, starts.stop, starts.step)
        is_clean = are_whole(
            window_of(recordings[row]), at, at + self.window, context.is_marked(row)
        )
        if not is_clean.any():
            raise ValueError(
                f"Every window of r{context.name(row)[1:]} has NaN or infinity, with "
                f"window={self.window}, or is marked bad in a span or in all channels. Use a "
                "shorter window or step, fill the gaps, or leave the recording out."
            )
        return starts if is_clean.all() and context.is_described else at[is_clean]


class Segments(NamedTuple):
    """What :func:`segment` returns: windows as rows, each with its recording's label and group.

    Examples
    --------
    >>> from sklchaos import segment
    >>> segment([[1, 2, 3, 4]], window=2).groups
    array([0, 0])
    """

    X: Any
    y: Any
    groups: NDArray[Any]


def segment(
    X: Any,
    y: ArrayLike | None = None,
    groups: Any = None,
    *,
    window: int,
    step: int | None = None,
    gaps: str = "raise",
) -> Segments:
    """Cut recordings into windows, and return one window a row.

    Always split the rows by the returned groups: see :doc:`/guide/leakage`.

    Parameters
    ----------
    X : array or list of arrays
        Recordings, in any shape of :doc:`/guide/shapes`.
    y : array of shape (recordings,), optional
        Labels.
    groups : array of shape (recordings,), optional
        The patient or system of each recording. By default it is a Recording's ``group``, or
        else each recording is its own.
    window, step : int
        As in :class:`Segmenter`.
    gaps : {"raise", "skip"}, default="raise"
        As in :class:`Segmenter`.

    Returns
    -------
    X : array of shape (windows, channels, time), or RecordingList
        A copy for arrays. For described input, each window is a Recording that shares its samples,
        and has its group.
    y : array of shape (windows,), or None
    groups : array of shape (windows,)

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import segment
    >>> windows, labels, groups = segment([np.ones(300), np.ones(200)], ["a", "b"], window=100)
    >>> windows.shape, groups
    ((5, 1, 100), array([0, 0, 0, 1, 1]))
    """
    windows = check_batch(Segmenter(window, step, gaps=gaps).fit_transform(X), allow_nan=True)
    own, is_given = windows.groups_or_files, groups is not None
    if not is_given:
        windows.group_codes()  # refuses missing ones
    groups = own.tolist() if groups is None and own is not None else groups
    check_consistent_length(np.arange(len(windows)), y, groups)
    recording = np.repeat(np.arange(len(windows)), windows.shapes[:, 0])
    rows: Any
    if windows.context.is_described:
        if groups is None:
            # Numbers would pass for the same subjects in the windows of another call.
            names = (f"recording {zlib.crc32(np.asarray(item[0]).tobytes()):x}" for item in windows)
            windows = windows.with_context(groups=np.fromiter(names, object))
        elif is_given:
            windows = windows.with_context(groups=np.fromiter(groups, object))
        rows = windows.as_rows().as_recordings()
    else:
        windows.require_room("Use a larger step, or Segmenter, which copies none.")
        rows = np.concatenate(windows.items)
    return Segments(
        rows,
        None if y is None else np.asarray(y)[recording],
        recording if groups is None else np.asarray(groups)[recording],
    )
