"""Entropies as a table."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from itertools import permutations
from math import factorial
from typing import Any

import numpy as np

from sklchaos._core.batch import Batch
from sklchaos._core.checks import (
    check_choice,
    check_integer,
    check_integers,
    check_positive,
    select,
)
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats, embedding_span
from sklchaos.features._base import WindowFeatures
from sklchaos.measures._entropy import (
    MAX_PATTERN,
    MAX_POWER,
    TIES,
    Entropy,
    block_sizes,
    complexities,
    count_matches,
    count_words,
    entropies,
    lempel_ziv_complexities,
    ordinal_shares,
    spectral_entropies,
)
from sklchaos.measures._signal import dither_for_radius

DEFAULT_MEASURES = (
    "sample", "approximate", "multiscale", "permutation", "complexity", "patterns", "spectral",
    "lempel_ziv",
)  # fmt: skip
# Each of these has a column for the series itself, and one for each of the scales.
AT_EVERY_SCALE = ("fuzzy", "dispersion", "weighted_permutation")
# 7! is 5,040 columns for each delay.
MAX_PATTERN_IN_COLUMNS = 7
# The shares of patterns or words that are held at a time.
SHARES_AT_ONCE = 2**22


@with_constructor
class EntropyFeatures(WindowFeatures):
    """Entropies and complexities of each channel. See :doc:`/guide/entropy` for the columns.

    Parameters
    ----------
    measures : "default", "all", str or sequence of str, default="default"
        Which to compute. The default is ``"sample"``, ``"approximate"``, ``"multiscale"``,
        ``"permutation"``, ``"complexity"``, ``"patterns"``, ``"spectral"`` and ``"lempel_ziv"``.
        ``"all"`` adds ``"fuzzy"``, ``"dispersion"`` and ``"weighted_permutation"``.
    dimension, template_delay : int, default=2 and 1
        Samples in a template of sample, approximate, multiscale and fuzzy entropy or a word of
        dispersion entropy, and their spacing.
    radius : float, default=0.2
        The templates' tolerance, in standard deviations of the window.
    power : int, default=2
        The exponent of the distance in fuzzy entropy.
    n_classes : int, default=6
        The classes of dispersion entropy.
    scales : int or sequence of int, default=(2, 3, 4)
        Block sizes of multiscale, fuzzy, dispersion and weighted permutation entropy. One number
        stands for all sizes up to it.
    pattern_dimension : int, default=3
        Samples in an ordinal pattern: 2 to 10, or 2 to 7 with ``"patterns"``.
    delay : int or sequence of int, default=(1, 2, 4)
        Spacings of those samples, and not of templates. Each gives its own columns. Weighted
        permutation entropy has the scales instead, and a spacing of 1.
    ties : {"estimate", "first"}, default="estimate"
        How equal samples are ordered: see :func:`~sklchaos.measures.ordinal_distribution`.
    dither : bool or "auto", default="auto"
        Whether sample, approximate and multiscale entropy spread quantised values over their step:
        see :func:`~sklchaos.measures.sample_entropy`.
    pooling, too_short, n_jobs, memory, verbose
        See :ref:`feature-options`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import EntropyFeatures
    >>> X = [np.sin(np.arange(2000) / 5), np.random.default_rng(0).normal(size=2000)]
    >>> features = EntropyFeatures(measures=["sample", "permutation"], delay=1)
    >>> features.set_output(transform="pandas").fit_transform(X).round(1)
       sample_entropy  permutation_entropy_delay1
    0             0.2                         0.5
    1             2.2                         1.0
    """

    _: KW_ONLY
    measures: str | Sequence[str] = "default"
    dimension: int = 2
    template_delay: int = 1
    radius: float = 0.2
    power: int = 2
    n_classes: int = 6
    scales: int | Sequence[int] = (2, 3, 4)
    pattern_dimension: int = 3
    delay: int | Sequence[int] = (1, 2, 4)
    ties: str = "estimate"
    dither: bool | str = "auto"
    pooling: str | Sequence[str] = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    def _learn(self, recordings: Batch, y: Any) -> None:
        is_default = isinstance(self.measures, str) and self.measures == "default"
        asked = DEFAULT_MEASURES if is_default else self.measures
        self.measures_ = select("measures", asked, (*DEFAULT_MEASURES, *AT_EVERY_SCALE))
        self.scales_ = list(dict.fromkeys(block_sizes(self.scales)))
        self.delays_ = list(dict.fromkeys(check_integers("delay", self.delay)))
        embedding_span(self.dimension, check_integer("template_delay", self.template_delay))
        check_positive("radius", self.radius)
        check_integer("power", self.power, maximum=MAX_POWER)
        check_choice("ties", self.ties, TIES)
        check_choice("dither", self.dither, ["auto", True, False])
        largest = MAX_PATTERN_IN_COLUMNS if self._wants("patterns") else MAX_PATTERN
        check_integer("pattern_dimension", self.pattern_dimension, 2, largest)
        self._shares_per_window()

    def _wants(self, *measures: str) -> bool:
        return any(measure in self.measures_ for measure in measures)

    def _shares_per_window(self) -> int:
        words = count_words(self.n_classes, self.dimension) if self._wants("dispersion") else 1
        return max(words, factorial(self.pattern_dimension))

    def _over_scales(self) -> dict[str, tuple[Entropy, list[int]]]:
        """The entropy and the block sizes of each chosen measure that has scales."""
        settings = self.radius, self.power, self.n_classes, self.ties, True, self.dither
        sample = Entropy("sample", self.dimension, self.template_delay, *settings)
        weighted = Entropy("weighted_permutation", self.pattern_dimension, 1, *settings)
        sizes = sorted({1, *self.scales_})
        plans = {
            "multiscale": (sample, self.scales_),
            "fuzzy": (sample._replace(measure="fuzzy"), sizes),
            "dispersion": (sample._replace(measure="dispersion"), sizes),
            "weighted_permutation": (weighted, sizes),
        }
        return {measure: plan for measure, plan in plans.items() if self._wants(measure)}

    def _length_needed(self) -> tuple[int, str]:
        needs = [(4 if self._wants("spectral") else 2, "these measures")]
        needs += [entropy.length_needed(max(s)) for entropy, s in self._over_scales().values()]
        if self._wants("sample", "approximate"):
            needs.append((self.dimension * self.template_delay + 2, f"dimension={self.dimension}"))
        if self._wants("permutation", "complexity", "patterns"):
            delay = max(self.delays_)
            settings = f"pattern_dimension={self.pattern_dimension}, delay={delay}"
            needs.append(((self.pattern_dimension - 1) * delay + 1, settings))
        return max(needs)

    def _columns(self) -> list[str]:
        ranks = "0123456789"[: self.pattern_dimension] if self._wants("patterns") else ""
        patterns = list(map("".join, permutations(ranks)))
        suffixes = ["", *(f"_scale{scale}" for scale in sorted(self.scales_) if scale > 1)]
        names = {
            "sample": ["sample_entropy"],
            "approximate": ["approximate_entropy"],
            "multiscale": [f"sample_entropy_scale{scale}" for scale in self.scales_],
            "permutation": [f"permutation_entropy_delay{delay}" for delay in self.delays_],
            "complexity": [f"statistical_complexity_delay{delay}" for delay in self.delays_],
            "patterns": [f"pattern{p}_delay{delay}" for delay in self.delays_ for p in patterns],
            "spectral": ["spectral_entropy"],
            "lempel_ziv": ["lempel_ziv_complexity"],
            **{name: [f"{name}_entropy{suffix}" for suffix in suffixes] for name in AT_EVERY_SCALE},
        }
        return [name for measure in self.measures_ for name in names[measure]]

    def _measure_batch(self, windows: Floats) -> Floats:
        step = max(1, SHARES_AT_ONCE // self._shares_per_window())
        parts = (windows[start : start + step, 0] for start in range(0, len(windows), step))
        return np.vstack([self._measure_rows(rows) for rows in parts])

    def _measure_rows(self, rows: Floats) -> Floats:
        values = {
            measure: [entropy.at_scales(rows, sizes)]
            for measure, (entropy, sizes) in self._over_scales().items()
        }
        if self._wants("sample", "approximate"):
            spread = dither_for_radius(rows, self.radius, True, self.dither)
            matches = count_matches(spread, self.dimension, self.template_delay, self.radius, True)
            values["sample"] = [matches.sample_entropy()]
            if self._wants("approximate"):
                values["approximate"] = [matches.approximate_entropy()]
        if self._wants("permutation", "complexity", "patterns"):
            shares = [
                ordinal_shares(rows, self.pattern_dimension, d, self.ties) for d in self.delays_
            ]
            values["patterns"], values["permutation"] = shares, [entropies(p, True) for p in shares]
            if self._wants("complexity"):
                values["complexity"] = [complexities(p) for p in shares]
        if self._wants("spectral"):
            values["spectral"] = [spectral_entropies(rows)]
        if self._wants("lempel_ziv"):
            values["lempel_ziv"] = [lempel_ziv_complexities(rows)]
        return np.column_stack([part for measure in self.measures_ for part in values[measure]])
