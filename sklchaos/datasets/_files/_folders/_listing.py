"""Finding the recordings in a folder or a zip."""

import re
import warnings
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from unicodedata import normalize

from sklchaos.datasets._files import _bids as bids
from sklchaos.datasets._files._folders._facts import Name
from sklchaos.datasets._files._formats import (
    SUFFIXES,
    check_zip,
    format_of,
    parsing,
    wfdb_parts,
    without_format,
)
from sklchaos.datasets._files._reading import first_few, listed, naming

# Hidden files, the litter of macOS, Windows and Excel, and the notes that come with a data set.
IGNORED = re.compile(
    r"(?i)\.|__MACOSX|__pycache__|~\$|thumbs\.db|desktop\.ini|readme|licen[cs]e|sha256sums"
)
# Pictures, papers and programs are no recordings, so nothing is lost with them.
DOCUMENT = re.compile(r"\.(png|jpe?g|gif|svg|eps|pdf|md|rst|docx?|pptx?|html?|py|ipynb|m|r|sh|fig)")

TABLE_NAME = re.compile(
    r"(?i)(labels?|targets|metadata|manifest|participants|subjects)\.(csv|tsv|txt|xlsx|parquet)"
)
NOTES = re.compile(r"(?i).*(notes?|log|protocol|changes|info|description)\.(txt|csv)")
# MNE reads the later parts of a long FIF recording with the first.
LATER_PART = re.compile(r".*_split-0*(?:[2-9]|[1-9]\d+)_.*\.fif|(.+)-\d+\.fif")
SAMPLES = (".eeg", ".vmrk", ".fdt", ".dat")
WORDS = re.compile(rb"^\D*$|[a-z]{2} +[a-z\d]|\d +[a-z]{3}")

Files = dict[Name, Path]


def list_files(root: Path, scratch: Path, max_bytes: int) -> Files:
    """All files below ``root``, in natural order. A zip counts as a folder named after it."""
    if root.is_dir():
        found = _walk(root, Name(), scratch, max_bytes)
    elif root.suffix.lower() == ".zip":
        found = _unzip(root, Name(), scratch, max_bytes)
    else:
        return {Name(root.name): root}
    files: Files = {}
    for name, path in found:
        if files.setdefault(name, path) != path:
            raise ValueError(f"{root} holds {name} both zipped and unpacked. Keep one of them.")
    return dict(sorted(files.items(), key=lambda item: natural_key(str(item[0]))))


def matching(files: Files, globs: str | Sequence[str]) -> Files:
    """The files that match any of the globs, in either case."""
    wanted = [str(glob).lower() for glob in listed(globs)]
    return {n: p for n, p in files.items() if any(map(Name(str(n).lower()).match, wanted))}


def without_bids_extras(files: Files, globs: Any) -> Files:
    """Of a BIDS study, the recordings. Their tables are read with them."""
    names = [name for name in files if bids.is_recording(name)]
    if not any(name.parent.name in bids.SIGNALS for name in names):
        # Outside BIDS's folders, a table of events may have any form, and is paired by its name.
        folders = {name.parent for name in names}
        extras = {name for name in files if name.parent in folders and bids.is_sidecar(name)}
        return {n: p for n, p in files.items() if n not in extras or n.stem.endswith("events")}
    asked = "".join(map(str, listed(globs)))
    return {
        name: path
        for name, path in files.items()
        if all(folder in asked for folder in name.parts[:-1] if folder in bids.COPIES)
        if (bids.is_recording(name) if globs is None else not bids.is_sidecar(name))
    }


def select_recordings(files: Files, globs: Any) -> tuple[list[Name], list[Name]]:
    """The files that match ``globs`` or have a known suffix, and apart from them the notes."""
    known = [name for name in files if format_of(name) in SUFFIXES]
    chosen = known if globs is None else list(matching(files, globs))
    parts = _parts_of_records(files)
    # Beside WFDB records lie lists and scripts of every name.
    folders = {name.parent for name in chosen if name.suffix == ".hea"}
    chosen = [
        n for n in chosen if n not in parts and (n.suffix == ".hea" or n.parent not in folders)
    ]
    prose = []
    if globs is None:
        _report_unread(sorted(files.keys() - {*known, *parts}), chosen)
        kinds = Counter((format_of(name), len(name.parts)) for name in chosen)
        odd = {n for n in chosen if 2 * kinds[format_of(n), len(n.parts)] < len(chosen)}
        named = (n for n in chosen if NOTES.fullmatch(n.name) or (n in odd and n.suffix == ".txt"))
        prose = [name for name in named if _is_prose(files[name])]
    seen: dict[Name, Name] = {}
    for name in (name for name in chosen if name not in prose):
        stem = without_format(name) if format_of(name) in SUFFIXES else name
        if seen.setdefault(stem, name) != name:
            raise ValueError(
                f"{seen[stem]} and {name} may be one recording in two formats. Choose one with "
                f"files='*{name.suffix}'."
            )
    return list(seen.values()), prose


