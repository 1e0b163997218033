"""Whether clusters only repeat what was known before: the subjects, or the lengths."""

import numpy as np
import pandas as pd
from scipy.stats import kruskal

from sklchaos._core.series import Floats, Indices
from sklchaos.clustering._gaps import all_parted

# The clusters are the subjects if their commonest subjects hold this share of the rows.
PURITY = 0.8
# They are the lengths if they explain this share of the variance of the lengths' ranks.
EXPLAINED, LEVEL = 0.5, 0.01


class ConfoundWarning(UserWarning):
    """The clusters follow the subjects or the lengths of the recordings, and may say no more.

    Examples
    --------
    >>> import warnings
    >>> from sklchaos import ConfoundWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", ConfoundWarning)
    """


def confounds(
    labels: Indices, subjects: Indices | None, lengths: Indices, points: Floats, is_separated: bool
) -> dict[str, str]:
    """A sentence for each thing that the clusters follow."""
    found: dict[str, str] = {}
    if labels.max() == 0:
        return found
    if subjects is not None and 1 < len(np.unique(subjects)) < len(labels):
        counts = pd.crosstab(labels, subjects).to_numpy()
        purity, by_chance = counts.max(axis=1).sum(), counts.sum(axis=0).max()
        if purity - by_chance >= PURITY * (len(labels) - by_chance):
            found["subjects"] = (
                f"The clusters are merely the subjects: {purity / len(labels):.0%} of the "
                "recordings are from the commonest subject of their cluster."
            )
        # Subjects that span the clusters cannot be what parts them.
        elif is_separated and counts.max(axis=0).sum() >= PURITY * len(labels):
            means = pd.DataFrame(points).groupby([labels, subjects]).mean()
            if not all_parted(means.to_numpy(), means.index.get_level_values(0).to_numpy()):
                found["subjects"] = (
                    "The clusters may be merely the subjects: with each subject counted once, no "
                    "gap parts some of them. More subjects would tell."
                )
    if np.ptp(lengths):
        test = kruskal(*(lengths[labels == label] for label in np.unique(labels)))
        if test.pvalue < LEVEL and test.statistic >= EXPLAINED * (len(labels) - 1):
            found["lengths"] = (
                "The clusters follow the lengths of the recordings, so they may show how these "
                "were recorded, and not what. Cut the recordings to one length to check."
            )
    return found
