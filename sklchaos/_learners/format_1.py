"""Reads the ensemble of a ChaosClassifier stored in format 1 into today's parts.

It held scikit-learn's trees and a sum of kernels, one for each family of columns.
"""

from typing import Any

import numpy as np

from sklchaos._core.storage.stored import State
from sklchaos._learners.stretches import Extent
from sklchaos._learners.table import Calibration, ColumnScaler, Ensemble, Forest, KernelRidge

__all__ = ["ColumnScaler", "GaussianKernel", "GuidedKernelEnsemble", "WeightedKernelRidge"]


class GuidedKernelEnsemble:
    """Pickle restores the attributes of this class and the next two."""


class WeightedKernelRidge: ...


class GaussianKernel: ...


def upgrade_classifier(state: State) -> None:
    if (old := state.pop("_ensemble", None)) is None:
        return
    trees = _forest([tree.tree_ for forest in old.forests for tree in forest.estimators_])
    members: dict[str, Any] = {"trees": trees}
    shares, coefficients = {"trees": old.steepness[0]}, old.kernel.coefficients
    total_height = sum(kernel.height for kernel in old.kernel.kernels)
    for number, kernel in enumerate(old.kernel.kernels):
        factors, name = kernel.factors * np.sqrt(2 / kernel.width), f"family{number}"
        fitted = coefficients, coefficients.sum(axis=0)
        members[name] = KernelRidge(kernel.columns, factors, kernel.anchors, 1.0, *fitted)
        shares[name] = old.steepness[1] * kernel.height / total_height
    state["_ensemble"] = Ensemble(members, shares, old.gains)
    state["_calibration"] = Calibration(np.array([1.0, 0.0]), old.offsets, 0 * old.offsets)
    state["_extent"] = Extent.unlimited()
    state["_evidence"] = None


def _forest(trees: list[Any]) -> Forest:
    leaves = [tree.value[tree.children_left < 0, 0] for tree in trees]
    vectors, codes = np.unique(np.vstack(leaves), axis=0, return_inverse=True)
    converted, ends = [], np.cumsum([*map(len, leaves)])
    for tree, own in zip(trees, np.split(codes.ravel(), ends), strict=False):
        splits = np.flatnonzero(tree.children_left >= 0)
        # The two children of each split become neighbours.
        order = np.r_[0, np.c_[tree.children_left[splits], tree.children_right[splits]].ravel()]
        children = np.empty(tree.node_count, np.int32)
        children[splits], children[tree.children_left < 0] = 1 + 2 * np.arange(len(splits)), ~own
        # The table has single precision, so rounding a threshold down changes no comparison.
        rounded = tree.threshold.astype(np.float32)
        rounded = np.where(rounded > tree.threshold, np.nextafter(rounded, -np.inf), rounded)
        columns = np.maximum(tree.feature, 0).astype(np.int32)
        nodes = columns[order], rounded[order], children[order]
        converted.append(Forest(np.zeros(1, int), *nodes, vectors))
    return Forest.joined(converted)
