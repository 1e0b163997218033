"""
Load a folder of files
======================

A folder of CSV files becomes labelled recordings in one line. These are real recordings of a smart
watch, sktime's BasicMotions [Bagnall2018]_. We first save them as a spreadsheet does in much of
Europe, with semicolons and decimal commas. :doc:`/guide/files` has other layouts and formats.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sktime.datasets import load_basic_motions

from sklchaos import ChaosDatasetLoader

scratch = TemporaryDirectory()
folder = Path(scratch.name)
X, y = load_basic_motions(split="train", return_type="numpy3D")
for number, (signal, activity) in enumerate(zip(X, y, strict=True)):
    table = pd.DataFrame(signal[:3].T, columns=["x", "y", "z"])
    table.insert(0, "time (ms)", 100 * np.arange(len(table)))
    path = folder / activity / f"{number}.csv"
    path.parent.mkdir(exist_ok=True)
    table.to_csv(path, sep=";", decimal=",", float_format="%.2f", index=False)

print(path.relative_to(folder), *path.read_text().splitlines()[:3], sep="\n")

# %%
# Load it
# -------
# The folders give the labels, and the time column gives the rate. Nothing says who wore the watch,
# so the subjects stay unknown: the loader does not guess them.

data = ChaosDatasetLoader(folder).load()
scratch.cleanup()
print(data)

# %%
# Each recording knows its channels and its rate
# ----------------------------------------------

_, axes = plt.subplots(2, 2, sharex=True, sharey=True, figsize=(9, 4), layout="constrained")
for activity, ax in zip(np.unique(data.y), axes.flat, strict=True):
    recording = data.recordings[data.y == activity][1]
    ax.set_prop_cycle(color=["#0072B2", "#D55E00", "#009E73"])
    ax.plot(np.arange(100) * recording.dt, recording.signal.T, label=recording.channel_names)
    ax.set(title=activity, xlabel="Time (s)", ylabel="Acceleration")
    ax.label_outer()
axes[1, 0].legend(ncols=3, loc="lower center")
plt.show()
