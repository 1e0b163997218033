"""The named arrays in NumPy and HDF5 files."""

import io
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.optional import require
from sklchaos.datasets._files._formats._content import (
    Refusal,
    check_unpacked_size,
    check_zip,
    parsing,
)

Source = Path | io.BytesIO
Arrays = dict[str, NDArray[Any]]
# MATLAB stores an empty array as its shape, an object as its address, and a sparse matrix as its
# indices. What else it keeps for itself has a name that starts with #.
STAND_INS = frozenset({"MATLAB_empty", "MATLAB_object_decode", "MATLAB_sparse"})
# What turns stored integers into values, in the CF conventions and in NWB.
SCALES = frozenset({"scale_factor", "conversion"})


def npy_arrays(source: Source, max_bytes: int) -> Arrays:
    """The one array of an ``.npy`` file."""
    with parsing("an .npy file"), source.open("rb") if isinstance(source, Path) else source as file:
        return {"": _npy(file, max_bytes)}


def npz_arrays(source: Source, max_bytes: int) -> Arrays:
    """The arrays of an ``.npz`` file, but for pickled ones, which are not safe to load."""
    arrays = {}
    with parsing("an .npz file"), zipfile.ZipFile(source) as archive:
        check_zip(archive, max_bytes)
        for name in archive.namelist():
            with archive.open(name) as file:
                arrays[name.removesuffix(".npy")] = _npy(file, max_bytes)
    return arrays


def _npy(file: Any, max_bytes: int) -> NDArray[Any]:
    form = np.lib.format
    is_old = form.read_magic(file) == (1, 0)
    shape, _, dtype = (form.read_array_header_1_0 if is_old else form.read_array_header_2_0)(file)
    if dtype.hasobject:
        return np.empty(0, dtype=object)
    check_unpacked_size(math.prod(shape) * dtype.itemsize, max_bytes)
    file.seek(0)
    return form.read_array(file)


def hdf5_arrays(source: Source, max_bytes: int) -> Arrays:
    """The data sets and the attributes of an HDF5 file, which MATLAB 7.3 writes too."""
    h5py = require("h5py", "io")
    arrays, size = {}, 0

    def is_plain(dtype: np.dtype) -> bool:
        """References and ragged arrays are no signals, and a damaged one crashes the library."""
        return dtype.kind != "O" or h5py.check_string_dtype(dtype) is not None

    with parsing("an HDF5 file"), h5py.File(source, "r") as file:
        nodes = {"": file}
        file.visititems(lambda name, node: nodes.update({name: node}))
        for name, node in nodes.items():
            if "pandas_type" in node.attrs:
                raise Refusal("pandas wrote it. Pass pandas.read_hdf(path) in place of the path.")
            if name.startswith("#") or not STAND_INS.isdisjoint([*node.attrs, *node.parent.attrs]):
                continue
            for attribute in filter(lambda a: is_plain(node.attrs.get_id(a).dtype), node.attrs):
                arrays[f"{name}/@{attribute}".lstrip("/")] = np.asarray(node.attrs[attribute])
            if not isinstance(node, h5py.Dataset) or not is_plain(node.dtype):
                continue
            if node.external or node.is_virtual:
                raise Refusal(f"{name!r} keeps its values in other files. Read those.")
            size += node.dtype.itemsize * (node.size or 0)
            check_unpacked_size(size, max_bytes)
            values = np.asarray(
                node.asstr()[()] if h5py.check_string_dtype(node.dtype) else node[()]
            )
            matlab_class = node.attrs.get("MATLAB_class")
            if matlab_class in (b"char", "char"):
                values = np.array(["".join(map(chr, row)) for row in np.atleast_2d(values.T)])
            elif h5py.check_string_dtype(node.dtype):
                values = values.astype(str)
            elif scale := SCALES.intersection(node.attrs):
                offset = node.attrs.get("add_offset", node.attrs.get("offset", 0))
                is_gap = values == node.attrs.get("_FillValue", np.nan)
                values = np.where(
                    is_gap, np.nan, values * np.float64(node.attrs[min(scale)]) + offset
                )
            arrays[name] = values if matlab_class is None else values.T
    return arrays
