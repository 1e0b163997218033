"""Annotations as the stretches of time that they label."""

import re
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.series import Floats
from sklchaos.datasets._files._reading import CLASS, event_table, first_few

# What happens inside a sleep stage, and does not end it. Any other mark shows up as a class.
PASSING = re.compile(
    r"(?i)arousal|(?:ap|hypop)no?ea|desat|spindle|k.?complex|snor|limb|leg.?mov|\bp?lm\b|lights"
)
# What scorers write where they gave no label. Among sleep stages, more than that is no stage.
UNSCORED = re.compile(
    r"(?i)(^|\W)\?|un-?scor|not.?scor|unstaged|unknown|undefined|unlabell?ed|^n/?a$"
)
NO_STAGE = re.compile(r"(?i)movement|\bmt\b|^(sleep.stage.)?[mu]$|\bart([ei]fa[ck]t|\b)|^uns$")
STAGE = re.compile(r"(?i)stage|sleep|wake|rem\b|\b(w|r|[ns][1-4]|sws)\b")
# Stages are also numbered, and scorers then mark the rest by one of these.
STAGE_CODES, OTHER_CODES = set("012345"), {"-2", "-1", "6", "7", "8", "9"}


def unscored(labels: list[str]) -> list[str]:
    """The labels that mark time without a class."""
    is_sleep = sum(bool(STAGE.search(label)) for label in labels) > 1
    return [s for s in labels if UNSCORED.search(s) or (is_sleep and NO_STAGE.search(s))]


def check_stage_codes(labels: list[str]) -> None:
    """Refuse numbered sleep stages with a stray code, which may be a class or may mark none."""
    stages, others = set(labels) & STAGE_CODES, sorted(set(labels) - STAGE_CODES)
    # Classes that are simply counted leave no gap.
    is_counted = set(labels) == set(map(str, range(len(labels))))
    if {"0", "2"} < stages and others and set(others) <= OTHER_CODES and not is_counted:
        raise ValueError(
            f"The labels look like sleep stages, among which {first_few(others)} may mark epochs "
            f"that were not scored. Pass classes={sorted(stages)} to drop those, or "
            f"classes={sorted(labels)} to keep all."
        )


def states_of(events: pd.DataFrame, dt: float, length: float, epoch: float) -> pd.DataFrame:
    """The annotations that last. Where none does, each mark holds until the next."""
    events = events.sort_values("onset", kind="stable", ignore_index=True)
    labels, onsets = events["label"], events["onset"].to_numpy(float)
    notes = events["note"].astype(str) if "note" in events else labels.str[:0]
    labels = labels.mask(labels == CLASS + notes, notes)
    durations = np.nan_to_num(events["duration"].to_numpy(float))
    # BrainVision gives a mark the length of one sample.
    if (durations < 1.01 * dt).all() and durations.sum() < length / 4:
        durations[:] = 0
    # WFDB keeps a rhythm, as "(AFIB", or a sleep stage in the note of a mark.
    rhythms = notes.str.startswith("(") & (labels == "+")
    if rhythms.any():
        labels = notes.str[1:].where(rhythms)
    elif (labels == '"').all():
        labels = notes.str.replace(r" .*", "", regex=True).where(notes != "")
    is_event = _join_brackets(names := labels.tolist(), onsets, durations)
    # A mark without a label ends a state too, and None is no mark.
    labels = pd.Series(names, dtype=object)
    holds = labels.notna().to_numpy() & (durations == 0)
    is_event |= np.array([bool(PASSING.search(str(name))) for name in names], bool)
    is_event &= labels[holds & ~is_event].nunique() > 1
    holds &= ~is_event & (not durations[~is_event].any())
    if holds.any():
        steps, is_regular = np.diff(onsets[holds]), _is_regular(onsets[holds])
        durations[holds] = np.append(steps, steps[0] if is_regular else length - onsets[holds][-1])
        if len(steps) > 2 and np.median(steps) < epoch / 2 and not (is_regular or rhythms.any()):
            raise ValueError(
                f"its annotations ({first_few(labels[holds].unique(), 3)}) mark instants, several "
                "an epoch. Pass annotations= with their durations, or annotations=False."
            )
    return event_table(onsets, durations, labels)[(labels.fillna("") != "") & (durations > 0)]


def _join_brackets(names: list[Any], onsets: Floats, durations: Floats) -> np.ndarray:
    """Make one event of "(arousal" and "arousal)", in place. Returns which rows are such events."""
    opened, is_event = {}, np.zeros(len(names), bool)
    for place, name in enumerate(map(str, names)):
        if name.startswith("(") and not name.endswith(")"):
            opened[name[1:]] = place
        elif name.endswith(")") and (start := opened.pop(name[:-1], None)) is not None:
            names[start], names[place], is_event[start] = name[:-1], None, True
            durations[start] = onsets[place] - onsets[start]
    return is_event


def _is_regular(onsets: Floats) -> bool:
    return len(onsets) > 3 and bool(np.ptp(np.diff(onsets)) < 1e-6 * (onsets[1] - onsets[0]))
