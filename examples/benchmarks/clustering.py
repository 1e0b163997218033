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
from scipy.signal import lfilter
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
    rng = np.random.default_rng(1)
    kinds = {
        "White noise": lambda n: rng.normal(size=(n, 300)),
        "Random walks": lambda n: rng.normal(size=(n, 300)).cumsum(axis=1),
        "Heavy tails, three channels": lambda n: rng.standard_t(3, (n, 3, 100)),
        "Unequal lengths": lambda n: [rng.normal(size=k) for k in rng.choice([100, 400], n)],
        "Memory varying by degrees": lambda n: np.array(
            [lfilter([1], [1, -m], rng.normal(size=300)) for m in rng.uniform(-0.9, 0.9, n)]
        ),
        "Tones of any frequency": lambda n: (
            np.sin(np.outer(rng.uniform(0.1, 1, n), np.arange(300)) + rng.uniform(0, 7, (n, 1)))
            + rng.uniform(0.05, 1) * rng.normal(size=(n, 300))
        ),
    }
    rows = [{"Recordings": name} for name in kinds]
    for row, draw in zip(rows, kinds.values(), strict=True):
        for count in 12, 40, 120:
            split = sum(ChaosClusterer().fit(draw(count)).n_clusters_ > 1 for _ in range(N_RUNS))
            row[f"{count} rows"] = f"{split} of {N_RUNS}"
    report("clustering_noise", rows, blind=False)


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
