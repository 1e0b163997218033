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
    began = time.process_time()
    data = ChaosDatasetLoader("regimes", length=WINDOW, exclude=LEFT_OUT, random_state=0).load()
    print(f"{data!r} in {time.process_time() - began:.0f} s")
    sets, rows = test_sets(), []
    for model in (ChaosClassifier(random_state=0), CNNClassifier(random_state=0)):
        model.fit(data.X, data.y)
        scores = {name: f"{model.score(X, y):.3f}" for name, (X, y) in sets.items()}
        rows.append({"Method": type(model).__name__, **scores})
    report("fifteen_systems_regimes", rows, blind=False)


if __name__ == "__main__":
    main()
