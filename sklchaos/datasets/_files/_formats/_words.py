"""Small tables of words: labels, events and hypnograms. Cells stay text, so that 007 survives."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import multimode
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from sklchaos.datasets._files._formats._content import format_of, parsing, read_as_text
from sklchaos.datasets._files._formats._frames import cell_text, read_parquet, sheet_text
from sklchaos.datasets._files._formats._text_cells import PADDING, SEPARATORS, parse_cells
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._tables import Column

# Comments and Excel's hint. A lone # names a column of row numbers, and #N/A is a cell.
SKIPPED = re.compile(r"\s*#(?![,;\t]|[A-Z][A-Z/0]+[!?]?[,;\t])|sep=.$")


class Words(NamedTuple):
    """A header, and rows of the same width."""

    header: list[str]
    rows: list[list[str]]
    lines: Any  # the line of each row

    def column(self, place: int) -> list[str]:
        return [row[place] for row in self.rows]

    def parsed(self, place: int) -> Column:
        """The column as numbers or times."""
        column = parse_cells(np.array(self.column(place), dtype=object), self.lines, place, None)
        column.header = self.header[place]
        return column

    def take(self, rows: Sequence[int]) -> "Words":
        return Words(self.header, [self.rows[i] for i in rows], [self.lines[i] for i in rows])

    def without_header(self) -> "Words":
        """The same table, if its first row turns out to hold values."""
        lines = [self.lines[0] - 1 if self.lines else 1, *self.lines]
        return Words([""] * len(self.header), [self.header, *self.rows], lines)


def read_words(source: Path | pd.DataFrame, options: ReadOptions) -> Words:
    """Read a text file, a workbook's first sheet, a Parquet file or a DataFrame."""
    if not isinstance(source, Path):
        return _from_frame(source)
    if format_of(source) == ".parquet":
        return _from_frame(read_parquet(source, options))
    is_sheet = format_of(source) == ".xlsx"
    text = sheet_text(source, 0, options) if is_sheet else read_as_text(source, options)
    lines = ["\n" if SKIPPED.match(line) else line + "\n" for line in text.split("\n")]
    with parsing("a table"):
        splits = [_split(lines, mark) for mark in ("\t" if is_sheet else SEPARATORS)]
    rows = max(splits, key=_regularity)
    if not rows:
        raise ValueError("it is empty.")
    if _regularity(rows) == (0, 0):
        rows = _split_at_blanks(lines) or rows
    # A title fills fewer cells than the rows do. pandas leaves the name of its index empty.
    usual = max(multimode(sum(map(bool, row)) for row in rows.values()))
    top = next(line for line, row in rows.items() if sum(map(bool, row)) + (not row[0]) >= usual)
    header, body = rows[top], {line: row for line, row in rows.items() if line > top}
    for line, row in body.items():
        if any(row[len(header) :]):
            raise ValueError(
                f"line {line} has {len(row)} cells where the header has {len(header)}. Put quotes "
                "around a cell that holds the separator."
            )
    padded = [(row + [""] * len(header))[: len(header)] for row in body.values()]
    return Words(header, padded, list(body))


def _from_frame(frame: pd.DataFrame) -> Words:
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame({name: frame[name].to_numpy() for name in frame.columns})
    if any(frame.index.names) or frame.index.dtype.kind == "O":
        frame = frame.reset_index(allow_duplicates=True)
    cells = frame.astype(object).where(frame.notna(), "").to_numpy()
    rows = [[cell_text(cell) for cell in row] for row in cells]
    words = Words([cell_text(name) for name in frame.columns], rows, range(1, len(rows) + 1))
    return words.take([number for number, row in enumerate(rows) if any(row)])


def _split(lines: list[str], separator: str) -> dict[int, list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = (
        (reader.line_num, [normalize("NFC", cell.strip(PADDING)) for cell in row]) for row in reader
    )
    return {line: row for line, row in rows if any(row)}


def _split_at_blanks(lines: list[str]) -> dict[int, list[str]]:
    """Blanks separate cells if each row starts with its own word, unlike "Sleep stage W"."""
    rows = {number: line.split() for number, line in enumerate(lines, 1) if line.strip()}
    is_table = len({row[0] for row in rows.values()}) == len(rows)
    return rows if is_table and len(set(map(len, rows.values()))) == 1 else {}


def _regularity(rows: dict[int, list[str]]) -> tuple[int, int]:
    """How many rows have the usual number of cells, and that number."""
    widths = [len(row) for row in rows.values()]
    width = max(multimode(widths), default=1)
    return (widths.count(width), width) if width > 1 else (0, 0)
