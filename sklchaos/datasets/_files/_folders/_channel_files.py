"""Recordings that are kept as a file for each channel."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from sklchaos.datasets._files._folders._agreement import SAME_RATE
from sklchaos.datasets._files._folders._facts import Name, Options, Row
from sklchaos.datasets._files._folders._paths import MODALITY
from sklchaos.datasets._files._reading import channel_positions, distinct, first_few, naming
from sklchaos.datasets._files._signals import mixed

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


def join_channels(
    rows: list[Row], wholes: dict[Name, Name], channels: dict[Name, str], options: Options
) -> list[Row]:
    """One row for all the files that have the same name in ``wholes``."""
    together = defaultdict(list)
    for row in rows:
        together[wholes[row.file], row.reading.part].append(row)
    return [_joined(name, files, channels, options) for (name, _), files in together.items()]


def _difference(first: Row, row: Row) -> str | None:
    """Why two files cannot be channels of one recording."""
    a, b, step = first.reading, row.reading, first.recording.dt or 1
    short, long = sorted(one.recording.signal.shape[1] for one in (first, row))
    if (first.label, first.group, first.split) != (row.label, row.group, row.split):
        return "differ in their label, subject or split. Give them the same"
    if abs((row.recording.dt or 1) / step - 1) * long > 1 or row.recording.times is not None:
        return "differ in sampling. Pass resample_to=, or choose some with channels=[...]"
    shift = max(abs(a.start - b.start), abs(a.time_of_day - b.time_of_day))
    if shift > step or short + 1 < (1 - SAME_RATE) * long:
        return "cover different times. Choose some with channels=[...]"
    return None


def _joined(name: Name, rows: list[Row], channels: dict[Name, str], options: Options) -> Row:
    described = [
        (row, place, channels[row.file] + f" {own}" * (len(row.recording.channel_names) > 1))
        for row in rows
        for place, own in enumerate(row.recording.channel_names)
    ]
    names = distinct([title for *_, title in described])
    with naming(name):
        wanted = channel_positions(names, None if options.is_separate else options.channels)
    files = {described[place][0].file for place in wanted}
    first, *others = used = [row for row in rows if row.file in files]
    for row in others:
        if fault := _difference(first, row):
            raise ValueError(
                f"{first.file} and {row.file} seem to be channels of one recording, and {fault}. "
                'channels="separate" makes each a row.'
            )
    kept = [place for place, (row, *_) in enumerate(described) if row.file in files]
    units = [row.recording.units and row.recording.units[i] for row, i, _ in described]
    recording = replace(
        first.recording,
        signal=mixed([row.recording.signal for row in used], list(map(kept.index, wanted))),
        channel_names=[names[place] for place in wanted],
        units=[units[place] or None for place in wanted],
        annotations=next(
            (row.recording.annotations for row in rows if row.has_annotations),
            first.recording.annotations,
        ),
    )
    return replace(
        first, file=name, recording=recording, reading=first.reading._replace(all_channels=names)
    )
