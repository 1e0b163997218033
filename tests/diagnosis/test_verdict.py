"""The labels of textbook signals, and the cases that get none."""

import numpy as np
import pytest
from scipy import signal

from sklchaos.datasets import add_drift, add_noise, colored_noise, garch, quantize, simulate
from sklchaos.diagnosis import _long_series, _opinion, _verdict
from sklchaos.diagnosis._model import CLASSES, Model, Opinion, shipped_model
from sklchaos.measures import surrogates
from tests.measures.lyapunov.lookalikes import LOOKALIKES, beats
from tests.measures.lyapunov.test_floors import ricker

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

t = np.arange(4000)


def judge(x):
    return _verdict.judge(x)[0]


def run(system, length=4000, **options):
    return simulate(system, length, random_state=0, **options)[0]


def white(length=4000):
    return np.random.default_rng(0).normal(size=length)


SIGNALS = {
    "lorenz": ("chaotic", lambda: run("lorenz")),
    "rossler": ("chaotic", lambda: run("rossler")),
    "mackey_glass": ("chaotic", lambda: run("mackey_glass")),
    "tinkerbell": ("chaotic", lambda: run("tinkerbell")),
    "period 4": ("periodic", lambda: run("logistic", parameters={"r": 3.5})),
    "sine": ("periodic", lambda: np.sin(t / 5)),
    "square wave": ("periodic", lambda: signal.square(t / 7)),
    "one period tiled": ("periodic", lambda: np.tile(white(80), 50)),
    "phase jitter": ("periodic", lambda: np.sin(t / 5 + 0.015 * white().cumsum())),
    "invariant circle": ("periodic", lambda: t * 0.618034 % 1),
    "two tones": ("quasiperiodic", lambda: np.sin(t / 5) + np.sin(t / 5 * 1.618034)),
    "white noise": ("stochastic", white),
    "pink noise": ("stochastic", lambda: colored_noise(4000, 1, random_state=0)),
    "random walk": ("stochastic", lambda: white().cumsum()),
    "resonance": ("stochastic", lambda: signal.lfilter([1], [1, -1.85, 0.95], white())),
    "garch": ("stochastic", lambda: garch(4000, random_state=0)),
    "surrogate": ("stochastic", lambda: surrogates(run("henon"), 1, random_state=0)[0]),
    "decay": ("transient", lambda: np.exp(-t / 1000) * np.sin(t / 5)),
    "growth": ("transient", lambda: np.exp(t / 1500) * np.sin(t / 5)),
}


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("name", SIGNALS)
def test_textbook_signals(name, noise):
    label, make = SIGNALS[name]
    verdict = judge(add_noise(make(), noise, random_state=1))
    assert (verdict.label, verdict.reason) == (label, None)
    assert verdict.probabilities.sum() == pytest.approx(1)


@pytest.mark.parametrize("name", ["lorenz", "sine", "two tones", "resonance"])
def test_drift_and_eight_bits_keep_the_label(name):
    label, make = SIGNALS[name]
    assert judge(quantize(add_drift(make(), 0.5, random_state=0))).label == label


@pytest.mark.parametrize(("samples_a_cycle", "length"), [(3, 4000), (30, 4000), (300, 30_000)])
def test_sampling_keeps_the_label(samples_a_cycle, length):
    assert judge(run("lorenz", length, dt=0.75 / samples_a_cycle)).label == "chaotic"


@pytest.mark.parametrize(("scale", "offset"), [(-1, 0), (1, 1e9), (1e-12, 0), (1e200, 0)])
def test_offset_scale_and_sign_do_not_matter(scale, offset):
    x = run("lorenz", 600, noise=0.3)
    expected = judge(x).probabilities
    np.testing.assert_allclose(judge(scale * x + offset).probabilities, expected, atol=5e-3)


@pytest.mark.parametrize("noise", [0, 0.1, 0.3])
def test_the_noise_level_is_estimated(noise):
    assert judge(run("lorenz", noise=noise)).noise == pytest.approx(noise, rel=0.2, abs=0.03)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: white(99), "too short: it has 99"),
        (lambda: np.full(500, 0.1), "constant"),
        (lambda: run("chen", dt=0.0003), "only a few cycles"),
        (lambda: np.r_[run("henon", 2000), np.sin(t[:2000])], "changes regime"),
        (lambda: np.r_[white(20_000), run("henon", 20_000)], "changes regime"),
        (lambda: np.sin(np.linspace(100, 300, 100_000) ** 2), "changes regime"),
    ],
)
def test_inconclusive_series(make, reason):
    verdict = judge(make())
    assert verdict.label == "inconclusive"
    assert reason in verdict.reason


