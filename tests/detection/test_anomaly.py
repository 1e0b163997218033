import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import sawtooth
from scipy.stats import zscore
from sklearn.pipeline import make_pipeline

from sklchaos import Recording, Segmenter
from sklchaos.datasets import simulate
from sklchaos.detection import ChaosAnomalyDetector
from sklchaos.detection._normal_model import RIDGE, NormalModel, _compress, log_p_values
from tests.signals import noise

pytestmark = pytest.mark.filterwarnings("error")


@cache
def of_noise():
    return ChaosAnomalyDetector(0.1, preset="fast").fit(noise((200, 128)))


def test_the_rate_holds_for_windows_and_for_longer_recordings():
    assert np.mean(of_noise().predict(noise((600, 128), 1)) < 0) == pytest.approx(0.1, abs=0.05)
    assert np.mean(of_noise().predict(list(noise((100, 640), 2))) < 0) < 0.18
    assert np.mean(of_noise().predict(noise((200, 128))) < 0) == pytest.approx(0.1, abs=0.006)


def test_a_small_change_of_parameter_is_found():
    def runs(count, a):
        return simulate("henon", 300, n_runs=count, parameters={"a": a}, random_state=count)[:, 0]

    detector = ChaosAnomalyDetector().fit(runs(40, 1.4))
    assert (detector.predict(runs(10, 1.33)) == -1).all()


def test_new_subjects_keep_the_rate():
    def subjects(count, seed):
        memories = np.random.default_rng(seed).uniform(-0.8, 0.8, (count, 1, 1))
        white = noise((count, 5, 101), seed)
        X = white[..., 1:] + memories * white[..., :-1]
        return [Recording(x, group=group) for group, own in enumerate(X) for x in own]

    detector = ChaosAnomalyDetector(0.1, preset="fast").fit(subjects(30, 0))
    assert np.mean(detector.predict(subjects(60, 1)) < 0) < 0.16
    with pytest.warns(UserWarning, match="4 subjects"):
        detector.fit(subjects(4, 0))


def test_one_long_recording_and_when_and_what_is_unusual():
    def machine(seed):
        return Recording(noise((2, 10_000), seed), 0.01, ["left", "right"])

    detector = ChaosAnomalyDetector(0.02, window=200, preset="fast").fit([machine(0)])
    new = machine(1)
    new.signal[1, 4000:4200] *= 4
    table = detector.score_windows([machine(2), new])
    worst = table.loc[table["score"].idxmin()]
    assert worst[["recording", "start", "end", "anomaly"]].tolist() == [1, 40, 42, True]
    assert detector.predict([new]) == -1
    finding = detector.explain([new]).iloc[0]
    assert finding[["start", "family", "channel"]].tolist() == [40, "amplitude", "right"]
    assert detector.score_windows([new], step=100)["start"].tolist() == list(range(99))


def test_a_dead_sensor_and_the_very_end_are_anomalies():
    late = noise(300, 1)
    late[-20:] += 30
    assert_array_equal(of_noise().predict([np.zeros(128), late]), [-1, -1])
    shapes_only = ChaosAnomalyDetector(0.1, preset="fast", amplitude=False).fit(noise((30, 128)))
    scores = shapes_only.score_samples([x := noise(128, 1), 1e6 * x + 5, 0 * x])
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)
    assert scores[2] < -3


@pytest.mark.parametrize("unit", [1.0, 1e-13])
def test_rounding_is_no_anomaly_but_a_small_offset_is(unit):
    rows = np.random.default_rng(0).normal(size=(160, 256))
    detector = ChaosAnomalyDetector().fit(unit * zscore(rows[:100], axis=1))
    single = unit * zscore(rows[100:].astype(np.float32), axis=1).astype(float)
    assert np.mean(detector.predict(single) < 0) < 0.15
    assert np.mean(detector.predict(single + 1e-3 * unit) < 0) > 0.3


def test_a_cycle_that_stays_away_and_a_glitch():
    def load(days, seed):
        return (1 + 3 * (np.arange(200 * days) % 200 < 80)) * (1 + 0.05 * noise(200 * days, seed))

    detector = ChaosAnomalyDetector(preset="fast", window=64).fit([load(30, 0)])
    idle, glitch = load(5, 1), load(5, 2)
    idle[400:480] /= 4
    glitch[440] = 1
    assert_array_equal(detector.predict([idle, glitch, load(5, 3)]), [-1, -1, 1])
    assert detector.explain([idle]).loc[0, "column"] == "waveform_length200"
    assert detector.score_windows([load(60, 4)])["anomaly"].mean() < 0.09


def test_the_rate_holds_at_phases_of_a_cycle_at_which_no_training_window_starts():
    def cycle(length, start):
        return np.sin((start + np.arange(length)) * np.pi / 12) + 0.1 * noise(length, start)

    detector = ChaosAnomalyDetector(preset="fast", window=48).fit([cycle(48 * 150, 0)])
    windows = detector.score_windows([cycle(480, start) for start in range(1, 24)])
    assert 0.005 < windows["anomaly"].mean() < 0.1


