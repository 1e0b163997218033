"""Tell atrial fibrillation from normal rhythm with RQA, in five folds split by patient.

    python examples/benchmarks/rqa_heartbeats.py DATA [--save]

``DATA/rr_intervals/afdb.npz`` holds the beat intervals of the MIT-BIH Atrial Fibrillation Database.
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from _harness import report
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from sklchaos import RQAFeatures, Segmenter

BEATS = 512


def runs_of_one_rhythm(path):
    data = np.load(path)
    seconds, rhythm = data["rr"] / data["fs"], data["rhythm_names"][data["rhythm"]]
    for patient, (first, stop) in enumerate(pairwise(data["offsets"])):
        for start in range(first, stop - BEATS + 1, BEATS):
            rhythms = set(rhythm[start : start + BEATS])
            if rhythms in ({"N"}, {"AFIB"}):
                yield seconds[start : start + BEATS], rhythms.pop(), patient


rows = runs_of_one_rhythm(Path(sys.argv[1]) / "rr_intervals" / "afdb.npz")
X, y, patients = map(np.array, zip(*rows, strict=True))
results = []
for features in (RQAFeatures(), RQAFeatures(3, 1)):
    model = make_pipeline(Segmenter(256), features, RandomForestClassifier(random_state=0))
    predicted = cross_val_predict(model, X, y, cv=PredefinedSplit(patients % 5))
    results.append(
        {
            "Features": repr(features),
            "Runs": len(y),
            "Accuracy": f"{accuracy_score(y, predicted):.3f}",
            "Balanced accuracy": f"{balanced_accuracy_score(y, predicted):.3f}",
        }
    )
report("rqa_heartbeats", results, blind=False)
