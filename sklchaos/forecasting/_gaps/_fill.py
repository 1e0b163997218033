"""Fill the gaps of a recording from its own dynamics."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, stats
from tqdm.auto import tqdm

from sklchaos._core.checks import integer_or_auto
from sklchaos._core.descriptions.marks import runs_of
from sklchaos._core.forms import in_form_of
from sklchaos._core.inputs import check_one
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats
from sklchaos.forecasting._gaps._bridges import Bridges, Gap, interpolate_linearly
from sklchaos.forecasting._gaps._seasons import ALWAYS_FILLED, recurrence_of_gaps, unseen_season
from sklchaos.forecasting._gaps._trials import plan_for, unusual_gaps
from sklchaos.forecasting._linear import MIN_LENGTH
from sklchaos.forecasting._scale import check_bounds, scale_of
from sklchaos.measures._signal import excerpt

MaxGap = int | Literal["auto"]

# A gap that is judged is refused if more than this share of it cannot be inferred.
MAX_UNKNOWN_SHARE = 0.5
# A long recording is filled a stretch at a time. The model for the gaps that start in one
# stretch also learns from a margin on each side.
STRETCH, MARGIN = 20_000, 5_000
LONGEST_GAP = 100_000
# Gaps at random times border so many of the most extreme samples this often.
CHANCE_EXTREMES = 1e-4
# Their usual density is taken within one of so many parts of the series.
PERIODS = 6


def fill_gaps(
    x: Any,
    *,
    max_gap: MaxGap = "auto",
    bounds: Any = "auto",
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Any:
    """Fill each run of NaN from both of its sides, with the dynamics of the known samples.

    It blends autoregressions, analogues and seasons. Each is first tried on artificial gaps of
    the same length, which decide its weight and show whether such a gap can be filled at all.
    Other channels help where they are known. See :doc:`/guide/gaps`.

    Parameters
    ----------
    x : array of shape (time,) or (channels, time), Recording, Series or DataFrame
        One recording of at most 64 channels. A gap is NaN, masked, absent from a time index, or
        marked bad.
    max_gap : int or "auto", default="auto"
        With "auto", a gap of more than 3 samples is refused if over most of it the fill would be
        no better than the mean of the series. So is a part of a season that is always missing.
        With a number, at most 100,000, every gap of up to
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
    series, description = check_one(x, allow_nan=True)
    return in_form_of(x, fill_channels(series, max_gap, bounds, description.dt, n_jobs, verbose))


def check_max_gap(max_gap: Any) -> int | None:
    limit = integer_or_auto("max_gap", max_gap)
    if limit is not None and limit > LONGEST_GAP:
        raise ValueError(f"max_gap may be at most {LONGEST_GAP:,}, got {limit:,}.")
    return limit


def fill_channels(
    series: Floats,
    max_gap: MaxGap,
    bounds: Any = "auto",
    dt: float | None = None,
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
        if limit is None and (period := unseen_season(x, dt)):
            reason = f"that part of the cycle of about {period} samples is never seen"
            raise _refusal(channel, max(_gaps_in(np.isnan(x)), key=lambda gap: gap.length), reason)
        if limit is None:
            _warn_of_range(channel, x)
    filled, work = series.copy(), partial(_fill_stretch, series, limit is None)
    results = parallel_map(work, stretches.values(), n_jobs)
    doubtful: list[tuple[int, int]] = []
    for fills, unusual in tqdm(results, total=len(stretches), unit="stretch", disable=not verbose):
        doubtful += unusual
        for channel, gap, values in fills:
            filled[channel, gap.place] = values.clip(low[channel], high[channel])
    if doubtful:
        warnings.warn(
            f"Around {len(doubtful):,} gap(s), such as that at index {doubtful[0][1]:,} of channel "
            f"{doubtful[0][0]}, the series behaves unlike elsewhere, as at a lone peak or a "
            "change. The fill there may be far off. Look at it, and pass max_gap= to accept it.",
            stacklevel=3,
        )
    return filled


def _gaps_in(missing: NDArray[np.bool_]) -> Iterator[Gap]:
    return (Gap(start, stop - start) for start, stop in runs_of(missing).tolist())


def _warn_of_range(channel: int, x: Floats) -> None:
    """Samples beyond a sensor's range leave gaps between the most extreme of the others."""
    x = excerpt(x)  # All of a day's samples would take several copies of it.
    missing = np.isnan(x)
    if not (count := len(runs_of(missing))) or missing.all():
        return
    borders, known = ndimage.binary_dilation(missing)[~missing], x[~missing]
    # Gaps may also be dense in a time whose level happens to be extreme.
    nearby = ndimage.uniform_filter1d(borders.astype(np.float64), 1 + len(known) // PERIODS)
    for side, sign in ("highest", -1), ("lowest", 1):
        extremes = np.argpartition(sign * known, min(count, len(known)) - 1)[:count]
        chance = max(borders.mean(), nearby[extremes].mean())
        if stats.binom.sf(borders[extremes].sum() - 1, count, min(chance, 1)) < CHANCE_EXTREMES:
            warnings.warn(
                f"The gaps of channel {channel} lie among its {side} values. If those samples are "
                "missing because they left the sensor's range, the fills understate them. Pass "
                "max_gap= to accept that.",
                stacklevel=4,
            )


def _fill_stretch(
    series: Floats, judge: bool, gaps: list[tuple[int, Gap]]
) -> tuple[list[tuple[int, Gap, Floats]], list[tuple[int, int]]]:
    """The fills, and the channel and the start of each gap with unusual surroundings."""
    first = max(0, min(gap.start - max(MARGIN, 2 * gap.length) for _, gap in gaps))
    last = max(gap.place.stop + max(MARGIN, 2 * gap.length) for _, gap in gaps)
    rows = np.flatnonzero(~np.isnan(series[:, first:last]).all(axis=1)).tolist()
    stretch = series[rows, first:last]
    scale, known = scale_of(stretch), ~np.isnan(stretch)
    values = np.array([interpolate_linearly(x) for x in scale.apply(stretch)])
    heights = -scale.apply(np.zeros((len(rows), 1)))[:, 0]
    # Gaps share a plan if their lengths are within a factor of 2, and they are at the same end.
    kinds: dict[int, dict[tuple[int, bool, bool], list[Gap]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for channel, gap in gaps:
        kind = (gap.length.bit_length(), gap.start == 0, gap.place.stop == series.shape[1])
        kinds[channel][kind].append(gap._replace(start=gap.start - first))
    fills, unusual = [], []
    for channel, groups in kinds.items():
        row = rows.index(channel)
        bridges = (
            Bridges(values, known, row, heights[row]) if known[row].sum() >= MIN_LENGTH else None
        )
        do_recur = judge and recurrence_of_gaps(stretch[row])
        for group in groups.values():
            plan = bridges and plan_for(bridges, group)
            longest = max(group, key=lambda gap: gap.length)
            if do_recur or (judge and longest.length > ALWAYS_FILLED):
                _judge(
                    channel, longest._replace(shift=first), plan.unknown_share if plan else np.nan
                )
            if judge and bridges and longest.length > ALWAYS_FILLED:
                unusual += [(channel, first + gap.start) for gap in unusual_gaps(bridges, group)]
            for gap in group:
                estimate = plan.fill(gap) if plan else values[row, gap.place]
                if bridges and gap.length > ALWAYS_FILLED:
                    estimate = bridges.after_break(gap, estimate)
                fills.append((channel, gap._replace(shift=first), scale.undo(estimate)[row]))
    return fills, unusual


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
