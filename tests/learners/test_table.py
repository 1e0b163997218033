import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_friedman1
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.kernel_ridge import KernelRidge

from sklchaos._learners.table import ColumnScaler, Forest, Problem, Target, _forest
from sklchaos._learners.table._ensemble import _stack
from sklchaos._learners.table._kernel_ridge import fit_kernel_ridge
from sklchaos._learners.table._relevance import relevance
from tests.naive import forest as naive


def grown(table, target, n_trees, weights=None):
    weights = np.ones(len(table)) if weights is None else weights
    pool, random = np.arange(table.shape[1]), np.random.default_rng(0)
    return _forest.grow_forest(
        table.astype(np.float32), target, weights, pool, n_trees, 4000, random
    )[0]


@pytest.mark.parametrize("is_number", [False, True])
def test_every_split_is_the_best_of_its_candidates(is_number):
    rng, width = np.random.default_rng(0), 9
    table, weights = rng.normal(size=(60, 30)).astype(np.float32), rng.uniform(0.5, 2, 60)
    target = (
        Target.of_numbers(table[:, 3] ** 3.0) if is_number else Target.of_classes(np.arange(60) % 4)
    )
    targets, draws = target.vectors[target.codes], rng.random(_forest.N_DRAWS + width, np.float32)
    slots, amounts = np.abs(targets).argmax(axis=1), targets.sum(axis=1).astype(np.float32)
    rows, gains = target.codes.argsort(kind="stable"), np.zeros(30)
    arguments = slots, amounts, weights.astype(np.float32), width, draws, gains
    tree = Forest([0], *_forest._grow(table, rows, target.codes, *arguments), target.vectors)
    paths, turn = [naive.path(tree, 0, row) for row in table], 0
    for node, child in enumerate(tree.children):
        here, turn = np.array([node in path for path in paths]), turn + 1 + (child >= 0)
        if child < 0:
            assert set(target.codes[here]) == {~child}
            continue
        first, start = int(draws[turn] * (30 - width)), int(draws[turn + 1] * _forest.N_DRAWS)
        candidates, rest = table[here, first : first + width], (targets[here], weights[here])
        chosen = naive.gain(table[here, tree.columns[node]], tree.thresholds[node], *rest)
        assert chosen == pytest.approx(
            naive.best_gain(candidates, draws[start:][:width], *rest), 1e-4
        )
    assert gains.sum() == pytest.approx(naive.impurity(targets, weights), rel=1e-4)


def test_the_trees_are_as_accurate_as_those_of_scikit_learn():
    X, y = load_digits(return_X_y=True)
    ours = grown(X[:600], Target.of_classes(y[:600]), 60).scores(X[600:].astype(np.float32))
    peer = ExtraTreesClassifier(60, max_features=0.5, random_state=0).fit(X[:600], y[:600])
    assert np.mean(ours.argmax(axis=1) == y[600:]) > peer.score(X[600:], y[600:]) - 0.015
    X, y = make_friedman1(1000, random_state=0)
    ours = grown(X[:500], Target.of_numbers(y[:500]), 60).scores(X[500:].astype(np.float32))[:, 0]
    peer = ExtraTreesRegressor(60, max_features=0.5, random_state=0).fit(X[:500], y[:500])
    assert np.std(ours - y[500:]) == pytest.approx(np.std(peer.predict(X[500:]) - y[500:]), rel=0.1)


def test_equal_rows_of_unequal_classes_share_the_vote_by_weight():
    forest = grown(np.zeros((3, 2)), Target.of_classes(np.array([0, 1, 1])), 2000, np.r_[6.0, 1, 1])
    assert_allclose(forest.scores(np.zeros((1, 2), np.float32)), [[0.75, 0.25]], atol=0.03)


def test_confirmed_gains_follow_the_paths_of_unseen_rows():
    table = np.random.default_rng(0).normal(size=(80, 6)).astype(np.float32)
    target, seen, unseen = Target.of_classes((table[:, 2] > 0) * 1), np.r_[:50], np.r_[50:80]
    forest, expected = grown(table[seen], target.take(seen), 3), np.zeros(6)
    for root in forest.roots:
        paths = [naive.path(forest, root, row) for row in table]
        for row in unseen:
            alike = target.codes[seen] == target.codes[row]
            shares = [alike[[node in paths[r] for r in seen]].mean() for node in paths[row]]
            np.add.at(expected, forest.columns[paths[row][:-1]], np.diff(shares))
    sides = [(table[rows], target.take(rows)) for rows in (seen, unseen)]
    assert_allclose(forest.confirmed_gains(*sides), expected, atol=1e-9)
    assert expected.argmax() == 2


