"""Questions to a table of cells. A cell is one subject under one condition."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sklchaos._core.series import Floats, Indices, standardize

Mask = NDArray[np.bool_]

# With two subjects in a group, Welch's test no longer keeps its level.
FEWEST_SUBJECTS = 3


class Cells(NamedTuple):
    """Each cell's subject, counted from 0, and the standardised covariates to adjust for."""

    subjects: Indices
    covariates: Floats

    @classmethod
    def of(cls, subjects: Indices, covariates: Floats) -> "Cells":
        return cls(subjects, standardize(covariates.T).T)

    def means(self, chosen: Mask | None = None) -> tuple[csr_array, Mask]:
        """The matrix that averages each subject's chosen cells, and which subjects have any."""
        cells = np.arange(len(self.subjects)) if chosen is None else np.flatnonzero(chosen)
        owners = self.subjects[cells]
        counts = np.bincount(owners, minlength=self.subjects.max() + 1)
        shape = len(counts), len(self.subjects)
        return csr_array((1 / counts[owners], (owners, cells)), shape), counts > 0


@dataclass(frozen=True, eq=False)
class Contrast:
    """A regression with a row for each subject: ``weights @ table`` on ``x`` and ``nuisance``.

    Within subjects a score is a change, so there is no intercept, and a covariate that does not
    change drops out.
    """

    subjects: Indices
    weights: csr_array  # subjects by cells
    x: Floats
    nuisance: Floats
    is_within: bool
    is_slope: bool

    @property
    def strata(self) -> Indices:
        """The groups, which may differ in spread."""
        return self.x.astype(np.intp) * (not self.is_within and not self.is_slope)

    @property
    def effect_name(self) -> str:
        return "d_z" if self.is_within else "r" if self.is_slope else "d"

    def scores(self, table: NDArray[Any]) -> Floats:
        return self.weights @ table

    def take(self, kept: Mask) -> "Contrast":
        names = ("subjects", "weights", "x", "nuisance")
        return replace(self, **{name: getattr(self, name)[np.flatnonzero(kept)] for name in names})


def compare_classes(cells: Cells, first: Mask, second: Mask) -> Contrast:
    """The ``second`` cells less the ``first``.

    If only some subjects have both, the pairs or the others are used, whichever are more.
    """
    (of_first, has_first), (of_second, has_second) = cells.means(first), cells.means(second)
    both = has_first & has_second
    if both.any() and both.sum() >= min(np.sum(has_first & ~both), np.sum(has_second & ~both)):
        return _contrast(cells, of_second - of_first, np.ones(len(both)), both, True, False)
    only_one = has_first ^ has_second
    return _contrast(
        cells, of_first + of_second, has_second.astype(np.float64), only_one, False, False
    )


def follow_number(cells: Cells, number: Floats) -> list[Contrast]:
    """The slope on a number between subjects, and within those for whom it changes."""
    means, has_any = cells.means()
    level, tiny = means @ number, 1e-9 * np.ptp(number)
    contrasts = []
    if np.ptp(level[has_any]) > tiny:
        contrasts.append(_contrast(cells, means, level, has_any, False, True))
    change = number - level[cells.subjects]
    size = np.sqrt(np.bincount(cells.subjects, change**2))
    if (changes := size > tiny).any():
        # A score is the subject's own slope times the size of its changes, which evens the noise.
        shares = change / np.where(changes, size, np.inf)[cells.subjects]
        weights = csr_array((shares, (cells.subjects, np.arange(len(number)))), means.shape)
        contrasts.append(_contrast(cells, weights, size, changes, True, True))
    return contrasts


def _contrast(
    cells: Cells, weights: csr_array, x: Floats, kept: Mask, is_within: bool, is_slope: bool
) -> Contrast:
    nuisance = np.hstack([np.ones((len(x), int(not is_within))), weights @ cells.covariates])
    return Contrast(np.arange(len(x)), weights, x, nuisance, is_within, is_slope).take(kept)
