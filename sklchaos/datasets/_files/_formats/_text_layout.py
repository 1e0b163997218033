"""Where the table of a text file starts, and what its columns are named."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

import pandas as pd

from sklchaos._core.descriptions.units import is_unit
from sklchaos.datasets._files._formats._instruments import TIME_UNIT, only_rate
from sklchaos.datasets._files._formats._text_cells import (
    VALUE,
    find_separator,
    has_content,
    is_comment,
    is_value,
    split_cells,
)
from sklchaos.datasets._files._headers import hints_at_time, is_time_name, seconds_per_unit
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._reading import listed
from sklchaos.datasets._files._tables import is_moment

HEAD_LINES = 32
MAX_TITLE_LINES = 500
MAX_HEADER_LINES = 8
SAMPLE_ROWS = 6
UNIT_CELL = re.compile(r"|-|[(\[].*|.*/.*|hh:mm.*")
# Two columns of integers look the same as one column of "12,5" or of "1,234.5".
ONE_NUMBER = re.compile(r"[-+]?(?:\d+,\d+(?:[eE][-+]?\d+)?|\d{1,3}(?:,\d{3})+(?:\.\d+)?)")
STARTS_WITH_NUMBER = re.compile(r"\W*\d")
DAMAGED_NUMBER = re.compile(r"(?:\S+ )?\W?\d+\W\d+ ?\S*")


class Row(NamedTuple):
    number: int  # of the line, from 1
    text: str


class Layout(NamedTuple):
    """The form of a text table."""

    separator: str | None  # None is any run of blanks
    skip: int  # lines above the first row of values
    names: list[str]  # one per column, empty where the file gives none
    units: list[str]
    is_numeric: list[bool]  # the column holds plain numbers
    is_needed: list[bool]  # a row without this cell is too short
    rate: float | None  # in Hz, if a line above the table states it


def find_layout(lines: Iterator[str], options: ReadOptions) -> Layout:
    """Work out the layout from the first lines, as far as the options leave it open."""
    skip_rows = options.skip_rows
    head = _read_head(lines, skip_rows or 0)
    filled = (row for row in reversed(head[skip_rows:]) if has_content(row.text))
    sample = [row.text for row in islice(filled, SAMPLE_ROWS)]
    if not sample:
        raise ValueError("it is empty.")
    separator = find_separator(sample)
    layout = _locate(head, sample, separator, options)
    if separator == "," and _is_one_column(head[layout.skip :], options.decimal, any(layout.names)):
        return _locate(head, sample, None, options)
    return layout


def _read_head(lines: Iterator[str], skip: int) -> list[Row]:
    """The first lines, down to a run of rows that start with numbers. Comments have no limit."""
    numbered = map(Row, count(1), lines)
    head = list(islice(numbered, skip))
    while more := list(islice(numbered, HEAD_LINES)):
        head += more
        last = [row.text for row in more[-SAMPLE_ROWS:] if has_content(row.text)]
        if last and (len(head) > MAX_TITLE_LINES or all(map(STARTS_WITH_NUMBER.match, last))):
            return head + list(islice(numbered, SAMPLE_ROWS))
    return head


def _is_one_column(rows: list[Row], decimal: str | None, has_names: bool) -> bool:
    """Whether the commas of a table lie inside its numbers."""
    if has_names and not ONE_NUMBER.fullmatch(rows[0].text.strip()):
        return False
    rows = [row for row in rows if "," in row.text and has_content(row.text)]
    texts = [row.text.strip(' \n"') for row in rows]
    if decimal == "." or not texts or not all(map(ONE_NUMBER.fullmatch, texts)):
        return False
    # No integer is written -0 or 05.
    is_one = any(re.match(r"-0,|[-+]?\d+,0\d", text) for text in texts)
    if decimal == "," or (is_one and not has_names):
        return True
    if not is_one and (has_names or _counts_up([text.partition(",")[0] for text in texts])):
        return False
    raise ValueError(
        f"line {rows[0].number}, {texts[0]!r}, may be one number or two. Pass decimal=',' for one "
        "column with decimal commas, or decimal='.' for columns that commas separate."
    )


def _counts_up(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, first)) for first in (0, 1))


def _locate(
    head: list[Row], sample: list[str], separator: str | None, options: ReadOptions
) -> Layout:
    rows = [split_cells(line, separator) for line in sample]
    with_values = [row for row in rows if any(map(VALUE.fullmatch, row))] or rows
    width = Counter(map(len, with_values)).most_common(1)[0][0]
    columns = list(zip(*(row for row in with_values if len(row) == width), strict=True))
    skip_rows, given = options.skip_rows, listed(options.header_lines)
    top = max([0, *given, *listed(options.unit_line)])
    skip = _count_top_lines(head[top:], columns, separator) if skip_rows is None else skip_rows
    above = [
        row for row in head[:skip] if has_content(row.text) and row.number != options.unit_line
    ]
    names, units = [""] * width, [""] * width
    if top > skip:
        raise ValueError(f"line {top} is no header, since the values start in line {skip + 1}.")
    if given:
        names = _joined([_cells_of(head[number - 1], width, separator) for number in given])
        skip_rows = skip
    elif above and (found := _names_and_units(above, columns, separator, skip_rows is None)):
        names, units = found
    elif 0 < skip <= len(head) and width > 1 and is_comment(head[skip - 1].text):
        # numpy.savetxt writes the names as a comment, with whatever separator it was given.
        text = head[skip - 1].text.strip().removeprefix("#")
        splits = (split_cells(text, mark) for mark in (separator, ",", "\t", None))
        cells = next((cells for cells in splits if len(cells) == width), names)
        names = names if any(map(VALUE.fullmatch, cells)) else cells
    if options.unit_line:
        units, skip_rows = _cells_of(head[options.unit_line - 1], width, separator), skip
    units = [cell.strip("()[]").removesuffix("-") for cell in units]
    if skip_rows is None and (any(names) or not above):
        # Rows of empty cells at the top of the table are gaps; blank lines are only spacing.
        below = head[above[-1].number if above else 0 :]
        skip = next((n - 1 for n, text in below if text.strip() and not is_comment(text)), skip)
    title = [row.text for row in head[:skip]]
    rate = only_rate(title, has_decimal_commas=separator == ";")
    if unit := next(filter(None, map(TIME_UNIT.search, title)), None):
        units = [
            own or unit[1] * is_time_name(name) for name, own in zip(names, units, strict=True)
        ]
    is_numeric = [is_value(cells[0]) and not is_moment(cells[0]) for cells in columns]
    is_needed = [any(map(VALUE.fullmatch, cells)) for cells in columns]
    return Layout(separator, skip, names, units, is_numeric, is_needed, rate)


def _cells_of(row: Row, width: int, separator: str | None) -> list[str]:
    cells = split_cells(row.text.strip(" \n").lstrip("#%"), separator)
    if any(cells[width:]):
        raise ValueError(f"line {row.number} has {len(cells)} cells where the table has {width}.")
    return (cells + [""] * width)[:width]


def _joined(rows: list[list[str]]) -> list[str]:
    """One name a column. In an upper row, a name reaches over the empty cells after it."""
    *upper, last = rows
    spread = [pd.Series(row).where(list(map(bool, row))).ffill().fillna("") for row in upper]
    columns = enumerate(zip(*spread, last, strict=True))
    return [
        " ".join(filter(None, cells)) * bool(cells[-1] or any(row[i] for row in upper))
        for i, cells in columns
    ]


def _names_and_units(
    above: list[Row], columns: list[tuple[str, ...]], separator: str | None, strict: bool
) -> tuple[list[str], list[str]] | None:
    """Read the lines above the values that have a cell for each column."""
    width, block = len(columns), dict[int, list[str]]()
    for row in reversed(above[-MAX_HEADER_LINES:]):
        cells = _header(row, columns, separator, strict and not block)
        plain = split_cells(row.text, separator)
        if cells is None and len(plain) == width > 1 and not block and is_time_name(plain[0]):
            cells = plain  # pandas gives the name of its index a row of its own
        if cells is None:
            break
        block = {row.number: cells} | block
    if not block:
        return None
    lines, units = list(block), [""] * width
    while len(lines) > 1 and _holds_settings(block[lines[-1]]):
        lines.pop()
    if len(lines) > 1 and _are_units(block[lines[-1]], block[lines[-2]]):
        units = block[lines.pop()]
    elif len(lines) > 1 and width > 1 and not any(block[lines[-1]][1:]):
        index = block[lines.pop()][0]
        block |= {line: [index * (line == lines[-1]), *block[line][1:]] for line in lines}
    names = block[lines[-1]]
    # A title stands apart from the names, or has a number where a name would be.
    rivals = [
        line
        for place, line in enumerate(reversed(lines[:-1]), 1)
        if line == lines[-1] - place and width > 1 and not any(map(VALUE.fullmatch, block[line]))
    ][::-1]
    repeats = len(set(filter(None, names))) < sum(map(bool, names))
    has_time = [any(map(is_time_name, block[line])) for line in [*rivals, lines[-1]]]
    if not rivals or (not repeats and (any(units) or has_time[-1]) and not any(has_time[:-1])):
        return names, units
    if repeats and len(rivals) == 1 and not any(map(is_unit, names)):
        return _joined([block[rivals[0]], names]), units
    choices = " or ".join(f"header_lines={n} for {block[n][:4]}" for n in [*rivals, lines[-1]])
    raise ValueError(
        f"the columns' names may be in several lines. Pass {choices}. A list of lines joins them, "
        "and unit_line= names a line of units."
    )


def _holds_settings(cells: list[str]) -> bool:
    """Whether a row repeats a number, as one of gains, ranges or counts does."""
    numbers = [cell for cell in cells if STARTS_WITH_NUMBER.match(cell)]
    return len(set(numbers)) == 1 < len(numbers)


def _are_units(cells: list[str], above: list[str]) -> bool:
    is_timed = is_time_name(above[0]) and seconds_per_unit(f"({cells[0]})")
    return bool(is_timed) or all(UNIT_CELL.fullmatch(cell) or is_unit(cell) for cell in cells)


def _count_top_lines(head: list[Row], columns: list[tuple[str, ...]], separator: str | None) -> int:
    """The number of lines above the first one that has values where the sampled rows do."""
    numeric = [i for i, cells in enumerate(columns) if 2 * sum(map(is_value, cells)) > len(cells)]
    for number, text in head:
        if not numeric or not has_content(text):
            continue
        cells = split_cells(text, separator)
        if number > 1 and set(cells) == {"-"}:  # the units of numbers that have none
            continue
        if len(cells) >= len(columns) and all(is_value(cells[i]) for i in numeric):
            numbered = _numbers_the_columns(number, cells, head, separator)
            return number if numbered else number - 1
    last = next((row for row in reversed(head) if has_content(row.text)), Row(0, ""))
    raise ValueError(
        f"it has no rows of numbers. Line {last.number} reads {last.text.strip()[:60]!r}."
    )


def _numbers_the_columns(
    number: int, cells: list[str], head: list[Row], separator: str | None
) -> bool:
    """Whether the row is the ``0,1,2`` that pandas writes above columns without names."""
    has_index = len(cells) > 1 and cells[0] == ""
    if number > 1 or any(cell != str(i) for i, cell in enumerate(cells[has_index:])):
        return False
    below = [split_cells(row.text, separator) for row in head[1:] if has_content(row.text)]
    if has_index or not below:
        return has_index
    # pandas gives every float its point; other programs write a first row of 0 and 1 without.
    if any(cell.lstrip("-").isdigit() for row in below for cell in row):
        return False
    first = [float(row[0]) for row in below if re.fullmatch(r"\d+\.\d+", row[0])]
    if len(cells) > 1 and len(first) == len(below) and first[0] > 0 and first == sorted(first):
        return False
    if len(cells) > 2:
        return True
    raise ValueError(
        f"line 1, {head[0].text.strip()!r}, may be the first sample or the column numbers that "
        "pandas writes. Pass skip_rows=0 to keep it, or skip_rows=1 to leave it out."
    )


def _header(
    row: Row, columns: list[tuple[str, ...]], separator: str | None, strict: bool
) -> list[str] | None:
    """The column names in a line above the values, or None if it is a title.

    ``strict`` refuses a line that may be a damaged row of the table.
    """
    cells, width = split_cells(row.text, separator), len(columns)
    if width == 1 and separator is None:
        cells = [" ".join(cells)]
    elif separator is None and len(cells) > width:  # names with blanks in them
        cells = min(cells, re.split(r" {2,}|\t", row.text.strip()), key=lambda c: len(c) != width)
    while len(cells) > width and cells[-1].lower() in ("", "comment"):
        cells.pop()
    if len(cells) == width - 1 > 0 and not any(columns[-1]):
        cells.append("")
    elif len(cells) == width - 1 > 0 and _are_row_names(columns[0]):
        cells.insert(0, "")
    fits, filled = len(cells) == width, sum(map(bool, cells))
    if any(map(VALUE.fullmatch, cells)) or (width == 1 and DAMAGED_NUMBER.fullmatch(cells[0])):
        is_numbering = width > 1 and _counts_up(cells)
        if fits and (not strict or is_numbering or not cells[0] or hints_at_time(cells[0])):
            return cells
        doubtful = fits or VALUE.fullmatch(cells[0]) is not None
    elif fits and (filled > 1 or width == 1 or not cells[0] or not any(map(any, columns[1:]))):
        return cells
    else:
        doubtful = filled > 1 and (separator is not None or is_time_name(cells[0]))
    if doubtful and strict:
        raise ValueError(
            f"line {row.number}, {row.text.strip()[:60]!r}, is neither {width} column name(s) nor "
            f"{width} number(s), as the rows below have. Mend it, or pass "
            f"skip_rows={row.number} to leave it out."
        )
    return None


def _are_row_names(cells: tuple[str, ...]) -> bool:
    """Whether sampled cells, last row first, are the row numbers that R writes without a name."""
    numbers = [int(cell) for cell in cells if cell.isdigit()]
    return len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] - len(cells), -1))
