"""Who each row is from: in a table's index, and where a score needs to know."""

import hashlib
import inspect
import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Labels = NDArray[Any] | None


class LeakageWarning(UserWarning):
    """A model is scored on subjects that it was trained on, so the score is too good for new ones.

    Examples
    --------
    For a model that is meant for the very people it was trained on:

    >>> import warnings
    >>> from sklchaos import LeakageWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", LeakageWarning)
    """


def row_index(groups: Labels, files: Labels) -> pd.MultiIndex | None:
    """The index of a feature table. The row's number keeps it unique, so that tables can join."""
    levels = {name: v for name, v in [("subject", groups), ("file", files)] if v is not None}
    if not levels:
        return None
    columns = [pd.Series(values, dtype=object).infer_objects() for values in levels.values()]
    return pd.MultiIndex.from_arrays([*columns, range(len(columns[0]))], names=[*levels, "row"])


def subjects_and_files(table: Any) -> tuple[Labels, Labels]:
    """What the index of a pandas table states. Any other table states neither."""
    names = list(table.index.names) if isinstance(table, pd.DataFrame) else []
    # One of our tables ends in the level "row", whatever a user has called its subjects.
    is_ours = names[-1:] == ["row"] and "subject" not in names
    is_renamed = is_ours and names[0] not in ("file", "row", None)
    subjects, files = (
        table.index.get_level_values(name).to_numpy(object) if name in names else None
        for name in (names[0] if is_renamed else "subject", "file")
    )
    return subjects, files


def require_subjects(groups: Labels, files: Labels, purpose: str = "A score") -> None:
    """Refuse rows from files whose subjects nothing states."""
    if groups is None and files is not None:
        raise ValueError(
            f"{purpose} needs to know which recordings are of one subject, and nothing states it "
            f"for files such as {files[~pd.isna(files)][0]!r}. If a subject "
            "has several files, the result would look better than it is. Say who is who with the "
            "loader's pattern= (as in '{group}_*'), groups= (a column or a level of folders) or "
            'table= (from loader.scan()), or with groups="file" if each file is another subject. '
            "For recordings that you have at hand, pass groups= here, with one entry for each."
        )


def fingerprints(groups: Labels) -> NDArray[np.uint64] | None:
    """A hash of each subject, by which a model knows them again without storing their names."""
    if groups is None:
        return None
    names = {str(group) for group in groups[~pd.isna(groups)].tolist()}
    hashes = (hashlib.blake2b(name.encode(), digest_size=8).digest() for name in names)
    return np.sort(np.frombuffer(b"".join(hashes), "<u8"))


def warn_if_scored_on_training_subjects(trained: NDArray[np.uint64] | None, groups: Labels) -> None:
    """To predict for a known subject is sound, and only a score of it misleads."""
    if trained is None or groups is None or not _is_being_scored():
        return
    tested: Any = fingerprints(groups)
    if np.isin(tested, trained).any():
        warnings.warn(
            "This model is scored on subjects that it was trained on, so the score can be high "
            "even for labels that mean nothing. Split by subject: use compare(), or give "
            "scikit-learn groups= and a splitter such as StratifiedGroupKFold.",
            LeakageWarning,
            stacklevel=2,
        )


def _is_being_scored() -> bool:
    """Scorers call ``predict`` as users do, so only the caller tells them apart."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        name, module = frame.f_code.co_name, str(frame.f_globals.get("__name__"))
        if name in ("fit", "fit_transform"):
            return False
        if name == "score" or module.startswith(_SCORING_MODULES):
            return True
    return False


_SCORING_MODULES = "sklearn.metrics.", "sklearn.model_selection._validation"
