"""
Clean an ECG and measure its beats
==================================

Five minutes of a real ECG, from record 208 of the MIT-BIH Arrhythmia Database [Moody2001]_, come
with sleepecg. For your own, use ``read_recording("night.edf", channels="ECG")``. See
:doc:`/guide/cleaning` and :doc:`/guide/heartbeats`.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sleepecg import get_toy_ecg

from sklchaos import BeatSegmenter, RQAFeatures
from sklchaos.measures import recurrence_matrix
from sklchaos.preprocessing import (
    AmplitudeScaler,
    BandpassFilter,
    PolarityCorrector,
    Resampler,
    cut_beats,
)

raw, rate = get_toy_ecg()
dt = 1 / 250

# %%
# Clean it, and find the beats
# ----------------------------

cleaning = make_pipeline(
    Resampler(1 / rate, dt), BandpassFilter(dt), PolarityCorrector(dt), AmplitudeScaler()
)
X = cleaning.fit_transform([raw])
segmenter = BeatSegmenter(dt).fit(X)
ecg, peaks, beats = X[0], segmenter.window_peaks(X)[0], segmenter.transform(X)[0]
print(f"{len(beats)} beats of {beats.shape[-1]} samples")

figure, (top, bottom) = plt.subplots(2, sharex=True, figsize=(9, 4), layout="constrained")
top.plot(np.arange(len(raw)) / rate, raw, color="gray", linewidth=1)
top.set(ylabel="Raw (mV)")
bottom.plot(np.arange(len(ecg)) * dt, ecg, color="#0072B2", linewidth=1)
bottom.plot(peaks * dt, ecg[peaks], "v", color="#D55E00", label="R peak")
bottom.set(xlabel="Time (s)", ylabel="Cleaned (SD)", xlim=(44, 56))
bottom.legend(loc="upper right")
plt.show()

# %%
# Each beat in context
# --------------------
# ``cut_beats`` gives a recording for each beat, with covariates. The ventricular beats stand apart:
# their QRS complex is wide, and far from this patient's usual one.

context = pd.DataFrame([beat.covariates for beat in cut_beats(raw, dt=1 / rate)])
figure, ax = plt.subplots(figsize=(6, 4), layout="constrained")
dots = ax.scatter(
    *np.exp(context[["rr_before", "qrs_distance"]].T.to_numpy()), 10, context["qrs_width"]
)
ax.set(xlabel="Interval before, over the local mean", ylabel="Distance from the usual QRS")
ax.set(xlim=(0.5, 1.6), yscale="log")
figure.colorbar(dots, label="QRS width (log ratio)")
plt.show()

# %%
# A common beat and an odd one
# ----------------------------
# A recurrence plot marks the pairs of moments at which the signal is in nearly the same state. Flat
# stretches make its blocks, and the QRS complex the empty cross between them.

oddness = np.linalg.norm(beats - np.median(beats, axis=0), axis=(1, 2))
common, odd = beats[np.argsort(oddness)[[0, int(0.9 * len(beats))]], 0]
settings = {"dimension": 3, "delay": 2, "radius": 0.3}

time = np.arange(len(common)) * dt - segmenter.before_
figure, axes = plt.subplots(2, 2, sharex=True, sharey="row", figsize=(7, 6), layout="constrained")
for (shape, plot), beat, name in zip(axes.T, (common, odd), ("Common", "Odd"), strict=True):
    shape.plot(time, beat, color="#0072B2")
    shape.set(title=name, ylabel="ECG (SD)")
    matrix = recurrence_matrix(beat, **settings)
    extent = [time[0], time[len(matrix)]] * 2
    plot.imshow(matrix, "binary", origin="lower", extent=extent, aspect="auto")
    plot.set(xlabel="Time from the R peak (s)", ylabel="Time from the R peak (s)")
plt.show()

# %%
# One row of features per recording
# ---------------------------------
# In a pipeline the beats stay in their recording's row, and their measures are pooled.

rqa = RQAFeatures(**settings, pooling=["mean", "std"])
features = make_pipeline(segmenter, rqa).set_output(transform="pandas").fit_transform(X)
print(features.filter(regex="^(rr|det|lam|tt)_").round(3).T)
