"""Every public measure and transformer, on every input that trips up libraries of this field.

Each cell is the right value, a clear error or a NaN. Right values that are particular to one
measure are tested beside that measure.
"""

import dataclasses
import inspect
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

from sklchaos import features, measures, preprocessing
from sklchaos.datasets import simulate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")

ARGUMENTS = {
    "BandpassFilter": {"dt": 0.01},
    "BeatSegmenter": {"dt": 0.01},
    "HRVFeatures": {"unit": "ms"},
    "PolarityCorrector": {"dt": 0.01},
    "Resampler": {"dt": 1, "new_dt": 2},
    "TSFreshFeatures": {"measures": "minimal"},
    "sliding_rqa": {"window": 150},
    "surrogate_test": {"n_surrogates": 3},
    "surrogates": {"random_state": 0},
    **{
        name: {"n_surrogates": 9}
        for name in ("cross_mapping", "mutual_information", "phase_synchrony", "transfer_entropy")
    },
}
# A network takes a table of series, gives a list of links, and has tests of its own for this.
NO_SERIES = {"complexity_bounds", "coupling_network", "kaplan_yorke_dimension"}
OF_TWO_SERIES = {
    "CouplingFeatures", "cross_mapping", "cross_rqa", "joint_rqa",
    "mutual_information", "phase_synchrony", "transfer_entropy",
}  # fmt: skip
# To these, NaN is a gap to be cleaned, and a series that only rises is a slip.
OF_INTERVALS = {"HRVFeatures", "IntervalCleaner"}
# These take NaN as a gap, and find nothing in a series that does not repeat.
OF_CYCLES = {"CycleNormalizer", "find_cycles"}
# Their results, or part of them, are in the units of the series.
IN_UNITS = {
    "BandpassFilter", "BeatSegmenter", "BoxCountingFeatures", "ChaosFeatures", "DelayEmbedding",
    "PolarityCorrector", "Resampler", "Segmenter", "TSFreshFeatures", "box_counting_spectrum",
    "surrogates", "HRVFeatures", "IntervalCleaner", "NoiseReducer", "poincare_section",
    "return_map", "CycleNormalizer", "SpectralFeatures",
}  # fmt: skip
# A flat series has a true answer here: a series, a full plot, a valid setting or an even spread.
DEFINED_WHEN_FLAT = IN_UNITS | {
    "AmplitudeScaler", "RecurrencePlot", "choose_delay", "choose_dimension", "choose_embedding",
    "choose_theiler", "delay_curve", "dimension_curve", "recurrence_density", "recurrence_matrix",
    "diagonal_profile",
}  # fmt: skip


def function_call(function, x):
    return function(x, x[::-1]) if function.__name__ in OF_TWO_SERIES else function(x)


def transformer_call(transformer, x):
    x = np.stack([x, x[::-1]]) if transformer.__name__ in OF_TWO_SERIES else x
    return transformer().fit_transform([x])[0]


def calls():
    for package in (measures, preprocessing, features):
        for name in package.__all__:
            value = getattr(package, name)
            given = partial(value, **ARGUMENTS[name]) if name in ARGUMENTS else value
            given.__name__ = name
            if hasattr(value, "fit_transform") and value is not features.WindowFeatures:
                yield name, partial(transformer_call, given)
            elif package is measures and inspect.isfunction(value) and name not in NO_SERIES:
                yield name, partial(function_call, given)


CALLS = dict(calls())
every_call = pytest.mark.parametrize("name", CALLS)


def numbers(result):
    """The numbers that a result reports, without the curves behind them."""
    if isinstance(result, pd.DataFrame):
        return result.to_numpy().ravel()
    if hasattr(result, "__float__") and dataclasses.is_dataclass(result):
        return np.array([float(result)])
    if hasattr(result, "usable"):
        return result.times
    if hasattr(result, "ranges"):
        return result.points.ravel()
    if hasattr(result, "exponents"):
        return result.exponents
    if dataclasses.is_dataclass(result):
        parts = [part for part in dataclasses.astuple(result) if not isinstance(part, str | None)]
        return np.concatenate([np.ravel(part) for part in parts]).astype(float)
    return np.ravel(result).astype(float)


