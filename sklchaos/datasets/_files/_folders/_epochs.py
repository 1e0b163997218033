"""Cutting recordings into epochs, each with the label that covers it."""

import warnings
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.marks import is_bad, marked_spans
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.series import Floats, Indices
from sklchaos.datasets._files._folders._facts import Options, Report, Row, leave_out
from sklchaos.datasets._files._folders._labels import (
    check_spellings,
    class_of,
    merge_labels,
    spelling_key,
)
from sklchaos.datasets._files._reading import event_table, first_few, naming
from sklchaos.datasets._files._signals import may_have_gaps, samples

# The groups are waking and stage 2, which every hypnogram has.
STAGE = (
    r"(?i)^(?:sleep[ _]?)?(?:stage[ _]?)?"
    r"(?:(w|wake)|([NS]?2)|[NS]?[134]|r|rem|\?|mt|movement time|unscored)$"
)
GAP_SEARCH_VALUES = 2**22


def cut_epochs(rows: list[Row], options: Options, report: Report, is_annotated: bool) -> list[Row]:
    """A row for each epoch that has a label: from the annotations, or else its file's."""
    states, is_needed = [], is_annotated or options.during is not None
    for row in rows:
        with naming(f"{row.name} as epochs"):
            if row.recording.dt is None:
                raise ValueError(
                    "it has no rate. Pass dt= or time_unit=; with dt=1, epoch counts samples."
                )
            if row.recording.times is not None:
                raise ValueError(
                    "its time steps are uneven. Pass resample_to= to put it on a grid."
                )
            whole = event_table([0.0], [_length(row.recording)], [row.label or ""])
            states.append(_states(row, options) if is_needed else whole)
    labels = dict.fromkeys(label for events in states for label in events["label"])
    if absent := [label for label in options.conditions if label not in labels]:
        raise ValueError(
            f"during names {absent[0]!r}, and the annotations are {first_few(labels, 30)}."
        )
    keys = set(map(spelling_key, options.conditions))
    check_spellings(
        (n for n in labels if spelling_key(n) in keys and len(n) > 1), "condition", options.aliases
    )
    merged = merge_labels(options.conditions or labels, options.classes if is_annotated else None)
    if options.classes is None:
        # WFDB's symbols differ by their case.
        check_spellings((label for label in merged if len(label) > 1), "class", options.aliases)
    if dropped := [label for label in labels if not merged.get(label)]:
        leave_out(report, f"the labels {first_few(dropped)}")
    epochs, lost = [], Counter[str]()
    for row, events in zip(rows, states, strict=True):
        with naming(f"{row.name} as epochs"):
            epochs += _cut(
                row, events[events["label"].isin(list(merged))], merged, options, lost, is_annotated
            )
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in lost.items() if count)
    if not epochs:
        raise ValueError(
            f"No epoch of {options.epoch:g} s has a label ({reasons or 'none fits'}). epoch is in "
            "seconds, as the annotations' times are. Shorten it, or lower min_share."
            + f" during={list(merged)[:9]} starts epochs at each event."
            * (not options.during)
        )
    used = {row.name for row in epochs}
    if empty := list(dict.fromkeys(row.name for row in rows if row.name not in used)):
        leave_out(report, f"{first_few(empty)}, which gave no epoch")
        if options.during:
            warnings.warn(
                f"No epoch fits during {options.conditions} in {first_few(empty)}.", stacklevel=4
            )
    if options.classes is None and lost["unlabelled"] and len({row.label for row in epochs}) == 1:
        message = f"All labelled epochs are {epochs[0].label!r}. Pass background= to name the rest."
        warnings.warn(message, stacklevel=4)
    report["epochs"] = (
        f"{options.epoch:g} s each"
        + f" during {first_few(merged)}" * bool(options.during)
        + f"; dropped {reasons}" * bool(reasons)
    )
    return epochs


def _length(recording: Recording) -> float:
    return recording.signal.shape[1] * (recording.dt or 1)


