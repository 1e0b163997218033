"""How much faster than real time Monitor takes 64 channels at 500 Hz, in chunks of 0.1 s.

Usage: python examples/benchmarks/monitor.py [--save]
"""

import time

import numpy as np
from _harness import report
from threadpoolctl import threadpool_limits

from sklchaos import ChaosAnomalyDetector, ChaosClassifier, Monitor, Recording

CHANNELS, RATE, CHUNK = 64, 500, 50
random = np.random.default_rng(0)


def noise(samples, size=1.0):
    return Recording(size * random.normal(size=(CHANNELS, samples)), 1 / RATE)


def speed(model, seconds):
    monitor = Monitor(model)
    monitor.update(noise(RATE * seconds))  # compiles, and fills the buffer
    chunks = [noise(CHUNK) for _ in range(seconds * RATE // CHUNK)]
    start = time.process_time()
    for chunk in chunks:
        monitor.update(chunk)
    return f"{seconds / (time.process_time() - start):.0f}"


with threadpool_limits(1):
    X = [noise(RATE, size) for size in [1, 1.5] * 12]
    cases = {
        "ChaosClassifier, windows of 1 s": (ChaosClassifier().fit(X, [0, 1] * 12), 10),
        "ChaosAnomalyDetector, windows of 1 s": (ChaosAnomalyDetector().fit(X), 10),
        "Changes": (None, 30),
    }
    rows = [{"monitor": name, "times real time": speed(*case)} for name, case in cases.items()]
    report("monitor", rows)
