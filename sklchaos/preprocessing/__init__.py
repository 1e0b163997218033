"""Series in, series out: windows, embedding, cleaning and beats."""

from sklchaos.preprocessing._beats import BeatSegmenter
from sklchaos.preprocessing._cut_beats import Beats, cut_beats
from sklchaos.preprocessing._cycle_normalizer import CycleNormalizer
from sklchaos.preprocessing._embedding import DelayEmbedding
from sklchaos.preprocessing._embedding import learn_state_embedding as learn_state_embedding
from sklchaos.preprocessing._filter import BandpassFilter
from sklchaos.preprocessing._interval_sources import IntervalsMixin as IntervalsMixin
from sklchaos.preprocessing._intervals import IntervalCleaner
from sklchaos.preprocessing._noise_reduction import NoiseReducer, reduce_noise
from sklchaos.preprocessing._polarity import PolarityCorrector
from sklchaos.preprocessing._recurrence_plot import RecurrencePlot
from sklchaos.preprocessing._resampler import Resampler
from sklchaos.preprocessing._scaler import AmplitudeScaler
from sklchaos.preprocessing._segmenter import Segmenter, Segments, segment

__all__ = [
    "AmplitudeScaler",
    "BandpassFilter",
    "BeatSegmenter",
    "Beats",
    "CycleNormalizer",
    "DelayEmbedding",
    "IntervalCleaner",
    "NoiseReducer",
    "PolarityCorrector",
    "RecurrencePlot",
    "Resampler",
    "Segmenter",
    "Segments",
    "cut_beats",
    "reduce_noise",
    "segment",
]
