"""Learn from the dynamics of time series."""

from sklchaos._core.descriptions.description import Description, DescriptionWarning
from sklchaos._core.storage.stored import StoredModelWarning
from sklchaos._core.subjects import LeakageWarning
from sklchaos._version import __version__
from sklchaos.classifiers import (
    ChaosClassifier,
    CNN2DClassifier,
    CNNClassifier,
    Explanation,
    LSTMClassifier,
    MLPClassifier,
    OrdinalClassifier,
    Reasons,
    SegmentClassifier,
    UnfamiliarInputWarning,
)
from sklchaos.clustering import ChaosClusterer, ConfoundWarning
from sklchaos.datasets import ChaosDatasetLoader, Recording, read_recording
from sklchaos.detection import Changes, ChaosAnomalyDetector, Timeline, classify_along, find_changes
from sklchaos.diagnosis import DiagnosisClassifier, diagnose
from sklchaos.evaluation import compare
from sklchaos.features import (
    BoxCountingFeatures,
    ChaosFeatures,
    CouplingFeatures,
    EntropyFeatures,
    FractalFeatures,
    HRVFeatures,
    LyapunovFeatures,
    MicrostateFeatures,
    NonlinearityFeatures,
    RecurrenceNetworkFeatures,
    RQAFeatures,
    SingularSpectrumFeatures,
    SpectralFeatures,
    TSFreshFeatures,
    VisibilityFeatures,
    WindowFeatures,
)
from sklchaos.forecasting import ChaosForecaster, GapFiller, fill_gaps
from sklchaos.measures import find_cycles
from sklchaos.preprocessing import (
    AmplitudeScaler,
    BandpassFilter,
    BeatSegmenter,
    DelayEmbedding,
    NoiseReducer,
    PolarityCorrector,
    RecurrencePlot,
    Resampler,
    Segmenter,
    segment,
)
from sklchaos.regressors import ChaosRegressor, SegmentRegressor
from sklchaos.statistics import Differences, find_differences

__all__ = [
    "AmplitudeScaler",
    "BandpassFilter",
    "BeatSegmenter",
    "BoxCountingFeatures",
    "CNN2DClassifier",
    "CNNClassifier",
    "Changes",
    "ChaosAnomalyDetector",
    "ChaosClassifier",
    "ChaosClusterer",
    "ChaosDatasetLoader",
    "ChaosFeatures",
    "ChaosForecaster",
    "ChaosRegressor",
    "ConfoundWarning",
    "CouplingFeatures",
    "DelayEmbedding",
    "Description",
    "DescriptionWarning",
    "DiagnosisClassifier",
    "Differences",
    "EntropyFeatures",
    "Explanation",
    "FractalFeatures",
    "GapFiller",
    "HRVFeatures",
    "LSTMClassifier",
    "LeakageWarning",
    "LyapunovFeatures",
    "MLPClassifier",
    "MicrostateFeatures",
    "NoiseReducer",
    "NonlinearityFeatures",
    "OrdinalClassifier",
    "PolarityCorrector",
    "RQAFeatures",
    "Reasons",
    "Recording",
    "RecurrenceNetworkFeatures",
    "RecurrencePlot",
    "Resampler",
    "SegmentClassifier",
    "SegmentRegressor",
    "Segmenter",
    "SingularSpectrumFeatures",
    "SpectralFeatures",
    "StoredModelWarning",
    "TSFreshFeatures",
    "Timeline",
    "UnfamiliarInputWarning",
    "VisibilityFeatures",
    "WindowFeatures",
    "__version__",
    "classify_along",
    "compare",
    "diagnose",
    "fill_gaps",
    "find_changes",
    "find_cycles",
    "find_differences",
    "read_recording",
    "segment",
]
