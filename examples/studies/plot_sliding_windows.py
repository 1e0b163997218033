"""
Study 5: sliding windows for an LSTM
====================================

Three noisy sinusoids are told apart from windows of ten samples. This page runs a miniature.
:doc:`/studies/sliding_windows` has the results of ``--full``, and ``--save`` writes its tables.
"""

import sys
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from xgboost import XGBClassifier

from sklchaos import (
    ChaosDatasetLoader,
    CNNClassifier,
    LSTMClassifier,
    MLPClassifier,
    compare,
    segment,
)

FULL = "--full" in sys.argv
WINDOW, FIFTH, NOISE = 10, 200, 0.5
EPOCHS = [10, 40] if FULL else [2]

draws = [
    ChaosDatasetLoader("sinusoids", window=WINDOW, noise_std=NOISE, random_state=seed).load()
    for seed in range(10 if FULL else 2)
]


def show(name, table):
    print(f"\n{table.round(3).to_string()}", flush=True)
    if FULL and "--save" in sys.argv:
        path = Path(__file__).parents[2] / "docs" / "results" / f"sliding_windows_{name}.csv"
        table.to_csv(path, float_format="%.3f")


# %%
# The limit
# ---------
# On average no classifier beats the one that knows the clean signals and the noise.


class Bayes(ClassifierMixin, BaseEstimator):
    """Pick the class under which the window is likeliest, over all its possible positions."""

    def fit(self, X, y):
        self.clean_ = ChaosDatasetLoader("sinusoids", window=X.shape[1], noise_std=0).load()
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        log_density = -cdist(X, self.clean_.X, "sqeuclidean") / (2 * NOISE**2)
        by_class = [logsumexp(log_density[:, self.clean_.y == c], axis=1) for c in self.classes_]
        return np.argmax(by_class, axis=0)


# %%
# More noise to learn from
# ------------------------
# The 800 training samples of a class show one draw of the noise, and a network learns that too.
# Splitting them into spectral lines and a remainder, and reshuffling the remainder, gives as many
# draws as we like from the training data alone.


def spectral_lines(x):
    """Fit sinusoids to ``x``, the strongest first, until none stands out of what remains."""
    basis, rest, padded = np.empty((len(x), 0)), x, 32 * len(x)
    while (power := np.abs(np.fft.rfft(rest, padded)) ** 2).max() > 20 * power.mean():
        phase = 2 * np.pi * power.argmax() / padded * np.arange(len(x))
        basis = np.column_stack([basis, np.sin(phase), np.cos(phase)])
        rest = x - basis @ np.linalg.lstsq(basis, x)[0]
    return x - rest


class Reshuffled(ClassifierMixin, BaseEstimator):
    """Train on copies of each class's series, with the noise reshuffled in each."""

    def __init__(self, estimator, n_copies=30):
        self.estimator = estimator
        self.n_copies = n_copies

    def fit(self, X, y):
        self.classes_, rng, copies = np.unique(y), np.random.default_rng(0), []
        for label in self.classes_:
            # Join the windows again. They come in order, one fifth of the series after another.
            fifths = X[y == label].reshape(-1, FIFTH - WINDOW + 1, WINDOW)
            series = np.hstack([fifths[:, :, 0], fifths[:, -1, 1:]]).ravel()
            lines = spectral_lines(series)
            copies += [lines + rng.permutation(series - lines) for _ in range(self.n_copies)]
        windows = segment(copies, self.classes_.repeat(self.n_copies), window=WINDOW, step=1)
        self.estimator_ = clone(self.estimator).fit(windows.X[:, 0], windows.y, windows.groups)
        return self

    def predict(self, X):
        return self.estimator_.predict(X)


# %%
# Choosing a method
# -----------------
# The candidates train on the first three fifths and are scored on the fourth. The test set, which
# is the last fifth, plays no part.

perceptron = MLPClassifier((64, 64), dropout=0, batch_size=256, patience=6, random_state=0)
candidates = {
    "MLPClassifier": MLPClassifier(epochs=100 if FULL else 2, random_state=0),
    "Perceptron, reshuffled noise": Reshuffled(
        perceptron.set_params(epochs=15 if FULL else 2), n_copies=30 if FULL else 5
    ),
}
if FULL:
    candidates["CNNClassifier"] = CNNClassifier(random_state=0)
    candidates["LSTMClassifier"] = LSTMClassifier(random_state=0)

fifth = draws[0].groups
split = np.flatnonzero(fifth < 3), np.flatnonzero(fifth == 3)
trial = compare(candidates, dict(enumerate(draws[:3])), cv=[split], verbose=FULL)
validation = trial.scores.groupby("estimator")["accuracy"].mean().sort_values(ascending=False)
show("candidates", validation.rename("Validation accuracy").rename_axis("Candidate"))
best = validation.index[0]

# %%
# The study's methods, ours and the limit
# ---------------------------------------
# Each noise draw is a data set of its own, so the draws are independent, as the tests assume.

lstm = LSTMClassifier(32, stride=1, readout="last", dense=(16, 16), dropout=0, scaling="global")
lstm.set_params(batch_size=32, learning_rate=0.001, validation_fraction=0, random_state=0)
methods = {
    "XGBoost, sorted window": make_pipeline(FunctionTransformer(np.sort), XGBClassifier(n_jobs=1)),
    **{
        f"Study's LSTM, {epochs} epochs": clone(lstm).set_params(epochs=epochs) for epochs in EPOCHS
    },
    **{name: candidates[name] for name in dict.fromkeys(["MLPClassifier", best])},
    "Bayes limit": Bayes(),
}
result = compare(methods, dict(enumerate(draws)), cv=[draws[0].split], verbose=FULL)

# %%
# The study's contrast has no windows. Each of its rows is ten values drawn from one whole series.


def unordered_rows(seed):
    """800 rows a class, in random order."""
    data = ChaosDatasetLoader("sinusoids", window=1, noise_std=NOISE, random_state=seed).load()
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat([0, 1, 2], 800))
    return np.array([rng.choice(data.X[data.y == label, 0], WINDOW) for label in y]), y


boosting = XGBClassifier(
    max_depth=10, learning_rate=0.01, n_estimators=500 if FULL else 20, n_jobs=1
)
unordered = {seed: unordered_rows(seed) for seed in range(len(draws))}
cv = [np.split(np.arange(2400), [1920])]
contrast = compare({"Study's XGBoost": boosting}, unordered, cv=cv, verbose=FULL).scores
scores = pd.concat([result.scores, contrast[contrast["estimator"] != "dummy"]], ignore_index=True)
result = replace(result, scores=scores)

accuracy = result.scores.groupby("estimator")["accuracy"].agg(Accuracy="mean", Deviation="std")
accuracy["Blind"] = np.where(accuracy.index.isin(candidates), "no", "yes")
show("accuracy", accuracy.sort_values("Accuracy").rename_axis("Method"))

# Ten draws give no p-value below 0.002, so Holm's correction can bear only a few pairs.
main = ["dummy", "Study's XGBoost", f"Study's LSTM, {EPOCHS[0]} epochs", best, "Bayes limit"]
tested = replace(result, scores=result.scores[result.scores["estimator"].isin(main)])
print(tested.friedman_test().to_string())
pairs = tested.pairwise_tests().rename_axis(["First", "Second"])
show("tests", pairs[["difference", "pvalue_holm"]].set_axis(["Difference", "p (Holm)"], axis=1))
result.plot()
plt.show()
