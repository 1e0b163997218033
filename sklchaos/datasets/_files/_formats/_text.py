"""Reading the values of a text table: quickly if it is clean, cell by cell if not."""

import io
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from sklchaos.datasets._files._formats._text_cells import (
    has_content,
    is_comment,
    parse_cells,
    split_cells,
)
from sklchaos.datasets._files._formats._text_layout import Layout, find_layout
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._reading import listed
from sklchaos.datasets._files._tables import MIN_ROWS, Column, Table

LINE = re.compile(r".*\n|.+")
LOCAL_ISO = re.compile(r"\d{4}-\d\d-\d\d[ T][\d:.]+")
# A comma that cannot be grouping thousands.
DECIMAL_COMMA = re.compile(r"\d,(?!\d{3}(?![\deE]))\d|(?<!\d)0?,\d|\d{4},\d")
CUT_NUMBER = re.compile(r"|[-+]|[-+\d.,]+[eE][-+]?")
MAX_COUNT_LINES = 3
# Below this many characters NumPy is done before pandas has started.
SMALL = 50_000
# pandas gets blocks of bytes: when it reads from a text stream, it turns Ctrl-C into an error.
BLOCK_CHARACTERS = 2**22
# Before 3.1, pandas' default parser loses the last digits of a number.
PANDAS_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT: dict[str, Any] = {"float_precision": "round_trip"} if PANDAS_VERSION < (3, 1) else {}


def parse_text(text: str, options: ReadOptions) -> Table:
    """Read a CSV, TSV or whitespace table."""
    if options.skip_last:
        text = text.rstrip().rsplit("\n", options.skip_last)[0] + "\n"
    if words := [re.escape(word) for word in listed(options.missing) if isinstance(word, str)]:
        text = re.sub(rf'(?<![^\s,;|"])(?:{"|".join(words)})(?![^\s,;|"])', "NaN", text)
    layout = find_layout((match[0] for match in LINE.finditer(text)), options)
    text = _without_cut_line(text, layout)
    start = sum(len(match[0]) for match in islice(LINE.finditer(text), layout.skip))
    try:
        columns, numbers = _read_clean(text, start, layout, options.decimal)
    except ValueError:
        columns, numbers = _read_cells(text[start:], layout, options)
    for column, name, unit in zip(columns, layout.names, layout.units, strict=True):
        column.header, column.unit = name, unit
    table = Table(columns, numbers, layout.rate)
    return table if options.skip_rows is not None else _without_count(table)


def _without_cut_line(text: str, layout: Layout) -> str:
    """A logger that is stopped leaves a last line that lacks cells, or ends inside one."""
    end = text.rfind("\n", 0, len(text) - 1) + 1
    cells = split_cells(text[end:], layout.separator)
    is_short = has_content(text[end:]) and any(layout.is_needed[len(cells) :])
    is_open = (
        not text.endswith("\n")
        and layout.is_needed[-1]
        and CUT_NUMBER.fullmatch("".join(cells[-1:]))
    )
    return (
        text[:end] if (is_short or is_open) and text.count("\n", 0, end) > layout.skip + 1 else text
    )


def _without_count(table: Table) -> Table:
    """Some programs write the number of samples above them, and perhaps the rate or the width."""
    length = len(table.lines)
    head = np.array([column.values[:MAX_COUNT_LINES] for column in table.columns]).T
    head[np.isinf(head)] = np.nan
    for rows in range(1, MAX_COUNT_LINES + 1 if length >= MIN_ROWS else 0):
        places = np.nonzero(head[:rows] == length - rows)[1]
        if not len(places) or (head[:rows] % 1 > 0).any():
            continue
        rest = table.columns[places[0]].values[rows:]
        if np.nanmean(rest != np.rint(rest)) > 0.5:
            return table.take(np.arange(rows, length))
        # Among whole numbers, it is a sample like any other unless it stands out.
        if (
            abs(length - rows - np.nanmedian(rest))
            > np.nanmax(np.abs(rest - np.nanmedian(rest))) + 1
        ):
            raise ValueError(
                f"the {length - rows} near line {table.lines[0]} may count the samples, or be one. "
                f"Pass skip_rows={table.lines[rows] - 1} to leave it out, or "
                f"skip_rows={table.lines[0] - 1} to keep it."
            )
    return table


def _read_clean(
    text: str, start: int, layout: Layout, decimal: str | None
) -> tuple[list[Column], Any]:
    """Read full rows with plain numbers, and raise a ValueError at anything else."""
    tail = text[-200:].rstrip("\n")
    end, parts = len(text) - len(text[-200:]) + len(tail), []
    is_worded = not all(layout.is_numeric)
    if not has_content(tail.rpartition("\n")[2]) or (is_worded and text.find("#", start) >= 0):
        raise ValueError
    # A wrong guess makes the parser fail, and only costs time.
    has_commas = "," in tail and (layout.separator == ";" or DECIMAL_COMMA.search(tail))
    mark = decimal or ("," if has_commas and layout.separator != "," else ".")
    while start < end:
        stop = text.find("\n", start + BLOCK_CHARACTERS, end)
        block = text[start : stop if stop > 0 else end]
        read = _with_numpy if len(text) < SMALL else _with_pandas
        parts.append(read(block, layout, mark))
        start += len(block) + 1
    whole = parts[0] if len(parts) == 1 else list(map(np.concatenate, zip(*parts, strict=True)))
    lines = range(layout.skip + 1, layout.skip + 1 + max(map(len, whole), default=0))
    columns = [
        Column("", cells) if is_numeric else parse_cells(cells, lines, place, decimal)
        for place, (cells, is_numeric) in enumerate(zip(whole, layout.is_numeric, strict=True))
    ]
    if [column.kind == "number" for column in columns] != layout.is_numeric:
        raise ValueError
    return columns, lines


