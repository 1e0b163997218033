"""A time index means the same in every function: sorted, with gaps for holes, and never uneven."""

import dataclasses
import inspect
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import sklchaos as sc
from sklchaos import Recording, detection, forecasting, measures, plotting, preprocessing
from sklchaos._core.series import one_recording
from sklchaos.datasets import simulate
from tests.test_descriptions import Sizes

LENGTH, DT = 500, 0.01
rng = np.random.default_rng(0)
VALUES = 2 + simulate("henon", LENGTH, random_state=0)
TIMES = pd.date_range("2024-03-01", periods=LENGTH, freq="10ms")
UNEVEN = TIMES[0] + pd.to_timedelta(rng.exponential(DT, LENGTH).cumsum(), unit="s")
ORDER, KEPT = rng.permutation(LENGTH), ~np.isin(np.arange(LENGTH), [50, 51, 300])
SERIES = ("x", "cause", "ecg")
OPTIONS = {
    "sliding_rqa": {"window": 100},
    "surrogates": {"random_state": 0},
    "surrogate_test": {"n_surrogates": 19, "random_state": 0},
    "cut_beats": {"peaks": [100, 200, 300, 400]},
}


def joined(series):
    if isinstance(series[0], Recording):
        return Recording(np.vstack([each.signal for each in series]), DT)
    return pd.concat(series, axis=1, sort=False)


def public_calls():
    """Every public function and display that takes one series or two."""
    for module in measures, detection, forecasting, preprocessing, sc:
        for name in module.__all__:
            if inspect.isfunction(call := getattr(module, name)):
                first, second, *_ = [*inspect.signature(call).parameters, None, None]
                if first in SERIES:
                    yield name, (partial(call, **OPTIONS.get(name, {})), second in ("y", "effect"))
    yield "ChaosForecaster", (lambda x: sc.ChaosForecaster().fit(x).predict(3), False)
    yield "network", (lambda *pair: measures.coupling_network(joined(pair)), True)
    yield "transformer", (lambda x: Sizes().fit_transform([x]), False)
    yield "segment", (lambda x: sc.segment([x], window=100).X, False)
    yield "display", (lambda x: plotting.AttractorDisplay.from_series(x).states, False)


CALLS = dict(public_calls())


def numbers(result):
    """All the numbers in a result, whatever its form."""
    if isinstance(result, Recording):
        return numbers(result.signal)
    if dataclasses.is_dataclass(result):
        result = [getattr(result, field.name) for field in dataclasses.fields(result)]
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, list | tuple):
        return [number for part in result for number in numbers(part)]
    if isinstance(result, pd.DataFrame):
        result = result.select_dtypes("number")
    values = np.asarray(result)
    return values.astype(float).ravel().tolist() if values.dtype.kind in "fiub" else []


def answer(name, make):
    call, is_pair = CALLS[name]
    return numbers(call(*map(make, VALUES[: 1 + is_pair])))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", CALLS)
def test_every_function_reads_the_time_index(name):
    expected = answer(name, lambda x: Recording(x, DT))
    assert expected
    assert_array_equal(answer(name, lambda x: pd.Series(x, TIMES).iloc[ORDER]), expected)

    with pytest.raises(ValueError, match=r"uneven.*resample"):
        answer(name, lambda x: pd.Series(x, UNEVEN))

    def holed():
        return answer(name, lambda x: pd.Series(x, TIMES)[KEPT])

    try:
        with_nan = answer(name, lambda x: Recording(np.where(KEPT, x, np.nan), DT))
    except ValueError:
        with pytest.raises(ValueError, match="gaps"):
            holed()
    else:
        assert_array_equal(holed(), with_nan)


@pytest.mark.parametrize(
    "name", [name for name, (_, is_pair) in CALLS.items() if is_pair and name != "network"]
)
def test_two_series_meet_by_their_times(name):
    call, (x, y) = CALLS[name][0], (pd.Series(values, TIMES) for values in VALUES)
    expected = numbers(call(x[4:-4], y[4:-4]))
    assert_array_equal(numbers(call(x[:-4], y[4:][::-1])), expected)


@pytest.mark.parametrize(
    "other, message",
    [
        (lambda y: y.shift(1, "5ms"), "no stretch with the same times"),
        (lambda y: y.shift(1, "D"), "no stretch with the same times"),
        (lambda y: y.tz_localize("UTC"), "different kinds"),
        (lambda y: y[::2], "one rate"),
    ],
)
def test_series_that_cannot_meet_are_refused(other, message):
    x, y = (pd.Series(values, TIMES) for values in VALUES)
    with pytest.raises(ValueError, match=message):
        measures.phase_synchrony(x, other(y))


