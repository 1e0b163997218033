"""From one series to a label: the model's opinion, weighed against its events and its exponent."""

import numpy as np
from scipy.special import softmax

from sklchaos._core.series import Floats, is_flat
from sklchaos.diagnosis._evidence import Evidence, gather, verdict_terms
from sklchaos.diagnosis._features import MIN_LENGTH
from sklchaos.diagnosis._model import CLASSES, shipped_model
from sklchaos.diagnosis._opinion import Doubt, Verdict, to_verdict, unknown
from sklchaos.measures._lyapunov import Reason

SIZE_LIMIT = 100_000_000


def judge(x: Floats) -> tuple[Verdict, Evidence | None]:
    """Label a finite series of any length. A flat or very short one has no evidence."""
    if (n := len(x)) > SIZE_LIMIT:
        raise ValueError(f"The limit is {SIZE_LIMIT:,} samples, got {n:,}. Diagnose a part.")
    if n < MIN_LENGTH:
        return unknown(Doubt.SHORT, n, MIN_LENGTH), None
    if is_flat(x):
        return unknown(Doubt.FLAT), None
    evidence = gather(x)
    return conclude(evidence), evidence


def conclude(evidence: Evidence) -> Verdict:
    """Weigh the evidence, and withhold a label that the exponent in the report contradicts."""
    opinion = evidence.opinion
    verdict = to_verdict(opinion._replace(probabilities=weigh(verdict_terms(evidence))))
    if not evidence.is_open:
        # With no exponent and no order to go by, chaos cannot be claimed, nor a change denied.
        proposed = to_verdict(opinion)
        return (
            proposed if verdict.label == "chaotic" or proposed.doubt is Doubt.CHANGES else verdict
        )
    if verdict.doubt:
        return verdict
    estimate = evidence.estimate
    if verdict.label == "chaotic":
        if estimate.exponent < 0 or estimate.reason is Reason.NO_GROWTH:
            return verdict.withheld(Doubt.NO_GROWTH)
        # Within each event, random beats are as predictable as chaos.
        opinions = opinion, *evidence.sequences.values()
        is_shown = any(to_verdict(each).label == "chaotic" for each in opinions)
        if evidence.train and estimate.reason and not is_shown:
            return verdict.withheld(Doubt.NO_RULE)
    elif estimate.exponent > 0:
        return verdict.withheld(Doubt.GROWTH, verdict.label)
    return verdict


def weigh(terms: dict[str, float]) -> Floats:
    """The probabilities of ``CLASSES``. ``examples/training/verdict.py`` fits this second stage.

    It corrects the model's log probabilities, which are the first terms.
    """
    model = shipped_model()
    values = np.array([[terms.get(name, 0) for name in model.arrays["verdict_terms"]]], dtype=float)
    return softmax(values[0, : len(CLASSES)] + model.forward("verdict", values).mean(axis=0)[0])
