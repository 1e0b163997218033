"""What the user has asked for, and what is known of each recording on its way into a data set."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from sklchaos._core.checks import check_choice, check_positive
from sklchaos._core.descriptions.marks import is_bad
from sklchaos._core.descriptions.recording import Recording
from sklchaos.datasets._files._options import ReadOptions
from sklchaos.datasets._files._reading import Reading, first_few, listed

# Each file goes under the name that the user knows it by: its path below the folder.
Name = PurePosixPath
# What print(data) says, by topic. It is only ever shown.
Report = dict[str, str]
FOR_EPOCHS = ("step", "annotations", "during", "background")


class Doubt(ValueError):
    """The files can be read in two ways. A scan shows that, and loading stops."""


class Fact(NamedTuple):
    """The label, the subject or the split of each row, and where it was found."""

    values: Sequence[Any] = ()
    source: str = ""  # for display
    option: str = ""  # that chooses this source, for display
    doubt: str | None = None

    def __bool__(self) -> bool:
        return any(self.values) or self.doubt is not None

    @property
    def is_complete(self) -> bool:
        return bool(self.values) and all(self.values)

    @property
    def varies(self) -> bool:
        return self.is_complete and len(set(self.values)) > 1

    def filled_from(self, other: "Fact") -> "Fact":
        """Take from ``other`` what is missing here."""
        if not self or self.is_complete or not any(other.values) or self.doubt:
            return self or other
        values = [own or given for own, given in zip(self.values, other.values, strict=True)]
        return Fact(values, f"{self.source} and {other.source}")


def attempt(find: Callable[..., Fact], *arguments: Any) -> Fact:
    """What ``find`` returns, or its doubt."""
    try:
        return find(*arguments)
    except Doubt as doubt:
        return Fact(source="in doubt", doubt=str(doubt))


@dataclass(slots=True)
class Row:
    """One row of the data set."""

    file: Name
    reading: Reading
    recording: Recording
    label: str | None = None
    group: Any = None
    split: str | None = None  # "train", "validation" or "test"
    onset: float | None = None  # of an epoch, in seconds
    condition: str | None = None  # the annotation that covers an epoch

    @property
    def name(self) -> str:
        """The file, and which of its recordings this is."""
        return f"{self.file}:{self.reading.part}" if self.reading.part else str(self.file)

    @property
    def has_annotations(self) -> bool:
        """Whether anything but bad spans is annotated."""
        events = self.recording.annotations
        return events is not None and not is_bad(events).all()


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of :func:`load_files` that concern the study and not one file."""

    files: str | Sequence[str] | None = None
    pattern: str | None = None
    table: Any = None
    target: Any = None
    groups: Any = None
    covariates: str | Sequence[str] | None = None
    classes: Any = None
    aliases: Any = field(default_factory=dict)
    epoch: float | None = None
    step: float | None = None
    annotations: Any = None
    during: Any = None
    background: str | None = None
    min_share: float = 1.0
    channels: Any = None
    lazy: bool | None = None
    verbose: bool | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        if not all(isinstance(one, str | int | None) for one in (self.target, self.groups)):
            raise ValueError(
                "target and groups take the name of a column or the number of a folder level. "
                "Fill each file's value into loader.scan(), and pass that as table=."
            )
        if not isinstance(self.aliases, Mapping | None):
            raise ValueError(f"aliases must map spellings to names, got {self.aliases!r}.")
        vars(self)["aliases"] = {str(old): str(new) for old, new in (self.aliases or {}).items()}
        check_choice("lazy", self.lazy, [None, True, False])
        if isinstance(self.during, Mapping) and len(self.during) != 1:
            raise ValueError("during takes labels, or {column: labels} for one column of events.")
        if self.min_share != 1:
            check_positive("min_share", self.min_share, below=1)
        if self.epoch is not None:
            check_positive("epoch", self.epoch)
            check_positive("step", self.epoch if self.step is None else self.step)
        elif self.min_share != 1 or any(getattr(self, name) is not None for name in FOR_EPOCHS):
            raise ValueError(f"{', '.join(FOR_EPOCHS)} and min_share go with epoch=, in seconds.")

    @property
    def conditions(self) -> list[str]:
        """The labels that ``during`` names."""
        named = self.during[min(self.during)] if isinstance(self.during, Mapping) else self.during
        return [str(label) for label in listed(named)]

    @property
    def is_separate(self) -> bool:
        return isinstance(self.channels, str) and self.channels == "separate"


def is_level(option: Any) -> bool:
    """Whether ``target`` or ``groups`` counts a level of folders."""
    return isinstance(option, int) and not isinstance(option, bool)


def leave_out(report: Report, what: str, names: Collection[Any]) -> None:
    """Note what is in the files and not in the data set. A Counter is shown with its counts."""
    if isinstance(names, Counter):
        names = [f"{name} ({count:,})" for name, count in names.items()]
    if names:
        earlier = f"{report['left out']}; " if "left out" in report else ""
        report["left out"] = f"{earlier}{what} {first_few(names)}"
