"""Pairing each recording with the file that holds its annotations."""

import warnings
from collections import defaultdict

from sklchaos.datasets._files import _headers as headers
from sklchaos.datasets._files._folders._facts import Name, Options
from sklchaos.datasets._files._folders._listing import Files
from sklchaos.datasets._files._formats import SUFFIXES, format_of, without_format
from sklchaos.datasets._files._reading import first_few

ANNOTATIONS = headers.word_set("hypnogram hypnograms hypno events annotations")
# A recording can be called so too, so these count only where epochs are asked for.
MAYBE_ANNOTATIONS = ANNOTATIONS | headers.word_set(
    "hyp event annotation annot label labels stage stages staging scoring markers"
)
SIGNALS = headers.word_set(
    "psg eeg ecg emg signal signals data raw recording recordings sleep edf ieeg meg"
)
TEXT = (".csv", ".tsv", ".txt", ".xlsx")
BINARY = (".edf", ".bdf", ".hea", ".wav", ".fif", ".vhdr", ".set")
HYPNOGRAMS = (".hyp", ".hypno", ".eannot")


def annotation_files(files: Files, options: Options) -> list[Name]:
    """The files whose name, suffix or folder suggests that they annotate a recording."""
    if options.epoch is None:
        named = [name for name in files if any(word in name.name.lower() for word in ANNOTATIONS)]
        notes = [name for name in named if not ANNOTATIONS.isdisjoint(_words(name))]
    else:
        binary = {without_format(name) for name in files if format_of(name) in BINARY}
        notes = [
            name
            for name in files
            if name.suffix.lower() in HYPNOGRAMS
            or (format_of(name) in TEXT and without_format(name) in binary)
            or (
                format_of(name) in (*TEXT, ".edf", ".parquet")
                and not MAYBE_ANNOTATIONS.isdisjoint(
                    [*_words(name), *map(str.lower, name.parts[:-1])]
                )
            )
        ]
    signals = [name for name in files.keys() - notes if format_of(name) in SUFFIXES]
    if options.epoch is not None and signals:
        return notes
    # A file that annotates nothing may be a recording after all.
    notes = list(pair_up(signals, notes, is_keen=False).values())
    warn_of(notes if options.files is None else [], "hold annotations, which epoch= reads,")
    return notes


def warn_of(names: list[Name], reason: str) -> None:
    """Name the files that are left out."""
    if names:
        warnings.warn(
            f"{len(names)} file(s) {reason} and are left out: {first_few(names, 3)}.", stacklevel=5
        )


def pair_up(recordings: list[Name], annotations: list[Name], is_keen: bool) -> dict[Name, Name]:
    """The annotation file of each recording that has one.

    Their paths must agree but for words such as "PSG" and "Hypnogram". With ``is_keen``, the same
    name in another folder will do.
    """
    pairs: dict[Name, Name] = {}
    rules = (_same_path, _same_name, _but_scorer) if is_keen else (_same_path, _but_scorer)
    for key_of in rules if annotations else ():
        taken = set(pairs.values())
        sides: dict[object, tuple[list[Name], list[Name]]] = defaultdict(lambda: ([], []))
        for name in recordings:
            sides[key_of(name, False)][0].append(name)
        for name in annotations:
            sides[key_of(name, True)][1].append(name)
        for key, (signals, notes) in sides.items():
            if key is None or len(signals) != 1 or signals[0] in pairs:
                continue
            if len(notes) > 1 and key_of is _same_path and is_keen:
                raise ValueError(
                    f"{notes[0]} and {notes[1]} may both annotate {signals[0]}. Choose with a glob "
                    "such as annotations='*_events.csv', and the recordings with files=."
                )
            if len(notes) == 1 and notes[0] not in taken:
                pairs[signals[0]] = notes[0]
    return pairs


def is_generic(name: Name) -> bool:
    """Whether the name, like ``events.csv``, ties the file to no one recording."""
    return _same_name(name, True) in ("", "all")


def _words(name: Name) -> tuple[str, ...]:
    return headers.words(without_format(name).name)


def _same_name(name: Name, is_annotation: bool) -> str:
    plain = SIGNALS | MAYBE_ANNOTATIONS
    return " ".join(word for word in _words(name) if word not in plain)


def _same_path(name: Name, is_annotation: bool) -> tuple[str, ...]:
    folders = [part for part in name.parts[:-1] if part.lower() not in SIGNALS | MAYBE_ANNOTATIONS]
    return (*folders, _same_name(name, is_annotation))


def _but_scorer(name: Name, is_annotation: bool) -> tuple[str, ...] | None:
    """Sleep laboratories end the name in a scorer's letter: SC4001E0-PSG and SC4001EC-Hypnogram."""
    *folders, stem = _same_path(name, is_annotation)
    fits = len(stem) > 3 and (stem[-1].isalpha() if is_annotation else stem.endswith(" 0"))
    return (*folders, stem[:-1].strip()) if fits else None
