"""From rows to a data set that says where everything in it came from."""

import warnings
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.recording_list import RecordingList
from sklchaos.datasets._dataset import Dataset
from sklchaos.datasets._files._folders import _agreement as agreement
from sklchaos.datasets._files._folders._epochs import cut_epochs
from sklchaos.datasets._files._folders._facts import Options, Report, Row, leave_out
from sklchaos.datasets._files._folders._labels import encode, merge_labels
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._reading import first_few

TOPICS = ("labels", "groups", "rate", "channels", "covariates", "epochs", "split", "left out")
UNKNOWN_SUBJECTS = 'unknown. A score needs table=, pattern=, groups= or groups="file"'


def assemble(
    rows: list[Row],
    options: Options,
    reading: ReadOptions,
    report: Report,
    is_annotated: bool,
    place: str,
) -> Dataset:
    """Bring the rows to one description, and cut them into epochs if that is asked for."""
    if dead := [row.name for row in rows if not row.recording.channel_names]:
        rows = [row for row in rows if row.recording.channel_names]
        leave_out(report, f"{first_few(dead)}, whose channels are all bad")
        if not rows:
            raise ValueError("The chosen channels are marked bad in every recording.")
        warnings.warn(
            f"Only bad channels are left of {first_few(dead)}. They are left out.", stacklevel=4
        )
    rows = rows if is_annotated else _keep_classes(rows, options, report)
    if options.is_separate:
        names, (rows, units) = None, agreement.separate_channels(rows)
    else:
        names, units = agreement.align_channels(rows, options.channels)
    dt, has_rate = agreement.settle_sampling(rows, reading)
    _describe(rows, names, units, reading, report)
    if options.epoch is not None:
        rows = cut_epochs(rows, options, report, is_annotated)
        dt = np.array([row.recording.dt for row in rows]) if np.ndim(dt) else dt
        has_rate = True
    y, codes, target_names = encode([row.label or "" for row in rows])
    if y.dtype.kind == "f" and (y % 1).any():
        report["labels"] += f": numbers from {y.min():g} to {y.max():g}"
    else:
        counts = zip(*np.unique(y, return_counts=True), strict=True)
        report["labels"] += ": " + first_few((f"{name} ({count:,})" for name, count in counts), 8)
    groups = _groups(rows, report)
    split, validation = _split(rows, groups, report)
    origins = pd.DataFrame({"file": [row.recording.file or str(row.file) for row in rows]})
    for column in ("onset", "condition"):
        if getattr(rows[0], column) is not None:
            origins[column] = [getattr(row, column) for row in rows]
    subjects = [None] * len(rows) if groups is None else groups.tolist()
    covariates = [row.recording.covariates for row in rows]
    if any(covariates):
        report["covariates"] = ", ".join(covariates[0])
    data = Dataset(
        RecordingList(
            replace(row.recording, group=subject, file=file)
            for row, subject, file in zip(rows, subjects, origins["file"].tolist(), strict=True)
        ),
        y,
        groups,
        target_names,
        dt,
        f"{len(rows):,} recordings from {origins['file'].nunique():,} file(s) in {place}.",
        split=split,
        codes=codes,
        validation=validation,
        channel_names=names,
        units=units,
        covariates=pd.DataFrame(covariates) if any(covariates) else None,
        origins=origins,
        has_rate=has_rate,
        sources={topic: report[topic] for topic in TOPICS if topic in report},
    )
    # Rows in memory share their samples with X from the start, unless overlap would multiply them.
    is_overlapping = options.step is not None and options.step < (options.epoch or 0)
    if not is_overlapping and all(isinstance(row.recording.signal, np.ndarray) for row in rows):
        _ = data.X
    return data


def _keep_classes(rows: list[Row], options: Options, report: Report) -> list[Row]:
    """Merge and drop the labels of whole recordings."""
    merged = merge_labels((row.label or "" for row in rows), options.classes)
    if dropped := Counter(row.label for row in rows if not merged.get(row.label or "")):
        leave_out(report, f"the labels {first_few(f'{name} ({n})' for name, n in dropped.items())}")
    for row in rows:
        row.label = merged.get(row.label or "")
    return [row for row in rows if row.label]


def _groups(rows: list[Row], report: Report) -> np.ndarray | None:
    """The subjects, if all are known: a recording without one might be anybody's."""
    if unknown := list(dict.fromkeys(row.name for row in rows if row.group is None)):
        is_partly = any(row.group is not None for row in rows)
        report["groups"] = (
            UNKNOWN_SUBJECTS + f". None is stated for {first_few(unknown, 3)}" * is_partly
        )
        return None
    report["groups"] += f": {first_few(dict.fromkeys(row.group for row in rows), 4)}"
    return np.array([row.group for row in rows])


def _split(rows: list[Row], groups: np.ndarray | None, report: Report) -> tuple[Any, Any]:
    parts = np.array([row.split or "" for row in rows])
    train, validation, test = (np.flatnonzero(parts == p) for p in ("train", "validation", "test"))
    if "split" in report:
        report["split"] += (
            f": {len(train):,} train, {len(validation):,} validation, {len(test):,} test"
        )
    held_out = test if len(test) else validation
    if not len(train) or not len(held_out):
        return None, None
    if groups is not None and len(shared := np.intersect1d(groups[train], groups[held_out])):
        warnings.warn(
            f"{len(shared)} subject(s) are on both sides of data.split, first {shared[0]}. A score "
            "on it does not hold for new subjects: split by data.groups for that.",
            stacklevel=5,
        )
    return (train, held_out), validation if len(test) and len(validation) else None


def _describe(
    rows: list[Row], names: Any, units: Any, options: ReadOptions, report: Report
) -> None:
    timing = first_few(dict.fromkeys(filter(None, (row.reading.timing for row in rows))), 2)
    if steps := sorted(set(filter(None, (row.recording.dt for row in rows)))):
        rates = first_few((f"{1 / step:.6g} Hz" for step in steps), 4)
        report["rate"] = f"{timing}{', resampled' * bool(options.resample_to)}: {rates}"
    else:
        report["rate"] = f"unknown: {timing or 'the files have no times'}"
    names = names or rows[0].recording.channel_names
    titles = zip(names, units or [None] * len(names), strict=True)
    report["channels"] = first_few(
        (f"{name} ({unit})" if unit else name for name, unit in titles), 8
    )
    if columns := dict.fromkeys(name for row in rows for name in row.reading.left_out):
        leave_out(report, f"the columns {first_few(columns)}")
    if bad := Counter(name for row in rows for name in row.recording.bad_channels):
        leave_out(
            report, f"the bad channels {first_few(f'{name} ({n})' for name, n in bad.items())}"
        )
