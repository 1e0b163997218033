"""
Find changes, and name each regime
==================================

We join smart-watch recordings of sktime's BasicMotions [Bagnall2018]_ into one, in which the wearer
walks, runs, walks again and plays badminton. See :doc:`/guide/changes` and :doc:`/guide/timelines`.
"""

import matplotlib.pyplot as plt
import numpy as np
from sktime.datasets import load_basic_motions

from sklchaos import ChaosClassifier, Recording, classify_along, find_changes

X, y = load_basic_motions(split="test", return_type="numpy3D")
parts = [("walking", 0), ("running", 0), ("walking", 5), ("badminton", 0)]
signal = np.hstack([x[:3] for name, first in parts for x in X[y == name][first : first + 5]])
outing = Recording(signal, 0.1, ["x", "y", "z"])

# %%
# Without training
# ----------------
# The activity changes at 50, 100 and 150 seconds. A new recording begins every ten seconds, and
# such a join can show as a weak change. Regimes of one state share a colour.

changes = find_changes(outing)
print(changes)
changes.plot()
plt.show()

# %%
# With training
# -------------
# A classifier learns the activities from other recordings, and labels every ten seconds.

X, y = load_basic_motions(split="train", return_type="numpy3D")
model = ChaosClassifier().fit([Recording(x[:3], 0.1, ["x", "y", "z"]) for x in X], y)
timeline = classify_along(model, outing)
print(timeline)

_, (top, bottom) = plt.subplots(2, figsize=(9, 4), sharex=True, layout="constrained")
top.plot(np.arange(signal.shape[1]) * outing.dt, signal[0], color="#0072B2", linewidth=0.7)
top.set(ylabel="Acceleration, x")
timeline.plot(bottom)
plt.show()
