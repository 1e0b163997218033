"""A table that gives each file its label, its subject, its split, its rate and its covariates."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sklchaos.datasets._files import _headers as headers
from sklchaos.datasets._files._folders._facts import Doubt, Fact, Name, Options, attempt
from sklchaos.datasets._files._folders._labels import is_same_partition, spelling_key
from sklchaos.datasets._files._folders._listing import TABLE_NAME, FileIndex, Files
from sklchaos.datasets._files._folders._paths import PARTS, SUBJECT, may_name_classes
from sklchaos.datasets._files._formats import Words
from sklchaos.datasets._files._reading import first_few, listed, position_of

FILE = headers.word_set("file filename filepath fname path record recording")
GROUP = frozenset({"group"})
EMPTY = re.compile(r"|n/a|-99+(\.0+)?")
NO_CATEGORY = ("", "-", "?", "na", "n/a", "nan", "null", "#n/a")
# The part of a name that may be a subject. It counts only where a table lists it as one.
PERSON = re.compile(rf"(?i)(?<![a-z])(?:{SUBJECT}|[sp]\d+)(?!\d)")
# The label is looked for under these names, the first that the table has.
LABEL_NAMES = (
    frozenset({"label"}),
    headers.LABEL | {"y"},
    headers.MAYBE_LABEL - {"type", "description", "annotation"},
)


class Listed(NamedTuple):
    """What a table says of the files that it lists."""

    names: list[Name]
    label: Fact = Fact()
    group: Fact = Fact()
    split: Fact = Fact()
    header: tuple[str, ...] = ()
    rates: Mapping[Name, float] = {}
    may_be_cohort: bool = False  # the subjects' column is only called "group"
    channel: Fact = Fact()
    covariates: Mapping[Name, dict[str, float]] = {}
    coding: str = ""  # of the covariates, for display

    @property
    def is_scan(self) -> bool:
        """Whether the user has checked the table, which then outranks everything else."""
        return "group_source" in self.header


def find_table(files: Files) -> Name | None:
    """The table of labels, if it has a usual name and lies above all other files."""
    tables = [name for name in files if TABLE_NAME.fullmatch(name.name)]
    tables = [t for t in tables if all(name.is_relative_to(t.parent) for name in files)]
    tables = [name for name in tables if name.name.lower().startswith("label")] or tables
    if len(tables) > 1:
        raise ValueError(f"The labels may be in {first_few(tables)}. Choose one with table=.")
    return tables[0] if tables else None


def read_table(names: list[Name], words: Words, options: Options, title: str) -> Listed:
    """Match the rows to the files, and read the columns."""
    index = FileIndex(names)
    if any(index[cell] for cell in words.header if "." in cell):
        if len(words.header) != 2:
            raise ValueError("it has no header. Name its columns file, label and subject.")
        words = words.without_header()._replace(header=["file", "label"])
    key, is_by_subject = _key_column(words, index)
    rows = _row_of_each(words, key, files_of_subjects(names) if is_by_subject else None, index)
    if not rows:
        raise ValueError(f"it names none of the files, such as {names[0]}.")
    if unlisted := [name for name in names if name not in rows]:
        fault = f"are not in the table and are left out, first {unlisted[0]}"
        warnings.warn(f"{len(unlisted)} file(s) {fault}.", stacklevel=4)
    names = [name for name in names if name in rows]
    places = [rows[name] for name in names]
    found = {name: _covariate(words, places, name) for name in listed(options.covariates)}
    numbers = pd.DataFrame({name: values for name, (values, _) in found.items()})
    table = _Columns(words.take(places), options, title).listed(names, key, is_by_subject)
    return table._replace(
        covariates=dict(zip(names, numbers.to_dict("records"), strict=False)),
        coding=", ".join(f"{name}{coding}" for name, (_, coding) in found.items()),
    )


class _Columns:
    """Finds each column by the options, or else by its header. The rows are one for each file."""

    def __init__(self, words: Words, options: Options, title: str) -> None:
        self.words, self.header, self.options, self.title = words, words.header, options, title
        self.covariates = [str(name).partition("=")[0] for name in listed(options.covariates)]
        taken = [options.target, options.groups, *self.covariates]
        self.free = [place for place, name in enumerate(self.header) if name not in taken]

    def listed(self, names: list[Name], key: int, is_by_subject: bool) -> Listed:
        header, options, is_scan = self.header, self.options, "group_source" in self.header
        splits = [p for p in range(len(header)) if _is_split(self.words, p)][:1]
        rates = [p for p, name in enumerate(header) if headers.is_rate_name(name)][:1]
        cohort, subjects = (
            self._named(GROUP),
            [key] if is_by_subject else self._named(headers.SUBJECT),
        )
        if is_scan or options.groups is not None:
            subjects = self._chosen("group" if is_scan else options.groups)
        if is_scan or options.target is not None:
            label = attempt(self._labels, self._chosen("label" if is_scan else options.target))
        else:
            label = attempt(self._find_labels, names, key, subjects, {*splits, *rates})
        may_be_cohort = bool(cohort) and not subjects and options.groups is None
        steps: Any = _numbers(self.words, header[rates[0]], 0) if rates else []
        return Listed(
            names,
            label,
            attempt(self._fact, cohort if may_be_cohort else subjects, "groups", _subject_cells),
            self._fact(splits, "split", _split_cells),
            tuple(header),
            dict(zip(names, steps, strict=False)),
            may_be_cohort,
            self._fact(self._chosen("channel" if is_scan else None), "channels", Words.column),
        )

    def _named(self, names: frozenset[str], test: Any = headers.means) -> list[int]:
        return [place for place in self.free if test(self.header[place], names)]

    def _chosen(self, option: object) -> list[int]:
        """The column that an option names. One that the table lacks may be in the recordings."""
        names = {name.casefold() for name in self.header} - {"file"}
        is_here = isinstance(option, str) and option.casefold() in names
        return [position_of(self.header, option, "column")] if is_here else []

    def _find_labels(
        self, names: list[Name], key: int, subjects: list[int], used: set[int]
    ) -> Fact:
        for test, tier in product((headers.means, headers.ends_in), LABEL_NAMES):
            if places := self._named(tier, test):
                return self._labels(places)
        if may_name_classes(names, self.options.pattern):
            return Fact()
        if (cohort := self._named(GROUP)) and subjects:
            return self._labels(cohort)
        # The other columns of a table of participants describe them, as an age does.
        if self.options.epoch is not None or self.header[key] == "participant_id":
            return Fact()
        rest = [
            p for p in self.free if p not in {key, *subjects, *used} and _says_more(self.header[p])
        ]
        if len(rest) > 1 or cohort:
            raise Doubt(
                f"The labels may be in any of {[self.header[p] for p in rest]} of {self.title}. "
                "Choose one with target=, or pass target=False for none."
            )
        return self._labels(rest)

    def _labels(self, places: list[int]) -> Fact:
        if places and self.header[places[0]] in self.covariates:
            raise ValueError(f"{self.header[places[0]]!r} cannot be both target and covariate.")
        return self._fact(places, "target", _label_cells)

    def _fact(self, places: list[int], option: str, clean: Callable[..., list[str]]) -> Fact:
        if not places:
            return Fact()
        column, choices = self.words.column, [f"{option}={self.header[p]!r}" for p in places]
        if not all(is_same_partition(column(places[0]), column(place)) for place in places):
            raise Doubt(f"Several columns of {self.title} may serve. Pass {' or '.join(choices)}.")
        cells = [None if EMPTY.fullmatch(cell) else cell for cell in clean(self.words, places[0])]
        return Fact(cells, f"column {self.header[places[0]]!r} of {self.title}", choices[0])


def _key_column(words: Words, index: FileIndex) -> tuple[int, bool]:
    """The column that names the files or their subjects, and whether it names subjects."""
    header, places = words.header, range(len(words.header))
    hits = [sum(bool(index[cell]) for cell in set(words.column(place))) for place in places]
    named = [p for p in places if headers.means(re.sub("(?i)(?<=file).path", "", header[p]), FILE)]
    # Row numbers would match files that are named 1.csv, 2.csv, ...
    others = [p for p in places if hits[p] and (header[p] or hits[p] == sum(hits))]
    if named or others:
        key = max(named or others, key=hits.__getitem__)
        has_suffixes = any("." in cell and index[cell] for cell in words.column(key))
        return key, headers.means(header[key], headers.SUBJECT) and not has_suffixes
    for place in places:
        if headers.means(header[place], headers.SUBJECT | {"id"}):
            return place, True
    raise ValueError(
        f"it needs a column 'file' that names the recordings, and has {header}. If it is no "
        "table of labels, pass table=False."
    )


def _row_of_each(
    words: Words, key: int, of_subject: Callable[[str], list[Name]] | None, index: FileIndex
) -> dict[Name, int]:
    rows: dict[Name, int] = {}
    for number, (cell, line) in enumerate(zip(words.column(key), words.lines, strict=True)):
        matches = of_subject(cell) if of_subject else index[cell]
        # A table of subjects may list some that have no files.
        if len(matches) != 1 and not of_subject:
            raise ValueError(
                f"line {line}: {cell!r} names {len(matches)} recordings. Give each file's path "
                "below the folder."
            )
        for name in matches:
            if words.rows[rows.setdefault(name, number)] != words.rows[number]:
                raise ValueError(
                    f"lines {words.lines[rows[name]]} and {line} both describe {name}, and "
                    "disagree. Keep one row for each file."
                )
    return rows


def files_of_subjects(names: list[Name]) -> Callable[[str], list[Name]]:
    """A look-up of the files that have a subject as their folder, or in their name."""
    files = defaultdict(list)
    for name in names:
        match = PERSON.search(name.name)
        word = match[0] if match else name.stem.partition("_")[0]
        parts = {*name.parts[:-1], word, word.removeprefix("sub-"), name.stem}
        for key in set(map(spelling_key, parts)):
            files[key].append(name)
    return lambda cell: files.get(spelling_key(cell), [])


def _split_cells(words: Words, place: int) -> list[str]:
    return [PARTS.get(cell.lower(), "") for cell in words.column(place)]


def _is_split(words: Words, place: int) -> bool:
    cells = {cell.lower() for cell in words.column(place)} - {""}
    is_label = headers.ends_in(words.header[place], LABEL_NAMES[1] | LABEL_NAMES[2])
    return bool(cells) and cells <= set(PARTS) and not is_label


def _says_more(header: str) -> bool:
    return bool(headers.words(header)) and headers.words(header)[0] not in ("unnamed", "index")


def _subject_cells(words: Words, place: int) -> list[str]:
    """A spreadsheet may have turned subject 7 into 7.0."""
    return [re.sub(r"(?i)^(?:(\d+)\.0|unknown|[-?])$", r"\1", cell) for cell in words.column(place)]


def _label_cells(words: Words, place: int) -> list[str]:
    cells = words.column(place)
    if not all(re.fullmatch(r"-?\d+(,\d+)?", cell) for cell in cells) or "," not in "".join(cells):
        return cells
    if all(re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})?", cell) for cell in cells):
        raise ValueError(f"the commas in column {words.header[place]!r} may group thousands.")
    return [cell.replace(",", ".") for cell in cells]


def _covariate(words: Words, rows: list[int], name: str) -> tuple[np.ndarray, str]:
    """The numbers of some rows, and their coding. All rows set it, so that subsets agree."""
    header, _, chosen = (name, "", "") if name in words.header else str(name).partition("=")
    place = position_of(words.header, header, "column")
    if not chosen and words.parsed(place).kind != "text":
        return _numbers(words.take(rows), header), ""
    cells = pd.Series(words.column(place)).mask(lambda c: c.str.lower().isin(NO_CATEGORY))
    kinds = sorted(cells.dropna().unique())
    if chosen not in kinds and (chosen or len(kinds) != 2):
        ways = [f"{header}={kind}" for kind in kinds[1:9] or kinds]
        raise ValueError(
            f"the covariate {header!r} holds {first_few(kinds)}. Name each category that gets a "
            f"column of 0 and 1, as in covariates={ways}."
        )
    numbers = np.where(cells.isna(), np.nan, cells == (chosen or kinds[1]))
    return numbers[rows], "" if chosen else f" ({kinds[0]} = 0, {kinds[1]} = 1)"


def _numbers(words: Words, name: str, above: float = -np.inf) -> np.ndarray:
    column = words.parsed(position_of(words.header, name, "column"))
    is_wrong = ((column.values <= above) | np.isinf(column.values)).any()
    if column.kind != "number" or column.fault or is_wrong:
        raise ValueError(column.fault or f"the column {name!r} must hold numbers.")
    is_empty = [bool(EMPTY.fullmatch(f"{value:g}")) for value in column.values]
    return np.where(is_empty, np.nan, column.values)
