"""Windows of many recordings, stacked a bounded number at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.batch import PIECE_VALUES
from sklchaos._core.series import Floats

MAX_TRAINING_VALUES = 2**28


def blocks(recordings: Iterable[Iterable[NDArray[Any]]]) -> Iterator[Floats]:
    """Yield the windows of ``recordings`` in order, as stacks of about ``PIECE_VALUES`` values."""
    pending: list[NDArray[Any]] = []
    for windows in recordings:
        for window in windows:
            full = len(pending) * window.size >= PIECE_VALUES
            if pending and (full or window.shape != pending[0].shape):
                yield np.array(pending, dtype=np.float64)
                pending = []
            pending.append(window)
    yield np.array(pending, dtype=np.float64)


def window_outputs(recordings: Sequence[Any], predict: Callable[[Floats], Any]) -> list[Floats]:
    """For each recording, what ``predict`` gives for each of its windows."""
    outputs = [predict(block) for block in blocks(recordings)]
    ends = np.cumsum([len(windows) for windows in recordings])
    return np.split(np.concatenate(outputs, dtype=np.float64), ends[:-1])


def check_training_size(values: int) -> None:
    """Refuse to copy more windows than fit in memory."""
    if values > MAX_TRAINING_VALUES:
        raise ValueError(
            f"The training windows would hold {values:,} values, and the limit is "
            f"{MAX_TRAINING_VALUES:,}. Use a larger step between windows, or fewer recordings."
        )
