"""
Find heartbeats and their variability
=====================================

Five minutes of ECG from record 208 of the MIT-BIH Arrhythmia Database [Moody2001]_ come with
sleepecg. The baseline wanders, and many beats are ventricular. See :doc:`/guide/cycles` and
:doc:`/guide/hrv`.
"""

import matplotlib.pyplot as plt
import numpy as np
from sleepecg import get_toy_ecg

from sklchaos import HRVFeatures, Recording, find_cycles

signal, rate = get_toy_ecg()
ecg = Recording(signal, 1 / rate, "ECG", units="mV")

cycles = find_cycles(ecg)
print(cycles)
cycles.plot(start=128, end=143)
plt.show()

# %%
# Only normal beats count
# -----------------------
# Heart-rate variability is about the intervals between normal beats. A ventricular beat comes early
# and is followed by a pause, which would swamp every index.

intervals, times = 1000 * cycles.intervals, cycles.times[1:]
is_normal = cycles.typical[1:] & cycles.typical[:-1]

_, (left, right) = plt.subplots(1, 2, figsize=(10, 3.5), width_ratios=[2, 1], layout="constrained")
for shown, color, name in (~is_normal, "#D55E00", "Other"), (is_normal, "#0072B2", "Typical"):
    left.plot(times[shown], intervals[shown], ".", color=color, label=name)
both = is_normal[:-1] & is_normal[1:]
right.scatter(intervals[:-1], intervals[1:], 10, np.where(both, "#0072B2", "#D55E00"))
left.set(xlabel="Time (s)", ylabel="Interval (ms)")
left.legend(ncols=2)
right.set(xlabel="Interval (ms)", ylabel="Next interval (ms)")
plt.show()

# %%
# The indices
# -----------
# With so many beats left out, the spectrum and the entropies are NaN, and a warning says why.

table = HRVFeatures().set_output(transform="pandas").fit_transform([ecg])
print(table[["mean_nn", "sdnn", "rmssd", "sd1", "sd2", "lf_hf"]].round(1))
