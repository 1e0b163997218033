"""What the paths of the files say: the split, the classes and the subjects."""

import re
import warnings
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from sklchaos.datasets._files import _headers as headers
from sklchaos.datasets._files._folders._facts import Doubt, Fact, Name
from sklchaos.datasets._files._folders._labels import is_nested, is_same_partition
from sklchaos.datasets._files._formats import without_format
from sklchaos.datasets._files._reading import first_few

PARTS = {
    **dict.fromkeys(["train", "training", "trn"], "train"),
    **dict.fromkeys(["val", "valid", "validate", "validation", "dev"], "validation"),
    **dict.fromkeys(["test", "testing", "tst", "eval", "evaluation", "holdout", "heldout"], "test"),
}
PART = re.compile(
    rf"(?i)(?<![a-z])({'|'.join(PARTS)})(?:[ _-]?(?:set|data|dataset|split))?\d*(?![a-z])"
)
SUBJECT = rf"(?:{'|'.join(sorted(headers.SUBJECT))}|vp|id)[ _-]?\d+|sub-[a-z\d]+"
SUBJECT_FOLDER = re.compile(rf"(?i){SUBJECT}|[sp][ _-]?\d+")
# A file's name states its subject only in so many words. Outside BIDS, sub-01a may be a take.
SUBJECT_IN_NAME = (
    r"(?<![^\W_])(?:sub-[^\W_]+(?=_[a-z]+-)"
    r"|(?:sub-(?=\w)[A-Za-z]*\d*|(?i:subject|subj|participant)[ _-]?\d+)(?![^\W_]))"
)
MODALITY = (
    "ecg|ekg|eda|gsr|ppg|bvp|emg|eog|eeg|hr|spo2|abp|pleth|resp|respiration|temp|temperature"
    "|acc|accel|accelerometer|gyr|gyro|gyroscope|mag|magnetometer"
)
# Folders that divide a subject's recordings, or only store them.
OCCASION = re.compile(
    r"(?i)(?:ses|session|day|night|visit|week|trial|take|run|rep|block|batch|part|fold|ch|channel"
    r"|sensor|rec|record|recording)[ _-]?\d+|ses-\w+|\d{4}-?\d\d-?\d\d.*"
    rf"|csv|txt|edf|npy|mat|raw|data|files|signals|recordings|ieeg|meg|{MODALITY}"
)
# Fewer folders than this, each full of numbered files, are as likely conditions as subjects.
MIN_SUBJECTS = 4
# So many letters in common may be a word of their own. Unrelated names more often end alike.
SHARED_START, SHARED_END = 3, 4
CLASS_WORDS = headers.word_set(
    "healthy normal abnormal control controls patients ill sick well rest walk walking run "
    "running sit sitting stand standing wake sleep seizure fault faulty good bad positive "
    "negative baseline chaotic periodic pre post before after class left right open closed task"
)

# The folder of each file at one depth. It is empty for a file that lies higher up.
Level = list[str]


def all_levels(names: Sequence[Name]) -> dict[int, Level]:
    """The folders at each depth."""
    folders = [name.parts[:-1] for name in names]
    depths = range(max(map(len, folders)))
    return {d: [parts[d] if d < len(parts) else "" for parts in folders] for d in depths}


def take_split(levels: dict[int, Level], names: Sequence[Name]) -> Fact:
    """The part of the split that each file is in. Its name is taken out of ``levels``."""
    for depth, level in levels.items():
        parts = {f: (found := PART.search(f)) and PARTS[found[1].lower()] for f in set(level)}
        if len(set(parts.values()) - {None}) < 2:
            continue
        if others := sorted(folder for folder, part in parts.items() if part is None):
            raise Doubt(
                f"{others[0] or 'A file'} lies beside the folders of a split "
                f"({first_few(sorted(set(parts) - set(others)))}). Choose the recordings with "
                f"files=, or pass target={depth} if these folders are the classes."
            )
        levels[depth] = [PART.sub("", folder, 1).strip(" _-") for folder in level]
        return Fact([parts[folder] for folder in level], f"the folders at level {depth}")
    # Unlike a folder, test_1.csv is rarely a part of a split.
    ends = [PARTS.get(re.split(r"[ _-]", without_format(n).name)[-1].lower()) for n in names]
    return Fact(ends if all(ends) and len(set(ends)) > 1 else (), "the files' names")


def _all_match(form: re.Pattern[str], level: Level) -> bool:
    return all(map(form.fullmatch, set(level) - {""}))


def _shown(depth: int, level: Level) -> str:
    return f"level {depth} ({first_few(dict.fromkeys(filter(None, level)), 3)})"


def names_subjects(level: Level) -> bool:
    """Whether the folders have names such as ``subject07``."""
    return _all_match(SUBJECT_FOLDER, level)


def _names_classes(level: Level) -> bool:
    return any(not CLASS_WORDS.isdisjoint(headers.words(folder)) for folder in set(level))


