"""Convolutional networks for raw recordings and for images of them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

from sklchaos._core.checks import check_choice, check_integer
from sklchaos._core.estimators import with_constructor
from sklchaos.classifiers._network import check_widths
from sklchaos.classifiers._series_network import SeriesNetwork


@with_constructor
class CNNClassifier(SeriesNetwork):
    """A one-dimensional convolutional network for raw recordings.

    After a :class:`~sklchaos.Segmenter` it trains on windows and averages their probabilities.
    Recordings of unequal length are cut into windows as long as the shortest.
    Needs ``sklchaos[deep]``.

    Parameters
    ----------
    filters : sequence of int, default=(32, 32, 64, 64)
        Filters in each convolution, which a ReLU follows.
    kernel_size : int, default=5
        Length of the filters.
    stride : int, default=2
        Each convolution shortens the series by this factor.
    batch_norm : bool, default=True
        Normalise the batch after each ReLU.
    readout : {"mean", "flatten"}, default="mean"
        Average each filter, so that a pattern counts wherever it occurs, or keep all positions.
    dense : sequence of int, default=()
        Units in each ReLU layer between the readout and the output.
    dropout : float, default=0.1
        Share of the readout that is dropped.
    scaling : {"both", "window", "global"} or None, default="both"
        ``"window"`` standardises each window by itself, which keeps only its shape. ``"global"``
        standardises each channel over the training data, which keeps level and amplitude.
        ``"both"`` gives the network both versions.
    {training}
    window_ : int
        The length of the examples.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import CNNClassifier
    >>> noise = np.random.default_rng(0).normal(size=(80, 50))
    >>> X, y = np.vstack([noise[:40], noise[40:].cumsum(axis=1)]), np.repeat(["noise", "walk"], 40)
    >>> network = CNNClassifier(epochs=10, random_state=0).fit(X[::2], y[::2])
    >>> network.score(X[1::2], y[1::2]) > 0.8
    True
    """

    filters: Sequence[int] = (32, 32, 64, 64)
    _: KW_ONLY
    kernel_size: int = 5
    stride: int = 2
    batch_norm: bool = True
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
        """Convolutions along as many axes as the examples have after their channels."""
        check_choice("readout", self.readout, ("mean", "flatten"))
        layers, width = torch_layers.convolutions(
            shape,
            check_widths("filters", self.filters),
            check_integer("kernel_size", self.kernel_size),
            check_integer("stride", self.stride),
            self.batch_norm,
            self.readout,
        )
        return [*layers, *self._head(torch_layers, width)]


@with_constructor
class CNN2DClassifier(CNNClassifier):
    """A two-dimensional convolutional network for the images of :class:`~sklchaos.RecurrencePlot`.

    It takes ``(recordings, windows, height, width)`` or ``(recordings, height, width)``, and
    averages the probabilities of a recording's images. Needs ``sklchaos[deep]``.

    Parameters
    ----------
    filters : sequence of int, default=(16, 32, 64)
        Filters in each convolution, which a ReLU follows.
    kernel_size : int, default=3
        Height and width of the filters.
    stride : int, default=2
        Each convolution shrinks both sides of the image by this factor.
    batch_norm, readout, dense, dropout
        As in :class:`CNNClassifier`.
    scaling : {"both", "window", "global"} or None, default="global"
        Standardise the pixels over the training data (``"global"``), image by image
        (``"window"``), or give the network both versions.
    {training}

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklchaos import CNN2DClassifier, RecurrencePlot
    >>> noise = np.random.default_rng(0).normal(size=(80, 50))
    >>> X, y = np.vstack([noise[:40], noise[40:].cumsum(axis=1)]), np.repeat(["noise", "walk"], 40)
    >>> model = make_pipeline(RecurrencePlot(16), CNN2DClassifier(epochs=10, random_state=0))
    >>> model.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.8
    True
    """

    filters: Sequence[int] = (16, 32, 64)
    _: KW_ONLY
    kernel_size: int = 3
    stride: int = 2
    batch_norm: bool = True
    readout: str = "mean"
    dense: Sequence[int] = ()
    dropout: float = 0.1
    scaling: str | None = "global"
    epochs: int = 100
    batch_size: int | str = "auto"
    learning_rate: float = 0.003
    validation_fraction: float = 0.1
    patience: int | None = 12
    class_weight: Any = None
    device: str = "cpu"
    random_state: Any = None
    verbose: bool = False

    _time_is_last = False

    def _examples(self, X: Any, reset: bool) -> tuple[Sequence[Any], Any]:
        recordings = self._check(X, reset=reset)
        shape = recordings[0].shape[1:] if reset else self.input_shape_[1:]
        for row, images in enumerate(recordings):
            if images.shape[1:] != shape:
                raise ValueError(
                    f"Recording {row} has images of shape {images.shape[1:]}, but this network "
                    f"takes {shape}. RecurrencePlot gives images of one size."
                )
        return [images[:, None] for images in recordings], recordings.groups_or_files
