"""An ECG as one recording for each beat, with the beat's context."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.recording_list import RecordingList
from sklchaos._core.series import Floats, Indices, agreed_dt, one_recording
from sklchaos._core.windows import cut_windows
from sklchaos.measures._cycles import Cycles, are_whole, beat_context, channel_number
from sklchaos.preprocessing._beats import beat_reach, beats_of


class Beats(RecordingList):
    """What :func:`cut_beats` returns: a list of recordings that knows where each was cut.

    A mask or a slice picks Beats. :class:`~sklchaos.HRVFeatures` takes those as the normal beats,
    and leaves out every interval that touches another.

    Attributes
    ----------
    peaks : ndarray of int
        The sample of each beat's R peak.
    times : ndarray
        The same in seconds. Peaks that were detected are timed between samples.
    cycles : Cycles
        All beats from the first of these to the last. Only those in this list are ``typical``.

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
    cycles: Cycles

    def to_recording(self) -> Recording:
        """Return the intervals between these beats, as ``cycles.to_recording()`` does."""
        return self.cycles.to_recording()

    def __getitem__(self, index: Any) -> Any:
        picked = super().__getitem__(index)
        if not isinstance(picked, RecordingList):
            return picked
        rows = np.arange(len(self))[index[0] if isinstance(index, tuple) else index]
        return _beats(picked, self.peaks[rows], self.times[rows], self.cycles)


def _beats(recordings: Any, peaks: Indices, times: Floats, cycles: Cycles) -> Beats:
    beats = Beats(recordings)
    beats.peaks, beats.times = peaks, times
    span = (cycles.times >= times.min(initial=np.inf)) & (cycles.times <= times.max(initial=0))
    masks = {name: getattr(cycles, name)[span] for name in ("times", "usable", "typical")}
    within = replace(cycles, **masks)
    beats.cycles = within.without(np.setdiff1d(within.times, times))
    return beats


def cut_beats(
    ecg: Any,
    *,
    dt: float | None = None,
    peaks: ArrayLike | None = None,
    before: float | str = "auto",
    after: float | str = "auto",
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
        The samples of all its R peaks. By default :func:`~sklchaos.find_cycles` finds them, in a
        heart of any rate, or the pulses of a pulse wave.
    before, after : float or "auto", default="auto"
        Seconds kept on each side of a peak, as in :class:`~sklchaos.BeatSegmenter`. A beat that
        runs into a gap or past an end is left out.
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
    recording = one_recording(ecg)
    dt = agreed_dt(dt, recording.dt)
    if dt is None:
        raise ValueError("cut_beats needs dt (250 Hz is 1 / 250), or a Recording that states it.")
    signal, channel = recording.signal, channel_number(recording.channel_names, channel)
    at, cycles = beats_of(replace(recording, dt=dt), channel, peaks)
    lead_in, lead_out = (round(s / dt) for s in beat_reach(before, after, cycles._pace, dt))
    rows = np.flatnonzero(are_whole(signal, at - lead_in, at + lead_out))
    if not len(rows):
        raise ValueError(
            f"The ECG has no whole beat around its {len(at)} R peak(s). Check dt and channel."
        )
    contexts = beat_context(signal[channel, :], at, dt * cycles._pace).iloc[rows].to_dict("records")
    samples = np.array(cut_windows(signal, at[rows] - lead_in, lead_in + lead_out), np.float64)
    blank = replace(recording, dt=dt, annotations=None)
    recordings = (
        replace(blank, signal=beat, covariates=blank.covariates | context)
        for beat, context in zip(samples, contexts, strict=True)
    )
    return _beats(recordings, at[rows], cycles.times[rows], cycles)
