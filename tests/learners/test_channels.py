import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from scipy.spatial.distance import pdist

from sklchaos import ChaosClassifier, ChaosFeatures, Recording
from sklchaos._learners import covariances
from sklchaos._learners.covariances import SHRINKAGE, BandCovariances
from sklchaos._learners.table import _ensemble
from sklchaos._learners.table._views import Sketch
from tests.naive import covariances as naive


def mixed(count, n_channels, length, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n_channels, n_channels)) @ rng.normal(size=(count, n_channels, length))


@pytest.mark.parametrize("length", [50, 63])
def test_each_band_is_the_logarithm_of_scipys_cross_spectra(length):
    X = mixed(1, 3, length)
    step = BandCovariances(8).fit(X)
    row, (bands, first, second) = step.transform(X)[0], step.layout()
    edges = [*(length / 2 ** (1 + np.arange(10) / 3)), 0]
    for band in range(10):
        own, matrix = (
            bands == band,
            naive.log_covariance(X[0], *edges[band : band + 2][::-1], SHRINKAGE),
        )
        assert np.linalg.norm(row[own]) == pytest.approx(np.linalg.norm(matrix), rel=1e-4)
        assert_allclose(row[own & (first == second)], np.diag(matrix), atol=1e-4)
        assert row[own][1] == pytest.approx(np.sqrt(2) * matrix[0, 1], abs=1e-4)


def test_units_only_shift_the_diagonal():
    X, gains = mixed(2, 3, 60), np.array([1e-150, 1, 1e150])
    step = BandCovariances(8).fit(X)
    _, first, second = step.layout()
    shift = step.transform(X * gains[:, None]) - step.transform(X)
    assert_allclose(shift[1], (first == second) * 2 * np.log(gains[first]), atol=1e-7)
    blind = BandCovariances(8, amplitude=False).fit(X)
    assert_allclose(blind.transform(X * gains[:, None]), blind.transform(X), atol=1e-7)


def test_a_flat_channel_and_a_missing_band_leave_the_rest():
    X = mixed(1, 3, 60)
    step = BandCovariances(8).fit(X)
    bands, first, second = step.layout()
    X[0, 1] = 4
    with pytest.warns(UserWarning, match="undefined"):
        row = step.transform(X[..., :30])[0]
    assert (np.isnan(row) == (first == 1) | (second == 1) | (bands >= 6)).all()


def test_very_many_channels_are_measured_in_sets(monkeypatch):
    X = mixed(1, 6, 60)
    alone = BandCovariances(8).fit_transform(X[:, 3:])
    monkeypatch.setattr(covariances, "MAX_CHANNELS", 4)
    step = BandCovariances(8).fit(X)
    assert_allclose(step.transform(X)[:, step.layout()[1] >= 3], alone)


def test_a_sketch_keeps_weighted_distances():
    rng = np.random.default_rng(0)
    table, weights = rng.normal(size=(8, 9000)) + rng.normal(size=(8, 1)), rng.random(9000)
    weights[:500] = 0
    sketched = Sketch.of(weights, 2048)(table.astype(np.float32))
    assert_allclose(pdist(sketched), pdist(table * np.sqrt(weights)), rtol=0.06)


def study(n_subjects, seed):
    """Each subject has its own gains, and patients have one more source, weak in every channel."""
    rng, subjects = np.random.default_rng(seed), np.arange(n_subjects).repeat(3)
    X, y = rng.normal(size=(len(subjects), 24, 48)), subjects % 2
    X += (
        0.4
        * np.cos(np.arange(24) ** 2)[:, None]
        * rng.normal(size=(len(y), 1, 48))
        * y[:, None, None]
    )
    return X * rng.lognormal(0, 0.1, (n_subjects, 24, 1))[subjects], y, subjects


def test_a_source_spread_over_many_channels_is_learned_from_few_subjects():
    X, y, subjects = study(12, 0)
    model = ChaosClassifier(n_estimators=25).fit(X, y, groups=subjects)
    new, truth, _ = study(30, 1)
    with_views = model.score(new, truth)
    for name in "covariances", "broad":
        del model._ensemble.shares[name]
    assert with_views > model.score(new, truth) + 0.05


def test_many_channels_get_fewer_columns_unless_a_preset_is_named():
    X, y = mixed(10, 8, 30), np.arange(10) % 2

    def families(X, **options):
        return set(ChaosClassifier(n_estimators=5, **options).fit(X, y).features_.families_)

    assert families(X) < families(X[:, :7]) == families(X, preset="learning")
    assert families(X, families=["shapes"]) == {"shapes"}


def test_a_columns_measure_and_channels_are_those_of_its_name():
    features = ChaosFeatures("fast").fit(mixed(2, 4, 30))
    measures, first, second = features._bank().layout()
    names = pd.Series(features.get_feature_names_out())
    assert_array_equal(measures, pd.factorize(names.str.replace(r"ch\d_", "", regex=True))[0])
    channels = names.str.findall(r"ch(\d)_")
    assert_array_equal([first, second], [channels.str[end].astype(int) for end in (0, -1)])


def test_a_weak_effect_in_every_channel_is_found_by_pooling(monkeypatch):
    rng, y = np.random.default_rng(0), np.arange(330) % 2
    X = rng.normal(size=(330, 16, 48))
    X[y == 1] = lfilter([1], [1, -0.07], X[y == 1])

    def accuracy():
        model = ChaosClassifier(n_estimators=100, families=["spectrum", "symbols"])
        model.fit(X[:30], y[:30])._ensemble.shares = {"guided": 1.0}
        return model.score(X[30:], y[30:])

    pooled = accuracy()
    monkeypatch.setattr(_ensemble, "POOLED_GAIN", 0)
    assert pooled > accuracy() + 0.02


def test_importances_name_the_channels():
    X, y = mixed(12, 2, 30), np.arange(12) % 2
    X[y == 1, 1] *= 5
    model = ChaosClassifier(n_estimators=10).fit([Recording(x, 1, ["Fz", "Cz"]) for x in X], y)
    assert model.importances("column").index[0].startswith("Cz_amplitude")
