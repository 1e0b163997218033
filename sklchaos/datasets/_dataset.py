"""What every loader returns."""

from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.recording_list import RecordingList

Integers = NDArray[np.intp]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Labelled recordings, ready for scikit-learn.

    Give :attr:`recordings` to an estimator, so that it learns the channels, the rate, the units
    and the subjects. ``print(data)`` shows where in the files each of them was found.

    Attributes
    ----------
    X : ndarray or list of ndarray
        The bare samples, one recording a row: ``(recordings, time)`` or
        ``(recordings, channels, time)``, or a list where the shapes differ. A bad channel is NaN.
        For your own files it is made from ``recordings`` on first use, which reads them all.
        It is refused if their rates differ.
    y : ndarray
        For your own files, the labels as written: words or numbers. For a named data set, whose
        classes are fixed, the same as ``codes``.
    groups : ndarray or None
        What must stay on one side of a split, such as the patient. None if nothing states it.
    target_names : list of str
        The name of each class, in the order of ``np.unique(y)``. They are text even where ``y``
        holds numbers, so pick a class by ``codes``.
    dt : float, ndarray or None
        The sampling interval; one per recording where they differ. It is 1 for files that have
        no times, and None for files whose times have no unit.
    DESCR : str
        What the data are and where they come from.
    runs : ndarray of int or None
        For simulated data, the run that each recording comes from, unique across systems.
    split : tuple of two ndarrays or None
        The rows that the data set's study trains and tests on. Pass it as ``cv=[data.split]``.
    codes : ndarray of int
        The class of each recording, as an index into ``target_names``. XGBoost needs these.
    validation : ndarray of int or None
        The rows of a validation set that is in neither part of ``split``.
    channel_names, units : list of str or None
        The name and the unit of each channel, where they are known.
    covariates : DataFrame or None
        Numbers that go with each recording, such as an age.
    origins : DataFrame or None
        For data from files, the ``file`` of each row. Epochs and beats also have their ``onset``
        in it, in seconds, and epochs cut with ``during=`` their ``condition``.
    has_rate : bool or ndarray of bool
        Whether ``dt`` is a rate that a model can convert, for all rows or for each.
    sources : dict of str
        What ``print`` says of the labels, the groups, the rate and the rest.

    Examples
    --------
    >>> from sklchaos import ChaosDatasetLoader
    >>> data = ChaosDatasetLoader("chaos15", n_runs=2, random_state=0).load()
    >>> data
    Dataset(66 recordings, 2 classes, 15 groups)
    >>> data.recordings[data.y == 1]
    RecordingList(28 recordings)
    """

    X: Any
    y: NDArray[Any]
    groups: NDArray[Any] | None
    target_names: list[str]
    dt: float | NDArray[np.float64] | None
    DESCR: str
    runs: Integers | None = None
    split: tuple[Integers, Integers] | None = None
    _: KW_ONLY
    codes: Integers = None  # type: ignore[assignment]
    validation: Integers | None = None
    channel_names: list[str] | None = None
    units: list[str | None] | None = None
    covariates: pd.DataFrame | None = None
    origins: pd.DataFrame | None = None
    has_rate: bool | NDArray[np.bool_] = True
    sources: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.codes is None:
            object.__setattr__(self, "codes", self.y)
        # Whichever of the two is given, the other is made from it when it is asked for.
        if isinstance(self.X, RecordingList):
            vars(self)["recordings"] = vars(self).pop("X")

    def __getattr__(self, name: str) -> Any:
        if name != "X" or "recordings" not in vars(self):
            raise AttributeError(f"'Dataset' object has no attribute {name!r}")
        return vars(self).setdefault("X", self._bare_samples())

    @cached_property
    def recordings(self) -> RecordingList:
        """Each row with its description. Those of a large study are read as they are used."""
        count = len(self.X)
        steps = np.full(count, self.dt, dtype=object)
        steps[~np.broadcast_to(self.has_rate, count)] = None
        unknown = [None] * count
        covariates = unknown if self.covariates is None else self.covariates.to_dict("records")
        groups = unknown if self.groups is None else np.asarray(self.groups).tolist()
        files = unknown if self.origins is None else self.origins["file"].tolist()
        return RecordingList(
            Recording(
                x,
                dt,
                self.channel_names,
                units=self.units,
                group=group,
                covariates=numbers,
                file=file,
            )
            for x, dt, group, numbers, file in zip(
                self.X, steps, groups, covariates, files, strict=True
            )
        )

    def _bare_samples(self) -> Any:
        recordings, names = self.recordings, self.channel_names
        steps = {one.dt for one in recordings if one.times is None}
        if isinstance(self.dt, np.ndarray) and len(steps) > 1:
            slowest = max(filter(None, steps))
            way_out = "their common dt=" if None in steps else f"resample_to={slowest:.9g}"
            raise ValueError(
                "The recordings differ in their sampling rate, which bare samples would hide and "
                f"a classifier could learn. Use data.recordings, or load them with {way_out}."
            )
        shapes = [(len(names or one.channel_names), one.signal.shape[1]) for one in recordings]
        is_even = len(set(shapes)) == 1
        X: Any = np.empty((len(shapes), *shapes[0])) if is_even else list(map(np.empty, shapes))
        for row, (x, one) in enumerate(zip(X, recordings, strict=True)):
            if names and len(one.channel_names) < len(names):
                x[:] = np.nan
                x[np.isin(names, one.channel_names)] = np.asarray(one.signal)
            else:
                # From here on the two share their samples, which halves the memory.
                x[:] = np.asarray(one.signal)
                recordings[row] = replace(one, signal=x)
        if all(channels == 1 for channels, _ in shapes):
            return X[:, 0] if is_even else [x[0] for x in X]
        return X

    def __repr__(self) -> str:
        is_continuous = np.asarray(self.y).dtype.kind == "f" and (self.y % 1).any()
        targets = "numeric targets" if is_continuous else f"{len(self.target_names)} classes"
        groups = "unknown" if self.groups is None else f"{len(np.unique(self.groups)):,}"
        return f"Dataset({len(self.y):,} recordings, {targets}, {groups} groups)"

    def __str__(self) -> str:
        lines = [f"  {topic + ':':<12}{text}" for topic, text in self.sources.items()]
        return "\n".join([repr(self), *lines])
