"""How often explain() puts a planted difference first, and how often it finds one in noise.

Run: python examples/benchmarks/explanations.py [--save]
"""

import numpy as np
from _harness import report
from scipy.signal import lfilter

from sklchaos import ChaosClassifier

N_RUNS, N_SUBJECTS, N_CHANNELS, LENGTH = 40, 40, 4, 256


def rhythm(x, other, rng):
    phases = rng.uniform(0, 7, (len(x), 1))
    return x + 0.5 * np.sin(2 * np.pi * np.arange(LENGTH) / rng.uniform(4, 30) + phases)


# What is done to one channel of one class, and the properties that count as naming it.
PLANTED = {
    "A rhythm of amplitude 0.5": (rhythm, "rhythm|spectral line"),
    "A gain of 1.3": (lambda x, other, rng: 1.3 * x, "standard deviation|size of the|level of the"),
    "An offset of 0.2": (lambda x, other, rng: x + 0.2, "level"),
    "A memory of 0.3": (
        lambda x, other, rng: lfilter([np.sqrt(0.91)], [1, -0.3], x),
        "autocorrelation|frequency|size of the|unpredictability",
    ),
    "A correlation of 0.3 with another": (
        lambda x, other, rng: np.sqrt(0.91) * x + 0.3 * other,
        "^correlation",
    ),
    "Nothing": (lambda x, other, rng: x, "^$"),
}


def trial(plant, properties, seed):
    """Whether anything is found, and whether the first has the channel, and the property too."""
    rng, y = np.random.default_rng(seed), np.arange(N_SUBJECTS) % 2
    X, channel = rng.normal(size=(N_SUBJECTS, N_CHANNELS, LENGTH)), seed % N_CHANNELS
    X[y == 1, channel] = plant(X[y == 1, channel], X[y == 1, channel - 1], rng)
    first = ChaosClassifier(n_estimators=5).fit(X, y).explain(1).findings
    has_channel = any(f"ch{channel}" in name for name in first["channel"])
    return len(first), has_channel, has_channel and first["property"].str.contains(properties).any()


if __name__ == "__main__":
    rows = []
    for name, planted in PLANTED.items():
        counts = np.sum([trial(*planted, seed) for seed in range(N_RUNS)], axis=0)
        found = zip(["Any finding", "Its channel first", "And its property"], counts, strict=True)
        rows.append({"Planted": name} | {label: f"{count} of {N_RUNS}" for label, count in found})
    report("explanations", rows, blind=False)
