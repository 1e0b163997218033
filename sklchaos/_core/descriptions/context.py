"""What goes with the samples of a batch, and how it gets from one step of a pipeline to the next.

Steps must hand on plain arrays: sktime refuses subclasses, and scikit-learn other containers. So a
step returns a plain view whose ``base`` holds the context. A slice, a copy or the output of another
library's step has none, so a context never outlives the rows that it describes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklchaos._core.descriptions.description import Description
from sklchaos._core.windows import Spans


@dataclass(frozen=True, eq=False)
class Context:
    """The description that all rows share, and each row's group, covariates and windows."""

    description: Description = Description()  # noqa: RUF009
    groups: NDArray[Any] | None = None
    covariates: pd.DataFrame | None = None
    spans: Sequence[Spans] | None = None
    # Recordings may have any length and any number of channels, where a bare table may not.
    from_recordings: bool = False

    def take(self, rows: NDArray[np.intp]) -> "Context":
        table = self.covariates
        return replace(
            self,
            groups=None if self.groups is None else self.groups[rows],
            covariates=None if table is None else table.iloc[rows].reset_index(drop=True),
            spans=None if self.spans is None else [self.spans[row] for row in rows],
        )


class _ArrayHolder:
    def __init__(self, rows: NDArray[Any], context: Context) -> None:
        self.rows, self.context = rows, context
        self.__array_interface__ = rows.__array_interface__


class _ListHolder(list[Any]):
    context: Context
    rows: list[Any]


def attach(rows: Any, context: Context) -> Any:
    """Return an array or a list of ``rows`` in which ``attached`` finds the ``context``."""
    if isinstance(rows, np.ndarray):
        return np.asarray(_ArrayHolder(rows, context))
    listed = _ListHolder(rows)
    listed.context, listed.rows = context, list(rows)
    return listed


def attached(X: Any) -> Context | None:
    """The context that came with ``X``, unless its shape or its list has been changed since."""
    if isinstance(X, _ListHolder):
        return X.context if list(map(id, X)) == list(map(id, X.rows)) else None
    holder = getattr(X, "base", None)
    if isinstance(holder, _ArrayHolder) and holder.rows.shape == X.shape:
        return holder.context
    return None
