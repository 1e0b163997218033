import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from sklchaos import (
    CNN2DClassifier,
    CNNClassifier,
    LSTMClassifier,
    MLPClassifier,
    Recording,
    Segmenter,
)
from sklchaos.classifiers._network import hold_out

QUICK = {"epochs": 3, "learning_rate": 0.02, "random_state": 0}
SERIES_NETWORKS = [LSTMClassifier(8, **QUICK), CNNClassifier((8, 8), **QUICK)]
NETWORKS = [*SERIES_NETWORKS, MLPClassifier((8,), **QUICK), CNN2DClassifier((4,), **QUICK)]
each_network = pytest.mark.parametrize("network", NETWORKS, ids=lambda n: type(n).__name__)
each_series_network = pytest.mark.parametrize("network", SERIES_NETWORKS, ids=["LSTM", "CNN"])


def tones(count=40, length=32, seed=0):
    rng = np.random.default_rng(seed)
    y = np.resize(["slow", "fast"], count)
    phase = np.where(y == "slow", 0.3, 1.5)[:, None] * np.arange(length)
    return np.sin(phase + rng.uniform(0, 7, (count, 1))) + rng.normal(0, 0.1, phase.shape), y


def noise(count=300):
    rng = np.random.default_rng(0)
    return rng.normal(size=(count, 20)), rng.integers(2, size=count)


@each_network
def test_a_seed_repeats_under_threads_and_another_differs(network):
    X, y = tones()

    def probabilities(seed):
        return clone(network).set_params(random_state=seed).fit(X, y).predict_proba(X)

    with ThreadPoolExecutor(2) as pool:
        first, second, other = pool.map(probabilities, [1, 1, 2])
    assert_array_equal(first, second)
    assert not np.allclose(first, other)


@each_network
@pytest.mark.parametrize("seed", [None, 0])
def test_global_generators_are_left_alone(network, seed):
    def states():
        legacy = np.random.get_state()  # noqa: NPY002
        return torch.get_rng_state().tolist(), pickle.dumps(legacy), random.getstate()

    X, y = tones()
    before = states()
    clone(network).set_params(random_state=seed).fit(X, y).predict(X)
    assert states() == before


@each_network
def test_a_pickle_holds_no_tensor_and_predicts_without_its_device(network):
    X, y = tones()
    fitted = clone(network).fit(X, y)
    expected = fitted.predict_proba(X)
    stored = pickle.dumps(fitted.set_params(device="cuda:99"))
    assert b"torch" not in stored
    assert_array_equal(pickle.loads(stored).predict_proba(X), expected)


@each_network
def test_offset_scale_and_batch_do_not_change_the_result(network):
    X, y = tones()
    fitted = clone(network).fit(X, y)
    expected = fitted.predict_proba(X)
    assert_allclose(fitted.predict_proba(X[3:4]), expected[3:4], atol=1e-13)
    for changed in (X * 1e-12, X + 1e9):
        assert_allclose(clone(network).fit(changed, y).predict_proba(changed), expected, atol=1e-3)


@pytest.mark.parametrize("network", [LSTMClassifier, CNNClassifier])
def test_default_scaling_sees_shape_and_amplitude(network):
    X, y = tones(120)
    loud = np.arange(120) % 4 < 2
    X, y = X * np.where(loud, 5, 1)[:, None], np.char.add(y, loud.astype(str))
    assert network(epochs=12, random_state=0).fit(X[:80], y[:80]).score(X[80:], y[80:]) > 0.95


@each_series_network
def test_a_recording_gets_the_mean_of_its_windows(network):
    X, y = tones(length=96)
    model = make_pipeline(Segmenter(32), clone(network)).fit(X, y)
    windows = model[-1].predict_proba(X.reshape(-1, 32)).reshape(len(X), 3, 2)
    assert_allclose(model.predict_proba(X), windows.mean(axis=1))
    assert_allclose(model[-1].predict_proba(list(X)), windows.mean(axis=1))


@each_series_network
def test_unequal_lengths_and_several_channels(network):
    X, y = tones(length=80)
    X = [np.stack([x, x**2])[:, : 30 + i] for i, x in enumerate(X)]
    fitted = clone(network).fit(X, y)
    assert fitted.window_ == 30
    assert fitted.score([x[:, :25] for x in X], y) > 0.9


def test_a_long_recording_counts_no_more_than_a_short_one():
    network = LSTMClassifier(4, epochs=30, batch_size=64, learning_rate=0.05, random_state=0)
    network.fit([np.zeros(200), np.zeros(10)], [0, 1])
    assert_allclose(network.predict_proba([np.zeros(10)]), 0.5, atol=0.1)


@pytest.mark.parametrize(
    ("class_weight", "share"), [(None, 0.1), ("balanced", 0.5), ({"a": 1, "b": 27}, 0.75)]
)
def test_class_weights_set_the_probability_that_minimises_the_loss(class_weight, share):
    X, y = np.zeros((50, 2)), np.repeat(["a", "b"], [45, 5])
    network = MLPClassifier((), epochs=100, batch_size=50, learning_rate=0.1, random_state=0)
    network.set_params(class_weight=class_weight).fit(X, y)
    assert network.predict_proba(X)[0, 1] == pytest.approx(share, abs=0.02)


