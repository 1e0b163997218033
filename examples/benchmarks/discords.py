"""find_anomalies on the UCR anomaly archive, and on stationary series.

Usage: python examples/benchmarks/discords.py DATA [--save]
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from _harness import report
from _stationary import STATIONARY
from threadpoolctl import threadpool_limits

from sklchaos import find_anomalies

SLACK = 100  # samples, as the archive's authors allow
N_STATIONARY = 20


def archive(folder):
    series, truth = np.load(folder / "series.npz"), pd.read_csv(folder / "truth.csv")
    hits, flags, start = [], [], time.process_time()
    for row in truth.itertuples():
        best = find_anomalies(series[row.key], slice(0, row.train_end)).table.iloc[0]
        middle = (best["start"] + best["end"]) / 2
        hits.append(row.anomaly_start - SLACK <= middle <= row.anomaly_end + SLACK)
        flags.append(hits[-1] and best["anomaly"])
    yield {
        "method": "find_anomalies",
        "hits": f"{np.mean(hits):.2f}",
        "hit and flagged": f"{np.mean(flags):.2f}",
        "seconds a series": f"{(time.process_time() - start) / len(truth):.2f}",
    }
    yield {
        "method": "Matrix profile, as published",
        "hits": f"{truth['hit_discord_ACF'].mean():.2f}",
    }


def false_alarms():
    random = np.random.default_rng(2026)
    for name, make in STATIONARY.items():
        series = [make(random, 5000) for _ in range(N_STATIONARY)]
        flagged = [find_anomalies(x).table["anomaly"].any() for x in series]
        yield {"series": name, "given an anomaly": f"{np.mean(flagged):.0%}"}


with threadpool_limits(1):
    find_anomalies(np.random.default_rng(0).normal(size=100))  # compiles
    report("discords_false_alarms", list(false_alarms()))
    report("discords", list(archive(Path(sys.argv[1]) / "ucr_anomaly")))
