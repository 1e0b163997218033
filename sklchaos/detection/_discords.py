"""Stretches whose windows lie far from their nearest normal ones, at any length and in any form.

Each length and form gives a profile of such distances, as the matrix profile does for one. Its
peaks are measured against its own lesser peaks, so a profile that is all noise has little say.
A pause lies amid all other windows and matches itself, so stillness has a profile of its own.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sklchaos._core.series import Floats, Indices
from sklchaos.detection._delays import half_a_sample_later
from sklchaos.detection._nearest import References
from sklchaos.detection._views import (
    FORMS,
    MAX_VALUES,
    ROUNDING,
    Views,
    chance_step,
    wandering_range,
)

SHORTEST_WINDOW = 4
# The normal samples span at least this many of the longest window.
MIN_WINDOWS = 8
# Windows are thinned evenly to this many normal ones, which makes the time linear in the length.
MAX_REFERENCES = 2**15
# Without a normal part, a window is normal if it has matches in so many of so many parts.
RANK, PARTS = 4, 24
# Distances below a quantile of a pilot sample are not worked out.
FLOOR_QUANTILE, PILOT = 0.9, 128
# A grid matters from this step on, in standard deviations.
COARSE = 0.1
# A slip of the clock moves a window by half a sample's change, to within this factor either way.
NO_SLIP = 8
# Chaos lingers too, but more briefly. A spread counts as at least this share of the usual one.
SHORTEST_PAUSE, STILLEST = 64, 0.01
# At one of its ends a pause is this many times stiller than the next window. A drift is not.
ABRUPT = 2.0
# Peaks of these ranks, counted from 1, set the ordinary height.
ORDINARY_RANKS = np.array([2, 4, 8, 16, 32])
# Peaks that are closer than two windows, or than this many samples, are one.
MIN_APART = 64
# A peak falls by this share of its logarithmic height before the profile rises to a higher one.
PROMINENCE = 0.5
# However often x strays, its ordinary height is at most this logarithm above the normal part's.
MAX_EXCESS = 0.4
# The scatter of the logarithms of the peaks counts as at least this. A series of n windows shows
# its ordinary height less surely, which adds the second number over the root of n.
LEAST_SCATTER, SCATTER_OF_FEW = 0.2, 7.0
# Scores add up as this power, so that one clear profile outweighs several vague ones.
POWER = 2
MAX_STRETCHES = 1000
# Few stationary series score above this. examples/benchmarks/discords.py checks it.
THRESHOLD = 2.5

# The score, start, stop, window and form of a stretch that is strange in one way.
Sighting = tuple[float, int, int, int, str]


class Profile(NamedTuple):
    starts: Indices
    distances: Floats
    normal_starts: Indices  # of windows of the normal part, which were matched with its others
    normal_distances: Floats
    floor: float


def profiles(channel: Floats, n_normal: int) -> Iterator[tuple[int, str, Profile]]:
    """The first ``n_normal`` samples are the normal part. Starts count from its end."""
    length, n_references = len(channel), n_normal or len(channel)
    views = Views(channel, wandering_range(channel, n_normal))
    chance = chance_step(channel[:n_references])
    later = half_a_sample_later(channel, n_normal) if n_normal else None
    slipped = None if later is None else Views(later, views.free)
    longest = min(n_references // MIN_WINDOWS, length - n_normal)
    windows = SHORTEST_WINDOW * 2 ** np.arange((longest // SHORTEST_WINDOW).bit_length())
    for window, form in product(windows.tolist(), FORMS):
        if form != "level" and window < MAX_VALUES:
            continue
        step = max(2, window // (4 if form == "texture" or window <= MAX_VALUES else 8))
        thinning = max(window // 32, -(-n_references // MAX_REFERENCES))
        places = views.whole(np.arange(0, n_references - window + 1, thinning), window)
        own = np.r_[n_normal : length - window : step, length - window]
        own = views.whole(own, window)
        held_out = places[:: max(1, step // thinning)] if n_normal else places[:0]
        parts = places * (1 if n_normal else PARTS) // n_references
        if not len(own) or len(places) * thinning < MIN_WINDOWS // 2 * window:
            continue
        starts = np.r_[held_out, own]
        states, others = np.split(views.states(np.r_[starts, places], window, form), [len(starts)])
        search = References(others, places, parts).distances
        rank, pilot = 1 if n_normal else RANK, len(held_out) or len(own)
        some = np.arange(PILOT) * pilot // PILOT
        usual = search(states[some], starts[some], window, rank)
        floor = max(float(np.quantile(usual, FLOOR_QUANTILE, method="lower")), ROUNDING)
        if chance > COARSE:
            # Most windows of counts have an exact twin, and one count more is nothing strange.
            nudged = Views(channel + chance * (np.arange(length) % window == 1), views.free)
            moves = nudged.states(starts, window, form)[some] - states[some]
            floor = max(floor, float(np.median(np.linalg.norm(moves, axis=1))))
        if slipped:
            # Where the clock slips against a clean cycle, it reaches phases that the normal part
            # lacks. That explains as much as most windows differ, up to half a sample's change.
            moves = slipped.states(starts, window, form)[some] - states[some]
            most = np.linalg.norm(moves, axis=1).max()
            some = pilot + np.arange(PILOT) * len(own) // PILOT
            slips = search(states[some], starts[some], window, rank)
            slips[slips > most * NO_SLIP] = 0
            floor = max(floor, float(np.quantile(slips, FLOOR_QUANTILE).clip(most / NO_SLIP, most)))
        distances = search(states, starts, window, rank, floor)
        if np.isfinite(distances).all():
            normal, distances = np.split(distances, [len(held_out)])
            yield window, form, Profile(own - n_normal, distances, held_out, normal, floor)
        if form == "texture" and window >= SHORTEST_PAUSE:
            spreads = views.spreads(starts, window)
            least = STILLEST * spreads.mean() + chance / np.sqrt(window) + ROUNDING
            stillness = 1 / (spreads + least)
            floor = float(np.median(stillness[:pilot]))
            normal, stillness = np.split(stillness.clip(floor), [len(held_out)])
            yield window, "pause", Profile(own - n_normal, stillness, held_out, normal, floor)


def sightings_in(channel: Floats, n_normal: int) -> Iterator[Sighting]:
    """Each stretch that some profile finds strange."""
    for window, form, profile in profiles(channel, n_normal):
        starts, scores = profile.starts, strangeness(profile, window)
        raised = np.flatnonzero(scores > 0)
        for run in np.split(raised, 1 + np.flatnonzero(np.diff(starts[raised]) > window)):
            if len(run):
                top = scores[run].max()
                first, last = starts[run[scores[run] >= top / 2][[0, -1]]]
                if form == "pause":  # Only the windows that lie wholly within one are still.
                    beside = np.searchsorted(starts, starts[run] + [[-window], [window]])
                    falls = profile.distances[run] / profile.distances.take(beside, mode="clip")
                    if falls.max() > ABRUPT:
                        yield top, first, last + window, window, form
                    continue
                # Every window that touches an anomaly is raised, so the run is a window too long,
                # except at an end of the series.
                start = first + (window - 1) * (first > starts[0])
                last += (window - 1) * (last == starts[-1])
                yield top, min(start, last), max(start, last) + 1, window, form


def strangeness(profile: Profile, window: int) -> Floats:
    """How far each window's distance stands above the ordinary peaks."""
    own = normal = _peak_heights(profile.starts, profile.distances, profile.floor, window)
    count = profile.starts[-1] - profile.starts[0] + window
    if len(profile.normal_starts):
        count = max(count, profile.normal_starts[-1] + window)
        normal = _peak_heights(
            profile.normal_starts, profile.normal_distances, profile.floor, window
        )
    scatter = LEAST_SCATTER + normal.std() + SCATTER_OF_FEW * np.sqrt(window / count)
    return (np.log(profile.distances) - min(own.mean(), normal[0] + MAX_EXCESS)) / scatter


