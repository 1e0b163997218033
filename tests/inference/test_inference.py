import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sklchaos._inference import (
    Cells,
    compare_classes,
    correct,
    detectable_effect,
    effect_sizes,
    estimate,
    follow_number,
)
from sklchaos._inference._draws import resampled_strengths
from sklchaos._inference._regression import models_of
from tests.naive.inference import resampled_deviates


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def groups(n_first, n_second, covariates=None, paired=False):
    n = n_first + n_second
    covariates = np.empty((n, 0)) if covariates is None else covariates
    cells, second = (
        Cells.of(np.arange(n) % (n_first if paired else n), covariates),
        np.arange(n) >= n_first,
    )
    return compare_classes(cells, ~second, second)


def corrected(contrast, table, draws=999, seed=0):
    found = [estimate(contrast, table)]
    return correct([contrast], found, table, draws, 0.05, np.random.default_rng(seed))


@given(st.integers(3, 20), st.integers(3, 20), st.integers(0, 99))
def test_two_groups_get_welchs_test_whatever_is_missing(n_first, n_second, seed):
    table = noise(n_first + n_second + 1, 4, seed=seed)
    table[0, 1] = table[1, 2] = np.nan
    found, first, second = (
        estimate(groups(n_first + 1, n_second), table),
        *np.split(table, [n_first + 1]),
    )
    expected = stats.ttest_ind(second, first, equal_var=False, nan_policy="omit")
    np.testing.assert_allclose(found.t, expected.statistic)
    got = np.array([found.p_value, found.coefficient + found.margins[1]])
    welch, is_straight = (
        np.array([expected.pvalue, expected.confidence_interval().high]),
        found.bend == 0,
    )
    np.testing.assert_allclose(got[:, is_straight], welch[:, is_straight])
    assert (got >= welch - 1e-9).all()


def test_normal_values_seldom_count_as_skewed():
    assert np.mean(np.abs(estimate(groups(30, 8), noise(38, 2000)).bend) > 0.05) < 0.02


def test_pairs_get_the_paired_test_and_constant_covariates_drop_out():
    table, age = noise(20, 3), np.tile(noise(10, 1, seed=1), (2, 1))
    contrast, change = groups(10, 10, age, paired=True), table[10:] - table[:10]
    found = estimate(contrast, table)
    np.testing.assert_allclose(found.p_value, stats.ttest_1samp(change, 0).pvalue)
    np.testing.assert_allclose(
        effect_sizes(contrast, found)[0], change.mean(0) / change.std(0, ddof=1)
    )


def test_an_adjusted_test_has_the_robust_t_of_statsmodels():
    sm = pytest.importorskip("statsmodels.api")
    table, covariates = noise(30, 1), noise(30, 2, seed=1)
    design = np.column_stack([np.ones(30), covariates, np.arange(30) >= 12])
    expected, found = (
        sm.OLS(table, design).fit(cov_type="HC2"),
        estimate(groups(12, 18, covariates), table),
    )
    np.testing.assert_allclose(
        [found.coefficient[0], found.t[0]], [expected.params[-1], expected.tvalues[-1]]
    )


def test_the_effect_of_a_number_is_pearsons_correlation():
    x, table = noise(25, seed=1), noise(25, 3)
    (contrast,) = follow_number(Cells.of(np.arange(25), np.empty((25, 0))), x)
    effect = effect_sizes(contrast, estimate(contrast, table))[0]
    np.testing.assert_allclose(effect, stats.pearsonr(table, x[:, None]).statistic)


def test_a_slope_within_subjects_ignores_their_levels():
    subjects = np.arange(40) // 4
    x = noise(40) + 5 * subjects
    table = (2 * x - 30 * subjects + 0.1 * noise(40, seed=1))[:, None]
    between, within = follow_number(Cells.of(subjects, np.empty((40, 0))), x)
    assert estimate(between, table).coefficient[0] < 0
    assert estimate(within, table).coefficient[0] == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize("n_covariates", [0, 3])
def test_the_kernel_matches_its_naive_twin(n_covariates):
    random, table = np.random.default_rng(0), noise(24, 5)
    contrast = groups(9, 15, noise(24, n_covariates, seed=1))
    ((model, _),) = models_of(contrast, table)
    orders, signs = (
        random.random((6, 24)).argsort(),
        random.choice([-1, 1], (6, 24)).astype(np.int8),
    )
    singles = [
        np.ascontiguousarray(each, np.float32) for each in (table, model.basis, model.shares)
    ]
    got = resampled_strengths(singles[0], orders, signs, *singles[1:], model.strata, model.freedoms)
    design = np.column_stack([contrast.nuisance, contrast.x])
    expected = resampled_deviates(table, orders, signs, design, model.strata)
    np.testing.assert_allclose(np.sqrt(got), expected, atol=0.01)


def test_copies_of_a_column_cost_nothing_and_independent_ones_what_holm_says():
    table = noise(60, 12)
    table[30:, :2] += [1.5, 0.2]
    raw = estimate(groups(30, 30), table).p_value
    copies = corrected(groups(30, 30), table[:, [1] * 12], 9999).p_value[0]
    np.testing.assert_allclose(copies, raw[1], rtol=0.3)
    rank = np.sum(raw < raw[1])
    holm = 1 - (1 - raw[1]) ** (12 - rank)
    assert corrected(groups(30, 30), table, 9999).p_value[0, 1] == pytest.approx(holm, rel=0.2)


def test_a_huge_effect_in_a_small_group_is_found():
    table = noise(28, 3)
    table[24:, 0] += 8
    assert corrected(groups(24, 4), table).p_value[0, 0] < 0.03


