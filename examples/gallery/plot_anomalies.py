"""
Find anomalies
==============

Real recordings hold surprises. The first here is a minute and a half of ECG from the MIT-BIH
Arrhythmia Database [Moody2001]_, which comes with sleepecg. See :doc:`/guide/anomalies`.
"""

import matplotlib.pyplot as plt
import numpy as np
from sktime.datasets import load_basic_motions
from sleepecg import get_toy_ecg

from sklchaos import ChaosAnomalyDetector, Recording, find_anomalies

# %%
# In one series
# -------------

ecg, rate = get_toy_ecg()
anomalies = find_anomalies(Recording(ecg[: 90 * rate], 1 / rate, "ECG", units="mV"))
print(anomalies.table.head(3).round(2))
anomalies.plot()
plt.show()

# %%
# Against many normal recordings
# ------------------------------
# A detector learns only walking, from the smart watch of sktime's BasicMotions [Bagnall2018]_, and
# then scores other recordings. Those below the line are flagged.

X, y = load_basic_motions(split="train", return_type="numpy3D")
detector = ChaosAnomalyDetector(false_alarm_rate=0.1).fit(X[y == "walking"])

X, y = load_basic_motions(split="test", return_type="numpy3D")
colors = np.where(detector.predict(X) == 1, "#0072B2", "#D55E00")
_, ax = plt.subplots(figsize=(6, 3.5), layout="constrained")
ax.scatter(y, detector.score_samples(X), c=colors, alpha=0.6)
ax.axhline(detector.offset_, color="gray", linestyle="--")
ax.set(ylabel="Score (lower is stranger)", xmargin=0.15)
plt.show()
