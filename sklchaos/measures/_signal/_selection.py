"""Stepwise regression: which of many candidate terms a target needs. Terms are rows."""

import numpy as np
from scipy import linalg

from sklchaos._core.series import Floats

# A term of which less than this share of the sum of squares is new repeats the others.
REDUNDANT = 1e-10
# The steps are taken among this many candidates, which one pass over all of them has picked.
SHORT_LIST = 60


def orthonormal(terms: Floats) -> Floats:
    """Orthonormal rows that span the terms, of which some may be redundant."""
    sizes = np.linalg.norm(terms, axis=1, keepdims=True)
    unit = (terms / np.where(sizes > 0, sizes, 1)).T
    basis, triangle, _ = linalg.qr(unit, mode="economic", pivoting=True, check_finite=False)
    return basis.T[np.diag(triangle) ** 2 > REDUNDANT]


def unexplained(terms: Floats, basis: Floats) -> Floats:
    """What a regression on the orthonormal ``basis`` leaves of each term."""
    return terms - terms @ basis.T @ basis


def regress(terms: Floats, target: Floats) -> Floats:
    """The weights of terms of like size, by the normal equations. Redundant ones share theirs."""
    return np.asarray(np.linalg.lstsq(terms @ terms.T, terms @ target, REDUNDANT)[0], np.float64)


def gains(candidates: Floats, target: Floats, basis: Floats) -> Floats:
    """Twice the log likelihood that each candidate would add to a regression on ``basis``."""
    residual = unexplained(target, basis)
    products = candidates @ np.vstack([residual, basis]).T
    whole = np.vecdot(candidates, candidates)
    new = whole - np.vecdot(products[:, 1:], products[:, 1:])
    new = np.where(new > REDUNDANT * whole, new, np.inf)
    share = products[:, 0] ** 2 / new / (residual @ residual + 1e-300)
    return -(len(target) - len(basis)) * np.log1p(-np.minimum(share, 1 - 1e-15))


def add_terms(
    candidates: Floats, costs: Floats, target: Floats, basis: Floats, limit: int
) -> list[int]:
    """Up to ``limit`` candidates, each the one whose gain exceeds its cost by most."""
    listed = np.argsort(costs - gains(candidates, target, basis), kind="stable")[:SHORT_LIST]
    candidates, costs = candidates[listed], costs[listed]
    added: list[int] = []
    while len(added) < min(limit, len(listed)):
        profits = gains(candidates, target, basis) - costs
        if profits[best := int(profits.argmax())] <= 0:
            break
        added.append(int(listed[best]))
        new = unexplained(unexplained(candidates[best], basis), basis)
        basis = np.vstack([basis, new / np.linalg.norm(new)])
    return added


def needed_terms(terms: Floats, costs: Floats, target: Floats) -> list[int]:
    """The terms that are left when those that no longer earn their costs go, one at a time."""
    kept = list(range(len(terms)))
    unit = terms / (np.linalg.norm(terms, axis=1, keepdims=True) + 1e-300)
    gram, moments = unit @ unit.T + REDUNDANT * np.eye(len(unit)), unit @ target
    while kept:
        inverse = np.linalg.inv(gram[np.ix_(kept, kept)])
        weights = inverse @ moments[kept]
        left = np.sum((target - weights @ unit[kept]) ** 2) + 1e-300
        losses = (len(target) - len(kept)) * np.log1p(weights**2 / np.diag(inverse) / left)
        if (profits := losses - costs[kept]).min() >= 0:
            break
        del kept[profits.argmin()]
    return kept
