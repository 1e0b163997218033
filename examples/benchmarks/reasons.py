"""How often explain(X=) finds a planted burst, in place and channel.

    python examples/benchmarks/reasons.py DATA [--save]

``DATA`` is the folder of docs/benchmarks/data.rst.
"""

import sys
import time
from pathlib import Path

import numpy as np
from _harness import report
from scipy.signal import lfilter

from sklchaos import ChaosClassifier
from sklchaos.datasets import simulate

N_TRAIN, N_TEST, N_CHANNELS, LENGTH = 120, 20, 4, 512


def backgrounds(folder, rng):
    shape = N_TRAIN + N_TEST, N_CHANNELS, LENGTH
    yield "White noise", rng.normal(size=shape)
    yield "Red noise", lfilter([1], [1, -0.9], rng.normal(size=shape))
    lorenz = simulate("lorenz", LENGTH, n_runs=np.prod(shape[:2]), noise=0.05, random_state=rng)
    yield "Lorenz", lorenz[:, 0].reshape(shape)
    eeg = np.load(folder / "eeg_arithmetic" / "all.npz")["X"][:, [2, 6, 10, 14]]
    yield "EEG", np.concatenate([eeg[..., :LENGTH], eeg[..., -LENGTH:]])[: shape[0]].astype(float)


def burst(kind, width, rng):
    carrier = np.sin(0.9 * np.arange(width) + rng.uniform(0, 7))
    return 3 * np.hanning(width) * (carrier if kind == "rhythm" else rng.normal(size=width))


def run(background, X, kind, width, rng):
    """Every other recording gets a burst, in any channel and at any time."""
    X, y = X.copy(), np.arange(len(X)) % 2
    channels, starts = (
        rng.integers(N_CHANNELS, size=len(X)),
        rng.integers(LENGTH - width, size=len(X)),
    )
    for row in np.flatnonzero(y):
        series = X[row, channels[row]]
        series[starts[row] : starts[row] + width] += series.std() * burst(kind, width, rng)
    model, test = ChaosClassifier().fit(X[:N_TRAIN], y[:N_TRAIN]), np.arange(N_TRAIN, len(X))
    began = time.process_time()
    reasons = model.explain(X=X[test])
    seconds = (time.process_time() - began) / len(test)
    decisive = reasons.moments.query("decisive").drop_duplicates("recording")
    rows, middles = test[decisive["recording"]], (decisive["start"] + decisive["end"]) / 2
    is_found = (decisive["channel"] == [f"ch{c}" for c in channels[rows]]) & (y[rows] == 1)
    is_found &= (middles - starts[rows]).between(0, width)
    return {
        "Background": background,
        "Burst": f"{kind}, {width} samples",
        "Answered": f"{np.mean(reasons.answers['answer'][y[test] == 1] == 1):.0%}",
        "Found": f"{is_found.sum() / y[test].sum():.0%}",
        "Moment without a burst": f"{np.sum(y[rows] == 0) / np.sum(y[test] == 0):.0%}",
        "Seconds": f"{seconds:.2f}",
    }


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    rows = [
        run(*background, *planted, rng)
        for background in backgrounds(Path(sys.argv[1]), rng)
        for planted in [("rhythm", 64), ("noise", 32)]
    ]
    report("reasons", rows, blind=False)