@pytest.mark.parametrize(
    ("size", "pitch"), [(1, 1.5), (0.2, 1)], ids=["another pitch", "another size"]
)
def test_a_long_cycle_that_changes_between_its_pieces(size, pitch):
    steps = np.arange(16_384) / 3
    x = np.r_[np.sin(steps), size * np.sin(pitch * steps), np.sin(steps)]
    assert judge(x).doubt is _opinion.Doubt.CHANGES


def test_a_steady_cycle_does_not_fade_when_samples_are_skipped():
    assert judge(np.sin(2 * np.pi * np.arange(40_000) / 5.0001 + 1.5)).label == "periodic"


def test_an_ideal_cycle_is_periodic_however_far_from_the_training_data():
    verdict, evidence = _verdict.judge(np.equal(t % 50, 0).astype(float))
    assert evidence.opinion.novelty > 1
    assert verdict.label == "periodic"


def test_drift_is_taken_from_the_evidence_unless_the_slow_part_is_the_signal():
    x, decay = run("henon", 1000), np.exp(-t / 1000) + 0.1 * white()
    for given, signal_ in ((x + t[:1000] / 300, x), (decay, decay)):
        assert np.corrcoef(_verdict.judge(given)[1].series, signal_)[0, 1] > 0.99


def test_rare_switches_of_a_map_are_no_drift():
    x = [0.3]
    for _ in range(1500):
        x.append(2.59812 * x[-1] * (1 - x[-1] ** 2))
    assert 0 < np.count_nonzero(np.diff(np.sign(x))) < 8
    assert np.corrcoef(_verdict.judge(np.array(x))[1].series, x)[0, 1] > 0.999


def test_an_angle_is_judged_without_its_wraps():
    angle = (t / 9 + np.sin(t / 9)) % (2 * np.pi)
    assert np.abs(np.diff(_verdict.judge(angle)[1].series)).max() < 1


def test_a_series_far_from_all_training_data_is_inconclusive(monkeypatch):
    arrays = shipped_model().arrays
    moved = Model(arrays | {"prototypes": arrays["prototypes"] + 6})
    monkeypatch.setattr(_long_series, "shipped_model", lambda: moved)
    assert "unlike anything" in judge(run("henon")).reason


def test_a_bare_majority_is_not_enough_for_chaos():
    split = _opinion.decide(np.array([0.55, 0, 0, 0.45, 0]), 0.0)
    assert "split between chaotic and stochastic" in split.reason
    assert _opinion.decide(np.array([0.45, 0, 0, 0.55, 0]), 0.0).label == "stochastic"
    assert _opinion.decide(np.array([0.3, 0.36, 0.34, 0, 0]), 0.0).label == "periodic"


@pytest.mark.parametrize(
    ("label", "make"),
    [
        ("chaotic", lambda s: run("henon", len(s))),
        ("periodic", lambda s: np.sin(s / 3)),
        ("periodic", lambda s: np.sin(s / 2000)),
        ("stochastic", lambda s: white(len(s)).cumsum()),
        ("transient", lambda s: np.exp(-s / 300_000) * np.sin(s / 3)),
    ],
)
def test_a_million_samples(label, make):
    assert judge(make(np.arange(1_000_000))).label == label


def test_a_series_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="limit is 100,000,000"):
        judge(np.broadcast_to(0.0, 100_000_001))


@pytest.mark.parametrize("name", LOOKALIKES)
def test_lookalikes_are_not_chaotic(name):
    verdicts = [judge(LOOKALIKES[name](np.random.default_rng(seed))) for seed in range(4)]
    assert "chaotic" not in [verdict.label for verdict in verdicts]
    if "strange" in name:
        assert all(verdict.doubt is _opinion.Doubt.STRANGE for verdict in verdicts)
    else:
        assert sum(verdict.label in ("stochastic", "periodic") for verdict in verdicts) >= 3


def test_chaos_of_many_dimensions_is_not_surely_noise():
    def ring(s):
        return (np.roll(s, -1) - np.roll(s, 2)) * np.roll(s, 1) - s + 8

    for x in simulate(ring, 4000, start=np.sin(np.arange(18)), dt=0.05, transient=500)[::6]:
        assert judge(x).probabilities[3] < 0.9


@pytest.mark.parametrize("count", [6, 12, 20])
@pytest.mark.parametrize("scatter", [2, 12])
def test_a_few_uneven_beats_leave_room_for_chaos(count, scatter):
    intervals, rng = 90 + 2 * scatter * simulate("henon", count)[0], np.random.default_rng(0)
    verdict = judge(beats(intervals, rng))
    assert verdict.label != "chaotic"
    assert verdict.probabilities.max() < 0.9


