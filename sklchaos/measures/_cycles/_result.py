"""The cycles of a signal, as users get them."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.series import Floats

FEW_LABELS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Cycles:
    """What :func:`~sklchaos.find_cycles` returns. :class:`~sklchaos.HRVFeatures` takes it as it is.

    Attributes
    ----------
    times : ndarray of shape (cycles,)
        When each cycle came, from the first sample: in seconds, or in samples without a rate.
    usable : ndarray of bool
        Which cycles can be trusted. Those in noise or motion, or beside a gap, cannot.
    typical : ndarray of bool
        Which usable cycles also have the usual shape. A ventricular beat has not, nor has a pulse
        that motion has bent: they count for a rate, and not for its variability.
    kind : {"ecg", "ppg", "any"}
        What the signal was taken for.
    dt : float or None
        Seconds between its samples.
    reason : str or None
        Why there are no cycles.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import find_cycles
    >>> cycles = find_cycles(np.sin(np.arange(300) / 5))
    >>> cycles.intervals[1:4].round(1)
    array([31.4, 31.4, 31.4])
    """

    times: Floats
    usable: NDArray[np.bool_]
    typical: NDArray[np.bool_]
    kind: str
    dt: float | None
    reason: str | None = None
    # The channel in which they were found, for its subject and for the plot.
    _source: Recording | None = field(default=None, repr=False)
    _pace: float = field(default=1.0, repr=False)
    # The times of the cycles that the user has taken out.
    _excluded: Floats = field(default_factory=lambda: np.empty(0), repr=False)

    @property
    def intervals(self) -> Floats:
        """The time from each cycle to the next. It is NaN unless both are usable."""
        return np.where(self.usable[:-1] & self.usable[1:], np.diff(self.times), np.nan)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each interval: its ``start`` and ``end``, and the marks of both its cycles."""
        marks = {name: getattr(self, name) for name in ("usable", "typical")}
        table = pd.DataFrame({"start": self.times[:-1], "end": self.times[1:]})
        return table.assign(**{name: mark[:-1] & mark[1:] for name, mark in marks.items()})

    def without(self, times: ArrayLike) -> "Cycles":
        """Return a copy in which the cycles at these times are not typical.

        :class:`~sklchaos.HRVFeatures` leaves them out even with ``clean=False``.

        Parameters
        ----------
        times : array-like
            Such as the times of the beats that a classifier or a cardiologist has labelled
            ectopic. Each marks the nearest cycle, if that is within a third of an interval.
        """
        given, typical, excluded = np.ravel(times), self.typical.copy(), self._excluded
        if given.dtype == bool:
            raise ValueError("without takes times, and not a mask. Pass cycles.times[mask].")
        if len(given) and len(self.times) > 1:
            nearest = np.searchsorted((self.times[:-1] + self.times[1:]) / 2, given)
            is_near = np.abs(self.times[nearest] - given) < np.median(np.diff(self.times)) / 3
            # A label may belong to a beat that was not found.
            is_beyond = np.median(given) > 2 * self.times[-1]
            if is_beyond or np.sum(~is_near) > max(FEW_LABELS, len(given) / 2):
                raise ValueError(
                    "Most of these times are near no cycle. Give them in the unit of cycles.times, "
                    "from the first sample: multiply sample numbers by dt."
                )
            typical[nearest[is_near]] = False
            excluded = np.union1d(excluded, self.times[nearest[is_near]])
        return replace(self, typical=typical, _excluded=excluded)

    def to_recording(self) -> Recording:
        """Return the intervals between typical cycles as a series of events, with their times.

        It keeps the subject, the file and the covariates. The other intervals are left out.
        """
        kept = self.typical[:-1] & self.typical[1:]
        known: dict[str, Any] = {
            n: getattr(self._source, n, None) for n in ("group", "covariates", "file")
        }
        return Recording(
            np.diff(self.times)[kept],
            channel_names="interval",
            units="s" if self.dt else None,
            times=self.times[1:][kept],
            **known,
        )

    def plot(self, ax: Any = None, *, start: float = 0.0, end: float | None = None) -> Any:
        """Draw the signal with a mark at each cycle.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        start, end : float, optional
            The part to draw, in the unit of ``times``. By default it ends after 40 cycles.

        Returns
        -------
        CyclesDisplay
            With ``ax_`` and ``figure_``.
        """
        from sklchaos.plotting import CyclesDisplay

        assert self._source is not None
        return CyclesDisplay(self._source, self, start=start, end=end).plot(ax)

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        if not len(self):
            return f"No cycles. {self.reason or ''}".strip()
        summary = (
            f"{len(self):,} cycles of kind {self.kind!r}: {self.usable.mean():.0%} usable, "
            f"{self.typical.mean():.0%} typical."
        )
        if np.isnan(intervals := self.intervals).all():
            return summary
        median = np.nanmedian(intervals)
        unit = f"s ({60 / median:.4g} a minute)" if self.dt else "samples"
        summary = f"{summary} Median interval {median:.3g} {unit}."
        if self._source is None:
            return summary
        covered = np.nansum(intervals) / (self._source.signal.shape[1] * (self.dt or 1))
        return f"{summary} Usable intervals cover {covered:.0%} of the signal."
