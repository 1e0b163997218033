"""Recurrence networks and visibility graphs."""

import warnings

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter1d

from sklchaos import RecurrenceNetworkFeatures, VisibilityFeatures
from sklchaos.measures import (
    recurrence_matrix,
    recurrence_network,
    visibility_graph,
)
from sklchaos.measures._recurrence import _network, _visibility
from tests.naive import graphs as naive
from tests.naive.rqa import distances
from tests.signals import logistic, noise, seeds

KINDS = ["natural", "horizontal"]


def assert_matches(result, adjacency, allowed=None):
    for name, value in naive.measures(adjacency, allowed).items():
        assert_allclose(getattr(result, name), value, rtol=1e-9, atol=1e-9, err_msg=name)


@given(
    seeds,
    st.integers(4, 300) | st.sampled_from([66, 130]),
    st.sampled_from([1e-9, 0.3, 1.5, 100.0]),
    st.sampled_from(["chebyshev", "euclidean", "manhattan"]),
    st.sampled_from([1, 2**21]),
    st.sampled_from([1, 2, 7, 70]),
)
def test_network_matches_twin_in_any_blocks(seed, length, radius, metric, block, theiler):
    x, plot = noise(length, seed).cumsum(), {"dimension": 2, "delay": 2, "metric": metric}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_network, "_WORDS_IN_A_BLOCK", block)
        result = recurrence_network(x, radius=radius, normalize=False, theiler=theiler, **plot)
    matrix = distances(x, **plot) < radius
    allowed = np.abs(np.subtract.outer(*[np.arange(len(matrix))] * 2)) >= theiler
    assert_matches(result, matrix & allowed, allowed)
    assert result.rr == pytest.approx(matrix.mean())


def test_network_agrees_with_networkx():
    x, plot = logistic(3.9, 300), {"dimension": 2, "delay": 1, "metric": "chebyshev"}
    graph = networkx.Graph(recurrence_matrix(x, **plot) & ~np.eye(299, dtype=bool))
    result = recurrence_network(x, **plot)
    assert result.transitivity == pytest.approx(networkx.transitivity(graph))
    assert result.clustering == pytest.approx(networkx.average_clustering(graph))
    assert result.assortativity == pytest.approx(networkx.degree_assortativity_coefficient(graph))


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_uniform_noise_fills_its_dimension(dimension):
    x = np.random.default_rng(0).uniform(size=(dimension, 4000))
    result = recurrence_network(x, dimension=1, recurrence_rate=0.003)
    assert result.transitivity_dimension == pytest.approx(dimension, rel=0.07)


def test_neighbors_in_time_make_neither_smooth_noise_a_line_nor_a_cycle_a_plane():
    def dimension(x, **options):
        return recurrence_network(x, **options).transitivity_dimension

    smooth = [gaussian_filter1d(noise((3, 3000), seed), 25) for seed in range(5)]
    truth = dimension(noise((3, 3000)))
    assert np.mean([dimension(x) for x in smooth]) == pytest.approx(truth, rel=0.12)
    assert np.mean([dimension(x, theiler=1) for x in smooth]) < 0.75 * truth
    assert dimension(np.sin(np.arange(3000) / 70)) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("kind", KINDS)
@given(seeds, st.integers(3, 60), st.sampled_from([1, 3, 10**6]), st.integers(0, 2))
def test_visibility_matches_twin_despite_ties(kind, seed, length, levels, sums):
    x = np.round(levels * noise(length, seed))
    for _ in range(sums):
        x = x.cumsum()
    x[0] = x[1] + 1
    adjacency, result = naive.visibility(x, kind), visibility_graph(x, kind=kind)
    assert_matches(result, adjacency)
    assert sorted(result.edges.tolist()) == np.argwhere(np.triu(adjacency)).tolist()


def test_horizontal_degrees_of_noise_follow_the_published_law():
    degrees = visibility_graph(noise(100_000), kind="horizontal").degrees
    k = np.arange(2, 8)
    assert_allclose(np.bincount(degrees)[k] / len(degrees), (2 / 3) ** (k - 2) / 3, rtol=0.04)


def test_a_bowl_is_a_complete_graph_and_a_line_a_path():
    t = np.arange(100.0)
    assert visibility_graph(t**2).mean_degree == 99
    assert len(visibility_graph(0.1 * t + 0.3).edges) == 99


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("scale", "offset"), [(0.1, 0.7), (1e-12, 0), (1, 1e9)])
def test_ties_in_the_view_survive_offset_and_scale(kind, scale, offset):
    x = np.round(2 * noise(500))
    moved = visibility_graph(x * scale + offset, kind=kind)
    assert_array_equal(moved.edges, visibility_graph(x, kind=kind).edges)


def test_a_trend_leaves_the_natural_graph_alone():
    x = noise(500)
    assert_array_equal(visibility_graph(x + np.arange(500)).edges, visibility_graph(x).edges)


def test_too_large_a_graph_is_refused(monkeypatch):
    monkeypatch.setattr(_visibility, "MAX_EDGES", 1000)
    with pytest.raises(ValueError, match=r"1,000 edges.*Segmenter"):
        visibility_graph(np.arange(100.0) ** 2)
    with pytest.raises(ValueError, match=r"100,000.*Segmenter"):
        recurrence_network(noise(100_001), dimension=1, radius=0.1)


def test_the_columns_are_the_fields_of_the_results():
    x = logistic(3.9, 300)
    network = RecurrenceNetworkFeatures(2, 1).set_output(transform="pandas").fit_transform([x])
    expected = recurrence_network(x, dimension=2, delay=1)
    assert network.iloc[0].to_dict() == {name: getattr(expected, name) for name in network}
    table = VisibilityFeatures().set_output(transform="pandas").fit_transform([x])
    for column in table:
        kind, name = column.split("_", 1)
        assert table[column][0] == getattr(visibility_graph(x, kind=kind), name)


@pytest.mark.parametrize("rails", [(0, 0.88), (0.12, 1), (0.12, 0.88)])
def test_a_clipped_series_draws_a_warning(rails):
    x = gaussian_filter1d(np.random.default_rng(0).normal(size=2000), 3)
    whole = recurrence_network(x, dimension=2, delay=5).transitivity_dimension
    with warnings.catch_warnings(action="error"):
        slight = recurrence_network(x.clip(*np.quantile(x, [0.03, 0.97])), dimension=2, delay=5)
    assert slight.transitivity_dimension == pytest.approx(whole, rel=0.05)
    with pytest.warns(UserWarning, match="rests on one value for much"):
        clipped = recurrence_network(x.clip(*np.quantile(x, rails)), dimension=2, delay=5)
    assert clipped.transitivity_dimension < 0.85 * whole