def _parts_of_records(files: Files) -> set[Name]:
    """The files that are read with another: samples beside their header, and later segments."""
    stems = {name.with_suffix("") for name in files if name.suffix in (".hea", ".vhdr", ".set")}
    segments = {
        n.parent / part for n in files if n.suffix == ".hea" for part in wfdb_parts(files[n])
    }
    parts = {n for n in files if n.suffix in SAMPLES and n.with_suffix("") in stems}
    parts |= {name for name in files if name.with_suffix("") in segments or name in segments}
    for name in files:
        if match := LATER_PART.fullmatch(name.name):
            parts |= {name} if not match[1] or name.with_name(f"{match[1]}.fif") in files else set()
    return parts


def _is_prose(path: Path) -> bool:
    """Whether the last lines of a file are mostly other things than rows of numbers."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1000))
        lines = [line for line in file.read().replace(b"\0", b"").splitlines() if line.strip()]
    return 2 * sum(bool(WORDS.search(line.lower())) for line in lines) >= len(lines)


def _report_unread(others: list[Name], chosen: list[Name]) -> None:
    """Name the files that are not read, and stop if a whole folder would be lost with them."""
    others = [name for name in others if not DOCUMENT.fullmatch(name.suffix.lower())]
    if not others or not chosen:
        return
    stems = {without_format(name) for name in chosen}
    unread = [name for name in others if name.with_suffix("") not in stems]
    filled = {folder for name in chosen for folder in name.parents}
    if lost := [name for name in unread if name.parent not in filled]:
        raise ValueError(
            f"{lost[0].parent} has only files of an unknown format, such as {lost[0].name}. "
            "Convert them, or choose the recordings with files=[...], which reads any other "
            "suffix as text."
        )
    if unread:
        advice = "Choose the recordings with files=."
        warnings.warn(
            f"{len(unread)} file(s) are not read: {first_few(unread)}. {advice}", stacklevel=4
        )


class FileIndex:
    """Looks up what a table calls a file: its path or name, with or without the suffix."""

    def __init__(self, names: Iterable[Name]) -> None:
        self.exact: dict[str, list[Name]] = defaultdict(list)
        self.folded: dict[str, list[Name]] = defaultdict(list)
        for name in names:
            forms = {name, name.with_suffix(""), without_format(name)}
            for key in {"/".join(form.parts[i:]) for form in forms for i in range(len(form.parts))}:
                self.exact[key].append(name)
                self.folded[key.casefold()].append(name)

    def __getitem__(self, cell: str) -> list[Name]:
        parts = Name(cell.replace("\\", "/")).parts
        for start in range(len(parts)):
            key = "/".join(parts[start:])
            found = self.exact.get(key) or self.folded.get(key.casefold(), [])
            # A longer path, from another computer, must end in the whole path below the folder.
            if found := [n for n in found if not start or len(n.parts) == len(parts) - start]:
                return found
        return []


def natural_key(text: str) -> list[tuple[int, str]]:
    """Sort key that puts ``run2`` before ``run10``."""
    return [(int(digits or -1), rest) for digits, rest in re.findall(r"([0-9]*)([^0-9]*)", text)]


def _composed(name: str) -> str:
    """macOS stores é as e and an accent, which would be another label than the table's."""
    return normalize("NFC", name)


def _walk(
    folder: Path, prefix: Name, scratch: Path | None, max_bytes: int
) -> Iterator[tuple[Name, Path]]:
    """``scratch`` is where zips are unpacked, or None inside a zip."""
    for path in folder.iterdir():
        if IGNORED.match(path.name):
            continue
        if path.is_dir():
            if path.is_symlink() and folder.resolve().is_relative_to(path.resolve()):
                continue  # a link back up the tree
            yield from _walk(path, prefix / _composed(path.name), scratch, max_bytes)
        elif path.suffix.lower() != ".zip":
            yield prefix / _composed(path.name), path
        elif scratch is None:
            raise ValueError(f"it holds another zip, {path.name}. Unpack the outer one first.")
        else:
            yield from _unzip(path, prefix / path.stem, scratch, max_bytes)


def _unzip(path: Path, prefix: Name, scratch: Path, max_bytes: int) -> Iterator[tuple[Name, Path]]:
    folder = Path(mkdtemp(dir=scratch))
    with naming(path):
        with parsing("a zip without a password"), zipfile.ZipFile(path) as archive:
            check_zip(archive, max_bytes)
            archive.extractall(folder)
        # Zipping a folder puts that folder inside the zip.
        top = [inner for inner in folder.iterdir() if not IGNORED.match(inner.name)]
        if top == [folder / path.stem] and top[0].is_dir():
            folder /= path.stem
        yield from _walk(folder, prefix, None, max_bytes)
