"""ChaosAnomalyDetector on seizures, and its false alarms on new normal data.

Usage: python examples/benchmarks/anomalies.py DATA [--save]
"""

import sys
from pathlib import Path

import numpy as np
from _harness import report
from _recorded_tasks import atrial_fibrillation, bonn_eeg
from scipy.signal import welch
from sklearn.covariance import EllipticEnvelope
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklchaos import ChaosAnomalyDetector, ChaosFeatures

BANDS = [0.5, 4, 8, 13, 30, 60]  # Hz
BONN_RATE = 173.61


def band_powers(X):
    f, density = welch(X, BONN_RATE, nperseg=512)
    return np.log(np.add.reduceat(density, np.searchsorted(f, BANDS), axis=1)[:, :-1])


def evaluate(task, method, model, normal, abnormal, splits):
    """Train on some normal rows; test on the other normal rows and on all abnormal ones."""
    results = []
    for train, test in splits:
        model.fit(normal[train])
        usual, unusual = (model.decision_function(X) for X in (normal[test], abnormal))
        truth = np.r_[np.zeros(len(usual)), np.ones(len(unusual))]
        auc = roc_auc_score(truth, -np.r_[usual, unusual])
        results.append((auc, np.mean(usual < 0), np.mean(unusual < 0)))
    auc, false, found = np.mean(results, axis=0)
    cells = {"AUC": f"{auc:.3f}", "false alarms": f"{false:.1%}", "found": f"{found:.1%}"}
    return {"task": task, "method": method, **cells}


def rows(data):
    _, X, y, _, _ = bonn_eeg(data / "bonn_eeg" / "bonn.npz")
    methods = {
        "ChaosAnomalyDetector": ChaosAnomalyDetector(),
        "ChaosFeatures, isolation forest": make_pipeline(
            ChaosFeatures(), IsolationForest(contamination=0.05, random_state=0)
        ),
        "Band powers, robust Gaussian": make_pipeline(
            FunctionTransformer(band_powers), EllipticEnvelope(contamination=0.05, random_state=0)
        ),
    }
    for task, healthy, odd in ("Seizures", ["N", "F"], "S"), ("Eyes closed", ["Z"], "O"):
        normal = X[np.isin(y, healthy)]
        splits = list(KFold(4, shuffle=True, random_state=1).split(normal))
        for name, model in methods.items():
            yield evaluate(task, name, model, normal, X[y == odd], splits)

    _, X, y, folds, _ = atrial_fibrillation(data / "rr_intervals" / "afdb.npz")
    splits = [[part[y[part] == "N"] for part in fold] for fold in folds]
    yield evaluate(
        "Fibrillation", "ChaosAnomalyDetector", ChaosAnomalyDetector(), X, X[y != "N"], splits
    )


report("anomalies", list(rows(Path(sys.argv[1]))), blind=False)
