import numpy as np
import pandas as pd
import pytest

from sklchaos import ChaosClassifier, ChaosRegressor, Recording, Segmenter
from sklchaos._learners.reasons._moments import trace_channel
from sklchaos._learners.reasons._swaps import swap_shares

NAMES, DT, LENGTH, WIDTH = ["a", "b", "$c$"], 0.01, 256, 32


def with_bursts(count, seed):
    """Every other recording has a burst, in any channel and at any time."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(count, 3, LENGTH)), np.array(["calm", "burst"] * (count // 2))
    channels, starts = rng.integers(3, size=count), rng.integers(LENGTH - WIDTH, size=count)
    for row in range(1, count, 2):
        X[row, channels[row], starts[row] :][:WIDTH] += 3 * np.sin(0.9 * np.arange(WIDTH))
    return [Recording(x, DT, NAMES) for x in X], y, channels, starts


@pytest.fixture(scope="module")
def model():
    return ChaosClassifier(n_estimators=50, preset="fast").fit(*with_bursts(80, 0)[:2])


def test_a_burst_is_found_in_place_and_channel(model):
    X, y, channels, starts = with_bursts(12, 1)
    reasons = model.explain(X=X)
    assert reasons.answers["answer"].tolist() == model.predict(X).tolist() == y.tolist()
    moments = reasons.moments.query("decisive")
    assert moments["recording"].tolist() == list(range(1, 12, 2))
    assert moments["channel"].tolist() == [NAMES[c] for c in channels[1::2]]
    middles = (moments["start"] + moments["end"]).to_numpy() / 2 / DT
    assert (abs(middles - starts[1::2] - WIDTH / 2) < WIDTH / 2).all()
    findings = reasons.findings.query("recording == 1")
    assert findings["channel"].iloc[0] == NAMES[channels[1]]
    assert findings["share"].is_monotonic_decreasing
    assert "Recording 0: calm" in str(reasons)
    assert "No single moment" in reasons.answers["text"][0]


def test_a_finding_gives_the_value_that_the_bank_measures(model):
    X = with_bursts(2, 2)[0][1:]
    first = model.explain(1, X=X).findings.iloc[0]
    columns = model.features_.get_feature_names_out().tolist()
    value = model.features_.transform(X)[0, columns.index(first["column"])]
    assert first["value"] in (pytest.approx(value), pytest.approx(np.exp(value)))


def test_a_stretch_that_the_answer_left_out_gives_no_example(model):
    x = with_bursts(2, 2)[0][1].signal
    spoilt = Recording(np.hstack([x, 1e5 * x, x]), DT, NAMES)
    findings = model.explain(1, X=[Recording(x, DT, NAMES), spoilt]).findings
    assert findings["value"][1] == pytest.approx(findings["value"][0])


def test_times_allow_for_a_marked_span(model):
    x = np.random.default_rng(3).normal(size=(3, LENGTH))
    x[1, 190:222] += 3 * np.sin(0.9 * np.arange(WIDTH))
    x[0, 20:50] *= 50
    spans = pd.DataFrame({"onset": [0.2], "duration": [0.3], "label": ["bad"]})
    first = model.explain(X=[Recording(x, DT, NAMES, annotations=spans)]).moments.iloc[0]
    assert first["channel"] == "b"
    assert 1.9 < (first["start"] + first["end"]) / 2 < 2.22


def test_an_unfamiliar_recording_has_no_reasons(model):
    reasons = model.explain(X=[Recording(np.zeros((3, LENGTH)), DT, NAMES)])
    assert str(reasons) == "Recording 0: no answer, since it is unlike the training recordings."
    assert reasons.findings.empty
    assert len(reasons.plot().ax_.lines) == 3


def test_the_plot_frames_the_moment(model):
    X, _, channels, _ = with_bursts(2, 1)
    reasons = model.explain(X=X)
    ax, moment = reasons.plot(1).ax_, reasons.moments.query("decisive").iloc[0]
    ax.figure.canvas.draw()
    assert ax.get_yticklabels()[0].get_text() == NAMES[channels[1]]
    frame = ax.collections[-1].get_paths()[0].vertices[:, 0]
    assert (frame.min(), frame.max()) == pytest.approx((moment["start"], moment["end"]))
    with pytest.raises(ValueError, match="recording must be"):
        reasons.plot(2)
    with pytest.raises(TypeError, match=r"explain\(X="):
        model.explain(X)


def test_a_number_is_explained_by_its_channel_and_its_covariate():
    rng = np.random.default_rng(0)
    X, (gain, age) = rng.normal(size=(82, 2, 64)), rng.uniform(-1, 1, (2, 82))
    gain[-2:], age[-2:] = [0.9, 0], [0, -0.9]
    X[:, 1] *= np.exp(gain)[:, None]
    people = [Recording(x, covariates={"age": a}) for x, a in zip(X, age, strict=True)]
    model = ChaosRegressor(n_estimators=50, preset="fast").fit(people[:80], (gain + age)[:80])
    reasons = model.explain(1, X=people[80:])
    assert reasons.answers["answer"].tolist() == pytest.approx(model.predict(people[80:]))
    assert reasons.findings["aspect"].tolist() == ["size and level", "covariate"]
    assert reasons.findings["value"][1] == -0.9
    assert "below" in reasons.answers["text"][1]


def test_a_property_that_lasts_has_no_moment():
    X, y = np.random.default_rng(0).normal(size=(60, 1, 128)), np.arange(60) % 2
    X += y[:, None, None] * np.sin(0.7 * np.arange(128) + 9 * X[..., :1])
    reasons = ChaosClassifier(n_estimators=25, preset="fast").fit(X[:50], y[:50]).explain(X=X[50:])
    assert reasons.moments["decisive"].sum() <= 1


def test_windows_have_findings_and_no_moments():
    X, y = np.random.default_rng(0).normal(size=(20, 120)), np.arange(20) % 2
    windows = Segmenter(40).fit_transform(X * (1 + y[:, None]))
    reasons = ChaosClassifier(n_estimators=10).fit(windows, y).explain(X=windows[:1])
    assert reasons.findings["aspect"][0] == "size and level"
    assert reasons.moments.empty
    with pytest.raises(ValueError, match="cut into windows"):
        reasons.plot()


def test_shares_are_exact_for_a_sum_and_even_for_copies():
    row, rival, groups = np.ones(4, "f4"), np.zeros(4, "f4"), [np.r_[0], np.r_[1, 2], np.r_[3]]
    assert swap_shares(lambda t: t @ [1, 2, 1, -1], row, rival, groups).tolist() == [0.25, 0.75, 0]
    either = swap_shares(lambda t: t[:, :2].max(axis=1), row, rival, groups)
    assert either.tolist() == [0.5, 0.5, 0]


@pytest.mark.parametrize("start", [0, 333, 1990])
def test_a_brief_event_in_a_drifting_series_is_narrowed_down(start):
    series = np.linspace(0, 500, 2000)
    series[start : start + 10 : 2] += 1

    def losses(changed):
        return np.array(
            [1 - np.sum(np.diff(x, 2)[max(start - 2, 0) :][:12] ** 2) / 30 for x in changed]
        )

    best, _ = trace_channel(series, losses)
    assert best.stop - best.start <= 32
    assert best.start < start + 10
    assert best.stop > start
