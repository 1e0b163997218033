"""Pictures of a comparison of classifiers."""

from collections.abc import Collection
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.checks import check_positive
from sklchaos._core.optional import require
from sklchaos.plotting._base import BLUE, GREY, Display


class ScoreDisplay(Display):
    """Box plots of the scores of several estimators, the best on top.

    :meth:`sklchaos.evaluation.Comparison.plot` makes one.

    Parameters
    ----------
    scores : DataFrame
        One column per estimator.
    label : str, default="Score"
        What the scores are.
    failed : collection of str, default=()
        The estimators to mark as having failed.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklchaos.plotting import ScoreDisplay
    >>> scores = pd.DataFrame({"forest": [0.9, 0.8, 0.85], "dummy": [0.5, 0.5, 0.5]})
    >>> ScoreDisplay(scores, label="Accuracy").plot().ax_.get_xlabel()
    'Accuracy'
    """

    def __init__(
        self, scores: pd.DataFrame, *, label: str = "Score", failed: Collection[str] = ()
    ) -> None:
        self.scores, self.label, self.failed = scores, label, failed
        self._figure_size = (7.0, 1 + 0.45 * len(scores.columns))

    def _draw(self, ax: Any) -> None:
        names = self.scores.mean().sort_values(na_position="first", kind="stable").index
        columns = [self.scores[name].dropna() for name in names]
        # Matplotlib 3.10 renamed the option, and warns of the old name.
        renamed = require("matplotlib", "plot").__version_info__ >= (3, 10)
        sideways = {"orientation": "horizontal"} if renamed else {"vert": False}
        ax.boxplot(columns, widths=0.6, showfliers=False, medianprops={"color": "k"}, **sideways)
        for row, values in enumerate(columns, 1):
            spread = np.linspace(-0.2, 0.2, len(values) + 2)[1:-1]  # equal scores stay visible
            ax.plot(values, row + spread, "o", color=BLUE, markersize=4, alpha=0.7)
        labels = [_marked(name, self.failed) for name in names]
        ax.set_yticks(range(1, len(names) + 1), labels, parse_math=False)
        ax.set_xlabel(self.label, parse_math=False)
        ax.grid(axis="x", color="0.9")


class CriticalDifferenceDisplay(Display):
    """Mean ranks on one axis. A bar joins estimators of which no two differ significantly.

    :meth:`sklchaos.evaluation.Comparison.plot_critical_difference` makes one.

    Parameters
    ----------
    ranks : Series
        The mean rank of each estimator; 1 is the best.
    pvalues : Series
        The adjusted p-value of each pair, indexed by its two names.
    alpha : float, default=0.05
        The level of significance.
    failed : collection of str, default=()
        The estimators to mark as having failed. No bar includes them.

    Attributes
    ----------
    cliques_ : list of list of str
        The estimators under each bar.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklchaos.plotting import CriticalDifferenceDisplay
    >>> ranks = pd.Series({"a": 1.4, "b": 1.6, "c": 3.0})
    >>> pvalues = pd.Series({("a", "b"): 0.7, ("a", "c"): 0.01, ("b", "c"): 0.02})
    >>> CriticalDifferenceDisplay(ranks, pvalues).plot().cliques_
    [['a', 'b']]
    """

    def __init__(
        self,
        ranks: pd.Series,
        pvalues: pd.Series,
        *,
        alpha: float = 0.05,
        failed: Collection[str] = (),
    ) -> None:
        self.ranks, self.pvalues, self.alpha, self.failed = ranks, pvalues, alpha, failed
        self._figure_size = (7.0, 1.4 + 0.2 * len(ranks))

    def _draw(self, ax: Any) -> None:
        ranks, count = self.ranks.sort_values(kind="stable"), len(self.ranks)
        self.cliques_ = self._cliques([name for name in ranks.index if name not in self.failed])
        first_label, left_count = 1 + len(self.cliques_) / 2, (count + 1) // 2
        for place, (name, rank) in enumerate(ranks.items()):
            left = place < left_count
            edge, side = (0.8, "right") if left else (count + 0.2, "left")
            depth = first_label + (place if left else count - 1 - place)
            ax.plot([rank, rank, edge], [0, depth, depth], color=GREY, linewidth=1, clip_on=False)
            text = f" {_marked(name, self.failed)} ({rank:.2f}) "
            ax.text(edge, depth, text, ha=side, va="center", parse_math=False)
        for row, clique in enumerate(self.cliques_, 1):
            ax.plot(ranks[clique], [row / 2] * len(clique), ".-", color=BLUE, linewidth=4)
        ax.set(xlim=(0.8, count + 0.2), ylim=(first_label + left_count - 0.5, 0), yticks=[])
        ax.set_xticks(range(1, count + 1))
        ax.set_xlabel(f"Mean rank (bars: no difference at p ≤ {self.alpha:g})")
        ax.xaxis.set(ticks_position="top", label_position="top")
        ax.spines[["left", "right", "bottom"]].set_visible(False)

    def _cliques(self, names: list[str]) -> list[list[str]]:
        """The longest runs of neighbours in rank that hold no significant pair."""
        alpha = check_positive("alpha", self.alpha, below=1)
        different = {frozenset(pair) for pair, pvalue in self.pvalues.items() if pvalue <= alpha}
        cliques, covered = [], 0
        for start in range(len(names)):
            for stop in range(len(names), max(start + 1, covered), -1):
                if different.isdisjoint(map(frozenset, combinations(names[start:stop], 2))):
                    cliques.append(names[start:stop])
                    covered = stop
                    break
        return cliques


def _marked(name: str, failed: Collection[str]) -> str:
    return f"{name} [failed]" if name in failed else str(name)
