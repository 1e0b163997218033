"""The direct links among several series."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from sklchaos._core.checks import check_positive
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats
from sklchaos.measures._coupling._past import Past
from sklchaos.measures._coupling._regression import Evidence, Regression, corrected, first_shares
from sklchaos.measures._coupling._spread import Spread, causes_of_spread, with_spread
from sklchaos.measures._coupling._transfer_entropy import CLEAR_TRANSFER, LEAST_LEAK
from sklchaos.measures._coupling._trials import channel_trials

# The lags and shapes that are expected at first count as much as this many clear links.
PRIOR_LINKS = 1.5


@dataclass(frozen=True, eq=False, repr=False)
class CouplingNetwork:
    """The outcome of :func:`coupling_network`. It prints as a summary.

    Attributes
    ----------
    links : DataFrame
        A row for each link that holds, the strongest first: the names of its ``cause`` and its
        ``effect``, its strongest ``lag`` in samples, its ``value``, and its ``p_value``, which is
        corrected for all lags and pairs. The value is the log of the factor by which the cause
        shrinks the error. For normal series that is the transfer entropy in nats.
    pairs : DataFrame
        The same for every ordered pair, whether its link holds or not. ``p_alone`` is corrected
        for the lags only. ``detectable`` is the partial correlation that would be found 8 times in
        10 at a short lag, or NaN if the test of that pair has no power.
    simultaneous : DataFrame
        Pairs, ``first`` and ``second``, that move together within one sample, with the
        ``correlation`` of what the past leaves open and its corrected ``p_value``. A faster link
        or a hidden driver does that, and no direction can be given.
    names : list of str
        The channels.
    max_lag : int
        The longest lag that was searched, in samples.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import coupling_network
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> coupling_network([x, np.roll(x, 2) + noise]).links[["cause", "effect", "lag"]]
      cause effect  lag
    0   ch0    ch1    2
    """

    links: pd.DataFrame
    pairs: pd.DataFrame
    simultaneous: pd.DataFrame
    names: list[str]
    max_lag: int = field(kw_only=True)

    def __repr__(self) -> str:
        count, detectable = len(self.links), self.pairs["detectable"]
        lines = [f"{count} link(s) among {len(self.names)} series, at lags 1 to {self.max_lag}."]
        if count:
            lines.append(self.links.to_string(index=False, float_format="{:.2g}".format))
        if detectable.notna().any():
            weakest = f"{detectable.median():.2f}"
            lines.append(f"A link with a partial correlation below {weakest} could be missed.")
        if blind := detectable.isna().sum():
            lines.append(
                f"The tests of {blind} pair(s) have no power: a series is flat, or is wholly "
                "foretold by the others or the seasons. See pairs."
            )
        if len(self.simultaneous):
            lines.append(
                f"{len(self.simultaneous)} pair(s) also move together within one sample, which "
                "hides faster links and can cause false ones. See simultaneous."
            )
        return "\n".join(lines)

    def plot(self, ax: Any = None) -> Any:
        """Draw the links as arrows, and return the :class:`~sklchaos.plotting.NetworkDisplay`.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        """
        from sklchaos.plotting import NetworkDisplay

        return NetworkDisplay(self).plot(ax)


def coupling_network(
    X: Any, *, max_lag: int | str = "auto", alpha: float = 0.05, n_jobs: int | None = None
) -> CouplingNetwork:
    """Find which channels drive which directly, and after how long.

    A link holds if the past of its cause improves the best nonlinear regression of its effect on
    the past of all other channels, or foretells how far the effect scatters. Trends, seasons and
    rare shifts of level are allowed for. See :doc:`/guide/coupling`.

    Parameters
    ----------
    X : array of shape (channels, time), Recording or DataFrame, or a list of them
        2 to 64 channels of 60 to a million samples. A gap is NaN. The trials or subjects of a list
        are pooled.
    max_lag : int or "auto", default="auto"
        The longest lag to search, in samples. ``"auto"`` goes as far as the length supports.
    alpha : float, default=0.05
        The share of the links found that may be false, by Benjamini and Hochberg's rule.
    n_jobs : int, optional
        The number of joblib workers that share the channels. It does not change the result.

    Returns
    -------
    CouplingNetwork
        Its ``links`` are those that hold.

    Examples
    --------
    In a chain, the first channel drives the last only through the second:

    >>> import numpy as np
    >>> from sklchaos.measures import coupling_network
    >>> X = np.random.default_rng(0).normal(size=(3, 500))
    >>> X[1] += np.roll(X[0], 1)
    >>> X[2] += np.roll(X[1], 4) ** 2
    >>> coupling_network(X).links[["cause", "effect", "lag"]]
      cause effect  lag
    0   ch1    ch2    4
    1   ch0    ch1    1
    """
    alpha = check_positive("alpha", alpha, below=1)
    trials, names = channel_trials(X)
    varying = np.flatnonzero(trials.z.any(axis=1)).tolist()
    if len(varying) < 2:
        raise ValueError("A network needs two or more channels that are neither flat nor empty.")
    past = Past(trials, varying, max_lag)
    lags = past.searched
    # Among few true links, each must reach about this level.
    level = alpha / len(varying)

    def causes_of(effect: int) -> tuple[dict[tuple[int, int], Evidence], dict[int, Spread], Floats]:
        regression = Regression(past, effect, varying)
        causes = (cause for cause in varying if cause != effect)
        tests = {
            (c, effect): regression.test(c, regression.without(c), lags, level) for c in causes
        }
        return tests, causes_of_spread(regression), regression.residual()

    tests, spreads, residuals = zip(*parallel_map(causes_of, varying, n_jobs), strict=True)
    evidence = {pair: test for each in tests for pair, test in each.items()}
    evidence = _reweighed(evidence, first_shares(lags / past.step), level / len(varying))
    spread_of = dict(zip(varying, spreads, strict=True))
    pairs = _table(
        {(c, e): with_spread(test, spread_of[e].get(c)) for (c, e), test in evidence.items()}, names
    )
    links = pairs[pairs["p_value"] <= alpha].sort_values("value", ascending=False)
    links = links[["cause", "effect", "lag", "value", "p_value"]].astype({"lag": int})
    together = _simultaneous(np.array(residuals), [names[v] for v in varying], past.freedom)
    together = together[together["p_value"] <= alpha].reset_index(drop=True)
    return CouplingNetwork(
        links.reset_index(drop=True), pairs, together, names, max_lag=int(lags[-1])
    )


def _reweighed(
    tests: dict[tuple[int, int], Evidence], shares: Floats, clear: float
) -> dict[tuple[int, int], Evidence]:
    """Favour, in each test, the lags and shapes that the clear links of other pairs have."""
    votes = {
        pair: special.softmax(np.log(shares) - test.logs)
        for pair, test in tests.items()
        if test.p_value < clear
    }
    # A link speaks for its neighbouring lags, and for the shorter ones.
    steps = np.arange(shares.shape[1])
    reach = shares.sum(axis=0) * (steps <= steps[:, None] + 1)
    reach /= reach.sum(axis=1, keepdims=True)
    total, reweighed = sum(votes.values(), 0 * shares), {}
    for pair, test in tests.items():
        others = np.maximum(total - votes.get(pair, 0), 0)
        shapes = PRIOR_LINKS * shares.sum(axis=1) + others.sum(axis=1)
        lags = (
            PRIOR_LINKS * shares.sum(axis=0) + others.sum(axis=0) @ (reach + np.eye(len(reach))) / 2
        )
        learnt = np.outer(shapes / shapes.sum(), lags / lags.sum())
        reweighed[pair] = test._replace(p_value=corrected(test.logs, learnt))
    return reweighed


def _table(tests: dict[tuple[int, int], Evidence], names: list[str]) -> pd.DataFrame:
    rows = []
    for cause, effect in np.ndindex(len(names), len(names)):
        row: dict[str, Any] = {"cause": names[cause], "effect": names[effect]}
        if test := tests.get((cause, effect)):
            opposite = tests[effect, cause].value
            is_leak = opposite > CLEAR_TRANSFER and test.value < LEAST_LEAK * opposite
            row |= {"lag": test.lag, "value": test.value, "p_alone": max(test.p_value, is_leak)}
            row["detectable"] = np.nan if test.is_blind else test.detectable
        rows += [row] if cause != effect else []
    table = pd.DataFrame(rows)
    table = table[["cause", "effect", "lag", "value", "p_alone", "detectable"]]
    alone = table["p_alone"].astype(float).dropna()
    table.insert(4, "p_value", pd.Series(stats.false_discovery_control(alone), alone.index))
    return table.astype({"lag": "Int64", "p_alone": float})


def _simultaneous(residuals: Floats, names: list[str], freedom: int) -> pd.DataFrame:
    """Correlations of the residuals, tested as the links are: by the larger of two variances."""
    unit = residuals / np.linalg.norm(residuals, axis=1, keepdims=True)
    upper = np.triu_indices(len(unit), 1)
    correlations = (unit @ unit.T)[upper]
    variances = np.maximum((unit**2 @ unit.T**2)[upper] * unit.shape[1], 1) / freedom
    p_values = stats.false_discovery_control(stats.chi2.sf(correlations**2 / variances, 1))
    table = pd.DataFrame(combinations(names, 2), columns=["first", "second"])
    return table.assign(correlation=correlations, p_value=p_values)
