"""The times at which a series changes, and a verdict for each stretch between them."""

from itertools import pairwise
from typing import NamedTuple

from sklchaos._core.series import Floats
from sklchaos.detection import find_changes
from sklchaos.diagnosis._channels import judge_channels
from sklchaos.diagnosis._features import MIN_LENGTH
from sklchaos.diagnosis._model import SURE
from sklchaos.diagnosis._opinion import Doubt, Verdict
from sklchaos.diagnosis._verdict import SIZE_LIMIT
from sklchaos.measures._signal import EXCERPT_LENGTH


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
    # The search takes seconds in a long series, and runs there only on a sign of change.
    limit = SIZE_LIMIT if verdict.doubt is Doubt.CHANGES else EXCERPT_LENGTH
    if verdict.label == "transient" or x.shape[1] < 2 * MIN_LENGTH or x.size > limit:
        return []
    if not (points := find_changes(x).points.tolist()):
        return []
    regimes = []
    for start, stop in pairwise([0, *points, x.shape[1]]):
        part = judge_channels(x[:, start:stop])[0]
        regimes.append(Regime(start, stop, part.label, float(part.probabilities.max())))
    # Bursts that grow and collapse over and over, as a laser's do, are one chaotic motion.
    n_bursts = sum(regime.label == "transient" for regime in regimes)
    return [] if verdict.label == "chaotic" and n_bursts > 1 else regimes


def weigh_regimes(verdict: Verdict, regimes: list[Regime]) -> Verdict:
    """Withhold a verdict if its regimes are surely of different kinds."""
    sure = (regime.label for regime in regimes if regime.probability >= SURE)
    kinds = {label.removeprefix("quasi") for label in sure} - {"inconclusive"}
    is_news = len(kinds) > 1 and verdict.doubt is not Doubt.CHANGES
    return verdict.withheld(Doubt.CHANGES) if is_news else verdict
