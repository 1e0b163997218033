"""How channels vary together: the logarithm of their covariance matrix in each band.

Sources that mix into the channels multiply a covariance matrix from both sides, and the logarithm
turns that into roughly a shift. Distances between logarithms (Arsigny and others, 2007) were as
accurate as those in a fitted tangent space, and need no fitting.
"""

from typing import Any

import numpy as np
from scipy.fft import rfft

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices, standardize
from sklchaos.features import WindowFeatures
from sklchaos.features._bank import SAMPLES_PER_SCALE, largest_scale

# Fewer and wider bands were less accurate on EEG.
BANDS_PER_OCTAVE = 3
# A narrow band has fewer frequencies than there are channels, so its matrix is singular until the
# covariances shrink towards 0 by this share.
SHRINKAGE = 0.15
# A logarithm is cubic in its channels, so more than these are split into sets of neighbours.
MAX_CHANNELS = 128
TAPERED_SHARE = 1 / 4
LEAST_POWER = 1e-9


class BandCovariances(WindowFeatures):
    """The upper triangles of the logarithms, band after band, from fast to slow.

    The channels are standardised, so their units do not matter. With ``amplitude``, each one's
    logarithmic variance is added to the diagonal. A flat channel's entries are NaN, and so are
    those of the bands that a short recording lacks.
    """

    def __init__(self, max_scale: int, amplitude: bool = True) -> None:
        self.max_scale, self.amplitude = max_scale, amplitude

    def layout(self) -> tuple[Indices, Indices, Indices]:
        """The band and the two channels of each column."""
        first, second = np.hstack([own.start + np.array(_triangle(own)) for own in self._sets()])
        count = _count_bands(self.max_scale) + 1
        return np.arange(count).repeat(len(first)), np.tile(first, count), np.tile(second, count)

    def _sets(self) -> list[slice]:
        count = self.n_channels_in_
        return list(slices(count, -(-count // -(-count // MAX_CHANNELS))))

    def _per_channel(self) -> bool:
        return False

    def _columns(self) -> list[str]:
        return [f"ch{a}_ch{b}_band{band}" for band, a, b in zip(*self.layout(), strict=True)]

    def _length_needed(self) -> tuple[int, str]:
        return SAMPLES_PER_SCALE, "the smallest scale"

    def _measure_batch(self, windows: Floats) -> Floats:
        logarithms = np.concatenate([self._logarithms(windows[:, s]) for s in self._sets()], axis=2)
        table = np.full(
            (len(windows), _count_bands(self.max_scale) + 1, logarithms.shape[2]), np.nan
        )
        table[:, : logarithms.shape[1]] = logarithms
        return table.reshape(len(windows), -1)

    def _logarithms(self, windows: Floats) -> Floats:
        """``(windows, bands, entries)`` for one set of channels."""
        standard, (_, n_channels, length) = standardize(windows), windows.shape
        top = min(largest_scale(length), self.max_scale)
        edges = length / 2 ** (1 + np.arange(_count_bands(top) + 1) / BANDS_PER_OCTAVE)
        # The last band takes all that is slower.
        edges = np.append(edges, 0) if top == self.max_scale else edges
        from scipy.signal.windows import tukey  # loading it would slow every import

        spectra = rfft(standard * tukey(length, TAPERED_SHARE)) / length
        matrices = np.empty((len(windows), len(edges) - 1, n_channels, n_channels))
        for band in range(len(edges) - 1):
            matrices[:, band] = _covariance(spectra, edges[band + 1], edges[band])

        own = np.arange(n_channels)
        powers = matrices[..., own, own] + LEAST_POWER
        matrices *= 1 - SHRINKAGE
        matrices[..., own, own] = powers
        values, axes = np.linalg.eigh(matrices)
        logarithms = (axes * np.log(values)[..., None, :]) @ axes.mT

        # The ratio of the ranges is the standard deviation, without squares that could overflow.
        spans = np.ptp(standard, axis=2)
        log_sizes = np.log(np.ptp(windows, axis=2) / np.where(spans, spans, np.nan))
        logarithms[..., own, own] += 2 * self.amplitude * log_sizes[:, None]
        first, second = _triangle(slice(0, n_channels))
        # An entry off the diagonal stands for two.
        factors = np.where(first == second, 1, np.sqrt(2))
        factors = factors + 0 * (log_sizes[:, first] + log_sizes[:, second])
        return logarithms[..., first, second] * factors[:, None]


def _count_bands(scale: int) -> int:
    return BANDS_PER_OCTAVE * (scale.bit_length() - 1)


def _triangle(channels: slice) -> tuple[Indices, ...]:
    return np.triu_indices(channels.stop - channels.start)


def _covariance(spectra: Any, low: float, high: float) -> Floats:
    """The co-spectra summed between two frequencies, in bins. An edge may split a bin."""
    bins = np.arange(int(low + 0.5), min(int(high + 0.5) + 1, spectra.shape[2]))
    shares = np.minimum(bins + 0.5, high) - np.maximum(bins - 0.5, low)
    parts = np.ascontiguousarray(spectra[..., bins] * np.sqrt(shares)).view(np.float64)
    return parts @ parts.mT
