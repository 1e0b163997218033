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
from sklchaos.datasets import catalogue, simulate

SLACK = 100  # samples, as the archive's authors allow
N_STATIONARY = 30
TUNED_ON = {"lorenz", "rossler", "chua", "halvorsen", "mackey_glass", "ueda", "thomas", "chen"}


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
    kinds = {
        name: [make(random, 5000) for _ in range(N_STATIONARY)] for name, make in STATIONARY.items()
    }
    flows = [n for n, system in catalogue().items() if system.kind != "map" and n not in TUNED_ON]
    for name, noise in ("Other flows, 2% noise", 0.02), ("Other flows, no noise", 0.0):
        kinds[name] = [simulate(flow, 5000, noise=noise, random_state=random)[0] for flow in flows]
    for name, series in kinds.items():
        flagged = [find_anomalies(x).table["anomaly"].any() for x in series]
        yield {
            "series": name,
            "number": len(series),
            "given an anomaly": f"{np.mean(flagged):.0%}",
            "Blind": "no" if name in STATIONARY else "yes",
        }


with threadpool_limits(1):
    find_anomalies(np.random.default_rng(0).normal(size=100))  # compiles
    report("discords_false_alarms", list(false_alarms()))
    report("discords", list(archive(Path(sys.argv[1]) / "ucr_anomaly")), blind=False)
