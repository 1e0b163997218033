"""How often tests on folds call two equally good classifiers different, at the 5% level.

Both are the same model, on two disjoint sets of features that are equally informative.
"""

import numpy as np
from _harness import report
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin

from sklchaos import compare

TRIALS, ROWS = 300, 200


class Nearest(ClassifierMixin, BaseEstimator):
    """The nearest row or class mean, in some columns. It skips checks, to be quick."""

    def __init__(self, columns, means):
        self.columns, self.means = columns, means

    def fit(self, X, y):
        X, self.classes_ = X[:, self.columns], np.unique(y)
        self.points_, self.labels_ = X, y
        if self.means:
            self.points_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
            self.labels_ = self.classes_
        return self

    def predict(self, X):
        distances = cdist(X[:, self.columns], self.points_)
        return self.labels_[distances.argmin(axis=1)]


def accuracy(model, X, y):
    return np.mean(model.predict(X) == y)


def pvalues(means, n_repeats, rng):
    y = np.arange(ROWS) % 2
    X = rng.normal(size=(ROWS, 10)) + 0.5 * y[:, None]
    # Naming one of them "dummy" spares the fits of the baseline.
    models = {"first": Nearest(slice(5), means), "dummy": Nearest(slice(5, 10), means)}
    result = compare(models, X, y, n_repeats=n_repeats, scoring=accuracy, verbose=False)
    first, second = result.scores["score"].to_numpy().reshape(2, -1)
    return result.pairwise_tests()["pvalue"].item(), stats.ttest_rel(first, second).pvalue


rows, rng = [], np.random.default_rng(0)
for model, means in {"Nearest class mean": True, "Nearest neighbour": False}.items():
    for n_repeats in (1, 4):
        trials = np.array([pvalues(means, n_repeats, rng) for _ in range(TRIALS)])
        corrected, plain = np.mean(trials <= 0.05, axis=0)
        rows.append(
            {
                "Model": model,
                "Folds": f"{n_repeats} × 5",
                "Corrected t-test": f"{corrected:.1%}",
                "Plain paired t-test": f"{plain:.1%}",
            }
        )
report("comparison_false_alarms", rows, blind=True)
