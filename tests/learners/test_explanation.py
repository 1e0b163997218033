import numpy as np
import pytest
from scipy.signal import lfilter

from sklchaos import ChaosClassifier, ChaosFeatures, Recording
from sklchaos._learners.explanation._vocabulary import property_of
from sklchaos.regressors import ChaosRegressor

NAMES, Y = ["Fz", "Cz", "Pz"], np.array(["control", "patient"] * 20)


def explained(X, y=Y, groups=None, **options):
    recordings = [Recording(x, 0.01, NAMES[: len(x)], units="uV") for x in X]
    return ChaosClassifier(n_estimators=5, **options).fit(recordings, y, groups=groups).explain()


def noise(seed=0, shape=(40, 3, 200)):
    return np.random.default_rng(seed).normal(size=shape)


def test_a_planted_rhythm_comes_first_with_its_channel_period_and_class():
    X = noise()
    X[1::2, 1] += 0.7 * np.sin(2 * np.pi * np.arange(200) / 11 + 6 * noise(1, (20, 1)))
    explanation = explained(X)
    first = explanation.findings.iloc[0]
    assert (first["channel"], first["higher_in"]) == ("Cz", "patient")
    assert first["time_scale"] == pytest.approx(0.11, rel=0.15)
    assert "Cz: the share of power in the rhythm" in str(explanation)
    assert " Hz) is " in first["text"]
    assert str(explained(X, random_state=1)) == str(explanation)


def test_a_planted_gain_has_its_size_and_copies_of_a_channel_are_one_finding():
    X = noise()
    X[::2, 0] *= 1.5
    X[:, 2] = 3 * X[:, 0]
    findings = explained(X).findings
    assert len(findings) == 1
    assert findings["higher_in"][0] == "control"
    assert 1.3 < findings["low"][0] < 1.5 < findings["high"][0] < 1.7
    assert "Like columns are in" in findings["text"][0]


def test_two_planted_differences_are_both_found():
    X = noise()
    X[1::2, 0] += 0.3
    X[1::2, 2] = lfilter([0.8], [1, -0.6], X[1::2, 2])
    findings = explained(X).findings
    assert set(findings["channel"]) == {"Fz", "Pz"}
    level = findings.set_index("property").loc["mean level"]
    assert level["low"] < 0.3 < level["high"]
    assert " uV higher in patient" in level["text"]


def test_noise_gives_no_findings():
    explanations = [explained(noise(seed, (40, 1, 100))) for seed in range(10)]
    assert sum(map(len, explanations)) <= 1
    assert str(min(explanations, key=len)).startswith("Nothing beats chance")


def test_what_only_tells_subjects_apart_is_no_finding():
    groups = np.arange(80) // 10
    X, y = (
        noise(0, (80, 1, 100)) * np.array([1, 2, 3, 9, 5, 7, 2, 8])[groups, None, None],
        groups % 2,
    )
    assert len(explained(X, y))
    assert not len(explained(X, y, groups))


def test_subjects_in_both_classes_are_compared_with_themselves():
    groups = np.arange(40) // 2
    X = noise(0, (40, 1, 400)) * np.exp(noise(1, 20))[groups, None, None]
    X[1::2] *= 1.3
    explanation = explained(X, groups=groups)
    assert "each compared with itself" in explanation.summary
    assert 1.1 < explanation.findings["low"][0] < 1.3 < explanation.findings["high"][0]


def test_a_class_without_pairs_does_not_shift_the_labels():
    groups, y = np.r_[np.arange(40) // 2, 20:24], np.r_[Y, ["absent"] * 4]
    X = noise(0, (44, 1, 200)) * np.where(y == "patient", 2, 1)[:, None, None]
    first = explained(X, y, groups).findings.iloc[0]
    assert (first["higher_in"], first["lower_in"]) == ("patient", "control")


def test_a_regressor_names_a_covariate():
    age, y = noise(1, 60), noise(2, 60)
    X = [Recording(x, covariates={"age": a}) for x, a in zip(noise(0, (60, 50)), age, strict=True)]
    first = ChaosRegressor(n_estimators=5).fit(X, 0.3 * y - age).explain().findings["text"][0]
    assert first.startswith("The covariate age falls by")


@pytest.mark.parametrize("slip", [0, 999])
def test_what_is_only_age_is_no_finding_and_age_is_named(slip):
    age = 50 + 8 * noise(1, 40) + 16 * (Y == "patient")
    X = noise(0, (40, 400)) * np.exp(age / 30)[:, None]
    age[0] += slip
    recordings = [Recording(x, covariates={"age": a}) for x, a in zip(X, age, strict=True)]
    explanation = ChaosClassifier(n_estimators=5).fit(recordings, Y).explain()
    assert explanation.findings["property"].tolist() == ["age"]
    assert "after allowing for age" in explanation.summary
    assert "Fz" in explained(X[:, None]).findings["channel"].tolist()


def test_a_covariate_that_decides_the_class_is_owned_up_to():
    X = [
        Recording(x * (1 + i % 2), covariates={"site": i % 2}) for i, x in enumerate(noise()[:, 0])
    ]
    assert "cannot be told apart from site" in str(
        ChaosClassifier(n_estimators=5).fit(X, Y).explain()
    )


def test_a_strong_rhythm_is_named_and_not_the_bands_whose_share_it_lowers():
    X = lfilter([1], [1, -0.8], noise(0, (40, 1, 1000)))
    frequencies = 10 + 0.5 * noise(1, (20, 1))
    X[1::2, 0] += np.exp(1 + 0.2 * noise(2, (20, 1))) * np.sin(
        np.arange(1000) * frequencies * np.pi / 50
    )
    findings = explained(X).findings
    rhythms = findings[findings["property"].str.contains("power in the rhythm")]
    assert rhythms["higher_in"].tolist() == ["patient"]
    assert rhythms["time_scale"].iloc[0] == pytest.approx(0.1, rel=0.15)


def test_few_pairs_show_a_large_effect_and_own_up_to_missing_a_small_one():
    X, groups = noise(0, (12, 1, 2000)), np.arange(12) // 2
    assert "too few to rule out a difference of" in str(explained(X, Y[:12], groups))
    X[1::2] *= 3
    assert explained(X, Y[:12], groups).findings["higher_in"][0] == "patient"


def test_every_column_has_words():
    names = ChaosFeatures(families="all").fit(noise(0, (1, 2, 200))).columns_
    assert all("{" not in property_of(name).phrase for name in names)


@pytest.mark.parametrize("gain", [1, 2])
def test_the_picture_has_a_panel_for_each_finding(gain):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    X = noise(0, (40, 2, 100))
    X[1::2] *= gain
    explanation = explained(X)
    assert len(explanation.plot().ax_) == max(len(explanation), 1) == gain
    pyplot.close("all")
