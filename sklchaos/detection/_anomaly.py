"""Learning what is normal, and flagging what is not."""

import hashlib
import math
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, replace
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OutlierMixin
from tqdm.auto import tqdm

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer, check_positive, integer_or_auto
from sklchaos._core.descriptions.context import Context
from sklchaos._core.descriptions.marks import clean_runs, longest
from sklchaos._core.descriptions.recording import default_names
from sklchaos._core.estimators import RecordingsMixin, with_constructor
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats, Indices
from sklchaos._core.window_times import window_times
from sklchaos._core.windows import window_of
from sklchaos._learners.windows import blocks
from sklchaos.detection._anomaly_windows import (
    MIN_WINDOW,
    Windows,
    assign_folds,
    choose_window,
    keeps_phase,
)
from sklchaos.detection._conditions import Conditions
from sklchaos.detection._delays import delays_for
from sklchaos.detection._normal_model import NormalModel, log_p_values
from sklchaos.detection._waveforms import WaveformModel
from sklchaos.features import ChaosFeatures
from sklchaos.measures._signal import EXCERPT_LENGTH, spread_indices

# Training windows are thinned evenly to these numbers, which bound the time and the memory: those
# that describe what is normal, fewer of them for many channels, and those that set the threshold.
REFERENCE_WINDOWS, MAX_REFERENCE_VALUES = (50, 500), 2**23
MAX_CALIBRATION_WINDOWS, MAX_TABLE_VALUES = 4000, 2**26
# Their table may always hold this many values, and else this many times as many as the input.
FREE_TABLE_VALUES, TABLE_GROWTH = 14_000_000, 4
# A training window is known again by its features, and by this many samples of its history.
FINGERPRINT_SAMPLES = 64


