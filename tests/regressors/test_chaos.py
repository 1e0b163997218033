import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from sklchaos import Recording
from sklchaos._learners.bank_table import UnfamiliarInputWarning
from sklchaos.regressors import ChaosRegressor


def small(**options):
    return ChaosRegressor(**{"n_estimators": 50} | options)


def autoregressions(count, length=100, seed=0):
    rng = np.random.default_rng(seed)
    memory = rng.uniform(-0.8, 0.8, count)
    return np.array([lfilter([1], [1, -m], rng.normal(size=length)) for m in memory]), memory


def coverage(model, X, y, level=0.9):
    low, high = model.predict_interval(X, level).T
    return np.mean((low <= y) & (y <= high))


def test_the_error_is_near_the_least_possible_and_intervals_cover():
    model, (X, y) = small().fit(*autoregressions(300)), autoregressions(600, seed=1)
    cramer_rao = np.sqrt(np.mean(1 - y**2) / 100)
    assert np.std(model.predict(X) - y) < 1.15 * cramer_rao
    for level in 0.5, 0.9:
        assert coverage(model, X, y, level) == pytest.approx(level, abs=0.06)
    assert model.importances().sum() == pytest.approx(1)


def test_the_parameter_of_a_noisy_map_is_read():
    rng = np.random.default_rng(0)
    r, orbits = rng.uniform(3.6, 4, 200), [rng.uniform(0.1, 0.9, 200)]
    for _ in range(300):
        orbits.append(r * orbits[-1] * (1 - orbits[-1]))
    X = np.transpose(orbits[100:]) + rng.normal(0, 0.01, (200, 201))
    assert np.std(small().fit(X[:120], r[:120]).predict(X[120:]) - r[120:]) < 0.006


def test_intervals_hold_for_new_subjects():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(230), np.r_[[8] * 30, [1] * 200])
    X = rng.normal(size=(440, 60)) + 3 * rng.normal(size=(230, 60))[groups]
    y = rng.normal(size=230)[groups]
    grouped, plain = (small().fit(X[:240], y[:240], groups=g) for g in (groups[:240], None))
    assert coverage(grouped, X[240:], y[240:]) > 0.84
    assert coverage(plain, X[240:], y[240:]) < 0.8
    assert plain.is_familiar(X[240:]).mean() > 0.95


def test_the_unit_of_the_target_changes_nothing():
    (X, y), new = autoregressions(40), autoregressions(5, seed=1)[0]
    expected = small().fit(X, y).predict_interval(new)
    assert_allclose(
        (small().fit(X, 1e6 + y / 100).predict_interval(new) - 1e6) * 100, expected, atol=0.02
    )
    assert_allclose(small().fit(X, 0 * y + 3).predict(new), 3)


def test_a_covariate_adds_to_the_dynamics():
    (X, memory), age = autoregressions(300), np.random.default_rng(1).normal(size=300)
    recordings = [Recording(x, covariates={"age": a}) for x, a in zip(X, age, strict=True)]
    y = 2 * memory + age
    assert small().fit(recordings[:200], y[:200]).score(recordings[200:], y[200:]) > 0.93


def test_length_is_no_evidence():
    rng = np.random.default_rng(0)
    y = rng.integers(100, 300, 200)
    X = [rng.normal(size=length) for length in y]
    assert small().fit(X[:100], y[:100]).score(X[100:], y[100:]) < 0.1


@pytest.mark.filterwarnings("error")
def test_a_target_beyond_the_training_range_is_not_read_as_one_inside():
    X, y = autoregressions(700, length=400)
    inside, beyond = np.flatnonzero(abs(y) < 0.35), abs(y) > 0.6
    model = small().fit(X[inside[:200]], y[inside[:200]])
    with pytest.warns(UnfamiliarInputWarning):
        assert coverage(model, X[beyond], y[beyond]) > 0.9
    assert coverage(model, X[inside[200:]], y[inside[200:]]) == pytest.approx(0.9, abs=0.07)
    central = X[inside[200:]][abs(y[inside[200:]]) < 0.25]
    model.predict(central)
    with pytest.warns(UserWarning, match="1 of 3 recording.s., first at index 2, are unlike"):
        model.predict([*central[:2], X[y.argmax()]])
    near = X[(abs(y) > 0.45) & (abs(y) < 0.55)]
    near = near[model.is_familiar(near)]
    with pytest.warns(UserWarning, match="lie beyond"):
        model.predict(near)
    assert np.isfinite(model.predict_interval(near)).all()
    with pytest.warns(UnfamiliarInputWarning):
        square = model.predict_interval([np.sign(np.sin(np.arange(400) / 9))])
    assert square.tolist() == [[-np.inf, np.inf]]


def test_a_parameter_far_below_its_range_is_not_read_as_the_lowest():
    rng = np.random.default_rng(2)

    def ricker(rates):
        x = [rng.uniform(0.3, 1.5, len(rates))]
        for _ in range(250):
            x.append(x[-1] * np.exp(rates * (1 - x[-1]) + rng.normal(0, 0.05, len(rates))))
        return np.array(x[51:]).T * rng.lognormal(0, 0.1, (len(rates), 200))

    rates = rng.uniform(1.8, 3.4, 200)
    model = small().fit(ricker(rates), rates)
    with pytest.warns(UnfamiliarInputWarning):
        assert coverage(model, ricker(np.ones(40)), 1) >= 0.75


def test_refusals():
    X, y = autoregressions(12)
    model = small().fit(X[:, None], y)
    with pytest.raises(ValueError, match="at least 19 independent"):
        model.predict_interval(X, 0.95)
    with pytest.raises(ValueError, match="coverage"):
        model.predict_interval(X, 90)
    with pytest.raises(ValueError, match="too short"):
        model.predict([X[0, :40]])
    assert np.isnan(model.set_params(too_short="nan").predict_interval([X[0, :40]])).all()
    with pytest.raises(ValueError, match="use a classifier"):
        small().fit(X, ["a", "b"] * 6)