@cache
def chaos():
    """Positive and in whole numbers, so that it is the same series in every dtype."""
    x = simulate("lorenz", 1200, random_state=0)[2]
    return np.round(600 * x)


@cache
def reference(name):
    return numbers(CALLS[name](chaos()))


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


STORED = {
    "again": np.copy,
    "strided": lambda x: np.column_stack([x, -x])[:, 0],
    "read-only": read_only,
    "int16": lambda x: x.astype(np.int16),
    "float32": lambda x: x.astype(np.float32),
    "big-endian": lambda x: x.astype(">f8"),
    "Series": lambda x: pd.Series(x, index=np.arange(len(x))[::-1]),
}
MOVED = {"+1e9": (1, 1e9), "*0.01": (0.01, 0), "*1e-12": (1e-12, 0), "*1e12": (1e12, 0)}
noise = np.random.default_rng(0).uniform(1, 2, 1000)
HARD = {
    "tiled": np.tile(noise[:20], 50),
    "ties": np.round(3 * noise),
    "one spike": np.where(np.arange(600) == 300, 2.0, 1.0),
    "3 samples": noise[:3],
    "10 samples": noise[:10],
    "17 samples": noise[:17],
    "slow": 2 + np.sin(np.arange(176) / 90),
    "ramp": np.arange(1.0, 501),
    "noise": noise,
    "sine": 2 + np.sin(np.arange(1000) / 5),
    "walk": 100 + np.cumsum(noise - 1.5),
}


@every_call
def test_chaos_gives_numbers(name):
    assert np.isfinite(reference(name)).all()


@every_call
def test_storage_changes_nothing_and_input_is_kept(name):
    for how, store in STORED.items():
        x = store(chaos())
        np.testing.assert_array_equal(numbers(CALLS[name](x)), reference(name), err_msg=how)
        np.testing.assert_array_equal(x, chaos(), err_msg=how)


@pytest.mark.parametrize("name", sorted(CALLS.keys() - IN_UNITS))
def test_offset_and_scale_change_nothing(name):
    for how, (scale, offset) in MOVED.items():
        result = numbers(CALLS[name](chaos() * scale + offset))
        np.testing.assert_allclose(result, reference(name), rtol=1e-6, atol=1e-8, err_msg=how)


@pytest.mark.parametrize("name", sorted(CALLS.keys() - OF_INTERVALS - OF_CYCLES))
def test_gaps_are_refused(name):
    for value in (np.nan, np.inf):
        with pytest.raises(ValueError, match=r"NaN or infinity.*gaps"):
            CALLS[name](np.where(np.arange(1200) % 20 == 7, value, chaos()))


@pytest.mark.parametrize("name", sorted(CALLS.keys() - DEFINED_WHEN_FLAT))
def test_a_flat_series_is_nan(name):
    for flat in (np.full(1200, 0.1), 0.1 * np.arange(1, 1201) / np.arange(1, 1201), np.zeros(1200)):
        assert np.isnan(numbers(CALLS[name](flat))).all()


@every_call
def test_hard_series_give_no_infinity_and_no_crash(name):
    for how, x in (HARD | {"flat": np.full(600, 0.1)}).items():
        try:
            result = numbers(CALLS[name](x))
        except ValueError as error:
            no_beats = "no whole beat" in str(error) or "no run of cycles" in str(error)
            are_times = name in OF_INTERVALS and "np.diff" in str(error)
            assert no_beats or are_times or f"too short: it has {len(x)} sample" in str(error), how
        else:
            assert not np.isinf(result).any(), how


@pytest.mark.parametrize("name", sorted(n for n in CALLS if n.endswith("Features")))
def test_unequal_lengths_are_taken_as_they_are(name):
    X = [chaos()[:300], chaos()[:200]]
    X = [np.stack([x, x[::-1]]) for x in X] if name in OF_TWO_SERIES else X
    fitted = getattr(features, name)(**ARGUMENTS.get(name, {})).fit(X)
    np.testing.assert_array_equal(fitted.transform(X), [fitted.transform([x])[0] for x in X])
