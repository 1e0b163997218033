"""
Classify recordings
===================

Which appliance draws this current? PLAID [Gao2014]_, which comes with sktime, has eleven kinds, in
recordings of unequal length. The classifier needs no settings. See :doc:`/guide/chaos_classifier`.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics import ConfusionMatrixDisplay, accuracy_score
from sktime.datasets import load_plaid

from sklchaos import ChaosClassifier

appliances = np.array([
    "air conditioner", "fluorescent lamp", "fan", "fridge", "hairdryer", "heater", "light bulb",
    "laptop", "microwave", "vacuum cleaner", "washing machine",
])  # fmt: skip


def load(split):
    table, codes = load_plaid(split=split)
    return [series.to_numpy() for series in table["dim_0"]], appliances[codes.astype(int)]


(X, y), (X_test, y_test) = load("train"), load("test")
model = ChaosClassifier().fit(X, y)

# %%
# The model warns of test recordings that are in part unlike those of training, or longer.

predicted = model.predict(X_test)

figure, axes = plt.subplot_mosaic("AE;BE;CE;DE", figsize=(10, 5), layout="constrained")
for key, name in zip("ABCD", ["fluorescent lamp", "laptop", "microwave", "fan"], strict=True):
    axes[key].plot(X[list(y).index(name)][:200], color="#0072B2", linewidth=1)
    axes[key].set(title=name, xticks=[], yticks=[], ylabel="Current")
axes["D"].set_xlabel("Time")
ConfusionMatrixDisplay.from_predictions(
    y_test, predicted, ax=axes["E"], cmap="Blues", colorbar=False, xticks_rotation="vertical"
)
axes["E"].set_title(f"Accuracy on the test set: {accuracy_score(y_test, predicted):.0%}")
plt.show()
