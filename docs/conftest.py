"""The pages' examples run in an empty folder, so they can write files as a reader would."""

import runpy
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def scratch_folder(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if request.node.name == "tutorial.rst":
        runpy.run_path(str(Path(__file__).parents[1] / "examples" / "make_study.py"))
