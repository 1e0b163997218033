"""R peaks of an ECG that may have flat, noisy or weak stretches.

The steps are those of Pan and Tompkins: a band-pass, a moving integral, a threshold, a rule for T
waves and a search of long gaps. But their thresholds follow the beats found so far, and never
recover from a burst of noise or the step of an electrode being attached. Here each candidate is
compared with medians of the stretch around it, which no artefact moves for long.
"""

from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, median_filter, uniform_filter1d

from sklchaos._core.series import Floats, Indices
from sklchaos.measures._cycles._polarity import polarity

MIN_DETECTION_SECONDS = 2.5
# In Hz: where a QRS complex stands out from the P and T waves.
QRS_BAND = (5.0, 30.0)
# In seconds: the length of a QRS complex, the least time between two, and the reach of its waves.
QRS_SECONDS, REFRACTORY, WAVE_REACH = 0.1, 0.2, 0.36
# In frames of REFRACTORY: enough for a beat at 30 a minute, and the stretch of the typical beat.
BEAT_FRAMES, TYPICAL_FRAMES = 11, 101
# An ECG's beats rise this many times above the quiet between them. Noise rises about twice.
SPIKINESS = 4.0
# Below this share of the recording's large beats is only a filter's residue on a flat stretch.
RESIDUE = 0.01

# These are shares of the typical beat nearby. They were set on the MIT-BIH Arrhythmia Database.
THRESHOLD, GAP_THRESHOLD = 0.28, 0.12
MAX_NOISE = 0.3  # more between the beats hides them
# A candidate within WAVE_REACH of a beat, and below this share of it, is its P or T wave.
WAVE_SHARE = 0.55
# A lower candidate between two beats that are one interval apart is an artefact.
DOUBTFUL = 0.6
# In usual intervals, the median of RHYTHM_BEATS: at most one interval, and room for a lost beat.
ONE_INTERVAL, LONG_GAP, RHYTHM_BEATS = 1.2, 1.5, 17
# A complex whose trough is this many times its crest points down, as many ventricular beats do.
POINTS_DOWN = 1.6
# In seconds. Peaks that are closer belong to one complex.
SAME_COMPLEX = 0.14


def find_r_peaks(ecg: Floats, dt: float) -> tuple[Indices, Floats]:
    """The samples of the R peaks of a standardised ECG, and its QRS band turned upright."""
    from scipy import signal

    band = _qrs_filter(dt)
    qrs = signal.sosfiltfilt(band, ecg)
    envelope = np.sqrt(np.abs(uniform_filter1d(qrs**2, round(QRS_SECONDS / dt))))
    frame = round(REFRACTORY / dt)
    typical, noise, is_ecg = _levels(envelope, frame)

    at = signal.find_peaks(envelope, distance=frame)[0]
    at = at[(noise < MAX_NOISE * typical)[at // frame]]
    typical, noise = typical[at // frame], noise[at // frame]
    heights = (envelope[at] - noise) / (typical - noise)
    at = at[_choose_beats(at * dt, heights)]
    upright = polarity(ecg[None, None, np.repeat(is_ecg, frame)[: len(ecg)]], dt)[0]
    qrs = upright * qrs
    at = _extremes(qrs, at, (frame - 1) // 2)
    # Two candidates may have moved to the same wide complex.
    return at[np.diff(at, prepend=-frame) > SAME_COMPLEX / dt], qrs


@lru_cache(maxsize=32)
def _qrs_filter(dt: float) -> Floats:
    from scipy import signal

    return signal.butter(2, QRS_BAND, "bandpass", fs=1 / dt, output="sos")


def _levels(envelope: Floats, frame: int) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """For each frame: the typical beat nearby, the level between beats, and if it is ECG."""
    frames = np.pad(envelope, (0, -len(envelope) % frame), mode="edge").reshape(-1, frame)
    tops = maximum_filter1d(frames.max(axis=1), BEAT_FRAMES)
    noise = median_filter(frames.min(axis=1), BEAT_FRAMES)
    is_ecg = (tops > SPIKINESS * noise) & (tops > RESIDUE**2 * tops.max())
    if not is_ecg.any():  # nothing to go by, as in a very fast rhythm
        is_ecg = tops > 0
    is_ecg &= tops > RESIDUE * np.quantile(tops[is_ecg], 0.75)
    typical = pd.Series(tops[is_ecg]).rolling(TYPICAL_FRAMES, center=True, min_periods=1).median()
    return np.interp(np.arange(len(tops)), np.flatnonzero(is_ecg), typical), noise, is_ecg


def _choose_beats(times: Floats, heights: Floats) -> Indices:
    """The numbers of the candidates that are beats."""
    is_wave = np.zeros(len(times), dtype=bool)
    close = np.diff(times) < WAVE_REACH
    is_wave[1:] |= close & (heights[1:] < WAVE_SHARE * np.minimum(heights[:-1], 1))
    is_wave[:-1] |= close & (heights[:-1] < WAVE_SHARE * np.minimum(heights[1:], 1))
    beats = np.flatnonzero((heights > THRESHOLD) & ~is_wave)
    if len(beats) < 3:
        return beats

    intervals, usual = _intervals(times[beats])
    is_extra = intervals[:-1] + intervals[1:] < ONE_INTERVAL * usual[1:]
    beats = np.delete(beats, 1 + np.flatnonzero(is_extra & (heights[beats[1:-1]] < DOUBTFUL)))

    intervals, usual = _intervals(times[beats])
    gaps = [
        (beats[i], beats[i + 1], usual[i]) for i in np.flatnonzero(intervals > LONG_GAP * usual)
    ]
    found = []
    while gaps:
        left, right, interval = gaps.pop()
        inside = np.arange(left + 1, right)
        room = np.minimum(times[inside] - times[left], times[right] - times[inside])
        inside = inside[(room > WAVE_REACH) & (heights[inside] > GAP_THRESHOLD)]
        if len(inside) and times[right] - times[left] > LONG_GAP * interval:
            found.append(beat := inside[heights[inside].argmax()])
            gaps += [(left, beat, interval), (beat, right, interval)]
    return np.union1d(beats, np.array(found, dtype=np.intp))


def _intervals(times: Floats) -> tuple[Floats, Floats]:
    intervals = np.diff(times)
    return intervals, median_filter(intervals, RHYTHM_BEATS, mode="mirror")


def _extremes(qrs: Floats, at: Indices, reach: int) -> Indices:
    """Move each beat to the crest of its complex, or to the trough if it points down."""
    samples = np.clip(at[:, None] + np.arange(-reach, reach + 1), 0, len(qrs) - 1)
    values = qrs[samples]
    points_down = -values.min(axis=1) > POINTS_DOWN * values.max(axis=1)
    return samples[
        np.arange(len(at)), np.where(points_down[:, None], -values, values).argmax(axis=1)
    ]
