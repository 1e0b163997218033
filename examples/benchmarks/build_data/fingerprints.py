"""Tell whether a folder holds the values that the published tables were measured on.

Archives are revised, and copies differ in rounding and in the order of their rows. So a file's
fingerprint is the number of its values and their mean size, and not a hash of its bytes.
"""

from pathlib import Path

import numpy as np
import pandas as pd

PUBLISHED = Path(__file__).with_suffix(".csv")
# Copies have five digits or more.
TOLERANCE = 1e-4


def fingerprint(path: Path) -> tuple[int, float]:
    if path.suffix == ".npz":
        with np.load(path) as file:
            # Copies number the classes differently.
            arrays = [array for name, array in file.items() if not name.startswith("y")]
    elif path.suffix == ".csv":
        arrays = [pd.read_csv(path).select_dtypes("number").to_numpy()]
    else:
        arrays = [np.loadtxt(path, comments=["#", "%"])]
    values = np.concatenate([a.ravel() for a in arrays if a.dtype.kind in "if"], dtype=float)
    return len(values), np.nanmean(np.abs(values))


def differing(folder: Path) -> list[str]:
    """The files of one folder of DATA that are absent, or have other values."""
    published = pd.read_csv(PUBLISHED)
    return [
        row.file
        for row in published[published["folder"] == folder.name].itertuples()
        if not _matches(folder / row.file, row.n_values, row.mean_size)
    ]


def _matches(path: Path, n_values: int, mean_size: float) -> bool:
    if not path.is_file():
        return False
    count, size = fingerprint(path)
    return count == n_values and abs(size / mean_size - 1) < TOLERANCE
