"""Each source proposes labels, subjects or a split. Here they are accepted, or put in doubt."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sklchaos.datasets._files import _bids as bids
from sklchaos.datasets._files._folders import _paths as paths
from sklchaos.datasets._files._folders._facts import Doubt, Fact, Options, Row, attempt, is_level
from sklchaos.datasets._files._folders._label_table import Listed
from sklchaos.datasets._files._folders._labels import check_spellings, is_nested, is_same_partition
from sklchaos.datasets._files._reading import first_few

CONTENT = "the files' content"


class Index(NamedTuple):
    """Who and what each row is."""

    label: Fact = Fact()
    group: Fact = Fact()
    split: Fact = Fact()


def _either(what: str, first: Fact, second: Fact) -> Doubt:
    shown = [f"{f.source} ({first_few(dict.fromkeys(f.values), 3)})" for f in (first, second)]
    options = f"{first.option} or {second.option}"
    return Doubt(f"The {what} may come from {shown[0]} or from {shown[1]}. Pass {options}.")


class Resolver:
    """Settles the files of a table, or the ``rows`` that were read from them.

    ``wholes`` names the recording of each file that is only one of its channels.
    """

    def __init__(self, table: Listed, options: Options, rows: Sequence[Row], wholes: Any) -> None:
        self.table, self.options, self.rows, self.wholes = table, options, rows, wholes
        self.names = [row.file for row in rows] or table.names
        self.levels = paths.all_levels(self.names)
        self.found = paths.search_pattern(self.names, options.pattern)
        label = self._given("label", options.target, table.label)
        group = self._given("group", options.groups, table.group)
        split = attempt(paths.take_split, self.levels, self.names)
        split = self._by_row(table.split) or split
        self.levels = {d: level for d, level in self.levels.items() if len(set(level)) > 1}
        # If so, each epoch gets its label from the annotations, and its file has none.
        self.is_annotated = self._is_annotated(label)
        is_unlabelled = self.is_annotated or options.target is False
        label = Fact() if is_unlabelled else attempt(self._labels, label, group)
        self.is_annotated |= not label and options.during is not None
        if self.is_annotated and "label" in self.found and options.annotations is None:
            doubt = (
                "The labels may come from the pattern or from the annotations. Pass "
                "annotations=False for the pattern, or annotations=True."
            )
            label, self.is_annotated = Fact(source="in doubt", doubt=doubt), False
        group = attempt(self._spelt, attempt(self._subjects, group, label, split), "subject")
        label = attempt(self._spelt, label, "class" if options.classes is None else "")
        self.index = Index(label, group, split)

    def _by_row(self, fact: Fact) -> Fact:
        by_file = dict(zip(self.table.names, fact.values, strict=False))
        return fact._replace(values=[by_file[name] for name in self.names]) if by_file else fact

    def _given(self, part: str, option: object, listed: Fact) -> Fact:
        """What the user has pointed at: folders, a pattern, a column or a part of a BIDS name."""
        listed = self._by_row(listed)
        if self.table.is_scan and listed:
            return listed
        if is_level(option):
            return attempt(self._take_level, option)
        if part in self.found:
            return Fact(self.found[part], "the pattern")
        return listed or (self._entity(option) if isinstance(option, str) else Fact())

    def _entity(self, key: str) -> Fact:
        values = [bids.entities(name).get(key) for name in self.names]
        return Fact(values, f"the {key}- in the files' names", f"target={key!r}")

    def _take_level(self, depth: int) -> Fact:
        level = self.levels.pop(depth, None) or paths.all_levels(self.names).get(depth, [""])
        if "" in level:
            raise Doubt(
                f"{self.names[level.index('')]} lies beside the subfolders, and in none at level "
                f"{depth}. Move it, choose the recordings with files=, or pass it as table= if it "
                "holds the labels."
            )
        return Fact(level, f"the folders at level {depth}", f"target={depth}")

    def _is_annotated(self, given: Fact) -> bool:
        options, is_chosen = self.options, self.options.target is not None
        if options.epoch is None or isinstance(options.annotations, bool):
            return options.annotations is True
        if options.target is False or (given and (is_chosen or self.table.is_scan)):
            return False
        if is_chosen:
            return any(row.reading.event_column or row.reading.label_column for row in self.rows)
        return options.during is None and any(row.has_annotations for row in self.rows)

    def _labels(self, given: Fact, group: Fact) -> Fact:
        target, readings = self.options.target, [row.reading for row in self.rows]
        column = readings[0].label_column if readings else ""
        inside = Fact([reading.label for reading in readings], CONTENT, f"target={column!r}")
        is_bids = all(map(bids.is_recording, self.names))
        tasks = self._entity("task") if is_bids and self.options.during is None else Fact()
        if given.doubt:
            return given
        if given:
            given = given.filled_from(inside)
            if self.rows and not given.is_complete and self.options.classes is None:
                name = self.names[given.values.index(None)]
                raise Doubt(f"{name} has no label in {given.source}. Fill it in, or pass classes=.")
            is_found = target is None and given.option and "participant_id" in self.table.header
            if is_found and tasks.varies:
                raise _either("labels", given, tasks)
            return given
        is_sure = target is not None or all(map(paths.names_subjects, self.levels.values()))
        if inside.is_complete and is_sure:
            return inside
        changing = [
            row.file for row in self.rows if row.reading.label_column and not row.reading.label
        ]
        if changing and is_sure:
            raise Doubt(
                f"The label changes inside {changing[0]}. Pass epoch= with the seconds that a row "
                "should last, or label whole files with pattern= or table=."
            )
        if target is not None:
            columns = f" The table has {list(self.table.header)}." * bool(self.table.header)
            columns += f" The names have {list(bids.entities(self.names[0]))[:-1]}." * is_bids
            raise Doubt(f"target={target!r} is no column of a table, nor of each file.{columns}")
        if is_bids and not paths.may_name_classes(self.names, None):
            return tasks if tasks.varies else Fact()
        depth = paths.class_level(self.levels, group.values if group.is_complete else None)
        level = Fact() if depth is None else self._take_level(depth)
        if level and not self.levels and not group:
            paths.check_files_are_no_classes(level, self.names)
        if level and inside.varies and not is_same_partition(inside.values, level.values):
            raise _either("labels", level, inside)
        return level

    def _subjects(self, given: Fact, label: Fact, split: Fact) -> Fact:
        option, rows = self.options.groups, self.rows
        column = rows[0].reading.subject_column if rows else ""
        stated = [row.recording.group for row in rows]
        inside, archive = Fact(stated, CONTENT, f"groups={column!r}"), self._archive(split)
        if option == "file":
            if len(rows) > 1 and len(set(self.names)) == 1 and not archive:
                raise Doubt(
                    f"All rows come from one file, as {rows[0].name} does, and so would be one "
                    "group. Pass groups= with the column that tells them apart."
                )
            files = Fact([str(self.wholes.get(n, n)) for n in self.names], "each file, as asked")
            return given.filled_from(archive or files)
        if given.doubt or (given and not self.table.may_be_cohort) or "group" in self.found:
            return given.filled_from(inside)
        if option is not None and not inside.is_complete:
            raise Doubt(f"groups={option!r} is no column of a table, nor of each file.")
        if option is not None or self.table.is_scan:
            return inside or archive
        is_shared = len(set(given.values)) < len(given.values)
        named = paths.stated_subjects(self.levels, self.names)
        chosen = given or named or (inside if any(row.reading.part for row in rows) else Fact())
        # A header's code that never repeats may be the number of the recording.
        codes = Fact(
            [row.reading.patient_code for row in rows], "the patient's code in the headers"
        )
        wholes = [self.wholes.get(name, name) for name in self.names]
        codes = codes if codes.varies and len(set(codes.values)) < len(set(wholes)) else Fact()
        # Until the classes are known, any folder may be one.
        if not chosen and not label.doubt:
            chosen = paths.subject_folders(self.levels, wholes, label.values)
            if chosen and codes and not inside and not is_nested(codes.values, chosen.values):
                return Fact()
        elif chosen is named and not label.doubt:
            self._check_named(named, wholes, label)
        for other in named, inside:
            if chosen and other.varies and not is_nested(other.values, chosen.values):
                raise _either("subjects", chosen, other)
        if given and is_shared and len(set(given.values)) < paths.MIN_SUBJECTS:
            raise Doubt(
                f"The {given.source} has few values, and may hold the subjects or the classes. "
                "Pass groups='group' or target='group', or rename it."
            )
        return chosen or inside or codes or archive

    def _check_named(self, named: Fact, wholes: Any, label: Fact) -> None:
        """Stop at ``ann/Subject 01.csv``: some recorders put that word before a take's number."""
        others = {d: level for d, level in self.levels.items() if not paths.names_subjects(level)}
        above = {d: level for d, level in others.items() if not is_nested(level, named.values)}
        if folders := paths.subject_folders(above, wholes, label.values):
            raise _either("subjects", named, folders)

    def _archive(self, split: Fact) -> Fact:
        """An archive has all its series, or all of one part of its split, in one file."""
        is_archive = bool(self.rows) and all(row.reading.is_case for row in self.rows)
        if is_archive and is_nested(split.values or [None] * len(self.rows), self.names):
            return Fact([row.name for row in self.rows], "each series of the archive")
        return Fact()

    def _spelt(self, fact: Fact, what: str) -> Fact:
        aliases = self.options.aliases
        values = [aliases.get(value, value) or None for value in fact.values]
        check_spellings(filter(None, values if what else []), what, aliases)
        return fact._replace(values=values)
