"""
Read a number from a recording
==============================

Any series will do, also one that runs over wavelengths. Tecator [Borggaard1992]_, which comes with
sktime, has infrared spectra of meat and its share of fat. The regressor reads that share from a new
spectrum, with an interval. One spectrum lies beyond those of training, so it gets a warning and a
wide interval. See :doc:`/guide/chaos_regressor`.
"""

import matplotlib.pyplot as plt
import numpy as np
from sktime.datasets import load_tecator

from sklchaos import ChaosRegressor

X, fat = load_tecator(split="train", return_type="numpy2D")
X_test, truth = load_tecator(split="test", return_type="numpy2D")

model = ChaosRegressor().fit(X, fat)
estimate, (low, high) = model.predict(X_test), model.predict_interval(X_test, coverage=0.9).T
print(f"The 90% intervals hold the truth for {np.mean((low <= truth) & (truth <= high)):.0%}.")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
colors = plt.cm.ScalarMappable(plt.Normalize(0, 50))
for spectrum, share in zip(X_test, truth, strict=True):
    left.plot(np.linspace(850, 1050, 100), spectrum, color=colors.to_rgba(share), linewidth=1)
left.set(xlabel="Wavelength (nm)", ylabel="Absorbance")
figure.colorbar(colors, ax=left, label="Fat (%)")
right.errorbar(truth, estimate - truth, [estimate - low, high - estimate], fmt=".", color="#0072B2")
right.axhline(0, color="0.35", linewidth=1)
right.set(xlabel="True fat (%)", ylabel="Error, with its 90% interval")
plt.show()
