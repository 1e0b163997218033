"""DataFrames, Parquet files and Excel workbooks."""

import io
import re
import zipfile
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.optional import require
from sklchaos.datasets._files._formats._content import (
    Refusal,
    check_unpacked_size,
    check_zip,
    parsing,
    unpacked,
)
from sklchaos.datasets._files._formats._text_cells import is_value, parse_cells
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._tables import Column, Table, iso_moments

NOTE_ROWS = 10
# A program that writes formulas without calculating them leaves the result out, or makes it 0 and
# asks the spreadsheet to calculate on opening.
FORMULA, NO_RESULT = rb"</f>", rb'(?<!t="str")><f[^>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>'


def frame_table(frame: Any) -> Table:
    """The columns of a pandas or polars DataFrame, and an index that says anything."""
    if isinstance(frame, pd.Series):
        frame = frame.to_frame()
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame({name: frame[name].to_numpy() for name in frame.columns})
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    is_unnamed = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    named = [(level.name, level) for level in levels if level.name or level.dtype.kind in "fmM"]
    named += [(None if is_unnamed else name, values) for name, values in frame.items()]
    lines, columns = range(1, len(frame) + 1), []
    for place, (name, values) in enumerate(named):
        columns.append(_column(pd.Series(values), lines, place))
        parts = name if isinstance(name, tuple) else [] if name is None else [name]
        columns[-1].header = " ".join(map(str, parts)).strip()
    return Table(columns, lines)


def _column(series: pd.Series, lines: range, place: int) -> Column:
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    kind = series.dtype.kind
    if kind == "M":
        moments = pd.to_datetime(series, utc=True).dt.tz_convert(None).to_numpy()
        return Column("", np.asarray(iso_moments(moments)), "date")
    if kind == "m":
        return Column("", series.dt.total_seconds().to_numpy(), "clock")
    if kind in "iuf":
        return Column("", series.to_numpy(np.float64, na_value=np.nan))
    cells = series.astype(object).where(series.notna(), "").map(cell_text)
    return parse_cells(cells.to_numpy(object), lines, place, ".")


def cell_text(value: Any) -> str:
    """A cell of any type, as a CSV file would have it."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else " ".join(str(value).split())


def read_parquet(path: Path, options: ReadOptions) -> pd.DataFrame:
    """Read a Parquet file, whose footer tells its size."""
    parquet, source = require("pyarrow.parquet", "io"), unpacked(path, options.max_bytes)
    with parsing("a Parquet file"), parquet.ParquetFile(source) as file:
        about = file.metadata
        groups = [about.row_group(group) for group in range(about.num_row_groups)]
        cells = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
        stored = sum(group.total_byte_size for group in groups)
        check_unpacked_size(max(8 * cells, stored), options.max_bytes)
        return file.read(use_threads=False).to_pandas()


def sheet_text(path: Path, key: Any, options: ReadOptions) -> str:
    """A worksheet as tab-separated text, so that its titles and units are read like a CSV's."""
    openpyxl, source = require("openpyxl", "io"), unpacked(path, options.max_bytes)
    with parsing("an Excel workbook"):
        # A sheet that is read only in part would keep the file open.
        source = io.BytesIO(source.read_bytes()) if isinstance(source, Path) else source
        archive = zipfile.ZipFile(source)
        check_zip(archive, options.max_bytes)
        sheet = _choose_sheet(openpyxl.load_workbook(source, read_only=True, data_only=True), key)
        is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        if re.search(FORMULA if is_stale else NO_RESULT, archive.read(sheet._worksheet_path)):
            raise Refusal(
                "its formulas were never calculated. Open it in a spreadsheet and save it."
            )
        rows = _sheet_rows(sheet, options.max_bytes)
    width = max(map(len, rows))
    left = min(next(i for i, cell in enumerate(row) if cell) for row in rows if row)
    check_unpacked_size(8 * width * len(rows), options.max_bytes)
    top = next(number for number, row in enumerate(rows) if row)
    lines = ["\t".join(row[left:] + [""] * (width - max(len(row), left))) for row in rows[top:]]
    while not lines[-1].strip():
        lines.pop()
    # In a single column, quotes mark an empty cell as a gap.
    return "\n" * top + "\n".join(line or '""' for line in lines)


def _choose_sheet(book: Any, key: Any) -> Any:
    filled = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state a wrong one
        if any(cell is not None for row in sheet.iter_rows(values_only=True) for cell in row):
            filled[sheet.title] = sheet
    if not filled:
        raise Refusal("it is empty.")
    if key == 0 or (key is None and len(filled) == 1):
        return next(iter(filled.values()))
    if key is None and len(with_samples := list(filter(_has_samples, filled.values()))) == 1:
        return with_samples[0]
    if not isinstance(key, str) or key not in filled:
        raise Refusal(f"it has the sheets {list(filled)}. Choose one with key=.")
    return filled[key]


def _has_samples(sheet: Any) -> bool:
    """A sheet of notes or settings has numbers in a few rows at most."""
    rows = islice(sheet.iter_rows(values_only=True), 1000)
    return sum(any(is_value(cell_text(c)) for c in row if cell_text(c)) for row in rows) > NOTE_ROWS


def _sheet_rows(sheet: Any, max_bytes: int) -> list[list[str]]:
    rows, size = [], 0
    for values in sheet.iter_rows(values_only=True):
        size += 8 * len(values) + 8
        check_unpacked_size(size, max_bytes)
        rows.append([cell_text(value).replace('"', "'") for value in values])
        while rows[-1] and not rows[-1][-1]:
            rows[-1].pop()
    if not any(rows):
        raise Refusal("it is empty.")
    return rows
