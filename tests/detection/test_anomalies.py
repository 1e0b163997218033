from importlib.resources import files
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from sklchaos import Recording, find_anomalies
from sklchaos._core.series import standardize
from sklchaos.datasets import simulate
from sklchaos.detection import _anomalies
from sklchaos.detection._blocks import weak_blocks
from sklchaos.detection._innovations import follows_the_rule
from sklchaos.detection._nearest import References
from sklchaos.detection._timing import mistimed_cycles
from sklchaos.detection._views import Views
from tests.naive import changes as naive
from tests.signals import noise

pytestmark = pytest.mark.filterwarnings("error")
t = np.arange(3000)


def wave(seed=0):
    return np.sin(t / 8) + 0.05 * noise(len(t), seed)


def flagged(result):
    return result.table.loc[result.table["anomaly"], ["start", "end"]].to_numpy()


@pytest.mark.parametrize(
    ("length", "spoil"),
    [
        (1, lambda x: x + 1),
        (40, lambda x: x + 0.4 * noise(40, 1)),
        (100, lambda x: np.sin(t[:100] / 4)),
        (150, np.zeros_like),
        (300, lambda x: x + 1.5),
    ],
    ids=["spike", "noise", "fast", "dropout", "offset"],
)
@pytest.mark.parametrize("normal", [None, slice(0, 1000)])
def test_an_anomaly_is_found_at_its_length(length, spoil, normal):
    x = wave()
    x[1800 : 1800 + length] = spoil(x[1800 : 1800 + length])
    assert_allclose(
        flagged(find_anomalies(x, normal)), [[1800, 1800 + length]], atol=4 + length / 4
    )


def test_stationary_series_have_strangest_stretches_but_no_anomaly():
    for x in wave(), noise(3000), lfilter([1], [1, -0.9], noise(3000)), np.sin(t / 8):
        table = find_anomalies(x).table
        assert not table["anomaly"].any()
        assert table["score"].is_monotonic_decreasing
    assert find_anomalies(np.ones(200)).table.empty


def test_a_twin_is_no_excuse_and_with_a_normal_part_nor_are_many():
    x, places = wave(), np.arange(100, 3000, 201)
    x[places[[2, 9]]] += 1.5
    assert_allclose(np.sort(flagged(find_anomalies(x))[:, 0]), places[[2, 9]], atol=4)
    x = wave()
    x[places] += 1.5
    assert_allclose(np.sort(flagged(find_anomalies(x, wave(1)))[:, 0]), places, atol=4)


def test_a_short_series_is_judged_as_surely_as_its_normal_part_allows():
    assert_allclose(
        flagged(find_anomalies(np.where(t[:30] == 10, 30, noise(30)), noise(3000, 1))),
        [[10, 11]],
        atol=2,
    )


def test_a_recording_that_is_all_abnormal():
    assert_allclose(flagged(find_anomalies(noise(3000), wave())), [[0, 3000]], atol=20)


def test_times_channels_units_and_gaps():
    signal = np.array([noise(3000, 2), wave()])
    signal[1, 2000:2100], signal[:, 500:600] = 0, 9
    bad = pd.DataFrame({"onset": [5.0], "duration": [1.0], "label": ["bad"]})
    x = Recording(signal, 0.01, ["a", "b"], units="mV", annotations=bad)
    normal = Recording(1000 * np.array([wave(1), noise(3000, 3)]), 0.01, ["b", "a"], units="uV")
    for result in find_anomalies(x), find_anomalies(x, normal):
        assert_allclose(flagged(result), [[20, 21]], atol=0.2)
        assert result.table.loc[0, "channel"] == "b"
        assert_allclose(result.segments[0], [2000, 2100], atol=20)
    assert str(result).startswith("1 anomaly")


def test_a_normal_recording_of_a_higher_rate_draws_a_warning():
    with pytest.warns(UserWarning, match="higher rate than x"):
        find_anomalies(Recording(noise(500), 0.01), Recording(noise(1000, 1), 0.005))


def test_a_channel_without_a_normal_part_is_its_own_measure_and_a_riddled_one_is_named():
    x = np.array([wave(), wave(1)])
    x[0, 50:1000], x[0, 2000:2100] = np.nan, 0
    assert_allclose(flagged(find_anomalies(x, slice(0, 1000))), [[2000, 2100]], atol=25)
    x[0, ::3] = np.nan
    with pytest.warns(UserWarning, match="'ch0'"):
        find_anomalies(x)


def test_offset_and_scale_change_nothing():
    x = np.round(1000 * wave())
    x[900] += 900
    x.flags.writeable = False
    table = find_anomalies(x).table
    for same in x + 1e9, x * 1e-12, x.astype(np.int16):
        pd.testing.assert_frame_equal(find_anomalies(same).table.head(1), table.head(1), rtol=1e-3)


