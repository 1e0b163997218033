"""Beat detection, and RQA after cleaning, on the MIT-BIH Arrhythmia Database.

Usage: python examples/benchmarks/ecg_cleaning.py DATA [--save]
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from _harness import report
from _mitdb import records
from scipy.signal import resample
from sklearn.pipeline import make_pipeline
from sleepecg import detect_heartbeats
from wfdb.processing import compare_annotations

from sklchaos import RQAFeatures, Segmenter
from sklchaos.preprocessing import (
    AmplitudeScaler,
    BandpassFilter,
    BeatSegmenter,
    PolarityCorrector,
    Resampler,
)

TOLERANCE = 0.15  # seconds
COMMON_DT, COPY_DT = 1 / 250, 1 / 500


def clean(ecg, dt):
    steps = make_pipeline(
        Resampler(dt, COMMON_DT),
        BandpassFilter(COMMON_DT),
        PolarityCorrector(COMMON_DT),
        AmplitudeScaler(),
    )
    return steps.fit_transform([ecg])[0]


def spoil(ecg, dt):
    """A copy at 500 Hz by another method, upside down, in µV, with 1.5 mV of wander."""
    copy = resample(ecg, round(len(ecg) * dt / COPY_DT))
    t = np.arange(len(copy)) * COPY_DT
    wander = np.sin(2 * np.pi * 0.25 * t) + 0.5 * np.sin(2 * np.pi * 0.04 * t)
    return 2048 - 1000 * (copy + wander)


def our_peaks(ecg, dt):
    return BeatSegmenter(dt, before=dt, after=dt).fit([ecg]).window_peaks([ecg])[0]


def count_beats(found, dt, annotated):
    """True positives, false negatives and false positives, each annotation matched once."""
    match = compare_annotations(np.rint(annotated / dt), found, round(TOLERANCE / dt))
    return np.array([match.tp, match.fn, match.fp])


def measures(ecg):
    """Means over every third window of 1,000 samples. DET and LAM lie near 1; L is more telling."""
    model = make_pipeline(Segmenter(1000, step=3000), RQAFeatures(dimension=3, delay=4))
    table = model.set_output(transform="pandas").fit_transform([ecg])
    return table[["det", "lam", "l"]].to_numpy()[0]


def change(original, copy):
    return np.abs(measures(copy) / measures(original) - 1)


def detection_row(name, counts):
    hit, missed, false = np.sum(counts, axis=0)
    return {
        "detector": name,
        "sensitivity": f"{hit / (hit + missed):.2%}",
        "precision": f"{hit / (hit + false):.2%}",
        "records under 99% in either": sum(max(m, f) > h / 99 for h, m, f in counts),
    }


def change_row(name, changes):
    worst = zip(["DET", "LAM", "L"], np.max(changes, axis=0), strict=True)
    return {"copy": name, **{key: f"{value:.2%}" for key, value in worst}}


counts, before, after = defaultdict(list), [], []
for record, beats in records(Path(sys.argv[1])):
    ecg, annotated, dt = record.signal[0], beats["onset"].to_numpy(), record.dt
    spoiled = spoil(ecg, dt)
    original, copy = clean(ecg, dt), clean(spoiled, COPY_DT)
    assert np.corrcoef(original, copy)[0, 1] > 0.99, "the copy must come out the same way up"
    for name, found, step in [
        ("BeatSegmenter", our_peaks(ecg, dt), dt),
        ("BeatSegmenter, cleaned copy", our_peaks(copy, COMMON_DT), COMMON_DT),
        ("sleepecg", detect_heartbeats(ecg, 1 / dt), dt),
    ]:
        counts[name].append(count_beats(found, step, annotated))
    before.append(change(ecg, spoiled))
    after.append(change(original, copy))

report("ecg_beats", [detection_row(*item) for item in counts.items()], blind=False)
report("ecg_cleaning", [change_row("as it is", before), change_row("cleaned", after)], blind=False)
