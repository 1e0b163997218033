"""One recording as the functions of this package read it, and the times of its stretches."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sklchaos._core.descriptions.description import Description
from sklchaos._core.descriptions.recording import Recording, default_names
from sklchaos._core.descriptions.sources import as_recording
from sklchaos._core.inputs import check_one
from sklchaos._core.series import Floats, Indices, agreed_dt
from sklchaos._core.window_times import span_times

# Channels are taken together if that leaves this share of the fullest one's samples.
SHARED_SAMPLES = 0.97
# A pause between events lasts this many of their usual steps.
LONG_PAUSE = 10


@dataclass(frozen=True, eq=False)
class Series:
    """Checked samples, in which every gap is NaN or infinite."""

    signal: Floats
    description: Description = Description()  # noqa: RUF009
    times: Floats | None = None  # of a series of events
    group: Any = None
    covariates: dict[str, Floats] = field(default_factory=dict)  # a value for each sample

    @property
    def length(self) -> int:
        return self.signal.shape[1]

    @property
    def channel_names(self) -> list[str]:
        return list(self.description.channel_names or default_names(len(self.signal)))

    @property
    def unit(self) -> str:
        return "s" if self.description.dt or self.times is not None else "samples"

    def part(self, start: int, stop: int | None = None) -> "Series":
        times = None if self.times is None else self.times[start:stop]
        covariates = {name: values[start:stop] for name, values in self.covariates.items()}
        return replace(self, signal=self.signal[:, start:stop], times=times, covariates=covariates)

    def is_whole(self) -> bool:
        """Whether it has samples and no gap. For events, a pause of most of the time is one."""
        if self.times is not None and self.length > 2:
            steps = np.diff(self.times)
            if steps.max() > steps.sum() / 2 and steps.max() > LONG_PAUSE * np.median(steps):
                return False
        return self.length > 0 and bool(np.isfinite(self.signal).all())

    def recording(self) -> Recording:
        known = self.description
        return Recording(
            self.signal,
            known.dt,
            known.channel_names,
            units=known.units,
            group=self.group,
            covariates={name: np.median(values) for name, values in self.covariates.items()},
            times=self.times,
        )

    def channel_groups(self) -> list[tuple[Indices, Any]]:
        """Channels whose gaps nearly agree, each group with the samples that all of it has."""
        known = np.isfinite(self.signal)
        if known.all():
            return [(np.arange(len(known)), range(self.length))]  # A range takes no memory.
        counts, groups = known.sum(axis=1), list[tuple[list[int], Any]]()
        for row in np.argsort(-counts, kind="stable"):
            for rows, shared in groups:
                if np.count_nonzero(shared & known[row]) >= SHARED_SAMPLES * counts[rows[0]]:
                    rows.append(row)
                    shared &= known[row]
                    break
            else:
                groups.append(([row], known[row]))
        return [(np.sort(rows), np.flatnonzero(shared)) for rows, shared in groups]

    def values(self, rows: Indices, samples: Any) -> Floats:
        """Those of one of the ``channel_groups``."""
        return self.signal if isinstance(samples, range) else self.signal[np.ix_(rows, samples)]

    def times_of(self, samples: Indices) -> Floats:
        return self.spans(samples, samples + 1)["start"].to_numpy(np.float64)

    def spans(self, starts: ArrayLike, stops: ArrayLike, offset: int = 0) -> pd.DataFrame:
        """The ``start`` and ``end`` of stretches, in a series that follows ``offset`` samples."""
        shift = offset if self.times is None else 0
        starts, stops = (np.asarray(edges, np.intp) + shift for edges in (starts, stops))
        return span_times(starts, stops, self.description.dt, self.times)


def read_series(x: Any, dt: float | None = None, like: Description | None = None) -> Series:
    """Check ``x``, and bring it to the channels, units and rate that it must be ``like``."""
    x = x[0] if isinstance(x, list) and len(x) == 1 and isinstance(x[0], Recording) else x
    x = as_recording(x.to_recording() if hasattr(x, "to_recording") else x)
    signal, description = check_one(x, like, allow_nan=True)
    if description.events and dt is not None:
        raise ValueError("This is a series of events, which has its own times. Leave dt out.")
    description = replace(description, dt=agreed_dt(dt, description.dt))
    if not isinstance(x, Recording):
        return Series(signal, description)
    covariates = {name: np.broadcast_to(v, signal.shape[1]) for name, v in x.covariates.items()}
    return Series(signal, description, x.times, x.group, covariates)
