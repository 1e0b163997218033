"""Resampling a rhythm to equally many samples a cycle."""

from dataclasses import KW_ONLY, replace
from typing import Any

import numpy as np

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice, check_integer, check_positive
from sklchaos._core.descriptions.description import Description
from sklchaos._core.descriptions.marks import longest, runs_of
from sklchaos._core.descriptions.recording import Recording, default_names
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos._core.series import Floats, agreed_dt
from sklchaos._core.windows import window_of
from sklchaos.measures._cycles import are_whole, cycle_grid, find_cycles

MAX_SAMPLES, MAX_VALUES = 100_000, 2**28
MIN_CYCLES = 2
# An interval beyond this factor of the median holds two cycles, or half of one.
MAX_STRAY = 1.6
# Cycles that are this many times longer in one recording than in another are not the same thing.
MAX_SPREAD = 1.7
# The shortest recording of a study is sometimes held out, and may lack this share of the cycles.
SHORTFALL = 0.1
# The spline takes in so many samples beyond the cycles, so that its ends do not bend them.
SPLINE_MARGIN = 8


@with_constructor
class CycleNormalizer(SeriesTransformer):
    """Keep a fixed number of cycles of each recording, resampled to equally many samples a cycle.

    Measures of gait then depend neither on the speed nor on the duration of a walk [England2007]_.
    The cycles are the first of the longest run that is unbroken. Recordings come out with
    ``dt = 1 / samples``, so their time is in cycles. See :doc:`/guide/cycles`.

    Parameters
    ----------
    samples : int, default=100
        Samples a cycle.
    n_cycles : int, "auto" or None, default="auto"
        How many cycles to keep. ``"auto"`` learns the most that every recording in ``fit`` has,
        and lets a later one be a tenth short. Otherwise a recording with fewer is refused.
        None keeps the whole run of each.
    stretch : {"each", "whole"}, default="each"
        ``"each"`` gives every cycle exactly ``samples``. ``"whole"`` stretches the run evenly to
        that many on average, which keeps the differences between the durations of its cycles.
    events : str, optional
        The label of the annotations that begin the cycles, such as heel strikes. By default the
        cycles come from :func:`~sklchaos.find_cycles`, with ``kind="any"``.
    channel : int or str, optional
        The channel in which cycles are found, by default all. Every channel is resampled.
    period : float, optional
        Roughly how long a cycle is, in seconds, or in samples without a rate. It tells strides
        from steps. Without it, a recording whose cycles are far from the others' is refused.
    dt : float, optional
        Seconds between samples. Recordings state their own.

    Attributes
    ----------
    n_cycles_ : int or None
        The number of cycles that is kept.
    period_ : float
        The median length of a cycle in ``fit``, in the unit of ``period``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.preprocessing import CycleNormalizer
    >>> walks = [np.sin(np.arange(2000) / pace) for pace in (8, 9, 10)]
    >>> CycleNormalizer(n_cycles=25).fit_transform(walks)[0].shape
    (2500,)
    """

    samples: int = 100
    _: KW_ONLY
    n_cycles: int | str | None = "auto"
    stretch: str = "each"
    events: str | None = None
    channel: int | str | None = None
    period: float | None = None
    dt: float | None = None

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_integer("samples", self.samples, 2, MAX_SAMPLES)
        check_choice("stretch", self.stretch, ("each", "whole"))
        is_auto = isinstance(self.n_cycles, str) and self.n_cycles == "auto"
        if not is_auto and self.n_cycles is not None:
            check_integer("n_cycles", self.n_cycles, MIN_CYCLES)
        if self.period is not None:
            check_positive("period", self.period)
        runs = [self._run(recordings, row) for row in range(len(recordings))]
        periods = np.array([self._period(run) for run in runs])
        self.period_ = float(np.median(periods))
        fastest, slowest = (
            recordings.context.name(int(f(periods))) for f in (np.argmin, np.argmax)
        )
        self._check_alike(fastest, periods.min(), slowest, periods.max())
        counts = [len(run) - 1 for run in runs]
        self.n_cycles_: Any = min(counts) if is_auto else self.n_cycles
        if is_auto and min(counts) < np.median(counts) / 2:
            raise ValueError(
                f"{recordings.context.name(int(np.argmin(counts)))} has only {min(counts)} cycles "
                f"in a row, where most have {np.median(counts):.0f}. Leave it out, or pass "
                f"n_cycles={min(counts)} to cut all to that many."
            )

    def _check_alike(self, name: str, period: float, other: str, other_period: float) -> None:
        if self.period is None and not 1 / MAX_SPREAD < period / other_period < MAX_SPREAD:
            raise ValueError(
                f"{name} has cycles of {period:.3g}. {other} had ones of {other_period:.3g}. One "
                "may be steps and the other strides: give the period that you mean. If the rates "
                "do differ so much, normalise each recording in a call of its own."
            )

    def _transform(self, recordings: Batch) -> Any:
        grids = [self._grid(recordings, row) for row in range(len(recordings))]
        pairs = zip(recordings, grids, strict=True)
        output = recordings.restore([_sampled(window_of(x), grid)[None] for x, grid in pairs])
        sources = recordings.context.sources
        if sources:
            sources = [self._in_cycles(*pair) for pair in zip(sources, grids, strict=True)]
        return self._hand_on(output, recordings, sources=sources)

    def _in_cycles(self, source: Recording, grid: Floats) -> Recording:
        """The source with the annotations that begin within the kept cycles, timed in cycles."""
        if (marks := source.annotations) is None:
            return source
        seconds, cycles = grid * (self._step() or 1), np.arange(len(grid)) / self.samples
        marks = marks[marks["onset"].between(seconds[0] - 1e-9, seconds[-1])]
        onsets, ends = (
            np.interp(marks["onset"] + lasted, seconds, cycles)
            for lasted in (0, marks.get("duration", 0))
        )
        marks = marks.assign(onset=onsets, duration=ends - onsets)
        return replace(source, dt=None, annotations=marks.reset_index(drop=True))

    def _describe_output(self, description: Description) -> Description:
        return replace(description, dt=1 / self.samples)

    def _step(self) -> float | None:
        return agreed_dt(self.dt, self.description_.dt)

    def _period(self, run: Floats) -> float:
        return float(np.median(np.diff(run))) * (self._step() or 1)

    def _run(self, recordings: Batch, row: int) -> Floats:
        """The fractional samples at which the cycles of the longest run begin, and its end."""
        name, known = recordings.context.name(row), recordings.description
        if recordings.windowed or known.events:
            raise ValueError(
                "CycleNormalizer needs whole, sampled waves. Put it before a segmenter."
            )
        signal, dt = np.asarray(window_of(recordings[row])), self._step()
        is_live = np.isfinite(signal).any(axis=1)  # a bad channel is NaN throughout
        if self.events is None:
            names: Any = np.array(known.channel_names or default_names(len(signal)))
            wave = Recording(signal, dt, names, bad_channels=names[~is_live & is_live.any()])
            cycles = find_cycles(wave, kind="any", channel=self.channel, period=self.period)
            times, is_sound = cycles.times / (dt or 1), np.isfinite(cycles.intervals)
        else:
            times = self._marked_events(recordings, row)
            times = times[(times >= 0) & (times <= signal.shape[1] - 1)]
            is_sound = np.ones(max(0, len(times) - 1), bool)
        if is_sound.any():
            intervals = np.diff(times)
            is_sound &= np.abs(np.log(intervals / np.median(intervals))) < np.log(MAX_STRAY)
            is_sound &= are_whole(signal, np.floor(times[:-1]), np.ceil(times[1:]) + 1)
        first, stop = longest(runs_of(is_sound))
        if stop - first < MIN_CYCLES:
            raise ValueError(
                f"{name} has no run of cycles. Look at find_cycles(x, kind='any').plot(), and give "
                "channel, period or events; or leave it out."
            )
        run = times[first : stop + 1]
        if self.period and not 1 / MAX_STRAY < self._period(run) / self.period < MAX_STRAY:
            raise ValueError(
                f"The events of {name} come every {self._period(run):.3g}, and period is "
                f"{self.period:g}. If they mark both feet, give each foot a label of its own."
            )
        return run

    def _marked_events(self, recordings: Batch, row: int) -> Floats:
        sources = recordings.context.sources
        marks = sources[row].annotations if sources else None
        labels = [] if marks is None else sorted(set(marks["label"]), key=str)
        if marks is None or self.events not in labels:
            raise ValueError(
                f"{recordings.context.name(row)} has no annotations with the label "
                f"{self.events!r}. Its labels are {labels[:20]}."
            )
        return np.unique(marks["onset"][marks["label"] == self.events]) / self._dt()

    def _grid(self, recordings: Batch, row: int) -> Floats:
        """The fractional samples of the input at which the output is taken."""
        run, name = self._run(recordings, row), recordings.context.name(row)
        period, count = self._period(run), self.n_cycles_ or len(run) - 1
        self._check_alike(name, period, "The usual recording in fit", self.period_)
        if self.n_cycles == "auto" and len(run) >= (1 - SHORTFALL) * count:
            count = min(count, len(run) - 1)
        if len(run) <= count:
            raise ValueError(
                f"{name} has {len(run) - 1} cycles in a row, and {count} are needed. Leave it "
                "out, or fit with fewer n_cycles."
            )
        if count * self.samples * recordings.n_channels > MAX_VALUES:
            raise ValueError(f"{name} would have over {MAX_VALUES:,} values. Use fewer samples.")
        if self.stretch == "each":
            return cycle_grid(run[:count], run[1 : count + 1], self.samples).ravel()
        return cycle_grid(run[:1], run[count : count + 1], count * self.samples)[0]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _sampled(signal: Any, grid: Floats) -> Floats:
    from scipy.interpolate import CubicSpline

    start = max(0, int(grid[0]) - SPLINE_MARGIN)
    part = np.asarray(signal[:, start : int(grid[-1]) + SPLINE_MARGIN], np.float64)
    output = np.full((len(part), len(grid)), np.nan)
    for channel, values in zip(output, part, strict=True):
        if len(known := np.flatnonzero(np.isfinite(values))):
            channel[:] = CubicSpline(start + known, values[known])(grid)
    return output
