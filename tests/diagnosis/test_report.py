import dataclasses

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from sklchaos import DiagnosisClassifier, Recording, diagnose
from sklchaos.datasets import simulate
from sklchaos.diagnosis import Regime
from sklchaos.diagnosis._opinion import Verdict
from sklchaos.diagnosis._regimes import find_regimes
from tests.measures.lyapunov.lookalikes import beats
from tests.signals import logistic, noise

pytestmark = pytest.mark.filterwarnings("error")

PANELS = ["series", "attractor", "recurrence", "divergence"]


@pytest.fixture(scope="module")
def lorenz():
    return diagnose(simulate("lorenz", 4000, dt=0.05, random_state=0)[0], dt=0.05)


def test_the_evidence_agrees_with_the_verdict(lorenz):
    assert lorenz.label == "chaotic"
    assert lorenz.lyapunov.exponent == pytest.approx(0.906, rel=0.25)
    assert lorenz.zero_one > 0.9
    assert lorenz.surrogate_pvalues["iaaft"] == 0.05
    assert sum(lorenz.probabilities.values()) == pytest.approx(1)


def test_the_exponent_keeps_its_unit_when_the_series_is_thinned():
    report = diagnose(simulate("lorenz", 100_000, dt=0.002, random_state=0)[0], dt=0.002)
    assert report.dt > 0.002
    assert report.lyapunov.exponent == pytest.approx(0.906, rel=0.25)


def test_it_prints_as_a_few_lines(lorenz):
    lines = str(lorenz).splitlines()
    assert lines[0].startswith("Chaotic, with probability")
    assert len(lines) == 8
    assert lines[-1].startswith("  Not ruled out")
    assert f"{lorenz.lyapunov.exponent:.3g}" in lines[3]


def test_text_in_html_stays_text(lorenz):
    page = dataclasses.replace(lorenz, reason="<script>")._repr_html_()
    assert "&lt;script&gt;" in page
    assert page.count("<tr>") == 7


@pytest.mark.parametrize(
    ("x", "panels"),
    [
        (np.random.default_rng(0).normal(size=100), PANELS),
        (np.arange(300) % 2, PANELS),
        (np.arange(300), PANELS),
        (np.arange(300) == 100, PANELS),
        (np.r_[1, np.zeros(9000)], PANELS),
        (np.full(300, 0.1), PANELS[:1]),
        ([1.0], PANELS[:1]),
    ],
)
def test_awkward_series_print_and_plot(x, panels):
    report = diagnose(x)
    assert report.label != "chaotic"
    assert "nan" not in str(report)
    display = report.plot()
    assert list(display.axes_) == panels
    assert display.figure_.get_suptitle() == report.headline
    plt.close(display.figure_)


def test_containers_and_types_do_not_matter():
    x = (1000 * simulate("henon", 300, noise=0.3, random_state=0)[0]).astype(np.int16)
    x.flags.writeable = False
    expected = diagnose(x.astype(float))
    for same in (x, x.tolist(), pd.Series(x), np.c_[x, x][:, 0]):
        report = diagnose(same)
        assert (report.probabilities, str(report)) == (expected.probabilities, str(expected))


@pytest.mark.parametrize(
    ("x", "dt", "message"),
    [
        ([0, np.nan] * 100, 1, "NaN or infinity"),
        (np.eye(200, 2), 1, "Transpose"),
        (np.eye(300), 1, "at most 256 channels"),
        (np.arange(200), 0, "dt must be a positive"),
        ([], 1, "too short"),
    ],
)
def test_bad_input(x, dt, message):
    with pytest.raises(ValueError, match=message):
        diagnose(x, dt)


def test_a_few_beats_are_counted_and_not_judged():
    intervals = 100 + 10 * noise(30)
    report = diagnose(beats(intervals, np.random.default_rng(0)), dt=0.01)
    np.testing.assert_allclose(report.events.times, 0.01 * intervals.cumsum()[1:], atol=0.01)
    assert report.label != "chaotic"
    assert "it takes 101" in " ".join(str(report).split())


def test_times_after_a_bad_span_are_those_of_the_recording():
    intervals = 100 + 10 * noise(30)
    x = beats(intervals, np.random.default_rng(0))
    marks = pd.DataFrame({"onset": [0.0], "duration": [2.5], "label": ["bad"]})
    recording = Recording(
        np.array([x, x, x]), 0.01, list("abc"), annotations=marks, bad_channels=["a"]
    )
    with pytest.warns(UserWarning, match="longest clean stretch"):
        report = diagnose(recording)
    assert list(report.channels) == ["b", "c"]
    np.testing.assert_allclose(
        report.events.times[-20:], 0.01 * intervals.cumsum()[-20:], atol=0.01
    )


