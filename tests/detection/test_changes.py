import pickle
import re

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import binom, rankdata
from sklearn.metrics import adjusted_rand_score

from sklchaos import Recording
from sklchaos.datasets import simulate
from sklchaos.detection import _changes, find_changes
from sklchaos.detection._regimes import _findings, _neighbor_test
from sklchaos.detection._regimes._measures import measure_at
from sklchaos.detection._regimes._prediction import forecast_across
from sklchaos.detection._regimes._windows import BLOCKS, WindowSampler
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


@pytest.mark.parametrize("names", [("calm", "loud", "red", "wave"), ("map", "shuffled")])
def test_many_regimes_in_any_order_and_their_states(names):
    makers = {
        "calm": noise,
        "loud": lambda n, seed: 3 * noise(n, seed),
        "red": lambda n, seed: autoregression(0.9, n, seed),
        "wave": lambda n, seed: np.sin(t[:n] / 3) + 0.2 * noise(n, seed),
        "map": lambda n, seed: run("logistic", n, seed),
        "shuffled": lambda n, seed: np.random.default_rng(seed).permutation(
            run("logistic", n, seed)
        ),
    }
    random, count = np.random.default_rng(0), 10 * len(names)
    states = random.integers(1, len(names), count).cumsum() % len(names)
    lengths = random.integers(300, 500, count)
    parts = [
        makers[names[state]](n, k) for k, (state, n) in enumerate(zip(states, lengths, strict=True))
    ]
    changes = pickle.loads(pickle.dumps(find_changes(np.concatenate(parts))))
    errors = np.abs(changes.points[:, None] - lengths.cumsum()[:-1])
    assert np.mean(errors.min(axis=0) < 30) > 0.94
    assert np.mean(errors.min(axis=1) < 30) > 0.94
    found = changes.states.repeat(changes.table["end"] - changes.table["start"])
    assert adjusted_rand_score(states.repeat(lengths), found) > 0.9


def test_regimes_that_never_return_have_states_of_their_own():
    x = np.repeat([0, 6, 2, 8, 4], 300) + noise(1500, 1)
    assert find_changes(x).states.tolist() == [0, 1, 2, 3, 4]


def test_a_trend_that_turns_gives_its_slopes():
    changes = find_changes(np.abs(t[:200] - 120) / 10 + 0.5 * noise(200))
    assert changes.points == pytest.approx([120], abs=6)
    row = changes.measures.set_index("measure").loc["slope"]
    assert (row["before"], row["after"]) == pytest.approx((-0.1, 0.1), abs=0.01)


@pytest.mark.parametrize("period", [4, 7, 12])
def test_a_step_under_seasons_and_a_trend(period):
    x = np.resize(noise(period), 240) + t[:240] / 200 + 0.5 * (t[:240] >= 100) + 0.1 * noise(240, 1)
    assert find_changes(x).points == pytest.approx([100], abs=3)


def test_smooth_drifts_are_seldom_given_a_change_and_are_reported_as_drifts():
    u = t / len(t)
    makers = [
        lambda size, e: np.exp(-size * u) * np.sin(0.4 * t) + 0.02 * e,
        lambda size, e: (1 + size * u) * e,
        lambda size, e: np.exp(size * u) * (1 + 0.05 * e),
        lambda size, e: np.sin(0.2 * t * (1 + size * u / 4)) + 0.1 * e,
        lambda size, e: size * np.tanh(6 * u - 3) + e,
    ]
    results = [find_changes(make(1.5 + k / 2, noise(2000, k))) for make in makers for k in range(6)]
    assert sum(len(result.points) > 0 for result in results) <= 1
    assert all(len(result.drifts) for result in results)
    wear = find_changes(Recording((1 + 2 * u) * noise(2000), 0.1))
    row = wear.drifts.set_index("measure").loc["step size"]
    assert (row["end"], row["last"] / row["first"]) == pytest.approx((200, 2.9 / 1.1), rel=0.15)
    assert "drift from 0 to 200" in str(wear)
    assert find_changes(noise(2000)).drifts.empty


def test_gaps_are_left_out_and_events_keep_their_times():
    x = np.array([noise(2000) * np.where(t < 1200, 1, 3), np.full(2000, np.nan)])
    x[0, 300:700] = np.nan
    assert find_changes(x).points == pytest.approx([1200], abs=15)
    intervals = np.repeat([1.0, 0.5], 300) + 0.02 * noise(600)
    changes = find_changes(Recording(intervals, times=intervals.cumsum()))
    assert changes.times == pytest.approx([300], abs=2)
    assert changes.table["end"].iloc[-1] == pytest.approx(450, abs=2)


def test_a_gap_in_one_channel_does_not_blind_the_others():
    x = noise((3, 3000))
    x[0, 1000:1600] += 5
    x[2, 1000:] *= 3
    x[2, 800:1900] = np.nan
    changes = find_changes(x)
    assert changes.points == pytest.approx([1000, 1600], abs=10)
    assert changes.states.tolist() == [0, 1, 2]


def test_blocks_on_a_trend_and_their_states():
    changes = find_changes(noise(4000) * np.repeat([1, 3] * 4, 500) + np.arange(4000) / 100)
    assert changes.points == pytest.approx(np.arange(500, 4000, 500), abs=25)
    assert changes.states.tolist() == [0, 1] * 4


@pytest.mark.parametrize(("gain", "seed"), [(3, 1), (2, 2), (2, 12)])
def test_no_block_of_a_long_design_is_lost(gain, seed):
    points = find_changes(noise(16_000, seed) * np.repeat([1, gain] * 20, 400)).points
    np.testing.assert_allclose(points, 400 * np.arange(1, 40), atol=100)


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
        patch.setattr(_findings, "LINGERING_SCORE", 0)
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
    for module in ("_findings", "_windows"):
        monkeypatch.setattr(f"sklchaos.detection._regimes.{module}.CHUNK", 700)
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
    assert re.search(r"standard deviation of loud within \d+ samples rises", str(changes))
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


@pytest.mark.parametrize("length", [16, 64])
def test_measures_and_their_ranks_equal_their_naive_twins(length):
    x, centres = np.array([run("henon", 500), run("lorenz", 500)]), 100 + np.arange(2 * BLOCKS)
    measured = measure_at(WindowSampler.of(x), np.array([50]), 400, centres, length)
    windows = [[naive.window(own, 50 + centre, length, 50, 450) for own in x] for centre in centres]
    expected = [
        [*naive.measures(a), *naive.measures(b), np.corrcoef(a, b)[0, 1]] for a, b in windows
    ]
    np.testing.assert_allclose(measured.values[0].T, expected, atol=1e-3)
    ranks = (rankdata(measured.values, axis=2) - 1) / (len(centres) - 1)
    np.testing.assert_allclose(measured.block_ranks(), ranks.reshape(1, -1, BLOCKS, 2).mean(axis=3))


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


@pytest.mark.parametrize(("first", "second"), [(0, 2), (1, 7)])
def test_a_change_of_coupling_is_found_between_any_two_channels(first, second):
    x = noise((8, 2000))
    x[second, 1000:] = 0.8 * x[first, 1000:] + 0.6 * x[second, 1000:]
    changes = find_changes(x)
    np.testing.assert_allclose(changes.points, [1000], atol=30)
    assert set(changes.measures.loc[0, "channel"].split(" and ")) == {f"ch{first}", f"ch{second}"}
