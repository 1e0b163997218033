"""The reasons for single answers as tables, as sentences and as a picture."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.batch import Batch
from sklchaos._core.checks import check_integer

ANSWERS = ["recording", "answer", "familiar", "text"]
FINDINGS = [
    "recording", "channel", "aspect", "share", "property", "value", "usual", "column", "text",
]  # fmt: skip
PROFILE = ["recording", "channel", "start", "end", "effect"]
MOMENTS = [*PROFILE, "decisive"]


@dataclass(frozen=True, repr=False, eq=False)
class Reasons:
    """Why a model gave each recording its answer. Print it to read them.

    Times are from the start of the recording: in seconds if the rate is known, else in samples.

    Attributes
    ----------
    answers : DataFrame
        A row for each ``recording``: the model's ``answer``, whether the recording is ``familiar``,
        and a ``text``. One that is not familiar has no answer, and no rows in the other tables.
    findings : DataFrame
        What decided, the most first: a ``channel``, an ``aspect`` of it such as its rhythms, and
        its ``share``. One ``property`` serves as an example, with its ``value`` here, its
        ``usual`` value in the rival, and its ``column`` in the bank.
    moments : DataFrame
        For each leading ``channel``, the stretch from ``start`` to ``end`` that matters most, the
        strongest first. ``effect`` is the share of the answer's lead that is lost without it.
        Unless it is ``decisive``, it does not stand out from the rest.
    profile : DataFrame
        The ``effect`` of overlapping stretches all along those channels.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import ChaosClassifier
    >>> X, y = np.random.default_rng(0).normal(size=(40, 2, 200)), ["calm", "tense"] * 20
    >>> X[1::2, 1] *= 2
    >>> reasons = ChaosClassifier().fit(X[:38], y[:38]).explain(X=X[39:])
    >>> reasons.findings.loc[0, ["channel", "aspect"]].tolist()
    ['ch1', 'size and level']
    """

    answers: pd.DataFrame
    findings: pd.DataFrame
    moments: pd.DataFrame
    profile: pd.DataFrame
    _recordings: Batch
    _channel_names: list[str]
    _dt: float | None

    def __len__(self) -> int:
        return len(self.answers)

    def __repr__(self) -> str:
        texts = {row: list(own) for row, own in self.findings.groupby("recording")["text"]}
        lines = []
        for row, text in enumerate(self.answers["text"]):
            lines.append(f"Recording {row}: {text}")
            lines += (f"  {n}. {finding}" for n, finding in enumerate(texts.get(row, []), 1))
        return "\n".join(lines)

    def plot(self, recording: int = 0, *, ax: Any = None) -> Any:
        """Draw a recording's leading channels, shaded where the answer rests on them.

        Parameters
        ----------
        recording : int, default=0
            Its place in ``X``.
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.

        Returns
        -------
        ReasonsDisplay
            With ``ax_`` and ``figure_``.
        """
        from sklchaos.plotting import ReasonsDisplay

        row = check_integer("recording", recording, 0, len(self) - 1)
        if self._recordings.windowed:
            raise ValueError(
                "These recordings were cut into windows, which have no one time axis. Print the "
                "reasons, or use classify_along to follow a recording through time."
            )
        moments, profile = (t[t["recording"] == row] for t in (self.moments, self.profile))
        signal = np.asarray(self._recordings[row][0], np.float64)
        shown = moments["channel"].tolist() or self._channel_names[:3]
        channels = {name: signal[self._channel_names.index(name)] for name in shown}
        decisive, title = moments[moments["decisive"].astype(bool)], self.answers["text"][row]
        return ReasonsDisplay(channels, profile, decisive, self._dt, title).plot(ax)
