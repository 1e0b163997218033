"""Annotations as the stretches of time that they label."""

import numpy as np
import pandas as pd

from sklchaos._core.series import Floats
from sklchaos.datasets._files._reading import event_table, first_few

# The groups are waking and stage 2, which every hypnogram has.
STAGE = (
    r"(?i)^(?:sleep[ _]?)?(?:stage[ _]?)?"
    r"(?:(w|wake)|([NS]?2)|[NS]?[134]|r|rem|\?|mt|movement time|unscored)$"
)


def states_of(events: pd.DataFrame, dt: float, length: float, epoch: float) -> pd.DataFrame:
    """The annotations that last. Where none does, each mark holds until the next."""
    events = events.sort_values("onset", kind="stable", ignore_index=True)
    labels, onsets = events["label"], events["onset"].to_numpy(float)
    notes = events["note"].astype(str) if "note" in events else labels.str[:0]
    durations = np.nan_to_num(events["duration"].to_numpy(float))
    # BrainVision gives a mark the length of one sample.
    if (durations < 1.01 * dt).all() and durations.sum() < length / 4:
        durations[:] = 0
    # WFDB keeps a rhythm, as "(AFIB", or a sleep stage in the note of a mark.
    rhythms = notes.str.startswith("(") & (labels == "+")
    if rhythms.any():
        labels = notes.str[1:].where(rhythms, "")
    elif (labels == '"').all():
        labels = notes.str.replace(r" .*", "", regex=True)
    labels = _join_brackets(labels.tolist(), onsets, durations)
    holds = (labels != "").to_numpy() & (durations == 0)
    if not labels[holds].str.extract(STAGE).notna().any().all():
        holds &= not durations.any()
    elif not _is_regular(onsets[holds]):
        holds &= labels.str.fullmatch(STAGE).to_numpy()  # only the next stage ends a stage
    if holds.any():
        steps, is_regular = np.diff(onsets[holds]), _is_regular(onsets[holds])
        durations[holds] = np.append(steps, steps[0] if is_regular else length - onsets[holds][-1])
        if len(steps) > 2 and np.median(steps) < epoch / 2 and not (is_regular or rhythms.any()):
            raise ValueError(
                f"its annotations ({first_few(labels.unique(), 3)}) mark instants, several an "
                "epoch. Pass annotations= with their durations, or annotations=False."
            )
    return event_table(onsets, durations, labels)[(labels != "") & (durations > 0)]


def _join_brackets(names: list[str], onsets: Floats, durations: Floats) -> pd.Series:
    """Make one event of "(arousal" and "arousal)". Its length is written into ``durations``."""
    opened = {}
    for place, name in enumerate(names):
        if name.startswith("(") and not name.endswith(")"):
            opened[name[1:]] = place
        elif name.endswith(")") and (start := opened.pop(name[:-1], None)) is not None:
            names[start], names[place] = name[:-1], ""
            durations[start] = onsets[place] - onsets[start]
    return pd.Series(names, dtype=str)


def _is_regular(onsets: Floats) -> bool:
    return len(onsets) > 3 and bool(np.ptp(np.diff(onsets)) < 1e-6 * (onsets[1] - onsets[0]))
