"""Band covariances from SciPy's cross-spectra, and stuck samples by counting."""

import numpy as np
from scipy.linalg import logm
from scipy.signal import csd
from scipy.signal.windows import tukey
from scipy.stats import zscore


def log_covariance(window, low, high, shrinkage):
    """The matrix of one band, whose edges are in bins."""
    x, length = zscore(window, axis=1), window.shape[1]
    options = {"nperseg": length, "detrend": False, "return_onesided": False}
    taper = tukey(length, 0.25)
    spectra = csd(x[:, None], x[None], window=taper, scaling="spectrum", **options)[1].real
    spectra *= taper.mean() ** 2
    shares = [max(min(k + 0.5, high) - max(k - 0.5, low), 0) for k in range(length)]
    matrix = spectra @ shares
    matrix = (1 - shrinkage) * matrix + shrinkage * np.diag(np.diag(matrix))
    return logm(matrix) + np.diag(np.log(window.var(axis=1)))


def stuck(series, by_chance):
    known = series[~np.isnan(series)]
    extremes = np.sum(known == known.min()) + np.sum(known == known.max()) - 2
    return np.maximum(np.array([extremes, np.sum(np.diff(series) == 0)]) - by_chance, 0) / len(
        known
    )
