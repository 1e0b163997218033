"""The singular spectrum of the delay vectors as a table of features."""

from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats
from sklchaos.features._base import WindowFeatures
from sklchaos.measures._state_space import singular_length_needed, singular_spectra

# Smaller ratios are below the resolution of a 12-bit converter, and would only show rounding.
FLOOR = 1e-4


@with_constructor
class SingularSpectrumFeatures(WindowFeatures):
    """How many directions the delay vectors of each channel fill [Broomhead1986]_.

    Column ``singular_k`` is the base-10 logarithm of the k-th value of
    :func:`~sklchaos.measures.singular_spectrum`, and at least -4. A flat window gives NaN.

    Parameters
    ----------
    dimension : int, default=10
        Length of the delay vectors. There is a column for each ``k`` from 2 to ``dimension``.
    delay : int, default=1
        Samples between their entries. A vector should span about one cycle.
    pooling, too_short, n_jobs, memory, verbose
        As for every feature transformer: see :ref:`feature-options`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import SingularSpectrumFeatures
    >>> X = [np.sin(np.arange(500)), np.random.default_rng(0).normal(size=500)]
    >>> SingularSpectrumFeatures(4).fit_transform(X).round().astype(int)
    array([[ 0, -4, -4],
           [ 0,  0,  0]])
    """

    dimension: int = 10
    delay: int = 1
    _: KW_ONLY
    pooling: Any = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_integer("dimension", self.dimension, minimum=2)

    def _columns(self) -> list[str]:
        return [f"singular_{k}" for k in range(2, self.dimension + 1)]

    def _length_needed(self) -> tuple[int, str]:
        return singular_length_needed(self.dimension, self.delay)

    def _measure_batch(self, windows: Floats) -> ArrayLike:
        spectra = singular_spectra(windows[:, 0], self.dimension, self.delay)
        return np.log10(np.maximum(spectra[:, 1:], FLOOR))
