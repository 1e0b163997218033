"""Lines of text and their cells.

pandas' sniffer takes a digit or the decimal point of a single column for the separator. Here the
separator is the one that turns rows well below any title into numbers.
"""

import csv
import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklchaos.datasets._files._tables import Column, is_moment, iso_moments, parse_moments

SEPARATORS = (";", "\t", "|", ",")
PADDING = " \t\n\xa0\"'"

SHEET_ERRORS = ("#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!")
MISSING = frozenset(("", "-", "?", "NA", "N/A", "n/a", "null", "NULL", "None", *SHEET_ERRORS))
# Anything meant as a number or a time, well formed or not: the parser judges the form.
VALUE = re.compile(
    r"[-+−(]?(?:[.,]?\d[\d.,:/eEdDTZ+−()\xa0\u202f-]*(?: \d\d?:[\d:.,+Z-]+)?|(?i:nan|inf|infinity))"
)


def is_comment(line: str) -> bool:
    """Whether the line is a ``#`` comment, and not a row that starts with ``#N/A``."""
    return line.lstrip().startswith("#") and not line.lstrip().startswith(SHEET_ERRORS)


def split_cells(line: str, separator: str | None) -> list[str]:
    """The cells of a line, without quotes, padding or a closing comment."""
    line = line.partition(" # ")[0]
    if separator is None:
        # A bracketed unit belongs to the name before it.
        cells = re.findall(r'"[^"]*"|[^ \t\n]+(?: [(\[][^\d ]+[)\]])?', line)
    elif '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(separator)
    return [cell.strip(PADDING) for cell in cells]


def has_content(line: str) -> bool:
    """Whether the line is more than blanks, separators or a comment."""
    return bool(line.strip(' \t\n,;|"')) and not is_comment(line)


def is_value(cell: str) -> bool:
    """Whether the cell is meant as a number, a time or a gap."""
    return cell in MISSING or VALUE.fullmatch(cell) is not None


def find_separator(sample: list[str]) -> str | None:
    """What separates the cells of these rows; None for runs of blanks, or a single column."""

    def share_of_values(separator: str | None) -> float:
        cells = [cell for line in sample[1:4] or sample for cell in split_cells(line, separator)]
        return sum(map(is_value, cells)) / max(len(cells), 1)

    present: list[str | None] = [
        mark for mark in SEPARATORS if 2 * sum(mark in line for line in sample) > len(sample)
    ]
    if present == [","] and re.search(r"\d,\d+ +-?\d+,\d", sample[0]):
        present.append(None)
    if len(present) > 1:
        return max(present, key=share_of_values)
    return present[0] if present else None


def parse_cells(cells: NDArray[np.object_], lines: Any, place: int, decimal: str | None) -> Column:
    """Read a column as numbers, times or words. A fault matters only if the column is used."""
    if (moments := iso_moments(cells)) is not None:
        return Column("", moments, "date")
    codes, distinct = pd.factorize(cells)
    # The code of a NaN is -1.
    texts = np.array([*(cell.strip(PADDING) for cell in distinct), ""], dtype=object)
    filled = np.flatnonzero([text not in MISSING and text.lower() != "nan" for text in texts])
    values, kind, fault = np.full(len(texts), np.nan), "number", None
    if len(filled) and is_moment(texts[filled[len(filled) // 2]]):
        try:
            values[filled], kind = parse_moments(texts[filled].tolist())
        except ValueError as error:
            advice = "Save the times as 2024-03-14 10:30:00. A signal does without them given dt="
            kind, fault = "date", (filled[0], f"{error}. {advice}")
    else:
        mark, wrong = "," if decimal == "." else ".", []
        for index in filled:
            try:
                values[index] = float(texts[index].replace("−", "-").replace(",", mark))
            except ValueError:
                wrong.append(index)
        if wrong and len(wrong) == len(filled) and all(texts[i][0].isalpha() for i in wrong):
            kind = "text"
        elif wrong:
            advice = "pass missing= if it is a gap, or choose other columns with channels=[...]"
            form = "Save numbers without units or thousands separators"
            fault = (wrong[0], f"is not a plain number. {form}, {advice}")
    column = Column(
        "", values[codes], kind, cells=texts[codes] if fault or kind == "text" else None
    )
    if fault:
        line = lines[np.argmax(codes == fault[0])]
        column.fault = f"line {line}, column {place + 1}: {texts[fault[0]][:40]!r} {fault[1]}."
    return column
