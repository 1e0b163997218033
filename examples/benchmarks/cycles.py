"""find_cycles on runners' pulses, a walk, and hearts of any rate, and its speed on a day of pulses.

Usage: python examples/benchmarks/cycles.py DATA [--speed] [--save]
"""

import sys
from pathlib import Path

import numpy as np
from _harness import best_times, in_new_process, report
from _mitdb import records
from scipy.io import loadmat
from wfdb.processing import compare_annotations

from sklchaos import find_cycles

PULSE_RATE, WINDOW, HOP, REST_WINDOWS = 125, 8, 2, 12
FIVE_MINUTES = 5 * 60 * 360
DAY = """
import numpy as np
rng = np.random.default_rng(0)
beats = np.cumsum(rng.normal(0.8, 0.03, 110_000))
phase = np.interp(np.arange(86_400 * 128) / 128, beats, np.arange(len(beats))) % 1
x = np.exp(-(((phase - 0.2) / 0.11) ** 2)) + 0.4 * np.exp(-(((phase - 0.5) / 0.16) ** 2))
x += rng.normal(0, 0.02, len(x))
from sklchaos import find_cycles
import neurokit2
ours = lambda x: find_cycles(x, 1 / 128)
theirs = lambda x: neurokit2.ppg_findpeaks(neurokit2.ppg_clean(x, 128), 128)
ours(x[:9000]), theirs(x[:9000])
"""


def windows(times, usable, reference):
    """For each window: the error of its rate, and whether all of its pulses are usable."""
    for number, rate in enumerate(reference):
        inside = (times >= HOP * number) & (times < HOP * number + WINDOW)
        if inside.sum() < 2:
            yield np.nan, False, number < REST_WINDOWS
        else:
            error = abs(60 / np.diff(times[inside]).mean() - rate)
            yield error, usable[inside].all(), number < REST_WINDOWS


def pulses(folder):
    import neurokit2

    def ours(x):
        cycles = find_cycles(x, 1 / PULSE_RATE, kind="ppg")
        return cycles.times, cycles.usable

    def theirs(x):
        peaks = neurokit2.ppg_findpeaks(neurokit2.ppg_clean(x, PULSE_RATE), PULSE_RATE)["PPG_Peaks"]
        return peaks / PULSE_RATE, np.ones(len(peaks), bool)

    runs = [
        (loadmat(path)["sig"], loadmat(str(path).replace("DATA_", "REF_"))["BPM0"].ravel())
        for path in sorted(folder.glob("DATA_*.mat"))
    ]
    for name, find, sensors in [
        ("find_cycles, both sensors", ours, (1, 2)),
        ("find_cycles, first sensor", ours, (1,)),
        ("find_cycles, second sensor", ours, (2,)),
        ("NeuroKit2, both sensors", theirs, (1, 2)),
    ]:
        rows = [r for x, bpm in runs for s in sensors for r in windows(*find(1.0 * x[s]), bpm)]
        errors, usable, at_rest = map(np.array, zip(*rows, strict=True))
        yield {
            "detector": name,
            "usable windows": f"{usable.mean():.0%}",
            "of those, within 3 a minute": f"{np.mean(errors[usable] <= 3):.1%}",
            "mean error of all windows at rest": f"{np.nanmean(errors[at_rest]):.1f}",
        }


def strides(path):
    walk = loadmat(path, squeeze_me=True)
    for name, signal, side in [
        ("left foot", "Lfoot", "lhs"),
        ("right foot", "Rfoot", "rhs"),
        ("centre of mass", "CoM_ML", "lhs"),
    ]:
        marked = (walk["events"][side].item() - 1) / walk["fs_opto"]
        times = find_cycles(walk[signal], 1 / walk["fs_opto"]).times
        first, last = (np.abs(times - end).argmin() for end in marked[[0, -1]])
        found = np.diff(times[first : first + len(marked)])
        yield {
            "signal": name,
            "strides, of 199": last - first,
            "correlation of stride times": f"{np.corrcoef(found, np.diff(marked))[0, 1]:.2f}",
        }


def hearts(data):
    """Five minutes of each record, played so that its median rate is the one in question."""
    starts = [
        (ecg.signal[0, :FIVE_MINUTES], beats["sample"][beats["sample"] < FIVE_MINUTES].to_numpy())
        for ecg, beats in records(data)
    ]
    for rate in 25, 50, 150, 350, 700:
        counts = np.zeros(3)
        for ecg, beats in starts:
            dt = 60 / rate / np.median(np.diff(beats))
            found = np.rint(find_cycles(ecg, min(dt, 1 / 64), kind="ecg").times / min(dt, 1 / 64))
            hits = compare_annotations(beats, found, 54).tp if len(found) else 0
            counts += hits, len(beats), len(found)
        yield {
            "beats a minute": rate,
            "sensitivity": f"{counts[0] / counts[1]:.1%}",
            "precision": f"{counts[0] / counts[2]:.1%}",
        }


def speed():
    names = {}
    exec(DAY, names)
    calls = {"find_cycles": "ours", "NeuroKit2 ppg_clean, ppg_findpeaks": "theirs"}
    times = best_times(*(lambda c=c: names[c](names["x"]) for c in calls.values()), rounds=2)
    for (name, call), seconds in zip(calls.items(), times, strict=True):
        memory = in_new_process(DAY, f"{call}(x)").megabytes
        yield {"call": name, "seconds": f"{seconds:.2f}", "extra memory (MB)": round(memory)}


data = Path(sys.argv[1])
if "--speed" in sys.argv:
    report("cycles_speed", list(speed()))
else:
    report("cycles_pulses", list(pulses(data / "ppg_troika")), blind=False)
    report("cycles_strides", list(strides(data / "gait_treadmill" / "testdata.mat")), blind=False)
    report("cycles_rates", list(hearts(data)), blind=False)
