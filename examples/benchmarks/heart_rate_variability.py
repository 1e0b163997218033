"""Cleaning and RMSSD against cardiologists' labels, and heart failure with and without cleaning.

Usage: python examples/benchmarks/heart_rate_variability.py DATA [--save]
"""

import sys
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from _harness import report
from _mitdb import records
from _recorded_tasks import heart_failure
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer

from sklchaos import ChaosClassifier, HRVFeatures, find_cycles
from sklchaos.preprocessing import IntervalCleaner

NORMAL_SYMBOLS = list("NLR")
RUNS_EACH = 6


def cleaning(data):
    flagged, normal = [], []
    for _, beats in records(data, sinus_only=True):
        X = [np.diff(beats["sample"])]
        faults = IntervalCleaner().fit(X).faults(X)
        flagged.append(np.isin(np.arange(len(X[0])), faults["position"]))
        is_normal = np.isin(beats["label"], NORMAL_SYMBOLS)
        normal.append(is_normal[:-1] & is_normal[1:])
    flagged, normal = np.concatenate(flagged), np.concatenate(normal)
    for name, rows in ("Between two normal beats", normal), ("All others", ~normal):
        yield {
            "intervals": name,
            "number": f"{rows.sum():,}",
            "changed": f"{flagged[rows].mean():.1%}",
        }


def sources(data):
    """RMSSD of whole records, against that of the intervals between the labelled normal beats."""
    ratios = defaultdict(list)
    for ecg, beats in records(data, sinus_only=True):
        times, is_normal = beats["onset"].to_numpy(), np.isin(beats["label"], NORMAL_SYMBOLS)
        true = np.where(is_normal[1:] & is_normal[:-1], np.diff(times), np.nan)
        true = 1000 * np.sqrt(np.nanmean(np.diff(true) ** 2))
        for name, x in [
            ("The times of the beats", np.diff(times)),
            ("The ECG", ecg),
            ("Its cycles, without the labelled ones", find_cycles(ecg).without(times[~is_normal])),
        ]:
            ratios[name].append(HRVFeatures(measures="time").fit_transform([x])[0, 2] / true)
    for name, ratio in ratios.items():
        errors = np.abs(np.subtract(ratio, 1))
        yield {
            "HRVFeatures is given": name,
            "within 10%": np.sum(errors <= 0.1),
            "off by 10 to 25%": np.sum((errors > 0.1) & (errors <= 0.25)),
            "off by more": np.sum(errors > 0.25),
            "NaN": np.isnan(errors).sum(),
        }


def classification(data):
    _, X, y, splits, _ = heart_failure(data / "rr_intervals" / "nsr_vs_chf.npz")
    logistic = make_pipeline(
        SimpleImputer(add_indicator=True),
        QuantileTransformer(n_quantiles=50),
        LogisticRegression(C=3),
    )
    # Neither step learns anything, so each can be applied once.
    methods = {
        "HRVFeatures, logistic": (HRVFeatures().fit_transform(X), logistic),
        "HRVFeatures(clean=False), logistic": (HRVFeatures(clean=False).fit_transform(X), logistic),
        "IntervalCleaner, ChaosClassifier": (IntervalCleaner().fit_transform(X), ChaosClassifier()),
        "ChaosClassifier": (X, ChaosClassifier()),
    }
    is_second = y == np.unique(y)[1]
    for name, (rows, model) in methods.items():
        chance = cross_val_predict(model, rows, y, cv=splits, method="predict_proba")[:, 1]
        by_patient = (chance.reshape(-1, RUNS_EACH).mean(axis=1) > 0.5) == is_second[::RUNS_EACH]
        yield {
            "method": name,
            "accuracy by run": f"{np.mean((chance > 0.5) == is_second):.3f}",
            "by patient, six runs voting": f"{by_patient.mean():.3f}",
        }


warnings.simplefilter("ignore", UserWarning)  # some patients have many ectopic beats
data = Path(sys.argv[1])
report("interval_cleaning", list(cleaning(data)), blind=False)
report("hrv_sources", list(sources(data)), blind=False)
report("heart_failure", list(classification(data)), blind=False)