def test_indexes_that_are_no_times_must_not_leave_two_readings():
    x, y = (pd.Series(values, 1500 + np.arange(LENGTH)) for values in VALUES)
    with pytest.raises(ValueError, match="by index or row by row"):
        measures.phase_synchrony(x[:-4], y[4:])


GRIDS = {
    "4ms": 0.004, "h": 3600, "D": 86400, "3D": 3 * 86400, "W": 7 * 86400, "YS": 365.25 * 86400,
    "B": 1.4 * 86400, "MS": 2_629_800, "ME": 2_629_800, "QE": 3 * 2_629_800,
}  # fmt: skip


@given(
    st.sampled_from(list(GRIDS)),
    st.sampled_from([None, "Europe/Berlin"]),
    st.sets(st.integers(1, 58), max_size=8),
)
def test_holes_are_found_on_any_calendar(step, zone, holes):
    whole = pd.Series(np.arange(60.0), pd.date_range("2021-03-27", periods=60, freq=step, tz=zone))
    holed = whole.drop(whole.index[list(holes)]).sample(frac=1, random_state=0)
    recording = one_recording(holed)
    assert recording.dt == pytest.approx(GRIDS[step])
    assert_array_equal(recording.signal[0], whole.mask(whole.isin(holes)))
    filled = sc.fill_gaps(holed, max_gap=8)
    assert filled.index.tolist() == whole.index.tolist()


@pytest.mark.parametrize(
    "dated",
    [
        lambda x: x.to_period("D"),
        lambda x: x.set_axis(x.index.astype("timestamp[ns][pyarrow]")),
        lambda x: x.set_axis(pd.Index(x.index.date, dtype="date32[pyarrow]")).reset_index(),
        lambda x: x.set_axis(x.index.astype(str)).reset_index(),
        lambda x: pd.concat({"ann": x}),
        lambda x: x.to_frame().T,
        lambda x: [x],
        lambda x: x.set_axis(x.index.date),
        lambda x: x.set_axis(x.index.astype(str)),
        lambda x: x.set_axis(x.index - x.index[0]),
        lambda x: x.rename("x").rename_axis("day").reset_index(),
        lambda x: pl.DataFrame({"day": x.index.to_numpy(), "x": x.to_numpy()}),
    ],
)
def test_times_in_any_form(dated):
    x = pd.Series(
        [5.0, 4, 2, 1], pd.to_datetime(["2021-01-05", "2021-01-04", "2021-01-02", "2021-01-01"])
    )
    recording = one_recording(dated(x))
    assert recording.dt == 86400
    assert_array_equal(recording.signal, [[1, 2, np.nan, 4, 5]])


def test_clock_times_and_changing_offsets():
    stamps = pd.date_range("2021-03-28", periods=6, freq="h", tz="Europe/Berlin")
    for index in stamps.astype(str), stamps.tz_convert("UTC").time[1:]:
        recording = one_recording(pd.Series(0.0, index[::-1]))
        assert (recording.dt, recording.signal.shape) == (3600, (1, len(index)))


@pytest.mark.parametrize(
    "index, message",
    [
        (["01/02/2000", "02/02/2000"], "as text"),
        (pd.MultiIndex.from_product([["ann", "bob"], TIMES[:3]]), "several recordings"),
    ],
)
def test_times_with_two_readings_are_refused(index, message):
    with pytest.raises(ValueError, match=message):
        one_recording(pd.Series(0.0, index))


def test_estimators_read_times_in_nested_lists_and_in_the_columns():
    x, y = (pd.Series(values, TIMES) for values in VALUES)
    expected = Sizes().fit_transform(VALUES[None])
    assert_array_equal(Sizes().fit_transform([[x, y.iloc[ORDER]]]), expected)
    assert_array_equal(
        Sizes().fit_transform(pd.DataFrame([x, y]).iloc[:, ORDER]), expected.reshape(2, 2)
    )
    for holed in [[x[4:], y[:-4]]], pd.DataFrame([x, y]).loc[:, KEPT]:
        with pytest.raises(ValueError, match="holes"):
            Sizes().fit(holed)


