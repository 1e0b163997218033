"""Measures of coupling between pairs of channels, as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY
from itertools import combinations, islice
from statistics import median_low
from typing import Any

import numpy as np

from sklchaos._core.batch import Batch
from sklchaos._core.checks import (
    check_choice,
    check_integer,
    check_positive,
    integer_or_auto,
    select,
)
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats, embedding_span, is_flat, standardize
from sklchaos.features._base import WindowFeatures
from sklchaos.measures._coupling import (
    LONGEST_LAG,
    MAX_SURROGATES,
    CouplingResult,
    coupling_length,
    cross_mapping,
    delay_and_theiler,
    longest_delay,
    mutual_information,
    phase_synchrony,
    transfer_entropy,
)
from sklchaos.measures._recurrence import cross_rqa, diagonal_profile, joint_rqa, plot_settings
from sklchaos.measures._signal import spread_indices

DIRECTED = ("cross_mapping", "transfer_entropy")
SYMMETRIC = ("mutual_information", "phase_synchrony")
# The function of each kind of plot, the prefix of its columns, and the fields that become columns.
LINES = ("rr", "det", "l", "lmax", "entr", "lam", "vmax")
RECURRENCE: dict[str, tuple[Any, str, tuple[str, ...]]] = {
    "cross_rqa": (cross_rqa, "cross", (*LINES, "radius")),
    "joint_rqa": (joint_rqa, "joint", LINES),
    "diagonal_profile": (diagonal_profile, "profile", ("peak_lag", "peak_rate")),
}
MEASURES = (*DIRECTED, *SYMMETRIC, *RECURRENCE)
FOR_CODES = ("transfer_entropy", "mutual_information", *RECURRENCE)
DEFAULT_DIMENSION = 3
# All pairs of 100 channels, which take minutes for each window.
MAX_PAIRS = 4_950
# The delay is learnt from this many recordings, and as many of their channels.
N_EXAMPLES = 8


@with_constructor
class CouplingFeatures(WindowFeatures):
    """How each pair of channels is coupled. See :doc:`/guide/coupling` for the columns.

    Parameters
    ----------
    measures : "all", str or sequence of str, default="all"
        Which of ``"cross_mapping"``, ``"transfer_entropy"``, ``"mutual_information"``,
        ``"phase_synchrony"``, ``"cross_rqa"``, ``"joint_rqa"`` and ``"diagonal_profile"`` to
        compute. The first two give a column for each direction.
    pairs : "all" or sequence of pairs, default="all"
        The channels to relate, by number or by name: ``[("ECG", "Resp")]``. At most 4,950 pairs.
    dimension : int or "auto", default="auto"
        Samples in a state. With ``"auto"``, cross mapping takes the best for each window, and the
        other measures take 3.
    delay : int or "auto", default="auto"
        Their spacing. ``"auto"`` learns one in ``fit``: 1 for maps, and about an eighth of a cycle
        for flows.
    recurrence_rate : float, default=0.05
        The share of recurrent pairs in the cross plot, and in each plot of the joint one.
    metric : str, default="euclidean"
        The distance in those plots, as in :func:`~sklchaos.measures.rqa`. With ``"categorical"``
        the samples are codes: ``"auto"`` is then 1, and cross mapping and phases are left out.
    n_surrogates : int, default=0
        With more than 0, each column of the first four measures is followed by its p-value.
    pooling, too_short, n_jobs, memory, verbose
        See :ref:`feature-options`.

    Attributes
    ----------
    pairs_ : list of (int, int)
        The numbers of the channels in each pair.
    delay_ : int
        The delay in use.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import CouplingFeatures
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    >>> X = [np.stack([x, np.roll(x, 1) + noise])]
    >>> features = CouplingFeatures(measures="transfer_entropy").set_output(transform="pandas")
    >>> features.fit_transform(X).round(1).abs()
       ch0_to_ch1_transfer_entropy  ch1_to_ch0_transfer_entropy
    0                          0.3                          0.0
    """

    _: KW_ONLY
    measures: str | Sequence[str] = "all"
    pairs: str | Sequence[Sequence[int | str]] = "all"
    dimension: int | str = "auto"
    delay: int | str = "auto"
    recurrence_rate: float = 0.05
    metric: str = "euclidean"
    n_surrogates: int = 0
    pooling: str | Sequence[str] = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    def _learn(self, recordings: Batch, y: Any) -> None:
        are_codes = self.metric == "categorical"
        self.measures_ = select("measures", self.measures, FOR_CODES if are_codes else MEASURES)
        check_positive("recurrence_rate", self.recurrence_rate, below=1)
        plot_settings(1, 1, metric=self.metric)
        check_integer("n_surrogates", self.n_surrogates, 0, MAX_SURROGATES)
        self.pairs_ = _numbered_pairs(self.pairs, recordings)
        delay = integer_or_auto("delay", self.delay)
        self.delay_ = delay or (1 if are_codes else _typical_delay(recordings, self.pairs_))

    def _per_channel(self) -> bool:
        return False

    def _embedding(self) -> dict[str, Any]:
        default = 1 if self.metric == "categorical" else DEFAULT_DIMENSION
        dimension = integer_or_auto("dimension", self.dimension) or default
        return {"dimension": dimension, "delay": self.delay_}

    def _length_needed(self) -> tuple[int, str]:
        span = embedding_span(**self._embedding()) + LONGEST_LAG * self.delay_
        return coupling_length(span), f"coupling at dimension={self.dimension}, delay={self.delay_}"

    def _columns(self) -> list[str]:
        suffixes = ("", "_p_value") if self.n_surrogates else ("",)
        names = []
        for measure, a, b in self._jobs():
            if measure in RECURRENCE:
                _, kind, fields = RECURRENCE[measure]
                names += [f"ch{a}_ch{b}_{kind}_{name}" for name in fields]
            else:
                link = "_to_" if measure in DIRECTED else "_"
                names += [f"ch{a}{link}ch{b}_{measure}{suffix}" for suffix in suffixes]
        return names

    def _jobs(self) -> Iterator[tuple[str, int, int]]:
        for a, b in self.pairs_:
            for measure in self.measures_:
                yield measure, a, b
                if measure in DIRECTED:
                    yield measure, b, a

    def _measure(self, window: Floats) -> list[float]:
        z = window if self.metric == "categorical" else standardize(window)
        return [v for measure, a, b in self._jobs() for v in self._relate(measure, z[a], z[b])]

    def _relate(self, measure: str, x: Floats, y: Floats) -> list[float]:
        if measure in RECURRENCE:
            quantify, _, fields = RECURRENCE[measure]
            closeness = {"recurrence_rate": self.recurrence_rate, "metric": self.metric}
            plot = quantify(x, y, **self._embedding(), **closeness)
            return [getattr(plot, name) for name in fields]
        result: CouplingResult
        test = self.n_surrogates
        if measure == "cross_mapping":
            embedding: Any = {"dimension": self.dimension, "delay": self.delay_}
            result = cross_mapping(
                x, y, **embedding, lag="near", library_sizes=[], n_surrogates=test
            )
        elif measure == "transfer_entropy":
            result = transfer_entropy(x, y, **self._embedding(), lag="near", n_surrogates=test)
        elif measure == "mutual_information":
            result = mutual_information(x, y, n_surrogates=test)
        else:
            result = phase_synchrony(x, y, n_surrogates=test)
        return [result.value, result.p_value] if test else [result.value]


def _numbered_pairs(pairs: Any, recordings: Batch) -> list[tuple[int, int]]:
    count, names = recordings.n_channels, list(recordings.description.channel_names or [])
    if count < 2:
        raise ValueError(
            "CouplingFeatures relates pairs of channels, but each recording has 1 channel. Pass "
            "an array of shape (recordings, channels, time), or a list of (channels, time)."
        )
    if isinstance(pairs, str):
        check_choice("pairs", pairs, ["all"])
        pairs = islice(combinations(range(count), 2), MAX_PAIRS + 1)

    def number(channel: Any) -> int:
        if isinstance(channel, str) and names:
            check_choice("A channel in pairs", channel, names)
            return names.index(channel)
        return check_integer("A channel in pairs", channel, 0, count - 1)

    numbered: dict[frozenset[int], tuple[int, int]] = {}
    for pair in pairs:
        channels = [number(c) for c in pair] if np.ndim(pair) == 1 else []
        if len(set(channels)) != 2 or len(channels) != 2:
            raise ValueError(f"pairs must list pairs of two different channels, got {pair!r}.")
        numbered.setdefault(frozenset(channels), (channels[0], channels[1]))
    if not 0 < len(numbered) <= MAX_PAIRS:
        raise ValueError(
            f"CouplingFeatures relates 1 to {MAX_PAIRS:,} pairs of the {count} channels. List "
            "those of interest in pairs."
        )
    return list(numbered.values())


def _typical_delay(recordings: Batch, pairs: list[tuple[int, int]]) -> int:
    """The median of the delays that the functions would choose for some windows' channels."""
    channels = np.unique(pairs)
    channels = channels[spread_indices(len(channels), N_EXAMPLES)]
    delays = [
        delay_and_theiler(standardize(x), "auto", 1)[0]
        for row in spread_indices(len(recordings), N_EXAMPLES)
        for x in np.asarray(recordings[row][len(recordings[row]) // 2][channels], np.float64)
        if len(x) >= coupling_length(0) and not is_flat(x)
    ]
    return min(median_low(delays or [1]), longest_delay(int(recordings.shapes[:, 2].min())))
