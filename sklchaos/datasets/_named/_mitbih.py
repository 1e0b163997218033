"""Labelled heartbeats of the MIT-BIH Arrhythmia Database."""

import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from sklchaos._core.checks import check_positive
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.optional import require
from sklchaos._core.series import Floats
from sklchaos._core.windows import cut_windows
from sklchaos.datasets._dataset import Dataset
from sklchaos.datasets._files import Classes, class_of, listed, read_recording
from sklchaos.measures._cycles import are_whole, beat_context

URL = "https://physionet.org/files/mitdb/1.0.0/"
CHECKSUMS = "SHA256SUMS.txt"
SUFFIXES = (".hea", ".dat", ".atr")
# The database's 48 records come from 47 people.
SAME_PATIENT = {"202": "201"}

# The classes that the AAMI standard recommends, and the symbols of each.
AAMI = {"N": list("NLRej"), "S": list("AaJS"), "V": list("VE"), "F": ["F"], "Q": list("/fQ")}
BEATS = [symbol for symbols in AAMI.values() for symbol in symbols] + list("Brn?")
# The split of de Chazal, O'Dwyer and Reilly (2004), which leaves out the four paced records.
TRAIN = "101 106 108 109 112 114 115 116 118 119 122 124 201 203 205 207 208 209 215 220 223 230"
TEST = "100 103 105 111 113 117 121 123 200 202 210 212 213 214 219 221 222 228 231 232 233 234"
# Seconds to wait before each further try of a download.
RETRY_WAITS = (1, 4)

DESCR = """\
Heartbeats of the MIT-BIH Arrhythmia Database, lead {lead} in millivolts, not filtered. Each row
runs from {before} s before to {after} s after an annotated beat. The group is the patient.
Cardiologists labelled the beats: N is a normal beat, V a premature ventricular one, L and R left
and right bundle branch block, and / a paced beat. The AAMI classes gather such symbols into normal
(N), supraventricular (S), ventricular (V), fusion (F) and paced or unknown (Q) beats. Their
standard split has one patient on both sides, in records 201 and 202.

Cite Moody and Mark, IEEE Eng. Med. Biol. 20(3), 45 (2001), and Goldberger et al., Circulation
101(23), e215 (2000). Open Data Commons Attribution License 1.0."""


def load_mitbih(
    *,
    path: str | PathLike[str] | None = None,
    records: str | int | Iterable[str | int] | None = None,
    classes: Classes = ("N", "V", "L", "R", "/"),
    lead: str = "MLII",
    before: float = 0.25,
    after: float = 0.45,
    cache: str | PathLike[str] | None = None,
    url: str = URL,
    verbose: bool | None = None,
) -> Dataset:
    """Cut the records into labelled beats, with the patient as group.

    Each beat of ``data.recordings`` carries covariates: its intervals relative to the local
    rhythm, and its distance from that record's usual beat. No label goes into them.

    Parameters
    ----------
    path : str or path, optional
        A folder with the records. By default they are downloaded, once.
    records : str, int or list of them, optional
        By default all that have the lead.
    classes : "aami", list or mapping, default=("N", "V", "L", "R", "/")
        The annotation symbols to keep, in the order of ``target_names``. ``"aami"`` gathers them
        into N, S, V, F and Q, and so does a mapping ``{class: [symbols]}`` or ``{symbol: class}``
        into your own classes. Both set ``split`` to the standard one [deChazal2004]_.
    lead : str, default="MLII"
        The channel.
    before, after : float, default=0.25 and 0.45
        Seconds kept on each side of a beat. Beats too near an end of the record are left out.
    cache : str or path, optional
        Where downloads are kept. By default the user's cache folder.
    url : str
        Where to download from: PhysioNet, or a mirror of it.
    verbose : bool, optional
        Show a progress bar. By default it appears if loading takes over a second.

    Returns
    -------
    Dataset
        ``origins`` has the record and the time of each beat.

    Examples
    --------
    >>> from sklchaos.datasets import load_mitbih
    >>> data = load_mitbih(classes="aami")  # doctest: +SKIP
    >>> train, test = data.split  # doctest: +SKIP
    """
    before, after = check_positive("before", before), check_positive("after", after)
    classes = AAMI if isinstance(classes, str) and classes.lower() == "aami" else classes
    class_names = _class_names(classes)
    source = _Download(url, cache) if path is None else _Folder(path)
    names = source.records if records is None else list(dict.fromkeys(map(str, listed(records))))
    if unknown := [name for name in names if name not in source.records]:
        raise ValueError(f"There is no record {unknown[0]}. The records are {source.records}.")
    blocks, tables, contexts, dt = [], [], [], None
    for name in tqdm(names, "MIT-BIH", unit="record", disable=verbose is False, delay=not verbose):
        header = source.fetch(name)
        record = read_recording(header)
        if lead not in record.channel_names and records is None:
            continue
        if lead not in record.channel_names:
            raise ValueError(f"{header} has the leads {record.channel_names}, not {lead!r}.")
        if record.annotations is None:
            raise ValueError(f"{header} has no .atr file of annotations beside it.")
        if dt not in (None, record.dt):
            raise ValueError(f"{header} has another rate than the rest. Choose with records=.")
        block, table, context = _beats(record, lead, list(class_names), before, after)
        blocks.append(block)
        tables.append(table.assign(file=name))
        contexts.append(context)
        dt = record.dt
    if not sum(map(len, blocks)):
        raise ValueError(f"No record has beats {list(class_names)} in the lead {lead!r}.")
    beats = pd.concat(tables, ignore_index=True)
    labels = beats["label"].map(class_names)
    # Classes that these records lack get no number: XGBoost needs them consecutive.
    target_names = [name for name in dict.fromkeys(class_names.values()) if (labels == name).any()]
    train, test = (np.flatnonzero(beats["file"].isin(part.split())) for part in (TRAIN, TEST))
    has_split = isinstance(classes, Mapping) and len(train) > 0 and len(test) > 0
    return Dataset(
        np.concatenate(blocks),
        pd.Index(target_names).get_indexer(labels),
        beats["file"].replace(SAME_PATIENT).to_numpy(str),
        target_names,
        dt,
        DESCR.format(lead=lead, before=before, after=after),
        split=(train, test) if has_split else None,
        channel_names=[lead],
        units=["mV"],
        covariates=pd.concat(contexts, ignore_index=True),
        origins=beats[["file", "onset"]],
    )


