"""Time and peak memory of ``compare`` on a folder of EDF+ files that is larger than memory.

The files are written to a temporary folder, which needs that much free disk. The one feature is
cheap, so that the time is mostly that of reading.

Usage: python examples/benchmarks/large_study.py [GIGABYTES] [--save]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import edfio
import numpy as np
from _harness import in_new_process, report

CHANNELS, RATE, SECONDS = 32, 256, 6120  # 100 MB a file

SETUP = """
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklchaos import ChaosDatasetLoader, Segmenter, WindowFeatures, compare

class Spread(WindowFeatures):
    def _columns(self):
        return ["spread"]
    def _length_needed(self):
        return 2, "a spread"
    def _measure_batch(self, windows):
        return windows.std(axis=-1)

loader = ChaosDatasetLoader({folder!r}, verbose=False)
model = make_pipeline(Segmenter(30 * {rate}), Spread(), LogisticRegression())
"""


def write(folder, count):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=RATE * SECONDS)
    signals = [edfio.EdfSignal(noise, RATE, label=f"E{i}") for i in range(CHANNELS)]
    content = edfio.Edf(signals, annotations=[edfio.EdfAnnotation(60, 5, "BAD")]).to_bytes()
    for number in range(count):
        path = Path(folder, "ab"[number % 2], f"sub-{number:03}.edf")
        path.parent.mkdir(exist_ok=True)
        # Each file gets other first samples, so that no cache can take it for an earlier one.
        start = 256 * (CHANNELS + 2)
        path.write_bytes(content[:start] + rng.bytes(64) + content[start + 64 :])
    return count * len(content)


gigabytes = float(next((word for word in sys.argv[1:] if word != "--save"), 10))
with TemporaryDirectory() as folder:
    size, setup = write(folder, round(10 * gigabytes)), SETUP.format(folder=folder, rate=RATE)
    calls = {"load()": "loader.load()", "compare": "compare(model, loader.load(), verbose=False)"}
    costs = {name: in_new_process(setup, code) for name, code in calls.items()}
# The times depend mostly on the disk and its cache, so they are not saved.
print({name: f"{cost.seconds:.1f} s" for name, cost in costs.items()})
report(
    "large_study",
    [
        {
            "call": name,
            "files": f"{size / 1e9:.1f} GB",
            "memory": f"{cost.megabytes:,.0f} MB",
        }
        for name, cost in costs.items()
    ],
)
