"""A signal with a mark at each of its cycles."""

from typing import Any

import numpy as np

from sklchaos._core.descriptions.recording import Recording
from sklchaos.measures._cycles import Cycles
from sklchaos.plotting._base import BLUE, GREY, ORANGE, Display, add_legend, add_note, label_axes

DEFAULT_CYCLES, MAX_SAMPLES = 40, 200_000


class CyclesDisplay(Display):
    """Part of a signal, with its typical, other usable and unusable cycles.

    Parameters
    ----------
    recording : Recording
        The signal. Its first channel is drawn.
    cycles : Cycles
        From :func:`~sklchaos.find_cycles`.
    start, end : float, optional
        The part to draw, in the unit of the cycles' times. By default it ends after 40 cycles.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import find_cycles
    >>> find_cycles(np.sin(np.arange(300) / 5)).plot().ax_.get_xlabel()
    'Time (samples)'
    """

    _figure_size = (9.0, 3.2)

    def __init__(
        self, recording: Recording, cycles: Cycles, *, start: float = 0.0, end: float | None = None
    ) -> None:
        self.recording, self.cycles, self.start, self.end = recording, cycles, start, end

    def _draw(self, ax: Any) -> None:
        cycles, dt, length = self.cycles, self.cycles.dt or 1, self.recording.signal.shape[1]
        later = cycles.times[cycles.times >= self.start]
        end = self.end or (later[DEFAULT_CYCLES] if len(later) > DEFAULT_CYCLES else length * dt)
        first, stop = max(0, round(self.start / dt)), min(length, round(end / dt))
        if first >= stop:
            raise ValueError(f"start and end must lie from 0 to {length * dt:g}, in that order.")
        step = -(-(stop - first) // MAX_SAMPLES)
        times, values = np.arange(first, stop, step) * dt, self.recording.signal[0, first:stop:step]
        ax.plot(times, values, color=GREY, linewidth=0.7)
        label_axes(ax, f"Time ({'s' if cycles.dt else 'samples'})", self.recording.channel_names[0])
        if cycles.reason:
            add_note(ax, cycles.reason)
            return
        is_shown = (cycles.times >= times[0]) & (cycles.times <= times[-1])
        marks = {
            "Typical": (cycles.typical, "o", BLUE),
            "Usable, of another shape": (cycles.usable & ~cycles.typical, "^", ORANGE),
            "Not usable": (~cycles.usable, "x", "black"),
        }
        handles = []
        for mask, marker, color in marks.values():
            at = cycles.times[mask & is_shown]
            handles += ax.plot(at, np.interp(at, times, values), marker, color=color, ms=4)
        add_legend(ax, handles, list(marks), ncols=3, loc="lower left", bbox_to_anchor=(0, 1))
