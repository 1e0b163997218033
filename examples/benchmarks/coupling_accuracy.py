"""False alarms of the measures of coupling, and how often they find the direction.

Run: python examples/benchmarks/coupling_accuracy.py {DATA,direction} [--save]

DATA is a folder with ``bonn_eeg/bonn.npz`` and ``rr_intervals/nsr_vs_chf.npz``.
"""

import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from _harness import report
from scipy.signal import lfilter

from sklchaos import measures
from sklchaos.datasets import simulate

N_INDEPENDENT, N_COUPLED, LENGTH, LEVEL = 100, 20, 600, 0.05
MEASURES = {
    "Cross mapping": partial(measures.cross_mapping, library_sizes=[]),
    "Transfer entropy": measures.transfer_entropy,
    "Mutual information": measures.mutual_information,
    "Phase synchrony": measures.phase_synchrony,
}
rng = np.random.default_rng(1618)


def independent_series(data):
    """Yield a name and an even number of series, of which each half is independent of the other."""
    count, time = 2 * N_INDEPENDENT, np.arange(LENGTH)

    def noise(*coefficients):
        steps = rng.normal(size=(count, 2 * LENGTH))
        return lfilter([1], [1, *(-c for c in coefficients)], steps)[:, LENGTH:]

    def runs(system):
        return simulate(system, LENGTH, n_runs=count, random_state=rng)[:, 0]

    yield "White noise", noise()
    yield "Counts with many ties", rng.poisson(np.exp(0.3 * noise(0.8)))
    yield "AR(1), 0.98", noise(0.98)
    yield "Random walks", noise(1.0)
    yield "Resonance of period 20", noise(2 * 0.98 * np.cos(np.pi / 10), -(0.98**2))
    yield "Period 12, in phase", np.sin(2 * np.pi * time / 12) + 0.3 * noise()
    yield "Period 45.3, in phase", np.sin(2 * np.pi * time / 45.3) + 0.2 * noise(0.6)
    yield "Pulses every 31.7, in phase", np.exp(3 * np.cos(2 * np.pi * time / 31.7)) + noise()
    yield "Trend and season", time / 100 + np.sin(2 * np.pi * time / 24) + 0.3 * noise(0.5)
    yield "Hénon maps", runs("henon")
    yield "Lorenz systems", runs("lorenz")
    yield "Rössler systems", runs("rossler")
    eeg = np.load(data / "bonn_eeg/bonn.npz")["X"]
    yield (
        "EEG of different sets",
        np.vstack([eeg[:N_INDEPENDENT], eeg[-N_INDEPENDENT:]])[:, :LENGTH],
    )
    beats = np.load(data / "rr_intervals/nsr_vs_chf.npz")
    people = np.arange(count) % (len(beats["offsets"]) - 1)
    starts = beats["offsets"][people] + rng.integers(50_000, size=count)
    yield "Beat intervals of different people", beats["rr"][starts[:, None] + time]


def logistic_maps(strength, length, noise=0.0):
    x, y = rng.uniform(0.2, 0.7, (2, N_COUPLED))
    states = []
    for _ in range(length + 200):
        x, y = x * (3.8 - 3.8 * x), y * (3.72 - 3.72 * y - strength * x)
        states.append([x, y])
    pairs = np.transpose(states[200:])
    return pairs + noise * pairs.std(axis=2, keepdims=True) * rng.normal(size=pairs.shape)


def roessler_lorenz(strength, length, dt=0.05):
    def field(a, b, c, x, y, z):
        roessler = -6 * (b + c), 6 * (a + 0.2 * b), 6 * (0.2 + c * (a - 5.7))
        return *roessler, 10 * (y - x), 28 * x - y - x * z + strength * b * b, x * y - 8 / 3 * z

    settings = {"dt": dt, "start": np.ones(6), "transient": int(100 / dt), "random_state": rng}
    return simulate(field, length, n_runs=N_COUPLED, **settings)[:, [0, 3]]


def henon_maps(strength, length):
    def step(x, u, y, v):
        driven = 1.4 - (strength * x + (1 - strength) * y) * y + 0.3 * v
        return 1.4 - x * x + 0.3 * u, x, driven, y

    state, states = rng.uniform(0, 0.3, (4, N_COUPLED)), []
    for _ in range(length + 500):
        states.append(state := step(*state))
    return np.transpose(states[500:])[:, [0, 2]]


def coupled_pairs():
    """Yield the systems, the strength, the samples, and pairs whose first drives the second."""
    for strength, length in [(0.02, 1000), (0.1, 300), (0.1, 1000), (0.3, 1000)]:
        yield "Logistic maps", strength, length, logistic_maps(strength, length)
    yield "Logistic maps, 10% noise", 0.1, 1000, logistic_maps(0.1, 1000, noise=0.1)
    for strength in (0.3, 0.8):
        yield "Hénon maps", strength, 1000, henon_maps(strength, 1000)
    for strength in (0.5, 1, 2, 3, 5):
        yield "Rössler-Lorenz, 100 cycles", strength, 2000, roessler_lorenz(strength, 2000)
    yield "Rössler-Lorenz, 3 samples a cycle", 2, 1000, roessler_lorenz(2, 1000, dt=0.3)
    yield "Rössler-Lorenz, 40 cycles", 2, 2000, roessler_lorenz(2, 2000, dt=0.02)


def share(flags):
    return f"{np.mean(flags):.1%}".replace(".0%", "%")


def false_alarms(name, series):
    pairs = list(zip(*np.split(series, 2), strict=True))
    rates = {m: share([f(*pair).p_value <= LEVEL for pair in pairs]) for m, f in MEASURES.items()}
    return {"Independent series": name, **rates}


def directions(systems, strength, length, pairs):
    row = {"Systems": systems, "Strength": f"{strength:g}", "Samples": f"{length:,}"}
    for name, short in [("Cross mapping", "CM"), ("Transfer entropy", "TE")]:
        results = [(MEASURES[name](x, y), MEASURES[name](y, x)) for x, y in pairs]
        row[f"{short}: larger"] = share([a.value > b.value for a, b in results])
        row[f"{short}: found"] = share([a.p_value <= LEVEL for a, _ in results])
        row[f"{short}: reversed"] = share([b.p_value <= LEVEL for _, b in results])
        if short == "CM":
            row["CM: synchronised"] = share([a.synchronized for a, _ in results])
    return row


if __name__ == "__main__":
    warnings.simplefilter("ignore", measures.SynchronyWarning)
    if "direction" in sys.argv:
        report("coupling_direction", [directions(*case) for case in coupled_pairs()], blind=False)
    else:
        cases = independent_series(Path(sys.argv[1]))
        report("coupling_false_alarms", [false_alarms(*case) for case in cases], blind=False)
