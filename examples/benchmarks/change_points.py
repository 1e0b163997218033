"""find_changes beside ClaSP and ruptures: accuracy, time and false alarms.

Usage: python examples/benchmarks/change_points.py DATA [--save]
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from _harness import report
from _stationary import STATIONARY, autoregression, run
from claspy.segmentation import BinaryClaSPSegmentation
from ruptures import KernelCPD
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from sklchaos import find_changes
from sklchaos.datasets import catalogue, simulate
from sklchaos.measures import surrogates

np.trapz = np.trapezoid  # claspy 0.2.8 uses the name that NumPy 2.4 dropped  # noqa: NPY201

N_CHANGING, N_STATIONARY = 5, 25
MIN_BEATS, MAX_BEATS = 300, 1000  # on each side of an onset of fibrillation
random = np.random.default_rng(2024)

run, autoregression = partial(run, random), partial(autoregression, random)

METHODS = {
    "find_changes": lambda x, count: find_changes(x).points,
    "ClaSP": lambda x, count: BinaryClaSPSegmentation(n_jobs=1).fit_predict(x),
    "ruptures, told the number": lambda x, count: (
        KernelCPD("rbf", min_size=16).fit(x).predict(n_bkps=count)[:-1] if count else []
    ),
}


def covering(true, found, length):
    """Each true segment's best intersection over union with a found one, weighted by length."""
    a, b = np.r_[0, true, length], np.r_[0, np.sort(found), length]
    shared = (np.minimum(a[1:, None], b[1:]) - np.maximum(a[:-1, None], b[:-1])).clip(0)
    return (shared / (np.diff(a)[:, None] + np.diff(b) - shared)).max(axis=1) @ np.diff(a) / length


def compare(cases):
    """Mean covering and processor seconds of each method."""
    results = {}
    for name, method in METHODS.items():
        start = time.process_time()
        scores = [covering(true, method(x, len(true)), len(x)) for x, true in cases]
        results[name] = np.mean(scores), (time.process_time() - start) / len(cases)
    return results


def segmentation_benchmark(folder):
    series, truth = np.load(folder / "series.npz"), pd.read_csv(folder / "truth.csv").fillna("")
    for row in truth.itertuples():
        yield series[row.series].astype(float), [int(point) for point in row.change_points.split()]


def surrogate(x):
    return np.ravel(surrogates(x, 1, random_state=random))


def joined(make):
    """Both regimes have mean 0 and variance 1, so only their dynamics differ."""
    parts = make(*map(int, random.integers(800, 1600, 2)))
    return np.concatenate([(x - x.mean()) / x.std() for x in parts]), [len(parts[0])]


def fibrillation_onsets(path):
    """The first onset of each record that has enough pure rhythm on both sides."""
    file = np.load(path)
    edges = file["offsets"][1:-1]
    rhythms = np.split(file["rhythm_names"][file["rhythm"]], edges)
    for intervals, rhythm in zip(np.split(file["rr"] / file["fs"], edges), rhythms, strict=True):
        runs = np.r_[0, np.flatnonzero(rhythm[1:] != rhythm[:-1]) + 1, len(rhythm)]
        for start, onset, stop in zip(runs, runs[1:], runs[2:], strict=False):
            before, after = np.minimum(
                [onset - start, stop - onset], random.integers(MIN_BEATS, MAX_BEATS, 2)
            )
            if (rhythm[start], rhythm[onset]) == ("N", "AFIB") and min(before, after) >= MIN_BEATS:
                yield intervals[onset - before : onset + after], [before]
                break


CHANGES = {
    "Logistic map, r from 3.8 to 3.9": lambda a, b: (
        run("logistic", a, r=3.8),
        run("logistic", b, r=3.9),
    ),
    "Lorenz, rho from 28 to 35": lambda a, b: (
        run("lorenz", a, 0.05),
        run("lorenz", b, 0.05, rho=35),
    ),
    "Rössler, periodic to chaotic": lambda a, b: (
        run("rossler", a, 0.3, c=4),
        run("rossler", b, 0.3),
    ),
    "Hénon to its surrogate": lambda a, b: (run("henon", a), surrogate(run("henon", b))),
    "Lorenz to its surrogate": lambda a, b: (
        run("lorenz", a, 0.05),
        surrogate(run("lorenz", b, 0.05)),
    ),
    "Autoregression, 0.4 to 0.7": lambda a, b: (autoregression(0.4, a), autoregression(0.7, b)),
}
REGIMES = [
    lambda n: autoregression(0, n),
    lambda n: 3 * autoregression(0, n),
    lambda n: autoregression(0.9, n),
    lambda n: np.sin(np.arange(n) / 4) + 0.2 * random.normal(size=n),
    lambda n: run("henon", n),
    lambda n: run("lorenz", n) / 8,
    lambda n: run("rossler", n) / 5,
]
SLACK = 50  # samples