def _split_bad(row: Row, options: Options) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The annotations that label, and the bad spans. A class may be called "bad" too."""
    events = row.recording.annotations
    events = event_table([], [], []) if events is None else events.astype({"label": str})
    named = [name for name, kept in class_of(options.classes).items() if kept] + options.conditions
    bad = is_bad(events) & ~events["label"].isin(named) & (not row.reading.label_column)
    return events[~bad], events[bad]


def _states(row: Row, options: Options) -> pd.DataFrame:
    """The annotations that last. Where none does, each mark holds until the next."""
    events, length = (
        _split_bad(row, options)[0].sort_values("onset", kind="stable"),
        _length(row.recording),
    )
    if row.recording.annotations is None and options.background is None and options.during is None:
        raise ValueError(
            "it has no annotations, and other recordings have. Name its file of annotations "
            "after it, choose the recordings with files=, or pass background= with its label."
        )
    labels, onsets = events["label"], events["onset"].to_numpy(float)
    notes = events["note"].astype(str) if "note" in events else labels.str[:0]
    durations = np.nan_to_num(events["duration"].to_numpy(float))
    # BrainVision gives a mark the length of one sample.
    if (durations < 1.01 * (row.recording.dt or 1)).all() and durations.sum() < length / 4:
        durations = 0 * durations
    # WFDB keeps a rhythm, as "(AFIB", or a sleep stage in the note of a mark.
    rhythms = notes.str.startswith("(") & (labels == "+")
    if rhythms.any():
        labels = notes.str[1:].where(rhythms, "")
    elif (labels == '"').all():
        labels = notes.str.replace(r" .*", "", regex=True)
    names, opened = labels.tolist(), {}
    for place, name in enumerate(names):
        if name.startswith("(") and not durations[place] and not name.endswith(")"):
            opened[name[1:]] = place
        elif name.endswith(")") and (start := opened.pop(name[:-1], None)) is not None:
            # "(arousal" and "arousal)" enclose an event.
            names[start], names[place], durations[start] = (
                name[:-1],
                "",
                onsets[place] - onsets[start],
            )
    labels = pd.Series(names, dtype=str)
    is_named = (labels != "").to_numpy()
    holds = is_named & (durations == 0)
    is_hypnogram = labels[holds].str.extract(STAGE).notna().any().all()
    if is_hypnogram and not _is_regular(onsets[holds]):
        # In a hypnogram, only the next stage ends a stage.
        holds &= labels.str.fullmatch(STAGE).to_numpy()
    elif durations.any() and not is_hypnogram:
        holds[:] = False
    if holds.any():
        steps, is_regular = np.diff(onsets[holds]), _is_regular(onsets[holds])
        durations[holds] = np.append(steps, steps[0] if is_regular else length - onsets[holds][-1])
        is_dense = len(steps) > 2 and np.median(steps) < (options.epoch or 0) / 2
        if is_dense and not is_regular and not rhythms.any():
            raise ValueError(
                f"its annotations ({first_few(labels.unique(), 3)}) mark instants, several an "
                "epoch. Pass annotations= with their durations, or annotations=False."
            )
    kept = is_named & (durations > 0)
    return event_table(
        onsets[kept], durations[kept], [options.aliases.get(n, n) for n in labels[kept]]
    )


def _is_regular(onsets: Floats) -> bool:
    return len(onsets) > 3 and bool(np.ptp(np.diff(onsets)) < 1e-6 * (onsets[1] - onsets[0]))


def _cut(
    row: Row,
    events: pd.DataFrame,
    merged: dict[str, str | None],
    options: Options,
    lost: Counter[str],
    is_annotated: bool,
) -> list[Row]:
    signal, dt, epoch = row.recording.signal, row.recording.dt or 1.0, options.epoch or 1.0
    length, step, end = int(epoch / dt + 1e-6), options.step or epoch, _length(row.recording)
    if length < 2 or step < dt:
        raise ValueError(f"epoch and step are in seconds, and its samples are {dt:g} s apart.")
    onsets, ends = events["onset"].to_numpy(), (events["onset"] + events["duration"]).to_numpy()
    spans = np.rint(np.column_stack([onsets, ends]) / dt)
    classes = np.array([merged[label] for label in events["label"]], dtype=object)
    if options.during is None:
        times = np.arange(
            _first_onset(np.concatenate([onsets, ends[ends < end]]), step, dt), end, step
        )
    else:
        # Each run of one condition has a grid of its own.
        is_first = np.append(True, (spans[1:, 0] != spans[:-1, 1]) | (classes[1:] != classes[:-1]))[
            : len(spans)
        ]
        runs = zip(onsets[is_first], ends[np.roll(is_first, -1)], strict=True)
        times = np.concatenate(
            [
                [],
                *(
                    np.arange(a, min(b, end) - options.min_share * epoch + dt, step)
                    for a, b in runs
                ),
            ]
        )
    starts = np.unique(np.rint(times / dt).astype(np.intp))
    starts = starts[(starts >= 0) & (starts + length <= signal.shape[1])]
    covers = {
        name: _covered(spans[classes == name], starts, length)
        for name in dict.fromkeys(classes)
        if name
    }
    annotated = _covered(spans, starts, length)
    if options.background is not None:
        name = str(options.background)
        covers[name] = covers.get(name, 0) + length - annotated
    names, shares = list(covers), np.array([*covers.values(), 0 * starts, 0 * starts]) / length
    second, best = np.sort(shares, axis=0)[-2:]
    if (second == 1).any():
        both = [names[i] for i in np.flatnonzero(shares[:, second.argmax()] == 1)]
        raise ValueError(
            f"the epoch at {starts[second.argmax()] * dt:g} s is both {both[0]!r} and {both[1]!r}. "
            f"Keep one kind of annotation with {'during' if options.during else 'classes'}=[...]."
        )
    # An onset and a duration are each rounded to a sample.
    is_labelled = (best >= options.min_share - (1.01 / length if options.during else 1e-9)) & (
        best > second
    )
    bad = None if row.recording.annotations is None else _split_bad(row, options)[1]
    is_spoilt = _covered(marked_spans(bad, dt, signal.shape[1]), starts, length) > 0
    has_gap = _has_gap(signal, starts, length)
    lost["unlabelled"] += int(np.sum((best == 0) & (annotated == 0)))
    lost["of dropped labels"] += int(np.sum((best == 0) & (annotated > 0)))
    lost["where the label changes"] += int(np.sum(~is_labelled & (best > 0)))
    lost["in bad spans"] += int(np.sum(is_labelled & is_spoilt))
    lost["with gaps"] += int(np.sum(is_labelled & has_gap & ~is_spoilt))
    kept, bare = is_labelled & ~has_gap & ~is_spoilt, replace(row.recording, annotations=None)
    part = getattr(signal, "part", lambda start, stop: signal[:, start:stop])
    return [
        replace(
            row,
            recording=replace(bare, signal=part(start, start + length)),
            label=names[winner] if is_annotated else row.label,
            onset=start * dt,
            condition=names[winner] if options.during else None,
        )
        for start, winner in zip(starts[kept].tolist(), shares.argmax(axis=0)[kept], strict=True)
    ]


def _has_gap(signal: Any, starts: Indices, length: int) -> np.ndarray:
    step = GAP_SEARCH_VALUES // signal.shape[0]
    pieces = range(0, signal.shape[1] if may_have_gaps(signal) else 0, step)
    gaps = np.concatenate(
        [
            [],
            *(
                at + np.flatnonzero(np.isnan(samples(signal, at, at + step)).any(axis=0))
                for at in pieces
            ),
        ]
    )
    return np.searchsorted(gaps, starts + length) > np.searchsorted(gaps, starts)


def _first_onset(edges: Floats, step: float, dt: float) -> float:
    """Epochs start with the recording, unless it was scored in whole epochs from a later time."""
    phases = (edges - edges[:1] + dt / 2) % step
    return (
        float(max((edges[0] + dt / 2) % step - dt / 2, 0))
        if len(edges) > 2 and (phases < dt).all()
        else 0.0
    )


def _covered(spans: Floats | Indices, starts: Indices, length: int) -> Floats:
    """How many samples of each epoch lie in any of the spans."""
    if not len(spans):
        return np.zeros(len(starts))
    spans = spans[np.argsort(spans[:, 0])]
    # Each span counts from where the earlier ones have ended.
    ends = np.maximum.accumulate(spans[:, 1])
    begins = np.maximum(spans[:, 0], np.concatenate([[-np.inf], ends[:-1]]))
    total = np.cumsum(ends - begins)
    knots, heights = (
        np.column_stack([begins, ends]),
        np.column_stack([total - (ends - begins), total]),
    )
    before, after = (
        np.interp(x, knots.ravel(), heights.ravel()) for x in (starts, starts + length)
    )
    return after - before
