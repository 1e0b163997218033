import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import binom

from sklchaos import Recording
from sklchaos.datasets import simulate
from sklchaos.detection import _changes, _neighbor_test, find_changes
from sklchaos.detection._prediction import forecast_across
from sklchaos.detection._windows import BLOCKS, WindowSampler
from sklchaos.measures import surrogates
from tests.naive import changes as naive
from tests.signals import noise

pytestmark = pytest.mark.filterwarnings("error")
t = np.arange(2000)


def run(system, length, seed=0, dt=None, **parameters):
    x = simulate(system, length, dt=dt, parameters=parameters, random_state=seed)[0]
    return (x - x.mean()) / x.std()


def autoregression(coefficient, length, seed=0):
    return np.sqrt(1 - coefficient**2) * lfilter([1], [1, -coefficient], noise(length, seed))


REGIMES = {
    "parameter": lambda: [run("logistic", 700, r=3.8), run("logistic", 1100, r=3.9)],
    "surrogate": lambda: [
        run("henon", 900),
        np.ravel(surrogates(run("henon", 600), 1, random_state=0)),
    ],
    "onset of chaos": lambda: [run("rossler", 1500, dt=0.4, c=c) for c in (3.5, 5.7)],
    "colour": lambda: [autoregression(0.2, 1500), autoregression(0.7, 1000, 1)],
    "staircase": lambda: [3 * level + noise(250, i) for i, level in enumerate([0, 1, 2, 1, 3])],
    "episode": lambda: [noise(2000), 1.4 * np.sin(t[:250] / 3), noise(1500, 1)],
    "alternating": lambda: [(1 + 2 * (i % 2)) * noise(500, i) for i in range(8)],
    "flat": lambda: [noise(600), np.zeros(300), noise(600, 1)],
    "short": lambda: [noise(50), 3 + noise(50, 1)],
}


@pytest.mark.parametrize("name", REGIMES)
def test_changes_are_found_where_they_are(name):
    parts = REGIMES[name]()
    *points, length = np.cumsum([len(part) for part in parts])
    changes = find_changes(np.concatenate(parts))
    np.testing.assert_allclose(changes.points, points, atol=max(5, 0.02 * length))
    assert changes.confidence.min() > 0.95
    assert changes.scores.shape == (length,)
    assert changes.scores[changes.points].min() > 0.9


def test_stationary_series_are_seldom_given_a_change():
    makers = [
        lambda seed: noise(1000, seed),
        lambda seed: noise(1000, seed).cumsum(),
        lambda seed: autoregression(0.95, 1000, seed),
        lambda seed: run("lorenz", 1500, seed, dt=0.05),
        lambda seed: run("henon", 800, seed),
        lambda seed: np.sin(t[:1000] / (2 + seed)) + 0.1 * noise(1000, seed),
    ]
    alarms = [len(find_changes(make(seed)).points) > 0 for make in makers for seed in range(10)]
    assert sum(alarms) <= binom.ppf(0.95, len(alarms), 0.05)


@pytest.mark.parametrize("channels", [1, 3])
def test_chaos_that_lingers_is_given_no_change(channels, monkeypatch):
    runs = simulate("lorenz", 3000, n_runs=20, noise=0.02, random_state=0)[:, :channels]
    with monkeypatch.context() as patch:
        patch.setattr(_changes, "LINGERING_SCORE", 0)
        lingering = next(x for x in runs if len(find_changes(x).points))
    changes = find_changes(lingering)
    assert changes.segments == [(0, 3000)]
    assert changes.scores.max() < 1


def test_forecasts_tell_a_new_rule_from_the_same_one():
    def lingers(*channels):
        return forecast_across(WindowSampler.of(channels), 0, 1000, 2000).may_linger

    same, cycle = run("logistic", 2000, r=3.8), np.tile(noise(40), 50) + 0.1 * noise(2000, 1)
    assert lingers(same)
    assert not lingers(np.r_[same[:1000], run("logistic", 1000, r=3.85)])
    assert not lingers(cycle)
    assert not lingers(autoregression(0.99, 2000))
    assert not lingers(same, noise(2000))


def test_a_slight_change_of_noise_counts_beside_a_gross_one():
    x = np.r_[noise(1000), 1.5 * noise(1000, 1), 9 + noise(1000, 2)]
    np.testing.assert_allclose(find_changes(x).points, [1000, 2000], atol=100)


def test_a_long_series_is_taken_in_chunks_up_to_a_limit(monkeypatch):
    x = np.concatenate(REGIMES["colour"]())
    scores = find_changes(x).scores
    for module in ("_changes", "_windows"):
        monkeypatch.setattr(f"sklchaos.detection.{module}.CHUNK", 700)
    np.testing.assert_array_equal(find_changes(x).scores, scores)
    monkeypatch.setattr(_changes, "MAX_SIZE", 2000)
    with pytest.raises(ValueError, match="at most 2,000 values"):
        find_changes(x)


