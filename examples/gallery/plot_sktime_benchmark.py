"""
Compare models in sktime's benchmark
====================================

Is a series chaotic? Two models of this library run beside tsfresh, catch22 and MiniRocket, and each
is tested on systems that it has not seen. The data set is tiny so that the page builds quickly: it
shows the recipe, and is no ranking.
"""

from tempfile import TemporaryDirectory

from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import accuracy_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler
from sktime.benchmarking.classification import ClassificationBenchmark
from sktime.transformations.catch22wrapper import Catch22Wrapper
from sktime.transformations.rocket import MiniRocket
from xgboost import XGBClassifier

from sklchaos import (
    ChaosClassifier,
    ChaosDatasetLoader,
    DelayEmbedding,
    LyapunovFeatures,
    RQAFeatures,
    Segmenter,
    TSFreshFeatures,
)
from sklchaos.plotting import ScoreDisplay
from sklchaos.sktime import SktimeClassifier, grouped_folds

# %%
# One adapter turns any classifier or pipeline of this library into an sktime classifier. With
# ``memory``, the slow features of tsfresh are computed once for all folds.
cache = TemporaryDirectory()
tsfresh = TSFreshFeatures(memory=cache.name)
forest = RandomForestClassifier(50, random_state=0)
features = make_union(RQAFeatures(), LyapunovFeatures(method=None))
pipeline = make_pipeline(Segmenter(150), DelayEmbedding(3, 5), features, forest)
classifiers = {
    "ChaosClassifier": SktimeClassifier(ChaosClassifier(random_state=0)),
    "RQA, Lyapunov + forest": SktimeClassifier(pipeline),
    "tsfresh + XGBoost": SktimeClassifier(make_pipeline(tsfresh, XGBClassifier())),
    "catch22 + forest": Catch22Wrapper() * forest,
    "MiniRocket + ridge": MiniRocket(random_state=0)
    * make_pipeline(StandardScaler(), RidgeClassifierCV()),
}

# %%
# The loader goes straight into ``add_task``. sktime gives its splitter no groups, so
# :func:`~sklchaos.sktime.grouped_folds` fixes folds that keep each system on one side.
loader = ChaosDatasetLoader("chaos15", n_runs=1, length=300, noise=0.05, random_state=0)
benchmark = ClassificationBenchmark()
benchmark.add_task(loader, grouped_folds(loader, n_splits=3), [accuracy_score])
for name, classifier in classifiers.items():
    benchmark.add_estimator(classifier, estimator_id=name)
results = benchmark.run().set_index("model_id")
cache.cleanup()

# %%
# sktime logs a failure and leaves its row out. Asking for each name makes that an error.
results = results.loc[list(classifiers)]
print(results[["accuracy_score_mean", "accuracy_score_std"]].round(2))

# %%
folds = results.filter(like="accuracy_score_fold").T
ScoreDisplay(folds, label="Accuracy on unseen systems, by fold").plot()
