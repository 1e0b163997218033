"""A series that is one waveform over and over is judged by the timing and size of its events."""

from dataclasses import dataclass

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.diagnosis._features import MIN_LENGTH


@dataclass(frozen=True, eq=False)
class Events:
    """The beats, steps or spikes of a series that repeats one waveform.

    Attributes
    ----------
    times : ndarray
        When each came, in the unit of ``dt``.
    labels : dict of str to str
        The verdicts on their ``"intervals"``, their ``"heights"`` and the ``"depths"`` between
        them, as far as those vary. Empty if there are too few events.
    is_ordered : bool
        Whether one of these sequences follows a nonlinear rule that a shuffle would destroy.
    needed : int
        How many events it takes to judge the sequences.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import diagnose
    >>> times = np.random.default_rng(0).normal(50, 6, 40).cumsum()
    >>> x = np.exp(-((np.arange(2100) - times[:, None]) ** 2) / 18).sum(axis=0)
    >>> events = diagnose(x).events
    >>> len(events.times), events.needed, events.is_ordered
    (39, 101, False)
    """

    times: Floats
    labels: dict[str, str]
    is_ordered: bool
    needed: int = MIN_LENGTH + 1

    def __str__(self) -> str:
        intervals = np.diff(self.times)
        found = (
            f"one waveform, {len(self.times):,} times, {intervals.mean():.3g} ± "
            f"{intervals.std():.2g} apart. "
        )
        if len(self.times) < self.needed:
            order = "Their order follows a rule" if self.is_ordered else "Their order shows no rule"
            return f"{found}{order}; it takes {self.needed} to judge their timing and size."
        verdicts = ", ".join(f"{name} {label}" for name, label in self.labels.items())
        return found + (f"Their sequences: {verdicts}." if verdicts else "They do not vary.")