@pytest.mark.parametrize(
    "x",
    [
        np.full(500, 0.1),
        t / 100 + noise(2000),
        np.exp(-t / 600) * np.sin(t / 4),
        np.sin(2 * np.pi * t / 30.02),
        np.tile(noise(20), 50),
        np.where(t == 900, 1e3, noise(2000)),
    ],
    ids=["flat", "drift", "damped", "beats against the sampling", "tiled", "spike"],
)
def test_what_is_no_change(x):
    changes = find_changes(x)
    assert changes.segments == [(0, len(x))]
    assert changes.measures.empty
    assert changes.scores.max() <= 1
    assert str(changes).startswith("No change")


def test_a_brief_regime_of_a_long_series_is_placed_precisely():
    x = noise(120_000)
    x[70_000:72_000] *= 3
    np.testing.assert_allclose(find_changes(x).points, [70_000, 72_000], atol=30)


def test_it_says_which_measure_of_which_channel_changed_and_when():
    signal = np.array([np.zeros(2000), noise(2000), np.where(t < 800, 5, 15) * noise(2000, 1)])
    changes = find_changes(Recording(signal, 0.01, ["off", "calm", "loud"]))
    assert changes.times == pytest.approx([8], abs=0.1)
    row = changes.measures.set_index("measure").loc["standard deviation"]
    assert (row["channel"], row["after"] / row["before"]) == ("loud", pytest.approx(3, rel=0.15))
    assert "standard deviation of loud rises" in str(changes)
    assert "mean" not in set(changes.measures["measure"])


def test_a_change_of_coupling_alone():
    a, b = noise(2000), noise(2000, 1)
    changes = find_changes(pd.DataFrame({"a": a, "b": np.where(t < 1200, b, (a + b) / np.sqrt(2))}))
    assert changes.points == pytest.approx([1200], abs=40)
    assert changes.measures.loc[0, ["measure", "channel"]].tolist() == ["correlation", "a and b"]


def test_a_flat_regime_is_given_no_shape():
    measures = find_changes(np.r_[autoregression(0.9, 600), np.zeros(400)]).measures["measure"]
    assert "standard deviation" in set(measures)
    assert "roughness" not in set(measures)


def test_offset_scale_and_dtype_change_nothing():
    x = np.round(1000 * np.concatenate(REGIMES["parameter"]()))
    x.flags.writeable = False
    points = find_changes(x).points
    for same in (x + 1e9, x * 1e-12, x.astype(np.int16)):
        np.testing.assert_array_equal(find_changes(same).points, points)


def test_min_length_keeps_regimes_apart():
    changes = find_changes(np.concatenate(REGIMES["episode"]()), min_length=400)
    assert min(stop - start for start, stop in changes.segments) >= 400


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (noise(95), {}, "too short"),
        (np.where(t > 5, np.nan, 1.0), {}, "without its gaps"),
        (noise((500, 2)), {}, "Transpose"),
        (noise((300, 400)), {}, "at most 256 channels"),
        (noise(500), {"min_length": 251}, "min_length"),
        (Recording(noise(500), 0.1), {"dt": 1}, "dt"),
    ],
)
def test_refusals(x, options, message):
    with pytest.raises(ValueError, match=message):
        find_changes(x, **options)


@pytest.mark.parametrize("length", [4, 16, 64])
def test_windows_equal_their_naive_twin(length):
    x, centres = run("henon", 500), np.array([100, 101, 250, 399])
    expected = [naive.window(x, centre, length, 100, 400) for centre in centres]
    windows = WindowSampler.of([x]).windows(100, 400, centres, length)
    np.testing.assert_allclose(windows[0].T, expected, atol=1e-5)


def test_closeness_and_contrasts_equal_their_naive_twins():
    own, others = noise((5, BLOCKS)), noise((5, 3 * BLOCKS), 1)
    squares = (own**2).sum(axis=0)[:, None] - 2 * _neighbor_test._closeness(own, others)
    np.testing.assert_allclose(squares, naive.closest_in_each_block(own, others, BLOCKS), atol=1e-4)

    allowed, plot = _neighbor_test._LAG > 2, noise((BLOCKS, BLOCKS))
    plot = _neighbor_test._center(plot + plot.T, allowed)
    np.testing.assert_allclose(plot.sum(axis=1), 0, atol=1e-10)
    edges = np.array([[0, 30, BLOCKS], [10, 22, 34]])
    contrasts = _neighbor_test._contrasts(_neighbor_test._running_sums(plot, allowed), *edges.T)
    np.testing.assert_allclose(contrasts, [naive.contrast(plot, allowed, *e) for e in edges])
