"""find_differences on a study of EEG size, against a loop over NeuroKit2.

Run: python examples/benchmarks/differences_speed.py [--save]
"""

import time

import neurokit2 as nk
import numpy as np
from _harness import best_time, report
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

from sklchaos import Recording, find_differences

N_RECORDINGS, N_CHANNELS, RATE, SECONDS = 72, 19, 125, 60
# The loop takes minutes, so it is timed on this many series and scaled up.
N_TIMED = 6
BANDS = [(1, 4), (4, 8), (8, 13), (13, 30), (30, 45)]


def neurokit(x):
    """The default measures but RQA, which NeuroKit2 leaves to PyRQA. It makes no tests."""
    nk.entropy_sample(x, tolerance=0.2 * x.std())
    nk.entropy_permutation(x)
    nk.complexity_lempelziv(x, symbolize="median")
    nk.fractal_dfa(x, scale=np.geomspace(10, len(x) // 4, 16).astype(int), overlap=False)
    nk.fractal_higuchi(x, k_max=10)
    nk.signal_power(x, BANDS, sampling_rate=RATE)


if __name__ == "__main__":
    X = np.random.default_rng(0).normal(size=(N_RECORDINGS, N_CHANNELS, RATE * SECONDS))
    X, y = lfilter([1], [1, -0.9], X), np.arange(N_RECORDINGS) % 2
    X[y == 1, :4] = lfilter([1], [1, -0.3], X[y == 1, :4])
    recordings = [Recording(x, 1 / RATE, group=i // 2) for i, x in enumerate(X)]
    peer = (
        best_time(lambda: list(map(neurokit, X[0, :N_TIMED]))) * N_RECORDINGS * N_CHANNELS / N_TIMED
    )
    find_differences(recordings[:12], y[:12], checks=None)  # loads the kernels
    rows = [
        {"Work": "NeuroKit2, measures without RQA", "Seconds": f"{peer:.0f}", "Times faster": ""}
    ]
    for name, checks in [
        ("Measures and tests", None),
        ("With the checks of 4 channels' findings", "all"),
    ]:
        with threadpool_limits(1):
            start = time.perf_counter()
            find_differences(recordings, y, checks=checks)
            seconds = time.perf_counter() - start
        rows.append(
            {"Work": name, "Seconds": round(seconds, 1), "Times faster": round(peer / seconds)}
        )
    report("differences_speed", rows)
