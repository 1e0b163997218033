"""The options that every reader is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sklchaos._core.checks import check_choice, check_integer, check_positive

MAX_BYTES = 2**31
# Two statements of a rate agree if they are within this share of each other.
CLOCK_ERROR = 0.02
DAY = 86400.0
TIME_UNITS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0, "d": DAY}

Channels = str | int | Sequence[str | int] | None


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options of :func:`read_recording`, checked, and those that only the loader sets."""

    channels: Channels = None
    dt: float | None = None
    resample_to: float | None = None
    units: str | Sequence[str | None] | None = None
    time_column: int | str | None = "auto"
    time_unit: str | None = None
    time_axis: int | None = None
    channel_column: int | str | None = "auto"
    target: str | None = None
    key: str | Sequence[str] | None = None
    skip_rows: int | None = None
    skip_last: int = 0
    header_lines: int | Sequence[int] | None = None
    unit_line: int | None = None
    missing: Any = None
    decimal: str | None = None
    blank_lines: str | None = None
    encoding: str | None = None
    annotator: str = "atr"
    max_bytes: int = MAX_BYTES
    groups: str | None = None  # the column of subjects
    needs_columns: bool = True  # a file without the column of target or groups is refused
    is_listed: bool = False  # dt is from a table of labels, and the file may contradict it
    wants_annotations: bool = True

    def __post_init__(self) -> None:
        check_positive("max_bytes", self.max_bytes)
        for name in ("dt", "resample_to"):
            if getattr(self, name) is not None:
                check_positive(name, getattr(self, name))
        for name in ("skip_rows", "skip_last", "header_lines", "unit_line"):
            value = getattr(self, name)
            for number in [] if value is None else np.ravel(value).tolist():
                check_integer(name, number, minimum=0 if name.startswith("skip") else 1)
        check_choice("time_unit", self.time_unit, [None, *TIME_UNITS])
        check_choice("time_axis", self.time_axis, [None, 0, 1])
        check_choice("decimal", self.decimal, [None, ".", ","])
        check_choice("blank_lines", self.blank_lines, [None, "skip", "gap"])
