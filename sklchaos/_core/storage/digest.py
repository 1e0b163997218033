"""A digest of values and of the code in them, by which stored results are found again.

Plain pickle knows code by name only, so it misses edits. Here an installed package is known by its
version, and the user's own code by its content and by every value that it reads. Code that could
read anything else, such as a file or the clock, gets no digest, and its results are not kept.
"""

import dis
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

# The modules of the standard library whose results depend on their arguments alone.
PURE_MODULES = {
    "abc", "bisect", "builtins", "cmath", "collections", "copy", "dataclasses", "enum", "fractions",
    "functools", "itertools", "math", "numbers", "operator", "re", "statistics", "typing",
    "warnings",
}  # fmt: skip
# The words of a library's functions and methods that read files or find variables at run time.
OUTSIDE_WORDS = re.compile(
    r"(im|wav|sf|h5)?(load|read|open)(s|er|txt|mat|line|lines|into)?|(from|wav|zip)?file|rd[a-z]+|"
    r"memmap|genfromtxt|fromregex|store|import|environ|eval|exec|globals|input"
)
# What Python itself keeps in a class or a module.
BOOKKEEPING = re.compile(
    r"_abc_impl|__(dict|weakref|slotnames|firstlineno|annotat\w+|builtins|spec|loader|warning\w+|"
    r"orig_bases|parameters|dataclass_\w+)__"
)


def digest(*values: Any) -> str | None:
    """A digest that changes with ``values`` and with the library, or None if that is unsure."""
    hashed = hashlib.sha256(_library_digest().encode())
    try:
        _CodePickler(hashed).dump(values)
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
    def __init__(self, hashed: Any) -> None:
        super().__init__(SimpleNamespace(write=hashed.update), protocol=4)
        self.fast = True  # equal values give equal bytes, whether or not they are one object
        self.seen: dict[int, tuple[int, Any]] = {}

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
        self.seen[id(value)] = len(self.seen), value
        members = [item for item in vars(value).items() if not BOOKKEEPING.fullmatch(item[0])]
        if isinstance(value, FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            defaults = value.__defaults__, value.__kwdefaults__
            return name, members, value.__code__, defaults, _pure(cells), _globals_read(value)
        _pure([member for _, member in members])
        return name, members, getattr(value, "__bases__", ())


def _is_wrapper(value: Any) -> bool:
    return (callable(value) or isinstance(value, classmethod)) and hasattr(value, "__wrapped__")


def _globals_read(function: FunctionType) -> list[tuple[str, Any]]:
    """The global variables that a user's function reads, also in its comprehensions."""
    if _installed_version(str(function.__globals__.get("__name__"))) is not None:
        return []
    read = {}
    for step in _instructions(function.__code__):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
            read[step.argval] = function.__globals__[step.argval]
        elif step.opname == "IMPORT_NAME":
            read[f"import {step.argval}"] = sys.modules[step.argval]
        # The user's own variables are followed by their values, whatever they are called.
        if step.opcode in dis.hasname and step.argval not in read and _reads(step.argval):
            raise pickle.PicklingError(f"{function.__name__} may read from {step.argval}")
    _pure(list(read.values()))
    return sorted(read.items())


def _reads(name: str) -> bool:
    """Whether a whole word of the name speaks of reading: ``read_csv`` does, ``spread`` not."""
    words = re.findall(r"[A-Z]?[a-z0-9]+", name)
    return any(OUTSIDE_WORDS.fullmatch(word.lower()) for word in words)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _pure(values: list[Any]) -> list[Any]:
    """Refuse the likes of ``os``, ``time`` and ``np.load``, under whatever name they go."""
    for value in values:
        is_module = isinstance(value, ModuleType)
        if is_module or (callable(value) and hasattr(value, "__name__")):
            module = value.__name__ if is_module else str(getattr(value, "__module__", ""))
            package = module.partition(".")[0].lstrip("_")
            is_impure = package in sys.stdlib_module_names and package not in PURE_MODULES
            if is_impure or (_installed_version(module) and _reads(value.__name__)):
                raise pickle.PicklingError(f"{value!r} may read from outside")
    return values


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
