"""The one internal form of recordings, and how it is cut into pieces of bounded size."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sklchaos._core.checks import check_length
from sklchaos._core.descriptions.context import Context, attach
from sklchaos._core.descriptions.description import Description
from sklchaos._core.descriptions.recording import Recording, RecordingList
from sklchaos._core.windows import LazyWindows, materialize  # noqa: F401

# Work is cut into pieces of about this many values, so that windows are never all copied at once.
PIECE_VALUES = 2**16
# A step that must return a real copy refuses one of more values than this.
MAX_COPIED_VALUES = 2**31


class Piece(NamedTuple):
    """Several whole recordings of one shape, or some windows of a single one."""

    first: int  # index of the first recording
    values: Any  # (recordings, windows, channels, time), as an array unless the lengths differ


@dataclass(frozen=True, eq=False)
class Batch:
    """Checked input. Item ``i`` is recording ``i`` as ``(windows, channels, time)``.

    Items are views in the input's own dtype. ``rank`` is the rank that the input had, a list
    counting as one axis.
    """

    items: Any  # a 4D array, or a list of 3D arrays
    rank: int
    context: Context = field(default_factory=Context)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Any:
        return self.items[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    @property
    def description(self) -> Description:
        return self.context.description

    @property
    def groups(self) -> NDArray[Any] | None:
        return self.context.groups

    @property
    def covariates(self) -> pd.DataFrame | None:
        return self.context.covariates

    @property
    def stacked(self) -> bool:
        return isinstance(self.items, np.ndarray)

    @property
    def windowed(self) -> bool:
        return self.rank == 4

    @property
    def n_channels(self) -> int:
        return self.items[0].shape[1]

    @cached_property
    def shapes(self) -> NDArray[np.intp]:
        """Windows, channels and samples of each recording, one row each."""
        if self.stacked:
            return np.broadcast_to(self.items.shape[1:], (len(self), 3))
        return np.array([item.shape for item in self.items])

    def take(self, rows: ArrayLike) -> "Batch":
        """The given rows, by number or by mask, with their context."""
        rows = np.arange(len(self))[np.asarray(rows)]
        # Indexing an array would copy its windows, which may overlap.
        is_cheap = self.stacked and not self.windowed
        items = self.items[rows] if is_cheap else [self.items[row] for row in rows]
        return Batch(items, self.rank, self.context.take(rows))

    def middle_windows(self, most: int | None) -> "Batch":
        """At most so many windows of each recording, none of them copied. None keeps all."""
        if most is None:
            return self
        items = []
        for item in self:
            start = max(0, (len(item) - most) // 2)
            kept, is_lazy = slice(start, start + most), isinstance(item, LazyWindows)
            items.append(item.only(kept) if is_lazy else item[kept])
        return Batch(items, self.rank, replace(self.context, spans=None))

    def with_context(self, **changes: Any) -> "Batch":
        return replace(self, context=replace(self.context, **changes))

    def group_codes(self, groups: ArrayLike | None = None) -> NDArray[np.intp] | None:
        """Number the given ``groups``, or else the recordings' own. None if there are neither."""
        return group_codes(self.groups if groups is None else groups, len(self))

    def require_length(self, needed: int, reason: str, way_out: str = "") -> None:
        """Refuse the shortest recording, by name, if it has fewer samples than ``needed``."""
        index = int(self.shapes[:, 2].argmin())
        _, channels, length = self.items[index].shape
        subject = f"Each window of recording {index}" if self.windowed else f"Recording {index}"
        if channels > length:
            subject += f", read as {channels} channels because time is the last axis,"
        check_length(length, needed, reason, subject, way_out)

    def long_enough(self, needed: int, reason: str, too_short: str, way_out: str) -> NDArray[Any]:
        """Mark the recordings that have ``needed`` samples. Refuse others, unless NaN will do."""
        if too_short != "nan":
            self.require_length(needed, reason, way_out * (len(self) > 1))
        return self.shapes[:, 2] >= needed

    def require_room(self, way_out: str, copies: int = 1) -> None:
        """Refuse to copy more than memory is likely to hold."""
        if (values := copies * int(self.shapes.prod(axis=1).sum())) > MAX_COPIED_VALUES:
            raise ValueError(
                f"This would make a copy of {values:,} values, and the limit is "
                f"{MAX_COPIED_VALUES:,} (16 GB). {way_out}"
            )

    def pieces(self, max_recordings: int = PIECE_VALUES) -> Iterator[Piece]:
        """Cut into small pieces, in order. How a recording is cut depends on it alone."""
        runs = [self.items] if self.stacked else [list(g) for _, g in groupby(self, _layout)]
        first = 0
        for run in runs:
            n_windows, *window_shape = run[0].shape
            capacity = max(1, PIECE_VALUES // prod(window_shape))
            if n_windows <= capacity:
                count = min(capacity // n_windows, max_recordings)
                for start in range(0, len(run), count):
                    some = run[start : start + count]
                    values = np.asarray(some[0])[None] if len(some) == 1 else np.asarray(some)
                    yield Piece(first + start, values)
            else:
                for index, item in enumerate(run, first):
                    for start in range(0, n_windows, capacity):
                        yield Piece(index, item[start : start + capacity][None])
            first += len(run)

    def stack(self) -> "Batch":
        """Recordings of one shape as an array, like ``Dataset.X``. Windows are never copied."""
        if self.stacked or self.windowed or np.ptp(self.shapes, axis=0).any():
            return self
        return replace(self, items=self[0][None] if len(self) == 1 else np.stack(self.items))

    def plain(self) -> Any:
        """The array or the list that any estimator takes, with the context attached."""
        return attach(self.restore(self.items), self.context)

    def as_recordings(self) -> RecordingList:
        """Each row as a Recording, which keeps its context when others pick rows."""
        known, table = self.description, self.covariates
        groups = [None] * len(self) if self.groups is None else self.groups
        covariates = [None] * len(self) if table is None else table.to_dict("records")
        return RecordingList(
            Recording(
                item[0],
                known.dt,
                known.channel_names,
                units=known.units,
                group=group,
                covariates=row,
            )
            for item, group, row in zip(self, groups, covariates, strict=True)
        )

    def restore(self, items: Any, rank: int | None = None) -> Any:
        """Give new ``(windows, channels, time)`` items the input's form, or the given rank."""
        drop: tuple[Any, ...] = (0,) * (4 - (rank or self.rank))
        if self.stacked and not isinstance(items, np.ndarray):
            items = np.stack(items) if len({item.shape for item in items}) == 1 else items
        if isinstance(items, np.ndarray):
            return items[(slice(None), *drop)]
        return [item[drop] if drop else item for item in items]


def group_codes(groups: Any, n_rows: int) -> NDArray[np.intp] | None:
    """Number the groups in their sorted order, so that the order of the rows does not matter."""
    if groups is None:
        return None
    if getattr(groups, "ndim", 1) != 1 or len(groups) != n_rows:
        raise ValueError(f"groups needs one entry for each of the {n_rows} recordings.")
    codes = pd.factorize(pd.Series(list(groups), dtype=object), sort=True)[0]
    if codes.min() < 0:
        raise ValueError(
            f"Recording {codes.argmin()} has no group, so its subject could be on both sides of a "
            "split. Fill in the missing values: give every row a group, or none."
        )
    return codes


def _layout(item: Any) -> tuple[Any, ...]:
    return item.shape, item.dtype
