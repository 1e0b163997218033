"""Which reader takes which file."""

from pathlib import Path
from typing import Any

from sklchaos.datasets._files._formats._arrays import ARRAY_READERS, read_arrays
from sklchaos.datasets._files._formats._biosignals import (
    read_edf,
    read_wfdb,
    read_with_mne,
    wfdb_header,
)
from sklchaos.datasets._files._formats._cases import sktime_cases, ucr_cases
from sklchaos.datasets._files._formats._content import format_of, read_as_text
from sklchaos.datasets._files._formats._frames import frame_table, read_parquet, sheet_text
from sklchaos.datasets._files._formats._instruments import plain_export, stated_start
from sklchaos.datasets._files._formats._text import parse_text
from sklchaos.datasets._files._formats._wav import read_wav
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._reading import Reading
from sklchaos.datasets._files._tables import table_readings

TEXT = (".csv", ".tsv", ".txt", ".dat", ".asc", ".ts")
READERS = {".wav": read_wav, ".edf": read_edf, ".bdf": read_edf}
READERS |= dict.fromkeys([".fif", ".vhdr", ".set"], read_with_mne)
SUFFIXES = (*TEXT, ".xlsx", ".parquet", *ARRAY_READERS, *READERS, ".hea")


def read_source(source: Any, options: ReadOptions) -> list[Reading]:
    """The recordings in a file or a DataFrame, at the rate that it states."""
    if not isinstance(source, Path):
        return table_readings(frame_table(source), options)
    suffix = format_of(source)
    if header := wfdb_header(source, options.annotator):
        return [read_wfdb(header, options)]
    if suffix in READERS:
        return [READERS[suffix](source, options)]
    if suffix in ARRAY_READERS:
        return read_arrays(source, options)
    if suffix == ".parquet":
        return table_readings(frame_table(read_parquet(source, options)), options)
    if suffix in (".xls", ".ods"):
        raise ValueError(f"{suffix} workbooks are not read. Save it as .xlsx or CSV.")
    is_sheet = suffix == ".xlsx"
    text = sheet_text(source, options.key, options) if is_sheet else read_as_text(source, options)
    if suffix == ".ts" and (cases := sktime_cases(text, options)):
        return cases
    table = parse_text(plain_export(text), options)
    readings = ucr_cases(table, source, options) or table_readings(table, options)
    return [one._replace(start=stated_start(text) or one.start) for one in readings]