def test_only_rough_noise_is_surely_noise():
    smooth = signal.lfilter(*signal.butter(4, 0.1), white())
    assert judge(smooth).probabilities[3] < 0.9 < judge(white()).probabilities[3]


def test_skewed_noise_that_looks_like_pulses_is_stochastic():
    x = signal.lfilter([1], [1, -1.5, 0.85], white())
    assert judge(np.exp(0.5 * x / x.std())).label == "stochastic"


def test_the_peaks_of_skewed_white_noise_are_no_events():
    assert _verdict.judge(np.exp(0.6 * white()))[1].events is None


def test_one_spike_keeps_the_label():
    x = run("lorenz")
    x[2000] += 50 * x.std()
    verdict, evidence = _verdict.judge(x)
    assert (verdict.label, evidence.n_glitches) == ("chaotic", 1)


def test_rare_spikes_that_return_are_no_glitches():
    x = 0.01 * white(60_000) + (np.arange(60_000) % 1500 == 700)
    assert _verdict.judge(x)[1].n_glitches == 0


def test_a_huge_start_does_not_make_noise_periodic():
    assert judge(np.r_[1000, white(1000)]).label == "stochastic"
    assert not judge(np.r_[np.full(30, 500), white(3000)]).label.endswith("periodic")


@pytest.mark.parametrize("count", [15, 20])
def test_a_few_random_beats_are_not_chaotic(count):
    for rng in map(np.random.default_rng, range(10)):
        times = np.cumsum(60 + 6 * signal.lfilter([1], [1, -0.5], rng.normal(size=count)))[:, None]
        x = rng.normal(1, 0.15, count) @ np.exp(-((np.arange(times.max()) - times) ** 2) / 12)
        assert judge(x + 0.01 * rng.normal(size=len(x))).label != "chaotic"


@pytest.mark.parametrize(("strange", "label"), [(0.7, "quasiperiodic"), (0.95, "inconclusive")])
def test_a_torus_must_be_surely_strange_to_lose_its_label(strange, label):
    shares = np.array([0, 0, 1 - strange, 0, 0, 0, 0, strange, 0])
    assert _opinion.to_verdict(Opinion(shares, np.array(0.0), np.array(0.0))).label == label


def test_the_second_stage_cannot_claim_chaos_that_nothing_hints_at(monkeypatch):
    monkeypatch.setattr(_verdict, "weigh", lambda terms: np.equal(CLASSES, "chaotic").astype(float))
    assert judge(white()).label == "stochastic"


@pytest.mark.parametrize(
    ("said", "make", "doubt"),
    [
        ("chaotic", lambda: np.sin(t / 5), _opinion.Doubt.NO_GROWTH),
        ("chaotic", lambda: ricker(1000, 0)[0], _opinion.Doubt.NO_GROWTH),
        ("stochastic", lambda: run("henon", 1000), _opinion.Doubt.GROWTH),
    ],
)
def test_no_label_contradicts_the_exponent_in_its_report(said, make, doubt, monkeypatch):
    monkeypatch.setattr(_verdict, "weigh", lambda terms: np.equal(CLASSES, said).astype(float))
    monkeypatch.setattr(_verdict.Evidence, "is_open", True)
    verdict = judge(make())
    assert verdict.doubt is doubt
    assert verdict.probabilities.max() < 0.75


@pytest.mark.parametrize(
    ("background", "event"),
    [
        (lambda n: np.sin(np.arange(n) / 3), lambda: 0.7 * white(500)),
        (white, lambda: 1.4 * np.sin(np.arange(3000) / 3)),
        (lambda n: run("henon", n), lambda: surrogates(run("henon"), 1, random_state=0)[0]),
    ],
    ids=["noise in a sine", "a sine in noise", "a surrogate in chaos"],
)
def test_an_event_between_the_pieces_is_seen(background, event):
    x, stretch = background(300_000), event()
    x[60_000 : 60_000 + len(stretch)] = stretch
    assert judge(x).doubt is _opinion.Doubt.CHANGES


@pytest.mark.parametrize("share", [0.02, 0.05])
def test_two_tones_with_lost_blocks_of_samples_are_not_chaotic(share):
    x = np.sin(t / 5.3) + np.sin(t / 5.3 * 0.618034) + 0.02 * white()
    for rng in map(np.random.default_rng, range(2)):
        assert judge(x[np.repeat(rng.random(200) > share, 20)]).label != "chaotic"
