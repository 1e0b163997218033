"""``diagnose``: the verdict, with the tests that a reader can check it by."""

from dataclasses import replace
from typing import Any

import numpy as np

from sklchaos._core.descriptions.marks import clean_runs, longest
from sklchaos._core.inputs import check_one
from sklchaos._core.series import Floats, as_channels, dt_of, one_recording, standardize
from sklchaos.diagnosis._channels import judge_channels
from sklchaos.diagnosis._evidence import EVIDENCE_LENGTH, Evidence
from sklchaos.diagnosis._features import PIECE_LENGTH
from sklchaos.diagnosis._model import LABELS
from sklchaos.diagnosis._regimes import find_regimes, weigh_regimes
from sklchaos.diagnosis._report import NULLS, Diagnosis
from sklchaos.diagnosis._verdict import judge
from sklchaos.measures import surrogate_test, zero_one_test
from sklchaos.measures._lyapunov import to_result
from sklchaos.measures._signal import excerpt

N_SURROGATES = 19


def diagnose(x: Any, dt: float | None = None) -> Diagnosis:
    """Say whether a signal is chaotic, regular, stochastic or transient, and show the evidence.

    A model trained on simulated systems of known character proposes the label. The Lyapunov
    exponent can overrule it. Beats, steps and spikes are judged by their timing and size. Offset,
    scale and sign do not matter. :doc:`/guide/diagnose` says what a verdict cannot mean, and
    :doc:`/benchmarks/diagnose` has the error rates.

    Parameters
    ----------
    x : array-like of shape (time,) or (channels, time), DataFrame or Recording
        Evenly spaced samples, 3 to 300 a cycle, at most 100 million. A few thousand samples that
        hold a hundred cycles are good; under 100 samples are inconclusive. Several channels, at
        most 256, are views of one system.
    dt : float, optional
        The sampling interval: by default a Recording's, or 1. It sets the unit of the exponent and
        of the times, and never changes the label.

    Returns
    -------
    Diagnosis
        The ``label``, its ``probabilities`` and the evidence.

    See Also
    --------
    DiagnosisClassifier : The same labels for many recordings, without the report.

    Examples
    --------
    >>> from sklchaos import diagnose
    >>> from sklchaos.datasets import simulate
    >>> x = simulate("lorenz", 3000, dt=0.05, noise=0.05, random_state=0)[0]
    >>> diagnose(x, dt=0.05).label
    'chaotic'
    """
    dt, values = dt_of(x, dt), as_channels(x)
    recording, start = one_recording(x), 0
    if values.shape[1] < recording.signal.shape[1]:
        start = longest(clean_runs(np.asarray(recording.signal)))[0]
    verdict, judged = judge_channels(values)
    has_evidence = any(evidence for _, evidence in judged)
    regimes = find_regimes(values, verdict) if has_evidence else []
    verdict = weigh_regimes(verdict, regimes)
    report = Diagnosis(
        label=verdict.label,
        reason=verdict.reason,
        probabilities=dict(zip(LABELS, verdict.probabilities.tolist(), strict=True)),
        noise_level=np.nan if verdict.label == "stochastic" else verdict.noise,
        series=standardize(excerpt(values[0], EVIDENCE_LENGTH)),
        dt=dt,
        input_dt=dt,
        regimes=[r._replace(start=start + r.start, stop=start + r.stop) for r in regimes],
    )
    if len(values) > 1:
        known = check_one(x, allow_nan=True)[1].channel_names or range(len(values))
        names = [name for name in known if name not in recording.bad_channels]
        labels = {name: each.label for name, (each, _) in zip(names, judged, strict=True)}
        report = replace(report, channels=labels)
    if not has_evidence:
        return report
    # The evidence is that of a channel with the same verdict, and with an exponent if one has any.
    ranked = sorted(
        (each.label != verdict.label, index, evidence)
        for index, (each, evidence) in enumerate(judged)
        if evidence
    )
    alike = (row for row in ranked if not row[0] and verdict.label == "chaotic")
    _, index, evidence = next((row for row in alike if not row[2].estimate.reason), ranked[0])
    channel = list(report.channels)[index] if report.channels else None
    return _with_evidence(replace(report, evidence_channel=channel), evidence, dt, start)


def _with_evidence(report: Diagnosis, evidence: Evidence, dt: float, start: int) -> Diagnosis:
    z: Floats = excerpt(evidence.series, EVIDENCE_LENGTH)
    short, events = excerpt(z, PIECE_LENGTH), evidence.events
    if events and evidence.train:
        labels = {
            name: judge(evidence.train.sequences[name])[0].label for name in evidence.sequences
        }
        events = replace(events, times=(start + events.times) * dt, labels=labels)
    return replace(
        report,
        series=z,
        dt=dt * evidence.step,
        lyapunov=to_result(evidence.estimate, dt * evidence.step),
        zero_one=zero_one_test(z),
        surrogate_pvalues={
            null: surrogate_test(short, method=null, n_surrogates=N_SURROGATES).pvalue
            for null in NULLS
        },
        events=events,
        n_glitches=evidence.n_glitches,
    )
