"""Recordings as images of their recurrences."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer
from sklchaos._core.descriptions.description import Description
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos.measures._recurrence import (
    MAX_PICTURE_SIZE,
    MAX_PIXELS,
    PlotOptions,
    embedding_for_metric,
    plot_settings,
    recurrence_density,
)
from sklchaos.preprocessing._embedding import learn_state_embedding


@with_constructor
class RecurrencePlot(SeriesTransformer):
    """Turn each recording, or each of its windows, into a recurrence plot of a fixed size.

    A pixel is the share of recurrent cells under it, so series of any length give comparable
    images. The output has shape ``(recordings, windows, size, size)``, with one window
    for an unsegmented recording, or a list if the numbers of windows differ. It is the input of
    :class:`~sklchaos.CNN2DClassifier`. In a flat window every cell recurs.

    Parameters
    ----------
    size : int, default=32
        Pixels along each side.
    dimension, delay : int or "auto", default="auto"
        The embedding. ``"auto"`` learns one pair in ``fit`` for a single channel, and takes several
        channels as the state.
    radius : float, optional
        Points closer than this recur. It overrides ``recurrence_rate``.
    recurrence_rate : float, default=0.2
        The share of cells that recur. Above RQA's usual rate, to leave less of the image blank.
    metric, normalize, dither
        As in :func:`~sklchaos.measures.rqa`.

    Attributes
    ----------
    dimension_, delay_ : int
        The embedding in use.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import RecurrencePlot
    >>> X = [np.sin(np.arange(300) / 5), np.sin(np.arange(200) / 3)]
    >>> RecurrencePlot(16).fit_transform(X).shape
    (2, 1, 16, 16)
    """

    size: int = 32
    _: KW_ONLY
    dimension: int | str = "auto"
    delay: int | str = "auto"
    radius: float | None = None
    recurrence_rate: float = 0.2
    metric: str = "euclidean"
    normalize: bool = True
    dither: bool | str = "auto"

    _marks = "refuse"

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_integer("size", self.size, maximum=MAX_PICTURE_SIZE)
        pair = embedding_for_metric(self.dimension, self.delay, self.metric)
        self.dimension_, self.delay_ = learn_state_embedding(recordings, *pair, "joint")
        self._require_length(recordings)

    def _n_channels_out(self) -> int:
        return self.size

    def _describe_output(self, description: Description) -> Description:
        return Description()

    def _options(self) -> dict[str, Any]:
        options = self.get_params() | {"dimension": self.dimension_, "delay": self.delay_}
        del options["size"]
        return PlotOptions(**options).single("RecurrencePlot")._asdict()

    def _require_length(self, recordings: Batch) -> None:
        recordings.require_length(*plot_settings(**self._options()).length_needed())

    def _transform(self, recordings: Batch) -> Any:
        self._require_length(recordings)
        counts = recordings.shapes[:, 0]
        if counts.sum() * self.size**2 > MAX_PIXELS:
            raise ValueError(
                f"{counts.sum():,} images of size={self.size} are past the limit of "
                f"{MAX_PIXELS:,} pixels. Use a smaller size or fewer windows."
            )
        images = np.empty((counts.sum(), self.size, self.size))
        options = self._options()
        for index, window in enumerate(window for windows in recordings for window in windows):
            images[index] = recurrence_density(window, self.size, **options)
        if np.ptp(counts) == 0:
            return images.reshape(len(counts), -1, self.size, self.size)
        return np.split(images, counts.cumsum()[:-1])