def may_name_classes(names: Sequence[Name], pattern: str | None) -> bool:
    """Whether there is a pattern for labels, or a level of other than subjects or occasions."""
    levels = [level for level in all_levels(names).values() if len(set(level)) > 1]
    return "label" in search_pattern(names[:1], pattern) or not all(
        any(_all_match(form, level) for form in (SUBJECT_FOLDER, OCCASION, PART))
        for level in levels
    )


def class_level(levels: dict[int, Level], groups: Sequence[str | None] | None) -> int | None:
    """The depth of the class folders, among levels that differ from file to file."""
    if not levels:
        return None
    subjects = [d for d, level in levels.items() if names_subjects(level)]
    if groups is not None and len(levels) > 1:
        subjects += [d for d, level in levels.items() if is_same_partition(level, groups)][-1:]
    others = [depth for depth in levels if depth not in subjects]
    plain = [depth for depth in others if not _all_match(OCCASION, levels[depth])]
    depth = (plain or others or subjects)[0]
    level, is_folds = levels[depth], all(f.lower().startswith("fold") for f in levels[depth])
    if not plain and (subjects or is_folds):
        raise Doubt(
            f"The folders at {_shown(depth, level)} do not look like classes. Give the labels with "
            f"table=, pattern= or epoch=. Or pass target={depth} if they are the classes, or "
            "target=False for no labels."
        )
    if len(plain) > 1 and not subjects and groups is None:
        inner = levels[plain[1]]
        # Many folders that each hold the same few are more often subjects than classes.
        is_upside_down = len(set(level)) >= 2 * len(set(inner)) or _names_classes(inner)
        is_upside_down |= all(re.fullmatch(r"\d\d+", folder) for folder in set(level))
        if is_upside_down and not _names_classes(level) and "" not in inner:
            raise Doubt(
                f"The classes may be the folders at {_shown(depth, level)} or at "
                f"{_shown(plain[1], inner)}. Pass target={depth} or target={plain[1]}."
            )
    return depth


def check_files_are_no_classes(level: Fact, names: Sequence[Name]) -> None:
    """Stop at ``ann/pre.csv`` and ``ann/post.csv``, where the folders are the subjects."""
    stems = {without_format(name).name.lower() for name in names}
    if len(stems) > 1 and stems <= CLASS_WORDS and not _names_classes(list(level.values)):
        raise Doubt(
            f"The classes may be {level.source} or the files ({first_few(sorted(stems), 3)}). Pass "
            f"{level.option} or pattern='{{group}}/{{label}}'."
        )


def _as_subjects(depth: int, level: Level) -> Fact:
    return Fact([f or None for f in level], f"the folders at level {depth}", f"groups={depth}")


def stated_subjects(levels: dict[int, Level], names: Sequence[Name]) -> Fact:
    """The subjects that the folders or the files are named as: ``sub-07`` or ``subject07``."""
    for depth, level in levels.items():
        if names_subjects(level):
            return _as_subjects(depth, level)
    subjects = [match and match[0] for match in (re.search(SUBJECT_IN_NAME, n.name) for n in names)]
    option = f"pattern={f'(?P<group>{SUBJECT_IN_NAME})'!r}"
    return Fact(subjects if all(subjects) else (), "the files' names", option)


def subject_folders(levels: dict[int, Level], names: Sequence[Name], labels: Sequence[Any]) -> Fact:
    """The level of folders that is left for the subjects, if there is one."""
    depths = [d for d, level in levels.items() if _may_be_subjects(level, names, labels)]
    for depth in depths[1:]:
        pairs = [pair for pair in zip(levels[depth], levels[depths[0]], strict=True) if pair[0]]
        if not is_nested(*zip(*pairs, strict=True)):
            raise Doubt(
                f"The subjects may be the folders at {_shown(depths[0], levels[depths[0]])} or at "
                f"{_shown(depth, levels[depth])}. Pass groups={depths[0]} or groups={depth}."
            )
    if not depths or _may_count_takes(levels[depths[0]], names, labels):
        return Fact()
    return _as_subjects(depths[0], levels[depths[0]])


def _may_be_subjects(level: Level, names: Sequence[Name], labels: Sequence[Any]) -> bool:
    if _all_match(OCCASION, level) or not _are_unrelated(level, labels):
        return False
    stems, count = _stems(level, names, labels), len(set(level))
    # In 001/ann.csv and 002/ann.csv, a folder is only another name for its one recording.
    if count == len(set(names)) and 1 < len(stems) < count:
        return False
    if labels and is_nested(level, labels):
        # One folder a class is the class again, unless it has a folder of its own above.
        above = {name.parts[0] for name, f in zip(names, level, strict=True) if f != name.parts[0]}
        return not is_nested(labels, level) or (len(above) > 1 and level != list(labels))
    # ann/bench.csv and bench/ann.csv look alike, but a study has more subjects than tasks.
    stems = {s for s in stems if count < MIN_SUBJECTS or not re.fullmatch(r"\d\d?", s)}
    return len(stems) <= count and not _names_classes(level)


def _stems(level: Level, names: Sequence[Name], labels: Sequence[Any]) -> set[str]:
    """What the files' names say beyond their folder, their label and their occasion."""
    stems = {
        without_format(name).name.replace(folder, "").replace(label or "", "").strip(" _-")
        for name, folder, label in zip(names, level, labels or [""] * len(level), strict=True)
    }
    return {stem for stem in stems if not OCCASION.fullmatch(stem)}


