"""How recordings were made, and how one is brought to the channels, units and rate of others."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from sklchaos._core.descriptions.marks import across_gaps
from sklchaos._core.descriptions.recording import default_names, folded
from sklchaos._core.descriptions.units import unit_factor
from sklchaos._core.lazy import Computed, LazySignal, map_samples
from sklchaos._core.resampling import resample, resampled_length
from sklchaos._core.windows import LazyWindows, each_window

# Rates this close are one rate, rounded in two ways: 173.61 Hz and a step of 5.76 ms.
RATE_TOLERANCE = 1e-3
# A rate may be this much too low, as 250 Hz is for 256. An instrument's anti-aliasing filter has
# emptied the band that is then missing.
RATE_SHORTFALL = 1.05
# Zero crossings on each side of the resampling filter. It keeps 96% of the band untouched, so a
# converted recording has the spectrum of one made at that rate.
FAITHFUL_FILTER = 64


class DescriptionWarning(UserWarning):
    """Input cannot be checked against what an estimator was fitted on, so it is taken as it is.

    Examples
    --------
    >>> import warnings
    >>> from sklchaos import DescriptionWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", DescriptionWarning)
    """


@dataclass(frozen=True)
class Description:
    """What an estimator knows of its input, as its ``description_``. None stands for unknown.

    Attributes
    ----------
    channel_names : tuple of str or None
        The channels, in the estimator's order.
    dt : float or None
        Seconds between samples.
    units : tuple or None
        The unit of each channel.
    covariate_names : tuple of str
        The covariates that the estimator uses.
    events : bool or None
        Whether the rows are series of events, such as beat intervals, and not sampled waves.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import Recording, Segmenter
    >>> Segmenter(50).fit([Recording(np.zeros(99), 0.01, "Fz", units="uV")]).description_
    Description(channel_names=('Fz',), dt=0.01, units=('uV',), covariate_names=())
    """

    channel_names: tuple[str, ...] | None = None
    dt: float | None = None
    units: tuple[str | None, ...] | None = None
    covariate_names: tuple[str, ...] = ()
    events: bool | None = field(default=False, repr=False)


@dataclass(frozen=True)
class Conversion:
    """Picks channels, scales them and resamples. None leaves that part out."""

    channels: list[int] | None = None
    factors: list[float] | None = None
    steps: tuple[float, float] | None = None  # dt before and after

    def __call__(self, values: Any, is_marked: bool = False) -> Any:
        """Convert ``(..., channels, time)``, without a copy where nothing changes.

        What is on disk is converted when it is read.
        """
        n_channels = len(self.channels or range(values.shape[-2]))
        if self.channels is not None or self.factors is not None:
            if isinstance(values, LazyWindows):
                values = each_window(values, self._pointwise, (n_channels, values.shape[2]))
            elif values.ndim == 2:
                values = map_samples(values, self._pointwise, n_channels)
            else:
                values = self._pointwise(values)
        if self.steps is None:
            return values
        work = partial(across_gaps, self._resampled) if is_marked else self._resampled
        if isinstance(values, LazySignal):
            length = resampled_length(values.shape[1], *self.steps)
            return Computed(values, work, (n_channels, length))
        return work(np.asarray(values, np.float64))

    def _pointwise(self, values: Any, start: int = 0) -> Any:
        values = values if self.channels is None else values[..., self.channels, :]
        return values if self.factors is None else values * np.array(self.factors)[:, None]

    def _resampled(self, values: Any) -> Any:
        dt, new_dt = self.steps or (1, 1)
        return resample(values, dt, new_dt, FAITHFUL_FILTER)


def is_named(names: Sequence[str] | None) -> bool:
    """Whether these are real names, and not ``ch0`` or sktime's ``var_0``, which only count."""
    if names is None:
        return False
    return {name.replace("var_", "ch") for name in names} != set(default_names(len(names)))


def same_rate(dt: float, other: float) -> bool:
    return math.isclose(dt, other, rel_tol=RATE_TOLERANCE)


def rate_of(dt: float) -> str:
    return f"{1 / dt:.6g} Hz"


def common_description(given: Mapping[Description, int]) -> Description:
    """What training recordings are all brought to. Each description maps to its first row."""
    first = next((d for d in given if is_named(d.channel_names)), next(iter(given)))
    for description, row in given.items():
        names, expected = description.channel_names, first.channel_names
        if names and expected and len(names) != len(expected):
            raise ValueError(
                f"Recording {row} has {len(names)} channel(s) but recording {given[first]} has "
                f"{len(expected)}: {list(names)} and {list(expected)}. Keep the same channels in "
                "all, as channels=[...] does in the loader."
            )
    units = first.units or next((_units_in_order(d, first) for d in given if d.units), None)
    # The lowest rate, or a model could tell the recordings apart by their bandwidth.
    return replace(first, dt=max((d.dt for d in given if d.dt), default=None), units=units)


