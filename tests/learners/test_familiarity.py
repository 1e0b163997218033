import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from sklchaos import ChaosClassifier, Recording
from sklchaos._core.inputs import check_batch
from sklchaos._learners.bank_table import UnfamiliarInputWarning
from sklchaos._learners.condition import BY_CHANCE, condition_of
from sklchaos.features import UndefinedMeasureWarning
from tests.naive import covariances as naive

pytestmark = pytest.mark.filterwarnings("error", "ignore::sklchaos.DescriptionWarning")
LENGTH = 200


def people(count, seed, n_channels=1):
    """Two recordings each. Every third person's first channel has a longer memory."""
    rng, subjects = np.random.default_rng(seed), np.arange(count).repeat(2)
    y, X = 1 * (subjects % 3 == 0), rng.normal(size=(2 * count, n_channels, LENGTH))
    memories = rng.uniform(0, 0.2, count)[subjects] + 0.6 * y
    X[:, 0] = [lfilter([1], [1, -m], x) for m, x in zip(memories, X[:, 0], strict=True)]
    return X * rng.lognormal(0, 0.2, count)[subjects, None, None], y, subjects


def fitted(n_channels):
    X, y, subjects = people(30, 0, n_channels)
    return ChaosClassifier(n_estimators=25, preset="fast").fit(X, y, groups=subjects)


@pytest.fixture(scope="module")
def model():
    return fitted(1)


@pytest.fixture(scope="module")
def montage():
    return fitted(8)


