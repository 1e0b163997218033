"""Grouping recordings that have no labels."""

from sklchaos.clustering._chaos import ChaosClusterer
from sklchaos.clustering._confounds import ConfoundWarning

__all__ = ["ChaosClusterer", "ConfoundWarning"]