def many_regimes():
    """Each series draws two to five of the kinds, in any order, for 300 to 900 samples each."""
    for count, n_series in (5, 12), (20, 6), (200, 2):
        rows = []
        for _ in range(n_series):
            kinds = random.choice(len(REGIMES), random.integers(2, 6), replace=False)
            states = kinds[random.integers(1, len(kinds), count).cumsum() % len(kinds)]
            lengths = random.integers(300, 900, count)
            parts = [REGIMES[state](n) for state, n in zip(states, lengths, strict=True)]
            changes = find_changes(np.concatenate(parts))
            is_near = np.abs(changes.points[:, None] - lengths.cumsum()[:-1]) <= SLACK
            found = changes.states.repeat(np.diff(changes.segments).ravel())
            agreement = adjusted_rand_score(states.repeat(lengths), found)
            rows.append((is_near.any(axis=0).mean(), np.mean(~is_near.any(axis=1)), agreement))
        found, false, agreement = np.mean(rows, axis=0)
        yield {
            "regimes": count,
            "series": n_series,
            "changes found": f"{found:.1%}",
            "false among those reported": f"{false:.1%}",
            "adjusted Rand index of the states": f"{agreement:.2f}",
        }


def false_alarms():
    """The highest confidence of each stationary series, or 0."""
    rows = [
        (name, length, find_changes(make(random, length)).confidence.max(initial=0))
        for name, make in STATIONARY.items()
        for length in (1000, 5000)
        for _ in range(N_STATIONARY)
    ]
    table = pd.DataFrame(rows, columns=["series", "length", "confidence"])
    for name, some in [*table.groupby("series", sort=False), ("All", table)]:
        shares = (some["confidence"] > 0).groupby(some["length"]).mean()
        yield {
            "series": name,
            **{f"{length:,} samples": f"{share:.1%}" for length, share in shares.items()},
            "either, confidence over 0.99": f"{(some['confidence'] > 0.99).mean():.1%}",
        }


def pieces(signal, random):
    """Four series of a run of 4,000 samples or more. Half have no noise, the rest 2% or 10%."""
    for x in signal[0], signal[1 % len(signal), ::3], signal[-1, -1000:], signal[:3, :2000]:
        level = random.choice([0, 0, 0.02, 0.1])
        yield x + level * x.std(axis=-1, keepdims=True) * random.normal(size=x.shape)


def false_alarms_of_systems(path):
    """Every other system of each collection guided the design, and the rest did not."""
    random, dysts = np.random.default_rng(2025), np.load(path)
    flows = [name for name, system in catalogue().items() if system.kind != "map"]
    maps = [name for name in catalogue() if name not in flows]
    for collection, names, load in [
        ("Flows of the catalogue", flows, lambda name: simulate(name, 5000, random_state=random)),
        ("Maps of the catalogue", maps, lambda name: simulate(name, 5000, random_state=random)),
        ("Flows of dysts", list(dysts), lambda name: dysts[name].astype(float)),
    ]:
        seen = [name for i, name in enumerate(names) if i % 2 == 0 or name == "lorenz"]
        for blind, some in ("yes", [name for name in names if name not in seen]), ("no", seen):
            series = [x for name in some for x in pieces(load(name), random)]
            confidence = np.array([find_changes(x).confidence.max(initial=0) for x in series])
            yield {
                "systems": f"{collection} ({len(some)})",
                "series": len(series),
                "given a change": f"{np.mean(confidence > 0):.1%}",
                "confidence over 0.99": f"{np.mean(confidence > 0.99):.1%}",
                "Blind": blind,
            }


with threadpool_limits(1):
    data = Path(sys.argv[1])
    report("change_points_false_alarms", list(false_alarms()), blind=False)
    report("change_points_regimes", list(many_regimes()), blind=False)
    rows = list(false_alarms_of_systems(data / "attractors" / "trajectories.npz"))
    report("change_points_systems", rows)
    tasks = {name: [joined(make) for _ in range(N_CHANGING)] for name, make in CHANGES.items()}
    tasks["Onset of fibrillation"] = list(fibrillation_onsets(data / "rr_intervals" / "afdb.npz"))
    rows = [
        {"change": name, "series": len(cases)}
        | {method: f"{score:.2f}" for method, (score, _) in compare(cases).items()}
        for name, cases in tasks.items()
    ]
    report("change_points_dynamics", rows, blind=False)
    results = compare(list(segmentation_benchmark(data / "change_points")))
    rows = [
        {"method": name, "covering": f"{score:.3f}", "seconds a series": f"{seconds:.2f}"}
        for name, (score, seconds) in results.items()
    ]
    report("change_points", rows, blind=False)
