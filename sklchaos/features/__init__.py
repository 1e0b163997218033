"""Series in, a named table out."""

from sklchaos.features._base import UndefinedMeasureWarning, WindowFeatures
from sklchaos.features._box_counting import BoxCountingFeatures
from sklchaos.features._chaos import ChaosFeatures
from sklchaos.features._coupling import CouplingFeatures
from sklchaos.features._entropy import EntropyFeatures
from sklchaos.features._fractal import FractalFeatures
from sklchaos.features._graphs import RecurrenceNetworkFeatures, VisibilityFeatures
from sklchaos.features._hrv import HRVFeatures
from sklchaos.features._lyapunov import LyapunovFeatures
from sklchaos.features._microstates import MicrostateFeatures
from sklchaos.features._nonlinearity import NonlinearityFeatures
from sklchaos.features._rqa import RQAFeatures
from sklchaos.features._singular_spectrum import SingularSpectrumFeatures
from sklchaos.features._spectral import SpectralFeatures
from sklchaos.features._tsfresh import TSFreshFeatures

__all__ = [
    "BoxCountingFeatures",
    "ChaosFeatures",
    "CouplingFeatures",
    "EntropyFeatures",
    "FractalFeatures",
    "HRVFeatures",
    "LyapunovFeatures",
    "MicrostateFeatures",
    "NonlinearityFeatures",
    "RQAFeatures",
    "RecurrenceNetworkFeatures",
    "SingularSpectrumFeatures",
    "SpectralFeatures",
    "TSFreshFeatures",
    "UndefinedMeasureWarning",
    "VisibilityFeatures",
    "WindowFeatures",
]
