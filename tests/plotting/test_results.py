"""The displays of results put each number, span and name where it belongs."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

from sklchaos import Recording, find_anomalies, find_changes, find_cycles, plotting
from sklchaos.measures import coupling_network
from tests.signals import noise


@pytest.fixture
def ax():
    return Figure(dpi=30, layout="constrained").add_subplot()


def texts(labels):
    return [label.get_text() for label in labels]


def spans(ax):
    """Left, right and middle height of each bar."""
    boxes = [path.get_extents() for bars in ax.collections for path in bars.get_paths()]
    return np.array([(box.x0, box.x1, (box.y0 + box.y1) / 2) for box in boxes])


def table_of_tests(effects, p_values, **columns):
    tests = pd.DataFrame({"effect": effects, "p_corrected": p_values, **columns})
    tests = tests.assign(low=tests["effect"] - 1, high=tests["effect"] + 0.5)
    return tests.assign(measure="dfa", effect_name="d")


def test_effects_have_their_intervals_and_only_findings_are_filled(ax):
    tests = table_of_tests([2, -0.3], [0.05, 0.051], column=["$a", "b"], comparison="y - x")
    plotting.EffectsDisplay(tests).plot(ax)
    bars, dots = ax.collections
    assert_allclose(bars.get_segments(), [[[1, 0], [2.5, 0]], [[-1.3, 1], [0.2, 1]]])
    assert_allclose(dots.get_offsets(), [[2, 0], [-0.3, 1]])
    assert [to_hex(color) == "#ffffff" for color in dots.get_facecolors()] == [False, True]
    assert texts(ax.get_yticklabels()) == ["$a", "b"]
    assert ax.yaxis_inverted()


def test_effects_of_several_comparisons_say_which_is_which(ax):
    tests = table_of_tests([1, 2], 0.5, column="a", comparison=["y - x", "z - x"])
    plotting.EffectsDisplay(tests).plot(ax)
    assert texts(ax.get_yticklabels()) == ["a: y - x", "a: z - x"]


def test_the_scalp_has_the_left_electrodes_on_the_left_and_the_front_on_top(ax):
    names = ["EEG O2", "ECG", "F3-A2", "f4", "O1"]
    tests = table_of_tests([-1, 9, 1, 0, 0], 0.5, channel=names, comparison="y - x")
    image = plotting.ScalpDisplay(tests).plot(ax).ax_.images[0]
    values = np.ma.masked_invalid(image.get_array())
    half = len(values) // 2
    assert image.origin == "lower"
    assert values[half:, :half].mean() > 0.5 > -0.5 > values[:half, half:].mean()
    assert image.get_clim() == (-1, 1)
    with pytest.raises(ValueError, match="names such as Fz"):
        plotting.ScalpDisplay(tests[:3]).plot(ax)


def test_scores_stand_beside_their_names_with_the_best_on_top(ax):
    scores = pd.DataFrame({"good": [0.9, 0.8], "broken": np.nan, "poor": [0.4, np.nan]})
    plotting.ScoreDisplay(scores, failed=["broken"]).plot(ax)
    assert texts(ax.get_yticklabels()) == ["broken [failed]", "poor", "good"]
    dots = np.vstack([line.get_xydata() for line in ax.lines if line.get_marker() == "o"])
    assert_array_equal(np.c_[dots[:, 0], dots[:, 1].round()], [[0.4, 2], [0.9, 3], [0.8, 3]])


def test_episodes_lie_in_the_row_of_their_label(ax):
    episodes = pd.DataFrame({"label": list("bab"), "start": [0, 5, 9], "end": [5, 7, 12]})
    plotting.EpisodeDisplay(episodes, labels=["a", "b", "c"]).plot(ax)
    assert_allclose(spans(ax), [(5, 7, 0), (0, 5, 1), (9, 12, 1)])
    assert texts(ax.get_yticklabels()) == ["a", "b", "c"]


def test_reasons_shade_their_own_channel_in_seconds(ax):
    profile = pd.DataFrame({"channel": ["y", "x"], "start": [1, 0], "end": [2, 1]})
    profile["effect"] = [3, -1]
    plotting.ReasonsDisplay({"x": [0, 1, 0, 0], "y": [7] * 4}, profile, dt=0.5).plot(ax)
    assert_allclose(spans(ax), [(1, 2, -1), (0, 1, 0)], atol=1e-12)
    assert [bars.get_alpha() for bars in ax.collections] == [0.5, 0]
    assert_array_equal(ax.lines[0].get_xdata(), [0, 0.5, 1, 1.5])
    assert np.isfinite(ax.lines[1].get_ydata()).all()


def test_clusters_are_numbered_at_their_medians_whatever_the_colours(ax):
    points = [[0, 0], [0, 2], [0, 9], [5, 5]]
    plotting.ClusterDisplay(points, [1, 1, 1, 0], color_by=list("abab")).plot(ax)
    assert {text.get_text(): text.xy for text in ax.texts} == {"0": (5, 5), "1": (0, 2)}
    assert_array_equal(ax.collections[1].get_offsets(), [[0, 2], [5, 5]])


def test_an_arrow_goes_from_the_cause_to_the_effect(ax):
    cause = noise(400)
    X = pd.DataFrame({"effect": np.roll(cause, 3) + noise(400, seed=1), "cause": cause})
    coupling_network(X).plot(ax)
    places = {text.get_text(): text.get_position()[0] for text in ax.texts}
    tail = ax.patches[0].get_path().vertices[0]
    assert places.keys() == {"cause", "effect", "3"}
    assert abs(tail[0] - places["cause"]) < abs(tail[0] - places["effect"])


def test_a_change_is_drawn_at_its_time_and_a_long_series_keeps_its_extremes():
    x = noise(45_000) * np.repeat([1, 3, 3], 15_000)
    changes = find_changes(x, dt=0.01)
    series = changes.plot(figure=Figure()).axes_["series"]
    assert_allclose([line[0, 0] for line in series.collections[0].get_segments()], [150], atol=1)
    drawn = series.lines[0].get_ydata()
    assert len(drawn) < len(x)
    assert (drawn.min(), drawn.max()) == (x.min(), x.max())


def test_an_anomaly_is_shaded_where_it_is():
    x = np.sin(np.arange(3000) / 5) + 0.05 * noise(3000)
    x[2000:2030] = 0.05 * noise(30)
    series = find_anomalies(x, dt=0.1).plot(figure=Figure()).axes_["series"]
    left, width = series.patches[0].get_x(), series.patches[0].get_width()
    assert 190 < left < 203 and 200 < left + width < 213


def test_cycles_are_marked_on_the_signal_in_the_part_asked_for(ax):
    cycles = find_cycles(Recording(np.sin(np.arange(3000) / 8), 0.01))
    signal, typical, *_ = cycles.plot(start=5, end=10, ax=ax).ax_.lines
    assert_allclose(signal.get_xdata()[[0, -1]], [5, 9.99])
    assert_allclose(np.diff(typical.get_xdata()), 0.16 * np.pi, atol=0.01)
    assert_allclose(typical.get_ydata(), np.sin(typical.get_xdata() / 0.08), atol=0.01)
    with pytest.raises(ValueError, match="start and end"):
        cycles.plot(start=40, ax=ax)


@pytest.mark.parametrize(
    ("names", "turn"), [(["a", "b", "c"], 0), (["badminton", "running", "standing"], 90)]
)
def test_long_class_names_are_turned(names, turn, ax):
    values = pd.DataFrame({"std": [1.0, 2, 3]}, names)
    plotting.ExplanationDisplay(values, ["spread"]).plot([ax])
    assert {label.get_rotation() for label in ax.get_xticklabels()} == {turn}
    assert [line.get_ydata()[0] for line in ax.lines] == [1, 2, 3]
