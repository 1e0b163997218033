"""The clusterer to try first: the feature bank, an embedding and k-means."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer
from sklchaos._core.estimators import with_constructor
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.bank_table import BankTable
from sklchaos._learners.explanation import Explanation, explain, gather_evidence
from sklchaos._learners.stretches import Extent
from sklchaos._learners.table import Familiarity, Problem, Target, cell_means, clip_outliers
from sklchaos.clustering._confounds import ConfoundWarning, confounds
from sklchaos.clustering._embedding import Embedding, directions
from sklchaos.clustering._gaps import all_parted, count_distinct, k_means, natural_partition
from sklchaos.features._bank import SAMPLES_PER_SCALE

# The embedding and the clusters are learnt from a sample of so many rows. The rest are placed.
MAX_ROWS = 5000
# With ten starts of k-means, the seed still changed the clusters of real EEG.
N_STARTS = 40
# With fewer recordings, healthy EEG and seizures were often one cluster.
FEW_ROWS = 80
# Recordings up to this many times as long as the short ones are measured whole.
LENGTH_TOLERANCE = 1.5
# These say what happens when, and would part random walks by their drift and tones by their phase.
TIMED_FAMILIES = "course", "outline"
# So do shapes at over this share of the largest scale. They span a quarter of the recording or
# more, and fit around an event only where there is room, which would cut a latency.
LONG_SHAPES = 1 / 8
INTERVAL = re.compile(r" \(95% interval [^)]*\)")


@with_constructor
class ChaosClusterer(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, BankTable):
    """Group recordings by their dynamics, with no labels and nothing to tune.

    :class:`~sklchaos.ChaosFeatures` describes each recording, and that table is reduced to a few
    coordinates in which like recordings lie close. See :doc:`/guide/clustering`.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        ``"auto"`` finds as many as are parted by gaps, up to 32. That is 1 for recordings that are
        all of one kind.
    preset, families, amplitude, n_jobs, memory, verbose
        As for :class:`~sklchaos.ChaosClassifier`. A preset's ``"course"`` and ``"outline"``,
        and its longest ``"shapes"``, are left out.
    too_short : {"raise", "nan"}, default="raise"
        What to do with a recording far shorter than the others: refuse it, or give it the label -1
        and NaN as coordinates.
    random_state : int, RandomState or None, default=0
        Seeds k-means, and the sample that is drawn from over 5,000 recordings.

    Attributes
    ----------
    labels_ : ndarray of shape (recordings,)
        The cluster of each recording. Cluster 0 is the largest.
    n_clusters_ : int
        The number of clusters.
    embedding_ : ndarray of shape (recordings, coordinates)
        What :meth:`transform` gives for the recordings in ``fit``.
    is_separated_ : bool
        Whether there are several clusters, and a gap parts each from all the others.
    confounds_ : tuple of str
        ``"subjects"`` or ``"lengths"``, if the clusters merely follow those.
    features_ : ChaosFeatures
        The fitted bank.
    description_ : Description
        The channels, rate and units that later input is matched to.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import ChaosClusterer
    >>> noise = np.random.default_rng(0).normal(size=(24, 200))
    >>> ChaosClusterer().fit_predict(np.vstack([noise[:14], noise[14:].cumsum(axis=1)]))
    array([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1])
    >>> ChaosClusterer().fit(noise).n_clusters_
    1
    """

    n_clusters: int | str = "auto"
    _: KW_ONLY
    preset: str = "auto"
    families: Sequence[str] | None = None
    amplitude: bool = True
    too_short: str = "raise"
    n_jobs: int | None = None
    memory: Any = None
    random_state: Any = 0
    verbose: bool = False

    _if_unfamiliar = "They get the nearest cluster, which may mean nothing."
    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(self, X: Any, y: Any = None, *, groups: ArrayLike | None = None) -> Self:
        """Measure the recordings and find their clusters.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.
        y : ignored
            Accepted for pipelines.
        groups : array of shape (recordings,), optional
            The subject of each recording, in place of the groups that Recordings carry. They do
            not change the clusters, but show whether those are merely the subjects.

        Returns
        -------
        self
            The fitted clusterer.

        Warns
        -----
        ConfoundWarning
            If the clusters merely follow the subjects or the lengths.
        """
        recordings = self._check(X)
        subjects, kept = recordings.group_codes(groups), self._measurable(recordings)
        self._extent = _common_extent(recordings.shapes[kept], self._least_share)
        kept &= self._long_enough(
            recordings, self._extent.least_samples, "such a set of recordings"
        )
        if kept.sum() < 2:
            raise ValueError("Clustering needs two recordings or more, and got 1 sample.")
        if self.n_clusters != "auto":
            check_integer("n_clusters", self.n_clusters, maximum=min(int(kept.sum()), MAX_ROWS))
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        rows = np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(kept))[:MAX_ROWS])

        sample = recordings if len(rows) == len(kept) else recordings.take(rows)
        stretches, owners, symptoms = self._training_stretches(sample)
        self._fit_bank(stretches, self.families)
        if self.families is None:
            self._fit_bank(
                stretches, [f for f in self.features_.families_ if f not in TIMED_FAMILIES]
            )
        table = self._training_table(stretches)
        means, each = cell_means(clip_outliers(table.copy()), owners), np.arange(len(rows))
        order = self._problem(means, 0 * each, each).canonical_rows()
        # Copies of a recording would pass for a tight cluster, so one of them stands for all.
        order = order[np.r_[True, (means[order[1:]] != means[order[:-1]]).any(axis=1)]]
        columns = self._describe_columns()
        is_long = columns["scale"] > LONG_SHAPES * self.features_.max_scale_
        is_timed = ((columns["family"] == "shapes") & is_long).to_numpy() & (self.families is None)
        self._embedding, self._familiarity = Embedding.fit(means[order] * ~is_timed), None
        if stretches is recordings:
            points = self._embedding.project(means)
        else:
            points = self._scores(recordings, self._embedding.project, self._n_features_out).scores
        self._fit_partition(points[rows[order]], seed)
        self.embedding_ = directions(points)
        self.labels_ = self._labels(self.embedding_)

        labels, units = self.labels_[rows], each if subjects is None else subjects[rows]
        of_stretches = self._problem(table, labels[owners], units[owners])
        self._familiarity = Familiarity.fit(of_stretches, columns, symptoms, self._scaler)
        problem, names = self._problem(means, labels, each), np.char.mod("cluster %d", labels)
        is_strange = self._strangeness(table, symptoms, np.ones(len(table))) > 1
        mostly = np.bincount(owners, is_strange) > np.bincount(owners) / 2
        self._warn_of_unfamiliar(np.isin(np.arange(len(kept)), rows[mostly]))
        self._evidence = gather_evidence(problem, columns, self._scaler, names, each, False)
        self._check_confounds(recordings, rows, subjects, points)
        return self

    def transform(self, X: Any) -> Floats:
        """Give coordinates in which like recordings lie close.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.

        Returns
        -------
        ndarray of shape (recordings, coordinates)
            Rows of unit length, with up to 63 coordinates. The first two make a map, and all of
            them serve to find nearest neighbours.
        """
        return self._place(X)

    def fit_transform(self, X: Any, y: Any = None, *, groups: ArrayLike | None = None) -> Floats:
        """Fit, and give the recordings' coordinates.

        Parameters
        ----------
        X, y, groups
            As for :meth:`fit`.
        """
        return self.fit(X, groups=groups).embedding_.copy()

    def predict(self, X: Any) -> Indices:
        """Give the nearest cluster of each recording.

        Parameters
        ----------
        X : array or list
            Recordings, in any form of :doc:`/guide/shapes`.

        Returns
        -------
        ndarray of shape (recordings,)
            Numbers as in ``labels_``. A recording of another kind than those in ``fit`` gets one
            too, with a warning: see :meth:`is_familiar`.
        """
        return self._labels(self._place(X))

    def explain(self, n_findings: int = 5) -> Explanation:
        """Say in plain words how the clusters differ.

        Parameters
        ----------
        n_findings : int, default=5
            The most findings to give, up to 10.

        Returns
        -------
        Explanation
            Its findings have no intervals. The clusters were chosen to differ, so no test of their
            differences on the same recordings holds.
        """
        check_is_fitted(self)
        found = explain(self._evidence, self._describe_columns(), self.description_, n_findings)
        texts = found.findings["text"].astype(str).str.replace(INTERVAL, "", regex=True)
        findings = found.findings.assign(text=texts, low=np.nan, high=np.nan)
        return replace(found, findings=findings, summary=self._summary())

    def plot(self, *, color_by: ArrayLike | None = None, ax: Any = None) -> Any:
        """Draw the recordings of ``fit`` on a map of their first two coordinates.

        Parameters
        ----------
        color_by : array of shape (recordings,), optional
            Labels to colour by in place of the clusters, such as a diagnosis or the subjects.
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.

        Returns
        -------
        ClusterDisplay
            With ``ax_`` and ``figure_``.
        """
        from sklchaos.plotting import ClusterDisplay

        check_is_fitted(self)
        return ClusterDisplay(self.embedding_, self.labels_, color_by).plot(ax)

    @property
    def _n_features_out(self) -> int:
        return self._embedding.axes.shape[1]

    def _place(self, X: Any) -> Floats:
        check_is_fitted(self)
        return directions(self._predict(X, self._embedding.project, self._n_features_out).scores)

    def _labels(self, points: Floats) -> Indices:
        return np.where(np.isnan(points[:, 0]), -1, self._partition.labels(points))

    def _problem(self, table: NDArray[np.float32], labels: Indices, groups: Indices) -> Problem:
        target, none = Target.of_classes(labels), np.empty(0, np.intp)
        return Problem(
            table, target, np.ones(len(table)), groups, self._channel_numbers(), none, none
        )

    def _fit_partition(self, points: Floats, seed: int) -> None:
        units, partition = directions(points), natural_partition(points, seed)
        # Where gaps give the number asked for, they know better: k-means splits a large cluster
        # before it sets a small one apart.
        if self.n_clusters not in ("auto", partition.clusters.max() + 1):
            if (distinct := count_distinct(units)) < int(self.n_clusters):
                raise ValueError(
                    f"n_clusters is {self.n_clusters}, but there are only {distinct} recordings "
                    "that differ from each other. Ask for fewer."
                )
            partition = k_means(units, int(self.n_clusters), N_STARTS, seed)
        self._partition = partition.by_size(units)
        self.n_clusters_ = int(self._partition.clusters.max() + 1)
        labels = self._partition.labels(units)
        self.is_separated_ = self.n_clusters_ > 1 and all_parted(points, labels)

    def _check_confounds(
        self, recordings: Batch, rows: Indices, subjects: Indices | None, points: Floats
    ) -> None:
        labels, lengths = self.labels_[rows], recordings.shapes[rows, ::2].prod(axis=1)
        own = None if subjects is None else subjects[rows]
        self._confounds = confounds(labels, own, lengths, points[rows], self.is_separated_)
        self.confounds_ = tuple(self._confounds)
        for sentence in self._confounds.values():
            warnings.warn(sentence, ConfoundWarning, stacklevel=3)

    def _summary(self) -> str:
        sizes = np.bincount(self.labels_[self.labels_ >= 0])
        if self.n_clusters_ == 1:
            reason = " No gap parts them into kinds, though they may vary by degrees."
            if sizes[0] < FEW_ROWS:
                reason += " With so few, only a very wide gap would show. Try n_clusters=2."
            return f"One cluster of {sizes[0]:,} recordings.{reason * (self.n_clusters == 'auto')}"
        listed = ", ".join(f"{size:,}" for size in sizes[:-1])
        sentences = [f"{self.n_clusters_} clusters of {listed} and {sizes[-1]:,} recordings."]
        if not self.is_separated_:
            sentences.append("No gap parts some of them, so those may be slices of one cloud.")
        sentences += self._confounds.values()
        return " ".join([*sentences, "The findings describe the clusters, and test nothing."])


def _common_extent(shapes: Indices, least_share: float) -> Extent:
    """Nearly every measure depends on the length, so long recordings are cut to the short ones'."""
    windows, _, samples = shapes.T
    short = int(np.percentile(samples, 10, method="higher"))
    most = int(samples.max()) if samples.max() <= LENGTH_TOLERANCE * short else short
    least = max(int(least_share * short), SAMPLES_PER_SCALE)
    return Extent((int(windows.max()), most), (int(windows.min()), short), least)
