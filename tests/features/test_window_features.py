"""What the base class gives every feature transformer, seen through RQAFeatures."""

import dataclasses
import tracemalloc

import numpy as np
import pytest
from joblib import Memory
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklchaos import DelayEmbedding, Recording, RQAFeatures, Segmenter, WindowFeatures
from sklchaos.features import UndefinedMeasureWarning
from sklchaos.measures import rqa


def walks(*shape):
    return np.sin(np.random.default_rng(0).normal(0, 0.3, shape).cumsum(axis=-1))


def row(x, **options):
    return dataclasses.astuple(rqa(x, dimension=2, delay=1, **options))


def test_channels_are_one_state_or_measured_apart():
    X = walks(1, 2, 200)
    np.testing.assert_array_equal(RQAFeatures(2, 1).fit_transform(X)[0], row(X[0]))
    apart = RQAFeatures(2, 1, channels="separate").fit(X)
    np.testing.assert_array_equal(apart.transform(X)[0], row(X[0, 0]) + row(X[0, 1]))
    assert apart.get_feature_names_out()[17] == "ch1_det"


def test_several_radii_are_named():
    features = RQAFeatures(2, 1, radius=[0.3, 0.5], pooling=["mean"]).set_output(transform="pandas")
    table = features.fit_transform(walks(1, 200))
    assert table["lam_radius0.5_mean"][0] == rqa(walks(200), dimension=2, delay=1, radius=0.5).lam


@pytest.mark.parametrize("n_windows", [5, 700])
def test_pooling_skips_undefined_windows_and_warns_once(n_windows):
    X = walks(1, n_windows, 1, 200)
    X[0, 1] = X[0, -1] = 0.1
    windows = np.array([row(window) for window in X[0]])
    expected = [f(windows, axis=0) for f in (np.nanmean, np.nanstd, np.nanmin, np.nanmax)]
    expected += list(np.nanpercentile(windows, [50, 90], axis=0))
    features = RQAFeatures(2, 1, pooling=["mean", "std", "min", "max", "median", "q90"])
    with pytest.warns(UndefinedMeasureWarning, match=f"2 of {n_windows} windows") as caught:
        pooled = features.fit_transform(X)
    assert len(caught) == 1
    np.testing.assert_allclose(pooled[0], np.transpose(expected).ravel(), atol=1e-12)


def test_a_row_depends_on_neither_the_batch_nor_the_workers():
    X = [walks(n, 1, 200) + n for n in (3, 3, 700, 1)]
    alone = [RQAFeatures(2, 1).fit_transform([x])[0] for x in X]
    np.testing.assert_array_equal(RQAFeatures(2, 1, n_jobs=2).fit_transform(X), alone)


def test_progress_is_shown_on_request(capsys):
    RQAFeatures(2, 1, verbose=True).fit_transform(walks(3, 200))
    assert "3/3" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore::sklchaos.features.UndefinedMeasureWarning")
def test_overlapping_windows_are_never_all_copied():
    X = walks(1, 200_000)
    model = make_pipeline(Segmenter(100, 10), DelayEmbedding(3, 2), RQAFeatures(radius=0.5))
    model.fit_transform(X[:, :500])
    tracemalloc.start()
    model.fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * X.nbytes  # a copy would be 30 times


@pytest.fixture
def computed(monkeypatch):
    """The size of each batch that RQAFeatures measures."""
    sizes, measure = [], RQAFeatures._measure_batch

    def counting(self, windows):
        sizes.append(len(windows))
        return measure(self, windows)

    monkeypatch.setattr(RQAFeatures, "_measure_batch", counting)
    return sizes


def test_a_search_computes_each_row_once(computed, tmp_path):
    model = make_pipeline(RQAFeatures(2, 1, memory=tmp_path), RandomForestClassifier(1))
    grid = {"randomforestclassifier__max_depth": range(1, 11)}
    GridSearchCV(model, grid, cv=5).fit(walks(20, 200), [0, 1] * 10)
    assert sum(computed) == 20


def test_no_change_gets_a_stale_row(computed, tmp_path, monkeypatch):
    X, features = walks(2, 200), RQAFeatures(2, 1, memory=Memory(tmp_path))
    first = features.fit_transform(X)
    np.testing.assert_array_equal(features.set_params(n_jobs=2).fit_transform(list(X)), first)
    assert computed == [2]
    X[1, 100] += 1e-9
    features.set_params(n_jobs=1).fit_transform(X)
    features.set_params(metric="manhattan").fit_transform(X)
    monkeypatch.setattr("sklchaos._core.storage.digest._library_digest", lambda: "the next version")
    features.fit_transform(X)
    assert computed == [2, 1, 2, 2]


