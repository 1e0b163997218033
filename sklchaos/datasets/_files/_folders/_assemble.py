"""From tagged rows to a data set that says where everything in it came from."""

import warnings
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.recording import default_names
from sklchaos.datasets._dataset import Dataset
from sklchaos.datasets._files._folders._agreement import sampling
from sklchaos.datasets._files._folders._labels import NUMBER, check_spellings, encode, merge_labels
from sklchaos.datasets._files._folders._rows import LabelOptions, Row, Sources
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._reading import first_few

TOPICS = ("labels", "groups", "rate", "channels", "covariates", "epochs", "split", "left out")


def keep_classes(rows: list[Row], options: LabelOptions, sources: Sources) -> list[Row]:
    """Merge and drop the labels of whole recordings."""
    merged = merge_labels((row.tag.label or "" for row in rows), options.classes)
    dropped = Counter(row.tag.label for row in rows if not merged.get(row.tag.label or ""))
    if dropped:
        counts = first_few(f"{label} ({count})" for label, count in dropped.items())
        leave_out(sources, f"the labels {counts}")
    for row in rows:
        row.tag.label = merged.get(row.tag.label or "")
    rows = [row for row in rows if row.tag.label]
    labels = {row.tag.label or "": None for row in rows}
    if options.classes is None and not all(map(NUMBER.fullmatch, labels)):
        check_spellings(labels, "class", options.spellings)
    return rows


def leave_out(sources: Sources, what: str) -> None:
    """Note something that is in the files and not in the data set."""
    sources["left out"] = "; ".join(filter(None, [sources.get("left out"), what]))


def assemble(
    rows: list[Row],
    channels: tuple[list[str] | None, list[str | None] | None],
    options: ReadOptions,
    sources: Sources,
    place: str,
) -> Dataset:
    """Stack the rows. ``channels`` are the names and the units that they share."""
    signals = [row.recording.signal for row in rows]
    if all(len(signal) == 1 for signal in signals):
        signals = [signal[0] for signal in signals]
    y, codes, target_names = encode([row.tag.label or "" for row in rows])
    groups = np.array([row.tag.group or row.name for row in rows])
    dt, has_rate = sampling(rows, options)
    split, validation = _split(rows, groups, sources)
    origins = pd.DataFrame({"file": [str(row.file) for row in rows]})
    if rows[0].onset is not None:
        origins["onset"] = [row.onset for row in rows]
    covariates = [row.recording.covariates | row.tag.covariates for row in rows]
    if any(covariates):
        sources["covariates"] = ", ".join(covariates[0])
    _describe(rows, y, dt, has_rate, channels, sources)
    sources["groups"] += f": {first_few(dict.fromkeys(groups.tolist()), 4)}"
    return Dataset(
        X=np.stack(signals) if len({signal.shape for signal in signals}) == 1 else signals,
        y=y,
        groups=groups,
        target_names=target_names,
        dt=dt,
        DESCR=f"{len(rows):,} recordings from {origins['file'].nunique():,} file(s) in {place}.",
        split=split,
        codes=codes,
        validation=validation,
        channel_names=channels[0],
        units=channels[1],
        covariates=pd.DataFrame(covariates) if any(covariates) else None,
        origins=origins,
        has_rate=has_rate,
        sources={topic: sources[topic] for topic in TOPICS if topic in sources},
    )


def _split(rows: list[Row], groups: np.ndarray, sources: Sources) -> tuple[Any, Any]:
    parts = np.array([row.tag.part or "" for row in rows])
    train, validation, test = (np.flatnonzero(parts == p) for p in ("train", "validation", "test"))
    if "split" in sources:
        sizes = f"{len(train):,} train, {len(validation):,} validation, {len(test):,} test"
        sources["split"] += f": {sizes}"
    held_out = test if len(test) else validation
    if not len(train) or not len(held_out):
        return None, None
    if len(shared := np.intersect1d(groups[train], groups[held_out])):
        warnings.warn(
            f"{len(shared)} subject(s) are on both sides of data.split, first {shared[0]}. A score "
            "on it does not hold for new subjects: split by data.groups for that.",
            stacklevel=5,
        )
    return (train, held_out), validation if len(test) and len(validation) else None


def _describe(
    rows: list[Row], y: np.ndarray, dt: Any, has_rate: Any, channels: Any, sources: Sources
) -> None:
    if y.dtype.kind == "f" and (y % 1).any():
        sources["labels"] += f": numbers from {y.min():g} to {y.max():g}"
    else:
        counts = zip(*np.unique(y, return_counts=True), strict=True)
        sources["labels"] += ": " + first_few((f"{name} ({count:,})" for name, count in counts), 8)
    timing = sources.get("rate") or first_few(
        dict.fromkeys(r.reading.timing for r in rows if r.reading.timing), 2
    )
    if np.any(has_rate):
        steps = sorted(set(np.atleast_1d(dt)[np.atleast_1d(has_rate)]))
        is_resampled = any(row.reading.file_dt not in (None, row.recording.dt) for row in rows)
        rates = first_few((f"{1 / step:.6g} Hz" for step in steps), 4)
        sources["rate"] = f"{timing}{', resampled' * is_resampled}: {rates}"
    else:
        sources["rate"] = f"unknown: {timing or 'the files have no times'}"
    names = channels[0] or default_names(len(rows[0].recording.signal))
    units = channels[1] or [None] * len(names)
    titles = (f"{name} ({unit})" if unit else name for name, unit in zip(names, units, strict=True))
    sources["channels"] = first_few(titles, 8)
    if columns := dict.fromkeys(name for row in rows for name in row.reading.left_out):
        leave_out(sources, f"the columns {first_few(columns)}")
