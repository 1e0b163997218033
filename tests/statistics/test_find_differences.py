import pickle
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from sklchaos import EntropyFeatures, FractalFeatures, HRVFeatures, Recording, Segmenter
from sklchaos.features import CouplingFeatures, UndefinedMeasureWarning
from sklchaos.statistics import find_differences

Y = np.array(["control", "patient"] * 12)
SAMPLE = EntropyFeatures(measures="sample")


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def slower(shape=(24, 400), memory=0.8):
    """The patients' last channel has another spectrum."""
    X = noise(*shape)
    own = X[1::2] if X.ndim == 2 else X[1::2, -1]
    own[:] = lfilter([1], [1, -memory], own)
    return X


def found(X, y=Y, features=SAMPLE, **options):
    return find_differences(X, y, features=features, n_permutations=199, **options)


def of_table(table, y=Y, **options):
    return found(table, y, "passthrough", **options)


def test_the_table_has_each_subjects_mean_under_named_channels():
    X, subjects = slower((24, 2, 200)), np.arange(24) // 4 * 2 + np.arange(24) % 2
    result = found(
        [Recording(x, 0.01, ["Fz", "Fz_2"], group=s) for x, s in zip(X, subjects, strict=True)]
    )
    expected = pd.DataFrame(SAMPLE.fit_transform(X)).groupby(subjects).mean()
    np.testing.assert_allclose(result.table, expected)
    assert list(result.table) == ["Fz_sample_entropy", "Fz_2_sample_entropy"]
    assert result.findings[["measure", "channel", "n"]].values.tolist() == [
        ["sample_entropy", "Fz_2", 12]
    ]
    assert "Fz_2_sample_entropy is lower in patient than in control" in str(result)
    again = find_differences(result.table, "condition")
    np.testing.assert_allclose(again.tests["p_value"], result.tests["p_value"])


def test_the_default_measures_follow_the_kind_of_series():
    X = slower((24, 200))
    waves = found([Recording(x, 0.01) for x in X], features=None, checks=None)
    assert {"sample_entropy", "dfa_alpha", "determinism", "alpha_power_db"} < set(waves.table)
    np.testing.assert_allclose(found(X, features=None, checks=None).table["mean"], X.mean(axis=1))


def test_unions_and_pipelines_give_their_own_values_and_settings():
    X, entropy = slower(), EntropyFeatures(measures="sample", radius=0.35)
    union = make_union(entropy, FractalFeatures(measures="dfa", scales=[8, 16, 32]), SAMPLE)
    for features in (
        make_pipeline(Segmenter(200), union),
        make_pipeline(entropy, StandardScaler()),
    ):
        result = found(X, features=features)
        np.testing.assert_allclose(result.table, features.fit_transform(X))
        assert result.table.columns.is_unique
        assert "radius 0.35 standard deviations" in result.methods
        assert "Richman JS" in result.methods and "Bandt" not in result.methods
        assert result.findings["settings_held"].gt(0.5).all()


def test_rows_of_one_subject_do_not_count_as_subjects():
    subjects = np.arange(240) // 20
    table = noise(12, 5)[subjects] + 0.1 * noise(240, 5, seed=1)
    assert len(of_table(table, subjects % 2).findings)
    result = of_table(table, subjects % 2, groups=subjects)
    assert str(result).startswith("No finding") and "could have been missed" in str(result)


def test_every_two_of_several_groups_are_compared():
    table, y = noise(30, 1), np.arange(30) % 3
    tests = of_table(table, y).tests.set_index("comparison")
    assert sorted(tests.index) == ["1 - 0", "2 - 0", "2 - 1"]
    expected = stats.ttest_ind(table[2::3, 0], table[::3, 0], equal_var=False).pvalue
    assert tests.loc["2 - 0", "p_value"] == pytest.approx(expected)
    assert of_table(table, y * 1.0).tests["effect_name"].tolist() == ["r"]


def test_a_mixed_design_tests_both_factors_and_their_interaction():
    subjects, time = np.arange(40) // 2, pd.Categorical(["pre", "post"] * 20, ["pre", "post"])
    table = noise(40, 1) + 5 * noise(20, 1, seed=1)[subjects]
    table[21::2] += 4
    y = {"time": time, "arm": np.where(subjects < 10, "placebo", "verum")}
    tests = of_table(table, y, groups=subjects).tests.set_index("comparison")
    change, level = table[1::2, 0] - table[::2, 0], table[1::2, 0] + table[::2, 0]
    for name, scores in [("(post - pre) by (verum - placebo)", change), ("verum - placebo", level)]:
        expected = stats.ttest_ind(scores[10:], scores[:10], equal_var=False)
        assert tests.loc[name, "t"] == pytest.approx(expected.statistic)
    assert tests.loc["post - pre", "difference"] == pytest.approx(change.mean())


