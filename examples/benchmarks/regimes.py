"""What the "regimes" data set teaches: chaotic or not, on windows of 200 from systems left out.

Run: python examples/benchmarks/regimes.py [--save]
"""

import time

import numpy as np
from _harness import report

from sklchaos import ChaosClassifier, ChaosDatasetLoader, CNNClassifier, segment
from sklchaos.datasets import simulate

WINDOW = 200
# Halvorsen and Rucklidge are the study's other chaotic systems, and its DS_2 is a damped Lorenz.
LEFT_OUT = ["halvorsen", "rucklidge", "lorenz", "rossler"]


def test_sets():
    """Windows and labels, by the name of their column."""
    sets = {}
    for name, systems in (
        ("Other systems", ["test"]),
        ("With quasi-periodic", ["test", "QPS_1", "QPS_2", "QPS_3"]),
    ):
        data = ChaosDatasetLoader("chaos15", systems=systems, n_runs=30, random_state=2).load()
        X, y, _ = segment(data.X, data.y, window=WINDOW)
        sets[name] = X[:, 0], y
    cycles = [simulate("rossler", 2000, parameters={"c": c}, random_state=0) for c in (2.5, 3.5)]
    X = segment(np.vstack(cycles), window=WINDOW).X[:, 0]
    return sets | {"Limit cycles": (X, np.zeros(len(X), dtype=int))}


def main():
    sets, rows = test_sets(), []
    # The default filters see 61 samples at a time, and these see the whole window.
    wide = CNNClassifier((16, 32, 32, 64, 64), kernel_size=9, scaling="window")
    methods = {
        120: {"ChaosClassifier": ChaosClassifier(), "CNNClassifier": CNNClassifier()},
        500: {"ChaosClassifier": ChaosClassifier(), "CNNClassifier, five layers of length 9": wide},
    }
    for n_runs, models in methods.items():
        began = time.process_time()
        options = {"length": WINDOW, "n_runs": n_runs, "exclude": LEFT_OUT, "random_state": 0}
        data = ChaosDatasetLoader("regimes", **options).load()
        made = {"n_runs": n_runs, "Series": len(data.y)}
        made["Made in"] = f"{time.process_time() - began:.0f} s"
        for method, model in models.items():
            model.set_params(random_state=0).fit(data.X, data.y)
            scores = {name: f"{model.score(X, y):.3f}" for name, (X, y) in sets.items()}
            rows.append({"Method": method, **made, **scores})
    report("fifteen_systems_regimes", rows, blind=False)


if __name__ == "__main__":
    main()
