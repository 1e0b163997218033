"""The times at which a series changes, and a verdict for each stretch between them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.detection import find_changes
from sklchaos.diagnosis._channels import judge_channels
from sklchaos.diagnosis._features import MIN_LENGTH, PIECE_LENGTH
from sklchaos.diagnosis._long_series import STRETCH, scan, thin
from sklchaos.diagnosis._model import SURE
from sklchaos.diagnosis._opinion import Doubt, Verdict

# Changes are sought in series of up to this many values: the first number if the verdict gives no
# sign of one, and the second if it does. The scan of stretches serves beyond that.
ROUTINE_SEARCH, LONGEST_SEARCH = 2**16, 2**20
# Where the verdict gives no sign of a change, one must be this sure.
CONFIDENCE = 0.975


class Regime(NamedTuple):
    """A stretch of a series between two changes.

    Attributes
    ----------
    start, stop : int
        Its samples are ``x[..., start:stop]``. Multiply by ``dt`` for times.
    label : str
        The verdict on it.
    probability : float
        That of its likeliest label.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import diagnose
    >>> from sklchaos.datasets import simulate
    >>> x = np.r_[simulate("henon", 2000)[0], np.sin(np.arange(2000) / 3)]
    >>> [(round(regime.stop, -2), regime.label) for regime in diagnose(x).regimes]
    [(2000, 'chaotic'), (4000, 'periodic')]
    """

    start: int
    stop: int
    label: str
    probability: float


def find_regimes(x: Floats, verdict: Verdict) -> list[Regime]:
    """The regimes of a ``(channels, time)`` array, or none if it has only one."""
    is_changing = verdict.doubt is Doubt.CHANGES
    points = [] if verdict.label == "transient" else _change_points(x, is_changing)
    if not points:
        return []
    regimes = []
    for start, stop in pairwise([0, *points, x.shape[1]]):
        part = judge_channels(x[:, start:stop])[0]
        regimes.append(Regime(start, stop, part.label, float(part.probabilities.max())))
    return regimes


def weigh_regimes(verdict: Verdict, regimes: list[Regime]) -> Verdict:
    """Withhold a verdict if its regimes are surely of different kinds."""
    sure = (regime.label for regime in regimes if regime.probability >= SURE)
    kinds = {label.removeprefix("quasi") for label in sure} - {"inconclusive"}
    is_news = len(kinds) > 1 and verdict.doubt is not Doubt.CHANGES
    return verdict.withheld(Doubt.CHANGES) if is_news else verdict


def _change_points(x: Floats, is_changing: bool) -> list[int]:
    points: list[int] = []
    limit = LONGEST_SEARCH if is_changing else ROUTINE_SEARCH
    if x.shape[1] >= 2 * MIN_LENGTH and x.size <= limit:
        changes = find_changes(x)
        points = changes.points[is_changing | (changes.confidence >= CONFIDENCE)].tolist()
    if points or not is_changing:
        return points
    for channel, step in (thin(channel) for channel in x if np.ptp(channel)):
        if len(channel) > PIECE_LENGTH:
            scores = scan(channel)[:-1]
            edges = 1 + np.flatnonzero(np.diff(scores > scores.max() / 2))
            if len(edges):
                return (edges * STRETCH * step).tolist()
    return []
