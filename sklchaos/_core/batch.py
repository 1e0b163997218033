"""The one internal form of recordings, and how it is cut into pieces of bounded size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sklchaos._core.checks import check_length
from sklchaos._core.descriptions.context import Context
from sklchaos._core.descriptions.description import Description
from sklchaos._core.descriptions.marks import clean_runs, longest
from sklchaos._core.descriptions.recording import Recording, default_names
from sklchaos._core.descriptions.recording_list import RecordingList
from sklchaos._core.windows import Spans, each_window, some_windows, window_of

# Work is cut into pieces of about this many values, so that windows are never all copied at once.
PIECE_VALUES = 2**16
# From this many rows of at most this many values, Python's time for each outweighs a copy of all.
MANY_ROWS, SHORT_ROW = 256, 2**12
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
    def groups_or_files(self) -> NDArray[Any] | None:
        """What an inner split keeps together: where subjects are unknown, at least each file."""
        files = self.context.files
        has_files = files is not None and not pd.isna(files).any()
        return files if self.groups is None and has_files else self.groups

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

    def as_rows(self, chosen: Sequence[Any] | None = None) -> "Batch":
        """Each window, or the ``chosen`` ones of each recording, as a row. None is copied."""
        chosen = chosen or [range(len(item)) for item in self]
        items = [
            some_windows(item, slice(w, w + 1))
            for item, some in zip(self, chosen, strict=True)
            for w in some
        ]
        rows = np.repeat(np.arange(len(self)), [len(some) for some in chosen])
        context = replace(self.context, spans=None).take(rows)
        if context.sources:
            spans = self.context.spans or [Spans.unknown(len(item)) for item in self]
            starts = [
                span.starts[w] for span, some in zip(spans, chosen, strict=True) for w in some
            ]
            context = replace(context, sources=list(map(_from_sample, context.sources, starts)))
        return Batch(items, 3, context)

    def longest_clean(self) -> "Batch":
        """Each marked row as its longest clean stretch, if it has any. Windows have no gaps."""
        if self.context.marked is None or self.windowed:
            return self
        items = list(self.items)
        for row in np.flatnonzero(self.context.marked).tolist():
            start, stop = longest(clean_runs(window_of(items[row])))
            items[row] = some_windows(items[row], slice(None), slice(start, stop or None))
        return replace(self, items=items)

    def clean_parts(self) -> "Batch":
        """As ``longest_clean``, with no NaN left: a channel that is marked bad is flat."""
        if self.context.marked is None:
            return self
        items = [
            each_window(item, np.nan_to_num, item.shape[1:]) if is_marked else item
            for item, is_marked in zip(self.longest_clean(), self.context.marked, strict=True)
        ]
        return Batch(items, self.rank, replace(self.context, marked=None))

    def with_context(self, **changes: Any) -> "Batch":
        return replace(self, context=replace(self.context, **changes))

    def group_codes(self, groups: ArrayLike | None = None) -> NDArray[np.intp] | None:
        """Number the given ``groups``, or else the recordings' own. None if there are neither."""
        return group_codes(self.groups_or_files if groups is None else groups, len(self))

    def require_length(self, needed: int, reason: str, way_out: str = "") -> None:
        """Refuse the shortest recording, by name, if it has fewer samples than ``needed``."""
        index = int(self.shapes[:, 2].argmin())
        _, channels, length = self.items[index].shape
        subject = self.context.name(index)
        subject = f"Each window of r{subject[1:]}" if self.windowed else subject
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
        return replace(self, items=self[0][:][None] if len(self) == 1 else np.array(self.items))

    def stack_if_short(self) -> "Batch":
        """Many short Recordings as one copy, which costs less than a view of each."""
        if (
            len(self) < MANY_ROWS
            or not self.context.is_described
            or self.context.marked is not None
        ):
            return self
        is_short = prod(self[0].shape) <= SHORT_ROW and all(type(x) is np.ndarray for x in self)
        return self.stack() if is_short else self

    def plain(self) -> Any:
        """What this library's estimators take: Recordings if the input was described."""
        return self.as_recordings() if self.context.is_described else self.bare()

    def bare(self) -> Any:
        """The samples alone, as an array or a list of arrays."""
        drop: tuple[Any, ...] = (0,) * (4 - self.rank)
        if self.stacked:
            return self.items[(slice(None), *drop)]
        return [item[drop] if drop else item for item in self.items]

    def as_recordings(self) -> RecordingList:
        """Each row as a Recording, with all that is known of it. No sample is copied."""
        known, context, count = self.description, self.context, len(self)
        names = known.channel_names or default_names(self.n_channels)
        units = known.units and list(known.units)
        blank = Recording(np.empty((self.n_channels, 0)), known.dt, names, units=units)
        groups, files = ([None] * count if v is None else v for v in (self.groups, context.files))
        table = self.covariates
        covariates = [{}] * count if table is None else table.to_dict("records")
        recordings = RecordingList(channel_axis=self.rank == 3)
        shared, sources = vars(blank), context.sources
        for row, item in enumerate(self):
            own = {"group": groups[row], "file": files[row], "covariates": dict(covariates[row])}
            if self.rank < 4:
                own["signal"] = window_of(item)
            else:
                own["signal"] = item
                own["spans"] = context.spans[row] if context.spans else Spans.unknown(len(item))
            # All of this has been checked, and checking it again would triple the time.
            recording = object.__new__(Recording)
            vars(recording).update(shared, channel_names=list(names), **own)
            if sources:
                vars(recording).update(_kept_of(sources[row], recording))
            recordings.append(recording)
        return recordings

    def restore(self, items: Any, rank: int | None = None) -> Any:
        """Give new ``(windows, channels, time)`` items the input's form, or the given rank.

        Described input stays a batch, which the step then describes.
        """
        output = Batch(items, rank or self.rank, self.context)
        if self.context.is_described:
            return output
        if self.stacked and not output.stacked and len({item.shape for item in items}) == 1:
            output = replace(output, items=np.stack(items))
        return output.bare()


def _kept_of(source: Recording, output: Recording) -> dict[str, Any]:
    """The annotations, event times and bad channels of ``source``, as they apply to ``output``."""
    kept: dict[str, Any] = {"annotations": source.annotations}
    if source.times is not None:
        length = None if output.spans else output.signal.shape[-1]
        kept.update(times=source.times[:length], dt=source.dt)
    elif source.annotations is not None and output.dt and output.dt != source.dt:
        samples = np.rint(source.annotations["onset"] / output.dt)
        kept["annotations"] = source.annotations.assign(sample=samples.astype("Int64"))
    if marked := source.bad_channels + source.missing_channels:
        # The copies of a channel in an embedding have other names, and are NaN all the same.
        kept["bad_channels"] = tuple(name for name in marked if name in output.channel_names)
        kept["missing_channels"] = tuple(n for n in marked if n not in output.channel_names)
    return kept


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


def _from_sample(source: Recording, start: Any) -> Recording:
    """``source`` as seen by a window that begins at ``start``, which its annotations do not fit."""
    if source.annotations is None and source.times is None:
        return source
    times = None if source.times is None or np.isnan(start) else source.times[start:]
    return replace(source, annotations=None, times=times)


def _layout(item: Any) -> tuple[Any, ...]:
    return item.shape, item.dtype
