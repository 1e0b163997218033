"""Formats whose header describes the channels, so that the samples can stay on disk.

These are EDF and BDF through edfio, WFDB through wfdb, and FIF, BrainVision and EEGLAB through MNE.
"""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.sources import MNE_UNITS
from sklchaos._core.optional import require
from sklchaos._core.series import Floats
from sklchaos.datasets._files._formats._content import Refusal, format_of, parsing, unpacked
from sklchaos.datasets._files._headers import is_trigger_name
from sklchaos.datasets._files._options import DAY, ReadOptions
from sklchaos.datasets._files._reading import Reading, channel_positions, distinct, event_table
from sklchaos.datasets._files._signals import FileSignal, mixed, resampled

# An onset, a duration and the texts of an EDF+ annotation.
TIME_STAMP = re.compile(r"([-+][\d.]+)(?:\x15([\d.]+))?\x14([^\0]*)")
# What an EDF header has in place of a date that is withheld.
NO_DATE = b"01.01.85"
# So many bytes of records are read at once, and stay in the processor's cache while decoded.
BLOCK_BYTES = 2**20


class Channel(NamedTuple):
    name: str
    unit: str | None
    rate: float
    length: int
    is_trigger: bool = False
    is_bad: bool = False


def _reading(
    channels: list[Channel],
    signal_of: Callable[[list[int]], Any],
    options: ReadOptions,
    timing: str,
    **described: Any,
) -> Reading:
    """Choose the channels, and stack them. ``signal_of`` takes the places of some of one rate."""
    names = distinct([channel.name for channel in channels])
    rows = channel_positions(names, options.channels)
    if options.channels is None:
        rows = [i for i in rows if not (channels[i].is_trigger or is_trigger_name(names[i]))]
    triggers = [name for i, name in enumerate(names) if i not in rows and options.channels is None]
    bad = [names[i] for i in rows if channels[i].is_bad]
    rows = [i for i in rows if not channels[i].is_bad]
    if not all(0 < channels[i].rate < np.inf and channels[i].length for i in rows):
        raise ValueError("it has no samples, or no rate.")
    by_rate = defaultdict(list)
    for row in rows:
        by_rate[channels[row].rate].append(row)
    signal, dt = np.empty((0, 0)), None
    if len(by_rate) > 1 and options.resample_to is None:
        choices = (f"channels={[names[i] for i in s]} for {r:g} Hz" for r, s in by_rate.items())
        raise ValueError(
            f"its channels have different sampling rates. Choose one rate ({'; '.join(choices)}), "
            f"or bring them all to one with resample_to={1 / max(by_rate):g}."
        )
    if by_rate:
        dt = (len(by_rate) > 1 and options.resample_to) or 1 / channels[rows[0]].rate
        parts = [resampled(signal_of(same), 1 / rate, dt) for rate, same in by_rate.items()]
        order = [row for same in by_rate.values() for row in same]
        signal = mixed(parts, [order.index(row) for row in rows])
    described |= {"units": [channels[row].unit for row in rows], "missing_channels": bad}
    recording = Recording(signal, dt, [names[row] for row in rows], **described)
    return Reading(recording, names, timing, left_out=triggers)


