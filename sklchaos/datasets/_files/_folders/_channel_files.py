"""Recordings that are kept as a file for each channel."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from sklchaos.datasets._files._folders._agreement import SAME_RATE
from sklchaos.datasets._files._folders._facts import Name, Options, Row
from sklchaos.datasets._files._folders._paths import MODALITY
from sklchaos.datasets._files._reading import channel_positions, distinct
from sklchaos.datasets._files._signals import mixed, with_channels

ELECTRODE = r"(?:fp|af|f[ct]?|cp?|tp?|po?|o)(?:z|\d\d?)"
CHANNEL = re.compile(
    rf"(?i)(?<![a-z\d])(?:(?:{MODALITY})(?:[ _-]?[xyz]|\d)?|(?:ch|chan|channel|lead)[ _-]?\d+"
    rf"|[xyz]|{ELECTRODE})(?![a-z\d])"
)


def channel_of_each(names: list[Name], found: Any, options: Options) -> dict[Name, str]:
    """The channel in each file's path, if a pattern has ``found`` it or files differ only in it."""
    if found is not None or options.is_separate:
        return dict(zip(names, found or (), strict=False))
    channels, sets = {}, defaultdict(set)
    for name in names:
        if not (matches := CHANNEL.findall(name.name.rpartition(".")[0])):
            return {}
        channels[name] = matches[-1]
        sets[_recording(name, matches[-1])].add(matches[-1])
    # P3 and P4 may be two electrodes or two patients, and so may C1 and P1.
    is_plain = any(not re.fullmatch(r"(?i)[a-z]\d+", channel) for channel in channels.values())
    return channels if is_plain and max(map(len, sets.values())) > 1 else {}


def _recording(name: Name, channel: str) -> Name:
    """The path with a star for the channel."""
    return Name("*".join(str(name.with_suffix("")).rsplit(channel, 1)))


def join_channels(rows: list[Row], channels: dict[Name, str], options: Options) -> list[Row]:
    """One row for all the files of a recording."""
    together = defaultdict(list)
    for row in rows:
        key = _recording(row.file, channels[row.file]), row.reading.part, row.label, row.group
        together[key].append(row)
    return [_joined(key[0], files, channels, options) for key, files in together.items()]


def _joined(name: Name, rows: list[Row], channels: dict[Name, str], options: Options) -> Row:
    described = [
        (row, place, channels[row.file] + f" {own}" * (len(row.recording.channel_names) > 1))
        for row in rows
        for place, own in enumerate(row.recording.channel_names)
    ]
    names = distinct([title for *_, title in described])
    try:
        wanted = channel_positions(names, None if options.is_separate else options.channels)
    except ValueError as error:
        raise ValueError(f"Cannot read {name}: {error}") from error
    used = list({id(described[i][0]): described[i][0] for i in wanted}.values())
    first, step = used[0], used[0].recording.dt or 1
    for row in used[1:]:
        lengths = [one.recording.signal.shape[1] for one in (first, row)]
        if (
            abs((row.recording.dt or 1) / step - 1) * max(lengths) > 1
            or row.recording.times is not None
        ):
            fault = "differ in sampling. Pass resample_to=, or choose some with channels=[...]"
        elif abs(row.reading.start - first.reading.start) > step or min(lengths) + 1 < (
            1 - SAME_RATE
        ) * max(lengths):
            fault = "cover different times. Choose some with channels=[...]"
        else:
            continue
        raise ValueError(
            f"{first.file} and {row.file} seem to be channels of one recording, and {fault}. "
            'channels="separate" makes each a row.'
        )
    units = [(row.recording.units or [None] * (place + 1))[place] for row, place, _ in described]
    kept = [i for i, (row, *_) in enumerate(described) if any(row is one for one in used)]
    signal = mixed([row.recording.signal for row in rows if any(row is one for one in used)])
    events = next((r.recording.annotations for r in rows if r.has_annotations), None)
    whole = replace(
        first.recording,
        signal=signal,
        channel_names=[names[i] for i in kept],
        units=[units[i] for i in kept],
        annotations=events,
    )
    recording = with_channels(whole, [kept.index(i) for i in wanted])
    return replace(
        first, file=name, recording=recording, reading=first.reading._replace(all_channels=names)
    )