def test_early_stopping_keeps_the_best_epoch():
    X, y = noise()
    network = MLPClassifier(patience=4, random_state=0).fit(X, y)
    assert network.best_epoch_ == network.history_["validation_loss"].idxmin()
    assert len(network.history_) == network.best_epoch_ + 5
    shorter = clone(network).set_params(epochs=network.best_epoch_ + 1).fit(X, y)
    assert_array_equal(network.predict_proba(X), shorter.predict_proba(X))


def test_without_patience_or_enough_data_all_epochs_run(capsys):
    watched = MLPClassifier(epochs=6, patience=None, verbose=True).fit(*noise())
    assert watched.history_.shape == (6, 3)
    assert "6/6" in capsys.readouterr().err
    assert MLPClassifier(epochs=6, patience=1).fit(*noise(40)).history_.shape == (6, 1)


def test_validation_never_sees_windows_of_a_training_recording():
    X, y = noise(100)
    copies = np.repeat(X[:, None, None], 10, axis=1)
    network = CNNClassifier((16,), readout="flatten", validation_fraction=0.4, patience=None)
    network.set_params(epochs=8, learning_rate=0.02, random_state=0).fit(copies, y)
    assert network.history_["loss"].iloc[-1] < 0.1
    assert network.history_["validation_accuracy"].iloc[-1] < 0.75


def test_hold_out_takes_whole_groups_of_each_class_and_never_a_whole_class():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), 4)
    targets = (groups >= 10).astype(int)
    held = hold_out(targets, groups, 0.2, rng)
    assert np.bincount(targets[held]).tolist() == [8, 16]
    assert not set(groups[held]) & set(groups[~held])
    assert not hold_out(targets, targets, 0.9, rng).any()


def test_the_networks_of_the_studies_have_the_right_number_of_weights():
    def size(network, X):
        network.set_params(epochs=1).fit(X, np.arange(len(X)) % 3)
        return sum(weights.size for weights in network.weights_.values())

    lstm = LSTMClassifier(32, stride=1, readout="last", dense=(16, 16), scaling=None)
    assert size(lstm, np.eye(10)) == 4 * 32 * (1 + 32 + 2) + 33 * 16 + 17 * 16 + 17 * 3
    mlp = MLPClassifier((512, 256, 64), activation=("identity", "selu", "selu"))
    assert size(mlp, np.eye(6, 514)) == 515 * 512 + 513 * 256 + 257 * 64 + 65 * 3


def test_the_perceptron_reads_nan_as_the_mean_and_keeps_column_names():
    X, y = noise(50)
    table = pd.DataFrame(X[:, :2] + 5, columns=["det", "lam"])
    network = MLPClassifier(**QUICK).fit(table, y)
    assert network.feature_names_in_.tolist() == ["det", "lam"]
    assert_allclose(
        network.predict_proba(table.assign(det=np.nan)),
        network.predict_proba(table.assign(det=table["det"].mean())),
    )
    assert np.isfinite(network.fit(table.assign(det=np.nan), y).predict_proba(table)).all()


def test_batch_normalisation_survives_an_odd_example_out():
    network = CNNClassifier(batch_size=2, epochs=1).fit(*tones(5, length=4))
    assert np.isfinite(network.history_["loss"]).all()


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (MLPClassifier(device="cuda:99"), "cannot use device"),
        (MLPClassifier(activation=["relu"]), "1 name"),
        (MLPClassifier(dropout=1), "dropout"),
        (MLPClassifier((10**5, 10**5)), "limit is 100,000,000"),
        (MLPClassifier(learning_rate=1e30), "diverged"),
        (LSTMClassifier(readout="flatten"), "readout"),
        (CNNClassifier((8, 0)), "filters"),
    ],
)
def test_bad_settings_are_named(network, message):
    with pytest.raises(ValueError, match=message):
        network.fit(*tones())


def test_input_that_does_not_fit_is_refused():
    X, y = tones()
    with pytest.raises(ValueError, match=r"Recording 1 is too short.*flatten"):
        CNNClassifier(readout="flatten", epochs=1).fit(X, y).predict([X[0], X[1, :9]])
    with pytest.raises(ValueError, match="images of shape"):
        CNN2DClassifier().fit([np.eye(4), np.eye(4, 5)], [0, 1])
    with pytest.raises(ValueError, match="Segmenter"):
        LSTMClassifier().fit(np.zeros((2, 5_000_000), dtype=np.int8), [0, 1])


def test_importing_the_package_does_not_import_torch():
    code = "import sys, sklchaos; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_perceptron_reads_recordings_of_one_length_as_their_samples():
    X, y = np.random.default_rng(0).normal(size=(8, 20)), [0, 1] * 4
    of_table, rows = MLPClassifier((4,), **QUICK).fit(X, y), [Recording(x, 0.1) for x in X]
    np.testing.assert_array_equal(of_table.predict_proba(rows), of_table.predict_proba(X))
    with pytest.raises(ValueError, match="differ in length"):
        of_table.predict([rows[0], Recording(X[0, 1:], 0.1)])
