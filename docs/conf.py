"""Sphinx settings. Neither the build nor the pages need a network."""

import importlib
import re
import warnings
from pathlib import Path

import sklchaos

project = "sklchaos"
version = release = sklchaos.__version__
copyright = "2026, the sklchaos developers"

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.mathjax",
    "sphinx-mathjax-offline",
    "numpydoc",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]
autodoc_typehints = "none"
numpydoc_show_class_members = False

nitpicky = True
# Other libraries' pages cannot be looked up without a network.
nitpick_ignore_regex = [("py:.*", r"(sklearn|sktime|numpy|pandas|scipy|joblib|matplotlib)\..*")]

html_theme = "pydata_sphinx_theme"
html_title = "sklchaos"
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_show_sourcelink = False
html_theme_options = {
    "navbar_align": "left",
    "header_links_before_dropdown": 8,
    # The other pages need that room for their tables and their code.
    "secondary_sidebar_items": {
        pages: ["page-toc"] for pages in ("generated/*", "tutorial", "contributing")
    },
}
html_sidebars = {page: [] for page in ("tutorial", "contributing", "bibliography")}

sphinx_gallery_conf = {
    "examples_dirs": ["../examples/gallery", "../examples/studies"],
    "gallery_dirs": ["auto_examples", "auto_studies"],
    "within_subsection_order": "FileNameSortKey",
    "thumbnail_size": (500, 280),
    "capture_repr": (),
    "download_all_examples": False,
    "backreferences_dir": "generated/backreferences",  # the minigallery directive asks for one
    "remove_config_comments": True,
}
# The examples' warnings appear on their pages, where the builder's paths would mean nothing.
warnings.formatwarning = lambda message, category, *_, **__: f"{category.__name__}: {message}\n"

PACKAGES = [
    "datasets", "preprocessing", "features", "classifiers", "regressors", "clustering",
    "forecasting", "detection", "diagnosis", "evaluation", "statistics", "sktime", "measures",
    "plotting",
]  # fmt: skip


def api_listing() -> str:
    """Every name in each package's ``__all__``, so that the reference cannot fall behind."""
    lines = ["API reference", "=============", ""]
    lines += ["The main estimators and functions also import from ``sklchaos`` itself.", ""]
    packages = [importlib.import_module(f"sklchaos.{name}") for name in PACKAGES]
    members = {package: package.__all__ for package in packages}
    listed = {"__version__"}.union(*members.values())
    members[sklchaos] = [name for name in sklchaos.__all__ if name not in listed]
    for package, names in members.items():
        lines += [package.__name__, "-" * len(package.__name__), ""]
        lines += [package.__doc__.splitlines()[0], "", f".. module:: {package.__name__}", ""]
        lines += [".. autosummary::", "   :toctree: .", "   :nosignatures:", ""]
        lines += [f"   {name}" for name in names] + [""]
    return "\n".join(lines)


def headlines() -> str:
    """The README's table of figures for the front page, so that each figure stands once."""
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| \[(.+?)\]\(docs/(benchmarks/\w+)\.rst\) \|(.+)\|(.*)\|$", readme, re.M)
    lines = [".. list-table::", "   :header-rows: 1", ""]
    lines += ["   * - Job", "     - Result", "     - Blind"]
    for job, page, result, blind in rows:
        lines += [f"   * - :doc:`{job} <{page}>`", f"     -{result}", f"     -{blind}"]
    return "\n".join(lines)


def resolve_short_name(app, environment, node, text):
    """Let a reference to ``sklchaos.Segmenter``, or to ``Segmenter``, find its package's page."""
    if node["refdomain"] != "py":
        return None
    name = node["reftarget"].removeprefix("sklchaos.")
    for package in PACKAGES:
        target = (node["reftype"], f"sklchaos.{package}.{name}", node, text)
        domain = environment.get_domain("py")
        if found := domain.resolve_xref(environment, node["refdoc"], app.builder, *target):
            return found
    return None


def skip_foreign_member(app, what, name, member, skip, options):
    """Methods inherited from scikit-learn and sktime are documented there."""
    package = (getattr(member, "__module__", None) or "sklchaos").partition(".")[0]
    return True if package in ("sklearn", "sktime", "skbase", "builtins") else None


def setup(app):
    listing = Path(app.srcdir) / "generated" / "index.rst"
    listing.parent.mkdir(exist_ok=True)
    listing.write_text(api_listing())
    listing.with_name("headlines.inc").write_text(headlines(), encoding="utf-8")
    app.connect("missing-reference", resolve_short_name)
    app.connect("autodoc-skip-member", skip_foreign_member)
