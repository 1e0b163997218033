"""The measures of a graph, as formulas over its degrees and triangles."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import entr

from sklchaos._core.series import Floats, Indices

GRAPH_MEASURES = ("mean_degree", "degree_entropy", "transitivity", "clustering", "assortativity")


@dataclass(frozen=True, eq=False)
class GraphMeasures:
    """What the results of all graphs hold. Their docstrings describe the fields."""

    mean_degree: float
    degree_entropy: float
    transitivity: float
    clustering: float
    assortativity: float
    degrees: Indices = field(repr=False)
    local_clustering: Floats = field(repr=False)


def graph_measures(
    degrees: Indices, triangles: Indices, degree_products: float, barred: Indices | int = 0
) -> dict[str, Any]:
    """The fields of ``GraphMeasures``, from each node's edges and triangles.

    ``degree_products`` is the sum over the edges of the product of the degrees at their ends.
    ``barred`` counts the pairs of a node's neighbours that may not be joined.
    """
    k = degrees.astype(np.float64)
    ends, triples = k.sum(), k * (k - 1) / 2 - barred
    local = triangles / np.maximum(triples, 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        # Assortativity is the correlation between the degrees at the two ends of an edge.
        mean = k @ k / ends
        variance = k @ (k - mean) ** 2 / ends
        covariance = 2 * degree_products / ends - mean**2
        return {
            "mean_degree": float(ends / len(k)),
            "degree_entropy": float(entr(np.bincount(degrees) / len(k)).sum()),
            "transitivity": float(triangles.sum() / triples.sum()),
            "clustering": float(local.mean()),
            "assortativity": float(min(max(covariance / variance, -1), 1)) if variance else np.nan,
            "degrees": degrees,
            "local_clustering": local,
        }


def undefined_graph() -> dict[str, Any]:
    """The fields of ``GraphMeasures`` for a flat series."""
    arrays = {"degrees": np.empty(0, np.intp), "local_clustering": np.empty(0)}
    return dict.fromkeys(GRAPH_MEASURES, np.nan) | arrays
