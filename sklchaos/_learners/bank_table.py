"""What the estimators on the bank share: from recordings to a standardised table, and back."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from tqdm.auto import tqdm

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_choice
from sklchaos._core.estimators import RecordingsMixin
from sklchaos._core.lengths import LEAST_SHARE_OF_TRAINING
from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.condition import Condition, condition_of
from sklchaos._learners.covariances import BandCovariances
from sklchaos._learners.stretches import Extent
from sklchaos._learners.table import ColumnScaler, Familiarity, Table, clip_outliers
from sklchaos.features import ChaosFeatures, UndefinedMeasureWarning
from sklchaos.features._bank import (
    MAX_SCALE,
    PRESETS,
    RESOLUTION,
    SAMPLES_PER_SCALE,
    largest_scale,
)

# In training, a recording that is cut gives at most this many rows.
MAX_STRETCHES = 8
# The table is measured in double precision, this many values at a time, and kept in single.
PART_VALUES = 2**24
# A stretch counts if this share of it is not marked bad.
LEAST_CLEAN = 1 / 8
# About 2% of new recordings are stranger than this. From here to 1, an answer fades.
NOTABLE_STRANGENESS = 0.5
# From so many channels on, preset="auto" takes these families. The others would double the columns
# and treble the time, and made no study of many channels more accurate.
MANY_CHANNELS, LEAN_FAMILIES = 8, (*sorted(PRESETS["fast"]), "course", "outline")


class UnfamiliarInputWarning(UserWarning):
    """Some recordings are unlike those that the model learnt from. ``is_familiar`` marks them.

    Examples
    --------
    >>> import warnings
    >>> from sklchaos import UnfamiliarInputWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", UnfamiliarInputWarning)
    """


class Answers(NamedTuple):
    """A row for each recording. One that is too short has NaN, and is not familiar."""

    scores: Floats
    trust: Floats  # its share of the usual samples
    strangeness: Floats  # up to 1 where it is familiar
    discord: Floats  # the largest difference in a score between its stretches

    @property
    def familiar(self) -> NDArray[np.bool_]:
        return self.strangeness <= 1

    @property
    def likeness(self) -> Floats:
        """1 for a usual recording, falling to 0 where it is no longer familiar."""
        return np.clip((1 - self.strangeness) / (1 - NOTABLE_STRANGENESS), 0, 1)


class BankTable(RecordingsMixin, BaseEstimator):
    """Measures recordings. The table has the bank's columns, any covariates, any covariances."""

    preset: str
    families: Sequence[str] | None
    amplitude: bool
    too_short: str
    n_jobs: int | None
    memory: Any
    verbose: bool
    _extent: Extent
    _marks = "gaps"
    _least_share: ClassVar = LEAST_SHARE_OF_TRAINING
    # What becomes of an unfamiliar recording, for the warning.
    _if_unfamiliar: ClassVar[str]
    # The difference in a score between the stretches of a recording that is worth a warning.
    _notable_discord: ClassVar[float] = np.inf
    # A model that was stored without one of these answers as it did then.
    _covariances: BandCovariances | None = None
    _familiarity: Familiarity | None = None

    def is_familiar(self, X: Any) -> NDArray[np.bool_]:
        """Say which recordings resemble those in ``fit``. See :doc:`/guide/unfamiliar`.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.

        Returns
        -------
        ndarray of shape (recordings,)
            False for a recording that is flat, clipped or unlike its nearest training
            recordings, and so has no answer worth trusting. True does not prove it sound.
        """
        recordings = self._check(X, reset=False)
        if self._familiarity is None:
            raise ValueError("This model was stored without what is_familiar needs. Fit it again.")
        return self._scores(recordings, lambda table: np.zeros((len(table), 1)), 1).familiar

    def _measurable(self, recordings: Batch) -> NDArray[np.bool_]:
        """Mark the training recordings that are long enough. Refuse others, unless NaN will do."""
        check_choice("too_short", self.too_short, ["raise", "nan"])
        kept = self._long_enough(recordings, SAMPLES_PER_SCALE, "the smallest scale")
        if not kept.any():
            recordings.require_length(SAMPLES_PER_SCALE, "the smallest scale")
        return kept

    def _fit_bank(self, stretches: Batch, families: Sequence[str] | None) -> None:
        check_choice("preset", self.preset, ["auto", *PRESETS])
        if self.preset == "auto" and families is None and stretches.n_channels >= MANY_CHANNELS:
            families = LEAN_FAMILIES
        self.features_ = ChaosFeatures(
            "learning" if self.preset == "auto" else self.preset,
            families=families,
            amplitude=self.amplitude,
            # One short recording should not hide the slow scales of all the others.
            max_scale=min(largest_scale(int(np.median(stretches.shapes[:, 2]))), MAX_SCALE),
        )
        self.features_.fit(stretches)

    def _training_table(self, stretches: Batch, missing: NDArray[np.bool_] | None = None) -> Table:
        """Measure every stretch. The scaler learns from the first part, which spans them all.

        Outliers are not yet clipped, since they show what is unfamiliar. The channels that are
        ``missing`` from a row borrow another row's measures.
        """
        n_rows, width = len(stretches), self._width()
        n_parts = -(-n_rows // max(PART_VALUES // width, 256))
        order = np.random.default_rng(0).permutation(n_rows) if n_parts > 1 else np.arange(n_rows)
        table = np.empty((n_rows, width), np.float32)
        for number, rows in enumerate(self._progress(np.array_split(order, n_parts))):
            rows = np.sort(rows)
            measured = self._measure(stretches.take(rows) if n_parts > 1 else stretches, n_parts)
            if number == 0:
                of_bank = self.features_._bank().resolutions(measured)
                resolutions = np.r_[of_bank, np.zeros(len(self.description_.covariate_names))]
                rest = np.full(width - len(resolutions), RESOLUTION)
                self._scaler = ColumnScaler(measured, np.r_[resolutions, rest])
            if missing is not None and missing[rows].any():
                _borrow_missing(measured, missing[rows])
            table[rows] = self._scaler.transform(measured, clip=False)
        return table

    def _predict(self, X: Any, score: Callable[[Table], Floats], n_outputs: int) -> Answers:
        """The answers for a user, who is told of recordings that are unfamiliar or flat."""
        answers = self._scores(self._check(X, reset=False), score, n_outputs, warn=True)
        self._warn_of_unfamiliar(~answers.familiar & ~np.isnan(answers.scores[:, 0]))
        if len(mixed := np.flatnonzero(answers.discord > self._notable_discord)):
            warnings.warn(
                f"{type(self).__name__}: {len(mixed)} recording(s), first at index {mixed[0]}, are "
                "longer than those in fit, and their parts get very different answers. The average "
                "hides a brief event. Cut them into windows, as classify_along does.",
                stacklevel=3,
            )
        return answers

    def _warn_of_unfamiliar(self, is_strange: NDArray[np.bool_]) -> None:
        if is_strange.any():
            warnings.warn(
                f"{type(self).__name__}: {is_strange.sum()} of {len(is_strange)} recording(s), "
                f"first at index {is_strange.argmax()}, are unlike the usual ones in fit: flat, "
                "clipped, mostly marked bad, in other units, of another kind, or from new subjects "
                "where fit was given no groups. "
                f"{self._if_unfamiliar} is_familiar(X) marks them.",
                UnfamiliarInputWarning,
                stacklevel=4,
            )

    def _scores(
        self,
        recordings: Batch,
        score: Callable[[Table], Floats],
        n_outputs: int,
        warn: bool = False,
    ) -> Answers:
        """Each recording's mean ``score`` over its familiar stretches, if most of them are."""
        reason = f"a model that learnt from recordings of {self._extent.usual[1]:,}"
        kept = self._long_enough(recordings, self._extent.least_samples, reason)
        # The scores, the strangeness and the weight. The stretches that are familiar come second.
        sums, counts = np.zeros((len(kept), 2, n_outputs + 2)), np.zeros(len(kept))
        n_flat, dropped = 0, np.zeros(len(kept), bool)
        lowest, highest = np.full((2, len(kept), n_outputs), np.nan)
        for owners, part, n_parts in self._parts(recordings, kept):
            table = self._scaler.transform(self._measure(part, n_parts), clip=False)
            symptoms, clean = condition_of(part)
            strangeness = self._strangeness(table, symptoms, self._samples_share(part) * clean)
            familiar = (strangeness <= 1) & (clean >= LEAST_CLEAN)
            n_flat += Condition(symptoms[familiar], clean[familiar]).count_flat()
            rows = np.c_[score(clip_outliers(table)), strangeness.clip(max=1), np.ones(len(part))]
            np.add.at(sums, (owners, 1 * familiar), rows * np.maximum(clean, 1e-9)[:, None])
            np.add.at(counts, owners, 1)
            dropped[owners[~familiar & (clean >= LEAST_CLEAN)]] = True
            np.fmin.at(lowest, owners[familiar], rows[familiar, :-2])
            np.fmax.at(highest, owners[familiar], rows[familiar, :-2])
        familiar = kept & (sums[:, 1, -1] >= sums[:, 0, -1])
        if warn:
            self._warn_of_flat_series(n_flat)
            self._warn_of_dropped_parts(np.flatnonzero(dropped & familiar))
        totals = np.where(familiar[:, None], sums[:, 1], sums.sum(axis=1))
        means = totals / np.where(kept, totals[:, -1], np.nan)[:, None]
        used = np.where(kept, totals[:, -1], 1) / np.maximum(counts, 1)
        trust = np.minimum(self._samples_share(recordings) * used, 1)
        discord = np.where(familiar, (highest - lowest).max(axis=1), 0)
        return Answers(means[:, :-2], trust, np.where(familiar, means[:, -2], np.inf), discord)

    def _strangeness(self, table: Table, symptoms: Floats, trust: Floats) -> Floats:
        """Of each row of a table that still has its outliers. Up to 1 it is familiar."""
        if self._familiarity is None:
            return np.zeros(len(table))
        strangeness, is_odd = self._familiarity.judge(table, symptoms, np.minimum(trust, 1))
        if len(rows := np.flatnonzero(is_odd.any(axis=1) & (strangeness <= 1))):
            is_lost = np.any(is_odd[rows] & (symptoms[rows, :, 0] == 1), axis=1)
            hinges = self._hinges_on(clip_outliers(table[rows]), is_odd[rows], is_lost)
            strangeness[rows[hinges]] = np.inf
        return strangeness

    def _hinges_on(
        self, table: Table, channels: NDArray[np.bool_], is_lost: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        """Whether each row would get another answer without the channels that it marks.

        Where one of them ``is_lost``, being flat, it might have shown any class.
        """
        return np.zeros(len(table), bool)

    def _samples_share(self, recordings: Batch) -> Floats:
        """The samples against those of a short training recording. Over 1 only if none lack."""
        trust = self._extent.trust(recordings)
        return np.where(trust < 1, trust, (recordings.shapes[:, ::2] / self._extent.usual).prod(1))

    def _parts(
        self, recordings: Batch, kept: NDArray[np.bool_]
    ) -> Iterator[tuple[Indices, Batch, int]]:
        """The kept recordings' stretches a part at a time: whose, they, and how many parts."""
        if not kept.any():
            return
        stretches, owners = self._extent.cut(recordings if kept.all() else recordings.take(kept))
        owners = np.flatnonzero(kept)[owners]
        parts = list(slices(len(owners), max(PART_VALUES // len(self._scaler.median), 64)))
        for rows in self._progress(parts):
            part = stretches.take(np.r_[rows]) if len(parts) > 1 else stretches
            yield owners[rows], part, len(parts)

    def _long_enough(self, recordings: Batch, needed: int, reason: str) -> NDArray[np.bool_]:
        way_out = 'Or pass too_short="nan" to answer NaN for it.'
        return recordings.long_enough(needed, reason, self.too_short, way_out)

    def _progress(self, parts: list[Any]) -> Iterable[Any]:
        return tqdm(parts, "Measuring", unit="part") if self.verbose and len(parts) > 1 else parts

    def _measure(self, stretches: Batch, n_parts: int) -> Floats:
        def measured(step: Any, verbose: bool) -> Floats:
            step.n_jobs, step.memory, step.verbose = self.n_jobs, self.memory, verbose
            # Shorter recordings lack the slow scales. That is expected, and the scaler fills them.
            return step._pooled_table(stretches)[0]

        tables = [measured(self.features_, self.verbose and n_parts == 1)]
        if stretches.covariates is not None and self._uses_covariates:
            tables.append(stretches.covariates.to_numpy(np.float64))
        if self._covariances is not None:
            tables.append(measured(self._covariances, False))
        return np.hstack(tables) if len(tables) > 1 else tables[0]

    def _width(self) -> int:
        of_covariances = 0 if self._covariances is None else len(self._covariances.layout()[0])
        return (
            self.features_._bank().width + len(self.description_.covariate_names) + of_covariances
        )

    def _describe_columns(self) -> pd.DataFrame:
        """The bank's columns and the covariates."""
        columns = self.features_.describe_columns()
        if names := self.description_.covariate_names:
            added = {"family": "covariates", "scale": 0, "channel": "covariates"}
            columns = pd.concat([columns, pd.DataFrame(added, pd.Index(names, name="column"))])
        return columns

    def _channel_numbers(self) -> Indices:
        """The channel of each of those columns, or -1 if it has none of its own."""
        channels = self.features_._bank().columns["channel"].to_numpy()
        return np.r_[channels, np.full(len(self.description_.covariate_names), -1)]

    def _training_stretches(self, recordings: Batch) -> tuple[Batch, Indices, Floats]:
        """The stretches to learn from, whose they are, and their symptoms."""
        stretches, owners = self._extent.cut(recordings, MAX_STRETCHES)
        symptoms, clean = condition_of(stretches)
        if not (used := clean >= LEAST_CLEAN).all():
            if len(lost := np.setdiff1d(owners, owners[used])):
                name = recordings.context.name(int(lost[0]))
                raise ValueError(f"{name} is nearly all marked bad. Leave it out.")
            stretches = stretches.take(used)
        self._warn_of_flat_series(Condition(symptoms[used], clean[used]).count_flat())
        return stretches, owners[used], symptoms[used]

    def _warn_of_dropped_parts(self, rows: Indices) -> None:
        if len(rows):
            warnings.warn(
                f"{type(self).__name__}: parts of {len(rows)} long recording(s), first at index "
                f"{rows[0]}, are unlike those in fit. The answers rest on the other parts.",
                UnfamiliarInputWarning,
                stacklevel=5,
            )

    def _warn_of_flat_series(self, count: int) -> None:
        if count:
            warnings.warn(
                f"{type(self).__name__}: {count} series are flat or marked bad. Their "
                "measures are filled in from the training recordings.",
                UndefinedMeasureWarning,
                stacklevel=5,
            )


def _borrow_missing(measured: Floats, missing: NDArray[np.bool_]) -> None:
    """Fill in from rows that have the channels, whatever their class.

    No real channel has the median in every column, so a model would learn which were marked bad.
    """
    order = np.argsort(np.nansum(measured, axis=1), kind="stable")  # whatever the rows' order
    random, lent = np.random.default_rng(0), measured.copy()
    for row in order[missing[order].any(axis=1)]:
        lacking = missing[np.ix_(order, missing[row])].sum(axis=1)
        lender, gaps = random.choice(order[lacking == lacking.min()]), np.isnan(measured[row])
        measured[row, gaps] = lent[lender, gaps]
