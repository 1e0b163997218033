"""A fixed recurrence rate on beat intervals that were timed coarsely, with and without dither.

    python examples/benchmarks/rqa_quantised.py DATA [--save]

``DATA/rr_intervals`` holds ``nsr_vs_chf.npz`` (timed at 128 Hz) and ``afdb.npz`` (250 Hz).
"""

import sys
from pathlib import Path

import numpy as np
from _harness import report

from sklchaos import RQAFeatures

BEATS, COARSER = 1000, 4


def first_beats(name):
    """Each person's intervals, in ticks of the clock."""
    data = np.load(Path(sys.argv[1]) / "rr_intervals" / name)
    intervals = data["rr"]
    return np.array([intervals[start : start + BEATS] for start in data["offsets"][:-1]], float)


def table(X, dimension, dither):
    features = RQAFeatures(dimension, 1, dither=dither).set_output(transform="pandas")
    return features.fit_transform(X)


coarse, fine = first_beats("nsr_vs_chf.npz"), first_beats("afdb.npz")
retimed = np.diff(np.round(fine.cumsum(axis=1) / COARSER), prepend=0)
rows = []
for dimension in (1, 3):
    for dither in (False, "auto"):
        rates = table(coarse, dimension, dither)["rr"]
        error = table(retimed, dimension, dither)["det"] - table(fine, dimension, False)["det"]
        rows.append(
            {
                "Dimension": dimension,
                "``dither``": f"``{dither!r}``",
                "Lowest rate": f"{rates.min():.3f}",
                "Highest rate": f"{rates.max():.3f}",
                "Mean error of DET": f"{error.abs().mean():.3f}",
            }
        )
report("rqa_quantised", rows, blind=False)
