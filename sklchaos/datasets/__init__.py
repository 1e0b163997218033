"""Simulated systems, file readers and the data set loader."""

from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.recording_list import RecordingList
from sklchaos._core.lazy import LazySignal
from sklchaos.datasets._dataset import Dataset
from sklchaos.datasets._files import load_epochs, load_files, read_recording
from sklchaos.datasets._loader import ChaosDatasetLoader
from sklchaos.datasets._named import (
    load_cascades,
    load_chaos15,
    load_lorenz_rho,
    load_mitbih,
    load_regimes,
    load_sinusoids,
)
from sklchaos.datasets._simulation import (
    System,
    add_drift,
    add_noise,
    arma,
    catalogue,
    colored_noise,
    fractional_brownian_motion,
    fractional_gaussian_noise,
    garch,
    lyapunov_spectrum,
    quantize,
    random_walk,
    resonant_ar,
    simulate,
)

__all__ = [
    "ChaosDatasetLoader",
    "Dataset",
    "LazySignal",
    "Recording",
    "RecordingList",
    "System",
    "add_drift",
    "add_noise",
    "arma",
    "catalogue",
    "colored_noise",
    "fractional_brownian_motion",
    "fractional_gaussian_noise",
    "garch",
    "load_cascades",
    "load_chaos15",
    "load_epochs",
    "load_files",
    "load_lorenz_rho",
    "load_mitbih",
    "load_regimes",
    "load_sinusoids",
    "lyapunov_spectrum",
    "quantize",
    "random_walk",
    "read_recording",
    "resonant_ar",
    "simulate",
]
