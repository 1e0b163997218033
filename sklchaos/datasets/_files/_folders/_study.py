"""The files of one study: which are recordings, what is known of each, and reading them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from sklchaos.datasets._files._folders import _listing as listing
from sklchaos.datasets._files._folders._annotating import Annotator
from sklchaos.datasets._files._folders._channel_files import channel_of_each, recording_of
from sklchaos.datasets._files._folders._events import lists_events
from sklchaos.datasets._files._folders._facts import Name, Options, Report, Row, leave_out
from sklchaos.datasets._files._folders._label_table import Listed, find_table, read_table
from sklchaos.datasets._files._folders._resolve import Index, Resolver
from sklchaos.datasets._files._folders._sidecars import annotation_files
from sklchaos.datasets._files._formats import SUFFIXES, read_words
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._read import as_source, in_memory, on_disk, read_all
from sklchaos.datasets._files._reading import naming

# A study whose samples take more bytes than this stays on disk.
MAX_EAGER_BYTES = 2**29


class Study:
    """A folder, a zip, a file or a DataFrame. Zips are unpacked into ``scratch``."""

    def __init__(self, root: Any, options: Options, scratch: Path) -> None:
        self.root, self.options, self.scratch = root, options, scratch
        self.reading, self.place = (
            options.reading,
            root if isinstance(root, Path) else "a DataFrame",
        )
        self.files: Any = {Name("frame"): root}
        if isinstance(root, Path):
            self.files = listing.list_files(root, scratch, self.reading.max_bytes)
        self.is_alone = any(path is root for path in self.files.values())
        self.table, self.index, self.is_annotated = Listed(list(self.files)), Index(), False
        # For files that are one channel each: its name, and that of the whole recording.
        self.channels: dict[Name, str] = {}
        self.wholes: dict[Name, Name] = {}
        self.rows: list[Row] = []
        self.report: Report = {"in": str(self.place)}

    def scan(self) -> None:
        """Settle what the names and the tables can, without opening a recording."""
        options, table = self.options, self.options.table
        if table is None and len(self.files) > 1:
            table = find_table(self.files)
        title, table = self._take(table)
        with naming(title):
            words = None if table is None else read_words(table, self.reading)
        if words and options.epoch and options.annotations is None and lists_events(words):
            shared, words = (title, table), None
        else:
            shared = self._take(None if _is_glob(options.annotations) else options.annotations)
        names, notes = (list(self.files), []) if self.is_alone else self._recordings()
        self.table = Listed(names)
        if words is not None:
            with naming(title):
                self.table = read_table(names, words, options, title)
        elif options.covariates:
            raise ValueError("covariates names columns of a table of labels. Pass it as table=.")
        self._find_channels(self._resolve().found)
        self.reading = self._read_options()
        self.annotator = Annotator(names, options, self.reading)
        if options.epoch is not None and options.annotations is not False:
            self.annotator.pair({name: self.files[name] for name in notes}, shared)

    @property
    def doubts(self) -> list[str]:
        return [fact.doubt for fact in self.index if fact.doubt]

    def may_learn_more(self) -> bool:
        """Whether the names leave something open that the first file's content speaks of."""
        if self.index.label.is_complete and self.index.group.is_complete and not self.options.epoch:
            return False
        with suppress(ValueError):
            row = self._rows_of(self.table.names[0])[0]
            is_annotated = self.options.epoch and (row.has_annotations or self.annotator.notes)
            who = row.recording.group or row.reading.patient_code
            return any([row.reading.label_column, who, row.reading.part, is_annotated])
        return self.is_alone

    def read(self) -> None:
        """Read each file, or its header, and resolve again with what the files state."""
        lazy, verbose, size, done = self.options.lazy, self.options.verbose, 0, 0
        bar = {"unit": "file", "disable": verbose is False, "delay": not verbose}
        rows: list[Row] = []
        for name in tqdm(self.table.names, "Reading", **bar):
            rows += (own := self._rows_of(name))
            size += sum(8 * prod(row.recording.signal.shape) for row in own)
            if lazy or (lazy is None and size > MAX_EAGER_BYTES):
                self._settle(rows[done:], is_lazy=True)
                done = len(rows)
        self._settle(rows[done:], is_lazy=False)
        self.rows = rows
        self._resolve()

    def frame(self) -> pd.DataFrame:
        """A row for each file. A cell is empty where the rows of the file differ."""
        names, facts = self.table.names, self.index._asdict()
        frame = pd.DataFrame({"file": list(map(str, names))})
        for title, fact in facts.items():
            values: dict[Name, set[Any]] = {name: set() for name in names}
            for name, value in zip([r.file for r in self.rows] or names, fact.values, strict=False):
                values[name].add(value)
            cells = [one.pop() if len(one) == 1 else None for one in values.values()]
            frame[title] = pd.Series(cells, dtype=object)
        more: Any = {
            f"{key}_source": fact.source if fact else "unknown" for key, fact in facts.items()
        }
        more |= {"label_source": "the annotations"} if self.is_annotated else {}
        more |= {"channel": list(self.channels.values()), "fs": list(self.table.rates.values())}
        more |= pd.DataFrame(self.table.covariates.values()).to_dict("list")
        return frame.assign(**{name: cells for name, cells in more.items() if cells})

    def _find_channels(self, found: dict[str, list[str]]) -> None:
        names, given = self.table.names, self.table.channel
        if "channel" in found:
            self.channels = dict(zip(names, found["channel"], strict=True))
        elif not self.options.is_separate:
            facts = self.index[: 1 if self.options.groups == "file" else 2]
            owners = zip(*(fact.values or [None] * len(names) for fact in facts), strict=True)
            self.channels = channel_of_each(names, list(owners))
        self.wholes = {name: recording_of(name, part) for name, part in self.channels.items()}
        if given and not self.options.is_separate:
            if not (self.wholes and given.is_complete):
                raise ValueError(
                    "The table's column 'channel' needs a name for each file, and paths that show "
                    "which files belong together. Pass a pattern such as '*_{channel}' too."
                )
            self.channels = dict(zip(names, given.values, strict=True))
        if self.wholes:
            self._resolve()

    def _resolve(self) -> Resolver:
        resolver = Resolver(self.table, self.options, self.rows, self.wholes)
        self.index, self.is_annotated = resolver.index, resolver.is_annotated
        return resolver

    def _take(self, table: Any) -> tuple[str, Any]:
        """The title and the source of a table, which is then no longer among the files."""
        if table is None or isinstance(table, bool):
            return "", None
        if not isinstance(table, str | PathLike):
            return "the table", as_source(table)
        inside = [p for name, p in self.files.items() if str(name).lower() == str(table).lower()]
        source = inside[0] if inside else Path(table).expanduser()
        same = [n for n, p in self.files.items() if n.name == source.name and p.samefile(source)]
        self.files = {name: path for name, path in self.files.items() if name not in same}
        return str(table), source

    def _recordings(self) -> tuple[list[Name], list[Name]]:
        """Tell the recordings from the files that describe them."""
        options = self.options
        files = listing.without_bids_extras(self.files, options.files)
        if _is_glob(options.annotations):
            notes = list(listing.matching(self.files, options.annotations))
        else:
            notes = annotation_files(files, options)
        tables = [
            name for name in files if listing.TABLE_NAME.fullmatch(str(name)) and name not in notes
        ]
        taken = {*notes, *tables}
        files = {name: path for name, path in files.items() if name not in taken}
        names, prose = listing.select_recordings(files, options.files)
        leave_out(self.report, "the files", tables + prose)
        if not names:
            wanted = (
                f"match {options.files!r}" if options.files else f"end in {', '.join(SUFFIXES)}"
            )
            raise ValueError(f"None of the {len(self.files)} file(s) in {self.root} {wanted}.")
        return names, notes

    def _read_options(self) -> ReadOptions:
        """A column that no table has is looked for in the recordings and their events."""
        options, table = self.options, self.table
        given: dict[str, Any] = {"needs_columns": self.is_alone and not options.epoch}
        for key, listed in ("target", table.label), ("groups", table.group):
            name = getattr(options, key)
            if isinstance(name, str) and name != "file" and (table.is_scan or not listed):
                given[key] = name
        if isinstance(options.during, Mapping):
            given["target"] = min(options.during)
        if not (options.is_separate or self.channels):
            given["channels"] = options.channels
        return replace(self.reading, wants_annotations=options.epoch is not None, **given)

    def _options_of(self, name: Name) -> ReadOptions:
        if self.reading.dt or np.isnan(rate := self.table.rates.get(name, np.nan)):
            return self.reading
        return replace(self.reading, dt=1 / float(rate), is_listed=True)

    def _rows_of(self, name: Name) -> list[Row]:
        with naming(self.place if self.is_alone else f"{name} in {self.root}"):
            readings = read_all(self.files[name], self._options_of(name))
            if not (readings[0].recording.channel_names or readings[0].recording.missing_channels):
                raise ValueError("it has no signal. Choose the recordings with files=.")
        rows = [self.annotator.annotate(Row(name, one, one.recording)) for one in readings]
        for row in rows if self.table.covariates else []:
            row.recording = replace(row.recording, covariates=self.table.covariates[name])
        return rows

    def _settle(self, rows: list[Row], is_lazy: bool) -> None:
        """Read the samples of these rows, or forget them. Those of a zip cannot be read later."""
        for row in rows:
            path, options = self.files[row.file], self._options_of(row.file)
            if is_lazy and isinstance(path, Path) and not path.is_relative_to(self.scratch):
                row.recording = on_disk(row.recording, path, row.reading.part, options)
            else:
                with naming(row.file):
                    row.recording = in_memory(row.recording, options)
            row.reading = row.reading._replace(recording=row.recording)


def _is_glob(value: Any) -> bool:
    return isinstance(value, str) and "*" in value