def test_beats_are_chaotic_if_their_timing_is():
    intervals, rng = 60 + 25 * logistic(4, 250), np.random.default_rng(0)
    report = diagnose(beats(intervals, rng))
    assert (report.label, report.events.labels["intervals"]) == ("chaotic", "chaotic")
    assert "from the events' intervals" in " ".join(str(report).split())
    plt.close(report.plot().figure_)
    assert diagnose(beats(rng.permutation(intervals), rng)).label == "stochastic"


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["chaotic", "stochastic"], "inconclusive"),
        (["periodic", "quasiperiodic"], "chaotic"),
        (["chaotic", "inconclusive"], "chaotic"),
    ],
)
def test_the_verdict_answers_to_its_regimes(labels, expected, monkeypatch):
    regimes = [Regime(500 * k, 500 * (k + 1), label, 0.95) for k, label in enumerate(labels)]
    monkeypatch.setattr("sklchaos.diagnosis._diagnose.find_regimes", lambda *_: regimes)
    assert diagnose(logistic(4, 1000)).label == expected


def test_each_regime_gets_its_times_and_a_verdict():
    x = np.r_[logistic(4, 1500), 0.5 + 0.5 * np.sin(np.arange(1500) / 3), 0.5 + noise(1500) / 3]
    report = diagnose(x, dt=0.5)
    assert report.label == "inconclusive"
    assert [regime.label for regime in report.regimes] == ["chaotic", "periodic", "stochastic"]
    np.testing.assert_allclose([regime.stop for regime in report.regimes], [1500, 3000, 4500], 0.03)
    assert " to 2250 stochastic" in str(report)


def test_the_quiet_end_of_a_decay_is_no_other_regime():
    steps = np.arange(4000)
    report = diagnose(np.exp(-steps / 200) * np.sin(steps / 5) + 0.01 * noise(4000))
    assert (report.label, report.regimes) == ("transient", [])


def test_a_recording_gives_its_rate_and_its_channels():
    state = simulate("lorenz", 3000, dt=0.05, random_state=0)
    report = diagnose(Recording(state, 0.05, ["x", "y", "z"]))
    assert report.channels == dict.fromkeys("xyz", "chaotic")
    assert report.lyapunov.exponent == pytest.approx(0.906, rel=0.25)


TONE, OTHER_TONE = np.sin(np.arange(2000) / 3), np.sin(np.arange(2000) / 23**0.5)


@pytest.mark.parametrize(
    ("channels", "label"),
    [
        ([TONE, logistic(4)], "chaotic"),
        ([np.ones(2000), logistic(4)], "chaotic"),
        ([TONE, -TONE], "periodic"),
        ([TONE, OTHER_TONE], "quasiperiodic"),
        ([logistic(4), noise(2000), noise(2000, 1)], "inconclusive"),
        (np.ones((2, 200)), "inconclusive"),
    ],
)
def test_channels_are_views_of_one_system(channels, label):
    assert diagnose(channels).label == label


def test_a_change_in_one_channel_is_not_outvoted():
    channels = [*[TONE] * 5, np.r_[logistic(4, 1000), TONE[:1000]]]
    assert DiagnosisClassifier().predict([np.array(channels)]).tolist() == ["inconclusive"]


def test_a_short_event_in_a_long_series_gets_its_times():
    x = np.sin(np.arange(300_000) / 3)
    x[60_000:61_000] = 0.7 * noise(1000)
    regimes = diagnose(x).regimes
    assert [regime.label for regime in regimes] == ["periodic", "stochastic", "periodic"]
    np.testing.assert_allclose([regimes[1].start, regimes[1].stop], [60_000, 61_000], atol=100)


def test_bursts_that_grow_and_collapse_are_one_regime_of_chaos():
    ages = np.concatenate([np.arange(length) for length in (400, 330, 470, 360, 420) * 2])
    x = (np.exp(ages / 130) * np.sin(ages / 1.3) + 0.05 * noise(len(ages)))[None]
    chaotic, stochastic = (Verdict(np.eye(5)[k]) for k in (0, 3))
    assert len(find_regimes(x, stochastic)) > 2
    assert find_regimes(x, chaotic) == []