def test_dropouts_count_the_same_however_they_are_written():
    subjects, time = np.arange(48) // 2, np.arange(48) % 2
    table = 0.1 * noise(48, 1) + (2 * time * (subjects >= 12))[:, None]
    frame = pd.DataFrame(
        {"m": table[:, 0], "subject": subjects, "arm": subjects >= 12, "time": time}
    )
    is_gone = (subjects >= 17) & (time == 1)
    for X in (frame[~is_gone], frame.assign(m=frame["m"].mask(is_gone))):
        tests = find_differences(X, ["arm", "time"]).tests.set_index("comparison")
        assert tests.loc["1 - 0", "difference"] == pytest.approx(1, abs=0.1)


def test_groups_are_compared_over_the_conditions_that_they_share():
    subjects, time = np.arange(36) // 3, np.arange(36) % 3
    frame = pd.DataFrame(
        {"m": 0.1 * noise(36) + time, "subject": subjects, "arm": subjects >= 6, "time": time}
    )
    tests = find_differences(frame[(subjects < 6) | (time < 2)], ["arm", "time"]).tests
    assert abs(tests.set_index("comparison").loc["True - False", "difference"]) < 0.15


def test_a_late_visit_of_everyone_is_no_outlier():
    months = np.tile([0.0, 0.5, 24.0], 8)
    result = of_table(noise(24, 1) + months[:, None], months, groups=np.arange(24) // 3)
    assert result.tests["difference"].item() == pytest.approx(1, abs=0.05) and not result.notes


def test_unpaired_subjects_of_a_paired_study_are_named():
    result = of_table(noise(23, 1), Y[:23], groups=[f"s{i // 2}" for i in range(23)])
    assert result.tests["n"].tolist() == [11]
    assert "lack a condition: s11" in str(result)


def test_a_confounder_is_named_until_it_is_adjusted_for():
    age = 50 + 8 * noise(24, seed=1) + 16 * (Y == "patient")
    X = [lfilter([1], [1, -a / 100], x) for a, x in zip(age, noise(24, 1000), strict=True)]
    X = [Recording(x, group=i, covariates={"age": age[i]}) for i, x in enumerate(X)]
    plain, adjusted = (found(X, adjust_for=names, checks=None) for names in (None, ["age"]))
    assert len(plain.findings) and "pass adjust_for=['age']" in str(plain)
    assert not len(adjusted.findings) and not adjusted.notes
    assert "adjusted for age (linear)" in adjusted.methods


@pytest.mark.parametrize("names", [["a", "b", "c"], [11, 12, 13], np.arange(1.0, 9)])
def test_a_site_is_a_category_however_it_is_coded(names):
    smf = pytest.importorskip("statsmodels.formula.api")
    sites = np.array(names)[np.random.default_rng(0).integers(len(names), size=24)]
    frame = pd.DataFrame({"value": noise(24), "y": Y, "site": sites})
    expected = smf.ols("value ~ y + C(site)", frame).fit(cov_type="HC2").tvalues["y[T.patient]"]
    assert find_differences(frame, "y", adjust_for="site").tests["t"].item() == pytest.approx(
        expected
    )


def test_covariates_by_subject_meet_their_subjects_in_any_order():
    table, subjects, age = noise(24, 1), np.arange(24)[::-1], noise(24, seed=1)
    by_subject = pd.DataFrame({"age": age}, pd.Index(subjects, name="id")).sort_index()
    first, second = (
        of_table(table, groups=subjects, adjust_for=a) for a in (by_subject, {"age": age})
    )
    pd.testing.assert_frame_equal(first.tests, second.tests)
    lacking = of_table(table, groups=subjects, adjust_for=by_subject.drop(5))
    assert lacking.tests["n"].item() == 23 and "Their subjects: 5." in str(lacking)


def test_an_index_of_numbers_is_never_guessed_to_hold_subjects():
    table, trials = noise(24, 1), pd.Series(Y, pd.RangeIndex(1, 25, name="trial"))
    assert of_table(table, trials).tests["t"].item() == of_table(table).tests["t"].item()
    for y, groups in [(trials, np.arange(24) // 2), (pd.Series(Y)[::-1], np.arange(24))]:
        with pytest.raises(ValueError, match="could hold subjects"):
            of_table(table, y, groups=groups)


def test_pandas_objects_meet_by_their_labels():
    frame = pd.DataFrame({"value": noise(24), "y": Y, "age": noise(24, seed=1)})
    labelled = frame.rename(index="s{}".format)
    expected, mixed = (
        find_differences(frame, "y", adjust_for="age"),
        labelled.sample(frac=1, random_state=0),
    )
    for X in (labelled[["value"]], labelled[["value"]].to_numpy()):
        result = of_table(X, labelled["y"], adjust_for=mixed[["age"]])
        assert result.tests["t"].item() == pytest.approx(expected.tests["t"].item())
    with pytest.raises(ValueError, match="in another order"):
        of_table(frame[["value"]].sample(frac=1, random_state=0), frame["y"])


def test_a_slip_in_a_covariate_does_not_undo_the_adjustment():
    age = 50 + 8 * noise(100, seed=1) + 16 * (np.arange(100) % 2)
    table, y = age[:, None] + noise(100, 1), np.arange(100) % 2
    with pytest.raises(ValueError, match="age is far from the others for 0: 999"):
        of_table(table, y, adjust_for={"age": np.r_[999, age[1:]]})
    result = of_table(table + 50 * y[:, None], y, adjust_for={"age": np.r_[150, age[1:]]})
    assert "far from the others" in str(result)
    assert result.checks["variant"].item().startswith("without 0")


def test_a_coarser_converter_in_one_group_is_named():
    X = noise(24, 300)
    assert "clock or converter" not in str(found(X.round(1), checks=None))
    X[1::2] = X[1::2].round(1)
    assert "clock or converter" in str(found(X, checks=None))


def test_a_short_recording_that_sets_the_default_scales_is_named():
    X = [*noise(23, 400), noise(70)]
    assert "subject 23 has only 70" in str(found(X, features=None, checks=None))


def test_a_difference_in_length_is_no_finding():
    X = [
        x[: 100 if label == "control" else 2000]
        for x, label in zip(noise(24, 2000), Y, strict=True)
    ]
    result = found(X, features=EntropyFeatures(measures="approximate"))
    assert not len(result.findings)
    assert "middle 100 samples" in str(result) and "middle 100 samples" in result.methods


def test_bad_spans_are_neither_measured_nor_a_finding():
    """Artefacts break the patients' recordings into short parts, and one lacks a channel."""
    X, bad = (
        slower((24, 2, 2000)),
        pd.DataFrame({"onset": np.arange(1.5, 20, 2), "duration": 0.1, "label": "bad"}),
    )
    X[1::2, :, 150::200] = 1000
    X = [
        Recording(
            x,
            0.01,
            ["Fz", "Pz"],
            annotations=bad if i % 2 else None,
            bad_channels=["Pz"] * (i == 3),
        )
        for i, x in enumerate(X)
    ]
    with pytest.warns(UndefinedMeasureWarning):
        result = found(X, features=EntropyFeatures(measures="approximate", radius=0.5))
    assert result.findings[
        ["channel", "n", "without_outliers", "beyond_spectrum"]
    ].values.tolist() == [["Pz", 23, True, False]]
    assert "middle 190 samples" in str(result) and "outlying" not in str(result)


def test_a_finding_that_needs_one_setting_says_so():
    """An echo three samples later is beyond the reach of short templates."""
    X = noise(24, 1500, seed=1)
    X[1::2] = lfilter([1, 0, 0, 1], [1], X[1::2])
    features = EntropyFeatures(measures=["sample", "lempel_ziv"], dimension=3, radius=0.5)
    result = found(X, features=features, vary={"dimension": [1, 2, 3, 4]}, checks="settings")
    held = result.findings.set_index("measure")["settings_held"]
    assert held["sample_entropy"] == 1 / 3
    assert np.isnan(held["lempel_ziv_complexity"])


def test_a_missing_value_does_not_undo_an_adjustment():
    """One group lacks its values wherever the covariate is high, but keeps most subjects."""
    speed, y = noise(240), np.repeat(["a", "b"], 120)
    table = 0.3 * noise(240, 2, seed=1) + 2 * speed[:, None]
    table[(y == "b") & (speed > 0.5), 0] = np.nan
    result = of_table(table, y, groups=np.arange(240) // 3, adjust_for={"speed": speed})
    assert result.findings.empty
    assert any("left out of the tests, of x0" in note for note in result.notes)


def test_a_word_among_numbers_does_not_hide_a_measure():
    table = pd.DataFrame({"a": [*noise(23), "n/a"], "b": noise(24, seed=1)})
    with pytest.raises(ValueError, match="'a' holds numbers, but as text"):
        of_table(table)
    assert len(of_table(table.apply(pd.to_numeric, errors="coerce")).tests) == 2
    assert len(of_table(table.astype({"a": "category"})).tests) == 1


def ten_against_one(n_columns):
    """Every row has the same log-normal law. The first 15 subjects have ten, and the others one."""
    subjects = np.repeat(np.arange(30), [10] * 15 + [1] * 15)
    return np.exp(noise(len(subjects), n_columns)), subjects >= 15, subjects


@pytest.mark.parametrize("design", ["groups", "pairs", "number", "visits", "gaps"])
@pytest.mark.parametrize("sign", [1, -1])
def test_fewer_rows_of_a_skewed_measure_are_no_difference(design, sign):
    table, y, subjects = ten_against_one(2000)
    if design == "pairs":
        subjects %= 15
        table += 5 * noise(15, 2000, seed=1)[subjects]
    elif design in ("number", "visits"):
        y = y + 0.1 * noise(len(y), seed=1)[subjects if design == "number" else slice(None)]
    elif design == "gaps":
        table = np.vstack([table, np.full((135, 2000), np.nan)])
        subjects = np.r_[subjects, np.repeat(np.arange(15, 30), 9)]
        y = subjects >= 15
    result = of_table(sign * table, y, groups=subjects, checks=None)
    tests = result.tests[~result.tests["comparison"].str.contains("within")]
    # The far tail decides the findings. The means alone have over 2% of their tests there.
    assert np.mean(tests["p_value"] < 0.005) < 0.005 and result.findings.empty
    assert 0.005 < np.mean(tests["p_value"] < 0.05) < 0.05
    np.testing.assert_array_equal(tests["low"] * tests["high"] > 0, tests["p_value"] < 0.05)
    assert "fewer recordings a subject" in result.methods


def test_fewer_rows_seldom_give_a_corrected_finding():
    table, y, subjects = ten_against_one(600)
    studies = [of_table(part, y, groups=subjects, checks=None) for part in np.hsplit(table, 40)]
    assert sum(len(study.findings) > 0 for study in studies) <= 2


def test_fewer_rows_cost_little_power_without_skew_whatever_a_covariate_adds():
    table, y, subjects = ten_against_one(1000)
    table, speed = np.log(table) - 0.8 * y[:, None], np.exp(noise(len(y), seed=1) / 2)
    options = {"groups": subjects, "adjust_for": {"speed": speed}, "checks": None}
    for slope in (0, 30):
        tests = of_table(table + slope * speed[:, None], y, **options).tests
        plain = 2 * stats.t.sf(tests["t"].abs(), tests["df"])
        assert np.mean(tests["p_value"] < 0.05) > np.mean(plain < 0.05) - 0.05


def test_single_rows_that_show_their_tail_are_not_charged_for_it():
    table, y, subjects = ten_against_one(500)
    table[y] = stats.lognorm(1.2).ppf((np.arange(15) + 0.5) / 15)[:, None] - 2
    tests = of_table(table, y, groups=subjects, checks=None).tests
    assert np.median(tests["p_value"]) < 0.025


def test_equal_numbers_of_rows_are_tested_as_their_means_are():
    subjects = np.arange(120) // 5
    result = of_table(np.exp(noise(120, 20)), Y[subjects], groups=subjects)
    again = find_differences(result.table, "condition", n_permutations=199)
    np.testing.assert_allclose(*(np.sort(each.tests["p_value"]) for each in (result, again)))
    assert "fewer recordings" not in result.methods


def test_a_step_before_the_measure_can_be_varied():
    features = make_pipeline(Segmenter(200), SAMPLE)
    result = found(
        slower((24, 2, 400)), features=features, vary={"window": [100, 400]}, checks="settings"
    )
    expected = found(slower((24, 2, 400)), checks=None).tests["effect"][0]
    assert result.checks.set_index("variant").loc["window=400", "effect"] == pytest.approx(expected)


def test_a_finding_that_pauses_make_fails_without_them():
    X = noise(24, 300)
    X[1::2, 150] = 100
    result = found(X, checks="outliers")
    assert result.findings["without_outliers"].tolist() == [False]
    assert "fails without outlying samples" in str(result) and "In 12 of the recordings" in str(
        result
    )
    assert found(slower(), checks="outliers").findings["without_outliers"].tolist() == [True]


def test_a_finding_that_a_few_subjects_make_fails_without_them():
    table = noise(200, 1)
    table[1:40:2] += 20
    result = of_table(table, np.arange(200) % 2)
    assert result.findings["without_outliers"].tolist() == [False]


@pytest.mark.parametrize("shape", [lambda x: x, np.exp, lambda x: x.cumsum(axis=1)])
def test_a_difference_of_spectrum_is_not_beyond_it(shape):
    X = slower()
    features = EntropyFeatures(measures=["sample", "permutation"], delay=1)
    findings = found(
        shape(X / X.std(axis=1, keepdims=True)), features=features, checks="spectrum"
    ).findings
    assert len(findings) and not findings["beyond_spectrum"].any()


def test_chaos_against_noise_goes_beyond_the_spectrum():
    X = np.sin(np.pi * np.random.default_rng(0).random((24, 300))) ** 2
    for t in range(299):
        X[1::2, t + 1] = 4 * X[1::2, t] * (1 - X[1::2, t])
    assert found(X, checks="spectrum").findings["beyond_spectrum"].tolist() == [True]


def test_missed_beats_that_hrv_leaves_out_do_not_reach_the_surrogates():
    X = slower()
    X = 0.8 + 0.03 * X / X.std(axis=1, keepdims=True)
    X[:, 10::30] *= 2
    result = found(X, features=HRVFeatures(measures=["dfa", "entropy"], scales=1))
    assert len(result.findings) >= 2 and "outlying" not in str(result)
    assert (
        result.findings["without_outliers"].all() and not result.findings["beyond_spectrum"].any()
    )
    assert result.findings.set_index("measure")["settings_held"]["sample_entropy"] > 0.5


def test_linear_coupling_is_not_beyond_the_spectrum():
    X = noise(24, 2, 300)
    X[1::2, 1] += 2 * X[1::2, 0]
    findings = found(
        X, features=CouplingFeatures(measures="phase_synchrony"), checks="spectrum"
    ).findings
    assert findings["channel"].iloc[0] == "ch0, ch1" and not findings["beyond_spectrum"].any()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"X": np.where(noise(24, 100) > 3, np.nan, 1)}, "NaN"),
        ({"y": None}, "y is missing"),
        ({"y": Y[:-1]}, "23 values for 24"),
        ({"y": ["a"] * 24}, "two different values"),
        ({"y": "age"}, "Unknown name"),
        ({"groups": np.arange(24) % 4}, "too few subjects"),
        ({"y": {"a": Y, "b": np.arange(24) % 3}}, "mixed design"),
        ({"adjust_for": {"site": Y}}, "cannot be told apart from site"),
        ({"vary": {"raduis": [0.1]}}, "Did you mean 'radius'"),
        ({"features": Segmenter(10)}, "into a table"),
    ],
)
def test_what_cannot_be_tested_is_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        found(**{"X": noise(24, 100)} | options)


