"""Classifiers of recordings."""

from sklchaos._learners.bank_table import UnfamiliarInputWarning
from sklchaos._learners.explanation import Explanation
from sklchaos._learners.reasons import Reasons
from sklchaos.classifiers._chaos import ChaosClassifier
from sklchaos.classifiers._cnn import CNN2DClassifier, CNNClassifier
from sklchaos.classifiers._lstm import LSTMClassifier
from sklchaos.classifiers._mlp import MLPClassifier
from sklchaos.classifiers._ordinal import OrdinalClassifier, OrdinalReport
from sklchaos.classifiers._segment import SegmentClassifier

__all__ = [
    "CNN2DClassifier",
    "CNNClassifier",
    "ChaosClassifier",
    "Explanation",
    "LSTMClassifier",
    "MLPClassifier",
    "OrdinalClassifier",
    "OrdinalReport",
    "Reasons",
    "SegmentClassifier",
    "UnfamiliarInputWarning",
]
