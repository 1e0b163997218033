"""Files that hold a whole labelled data set: the UCR archive's ``.tsv`` and sktime's ``.ts``."""

import re
from pathlib import Path

import numpy as np

from sklchaos._core.descriptions.recording import Recording, default_names
from sklchaos._core.series import Floats
from sklchaos.datasets._files._formats._content import format_of, without_format
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._reading import Reading, channel_positions
from sklchaos.datasets._files._tables import Table, number_text

# The archive's shortest series, and its largest number of classes.
MIN_UCR_LENGTH, MAX_UCR_CLASSES = 15, 60


def ucr_cases(table: Table, path: Path, options: ReadOptions) -> list[Reading]:
    """The rows of a UCR table, whose first cell is the label; none for any other table."""
    stem, is_tsv = without_format(path).name, format_of(path) == ".tsv"
    is_named_so = stem.upper().endswith(("_TRAIN", "_TEST"))
    if not (is_named_so or is_tsv) or any(column.header for column in table.columns):
        return []
    if options.time_column != "auto" or options.time_axis is not None or len(table.columns) < 2:
        return []
    labels, values = table.columns[0].values, np.array([c.values for c in table.columns[1:]]).T
    n_classes, (n_rows, length) = len(np.unique(labels)), values.shape
    if not (np.isfinite(labels) & (labels == np.rint(labels))).all() or n_classes > MAX_UCR_CLASSES:
        return []
    # Recordings are split into TRAIN and TEST too, and may start with a counter or an integer.
    is_exactly_so = is_tsv and stem.endswith(("_TRAIN", "_TEST"))
    is_long, has_fractions = (
        length >= MIN_UCR_LENGTH,
        ((values != np.rint(values)) & ~np.isnan(values)).any(),
    )
    if n_rows > 2 and np.mean(np.diff(labels) == 1) > 0.9:
        is_ucr = is_named_so and is_long and length > n_rows
    else:
        is_ucr = is_exactly_so or (is_long and (is_named_so or has_fractions))
    if not is_ucr:
        return []
    if fault := next((column.fault for column in table.columns if column.fault), None):
        raise ValueError(fault)
    # The archive pads series of unequal length with NaN.
    lengths = length - np.isnan(values[:, ::-1]).argmin(axis=1)
    return [
        numbered_case(values[None, row, : lengths[row]], number_text(labels[row]), row, options)
        for row in range(n_rows)
    ]


def sktime_cases(text: str, options: ReadOptions) -> list[Reading]:
    """The cases of an sktime file; none for a ``.ts`` file of plain columns."""
    stripped = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    lines = ((number, line) for number, line in stripped if line and line[0] not in "#%")
    tags = {}
    for _, line in lines:
        if not line.startswith("@"):
            return []
        tag, *words = line.lower().split()
        if tag == "@data":
            break
        tags[tag] = words[:1] == ["true"]
    if tags.get("@timestamps"):
        raise ValueError("it has time stamps. Read it with sktime.datasets.load_from_tsfile.")
    has_labels = tags.get("@classlabel") or tags.get("@targetlabel")
    cases: list[Reading] = []
    for number, line in lines:
        channels = line.split(":")
        label = channels.pop().strip() if has_labels else None
        if tags.get("@targetlabel") and re.fullmatch(r"-?\d+", label or ""):
            label = f"{label}.0"  # a whole number is still a quantity
        cases.append(numbered_case(_numbers(channels, number), label, len(cases), options))
    if not cases:
        raise ValueError("it has no series.")
    return cases


def _numbers(channels: list[str], line: int) -> Floats:
    cells = [channel.replace("?", "nan").split(",") for channel in channels]
    if len(set(map(len, cells))) != 1:
        raise ValueError(f"line {line} needs channels of one length, then a colon and the label.")
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError as error:
        raise ValueError(f"line {line}: {str(error)[:80]}.") from error


def numbered_case(signal: Floats, label: str | None, number: int, options: ReadOptions) -> Reading:
    """One series of a file that holds many."""
    names = default_names(len(signal))
    wanted = channel_positions(names, options.channels)
    recording = Recording(signal[wanted], None, [names[channel] for channel in wanted])
    return Reading(
        recording,
        names,
        label=label,
        label_column="y" * bool(label),
        part=str(number),
        is_case=True,
    )
