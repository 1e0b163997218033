"""ChaosForecaster on recorded series, beside the simple forecasts that are hard to beat.

Usage: python forecasting_recorded.py DATA [--save]

DATA holds the folders natural, lab_chaos, causal and others that are named below. The series of
``unseen`` played no part in the design.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from _harness import report
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import gmean, sem
from sktime import datasets
from statsmodels.tsa.ar_model import AutoReg, ar_select_order

from sklchaos import ChaosForecaster

N_ORIGINS, FIRST_SHARE, LONGEST = 12, 0.6, 3000
# Each fit also gives intervals from up to this many starts before the next origin.
STARTS_PER_FIT = 8


def design(data):
    """Yield each series' name, its samples, its season and the horizon."""
    natural, causal = data / "natural", data / "causal"
    yield "Sunspots, monthly", np.loadtxt(natural / "sunspots_monthly.txt"), 132, 24
    yield "Tide", np.loadtxt(natural / "tide_halifax_2003.txt"), 25, 24
    yield "Variable star", np.loadtxt(natural / "variable_star.txt"), 29, 24
    yield "Laser", np.loadtxt(data / "lab_chaos/santafe_laser_A.txt")[:1500], 8, 24
    yield "Chua circuit", np.loadtxt(data / "lab_chaos/chua_circuit.txt")[:1500], 3, 12
    yield "Danube at Passau", discharge(data)[:3000, 0], 365, 14
    sleep = np.loadtxt(causal / "santafe_B.txt", comments="%")[2350:3550]
    yield "Heart rate in sleep", sleep[:, 0], 1, 12
    yield "Breathing in sleep", sleep[:, 1], 5, 12
    yield "Blood oxygen", np.loadtxt(causal / "santafe_B.txt", comments="%")[9000:10200, 2], 1, 12
    yield "Paramecium", pd.read_csv(causal / "paramecium_didinium.csv")["paramecium"], 10, 5
    yield "Thrips", pd.read_csv(causal / "thrips_block.csv")["Thrips_imaginis"], 12, 6
    yield "Sardines", pd.read_csv(causal / "sardine_anchovy_sst.csv")["sardine"], 1, 5
    yield "Airline passengers", datasets.load_airline(), 12, 12
    yield "Lynx", datasets.load_lynx(), 10, 10


def unseen(data):
    causal = data / "causal"
    yield "Didinium", pd.read_csv(causal / "paramecium_didinium.csv")["didinium"], 10, 5
    fish = pd.read_csv(causal / "sardine_anchovy_sst.csv")
    yield "Anchovies", fish["anchovy"], 1, 5
    yield "Sea temperature", fish["np_sst"], 1, 5
    weather = pd.read_csv(causal / "thrips_block.csv")
    yield "Air temperature", weather["maxT_degC"], 12, 6
    yield "Rain", weather["Rain_mm"], 12, 6
    yield "A tributary, daily", discharge(data)[9000:12000, 20], 365, 14
    yield "Danube, monthly", discharge(data)[: 600 * 30, 3].reshape(-1, 30).mean(axis=1), 12, 12
    yield "EEG", np.load(data / "bonn_eeg/bonn.npz")["X"][7, :1500], 16, 12
    yield "Beat intervals", np.load(data / "rr_intervals/nsr_vs_chf.npz")["rr"][5000:6000], 1, 12
    yield "Strides", np.loadtxt(data / "gaitndd/control2.ts")[:, 1], 1, 10
    yield "Shampoo sales", datasets.load_shampoo_sales(), 12, 3


def discharge(data):
    arrays = np.load(data / "causal/danube.npz")
    table = max(arrays.values(), key=np.size)
    return table if len(table) > len(table.T) else table.T


def autoregression(x, horizon):
    lags = ar_select_order(x, min(40, len(x) // 5), ic="aic").ar_lags
    return AutoReg(x, lags or 0).fit().forecast(horizon)


def simplex(x, horizon):
    """Sugihara and May's, with the dimension that is best one step ahead."""

    def project(dimension, lead, last_only):
        states = sliding_window_view(x, dimension)
        queries = np.arange(len(states))[-1:] if last_only else np.arange(len(states) - 1)[-300:]
        distances = np.linalg.norm(states[queries, None] - states[:-lead], axis=2)
        distances[queries[:, None] == np.arange(len(states) - lead)] = np.inf
        nearest = np.argsort(distances)[:, : dimension + 1]
        near = np.take_along_axis(distances, nearest, 1)
        weights = np.exp(-near / np.maximum(near[:, :1], 1e-9)) + 1e-6
        return np.average(x[nearest + dimension - 1 + lead], 1, weights)

    def error(dimension):
        forecasts = project(dimension, 1, False)
        return np.mean((forecasts - x[-len(forecasts) :]) ** 2)

    best = min((d for d in (1, 2, 3, 4, 6, 8) if 4 * d < len(x)), key=error)
    return np.concatenate([project(best, lead, True) for lead in range(1, horizon + 1)])


def compare(name, series, season, horizon):
    x = np.asarray(series, np.float64)
    origins = np.linspace(FIRST_SHARE * len(x), len(x) - horizon, N_ORIGINS).astype(int)
    errors, covered = {}, []
    for origin in np.unique(origins):
        past, truth = x[:origin][-LONGEST:], x[origin : origin + horizon]
        forecaster = ChaosForecaster().fit(past)
        forecasts = {
            "ours": forecaster.predict(horizon),
            "naive": past[-1],
            "seasonal naive": np.resize(past[-season:], horizon),
            "autoregression": autoregression(past, horizon),
            "simplex": simplex(past, horizon),
        }
        for method, forecast in forecasts.items():
            errors.setdefault(method, []).append(np.mean((forecast - truth) ** 2))
        stop = min(origin + origins[1] - origins[0], len(x) - horizon + 1)
        starts = np.unique(np.linspace(origin, stop, STARTS_PER_FIT, endpoint=False).astype(int))
        histories = [x[:start][-LONGEST:] if start > origin else None for start in starts]
        limits = [forecaster.predict_interval(horizon, history) for history in histories]
        (lower, upper), truths = np.swapaxes(limits, 0, 1), x[starts[:, None] + np.arange(horizon)]
        covered.append(((lower <= truths) & (truths <= upper)).mean(axis=1))
    ours, *others = ((np.sqrt(np.mean(squares)), method) for method, squares in errors.items())
    least, best = min(others)
    row = {"Series": name, "Samples": len(x), "Horizon": horizon, "Best other": best}
    shares = np.concatenate(covered)
    # Neighbouring forecasts miss together, so the scatter is taken among six runs of them.
    scatter = sem([part.mean() for part in np.array_split(shares, 6)])
    return row | {
        "Error, as a share of its": ours[0] / least,
        "Covered": shares.mean(),
        "Its standard error": f"{scatter:.0%}",
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    shown, error = [], "Error, as a share of its"
    for cases, blind in [(unseen, "yes"), (design, "no")]:
        rows = [compare(*case) for case in cases(Path(sys.argv[1]))]
        means = gmean([row[error] for row in rows]), np.mean([row["Covered"] for row in rows])
        rows.append(
            {"Series": "Mean", "Samples": "", "Horizon": "", error: means[0], "Covered": means[1]}
        )
        shown += [
            r | {error: f"{r[error]:.2f}", "Covered": f"{r['Covered']:.0%}", "Blind": blind}
            for r in rows
        ]
    report("forecasting_recorded", shown)