@pytest.mark.parametrize(
    ("shape", "period", "level"),
    [(np.sin, 25, 0.01), (np.sin, 8, 0.05), (np.sin, 37.3, 0), (sawtooth, 25, 0.01)],
)
def test_a_clean_cycle_may_start_between_two_samples(shape, period, level):
    def cycle(length, start, size=1):
        wave = size * shape(2 * np.pi * (start + np.arange(length)) / period)
        return noise((2, length), int(100 * start)) * [[level], [1]] + np.outer([1, 0], wave)

    detector = ChaosAnomalyDetector(preset="fast", window=200).fit([cycle(12_000, 0.3)])
    starts = np.random.default_rng(0).uniform(1, 99, 40)
    assert np.mean(detector.predict([cycle(200, start) for start in starts]) < 0) <= 0.15
    assert np.all(detector.predict([cycle(200, start, 1.2) for start in starts]) < 0)


def machine(speed, seed, fault=0.0, said=None):
    phase = 0.19 * speed * np.arange(500) + seed
    x = speed**2 * (np.sin(phase) + 0.4 * np.sin(7 * phase)) + fault * np.sin(3.6 * phase)
    return Recording(x + 0.05 * noise(500, seed), covariates={"speed": said or speed})


@pytest.mark.parametrize("speeds", [np.linspace(0.9, 1.1, 42), np.tile([1, 1.1, 1.2], 14)])
def test_normal_means_normal_for_the_covariates(speeds):
    order = np.random.default_rng(0).permutation(speeds)
    detector = ChaosAnomalyDetector(preset="fast").fit([machine(s, k) for k, s in enumerate(order)])

    def share(*settings, **options):
        return np.mean(
            detector.predict([machine(*settings, k, **options) for k in range(50, 70)]) < 0
        )

    assert share(1.015) <= 0.15
    assert share(1.015, fault=0.4) == share(1.1, said=1.0) == 1
    assert share(1.1, said=np.nan) <= 0.15
    with pytest.warns(UserWarning, match="speed.*far from"):
        detector.predict([machine(2, 0)])
    with pytest.raises(ValueError, match="lacks"):
        detector.predict([noise(500)])


def test_a_little_beyond_a_narrow_range_is_no_anomaly():
    speeds = np.random.default_rng(0).uniform(0.995, 1.005, 40)
    detector = ChaosAnomalyDetector(preset="fast").fit(
        [machine(s, k) for k, s in enumerate(speeds)]
    )
    with pytest.warns(UserWarning, match="far from"):
        assert np.mean(detector.predict([machine(1.015, k) for k in range(50, 70)]) < 0) <= 0.15


def test_windows_with_a_bad_span_are_left_out():
    x = noise(6400)
    x[1000:1100] = 50
    bad = pd.DataFrame({"onset": [1000.0], "duration": [100.0], "label": ["bad"]})
    marked = Recording(x, 1.0, annotations=bad)
    detector = ChaosAnomalyDetector(0.02, window=64, preset="fast").fit([marked])
    assert np.flatnonzero(detector.score_windows([marked])["score"].isna()).tolist() == [15, 16, 17]
    assert detector.predict([marked, Recording(x, 1.0)]).tolist() == [1, -1]


def test_the_automatic_window():
    assert of_noise().window_ == 128
    assert ChaosAnomalyDetector(0.2, preset="fast").fit([noise(2500)]).window_ == 100


def test_scores_ignore_the_batch_the_workers_and_pickling():
    X = list(noise((3, 400), 1))
    copy = pickle.loads(pickle.dumps(of_noise())).set_params(n_jobs=2)
    assert_allclose([copy.score_samples([x])[0] for x in X], of_noise().score_samples(X))


def test_after_a_segmenter():
    X = noise((3, 640))
    direct = ChaosAnomalyDetector(0.1, window=64, preset="fast").fit(X)
    piped = make_pipeline(Segmenter(64), ChaosAnomalyDetector(0.1, preset="fast")).fit(X)
    assert_allclose(piped.score_samples(X[::-1] * 2), direct.score_samples(X[::-1] * 2), 1e-5)


def test_the_distance_is_mahalanobis_with_a_ridge():
    table, new = noise((8, 20)), noise((3, 20), 1)
    model = NormalModel(table, np.ones(20), np.zeros(20))
    rows, others = (_compress((t - table.mean(axis=0)) / table.std(axis=0)) for t in (table, new))
    ridge = RIDGE * np.sum(rows**2) / len(rows)
    inverse = np.linalg.inv(rows.T @ rows / ridge + np.eye(20))
    assert_allclose(model.distances(new) ** 2, np.diag(others @ inverse @ others.T), rtol=1e-4)


def test_p_values_are_ranks_and_keep_falling():
    held_out = np.arange(1.0, 20)
    assert_allclose(10 ** log_p_values(np.array([0, 10, 19]), held_out), [1, 0.5, 0.05])
    assert np.all(np.diff(log_p_values(np.arange(100.0), held_out)) < 0)
    assert 10 ** log_p_values(np.ones(1), np.ones(19)) == pytest.approx(0.95)


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, noise((3, 50)), "needs 20"),
        ({"window": 200}, noise((30, 100)), "window=200"),
        ({"window": 4}, noise((30, 100)), "window must be"),
        ({"false_alarm_rate": 5}, noise((30, 100)), "false_alarm_rate"),
        ({"false_alarm_rate": 1e-9}, noise((30, 100)), "limit"),
        ({"window": 32}, noise((3, 10, 1, 64)), "already cut"),
    ],
)
def test_refusals(options, X, message):
    with pytest.raises(ValueError, match=message):
        ChaosAnomalyDetector(**options).fit(X)
