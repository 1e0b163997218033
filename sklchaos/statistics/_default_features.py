"""The short list of measures that papers report, with one set of settings for all recordings."""

from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

from sklchaos._core.batch import Batch
from sklchaos._core.series import Floats, standardize
from sklchaos._core.windows import window_of
from sklchaos.features import (
    EntropyFeatures,
    FractalFeatures,
    RQAFeatures,
    SpectralFeatures,
    WindowFeatures,
)
from sklchaos.measures._signal import (
    MIN_SCALING_LENGTH,
    autocorrelation,
    decay_lag,
    excerpt,
    longest_lag,
    segment_sizes,
    spread_indices,
)
from sklchaos.preprocessing import Segmenter
from sklchaos.statistics._parts import clean_lengths

# These measures take quadratic time, so longer recordings are averaged over windows this long.
ENTROPY_WINDOW, RECURRENCE_WINDOW = 20_000, 1000
# Noisy recordings have no best embedding. The methods state this one, and the checks vary it.
DIMENSION, RECORDINGS_FOR_DELAY = 3, 32


class LevelFeatures(WindowFeatures):
    """The mean and the standard deviation, which are all the spectrum that strides usually get."""

    def _columns(self) -> list[str]:
        return ["mean", "standard_deviation"]

    def _length_needed(self) -> tuple[int, str]:
        return 2, "a standard deviation"

    def _measure_batch(self, windows: Floats) -> Floats:
        return np.hstack([windows.mean(axis=2), windows.std(axis=2, ddof=1)])


class DeterminismFeatures(RQAFeatures):
    """The two measures of recurrence that papers report most."""

    _KEPT = ("det", "lam")

    def _columns(self) -> list[str]:
        return ["determinism", "laminarity"]

    def _measure_batch(self, windows: Floats) -> Floats:
        kept = [super(DeterminismFeatures, self)._columns().index(name) for name in self._KEPT]
        return np.asarray(super()._measure_batch(windows)).reshape(len(windows), -1)[:, kept]


def default_features(recordings: Batch, n_jobs: int | None) -> list[Any]:
    recordings.require_length(MIN_SCALING_LENGTH, "the default measures", "Or choose features=.")
    lengths, known = clean_lengths(recordings), recordings.description
    # A recording with hardly a clean part gets no value, and must not set the scales of all.
    shortest = max(int(lengths.min()), MIN_SCALING_LENGTH)

    def in_windows(features: Any, window: int) -> Any:
        if recordings.windowed or lengths.max() <= 2 * window or lengths.min() < shortest:
            return features
        return make_pipeline(Segmenter(min(window, shortest)), features)

    delay = min(_typical_delay(recordings), longest_lag(min(shortest, RECURRENCE_WINDOW)))
    recurrence = DeterminismFeatures(DIMENSION, delay, channels="separate", n_jobs=n_jobs)
    # The default scales follow each recording's length, which would then show in the exponent.
    scales = segment_sizes(None, shortest, 3)
    is_wave = known.dt is not None and not known.events
    return [
        in_windows(EntropyFeatures(measures="sample", n_jobs=n_jobs), ENTROPY_WINDOW),
        EntropyFeatures(measures="permutation", delay=1, n_jobs=n_jobs),
        EntropyFeatures(measures="lempel_ziv", n_jobs=n_jobs),
        FractalFeatures(measures=["dfa", "higuchi"], scales=scales, n_jobs=n_jobs),
        in_windows(recurrence, RECURRENCE_WINDOW),
        SpectralFeatures(decibels=True, n_jobs=n_jobs) if is_wave else LevelFeatures(),
    ]


def _typical_delay(recordings: Batch) -> int:
    """The median lag at which the autocorrelation has decayed."""
    some = recordings.take(spread_indices(len(recordings), RECORDINGS_FOR_DELAY)).clean_parts()
    parts = (np.asarray(excerpt(window_of(item), ENTROPY_WINDOW), np.float64) for item in some)
    curves = (autocorrelation(standardize(np.nan_to_num(part))) for part in parts)
    return int(np.median([decay_lag(curve) or len(curve) for curve in curves]))
