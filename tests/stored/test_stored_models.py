"""Estimators that each released commit really fitted and stored load, and give their answers."""

import hashlib
import io
import os
import pickle
import re
import subprocess
import sys
import tarfile
import tempfile
import warnings
from functools import cache
from importlib.metadata import version
from pathlib import Path

import joblib
import numpy as np
import pytest
from sklearn.base import clone

from sklchaos import DescriptionWarning, Segmenter, StoredModelWarning, measures
from sklchaos._core.storage import stored

COMMITS = {1: "bb9f7cb", 2: "c122950"}
MAKER = Path(__file__).with_name("make_models.py")
# Each format's models are made once, by one worker.
CASES = [
    pytest.param(format_, name, marks=pytest.mark.xdist_group(f"stored{format_}"))
    for format_, indent in [(1, "{4}"), (2, "{4,8}")]
    for name in re.findall(rf'^ {indent}"([\w ,]+)": \(', MAKER.read_text(), re.MULTILINE)
]
TUNED_TO_A_RATE = [
    "pipeline", "search", "rqa", "rqa, ties", "images", "sktime classifier", "described, images",
    "recurrence network",
]  # fmt: skip
# The models in which a fix has changed a measure, and the word that their warning must have.
CHANGED = {
    (1, "beats"): "R peaks",
    (1, "diagnosis"): "diagnosis",
    (1, "lyapunov"): "Lyapunov",
    (2, "beats"): "which beats are found",
    (2, "diagnosis"): "diagnosis",
    (2, "lyapunov"): "Lyapunov",
    (2, "forecaster"): "intervals",
    (2, "gaps"): "fills",
    (2, "hrv"): "irregular rhythm",
    (2, "intervals"): "ectopic",
    (2, "noise"): "noise that is left",
    **{(2, name): "clipped" for name in TUNED_TO_A_RATE},
}
# The fix changes other series than these.
STILL_EQUAL = {"beats", "forecaster", "gaps", "hrv", "intervals", *TUNED_TO_A_RATE}
# These are scikit-learn's, around a function of ours.
PLAIN = {"function", "measure"}


@cache
def folder_of(commit):
    """The old commit's models. They take a while to compile, so they are kept between runs."""
    versions = [version(name) for name in ("scikit-learn", "numpy", "scipy", "pandas", "sktime")]
    key = hashlib.sha256(f"{versions}{sys.version}{MAKER.read_text()}".encode()).hexdigest()[:16]
    kept = Path(tempfile.gettempdir(), f"sklchaos-{commit}-{key}")
    if kept.exists():
        return kept
    command = ["git", "-C", MAKER.parents[2], "archive", commit, "sklchaos"]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        pytest.skip("This needs a clone with its history.")
    with tempfile.TemporaryDirectory() as release:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(release, filter="data")
        (made := Path(release, "models")).mkdir()
        paths = os.pathsep.join([release, os.environ.get("PYTHONPATH", "")])
        environment = os.environ | {"PYTHONPATH": paths}
        subprocess.run([sys.executable, MAKER, made], env=environment, cwd=release, check=True)
        if not kept.exists():
            made.rename(kept)
    return kept


@pytest.mark.parametrize("format_, name", CASES)
def test_a_stored_model_gives_its_answers(format_, name):
    folder, changed = folder_of(COMMITS[format_]), CHANGED.get((format_, name))
    content = (folder / f"{name}.pickle").read_bytes()
    assert (stored.VERSION_KEY.encode() in content) == (format_ > 1) or name in PLAIN
    method, X, expected = pickle.loads((folder / f"{name}.answers").read_bytes())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", StoredModelWarning)
        models = [pickle.loads(content), joblib.load(folder / f"{name}.joblib")]
    said = " ".join(str(w.message) for w in caught if w.category is StoredModelWarning)
    assert changed in said if changed else not said
    for model in [*models, pickle.loads(pickle.dumps(models[0]))]:
        with warnings.catch_warnings(action="error", category=DescriptionWarning):
            answers = getattr(model, method)(X)
        assert np.shape(answers) == np.shape(expected)
        assert list(getattr(answers, "columns", ())) == list(getattr(expected, "columns", ()))
        if not changed or name in STILL_EQUAL:
            np.testing.assert_allclose(answers, expected, rtol=1e-6, atol=1e-9)
        assert clone(model).get_params().keys() == model.get_params().keys()


def test_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(stored, "FORMAT_VERSION", stored.FORMAT_VERSION + 1)
        content = pickle.dumps(Segmenter())
    with pytest.raises(ValueError, match=r"later release.*Upgrade sklchaos"):
        pickle.loads(content)


def test_a_stored_function_that_a_fix_has_changed_says_so():
    reference = b"csklchaos.measures._ordinal\npermutation_entropy\n."
    with pytest.warns(StoredModelWarning, match="permutation_entropy for equal samples"):
        assert pickle.loads(reference) is measures.permutation_entropy
