"""Which stretch of a channel an answer rests on: cover it up, and ask the model again.

The cover is another part of the same channel. Silence or noise would be input of another kind, and
the answer would change for that reason alone. A copy adds an echo, and a reversed copy turns rises
into falls, so both are tried and the smaller effect counts.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats
from sklchaos._core.windows import covering_starts

# Windows of these fractions of the recording, overlapping by half, are all tried.
COARSE, FINE = 4, 8
# The best is then halved for as long as a half keeps this share of its effect.
KEPT_SHARE = 0.6
LEAST_WIDTH, LEAST_SAMPLES = 4, 16
# How far along the recording each cover comes from, and in which direction it is read.
COVERS = ((1 / 3, 1), (2 / 3, -1))
FADED_SHARE = 1 / 8


class Trial(NamedTuple):
    start: int
    stop: int
    effect: float  # the share of the answer's lead that is lost without this stretch


def trace_channel(
    series: Floats, losses: Callable[[Iterator[Floats]], Floats]
) -> tuple[Trial, list[Trial]]:
    """The stretch that matters most, and the effect all along the series.

    ``losses`` gives the share of the lead that is lost with each of some changed series.
    """

    def tried(start: int, stop: int, width: int) -> list[Trial]:
        width = max(width, LEAST_WIDTH)
        count = max(round(2 * (stop - start) / width) - 1, 1)
        starts = (start + covering_starts(stop - start, width, count)).tolist()
        effects = losses(x for first in starts for x in _covered(series, first, width))
        least = effects.reshape(len(starts), -1).min(axis=1).tolist()
        return [Trial(a, a + width, effect) for a, effect in zip(starts, least, strict=True)]

    def strongest(trials: list[Trial]) -> Trial:
        return max(trials, key=lambda trial: trial.effect)

    length = len(series)
    best, profile = strongest(tried(0, length, length // COARSE)), tried(0, length, length // FINE)
    narrower, most = strongest(profile), best.effect
    while narrower.effect >= KEPT_SHARE * most:
        best, most = narrower, max(most, narrower.effect)
        if best.stop - best.start < 2 * LEAST_WIDTH or most <= 0:
            break
        narrower = strongest(tried(best.start, best.stop, (best.stop - best.start) // 2))
    return best, profile


def _covered(series: Floats, start: int, width: int) -> Iterator[Floats]:
    """Copies in which the window has faded into another part, brought to the level of its ends."""
    fade = max(int(FADED_SHARE * width), 1)
    start, stop = max(start - fade, 0), min(start + width + fade, len(series))
    own, room = series[start:stop], len(series) - (stop - start) + 1
    places = np.arange(len(own))
    inside = np.minimum(places + fade * (start == 0), places[::-1] + fade * (stop == len(series)))
    # Sine and cosine keep the power of two unrelated signals steady through the fade.
    angles = np.pi / 2 * np.minimum((inside + 0.5) / fade, 1)
    # The ends say where a drifting series lies. In noise they are chance, and would add a drift.
    centred = series - (mean := series.mean())
    persistence = max(centred[fade:] @ centred[:-fade], 0) / (centred @ centred or 1)

    def level(part: Floats) -> Floats:
        ends = np.linspace(part[:fade].mean(), part[-fade:].mean(), len(part))
        return mean + persistence * (ends - mean)

    for shift, direction in COVERS:
        cover = series[(start + round(shift * room)) % room :][: len(own)][::direction]
        changed = series.copy()
        changed[start:stop] = level(own) + np.cos(angles) * (own - level(own))
        changed[start:stop] += np.sin(angles) * (cover - level(cover))
        yield changed