def test_files_of_unknown_subjects_are_refused():
    with pytest.raises(ValueError, match="which recordings are of one subject"):
        found([Recording(x, file=f"{i}.csv") for i, x in enumerate(noise(24, 100))])


def test_the_report_holds_the_pictures_and_keeps_text_as_text(tmp_path):
    pytest.importorskip("mne")
    evil, tags, text = "<script>alert('$x^{')</script>", [], []
    names = ["EEG Fz", "cz", "O1-A2", "T4", evil]
    X = [Recording(x, 0.01, names, group=f"{evil}{i}") for i, x in enumerate(slower((24, 5, 100)))]
    result = pickle.loads(pickle.dumps(found(X, [evil + label for label in Y])))
    result.to_html(tmp_path / "report.html")
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), text.append
    parser.feed((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "script" not in tags and tags.count("img") == 3
    assert result.methods.splitlines()[0] in text and f"{evil}_sample_entropy" in text


@pytest.mark.filterwarnings("ignore")
def test_the_rounding_of_standardised_series_is_no_finding():
    X = stats.zscore(noise(24, 100), axis=1)
    X[1::2] = np.floor(X[1::2] * 1e6) / 1e6
    tests = find_differences(X, Y, groups=np.arange(24)).tests.set_index("measure")
    assert tests.loc[["mean", "standard_deviation"], "p_value"].isna().all()
    own = FunctionTransformer(lambda x: np.c_[np.square(x).mean(axis=1), np.max(x, axis=1)])
    tests = find_differences(X, Y, features=own).tests.set_index("measure")
    assert tests["p_value"].sort_index().isna().tolist() == [True, False]
    tests = find_differences(X + 0.01 * noise(24, 1) + 0.1 * (Y[1] == Y)[:, None], Y).tests
    assert tests["measure"][tests["p_corrected"] < 0.05].tolist() == ["mean"]