def test_the_kernel_ridge_equals_that_of_scikit_learn():
    rng, targets = np.random.default_rng(0), np.eye(3)[np.arange(30) % 3]
    table = (rng.integers(-300, 300, (40, 500)) / 128).astype(np.float32)
    weights, importance = rng.uniform(0.5, 2, 30), rng.exponential(size=500)
    ours = fit_kernel_ridge(table[:30], targets, weights, importance, 0.7, [0.01, 1])
    distances = cdist(table, table[:30], "sqeuclidean", w=importance)
    gram = np.exp(-0.7 * distances / distances[:30].mean()) + 1
    peers = (
        KernelRidge(r, kernel="precomputed").fit(gram[:30], targets, weights) for r in (0.01, 1)
    )
    expected = np.hstack([peer.predict(gram[30:]) for peer in peers])
    assert_allclose(ours.scores(table[30:]), expected, atol=1e-5)
    stored = pickle.dumps(ours)
    assert len(stored) < 3 * 30 * 500
    assert_array_equal(pickle.loads(stored).scores(table), ours.scores(table))


def test_single_precision_changes_no_score_of_a_stiff_kernel():
    rng = np.random.default_rng(0)
    table, targets = rng.normal(size=(150, 400)).astype(np.float32), rng.normal(size=(100, 1))
    known = table[:100], targets, np.ones(100), np.ones(400), 1.0
    single, double = (fit_kernel_ridge(*known, r).scores(table) for r in ([0.03], [0.03, 1e-4]))
    assert_allclose(single[:, 0], double[:, 0], atol=1e-4)


def problem(classes, groups):
    nothing, table = np.empty(0, int), np.zeros((len(classes), 1), np.float32)
    return Problem(table, Target.of_classes(classes), np.ones(len(classes)), groups, *[nothing] * 3)


def test_folds_keep_groups_whole_and_spread_each_class():
    groups = np.random.default_rng(0).integers(30, size=500)
    classes = (groups < 5) * 1
    folds = problem(classes, groups).folds(np.arange(500), np.random.default_rng(0))
    assert all(len(set(folds[groups == group])) == 1 for group in range(30))
    assert set(folds[classes == 1]) == set(range(5))


def test_thinning_keeps_rare_classes_and_small_groups_whole():
    classes, groups = (
        np.repeat([0, 0, 1, 2], [50_000, 9, 7, 9000]),
        np.repeat(range(4), [50_000, 9, 7, 9000]),
    )
    kept = problem(classes, groups).thinned(np.arange(len(classes)), 4001, np.random.default_rng(0))
    assert list(np.bincount(groups[kept])) == [1988, 9, 7, 1997]


def test_evidence_is_the_normal_score_of_the_f_test():
    strata = np.arange(60) % 3
    table = np.random.default_rng(0).normal(size=(60, 20)) + np.outer(
        strata, np.linspace(0, 0.6, 20)
    )
    expected = stats.norm.isf(stats.f_oneway(*(table[strata == k] for k in range(3))).pvalue)
    assert_allclose(relevance(table, strata, np.arange(60)).evidence, expected, atol=0.3)
    repeated = np.tile(np.arange(60), 4)
    assert_allclose(
        relevance(table[repeated], strata[repeated], repeated).evidence, expected, atol=0.3
    )


def test_shares_leave_the_prior_as_held_out_groups_grow_many():
    errors, prior = (
        np.random.default_rng(0).normal(size=(2, 9000)) * [[1], [2]],
        np.array([0.3, 0.7]),
    )
    assert_allclose(_stack(errors, prior, 10**6), [0.8, 0.2], atol=0.02)  # by inverse variance
    assert_allclose(_stack(errors, prior, 1), prior, atol=0.03)


def test_the_scaler_tames_units_outliers_and_gaps():
    x = np.random.default_rng(0).normal(size=200)
    table = np.column_stack([x, 1e-9 * x + 1e-6, x, 0.1 + 1e-17 * x, np.nan * x, 1e-9 * x])
    table[0, 2] = 1e30
    scaler = ColumnScaler(table, np.array([0, 0, 0, 0, 0, 1e-7]))
    scaled = scaler.transform(table)
    assert_allclose(scaled[:, 1], scaled[:, 0], atol=1e-5)
    assert np.corrcoef(scaled[1:, 2], x[1:])[0, 1] > 0.98
    assert not scaled[:, 3:].any()
    assert_allclose(scaler.restore(scaled[:, 0], 0), x, atol=1e-5)
