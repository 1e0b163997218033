"""Finding the cycles of a signal, whatever its kind."""

import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sklchaos._core.checks import check_choice, check_integer, check_length, check_positive
from sklchaos._core.descriptions.marks import runs_of
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.lazy import Mapped
from sklchaos._core.series import Floats, agreed_dt, one_recording
from sklchaos.measures._cycles._any import rhythm_detector
from sklchaos.measures._cycles._ecg import ecg_detector
from sklchaos.measures._cycles._events import Detector, Events, detect
from sklchaos.measures._cycles._fading import Likeness, likeness_to_noise
from sklchaos.measures._cycles._kinds import NAMES, has_flanks
from sklchaos.measures._cycles._polarity import MIN_ECG_RATE, check_ecg_dt
from sklchaos.measures._cycles._pulses import MIN_PULSE_RATE, pulse_detector
from sklchaos.measures._cycles._result import Cycles
from sklchaos.measures._cycles._rhythm import LAGS, MIN_CYCLES, MIN_PERIOD
from sklchaos.measures._signal import EXCERPT_LENGTH

SIGNAL_KINDS = ("auto", "ecg", "ppg", "any")
HEARTS = {"ecg": (ecg_detector, MIN_ECG_RATE), "ppg": (pulse_detector, MIN_PULSE_RATE)}
# A signal that looks like a heart's in part is another rhythm if that covers this much of it.
# Its period is then at most so many of the heart's: a longer one is the breathing.
WHOLE, MAX_PARTS, MOSTLY_TYPICAL = 0.9, 3.5, 0.65
# The longest run of usable cycles in noise grows with the logarithm of its length, at this rate.
# A short signal has no longer run, and counts if this share of it is usable.
CHANCE_RUN, MOSTLY_USABLE = 3.0, {"ecg": 0.45, "ppg": 0.7, "any": 0.7}
# In seconds: three beats of a mouse.
SHORTEST_HEART = 0.3
REASONS = {
    "ecg": "No QRS complexes stand out from the noise. Check dt and channel.",
    "ppg": "No pulses stand out from the noise. Check dt and channel.",
    "any": f"Nothing repeats more than noise does, over {MIN_CYCLES} cycles or more.",
}
FADING = (
    "Its waves fade and swell at random, as those of filtered noise do. To time them all the same, "
    "give their period."
)
MAY_BE_NOISE = (
    "These waves fade and swell, and cannot be told from filtered noise. A longer signal may "
    'decide it. If you know that they are a rhythm, give their period, with kind="any".'
)
MAY_BE_ECG = (
    "This signal has spikes like an ECG's, and not all of them were timed. Beats that differ in "
    'shape or come unevenly are found only with dt. If it is no ECG, pass kind="any".'
)


def find_cycles(
    x: Any,
    dt: float | None = None,
    *,
    kind: str = "auto",
    channel: int | str | None = None,
    period: float | None = None,
) -> Cycles:
    """Find the heartbeats, pulses, strides, breaths or other cycles of a signal.

    It finds the rate itself, times each cycle to less than a sample, and marks those that cannot
    be trusted. Noise has no cycles. A long recording is read a piece at a time. See
    :doc:`/guide/cycles`.

    Parameters
    ----------
    x : Recording, DataFrame, or array of shape (time,) or (channels, time)
        One sampled signal, either way up. NaN and bad spans are gaps.
    dt : float, optional
        Seconds between samples. A Recording states its own. Without it, times are in samples and
        the kind is ``"any"``.
    kind : {"auto", "ecg", "ppg", "any"}, default="auto"
        ``"ecg"`` times the R peaks of a heart of 25 to 700 beats a minute. ``"ppg"`` times the
        steepest rise of each pulse, at 30 to 240 a minute. ``"any"`` times the sharpest landmark
        that every cycle has. ``"auto"`` goes by a channel's name, and else by the waveform.
    channel : int or str, optional
        The channel to use. By default ``"any"`` uses all, and the other kinds the first whose name
        states the kind, or else the first.
    period : float, optional
        Roughly how long a cycle is, in the unit of the times. It chooses among several rhythms,
        such as steps and strides, and makes the kind ``"any"``. It also times waves that look
        like filtered noise, such as those of an EEG.

    Returns
    -------
    Cycles
        The ``times``, which of them are ``usable``, the ``intervals``, and ``plot()``.

    Examples
    --------
    >>> from sleepecg import get_toy_ecg
    >>> from sklchaos import find_cycles
    >>> ecg, rate = get_toy_ecg()
    >>> cycles = find_cycles(ecg, dt=1 / rate)
    >>> cycles.kind, cycles.times[:3].round(2)
    ('ecg', array([0.35, 0.95, 1.53]))
    """
    check_choice("kind", kind, SIGNAL_KINDS)
    cycles = _search(x, dt, kind, channel, period)
    if kind == "auto" and period is None and cycles.dt is None:
        _warn_of_an_ecg(cycles)
    return cycles


