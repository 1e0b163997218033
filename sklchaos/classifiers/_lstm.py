"""A long short-term memory network for raw recordings."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

from sklchaos._core.checks import check_choice, check_integer
from sklchaos._core.estimators import with_constructor
from sklchaos.classifiers._series_network import SeriesNetwork

AUTO_STEPS = 25


@with_constructor
class LSTMClassifier(SeriesNetwork):
    """A long short-term memory network for raw recordings.

    After a :class:`~sklchaos.Segmenter` it trains on windows and averages their probabilities.
    Recordings of unequal length are cut into windows as long as the shortest.
    Needs ``sklchaos[deep]``.

    Parameters
    ----------
    units : int, default=64
        Size of the state.
    n_layers : int, default=1
        Number of stacked LSTM layers.
    stride : int or "auto", default="auto"
        Samples read at each step; none is skipped. ``"auto"`` reads a window in at most 25
        steps, which keeps training fast and the start of a long window in memory.
    readout : {"mean", "last"}, default="mean"
        Classify the mean state or the last one.
    dense, dropout, scaling
        As in :class:`CNNClassifier`.
    {training}
    window_ : int
        The length of the examples.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import LSTMClassifier
    >>> noise = np.random.default_rng(0).normal(size=(80, 50))
    >>> X, y = np.vstack([noise[:40], noise[40:].cumsum(axis=1)]), np.repeat(["noise", "walk"], 40)
    >>> network = LSTMClassifier(epochs=10, random_state=0).fit(X[::2], y[::2])
    >>> network.score(X[1::2], y[1::2]) > 0.8
    True
    """

    units: int = 64
    _: KW_ONLY
    n_layers: int = 1
    stride: int | str = "auto"
    readout: str = "mean"
    dense: Sequence[int] = ()
    dropout: float = 0.1
    scaling: str | None = "both"
    epochs: int = 100
    batch_size: int | str = "auto"
    learning_rate: float = 0.003
    validation_fraction: float = 0.1
    patience: int | None = 12
    class_weight: Any = None
    device: str = "cpu"
    random_state: Any = None
    verbose: bool = False

    def _layers(self, torch_layers: Any, shape: tuple[int, ...]) -> list[Any]:
        channels, length = shape
        units = check_integer("units", self.units)
        n_layers = check_integer("n_layers", self.n_layers, maximum=100)
        stride = math.ceil(length / AUTO_STEPS) if self.stride == "auto" else self.stride
        check_choice("readout", self.readout, ("mean", "last"))
        recurrent = torch_layers.Recurrent(
            channels, units, n_layers, check_integer("stride", stride), self.readout
        )
        return [recurrent, *self._head(torch_layers, units)]