FAULTS = {
    "flat": lambda x: 0 * x + 3,
    "clipped": lambda x: np.clip(x, *np.percentile(x, [5, 95])),
    "held": lambda x: np.r_[x[:120], np.zeros(80)],
    "hum": lambda x: x.std() * np.sin(np.arange(LENGTH) * 1.2) + 0.03 * x,
    "other units": lambda x: 1000 * x,
    "other sensor": lambda x: x.cumsum() / 5,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_recording_gets_the_shares_of_the_classes(model, fault):
    X = np.array([FAULTS[fault](x) for x in people(10, 1)[0][:, 0]])[:, None]
    assert not model.is_familiar(X).any()
    with pytest.warns(UnfamiliarInputWarning, match="20 of 20") as caught:
        assert_allclose(model.predict_proba(X), np.tile([2 / 3, 1 / 3], (20, 1)), atol=1e-6)
    assert len(caught) == 1


def test_new_subjects_are_familiar_also_when_shorter(model):
    X = people(150, 2)[0]
    assert model.is_familiar(X).mean() >= 0.98
    assert model.is_familiar(X[..., :60]).mean() >= 0.98


def rhythms(count, seed):
    """A quiet class of fast noise, and a loud one with a slow rhythm, like a seizure."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 2
    X = lfilter([1], [1, -0.5], rng.normal(size=(count, LENGTH)))
    X[y == 1] = lfilter([1], [1, -1.8, 0.9], rng.normal(size=(count // 2, LENGTH)))
    return X * (1 + 2 * y[:, None]) * rng.lognormal(0, 0.2, (count, 1)), y


def test_the_size_of_one_class_with_the_shape_of_another_is_unfamiliar():
    model, (X, y) = ChaosClassifier(n_estimators=10).fit(*rhythms(60, 0)), rhythms(100, 1)
    quiet, loud = X[y == 0], X[y == 1]
    assert model.is_familiar(X).mean() >= 0.98
    swapped = np.vstack([quiet * loud.std() / quiet.std(), loud * quiet.std() / loud.std()])
    probabilities, familiar = model._answers(swapped)
    assert not familiar.any()
    assert probabilities.max() < 0.8


def test_weak_hum_on_top_of_a_signal_is_unfamiliar():
    model, (X, y) = ChaosClassifier(n_estimators=10).fit(*rhythms(60, 0)), rhythms(60, 1)
    hum = 0.1 * X[y == 1].std() * np.sin(2 * np.arange(LENGTH))
    assert model.is_familiar(X[y == 1] + hum).mean() <= 0.1
    assert model.is_familiar(X[y == 0] + hum / hum.std()).mean() <= 0.1


def test_one_faulty_recording_in_training_does_not_vouch_for_others():
    X, y = rhythms(120, 0)
    X[[0, 100, 102]] *= 1000
    model = ChaosClassifier(n_estimators=10, preset="fast").fit(X[:100], y[:100])
    assert model.is_familiar(X[100:104]).tolist() == [False, True, False, True]


def test_a_weak_channel_is_refused_where_it_would_change_the_answer():
    """Eight sensors share one effort, and the class adds to the first. All are quiet at times."""
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    X = rng.normal(size=(200, 8, 40)) * rng.lognormal(0, 1, (200, 1, 1))
    X[y == 1, 0] *= 4
    model = ChaosClassifier(n_estimators=25, families=["amplitude"]).fit(X[:140], y[:140])
    weak = X[140:][y[140:] == 1]
    assert model.is_familiar(weak).mean() >= 0.95
    weak[:, 0] /= 40
    probabilities, familiar = model._answers(weak)
    assert np.mean(familiar & (probabilities[:, 0] > 0.8)) <= 0.2


def test_two_weak_neighbours_do_not_vouch_for_each_other():
    """Neighbouring sensors share their effort, and the class adds to the first two."""
    rng, y = np.random.default_rng(0), np.arange(240) % 2
    efforts = rng.lognormal(0, 0.7, (240, 1, 1)) * rng.lognormal(0, 0.3, (240, 4, 1)).repeat(2, 1)
    X = rng.normal(size=(240, 8, 60)) * efforts
    X[y == 1, :2] *= 4
    model = ChaosClassifier(n_estimators=25).fit(X[:140], y[:140])
    assert model.is_familiar(X[140:]).mean() >= 0.98
    weak = X[140:][y[140:] == 1]
    weak[:, :2] /= 20
    assert model.is_familiar(weak).mean() <= 0.1


def test_a_loud_signal_at_a_tenth_of_the_gain_is_unfamiliar_among_quiet_ones():
    """The rhythm grows with the size, by degrees, so every size and every shape is usual."""
    rng = np.random.default_rng(0)
    sizes, noise = rng.uniform(0, 1, (200, 1)), rng.normal(size=(200, LENGTH))
    X = np.array([lfilter([1], [1, -0.9 * s], x) for s, x in zip(sizes[:, 0], noise, strict=True)])
    X, y = X * 10**sizes * rng.lognormal(0, 0.4, (200, 1)), sizes[:, 0] > 0.7
    model = ChaosClassifier(n_estimators=10, preset="fast").fit(X[:100], y[:100])
    assert model.is_familiar(X[100:]).mean() >= 0.98
    assert model.is_familiar(X[100:][y[100:]] / 10).mean() <= 0.1


def test_bridged_and_loose_channels_are_unfamiliar():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(140, 3, 100)) + rng.normal(size=(140, 1, 100)), np.arange(140) % 2
    X[y == 1] *= 2
    model, new = ChaosClassifier(n_estimators=10, preset="fast").fit(X[:80], y[:80]), X[80:]
    assert model.is_familiar(new).mean() >= 0.95
    assert not model.is_familiar(new[:, [0, 0, 2]]).any()
    new[:, 1] = new[::-1, 1] * new[:, 1].std(axis=1)[:, None] / new[::-1, 1].std(axis=1)[:, None]
    assert model.is_familiar(new).mean() <= 0.1


def test_an_unfamiliar_recording_still_gets_the_best_guess(model):
    X, y, _ = people(60, 1)
    clipped = np.array([FAULTS["clipped"](x) for x in X[:, 0]])[:, None]
    with pytest.warns(UnfamiliarInputWarning, match="120 of 120"):
        assert model.score(clipped, y) == model.score(X, y)


def test_clipping_shows_in_a_signal_that_rests_at_its_floor():
    X, y, _ = people(60, 0)
    X = X.clip(0)
    model = ChaosClassifier(n_estimators=10, preset="fast").fit(X[:80], y[:80])
    assert model.is_familiar(X[80:]).mean() >= 0.95
    ceilings = np.percentile(X[80:], 95, axis=2, keepdims=True)
    assert not model.is_familiar(np.minimum(X[80:], ceilings)).any()


def test_a_rare_class_is_familiar():
    X, y = np.random.default_rng(0).normal(size=(320, 100)), np.arange(320) < 28
    X[y] = X[y].cumsum(axis=1)
    model = ChaosClassifier(n_estimators=10, preset="fast").fit(X[20:], y[20:])
    assert model.is_familiar(X[:20]).mean() >= 0.9


def test_a_fault_that_is_usual_in_training_is_no_fault():
    X, y, _ = people(30, 0)
    model = ChaosClassifier(n_estimators=10, preset="fast").fit(X.clip(-1, 1), y)
    assert model.is_familiar(people(20, 1)[0].clip(-1, 1)).all()
    assert not model.is_familiar(np.ones((1, 1, LENGTH)))


def test_one_dead_channel_matters_only_if_the_model_relies_on_it(montage):
    X = np.tile(people(1, 1, 8)[0][0], (3, 1, 1))
    X[0, 5] = X[1, 0] = X[2, 4:7] = 0
    assert montage.is_familiar(X).tolist() == [True, False, False]
    with pytest.warns(UndefinedMeasureWarning, match="1 series are flat"):
        assert montage.predict(X[:1]) == 1


def test_a_dead_channel_may_have_held_the_only_sign_of_a_class():
    X, y = np.random.default_rng(0).normal(size=(180, 12, 64)), np.arange(180) % 9
    X[y > 0, y[y > 0]] *= 3
    model, new = ChaosClassifier(n_estimators=25).fit(X[:144], y[:144]), X[144:]
    spare, needed = new.copy(), new[y[144:] > 0]
    spare[:, 11] = needed[np.arange(32), y[144:][y[144:] > 0]] = 0
    assert model.is_familiar(spare).mean() >= 0.9
    assert model.is_familiar(needed).mean() <= 0.1


@pytest.mark.parametrize("n_channels", [4, 12])
def test_a_rhythm_in_the_wrong_channel_is_unfamiliar(n_channels):
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    X = lfilter([1], [1, -0.8], rng.normal(size=(120, n_channels, LENGTH)))
    X[y == 1, 3] += 3 * np.sin(0.6 * np.arange(LENGTH) + rng.uniform(0, 7, (60, 1)))
    model, new = ChaosClassifier(n_estimators=25, preset="fast").fit(X[:80], y[:80]), X[81::2]
    assert model.is_familiar(new).mean() >= 0.95
    new[:, [2, 3]] = new[:, [3, 2]]
    assert model.is_familiar(new).mean() <= 0.1


def test_channels_that_are_marked_bad_are_missed_and_do_not_mislead(montage):
    x, names = people(1, 1, 8)[0][0], [f"ch{c}" for c in range(8)]
    X = [Recording(x, 1, names, bad_channels=bad) for bad in (names[4:7], names[:2])]
    assert montage.is_familiar(X).tolist() == [True, False]
    with pytest.warns(UndefinedMeasureWarning, match="3 series are flat or marked bad"):
        assert montage.predict(X[:1]) == 1


def test_which_channel_is_marked_bad_is_no_evidence():
    X, y, names = people(30, 0, 3)[0], np.arange(60) % 2, ["a", "b", "c"]
    rows = [Recording(x, 1, names, bad_channels=["b"] * c) for x, c in zip(X, y, strict=True)]
    with pytest.warns(UserWarning) as caught:
        model = ChaosClassifier(n_estimators=25, preset="fast").fit(rows[:40], y[:40])
        probabilities = model.predict_proba(rows[40:])[:, 1]
    assert any("whether ['b'] are marked bad" in str(each.message) for each in caught)
    assert abs(probabilities[1::2].mean() - probabilities[::2].mean()) < 0.2


def test_the_channel_of_a_rare_class_is_needed():
    X, y = np.random.default_rng(0).normal(size=(64, 6, 64)), np.r_[[2] * 4, [0, 1] * 30]
    X[y == 1, 0] *= 3
    X[y == 2, 4] *= 3
    model, new = ChaosClassifier(n_estimators=50, preset="fast").fit(X, y), X[[4, 4]]
    new[0, 4] = new[1, 2] = 0
    assert model.is_familiar(new).tolist() == [False, True]


def test_confidence_fades_before_a_recording_is_refused(model):
    X = people(1, 3)[0][:1] * np.geomspace(1, 10, 100)[:, None, None]
    probabilities, familiar = model._answers(X)
    assert probabilities[familiar, 1].min() < 0.7
    assert probabilities[0, 1] > 0.9
    assert not familiar[-1]
    assert (probabilities[familiar, 1] > 0.5).all()


def test_parts_that_disagree_give_a_warning(model):
    X = people(2, 3)[0][:, 0]
    with pytest.warns(UserWarning, match="parts get very different answers"):
        assert model.predict([np.r_[X[2], X[0], X[3]]]) == 0


def marked(x, start, stop):
    spans = pd.DataFrame({"onset": [start], "duration": [stop - start], "label": ["bad"]})
    return Recording(x, 1, annotations=spans)


def test_a_long_recording_is_answered_from_its_sound_stretches(model):
    sound, dead = people(1, 3)[0][:, 0], np.zeros(LENGTH)
    expected, long = model.predict_proba([sound.ravel()]), np.r_[sound[0], dead, sound[1]]
    with pytest.warns(UnfamiliarInputWarning, match="rest on the other parts"):
        assert_allclose(model.predict_proba([long]), expected)
    assert_allclose(model.predict_proba([marked(long, LENGTH, 2 * LENGTH)]), expected)
    assert not model.is_familiar([np.r_[dead, dead, sound[0]]])


def test_marked_time_is_no_evidence(model):
    x = people(1, 3)[0][0]
    whole, half = model.predict_proba([marked(x, 0, 1), marked(x, 0, 120)])[:, 1]
    assert whole - 0.1 > half > 0.5
    assert not model.is_familiar([marked(x, 0, 195)])
    X, y, _ = people(3, 0)
    with pytest.raises(ValueError, match="Recording 1 is nearly all marked bad"):
        ChaosClassifier().fit([marked(x, 0, 195 if i == 1 else 1) for i, x in enumerate(X)], y)


def test_one_measurement_gives_both_answers(model):
    X = people(2, 1)[0]
    X[2] = 0
    probabilities, familiar = model._answers(X)
    assert_array_equal(familiar, [True, True, False, True])
    assert_allclose(probabilities[familiar], model.predict_proba(X[familiar]))


@pytest.mark.parametrize("seed", range(5))
def test_stuck_samples_are_counted_as_by_hand(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(3, 2, 40)).round(seed % 2).clip(-1, 1)
    X[..., 5 : 5 + seed] = np.nan
    symptoms, clean = condition_of(check_batch(X, allow_nan=True))
    assert_allclose(symptoms[..., :3], np.apply_along_axis(naive.stuck, 2, X, BY_CHANCE))
    assert_allclose(clean, 1 - seed / 40)
