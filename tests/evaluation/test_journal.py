"""A resumed comparison may compute a fold again, but never returns a stale one."""

# ruff: noqa: E501
import sys
from types import ModuleType

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklchaos import compare
from sklchaos.evaluation import _compare

y = np.arange(40) % 2
X = np.random.default_rng(0).normal(size=(40, 2)) + [0, 8] * y[:, None]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Compare one model, and return its accuracy and how many folds were computed."""
    trials, trouble, run_trial = [], {}, _compare.run_trial

    def counting(*trial):
        if len(trials) in trouble:
            raise trouble.pop(len(trials))
        trials.append(trial)
        return run_trial(*trial)

    def run(model, X=X, **settings):
        trials.clear()
        settings = {"cv": 2, "memory": tmp_path / "journal", "verbose": False, **settings}
        return compare({"dummy": model}, X, y, **settings).summary().iloc[0, 0], len(trials)

    monkeypatch.setattr(_compare, "run_trial", counting)
    run.trouble = trouble
    return run


def test_an_interrupted_run_resumes(run):
    run.trouble[3] = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        run(LogisticRegression(), cv=5)
    assert run(LogisticRegression(), cv=5) == (1, 2)


@pytest.mark.parametrize("damage", [lambda b: b[:1], lambda b: b.replace(b"1.0", b"0.0", 1)])
def test_damaged_folds_are_run_again(run, tmp_path, damage):
    run(LogisticRegression())
    path = next(tmp_path.rglob("*.json"))
    path.write_bytes(damage(path.read_bytes()))
    assert run(LogisticRegression()) == (1, 1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.FitFailedWarning")
def test_failed_folds_are_run_again(run):
    assert [run(LogisticRegression(C=-1))[1] for _ in range(2)] == [2, 2]


def test_parameters_data_folds_and_scoring_all_count(run):
    model = LogisticRegression()
    runs = [run(model), run(model), run(LogisticRegression(C=2)), run(model, X + 1)]
    runs += [run(model, scoring="f1"), run(model, random_state=1)]
    assert [computed for _, computed in runs] == [2, 0, 2, 2, 2, 2]


# Each picks column {k}. An edit of the first ones shows; the others read what no digest can see.
RESUMABLE = {
    "constant": "def pick(X): return X[:, [{k}]]",
    "lambda": "pick = lambda X: X[:, [{k}]]",
    "star import": "from sklchaos import *\ndef pick(X): return X[:, [{k}]]",
    "comprehension": "K = {k}\ndef pick(X): return [[row[K]] for row in X]",
    "object": "config = Namespace(column={k})\ndef pick(X): return X[:, [config.column]]",
    "class": "class C: columns = [{k}]\ndef pick(X): return X[:, C.columns]",
    "property": "class C:\n k = property(lambda s: {k})\ndef pick(X): return X[:, [C().k]]",
    "module": "import settings\nsettings.k = {k}\ndef pick(X): return X[:, [settings.k]]",
    "helper": "def which(): return {k}\ndef pick(X): return X[:, [which()]]",
    "cached": "from functools import cache\n@cache\ndef k(): return {k}\npick = lambda X: X[:, [k()]]",
    "partial": "import functools, numpy\ntake = functools.partial(numpy.take, indices=[{k}], axis=1)\npick = lambda X: take(X)",
    "closure": "def make(k): return lambda X: X[:, [k]]\npick = make({k})",
    "attribute": "def pick(X): return X[:, [pick.k]]\npick.k = {k}",
    "flag": "B = bool({k})\nN = None\ndef pick(X): return X[:, [int(B)], N][..., 0]",
}
OUTSIDE = {
    "inner import": "import settings as s\ns.k = {k}\ndef pick(X):\n from settings import k\n return X[:, [k]]",
    "file": "PATH.write_text('{k}')\ndef pick(X): return X[:, [int(PATH.read_text())]]",
    "alias": "from numpy import loadtxt as get\nPATH.write_text('{k}')\npick = lambda X: X[:, [int(get(PATH))]]",
    "environment": "import os\nos.environ['K'] = '{k}'\npick = lambda X: X[:, [int(os.getenv('K'))]]",
    "globals": "K = {k}\ndef pick(X): return X[:, [globals()['K']]]",
}


@pytest.fixture
def script(run, tmp_path, monkeypatch):
    """Run a user's script, whose function states the given version or none."""
    monkeypatch.setitem(sys.modules, "settings", ModuleType("settings"))
    monkeypatch.setenv("K", "")

    def script(how, k, version=None):
        main = ModuleType("script")
        monkeypatch.setitem(sys.modules, "script", main)
        main.PATH = tmp_path / "k.txt"
        source = (RESUMABLE | OUTSIDE)[how].format(k=k)
        exec("from argparse import Namespace\n" + source, vars(main))
        if version is not None:
            main.pick.cache_version = version
        return run(make_pipeline(FunctionTransformer(main.pick), LogisticRegression()))

    return script


@pytest.mark.parametrize("how", [*RESUMABLE, *OUTSIDE])
def test_the_users_code_is_run_again_if_it_states_no_version(script, how):
    with pytest.warns(UserWarning, match="cache_version = 1"):
        assert script(how, 0)[0] < 0.8
        assert [script(how, 1), script(how, 1)] == [(1, 2), (1, 2)]


@pytest.mark.parametrize("how", [*RESUMABLE, *OUTSIDE])
def test_an_edit_or_a_new_version_is_noticed(script, how):
    later = 1 if how in RESUMABLE else 2
    assert script(how, 0, version=1)[0] < 0.8
    assert [script(how, 1, later), script(how, 1, later)] == [(1, 2), (1, 0)]


def test_one_functions_version_does_not_speak_for_another(run):
    def first(X):
        return X

    first.cache_version = 1
    steps = FunctionTransformer(first), FunctionTransformer(lambda X: X), LogisticRegression()
    with pytest.warns(UserWarning, match="cache_version"):
        assert [run(make_pipeline(*steps))[1] for _ in range(2)] == [2, 2]
