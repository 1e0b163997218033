"""
Study 2: RQA and a neural network on ECG
========================================

ECG files are cleaned and cut into beats, each beat becomes eleven recurrence measures, and a
network names its type. Shuffled beats give a far higher score than new patients do, and a beat's
context tells what its shape cannot.

This page runs a miniature on simulated patients. :doc:`/studies/ecg_rqa` has the results on the
MIT-BIH Arrhythmia Database, from ``--full FOLDER``; ``--save`` writes its table.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import wfdb
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from sklchaos import MLPClassifier, RQAFeatures, read_recording
from sklchaos.datasets import load_mitbih
from sklchaos.preprocessing import AmplitudeScaler, BandpassFilter, PolarityCorrector, Resampler

FULL = "--full" in sys.argv
CLASSES = {"N": list("NLRej"), "S": list("AaJS"), "V": list("VE")}
ELEVEN = ["rr", "det", "lam", "l", "tt", "lmax", "vmax", "div", "ratio", "entr", "trend"]
DT = 1 / 250
rng = np.random.default_rng(0)


def simulate_patient(folder, name):
    """Write a WFDB record of normal, early and wide beats. Each patient has waves of their own."""
    types = rng.choice(["N", "A", "V"], 60, p=[0.6, 0.2, 0.2])
    peaks = 1 + np.cumsum(np.where(types == "N", 1, 0.7) * rng.uniform(0.8, 1.1))
    t = np.arange(int((peaks[-1] + 1) * 360)) / 360
    ecg = rng.normal(0, 0.02, len(t)) + 0.5 * np.sin(t)
    # Height, time from the peak and width of the P, R, S and T waves.
    normal = np.array([[0.15, -0.16, 0.025], [1, 0, 0.012], [-0.3, 0.03, 0.012], [0.3, 0.26, 0.05]])
    shapes = {"N": normal, "V": normal[1:] * [[1.8], [1.8], [1]]}
    shapes = {key: waves * rng.lognormal(0, 0.3, waves.shape) for key, waves in shapes.items()}
    for peak, key in zip(peaks, types, strict=True):
        for height, time, width in shapes.get(key, shapes["N"]):
            ecg += height * np.exp(-0.5 * ((t - peak - time) / width) ** 2)
    wfdb.wrsamp(name, 360, ["mV"], ["MLII"], ecg[:, None], fmt=["16"], write_dir=folder)
    wfdb.wrann(name, "atr", np.rint(peaks * 360).astype(int), list(types), write_dir=folder)


# %%
# From files to beats
# -------------------
# The loader gives each beat's label, time and context. As the study demands, every record is
# brought to one rate, band, polarity and scale before its beats are cut.


def load(folder):
    data, beats = load_mitbih(path=folder, classes=CLASSES, verbose=False), []
    steps = Resampler(new_dt=DT), BandpassFilter(), PolarityCorrector(), AmplitudeScaler()
    around = np.arange(round(-0.25 / DT), round(0.45 / DT))
    for record, onsets in data.origins.groupby("file", sort=False)["onset"]:
        recording = read_recording(Path(folder, record).with_suffix(".hea"), channels="MLII")
        (ecg,) = make_pipeline(*steps).fit_transform([recording])
        peaks = np.rint(onsets.to_numpy() / DT).astype(int)
        beats.append(ecg.signal[0].take(peaks[:, None] + around, mode="clip"))
    return data, np.vstack(beats)


if FULL:
    data, beats = load(sys.argv[sys.argv.index("--full") + 1])
else:
    with TemporaryDirectory() as folder:
        for record in ["101", "106", "108", "100", "103", "105"]:
            simulate_patient(folder, record)
        data, beats = load(folder)

# %%
# The eleven measures
# -------------------
# The radius is fixed, so that the recurrence rate is a measure too. Nothing is learned from the
# beats here, so the table can be made once for both splits.

rqa = RQAFeatures(dimension=3, delay=2, radius=0.3, theiler=1).set_output(transform="pandas")
eleven, context = rqa.fit_transform(beats)[ELEVEN].to_numpy(), data.covariates.to_numpy()
tables = {
    "Eleven measures": eleven,
    "Context": context,
    "Eleven measures and context": np.hstack([eleven, context]),
}
if FULL:
    tables["Samples"] = beats

# %%
# Shuffled beats against new patients
# -----------------------------------
# Both splits have the same beats, half for training. The standard one divides the records.

everything = np.concatenate(data.split)
splits = {
    "Shuffled beats": train_test_split(everything, test_size=0.5, random_state=0),
    "New patients": data.split,
}
network = MLPClassifier((64, 32), epochs=30, batch_size=256 if FULL else 32, random_state=0)
rows = []
for name, table in tables.items():
    for split, (train, test) in splits.items():
        groups = data.groups[train] if split == "New patients" else None
        predicted = network.fit(table[train], data.y[train], groups).predict(table[test])
        scores = f1_score(data.y[test], predicted, average=None)
        named = {f"F1 of {label}": f1 for label, f1 in zip(data.target_names, scores, strict=True)}
        blind = "no" if "context" in name.lower() else "yes"
        rows.append({"Input": name, "Split": split} | named | {"Blind": blind})

results = pd.DataFrame(rows).set_index(["Input", "Split"])
print(results.round(3).to_string())
if FULL and "--save" in sys.argv:
    results.to_csv(Path(__file__).parents[2] / "docs/results/ecg_rqa.csv", float_format="%.3f")

scores = results[["F1 of S", "F1 of V"]].mean(axis=1).unstack(sort=False)
ax = scores.plot.bar(rot=0, color=["#E69F00", "#0072B2"], ylim=(0, 1.2))
ax.set(xlabel="", ylabel="Mean F1 of the two ectopic classes", yticks=np.linspace(0, 1, 6))
ax.legend(ncols=2, loc="upper center")
plt.show()
