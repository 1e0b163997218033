import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sktime.utils.estimator_checks import check_estimator

from sklchaos import AmplitudeScaler, Recording
from sklchaos._learners.bank_table import UnfamiliarInputWarning
from sklchaos.clustering import ChaosClusterer, ConfoundWarning, _chaos
from sklchaos.clustering._embedding import Embedding, directions
from sklchaos.clustering._gaps import has_gap, k_means
from sklchaos.sktime import SktimeClusterer

pytestmark = pytest.mark.filterwarnings("error::sklchaos.clustering.ConfoundWarning")


def autoregressions(memories, length=256, seed=0):
    rng = np.random.default_rng(seed)
    return np.array([lfilter([1], [1, -m], rng.normal(size=length)) for m in memories])


Y = np.repeat([0, 1, 2], [24, 20, 16])
X = autoregressions(np.array([0, 0.8, -0.8])[Y])


@pytest.fixture(scope="module")
def fitted():
    return ChaosClusterer().fit(X)


def test_the_kinds_are_found_and_numbered_by_size(fitted):
    assert_array_equal(fitted.labels_, Y)
    assert (fitted.n_clusters_, fitted.is_separated_, fitted.confounds_) == (3, True, ())
    new = autoregressions([-0.8, 0, 0.8], seed=1)
    assert pickle.loads(pickle.dumps(fitted)).predict(new).tolist() == [2, 0, 1]
    assert_allclose(fitted.transform(X[7:9]), fitted.embedding_[7:9], atol=1e-6)
    with pytest.warns(UnfamiliarInputWarning):
        fitted.predict(np.zeros((1, 256)))


def test_the_order_of_the_rows_changes_nothing():
    order, noise = np.random.default_rng(0).permutation(40), autoregressions([0] * 40)
    labels = [ChaosClusterer(3).fit_predict(rows) for rows in (noise, noise[order])]
    assert adjusted_rand_score(labels[0][order], labels[1]) == 1


def test_one_kind_is_seldom_split():
    found = []
    for count in 12, 16, 24, 40, 90:
        white = autoregressions(np.zeros(count), seed=count)
        unequal = [x[: 64 if row % 2 else None] for row, x in enumerate(white)]
        by_degrees = autoregressions(np.linspace(-0.9, 0.9, count), seed=count)
        found += map(ChaosClusterer().fit_predict, [white, white.cumsum(1), unequal, by_degrees])
    assert np.mean([labels.any() for labels in found]) <= 0.05
    assert str(ChaosClusterer().fit(white).explain()).startswith("One cluster of 90 recordings")


def test_a_tone_that_fades_into_noise_is_one_cluster():
    rng, sizes = np.random.default_rng(0), np.logspace(-1.5, 0.7, 60)[:, None]
    tones = np.sin(0.3 * np.arange(300) + rng.uniform(0, 7, (60, 1)))
    assert ChaosClusterer().fit(tones + sizes * rng.normal(size=(60, 300))).n_clusters_ == 1


def test_tones_of_random_frequencies_are_one_cluster_and_two_bands_are_two():
    rng = np.random.default_rng(0)

    def n_clusters(frequencies):
        tones = np.sin(np.outer(frequencies, np.arange(300)) + rng.uniform(0, 7, (40, 1)))
        return ChaosClusterer().fit(tones + 0.1 * rng.normal(size=tones.shape)).n_clusters_

    counts = [n_clusters(rng.uniform(0.1, 1, 40)) for _ in range(8)]
    assert np.mean(np.array(counts) > 1) <= 1 / 8
    assert n_clusters(rng.uniform(0.2, 0.25, 40) * np.tile([1, 3], 20)) == 2


@pytest.mark.parametrize("kind", ["tone", "resonance", "bump"])
def test_many_recordings_that_differ_by_degrees_are_seldom_cut(kind):
    rng, times, n_cut = np.random.default_rng(0), np.arange(300), 0
    for size in np.linspace(0.1, 1, 6):
        degrees, noise = rng.uniform(0.1, 1, (120, 1)), size * rng.normal(size=(120, 300))
        if kind == "tone":
            rows = np.sin(degrees * times + rng.uniform(0, 7, (120, 1))) + noise
        elif kind == "bump":
            rows = 5 * np.exp(-(((times - 30 - 220 * degrees) / 10) ** 2)) + noise
        else:
            pulls = -1.9 * np.cos(2 * degrees[:, 0])
            rows = [lfilter([1], [1, pull, 0.9], x) for pull, x in zip(pulls, noise, strict=True)]
        n_cut += ChaosClusterer().fit(rows).n_clusters_ > 1
    assert n_cut <= 1


def test_two_bands_of_many_tones_are_two_clusters_and_no_more():
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    for size in 0.1, 0.4, 0.8:
        phases = np.outer(rng.uniform(0.2, 0.3, 120) * (1 + y), np.arange(300))
        rows = np.sin(phases + rng.uniform(0, 7, (120, 1))) + rng.normal(0, size, phases.shape)
        assert adjusted_rand_score(y, ChaosClusterer().fit_predict(rows)) == 1


def test_copies_of_a_recording_are_no_cluster():
    assert ChaosClusterer().fit(autoregressions([0.5] * 20).repeat(3, axis=0)).n_clusters_ == 1


def test_clusters_of_a_few_subjects_each_are_doubted():
    with pytest.warns(ConfoundWarning, match="each subject counted once"):
        ChaosClusterer().fit(X, groups=2 * Y + np.arange(60) % 2)
    assert ChaosClusterer().fit(X, groups=np.arange(60) % 3).confounds_ == ()


