"""One verdict for several channels, which are taken to be views of one system."""

from collections import Counter

import numpy as np

from sklchaos._core.series import Floats, is_flat, standardize
from sklchaos.diagnosis._evidence import Evidence
from sklchaos.diagnosis._model import LABELS
from sklchaos.diagnosis._opinion import Doubt, Verdict, decide
from sklchaos.diagnosis._verdict import judge

MAX_CHANNELS = 256


def judge_channels(x: Floats) -> tuple[Verdict, list[tuple[Verdict, Evidence | None]]]:
    """The verdict on a ``(channels, time)`` array, and what each channel gave."""
    if len(x) > MAX_CHANNELS:
        raise ValueError(
            f"A diagnosis takes at most {MAX_CHANNELS} channels, got {len(x)}. Pick channels, or "
            "give many recordings to DiagnosisClassifier."
        )
    judged = [judge(channel) for channel in x]
    # A constant channel says nothing about the others.
    verdicts = [verdict for verdict, evidence in judged if evidence] or [judged[0][0]]
    if len(verdicts) == 1:
        return verdicts[0], judged
    verdict = _agree(verdicts)
    if verdict.label == "periodic":
        # Each channel may have a period of its own. Unequal weights keep channels from cancelling.
        mixture = (np.arange(len(x)) + 2) ** -0.5 @ standardize(x)
        if not is_flat(mixture) and (whole := judge(mixture)[0]).label == "quasiperiodic":
            verdict = whole
    return verdict, judged


def _agree(verdicts: list[Verdict]) -> Verdict:
    labels = Counter(verdict.label for verdict in verdicts)
    decided = labels.keys() - {"inconclusive"}
    if not decided or any(verdict.doubt is Doubt.CHANGES for verdict in verdicts):
        return max(verdicts, key=lambda verdict: verdict.doubt is Doubt.CHANGES)
    if decided <= {"chaotic", "periodic", "quasiperiodic"} and len(decided) > 1:
        # A regular channel may be the drive of a chaotic one, or one frequency of a torus.
        richest = "chaotic" if "chaotic" in decided else "quasiperiodic"
        verdicts = [verdict for verdict in verdicts if verdict.label in (richest, "inconclusive")]
        decided = {richest}
    probabilities = np.mean([verdict.probabilities for verdict in verdicts], axis=0)
    levels = [verdict.noise for verdict in verdicts if np.isfinite(verdict.noise)]
    verdict = decide(probabilities, float(np.median(levels)) if levels else np.nan)
    if len(decided) == 1 and verdict.label in decided:
        return verdict
    counts = (f"{labels[label]} {label}" for label in (*LABELS, "inconclusive") if labels[label])
    return verdict.withheld(Doubt.CHANNELS, ", ".join(counts))