def _with_numpy(block: str, layout: Layout, mark: str) -> list[np.ndarray]:
    is_plain = mark == "," != layout.separator and all(layout.is_numeric) and "." not in block
    if mark == "," and not is_plain:
        return _with_pandas(block, layout, mark)
    rows = (block.replace(",", ".") if is_plain else block).split("\n")
    dtype = np.dtype([("", float if is_numeric else object) for is_numeric in layout.is_numeric])
    with suppress(ValueError):
        values = np.loadtxt(rows, dtype, None, layout.separator, ndmin=1, quotechar='"')
        if len(values) == len(rows):
            return [np.ascontiguousarray(values[name]) for name in dtype.names or ()]
    return _with_pandas(block, layout, mark)


def _with_pandas(block: str, layout: Layout, mark: str) -> list[np.ndarray]:
    separator, width = layout.separator, len(layout.names)
    first = split_cells(block.partition("\n")[0], separator)
    dates = [i for i, cell in enumerate(first[:width]) if LOCAL_ISO.fullmatch(cell)]
    kinds = {
        i: float if layout.is_numeric[i] else "category" for i in range(width) if i not in dates
    }
    frame = pd.read_csv(
        io.BytesIO(block.encode()),
        sep=separator or r"\s+",
        decimal=mark,
        header=None,
        dtype=float if all(layout.is_numeric) else kinds,
        parse_dates=dates,
        date_format="ISO8601",
        skip_blank_lines=False,
        keep_default_na=False,
        na_values=["", "nan", "NaN"] + ["NA"] * all(layout.is_numeric),
        low_memory=False,
        **EXACT,
    )
    columns = (
        list(frame.to_numpy().T)
        if all(layout.is_numeric)
        else [c.to_numpy() for _, c in frame.items()]
    )
    if len(columns) != width or any(columns[i].dtype.kind != "M" for i in dates):
        raise ValueError
    # pandas cannot tell an empty cell from one that a short row lacks, but a count can.
    if frame[width - 1].hasnans:
        count = block.count(separator) if separator else len(block.split()) - len(frame)
        if count != len(frame) * (width - 1):
            raise ValueError
    return columns


def _read_cells(body: str, layout: Layout, options: ReadOptions) -> tuple[list[Column], Any]:
    width, rows, numbers, blank = len(layout.names), [], [], []
    is_spacing = (width > 1 and layout.separator != "\t") or options.blank_lines == "skip"
    for number, line in enumerate(body.rstrip("\n").split("\n"), layout.skip + 1):
        if is_comment(line) or (is_spacing and not line.strip()):
            continue
        cells = split_cells(line, layout.separator)
        if not any(cells):
            if width > 1 and len(cells) <= 1:
                continue
            cells = [""] * width
        # Rows may stop before a last column of notes, or before a closing separator.
        if any(cells[width:]) or any(layout.is_needed[len(cells) :]):
            raise ValueError(
                f"line {number} has {len(cells)} cell(s) where the table has {width}: "
                f"{line.strip()[:60]!r}. Mend the line, or start it with # to leave it out. "
                "skip_last= leaves out lines at the end."
            )
        rows.append((cells + [""] * width)[:width])
        numbers.append(number)
        blank.append(not any(cells) and line.strip() != '""')
    if all(blank):
        raise ValueError("it has no rows of numbers.")
    kept = _kept_rows(np.array(blank))
    lines, is_blank, table = np.array(numbers)[kept], np.array(blank)[kept], np.array(rows, object)
    if width == 1 and options.blank_lines is None and is_blank.any():
        raise ValueError(
            f"line {lines[is_blank.argmax()]} is blank, which in a single column may be "
            "spacing or a missing sample. Pass blank_lines='skip' or blank_lines='gap'."
        )
    columns = [parse_cells(table[kept, i], lines, i, options.decimal) for i in range(width)]
    is_number = [column.kind == "number" and not column.fault for column in columns]
    _check_marks(table[kept][:, is_number], lines, layout.separator, options.decimal)
    return columns, lines


def _kept_rows(blank: np.ndarray) -> np.ndarray:
    """Leave out the blank rows at the end, and those of a double-spaced file. The rest are gaps."""
    end = len(blank) - int(np.argmin(blank[::-1]))
    double_spaced = end > 4 and blank[1:end:2].all() and not blank[:end:2].any()
    return np.arange(0, end, 2 if double_spaced else 1)


def _check_marks(
    cells: np.ndarray, lines: np.ndarray, separator: str | None, decimal: str | None
) -> None:
    """Refuse commas and points that may be grouping thousands."""
    text = " ".join(cells.ravel())
    first = {
        mark: next((lines[i // cells.shape[1]], c) for i, c in enumerate(cells.flat) if mark in c)
        for mark in ".,"
        if mark in text
    }
    if "." in first and ("," in first or decimal == ","):
        line, cell = max(first.values())
        raise ValueError(
            f"line {line}: {cell!r} has another decimal mark than the rest. Save the numbers "
            "with one decimal mark and no thousands separator."
        )
    # Semicolons separate cells exactly where the comma is the decimal mark.
    if "," in first and decimal is None and separator != ";" and not DECIMAL_COMMA.search(text):
        line, cell = first[","]
        raise ValueError(
            f"line {line}: the comma in {cell!r} may mark decimals or thousands. Pass "
            "decimal=',' for decimals, or save the numbers without thousands separators."
        )
