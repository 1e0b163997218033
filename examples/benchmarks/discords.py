"""find_anomalies on the UCR anomaly archive, on planted faults and on stationary series.

Usage: python examples/benchmarks/discords.py DATA [--save]
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from _harness import report
from _stationary import STATIONARY
from scipy.io import loadmat
from threadpoolctl import threadpool_limits

from sklchaos import find_anomalies
from sklchaos.datasets import catalogue, simulate

SLACK = 100  # samples, as the archive's authors allow
N_STATIONARY, N_PLANTED = 30, 18
WELL_KNOWN = {"lorenz", "rossler", "chua", "halvorsen", "mackey_glass", "ueda", "thomas", "chen"}


def archive(folder):
    series, truth = np.load(folder / "series.npz"), pd.read_csv(folder / "truth.csv")
    hits, flags, others, start = [], [], [], time.process_time()
    for row in truth.itertuples():
        table = find_anomalies(series[row.key], slice(0, row.train_end)).table
        best = table.iloc[0]
        middle = (best["start"] + best["end"]) / 2
        hits.append(row.anomaly_start - SLACK <= middle <= row.anomaly_end + SLACK)
        flags.append(hits[-1] and best["anomaly"])
        others.append(table["anomaly"].sum() > flags[-1])
    yield {
        "method": "find_anomalies",
        "hits": f"{np.mean(hits):.2f}",
        "hit and flagged": f"{np.mean(flags):.2f}",
        "other rows flagged": f"{np.mean(others):.2f}",
        "seconds a series": f"{(time.process_time() - start) / len(truth):.2f}",
    }
    yield {
        "method": "Matrix profile, as published",
        "hits": f"{truth['hit_discord_ACF'].mean():.2f}",
    }


def planted(folder):
    """Each fault begins at sample 3,000 of 5,000."""
    random = np.random.default_rng(2027)
    pulses = [loadmat(path)["sig"][1] for path in sorted(folder.glob("DATA*.mat"))]
    pulses = [x[start:][:5000] for x in pulses for start in (0, 10_000, 20_000)]
    noises = random.normal(size=(N_PLANTED, 5000))

    def still(x):
        return np.median(x) + 0.05 * x.std() * random.normal(size=len(x))

    for name, series, length, spoil in [
        ("Noise, raised by 0.7 of its size", noises, 300, lambda x: x + 0.7),
        ("Noise, 1.5 times as large", noises, 300, lambda x: 1.5 * x),
        (
            "Noise, with a tone of half its power",
            noises,
            300,
            lambda x: x + np.sin(np.arange(len(x))),
        ),
        ("A runner's pulse wave, with a pause", pulses, 375, still),
    ]:
        found = []
        for x in np.array(series, float):
            x[3000 : 3000 + length] = spoil(x[3000 : 3000 + length])
            rows = find_anomalies(x).table.query("anomaly")
            found.append(((rows["start"] < 3000 + length) & (rows["end"] > 3000)).any())
        yield {
            "fault": name,
            "samples": length,
            "series": len(found),
            "flagged": f"{np.mean(found):.0%}",
        }


def false_alarms(path):
    random = np.random.default_rng(2026)
    kinds = {
        name: [make(random, 5000) for _ in range(N_STATIONARY)] for name, make in STATIONARY.items()
    }
    flows = [n for n, system in catalogue().items() if system.kind != "map" and n not in WELL_KNOWN]
    for name, noise in ("Other flows, 2% noise", 0.02), ("Other flows, no noise", 0.0):
        kinds[name] = [simulate(flow, 5000, noise=noise, random_state=random)[0] for flow in flows]
    kinds["Flows of dysts, no noise"] = [x[0] for x in np.load(path).values()]
    for name, series in kinds.items():
        flagged = [find_anomalies(x).table["anomaly"].any() for x in series]
        yield {
            "series": name,
            "number": len(series),
            "given an anomaly": f"{np.mean(flagged):.0%}",
        }


with threadpool_limits(1):
    find_anomalies(np.random.default_rng(0).normal(size=100))  # compiles
    data = Path(sys.argv[1])
    rows = list(false_alarms(data / "attractors" / "trajectories.npz"))
    report("discords_false_alarms", rows, blind=False)
    report("discords_planted", list(planted(data / "ppg_troika")), blind=False)
    report("discords", list(archive(data / "ucr_anomaly")), blind=False)
