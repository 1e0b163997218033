"""Two niceties that rest on Numba's internals. Where those have changed, kernels go without."""

import hashlib
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any, get_origin

# What a moved or changed internal raises.
_CHANGED = ImportError, AttributeError, TypeError
_KEEPS_CTRL_C: Any = None
_CHECKED_FILE: Any = None

with suppress(*_CHANGED):
    from numba.core.registry import CPUDispatcher

    class _TupleKernel(CPUDispatcher):
        """Numba turns a Ctrl-C into a SystemError while it builds a tuple of arrays.

        A search or a cross-validation would take that for one failed fit, and go on.
        """

        def __call__(self, *args: Any, **options: Any) -> Any:
            try:
                return super().__call__(*args, **options)
            except SystemError as error:
                cause: BaseException = error
                while isinstance(cause, SystemError) and cause.__cause__:
                    cause = cause.__cause__
                raise cause from None

    _KEEPS_CTRL_C = _TupleKernel

with suppress(*_CHANGED):
    from numba.core.caching import IndexDataCacheFile

    class _CheckedFile(IndexDataCacheFile):
        """Takes a damaged file of compiled code for an absent one, so that it is made again.

        Damaged machine code can crash the process, so the checksum comes before loading.
        """

        def _load_index(self) -> Any:
            try:
                return super()._load_index()
            except Exception:  # unpickling damaged bytes can raise anything
                return {}

        def _dump(self, content: Any) -> bytes:
            pickled = super()._dump(content)
            return pickled + hashlib.sha256(pickled).digest()  # pickle ignores what follows

        def _load_data(self, name: str) -> Any:
            stored = Path(self._data_path(name)).read_bytes()
            pickled, checksum = stored[:-32], stored[-32:]
            return pickle.loads(pickled) if hashlib.sha256(pickled).digest() == checksum else None

    if all(hasattr(IndexDataCacheFile, name) for name in ("_load_index", "_dump", "_data_path")):
        _CHECKED_FILE = _CheckedFile


def add_extras(kernel: Any) -> None:
    """Let Ctrl-C stay a KeyboardInterrupt, and a damaged cache mend itself."""
    with suppress(*_CHANGED):
        gives_tuple = get_origin(kernel.py_func.__annotations__.get("return")) is tuple
        if gives_tuple and type(kernel) is _KEEPS_CTRL_C.__base__:
            kernel.__class__ = _KEEPS_CTRL_C
    with suppress(*_CHANGED):
        if type(kernel._cache._cache_file) is _CHECKED_FILE.__base__:
            kernel._cache._cache_file.__class__ = _CHECKED_FILE
