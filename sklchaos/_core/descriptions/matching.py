"""Bringing the rows of a batch to one description, and what to do where they leave it open."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sklchaos._core.descriptions.description import (
    RATE_SHORTFALL,
    Conversion,
    Description,
    DescriptionWarning,
    common_description,
    completed,
    conversion,
    folded,
    is_named,
    left_open,
    rate_of,
    same_rate,
)
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.sources import describe
from sklchaos._core.descriptions.units import unit_factor
from sklchaos._core.lazy import map_samples
from sklchaos._core.windows import each_window

# Recordings from two devices share the lower rate. A few slow ones among many are a slip, and so
# is a rate this many times below the highest, or below that of most recordings.
LEAST_SLOW_SHARE, MAX_RATE_SPREAD, MAX_USUAL_LOSS = 0.25, 10, 4


def match_rows(
    X: Sequence[Any],
    signals: Sequence[Any],
    descriptions: Sequence[Description],
    wanted: Description | None,
    coarsest_dt: float | None,
) -> tuple[list[Any], Description]:
    """Convert each signal from its own description to the ``wanted`` one, or to a common one.

    A Recording must state whatever is wanted. An array or a DataFrame cannot, and is trusted.
    """
    are_recordings = isinstance(X[0], Recording)
    if not are_recordings:
        descriptions = _what_all_state(descriptions) if wanted is None else descriptions
    first_rows: dict[Description, int] = {}
    # Most rows share one object, and hashing it for each would take longer than all else here.
    for row in sorted({id(d): row for row, d in reversed([*enumerate(descriptions)])}.values()):
        first_rows.setdefault(descriptions[row], row)
    if wanted is None:
        _check_rates(X, descriptions, first_rows, coarsest_dt)
    target = common_description(first_rows) if wanted is None else wanted
    conversions = {d: conversion(d, target, row, coarsest_dt) for d, row in first_rows.items()}
    for description, row in first_rows.items():
        if are_recordings and (lacking := left_open(description, target)):
            raise ValueError(
                f"{X[row].name(row)} does not state its {' and '.join(lacking)}, so it cannot be "
                f"matched to {_in_words(target, lacking)}. Say it where the recording is read or "
                "made. read_recording takes a DataFrame too, and for a Recording there is "
                f"dataclasses.replace(recording, {lacking[0]}=...)."
            )
        if signals[row].ndim == 3:
            _refuse_resampled_windows(conversions[description])
    if wanted is not None:
        _warn_of_unchecked(first_rows, wanted)
        _refuse_mixtures(first_rows, wanted)
        target = (
            completed(wanted, descriptions[0])
            if len(set(map(_stated, first_rows))) == 1
            else wanted
        )
    signals = list(signals)
    if any(convert != Conversion() for convert in conversions.values()):
        for row, given in enumerate(descriptions):
            signals[row] = conversions[given](signals[row], are_recordings and X[row].is_marked)
    return signals, target


def with_missing_channels(recordings: Sequence[Recording], wanted: Description | None) -> Any:
    """Give each recording a row of NaN for the channels that it misses and others have."""
    if not any(recording.missing_channels for recording in recordings):
        return recordings
    fullest = sorted(map(describe, recordings), key=lambda d: -len(d.channel_names or ()))
    units: dict[str, str | None] = {}
    for known in fullest if wanted is None or not is_named(wanted.channel_names) else [wanted]:
        for c, name in enumerate(known.channel_names or ()):
            units.setdefault(name, known.units[c] if known.units else None)
    return [_padded(recording, units) for recording in recordings]


def _padded(recording: Recording, units: dict[str, str | None]) -> Recording:
    own = recording.channel_names
    absent = set(map(folded, recording.missing_channels)) - set(map(folded, own))
    names = [name for name in units if name in own or folded(name) in absent]
    if set(names) <= set(own):
        return recording
    names += [name for name in own if name not in units]
    units = units | dict(zip(own, recording.units or [None] * len(own), strict=True))
    spread = partial(_spread, rows=[names.index(name) for name in own], count=len(names))
    if recording.spans is None:
        signal = map_samples(recording.signal, spread, len(names))
    else:
        signal = each_window(recording.signal, spread, (len(names), recording.signal.shape[2]))
    in_order = recording.units and [units[name] for name in names]
    bad = [name for name in names if name in recording.bad_channels or name not in own]
    changes: dict[str, Any] = {"channel_names": names, "units": in_order, "bad_channels": bad}
    return replace(recording, signal=signal, missing_channels=(), **changes)


def _spread(values: Any, start: int = 0, *, rows: list[int], count: int) -> Any:
    spread = np.full((*values.shape[:-2], count, values.shape[-1]), np.nan)
    spread[..., rows, :] = np.ma.filled(values, np.nan)
    return spread


def trust_bare(wanted: Description | None) -> Description:
    """The description of an array, which is taken to be like what ``fit`` saw."""
    if wanted is not None and (lacking := left_open(Description(), wanted)):
        _warn_of_bare_input(wanted, lacking)
    return wanted or Description()


def _check_rates(
    X: Sequence[Any],
    descriptions: Sequence[Description],
    first_rows: dict[Description, int],
    coarsest_dt: float | None,
) -> None:
    """All go to the lowest rate. Refuse that where it would cost the others what they show."""
    stated = [description.dt for description in first_rows if description.dt]
    if not stated or max(stated) <= RATE_SHORTFALL * max(min(stated), coarsest_dt or 0):
        return
    steps = np.array([description.dt or np.nan for description in descriptions])
    row, usual = int(np.nanargmax(steps)), float(np.nanmedian(steps))
    slow = np.mean(steps * RATE_SHORTFALL >= steps[row])
    name = X[row].name(row) if isinstance(X[row], Recording) else f"Recording {row}"
    facts = f"{name} is sampled at {rate_of(steps[row])}, and others at {rate_of(min(stated))}"
    way = f"Resampler(new_dt={steps[row]:.6g}) as the first step, or the loader's resample_to"
    too_far = steps[row] > min(MAX_RATE_SPREAD * min(stated), MAX_USUAL_LOSS * usual)
    if too_far or slow < LEAST_SLOW_SHARE:
        raise ValueError(
            f"{facts}. A rate that they share would remove all above {rate_of(2 * steps[row])} "
            f"from the others. Check its dt, leave it out, or accept that loss with {way}."
        )
    warnings.warn(
        f"{facts}. All are brought to the lowest rate, so nothing above {rate_of(2 * steps[row])} "
        f"is measured. To choose a rate, use {way}.",
        stacklevel=2,
    )


def _refuse_resampled_windows(convert: Conversion) -> None:
    if convert.steps:
        raise ValueError(
            f"These windows were cut at {rate_of(convert.steps[0])}, and others at "
            f"{rate_of(convert.steps[1])}. Cut them with the fitted segmenter, as a pipeline does."
        )


def _stated(description: Description) -> tuple[bool, ...]:
    names, dt, units = description.channel_names, description.dt, description.units
    return is_named(names), dt is None, units is None, bool(description.events)


def _what_all_state(descriptions: Sequence[Description]) -> Sequence[Description]:
    """Without the rates that only some frames show, and the varying names of lone columns."""
    unknown: dict[str, Any] = {}
    if any(description.dt is None for description in descriptions):
        unknown["dt"] = None
    names = {description.channel_names for description in descriptions}
    if len(names) > 1 and all(len(some or ()) <= 1 for some in names):
        unknown["channel_names"] = None
    known = {description: replace(description, **unknown) for description in set(descriptions)}
    return [known[description] for description in descriptions]


def _warn_of_unchecked(first_rows: dict[Description, int], wanted: Description) -> None:
    for given in first_rows:
        if lacking := left_open(given, wanted):
            return _warn_of_bare_input(wanted, lacking)
        if lacking := left_open(wanted, given):
            return warnings.warn(
                f"X has {_in_words(given, lacking)}, but the recordings in fit did not state "
                "theirs. Nothing is converted, so the answers are right only if the two agree. "
                "Fit on Recordings, such as data.recordings, to have that checked.",
                DescriptionWarning,
                stacklevel=2,
            )
    return None


def _warn_of_bare_input(wanted: Description, lacking: list[str]) -> None:
    warnings.warn(
        f"X does not state its {' and '.join(lacking)}, and is taken to have "
        f"{_in_words(wanted, lacking)}, as in fit. Pass Recordings to have that checked.",
        DescriptionWarning,
        stacklevel=2,
    )


def _refuse_mixtures(first_rows: dict[Description, int], wanted: Description) -> None:
    """Where ``fit`` saw no description, recordings that differ cannot all be like what it saw."""
    (first, first_row), *others = first_rows.items()
    for other, row in others:
        unknown = set(left_open(wanted, first)) & set(left_open(wanted, other))
        differing = {
            "channel_names": first.channel_names != other.channel_names,
            "dt": not same_rate(first.dt or 1, other.dt or 1),
            "units": not _same_units(first, other),
        }
        if mixed := [name for name in sorted(unknown) if differing[name]]:
            raise ValueError(
                f"Recording {first_row} has {_in_words(first, mixed)} and recording {row} has "
                f"{_in_words(other, mixed)}, and the recordings in fit did not state theirs. Fit "
                "on Recordings, such as data.recordings, so that others can be converted."
            )


def _same_units(first: Description, other: Description) -> bool:
    ours, theirs = (
        dict(zip(d.channel_names or (), d.units or (), strict=False)) for d in (first, other)
    )
    pairs = [(ours[name], theirs[name]) for name in ours.keys() & theirs.keys()]
    return all(unit_factor(a, b) == 1 for a, b in pairs if a and b)


def _in_words(description: Description, parameters: list[str]) -> str:
    words = {
        "channel_names": f"the channels {list(description.channel_names or ())}",
        "dt": f"a rate of {rate_of(description.dt or 1)}",
        "units": f"the units {list(dict.fromkeys(description.units or ()))}",
    }
    return " and ".join(words[name] for name in parameters)