def _warn_of_an_ecg(cycles: Cycles) -> None:
    """An arrhythmic heart repeats too little for the search that knows no rate."""
    assert cycles._source is not None
    signal = cycles._source.signal
    if np.nansum(cycles.intervals) < WHOLE * signal.shape[1]:
        x = np.asarray(signal[:, :EXCERPT_LENGTH], np.float64)[0]
        if len(x := x[np.isfinite(x)]) > 2 and has_flanks(x):
            warnings.warn(MAY_BE_ECG, stacklevel=3)


def find_beats(x: Recording, channel: int | None = None) -> Cycles:
    """``find_cycles`` for a signal that is said to be a heart's, however it looks."""
    cycles = _search(x, None, "heart", channel, None)
    for kind, (_, least_rate) in HEARTS.items():
        if cycles.kind == "any" and (x.dt or 1) <= 1 / least_rate:
            cycles = _search(x, None, kind, channel, None) or cycles
    return cycles


def cycle_times(z: Floats) -> Floats:
    """The samples of ``find_cycles``, for a caller that judges their regularity itself."""
    return _search(z, None, "any", None, None, warn=False).times


def heart_pace(signal: Any, channel: int, dt: float) -> float:
    """How many times faster than a human's the waves of an ECG are. Anything else gets 1."""
    first = Mapped(signal, partial(_pick, [channel]), 1)
    detector = _heart_detector(first, "ecg", dt)
    return detector.pace if detector else 1.0


def _search(
    x: Any, dt: float | None, kind: str, channel: Any, period: Any, warn: bool = True
) -> Cycles:
    recording = one_recording(x)
    if recording.times is not None:
        raise ValueError(
            "x is a series of events, such as beat intervals, and no sampled wave. Give intervals "
            "to HRVFeatures. If it samples a wave at uneven times, read it with resample_to."
        )
    dt = agreed_dt(dt, recording.dt)
    check_length(recording.signal.shape[1], MIN_CYCLES * LAGS[0], "finding cycles")
    kind, channels = _kind_and_channels(recording, kind, channel, period, dt)
    samples = None if period is None else _period_in_samples(period, dt, recording)
    first, every = _channels_of(recording, channels[:1]), _channels_of(recording, channels)
    if kind == "any":
        detector = rhythm_detector(every, samples)
    else:
        detector = _heart_detector(first, kind, dt or 1)
    if kind == "auto":
        detector = _heart_or_other(detector, partial(rhythm_detector, every, None))
    kind = detector.kind if detector else kind if kind in HEARTS else "any"
    searched, reason = every if kind == "any" else first, REASONS[kind]
    events = detect(searched, detector) if detector else Events.none()
    if not _is_beyond_chance(events, kind):
        events = Events.none()
    elif kind != "ecg" and period is None:
        likeness = likeness_to_noise(searched, events)
        if likeness is Likeness.PLAIN:
            events, reason = Events.none(), FADING
        elif likeness is Likeness.POSSIBLE and warn:
            warnings.warn(MAY_BE_NOISE, stacklevel=3)
    name = recording.channel_names[channels[0]]
    units = recording.units and [recording.units[channels[0]]]
    return Cycles(
        events.times * (dt or 1),
        events.usable,
        events.typical,
        kind,
        dt,
        None if len(events.times) else reason,
        replace(recording, signal=first, dt=dt, channel_names=[name], units=units, bad_channels=()),
        detector.pace if detector else 1.0,
    )


