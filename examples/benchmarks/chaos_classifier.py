"""Accuracy, confidence and cost of ChaosClassifier beside its peers, on the same splits.

    python examples/benchmarks/chaos_classifier.py DATA [PART ...] [--save]

The parts are accuracy, channels, reliability, cost and workers; the default is all.
docs/benchmarks/data.rst describes the folder ``DATA``.
"""

import pickle
import sys
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pycatch22
from _harness import report
from _recorded_tasks import (
    DYNAMICAL_PROBLEMS,
    Task,
    atrial_fibrillation,
    clinical_tasks,
    heart_failure,
    subject_tasks,
    ucr_problem,
    ucr_problems,
)
from _rocket import rocket_classifier
from scipy.signal import lfilter
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sktime.datasets import load_japanese_vowels
from threadpoolctl import threadpool_limits

from sklchaos import ChaosClassifier
from sklchaos.datasets import load_files, load_mitbih

CONFIDENCE_EDGES = [0, 0.7, 0.9, 0.99, 1]
ROCKET_SAMPLES = 9  # the fewest that MiniRocket takes


def catch24(X):
    return np.array([pycatch22.catch22_all(x.tolist(), catch24=True)["values"] for x in X])


def fitted(model, task, rows):
    takes_groups = isinstance(model, ChaosClassifier) and task.groups is not None
    options = {"groups": task.groups[rows]} if takes_groups else {}
    return clone(model).fit(task.X[rows], task.y[rows], **options)


def evaluate(model, tasks):
    """Accuracy, and processor seconds to fit and predict one split, by task."""
    clone(model).fit(tasks[0].X[::5], tasks[0].y[::5]).predict(tasks[0].X[:2])  # compiles
    rows = {}
    for task in tasks:
        start = time.process_time()
        scores = [fitted(model, task, a).score(task.X[b], task.y[b]) for a, b in task.splits]
        rows[task.name] = np.mean(scores), (time.process_time() - start) / len(scores)
    return pd.DataFrame(rows, index=["accuracy", "seconds"]).T


def summarised(table, problems):
    """The clinical tasks, and the means over the UCR problems."""
    means = {
        "Mean of ten dynamical UCR problems": table.loc[DYNAMICAL_PROBLEMS.split()].mean(),
        f"Mean of all {len(problems)} UCR problems": table.loc[problems].mean(skipna=False),
    }
    return pd.concat([table.drop(problems), pd.DataFrame(means).T])


def report_table(name, table, first="Task"):
    shown = table.apply(lambda c: c.map(("{:.1f}" if "(s)" in c.name else "{:.3f}").format))
    report(name, shown.replace("nan", "").reset_index(names=first).to_dict("records"), False)


def side_by_side(runs):
    accuracy = {name: run["accuracy"] for name, run in runs.items()}
    return pd.DataFrame(accuracy | {f"{name} (s)": run["seconds"] for name, run in runs.items()})


def accuracy(folder):
    clinical, problems = list(clinical_tasks(folder)), list(ucr_problems(folder))
    names, tasks = [problem.name for problem in problems], clinical + problems
    catch22 = make_pipeline(
        FunctionTransformer(catch24), RandomForestClassifier(200, random_state=0)
    )
    models = {"Ours": ChaosClassifier(), "MiniRocket": rocket_classifier()}
    table = side_by_side({name: evaluate(model, tasks) for name, model in models.items()})
    published = pd.read_csv(folder / "ucr" / "published_accuracy.csv", index_col=[1, 0])
    published = published["accuracy_official_split"]
    table.insert(
        2, "catch22", pd.concat([evaluate(catch22, clinical)["accuracy"], published["Catch22"]])
    )
    table.insert(3, "HIVE-COTE 2", published["HC2"])
    table = table.loc[[task.name for task in tasks]]
    report_table("chaos_classifier", summarised(table, names))
    report_table("chaos_classifier_ucr", table.loc[names], "Problem")


def two_of_64(kind):
    """White noise in 64 channels of 128 samples. In one class, two of them have the difference."""
    rng, y = np.random.default_rng(1), np.arange(260) % 2
    X, pair = rng.normal(size=(260, 64, 128)), np.ix_(y == 1, [11, 50])
    if kind == "memory":
        X[pair] = lfilter([np.sqrt(1 - 0.25**2)], [1, -0.25], X[pair])
    elif kind == "rhythm":
        X[pair] += 0.45 * np.sin(0.6 * np.arange(128) + rng.uniform(0, 7, (130, 2, 1)))
    else:
        X[y == 1, 50] = 0.35 * X[y == 1, 11] + np.sqrt(1 - 0.35**2) * X[y == 1, 50]
    return Task(f"2 of 64 channels: {kind}", X, y, [np.split(np.arange(260), [60])])


def from_sktime(name, load):
    """MiniRocket needs one length, so series are stretched to the longest for both."""
    (first, y), (second, later) = load(split="train"), load(split="test")
    cells = pd.concat([first, second]).to_numpy()
    grid = np.linspace(0, 1, max(len(row[0]) for row in cells))
    X = np.array([[np.interp(grid, np.linspace(0, 1, len(x)), x) for x in row] for row in cells])
    return Task(name, X, np.r_[y, later], [np.split(np.arange(len(X)), [len(y)])])