def _class_names(classes: Classes) -> dict[str, str]:
    """The class of each symbol that is kept."""
    named = class_of(list(classes) if isinstance(classes, str) else classes)
    if None in named.values():
        named |= {symbol: symbol for symbol in BEATS if symbol not in named}
    if not isinstance(classes, Mapping) and {"N", "S"} <= set(named) <= set(AAMI):
        mapping = {name: AAMI[name] for name in named}
        raise ValueError(
            f"classes={list(named)} may mean annotation symbols, of which S is a rare one, or the "
            f"AAMI classes. Pass classes='aami' for all five classes, classes={mapping} for these, "
            f"or classes={named} for the symbols."
        )
    if unknown := [symbol for symbol in named if len(symbol) != 1]:
        raise ValueError(f"{unknown[0]!r} is no annotation symbol. Those of beats are {BEATS}.")
    return {symbol: name for symbol, name in named.items() if name is not None}


def _beats(
    record: Recording, lead: str, symbols: list[str], before: float, after: float
) -> tuple[Floats, pd.DataFrame, pd.DataFrame]:
    """The samples, the annotations and the covariates of a record's beats with these symbols."""
    assert record.annotations is not None and record.dt is not None
    signal, dt, marks = (
        record.signal[record.channel_names.index(lead)],
        record.dt,
        record.annotations,
    )
    # The rhythm is that of all beats, whichever classes are kept.
    peaks = np.unique(marks["sample"][marks["label"].isin(BEATS)])
    context = beat_context(signal, peaks, dt).set_axis(peaks)
    length = round(before / dt) + round(after / dt)
    starts = marks["sample"].to_numpy() - round(before / dt)
    is_kept = marks["label"].isin(symbols).to_numpy() & are_whole(
        signal[None], starts, starts + length
    )
    kept = marks[is_kept]
    return (
        cut_windows(signal[None], starts[is_kept], length)[:][:, 0],
        kept,
        context.reindex(kept["sample"]),
    )


class _Folder:
    """Records that the user already has."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.records = sorted(header.stem for header in self.path.glob("*.hea"))
        if not self.records:
            raise FileNotFoundError(f"{self.path} has no WFDB records, such as 100.hea.")

    def fetch(self, record: str) -> Path:
        return self.path / f"{record}.hea"


class _Download:
    """Records from PhysioNet. pooch keeps a file only once it is whole and its checksum fits."""

    def __init__(self, url: str, cache: str | PathLike[str] | None) -> None:
        self.pooch, self.url = require("pooch", "io"), url.rstrip("/")
        self.path = Path(cache or self.pooch.os_cache("sklchaos")).expanduser() / "mitdb"
        listing = self._retrieve(CHECKSUMS, None)
        entries = re.findall(r"(?m)^(\w{64}) +(\d+\.\w+)$", listing.read_text(errors="replace"))
        self.checksums = {name: checksum for checksum, name in entries}
        self.records = sorted(name[:-4] for name in self.checksums if name.endswith(".hea"))
        if not self.records:
            listing.unlink()  # such as a login page, which must not stay in the cache
            raise OSError(f"{self.url}/{CHECKSUMS} is not the database's list of files.")

    def fetch(self, record: str) -> Path:
        for suffix in SUFFIXES:
            self._retrieve(record + suffix, self.checksums[record + suffix])
        return self.path / f"{record}.hea"

    def _retrieve(self, name: str, checksum: str | None) -> Path:
        logger = self.pooch.get_logger()
        level = logger.level
        logger.setLevel("WARNING")  # pooch would print a line for each of 145 files
        fetch = partial(self.pooch.retrieve, f"{self.url}/{name}", checksum, name, self.path)
        try:
            for wait in RETRY_WAITS:
                with suppress(OSError, ValueError):  # a busy server, or a wrong checksum
                    return Path(fetch())
                time.sleep(wait)
            return Path(fetch())
        except (OSError, ValueError) as error:
            raise OSError(
                f"Could not download {self.url}/{name}: {error} Try again, which keeps the files "
                "that are complete, or pass path= with a folder that has the records."
            ) from error
        finally:
            logger.setLevel(level)
