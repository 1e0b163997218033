"""Speed and memory of RQA beside AccRQA, pyunicorn and PyRQA, all on one thread of the CPU.

    python examples/benchmarks/rqa_speed.py [speed] [defaults] [overheads] [processors] [--save]

It makes the tables that are named, or all of them.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "POCL_MAX_PTHREAD_COUNT": "1", "POCL_CPU_MAX_CU_COUNT": "1"}

import subprocess
import sys
import tempfile
import warnings
from functools import partial

import accrqa
import numpy as np
from _harness import best_time, best_times, in_new_process, report
from pyrqa.computation import RQAComputation
from pyrqa.neighbourhood import FixedRadius
from pyrqa.settings import Settings
from pyrqa.time_series import TimeSeries
from pyunicorn.timeseries import RecurrencePlot

from sklchaos import MicrostateFeatures, RQAFeatures, segment
from sklchaos.datasets import simulate
from sklchaos.measures import microstates, rqa
from sklchaos.measures._recurrence import line_settings, plot_settings, rqa_batch

DIMENSION, DELAY, RATE = 3, 5, 0.07
SPAN = (DIMENSION - 1) * DELAY
SIZES = (200, 1000, 4000, 20_000)
BATCH_POINTS = 100_000
PROCESSORS = {
    "AVX2, without AVX-512": {
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,+popcnt,+lzcnt",
    },
    "Generic x86-64": {"NUMBA_CPU_NAME": "generic"},
}
LORENZ = simulate("lorenz", 21_000, dt=0.02, noise=0.05, random_state=0)[0]
ours = partial(rqa, dimension=DIMENSION, delay=DELAY, normalize=False, theiler=1)


def with_accrqa(x, radius):
    settings = [np.array([value], np.intc) for value in (DELAY, DIMENSION, 2)]
    options = {
        "distance_type": accrqa.accrqaDistance("euclidean"),
        "comp_platform": accrqa.accrqaCompPlatform("cpu"),
        "tidy_data": False,
    }
    accrqa.DET(x, *settings, np.array([radius]), **options)
    return accrqa.LAM(x, *settings, np.array([radius]), **options).ravel()[0]


def with_pyunicorn(x, radius):
    plot = RecurrencePlot(
        x, metric="euclidean", dim=DIMENSION, tau=DELAY, threshold=radius, silence_level=2
    )
    plot.recurrence_rate(), plot.determinism(), plot.average_white_vertlength()
    return plot.laminarity()


def with_pyrqa(x, radius):
    series = TimeSeries(x, dtype=np.float64, embedding_dimension=DIMENSION, time_delay=DELAY)
    settings = Settings(series, neighbourhood=FixedRadius(radius))
    return RQAComputation.create(settings, verbose=False).run().laminarity


def against_peers(points, peers):
    # Several stretches, because the search for a rate now and then needs a second pass.
    count = min(8, 20_000 // points)
    series = [LORENZ[k * points :][: points + SPAN].copy() for k in range(count)]
    results = [ours(x, recurrence_rate=RATE) for x in series]
    cases = [(x, result.radius) for x, result in zip(series, results, strict=True)]

    calls = {"Ours (ms)": lambda x, radius: ours(x, radius=radius)}
    for name, peer in peers.items():
        if peer is not with_pyunicorn or points <= 4000:
            np.testing.assert_allclose(peer(*cases[0]), results[0].lam, rtol=1e-3)
            calls[name] = peer
    blocks = partial(microstates, dimension=DIMENSION, delay=DELAY, normalize=False)
    calls["Fixed rate, times ours"] = lambda x, _: ours(x, recurrence_rate=RATE)
    calls["3 x 3 microstates, times ours"] = lambda x, radius: blocks(x, radius=radius)
    each = [partial(call, *case) for call in calls.values() for case in cases]
    times = np.reshape(best_times(*each, budget=0.2 / count, rounds=3), (len(calls), -1)).mean(1)
    time = times[0]
    row = {"N": f"{points:,}"} | {n: f"{t / time:.1f}" for n, t in zip(calls, times, strict=True)}
    row["Ours (ms)"] = f"{1e3 * time:.3g}"
    X = np.resize(series, (BATCH_POINTS // points, points + SPAN))
    radius = np.mean([radius for _, radius in cases])
    features = RQAFeatures(DIMENSION, DELAY, radius=radius, normalize=False, theiler=1).fit(X)
    batch = best_time(partial(features.transform, X), 0.2) / len(X)
    row["In a batch, than AccRQA"] = f"{times[1] / batch:.1f}"
    return row


def default_rows(name, series):
    """What the automatic settings cost, and what a list of radii saves."""
    short, long = series[:4000].reshape(20, 200), series[:8000].reshape(8, 1000)
    given, automatic, lines, blocks = best_times(
        lambda: [rqa(x, dimension=DIMENSION, delay=DELAY) for x in short],
        lambda: [rqa(x) for x in short],
        *(partial(kind().fit(long).transform, long) for kind in (RQAFeatures, MicrostateFeatures)),
    )
    row = {
        "Series": name,
        "``rqa(x)`` over a given embedding, N = 200": f"{automatic / given:.0f}",
        "``MicrostateFeatures()`` over ``RQAFeatures()``, N = 1,000": f"{blocks / lines:.0f}",
    }
    radii = np.linspace(0.1, 1, 100) * series.std()
    for points in (200, 1000, 4000):
        at = partial(ours, series[: points + SPAN])
        loop, listed = best_times(
            lambda at=at: [at(radius=radius) for radius in radii], partial(at, radius=radii)
        )
        row[f"Loop over list of 100 radii, N = {points:,}"] = f"{loop / listed:.2f}"
    return row


def transformer_rows():
    windows = segment([LORENZ], window=200, step=2).X[:10_000]
    settings = plot_settings(DIMENSION, DELAY, radius=0.47), line_settings()
    bare = best_time(partial(rqa_batch, windows, *settings), 1)
    one, two = (
        best_time(partial(RQAFeatures(3, 5, radius=0.47, n_jobs=n).fit_transform, windows), 1)
        for n in (1, 2)
    )
    long = partial(ours, LORENZ, radius=4.0)
    yield "10,000 windows of 200: transformer over bare kernel", f"{one / bare:.2f}"
    yield "The same: gain from n_jobs=2", f"{one / two:.2f}"
    gain = best_time(long, 1) / best_time(partial(long, n_jobs=2), 1)
    yield "One series of 21,000: gain from n_jobs=2", f"{gain:.2f}"


def process_rows():
    setup = "import numpy as np, sklchaos; x = np.random.default_rng(0).normal(size=200_000)"
    call = "sklchaos.measures.rqa(x[:{}], dimension=3, delay=5)"
    long = in_new_process(f"{setup}; {call.format(300)}", call.format(200_000))
    yield "N = 200,000: memory above a warm interpreter", f"{long.megabytes:.0f} MB"
    yield "N = 200,000: time", f"{long.seconds:.1f} s"
    for label, steps in (
        ("Import, after scikit-learn and Numba", ("import sklearn, numba", "import sklchaos")),
        ("First call in a new process, once compiled", (setup, call.format(1000))),
    ):
        seconds = min(in_new_process(*steps).seconds for _ in range(3))
        yield label, f"{seconds:.2f} s"


def on_processor(name, settings):
    """The lead over AccRQA in a new process, whose kernels are compiled for fewer instructions."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | settings | {"NUMBA_CACHE_DIR": folder}
        leads = subprocess.check_output([sys.executable, __file__, "--leads"], env=environment)
    columns = (f"N = {points:,}" for points in SIZES[:-1])
    return {"Instructions": name, **dict(zip(columns, leads.decode().split(), strict=True))}


warnings.simplefilter("ignore")
if "--leads" in sys.argv:
    print(*(against_peers(points, {"lead": with_accrqa})["lead"] for points in SIZES[:-1]))
    sys.exit()
tables = {"speed", "defaults", "overheads", "processors"}
tables = tables & set(sys.argv) or tables
if "speed" in tables:
    peers = {
        "Times faster than AccRQA": with_accrqa,
        "than pyunicorn": with_pyunicorn,
        "than PyRQA": with_pyrqa,
    }
    report("rqa_speed", [against_peers(points, peers) for points in SIZES])
if "processors" in tables:
    report("rqa_processors", [on_processor(*each) for each in PROCESSORS.items()])
if "defaults" in tables:
    noise = np.random.default_rng(0).normal(size=8000)
    report("rqa_defaults", [default_rows("Lorenz", LORENZ), default_rows("White noise", noise)])
if "overheads" in tables:
    rows = [*transformer_rows(), *process_rows()]
    report("rqa_overheads", [{"": label, "Measured": figure} for label, figure in rows])