def gait(folder):
    """The first strides of each walk, as many as the shortest has."""
    data = load_files(folder / "gaitndd", files="*.ts", pattern=r"(?P<label>[a-z]+)\d", dt=1)
    X = np.array([walk[:, : min(x.shape[1] for x in data.X)] for walk in data.X])
    folds = StratifiedKFold(5, shuffle=True, random_state=0).split(X, data.y)
    return Task("Gait, four classes", X, data.y, list(folds))


def channels(folder):
    tasks = [
        *subject_tasks(folder),
        ucr_problem(folder / "ucr" / "Epilepsy.npz"),
        gait(folder),
        from_sktime("JapaneseVowels", load_japanese_vowels),
        *map(two_of_64, ["memory", "rhythm", "coupling"]),
    ]
    models = {"Ours": ChaosClassifier(), "MiniRocket": rocket_classifier()}
    table = side_by_side({name: evaluate(model, tasks) for name, model in models.items()})
    problems = [ucr_problem(path) for path in sorted((folder / "uea").glob("*.npz"))]
    long_enough = [problem for problem in problems if problem.X.shape[2] >= ROCKET_SAMPLES]
    runs = map(evaluate, models.values(), [problems, long_enough])
    archive = side_by_side(dict(zip(models, runs, strict=True)))
    archive.loc[f"Mean of {len(problems)}"] = archive.mean(skipna=False)
    report_table("chaos_channels", table)
    report_table("chaos_uea", archive, "Problem")


def reliability(folder):
    beats = load_mitbih(path=folder / "mitdb", classes="aami", verbose=False)
    tasks, rows = [
        atrial_fibrillation(folder / "rr_intervals" / "afdb.npz"),
        heart_failure(folder / "rr_intervals" / "nsr_vs_chf.npz"),
        Task("MIT-BIH heartbeats", beats.recordings, beats.y, [beats.split]),
    ], []  # fmt: skip
    for task in tasks:
        answers = []
        for train, test in task.splits:
            model = fitted(ChaosClassifier(), task, train)
            probabilities = model.predict_proba(task.X[test])
            is_right = model.classes_[probabilities.argmax(axis=1)] == task.y[test]
            answers.append(
                pd.DataFrame({"Confidence": probabilities.max(axis=1), "Accuracy": is_right})
            )
        answers = pd.concat(answers, ignore_index=True)
        bands = answers.groupby(pd.cut(answers["Confidence"], CONFIDENCE_EDGES), observed=True)
        for band, some in [
            ("all", answers),
            *((f"{b.left:g} to {b.right:g}", s) for b, s in bands),
        ]:
            start = {"Task": task.name * (band == "all"), "Band": band, "Rows": f"{len(some):,}"}
            rows.append(start | some.mean().map("{:.3f}".format).to_dict())
    report("chaos_reliability", rows, blind=False)


def cost(folder):
    rng, rows = np.random.default_rng(0), []
    cases = [(200, 1, 1000, 2), (5000, 1, 150, 2), (200_000, 1, 150, 2), (2000, 1, 500, 100)]
    cases += [(300, 24, 200, 2), (300, 24, 1000, 2), (100, 64, 1000, 2)]
    for count, n_channels, length, n_classes in cases:
        y = np.arange(count) % n_classes
        X = rng.normal(size=(count, n_channels, length))
        X += (
            np.sin((0.3 + 2 * y / n_classes)[:, None, None] * np.arange(length) + 7 * X[..., :1])
            / 3
        )
        X = X[:, 0] if n_channels == 1 else X
        row = {
            "Rows": f"{count:,}",
            "Channels": n_channels,
            "Samples": length,
            "Classes": n_classes,
        }
        models = {"Fit": ChaosClassifier()} | (
            {"MiniRocket": rocket_classifier()} if count <= 5000 else {}
        )
        for name, model in models.items():
            clone(model).fit(X[:10], np.arange(10) % 2).predict(X[:1])  # compiles
            row[f"{name} (s)"] = f"{seconds(model.fit, X, y):.1f}"
        one_row = min(timeit.repeat(partial(models["Fit"].predict, X[:1]), number=1, repeat=20))
        size = len(pickle.dumps(models["Fit"]))
        rows.append(
            row | {"One row (ms)": f"{1000 * one_row:.1f}", "Stored (MB)": f"{size / 1e6:.0f}"}
        )
    report("chaos_cost", rows)


def workers(folder):
    """The wall time of a fit, which needs two idle cores."""
    rng, rows = np.random.default_rng(0), []
    for shape in (1000, 1, 2000), (300, 24, 1000):
        X, y, name = rng.normal(size=shape), np.arange(shape[0]) % 2, " x ".join(map(str, shape))
        ChaosClassifier().fit(X[:10], y[:10])  # compiles
        one, two = (wall_time(ChaosClassifier(n_jobs=n).fit, X, y) for n in (1, 2))
        times = {"One worker (s)": f"{one:.1f}", "Two (s)": f"{two:.1f}"}
        rows.append({"Rows, channels, samples": name, **times, "Ratio": f"{one / two:.2f}"})
    report("chaos_workers", rows)


def wall_time(function, *arguments):
    return min(timeit.repeat(partial(function, *arguments), number=1, repeat=2))


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


if __name__ == "__main__":
    parts = accuracy, channels, reliability, cost, workers
    with threadpool_limits(1):
        for part in [part for part in parts if part.__name__ in sys.argv] or parts:
            part(Path(sys.argv[1]))
