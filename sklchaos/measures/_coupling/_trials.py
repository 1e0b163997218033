"""Several series of the same moments, over one trial or many, laid end to end."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sklchaos._core.descriptions.description import same_rate
from sklchaos._core.descriptions.sources import as_recording, is_from_mne, mne_recordings, unpack
from sklchaos._core.pairs import same_moments
from sklchaos._core.series import Floats, Indices, as_channels, as_series, one_recording
from sklchaos.measures._coupling._pair import as_pair, check_coupling_length
from sklchaos.measures._coupling._steadying import steadied
from sklchaos.measures._coupling._time_shifts import TimeShifts
from sklchaos.measures._signal import standardize_on_grid

# Trials are each other's surrogates if there are this many. Fewer are shifted in time.
ENOUGH_TRIALS = 4
MAX_SERIES = 64
# Subjects or trials are standardised one by one if they differ this many times as much as the two
# halves of one do. Otherwise that would only bend the rule that they have in common.
DISTINCT = 3.0


class Trials(NamedTuple):
    """Standardised series. Each trial takes ``pitch`` samples, and a short one repeats itself."""

    z: Floats  # (series, trials * pitch)
    known: NDArray[np.bool_]  # False in a gap and in the repeats
    pitch: int
    levels: Indices  # trials with one number here were standardised together

    @classmethod
    def of(cls, trials: Sequence[Floats], groups: Sequence[Hashable] = ()) -> Self:
        """From ``(series, time)`` arrays, in which a gap is NaN. ``groups`` are their subjects."""
        pitch = max(trial.shape[1] for trial in trials)
        check_coupling_length(pitch * len(trials))
        if len(trials[0]) > MAX_SERIES:
            raise ValueError(f"At most {MAX_SERIES} series can be related, got {len(trials[0])}.")
        times = np.arange(pitch)
        z = np.hstack([trial[:, times % trial.shape[1]] for trial in trials])
        known = np.concatenate([times < trial.shape[1] for trial in trials])
        is_finite = np.isfinite(z).all(axis=0)
        known &= is_finite
        check_coupling_length(known.sum())
        z[:, is_finite] = standardize_on_grid(z[:, is_finite])
        z[:, ~is_finite] = 0
        are_stated = len(groups) and None not in groups
        levels = np.array([groups.index(g) for g in groups] if are_stated else range(len(trials)))
        members = [np.flatnonzero(np.repeat(levels == n, pitch) & is_finite) for n in set(levels)]
        if len(members) == 1 or not _are_distinct([z[:, m[known[m]]] for m in members]):
            return cls(z, known, pitch, np.zeros_like(levels))
        for member in filter(len, members):
            z[:, member] = standardize_on_grid(z[:, member])
        return cls(z, known, pitch, levels)

    @property
    def n_trials(self) -> int:
        return len(self.known) // self.pitch

    def times(self, before: int, after: int = 0) -> Indices:
        """The times around which so many samples are known, within one trial."""
        times = np.arange(before, len(self.known) - after)
        unknown = np.append(0, np.cumsum(~self.known))
        is_whole = unknown[times + after + 1] == unknown[times - before]
        return times[is_whole & ((times - before) // self.pitch == (times + after) // self.pitch)]

    def without_gaps(self) -> Self:
        """As if all were known up to the last known sample of each trial."""
        backwards = self.known.reshape(self.n_trials, -1)[:, ::-1]
        known = np.logical_or.accumulate(backwards, axis=1)[:, ::-1].ravel()
        return self if np.array_equal(known, self.known) else self._replace(known=known)

    def steadied(self) -> Self:
        """Without growth and rare shifts of level, if there is one trial."""
        if self.n_trials > 1:
            return self
        return self._replace(z=np.array([steadied(x, self.known) for x in self.z]))

    def plan(self, n_states: int, n_surrogates: Any) -> TimeShifts:
        """The surrogates of the first series against the second. They read :meth:`looped`."""
        if self.n_trials >= ENOUGH_TRIALS:
            return TimeShifts.of_trials(self.n_trials, self.pitch, n_surrogates)
        return TimeShifts.plan(self.z[0], self.z[1], n_states, n_surrogates)

    def looped(self, x: Floats) -> Floats:
        """A series in which the first trial follows the last again, if there are several."""
        return x if self.n_trials == 1 else np.tile(x, 2)

    def reversed(self) -> Self:
        """The first two series, with their roles swapped."""
        return self._replace(z=self.z[[1, 0]])


def _are_distinct(parts: list[Floats]) -> bool:
    """Whether the parts differ in the mean or the spread of any series."""
    halves = [np.array_split(part, 2, axis=1) for part in parts if part.shape[1] > 3]
    if len(halves) < 2:
        return False
    moments = np.array([[(h.mean(axis=1), h.std(axis=1)) for h in pair] for pair in halves])
    within = np.mean((moments[:, 0] - moments[:, 1]) ** 2, axis=0) / 4
    return bool(np.any(moments.mean(axis=1).var(axis=0, ddof=1) > DISTINCT * within + 1e-12))


def _is_list_of_series(x: Any) -> bool:
    return isinstance(x, list | tuple) and len(x) > 0 and not np.isscalar(x[0])


def paired_trials(cause: Any, effect: Any, given: Any = None) -> Trials:
    """A cause, an effect and the given series, in that order: of one trial, or lists of them."""
    if not any(_is_list_of_series(x) and len(x) > 1 for x in (cause, effect)):
        cause, effect, given = [cause], [effect], [given]
    elif given is None:
        given = [None] * len(cause)
    if not all(
        isinstance(x, list | tuple) and len(x) == len(cause) for x in (cause, effect, given)
    ):
        raise ValueError(
            "To pool trials, cause, effect and given must be lists with one item for each trial."
        )
    _check_one_rate([*cause, *effect])
    trials = [_one_trial(*each) for each in zip(cause, effect, given, strict=True)]
    if len({len(trial) for trial in trials}) > 1:
        raise ValueError("given must hold the same number of series in each trial.")
    if len(trials) == 1 and len(trials[0]) == 2:
        length = trials[0].shape[1]
        return Trials(as_pair(*trials[0]), np.ones(length, bool), length, np.zeros(1, np.intp))
    return Trials.of(trials, [getattr(x, "group", None) for x in effect])


def _one_trial(cause: Any, effect: Any, given: Any) -> Floats:
    others = [] if given is None else list(given) if _is_list_of_series(given) else [given]
    parts = [cause, effect, *others]
    # The first round cuts the cause to the time that all share, and the second cuts the others.
    for part in [*range(1, len(parts))] * (2 if others else 1):
        parts[0], parts[part] = same_moments(parts[0], parts[part])
    for x in parts[:2]:
        if isinstance(x, np.ndarray) and x.ndim == 2 and min(x.shape) > 1:
            raise ValueError(
                f"This measure takes one channel, got the shape {x.shape}. If the rows are "
                "trials, pass list(x) to pool them. For channels, see coupling_network."
            )
    rows = [as_series(x, whole=True) for x in parts[:2]]
    rows += [row for x in parts[2:] for row in as_channels(x, whole=True)]
    if len(lengths := dict.fromkeys(f"{len(row):,}" for row in rows)) > 1:
        raise ValueError(
            f"The series must hold the same moments, but have {' and '.join(lengths)} samples. "
            "Cut them to the time that they share."
        )
    return np.array(rows)


def channel_trials(X: Any) -> tuple[Trials, list[str]]:
    """The channels of one recording or of several, and their names. An empty channel is flat."""
    X = mne_recordings(X) if is_from_mne(X) else X
    if not _is_list_of_series(X):
        X = list(X) if isinstance(X, np.ndarray) and X.ndim == 3 else [X]
    elif all(np.ndim(getattr(x, "signal", x)) == 1 for x in X):
        if any(hasattr(x, "iloc") for x in X) or len({len(x) for x in X}) > 1:
            raise ValueError(
                "A list holds trials, each with all channels. Join the channels of one recording "
                "into an array of shape (channels, time), or with pandas.concat(X, axis=1)."
            )
        X = [np.array(X)]
    _check_one_rate(X)
    recordings = [one_recording(x) for x in X]
    names, trials = recordings[0].channel_names, []
    if len(set(names)) < max(2, len(names)):
        raise ValueError(f"A network needs two or more channels with different names, got {names}.")
    for row, recording in enumerate(recordings):
        if sorted(recording.channel_names) != sorted(names):
            raise ValueError(
                f"{recording.name(row)} has the channels {recording.channel_names}, and the first "
                f"has {names}. Keep the same channels in all."
            )
        check_coupling_length(recording.signal.shape[1], least=1)
        values = np.asarray(recording.signal, np.float64)
        if np.isinf(values).any():
            raise ValueError(f"{recording.name(row)} holds infinity. Set it to NaN, for a gap.")
        trials.append(values[[recording.channel_names.index(name) for name in names]])
    is_empty = np.all([np.isnan(trial).all(axis=1) for trial in trials], axis=0)
    for trial in trials:
        trial[is_empty] = 0
    return Trials.of(trials, [recording.group for recording in recordings]), names


def _check_one_rate(items: Sequence[Any]) -> None:
    described = [as_recording(x) for x in items if not isinstance(x, np.ndarray | list)]
    steps = [dt for x in described if (dt := unpack(x)[1].dt)]
    if steps and not same_rate(min(steps), max(steps)):
        raise ValueError(
            f"The recordings are sampled every {min(steps):g} to {max(steps):g} seconds. Bring "
            "them to one rate with Resampler."
        )
