"""Cutting ECGs into beats."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer, check_positive
from sklchaos._core.descriptions.description import Description
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos._core.storage.stored import CHANGED_SINCE_2, UPGRADES_OF_2
from sklchaos._core.windows import Spans, cut_windows, materialize, window_of
from sklchaos.measures._cycles import (
    Cycles,
    are_whole,
    between,
    check_heart_dt,
    cycle_grid,
    find_beats,
    heart_pace,
)
from sklchaos.measures._signal import spread_indices

Samples = NDArray[np.intp]
Peaks = Sequence[ArrayLike] | None

MAX_WINDOW = 100_000
# In seconds from the R peak: the reach of a human's P wave, and of the T wave at rest.
BEFORE, AFTER = 0.25, 0.45
# A racing human heart stays below this pace, and a rabbit's is above it.
SMALL_PACE = 2.6
# The pace of a study's hearts is the median over so many of its recordings.
PACE_RECORDINGS = 5


@with_constructor
class BeatSegmenter(SeriesTransformer):
    """Cut each ECG into whole beats at its R peaks, and keep them in the recording's row.

    Peaks are given to ``transform``, or found as by :func:`~sklchaos.find_cycles`: in the ECG of
    any heart, or in a pulse wave. A flat or very noisy stretch gives no beats, and costs none
    elsewhere. Beats that run past an end or into a bad span are left out. For a row of its own for
    each beat, see :func:`~sklchaos.preprocessing.cut_beats`.

    Parameters
    ----------
    dt : float, optional
        Seconds between samples. Recordings state their own.
    before, after : float or "auto", default="auto"
        Seconds kept on each side of a peak. ``"auto"`` holds the P wave and the T wave: 0.25 and
        0.45 for a human, a quarter of that for a rabbit or a rat, and an eighth for a mouse.
    window : int, optional
        Cut from each peak to the next instead, and stretch that to this many samples by linear
        interpolation. This takes out the heart rate; ``before`` and ``after`` are not used.
    channel : int, default=0
        The channel in which peaks are found. All channels are cut.

    Attributes
    ----------
    before_, after_ : float
        The seconds that are kept, which ``fit`` settles for all recordings.

    Examples
    --------
    The output is a list with one ``(beats, channels, time)`` array per recording, as that of
    :class:`Segmenter`.

    >>> from sleepecg import get_toy_ecg
    >>> from sklchaos.preprocessing import BeatSegmenter
    >>> ecg, rate = get_toy_ecg()
    >>> segmenter = BeatSegmenter(dt=1 / rate)
    >>> segmenter.fit_transform([ecg[: 10 * rate]])[0].shape
    (18, 1, 252)
    >>> segmenter.transform([ecg], peaks=[[125, 343, 552]])[0].shape
    (3, 1, 252)
    """

    dt: float | None = None
    _: KW_ONLY
    before: float | str = "auto"
    after: float | str = "auto"
    window: int | None = None
    channel: int = 0

    def transform(self, X: Any, peaks: Peaks = None) -> list[Any]:
        """Cut each recording into beats.

        Parameters
        ----------
        X : array or list of arrays
            Recordings, in any shape of :doc:`/guide/shapes`.
        peaks : list of arrays, optional
            For each recording, the samples of its R peaks. By default they are detected.
        """
        recordings = self._check(X, reset=False)
        items: list[Any] = []
        spans = []
        for signal, starts, stops in self._beats(recordings, peaks):
            spans.append(Spans(starts, stops, self._dt()))
            if self.window is None:
                items.append(cut_windows(signal, starts, stops[0] - starts[0]))
            else:
                places, samples = cycle_grid(starts, stops, self.window), np.arange(signal.shape[1])
                items.append(np.stack([np.interp(places, samples, c) for c in signal], axis=1))
        return self._hand_on(items if self.window else materialize(items), recordings, spans=spans)

    def fit_transform(self, X: Any, y: Any = None, peaks: Peaks = None) -> list[Any]:
        """Check the parameters, then cut each recording into beats.

        Parameters
        ----------
        X : array or list of arrays
            Recordings, in any shape of :doc:`/guide/shapes`.
        y : ignored
            Accepted for pipelines.
        peaks : list of arrays, optional
            As for ``transform``.
        """
        return self.fit(X).transform(X, peaks)

    def window_starts(self, X: Any, peaks: Peaks = None) -> list[Samples]:
        """Return, for each recording, the first sample of each beat that ``transform`` gives.

        Parameters
        ----------
        X : array or list of arrays
            Recordings, as for ``transform``.
        peaks : list of arrays, optional
            As for ``transform``.
        """
        return [starts for _, starts, _ in self._beats(self._check(X, reset=False), peaks)]

    def window_peaks(self, X: Any, peaks: Peaks = None) -> list[Samples]:
        """Return, for each recording, the R peak of each beat that ``transform`` gives.

        Parameters
        ----------
        X : array or list of arrays
            Recordings, as for ``transform``.
        peaks : list of arrays, optional
            As for ``transform``.
        """
        return [starts + self._lead_in() for starts in self.window_starts(X, peaks)]

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_heart_dt(dt := self._dt())
        check_integer("channel", self.channel, 0, recordings.n_channels - 1)
        if self.window is not None:
            check_integer("window", self.window, 2, MAX_WINDOW)
        paces = [1.0]
        if self.window is None and "auto" in (self.before, self.after) and not recordings.windowed:
            some = spread_indices(len(recordings), PACE_RECORDINGS)
            paces = [heart_pace(window_of(recordings[row]), self.channel, dt) for row in some]
        self.before_, self.after_ = beat_reach(self.before, self.after, np.median(paces), dt)

    def _describe_output(self, description: Description) -> Description:
        # Stretched beats each have a time scale of their own.
        return replace(description, dt=None) if self.window else description

    def _lead_in(self) -> int:
        return round(self.before_ / self._dt()) if self.window is None else 0

    def _beats(
        self, recordings: Batch, peaks: Peaks
    ) -> Iterator[tuple[NDArray[Any], Samples, Samples]]:
        """Yield each ``(channels, time)`` signal with the starts and stops of its whole beats."""
        dt = self._dt()
        if recordings.windowed:
            raise ValueError("X is already cut into windows. Use one segmenter in a pipeline.")
        if peaks is not None and len(peaks) != len(recordings):
            raise ValueError(
                f"peaks has {len(peaks)} item(s) for {len(recordings)} recording(s). Give one "
                "array of samples per recording: peaks=[samples] for X=[ecg]."
            )
        for index, signal in enumerate(map(window_of, recordings)):
            wave = Recording(signal, dt, recordings.description.channel_names)
            at, _ = beats_of(wave, self.channel, None if peaks is None else peaks[index], index)
            if self.window is None:
                starts, stops = at - self._lead_in(), at + round(self.after_ / dt)
            else:
                starts, stops = at[:-1], at[1:]
            is_whole = are_whole(signal, starts, stops)
            if not is_whole.any():
                raise ValueError(
                    f"Recording {index} has no whole beat around its {len(at)} R peak(s). Check dt "
                    "and channel, or leave the recording out."
                )
            yield signal, starts[is_whole], stops[is_whole]


def _keep_reach(state: dict[str, Any]) -> None:
    if "n_channels_in_" in state:
        state.update(before_=state["before"], after_=state["after"])


UPGRADES_OF_2["BeatSegmenter"] = _keep_reach
CHANGED_SINCE_2["BeatSegmenter"] = lambda state: (
    "which beats are found in noise, in a pulse wave and in the ECG of a very fast heart"
)


def beat_reach(before: Any, after: Any, pace: float, dt: float) -> tuple[float, float]:
    """The seconds to keep on each side of a peak, in a heart of this pace."""
    # Whole halvings give animals of one kind the same windows.
    shrink = 1 if pace < SMALL_PACE else max(4, 2 ** round(np.log2(pace)))
    before = BEFORE / shrink if before == "auto" else check_positive("before", before)
    after = AFTER / shrink if after == "auto" else check_positive("after", after)
    if after < dt:
        raise ValueError(f"after={after:g} is less than one sample, dt={dt:g}.")
    return before, after


def beats_of(
    wave: Recording, channel: int, peaks: ArrayLike | None, index: int = 0
) -> tuple[Samples, Cycles]:
    """The samples of the given peaks or of the beats that are found, and the same as Cycles."""
    check_heart_dt(dt := wave.dt or 1)
    if peaks is not None:
        at = check_peaks(peaks, wave.signal.shape[1], index)
        gaps = np.isnan(np.asarray(wave.signal[channel, :], np.float64)).cumsum()[at]
        usable = between(np.diff(gaps) == 0)[: len(at)]
        is_fast = len(at) > 1 and np.median(np.diff(at)) * dt < (BEFORE + AFTER) / 2
        pace = heart_pace(wave.signal, channel, dt) if is_fast else 1.0
        return at, Cycles(at * np.float64(dt), usable, usable, "ecg", dt, None, wave, pace)
    cycles = find_beats(wave, channel=channel)
    return np.rint(cycles.times / dt).astype(np.intp), cycles


def check_peaks(peaks: ArrayLike, length: int, index: int) -> Samples:
    """Return the peaks that a user gave for recording ``index`` as rising samples."""
    at = np.asarray(peaks, dtype=np.float64)
    if at.ndim != 1 or not np.all((at == np.rint(at)) & (at >= 0) & (at < length)):
        raise ValueError(
            f"The peaks of recording {index} must be sample numbers from 0 to {length - 1}. Divide "
            "times in seconds by dt and round them; after resampling, use the new dt."
        )
    if np.any(np.diff(at) <= 0):
        raise ValueError(f"The peaks of recording {index} must rise. Sort them, without repeats.")
    return at.astype(np.intp)
