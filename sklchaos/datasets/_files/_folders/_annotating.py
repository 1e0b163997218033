"""Giving each recording the annotations that another file holds for it."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sklchaos._core.descriptions.marks import is_bad
from sklchaos.datasets._files import _headers as headers
from sklchaos.datasets._files._folders._events import events_of
from sklchaos.datasets._files._folders._facts import Name, Options, Row
from sklchaos.datasets._files._folders._label_table import FILE, files_of_subjects
from sklchaos.datasets._files._folders._listing import FileIndex, Files
from sklchaos.datasets._files._folders._sidecars import is_generic, pair_up, warn_of
from sklchaos.datasets._files._formats import Words, format_of, read_edf, read_words
from sklchaos.datasets._files._options import DAY, ReadOptions
from sklchaos.datasets._files._reading import naming


class Annotator:
    """Knows the hypnogram or the rows of an events table that belong to each recording."""

    def __init__(self, names: list[Name], options: Options, read_options: ReadOptions) -> None:
        self.names, self.options, self.read_options = names, options, read_options
        self.notes: dict[Name, tuple[str, Path | Words]] = {}

    def pair(self, files: Files, shared: tuple[str, Any]) -> None:
        """Share out a given source, or else the annotation files."""
        if shared[1] is not None:
            return self._add(*shared, self.names)
        pairs = pair_up(self.names, list(files), is_keen=True)
        for name, note in pairs.items():
            self._add(str(note), files[note], [name])
        left = sorted(files.keys() - pairs.values())
        for note in list(filter(is_generic, left)):
            if below := [
                n for n in self.names if n.is_relative_to(note.parent) and n not in self.notes
            ]:
                self._add(str(note), files[note], below)
                left.remove(note)
        if left and not self.notes:
            raise ValueError(
                f"{left[0]} seems to hold annotations, but is named after no recording. "
                "Rename it, pass it as annotations=, or pass annotations=False."
            )
        warn_of(left, "annotate no recording")

    def _add(self, title: str, source: Any, names: list[Name]) -> None:
        with naming(title):
            is_edf = isinstance(source, Path) and format_of(source) == ".edf"
            content = source if is_edf else read_words(source, self.read_options)
            parts = None if is_edf else _by_file(content, names)
            if parts is None and len(names) > 1:
                raise ValueError(
                    f"it does not say which of the {len(names)} recordings it annotates. Give it a "
                    "column 'file', or choose one recording with files=."
                )
        self.notes |= {name: (title, part) for name, part in (parts or {names[0]: content}).items()}

    def annotate(self, row: Row) -> Row:
        """The row with these annotations, in place of its own but for its bad spans."""
        if row.file not in self.notes:
            return row
        title, content = self.notes[row.file]
        with naming(title):
            if row.reading.part:
                raise ValueError(f"{row.file} holds several recordings. Give each its own file.")
            if isinstance(content, Words):
                events = events_of(
                    content, row.reading, self.read_options.target, self.options.epoch
                )
            else:
                events = self._hypnogram(content, row)
        own = row.recording.annotations
        if own is not None and is_bad(own).any():
            events = pd.concat([events, own[is_bad(own)]], ignore_index=True)
        reading = row.reading._replace(event_column=self.read_options.target or "label")
        return replace(row, reading=reading, recording=replace(row.recording, annotations=events))

    def _hypnogram(self, path: Path, row: Row) -> pd.DataFrame:
        scored, own = read_edf(path, ReadOptions(resample_to=1.0)), row.reading
        if (events := scored.recording.annotations) is None:
            raise ValueError("it has no annotations.")
        if min(scored.start, own.start) > DAY:
            delay = scored.start - own.start
        else:
            # Without dates the nearest such time is meant. A header says midnight if none was set.
            times = scored.time_of_day, own.time_of_day
            delay = all(times) * ((times[0] - times[1] + DAY / 2) % DAY - DAY / 2)
        onsets, length = (
            events["onset"] + delay,
            row.recording.signal.shape[1] * (row.recording.dt or 1),
        )
        if onsets.min() >= length or (onsets + events["duration"]).max() < 0:
            raise ValueError(
                f"its header starts {delay / 3600:,.1f} h after that of {row.file}, so the two do "
                "not overlap. Mend the date, or pass read_recording(hypnogram).annotations as "
                "annotations=."
            )
        return events.assign(onset=onsets)


def _by_file(words: Words, names: list[Name]) -> dict[Name, Words] | None:
    """The rows for each recording, if a column names the files or their subjects."""
    keys = [
        p
        for vocabulary in (FILE, headers.SUBJECT)
        for p, name in enumerate(words.header)
        if headers.means(name, vocabulary)
    ]
    if not keys or (len(names) == 1 and len(set(words.column(keys[0]))) == 1):
        return None
    is_file = headers.means(words.header[keys[0]], FILE)
    look_up = FileIndex(names).__getitem__ if is_file else files_of_subjects(names)
    rows = defaultdict(list)
    for number, cell in enumerate(words.column(keys[0])):
        rows[cell].append(number)
    parts: dict[Name, list[int]] = defaultdict(list)
    for cell, numbers in rows.items():
        if len(found := look_up(cell)) > 1:
            raise ValueError(f"{cell!r} names {len(found)} recordings. Give each file's path.")
        for name in found:
            parts[name] += numbers
    if not parts:
        raise ValueError(f"it names none of the recordings, such as {names[0]}.")
    return {name: words.take(numbers) for name, numbers in parts.items()}
