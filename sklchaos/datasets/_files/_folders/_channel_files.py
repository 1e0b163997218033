"""Recordings that are kept as a file for each channel."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from sklchaos.datasets._files._folders._agreement import SAME_RATE
from sklchaos.datasets._files._folders._facts import Name, Options, Row
from sklchaos.datasets._files._folders._paths import MODALITY
from sklchaos.datasets._files._reading import channel_positions, distinct, first_few, naming
from sklchaos.datasets._files._signals import mixed, with_channels

ELECTRODE = r"(?:fp|af|f[ct]?|cp?|tp?|po?|o)"
CHANNEL = re.compile(
    rf"(?i)(?<![a-z\d])(?:(?:{MODALITY})(?:[ _-]?[xyz])?|(?:ch|chan|channel|lead)[ _-]?\d+"
    rf"|[xyz]|{ELECTRODE}(?:z|\d\d?))(?![a-z\d])"
)


def channel_of_each(names: list[Name], owners: list[Any]) -> dict[Name, str]:
    """The channel in each path, if files of one label and subject differ in nothing else."""
    channels, sets = {}, defaultdict(set)
    for name, owner in zip(names, owners, strict=True):
        folders = [part for part in name.parts[:-1] if re.fullmatch(f"(?i){MODALITY}", part)]
        if matches := CHANNEL.findall(name.name.rpartition(".")[0]) or folders:
            channels[name] = matches[-1]
            sets[recording_of(name, matches[-1]), owner].add(matches[-1].lower())
    found = max(sets.values(), key=len, default=set())
    # P3 and P4 may be two electrodes or two patients, and so may C1 and P1.
    sites = [re.fullmatch(rf"({ELECTRODE})\d+", channel) for channel in found]
    if len(found) < 2 or (all(sites) and len({site and site[1] for site in sites}) < 3):
        return {}
    if others := [name for name in names if name not in channels]:
        raise ValueError(
            f"The files named {first_few(sorted(found))} seem to be channels of one recording, and "
            f"{others[0]} may be another. Name that part of the paths, as in "
            "pattern='{channel}.*' or pattern='*_{channel}', or choose with files=. "
            'channels="separate" makes each a row.'
        )
    return channels


def recording_of(name: Name, channel: str) -> Name:
    """The path with a star for the channel."""
    return Name("*".join(str(name.with_suffix("")).rsplit(channel, 1)))


def join_channels(rows: list[Row], channels: dict[Name, str], options: Options) -> list[Row]:
    """One row for all the files of a recording."""
    together = defaultdict(list)
    for row in rows:
        key = recording_of(row.file, channels[row.file]), row.reading.part, row.label, row.group
        together[key].append(row)
    return [_joined(key[0], files, channels, options) for key, files in together.items()]


def _joined(name: Name, rows: list[Row], channels: dict[Name, str], options: Options) -> Row:
    described = [
        (row, place, channels[row.file] + f" {own}" * (len(row.recording.channel_names) > 1))
        for row in rows
        for place, own in enumerate(row.recording.channel_names)
    ]
    names = distinct([title for *_, title in described])
    with naming(name):
        wanted = channel_positions(names, None if options.is_separate else options.channels)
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
