"""ChaosClusterer beside its peers, its false clusters in noise, and its cost.

    python examples/benchmarks/clustering.py DATA [PART ...] [--save]

The parts are agreement, noise and cost; the default is all. ``DATA`` is the folder of
docs/benchmarks/data.rst.
"""

import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from _harness import report
from _recorded_tasks import bonn_eeg, ucr_problems
from scipy.signal import lfilter, sawtooth, square
from scipy.stats import zscore
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale
from sktime.transformations.rocket import MiniRocket

from sklchaos.clustering import ChaosClusterer

MAX_ROWS, N_RUNS = 700, 20


def scores(task):
    rows = np.sort(np.random.default_rng(0).permutation(len(task.y))[:MAX_ROWS])
    X, y = task.X[rows], task.y[rows]
    k_means = KMeans(len(set(y)), n_init=10, random_state=0)
    rocket = scale(np.asarray(MiniRocket(random_state=0).fit_transform(X[:, None]), float))
    labels = {
        "Ours, number given": ChaosClusterer(len(set(y))).fit_predict(X),
        "Ours, number chosen": ChaosClusterer().fit_predict(X),
        "k-means": k_means.fit_predict(np.nan_to_num(zscore(X, axis=1))),
        "MiniRocket": k_means.fit_predict(PCA(32, random_state=0).fit_transform(rocket)),
    }
    return {name: adjusted_rand_score(y, found) for name, found in labels.items()}


def agreement(folder):
    problems = pd.DataFrame(map(scores, ucr_problems(folder)))
    rows = {
        f"Mean of {len(problems)} UCR problems": problems.mean(),
        "Bonn EEG": scores(bonn_eeg(folder / "bonn_eeg" / "bonn.npz")),
    }
    table = pd.DataFrame(rows).T.map("{:.3f}".format)
    report("clustering", table.reset_index(names="Data").to_dict("records"), blind=False)


def noise(folder):
    rng, times = np.random.default_rng(2), np.arange(300)

    def phases(count, slowest, fastest):
        return rng.uniform(slowest, fastest, (count, 1)) * times + rng.uniform(0, 7, (count, 1))

    def bumps(centres, widths):
        return 5 * np.exp(-(((times - centres) / widths) ** 2))

    def noisy(X):
        return X + rng.uniform(0.05, 1) * rng.normal(size=X.shape)

    kinds = {
        "White noise": lambda n: rng.normal(size=(n, 300)),
        "Random walks": lambda n: rng.normal(size=(n, 300)).cumsum(axis=1),
        "Heavy tails, three channels": lambda n: rng.standard_t(3, (n, 3, 100)),
        "Unequal lengths": lambda n: [rng.normal(size=k) for k in rng.choice([100, 400], n)],
        "Memory varying by degrees": lambda n: np.array(
            [lfilter([1], [1, -m], rng.normal(size=300)) for m in rng.uniform(-0.9, 0.9, n)]
        ),
        "Tones of any frequency": lambda n: noisy(np.sin(phases(n, 0.1, 1))),
        "Resonances of any frequency": lambda n: np.array(
            [
                lfilter([1], [1, -1.9 * np.cos(frequency), 0.9], rng.normal(size=300))
                for frequency in rng.uniform(0.2, 2, n)
            ]
        ),
        "A bump at any time": lambda n: noisy(bumps(rng.uniform(50, 250, (n, 1)), 10)),
    }
    blind = {
        "A bump of any width": lambda n: noisy(bumps(150, rng.uniform(3, 40, (n, 1)))),
        "Sawteeth of any frequency": lambda n: noisy(sawtooth(phases(n, 0.1, 0.6))),
        "Pulses of any duty cycle": lambda n: noisy(
            square(phases(n, 0.2, 0.2), rng.uniform(0.1, 0.9, (n, 1)))
        ),
    }
    kinds |= blind
    rows = [{"Recordings": name} for name in kinds]
    for row, draw in zip(rows, kinds.values(), strict=True):
        for count in 12, 40, 120:
            split = sum(ChaosClusterer().fit(draw(count)).n_clusters_ > 1 for _ in range(N_RUNS))
            row[f"{count} rows"] = f"{split} of {N_RUNS}"
        row["Blind"] = "yes" if row["Recordings"] in blind else "no"
    report("clustering_noise", rows)


def cost(folder):
    rng, rows = np.random.default_rng(0), []
    for count in 100, 500, 5000, 20_000, 40_000:
        X = rng.normal(size=(count, 150))
        X[::2] = X[::2].cumsum(axis=1)
        tracemalloc.start()
        start = time.process_time()
        ChaosClusterer().fit(X)
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        rows.append({"Rows": f"{count:,}", "Fit (s)": f"{seconds:.1f}", "Peak (MB)": peak // 10**6})
    report("clustering_cost", rows[1:])  # the first run compiles


if __name__ == "__main__":
    parts = agreement, noise, cost
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part(Path(sys.argv[1]))