@pytest.mark.parametrize(
    ("x", "normal", "message"),
    [
        (noise(63), None, "too short"),
        (noise(500), 200, "slice"),
        (noise(500), slice(0, 20), "too short"),
        (noise(500), slice(None), "of x without a gap"),
        (noise(500), noise((2, 500)), "channel"),
        (noise(5001), None, "at most"),
    ],
)
def test_refusals(x, normal, message, monkeypatch):
    monkeypatch.setattr(_anomalies, "MAX_LENGTH", 5000)
    with pytest.raises(ValueError, match=message):
        find_anomalies(x, normal)


@pytest.mark.parametrize(("rank", "floor"), [(1, 0.0), (3, 0.0), (2, 2.0)])
def test_distances_equal_their_naive_twin(rank, floor):
    states, places = noise((400, 8)).astype(np.float32), 3 * np.arange(400)
    parts = places // 250
    found = References(states, places, parts).distances(states, places, 20, rank, floor)
    assert_allclose(found, np.maximum(naive.nearest(states, places, parts, 20, rank), floor), 1e-5)


def test_the_texture_of_a_ramp_is_its_step_at_each_scale():
    states = Views(0.01 * t).states(np.array([0, 50]), 32, "texture")
    assert_allclose(np.exp(states[:, 1:5]), 1.05 * 0.01 * np.array([[1, 2, 4, 8]] * 2), atol=2e-5)


def test_a_level_that_is_new_but_follows_from_the_past_is_no_anomaly(monkeypatch):
    x = np.exp(-t / 700) * np.sin(t / 3) + 0.01 * noise(3000)
    assert not find_anomalies(x).table["anomaly"].any()
    monkeypatch.setattr(_anomalies, "EXAMINED", np.inf)
    assert find_anomalies(x).table["anomaly"].any()


WANDERING = {
    "random walk": noise(3000, 1).cumsum(),
    "growth": np.exp(t / 700) * (1 + 0.05 * noise(3000)),
    "warm-up": 5 * np.exp(-t / 300) + 0.1 * noise(3000),
    "cycle on a trend": wave() + t / 500,
}


@pytest.mark.parametrize("name", WANDERING)
def test_the_levels_that_a_series_wanders_to_are_no_anomaly(name):
    assert not len(flagged(find_anomalies(WANDERING[name])))


@pytest.mark.parametrize("name", ["random walk", "cycle on a trend"])
def test_what_wanders_in_its_normal_part_may_go_on_but_not_leap(name):
    x, normal = WANDERING[name].copy(), slice(0, 1500)
    assert not len(flagged(find_anomalies(x, normal)))
    assert_allclose(flagged(find_anomalies(x + 50 * x.std(), x)), [[0, 3000]], atol=20)
    x[2000] += 12 * np.diff(x).std()
    assert_allclose(flagged(find_anomalies(x, normal)), [[2000, 2001]], atol=4)


@pytest.mark.parametrize("normal", [None, slice(0, 1500)])
def test_counts_are_no_anomaly_until_one_is_far_too_high(normal):
    random = np.random.default_rng(0)
    for rate in 0.01, 0.03, 0.05, 0.3:
        counts = random.poisson(rate, 3000)
        assert not len(flagged(find_anomalies(counts, normal)))
        counts[2000] = 12
        assert_allclose(flagged(find_anomalies(counts, normal)), [[2000, 2001]], atol=4)


def test_one_step_is_an_anomaly_in_a_square_wave():
    x = 1.0 * (t % 50 < 25)
    x[2010] = 0
    assert_allclose(flagged(find_anomalies(x)), [[2010, 2011]], atol=4)


@pytest.mark.parametrize("normal", [None, slice(0, 1500)])
def test_a_pause_stands_out_among_pulses_of_all_sizes(normal):
    for seed in range(3):
        sizes, rates = (np.interp(t, t[::150], row) for row in noise((2, 20), seed))
        x = np.exp(0.3 * sizes) * np.exp(np.sin(np.cumsum(1 + 0.1 * rates) / 12))
        x[2000:2500] = np.median(x)
        found = flagged(find_anomalies(x + 0.02 * noise(3000), normal))
        assert (np.abs(found - [2000, 2500]).max(axis=1) < 150).any()


@pytest.mark.parametrize("name", ["cycle", "noise"])
def test_the_quiet_end_of_a_drift_is_no_pause(name):
    for seed in range(3):
        x = np.exp(t / 600) * (wave(seed) if name == "cycle" else 1 + 0.2 * noise(3000, seed))
        assert "pause" not in find_anomalies(x).table.query("anomaly")["form"].tolist()


@pytest.mark.parametrize("normal", [None, slice(0, 1000)])
@pytest.mark.parametrize(
    "spoil",
    [lambda x: x + 0.8, lambda x: 0.55 * x, lambda x: lfilter([0.8], [1, -0.6], x)],
    ids=["level", "size", "colour"],
)
def test_a_slight_shift_in_noise_is_found_if_it_is_long(spoil, normal):
    for seed in range(2):
        x = noise(3000, seed).copy()
        x[1800:2150] = spoil(x[1800:2150])
        assert_allclose(flagged(find_anomalies(x, normal)), [[1800, 2150]], atol=90)