def test_the_correction_does_not_depend_on_the_blocks(monkeypatch):
    table = noise(20, 30)
    whole = corrected(groups(10, 10), table).p_value
    monkeypatch.setattr("sklchaos._inference._correction.VALUES_AT_ONCE", 20_000)
    np.testing.assert_allclose(corrected(groups(10, 10), table).p_value, whole, atol=0.002)


def test_too_few_pairs_to_permute_get_holms_correction():
    multitest = pytest.importorskip("statsmodels.stats.multitest")
    table, contrast = noise(10, 6), groups(5, 5, paired=True)
    table[5:, 0] += 10
    expected = multitest.multipletests(estimate(contrast, table).p_value, method="holm")[1]
    np.testing.assert_allclose(corrected(contrast, table).p_value[0], expected)
    assert expected[0] < 0.01


@pytest.mark.parametrize("kind", ["skew", "spread", "both", "confounder"])
def test_unequal_groups_with_no_effect_seldom_give_a_finding(kind):
    """Changes of sign alone fail with skew, and shuffles alone with unequal spread."""
    found, second = 0, np.arange(36)[:, None] >= 30
    for seed in range(300):
        table, age = noise(36, 30, seed=seed), noise(36, 1, seed=seed + 999) + 2 * second
        table = {
            "skew": np.exp(table),
            "spread": table * (1 + 5 * second),
            "both": (np.exp(table / 2) - np.exp(1 / 8)) * (1 + 5 * second),
            "confounder": table + age,
        }[kind]
        contrast = groups(30, 6, age if kind == "confounder" else None)
        found += corrected(contrast, table, 99, seed).p_value.min() <= 0.05
    assert found <= 0.07 * 300


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("size", [0, 0.8, 3])
def test_intervals_cover_the_effect(paired, size):
    table, contrast = noise(24, 4000), groups(12, 12, paired=paired)
    table[12:] += size * 2 ** (paired / 2)
    found = estimate(contrast, table)
    _, low, high = effect_sizes(contrast, found)
    assert 0.94 < np.mean((low < size) & (size < high)) < 0.98
    np.testing.assert_array_equal(low * high > 0, found.p_value < 0.05)


def test_intervals_cover_the_effect_under_heavy_tails():
    table, contrast = np.random.default_rng(0).standard_t(3, (100, 2000)) / 3**0.5, groups(50, 50)
    table[50:] += 0.6
    _, low, high = effect_sizes(contrast, estimate(contrast, table))
    assert np.mean((low < 0.6) & (high > 0.6)) > 0.94


def log_normal(*shape, seed=0):
    return (np.exp(noise(*shape, seed=seed)) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("sizes", "spread"), [((30, 8), 1), ((30, 8), 4), ((8, 30), 4), ((15, 15), 4), ((100, 30), 3)]
)
def test_intervals_hold_zero_under_skew(sizes, spread, sign):
    table, contrast = sign * log_normal(sum(sizes), 4000), groups(*sizes)
    table[sizes[0] :] *= spread
    found = estimate(contrast, table)
    _, low, high = effect_sizes(contrast, found)
    assert 0.93 < np.mean(low * high < 0) < 0.97
    np.testing.assert_array_equal(low * high > 0, found.p_value < 0.05)


def test_skewed_changes_are_covered():
    table = np.vstack([np.zeros((30, 4000)), log_normal(30, 4000)])
    assert np.mean(estimate(groups(30, 30, paired=True), table).p_value > 0.05) > 0.93


def test_changes_of_sign_do_not_hide_the_skew_of_changes():
    tables = np.pad(
        np.random.default_rng(0).exponential(size=(200, 40, 10)) - 1, [(0, 0), (40, 0), (0, 0)]
    )
    lowest = [corrected(groups(40, 40, paired=True), table, 99).p_value.min() for table in tables]
    assert np.mean(np.array(lowest) <= 0.05) <= 0.08


def test_few_pairs_with_skewed_changes_seldom_give_a_finding():
    tables = np.pad(log_normal(200, 20, 10), [(0, 0), (20, 0), (0, 0)])
    lowest = [corrected(groups(20, 20, paired=True), table, 99).p_value.min() for table in tables]
    assert np.mean(np.array(lowest) <= 0.05) <= 0.08


def test_a_modest_difference_in_the_spread_of_skewed_values_is_allowed_for():
    table = log_normal(30, 20_000) * np.repeat([1, 3], 15)[:, None]
    assert np.mean(estimate(groups(15, 15), table).p_value > 0.05) > 0.925


def test_a_small_wide_group_of_skewed_values_seldom_gives_a_finding():
    tables = log_normal(300, 38, 20) * np.repeat([1, 4], [30, 8])[:, None]
    lowest = [corrected(groups(30, 8), table, 99).p_value.min() for table in tables]
    assert np.mean(np.array(lowest) <= 0.05) <= 0.065


def test_skew_costs_like_groups_little_power_and_their_effect_is_covered():
    table, contrast = log_normal(30, 4000), groups(15, 15)
    table[15:] += 1.2
    found, welch = (
        estimate(contrast, table),
        stats.ttest_ind(table[15:], table[:15], equal_var=False),
    )
    _, low, high = effect_sizes(contrast, found)
    assert np.mean((low < 1.2) & (high > 1.2)) > 0.93
    assert np.mean(found.p_value < 0.05) > np.mean(welch.pvalue < 0.05) - 0.04


def test_the_detectable_effect_is_found_four_times_in_five():
    contrast, table = groups(15, 15), noise(30, 20)
    critical = corrected(contrast, table).critical_t[0]
    shifted = noise(30, 4000, seed=1)
    shifted[15:] += detectable_effect(contrast, estimate(contrast, table), critical)
    assert np.mean(estimate(contrast, shifted).t > np.median(critical)) == pytest.approx(
        0.8, abs=0.04
    )