def _peak_heights(starts: Indices, distances: Floats, floor: float, window: int) -> Floats:
    """The logarithms of the peaks of the ``ORDINARY_RANKS``."""
    step = np.median(np.diff(starts)) if len(starts) > 1 else 1
    apart = max(1, max(2 * window, MIN_APART) / step)
    raised = np.pad(np.log(distances / floor), 1)
    # The ripples on one long anomaly are no peaks of their own.
    from scipy.signal import find_peaks  # loading it would slow every import

    peaks, _ = find_peaks(raised, distance=apart, prominence=raised * PROMINENCE)
    heights = np.r_[np.sort(raised[peaks])[::-1], 0]
    return np.log(floor) + heights[np.minimum(ORDINARY_RANKS, len(heights)) - 1]


def gather(sightings: list[tuple[Any, ...]]) -> pd.DataFrame:
    """Join sightings, which end in their channel, into stretches with a combined ``score``.

    The ``members`` of a stretch are the numbers of its sightings.
    """
    seen = pd.DataFrame(sightings, columns=["score", "start", "stop", "window", "form", "channel"])
    seen = seen.sort_values("score", ascending=False, kind="stable")
    starts, stops, windows = seen[["start", "stop", "window"]].to_numpy(np.intp).T
    views, labels = (
        seen.groupby(["window", "form"]).ngroup().to_numpy(),
        seen[["channel", "form"]].to_numpy(),
    )
    weights, slack = seen["score"].to_numpy() ** POWER, np.maximum(windows, MIN_APART) // 2
    is_free, rows = np.ones(len(seen), bool), list[tuple[Any, ...]]()
    while is_free.any() and len(rows) < MAX_STRETCHES:
        seed = int(is_free.argmax())
        is_near = is_free & (starts - slack < stops[seed]) & (stops + slack > starts[seed])
        near = np.flatnonzero(is_near)
        # Each length and form has one vote, however many channels or pieces it saw.
        voters = near[np.unique(views[near], return_index=True)[1]]
        start, stop = (
            int(np.quantile(edges[voters], 0.5, weights=weights[voters], method="inverted_cdf"))
            for edges in (starts, stops)
        )
        is_member = is_near | (is_free & (starts < stop) & (stops > start))
        is_free &= ~is_member
        score = weights[voters].sum() ** (1 / POWER)
        rows.append((start, stop, score, *labels[seed], seen.index[is_member].tolist()))
    table = pd.DataFrame(rows, columns=["start", "stop", "score", "channel", "form", "members"])
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