def test_noisy_cycles_drifts_and_heavy_tails_have_no_weak_blocks():
    for seed in range(8):
        random, shocks = np.random.default_rng(seed), noise(3000, seed)
        cycles = np.sin(np.outer(random.uniform(0.05, 0.4, 2), t)).sum(axis=0) + 0.2 * shocks
        for x in cycles, (1 + t / 4000) * shocks, np.exp(shocks), random.poisson(0.05, 3000):
            assert not list(weak_blocks(standardize(1.0 * x), 0))


@pytest.mark.parametrize("normal", [None, slice(0, 4000)])
def test_an_early_heartbeat_of_the_usual_shape_is_the_strangest(normal):
    table = pd.read_csv(files("sktime.datasets") / "data" / "mitdb" / "mitdb.csv")
    first = find_anomalies(table["data"].to_numpy(), normal).table.iloc[0]
    assert (first["anomaly"], first["form"]) == (True, "rhythm")
    assert table["label"][int(first["end"])]


def test_a_rhythm_may_vary_drift_and_have_gaps():
    for seed in range(4):
        lengths = np.linspace(80, 50, 48) * np.exp(0.04 * noise(48, seed))
        x = np.exp(-(np.subtract.outer(t, lengths.cumsum()) ** 2) / 8).sum(axis=1)
        x += 0.03 * noise(3000, seed)
        x[1000:1150] = np.nan
        assert all(score < 2 for score, *_ in mistimed_cycles(x, 0))
        skipped = int(lengths[:30].sum())
        x[skipped - 10 : skipped + 10] = 0
        score, start, stop, *_ = max(mistimed_cycles(x, 0))
        assert score > 2.5
        assert start < skipped < stop


def test_chaos_without_noise_seldom_has_an_anomaly_but_for_a_fault():
    false_alarms = beside_faults = 0
    for system, seed in product(["moore_spiegel", "windmi", "lorenz", "logistic"], range(4)):
        x = simulate(system, 5000, random_state=seed)[0]
        false_alarms += len(flagged(find_anomalies(x))) > 0
        x[3000:3100] += x.std()
        is_fault = np.abs(flagged(find_anomalies(x)).mean(axis=1) - 3050) < 100
        assert is_fault.any()
        beside_faults += not is_fault.all()
    assert false_alarms <= 1
    assert beside_faults <= 2


@pytest.mark.parametrize("x", [noise(3000), np.sin(t / 40) + 0.1 * noise(3000)])
def test_a_smooth_bump_is_not_taken_for_a_drift(x):
    bump = 2.5 * x.std() * np.exp(-(((t - 1500) / 50) ** 2))
    assert_allclose(flagged(find_anomalies(x + bump)).mean(axis=1), [1500], atol=40)


def test_chaos_follows_its_rule_on_its_rarest_orbit_and_not_across_a_splice():
    z = standardize(simulate("lorenz", 3000, noise=0.02, random_state=0)[0])
    rarest = int(np.convolve(np.abs(z), np.ones(16), "same")[50:-50].argmin()) + 50
    assert follows_the_rule(z, 0, [(rarest - 16, rarest + 16)]).all()
    z[rarest:] = z[rarest:][::-1].copy()
    assert not follows_the_rule(z, 0, [(rarest - 16, rarest + 16)]).any()


@pytest.mark.parametrize("place", [3, 1503])
def test_a_spike_that_no_forecast_reaches_is_not_excused(place):
    x = noise(3000)
    x[1400:1500], x[place] = np.nan, 30
    assert_allclose(flagged(find_anomalies(x)).mean(axis=1), [place], atol=4)


@pytest.mark.parametrize("period", [40.01, 57.33, 50.27, 101.91])
@pytest.mark.parametrize("shape", [np.sin, lambda phase: np.exp(3 * np.cos(phase))])
def test_a_clean_cycle_may_slip_against_the_clock(shape, period):
    x = shape(2 * np.pi * np.arange(6000) / period)
    assert not len(flagged(find_anomalies(x, slice(0, 2000))))
    x[4000:4100] *= 1.1
    starts, stops = flagged(find_anomalies(x, slice(0, 2000))).T
    assert len(starts) and starts.max() < 4100 and stops.min() > 4000
    assert stops.max() - starts.min() < 300


@pytest.mark.parametrize("period", [40.01, 80.02])
def test_a_slow_slip_may_last_for_most_of_a_series(period):
    phase = 2 * np.pi * np.arange(12000) / period
    assert not len(flagged(find_anomalies(np.sin(phase) + np.sin(2 * phase + 1) / 2, slice(5000))))
