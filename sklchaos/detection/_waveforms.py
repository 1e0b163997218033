"""How far a window's waveform lies from normal ones, over a few samples and over a whole cycle.

The features of a window average a glitch away, and cannot see that a cycle which is longer than
the window has stayed away. Matching waveforms of those two lengths shows both.
"""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from sklchaos._core.series import Floats, Indices, standardize
from sklchaos._core.windows import covering_starts
from sklchaos.detection._nearest import References
from sklchaos.detection._normal_model import MAX_DEVIATION
from sklchaos.detection._views import MAX_VALUES, ROUNDING, averaged_windows, running_sums
from sklchaos.measures._signal import autocorrelation, typical_period

# The brief waveforms are matched in windows of at least this many of them.
BRIEF, MIN_BRIEF_PIECES = MAX_VALUES, 4
# A cycle is matched if the training data hold this many.
MIN_CYCLES = 6
# So many normal waveforms of each length are kept, shared among the channels down to the least.
MAX_REFERENCES, MIN_REFERENCES = 8192, 1024
# Larger deviations, in standard deviations, would overflow when they are squared.
LARGEST = 1e9
# Only the farthest few pieces of a window can be its farthest, so other searches stop early.
EXACT_PIECES, PILOT = 3, 256
# A waveform must stand out by this much more than the features, on the scale below. So the
# features keep most of the false alarms, and with them their power.
HANDICAP = 0.5
# The scatter of logarithmic distances, from their median to this quantile, counts as at least this.
HIGH_QUANTILE, LEAST_SCATTER = 0.95, 0.05


