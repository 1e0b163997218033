"""
Ask a model why
===============

An actor either draws a gun from a holster and aims it, or only points a finger. sktime's GunPoint
[Dau2019]_ tracks the hand. We ask a classifier how the two differ, and then what decided one of its
answers. See :doc:`/guide/explain`.
"""

import matplotlib.pyplot as plt
import numpy as np
from sktime.datasets import load_gunpoint

from sklchaos import ChaosClassifier, Recording


def load(split):
    X, codes = load_gunpoint(split=split, return_type="numpy2D")
    return [Recording(x, channel_names="hand") for x in X], np.where(codes == "1", "gun", "finger")


(X, y), (X_test, y_test) = load("train"), load("test")
model = ChaosClassifier().fit(X, y)

# %%
# How the classes differ
# ----------------------
# The files do not say which of the two actors moved, so each movement counts as a subject. The
# findings therefore speak of these actors only.

explanation = model.explain(3)
print(explanation)
explanation.plot()
plt.show()

# %%
# Why this recording got its label
# --------------------------------
# The shading shows where the answer rests: on the start, where the hand goes to the holster.

reasons = model.explain(3, X=X_test[:1])
print(reasons)
reasons.plot(0)
plt.show()
