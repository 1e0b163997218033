"""From any transformer, pipeline or union to branches that can each be measured again.

A branch is the steps that prepare the series, and then one step that turns series into columns.
"""

import re
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.description import is_named
from sklchaos._core.descriptions.recording import default_names
from sklchaos._core.estimators import RecordingsMixin, SeriesTransformer
from sklchaos._core.inputs import check_batch
from sklchaos._core.lengths import Limits
from sklchaos._core.series import Floats, Indices
from sklchaos._learners.wrapped import steps_of
from sklchaos.features import HRVFeatures, WindowFeatures
from sklchaos.statistics._alterations import nudged
from sklchaos.statistics._catalogue import frozen
from sklchaos.statistics._parts import (
    cut,
    pick_channels,
    scaled_limits,
    with_items,
)

Steps = list[tuple[str, Any]]


def split_into_branches(features: Any, name: str = "") -> list[Steps]:
    if isinstance(features, list | tuple) and features:
        return [branch for each in features for branch in split_into_branches(each)]
    if isinstance(features, FeatureUnion) and not features.transformer_weights:
        parts = [(name, part) for name, part in features.transformer_list if part != "drop"]
        return [branch for name, part in parts for branch in split_into_branches(part, name)]
    if isinstance(features, Pipeline):
        steps = [(name, step) for name, step in features.steps if step not in (None, "passthrough")]
        if len(steps) == 1:
            return split_into_branches(steps[0][1], steps[0][0])
        if steps and isinstance(steps[0][1], SeriesTransformer):
            return [[steps[0], *rest] for rest in split_into_branches(Pipeline(steps[1:]))]
    is_transformer = hasattr(features, "transform") and not isinstance(features, type)
    if not is_transformer or isinstance(features, SeriesTransformer):
        raise TypeError(
            "features must turn recordings into a table, as EntropyFeatures() does, or be a "
            f"pipeline that ends so, or a list of those. Got {features!r}."
        )
    return [[(name or type(features).__name__.lower(), features)]]


