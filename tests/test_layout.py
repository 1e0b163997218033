"""What the import rules cannot say: a package is entered through its face, and stays small."""

import ast
import re
import tomllib
from pathlib import Path

import pytest

import sklchaos

ROOT = Path(sklchaos.__file__).parent
MAX_FILES = 21


def reaches_past_a_face(source, module):
    """Whether ``module`` lies in a folder that does not also hold ``source``."""
    target = ROOT.joinpath(*module.split(".")[1:])
    if target == ROOT or "_core" in module.split(".") or target.parent.name == "_learners":
        return False
    # A family's face, such as measures._entropy, is open to every package above it.
    folder = target.parent.parent if target.is_dir() and target.parent != ROOT else target.parent
    return folder not in source.parents


def test_imports_go_through_faces():
    past = [
        f"{source.relative_to(ROOT)} imports {node.module}"
        for source in ROOT.rglob("*.py")
        for node in ast.walk(ast.parse(source.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("sklchaos")
        if reaches_past_a_face(source, node.module)
        # A face would import sktime, which is an extra.
        if not node.module.endswith("._sktime")
    ]
    assert not past


@pytest.mark.parametrize(
    "module, expected", [("measures._entropy._ordinal", True), ("measures._entropy", False)]
)
def test_the_rule_tells_a_face_from_a_file(module, expected):
    assert reaches_past_a_face(ROOT / "features" / "_entropy.py", f"sklchaos.{module}") == expected


def test_no_folder_is_crowded():
    sizes = {face.parent: len(list(face.parent.glob("*.py"))) for face in ROOT.rglob("__init__.py")}
    assert max(sizes.values()) <= MAX_FILES, sizes


def test_every_extra_that_a_message_names_exists():
    project = tomllib.loads((ROOT.parent / "pyproject.toml").read_text())["project"]
    code = "".join(source.read_text(encoding="utf-8") for source in ROOT.rglob("*.py"))
    named = re.findall(r'\brequire\([^,()]+, "(\w+)"\)', code) + re.findall(
        r"sklchaos\[(\w+)\]", code
    )
    assert len(named) > 10
    assert set(named) <= project["optional-dependencies"].keys()
