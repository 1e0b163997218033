"""The variables of a MATLAB file.

SciPy's reader has no limit on what a file unpacks to, and a wrong type in a tag crashes the
interpreter. So the tags are walked first.
"""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklchaos.datasets._files._formats._containers import Arrays, Source, hdf5_arrays
from sklchaos.datasets._files._formats._content import check_unpacked_size, parsing

HEADER_BYTES = 128
# The types of an element, and the classes of a matrix.
MATRIX, COMPRESSED, VALUES = 14, 15, {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
CELL, CHAR, SPARSE, LAST_NUMERIC = 1, 4, 5, 15
IS_COMPLEX = 0x800


def mat_arrays(source: Source, max_bytes: int) -> Arrays:
    """The variables by name. The field of a struct is named ``struct/field``."""
    from scipy.io import loadmat

    content = source.read_bytes() if isinstance(source, Path) else source.getvalue()
    if content.startswith(b"MATLAB 7.3") or b"\x89HDF" in (content[:4], content[512:516]):
        return hdf5_arrays(io.BytesIO(content), max_bytes)
    with parsing("a MATLAB file"):
        if 0 not in content[:4]:  # version 4 has neither tags nor compression
            content = _checked(content, max_bytes)
        variables = loadmat(io.BytesIO(content), simplify_cells=True)
        return dict(_fields({k: v for k, v in variables.items() if not k.startswith("__")}, ""))


def _checked(content: bytes, max_bytes: int) -> bytes:
    """The file without its compression."""
    order = "<" if content[HEADER_BYTES - 2 : HEADER_BYTES] == b"IM" else ">"
    parts, total = [content[:HEADER_BYTES]], 0
    for kind, body in _elements(memoryview(content)[HEADER_BYTES:], order):
        if kind == COMPRESSED:
            element = zlib.decompressobj().decompress(body, int(max_bytes) - total + 9)
            check_unpacked_size(total + len(element) - 8, max_bytes)
            [(kind, body)] = _elements(memoryview(element), order)
        total += len(body)
        check_unpacked_size(total, max_bytes)
        _check_matrix(body, order, max_bytes)
        # Strings, tables and function handles hold only addresses, and SciPy gives them one name.
        if len(body) and struct.unpack_from(order + "I", body, 8)[0] & 0xFF <= LAST_NUMERIC:
            parts += [struct.pack(order + "II", kind, len(body)), body.tobytes()]
    return b"".join(parts)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    while len(data):
        kind, size = struct.unpack_from(order + "II", data)
        if kind >> 16:  # up to four bytes share their tag
            yield kind & 0xFFFF, data[4 : 4 + min(kind >> 16, 4)]
            size = 0
        elif 8 + size > len(data):
            raise ValueError("it ends too early")
        else:
            yield kind, data[8 : 8 + size]
        data = data[8 + size + (0 if kind == COMPRESSED else -size % 8) :]


def _check_matrix(matrix: memoryview, order: str, max_bytes: int) -> None:
    elements = list(_elements(matrix, order))
    if not elements:
        return
    flags = struct.unpack_from(order + "I", elements[0][1])[0]
    kinds, form = [kind for kind, _ in elements], flags & 0xFF
    is_right = len(elements[0][1]) == 8 and VALUES.issuperset(set(kinds) - {MATRIX})
    if CELL <= form <= LAST_NUMERIC:
        count = math.prod(np.frombuffer(elements[1][1], order + "u4").tolist())
        check_unpacked_size(0 if form == SPARSE else count, max_bytes)
        if form >= CHAR:
            # Flags, shape, name, a sparse matrix's rows and columns, the real and imaginary parts.
            expected = 4 + 2 * (form == SPARSE) + bool(flags & IS_COMPLEX)
            is_right &= MATRIX not in kinds and len(kinds) == expected
        else:
            is_right &= count <= max(kinds.count(MATRIX), 1)
        is_right &= len(elements[1][1]) >= 8
    if not is_right:
        raise ValueError("a variable has wrong tags")
    for kind, body in elements:
        if kind == MATRIX:
            _check_matrix(body, order, max_bytes)


def _fields(variables: dict[str, Any], prefix: str) -> Iterator[tuple[str, NDArray[Any]]]:
    for name, value in variables.items():
        if type(value).__name__ in ("MatlabOpaque", "MatlabFunction", "MatlabObject"):
            continue
        is_cell = isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object)
        if is_cell and np.ndim(value) and not all(isinstance(item, str) for item in value):
            value = {str(number): item for number, item in enumerate(value, 1)}
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}/")
        else:
            yield prefix + name, np.asarray(value, dtype=str if is_cell else None)