def test_a_stray_recording_in_fit_is_named():
    with pytest.warns(UnfamiliarInputWarning, match="1 of 61 recording.s., first at index 60"):
        ChaosClusterer().fit([*X, 1000 * X[0]])


def test_a_small_cluster_is_set_apart_when_the_number_is_given():
    y = np.arange(60) < 8
    assert_array_equal(ChaosClusterer(2).fit_predict(autoregressions(0.8 * y)), y)


def test_one_channel_of_many_is_not_drowned():
    rows, y = np.random.default_rng(0).normal(size=(40, 6, 128)), np.arange(40) < 15
    rows[y, 1] = lfilter([0.6], [1, -0.8], rows[y, 1])
    assert_array_equal(ChaosClusterer(amplitude=False).fit_predict(rows), y)


def test_forced_clusters_of_noise_are_said_to_be_slices():
    clusterer = ChaosClusterer(2).fit(autoregressions([0] * 40))
    assert not clusterer.is_separated_
    assert "slices of one cloud" in clusterer.explain().summary


def test_the_explanation_names_the_difference_and_claims_no_test():
    rows, y = np.random.default_rng(0).normal(size=(30, 2, 128)), np.arange(30) < 12
    rows[y, 1] *= 10
    found = ChaosClusterer().fit([Recording(x, 1, ["a", "b"]) for x in rows]).explain()
    first = found.findings.iloc[0]
    assert (first["channel"], first["higher_in"]) == ("b", "cluster 1")
    assert first["effect"] == pytest.approx(10, rel=0.1)
    assert "interval" not in str(found)
    assert found.findings["low"].isna().all()


def test_clusters_that_are_subjects_or_lengths_say_so():
    with pytest.warns(ConfoundWarning, match="merely the subjects"):
        by_subject = ChaosClusterer().fit(
            [Recording(x, group=g) for x, g in zip(X, Y, strict=True)]
        )
    assert by_subject.confounds_ == ("subjects",)
    assert "merely the subjects" in by_subject.explain().summary
    assert ChaosClusterer().fit(X, groups=np.arange(60) // 2).confounds_ == ()
    with pytest.warns(ConfoundWarning, match="follow the lengths"):
        ChaosClusterer().fit([x[: 200 + 20 * y] for x, y in zip(X, Y, strict=True)])


def test_rows_beyond_the_sample_are_placed(monkeypatch):
    monkeypatch.setattr(_chaos, "MAX_ROWS", 45)
    assert adjusted_rand_score(Y, ChaosClusterer(3).fit_predict(X)) == 1


def test_short_recordings_are_refused_or_left_out():
    rows = [*X, X[0, :10]]
    with pytest.raises(ValueError, match="Recording 60 is too short"):
        ChaosClusterer().fit(rows)
    clusterer = ChaosClusterer(too_short="nan").fit(rows)
    assert_array_equal(clusterer.labels_, [*Y, -1])
    assert np.isnan(clusterer.embedding_[-1]).all()
    assert len(clusterer.plot().ax_.collections) == 3


def test_copies_are_one_cluster_and_cannot_be_more():
    copies = np.tile(X[0], (10, 1))
    assert ChaosClusterer().fit(copies).n_clusters_ == 1
    with pytest.raises(ValueError, match="only 1 recordings"):
        ChaosClusterer(2).fit(copies)
    with pytest.raises(ValueError, match="n_clusters must be"):
        ChaosClusterer(11).fit(copies)


def test_the_map_can_be_coloured_by_other_labels(fitted):
    ax = fitted.plot(color_by=["$a", "b"] * 30).ax_
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["$a", "b"]
    assert_allclose(ax.collections[0].get_offsets(), fitted.embedding_[::2, :2])
    with pytest.raises(ValueError, match="one entry for each"):
        fitted.plot(color_by=[0, 1])


def test_a_wide_nuisance_does_not_hide_a_narrow_gap():
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    sources = np.c_[rng.normal(0, 2, (300, 4)), 2 * y + rng.normal(0, 0.02, 300)]
    table = (sources @ np.linalg.qr(rng.normal(size=(40, 5)))[0].T).astype(np.float32)
    units = directions(Embedding.fit(table).project(table))
    assert adjusted_rand_score(y, k_means(units, 2, 10, 0).labels(units)) > 0.9
    assert adjusted_rand_score(y, k_means(table, 2, 10, 0).labels(table)) < 0.1


@pytest.mark.parametrize("draw", ["normal", "uniform", "exponential"])
def test_a_slice_of_one_peak_has_no_gap(draw):
    rng, found = np.random.default_rng(0), np.zeros(2)
    for count in rng.integers(16, 400, 100):
        points = np.sort(getattr(rng, draw)(size=count))[:, None]
        low, high = np.array_split(points / points.std(), 2)
        found += has_gap(low, high, count), has_gap(low, high + 5, count)
    assert found[0] <= 2
    assert found[1] >= 95


def test_sktime_gets_the_same_clusters():
    pipeline = make_pipeline(AmplitudeScaler(), ChaosClusterer())
    for rows in X[:, None], [Recording(x) for x in X]:
        adapter = SktimeClusterer(pipeline).fit(rows)
        assert_array_equal(adapter.predict(rows), Y)
        assert_array_equal(adapter.predict_proba(rows), np.eye(3)[Y])


@pytest.mark.filterwarnings("ignore")
def test_sktimes_own_checks():
    assert set(check_estimator(SktimeClusterer, True, verbose=False).values()) == {"PASSED"}
