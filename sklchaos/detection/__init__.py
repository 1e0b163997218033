"""Long recordings: where their dynamics change, what is unusual, and which class holds when."""

from sklchaos.detection._anomalies import Anomalies, find_anomalies
from sklchaos.detection._anomaly import ChaosAnomalyDetector
from sklchaos.detection._changes import Changes, find_changes
from sklchaos.detection._monitor import Monitor
from sklchaos.detection._timeline import Timeline, classify_along

__all__ = [
    "Anomalies",
    "Changes",
    "ChaosAnomalyDetector",
    "Monitor",
    "Timeline",
    "classify_along",
    "find_anomalies",
    "find_changes",
]
