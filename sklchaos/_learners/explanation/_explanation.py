"""The findings as a table, as sentences and as a picture."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sklchaos._core.checks import check_integer
from sklchaos._core.descriptions.description import Description
from sklchaos._core.storage.stored import StoredModelWarning
from sklchaos._inference import estimate
from sklchaos._learners.explanation._naming import channel_names, place_of
from sklchaos._learners.explanation._search import (
    MAX_FINDINGS,
    Evidence,
    Finding,
    PendingEvidence,
    as_t,
)

COLUMNS = [
    "channel", "property", "time_scale", "higher_in", "lower_in", "kind", "effect", "low", "high",
    "column", "n_columns", "text",
]  # fmt: skip


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """How a model's training recordings differ. Print it to read the findings.

    Attributes
    ----------
    findings : DataFrame
        A row for each finding, the strongest first: its ``channel``, ``property`` and
        ``time_scale`` (in seconds if the rate is known, else in samples), the classes that it is
        ``higher_in`` and ``lower_in``, and its ``effect`` with the interval from ``low`` to
        ``high``. ``kind`` says whether that is a ratio or a difference. ``column`` is its column
        in the bank, ``n_columns`` counts all that say the same, and ``text`` is the sentence.
    values : DataFrame
        A row for each subject and target, indexed by the target, with a column for each finding.
    summary : str
        What the findings rest on, or that there are none.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import ChaosClassifier
    >>> X, y = np.random.default_rng(0).normal(size=(40, 200)), np.array(["calm", "tense"] * 20)
    >>> X[y == "tense"] *= 2
    >>> first = ChaosClassifier().fit(X, y).explain().findings.iloc[0]
    >>> first["property"], first["higher_in"], round(float(first["effect"]), 1)
    ('standard deviation', 'tense', 2.0)
    """

    findings: pd.DataFrame
    values: pd.DataFrame
    summary: str
    _titles: list[str] = field(default_factory=list)
    _is_number: bool = False

    def __len__(self) -> int:
        return len(self.findings)

    def __repr__(self) -> str:
        lines = (f"{n}. {text}" for n, text in enumerate(self.findings["text"], 1))
        return "\n".join([self.summary, *lines])

    def plot(self, *, ax: Any = None) -> Any:
        """Draw each subject's value of each finding against its target.

        Parameters
        ----------
        ax : sequence of matplotlib.axes.Axes, optional
            One for each finding. The default is a new figure.

        Returns
        -------
        ExplanationDisplay
            With ``ax_`` and ``figure_``.
        """
        from sklchaos.plotting import ExplanationDisplay

        return ExplanationDisplay(self.values, self._titles, self._is_number).plot(ax)


def explain(
    gathered: Evidence | PendingEvidence,
    columns: pd.DataFrame,
    description: Description,
    n_findings: int,
) -> Explanation:
    n_findings = check_integer("n_findings", n_findings, maximum=MAX_FINDINGS)
    evidence = gathered.result() if isinstance(gathered, PendingEvidence) else gathered
    if evidence.covariates is None:
        warnings.warn(
            "This model was stored before a fix changed explain(). Its findings do not allow for "
            "covariates, and their intervals may differ from those it gave. Fit it again.",
            StoredModelWarning,
            stacklevel=3,
        )
    rows: list[list[Any]] = []
    values, titles = {}, []
    channels = channel_names(columns, description)
    for finding in evidence.findings:
        column, described = columns.iloc[finding.column], finding.described
        channel, when, time_scale = place_of(described, column, channels, description.dt)
        where = f"the covariate {described.phrase}" if channel == "covariates" else ""
        title = where or f"{channel}: the {described.phrase}{when}"
        unit = None
        if column["family"] == "amplitude" and description.units:
            unit = description.units[channels.index(channel) if channel in channels else 0]
        comparison, words = _compare(evidence, finding, f" {unit}" if unit else "", not where)
        # The interval may hold no effect: a ratio of 1 or a difference of 0.
        if len(rows) == n_findings or not comparison[4] > described.is_log:
            continue
        text = f"{title[0].upper() + title[1:] if where else title} {words}."
        others = set(columns["channel"].iloc[finding.alike]) - {channel, "pairs", "covariates"}
        if others and not described.pair:
            named = [name for name in channels if name in others]
            more = f" and {len(named) - 3} more" * (len(named) > 3)
            text += f" Like columns are in {', '.join(named[:3])}{more}."
        count = 1 + len(finding.alike)
        rows.append([channel, described.phrase, time_scale, *comparison, column.name, count, text])
        values[column.name] = np.exp(finding.values) if described.is_log else finding.values
        titles.append(title)
    table = pd.DataFrame(values, pd.Index(evidence.y, name="target"))
    summary = _summary(evidence, description.covariate_names, len(columns), len(rows))
    return Explanation(
        pd.DataFrame(rows, columns=COLUMNS), table, summary, titles, evidence.is_number
    )


def _summary(evidence: Evidence, covariates: Sequence[str], n_columns: int, n_findings: int) -> str:
    count = len(np.unique(evidence.subjects))
    basis = f"{count:,} {'subjects' if evidence.is_grouped else 'recordings'}"
    basis += ", each compared with itself" * evidence.is_paired
    names, caveat = " and ".join(covariates), ""
    if covariates and evidence.covariates is not None:
        if evidence.covariates.size:
            basis += f", after allowing for {names}"
        else:
            caveat = (
                f" The target cannot be told apart from {names}, which may explain any finding."
            )
    if evidence.n_left_out:
        caveat += f" It leaves out {evidence.n_left_out:,} with an outlying covariate."
    if n_findings:
        caveat += " No groups were given, so each counts as a subject." * (not evidence.is_grouped)
        return f"From {basis}.{caveat} The intervals allow for a search of {n_columns:,} columns."
    summary = f"Nothing beats chance among {n_columns:,} columns of {basis}.{caveat}"
    if evidence.covariates is None:
        return summary
    if np.isnan(evidence.detectable):
        return f"Nothing could be tested: {basis} are too few, or their columns do not vary."
    size = f"a difference of {evidence.detectable:.2g} standard deviations"
    if evidence.is_number and not evidence.is_paired:
        size = f"a correlation of {evidence.detectable:.2g}"
    return f"{summary} They are too few to rule out {size}."


def _compare(
    evidence: Evidence, finding: Finding, unit: str, is_adjusted: bool
) -> tuple[list[Any], str]:
    """Regress the finding on its class's indicator, or on the number, in the column's own units."""
    y, found = (
        evidence.y,
        estimate(evidence.contrast(finding.cell, is_adjusted), finding.values[:, None]),
    )
    if evidence.is_number:
        step, sides = y.std(), ["high targets", "low targets"]
    else:
        labels = np.unique(y).tolist()
        label = labels.pop(labels.index(y[finding.cell]))
        step, sides = 1.0, [label, labels[0] if len(labels) == 1 else "the others"]
    # The t value of the search's threshold makes the interval hold for a column that was picked.
    searched = found.error[0] * as_t(finding.threshold, found.n[0])
    slope, margins = step * found.coefficient[0], step * np.maximum(searched, found.margins[:, 0])
    below, above = margins if slope > 0 else margins[::-1]
    higher, lower = sides if slope > 0 else sides[::-1]
    numbers = abs(slope) + np.array([0, -below, above])
    is_log = finding.described.is_log
    effect, low, high = np.exp(numbers) if is_log else numbers
    interval = f"(95% interval {low:.3g} to {high:.3g})"
    if evidence.is_number:
        amount = f"a factor of {effect:.3g}" if is_log else f"{effect:.3g}{unit}"
        change = "rises" if slope > 0 else "falls"
        words = f"{change} by {amount} {interval} as the target rises by {y.std():.3g}"
    else:
        amount = f"{effect:.3g} times" if is_log else f"{effect:.3g}{unit}"
        words = f"is {amount} higher in {higher} than in {lower} {interval}"
    return [higher, lower, "ratio" if is_log else "difference", effect, low, high], words
