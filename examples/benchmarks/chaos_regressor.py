"""ChaosRegressor beside MiniRocket with ridge regression: systems' parameters, and real data.

    python examples/benchmarks/chaos_regressor.py DATA [--save]

docs/benchmarks/data.rst describes the folder ``DATA``.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from _harness import report
from _recorded_tasks import Task, patient_folds, ucr_problem
from _rocket import rocket_regressor
from sklearn.metrics import root_mean_squared_error

from sklchaos import ChaosRegressor
from sklchaos.datasets import fractional_gaussian_noise, simulate

N_TRAIN, N_TEST, LENGTH, NOISE = 300, 300, 1000, 0.05
PARAMETERS = [
    ("lorenz", "rho", 25, 45),
    ("rossler", "c", 4, 9),
    ("logistic", "r", 3.6, 4),
    ("fractional noise", "hurst", 0.1, 0.9),
    ("lorenz", "sigma", 8, 14),
    ("rossler", "a", 0.1, 0.3),
    ("henon", "a", 1.1, 1.4),
]
BLIND = PARAMETERS[-2:]


def series(system, name, values, rng):
    if name == "hurst":
        X = np.array([fractional_gaussian_noise(LENGTH, hurst=h, random_state=rng) for h in values])
    else:
        options = {"parameters": {name: values}, "n_runs": len(values), "random_state": rng}
        X = simulate(system, LENGTH, **options)[:, 0]
    return X + NOISE * X.std(axis=1, keepdims=True) * rng.normal(size=X.shape)


def parameter_task(system, name, low, high):
    rng = np.random.default_rng(1)
    values, split = rng.uniform(low, high, N_TRAIN + N_TEST), np.arange(N_TRAIN + N_TEST)
    X = series(system, name, values, rng)
    return Task(f"{system}: {name} from {low} to {high}", X, values, [np.split(split, [N_TRAIN])])


def ages(folder):
    """Three pulse waves of each person, in five folds by person."""
    file, people = np.load(folder / "ppg.npz"), pd.read_csv(folder / "subjects.csv")
    groups = np.unique(file["subject"], return_inverse=True)[1].repeat(3)
    X, y = file["X"].reshape(len(groups), -1), people["Age(year)"].to_numpy(float).repeat(3)
    return Task("Age from the pulse", X.astype(float), y, patient_folds(groups), groups)


def compare(task, is_blind):
    X, answers = task.X[:, 0] if task.X.shape[1] == 1 else task.X, []
    for train, test in task.splits:
        groups = None if task.groups is None else task.groups[train]
        model = ChaosRegressor().fit(X[train], task.y[train], groups=groups)
        rocket = rocket_regressor().fit(X[train], task.y[train])
        predicted = model.predict(X[test]), rocket.predict(X[test]), model.predict_interval(X[test])
        answers.append(np.column_stack([task.y[test], *predicted]))
    truth, *predicted, lower, upper = np.vstack(answers).T
    ours, rocket = (root_mean_squared_error(truth, each) for each in predicted)
    return {
        "Target": task.name,
        "Ours": f"{ours:.3g}",
        "MiniRocket": f"{rocket:.3g}",
        "Ratio": f"{ours / rocket:.2f}",
        "90% intervals cover": f"{np.mean((lower <= truth) & (truth <= upper)):.0%}",
        "Blind": "yes" if is_blind else "no",
    }


def fit_time(count):
    rng = np.random.default_rng(0)
    y = rng.uniform(10, 30, count)
    X = np.sin(2 * np.pi * np.arange(LENGTH) / y[:, None]) + rng.normal(size=(count, LENGTH))
    start = time.process_time()
    ChaosRegressor().fit(X, y)
    return time.process_time() - start


def extrapolate(system, name, low, high):
    """Train on the middle half of the range, and ask about all of it."""
    rng, quarter = np.random.default_rng(2), (high - low) / 4
    y, truth = rng.uniform(low + quarter, high - quarter, N_TRAIN), rng.uniform(low, high, 600)
    model = ChaosRegressor().fit(series(system, name, y, rng), y)
    lower, upper = model.predict_interval(series(system, name, truth, rng), 0.9).T
    covered = (lower <= truth) & (truth <= upper)
    beyond = np.digitize(np.maximum(y.min() - truth, truth - y.max()) / np.ptp(y), [0, 0.1, 0.25])
    labels = "Inside", "Up to 10% beyond", "10 to 25%", "25 to 50%"
    shares = {label: f"{covered[beyond == k].mean():.0%}" for k, label in enumerate(labels)}
    return {"System": system, "Parameter": name} | shares


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    rows = [compare(parameter_task(*each), each in BLIND) for each in PARAMETERS]
    rows.append(compare(ages(folder / "ppg_bp"), False))
    rows += [compare(ucr_problem(path), True) for path in sorted((folder / "tser").glob("*.npz"))]
    report("chaos_regressor", rows)
    report("chaos_regressor_beyond", [extrapolate(*each) for each in PARAMETERS], blind=False)
    times = {f"{n:,} rows (s)": f"{min(fit_time(n), fit_time(n)):.2f}" for n in (200, 2000)}
    report("chaos_regressor_cost", [times])
