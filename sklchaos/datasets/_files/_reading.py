"""What a reader returns, and what all readers share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sklchaos._core.descriptions.recording import Recording
from sklchaos.datasets._files._options import Channels

# In front of a label, it keeps a class such as "bad" from marking a bad span.
CLASS = "class "


class Reading(NamedTuple):
    """A recording, with what else its file told."""

    recording: Recording
    all_channels: Sequence[str]  # before any were chosen
    timing: str = ""  # where dt came from, in words
    bare_step: float | None = None  # of a time column without a unit
    start: float = 0.0  # the first time, in seconds
    time_of_day: float = 0.0  # of the first sample, in seconds, if a header states it
    file_dt: float | None = None  # before resampling
    label: str | None = None  # if the file gives the whole recording one
    label_column: str = ""  # the column of labels, which may change along it
    event_column: str = ""  # the column of a BIDS table that labels the annotations
    subject_column: str = ""  # that gave the recording its group
    patient_code: str | None = None  # of a header, which may be the same for everybody
    part: str | None = None  # tells apart the recordings of one file
    is_case: bool = False  # it is one series of an archive's data set
    left_out: Sequence[str] = ()  # columns that are no channel


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Put the file's name in front of the readers' messages."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"Cannot read {file}: {error}") from error


def listed(choice: Any) -> list[Any]:
    """An option that takes one value or several, as a list."""
    if choice is None:
        return []
    return (
        list(choice) if isinstance(choice, Iterable) and not isinstance(choice, str) else [choice]
    )


def first_few(items: Iterable[object], count: int = 6) -> str:
    """The start of a list, for a message."""
    texts = [str(item) for item in items]
    return ", ".join(texts[:count]) + (f" and {len(texts) - count:,} more" * (len(texts) > count))


def event_table(
    onset: ArrayLike, duration: ArrayLike, label: Sequence[str], note: Sequence[str] | str = ""
) -> pd.DataFrame:
    """The annotations of a recording, before ``dt`` is settled and gives them their samples."""
    seconds = {"onset": np.asarray(onset, float), "duration": np.asarray(duration, float)}
    return pd.DataFrame({**seconds, "label": label, "note": note})


def distinct(names: Sequence[str]) -> list[str]:
    """Number a name that comes again as pandas does, since channels are matched by their names."""
    seen, result = Counter[str](), []
    for name in names:
        while seen[name]:
            seen[name] += 1
            name = f"{name}.{seen[name] - 1}"
        seen[name] = 1
        result.append(name)
    return result


def channel_positions(names: Sequence[str], channels: Channels) -> list[int]:
    """Positions in ``names`` of the wanted channels, each given by name or by position."""
    if channels is None:
        return list(range(len(names)))
    positions = [position_of(names, channel) for channel in listed(channels)]
    if not positions:
        raise ValueError("channels is empty. Name at least one, or pass None for all.")
    return positions


def position_of(names: Sequence[str], wanted: object, what: str = "channel") -> int:
    """Where ``wanted``, a name or a position, is. Case matters only between names that need it."""
    if isinstance(wanted, int | np.integer) and -len(names) <= wanted < len(names):
        return int(wanted) % len(names)
    matches = [i for i, name in enumerate(names) if name == wanted]
    if isinstance(wanted, str) and not matches:
        matches = [i for i, name in enumerate(names) if name.casefold() == wanted.casefold()]
    if len(matches) > 1:
        raise ValueError(f"it has {len(matches)} {what}s named {wanted!r}. Choose by position.")
    if not matches:
        raise ValueError(f"it has no {what} {wanted!r}. Its {what}s are {list(names)[:70]}.")
    return matches[0]
