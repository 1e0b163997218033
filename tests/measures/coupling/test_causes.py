"""Far lags, seasons, short series, pooled trials, given series and networks."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy.signal import lfilter

from sklchaos.datasets import simulate
from sklchaos.measures import coupling_network, cross_mapping, transfer_entropy
from sklchaos.measures._signal import add_terms, needed_terms, orthonormal, spectral_lines
from tests.measures.coupling.pairs import logistic_maps
from tests.signals import noise, seeds

directed = pytest.mark.parametrize("measure", [cross_mapping, transfer_entropy])


def links_of(X, **options):
    links = coupling_network(X, alpha=0.005, max_lag=15, **options).links
    return set(links[["cause", "effect", "lag"]].itertuples(index=False, name=None))


def fork(length=500, seed=0):
    """``a`` drives ``b`` and, later and through a curve, ``c``; ``c`` drives ``d``."""
    a, b, c, d, e = np.random.default_rng(seed).normal(size=(5, length))
    b += np.roll(a, 1)
    c += 2 * np.tanh(np.roll(a, 3))
    d = lfilter([1], [1, -0.7], d + np.abs(np.roll(c, 12)))
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "e": e})


FORK = {("a", "b", 1), ("a", "c", 3), ("c", "d", 12)}


@directed
@pytest.mark.parametrize(("length", "lag"), [(100, 4), (500, 37)])
def test_short_series_and_far_lags_keep_their_power(measure, length, lag):
    x = noise(length + lag)
    pair = x[lag:], x[:-lag] + 0.3 * noise(length, 1)
    forth, back = measure(*pair), measure(*pair[::-1])
    assert forth.p_value < 0.001 < 0.05 < back.p_value
    assert forth.value > 0.5
    assert lag - forth.lag in (0, 1, 2)
    if lag > 12:
        assert "up to 9. One with a partial correlation below" in measure(*pair, max_lag=9).reason


@directed
def test_a_driver_is_found_under_seasons(measure):
    x = 3 * np.sin(np.pi * np.arange(240) / 6) + noise(240)
    y = lfilter([0, 0.8], [1, -0.4], x) + 0.5 * noise(240, 1)
    assert measure(x, y).p_value < 0.05 < measure(y, x).p_value


def test_a_strictly_periodic_cause_is_said_to_leave_no_power():
    x = np.sin(np.pi * np.arange(240) / 6)
    assert "little power" in transfer_entropy(x, np.roll(x, 1) + noise(240)).reason


@directed
def test_trials_are_pooled_and_a_shared_response_is_no_coupling(measure):
    rng, evoked = np.random.default_rng(0), 3 * np.exp(-(((np.arange(40) - 20) / 2) ** 2))
    x, y = rng.normal(size=(2, 30, 40))
    levels = 10 * rng.normal(size=(30, 1))
    causes, effects = x + evoked + levels, y + np.roll(evoked, 2) + levels
    assert measure(list(causes), list(effects)).p_value > 0.01
    effects[:, 2:] += x[:, :-2]
    assert measure(list(causes), list(effects)).p_value < 0.01


@directed
def test_short_runs_of_chaos_are_pooled(measure):
    runs = [logistic_maps(0.2, length=20 + seed, seed=seed) for seed in range(15)]
    x, y = zip(*runs, strict=True)
    assert measure(x, y).p_value < 0.05 < measure(y, x).p_value


def test_given_series_remove_a_common_driver_and_leave_the_closed_form():
    table = fork(2000)
    assert transfer_entropy(table["b"], table["c"]).p_value < 0.001
    spurious = transfer_entropy(table["b"], table["c"], given=table[["a", "e"]])
    assert spurious.p_value > 0.05 > abs(spurious.value)
    x, z, rest = np.random.default_rng(0).normal(size=(3, 3000))
    direct = transfer_entropy(x, np.roll(x, 2) + np.roll(z, 1) + rest, given=z, dimension=1)
    assert (direct.lag, direct.value) == (2, pytest.approx(np.log(2) / 2, abs=0.05))


def test_a_network_has_the_direct_links_under_seasons_gaps_and_pooling():
    table = fork(600)
    assert links_of(table) == links_of(1e9 + 1e3 * table, n_jobs=2) == FORK
    assert links_of([table[:400], table[400:].iloc[:, ::-1] + 50]) == FORK
    dated = table.add(3 * np.sin(np.arange(600) / 3), axis=0).set_axis(
        pd.date_range("2020", periods=600)
    )
    assert links_of(dated.drop(dated.index[[100, 101, 500]]).assign(flat=1.0)) == FORK


def test_a_links_value_is_its_transfer_entropy_and_it_is_drawn():
    network = coupling_network(
        fork(3000)[["a", "b", "e"]].assign(twin=lambda t: t["e"] + noise(3000, 9))
    )
    assert network.links["value"].tolist() == [pytest.approx(np.log(2) / 2, abs=0.03)]
    assert network.simultaneous[["first", "second"]].to_numpy().tolist() == [["e", "twin"]]
    assert "could be missed" in repr(network)
    pytest.importorskip("matplotlib")
    assert len(network.plot().ax_.patches) == 1


def test_chaotic_maps_have_one_direction():
    assert links_of(np.array(logistic_maps(0.05, length=300))) == {("ch0", "ch1", 1)}


@pytest.mark.parametrize(
    "make",
    [
        lambda steps: steps.cumsum(axis=1),
        lambda steps: lfilter([1], [1, -1.86, 0.96], steps),
        lambda steps: steps + 3 * np.sin(np.arange(150) / 2) * np.linspace(1, 2, 150),
        lambda steps: steps * np.exp(np.sin(np.arange(150) / 10)),
        lambda steps: 1000 - np.exp(np.arange(150) / 25 + 0.1 * lfilter([1], [1, -0.7], steps)),
        lambda steps: 1.0 * (steps > 1.8),
        lambda steps: steps * np.where(np.arange(150) % 7 < 2, 0.2, 1),
        lambda steps: steps + 6 * (np.arange(150) > 70 + 2 * np.arange(6)[:, None]),
    ],
)
def test_independent_channels_keep_the_level(make):
    networks = [
        coupling_network(make(np.random.default_rng(s).normal(size=(6, 150)))) for s in range(6)
    ]
    assert np.mean([network.pairs["p_alone"] <= 0.05 for network in networks]) <= 0.07


@pytest.mark.parametrize("scatter", [lambda x: np.exp(x / 2), lambda x: 0.3 + np.abs(x)])
def test_a_cause_of_the_spread_alone_is_found_and_its_own_cause_is_not(scatter):
    a, b, c = np.random.default_rng(0).normal(size=(3, 800))
    b = (b + np.roll(a, 1)) / np.sqrt(2)
    c *= scatter(np.roll(b, 3))
    assert links_of([a, b, c]) == {("ch0", "ch1", 1), ("ch1", "ch2", 3)}
    assert transfer_entropy(b, c, given=a).p_value < 0.01 < transfer_entropy(a, c, given=b).p_value


def test_independent_rain_has_no_links():
    for rng in map(np.random.default_rng, range(6)):
        assert not links_of(rng.gamma(1, 10, (3, 600)) * (rng.random((3, 600)) < 0.15))


def test_a_link_is_found_across_shifts_of_level():
    table = fork(600) + 9 * (np.arange(600)[:, None] > [300, 304, 200, 310, 302])
    assert links_of(table) == FORK


def test_gaps_that_cut_the_search_short_are_pointed_out():
    with pytest.warns(UserWarning, match="Gaps leave room for lags up to"):
        coupling_network(fork().mask(noise(2500).reshape(500, 5) > 2))


def test_what_cannot_be_related_is_refused():
    x = noise(200)
    for call, message in [
        (lambda: coupling_network(x), "two or more"),
        (lambda: coupling_network(np.zeros((200, 3))), "Transpose"),
        (lambda: coupling_network(fork(100), max_lag=90), "too short"),
        (lambda: coupling_network([fork(), fork().iloc[:, 1:]]), "same channels"),
        (lambda: transfer_entropy(x, x, given=x[1:]), "same moments"),
        (lambda: transfer_entropy([x, x], x), "one item for each trial"),
        (lambda: cross_mapping(x.reshape(2, -1), x.reshape(2, -1)), r"list\(x\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


@given(seeds)
@settings(max_examples=10)
def test_lines_are_found_beside_a_drift_and_across_gaps(seed):
    time, periods = np.arange(600), np.array([12.42, 23.93])
    x = (
        np.array([3, 1]) @ np.sin(2 * np.pi * time / periods[:, None])
        + 0.1 * noise(600, seed).cumsum()
    )
    x[200:205] = np.nan
    np.testing.assert_allclose(1 / spectral_lines(x)[0][:2], periods, rtol=0.005)


@given(seeds)
def test_stepwise_regression_drops_a_proxy_for_its_parts(seed):
    a, b, c, rest = np.random.default_rng(seed).normal(size=(4, 300))
    terms, costs, target = np.array([a + b + 0.5 * c, a, b]), np.full(3, 25.0), a + b + 0.1 * rest
    assert add_terms(terms, costs, target, orthonormal(np.ones((1, 300))), 3)[0] == 0
    assert needed_terms(terms, costs, target) == [1, 2]


def test_oscillators_that_share_only_their_spectral_peaks_are_not_linked():
    pairs = simulate("rossler", 600, n_runs=160, random_state=0)[:, 0].reshape(80, 2, -1)
    # Of these 80 pairs, the three that a variance for uncorrelated errors takes for coupled.
    assert min(transfer_entropy(*pairs[pair]).p_value for pair in (3, 14, 43)) > 0.05
