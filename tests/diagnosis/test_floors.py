"""Floors on a fixed sample of every family of the corpus. ``make_sample.py`` writes it."""

import numpy as np
import pandas as pd
import pytest

from examples.training.corpus.families import FAMILIES
from examples.training.verdict import DRIVEN
from sklchaos.diagnosis._verdict import judge
from tests.diagnosis.make_sample import PATH

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.xdist_group("diagnosis floors")]


@pytest.fixture(scope="module")
def sample():
    with np.load(PATH) as arrays:
        table = pd.DataFrame({name: arrays[name] for name in ("kinds", "families", "labels")})
        series = np.split(arrays["values"].astype(float), arrays["ends"][:-1])
    verdicts = [judge(x)[0] for x in series]
    table["said"] = [verdict.label for verdict in verdicts]
    table["is_sure"] = [not each.doubt and each.probabilities.max() >= 0.9 for each in verdicts]
    return table.replace("quasiperiodic", "periodic")


def test_no_family_is_left_out(sample):
    families = sample.groupby("kinds").families.agg(set)
    assert (families["recorded"], families["driven"]) == (set(FAMILIES), set(DRIVEN))


@pytest.mark.parametrize(
    ("kind", "truth", "answers", "floor"),
    [
        ("recorded", "chaotic", ["chaotic"], 0.7),
        ("recorded", "periodic", ["periodic"], 0.92),
        ("recorded", "stochastic", ["stochastic"], 0.9),
        ("recorded", "transient", ["transient"], 0.8),
        ("recorded", "strange", ["inconclusive"], 0.5),
        ("driven", "chaotic", ["chaotic"], 0.9),
        ("driven", "stochastic", ["stochastic", "periodic"], 0.66),
        ("shuffled", "stochastic", ["stochastic", "periodic"], 0.75),
        ("timed", "chaotic", ["chaotic", "inconclusive"], 0.5),
        ("jolted", "transient", ["transient", "inconclusive"], 0.75),
        ("spliced", "periodic", ["periodic", "inconclusive"], 0.75),
        ("published", "chaotic", ["chaotic"], 0.8),
    ],
)
def test_each_class_is_recognised(sample, kind, truth, answers, floor):
    said = sample.said[(sample.kinds == kind) & (sample.labels == truth)]
    assert said.isin(answers).mean() >= floor


def test_little_else_is_called_chaotic(sample):
    others = sample[~sample.labels.isin(["chaotic", "high-dimensional"])]
    assert (others.said == "chaotic").mean() < 0.04


def test_a_sure_verdict_seldom_mistakes_chaos(sample):
    sure = sample[sample.is_sure & (sample.labels != "high-dimensional")]
    assert len(sure) > len(sample) / 2
    assert ((sure.said == "chaotic") != (sure.labels == "chaotic")).mean() < 0.03
