"""
Study 3: multifractal cascades and tree ensembles
=================================================

Trees sort cascades into 11 classes by Hurst exponent, from their raw values [Bulakh2018]_, and then
from fractal features. This page runs a miniature. :doc:`/studies/cascades` has the results of
``--full``, and ``--save`` writes its table.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import (
    BaggingClassifier,
    BaggingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklchaos import BoxCountingFeatures, ChaosDatasetLoader, FractalFeatures, OrdinalClassifier
from sklchaos.features import UndefinedMeasureWarning
from sklchaos.measures import box_counting_spectrum, dfa

FULL = "--full" in sys.argv
RUNS, TREES = (550, 100) if FULL else (22, 20)
SHORT, LONG = 512, 4096
N_SEEDS = {SHORT: 4, LONG: 2} if FULL else {SHORT: 1}  # independent data sets of each length


def regression_forest(n_trees=TREES):
    """Regression trees on the class number, rounded to the nearest class."""
    return OrdinalClassifier(RandomForestRegressor(n_trees, max_features="sqrt", random_state=0))


# %%
# The study's method
# ------------------
# The raw values are the features. Bagging looks at all of them at each split, which is slow, so it
# gets few trees and only the short series.
MODELS = {
    "Raw values: bagging, 10 classification trees": BaggingClassifier(random_state=0),
    "Raw values: bagging, 10 regression trees": OrdinalClassifier(BaggingRegressor(random_state=0)),
    "Raw values: forest, 10 regression trees": regression_forest(10),
    f"Raw values: forest, {TREES} classification trees": RandomForestClassifier(
        TREES, random_state=0
    ),
    f"Raw values: forest, {TREES} regression trees": regression_forest(),
}

# %%
# Fractal features
# ----------------
# The same forest reads scaling exponents. Cross-validation within the training set decides how
# large the boxes get.
MODELS["FractalFeatures: regression forest"] = make_pipeline(FractalFeatures(), regression_forest())
MODELS["BoxCountingFeatures: regression forest"] = search = GridSearchCV(
    make_pipeline(BoxCountingFeatures(q=[0, 1, 2]), regression_forest()),
    {"boxcountingfeatures__scales": [(1, 2, 4, 8), None]},
    cv=2,
)


# %%
# The classical estimates
# -----------------------
# No training: estimate H, and take the nearest class.
def box_hurst(x):
    """The sum of the boxes' squared shares grows as their size to the power ``2 H - 1``."""
    boxes = box_counting_spectrum(x, q=[2])
    return (2 * boxes.singularities[0] - boxes.spectrum[0] + 1) / 2


ESTIMATES = {"DFA": lambda x: dfa(x).alpha, "box counting": box_hurst}


def nearest_class(estimate, X, names):
    hurst = np.array([float(name.removeprefix("H=")) for name in names])
    return np.array([np.abs(estimate(x) - hurst).argmin() for x in X])


# %%
# The comparison
# --------------
# Many cascades have no correlation dimension, one of ``FractalFeatures``. The forest accepts NaN.
warnings.simplefilter("ignore", UndefinedMeasureWarning)

rows = []
for length, seed in [(length, seed) for length, n in N_SEEDS.items() for seed in range(n)]:
    data = ChaosDatasetLoader("cascades", n_runs=RUNS, length=length, random_state=seed).load()
    train, test = data.split
    predictions = {
        name: model.fit(data.X[train], data.y[train]).predict(data.X[test])
        for name, model in MODELS.items()
        if length == SHORT or "bagging" not in name
    }
    for name, estimate in ESTIMATES.items():
        predictions[f"Estimate of H: {name}"] = nearest_class(
            estimate, data.X[test], data.target_names
        )
    for name, predicted in predictions.items():
        error = predicted - data.y[test]
        shares = {"Accuracy": error == 0, "Too high": error > 0, "Too low": error < 0}
        row = {"Length": length, "Method": name, "Seed": seed}
        rows.append(row | {column: np.mean(hits) for column, hits in shares.items()})


def show(name, table):
    print(f"\n{table.round(3).to_string(index=False)}")
    if FULL and "--save" in sys.argv:
        path = Path(__file__).parents[2] / "docs" / "results" / f"{name}.csv"
        table.to_csv(path, index=False, float_format="%.3f")


runs = pd.DataFrame(rows)
by_method = runs.drop(columns="Seed").groupby(["Length", "Method"], sort=False)
table = by_method.mean()
table.insert(1, "Deviation", by_method["Accuracy"].std())
table = table.reset_index()
table["Blind"] = np.where(table["Method"].str.startswith("BoxCounting"), "no", "yes")
show("cascades", table)

# %%
# The study's rankings
# --------------------
# Each pair of methods saw the same data sets, so their difference is taken seed by seed.
bagged_classes, bagged_numbers, small_forest, forest_classes, forest_numbers, *_ = MODELS
rankings = {
    "Regression over classification trees, bagging": (bagged_numbers, bagged_classes),
    "Regression over classification trees, forest": (forest_numbers, forest_classes),
    "Forest over bagging, 10 regression trees each": (small_forest, bagged_numbers),
}
scores, rows = runs.pivot(index=["Length", "Seed"], columns="Method", values="Accuracy"), []
for name, (first, second) in rankings.items():
    for length, lead in (scores[first] - scores[second]).dropna().groupby("Length"):
        row = {"Ranking": name, "Length": length, "Lead": lead.mean(), "Standard error": lead.sem()}
        rows.append(row | {"Seeds ahead": f"{(lead > 0).sum()} of {len(lead)}"})
show("cascades_rankings", pd.DataFrame(rows))

# %%
accuracy = table.set_index(["Method", "Length"])["Accuracy"].unstack(sort=False)[::-1]
ax = accuracy.plot.barh(xlabel="Accuracy on the test set", ylabel="", xlim=(0, 1), figsize=(8, 4))
ax.legend(title="Length", loc="upper left", bbox_to_anchor=(1, 1))
ax.figure.tight_layout()
