"""Cutting recordings into epochs, each with the label that covers it."""

import warnings
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.marks import clean_runs, is_bad, marked_spans
from sklchaos._core.series import Floats, Indices
from sklchaos.datasets._files._folders._facts import Options, Report, Row, leave_out
from sklchaos.datasets._files._folders._labels import (
    check_spellings,
    class_of,
    merge_labels,
    spelling_key,
)
from sklchaos.datasets._files._folders._states import check_stage_codes, states_of, unscored
from sklchaos.datasets._files._reading import event_table, first_few, naming
from sklchaos.datasets._files._signals import may_have_gaps

# In seconds: the pages by which sleep is scored.
SLEEP_EPOCHS = (20, 30)


def cut_epochs(rows: list[Row], options: Options, report: Report, is_annotated: bool) -> list[Row]:
    """A row for each epoch that has a label: from the annotations, or else its file's."""
    states = []
    for row in rows:
        with naming(f"{row.name} as epochs"):
            states.append(_states(row, options, is_annotated))
    labels = dict.fromkeys(label for events, _ in states for label in events["label"])
    merged = _classes(list(labels), options, is_annotated)
    leave_out(report, "the labels", [label for label in labels if not merged.get(label)])
    epochs, empty, lost = [], [], Counter[str]()
    for row, (events, bad) in zip(rows, states, strict=True):
        with naming(f"{row.name} as epochs"):
            kept = events[events["label"].isin(list(merged))]
            own = _cut(row, kept.assign(label=kept["label"].map(merged)), bad, options, lost)
        for epoch in own if is_annotated else []:
            epoch.label = epoch.condition
        epochs += own
        empty += [] if own else [row.name]
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in lost.items() if count)
    if not epochs:
        align = "" if options.during else f" during={list(merged)[:9]} starts one at each event."
        raise ValueError(
            f"No epoch of {options.epoch:g} s has a label ({reasons or 'none fits'}). epoch is in "
            f"seconds, as the annotations' times are. Shorten it, or lower min_share.{align}"
        )
    leave_out(report, "for want of an epoch,", empty)
    if empty and options.during:
        warnings.warn(f"No epoch fits during {list(merged)} in {first_few(empty)}.", stacklevel=4)
    if options.classes is None and lost["unlabelled"] and len({row.label for row in epochs}) == 1:
        message = f"All labelled epochs are {epochs[0].label!r}. Pass background= to name the rest."
        warnings.warn(message, stacklevel=4)
    marked = set(filter(None, merged.values())) if is_annotated else set()
    if options.background is not None and marked and marked.isdisjoint(e.label for e in epochs):
        warnings.warn(
            f"No epoch is {first_few(sorted(marked))}, so all are the background. Check that "
            "the annotations' times are in seconds. Shorten epoch, or lower min_share.",
            stacklevel=4,
        )
    during = f" during {first_few(merged)}" if options.during else ""
    report["epochs"] = f"{options.epoch:g} s each{during}" + (reasons and f"; dropped {reasons}")
    return epochs


def _states(row: Row, options: Options, is_annotated: bool) -> tuple[pd.DataFrame, Indices]:
    """The stretches that have a label, and the samples of the bad spans."""
    events, dt, count = row.recording.annotations, row.recording.dt, row.recording.signal.shape[1]
    if dt is None:
        raise ValueError("it has no rate. Pass dt= or time_unit=; with dt=1, epoch counts samples.")
    if row.recording.times is not None:
        raise ValueError("its time steps are uneven. Pass resample_to= to put it on a grid.")
    if events is None and is_annotated and options.background is None and not options.during:
        raise ValueError(
            "it has no annotations, and other recordings have. Name its file of annotations "
            "after it, choose the recordings with files=, or pass background= with its label."
        )
    bad = marked_spans(None, dt, count)
    if events is not None:
        # A class may be called "bad" too, where an option names it.
        named = [name for name, kept in class_of(options.classes).items() if kept]
        is_span = is_bad(events) & ~events["label"].isin(named + options.conditions)
        events, bad = events[~is_span], marked_spans(events[is_span], dt, count)
    if not (is_annotated or options.during):
        return event_table([0.0], [count * dt], [row.label or ""]), bad
    events = event_table([], [], []) if events is None else events
    states = states_of(events.astype({"label": str}), dt, count * dt, options.epoch or 0)
    return states.replace({"label": options.aliases}), bad


