"""What a checked batch knows of its rows. It lives inside one call, and is never handed on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklchaos._core.descriptions.description import Description
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.windows import Spans


@dataclass(frozen=True, eq=False)
class Context:
    """The description that all rows share, and what is known of each."""

    description: Description = Description()  # noqa: RUF009
    groups: NDArray[Any] | None = None
    covariates: pd.DataFrame | None = None
    spans: Sequence[Spans] | None = None
    files: NDArray[Any] | None = None
    # The Recordings as they were given, for their annotations and the times of their events.
    sources: Sequence[Recording] | None = None
    # The rows with spans or channels that are marked bad. Their NaN is left out, not refused.
    marked: NDArray[np.bool_] | None = None
    # Described input may have any length and any number of channels, and comes back described.
    is_described: bool = False

    @classmethod
    def of(cls, recordings: Sequence[Recording], description: Description) -> "Context":
        def stated(name: str) -> NDArray[Any] | None:
            values = np.fromiter(map(attrgetter(name), recordings), object, len(recordings))
            return None if pd.isna(values).all() else values

        covariates = [recording.covariates for recording in recordings]
        spans: Any = [recording.spans for recording in recordings]
        marked = np.array([recording.is_marked for recording in recordings])
        return cls(
            description,
            stated("group"),
            pd.DataFrame(covariates, dtype=np.float64) if any(covariates) else None,
            None if spans[0] is None else spans,
            stated("file"),
            recordings,
            marked if marked.any() else None,
            is_described=True,
        )

    def take(self, rows: NDArray[np.intp]) -> "Context":
        def pick(values: Any) -> Any:
            if isinstance(values, pd.DataFrame):
                return values.iloc[rows].reset_index(drop=True)
            if isinstance(values, np.ndarray):
                return values[rows]
            return None if values is None else [values[row] for row in rows.tolist()]

        by_row = "groups", "covariates", "spans", "files", "sources", "marked"
        return replace(self, **{name: pick(getattr(self, name)) for name in by_row})

    def is_marked(self, row: int) -> bool:
        return self.marked is not None and bool(self.marked[row])

    def name(self, row: int) -> str:
        """How a message names a row."""
        return self.sources[row].name(row) if self.sources else f"Recording {row}"
