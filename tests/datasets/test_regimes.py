"""The data set of many systems in many regimes."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklchaos.datasets import catalogue
from sklchaos.datasets._named import load_regimes
from sklchaos.datasets._named._regimes import SIGNALS

pytestmark = pytest.mark.filterwarnings("error")


def load(*names, **options):
    others = [name for name in (*catalogue(), *SIGNALS) if name not in names]
    return load_regimes(
        exclude=others, **{"length": 300, "n_runs": 20, "random_state": 0} | options
    )


def repeat_errors(X, longest=64):
    """How far each row is from its best shift, in standard deviations."""
    errors = [np.abs(X[:, lag:] - X[:, :-lag]).mean(axis=1) for lag in range(1, longest + 1)]
    return np.min(errors, axis=0) / X.std(axis=1)


def test_a_maps_regular_series_repeat_and_its_chaotic_ones_do_not():
    data = load("logistic", "ricker")
    errors = repeat_errors(data.X)
    assert min(np.bincount(data.y)) >= 8
    assert errors[data.y == 0].max() < 1e-6 < 1e-2 < errors[data.y == 1].min()


def test_a_flow_comes_in_both_regimes():
    assert min(np.bincount(load("rossler").y)) >= 4


def test_a_damped_flow_gives_transients_that_fade():
    data = load("rossler", "chen", n_runs=60, target="class")
    X = data.X[data.y == data.target_names.index("transient")]
    assert len(X) >= 12
    assert (X[:, 150:].std(axis=1) < X[:, :150].std(axis=1)).all()


def test_slow_sampling_is_no_sign_of_a_class():
    data = load("rossler", "sprott_d", "sprott_o", n_runs=200, length=200, target="exponent")
    is_slow = np.diff(data.X).std(axis=1) < 0.15 * data.X.std(axis=1)
    is_chaotic = data.y > 2e-4
    assert is_chaotic[is_slow].mean() == pytest.approx(is_chaotic.mean(), abs=0.1)


def test_the_exponent_is_that_of_the_series():
    """Whatever its parameters, the tent map stretches every step by the same factor."""
    data = load("tent", target="exponent")
    slopes = np.abs(np.diff(data.X[:, 1:]) / np.diff(data.X[:, :-1]))
    assert len(data.y) >= 8
    assert np.log(slopes.max(axis=1)) == pytest.approx(data.y, abs=1e-3)


def test_signals_have_their_classes_and_only_regular_ones_an_exponent():
    data = load(*SIGNALS, target="class")
    labels = np.array(data.target_names)[data.y]
    assert dict(zip(data.groups, labels, strict=True)) == {k: v[1] for k, v in SIGNALS.items()}
    assert set(load(*SIGNALS, target="exponent").groups) == {
        "waveform",
        "chord",
        "tones",
        "torus",
        "modulated_waveform",
    }


def test_a_group_does_not_depend_on_the_others_or_the_workers():
    both = load("henon", "tones", n_jobs=2)
    assert_array_equal(both.X[both.groups == "henon"], load("henon").X)


def test_a_system_is_excluded_under_either_of_its_names():
    assert set(load("diffusionless_lorenz", "tones").groups) == {"tones"}


def test_noise_is_a_share_of_each_series():
    data = load("logistic", noise=0.1)
    assert np.median(repeat_errors(data.X[data.y == 0])) == pytest.approx(0.11, abs=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": "Lorenz"}, "Did you mean 'lorenz'"),
        ({"exclude": [*catalogue(), *SIGNALS]}, "No series is left"),
        ({"length": 10}, "length"),
        ({"noise": -1}, "noise|level"),
        ({"target": "system"}, "target must be"),
        ({"n_runs": 10**7}, "limit"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        load_regimes(**options)
