"""Who each row is from: in a table's index, and where a score needs to know."""

from typing import Any

import pandas as pd
from numpy.typing import NDArray

Labels = NDArray[Any] | None


def row_index(groups: Labels, files: Labels) -> pd.MultiIndex | None:
    """The index of a feature table. The row's number keeps it unique, so that tables can join."""
    levels = {name: v for name, v in [("subject", groups), ("file", files)] if v is not None}
    if not levels:
        return None
    columns = [pd.Series(values, dtype=object).infer_objects() for values in levels.values()]
    return pd.MultiIndex.from_arrays([*columns, range(len(columns[0]))], names=[*levels, "row"])


def subjects_and_files(table: Any) -> tuple[Labels, Labels]:
    """What the index of a pandas table states. Any other table states neither."""
    names = table.index.names if isinstance(table, pd.DataFrame) else ()
    subjects, files = (
        table.index.get_level_values(name).to_numpy(object) if name in names else None
        for name in ("subject", "file")
    )
    return subjects, files


def require_subjects(groups: Labels, files: Labels, purpose: str = "A score") -> None:
    """Refuse rows from files whose subjects nothing states."""
    if groups is None and files is not None:
        raise ValueError(
            f"{purpose} needs to know which recordings are of one subject, and nothing states it "
            f"for files such as {files[~pd.isna(files)][0]!r}. If a subject "
            "has several files, the result would look better than it is. Say who is who with the "
            "loader's groups= (a pattern, a table or a level of folders) or table= (from "
            'loader.scan()), or with groups="file" if each file is another subject. For '
            "recordings that you have at hand, pass groups= here, with one entry for each."
        )
