"""
Study 4: recurrence microstates of the Lorenz system
====================================================

The distribution of 3 x 3 blocks of the recurrence plot tells nine values of rho apart, as in the
documentation of RecurrenceMicrostatesAnalysis.jl. This page runs a miniature, too small for the
perceptron to learn. :doc:`/studies/microstates` has the results of ``--full``, and ``--save``
writes its table.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import ConfusionMatrixDisplay
from sklearn.model_selection import GridSearchCV

from sklchaos import ChaosDatasetLoader, MicrostateFeatures, MLPClassifier

FULL = "--full" in sys.argv
RUNS, LENGTH, EPOCHS, SEEDS = (500, 500, 80, 5) if FULL else (20, 200, 5, 1)

data = ChaosDatasetLoader("lorenz_rho", n_runs=RUNS, length=LENGTH, random_state=0).load()
train, test = data.split

# %%
# Features
# --------
# Each row holds the radius of maximum entropy, 512 probabilities and the entropy. A row depends on
# its own recording alone, so the tables can be made before the split. The study draws 5% of the
# positions; counting all is exact.
sampled = MicrostateFeatures(normalize=False, sample=0.05).fit_transform(data.X)
exact = MicrostateFeatures(normalize=False).fit_transform(data.X)
mean_of_z = data.X[:, 2].mean(axis=1, keepdims=True)
print(f"Mean radius {sampled[:, 0].mean():.1f}, mean entropy {sampled[:, -1].mean():.2f}")

# %%
# Classifiers
# -----------
# The accuracy of the study's perceptron swings from epoch to epoch, so it is trained from several
# seeds, and also with early stopping. The linear discriminant's shrinkage is chosen by
# cross-validation within the training set.
perceptron = MLPClassifier(
    (512, 256, 64),
    activation=("identity", "selu", "selu"),
    dropout=0,
    scaling=None,
    learning_rate=0.002,
    batch_size=32,
    epochs=EPOCHS,
    validation_fraction=0,
)
stopped_early = clone(perceptron).set_params(validation_fraction=0.1)
shrinkages = {"shrinkage": [1e-6, 1e-4, 1e-2] if FULL else [1e-2]}
discriminant = GridSearchCV(LinearDiscriminantAnalysis(solver="lsqr"), shrinkages, cv=3)
METHODS = {
    "5% of the positions, the study's perceptron": (sampled, perceptron),
    "5% of the positions, the same stopped early": (sampled, stopped_early),
    "Exact counts, the study's perceptron": (exact, perceptron),
    "5% of the positions, linear discriminant": (sampled, discriminant),
    "Exact counts, linear discriminant": (exact, discriminant),
    "Mean of z alone, linear discriminant": (mean_of_z, LinearDiscriminantAnalysis()),
}

rows, predictions = [], {}
for name, (features, model) in METHODS.items():
    models = [model]
    if isinstance(model, MLPClassifier):
        models = [clone(model).set_params(random_state=seed) for seed in range(SEEDS)]
    predictions[name] = [
        m.fit(features[train], data.y[train]).predict(features[test]) for m in models
    ]
    distance = np.abs(predictions[name] - data.y[test])
    scores = np.mean(distance == 0, axis=1)
    rows.append(
        {
            "Method": name,
            "Accuracy": scores.mean(),
            "Range": f"{scores.min():.3f} to {scores.max():.3f}" if len(scores) > 1 else "",
            "One class off": np.mean(distance == 1),
            "Further off": np.mean(distance > 1),
            "Blind": "yes" if model is perceptron else "no",
        }
    )

table = pd.DataFrame(rows)
print(table.round(3).to_string(index=False))
if FULL and "--save" in sys.argv:
    path = Path(__file__).parents[2] / "docs" / "results" / "microstates.csv"
    table.to_csv(path, index=False, float_format="%.3f")

# %%
display = ConfusionMatrixDisplay.from_predictions(
    data.y[test],
    predictions["Exact counts, linear discriminant"][0],
    display_labels=data.target_names,
    xticks_rotation="vertical",
)
display.figure_.tight_layout()
