"""The README's example runs as it is printed, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_example_gives_the_answer_that_it_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "examples" / "make_study.py"))
    (code,) = re.findall(r"```python\n(.*?)```", README, flags=re.DOTALL)
    exec(code, {})
    printed = capsys.readouterr().out
    assert "is higher in patient than in control" in printed
    assert "['patient']\nRecording 0: patient" in printed


def test_the_links_lead_to_files():
    links = re.findall(r"\]\((.*?)\)", README)
    assert links
    assert not [link for link in links if not (ROOT / link).exists()]
