import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklchaos.datasets import simulate
from sklchaos.measures import (
    cross_rqa,
    joint_rqa,
    recurrence_density,
    recurrence_matrix,
    rqa,
    sliding_rqa,
)
from sklchaos.measures._recurrence import _rqa_bands
from tests.naive import rqa as naive

METRICS = ["euclidean", "chebyshev", "manhattan"]
# Sums of logarithms and slopes round differently in another order; all else is a ratio of counts.
ROUNDED = {"entr", "ventr", "wentr", "trend"}


def signal(seed, length, roughness=0.3):
    rng = np.random.default_rng(seed)
    wave = np.sin(np.arange(length) * rng.uniform(0.05, 1))
    return wave + roughness * rng.normal(size=length)


def values(result):
    return np.array(dataclasses.astuple(result))


def assert_matches(result, expected):
    for name, value in expected.items():
        tolerance = 1e-10 if name in ROUNDED else 0
        np.testing.assert_allclose(getattr(result, name), value, tolerance, tolerance, err_msg=name)


cases = {
    "seed": st.integers(0, 10**6),
    "length": st.integers(12, 270) | st.sampled_from([64, 65, 128, 129]),
    "radius": st.sampled_from([1e-9, 0.1, 0.5, 1.5, 100.0]),
    "theiler": st.sampled_from([0, 1, 2, 7, 64, 70]),
}


@settings(max_examples=60)
@given(
    **cases,
    dimension=st.integers(1, 4),
    delay=st.integers(1, 3),
    metric=st.sampled_from(METRICS),
    shortest=st.tuples(*[st.integers(1, 4)] * 3),
    drop=st.booleans(),
)
def test_equals_the_naive_twin(
    seed, length, radius, theiler, dimension, delay, metric, shortest, drop
):
    x = signal(seed, length)
    plot = {"dimension": dimension, "delay": delay, "metric": metric}
    lines = dict(zip(["min_diagonal", "min_vertical", "min_white"], shortest, strict=True))
    lines |= {"theiler": theiler, "border_lines": "drop" if drop else "keep"}
    matrix = naive.distances(x, **plot) < radius
    result = rqa(x, radius=radius, normalize=False, **plot, **lines)
    assert_matches(result, naive.measures(matrix, theiler, shortest, drop))
    assert np.array_equal(recurrence_matrix(x, radius=radius, normalize=False, **plot), matrix)


@given(**cases, n_jobs=st.integers(1, 4), border_lines=st.sampled_from(["keep", "drop"]))
def test_bands_give_the_result_of_the_whole(seed, length, radius, theiler, n_jobs, border_lines):
    x = signal(seed, 2 * length, roughness=0.05)
    options = {"dimension": 2, "delay": 2, "theiler": theiler, "border_lines": border_lines}
    whole = rqa(x, radius=radius, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_rqa_bands, "MAX_WINDOW_POINTS", 0)
        banded = rqa(x, radius=radius, n_jobs=n_jobs, **options)
    np.testing.assert_array_equal(values(banded), values(whole))


@given(**cases, other=st.integers(12, 270), n_jobs=st.integers(1, 3), drop=st.booleans())
def test_cross_equals_the_naive_twin(seed, length, radius, theiler, other, n_jobs, drop):
    x, y = signal(seed, length), signal(seed + 1, other)
    plot = {"dimension": 2, "delay": 3, "radius": radius, "normalize": False}
    matrix = naive.distances(x, y, 2, 3) < radius
    lines = {"theiler": theiler, "border_lines": "drop" if drop else "keep"}
    result = cross_rqa(x, y, n_jobs=n_jobs, **plot, **lines)
    assert_matches(result, naive.measures(matrix, theiler, drop_border=drop))
    assert np.array_equal(recurrence_matrix(x, y, **plot), matrix)


