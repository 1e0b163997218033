"""What the networks for raw recordings share: any shape in, examples of one length out."""

import math
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from sklchaos._core.estimators import RecordingsMixin
from sklchaos._core.lengths import least_length
from sklchaos._core.windows import covering_starts
from sklchaos.classifiers._network import NetworkClassifier, check_widths


class SeriesNetwork(RecordingsMixin, NetworkClassifier):
    """A network that reads windows as long as the shortest one it was trained on."""

    readout: str
    dense: Sequence[int]

    def _examples(self, X: Any, reset: bool) -> tuple[Sequence[Any], Any]:
        recordings = self._check(X, reset=reset)
        if reset:
            self.window_ = min(windows.shape[-1] for windows in recordings)
        elif self.readout == "flatten":
            recordings.require_length(self.window_, "readout='flatten'")
        else:
            recordings.require_length(*least_length(self.window_))
        return [_cover(windows, self.window_) for windows in recordings], recordings.groups_or_files

    def _head(self, torch_layers: Any, width: int) -> list[Any]:
        """Dropout and dense layers, from the ``width`` values read out to the logits."""
        hidden = check_widths("dense", self.dense)
        dense = torch_layers.dense(width, hidden, ["relu"] * len(hidden), 0, len(self.classes_))
        return [torch_layers.Dropout(self.dropout), *dense]


def _cover(windows: NDArray[Any], length: int) -> Any:
    """Cover windows longer than ``length`` with as few views of that length as will do."""
    actual = windows.shape[-1]
    if actual <= length:
        return windows
    starts = covering_starts(actual, length, math.ceil(actual / length), nearest=True)
    return [window[:, start : start + length] for window in windows for start in starts]
