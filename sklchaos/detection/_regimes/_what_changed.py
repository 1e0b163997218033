"""The measures that differ across a change, and those that drift within a regime."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sklchaos._core.series import Floats, Indices
from sklchaos.detection._regimes._breaks import drift_scores, fit_break
from sklchaos.detection._regimes._evidence import CUTS, Evidence
from sklchaos.detection._regimes._measure_test import threshold
from sklchaos.detection._regimes._measures import SIZE_MEASURES, Measure, measure_stretches
from sklchaos.detection._regimes._neighbor_test import THRESHOLD
from sklchaos.detection._regimes._windows import BLOCKS, DITHER, WindowSampler

# A measure is listed if it steps by this many standard errors.
LISTED_STEP = 3.0
# The first and the last value of a drift are medians over this share of its regime.
END_SHARE = 0.1


class Channels(NamedTuple):
    """What turns measures of the standardised channels back into the user's terms."""

    names: Sequence[str]
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, names: Sequence[str], signals: Iterable[Floats]) -> "Channels":
        return cls(names, *np.transpose([(signal.mean(), signal.std()) for signal in signals]))

    def name(self, measure: Measure) -> str:
        return " and ".join(self.names[channel] for channel in measure.channels)

    def in_units(self, measure: Measure, values: Floats) -> Floats:
        if measure.name not in SIZE_MEASURES:
            return values
        channel = measure.channels[0]
        return self.deviations[channel] * values + self.means[channel] * (measure.name == "mean")


def what_changed(
    sampler: WindowSampler,
    channels: Channels,
    start: int,
    stop: int,
    found: Evidence,
    neighbors: Evidence | None = None,
) -> Iterator[tuple[Any, ...]]:
    """Yield the measure, channel, window, values before and after, and the step."""
    cut = int(np.clip(round(BLOCKS * (found.point - start) / (stop - start)), CUTS[0], CUTS[-1]))
    if neighbors and (step := THRESHOLD * neighbors.curve[cut - CUTS[0]]) > LISTED_STEP:
        name = "all" if len(channels.names) > 1 else channels.names[0]
        yield "waveform", name, 0, np.nan, np.nan, step
    if found.measure and (found.is_drift_proof or found.measure.name == "level"):
        yield from _break_of_level(sampler, channels, start, stop, found, found.measure)
    for measured in measure_stretches(sampler, np.array([start]), stop - start):
        fit = fit_break(measured.block_ranks()[0], cut=cut)
        steps = np.copysign(fit.steps, fit.amounts[:, cut - CUTS[0]])
        sides = np.split(measured.values[0], [cut * len(measured.centres) // BLOCKS], axis=1)
        yield from _listed(channels, measured.measures, sides, steps, LISTED_STEP)


def what_drifts(
    sampler: WindowSampler, channels: Channels, start: int, stop: int, needed: float
) -> Iterator[tuple[Any, ...]]:
    """Yield the measure, channel, window, first and last value, and the score of the drift."""
    for measured in measure_stretches(sampler, np.array([start]), stop - start):
        values, count = measured.values[0], round(END_SHARE * len(measured.centres))
        ends = [values[:, :count], values[:, -count:]]
        scores = drift_scores(measured.block_ranks()[0], against_step=False)
        yield from _listed(channels, measured.measures, ends, scores, needed)


def _listed(
    channels: Channels, measures: list[Measure], sides: list[Floats], scores: Floats, needed: float
) -> Iterator[tuple[Any, ...]]:
    if np.abs(scores).max() <= needed:
        return
    medians = np.column_stack([np.median(side, axis=1) for side in sides])
    rows = list(zip(measures, medians, scores, strict=True))
    flat = {m.channels[0] for m, v, _ in rows if m.name == "standard deviation" and min(v) < DITHER}
    for measure, values, score in rows:
        # The shape of a flat regime would be that of the dither.
        is_defined = measure.name in SIZE_MEASURES or not flat.intersection(measure.channels)
        if is_defined and abs(score) > needed:
            before, after = channels.in_units(measure, values)
            yield measure.name, channels.name(measure), measure.window, before, after, score


def _break_of_level(
    sampler: WindowSampler,
    channels: Channels,
    start: int,
    stop: int,
    found: Evidence,
    measure: Measure,
) -> Iterator[tuple[Any, ...]]:
    """The slope or the level at the change, from a straight line on each side."""
    if not measure.is_level:
        return
    channel, own = measure.channels[0], sampler.only(measure.channels)
    sides: list[Indices] = [np.arange(start, found.point), np.arange(found.point, stop)]
    lines = np.array([np.polyfit(t - found.point, own.levels_at(t)[0], 1) for t in sides])
    slopes, levels = channels.deviations[channel] * lines.T
    is_kink = measure.name == "slope"
    before, after = slopes if is_kink else levels + channels.means[channel]
    step = np.copysign(found.score * threshold(sampler.n_channels), after - before)
    yield "slope" if is_kink else "level", channels.name(measure), 1, before, after, step
