"""Write the made-up gait study of the README and the tutorial: ``study/`` and ``new.csv``.

Twenty people walk twice with a sensor on the trunk. The patients' strides vary more in time and in
size. Everyone has a pace and a gait of their own, and slows down with age.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

RATE, SECONDS = 50, 20
UNSTEADINESS = {"control": 0.05, "patient": 0.12}

rng = np.random.default_rng(0)
time = np.arange(RATE * SECONDS) / RATE


def wander():
    """Random pushes of unit size that fade within half a second."""
    return lfilter([0.28], [1, -0.96], rng.normal(size=len(time)))


def write_walk(path, pace, second_harmonic, unsteadiness):
    phase = 2 * np.pi * pace * np.cumsum(1 + unsteadiness * wander()) / RATE
    size = 1 + unsteadiness * wander()
    forward = size * (np.sin(phase) + second_harmonic * np.sin(2 * phase + 1))
    sideways = 0.5 * size * np.sin(phase / 2)
    table = pd.DataFrame({"forward (m/s²)": forward, "sideways (m/s²)": sideways})
    table += rng.normal(0, 0.03, table.shape)
    table.insert(0, "time (s)", time)
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, index=False, float_format="%.3f")


for path in Path("study"), Path("new.csv"):
    if path.exists():
        raise SystemExit(f"{path} exists already. Run this in another folder.")

ages = {f"sub-{number:02}": rng.integers(50, 80) for number in range(1, 21)}
for (subject, age), label in zip(ages.items(), np.repeat(list(UNSTEADINESS), 10), strict=True):
    pace, second_harmonic = rng.normal(2.4 - age / 100, 0.05), rng.uniform(0.3, 0.6)
    unsteadiness = UNSTEADINESS[label] * rng.uniform(0.8, 1.2)
    for name in "walk1.csv", "walk2.csv":
        write_walk(Path("study", label, subject, name), pace, second_harmonic, unsteadiness)
pd.Series(ages, name="age").rename_axis("subject").to_csv("study/participants.csv")
write_walk(Path("new.csv"), 1.75, 0.45, UNSTEADINESS["patient"])
print("Wrote study/ and new.csv")
