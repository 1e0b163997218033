"""The windows that an anomaly detector judges, and the folds that it is calibrated on."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.batch import Batch
from sklchaos._core.series import Floats, Indices, standardize
from sklchaos._core.windows import Spans, cut_windows, window_of, window_starts
from sklchaos.detection._delays import REACH, Delay
from sklchaos.measures._signal import autocorrelation

MIN_WINDOW, MAX_AUTO_WINDOW = 16, 8192
# Few recordings are cut into this many times the fewest windows that could set a threshold.
WINDOW_SURPLUS = 5
N_FOLDS = 10
# A signal with an exact cycle is correlated with itself this strongly, some whole windows later.
LOCKED = 0.3


def choose_window(lengths: Indices, n_needed: int) -> int:
    """Whole recordings if there are enough of them, and else enough pieces."""
    # Where lengths differ, a new recording may well be shorter than any of these.
    window = lengths.min() // 2 if np.ptp(lengths) else lengths.min()
    if len(lengths) < n_needed:
        window = min(window, lengths.sum() // (WINDOW_SURPLUS * n_needed))
    return int(np.clip(window, MIN_WINDOW, MAX_AUTO_WINDOW))


class Windows:
    """Covers each recording with windows. The last is moved back, so that the end is judged too.

    With ``any_phase``, one more starts at a random sample between each two. In the channels that
    have ``delays``, it starts at a random time between two samples.
    """

    def __init__(
        self,
        recordings: Batch,
        window: int,
        step: int | None = None,
        any_phase: bool = False,
        delays: dict[int, Delay] | None = None,
    ) -> None:
        self.delays = delays
        self.recordings, self.window, self.cut = recordings, window, recordings
        if not recordings.windowed:
            recordings.require_length(window, f"window={window}", "Or fit with a shorter window.")
            lengths, dt = recordings.shapes[:, 2], recordings.description.dt
            self.starts = [window_starts(n, window, step or window, tail=True) for n in lengths]
            if any_phase:
                random = np.random.default_rng(0)
                self.starts = [np.union1d(s, random.integers(s[:-1], s[1:])) for s in self.starts]
            pairs = zip(recordings, self.starts, strict=True)
            items = [cut_windows(window_of(item), starts, window) for item, starts in pairs]
            spans = [Spans.of(starts, window, dt) for starts in self.starts]
            self.cut = Batch(items, 4, recordings.context).with_context(spans=spans)
        elif step is not None or np.any(recordings.shapes[:, 2] != window):
            raise ValueError(
                f"X is already cut, so its windows must have {window} samples, and step does not "
                "apply. Or pass whole recordings."
            )
        self.counts = self.cut.shapes[:, 0]
        self.owners = np.repeat(np.arange(len(self.counts)), self.counts)
        self.numbers = np.concatenate([np.arange(count) for count in self.counts])

    def ends(self) -> Indices:
        """Where each window ends, if all recordings are put end to end."""
        if self.recordings.windowed:
            return self.window * np.arange(1, len(self.owners) + 1)
        lengths = self.recordings.shapes[:, 2]
        return (lengths.cumsum() - lengths)[self.owners] + np.concatenate(self.starts) + self.window

    def are_off_grid(self) -> NDArray[np.bool_]:
        return np.concatenate(self.starts) % self.window > 0

    def are_whole(self) -> NDArray[np.bool_]:
        """Which windows have no gap. The others can only be in recordings that are marked."""
        is_whole = np.ones(len(self.owners), bool)
        if (marked := self.recordings.context.marked) is not None:
            rows = np.flatnonzero(marked[self.owners])
            is_whole[rows] = [np.isfinite(window).all() for window in self.read(rows)]
        return is_whole

    def read(self, rows: Indices, history: int = 0) -> Iterator[Floats]:
        """Yield windows with the ``history`` of samples before them, NaN where there is none."""
        for owner, number in zip(self.owners[rows], self.numbers[rows], strict=True):
            if self.recordings.windowed:
                yield with_history(self.cut[owner][number], 0, self.window, history)
            else:
                signal, start = window_of(self.recordings[owner]), self.starts[owner][number]
                values = with_history(signal, start, self.window, history)
                if self.delays and start % self.window:
                    wider = with_history(signal, start, self.window + REACH, history + REACH)
                    # A window at an end or beside a gap stays as it is.
                    if (
                        wider.size == values.size + 2 * REACH * len(values)
                        and np.isfinite(wider).all()
                    ):
                        values, by = values.copy(), np.random.default_rng([owner, start]).random()
                        for channel, delay in self.delays.items():
                            values[channel] = delay(wider[channel], by - 0.5)
                yield values

    def covariates(self, rows: Indices) -> Floats:
        table = self.recordings.covariates
        return np.empty((len(rows), 0)) if table is None else table.to_numpy()[self.owners[rows]]


def keeps_phase(signal: Floats, window: int) -> bool:
    """Whether a cycle is so exact that windows which follow each other meet it at few phases."""
    channels = standardize(np.asarray(signal, np.float64))
    later = (autocorrelation(z)[window::window] for z in channels if z.any())
    return any(correlations.max(initial=0) > LOCKED for correlations in later)


def with_history(signal: Floats, start: int, window: int, history: int) -> Floats:
    values = np.asarray(signal[:, max(0, start - history) : start + window], np.float64)
    if start >= history:
        return values
    return np.hstack([np.full((len(values), history - start), np.nan), values])


def assign_folds(owners: Indices, groups: Indices | None) -> Indices:
    """A fold for each window, keeping together a subject, or else a recording, or a stretch."""
    for units in (owners if groups is None else groups[owners], owners, np.arange(len(owners))):
        units = np.unique(units, return_inverse=True)[1]
        if units.max() > 0:
            break
    return units * N_FOLDS // (units.max() + 1)