@given(**cases)
def test_joint_equals_the_naive_twin(seed, length, radius, theiler):
    x, y = signal(seed, length), np.stack([signal(seed + 1, length), signal(seed + 2, length)])
    plot = {"dimension": 2, "delay": 1, "radius": radius, "normalize": False}
    matrix = (naive.distances(x, None, 2) < radius) & (naive.distances(y, None, 2) < radius)
    assert_matches(joint_rqa(x, y, theiler=theiler, **plot), naive.measures(matrix, theiler))
    assert np.array_equal(recurrence_matrix(x, y, kind="joint", **plot), matrix)


def test_a_plot_small_enough_to_count_by_hand():
    # The 0s form a 3 x 3 block pattern at 0, 1, 4, and the 1s one at 2, 3.
    result = rqa([0, 0, 1, 1, 0], dimension=1, radius=0.5, normalize=False)
    assert (result.rr, result.det, result.lmax) == (13 / 25, 0, 1)
    assert (result.lam, result.tt, result.w) == (10 / 13, 2, 2)
    assert np.isnan([result.l, result.entr, result.trend]).all()


@pytest.mark.parametrize("metric", METRICS)
def test_a_distance_equal_to_the_radius_does_not_recur(metric):
    x = np.random.default_rng(0).integers(0, 6, 150).astype(float)
    for radius in (1.0, 2.0, np.sqrt(2), np.sqrt(5)):
        result = rqa(x, dimension=2, delay=1, radius=radius, metric=metric, normalize=False)
        assert result.rr == np.mean(naive.distances(x, None, 2, 1, metric) < radius)


@settings(max_examples=80)
@given(
    seed=cases["seed"],
    length=st.integers(4, 400),
    rate=st.sampled_from([0.001, 0.01, 0.05, 0.3, 0.99]),
    levels=st.sampled_from([1, 3, 20, 10**9]),
    metric=st.sampled_from(METRICS),
)
def test_a_fixed_rate_is_the_nearest_that_can_be_reached(seed, length, rate, levels, metric):
    x = np.append(np.round(signal(seed, length) * levels), 2 * levels)
    options = {"dimension": 2, "delay": 1, "metric": metric, "normalize": False}
    result = rqa(x, recurrence_rate=rate, theiler=1, dither=False, **options)
    distances = naive.distances(x, None, 2, 1, metric)
    reachable = np.cumsum(np.unique(distances, return_counts=True)[1]) / distances.size
    near_ties = 4 / distances.size + 1e-4 * rate
    assert abs(result.rr - rate) <= np.abs(reachable - rate).min() + near_ties
    assert_matches(result, naive.measures(distances < result.radius))


def test_the_rate_of_a_long_or_cross_plot():
    x = signal(0, 9000, roughness=0.02)
    assert rqa(x, dimension=3, delay=2).rr == pytest.approx(0.05, abs=0.001)
    assert cross_rqa(x[:300], x[500:700], dimension=1).rr == pytest.approx(0.05, abs=1e-4)


def test_several_thresholds_equal_one_at_a_time():
    x = signal(0, 300)
    for name, thresholds in (("radius", np.linspace(1, 0.1, 19)), ("recurrence_rate", [0.1, 0.02])):
        together = rqa(x, dimension=2, delay=2, **{name: thresholds})
        alone = [rqa(x, dimension=2, delay=2, **{name: t}) for t in thresholds]
        np.testing.assert_array_equal(list(map(values, together)), list(map(values, alone)))


def test_the_radius_is_in_standard_deviations():
    x = 7 * signal(0, 200) + 3
    matrix = naive.distances((x - x.mean()) / x.std(), None, 3, 2) < 0.8
    assert_matches(rqa(x, dimension=3, delay=2, radius=0.8, theiler=1), naive.measures(matrix))


