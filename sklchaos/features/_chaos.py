"""The multi-scale feature bank."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.batch import PIECE_VALUES, Batch, Piece
from sklchaos._core.checks import check_choice, check_integer, select
from sklchaos._core.descriptions.recording import default_names
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats
from sklchaos._core.storage.stored import UPGRADES, State
from sklchaos.features._bank import (
    FAMILIES,
    MAX_SCALE,
    PRESETS,
    SAMPLES_PER_SCALE,
    Bank,
    format_1_names,
    largest_scale,
    shared_bank,
)
from sklchaos.features._base import WindowFeatures
from sklchaos.features._marked import with_channel_names
from sklchaos.features._pooling import check_pooling

# A recording is padded to at most this many times its length. Beyond that, another call is quicker.
MAX_PADDING = 4

MAX_CHANNELS = 1024
MAX_TABLE_BYTES = 2**33


@with_constructor
class ChaosFeatures(WindowFeatures):
    """A bank of dynamical measures, each at the time scales 1, 2, 4 and so on.

    It takes any length from 6 samples up, in time linear in the length.
    :doc:`/guide/chaos_features` says what each column means.

    Parameters
    ----------
    preset : {"fast", "default", "thorough", "learning"}, default="default"
        Which families to compute. ``"learning"`` is what :class:`~sklchaos.ChaosClassifier` uses.
    families : sequence of str, optional
        Your own choice in place of the preset, from ``"amplitude"``, ``"distribution"``,
        ``"increments"``, ``"ordinal"``, ``"symbols"``, ``"recurrence"``, ``"spectrum"``,
        ``"prediction"``, ``"envelope"``, ``"course"``, ``"shapes"``, ``"outline"``,
        ``"entropy"``, ``"fractal"`` and ``"coupling"``.
    amplitude : bool, default=True
        Whether to keep the amplitude family. Without it, no column depends on the gain or the
        offset of a channel, which suits uncalibrated sensors.
    max_scale : int or "auto", default="auto"
        The largest scale in samples, at most 4,096; it is rounded down to a power of two.
        ``"auto"`` takes a sixth of the shortest recording in ``fit``. A recording has NaN at
        the scales above a sixth of its length.
    pooling, too_short, n_jobs, memory, verbose
        See :ref:`feature-options`.

    Attributes
    ----------
    families_ : tuple of str
        The families in use.
    max_scale_ : int
        The largest scale in use.
    max_length_ : int or None
        The most samples that are measured, if the lengths in ``fit`` told its ``y`` apart.
    columns_ : tuple of str
        The columns of one channel, then those of the pairs. A stored model keeps to these.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import ChaosFeatures
    >>> X = [np.sin(np.arange(800) / 5), np.random.default_rng(0).normal(size=1000)]
    >>> table = ChaosFeatures().set_output(transform="pandas").fit_transform(X)
    >>> table["ordinal_entropy_scale1"].round(1).tolist()
    [0.4, 1.0]
    >>> table.filter(like="recurrence_det").columns[:2].tolist()
    ['recurrence_det_scale1', 'recurrence_det_scale2']
    """

    preset: str = "default"
    _: KW_ONLY
    families: Sequence[str] | None = None
    amplitude: bool = True
    max_scale: int | str = "auto"
    pooling: str | Sequence[str] = "mean"
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    verbose: bool = False

    def describe_columns(self) -> pd.DataFrame:
        """Say where each column comes from.

        Returns
        -------
        DataFrame
            One row per column, indexed by its name: its ``family``, its ``scale`` in samples
            (0 if it has none), and its ``channel``, by name if the recordings had names
            (``"pairs"`` for the coupling family).
        """
        check_is_fitted(self)
        columns = self._bank().columns.drop(columns="name")
        columns["channel"] = np.array([*self._channel_names(), "pairs"])[columns["channel"]]
        pooled = columns.loc[columns.index.repeat(len(check_pooling(self.pooling)))]
        return pooled.set_axis(pd.Index(self.get_feature_names_out(), name="column"))

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_choice("preset", self.preset, PRESETS)
        check_choice("amplitude", self.amplitude, (True, False))
        families = [name for name in FAMILIES if name in PRESETS[self.preset]]
        if self.families is not None:
            families = select("families", self.families, FAMILIES)
        self.families_ = tuple(name for name in families if self.amplitude or name != "amplitude")

        length = min(int(recordings.shapes[:, 2].min()), self.max_length_ or 2**62)
        if self.max_scale != "auto":
            length = SAMPLES_PER_SCALE * check_integer("max_scale", self.max_scale, 1, MAX_SCALE)
        self.max_scale_ = min(largest_scale(length), MAX_SCALE)
        self._choose_columns(recordings)

    def _choose_columns(self, recordings: Batch) -> None:
        if recordings.n_channels > MAX_CHANNELS:
            raise ValueError(
                f"ChaosFeatures takes at most {MAX_CHANNELS:,} channels, got "
                f"{recordings.n_channels:,}. Time is the last axis: transpose, or pick channels."
            )
        bank = shared_bank(self.families_, self.max_scale_, self.n_channels_in_)
        self.columns_ = bank.names
        n_columns = bank.width * len(check_pooling(self.pooling))
        if n_columns == 0:
            raise ValueError(
                f"The families {list(self.families_)} give no column for {recordings.n_channels} "
                f"channel(s) at scales up to {self.max_scale_}. Choose others."
            )
        if 8 * n_columns * len(recordings) > MAX_TABLE_BYTES:
            raise ValueError(
                f"{len(recordings):,} recordings of {n_columns:,} columns exceed the limit of "
                f'{MAX_TABLE_BYTES // 2**30} GB. Use preset="fast", a smaller max_scale, or fewer '
                "channels or recordings."
            )

    def _bank(self) -> Bank:
        layout = self.families_, self.max_scale_, self.n_channels_in_
        whole = shared_bank(*layout)
        if whole.names != self.columns_:
            return shared_bank(*layout, self.columns_)
        self.columns_ = whole.names  # A loaded model has copies, which are slow to compare.
        return whole

    def _channel_names(self) -> Sequence[str]:
        return self.description_.channel_names or default_names(self.n_channels_in_)

    def _names_with_channels(self) -> list[str]:
        """For a model's own bank, whose columns have numbers even where channels have names."""
        names = self._channel_names()
        is_usable = len(set(names)) == len(names)
        return [with_channel_names(c, names) if is_usable else c for c in self._columns()]

    def _per_channel(self) -> bool:
        return False

    def _columns(self) -> list[str]:
        return self._bank().full_names()

    def _length_needed(self) -> tuple[int, str]:
        return SAMPLES_PER_SCALE, "the smallest scale"

    def _measure_batch(self, windows: Floats) -> Floats:
        return self._bank().measure(windows)

    def _pieces(self, recordings: Batch, max_recordings: int) -> Iterator[Piece]:
        """Recordings that support the same scales go together, also if their lengths differ."""
        if recordings.windowed or not np.ptp(recordings.shapes[:, 2]):
            yield from recordings.pieces(max_recordings)
            return
        lengths = np.minimum(recordings.shapes[:, 2], self.max_length_ or 2**62).tolist()
        tops = [min(largest_scale(length), self.max_scale_) for length in lengths]
        sizes, first = [recordings.n_channels * length for length in lengths], 0
        while first < len(sizes):
            stop, least, most = first + 1, sizes[first], sizes[first]
            while stop < min(len(sizes), first + max_recordings) and tops[stop] == tops[first]:
                least, most = min(least, sizes[stop]), max(most, sizes[stop])
                if most * (stop + 1 - first) > PIECE_VALUES or most > MAX_PADDING * least:
                    break
                stop += 1
            signals = [self._measured_part(recordings[row][0]) for row in range(first, stop)]
            yield Piece(first, signals if len(signals) > 1 else signals[0][None, None])
            first = stop

    def _measure_piece(self, piece: Piece) -> tuple[int, Floats]:
        if isinstance(piece.values, list):
            return piece.first, self._bank().measure_unequal(piece.values)[:, None]
        return super()._measure_piece(piece)


def _upgrade(state: State) -> None:
    if "families_" in state:
        layout = state["families_"], state["max_scale_"], state["n_channels_in_"]
        state.update(columns_=format_1_names(*layout), max_length_=None)


UPGRADES["ChaosFeatures"] = _upgrade