@with_constructor
class ChaosAnomalyDetector(RecordingsMixin, OutlierMixin, BaseEstimator):
    """Learn the dynamics of normal recordings, and flag those that differ.

    :class:`~sklchaos.ChaosFeatures` describes each window, allowing for any covariates. Its
    waveform is matched with normal ones too, over a few samples and over the signal's longest
    cycle. Its distance from the normal windows is ranked among those of normal windows that were
    held out, which gives a p-value. A recording is as unusual as its most unusual window, allowing
    for their number. See :doc:`/guide/anomalies`.

    Parameters
    ----------
    false_alarm_rate : float, default=0.05
        The share of new normal recordings, and of new normal windows, that may be flagged. It
        takes ``1 / false_alarm_rate`` training windows or more.
    window : int or "auto", default="auto"
        Samples in a window, at least 16. ``"auto"`` takes whole recordings, up to 8,192 samples,
        if there are enough, and otherwise cuts them. Shorter windows find briefer anomalies.
    preset : {"fast", "default", "thorough"}, default="default"
        Which families of features to compute.
    amplitude : bool, default=True
        Whether another gain or offset is an anomaly. Turn it off for uncalibrated sensors.
    n_jobs : int, optional
        Number of joblib workers for the features.
    verbose : bool, default=False
        Whether to show progress.

    Attributes
    ----------
    window_ : int
        Samples in a window.
    offset_ : float
        The score below which a recording or a window is flagged.
    features_ : ChaosFeatures
        The fitted bank.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import ChaosAnomalyDetector
    >>> noise = np.random.default_rng(0).normal(size=(62, 300))
    >>> detector = ChaosAnomalyDetector().fit(noise[2:])
    >>> detector.predict([noise[0], noise[1] + np.sin(np.arange(300))])
    array([ 1, -1])
    """

    false_alarm_rate: float = 0.05
    _: KW_ONLY
    window: int | str = "auto"
    preset: str = "default"
    amplitude: bool = True
    n_jobs: int | None = None
    verbose: bool = False

    __metadata_request__fit: ClassVar = {"groups": True}
    _uses_covariates = True
    _marks = "gaps"
    # A model that was stored without one of these answers as it did then.
    _conditions = cast("Conditions | None", None)
    _waveforms = cast("WaveformModel | None", None)

    def fit(self, X: Any, y: Any = None, groups: ArrayLike | None = None) -> Self:
        """Learn from normal recordings.

        Parameters
        ----------
        X : array or list
            Normal recordings only, in any form of :doc:`/guide/shapes`. One long one will do.
        y : ignored
            Accepted for pipelines.
        groups : array of shape (recordings,), optional
            The subjects, so that the rate holds for new ones. The default is the Recordings'.
        """
        rate = check_positive("false_alarm_rate", self.false_alarm_rate, below=1)
        needed = max(2, math.ceil(1 / rate))
        recordings = self._check(X)
        lengths, codes = recordings.shapes[:, 2], recordings.group_codes(groups)
        self.window_ = integer_or_auto("window", self.window, MIN_WINDOW) or (
            int(lengths[0]) if recordings.windowed else choose_window(lengths, needed)
        )
        windows = Windows(recordings, self.window_)
        blank = np.zeros((1, 1, recordings.n_channels, self.window_))
        self.features_ = ChaosFeatures(self.preset, amplitude=self.amplitude)
        self.features_.fit(Batch(blank, 3, Context(replace(self.description_, covariate_names=()))))
        kept = self._training_windows(windows, needed)
        signal = _clean_excerpt(windows)
        waveforms = WaveformModel(
            signal, self.window_, len(windows.owners) * self.window_, self.amplitude
        )
        self._waveforms = waveforms if waveforms.lengths else None
        # New data may meet a cycle at any phase, so windows at random ones set the threshold.
        if any_phase := not recordings.windowed and keeps_phase(signal, self.window_):
            windows = Windows(recordings, self.window_, any_phase=True, delays=delays_for(signal))
            kept = self._training_windows(windows, needed)
        if codes is not None and 1 < codes.max() + 1 < needed:
            warnings.warn(
                f"{codes.max() + 1} subjects cannot show how far the most unusual one in {needed} "
                "lies, so new subjects may be flagged more often than false_alarm_rate.",
                stacklevel=2,
            )

        folds, covariates = assign_folds(windows.owners[kept], codes), windows.covariates(kept)
        table, keys = np.empty((len(kept), self.features_._bank().width)), []
        for rows, block, features in self._measure(windows.read(kept, self._history), len(kept)):
            table[rows] = features
            keys += self._fingerprints(block, features, covariates[rows])
        self._conditions = Conditions() if covariates.size else None
        resolutions = self.features_._bank().resolutions(table)
        if self._conditions:
            table = self._conditions.fit_adjust(table, covariates, folds)
        self._model, self._held_out = self._fit_folds(table, folds, resolutions)
        if self._waveforms:
            self._held_out = self._waveforms.fit(
                lambda rows: blocks([windows.read(kept[rows], self._history)]),
                windows.ends()[kept],
                folds,
                self._held_out,
            )
        # A training window is close to itself. It keeps the distance that it had when held out.
        self._seen = dict(zip(keys, self._held_out, strict=True))
        if any_phase and (are_off_grid := windows.are_off_grid()[kept]).sum() >= needed:
            self._held_out = self._held_out[are_off_grid]
        self.offset_ = math.log10(rate)
        return self

    def score_samples(self, X: Any) -> Floats:
        """Score each recording. Lower is more abnormal.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.

        Returns
        -------
        ndarray of shape (recordings,)
            The decimal logarithm of the least p-value of the windows times their number.
        """
        windows = self._windows(X)
        scores = pd.Series(self._scores(windows)).groupby(windows.owners)
        return (scores.min() + np.log10(self._counts_of(windows, scores))).to_numpy()

    def decision_function(self, X: Any) -> Floats:
        """Give ``score_samples`` less ``offset_``, which is negative for an anomaly.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        """
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> NDArray[np.int_]:
        """Give 1 for a normal recording and -1 for an anomaly.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        """
        return np.where(self.decision_function(X) < 0, -1, 1)

    def score_windows(
        self, X: Any, step: int | None = None, dt: float | None = None
    ) -> pd.DataFrame:
        """Score every window, to show when a recording is unusual.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        step : int, optional
            Samples from one window to the next. By default they do not overlap.
        dt : float, optional
            Time between samples. Recordings state their own; otherwise it is 1.

        Returns
        -------
        DataFrame
            A row for each window: its ``recording``, ``start`` and ``end``, its ``score``, which
            is the decimal logarithm of its p-value, and whether it is an ``anomaly``. One with a
            gap has no score.
        """
        step = None if step is None else check_integer("step", step)
        windows = Windows(self._check(X, reset=False, allow_nan=True), self.window_, step)
        scores = self._scores(windows)
        return window_times(windows.cut, dt).assign(score=scores, anomaly=scores < self.offset_)

    def explain(self, X: Any, n_findings: int = 3) -> pd.DataFrame:
        """Say what is unusual in the most unusual window of each recording.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        n_findings : int, default=3
            How many families of measures to list for each recording, the most unusual first.

        Returns
        -------
        DataFrame
            The ``recording``, the window's ``start``, and the ``family`` and ``channel``. For the
            ``column`` of :doc:`/guide/chaos_features` that strays most there: its ``value``, the
            ``usual`` one, and the ``deviation`` in standard deviations, at most 100. The family
            ``waveform`` comes first where the features alone
            find nothing. Its value is the distance to the closest
            normal waveform, and its column names the length.
        """
        check_integer("n_findings", n_findings)
        windows = self._windows(X)
        scores = pd.Series(self._scores(windows)).groupby(windows.owners)
        self._counts_of(windows, scores)
        worst = scores.idxmin().to_numpy()
        covariates, findings = windows.covariates(worst), []
        columns = self.features_.describe_columns()[["family", "channel"]].reset_index()
        for rows, block, table in self._measure(windows.read(worst, self._history), len(worst)):
            adjusted, usual = table, np.tile(self._model.center, (len(table), 1))
            if self._conditions:
                adjusted = self._conditions.adjust(table, covariates[rows])
                usual = self._conditions.expected(covariates[rows])
            distances = self._model.distances(adjusted)
            is_plain = log_p_values(distances, self._held_out) >= self.offset_
            for k, row in enumerate(zip(adjusted, table, usual, strict=True)):
                found = [self._model.findings(*row, columns)]
                if self._waveforms and is_plain[k] and self._knows(covariates[rows])[k]:
                    names = list(self.description_.channel_names or default_names(len(block[k])))
                    found[:0] = self._waveforms.findings(block[k], distances[k], names)
                findings.append(pd.concat(found).head(n_findings))
        keys = list(enumerate(window_times(windows.cut)["start"][worst]))
        table = pd.concat(findings, keys=keys, names=["recording", "start", None])
        return table.reset_index(["recording", "start"]).reset_index(drop=True)

    @property
    def _history(self) -> int:
        """How many samples before a window its score depends on."""
        return self._waveforms.history if self._waveforms else 0

    def _training_windows(self, windows: Windows, needed: int) -> Indices:
        width = self.features_._bank().width
        if needed * width > MAX_TABLE_VALUES:
            raise ValueError(
                f"{needed:,} windows of {width:,} features exceed the limit of "
                f'{MAX_TABLE_VALUES:,} values. Use preset="fast", fewer channels or a higher rate.'
            )
        if len(whole := np.flatnonzero(windows.are_whole())) < needed:
            raise ValueError(
                f"X is too short: its recordings (n_samples={len(windows.counts)}) give "
                f"{len(whole)} clean window(s) of {self.window_} samples, and false_alarm_rate="
                f"{self.false_alarm_rate:g} needs {needed}. Use more normal data, a shorter window "
                "or a higher rate."
            )
        size = len(whole) * windows.recordings.n_channels * self.window_
        room = np.clip(TABLE_GROWTH * size, FREE_TABLE_VALUES, MAX_TABLE_VALUES) // width
        return whole[spread_indices(len(whole), max(needed, min(MAX_CALIBRATION_WINDOWS, room)))]

    def _fit_folds(
        self, table: Floats, folds: Indices, resolutions: Floats
    ) -> tuple[NormalModel, Floats]:
        """The model of all rows, and each row's distance under a model of the other folds."""
        scales = self.features_.describe_columns()["scale"].to_numpy(np.float64)
        # Distances shrink with the number of rows, so every model gets equally many.
        most = np.clip(MAX_REFERENCE_VALUES // len(scales), *REFERENCE_WINDOWS)
        size = min(len(table) - np.bincount(folds).max(), most)

        def model_of(rows: Indices) -> NormalModel:
            return NormalModel(table, scales, resolutions, rows[spread_indices(len(rows), size)])

        held_out = np.empty(len(table))
        for fold in (folds == fold for fold in np.unique(folds)):
            held_out[fold] = model_of(np.flatnonzero(~fold)).distances(table[fold])
        return model_of(np.arange(len(table))), held_out

    def _windows(self, X: Any) -> Windows:
        return Windows(self._check(X, reset=False), self.window_)

    def _counts_of(self, windows: Windows, scores: Any) -> pd.Series:
        """How many windows of each recording have a score."""
        if (counts := scores.count()).min() == 0:
            raise ValueError(
                f"{windows.recordings.context.name(counts.argmin())} has no window of "
                f"{self.window_} samples without a span or a channel that is marked bad. Leave it "
                "out, or fit without that channel or with a shorter window."
            )
        return counts

    def _measure(
        self, windows: Iterable[Floats], count: int
    ) -> Iterator[tuple[slice, Floats, Floats]]:
        """Yield which windows, they, and their features, a bounded number at a time."""

        def with_features(block: Floats) -> tuple[Floats, Floats]:
            # An undefined measure is no fault here: it counts as unusual. A gap is not scored.
            own = np.nan_to_num(block[:, None, :, -self.window_ :], posinf=0, neginf=0)
            return block, self.features_._pooled_table(Batch(own, 3))[0]

        first, parts = 0, blocks([windows])
        bar = tqdm(total=count, desc=type(self).__name__, unit="window", disable=not self.verbose)
        with bar:
            for block, table in parallel_map(with_features, parts, self.n_jobs):
                yield slice(first, first + len(table)), block, table
                first += len(table)
                bar.update(len(table))

    def _scores(self, windows: Windows) -> Floats:
        rows = np.arange(len(windows.owners))
        return self._scores_of(windows.read(rows, self._history), windows.covariates(rows))

    def _scores_of(self, windows: Iterable[Floats], covariates: Floats) -> Floats:
        """The scores of windows that come with their history. One with a gap has NaN."""
        self._warn_of_new_conditions(covariates)
        distances = np.empty(len(covariates))
        for rows, block, table in self._measure(windows, len(covariates)):
            given = covariates[rows]
            own = self._model.distances(
                self._conditions.adjust(table, given) if self._conditions else table
            )
            if self._waveforms:
                own = np.where(self._knows(given), self._waveforms.raised(block, own), own)
            seen = list(map(self._seen.get, self._fingerprints(block, table, given), own))
            is_whole = np.isfinite(block[..., -self.window_ :]).all(axis=(1, 2))
            distances[rows] = np.where(is_whole, np.array(seen), np.nan)
        return log_p_values(distances, self._held_out)

    def _knows(self, covariates: Floats) -> NDArray[np.bool_]:
        """Whether the training data have the waveforms of each row's conditions."""
        if self._conditions is None:
            return np.ones(len(covariates), bool)
        return self._conditions.novelty(covariates) == 0

    def _warn_of_new_conditions(self, covariates: Floats) -> None:
        if self._conditions and (is_new := self._conditions.are_untried(covariates)).any():
            names = np.array(self.description_.covariate_names)[is_new].tolist()
            warnings.warn(
                f"The covariates {names} lie far from their values in fit. What is normal there is "
                "not known, so faults may be missed and healthy recordings flagged. Fit on "
                "recordings that span their normal range.",
                stacklevel=2,
            )

    def _fingerprints(self, block: Floats, table: Floats, covariates: Floats) -> list[bytes]:
        history = block[..., : self._history : max(1, self._history // FINGERPRINT_SAMPLES)]
        rows = np.hstack([table, covariates, history.reshape(len(block), -1)])
        return [hashlib.blake2b(row.tobytes(), digest_size=16).digest() for row in rows]


def _clean_excerpt(windows: Windows) -> Floats:
    """The start of the longest stretch without a gap."""
    recordings = windows.recordings
    if recordings.windowed:
        return next(windows.read(np.flatnonzero(windows.are_whole())))[:, :EXCERPT_LENGTH]
    signals = [window_of(item) for item in recordings]
    for row in filter(recordings.context.is_marked, range(len(signals))):
        start, stop = longest(clean_runs(signals[row], skip_missing=False))
        signals[row] = signals[row][:, start : min(stop, start + EXCERPT_LENGTH)]
    return max(signals, key=lambda signal: signal.shape[1])[:, :EXCERPT_LENGTH]
