"""The databases of PhysioNet."""

from pathlib import Path

import numpy as np
import wfdb
from scipy.signal import resample_poly

from sklchaos import read_recording
from sklchaos.datasets._named._mitbih import BEATS

from .recipe import Files, find, made_from

RHYTHMS = ["N", "AFIB", "AFL", "J"]


def databases(*names: str) -> dict[str, str]:
    return {f"{name}.zip": f"https://physionet.org/content/{name}/get-zip/1.0.0/" for name in names}


@made_from(databases("mitdb"))
def mitdb(raw: Path) -> Files:
    """The records that have lead MLII."""
    for header in find(raw, "[12][0-9][0-9].hea"):
        if "MLII" in wfdb.rdheader(str(header.with_suffix(""))).sig_name:
            for suffix in ".hea", ".dat", ".atr":
                yield header.stem + suffix, header.with_suffix(suffix)


@made_from(databases("gaitndd"))
def gaitndd(raw: Path) -> Files:
    """The tables were measured on a copy that lacks one walk."""
    return ((path.name, path) for path in find(raw, "*.ts") if path.stem != "hunt5")


@made_from(databases("eegmat"))
def eeg_arithmetic(raw: Path) -> Files:
    """The first minute of the 19 scalp channels, from 500 to 125 Hz, in units of 0.1 µV."""
    paths = find(raw, "Subject*_[12].edf")
    minutes = [read_recording(path).signal[:19, :30_000] for path in paths]
    arrays = {
        "X": np.rint(10 * resample_poly(minutes, 1, 4, axis=-1)).astype(np.int16),
        "y": ["rest" if path.stem.endswith("1") else "arithmetic" for path in paths],
        "subject": [path.stem[:-2] for path in paths],
        "channels": read_recording(paths[0]).channel_names[:19],
    }
    yield "all.npz", arrays | {"fs": 125, "microvolts_per_unit": 0.1}
    yield "subject-info.csv", find(raw, "subject-info.csv")[0]


def beat_samples(path: Path) -> np.ndarray:
    marks = wfdb.read_annotations(path)
    return marks.sample[np.isin(marks.symbol, BEATS)]


def joined(paths: list[Path], intervals: list[np.ndarray], rate: float) -> dict[str, np.ndarray]:
    """Record ``i`` is ``rr[offsets[i]:offsets[i + 1]] / fs`` in seconds."""
    return {
        "rr": np.concatenate(intervals, dtype=np.int32),
        "offsets": np.cumsum([0, *map(len, intervals)]),
        "record": [path.stem for path in paths],
        "fs": rate,
    }


def rhythm_at(samples: np.ndarray, path: Path) -> np.ndarray:
    """An annotation such as ``(AFIB`` marks the start of a rhythm."""
    marks = wfdb.read_annotations(path)
    codes = np.array([RHYTHMS.index(note.strip("(\0")) for note in marks.aux_note], np.int8)
    return codes[np.searchsorted(marks.sample[1:], samples, side="right")]


@made_from(databases("afdb", "nsr2db", "chf2db"))
def rr_intervals(raw: Path) -> Files:
    paths = find(raw / "afdb", "*.qrs")
    beats = list(map(beat_samples, paths))
    rhythm = [rhythm_at(b[1:], p.with_suffix(".atr")) for b, p in zip(beats, paths, strict=True)]
    arrays = joined(paths, list(map(np.diff, beats)), 250.0)
    yield "afdb.npz", arrays | {"rhythm": np.concatenate(rhythm), "rhythm_names": RHYTHMS}

    paths = find(raw / "nsr2db", "nsr*.ecg") + find(raw / "chf2db", "chf*.ecg")
    # As in the copy that the tables were measured on, the first interval starts with the record.
    arrays = joined(paths, [np.diff(beat_samples(path), prepend=0) for path in paths], 128.0)
    yield "nsr_vs_chf.npz", arrays | {"y": [path.stem[:3] for path in paths]}
