"""
Labelled epochs from nights and their hypnograms
================================================

A night of sleep has no one label. ``epoch=30`` cuts each recording into rows of 30 seconds and
labels them from the hypnogram beside it. The nights here are made up: each stage has a rhythm of
its own. :doc:`/guide/epochs` has the other kinds of annotation.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.signal import iirpeak, lfilter

from sklchaos import ChaosClassifier, ChaosDatasetLoader

scratch = TemporaryDirectory()
folder, rng, rate = Path(scratch.name), np.random.default_rng(0), 32
rhythms = {"W": 10, "N1": 6, "N2": 5, "N3": 2}

for subject in ("S01", "S02", "S03"):
    stages = np.repeat(["W", "N1", "N2", "N3", "N2", "N1", "W"], rng.integers(3, 8, 7))
    peaks = [iirpeak(rhythms[stage] * rng.uniform(0.8, 1.2), 3, fs=rate) for stage in stages]
    eeg = np.concatenate([lfilter(*peak, rng.normal(0, 50, 30 * rate)) for peak in peaks])
    night = pd.DataFrame({"time (s)": np.arange(len(eeg)) / rate, "EEG (uV)": eeg})
    night.to_csv(folder / f"{subject}_eeg.csv", index=False)
    (folder / f"{subject}_hypnogram.txt").write_text("\n".join(stages))

# %%
# Load the epochs
# ---------------
# ``classes`` merges the two stages of light sleep. The pattern finds the subject.

classes = {"wake": ["W"], "light": ["N1", "N2"], "deep": ["N3"]}
data = ChaosDatasetLoader(folder, epoch=30, classes=classes, pattern="{group}_eeg").load()
scratch.cleanup()
print(data)

# %%
# Score a night that the model has not seen
# -----------------------------------------

is_new = data.groups == "S03"
model = ChaosClassifier().fit(data.recordings[~is_new], data.y[~is_new])
predicted = model.predict(data.recordings[is_new])

depth = {"deep": 0, "light": 1, "wake": 2}
minutes = data.origins["onset"][is_new] / 60
figure, ax = plt.subplots(figsize=(8, 2.5), layout="constrained")
ax.step(minutes, [depth[stage] for stage in data.y[is_new]], where="post", label="Hypnogram")
ax.plot(minutes + 0.25, [depth[stage] for stage in predicted], "o", label="Predicted")
ax.set(xlabel="Time (min)", yticks=[0, 1, 2], yticklabels=list(depth))
ax.legend()
plt.show()
