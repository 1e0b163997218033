"""The windows that an anomaly detector judges, and the folds that it is calibrated on."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sklchaos._core.batch import Batch
from sklchaos._core.series import Indices
from sklchaos._core.windows import LazyWindows, Spans

MIN_WINDOW, MAX_AUTO_WINDOW = 16, 8192
# Few recordings are cut into this many times the fewest windows that could set a threshold.
WINDOW_SURPLUS = 5
N_FOLDS = 10


def choose_window(lengths: Indices, n_needed: int) -> int:
    """Whole recordings if there are enough of them, and else enough pieces."""
    # Where lengths differ, a new recording may well be shorter than any of these.
    window = lengths.min() // 2 if np.ptp(lengths) else lengths.min()
    if len(lengths) < n_needed:
        window = min(window, lengths.sum() // (WINDOW_SURPLUS * n_needed))
    return int(np.clip(window, MIN_WINDOW, MAX_AUTO_WINDOW))


def cut_windows(recordings: Batch, window: int, step: int | None = None) -> Batch:
    """Cover each recording with windows. The last is moved back, so that the end is judged too."""
    if recordings.windowed:
        if step is not None or np.any(recordings.shapes[:, 2] != window):
            raise ValueError(
                f"X is already cut, so its windows must have {window} samples, and step does not "
                "apply. Or pass whole recordings."
            )
        return recordings
    recordings.require_length(window, f"window={window}", "Or fit with a shorter window.")
    items: list[Any] = []
    spans = []
    for (signal,) in recordings:
        last = signal.shape[1] - window
        starts = np.r_[0 : last : step or window, last]
        items.append(
            LazyWindows(sliding_window_view(signal, window, axis=-1).swapaxes(0, 1), starts)
        )
        spans.append(Spans(starts, starts + window, recordings.description.dt))
    return Batch(items, 4, recordings.context).with_context(spans=spans)


def assign_folds(owners: Indices, groups: Indices | None) -> Indices:
    """A fold for each window, keeping together a subject, or else a recording, or a stretch."""
    for units in (owners if groups is None else groups[owners], owners, np.arange(len(owners))):
        units = np.unique(units, return_inverse=True)[1]
        if units.max() > 0:
            break
    return units * N_FOLDS // (units.max() + 1)
