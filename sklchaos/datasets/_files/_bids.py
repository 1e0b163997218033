"""What the Brain Imaging Data Structure says of a file's name, and of the tables beside it."""

import re
from dataclasses import replace
from pathlib import Path, PurePath

import numpy as np
import pandas as pd

from sklchaos._core.descriptions.marks import is_bad
from sklchaos._core.descriptions.recording import Recording
from sklchaos.datasets._files._formats import Words, read_words
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._reading import event_table, naming, position_of
from sklchaos.datasets._files._signals import with_channels

NAME = re.compile(r"((?:[a-z]+-[^_.]+_)*)([A-Za-z]+)\..+")
SIGNALS = ("eeg", "ieeg", "meg", "emg", "nirs", "motion")
SIDECARS = ("events", "channels", "electrodes", "optodes", "scans", "sessions")
# These folders hold the same recordings again, or none.
COPIES = ("derivatives", "sourcedata", "code", "stimuli", "phenotype")


def entities(path: PurePath) -> dict[str, str]:
    """``{"sub": "01", "task": "rest", "suffix": "eeg"}`` of ``sub-01_task-rest_eeg.edf``."""
    match = NAME.fullmatch(path.name)
    return dict(re.findall(r"([a-z]+)-([^_]+)_", match[1]), suffix=match[2]) if match else {}


def is_recording(path: PurePath) -> bool:
    """Whether the file is named as a subject's recording."""
    found = entities(path) if path.name.startswith("sub-") else {}
    return found.get("suffix") in SIGNALS


def is_sidecar(path: PurePath) -> bool:
    """Whether the file describes recordings."""
    return path.suffix == ".json" or (
        path.suffix == ".tsv" and entities(path).get("suffix") in SIDECARS
    )


def sidecar(path: object, suffix: str, options: ReadOptions) -> Words | None:
    """A recording's table of channels or events. One in a folder above serves all that it fits."""
    if not isinstance(path, Path) or not is_recording(path):
        return None
    own = (entities(path) | {"suffix": suffix}).items()
    for folder in path.absolute().parents[:4]:
        tables = [t for t in folder.glob(f"*{suffix}.tsv") if entities(t)]
        if fits := [table for table in tables if entities(table).items() <= own]:
            nearest = max(fits, key=lambda table: len(entities(table)))
            with naming(nearest.name):
                return read_words(nearest, options)
        if (folder / "dataset_description.json").exists():
            break
    return None


def without_bad_channels(recording: Recording, table: Words, keeps_triggers: bool) -> Recording:
    """Leave out the channels whose status is bad, and the triggers."""
    rows = [dict(zip(table.header, row, strict=True)) for row in table.rows]
    bad = {row.get("name") for row in rows if row.get("status", "").lower() == "bad"}
    triggers = {row.get("name") for row in rows if row.get("type") == "TRIG" and not keeps_triggers}
    names = recording.channel_names
    marked = [*recording.missing_channels, *(name for name in names if name in bad - triggers)]
    kept = [place for place, name in enumerate(names) if name not in bad | triggers]
    return with_channels(recording, kept, missing_channels=marked)


def with_events(recording: Recording, table: Words, column: str) -> Recording:
    """The events of ``column``, and the bad spans of both the table and the recording's file."""
    onsets, durations = (
        table.parsed(position_of(table.header, name, "column in its table of events")).values
        for name in ("onset", "duration")
    )
    cells = dict(zip(table.header, map(table.column, range(len(table.header))), strict=True))
    tables = [
        event_table(onsets, np.nan_to_num(durations), cells.get(name, [""] * len(onsets)))
        for name in dict.fromkeys([column, "trial_type"])
    ]
    others = [t[is_bad(t)] for t in [*tables[1:], recording.annotations] if t is not None]
    events = pd.concat([tables[0], *others])
    events = events[events["onset"].notna() & ~events["label"].isin(["", "n/a"])]
    return replace(recording, annotations=events.reset_index(drop=True) if len(events) else None)