def _classes(labels: list[str], options: Options, is_annotated: bool) -> dict[str, str | None]:
    """The class of each label that is used."""
    if absent := [label for label in options.conditions if label not in labels]:
        held = first_few(labels, 30)
        raise ValueError(f"during names {absent[0]!r}, and the annotations are {held}.")
    keys = set(map(spelling_key, options.conditions or (labels if options.classes is None else [])))
    # WFDB's symbols differ by their case.
    words = [label for label in labels if len(label) > 1 and spelling_key(label) in keys]
    check_spellings(words, "condition" if options.during else "class", options.aliases)
    merged = merge_labels(options.conditions or labels, options.classes if is_annotated else None)
    if options.during or not is_annotated:
        return merged
    if options.classes is None and options.epoch in SLEEP_EPOCHS:
        check_stage_codes(labels)
    named = class_of(options.classes)
    return merged | {label: None for label in unscored(labels) if label not in named}


def _cut(row: Row, events: pd.DataFrame, bad: Indices, options: Options, lost: Any) -> list[Row]:
    """The epochs of one row, with their class as ``condition``. ``lost`` counts the others."""
    signal, dt, epoch = row.recording.signal, row.recording.dt or 1.0, options.epoch or 1.0
    length, step, end = int(epoch / dt + 1e-6), options.step or epoch, signal.shape[1] * dt
    if length < 2 or step < dt:
        raise ValueError(f"epoch and step are in seconds, and its samples are {dt:g} s apart.")
    edges = np.column_stack([events["onset"], events["onset"] + events["duration"]])
    spans, classes = np.rint(edges / dt), events["label"].to_numpy(object, na_value=None)
    if options.during:
        times = _grids_of_runs(np.minimum(edges, end), classes, step, dt, options.min_share * epoch)
    else:
        times = _one_grid(edges, step, dt, end)
    starts = np.unique(np.rint(times / dt).astype(np.intp))
    starts = starts[(starts >= 0) & (starts + length <= signal.shape[1])]
    names = list(filter(None, dict.fromkeys(classes)))
    covers = {name: _covered(spans[classes == name], starts, length) for name in names}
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
    # An epoch as long as its event may pass it by a sample, since both ends are rounded.
    least = options.min_share - (1.01 / length if options.during else 1e-9)
    faults = {
        "in bad spans": _covered(bad, starts, length) > 0,
        "unlabelled": (best == 0) & (annotated == 0),
        "of dropped labels": best == 0,
        "where the label changes": (best < least) | (best == second),
        "with gaps": may_have_gaps(signal)
        and _covered(clean_runs(signal, False), starts, length) < length,
    }
    kept = np.ones(len(starts), bool)
    for reason, is_faulty in faults.items():
        lost[reason] += int(np.sum(kept & is_faulty))
        kept &= np.logical_not(is_faulty)
    part = getattr(signal, "part", lambda start, stop: signal[:, start:stop])
    epochs = []
    for start, winner in zip(starts[kept].tolist(), shares.argmax(axis=0)[kept], strict=True):
        piece = replace(row.recording, signal=part(start, start + length), annotations=None)
        epochs.append(replace(row, recording=piece, onset=start * dt, condition=names[winner]))
    return epochs


def _one_grid(edges: Floats, step: float, dt: float, end: float) -> Floats:
    """Epochs start with the recording, unless it was scored in whole epochs from a later time."""
    marks = np.append(edges[:, 0], edges[edges[:, 1] < end, 1])
    is_paged = len(marks) > 2 and ((marks - marks[0] + dt / 2) % step < dt).all()
    return np.arange(max((marks[0] + dt / 2) % step - dt / 2, 0) if is_paged else 0.0, end, step)


def _grids_of_runs(edges: Floats, classes: Any, step: float, dt: float, least: float) -> Floats:
    """Epochs start with each run of one condition, as long as ``least`` seconds of it remain."""
    is_first = np.ones(len(edges), bool)
    is_first[1:] = (np.abs(edges[1:, 0] - edges[:-1, 1]) > dt / 2) | (classes[1:] != classes[:-1])
    runs = zip(edges[is_first, 0], edges[np.roll(is_first, -1), 1], strict=True)
    return np.concatenate([[], *(np.arange(start, end - least + dt, step) for start, end in runs)])


def _covered(spans: Floats | Indices, starts: Indices, length: int) -> Floats:
    """How many samples of each epoch lie in any of the spans."""
    if not len(spans):
        return np.zeros(len(starts))
    spans = spans[np.argsort(spans[:, 0])]
    # Each span counts from where the earlier ones have ended.
    ends = np.maximum.accumulate(spans[:, 1])
    begins = np.maximum(spans[:, 0], np.concatenate([[-np.inf], ends[:-1]]))
    total = np.cumsum(ends - begins)
    knots, heights = np.c_[begins, ends].ravel(), np.c_[total - (ends - begins), total].ravel()
    return np.interp(starts + length, knots, heights) - np.interp(starts, knots, heights)
