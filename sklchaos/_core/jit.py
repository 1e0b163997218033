"""The one way kernels are compiled: lazily, without the GIL, and cached outside the package."""

import gc
import logging
import sys
import tempfile
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from platformdirs import user_cache_path

from sklchaos._core.numba_extras import add_extras

Function = TypeVar("Function", bound=Callable[..., Any])

# No kernel is called through a C pointer, so compiling an entry for that would only take time.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile ``function`` on first use. Works bare or with options for ``numba.njit``.

    Division by zero follows NumPy, so ``0 / 0`` is the NaN that marks an undefined measure.
    """
    if function is None:
        return partial(kernel, **options)
    # Numba names its cache after the function and notices edits to that function's file only.
    function.__qualname__ += f"_{_imported_code_checksum(function.__module__):x}"
    folder = _cache_folder()
    # Numba reads this setting when it decorates. Other libraries keep their own.
    setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
    try:
        compiled = numba.njit(cache=bool(folder), **_OPTIONS, **options)(function)
    finally:
        numba.config.CACHE_DIR = setting
    add_extras(compiled)
    return compiled


def also_in_kernels(function: Function) -> Function:
    """Let kernels call a function that stays plain Python for everyone else."""
    function.in_kernels = True  # type: ignore[attr-defined]
    return register_jitable(inline="always")(function)


class _CompilationNotice(event.Listener):
    """Says once why a first call takes seconds. Loading from the cache raises no such event.

    It also pauses the garbage collector, which the compiler's many small objects keep busy.
    """

    is_given = False
    paused_for = None

    def on_start(self, started: Any) -> None:
        dispatcher = started.data.get("dispatcher")
        if not getattr(dispatcher, "__module__", "").startswith("sklchaos."):
            return
        if gc.isenabled():
            self.paused_for = dispatcher
            gc.disable()
        if not self.is_given:
            self.is_given = True
            logging.getLogger("sklchaos").warning(
                "sklchaos is compiling its code for this machine. Later runs will start faster."
            )

    def on_end(self, ended: Any) -> None:
        if self.paused_for is not None and ended.data.get("dispatcher") is self.paused_for:
            self.paused_for = None
            gc.enable()


event.register("numba:compile", _CompilationNotice())


@cache
def _cache_folder() -> str:
    """Where compiled kernels are kept, or "" if that folder cannot be written.

    Numba would put them beside the source. pip leaves such files behind when it uninstalls, and
    their folder then hides the next install.
    """
    folder = Path(numba.config.CACHE_DIR or user_cache_path("sklchaos", appauthor=False))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return ""
    return str(folder)


@cache
def _imported_code_checksum(module: str) -> int:
    """Checksum of the constants and compiled functions that ``module`` imports, at any depth."""
    checksum, sources = 0, set()
    for name, value in vars(sys.modules[module]).items():
        if _is_compiled(value):
            sources.add(value.__module__)
        elif name.isupper() and _is_numeric(value):
            checksum = zlib.crc32(repr(np.asarray(value, object).tolist()).encode(), checksum)
    for name in sorted(sources - {module}):
        if name.startswith("sklchaos."):
            source: Any = sys.modules[name]
            code = source.__loader__.get_data(source.__file__)  # which also reads from a zip
            checksum = zlib.crc32(code, checksum ^ _imported_code_checksum(name))
    return checksum


def _is_compiled(value: Any) -> bool:
    is_numbas = any(kind.__module__.startswith("numba") for kind in type(value).__mro__)
    return callable(value) and (is_numbas or getattr(value, "in_kernels", False) is True)


def _is_numeric(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_numeric, value))
    return isinstance(value, int | float | np.number | np.ndarray)