def _heart_or_other(
    heart: Detector | None, other: Callable[[], Detector | None]
) -> Detector | None:
    """The heart's detector, unless another rhythm of about its rate explains more of the signal."""
    if heart is None:
        return other()
    if heart.typical > MOSTLY_TYPICAL if heart.kind == "ecg" else heart.coverage > WHOLE:
        return heart
    rhythm = other()
    if not rhythm or rhythm.coverage < WHOLE or rhythm.period > MAX_PARTS * heart.period:
        return heart
    if heart.kind == "ppg":
        return rhythm
    if rhythm.period < 1.3 * heart.period:
        return heart
    raise ValueError(
        "Each cycle of this signal has two unlike spikes. They are two beats if it is an ECG in "
        'bigeminy, and one cycle if it is a stride or a stroke. Pass kind="ecg" or kind="any".'
    )


def check_heart_dt(dt: float) -> None:
    if check_positive("dt", dt) > 1 / MIN_PULSE_RATE:
        raise ValueError(
            f"dt={dt:g} is too coarse for a heart's signal: a pulse wave needs {MIN_PULSE_RATE} "
            f"Hz, and an ECG {MIN_ECG_RATE}. dt is the seconds between samples: 250 Hz is 1 / 250."
        )


def channel_number(names: list[str], channel: int | str) -> int:
    if isinstance(channel, str):
        check_choice("channel", channel, names)
        return names.index(channel)
    return check_integer("channel", channel, 0, len(names) - 1)


def _kind_and_channels(
    recording: Recording, kind: str, channel: int | str | None, period: Any, dt: float | None
) -> tuple[str, list[int]]:
    names = recording.channel_names
    if channel is not None:
        channels = [channel_number(names, channel)]
        if names[channels[0]] in recording.bad_channels:
            raise ValueError(f"The channel {names[channels[0]]!r} is marked bad. Choose another.")
    elif not (channels := [c for c, n in enumerate(names) if n not in recording.bad_channels]):
        raise ValueError("Every channel is marked bad. Leave the recording out.")
    if kind in HEARTS and period is not None:
        raise ValueError(f'period is for kind="any". With kind={kind!r}, leave it out.')
    if kind == "any" or period is not None:
        return "any", channels
    for named, pattern in NAMES.items():
        found = [c for c in channels if re.search(pattern, names[c])]
        if found and kind in ("auto", "heart", named):
            kind, channels = named, found
    if kind not in HEARTS:
        return kind if dt else "any", channels
    if dt is None:
        raise ValueError(
            f"Finding the beats of an {kind.upper()} needs dt (250 Hz is 1 / 250), or a Recording "
            'that states it. For cycles in samples, pass kind="any".'
        )
    if kind == "ecg":
        check_ecg_dt(dt)
    else:
        check_heart_dt(dt)
    return kind, channels


def _period_in_samples(period: float, dt: float | None, recording: Recording) -> float:
    samples = check_positive("period", period) / (dt or 1)
    if not MIN_PERIOD <= samples <= recording.signal.shape[1] / MIN_CYCLES:
        raise ValueError(
            f"period={period:g} is {samples:.3g} samples. A cycle needs {MIN_PERIOD} samples, and "
            f"the signal {MIN_CYCLES} cycles. Give it in {'seconds' if dt else 'samples'}."
        )
    return samples


def _channels_of(recording: Recording, channels: list[int]) -> Any:
    if channels == list(range(len(recording.signal))):
        return recording.signal
    return Mapped(recording.signal, partial(_pick, channels), len(channels))


def _pick(channels: list[int], piece: Any, start: int) -> Any:
    return piece[channels]


def _heart_detector(signal: Any, kind: str, dt: float) -> Detector | None:
    for name, (choose, least_rate) in HEARTS.items():
        is_possible = kind in ("auto", "heart", name) and dt <= 1 / least_rate
        if (
            is_possible
            and signal.shape[1] * dt >= SHORTEST_HEART
            and (found := choose(signal, dt, kind == name))
        ):
            return found
    return None


def _is_beyond_chance(events: Events, kind: str) -> bool:
    starts, stops = runs_of(events.usable).T
    if not len(starts) or events.usable.mean() > MOSTLY_USABLE[kind]:
        return len(starts) > 0
    # A typical pulse is rare in noise, and counts twice. Spikes of noise look like any other.
    weights = np.r_[0, np.cumsum(1 + (events.typical & (kind == "ppg")))]
    return (weights[stops] - weights[starts]).max() > CHANCE_RUN * np.log(len(events.times))