class _Edf:
    """An EDF or BDF file, read a few records at a time. edfio can do that only for EDF."""

    def __init__(self, source: Path | io.BytesIO, width: int) -> None:
        self.source = source if isinstance(source, Path) else source.getvalue()
        self.width = width  # of a sample, in bytes
        with self._open() as file:
            self.header = file.read(256)
            count = int(self.header[252:256])
            self.header += file.read(256 * count)
            size = file.seek(0, io.SEEK_END) - len(self.header)
        sizes = width * np.frombuffer(self.header, "S8", count, 256 + 216 * count).astype(int)
        labels = np.frombuffer(self.header, "S16", count, 256)
        self.is_text = np.array([label[3:].startswith(b" Annotations") for label in labels])
        # Where each signal begins in a record, and where the record ends.
        self.edges = [0, *sizes.cumsum().tolist()]
        self.count = size // self.edges[-1]
        # A recorder that is still writing states -1.
        if (stated := int(self.header[236:244])) not in (-1, self.count):
            raise ValueError(f"its header states {stated} records, and it holds {self.count}")

    def _open(self) -> Any:
        source = self.source
        return source.open("rb", 0) if isinstance(source, Path) else io.BytesIO(source)

    def described(self) -> Any:
        """The file without its records, as edfio reads it."""
        read = getattr(require("edfio", "io"), "read_bdf" if self.width == 3 else "read_edf")
        # The header should be ASCII, but many devices write a micro sign in Latin-1.
        return read(self.header[:236] + b"0       " + self.header[244:], header_encoding="latin-1")

    def read(self, rows: list[int], scales: list[Any], start: int, stop: int) -> Floats:
        """Signals of one rate, each with its gain and its offset."""
        places, size = np.flatnonzero(~self.is_text)[rows], self.edges[-1]
        each = (self.edges[places[0] + 1] - self.edges[places[0]]) // self.width
        first, last, step = start // each, -(-stop // each), BLOCK_BYTES // size + 1
        values = np.empty((len(rows), last - first, each))
        with self._open() as file:
            file.seek(len(self.header) + first * size)
            for record in range(0, last - first, step):
                count = min(step, last - first - record)
                # A 24-bit sample is read with the byte before it, which a shift then drops.
                pad, kind = (b"\0", "<i4") if self.width == 3 else (b"", "<i2")
                block, strides = pad + file.read(count * size), (size, self.width)
                for out, place, (gain, offset) in zip(values, places, scales, strict=True):
                    digital = np.ndarray((count, each), kind, block, self.edges[place], strides)
                    part = out[record : record + count]
                    np.add(digital >> 8 if pad else digital, offset, out=part)
                    part *= gain
        return values.reshape(len(rows), -1)[:, start - first * each : stop - first * each]

    def stamps(self) -> list[tuple[str, str, str]]:
        """The annotations and the start of each record, without reading the samples between."""
        edges, parts = self.edges, []
        with self._open() as file:
            for signal in np.flatnonzero(self.is_text).tolist():
                for record in range(self.count):
                    file.seek(len(self.header) + record * edges[-1] + edges[signal])
                    parts.append(file.read(edges[signal + 1] - edges[signal]).rstrip(b"\0"))
        try:
            return TIME_STAMP.findall(b"\0".join(parts).decode())
        except UnicodeDecodeError:  # EDF+ demands UTF-8, and older devices write Latin-1
            return TIME_STAMP.findall(b"\0".join(parts).decode("latin-1"))


def read_edf(path: Path, options: ReadOptions) -> Reading:
    """Read an EDF, EDF+ or BDF file. A file of annotations alone has no channels."""
    source = unpacked(path.absolute(), options.max_bytes, is_lazy=True)
    with parsing("EDF"):
        file = _Edf(source, 3 if format_of(path) == ".bdf" else 2)
        edf, stamps = file.described(), file.stamps()
        channels = []
        for s in edf.signals:
            length = s.samples_per_data_record * file.count
            channels.append(Channel(s.label, s.physical_dimension, s.sampling_frequency, length))
        starts = [float(onset) for onset, _, texts in stamps if texts.startswith("\x14")] or [0.0]
        events = sorted(
            (float(onset) - starts[0], float(duration or 0), text)
            for onset, duration, texts in stamps
            for text in filter(None, texts.split("\x14"))
        )
        # Plain EDF has free text in the place of the patient's code.
        code = edf.local_patient_identification.partition(" ")[0] * (edf.reserved[3:4] == "+")
    if channels and not np.allclose(np.diff(starts), edf.data_record_duration, rtol=1e-3):
        raise ValueError("it is EDF+D, with pauses between its records. Export each run to a file.")

    def signal_of(rows: list[int]) -> Any:
        shape = (len(rows), channels[rows[0]].length)
        fetch = partial(file.read, rows, [_scale(edf.signals[row]) for row in rows])
        signal = FileSignal([path], shape, fetch, may_have_gaps=False)
        return signal if isinstance(file.source, Path) else np.asarray(signal)

    notes = event_table(*zip(*events, strict=True)) if events else None
    reading = _reading(channels, signal_of, options, "the EDF header", annotations=notes)
    reading = reading._replace(patient_code=None if code in ("X", "") else code)
    with suppress(ValueError):  # anonymisers put anything here
        moment = datetime.strptime(file.header[168:184].decode(), "%d.%m.%y%H.%M.%S")
        start = moment.replace(tzinfo=UTC).timestamp() + starts[0]
        is_dated = file.header[168:176] != NO_DATE
        reading = reading._replace(start=start * is_dated, time_of_day=start % DAY)
    return reading


def _scale(signal: Any) -> tuple[float, float]:
    """The gain and the offset of an EDF signal."""
    with parsing("EDF"):
        (low, high), (least, most) = signal.physical_range, signal.digital_range
    if low == high or least == most:
        raise ValueError(
            f"its channel {signal.label!r} has no scale. Choose others with channels=."
        )
    gain = (high - low) / (most - least)
    return gain, high / gain - most