def _may_count_takes(level: Level, names: Sequence[Name], labels: Sequence[Any]) -> bool:
    """Whether the folders differ by a number that could be that of a take or a visit.

    It is a subject's only if each holds several takes or tasks, and no file has another name.
    A bare count that begins again in each class does not say whether two firsts are one subject.
    """
    prefixes = [re.sub(r"\d+", "", folder) for folder in level]
    if prefixes == level or not is_nested(labels or [None] * len(level), prefixes):
        return False
    words = re.findall(r"[^\W\d_]+", " ".join(_stems(level, names, labels)).lower())
    is_take = (w in CLASS_WORDS or any(map(OCCASION.fullmatch, (w, f"{w}1"))) for w in words)
    pairs = zip(names, level, strict=True)
    places = [name.parts[: name.parts.index(f) + 1] if f in name.parts else f for name, f in pairs]
    is_in_classes = bool(labels) and is_nested(places, labels)
    begins_again = is_in_classes and not any(prefixes) and not is_nested(level, labels)
    return begins_again or len(set(places)) == len(set(names)) or not all(is_take)


def _are_unrelated(level: Level, labels: Sequence[Any]) -> bool:
    """Whether no two folders share a part of their names that could be a person.

    A word or a number may be the same in all, or follow the class. Any other must be unique.
    """
    folders = [re.findall(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|[1-9]\d*|0(?!\d)", f) for f in level]
    places = [place for place in zip_longest(*folders, fillvalue="") if len(set(place)) > 1]
    own = [place for place in places if is_same_partition(place, level)]
    others = [place for place in places if place not in own]
    if not own or not all(labels and is_same_partition(place, labels) for place in others):
        return False
    # Words that are run together, as in annrest and annwalk, begin or end alike.
    words = {word.lower() for place in own for word in place if word.isalpha()}
    starts, ends = {w[:SHARED_START] for w in words}, {w[-SHARED_END:] for w in words}
    return len(starts) == len(ends) == len(words)


def search_pattern(names: Sequence[Name], pattern: str | None) -> dict[str, list[str]]:
    """The ``label``, ``group`` or ``channel`` that a template or a regular expression finds."""
    if pattern is None:
        return {}
    try:
        is_template = "(?P<" not in pattern
        text = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[^/]+?)", re.escape(pattern)).replace(
            r"\*", "[^/]*"
        )
        regex = re.compile(rf"(?:^|/){text}(?:\.[A-Za-z]\w*)*$" if is_template else pattern)
    except (re.error, TypeError) as error:
        raise ValueError(f"pattern={pattern!r} is no regular expression: {error}.") from error
    if not regex.groupindex or set(regex.groupindex) - {"label", "group", "channel"}:
        raise ValueError(
            "pattern must name the parts label, group or channel, as '{label}_{group}_*' and "
            rf"'(?P<label>[a-z]+)_(?P<group>\d+)' do. Got {pattern!r}."
        )
    found: dict[str, list[str]] = {part: [] for part in regex.groupindex}
    for name in names:
        # The file's own name comes first, so that a folder's name cannot shadow it.
        match = regex.search(name.name) or regex.search(str(name))
        if match is None or not all(match.groupdict().values()):
            raise ValueError(
                f"{name} does not match pattern={pattern!r}. Mend the pattern, or choose the "
                "recordings with files=."
            )
        for part, values in found.items():
            values.append(match[part])
        if is_template:
            _refuse_extra_parts(name, pattern, match)
    if is_template and {"label", "group"} <= found.keys():
        _warn_of_shared_numbers(found["label"], found["group"])
    return found


def _warn_of_shared_numbers(labels: list[str], groups: list[str]) -> None:
    """``pre_01`` and ``post_01`` are one person, and ``ill_01`` and ``well_01`` are two."""
    if all(map(str.isdecimal, groups)) and not is_nested(groups, labels):
        warnings.warn(
            "The pattern finds the same number under several labels, and takes it for one subject. "
            "If each class is numbered anew, make the label a part of the group: "
            r"pattern=r'(?P<group>(?P<label>[^_]+)_\d+)'. If they are the same subjects, "
            r"say so with pattern=r'(?P<label>[^_]+)_(?P<group>\d+)'.",
            stacklevel=4,
        )


def _refuse_extra_parts(name: Name, template: str, match: re.Match[str]) -> None:
    """``{label}_{group}`` cannot say where the third part of ``ill_07_take1`` belongs."""
    for mark in re.findall(r"(?<=[}*])[ _-](?=[{*])", template):
        for part, value in match.groupdict().items():
            if mark in value:
                raise ValueError(
                    f"{name} has more parts than pattern={template!r}, so its {part} would be "
                    f"{value!r}. Put * for each part that does not count, as in "
                    f"{template + mark + '*'!r}, or give a regular expression, as in "
                    "'^(?P<label>.+)_(?P<group>[^_.]+)[.]'."
                )
