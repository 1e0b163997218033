"""Displays in scikit-learn's manner."""

from sklchaos.plotting._bifurcation import BifurcationDisplay
from sklchaos.plotting._changes import AnomalyDisplay, ChangeDisplay
from sklchaos.plotting._clusters import ClusterDisplay
from sklchaos.plotting._comparison import CriticalDifferenceDisplay, ScoreDisplay
from sklchaos.plotting._complexity_entropy import ComplexityEntropyDisplay
from sklchaos.plotting._cross_mapping import CrossMappingDisplay
from sklchaos.plotting._cycles import CyclesDisplay
from sklchaos.plotting._diagnosis import DiagnosisDisplay
from sklchaos.plotting._differences import EffectsDisplay, ScalpDisplay
from sklchaos.plotting._divergence import DivergenceDisplay
from sklchaos.plotting._embedding import EmbeddingDisplay
from sklchaos.plotting._explanation import ExplanationDisplay
from sklchaos.plotting._network import NetworkDisplay
from sklchaos.plotting._power_laws import (
    CorrelationSumDisplay,
    FluctuationDisplay,
    MultifractalDisplay,
)
from sklchaos.plotting._reasons import ReasonsDisplay
from sklchaos.plotting._sections import SectionDisplay
from sklchaos.plotting._state_space import AttractorDisplay, RecurrenceDisplay
from sklchaos.plotting._timeline import EpisodeDisplay, TimelineDisplay

__all__ = [
    "AnomalyDisplay",
    "AttractorDisplay",
    "BifurcationDisplay",
    "ChangeDisplay",
    "ClusterDisplay",
    "ComplexityEntropyDisplay",
    "CorrelationSumDisplay",
    "CriticalDifferenceDisplay",
    "CrossMappingDisplay",
    "CyclesDisplay",
    "DiagnosisDisplay",
    "DivergenceDisplay",
    "EffectsDisplay",
    "EmbeddingDisplay",
    "EpisodeDisplay",
    "ExplanationDisplay",
    "FluctuationDisplay",
    "MultifractalDisplay",
    "NetworkDisplay",
    "ReasonsDisplay",
    "RecurrenceDisplay",
    "ScalpDisplay",
    "ScoreDisplay",
    "SectionDisplay",
    "TimelineDisplay",
]
