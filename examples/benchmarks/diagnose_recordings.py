"""The diagnosis of real recordings, none of which it was trained on.

Usage: python examples/benchmarks/diagnose_recordings.py DATA_FOLDER
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from _harness import report

from sklchaos._core.series import standardize
from sklchaos.datasets import read_recording
from sklchaos.diagnosis._verdict import judge
from sklchaos.measures import surrogates
from sklchaos.measures._lyapunov import find_waves

# The recordings that were looked at during design.
SEEN = ("Santa Fe", "The laser", "Shuffled", "IAAFT", "Chua", "Tide", "ECG", "PPG", "EEG during")
data = Path(sys.argv[1]).resolve()


def read(path, channel=0):
    return read_recording(data / path).signal[channel]


def shuffled_beats(x, seed):
    """The same cycles, cut at their peaks and joined in random order."""
    peaks = find_waves(standardize(x)).times.round().astype(int)
    beats = np.split(x, peaks)[1:-1]
    return np.concatenate([beats[k] for k in np.random.default_rng(seed).permutation(len(beats))])


laser = read("lab_chaos/santafe_laser_A.txt")
shuffled = surrogates(laser, 10, method="shuffle", random_state=0)
iaaft = surrogates(laser, 10, method="iaaft", random_state=0)
bonn = np.load(data / "bonn_eeg/bonn.npz")
ecgs = [read(path)[: 120 * 360] for path in sorted(data.glob("mitdb/*.hea"))]
ppgs = [read("ppg/biosppy_ppg.txt"), read("ppg/heartpy_data2.csv")]


def strides(group):
    return [np.loadtxt(path)[:, 1] for path in sorted(data.glob(f"gaitndd/{group}*.ts"))]


def eeg(labels):
    return bonn["X"][np.isin(bonn["y"], list(labels))][::2]


recordings = [
    ("Santa Fe laser", "chaotic", [laser]),
    ("The laser in parts of 1,000 samples", "chaotic", laser[:10_000].reshape(10, -1)),
    ("Chua circuit", "chaotic", [read("lab_chaos/chua_circuit.txt")]),
    ("Variable star", "not chaotic", [read("natural/variable_star.txt")]),
    ("Tide at Halifax", "not chaotic", [read("natural/tide_halifax_2003.txt")]),
    ("Shuffled copies of the laser", "stochastic", shuffled),
    ("IAAFT copies of the laser", "stochastic", iaaft),
    ("Monthly sunspots", "", [read("natural/sunspots_monthly.txt")]),
    ("ECG, first 20 s", "", [x[: 20 * 360] for x in ecgs]),
    ("ECG, first 2 min", "", ecgs),
    ("ECG, 20 s, beats shuffled", "not chaotic", [shuffled_beats(x[: 20 * 360], 0) for x in ecgs]),
    ("ECG, 2 min, beats shuffled", "not chaotic", [shuffled_beats(x, 0) for x in ecgs]),
    ("PPG", "", ppgs),
    ("PPG, beats shuffled", "not chaotic", [shuffled_beats(ppgs[0], k) for k in range(10)]),
    ("Stride intervals, healthy", "", strides("control")),
    ("Stride intervals, patients", "", strides("als") + strides("hunt") + strides("park")),
    ("EEG, healthy, eyes closed", "", eeg("O")),
    ("EEG between seizures, at the focus", "", eeg("F")),
    ("EEG during a seizure", "", eeg("S")),
]  # fmt: skip

rows = []
for name, expected, X in recordings:
    verdicts, evidence = zip(*(judge(np.asarray(x, dtype=float)) for x in X), strict=True)
    counts = Counter(verdict.label for verdict in verdicts).most_common()
    found = ", ".join(f"{count} {label}" if len(X) > 1 else label for label, count in counts)
    rows.append(
        {
            "Recording": name,
            "Expected": expected,
            "Diagnosis": found,
            "Repeated waveform": sum(each.events is not None for each in evidence),
            "With an exponent": sum(each.estimate.reason is None for each in evidence),
            "Blind": "no" if name.startswith(SEEN) else "yes",
        }
    )
report("diagnose_recordings", rows)
