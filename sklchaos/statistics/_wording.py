"""Lists and p-values as a paper writes them."""

from collections.abc import Iterable
from typing import Any


def listed(items: Iterable[Any], last: str = "and", most: int = 6) -> str:
    """``a, b and c``, or the first few and how many more there are."""
    names = [str(item) for item in items]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
