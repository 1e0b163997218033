"""Delay embedding of recordings, with one learnt pair for all of them."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.description import Description, is_named
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos._core.lazy import Computed
from sklchaos._core.series import (
    Floats,
    as_series,
    delay_vectors,
    delay_view,
    embedding_span,
    is_flat,
)
from sklchaos._core.windows import LazyWindows, as_one_window, each_window, materialize, window_of
from sklchaos.measures._state_space import common_embedding, without_search

# The learnt pair is the median choice over at most this many windows.
_EXAMPLES = 24


@with_constructor
class DelayEmbedding(SeriesTransformer):
    """Rebuild the state space from delayed copies of each channel [Takens1981]_.

    ``c`` channels become ``c * dimension``, and the length falls by ``(dimension - 1) * delay``.
    Output channel ``c * dimension + k`` is channel ``c``, advanced by ``k * delay`` samples.
    Where the channels have names, the copies of ``Fz`` are ``Fz_lag0``, ``Fz_lag1`` and so on.

    Parameters
    ----------
    dimension : int or "auto", default="auto"
        Copies of each channel, at most 100.
    delay : int or "auto", default="auto"
        Samples between the copies. For either, ``"auto"`` learns one value in ``fit``, so that
        features compare across recordings: the median of
        :func:`~sklchaos.measures.choose_embedding` over a spread of the training windows.

    Attributes
    ----------
    dimension_, delay_ : int
        The pair in use.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import DelayEmbedding
    >>> DelayEmbedding(2, 3).fit_transform(np.arange(6)[None])
    array([[[0, 1, 2],
            [3, 4, 5]]])
    """

    dimension: int | str = "auto"
    delay: int | str = "auto"

    def _learn(self, recordings: Batch, y: Any) -> None:
        self.dimension_, self.delay_ = learn_state_embedding(
            recordings.clean_parts(), self.dimension, self.delay, "separate"
        )
        self._require_length(recordings)

    def _n_channels_out(self) -> int:
        return self.n_channels_in_ * self.dimension_

    def _describe_output(self, description: Description) -> Description:
        names, copies = description.channel_names or (), range(self.dimension_)
        if self.dimension_ == 1 or self._numbers_channels or not (names and is_named(names)):
            return super()._describe_output(description)
        lagged = tuple(f"{name}_lag{k}" for name in names for k in copies)
        units = description.units and tuple(unit for unit in description.units for _ in copies)
        return replace(description, channel_names=lagged, units=units)

    def _require_length(self, recordings: Batch) -> None:
        needed = embedding_span(self.dimension_, self.delay_) + 1
        recordings.require_length(needed, f"dimension={self.dimension_}, delay={self.delay_}")

    def _transform(self, recordings: Batch) -> Any:
        self._require_length(recordings)
        embed = partial(_embedded, dimension=self.dimension_, delay=self.delay_)
        recordings = recordings.stack_if_short()
        rank, context = max(recordings.rank, 3), recordings.context
        are_lazy = any(isinstance(item, LazyWindows) for item in recordings)
        is_view = recordings.n_channels == 1 and not are_lazy
        if not (is_view or are_lazy or recordings.windowed):
            recordings.require_room("Put a Segmenter first.", copies=self.dimension_)
        if is_view or not (are_lazy or recordings.windowed):
            items = embed(recordings.items) if recordings.stacked else list(map(embed, recordings))
            return recordings.restore(items, rank)
        items = [self._when_used(item, embed, recordings.windowed) for item in recordings]
        if context.is_described:
            return recordings.restore(items, rank)
        items = materialize(items)
        return items if isinstance(items[0], LazyWindows) else recordings.restore(items, rank)

    def _when_used(self, item: Any, embed: Any, is_cut: bool) -> Any:
        shape = self._n_channels_out(), item.shape[2] - embedding_span(self.dimension_, self.delay_)
        if is_cut:
            return each_window(item, embed, shape)
        return as_one_window(Computed(window_of(item), embed, shape))


def _embedded(x: NDArray[Any], dimension: int, delay: int) -> NDArray[Any]:
    """``delay_vectors``, as a read-only view where strides can express it: for one channel."""
    if x.shape[-2] > 1:
        return delay_vectors(x, dimension, delay)
    return delay_view(x[..., 0, :], dimension, delay)


def learn_state_embedding(
    recordings: Batch, dimension: int | str, delay: int | str, channels: str
) -> tuple[int, int]:
    """Resolve ``"auto"`` to one pair. Several ``"joint"`` channels are the state as they are."""
    is_state = channels == "joint" and recordings.n_channels > 1
    pair = without_search(dimension, delay, is_state)
    examples = _examples(recordings) if "auto" in pair else []
    return common_embedding(examples, *pair, shortest=int(recordings.shapes[:, 2].min()))


def _examples(recordings: Batch) -> list[Floats]:
    """Single channels from across the recordings and their windows, without the flat ones."""
    counts = recordings.shapes[:, 0] * recordings.n_channels
    each = -(-_EXAMPLES // len(recordings))
    # A fixed draw, since an even stride would lock on to data whose rows cycle through variables.
    rng = np.random.default_rng(0)
    examples = []
    for index in rng.choice(len(recordings), min(len(recordings), _EXAMPLES), replace=False):
        for pick in rng.choice(counts[index], min(counts[index], each), replace=False):
            window, channel = divmod(pick, recordings.n_channels)
            examples.append(as_series(recordings[index][window][channel]))
    return [x for x in examples if not is_flat(x)]