def test_rounded_stamps_keep_their_rate():
    stamps = pd.to_timedelta(np.arange(5000) / 256, unit="s").round("ms")
    recording = one_recording(pd.Series(0.0, stamps))
    assert (recording.dt, recording.signal.shape) == (1 / 256, (1, 5000))


def test_a_time_that_occurs_twice_is_refused():
    with pytest.raises(ValueError, match="more than once"):
        measures.sample_entropy(pd.Series(VALUES[0], TIMES[np.arange(LENGTH) // 2]))


def test_the_advice_for_uneven_times_works():
    x = pd.Series(np.sin(10 * (UNEVEN - UNEVEN[0]).total_seconds()), UNEVEN)
    with pytest.raises(ValueError, match=r"x\.resample") as refusal:
        measures.sample_entropy(x)
    advice = str(refusal.value).partition("grid: ")[2].partition(", and then")[0]
    assert measures.sample_entropy(sc.fill_gaps(eval(advice))) < 0.5


@pytest.mark.parametrize("index", [pd.Index(np.arange(300) / 250), pd.Index(range(1700, 2000))])
def test_an_index_of_numbers_that_skips_or_is_out_of_order_is_refused(index):
    x = pd.Series(np.random.default_rng(0).normal(size=300), index)
    assert measures.sample_entropy(x) == measures.sample_entropy(x.to_numpy())
    for broken in x.drop(index[100:110]), x[::-1], x.sample(frac=1, random_state=0):
        with pytest.raises(ValueError, match="does not rise evenly"):
            measures.sample_entropy(broken)
        as_they_stand = measures.sample_entropy(broken.reset_index(drop=True))
        assert as_they_stand == measures.sample_entropy(broken.to_numpy())


def test_row_numbers_may_be_out_of_order_but_may_not_skip():
    x = pd.Series(np.random.default_rng(0).normal(size=300))
    for whole in x[::-1], pd.concat([x, x[:100]]):
        assert measures.sample_entropy(whole) == measures.sample_entropy(whole.to_numpy())
    thinned = x[x.index % 3 > 0]
    for broken in x[x < 2], x.set_axis(np.exp(x).cumsum()), thinned, thinned.rename_axis("year"):
        for call in measures.sample_entropy, sc.fill_gaps, sc.ChaosForecaster().fit:
            with pytest.raises(ValueError, match="does not rise evenly"):
                call(broken)
        with pytest.raises(ValueError, match="does not rise evenly"):
            measures.coupling_network(pd.DataFrame({"a": broken, "b": broken**2}))
    assert len(sc.fill_gaps(x[x < 2].reindex(x.index))) == 300


DOORS = {
    "measure": measures.rqa,
    "detection": sc.find_changes,
    "estimator": lambda x: sc.EntropyFeatures().fit([x]),
}


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("name", ["time (s)", "t", "Timestamp", "elapsed_ms", "Unnamed: 0"])
def test_a_clock_of_plain_numbers_is_no_channel(door, name):
    frame = pd.DataFrame({name: np.arange(300), "x": np.random.default_rng(0).normal(size=300)})
    with pytest.raises(ValueError, match="is a clock"):
        DOORS[door](frame)
    assert sc.read_recording(frame).channel_names == ["x"]


def test_a_duration_is_a_channel_and_a_fitted_model_passes_over_a_clock():
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(300, 2)), columns=["stride time", "x"]
    )
    features = sc.EntropyFeatures().fit([frame])
    assert_array_equal(
        features.transform([frame.assign(t=range(300))]), features.transform([frame])
    )


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("path", ["night.csv", Path("study")])
def test_a_path_is_sent_to_the_reader(door, path):
    with pytest.raises(ValueError, match="read_recording"):
        DOORS[door](path)


def test_dropped_rows_are_not_closed_up_on_the_way_to_a_recording():
    x = pd.Series(np.random.default_rng(0).normal(size=300), name="x")
    kept = x.drop([40, 41, 200])
    for door in lambda: sc.Recording(kept, 0.01), lambda: sc.read_recording(kept.to_frame()):
        with pytest.raises(ValueError, match="does not rise evenly"):
            door()
    dated = kept.set_axis(pd.to_timedelta(10 * kept.index, unit="ms"))
    with_clock = kept.to_frame().assign(time_ms=10 * kept.index)
    for recording in sc.Recording(dated, 0.01), sc.read_recording(with_clock):
        assert_array_equal(recording.signal[0], kept.reindex(x.index))
