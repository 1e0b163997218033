"""Labels and subjects as written: merging them, checking their spelling, and making ``y``."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.series import Indices
from sklchaos.datasets._files._folders._facts import Doubt
from sklchaos.datasets._files._folders._listing import natural_key
from sklchaos.datasets._files._reading import first_few, listed

Classes = Sequence[Any] | Mapping[Any, Any] | None

# 007 is a name, and 7 a number.
INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,17})")
NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]{0,14})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")


def class_of(classes: Classes) -> dict[str, str | None]:
    """The class of each label that ``classes`` names, or None for one that it drops."""
    if not isinstance(classes, Mapping):
        return {str(label): str(label) for label in listed(classes)}
    result: dict[str, str | None] = {}
    for key, value in classes.items():
        if isinstance(value, Collection) and not isinstance(value, str):
            pairs = [(str(label), str(key)) for label in value]
        else:
            pairs = [(str(key), None if value is None else str(value))]  # type: ignore[list-item]
        for label, name in pairs:
            if result.setdefault(label, name) != name:
                raise ValueError(f"classes puts the label {label!r} into two classes.")
    return result


def merge_labels(labels: Iterable[str], classes: Classes) -> dict[str, str | None]:
    """The class of each label that is kept, and None for one that is dropped by name."""
    found, named = sorted(set(labels), key=natural_key), class_of(classes)
    if classes is None or None in named.values():
        merged = {label: named.get(label, label) for label in found}
    else:
        merged = {label: named[label] for label in found if label in named}
    absent = {spelling_key(label): label for label in named if label not in found}
    for label in found:
        if label not in named and len(label) > 1 and spelling_key(label) in absent:
            raise ValueError(
                f"classes names {absent[spelling_key(label)]!r}, which is spelt {label!r}."
            )
    if classes is not None and (len(absent) == len(named) or not any(merged.values())):
        raise ValueError(f"classes keeps or names none of the labels: {first_few(found, 30)}.")
    return merged


def spelling_key(text: str) -> tuple[Any, ...]:
    """What stays of a name without its case, spaces, hyphens and leading zeros."""
    plain = normalize("NFKC", text).casefold().rstrip(".")
    text = re.sub(r"(?<=[^\W\d])[\s_.-]+(?=\w)|(?<=\d)[\s_.-]+(?=[^\W\d])", "", plain)
    parts = re.findall(r"[0-9]+(?:\.[0-9]+)?|[^0-9\s_]+", text)
    return tuple(
        float(part) if part[0] in "0123456789" and len(part) < 16 else part for part in parts
    )


def check_spellings(names: Iterable[str], what: str, aliases: Mapping[str, str]) -> None:
    """Refuse two names that may be one subject or one class, unless ``aliases`` has settled it."""
    seen: dict[tuple[Any, ...], str] = {}
    for name in dict.fromkeys(names):
        key = (float(name),) if what == "class" and NUMBER.fullmatch(name) else spelling_key(name)
        if what == "subject" and len(key) > 1 and key[0] in ("s", "sub", "subj", "subject"):
            key = key[1:]
        other = seen.setdefault(key, name)
        if other != name and name not in aliases and other not in aliases:
            raise Doubt(
                f"{other!r} and {name!r} may be one {what}. Pass aliases={{{name!r}: {other!r}}} "
                f"if they are, or aliases={{{name!r}: {name!r}}} if they are two."
            )


def is_same_partition(first: Sequence[Hashable], second: Sequence[Hashable]) -> bool:
    """Whether two descriptions sort the rows into the same sets."""
    return is_nested(first, second) and is_nested(second, first)


def is_nested(inner: Sequence[Hashable], outer: Sequence[Hashable]) -> bool:
    """Whether rows that share ``inner`` always share ``outer``."""
    return len(set(zip(inner, outer, strict=True))) == len(set(inner))


def encode(labels: list[str]) -> tuple[NDArray[Any], Indices, list[str]]:
    """``y``, as numbers if all labels are numbers, its codes, and the name of each code.

    The codes follow ``np.unique(y)``, as a classifier's ``classes_`` and every report of it do.
    """
    distinct = sorted(set(labels))
    values: dict[str, Any] = {label: label for label in distinct}
    for form, kind in (NUMBER, float), (INTEGER, int):
        if all(map(form.fullmatch, distinct)):
            values = {label: kind(label) for label in sorted(distinct, key=float)}
    names = {value: label for label, value in reversed(values.items())}
    order = {value: code for code, value in enumerate(dict.fromkeys(values.values()))}
    codes = np.array([order[values[label]] for label in labels], dtype=np.intp)
    return np.array(list(order))[codes], codes, [names[value] for value in order]