def waveform_lengths(signal: Any, window: int, n_samples: int) -> list[int]:
    """The brief length and the longest cycle of a ``(channels, time)`` signal without gaps."""
    channels = standardize(np.asarray(signal, np.float64))
    cycles = [typical_period(autocorrelation(z)) for z in channels if z.any()]
    cycle = round(max(cycles, default=0))
    has_cycle = 2 * BRIEF <= cycle <= min(signal.shape[1] // 2, n_samples // MIN_CYCLES)
    return [BRIEF] * (window >= MIN_BRIEF_PIECES * BRIEF) + [cycle] * has_cycle


class Scale:
    """Puts logarithmic distances on a scale from 0 at their median to 1 at a high quantile."""

    def __init__(self, values: Floats) -> None:
        known = np.where(np.isnan(values).all(axis=0), 0, values)
        self.median, high = np.nanquantile(known, [0.5, HIGH_QUANTILE], axis=0)
        self.scatter = np.maximum(high - self.median, LEAST_SCATTER)

    def __call__(self, values: Floats) -> Floats:
        return (values - self.median) / self.scatter


class Waveforms:
    """Normal waveforms of one ``length``, in each channel.

    It takes blocks of ``(windows, channels, time)``. Each window is the last ``window`` samples of
    its row, and NaN stands for what is not known of the time before it.
    """

    def __init__(self, length: int, window: int, signal: Any, amplitude: bool) -> None:
        self.length, self.window, self.amplitude = length, window, amplitude
        self.span = window + (length if 2 * length > window else 0)
        values = np.asarray(signal, np.float64)
        self.mean, self.unit = values.mean(axis=1, keepdims=True), values.std(axis=1, keepdims=True)
        self.unit += ROUNDING * np.abs(self.mean) + np.sqrt(np.finfo(float).tiny)

    def learn(self, blocks: Iterable[Floats], ends: Indices, folds: Indices) -> None:
        """Keep waveforms from all over the windows, which end at ``ends`` on one time axis."""
        wanted = max(MIN_REFERENCES, MAX_REFERENCES // len(self.mean))
        count, random, states, places = -(-wanted // len(ends)), np.random.default_rng(0), [], []
        for block in blocks:
            firsts = random.integers(self.span - self.length + 1, size=count)
            states.append(self._states(block, firsts))
            places.append(np.tile(firsts - self.span, (len(block), 1)))
        joined = np.concatenate(states).swapaxes(0, 1).reshape(len(self.mean), -1, MAX_VALUES)
        kept = random.permutation(np.flatnonzero(np.isfinite(joined).all(axis=(0, 2))))[:wanted]
        self.states, self.folds = joined[:, kept], folds.repeat(count)[kept]
        self.places = (ends[:, None] + np.concatenate(places)).ravel()[kept]
        self.searches = self._searches(np.ones(len(kept), bool))
        share = max(0, 1 - EXACT_PIECES / len(self._firsts()))
        usual = [
            search.distances(own[:PILOT], self.places[:PILOT], self.length)
            for search, own in zip(self.searches, self.states, strict=False)
        ]
        floors = [np.quantile(own, share, method="lower") if share else 0 for own in usual]
        self.floors = np.maximum(np.nan_to_num(floors, posinf=0), ROUNDING)

    def without(self, fold: int) -> "Waveforms":
        others = copy(self)
        others.searches = self._searches(self.folds != fold)
        return others

    def distances(self, block: Floats, ends: Indices | None = None) -> Floats:
        """The logarithm of the farthest piece's distance, as ``(windows, channels)``.

        Training windows, which have ``ends``, are not matched with those that they overlap.
        """
        firsts = self._firsts()
        states = self._states(block, firsts)
        is_known = np.isfinite(states).all(axis=(1, 3))
        places, theiler = np.zeros(is_known.shape, np.intp), 0
        if ends is not None:
            places, theiler = ends[:, None] + firsts - self.span, self.length
        distances = np.full(states.shape[:3], np.nan)
        for channel, (search, floor) in enumerate(zip(self.searches, self.floors, strict=False)):
            own = states[:, channel][is_known]
            distances[:, channel][is_known] = search.distances(
                own, places[is_known], theiler, 1, floor
            )
        farthest = np.fmax.reduce(distances, axis=2)
        return np.log(np.where(np.isinf(farthest), np.nan, farthest))

    def _firsts(self) -> Indices:
        """Pieces that overlap by half cover the window, or one ends with it if it is shorter."""
        count = 1 + -(-2 * max(0, self.window - self.length) // self.length)
        return self.span - self.length - covering_starts(self.window, self.length, count)

    def _searches(self, chosen: NDArray[np.bool_]) -> list[References]:
        places = self.places[chosen]
        return [References(own[chosen], places, 0 * places) for own in self.states if len(places)]

    def _states(self, block: Floats, firsts: Indices) -> NDArray[np.float32]:
        """``(windows, channels, pieces, values)``, with NaN for a piece that is not all known."""
        block = block[..., -self.span :]
        is_gap = ~np.isfinite(block)
        values = np.where(is_gap, block[..., -1:], block)
        values = (values - self.mean) / self.unit if self.amplitude else standardize(values)
        values = values.clip(-LARGEST, LARGEST)
        states = averaged_windows(running_sums(values), firsts, self.length)
        gaps = running_sums(is_gap)
        states[gaps[..., firsts + self.length] > gaps[..., firsts]] = np.nan
        return states


class WaveformModel:
    """Raises the distance of a window's features to that which its waveforms warrant."""

    def __init__(self, signal: Any, window: int, n_samples: int, amplitude: bool) -> None:
        lengths = waveform_lengths(signal, window, n_samples)
        self.lengths = [Waveforms(length, window, signal, amplitude) for length in lengths]
        self.history = max((waveforms.span - window for waveforms in self.lengths), default=0)

    def fit(
        self,
        read: Callable[[Indices], Iterator[Floats]],
        ends: Indices,
        folds: Indices,
        held_out: Floats,
    ) -> Floats:
        """Return the ``held_out`` distances, raised. ``read`` yields blocks of given windows."""
        table = np.empty((len(ends), 0))
        for waveforms in self.lengths:
            waveforms.learn(read(np.arange(len(ends))), ends, folds)
            distances = np.empty((len(ends), len(waveforms.mean)))
            for fold in np.unique(folds):
                rows, others = np.flatnonzero(folds == fold), waveforms.without(fold)
                for block in read(rows):
                    own, rows = np.split(rows, [len(block)])
                    distances[own] = others.distances(block, ends[own])
            table = np.hstack([table, distances])
            del waveforms.states  # The searches have their own copies.
        self.of_each, self.of_features = Scale(table), Scale(np.log(held_out))
        self.of_worst = Scale(self._worst(table))
        return self._raised(table, held_out)

    def raised(self, block: Floats, distances: Floats) -> Floats:
        return self._raised(np.hstack([w.distances(block) for w in self.lengths]), distances)

    def findings(self, row: Floats, distance: float, channels: list[str]) -> list[pd.DataFrame]:
        """The strangest waveform of one window, if it outweighs the features' ``distance``."""
        table = np.hstack([waveforms.distances(row[None]) for waveforms in self.lengths])
        if self._raised(table, np.array([distance]))[0] == distance:
            return []
        deviations = self.of_each(table[0]) * ndtri(HIGH_QUANTILE)
        length, channel = divmod(worst := int(np.nanargmax(deviations)), len(channels))
        finding = {
            "family": "waveform",
            "channel": channels[channel],
            "column": f"waveform_length{self.lengths[length].length}",
            "value": np.exp(table[0, worst]),
            "usual": np.exp(self.of_each.median[worst]),
            "deviation": min(deviations[worst], MAX_DEVIATION),
        }
        return [pd.DataFrame([finding])]

    def _worst(self, table: Floats) -> Floats:
        return np.fmax.reduce(self.of_each(table), axis=1)

    def _raised(self, table: Floats, distances: Floats) -> Floats:
        excess = self.of_worst(self._worst(table)) - HANDICAP
        warranted = self.of_features.median + self.of_features.scatter * excess
        return np.fmax(distances, np.exp(warranted.clip(max=np.log(LARGEST))))
