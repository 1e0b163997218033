"""One HTML page with all of a result. Every text is escaped, and the pictures are inside it."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from importlib.util import find_spec
from io import BytesIO
from typing import Any

import pandas as pd

from sklchaos._core.optional import require

# A browser is slow to lay out more. The result's tables hold the rest.
MOST_ROWS, MOST_COLUMNS, MOST_SENTENCES = 2000, 400, 30
MOST_EFFECTS, MOST_MAPS = 20, 4
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 62rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: anywhere; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd; }
li { margin-bottom: .4rem; }
img { max-width: 100%; }
.notes { background: #fff6e0; border-left: 4px solid #e69f00; padding: .6rem 1rem .3rem 2rem; }
.references { font-size: .85rem; color: #555; }
.wide { overflow: auto; max-height: 32rem; }
table { border-collapse: collapse; font-size: .8rem; white-space: nowrap; }
th, td { padding: .15rem .6rem; text-align: right; border-bottom: 1px solid #eee; }
thead { position: sticky; top: 0; background: #f4f4f4; }
summary { cursor: pointer; margin: .5rem 0; }
"""


def write_report(result: Any) -> str:
    paragraph, references = result.methods.rsplit("\n\n", 1)
    findings = result.findings.head(MOST_SENTENCES).itertuples()
    more = len(result.findings) - MOST_SENTENCES
    parts = [
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Differences</title><style>{_STYLE}</style></head><body><h1>Differences</h1>",
        f"<p>{escape(result._summary())}</p>",
        _list('ul class="notes"', result.notes),
        "<h2>Pictures</h2>",
        *_pictures(result),
        "<h2>Findings</h2>" * bool(len(result.findings)),
        _list("ol", map(result._sentence, findings)),
        f"<p>The other {more:,} are in the table of tests.</p>" * (more > 0),
        f"<h2>Methods</h2><p>{escape(paragraph)}</p>",
        _list('ul class="references"', references.splitlines()),
        "<h2>Tables</h2>",
        _table("Tests", result.tests.drop(columns="column"), is_open=True),
        _table("Checks of the findings", result.checks),
        _table("Each subject's values", result.table.reset_index(allow_duplicates=True)),
        "</body></html>",
    ]
    return "\n".join(filter(None, parts))


def _list(tag: str, texts: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(text)}</li>" for text in texts)
    return items and f"<{tag}>{items}</{tag.split()[0]}>"


def _table(title: str, table: pd.DataFrame, is_open: bool = False) -> str:
    if table.empty:
        return ""
    shown = table.iloc[:MOST_ROWS, :MOST_COLUMNS]
    if shown.shape != table.shape:
        title += f" (the first {len(shown):,} rows and {shown.shape[1]:,} columns)"
    cells = shown.astype(object).map(
        lambda value: (
            "" if pd.isna(value) else f"{value:.4g}" if isinstance(value, float) else value
        )
    )
    return (
        f"<details{' open' * is_open}><summary>{escape(title)}</summary>"
        f'<div class="wide">{cells.to_html(index=False, border=0, escape=True)}</div></details>'
    )


def _pictures(result: Any) -> Iterator[str]:
    from sklchaos.plotting import ScalpDisplay

    tests, columns = result._strongest(), result._leading_columns()
    figure, (ax,) = _figure(1, 8, 1.2 + 0.25 * min(len(tests), MOST_EFFECTS))
    result.plot(MOST_EFFECTS, ax=ax)
    yield _image(figure, "The strongest effects, with their intervals")
    figure, axes = _figure(len(columns), 2.8, 3.4)
    result.plot_subjects(columns, ax=axes)
    yield _image(figure, "Each subject's values")
    if find_spec("mne") is None:
        return
    maps = [own for _, own in tests.groupby(["measure", "comparison"], sort=False)][:MOST_MAPS]
    if maps := [own for own in maps if ScalpDisplay.can_draw(own["channel"])]:
        figure, axes = _figure(len(maps), 2.8, 2.8)
        for own, ax in zip(maps, axes, strict=True):
            result.plot_scalp(own["measure"].iloc[0], own["comparison"].iloc[0], ax=ax)
        yield _image(figure, "The effects on the scalp")


def _figure(n_panels: int, width: float, height: float) -> tuple[Any, Any]:
    """A figure that pyplot does not know of, so that no window opens."""
    figure = require("matplotlib.figure", "plot").Figure(
        (n_panels * width, height), layout="constrained"
    )
    return figure, figure.subplots(1, n_panels, squeeze=False)[0]


def _image(figure: Any, words: str) -> str:
    figure.savefig(picture := BytesIO(), format="png", dpi=160)
    source, width = b64encode(picture.getvalue()).decode(), 90 * figure.get_figwidth()
    return f'<p><img alt="{words}" width="{width:.0f}" src="data:image/png;base64,{source}"></p>'