@pytest.mark.parametrize("scale, offset", [(1, 1e9), (0.004, 0), (1e-12, 0), (-3, 1), (1e200, 0)])
def test_ties_survive_offset_and_scale(scale, offset):
    x = np.round(4 * signal(1, 400))
    expected = values(rqa(x, dimension=3, delay=1))
    np.testing.assert_allclose(values(rqa(x * scale + offset, dimension=3, delay=1)), expected)


def test_a_tiled_period_reaches_the_nearest_rate():
    result = rqa(np.tile(np.random.default_rng(0).normal(size=10), 50), dimension=1)
    assert (result.rr, result.det) == (0.1, 1)


@pytest.mark.parametrize("dt", [0.01, 0.002])
def test_oversampling_does_not_make_the_longest_line_the_whole_series(dt):
    x = simulate("lorenz", round(40 / dt), dt=dt, random_state=0)[0]
    assert rqa(x, theiler=1).lmax > 0.4 * len(x)
    assert rqa(x).lmax < 0.2 * len(x)


@pytest.mark.parametrize("length", [2000, 5000])
def test_the_radius_of_a_rate_gives_the_same_measures(length):
    x = simulate("lorenz", length, dt=0.01, random_state=0)[0]
    result = rqa(x)
    assert rqa(x, radius=result.radius) == result
    assert rqa(x, radius=result.radius, theiler=1).lmax > 2 * result.lmax


def test_a_constant_partner_is_measured_in_the_units_of_the_series():
    x, constant = signal(0, 200, roughness=0.02), np.full(200, 0.5)
    plot = {"dimension": 1, "radius": 0.3, "normalize": False}
    matrix = naive.distances(x, constant) < 0.3
    assert_matches(cross_rqa(x, constant, **plot), naive.measures(matrix, theiler=0))
    assert joint_rqa(constant, x, **plot) == rqa(x, **plot)
    assert np.isnan(cross_rqa(x, constant, dimension=1, radius=0.3).rr)


@pytest.mark.parametrize(
    "name, thresholds", [("radius", [0.2, 1]), ("recurrence_rate", [0.3, 0.1])]
)
def test_pictures_and_windows_take_several_thresholds(name, thresholds):
    x, plot = signal(0, 200), {"dimension": 2, "delay": 2}
    for draw in (recurrence_matrix, recurrence_density):
        alone = [draw(x, **plot, **{name: t}) for t in thresholds]
        np.testing.assert_array_equal(draw(x, **plot, **{name: thresholds}), alone)
    alone = [sliding_rqa(x, 100, **plot, **{name: t}) for t in thresholds]
    table = sliding_rqa(x, 100, **plot, **{name: thresholds})
    np.testing.assert_array_equal(table, np.hstack(alone))
    assert table.columns[1] in ("det_radius0.2", "det_rate0.3")


def test_dropping_border_lines_removes_the_entropy_of_a_sine():
    sine = np.sin(2 * np.pi * np.arange(1000) / 25)
    chaos = simulate("logistic", 1000, random_state=0)[0]
    options = {"dimension": 2, "delay": 6, "radius": 0.1}
    assert rqa(sine, **options).entr > rqa(chaos, dimension=1).entr
    assert np.isnan(rqa(sine, border_lines="drop", **options).entr)


@pytest.fixture(scope="module")
def opencl_device():
    import pyopencl

    context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices())
    try:
        pyopencl.Program(context, "__kernel void nothing() {}").build()
    except pyopencl.RuntimeError as error:
        if "unknown target CPU" not in str(error):
            raise
        pytest.skip("PyPI's PoCL is older than this processor. .ci/run installs a newer one.")


