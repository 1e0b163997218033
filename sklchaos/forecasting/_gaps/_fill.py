"""Fill the gaps of a recording from its own dynamics."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm.auto import tqdm

from sklchaos._core.checks import integer_or_auto
from sklchaos._core.descriptions.marks import runs_of
from sklchaos._core.descriptions.time_index import with_time_index
from sklchaos._core.forms import in_form_of
from sklchaos._core.inputs import check_one
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats
from sklchaos.forecasting._gaps._bridges import Bridges, Gap, interpolate_linearly
from sklchaos.forecasting._gaps._trials import plan_for
from sklchaos.forecasting._linear import MIN_LENGTH
from sklchaos.forecasting._scale import check_bounds, scale_of
from sklchaos.measures._signal import orthonormal, periodogram, unexplained, waves

MaxGap = int | Literal["auto"]

# Gaps this short are filled even in white noise, where the best estimate is the mean, unless they
# may hide a season.
ALWAYS_FILLED = 3
# A longer gap is refused if more than this share of it cannot be inferred.
MAX_UNKNOWN_SHARE = 0.5
# A long recording is filled a stretch at a time. The model for the gaps that start in one
# stretch also learns from a margin on each side.
STRETCH, MARGIN = 20_000, 5_000
LONGEST_GAP = 100_000
# A season is unseen if this share of a cycle is always missing, and the cycle explains this share
# of the variance in the rest.
UNSEEN_SHARE, SEASONAL_SHARE = 0.2, 0.25
# Its frequency is read to this fraction of a cycle over the series.
FINE_PADDING = 32
# A step of an index that is this many times another is a hole, and no rounding.
HOLE = 1.5


def fill_gaps(
    x: Any,
    *,
    max_gap: MaxGap = "auto",
    bounds: Any = "auto",
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Any:
    """Fill each run of NaN from both of its sides, with the dynamics of the known samples.

    The models are those of :class:`ChaosForecaster`. Each is first tried on artificial gaps of
    the same length, which decide its weight and show whether such a gap can be filled at all.
    Other channels help where they are known. See :doc:`/guide/gaps`.

    Parameters
    ----------
    x : array of shape (time,) or (channels, time), Recording, Series or DataFrame
        One recording of at most 64 channels. A gap is NaN, masked, absent from a time index, or
        marked bad.
    max_gap : int or "auto", default="auto"
        With "auto", a gap of more than 3 samples is refused if over most of it the fill would be
        no better than the mean of the series. With a number, at most 100,000, every gap of up to
        that many samples gets its best estimate, and a longer one is refused.
    bounds : "auto", None or (low, high), default="auto"
        The values that no fill passes, as for :class:`ChaosForecaster`.
    n_jobs : int, optional
        The number of joblib workers that share a long recording. It does not change the result.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    ndarray, Recording, Series or DataFrame
        A copy of ``x`` in the same shape, in which the known samples are unchanged. A time index
        is sorted, and gains the rows that it lacked.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import fill_gaps
    >>> from sklchaos.datasets import simulate
    >>> x = simulate("lorenz", 3000)[0]
    >>> broken = x.copy()
    >>> broken[1500:1530] = np.nan
    >>> bool(abs(fill_gaps(broken) - x).max() < 0.05 * x.std())
    True
    """
    series, _ = check_one(x, allow_nan=True)
    if with_time_index(x) is None:
        even_numbers(x)
    return in_form_of(x, fill_channels(series, max_gap, bounds, n_jobs, verbose))


def even_numbers(x: Any) -> Any:
    """The index of a table as numbers, or None. Uneven ones are refused."""
    if not isinstance(x, pd.Series | pd.DataFrame) or x.index.nlevels > 1 or not len(x):
        return None
    numbers = pd.to_numeric(x.index, errors="coerce")
    steps = np.diff(np.asarray(numbers, np.float64))
    if len(steps) and (steps.min() <= 0 or steps.max() > HOLE * steps.min()):
        raise ValueError(
            "The index does not rise evenly. If it counts time, such as years, pass "
            "x.reindex(all_times), with every step in rising order: holes then become gaps. "
            "If the rows are consecutive, pass x.reset_index(drop=True)."
        )
    return None if numbers.hasnans else numbers


def check_max_gap(max_gap: Any) -> int | None:
    limit = integer_or_auto("max_gap", max_gap)
    if limit is not None and limit > LONGEST_GAP:
        raise ValueError(f"max_gap may be at most {LONGEST_GAP:,}, got {limit:,}.")
    return limit


def fill_channels(
    series: Floats,
    max_gap: MaxGap,
    bounds: Any = "auto",
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Floats:
    """A copy of ``(channels, time)`` without NaN."""
    limit = check_max_gap(max_gap)
    if np.isinf(series).any():
        raise ValueError("The series holds infinity. To fill those samples, set them to NaN first.")
    low, high = check_bounds(bounds, series)
    stretches: dict[int, list[tuple[int, Gap]]] = defaultdict(list)
    for channel, x in enumerate(series):
        for gap in _gaps_in(np.isnan(x)):
            if gap.length == len(x):
                raise ValueError(f"Channel {channel} holds nothing but NaN. Leave it out.")
            if gap.length > (limit or LONGEST_GAP):
                raise _refusal(channel, gap, f"the limit is {limit or LONGEST_GAP:,} samples")
            stretches[gap.start // STRETCH].append((channel, gap))
        if limit is None and (period := unseen_season(x)):
            reason = f"that part of the cycle of about {period} samples is never seen"
            raise _refusal(channel, max(_gaps_in(np.isnan(x)), key=lambda gap: gap.length), reason)
    filled, work = series.copy(), partial(_fill_stretch, series, limit is None)
    results = parallel_map(work, stretches.values(), n_jobs)
    for fills in tqdm(results, total=len(stretches), unit="stretch", disable=not verbose):
        for channel, gap, values in fills:
            filled[channel, gap.place] = values.clip(low[channel], high[channel])
    return filled


def unseen_season(x: Floats) -> int:
    """The period of a season of which the same part is always missing, or 0."""
    x = x[-STRETCH:]
    if not (frequency := _recurrence_of_gaps(x)):
        return 0
    times = np.flatnonzero(~np.isnan(x))
    cycle = waves(np.array([frequency, 2 * frequency]), times)
    terms = np.vstack([np.ones(len(times)), times, cycle], dtype=np.float64)
    before, after = (unexplained(x[times], orthonormal(terms[:n])).var() for n in (2, None))
    return round(1 / frequency) if after < (1 - SEASONAL_SHARE) * before else 0


def _recurrence_of_gaps(x: Floats) -> float:
    """The frequency of a cycle of which a large part is always missing, or 0."""
    missing, times = np.isnan(x), np.flatnonzero(~np.isnan(x))
    if missing.mean() < UNSEEN_SHARE / 2 or len(times) < MIN_LENGTH:
        return 0
    size = FINE_PADDING * len(x)
    power = periodogram(missing - missing.mean(), size=size)[2 * FINE_PADDING :]
    frequency = (2 * FINE_PADDING + power.argmax()) / size
    phases = np.sort(times * frequency % 1)
    unseen = np.diff(phases, append=phases[0] + 1).max() - frequency
    return frequency * (unseen >= max(UNSEEN_SHARE, (ALWAYS_FILLED - 0.5) * frequency))


def _gaps_in(missing: NDArray[np.bool_]) -> Iterator[Gap]:
    return (Gap(start, stop - start) for start, stop in runs_of(missing).tolist())


def _fill_stretch(
    series: Floats, judge: bool, gaps: list[tuple[int, Gap]]
) -> list[tuple[int, Gap, Floats]]:
    first = max(0, min(gap.start - max(MARGIN, 2 * gap.length) for _, gap in gaps))
    last = max(gap.place.stop + max(MARGIN, 2 * gap.length) for _, gap in gaps)
    rows = np.flatnonzero(~np.isnan(series[:, first:last]).all(axis=1)).tolist()
    stretch = series[rows, first:last]
    scale, known = scale_of(stretch), ~np.isnan(stretch)
    values = np.array([interpolate_linearly(x) for x in scale.apply(stretch)])
    # Gaps share a plan if their lengths are within a factor of 2, and they are at the same end.
    kinds: dict[int, dict[tuple[int, bool, bool], list[Gap]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for channel, gap in gaps:
        kind = (gap.length.bit_length(), gap.start == 0, gap.place.stop == series.shape[1])
        kinds[channel][kind].append(gap._replace(start=gap.start - first))
    fills = []
    for channel, groups in kinds.items():
        row = rows.index(channel)
        bridges = Bridges(values, known, row) if known[row].sum() >= MIN_LENGTH else None
        for group in groups.values():
            plan = bridges and plan_for(bridges, group)
            longest = max(group, key=lambda gap: gap.length)
            if judge and (longest.length > ALWAYS_FILLED or _recurrence_of_gaps(stretch[row])):
                _judge(
                    channel, longest._replace(shift=first), plan.unknown_share if plan else np.nan
                )
            for gap in group:
                estimate = plan.fill(gap) if plan else values[row, gap.place]
                fills.append((channel, gap._replace(shift=first), scale.undo(estimate)[row]))
    return fills


def _judge(channel: int, gap: Gap, unknown_share: float) -> None:
    if np.isnan(unknown_share):
        raise _refusal(channel, gap, "no known stretch is as long, so no fill can be tested")
    if unknown_share > MAX_UNKNOWN_SHARE:
        raise _refusal(channel, gap, "in trials, most of such a fill was no better than the mean")


def _refusal(channel: int, gap: Gap, reason: str) -> ValueError:
    insist = f", or pass max_gap={gap.length} to fill it" if gap.length <= LONGEST_GAP else ""
    return ValueError(
        f"The gap of {gap.length:,} samples at index {gap.place.start:,} of channel {channel} is "
        f"too long to fill: {reason}. Keep the windows without gaps with "
        f'Segmenter(window, gaps="skip"){insist}.'
    )
