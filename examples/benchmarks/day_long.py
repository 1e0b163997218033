"""Time, memory and the wait after Ctrl-C of each tool for whole recordings, on a day at 250 Hz.

python examples/benchmarks/day_long.py [--save]
"""

import tempfile
from pathlib import Path

import numpy as np
from _harness import in_new_process, report, wait_after_ctrl_c

from sklchaos.datasets import add_noise, simulate

RATE, DAY = 250, 250 * 24 * 3600
SETUP = """
import warnings, numpy as np
from sklchaos import *
from sklchaos.preprocessing import reduce_noise
warnings.simplefilter("ignore")
day = np.load({path!r})
rows, y = day[:100_000].reshape(40, 1, -1), np.arange(40) % 2
{prepare}
call = lambda x: {call}
call(day[:30_000])
"""
# What comes before the call, and the call on the recording x.
CALLS = {
    "ChaosClassifier.predict": ("model = ChaosClassifier().fit(rows, y)", "model.predict([x])"),
    "ChaosRegressor.predict": ("model = ChaosRegressor().fit(rows, y)", "model.predict([x])"),
    "classify_along": (
        "model = ChaosClassifier().fit(rows, y)",
        f"classify_along(model, x, 10, dt=1 / {RATE})",
    ),
    "ChaosAnomalyDetector, fit and score": (
        "",
        "ChaosAnomalyDetector().fit([x]).score_samples([x])",
    ),
    "find_changes": ("", "find_changes(x)"),
    "diagnose": ("", "diagnose(x)"),
    "ChaosForecaster, fit and predict": ("", "ChaosForecaster().fit(x).predict(1000)"),
    "fill_gaps, with 24 gaps": (
        "day[np.arange(10_000, len(day), len(day) // 24)[:, None] + np.arange(20)] = np.nan",
        "fill_gaps(x)",
    ),
    "find_anomalies, on one hour": ("", f"find_anomalies(x[: 3600 * {RATE}])"),
    "reduce_noise, on one hour": ("", f"reduce_noise(x[: 3600 * {RATE}])"),
}


def measured(path, name):
    prepare, call = CALLS[name]
    setup = SETUP.format(path=str(path), prepare=prepare, call=call)
    cost = in_new_process(setup, "call(day)")
    wait = wait_after_ctrl_c(setup, "call(day)", after=min(cost.seconds / 3, 1))
    return {
        "Call": name,
        "Time (s)": f"{cost.seconds:.1f}",
        "Memory above the input (MB)": f"{cost.megabytes:z.0f}",
        "Wait after Ctrl-C (s)": f"{wait:.1f}",
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "day.npy"
        np.save(path, add_noise(simulate("lorenz", DAY, dt=0.02)[0], 0.05, random_state=0))
        report("day_long", [measured(path, name) for name in CALLS])
