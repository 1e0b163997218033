"""Scaling exponents and fractal dimensions as a table."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer, check_integers, integer_or_auto, select
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats, embedding_span
from sklchaos.features._base import WindowFeatures
from sklchaos.measures._fractal import (
    MAX_DEGREE,
    MIN_CORRELATION_STATES,
    check_moments,
    correlation_dimension,
    dfa_exponents,
    higuchi_dimensions,
    higuchi_length_needed,
    multifractal_dfa,
    rescaled_range,
)
from sklchaos.measures._signal import MIN_SCALING_LENGTH, segment_sizes

MEASURES = ("dfa", "multifractal", "rescaled_range", "higuchi", "correlation")


@with_constructor
class FractalFeatures(WindowFeatures):
    """Scaling exponents of each channel. See :doc:`/guide/fractals` for the columns.

    Parameters
    ----------
    measures : "all", str or sequence of str, default="all"
        Which of ``"dfa"``, ``"multifractal"``, ``"rescaled_range"``, ``"higuchi"`` and
        ``"correlation"`` to compute.
    q : sequence of float, default=(-5, -3, -1, 0, 1, 3, 5)
        Moments of multifractal DFA. The exponent at ``q=2`` is the DFA column.
    scales : sequence of int, optional
        Segment sizes of DFA, multifractal DFA and rescaled range. By default they follow each
        window's length, so give them if lengths differ much and the scaling is not uniform.
    degree : int, default=1
        Degree of the polynomial that DFA removes, from 1 to 5.
    max_delay : int, default=10
        The largest step of Higuchi's dimension.
    dimension : int or "auto", default=3
        Embedding of the correlation dimension. Noise fills any embedding, and so gives about this
        number. ``"auto"`` raises it until the estimate settles, and gives NaN for noise.
    delay, theiler : int or "auto", default="auto"
        Its delay and Theiler window. ``"auto"`` chooses them for each window.
    pooling, too_short, n_jobs, memory, verbose
        See :ref:`feature-options`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import FractalFeatures
    >>> noise = np.random.default_rng(0).normal(size=20000)
    >>> features = FractalFeatures(measures=["dfa", "higuchi"]).set_output(transform="pandas")
    >>> features.fit_transform([noise, noise.cumsum()]).round(1)
       dfa_alpha  higuchi_dimension
    0        0.5                2.0
    1        1.5                1.5
    """

    _: KW_ONLY
    measures: str | Sequence[str] = "all"
    q: Sequence[float] = (-5, -3, -1, 0, 1, 3, 5)
    scales: Sequence[int] | None = None
    degree: int = 1
    max_delay: int = 10
    dimension: int | str = 3
    delay: int | str = "auto"
    theiler: int | str = "auto"
    pooling: str | Sequence[str] = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    def _learn(self, recordings: Batch, y: Any) -> None:
        self.measures_ = select("measures", self.measures, MEASURES)
        self.q_ = list(dict.fromkeys(check_moments(self.q).tolist()))
        check_integer("degree", self.degree, maximum=MAX_DEGREE)
        higuchi_length_needed(self.max_delay)

    def _length_needed(self) -> tuple[int, str]:
        by_scales = (MIN_SCALING_LENGTH, "the default scales")
        if self.scales is not None:
            largest = max(check_integers("scales", self.scales, minimum=self.degree + 2))
            by_scales = (largest, f"a scale of {largest}")
        dimension, delay = (
            integer_or_auto("dimension", self.dimension),
            integer_or_auto("delay", self.delay),
        )
        states = MIN_CORRELATION_STATES + (integer_or_auto("theiler", self.theiler, minimum=0) or 0)
        embedding = f"dimension={self.dimension}, delay={self.delay}, theiler={self.theiler}"
        needs = {
            "higuchi": higuchi_length_needed(self.max_delay),
            "correlation": (embedding_span(dimension or 3, delay or 1) + states, embedding),
        }
        return max(needs.get(measure, by_scales) for measure in self.measures_)

    def _columns(self) -> list[str]:
        names = {
            "dfa": ["dfa_alpha"],
            "multifractal": [*(f"hurst_q{q:g}" for q in self.q_), "multifractal_width"],
            "rescaled_range": ["hurst_rescaled_range"],
            "higuchi": ["higuchi_dimension"],
            "correlation": ["correlation_dimension"],
        }
        return [name for measure in self.measures_ for name in names[measure]]

    def _measure_batch(self, windows: Floats) -> ArrayLike:
        rows = windows.reshape(len(windows), -1)
        return np.column_stack([self._table(measure, rows) for measure in self.measures_])

    def _table(self, measure: str, rows: Floats) -> ArrayLike:
        match measure:
            case "dfa":
                return dfa_exponents(rows, self.scales, self.degree)
            case "higuchi":
                return higuchi_dimensions(rows, int(self.max_delay))
            case _:
                return [self._values(measure, x) for x in rows]

    def _sizes(self, x: Floats) -> Sequence[int]:
        """Stated scales draw no warning of a bent curve, whose slope still describes a window."""
        return segment_sizes(self.scales, len(x), smallest=3)

    def _values(self, measure: str, x: Floats) -> list[float]:
        match measure:
            case "multifractal":
                result = multifractal_dfa(x, q=self.q_, scales=self._sizes(x), degree=self.degree)
                return [*result.hurst, result.width]
            case "rescaled_range":
                return [rescaled_range(x, scales=self._sizes(x))]
            case _:
                estimate = correlation_dimension(
                    x, dimension=self.dimension, delay=self.delay, theiler=self.theiler
                )
                return [estimate.value]
