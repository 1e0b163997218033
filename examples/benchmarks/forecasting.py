"""ChaosForecaster and fill_gaps beside other methods.

Usage: python forecasting.py DATA {forecasts,flows,rivals,gaps,speed} [--save]

DATA holds attractors/trajectories.npz, with one (variables, time) array for each system, and
lab_chaos/santafe_laser_A.txt. Every second system guided the design, and the others are unseen.
"""

import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from _harness import best_time, report
from _rival_forecasters import HORIZON, parroting, reservoir, s_map
from scipy.interpolate import CubicSpline
from scipy.stats import gmean

from sklchaos import ChaosForecaster, fill_gaps
from sklchaos.datasets import add_noise, simulate
from sklchaos.forecasting._gaps import interpolate_linearly

TRAINING, STARTS, TOLERANCE = 2000, np.linspace(2000, 3400, 5).astype(int), 0.4
NOISES = {"none": 0.0, "2%": 0.02}
GAPS = np.arange(200, 1900, 200)[:, None] + np.arange(30)

data = Path(sys.argv[1])
attractors = [x[0] for x in np.load(data / "attractors" / "trajectories.npz").values()]
laser = np.loadtxt(data / "lab_chaos" / "santafe_laser_A.txt")
SETS = {
    "33 systems": attractors[1::2],
    "Santa Fe laser": [laser[start : start + 4000] for start in (0, 3000, 6000)],
}


def observed(series, noise):
    """Each series in its standard deviations, and the same with noise."""
    for seed, x in enumerate(series):
        x = (x - x[:TRAINING].mean()) / x.std()
        yield x, add_noise(x, noise, random_state=seed)


def valid_time(steps, x):
    """One more than the steps before the first error of 0.4, as a geometric mean over starts."""
    times, valid = np.ones(len(STARTS)), np.ones(len(STARTS), bool)
    for lead, forecast in zip(range(HORIZON), steps, strict=False):
        valid &= np.abs(forecast - x[STARTS + lead]) <= TOLERANCE
        times += valid
        if not valid.any():
            break
    return gmean(times)


def mean_valid_time(method, pairs):
    return gmean([valid_time(method(y[:TRAINING], y, STARTS), x) for x, y in pairs])


def cases(names):
    for name in names:
        for label, noise in NOISES.items():
            if not (noise and "laser" in name):
                yield {"Series": name, "Added noise": label}, list(observed(SETS[name], noise))


def forecasts():
    for row, pairs in cases(SETS):
        times, inside = [], []
        for x, y in pairs:
            forecaster = ChaosForecaster().fit(y[:TRAINING])
            bounds = [forecaster.predict_interval(HORIZON, y[:start]) for start in STARTS]
            lower, upper = np.swapaxes(bounds, 0, 1)
            truth = y[STARTS[:, None] + np.arange(HORIZON)]
            paths = [forecaster.predict(HORIZON, y[:start]) for start in STARTS]
            times.append(valid_time(np.transpose(paths), x))
            inside.append(((lower <= truth) & (truth <= upper)).mean(axis=0))
        parrot = max(mean_valid_time(partial(parroting, length=n), pairs) for n in (3, 10, 30))
        coverage = np.mean(inside, axis=0)
        yield row | {
            "ChaosForecaster": f"{gmean(times):.0f}",
            "Parroting": f"{parrot:.0f}",
            "Ratio": f"{gmean(times) / parrot:.2f}",
            **{f"Covered, to lead {n}": f"{coverage[:n].mean():.0%}" for n in (10, 100, HORIZON)},
        }


def flows():
    for name, dt, exponent in [
        ("lorenz", 0.02, 0.906),
        ("lorenz", 0.05, 0.906),
        ("rossler", 0.2, 0.0714),
    ]:
        x, leads = simulate(name, 7000, dt=dt), round(35 / exponent / dt)
        forecaster, spread = ChaosForecaster().fit(x[:, :TRAINING]), np.linalg.norm(x.std(axis=1))
        errors = [forecaster.predict(leads, x[:, :s]) - x[:, s : s + leads] for s in STARTS]
        steps = np.cumprod(np.linalg.norm(errors, axis=1) <= TOLERANCE * spread, axis=1).sum(axis=1)
        yield {"System": name, "dt": dt, "Lyapunov times": f"{steps.mean() * dt * exponent:.0f}"}


def rivals():
    for row, pairs in cases(SETS):
        methods = {"reservoirpy": reservoir, "pyEDM S-map": s_map}
        yield row | {name: f"{mean_valid_time(each, pairs):.0f}" for name, each in methods.items()}


def gaps():
    for row, pairs in cases(SETS):
        errors, refused = [], 0
        for x, y in pairs:
            broken, times = y[:TRAINING].copy(), np.arange(TRAINING)
            broken[GAPS] = np.nan
            known = ~np.isnan(broken)
            try:
                ours = fill_gaps(broken)
            except ValueError:
                ours, refused = fill_gaps(broken, max_gap=30), refused + 1
            spline = CubicSpline(times[known], broken[known])(times)
            fills = np.array([ours, interpolate_linearly(broken), spline])
            errors.append(np.sqrt(np.mean((fills[:, GAPS] - x[GAPS]) ** 2, axis=2)))
        medians = np.median(np.hstack(errors), axis=1)
        names = ("fill_gaps", "Autoregression", "Cubic spline")
        yield (
            row
            | {n: f"{m:.2g}" for n, m in zip(names, medians, strict=True)}
            | {"Refused": refused}
        )


def speed():
    for name in ("henon", "lorenz", "rossler"):
        x, row = simulate(name, 100_000)[0], {"System": name}
        row["2,000"] = f"{best_time(partial(ChaosForecaster().fit, x[:2000])):.2f}"
        for length in (10_000, 100_000):
            began = time.perf_counter()
            ChaosForecaster().fit(x[:length])
            row[f"{length:,}"] = f"{time.perf_counter() - began:.2f}"
        yield row


warnings.filterwarnings("ignore", "history ends unlike")
table = {each.__name__: each for each in (forecasts, flows, rivals, gaps, speed)}[sys.argv[2]]
rows = list(table())
if table is not speed:
    rows = [row | {"Blind": "yes" if row.get("Series") == "33 systems" else "no"} for row in rows]
report(f"forecasting_{table.__name__}", rows)
