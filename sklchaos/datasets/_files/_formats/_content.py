"""The bytes and the text of a file, within a limit on their size."""

import bz2
import gzip
import io
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from stat import S_ISREG
from typing import Any, TypeVar
from zipfile import ZipFile

from charset_normalizer import from_bytes

from sklchaos.datasets._files._options import ReadOptions

COMPRESSIONS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Numbers and units read like no language, so none is looked for: the first valid encoding is taken.
NO_LANGUAGE: dict[str, Any] = {"steps": 1, "chunk_size": 1, "threshold": 10}
CONTROL = re.compile(r"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
CHUNK = 2**24

AnyPath = TypeVar("AnyPath", bound=PurePath)


class Refusal(ValueError):
    """Our own verdict on a file, as opposed to a library's failure on it."""


def format_of(path: PurePath) -> str:
    """The suffix in lower case, under any compression: ``.csv`` for ``a.CSV.gz``."""
    suffix = path.suffix.lower()
    return path.with_suffix("").suffix.lower() if suffix in COMPRESSIONS else suffix


def without_format(path: AnyPath) -> AnyPath:
    """The path less its suffix and compression."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).with_suffix("")


def check_unpacked_size(size: int, max_bytes: int) -> None:
    """Refuse a file that unpacks to more than ``max_bytes``."""
    if size > max_bytes:
        raise Refusal(
            f"it unpacks to {size:,} bytes or more, and the limit is {max_bytes:,}. Split it, or "
            "raise max_bytes if you trust the file and have the memory."
        )


def check_zip(archive: ZipFile, max_bytes: int) -> None:
    """Refuse a zip by the size that it states, which is the most that zipfile unpacks."""
    check_unpacked_size(sum(member.file_size for member in archive.infolist()), max_bytes)


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Libraries fail on a damaged file with errors of every type. Make them one."""
    try:
        yield
    except (Refusal, ImportError, PermissionError, MemoryError):
        raise
    except Exception as error:
        cause = ascii(str(error)[:120])[1:-1] or type(error).__name__
        raise ValueError(f"it is damaged or not {what} ({cause}).") from error


def unpacked(path: Path, max_bytes: int, is_lazy: bool = False) -> Path | io.BytesIO:
    """The file for a library to read: itself, or its content if it is compressed."""
    status = path.stat()
    if not S_ISREG(status.st_mode):
        raise Refusal("it is not a regular file.")
    check_unpacked_size(0 if is_lazy else status.st_size, max_bytes)
    if status.st_size == 0:
        raise Refusal("it is empty.")
    if (opener := COMPRESSIONS.get(path.suffix.lower())) is None:
        return path
    content = io.BytesIO()
    with parsing(f"a {path.suffix} file"), opener(path) as file:
        while content.write(file.read(min(CHUNK, int(max_bytes) + 1))):
            check_unpacked_size(content.tell(), max_bytes)
    content.seek(0)
    return content


def read_as_text(path: Path, options: ReadOptions) -> str:
    """The text of a file, with ``\\n`` between its lines."""
    source = unpacked(path, options.max_bytes)
    content = source.read_bytes() if isinstance(source, Path) else source.getvalue()
    if options.encoding is not None:
        text = content.decode(options.encoding, errors="replace")
    else:
        fits = from_bytes(content, cp_isolation=ENCODINGS, **NO_LANGUAGE).best()
        text = "\0" if fits is None else str(fits)
    if "\0" in text or len(CONTROL.findall(text, 0, 300)) > 3:
        raise ValueError(
            "it is damaged, in an unknown format, or text in another encoding than UTF-8, UTF-16 "
            "or Windows-1252. For such text pass encoding=."
        )
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    return text.removeprefix("\ufeff")
