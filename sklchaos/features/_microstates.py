"""Recurrence microstates as a table of features."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.batch import Batch
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats, embedding_span
from sklchaos.features._recurrence import RecurrenceFeatures
from sklchaos.measures._recurrence import count_states, microstates


@with_constructor
class MicrostateFeatures(RecurrenceFeatures):
    """The result of :func:`~sklchaos.measures.microstates`, pooled over each recording's windows.

    The columns are ``radius``, one probability for each microstate (``p0``, ``p1``, ...) and
    ``entropy``.

    Parameters
    ----------
    size, shape, dimension, delay, radius, recurrence_rate, metric, normalize, dither
        As in :func:`~sklchaos.measures.microstates`. By default the radius is the one that
        maximises each window's entropy.
    sample, random_state
        As in :func:`~sklchaos.measures.microstates`. By default every 3 x 3 block is counted.
    channels : {"joint", "separate"}, default="joint"
        Whether the channels form one state, or are each measured on their own.
    pooling, too_short, n_jobs, memory, verbose
        As for every feature transformer: see :ref:`feature-options`.

    Attributes
    ----------
    dimension_, delay_ : int
        The embedding in use.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import MicrostateFeatures
    >>> MicrostateFeatures().fit_transform(np.random.default_rng(0).normal(size=(4, 100))).shape
    (4, 514)
    """

    size: int = 3
    _: KW_ONLY
    shape: str = "square"
    dimension: int | str = 1
    delay: int | str = 1
    radius: float | None = None
    recurrence_rate: float | None = None
    metric: str = "euclidean"
    normalize: bool = True
    dither: bool | str = "auto"
    sample: float | None = None
    random_state: Any = 0
    channels: str = "joint"
    pooling: Any = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    def _learn(self, recordings: Batch, y: Any) -> None:
        count_states(self.shape, self.size)
        super()._learn(recordings, y)

    def _columns(self) -> list[str]:
        return ["radius", *(f"p{k}" for k in range(count_states(self.shape, self.size))), "entropy"]

    def _length_needed(self) -> tuple[int, str]:
        needed = embedding_span(self.dimension_, self.delay_) + self.size
        return needed, f"size={self.size}, dimension={self.dimension_}, delay={self.delay_}"

    def _measure(self, window: Floats) -> ArrayLike:
        options = {"shape": self.shape, "sample": self.sample, "random_state": self.random_state}
        result = microstates(window, self.size, **options, **self._options()._asdict())
        return np.hstack([result.radius, result.probabilities, result.entropy])