def conversion(
    given: Description, wanted: Description, row: int, coarsest_dt: float | None = None
) -> Conversion:
    """How recording ``row`` becomes what is ``wanted``. What either leaves open stays as it is."""
    if (given.events and wanted.events is False and wanted.dt) or (wanted.events and given.dt):
        kinds = ["a sampled wave", "a series of events"]
        raise ValueError(
            f"Recording {row} is {kinds[bool(given.events)]}, where {kinds[not given.events]} is "
            "needed. A Recording of events, such as beat intervals, has their times=; one of a "
            "wave has dt and no times. For uneven samples on a grid, read them with resample_to=."
        )
    channels = _channel_order(given.channel_names, wanted.channel_names, row)
    factors = None
    if given.units and wanted.units:
        units = [given.units[c] for c in channels or range(len(given.units))]
        names = wanted.channel_names or default_names(len(units))
        factors = [_factor(*each, row) for each in zip(units, wanted.units, names, strict=False)]
    steps = None
    if given.dt is not None and wanted.dt is not None and not same_rate(given.dt, wanted.dt):
        if given.dt > RATE_SHORTFALL * (coarsest_dt or wanted.dt):
            raise ValueError(
                f"Recording {row} is sampled at {rate_of(given.dt)}, a rate too low to hold what "
                f"the model saw at {rate_of(wanted.dt)}. Fit again at the lower rate: put "
                f"Resampler(new_dt={given.dt:.6g}) first, or give the loader resample_to."
            )
        steps = given.dt, wanted.dt
    return Conversion(channels, factors if factors and set(factors) != {1} else None, steps)


def completed(wanted: Description, given: Description) -> Description:
    """``wanted``, with what it leaves open taken from recordings that were brought to it."""
    names = wanted.channel_names
    return replace(
        wanted,
        channel_names=names if is_named(names) else given.channel_names or names,
        dt=None if given.events else wanted.dt or given.dt,
        units=wanted.units or _units_in_order(given, wanted),
        events=given.events or wanted.events,
    )


def left_open(given: Description, wanted: Description) -> list[str]:
    """The parameters of a Recording that ``wanted`` states and ``given`` does not."""
    several_names = is_named(wanted.channel_names) and len(wanted.channel_names or ()) > 1
    lacking = {
        "channel_names": several_names and not is_named(given.channel_names),
        "dt": wanted.dt is not None and given.dt is None and not given.events,
        "units": wanted.units is not None and given.units is None,
    }
    return [name for name, lacks in lacking.items() if lacks]


def _channel_order(
    names: tuple[str, ...] | None, wanted: tuple[str, ...] | None, row: int
) -> list[int] | None:
    if names is None or wanted is None or names == wanted:
        return None
    if sorted(names) != sorted(wanted) and not (is_named(names) and is_named(wanted)):
        return None
    order = []
    for name in wanted:
        found = [c for c, other in enumerate(names) if other == name]
        found = found or [c for c, other in enumerate(names) if folded(other) == folded(name)]
        if len(found) != 1 or found[0] in order:
            problem = f"no single channel {name!r}" if found else f"no channel {name!r}"
            raise ValueError(
                f"Recording {row} has {problem}: its channels are {list(names)}, and "
                f"{list(wanted)} are needed. If the missing one is there under another name, "
                "rename it: dataclasses.replace(recording, channel_names=[...])."
            )
        order.append(found[0])
    return order


def _units_in_order(given: Description, wanted: Description) -> tuple[str | None, ...] | None:
    order = _channel_order(given.channel_names, wanted.channel_names, 0)
    return tuple(given.units[c] for c in order) if order and given.units else given.units


def _factor(unit: str | None, wanted: str | None, channel: str, row: int) -> float:
    factor = 1.0 if wanted is None else unit and unit_factor(unit, wanted)
    if not isinstance(factor, float):
        raise ValueError(
            f"Channel {channel!r} of recording {row} is in {unit or 'an unknown unit'}, which "
            f"cannot be converted to the unit {wanted}. If the file is wrong about it, correct it: "
            "dataclasses.replace(recording, units=...)."
        )
    return factor
