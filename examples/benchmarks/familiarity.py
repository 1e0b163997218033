"""How often is_familiar refuses new subjects, and how often it catches faults.

    python examples/benchmarks/familiarity.py DATA [--save]

``DATA`` is the folder of docs/benchmarks/data.rst.
"""

import sys
from pathlib import Path

import numpy as np
from _harness import report
from _recorded_tasks import clinical_tasks, subject_tasks, ucr_problem
from scipy.stats import zscore

from sklchaos import ChaosClassifier

N_FAULTY, CONFIDENT = 40, 0.8
PROBLEMS = "ACSF1", "ECG200", "PigCVP", "Worms", "Strawberry", "Epilepsy"
BLIND = "Adiac", "Earthquakes", "PigAirwayPressure", "ScreenType"


def sensors(folder):
    """Long series of each kind, in their own units."""
    return {
        "EEG": np.load(folder / "bonn_eeg" / "bonn.npz")["X"],
        "EMG": np.load(folder / "emg_myo" / "myo.npz")["X"][:, 0],
        "pulse": np.load(folder / "ppg_bp" / "ppg.npz")["X"].reshape(-1, 2100)[:, ::4],
        "blood pressure": np.load(folder / "ucr" / "PigArtPressure.npz")["X_train"],
    }


def faults(X, others, rng):
    """Every channel has the fault."""
    size, level = X.std(axis=-1, keepdims=True), X.mean(axis=-1, keepdims=True)
    waves = np.sin(np.arange(X.shape[-1]) * rng.uniform(0.3, 2, size.shape) + 1)
    sources = (others[k % len(others)] for k in range(len(X)))
    other = np.array([np.resize(rng.permutation(rows)[:64], X.shape[1:]) for rows in sources])
    other = other.astype(float)
    slow = np.sin(0.18 * np.arange(X.shape[-1]) + rng.uniform(0, 7, size.shape))
    return {
        "Flat": level + 0 * X,
        "Clipped": np.clip(X, *np.percentile(X, [10, 90], axis=-1, keepdims=True)),
        "Hum": level + size * (waves + 0.03 * rng.normal(size=X.shape)),
        "Weak hum": X + size * waves / 2,
        "Artefact": X + 10 * size * slow,
        "Gain of 10": 10 * X,
        "Gain of 0.1": X / 10,
        "Other sensor": other,
        "Other sensor, same size": level + size * np.nan_to_num(zscore(other, axis=-1)),
    }


def with_two_weak_channels(X, rng):
    """Two neighbouring channels of each recording have a tenth of the gain."""
    places = (np.arange(X.shape[1]) + rng.integers(X.shape[1], size=(len(X), 1))) % X.shape[1]
    return X * np.where(places < 2, 0.1, 1)[..., None]


def run(task, others, rng):
    refused, misled, caught = [], [], {}
    for train, test in task.splits:
        groups = None if task.groups is None else task.groups[train]
        model = ChaosClassifier().fit(task.X[train], task.y[train], groups=groups)
        refused += list(~model.is_familiar(task.X[test]))
        some = task.X[rng.choice(test, N_FAULTY // len(task.splits))]
        for name, X in faults(some, others, rng).items():
            caught.setdefault(name, []).extend(~model.is_familiar(X))
        if some.ndim == 3:
            sound, weak = task.X[test[::4]], with_two_weak_channels(task.X[test[::4]], rng)
            (before, _), (after, _) = model._answers(sound), model._answers(weak)
            misled += list((after.argmax(1) != before.argmax(1)) & (after.max(1) > CONFIDENT))
    row = {"Task": task.name, "New, refused": f"{np.mean(refused):.1%}"}
    row |= {name: f"{np.mean(flags):.0%}" for name, flags in caught.items()}
    return row | {"Misled by two weak channels": f"{np.mean(misled):.0%}" if misled else ""}


if __name__ == "__main__":
    folder, rng = Path(sys.argv[1]), np.random.default_rng(0)
    kinds, rows = sensors(folder), []
    problems = [ucr_problem(folder / "ucr" / f"{name}.npz") for name in PROBLEMS + BLIND]
    for task in [*clinical_tasks(folder), *subject_tasks(folder), *problems]:
        others = [series for kind, series in kinds.items() if kind not in task.name]
        rows.append(run(task, others, rng) | {"Blind": "yes" if task.name in BLIND else "no"})
    report("familiarity", rows)