def wfdb_header(path: Path, annotator: str) -> Path | None:
    """The header of the WFDB record that the path names, if it names one."""
    if path.suffix not in ("", ".hea", ".dat", ".mat", f".{annotator}"):
        return None
    header = path.with_suffix(".hea")
    return header if header.exists() else None


def wfdb_parts(header: Path) -> list[str]:
    """The files of samples that a WFDB header names, or the segments of a record that has them."""
    with header.open(encoding="latin-1") as file:
        return re.findall(r"(?m)^[ \t]*([^#\s]\S*)", file.read(2**22))[1:]


def read_wfdb(header: Path, options: ReadOptions) -> Reading:
    """Read the WFDB record with this ``.hea`` file, and its annotations if it has any."""
    wfdb, name, events = require("wfdb", "io"), str(header.resolve().with_suffix("")), None
    with parsing("a WFDB record"):
        frames = wfdb.read_header(name).n_frames
        head = wfdb.read_record(name, layout="expanded", stop=1 if frames else None)
        rate, counts = head.metadata.fs, head.signals.samples_per_frame
        frames = frames or head.signals.n_frames
        stated = [channel.logical for channel in head.metadata.channels]
        channels = [
            Channel(one.name or f"ch{i}", one.units, rate * counts[i], frames * counts[i])
            for i, one in enumerate(stated)
        ]
        if header.with_suffix(f".{options.annotator}").exists():
            marks = wfdb.read_annotations(name, annotator=options.annotator)
            onsets = marks.sample / (marks.fs or rate)
            notes = [note.rstrip("\0") for note in marks.aux_note]
            events = event_table(onsets, np.zeros(len(onsets)), marks.symbol, notes)
    named = [header.parent / f"{part}{end}" for part in wfdb_parts(header) for end in ("", ".dat")]
    files = [header, *filter(Path.is_file, named)]

    def signal_of(rows: list[int]) -> Any:
        fetch = partial(_wfdb_samples, name, rows, counts[rows[0]])
        return FileSignal(files, (len(rows), channels[rows[0]].length), fetch)

    return _reading(channels, signal_of, options, "the WFDB header", annotations=events)


def _wfdb_samples(name: str, rows: Sequence[int], each: int, start: int, stop: int) -> Floats:
    frames = {"start": start // each, "stop": -(-stop // each)}
    with parsing("a WFDB record"):
        # The other layout averages a faster channel down to the frame rate.
        record = require("wfdb", "io").read_record(name, layout="expanded", channels=rows, **frames)
    return np.stack(record.signals.values)[:, start % each :][:, : stop - start]


def read_with_mne(path: Path, options: ReadOptions) -> Reading:
    """Read a FIF, BrainVision or EEGLAB file, with its annotations and bad channels."""
    mne = require("mne", "mne")
    with parsing("a recording that MNE reads"):
        try:
            raw = mne.io.read_raw(path.absolute(), verbose="error")
        except (ValueError, TypeError, FileNotFoundError, NotImplementedError) as error:
            raise Refusal(
                f"MNE reads no continuous recording from it ({error}). If it holds epochs, give "
                "mne.read_epochs(path) or mne.read_epochs_eeglab(path) to an estimator."
            ) from error
    marks, rate, length = raw.annotations, raw.info["sfreq"], int(raw.n_times)
    channels, events = [], None
    for name, about, kind in zip(
        raw.ch_names, raw.info["chs"], raw.get_channel_types(), strict=True
    ):
        unit, is_bad = MNE_UNITS.get(int(about["unit"])), name in raw.info["bads"]
        channels.append(Channel(name, unit, rate, length, kind == "stim", is_bad))
    if len(marks):
        events = event_table(
            marks.onset - raw.first_time, marks.duration, list(map(str, marks.description))
        )
        # BrainVision files a text under a type. EEGLAB gives a cut the duration that was taken out.
        events["label"] = events["label"].str.removeprefix("Comment/")
        is_cut = events["label"].isin(["boundary", "New Segment/"])
        events.loc[is_cut, ["duration", "label"]] = [0.0, "BAD boundary"]

    def signal_of(rows: list[int]) -> Any:
        if raw.preload:
            return raw.get_data(rows)
        files, fetch = (
            [path, *map(Path, raw.filenames)],
            partial(raw.get_data, rows, verbose="error"),
        )
        return FileSignal(
            files, (len(rows), length), fetch, raw.orig_format not in ("short", "int")
        )

    return _reading(channels, signal_of, options, "the file's header", annotations=events)
