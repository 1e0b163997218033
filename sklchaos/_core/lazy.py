"""Samples that stay where they are, and are read or computed a piece at a time."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray


class LazySignal(NDArrayOperatorsMixin):
    """A ``(channels, time)`` signal that is read when it is used. It can be a Recording's signal.

    A subclass sets ``shape`` and defines ``read``. Indexing gives an array, and reads only the
    times that are asked for. ``np.asarray`` reads it all.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import Recording
    >>> from sklchaos.datasets import LazySignal
    >>> class Ramp(LazySignal):
    ...     shape = (1, 10**12)
    ...     def read(self, start, stop):
    ...         return np.arange(start, stop, dtype=float)[None]
    >>> Recording(Ramp(), dt=0.001).signal[0, 5:8]
    array([5., 6., 7.])
    """

    shape: tuple[int, int]
    dtype: Any = np.dtype(np.float64)
    ndim = 2
    __hash__ = object.__hash__  # the operators compare samples, which would leave no hash

    def read(self, start: int, stop: int) -> NDArray[Any]:
        """Return every channel from sample ``start`` up to ``stop``, as ``(channels, time)``."""
        raise NotImplementedError

    def part(self, start: int, stop: int) -> "LazySignal":
        """Return the samples from ``start`` up to ``stop``, without reading them."""
        return _Part(self, *slice(start, stop).indices(self.shape[1])[:2])

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Any:
        return iter(np.asarray(self))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple) and len(key) == 2 and isinstance(key[1], slice):
            start, stop, step = key[1].indices(self.shape[1])
            if key[0] is not None and step > 0 and start < stop:
                return self.read(start, stop)[key[0], ::step]
        return np.asarray(self)[key]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.read(0, self.shape[1]), dtype, copy=copy or None)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(out, LazySignal) for out in options.get("out", ())):
            raise TypeError("This signal stays on disk and cannot be changed. Make a new array.")
        arrays = [np.asarray(x) if isinstance(x, LazySignal) else x for x in inputs]
        return getattr(ufunc, method)(*arrays, **options)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(shape={self.shape})"


class _Part(LazySignal):
    def __init__(self, source: LazySignal, start: int, stop: int) -> None:
        self.source, self.start = source, start
        self.shape, self.dtype = (len(source), max(0, stop - start)), source.dtype

    def read(self, start: int, stop: int) -> NDArray[Any]:
        return self.source.read(self.start + start, self.start + stop)


class Mapped(LazySignal):
    """``function(piece, start)`` of each piece of ``source``, for work done sample by sample."""

    def __init__(self, source: Any, function: Callable[[Any, int], Any], n_channels: int) -> None:
        self.source, self.function = source, function
        self.shape = n_channels, source.shape[1]

    def read(self, start: int, stop: int) -> NDArray[Any]:
        return np.asarray(self.function(self.source[:, start:stop], start), self.dtype)


class Computed(LazySignal):
    """``function`` of the whole of ``source``, such as a filter.

    Only the latest result is kept, so the windows of one recording cost one computation.
    """

    _latest: ClassVar[dict[int, NDArray[Any]]] = {}

    def __init__(self, source: Any, function: Callable[[Any], Any], shape: tuple[int, int]) -> None:
        self.source, self.function, self.shape = source, function, shape

    def read(self, start: int, stop: int) -> NDArray[Any]:
        whole = self._latest.get(id(self))
        if whole is None:
            self._latest.clear()
            whole = np.asarray(self.function(np.asarray(self.source, np.float64)), self.dtype)
            whole.flags.writeable = False
            self._latest[id(self)] = whole
        return whole[:, start:stop]

    def __del__(self) -> None:
        self._latest.pop(id(self), None)


def map_samples(signal: Any, function: Callable[[Any, int], Any], n_channels: int) -> Any:
    """``function(signal, 0)``, which is put off for a signal that is lazy or mapped from a file."""
    if isinstance(signal, LazySignal | np.memmap):
        return Mapped(signal, function, n_channels)
    return function(signal, 0)
