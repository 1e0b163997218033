"""
A pipeline in a grid search
===========================

Cut windows, rebuild the states, measure their recurrences and their divergence, and classify. Every
step is an ordinary scikit-learn estimator, so its parameters can be searched like any other. The
task is to name which of five simulated chaotic systems made a noisy series.
"""

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline, make_union

from sklchaos import ChaosDatasetLoader, DelayEmbedding, LyapunovFeatures, RQAFeatures, Segmenter

systems = ["CHA_1", "CHA_2", "CHA_3", "CHA_4", "CHA_5"]
data = ChaosDatasetLoader(
    "chaos15", systems=systems, target="system", n_runs=9, noise=0.1, random_state=0
).load()

# %%
# The variables of one run are separate rows, so the folds keep each run together.
# ``method=None`` keeps the slopes of the divergence curve, which short windows can give, and leaves
# out the exponent, which they cannot.

features = make_union(RQAFeatures(), LyapunovFeatures(method=None), verbose_feature_names_out=False)
forest = RandomForestClassifier(40, random_state=0)
model = make_pipeline(Segmenter(), DelayEmbedding(3, 5), features, forest)
grid = {
    "segmenter__window": [100, 200, 500],
    "featureunion__rqafeatures__recurrence_rate": [0.1, 0.2],
}
search = GridSearchCV(model, grid, cv=StratifiedGroupKFold(3))
search.fit(data.X, data.y, groups=data.runs)
print(search.best_params_)

# %%
# The fitted pipeline names its columns, so the forest can say which measures it used.

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
results = pd.DataFrame(search.cv_results_["params"]).set_axis(["Recurrence rate", "window"], axis=1)
results["accuracy"] = search.cv_results_["mean_test_score"]
results.pivot(index="window", columns="Recurrence rate", values="accuracy").plot(
    ax=left, marker="o"
)
left.set(xlabel="Window (samples)", ylabel="Accuracy on unseen runs")

best = search.best_estimator_
importances = pd.Series(best[-1].feature_importances_, best[:-1].get_feature_names_out())
importances.sort_values().tail(12).plot.barh(ax=right, xlabel="Importance")
plt.show()
