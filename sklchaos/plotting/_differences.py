"""The pictures of tests: effects with their intervals, and effects on the scalp."""

import re
import textwrap
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.optional import require
from sklchaos.plotting._base import BLUE, GREY, Display, label_axes

FEWEST_ELECTRODES = 4
# What recorders write around an electrode's name: the kind before it, and the reference after it.
_DECORATION = re.compile(r"^eeg[\s_-]*|\.+$|-(ref|le|ar|avg|[am][12]|a1a2)$")


class EffectsDisplay(Display):
    """A row for each test, with its effect and interval. Findings are filled.

    :meth:`sklchaos.Differences.plot` makes it.

    Parameters
    ----------
    tests : DataFrame
        Rows of the ``tests`` of :func:`~sklchaos.find_differences`.
    level : float, default=0.05
        The corrected p-value up to which a test is a finding.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklchaos.plotting import EffectsDisplay
    >>> names = {"column": ["Fz_dfa_alpha"], "comparison": "b - a", "effect_name": "d"}
    >>> tests = pd.DataFrame(names).assign(effect=1.2, low=0.4, high=2.0, p_corrected=0.01)
    >>> EffectsDisplay(tests).plot().ax_.get_xlabel()
    'd of b - a, with 95% interval'
    """

    def __init__(self, tests: pd.DataFrame, level: float = 0.05) -> None:
        self.tests, self.level = tests, level
        self._figure_size = (7.0, 1.2 + 0.25 * len(tests))

    def _draw(self, ax: Any) -> None:
        tests, rows = self.tests, np.arange(len(self.tests))
        is_finding = (tests["p_corrected"] <= self.level).to_numpy()
        colors = np.where(is_finding, BLUE, GREY)
        ax.axvline(0, color="0.7", linewidth=1)
        ax.hlines(rows, tests["low"], tests["high"], colors)
        ax.scatter(
            tests["effect"],
            rows,
            c=np.where(is_finding, BLUE, "white"),
            edgecolors=colors,
            zorder=3,
        )
        is_single = tests["comparison"].nunique() == 1
        labels = tests["column"] if is_single else tests["column"] + ": " + tests["comparison"]
        ax.set_yticks(rows, labels, parse_math=False, size="small")
        ax.set_ylim(len(rows) - 0.5, -0.5)
        of = f" of {tests['comparison'].iloc[0]}" * is_single
        label_axes(ax, f"{' or '.join(tests['effect_name'].unique())}{of}, with 95% interval", "")
        ax.set_title(f"Filled: corrected p ≤ {self.level:g}", size="small", loc="right")


class ScalpDisplay(Display):
    """One measure's effects on the head, seen from above. White dots mark the findings.

    :meth:`sklchaos.Differences.plot_scalp` makes it. It needs MNE.

    Parameters
    ----------
    tests : DataFrame
        Rows of the ``tests`` of :func:`~sklchaos.find_differences`, one for each channel. Channels
        that are no electrodes of the 10-05 system are left out.
    level : float, default=0.05
        The corrected p-value up to which a test is a finding.

    Examples
    --------
    >>> from sklchaos.plotting import ScalpDisplay
    >>> ScalpDisplay.can_draw(["EEG Fp1", "CZ", "O1-A2", "T4"]), ScalpDisplay.can_draw(["x", "y"])
    (True, False)
    """

    _figure_size = (3.6, 3.2)

    def __init__(self, tests: pd.DataFrame, level: float = 0.05) -> None:
        self.tests, self.level = tests, level

    @staticmethod
    def can_draw(channels: Iterable[str]) -> bool:
        """Whether enough of the channels are electrodes.

        Parameters
        ----------
        channels : iterable of str
            Their names.
        """
        return len(_electrodes(channels)) >= FEWEST_ELECTRODES

    def _draw(self, ax: Any) -> None:
        mne, found = require("mne", "mne"), _electrodes(self.tests["channel"])
        if len(found) < FEWEST_ELECTRODES:
            raise ValueError(
                f"A scalp map needs {FEWEST_ELECTRODES} channels with names such as Fz or O1, and "
                f"these are {self.tests['channel'].tolist()[:8]}. Name them in the recordings."
            )
        tests = self.tests.iloc[list(found.values())]
        info = mne.create_info(list(found), 1.0, "eeg").set_montage(_montage(), match_case=False)
        limit, is_finding = tests["effect"].abs().max(), tests["p_corrected"] <= self.level
        image, _ = mne.viz.plot_topomap(
            tests["effect"].to_numpy(), info, axes=ax, show=False, cmap="RdBu_r", contours=0,
            vlim=(-limit, limit), mask=is_finding.to_numpy(),
        )  # fmt: skip
        first = tests.iloc[0]
        ax.figure.colorbar(image, ax=ax, shrink=0.6, label=first["effect_name"])
        title = "\n".join(textwrap.fill(first[key], 34) for key in ("measure", "comparison"))
        ax.set_title(title, size="small", parse_math=False)


@cache
def _montage() -> Any:
    channels = require("mne", "mne").channels
    # MNE 1.13 renamed it.
    is_renamed = "colin27_1005" in channels.get_builtin_montages()
    return channels.make_standard_montage("colin27_1005" if is_renamed else "standard_1005")


def _electrodes(channels: Iterable[str]) -> dict[str, int]:
    """The number of each channel that is an electrode, by the electrode's name."""
    known = {name.lower() for name in _montage().ch_names}
    names = (_DECORATION.sub("", channel.strip().lower()) for channel in channels)
    return {name: number for number, name in enumerate(names) if name in known}
