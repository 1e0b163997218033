import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline

from sklchaos import DelayEmbedding, RQAFeatures, Segmenter
from sklchaos._core import windows
from sklchaos.datasets import simulate
from sklchaos.measures import EmbeddingWarning
from tests.naive.rqa import states


@given(st.integers(1, 3), st.integers(1, 4), st.integers(1, 5), st.sampled_from([np.array, list]))
def test_equals_the_naive_twin(channels, dimension, delay, form):
    X = np.random.default_rng(0).normal(size=(2, 3, channels, 20))
    expected = np.array([[states(w, dimension, delay).T for w in x] for x in X])
    embed = DelayEmbedding(dimension, delay).fit_transform
    np.testing.assert_array_equal(embed(form(X)), expected)
    np.testing.assert_array_equal(embed(form(X[:, 0])), expected[:, 0])


def test_auto_suits_a_map():
    step = DelayEmbedding().fit(simulate("logistic", 1000, n_runs=4, random_state=0))
    assert step.delay_ == 1
    assert step.dimension_ <= 2


@pytest.mark.parametrize("dt", [0.02, 0.002])
def test_auto_follows_the_sampling_of_a_flow(dt):
    X = simulate("lorenz", round(80 / dt), dt=dt, n_runs=3, random_state=0)[:, 0]
    step = DelayEmbedding().fit(X)
    assert 0.1 <= step.delay_ * dt <= 0.22
    assert step.dimension_ in (3, 4)


def test_the_learnt_pair_fits_the_shortest_recording():
    X = [np.sin(np.arange(length) / 40) for length in (3000, 3000, 3000, 30)]
    assert DelayEmbedding().fit_transform(X)[-1].shape[1] >= 15


def test_flat_recordings_get_a_valid_pair_and_a_warning():
    with pytest.warns(EmbeddingWarning):
        assert DelayEmbedding().fit_transform(np.ones((2, 50))).shape == (2, 1, 50)


@pytest.mark.parametrize("gaps", ["raise", "skip"])
def test_windows_too_large_to_copy_give_the_same_features(gaps, monkeypatch):
    X = np.random.default_rng(0).normal(size=(2, 2, 3000)).cumsum(axis=2)
    model = make_pipeline(Segmenter(200, 10, gaps=gaps), DelayEmbedding(2, 3), RQAFeatures())
    expected = model.fit_transform(X)
    monkeypatch.setattr(windows, "MAX_COPY_BYTES", 0)
    assert isinstance(model[:2].transform(X)[0], windows.LazyWindows)
    np.testing.assert_array_equal(model.fit_transform(X), expected)
