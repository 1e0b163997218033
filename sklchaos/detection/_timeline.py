"""A fitted classifier run along a recording."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from sklchaos._core.checks import check_integer, check_length, check_positive
from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos.detection._answers import BATCH_VALUES, UNKNOWN, Reader
from sklchaos.detection._series import Series, read_series

MAX_EPOCHS = 10_000_000
# An epoch of events is a gap if it has less than this share of the usual number of them.
LEAST_EVENTS = 0.25


@dataclass(frozen=True, eq=False, repr=False)
class Timeline:
    """What :func:`classify_along` returns. Times are in seconds, or in samples without a rate.

    Attributes
    ----------
    epochs : DataFrame
        The ``start``, ``end`` and ``label`` of each epoch. One with a gap has no label, and
        one that is not familiar to the model has the label ``"unknown"``.
    probabilities : DataFrame
        A column for each class, indexed by the ``time`` of each epoch's centre, after smoothing.
    episodes : DataFrame
        A row for each run of one label: its ``label``, ``start``, ``end`` and ``duration``, and
        the mean ``probability`` of that label in it.
    unit : str
        ``"s"`` or ``"samples"``.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklchaos import classify_along
    >>> model = DummyClassifier().fit([[0, 0]], ["calm"])
    >>> classify_along(model, [1, 2, 3, 4, 5], 2).epochs
       start  end label
    0    0.0  2.0  calm
    1    2.0  4.0  calm
    """

    epochs: pd.DataFrame
    probabilities: pd.DataFrame
    episodes: pd.DataFrame
    unit: str

    def plot(self, ax: Any = None) -> Any:
        """Draw a bar for each episode, with a row for each class.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        EpisodeDisplay
            With ``ax_`` and ``figure_``.
        """
        from sklchaos.plotting import EpisodeDisplay

        labels = list(self.probabilities.columns)
        labels += [UNKNOWN] * (UNKNOWN in set(self.episodes["label"]) - set(labels))
        return EpisodeDisplay(self.episodes, labels=labels, unit=self.unit).plot(ax)

    def __repr__(self) -> str:
        return f"{len(self.episodes)} episode(s) in {len(self.epochs):,} epochs\n{self.episodes}"


def classify_along(
    model: Any,
    x: Any,
    epoch: float | None = None,
    *,
    window: int | None = None,
    overlap: float = 0.0,
    smoothing: int = 1,
    dt: float | None = None,
    verbose: bool = False,
) -> Timeline:
    """Label each epoch of a recording with a fitted classifier, and join them into episodes.

    A rest at the end that is shorter than an epoch is left out. See :doc:`/guide/timelines`.

    Parameters
    ----------
    model : classifier
        Any fitted classifier or pipeline of this library, scikit-learn or sktime. One without
        ``predict_proba`` gives its answer the probability 1.
    x : Recording, DataFrame, or array of shape (time,) or (channels, time)
        One recording. NaN, a bad span and a hole in a time index are gaps.
    epoch : float, optional
        The length of the rows that the model was trained on: in seconds if the rate is known or
        ``x`` is a series of events, and otherwise in samples. The default is what the model says.
    window : int, optional
        That length in samples or events, in place of ``epoch``.
    overlap : float, default=0.0
        The share of an epoch that the next one repeats, below 1.
    smoothing : int, default=1
        Average the probabilities over this odd number of epochs. It takes out brief episodes, be
        they errors or true.
    dt : float, optional
        Seconds between samples. A Recording states its own.
    verbose : bool, default=False
        Whether to show progress.

    Returns
    -------
    Timeline
        The ``epochs``, their ``probabilities``, the ``episodes``, and ``plot()``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklchaos import classify_along
    >>> model = KNeighborsClassifier(1).fit([np.zeros(20), np.ones(20)], ["off", "on"])
    >>> classify_along(model, np.repeat([0, 1, 0], [100, 60, 40]), 2, dt=0.1).episodes
      label  start   end  duration  probability
    0   off    0.0  10.0      10.0          1.0
    1    on   10.0  16.0       6.0          1.0
    2   off   16.0  20.0       4.0          1.0
    """
    series, reader = read_series(x, dt), Reader(model)
    if reader.kind != "classifier":
        raise ValueError(f"{type(model).__name__} is no classifier. Monitor takes any model.")
    if check_integer("smoothing", smoothing) % 2 == 0:
        raise ValueError(f"smoothing must be odd, so that it is centred, got {smoothing}.")
    if overlap != 0:
        check_positive("overlap", overlap, below=1)
    starts, stops, table = _epochs(series, reader, epoch, window, overlap)

    size = BATCH_VALUES // (len(series.signal) * (stops - starts).max())
    batches = tqdm(list(slices(len(starts), size)), "classify_along", disable=not verbose)
    answers = [reader.answers(series, starts[rows], stops[rows]) for rows in batches]
    values, is_unknown = (np.concatenate(parts) for parts in zip(*answers, strict=True))
    has_none = np.isnan(values[:, 0])
    if np.all(has_none & ~is_unknown):
        raise ValueError("Every epoch has NaN or infinity. Fill the gaps with fill_gaps.")

    # Each run between gaps, or epochs that are unknown, is smoothed alone.
    runs = pd.DataFrame(values, columns=reader.classes).groupby(has_none.cumsum())
    probabilities = runs.rolling(smoothing, center=True, min_periods=1).mean().droplevel(0)
    probabilities.loc[has_none] = np.nan
    table["label"] = reader.table(probabilities.to_numpy(), is_unknown)["label"]
    episodes = _episodes(table, probabilities.max(axis=1))
    probabilities.index = pd.Index((table["start"] + table["end"]) / 2, name="time")
    return Timeline(table.infer_objects(), probabilities, episodes, series.unit)


def _epochs(
    series: Series, reader: Reader, epoch: float | None, window: int | None, overlap: float
) -> tuple[Indices, Indices, pd.DataFrame]:
    """The first sample of each epoch, the one after its last, and its times."""
    dt = series.description.dt or 1.0
    if epoch is not None and window is not None:
        raise ValueError("Give the length of an epoch once: as epoch, or in samples as window.")
    if epoch is None and window is None:
        window = reader.trained_window(series, "Pass epoch, or that number of samples as window.")
    if epoch is not None and series.times is not None:
        return _epochs_of_events(series.times, check_positive("epoch", epoch), overlap)
    epoch = dt * check_integer("window", window) if epoch is None else epoch
    starts, length = _epoch_starts(series.length, epoch, overlap, dt)
    trained = reader.own_windows()[0] or 0
    reader.check_window(
        length, f"Pass epoch={trained * dt:g}, if the rate is that of the training."
    )
    return starts, starts + length, series.spans(starts, starts + length).astype(np.float64)


def _epochs_of_events(
    times: Floats, epoch: float, overlap: float
) -> tuple[Indices, Indices, pd.DataFrame]:
    count = int((times[-1] - times[0] - epoch) // (epoch * (1 - overlap))) + 1
    if not 0 < count <= min(MAX_EPOCHS, len(times)):
        raise ValueError(
            f"The {len(times):,} events span {times[-1] - times[0]:g} s, which gives "
            f"{max(count, 0):,} epochs of {epoch:g} s. epoch is in seconds; give a number of "
            "events as window."
        )
    begins = times[0] + epoch * (1 - overlap) * np.arange(count)
    starts, stops = np.searchsorted(times, [begins, begins + epoch])
    usual = np.median((stops - starts)[stops > starts])
    stops = np.where(stops - starts < LEAST_EVENTS * usual, starts, stops)
    return starts, stops, pd.DataFrame({"start": begins, "end": begins + epoch})


def _epoch_starts(n_samples: int, epoch: float, overlap: float, dt: float) -> tuple[Any, int]:
    samples = check_positive("epoch", epoch) / dt
    if samples < 2:
        raise ValueError(f"epoch={epoch:g} is under two samples at dt={dt:g}.")
    length, hop = round(samples), max(1.0, samples * (1 - overlap))
    check_length(n_samples, length, f"epoch={epoch:g} at dt={dt:g}")
    count = int((n_samples - length + 0.5) / hop) + 1
    if count > MAX_EPOCHS:
        raise ValueError(f"This gives {count:,} epochs, over {MAX_EPOCHS:,}. Use less overlap.")
    # Each start is rounded alone, so that they do not drift where an epoch is no whole number.
    return np.minimum(np.rint(np.arange(count) * hop).astype(np.intp), n_samples - length), length


def _episodes(epochs: pd.DataFrame, probability: pd.Series) -> pd.DataFrame:
    """Where epochs overlap, one episode gives way to the next in the middle of what they share."""
    starts, ends = epochs["start"].to_numpy(), epochs["end"].to_numpy()
    edges = np.r_[starts[0], (starts[1:] + ends[:-1]) / 2, ends[-1]]
    table = epochs.assign(start=edges[:-1], end=edges[1:], probability=probability)
    runs = table.dropna(subset="label").groupby((table["label"] != table["label"].shift()).cumsum())
    episodes = runs.agg({"label": "first", "start": "first", "end": "last", "probability": "mean"})
    episodes.insert(3, "duration", episodes["end"] - episodes["start"])
    return episodes.reset_index(drop=True).infer_objects()
