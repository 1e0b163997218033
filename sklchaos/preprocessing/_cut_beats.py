"""An ECG as one recording for each beat, with the beat's context."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_choice, check_integer, check_length, check_positive
from sklchaos._core.descriptions.recording import Recording, default_names
from sklchaos._core.descriptions.recording_list import RecordingList
from sklchaos._core.inputs import check_one
from sklchaos._core.series import Floats, Indices, agreed_dt
from sklchaos.measures._cycles import (
    MIN_DETECTION_SECONDS,
    beat_context,
    check_ecg_dt,
    find_r_peaks,
)
from sklchaos.preprocessing._beats import check_peaks


class Beats(RecordingList):
    """What :func:`cut_beats` returns: a list of recordings that knows where each was cut.

    Attributes
    ----------
    peaks : ndarray of int
        The sample of each beat's R peak.
    times : ndarray
        The same in seconds.

    Examples
    --------
    >>> from sleepecg import get_toy_ecg
    >>> from sklchaos.preprocessing import cut_beats
    >>> ecg, rate = get_toy_ecg()
    >>> cut_beats(ecg, dt=1 / rate, peaks=[10, 360, 720]).times
    array([1., 2.])
    """

    peaks: Indices
    times: Floats


def cut_beats(
    ecg: Any,
    *,
    dt: float | None = None,
    peaks: ArrayLike | None = None,
    before: float = 0.25,
    after: float = 0.45,
    channel: int | str = 0,
) -> Beats:
    """Cut an ECG into one recording for each beat, with covariates that put the beat in context.

    The covariates say how early the beat came and how far it is from the recording's usual beat.
    They are those of the MIT-BIH loader, so a model trained there can label these beats. See
    :doc:`/guide/heartbeats`.

    Parameters
    ----------
    ecg : Recording, or array of shape (time,) or (channels, time)
        One ECG, which may have gaps of NaN. The beats keep its channels, units, group and
        covariates.
    dt : float, optional
        Seconds between samples. A Recording states its own.
    peaks : array of int, optional
        The samples of all its R peaks. By default they are detected, as in
        :class:`~sklchaos.BeatSegmenter`.
    before, after : float, default=0.25 and 0.45
        Seconds kept on each side of a peak. A beat that runs into a gap or past an end is left out.
    channel : int or str, default=0
        The channel that gives the peaks and the covariates.

    Returns
    -------
    Beats
        A list of :class:`~sklchaos.Recording`, with the ``peaks`` and ``times`` of the beats.

    Examples
    --------
    >>> from sleepecg import get_toy_ecg
    >>> from sklchaos import Recording
    >>> from sklchaos.preprocessing import cut_beats
    >>> ecg, rate = get_toy_ecg()
    >>> beats = cut_beats(Recording(ecg, 1 / rate, "MLII", group="anna"))
    >>> beats[0].signal.shape, beats[0].group
    ((1, 252), 'anna')
    >>> round(beats[5].covariates["qrs_correlation"], 1)
    1.0
    """
    signal, description = check_one(ecg, allow_nan=True)
    dt = agreed_dt(dt, description.dt)
    if dt is None:
        raise ValueError("cut_beats needs dt (250 Hz is 1 / 250), or a Recording that states it.")
    check_ecg_dt(dt)
    lead_in, lead_out = (
        round(check_positive(*s) / dt) for s in (("before", before), ("after", after))
    )
    if lead_out == 0:
        raise ValueError(f"after={after:g} is less than one sample, dt={dt:g}.")
    names = description.channel_names or default_names(len(signal))
    if isinstance(channel, str):
        check_choice("channel", channel, names)
        channel = names.index(channel)
    lead = signal[check_integer("channel", channel, 0, len(signal) - 1)]
    if peaks is None:
        check_length(len(lead), round(MIN_DETECTION_SECONDS / dt), f"finding R peaks at dt={dt:g}")
    at = find_r_peaks(lead, dt) if peaks is None else check_peaks(peaks, len(lead), 0)

    group, own = (ecg.group, ecg.covariates) if isinstance(ecg, Recording) else (None, {})
    beats, kept = Beats(), []
    for peak, context in zip(at, beat_context(lead, at, dt).to_dict("records"), strict=True):
        beat = signal[:, max(0, peak - lead_in) : peak + lead_out].copy()
        if beat.shape[1] == lead_in + lead_out and np.isfinite(beat).all():
            kept.append(peak)
            beats.append(
                Recording(
                    beat, dt, names, units=description.units, group=group, covariates=own | context
                )
            )
    if not beats:
        raise ValueError(
            f"The ECG has no whole beat around its {len(at)} R peak(s). Check dt and channel."
        )
    beats.peaks = np.array(kept)
    beats.times = beats.peaks * np.float64(dt)
    return beats
