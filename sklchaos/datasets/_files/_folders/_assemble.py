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
from sklchaos.datasets._files._reading import first_few

TOPICS = ("labels", "groups", "rate", "channels", "covariates", "epochs", "split", "left out")
UNKNOWN_SUBJECTS = 'unknown. A score needs table=, pattern=, groups= or groups="file"'


def assemble(rows: list[Row], options: Options, report: Report, is_annotated: bool) -> Dataset:
    """Bring the rows to one description, and cut them into epochs if that is asked for."""
    rows = _usable(rows, options, report, is_annotated)
    if options.is_separate:
        names, (rows, units) = None, agreement.separate_channels(rows)
    else:
        names, units = agreement.align_channels(rows, options.channels)
    dt, has_rate = agreement.settle_sampling(rows, options.reading)
    _describe(rows, names, units, options, report)
    if options.epoch is not None:
        rows, has_rate = cut_epochs(rows, options, report, is_annotated), True
        dt = np.array([row.recording.dt for row in rows]) if np.ndim(dt) else dt
    y, codes, target_names = encode([row.label or "" for row in rows])
    counts = (f"{name} ({n:,})" for name, n in zip(target_names, np.bincount(codes), strict=True))
    is_continuous = y.dtype.kind == "f" and (y % 1).any()
    found = f"numbers from {y.min():g} to {y.max():g}" if is_continuous else first_few(counts, 8)
    report["labels"] += f": {found}"
    groups = _groups(rows, report)
    split, validation = _split(rows, groups, report)
    recordings = RecordingList(
        replace(row.recording, group=row.group, file=row.recording.file or str(row.file))
        for row in rows
    )
    origins = pd.DataFrame({"file": [one.file for one in recordings]})
    for column in ["onset"] * bool(options.epoch) + ["condition"] * bool(options.during):
        origins[column] = [getattr(row, column) for row in rows]
    covariates = [one.covariates for one in recordings]
    report["covariates"] = report.get("covariates") or ", ".join(covariates[0])
    about = (
        f"{len(rows):,} recordings from {origins['file'].nunique():,} file(s) in {report['in']}."
    )
    data = Dataset(
        *(recordings, y, groups, target_names, dt, about),
        split=split,
        codes=codes,
        validation=validation,
        channel_names=names,
        units=units,
        covariates=pd.DataFrame(covariates) if any(covariates) else None,
        origins=origins,
        has_rate=has_rate,
        sources={topic: report[topic] for topic in TOPICS if report.get(topic)},
    )
    # Rows in memory share their samples with X from the start. Epochs stay views until it is used.
    is_in_memory = all(isinstance(one.signal, np.ndarray) for one in recordings)
    if options.epoch is None and is_in_memory and not np.ndim(dt):
        _ = data.X
    return data


def _usable(rows: list[Row], options: Options, report: Report, is_annotated: bool) -> list[Row]:
    """Merge and drop the labels of whole recordings, and drop those without a good channel."""
    dead = [row.name for row in rows if not row.recording.channel_names]
    if not (rows := [row for row in rows if row.recording.channel_names]):
        raise ValueError("The chosen channels are marked bad in every recording.")
    if dead:
        warnings.warn(f"Only bad channels are left of {first_few(dead)}.", stacklevel=5)
    leave_out(report, "for want of a good channel,", dead)
    if is_annotated:
        return rows
    merged = merge_labels((row.label or "" for row in rows), options.classes)
    leave_out(report, "the labels", Counter(r.label for r in rows if not merged.get(r.label or "")))
    for row in rows:
        row.label = merged.get(row.label or "")
    return [row for row in rows if row.label]


def _groups(rows: list[Row], report: Report) -> np.ndarray | None:
    """The subjects, if all are known: a recording without one might be anybody's."""
    if unknown := dict.fromkeys(row.name for row in rows if row.group is None):
        report["groups"] = UNKNOWN_SUBJECTS
        if any(row.group is not None for row in rows):
            report["groups"] += f". None is stated for {first_few(unknown, 3)}"
        for row in rows:
            row.group = None
        return None
    report["groups"] += f": {first_few(dict.fromkeys(row.group for row in rows), 4)}"
    return np.array([row.group for row in rows])


def _split(rows: list[Row], groups: np.ndarray | None, report: Report) -> tuple[Any, Any]:
    parts = np.array([row.split or "" for row in rows])
    train, validation, test = (np.flatnonzero(parts == p) for p in ("train", "validation", "test"))
    if report.get("split"):
        sizes = f"{len(train):,} train, {len(validation):,} validation, {len(test):,} test"
        report["split"] += f": {sizes}"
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


def _describe(rows: list[Row], names: Any, units: Any, options: Options, report: Report) -> None:
    timing = first_few(dict.fromkeys(filter(None, (row.reading.timing for row in rows))), 2)
    if steps := sorted(set(filter(None, (row.recording.dt for row in rows)))):
        rates = first_few((f"{1 / step:.6g} Hz" for step in steps), 4)
        report["rate"] = f"{timing}{', resampled' * bool(options.reading.resample_to)}: {rates}"
    else:
        report["rate"] = f"unknown: {timing or 'the files have no times'}"
    names = names or rows[0].recording.channel_names
    pairs = zip(names, units or [None] * len(names), strict=True)
    report["channels"] = first_few((f"{n} ({unit})" if unit else n for n, unit in pairs), 8)
    leave_out(report, "the columns", dict.fromkeys(n for row in rows for n in row.reading.left_out))
    leave_out(
        report, "bad channels", Counter(n for r in rows for n in r.recording.missing_channels)
    )
