"""Which columns an answer rests on: swap them with those of a rival, and ask the model again."""

from collections.abc import Callable, Sequence

import numpy as np

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.table import Table

BATCH_VALUES = 2**23


def swap_shares(
    lead: Callable[[Table], Floats], row: Table, rival: Table, groups: Sequence[Indices]
) -> Floats:
    """Each group's share of the way from ``rival`` to ``row``. They add up to 1, or are all 0.

    Groups repeat each other, so taking one away may change nothing, though it would do alone. Its
    effect is the mean of both: the first and the last term of its Shapley value.
    """
    effects = np.zeros(len(groups))
    for base, other, sign in (rival, row, 1), (row, rival, -1):
        before = lead(base[None])[0]
        for some in slices(len(groups), BATCH_VALUES // len(row)):
            table = np.tile(base, (len(groups[some]), 1))
            for changed, columns in zip(table, groups[some], strict=True):
                changed[columns] = other[columns]
            effects[some] += sign * (lead(table) - before)
    effects = np.maximum(effects, 0)
    return effects / (effects.sum() or 1)
