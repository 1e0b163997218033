"""The one carrier of what is known of recordings, from one step of a pipeline to the next."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.descriptions.description import DescriptionWarning, same_rate
from sklchaos._core.descriptions.marks import with_gaps
from sklchaos._core.descriptions.recording import Recording


class RecordingList(list[Recording]):
    """A list of :class:`Recording`, as loaders and series steps return it.

    It is an ordinary value, so copies, caches and worker processes keep all that it says. An
    integer picks a Recording; a slice, an integer array or a mask picks a RecordingList. Several
    indices pick samples, as from the array that :meth:`to_numpy` gives.

    Parameters
    ----------
    recordings : iterable of Recording
        The rows.
    channel_axis : bool, default=False
        Whether ``shape`` and the array have an axis for the channels even if there is only one.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.datasets import Recording, RecordingList
    >>> recordings = RecordingList(Recording(np.zeros(50), group=name) for name in "abc")
    >>> [recording.group for recording in recordings[np.array([True, False, True])]]
    ['a', 'c']
    >>> recordings.shape, recordings[:, :10].shape
    ((3, 50), (3, 10))
    """

    channel_axis = False

    def __init__(self, recordings: Iterable[Recording] = (), *, channel_axis: bool = False) -> None:
        super().__init__(recordings)
        self.channel_axis = channel_axis

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array. Recordings of unequal shapes have none."""
        shapes = {recording.signal.shape for recording in self} or {()}
        if len(shapes) > 1:
            raise AttributeError(_UNEQUAL)
        shape = shapes.pop()
        has_axis = self.channel_axis or len(shape) != 2 or shape[0] > 1
        return len(self), *(shape if has_axis else shape[1:])

    @property
    def ndim(self) -> int:
        """The number of axes of the array."""
        return len(self.shape)

    def to_numpy(self) -> NDArray[Any]:
        """Return a copy of the bare samples, with NaN where they are marked bad."""
        if not hasattr(self, "shape"):
            raise ValueError(_UNEQUAL)
        for row, recording in enumerate(self):
            if differing := _first_difference(self[0], recording):
                raise ValueError(
                    f"{recording.name(row)} differs from recording 0 in its {differing}, which "
                    "an array could not show. Any step of this library converts them."
                )
        return np.array([with_gaps(recording).signal for recording in self]).reshape(self.shape)

    def copy(self) -> "RecordingList":
        """Return another list of the same recordings."""
        return self[:]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if dtype == np.dtype(object):
            return np.fromiter(self, object, len(self))
        values = np.asarray(self.to_numpy(), dtype)
        self._warn_of_loss()
        return values

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            return self._along_axes(*index)
        if isinstance(index, slice):
            return self._like(super().__getitem__(index))
        if index is None or index is Ellipsis:
            return self._along_axes(index, slice(None))
        if np.ndim(index) == 0:
            return super().__getitem__(index)
        return self._like(map(super().__getitem__, np.arange(len(self))[index].tolist()))

    def __add__(self, other: Any) -> Any:
        return self._like([*self, *other]) if isinstance(other, list) else NotImplemented

    def __mul__(self, other: Any) -> Any:
        raise TypeError(f"* could scale the samples or repeat the rows. {_AS_ARRAY}")

    __rmul__ = __imul__ = __mul__

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "ndim"):
            raise AttributeError(_UNEQUAL)
        raise AttributeError(f"A RecordingList has no attribute {name!r}. {_AS_ARRAY}")

    def __repr__(self) -> str:
        return f"RecordingList({len(self):,} recordings)"

    def _like(self, recordings: Iterable[Recording]) -> "RecordingList":
        return RecordingList(recordings, channel_axis=self.channel_axis)

    def _along_axes(self, rows: Any, *others: Any) -> Any:
        if rows is None or rows is Ellipsis or np.ndim(rows) > 1:
            return np.asarray(self)[rows, *others]
        if not isinstance(rows, slice) and np.ndim(rows) == 0:
            return self[[rows]].to_numpy()[0, *others]
        # This is how scikit-learn picks rows.
        if all(k is Ellipsis or (isinstance(k, slice) and k == slice(None)) for k in others):
            return self[rows]
        if isinstance(rows, slice):
            return np.asarray(self[rows])[:, *others]
        return np.asarray(self)[rows, *others]

    def _warn_of_loss(self) -> None:
        groups = [recording.group for recording in self if recording.group is not None]
        held = {
            "covariates": any(recording.covariates for recording in self),
            "subjects": len(set(groups)) < len(groups),
        }
        if lost := [name for name, is_held in held.items() if is_held]:
            warnings.warn(
                f"These recordings are turned into a bare array, so later steps lose their "
                f"{' and '.join(lost)}. Put steps of other libraries after those of this one, or "
                "give later steps groups=. If you want only the samples, call .to_numpy().",
                DescriptionWarning,
                stacklevel=3,
            )


_AS_ARRAY = "For the samples as an array, call .to_numpy()."
_UNEQUAL = (
    "These recordings differ in length or channels, so they make no array. Take each one's "
    ".signal, or cut rows of one length with segment()."
)


def _first_difference(first: Recording, other: Recording) -> str | None:
    if first.channel_names != other.channel_names:
        return "channels"
    if first.units != other.units:
        return "units"
    are_waves = first.times is None and other.times is None
    return "rate" if are_waves and not same_rate(first.dt or 0, other.dt or 0) else None
