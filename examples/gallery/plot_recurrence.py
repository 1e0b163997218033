"""
Read a recurrence plot
======================

A dot marks two moments at which the signal was in nearly the same state. Walking and running repeat
themselves, which draws long diagonals. Badminton does not. The recordings are of a smart watch,
sktime's BasicMotions [Bagnall2018]_. See :doc:`/guide/rqa`.
"""

import matplotlib.pyplot as plt
import numpy as np
from sktime.datasets import load_basic_motions

from sklchaos import RQAFeatures
from sklchaos.plotting import RecurrenceDisplay

X, y = load_basic_motions(return_type="numpy3D")
X = X[:, 1]
settings = {"dimension": 4, "delay": 2, "recurrence_rate": 0.1}
activities = ["walking", "running", "badminton"]

_, axes = plt.subplots(2, 3, figsize=(9, 4.4), height_ratios=[1, 3], layout="constrained")
for (top, bottom), activity in zip(axes.T, activities, strict=True):
    x = X[y == activity][1]
    top.plot(np.arange(len(x)) / 10, x, color="#0072B2", linewidth=1)
    top.set(title=activity, xticks=[], yticks=[], xmargin=0)
    RecurrenceDisplay.from_series(x, dt=0.1, unit="s", ax=bottom, **settings)
plt.show()

# %%
# From pictures to numbers
# ------------------------
# RQA counts the lines. ``det`` is the share of the dots that lie on diagonals, and ``l`` the mean
# length of those.

table = RQAFeatures(**settings).set_output(transform="pandas").fit_transform(X)
_, ax = plt.subplots(figsize=(5.5, 4), layout="constrained")
for activity, color in zip(activities, ["#0072B2", "#D55E00", "#009E73"], strict=True):
    ax.scatter("det", "l", data=table[y == activity], color=color, label=activity)
ax.set(xlabel="Determinism", ylabel="Mean diagonal (samples)")
ax.legend()
plt.show()
