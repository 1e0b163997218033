"""Day-long recordings, the row cache, Dask, and the first-ever call.

python examples/benchmarks/scaling.py [--save]
"""

import pickle
import tempfile
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from _harness import best_time, best_times, in_new_process, report, wait_after_ctrl_c
from dask.distributed import Client

from sklchaos import ChaosAnomalyDetector, HRVFeatures, Recording, RQAFeatures
from sklchaos.datasets import load_epochs

DAY = 30_000_000
RANDOM = np.random.default_rng(0)
PIPELINE = """
import numpy as np
from sklearn.pipeline import make_pipeline
from sklchaos import *
model = make_pipeline(Segmenter({window}, {window} // 10), DelayEmbedding(3, 5), {features})
model.fit_transform(np.random.default_rng(0).normal(size=(1, {channels}, 5000)))
"""


def windowed(folder, samples, features, window=200, channels=1):
    """The cost of a memory-mapped recording in windows that overlap by 90%."""
    path = Path(folder) / "recording.npy"
    np.save(path, np.random.default_rng(0).normal(size=(1, channels, samples // channels)))
    setup = PIPELINE.format(window=window, features=features, channels=channels)
    cost = in_new_process(setup, f"model.fit_transform(np.load({str(path)!r}, mmap_mode='r'))")
    return cost.seconds, cost.megabytes - 8 * samples / 2**20


def long_recordings(folder):
    rqa = "RQAFeatures(n_jobs=2)"
    (day, memory), (tenth, _) = (windowed(folder, n, rqa) for n in (DAY, DAY // 10))
    yield "30 million samples, RQA, 2 cores: time", f"{day:.0f} s"
    yield "The same: peak memory above the input", f"{memory:z.0f} MB"
    yield "The same: time over that of a tenth", f"{day / tenth:.1f}"
    memory = windowed(folder, DAY // 10, rqa, channels=2)[1]
    yield "3 million values in 2 channels: peak memory above it", f"{memory:z.0f} MB"
    memory = windowed(folder, DAY // 30, "ChaosFeatures(n_jobs=2)", window=1000)[1]
    yield "1 million samples, ChaosFeatures: peak memory above it", f"{memory:z.0f} MB"


def times_as_long(make, small, large):
    few, many = best_times(make(small), make(large), budget=0.5, rounds=2)
    return f"{few:.2g} s, {many:.2g} s: {many / few:.1f} times"


def variability(count):
    intervals = 800 + 40 * np.sin(np.arange(count) / 3) + RANDOM.normal(0, 15, count)
    intervals[::97] *= 0.6
    return partial(HRVFeatures().fit_transform, [intervals])


def epochs(hours):
    onsets = np.arange(0, hours * 3600, 30.0)
    stages = {"onset": onsets, "duration": 30.0, "label": RANDOM.choice(list("WNR"), len(onsets))}
    signal = RANDOM.normal(size=(2, round(hours * 360_000)))
    return partial(load_epochs, [Recording(signal, 0.01, annotations=pd.DataFrame(stages))], 30)


def detector(channels):
    return partial(ChaosAnomalyDetector().fit, RANDOM.normal(size=(1, channels, 100_000)))


def growth():
    yield "HRVFeatures: 10,000 and 100,000 beats", times_as_long(variability, 10_000, 100_000)
    yield "load_epochs: 2.4 and 24 hours at 100 Hz", times_as_long(epochs, 2.4, 24)
    yield "ChaosAnomalyDetector.fit: 2 and 20 channels of 100,000", times_as_long(detector, 2, 20)
    setup = (
        "import numpy as np; from sklchaos import ChaosAnomalyDetector as Detector\n"
        "X = np.random.default_rng(0).normal(size=(1, 20, 100_000)); Detector().fit(X[:, :1])"
    )
    long, short = (
        in_new_process(setup, f"Detector().fit(X.reshape({rows}, 20, -1))").megabytes
        for rows in (1, 400)
    )
    yield (
        "Its peak memory for those 16 MB, and for them as 400 rows",
        f"{long:.0f} MB, {short:.0f} MB",
    )


def interruption():
    setup = (
        "import numpy as np; from sklchaos.measures import rqa\n"
        "x = np.random.default_rng(0).normal(size=10**6); rqa(x[:5000], dimension=3, delay=1)"
    )
    wait = wait_after_ctrl_c(setup, "rqa(x, dimension=3, delay=1, n_jobs=2)", after=2)
    yield "Ctrl-C in RQA of a million samples", f"{wait:.1f} s"


def cache(folder, X):
    computed = best_time(partial(RQAFeatures(3, 5).fit_transform, X))
    cached = best_time(partial(RQAFeatures(3, 5, memory=folder).fit_transform, X))
    label = "Recording of 4,000: computed, and read from the cache"
    yield label, f"{1e3 * computed / len(X):.1f} ms, {1e3 * cached / len(X):.2f} ms"


def cluster(X):
    features = RQAFeatures(3, 5, n_jobs=2).fit(X)
    threads = best_time(partial(features.transform, X), 3)
    with (
        Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None),
        joblib.parallel_config(backend="dask"),
    ):
        workers = best_time(partial(features.transform, X), 3)
    per_task = X[: 2**16 // X.shape[1]]
    sent, returned = (len(pickle.dumps(v)) for v in (per_task, features.transform(per_task)))
    yield (
        "512 recordings of 4,000: 2 threads, 2 Dask workers",
        f"{threads:.2f} s, {workers:.2f} s",
    )
    yield "Data for one task, there and back", f"{sent / 1e3:.0f} kB, {returned / 1e3:.0f} kB"


def first_call(folder):
    setup = (
        f"import os, runpy; os.environ['NUMBA_CACHE_DIR'] = {folder!r}; os.chdir({folder!r})\n"
        "import sklchaos"
    )
    run = f"runpy.run_path({str(Path(__file__).resolve().parents[1] / 'quickstart.py')!r})"
    fit = "sklchaos.ChaosClassifier().fit(np.random.default_rng(0).random((40, 300)), [0, 1] * 20)"
    own_cache = setup.replace(f"= {folder!r}", f"= {folder + '/fit'!r}") + "; import numpy as np"
    yield "First-ever ChaosClassifier.fit", f"{in_new_process(own_cache, fit).seconds:.0f} s"
    first, second = (in_new_process(setup, run).seconds for _ in range(2))
    yield "Quick start, once compiled", f"{second:.0f} s"
    yield "Quick start, compiling on the first-ever call", f"{first - second:.0f} s more"


if __name__ == "__main__":
    X = np.random.default_rng(0).normal(size=(512, 4000)).cumsum(axis=1)
    with tempfile.TemporaryDirectory() as folder:
        rows = [*long_recordings(folder), *growth(), *interruption()]
        rows += [*cache(folder, X[:64]), *cluster(X)]
    with tempfile.TemporaryDirectory() as folder:
        rows += first_call(folder)
    report("scaling", [dict(zip(["", "Measured"], row, strict=True)) for row in rows])
