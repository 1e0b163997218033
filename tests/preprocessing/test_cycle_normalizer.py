import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from sklearn.pipeline import make_pipeline

from sklchaos import LyapunovFeatures, Recording
from sklchaos.preprocessing import CycleNormalizer
from tests.measures.cycles.waves import beat_times, phases
from tests.naive.cycles import short_term_exponent


def walk(strides=45, period=1.1, push=0.08, seed=0, **known):
    """Two axes of a trunk that is pushed at random, and the times of the heel strikes."""
    strikes = beat_times(strides, period, 0.02, seed)
    phase = phases(strikes, 50)
    pushes = np.random.default_rng(seed).normal(size=(2, len(phase)))
    axes = np.array([np.sin(phase) + 0.3 * np.sin(3 * phase), np.cos(2 * phase)])
    marks = pd.DataFrame({"onset": strikes, "duration": 0.0, "label": "heel"})
    axes += push * lfilter([0.06], [1, -1.6, 0.64], pushes)
    return Recording(axes, 0.02, ["side", "up"], annotations=marks, **known), strikes


def test_every_cycle_gets_the_same_samples():
    X = [walk(45, 1.0, push=0, group="a")[0], walk(60, 1.3, push=0, group="b")[0]]
    output = CycleNormalizer(events="heel").fit_transform(X)
    assert output.shape == (2, 2, 4400)
    assert [(r.dt, r.group) for r in output] == [(0.01, "a"), (0.01, "b")]
    assert_allclose(
        output[1].annotations[["onset", "sample"]].astype(float), np.outer(range(44), [1, 100])
    )
    for recording in output:
        assert_allclose(recording.signal[1], np.cos(4 * np.pi * np.arange(4400) / 100), atol=0.01)
    strides = CycleNormalizer(n_cycles=30).fit_transform(X)[1].signal[0].reshape(30, 100)
    assert strides.std(axis=0).max() < 0.05


@pytest.mark.parametrize("channels", [[0], [0, 1]])
def test_the_short_term_exponent_is_that_of_the_published_recipe(channels):
    recording, strikes = walk()
    X = [Recording(recording.signal[channels], 0.02, annotations=recording.annotations)]
    expected = short_term_exponent(X[0].signal, 50 * strikes[:41])
    for events, tolerance in ("heel", 0.04), (None, 0.08):
        recipe = make_pipeline(
            CycleNormalizer(n_cycles=40, stretch="whole", events=events),
            LyapunovFeatures(5, 10, period=100, short_term=(0, 0.5), method=None),
        )
        table = recipe.set_output(transform="pandas").fit_transform(X)
        assert table["short_term"].item() == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("events", [None, "heel"])
def test_no_cycle_spans_a_gap(events):
    recording, _ = walk(60, push=0)
    recording.signal[:, 1000:1003] = np.nan
    normalizer = CycleNormalizer(events=events).fit([recording])
    assert 39 <= normalizer.n_cycles_ <= 41
    assert np.isfinite(normalizer.transform([recording])[0].signal).all()


def test_a_bad_channel_stays_bad_and_costs_no_cycles():
    (output,) = CycleNormalizer(n_cycles=40).fit_transform([walk(bad_channels="up")[0]])
    assert np.isfinite(output.signal).all(axis=1).tolist() == [True, False]
    assert output.bad_channels == ("up",)


def test_a_later_walk_may_be_a_little_short():
    normalizer = CycleNormalizer(events="heel").fit([walk(41)[0]])
    assert normalizer.transform([walk(38)[0]]).shape == (1, 2, 3700)
    with pytest.raises(ValueError, match="40 are needed"):
        normalizer.transform([walk(30)[0]])


def test_a_lost_heel_strike_ends_a_run():
    recording, _ = walk(60)
    recording.annotations.drop(10, inplace=True)
    assert CycleNormalizer(events="heel").fit([recording]).n_cycles_ == 48


def test_steps_and_strides_are_not_mixed():
    X = [walk(seed=seed)[0].signal[axis] for seed, axis in enumerate([0, 0, 1, 1])]
    with pytest.raises(ValueError, match="One may be steps"):
        CycleNormalizer().fit_transform(X)
    assert CycleNormalizer(period=55).fit(X).n_cycles_ == pytest.approx(44, abs=1)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([walk()[0]], {"n_cycles": 50}, "50 are needed"),
        ([walk()[0], walk()[0], walk(12)[0]], {}, "where most have"),
        ([np.random.default_rng(0).normal(size=2000)], {}, "no run of cycles"),
        ([walk()[0]], {"events": "toe"}, r"Its labels are \['heel'\]"),
        ([walk()[0]], {"events": "heel", "period": 2.2}, "both feet"),
        ([walk()[0]], {"stretch": "all"}, "stretch must be"),
        (np.ones((1, 2, 1, 500)), {}, "before a segmenter"),
    ],
)
def test_refusals(X, options, message):
    with pytest.raises(ValueError, match=message):
        CycleNormalizer(**options).fit_transform(X)
