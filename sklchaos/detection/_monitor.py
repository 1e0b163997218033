"""A model, or the search for changes, run on samples as they arrive."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.checks import check_integer
from sklchaos._core.descriptions.description import rate_of
from sklchaos._core.storage.stored import StoredMixin
from sklchaos._learners.segments import SegmentModel
from sklchaos._learners.wrapped import steps_of
from sklchaos.detection._anomaly import ChaosAnomalyDetector
from sklchaos.detection._answers import Reader
from sklchaos.detection._changes import MAX_CHANNELS
from sklchaos.detection._regimes import SHORTEST, Watch
from sklchaos.detection._series import Series
from sklchaos.detection._stream import Stream
from sklchaos.preprocessing import Segmenter

CHANGE_COLUMNS = {"point": np.intp, "confidence": np.float64, "measure": object, "channel": object}

_GIVE_WINDOW = "Pass that number of samples as window."


class Monitor(StoredMixin):
    """Run a fitted model on the chunks of a recording as they arrive, or watch for changes.

    The rows are those of the whole recording, however the chunks fall. Memory stays constant, and
    a monitor can be pickled between two chunks. See :doc:`/guide/timelines`.

    Parameters
    ----------
    model : classifier, regressor or anomaly detector, optional
        A fitted model or pipeline. Without one, the monitor reports changes.
    window : int, optional
        Samples or events in a window. The default is what the model was trained on. Without a
        model, it is the longest stretch that is tested, at least 384 and by default 12,288.
    step : int, optional
        Samples from one window to the next. The default is that of the model's segmenter, or else
        ``window``.
    dt : float, optional
        Seconds between samples. Recordings and time indexes state their own; otherwise it is that
        of the model's training data, or 1.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklchaos import Monitor
    >>> model = KNeighborsClassifier(1).fit([np.zeros(20), np.ones(20)], ["off", "on"])
    >>> monitor = Monitor(model, dt=0.1)
    >>> len(monitor.update(np.zeros(15)))
    0
    >>> monitor.update(np.ones(30))
       start  end label  off   on
    0    0.0  2.0   off  1.0  0.0
    1    2.0  4.0    on  0.0  1.0
    """

    def __init__(
        self,
        model: Any = None,
        *,
        window: int | None = None,
        step: int | None = None,
        dt: float | None = None,
    ) -> None:
        self.model, self.dt = model, dt
        least = SHORTEST if model is None else 2
        self.window = None if window is None else check_integer("window", window, least)
        self.step = None if step is None else check_integer("step", step)
        self._reader = None if model is None else Reader(model)
        self._watch = Watch(self.window)
        self._stream = Stream(dt, self._reader.n_channels if self._reader else None)
        self._n_rows, self._next_stop = 0, 0
        if self._reader is not None:
            _refuse_the_future(self._reader)
            if self.window is None:
                self._reader.trained_window(Series(np.empty((1, 0))), _GIVE_WINDOW)
        elif step is not None:
            raise ValueError("step needs a model. The search for changes takes its own steps.")
        self._no_rows = self._rows(Series(np.empty((1, 0))), np.empty(0, np.intp))

    def update(self, chunk: Any) -> pd.DataFrame:
        """Take the next samples, and answer for the windows that they complete.

        Parameters
        ----------
        chunk : array of shape (time,) or (channels, time), DataFrame or Recording
            Any number of samples, described like all the others. NaN, a bad span and a hole in a
            time index are gaps.

        Returns
        -------
        DataFrame
            A row for each window, often none, with its ``start`` and ``end`` since the first
            sample. Then come a classifier's ``label`` and a column for each class, a regressor's
            ``prediction`` and ``unknown``, or a detector's ``score`` and ``anomaly``. Without a
            model, a row is a change, with its ``point``, ``confidence``, ``measure`` and
            ``channel``. It happened at ``start`` and was noticed at ``end``.
        """
        stream, tables = self._stream, []
        for piece in stream.read(chunk):
            if not stream.length:
                self._begin(piece)
            stream.append(piece)
            if stream.length >= self._next_stop:
                stops = np.arange(self._next_stop, stream.length + 1, self._step)
                self._next_stop = int(stops[-1]) + self._step
                tables.append(self._rows(stream.series(), stops - stream.offset))
            stream.forget(self._next_stop - self._kept)
        tables = [table for table in tables if len(table)]
        if not tables:
            return self._no_rows.copy()
        table = pd.concat(tables) if len(tables) > 1 else tables[0]
        self._n_rows += len(table)
        return table.set_axis(range(self._n_rows - len(table), self._n_rows))

    def __repr__(self) -> str:
        what = "changes" if self.model is None else type(self.model).__name__
        return f"Monitor of {what}: {self._n_rows:,} row(s) from {self._stream.length:,} samples"

    def _begin(self, first: Series) -> None:
        """The first chunk tells the rate, and so the samples in a window."""
        if (reader := self._reader) is None:
            if len(first.signal) > MAX_CHANNELS:
                raise ValueError(
                    f"Monitor() takes at most {MAX_CHANNELS} channels, got {len(first.signal)}. "
                    "Time is the last axis."
                )
            self._step, self._kept = self._watch.step, self._watch.lengths[-1]
            self._next_stop = SHORTEST
            return
        window, step = reader.own_windows()
        is_fixed = isinstance(reader.model, ChaosAnomalyDetector | SegmentModel)
        if is_fixed and not reader.has_own_rate(first):
            given, own = first.description.dt or 1, reader.description.dt or 1
            raise ValueError(
                f"The chunks are sampled at {rate_of(given)} and the model was trained at "
                f"{rate_of(own)}. Resampling would need the future: fit at the chunks' rate."
            )
        self._window = self.window or reader.trained_window(first, _GIVE_WINDOW)
        self._step = self.step or (step if self._window == window else None) or self._window
        reader.check_window(self._window, "Leave window out.")
        self._next_stop, self._kept = self._window, self._window + reader.history

    def _rows(self, series: Series, stops: Any) -> pd.DataFrame:
        """The rows of the windows that end at ``stops`` of the samples that are kept."""
        offset, reader = self._stream.offset, self._reader
        if reader is None:
            changes = [
                (stop, row)
                for stop in stops
                for row in self._watch.changes(series, offset, stop + offset)
            ]
            if len(stops) and not changes:
                return self._no_rows
            answers = pd.DataFrame(
                [row for _, row in changes], columns=list(CHANGE_COLUMNS)
            ).astype(CHANGE_COLUMNS)
            starts, stops = answers["point"].to_numpy() - offset, [stop for stop, _ in changes]
        else:
            starts = stops - (self._window if len(stops) else 0)
            answers = reader.table(*reader.answers(series, starts, stops))
            if series.description.dt is None and series.times is None:
                series = replace(series, description=reader.description)
        return pd.concat([series.spans(starts, stops, offset).astype(np.float64), answers], axis=1)


def _refuse_the_future(reader: Reader) -> None:
    """A step that works on a whole recording, before it is cut, sees what has not yet arrived."""
    *before, last = reader.steps
    if isinstance(last, SegmentModel):
        cutting = [step for _, step in steps_of(last.segmenter_)]
        early = before + list(takewhile(lambda step: not isinstance(step, Segmenter), cutting))
    else:
        cuts = [isinstance(step, Segmenter | ChaosAnomalyDetector) for step in reader.steps]
        early = reader.steps[: cuts.index(True)] if any(cuts) else []
    if early:
        raise ValueError(
            f"{type(early[0]).__name__} works on the whole recording before it is cut, "
            "so it would need the future. Put it after the Segmenter, or inside the model that "
            "judges each window, and fit again."
        )
