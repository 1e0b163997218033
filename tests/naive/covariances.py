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
    marks = np.diff(series) == 0, known == known.min(), known == known.max()
    repeats, *extremes = (np.sum(each) - by_chance for each in marks)
    return np.maximum([repeats, sum(extremes), 2 * min(extremes)], 0) / len(known)
