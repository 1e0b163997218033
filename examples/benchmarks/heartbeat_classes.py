"""Classes of heartbeats on new patients: the standard split of the MIT-BIH Arrhythmia Database.

Usage: python examples/benchmarks/heartbeat_classes.py FOLDER_OF_WFDB_RECORDS [--save]
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from _harness import report
from sklearn.metrics import precision_recall_fscore_support

from sklchaos import ChaosClassifier, read_recording
from sklchaos.datasets import load_mitbih
from sklchaos.preprocessing import cut_beats

TOLERANCE = 0.15  # seconds between a detected peak and its annotation


def from_raw_ecg(model, header, annotated):
    """Count each class's hits, true beats and answers, with the peaks detected and not given."""
    beats = cut_beats(read_recording(header, channels="MLII"))
    found = pd.DataFrame({"onset": beats.times, "answer": model.predict(list(beats))})
    pairs = pd.merge_asof(annotated, found, on="onset", tolerance=TOLERANCE, direction="nearest")
    hits = pairs.loc[pairs["y"] == pairs["answer"], "y"]
    return [
        np.bincount(c, minlength=len(model.classes_)) for c in (hits, pairs["y"], found["answer"])
    ]


folder = Path(sys.argv[1])
data = load_mitbih(path=folder, classes="aami")
train, test = data.split
ChaosClassifier().fit(data.recordings[train[::500]], np.arange(len(train[::500])) % 2)  # compiles
start = time.process_time()
model = ChaosClassifier().fit(data.recordings[train], data.y[train])
predicted = model.predict(data.recordings[test])
print(f"Fit and test: {time.process_time() - start:.0f} s")
scores = precision_recall_fscore_support(data.y[test], predicted, zero_division=0)

records = data.origins.assign(y=data.y).iloc[test].groupby("file")
counts = [from_raw_ecg(model, folder / f"{Path(name).stem}.hea", beats) for name, beats in records]
hits, true, answers = np.sum(counts, axis=0)
columns = zip(data.target_names, *scores, 2 * hits / (true + answers), strict=True)
rows = [
    {
        "class": name,
        "test beats": f"{count:,}",
        "sensitivity": f"{recall:.1%}",
        "precision": f"{precision:.1%}",
        "F1": f"{f1:.3f}",
        "F1 from the raw ECG": f"{raw:.3f}",
    }
    for name, precision, recall, f1, count, raw in columns
]
report("heartbeat_classes", rows, blind=False)