@dataclass(frozen=True, eq=False)
class Branch:
    """Fitted steps, the series that reach the last of them, and its table."""

    steps: Steps
    source: Batch
    series: Batch
    limits: Limits
    values: Floats  # recordings by columns
    names: list[str]
    picked: list[int] | None = None  # the channels in ``series``, if they are not all

    @classmethod
    def fit(cls, steps: Steps, source: Batch, strata: Indices | None) -> "Branch":
        """No step sees the labels. Lengths that would tell the ``strata`` apart are cut."""
        steps = [(name, clone(step)) for name, step in steps]
        series = _prepare(steps, source)
        limits = Limits() if strata is None else Limits.harmless(series, strata)
        series = cut(series, limits)
        return cls(steps, source, series, limits, *_fit_and_measure(steps[-1][1], series))

    @property
    def last(self) -> Any:
        return self.steps[-1][1]

    @property
    def is_per_channel(self) -> bool:
        is_separate = isinstance(self.last, WindowFeatures) and self.last._per_channel()
        return is_separate or self.series.n_channels == 1

    def columns(self) -> pd.DataFrame:
        """The ``column``, ``measure`` and ``channel`` of each. Several channels are joined."""
        known, counted = (
            self.series.description.channel_names,
            default_names(self.series.n_channels),
        )
        channels = list(known or counted) if is_named(known) else counted
        if len(channels) == 1:
            return pd.DataFrame(
                {"column": self.names, "measure": self.names, "channel": channels[0]}
            )
        # Our steps number the channels of a checked batch. Behind any other step they name them.
        labels = channels if _first_of_ours(self.last) is None else counted
        meaning = dict(zip(labels, channels, strict=True))
        anyone = "|".join(map(re.escape, sorted(meaning, key=len, reverse=True)))
        # A union inside a pipeline puts the name of its part first.
        pattern = re.compile(f"([a-z0-9-]+__)?(?:({anyone})_(?:(to_)?({anyone})_)?)?(.*)", re.S)
        rows = []
        for name in self.names:
            part, first, to, second, measure = pattern.findall(name)[0]
            own = [meaning[label] for label in (first, second) if label]
            column = part + f"_{to}".join(own) + "_" * bool(own) + measure
            rows.append((column, part + measure, (" to " if to else ", ").join(own)))
        return pd.DataFrame(rows, columns=["column", "measure", "channel"])

    def narrowed(self, columns: Indices) -> tuple["Branch", Indices]:
        """The branch on only the channels of these columns, and where they are in it."""
        if not self.is_per_channel:
            return self, columns
        width = len(self.names) // self.series.n_channels
        picked, places = np.unique(columns // width, return_inverse=True)
        if len(picked) == self.series.n_channels:
            return self, columns
        series, last = pick_channels(self.series, picked.tolist()), frozen(self.last)
        values = self.values[:, (picked[:, None] * width + np.arange(width)).ravel()]
        names = list(last.fit(series).get_feature_names_out())
        steps = [*self.steps[:-1], (self.steps[-1][0], last)]
        narrow = Branch(steps, self.source, series, self.limits, values, names, picked.tolist())
        return narrow, places * width + columns % width

    def varied(self, changes: list[dict[str, Any]]) -> Floats:
        """The same columns after the ``changes`` to each step. NaN for those that are gone."""
        pairs = zip(self.steps, changes, strict=True)
        steps = [(name, frozen(step).set_params(**own)) for (name, step), own in pairs]
        series = self.series
        if any(changes[:-1]):
            series = _prepare(steps, self.source)
            series = pick_channels(series, self.picked) if self.picked else series
            series = cut(series, scaled_limits(self.limits, self.series, series))
        values, names = _fit_and_measure(steps[-1][1], series, is_repeat=True)
        if len(names) == len(self.names) and set(names) != set(self.names):
            return values  # a column's name holds the setting, as that of a delay does
        return pd.DataFrame(values, columns=names).reindex(columns=self.names).to_numpy()

    def cleaned(self) -> "Branch":
        """The branch on the beats that it really measures, if its last step sorts out the others.

        A surrogate would spread a missed beat over the whole series, where no cleaning finds it.
        """
        if not isinstance(self.last, HRVFeatures):
            return self
        items = []
        for item in self.series:
            windows = [self.last._cleaned(window) for window in np.asarray(item, np.float64)]
            lengths = np.array([window.shape[1] for window in windows])
            length = lengths[lengths >= lengths.max() / 2].min()
            kept = [window[:, :length] for window in windows if window.shape[1] >= length]
            items.append(np.array(kept) if length else np.full((1, 1, 1), np.nan))
        last = copy(self.last).set_params(clean=False, too_short="nan")
        steps = [*self.steps[:-1], (self.steps[-1][0], last)]
        return replace(self, steps=steps, series=with_items(self.series, items))

    def resolutions(self) -> Floats:
        """How far the rounding of the samples can move each column.

        The levels of standardised series differ by no more, and their rounding can go with a class.
        """
        row = np.isnan(self.values).sum(axis=1).argmin(keepdims=True)
        one = replace(self, series=self.series.take(row), values=self.values[row])
        change = one.altered(lambda x: [nudged(x)]) - one.altered(lambda x: [x])
        return np.nan_to_num(np.abs(change[0, 0]), posinf=0)

    def altered(self, alter: Callable[[Floats], Iterable[Floats]]) -> Floats:
        """``(versions, recordings, columns)`` for the versions that ``alter`` makes of each."""
        rows = []
        for row in range(len(self.series)):
            versions = list(alter(np.asarray(self.series[row], np.float64)))
            has_gaps = np.array([np.isnan(version).any() for version in versions])
            copies = self.series.take(np.full(len(versions), row))
            marked = has_gaps if has_gaps.any() else None
            rows.append(_measure_again(self.last, with_items(copies, versions, marked=marked)))
        return np.where(np.isnan(self.values), np.nan, np.stack(rows, axis=1))


def _prepare(steps: Steps, source: Batch) -> Batch:
    """The input of the last step, checked as that step would check it."""
    series = source.plain()
    for _, step in steps[:-1]:
        series = step.fit_transform(series)
    first = _first_of_ours(steps[-1][1])
    return check_batch(series, allow_nan=True) if first is None else clone(first)._check(series)


def _first_of_ours(step: Any) -> Any:
    first = steps_of(step)[0][1]
    return first if isinstance(first, RecordingsMixin) else None


def _input_of(step: Any, series: Batch) -> Any:
    return series.plain() if _first_of_ours(step) is None else series


def _measure_again(step: Any, series: Batch) -> Floats:
    """What a repeat could warn of, the first measurement has said."""
    if isinstance(step, WindowFeatures):
        return step._pooled_table(series)[0]
    return np.asarray(step.transform(_input_of(step, series)), np.float64)


def _fit_and_measure(step: Any, series: Batch, is_repeat: bool = False) -> tuple[Floats, list[str]]:
    step.fit(_input_of(step, series))
    table = _measure_again(step, series) if is_repeat else step.transform(_input_of(step, series))
    if np.ndim(table) != 2 or len(table) != len(series):
        raise ValueError(
            f"features must give a table with a row for each recording. {step!r} does not."
        )
    names = getattr(table, "columns", None)
    if names is None:
        try:
            names = step.get_feature_names_out()
        except AttributeError:
            names = [f"x{k}" for k in range(np.shape(table)[1])]
    return np.asarray(table, np.float64), [str(name) for name in names]
