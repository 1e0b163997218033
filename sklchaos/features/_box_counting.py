"""The box-counting multifractal spectrum as a table of features."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from sklearn.utils import Tags

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integers
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats
from sklchaos.features._base import WindowFeatures
from sklchaos.measures._fractal import MIN_BOX_LENGTH, box_counting_spectrum, check_moments


@with_constructor
class BoxCountingFeatures(WindowFeatures):
    """The :func:`~sklchaos.measures.box_counting_spectrum` of each channel of amounts.

    The columns are ``singularity_q<q>`` for each moment, then ``spectrum_q<q>``. Negative values
    are refused: :class:`~sklchaos.FractalFeatures` takes signals.

    Parameters
    ----------
    q : sequence of float, default=(-2, -1, 0, 1, 2)
        The moments.
    scales : sequence of int, optional
        The box sizes. By default 1, 2, 4 and so on, up to a quarter of each window.
    pooling, too_short, n_jobs, memory, verbose
        As for every feature transformer: see :ref:`feature-options`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import BoxCountingFeatures
    >>> X = [np.ones(256), 3.0 ** np.bitwise_count(np.arange(256))]
    >>> BoxCountingFeatures(q=[2]).set_output(transform="pandas").fit_transform(X).round(2)
       singularity_q2  spectrum_q2
    0            1.00         1.00
    1            0.57         0.47
    """

    _: KW_ONLY
    q: Sequence[float] = (-2, -1, 0, 1, 2)
    scales: Sequence[int] | None = None
    pooling: Any = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    _prefer = "processes"

    def _learn(self, recordings: Batch, y: Any) -> None:
        self.q_ = list(dict.fromkeys(check_moments(self.q).tolist()))
        for _, values in recordings.pieces():
            if values.min() < 0:
                raise ValueError(
                    "Negative values in data: box counting takes amounts. Use FractalFeatures."
                )

    def _columns(self) -> list[str]:
        return [f"{name}_q{q:g}" for name in ("singularity", "spectrum") for q in self.q_]

    def _length_needed(self) -> tuple[int, str]:
        if self.scales is None:
            return MIN_BOX_LENGTH, "the default scales"
        largest = max(check_integers("scales", self.scales))
        return largest, f"a scale of {largest}"

    def _measure(self, window: Floats) -> Floats:
        result = box_counting_spectrum(window[0], q=self.q_, scales=self.scales)
        return np.concatenate([result.singularities, result.spectrum])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