@pytest.mark.parametrize("kept", [0, 20, 150])
def test_a_file_cut_short_is_computed_again(kept, tmp_path):
    features = RQAFeatures(2, 1, memory=tmp_path)
    expected = features.fit_transform(walks(1, 200))
    (path,) = tmp_path.rglob("*.npy")
    path.write_bytes(path.read_bytes()[:kept])
    np.testing.assert_array_equal(features.fit_transform(walks(1, 200)), expected)


class Level(WindowFeatures):
    cache_version = 1

    def __init__(self, *, too_short="raise", memory=None):
        self.too_short, self.memory = too_short, memory

    def _columns(self):
        return ["level"]

    def _length_needed(self):
        return 3, "a level"

    def _measure(self, window):
        return [window.mean()]


def test_the_cache_follows_an_edit_of_a_subclass(tmp_path, monkeypatch):
    assert Level(memory=tmp_path).fit_transform([[1, 2, 6]]) == 3
    assert len(list(tmp_path.rglob("*.npy"))) == 1
    monkeypatch.setattr(Level, "_measure", lambda self, window: [window.max()])
    assert Level(memory=tmp_path).fit_transform([[1, 2, 6]]) == 6


def test_a_subclass_without_a_version_of_its_own_is_not_cached(tmp_path):
    class Unversioned(Level):
        pass

    with pytest.warns(UserWarning, match="cache_version"):
        assert Unversioned(memory=tmp_path).fit_transform([[1, 2, 6]]) == 3
    assert not list(tmp_path.rglob("*.npy"))


def test_a_row_of_zeros_on_disk_is_computed_again(tmp_path):
    Level(memory=tmp_path).fit_transform([[1, 2, 6]])
    (path,) = tmp_path.rglob("*.npy")
    path.write_bytes(path.read_bytes().replace(np.float64(3).tobytes(), bytes(8)))
    assert Level(memory=tmp_path).fit_transform([[1, 2, 6]]) == 3


def test_too_short_recordings_give_nan_on_request():
    X = [np.ones(9), np.ones(2), np.zeros(7)]
    with pytest.raises(ValueError, match=r'Recording 1 is too short.*too_short="nan"'):
        Level().fit(X)
    features = Level(too_short="nan")
    np.testing.assert_array_equal(features.fit_transform(X), [[1], [np.nan], [0]])
    np.testing.assert_array_equal(features.transform(X[1:2]), [[np.nan]])
    np.testing.assert_array_equal(features.transform_windows(X)["level"], [1, np.nan, 0])


def test_a_model_is_not_asked_about_far_shorter_recordings():
    assert Level().fit(np.ones((2, 1, 800))).transform([np.ones(9)]) == 1
    with pytest.raises(ValueError, match="trained on 800"):
        Level().fit(np.ones((2, 1, 800)), [0, 1]).transform([np.ones(9)])


@pytest.mark.filterwarnings("error")
def test_a_length_that_gives_the_label_away_is_cut():
    y = np.arange(40) % 2
    X = [np.abs(np.arange(-495 - 5 * label, 495 + 5 * label)) for label in y]
    with pytest.warns(UserWarning, match="only the middle 990 samples"):
        assert np.ptp(Level().fit_transform(X, y)) == 0
    assert np.ptp(Level().fit_transform(X, np.arange(40) // 20)) > 0
    with pytest.warns(UserWarning, match="only the middle 9 windows"):
        model = make_pipeline(Segmenter(100), Level()).fit(X, y)
    assert model[-1].max_windows_ == 9


def test_each_window_has_a_row_with_its_times():
    ramp = np.arange(50.0)
    steps = make_pipeline(Segmenter(20, 15, gaps="skip"), DelayEmbedding(2, 1))
    windows = steps.fit_transform([Recording(ramp), Recording(np.where(ramp == 3, np.nan, ramp))])
    table = Level().fit(windows).transform_windows(windows)
    assert list(table) == ["recording", "start", "end", "ch0_level", "ch1_level"]
    expected = [
        [r, s, s + 20, s + 9, s + 10] for r, s in [(0, 0), (0, 15), (0, 30), (1, 15), (1, 30)]
    ]
    assert table.to_numpy().tolist() == expected


def test_the_times_of_windows_are_seconds_or_unknown():
    windows = Segmenter(20).fit_transform([Recording(np.arange(50.0), 0.5)])
    assert Level().fit(windows).transform_windows(windows)["end"].tolist() == [10, 20]
    with pytest.warns(UserWarning, match="where its windows were cut"):
        assert Level().fit(windows[:, ::-1]).transform_windows(windows[:, ::-1])["end"].isna().all()


def test_pooling_the_windows_gives_the_row():
    windows = Segmenter(100, 30).fit_transform(walks(3, 300))
    features = RQAFeatures(2, 1).fit(windows)
    pooled = features.transform_windows(windows).groupby("recording").mean()
    np.testing.assert_allclose(
        pooled[features.get_feature_names_out()], features.transform(windows)
    )
