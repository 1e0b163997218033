"""A digest of values and of the code in them, by which stored results are found again.

Plain pickle knows code by name only, so it misses edits. Here an installed package is known by its
version. No digest can tell whether the user's own code reads a file or the clock, so that code gets
one only if it states a ``cache_version``. It is then known by that, by its content and by the
variables that it names.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numba
import numpy as np
import scipy

# What Python itself keeps in a class or a module.
BOOKKEEPING = re.compile(
    r"_abc_impl|__(dict|weakref|slotnames|firstlineno|annotat\w+|builtins|spec|loader|warning\w+|"
    r"orig_bases|parameters|dataclass_\w+)__"
)
NO_DIGEST = (
    "your own code may read a file or the clock, so a stored result could be stale. To allow it, "
    "give each of your classes and functions an attribute cache_version = 1, and raise that "
    "whenever something changes that they read from outside"
)


def digest(*values: Any) -> str | None:
    """A digest that changes with ``values`` and with the library, or None if that is unsure."""
    hashed = hashlib.sha256(_library_digest().encode())
    try:
        _CodePickler(hashed, False, {}).dump(values)
    except Exception:  # whatever cannot be pickled cannot be compared
        return None
    return hashed.hexdigest()


@cache
def _library_digest() -> str:
    """Covers the source itself, since installs from different commits share a version number."""
    hashed = hashlib.sha256(f"{np.__version__} {scipy.__version__} {numba.__version__}".encode())
    root = Path(__file__).parents[2]
    for source in sorted([*root.rglob("*.py"), *root.rglob("*.npz")]):
        hashed.update(source.read_bytes())
    return hashed.hexdigest()


class _CodePickler(pickle.Pickler):
    def __init__(self, hashed: Any, is_vouched: bool, seen: dict[int, tuple[int, Any]]) -> None:
        super().__init__(SimpleNamespace(write=hashed.update), protocol=4)
        self.fast = True  # equal values give equal bytes, whether or not they are one object
        self.is_vouched, self.seen = is_vouched, seen

    def persistent_id(self, value: Any) -> Any:
        """What stands for ``value`` in the digest, or None to pickle it as usual."""
        if type(value) in (np.ndarray, np.memmap) and not value.dtype.hasobject:
            samples = np.ascontiguousarray(value).view(np.uint8)
            return str(value.dtype), value.shape, hashlib.sha256(samples.data).digest()
        if isinstance(value, set | frozenset):  # their order differs between processes
            return sorted(value, key=repr)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, cached_property):
            return (value.func,)
        if isinstance(value, FunctionType | type | ModuleType):
            return self._definition(value)
        # A compiled or cached function would be pickled by its name.
        return (type(value), value.__wrapped__) if _is_wrapper(value) else None

    def _definition(self, value: Any) -> Any:
        module = value.__name__ if isinstance(value, ModuleType) else str(value.__module__)
        name = module, getattr(value, "__qualname__", None), _installed_version(module)
        # A decorator's wrapper bears the name of what it wraps, and either may be the user's.
        home = getattr(value, "__globals__", {}).get("__name__", module)
        if name[2] and _installed_version(home) and "<" not in str(name[1]):
            return name
        if id(value) in self.seen:
            return name, self.seen[id(value)][0]
        is_own = not (name[2] and _installed_version(home))
        if is_own and not self.is_vouched and "cache_version" not in vars(value):
            raise pickle.PicklingError(f"{value!r} states no cache_version")
        self.seen[id(value)] = len(self.seen), value
        parts: list[Any] = [m for m in vars(value).items() if not BOOKKEEPING.fullmatch(m[0])]
        if isinstance(value, FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            defaults = value.__defaults__, value.__kwdefaults__
            parts += [value.__code__, defaults, cells, _globals_named(value)]
        # The version speaks for all that this code uses, and for nothing beside it.
        hashed = hashlib.sha256()
        inner = _CodePickler(hashed, self.is_vouched or is_own, self.seen)
        inner.dump((parts, getattr(value, "__bases__", ())))
        return name, hashed.digest()


def _is_wrapper(value: Any) -> bool:
    return (callable(value) or isinstance(value, classmethod)) and hasattr(value, "__wrapped__")


def _globals_named(function: FunctionType) -> list[tuple[str, Any]]:
    """The global variables that a user's function names, also in its comprehensions."""
    if _installed_version(str(function.__globals__.get("__name__"))) is not None:
        return []
    named = set(_names(function.__code__)) & function.__globals__.keys()
    return [(name, function.__globals__[name]) for name in sorted(named)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@cache
def _installed_version(module: str) -> str | None:
    """What tells one install of ``module`` from another, or None for the user's own code."""
    name = module.partition(".")[0]
    package = sys.modules.get(name)
    file = Path(getattr(package, "__file__", None) or "")
    if name == "sklchaos" or name in sys.stdlib_module_names:
        return sys.version
    if {"site-packages", "dist-packages"}.isdisjoint(file.parts) or name == "__main__":
        return None
    return f"{getattr(package, '__version__', '')} {file.stat().st_mtime_ns}"