@pytest.mark.usefixtures("opencl_device")
@pytest.mark.parametrize("metric, theiler", [("euclidean", 1), ("chebyshev", 4), ("manhattan", 2)])
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_equals_pyrqa(metric, theiler):
    from pyrqa import computation, neighbourhood, time_series
    from pyrqa import metric as metrics
    from pyrqa.settings import Settings

    x = signal(3, 500, roughness=0.1)
    classes = [metrics.EuclideanMetric, metrics.MaximumMetric, metrics.TaxicabMetric]
    peer = computation.RQAComputation.create(
        Settings(
            time_series.TimeSeries(x, dtype=np.float64, embedding_dimension=3, time_delay=2),
            neighbourhood=neighbourhood.FixedRadius(0.5),
            similarity_measure=classes[METRICS.index(metric)],
            theiler_corrector=theiler,
        )
    ).run()
    options = {"dimension": 3, "delay": 2, "metric": metric, "theiler": theiler}
    ours = rqa(x, radius=0.5, normalize=False, **options)
    # PyRQA's array opens with its three minimum lengths, and has two columns that we do not.
    expected = np.delete(peer.to_array(), [0, 1, 2, 15, 18])
    names = [
        "rr",
        "det",
        "l",
        "lmax",
        "div",
        "entr",
        "lam",
        "tt",
        "vmax",
        "ventr",
        "w",
        "wmax",
        "wentr",
        "ratio",
    ]
    np.testing.assert_allclose([getattr(ours, name) for name in names], expected, rtol=1e-6)
    np.testing.assert_allclose(
        values(rqa(x, backend="pyrqa", **options)), values(rqa(x, **options))
    )


@pytest.mark.parametrize("size", [7, 100, 300])
def test_density_is_the_mean_of_blocks(size):
    x = signal(0, 700)
    matrix = recurrence_matrix(x, dimension=1)
    edges = np.arange(1, size) * 700 // size
    blocks = [[b.mean() for b in np.split(rows, edges, 1)] for rows in np.split(matrix, edges)]
    np.testing.assert_allclose(recurrence_density(x, size, dimension=1), blocks)


def test_density_repeats_the_cells_of_a_short_series():
    picture = recurrence_density([0, 1], 4, dimension=1, radius=0.1)
    np.testing.assert_array_equal(picture, np.kron(np.eye(2), np.ones((2, 2))))


def test_sliding_rows_are_the_rqa_of_their_windows():
    x = signal(0, 500)
    table = sliding_rqa(x, 101, 50, dt=0.1, dimension=2, delay=3)
    np.testing.assert_allclose(table.index, 5 + 5 * np.arange(8))
    np.testing.assert_array_equal(table.iloc[3], values(rqa(x[150:251], dimension=2, delay=3)))


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: rqa(np.arange(10), dimension=4, delay=5), "10 sample.*17.*dimension=4, delay=5"),
        (lambda: rqa(np.arange(3e6), dimension=3, delay=1), "2,000,000 points.*Segmenter"),
        (lambda: rqa(np.arange(50), dimension=10**6, delay=1), "dimension.*100"),
        (lambda: rqa(np.arange(50), dimension=1, recurrence_rate=5), "between 0 and 1"),
        (lambda: rqa(np.arange(50), dimension=1, radius=-1), "radius must be a positive"),
        (lambda: rqa(np.arange(50), dimension=1, metric="max"), "chebyshev"),
        (lambda: rqa(np.ones((50, 3))), "Transpose"),
        (lambda: recurrence_matrix(np.arange(1e6), dimension=1), "50,000.*recurrence_density"),
        (lambda: joint_rqa(np.arange(50), np.arange(40), dimension=1), "same moments"),
    ],
)
def test_refusals_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("offset", [0, 1e3, 1e9])
@pytest.mark.parametrize("excess", [-1e-9, 0, 1e-9])
def test_a_distance_that_float32_cannot_tell_from_the_radius(offset, excess):
    x = np.random.default_rng(0).normal(size=200)
    x[::64] += offset
    radius = abs(x[150] - x[3]) * (1 + excess)
    matrix = recurrence_matrix(x, dimension=1, radius=radius, normalize=False)
    np.testing.assert_array_equal(matrix, np.abs(x[:, None] - x) < radius)
