"""The kernels of detrended fluctuation analysis.

Each segment builds its own profile from its own level. Detrending makes that equal to the textbook
profile of the whole series, but no large running sum can swamp a quiet segment.
"""

import numpy as np

from sklchaos._core.jit import kernel
from sklchaos._core.scales import range_of
from sklchaos._core.series import FLAT_SPREAD, Floats, Indices, is_rounding
from sklchaos.measures._signal import gram_polynomials, slope

# Subtracting sums of squares loses up to size**3 rounding errors, so only small segments do it.
ONE_PASS_SIZE = 256


@kernel
def segment_variances(x: Floats, size: int, degree: int) -> Floats:
    """Variance of the profile around its trend in each segment, counted from both ends.

    It is exactly 0 where the trend leaves nothing but rounding residue.
    """
    variances = np.empty(2 * (len(x) // size))
    _fill_variances(x, gram_polynomials(size, degree), np.empty(size), variances)
    return variances


@kernel
def _fill_variances(x: Floats, basis: Floats, profile: Floats, variances: Floats) -> None:
    degree, size = len(basis) - 1, basis.shape[1]
    count, spare = divmod(len(x), size)
    for s in range(count * (2 if spare else 1)):
        start = s * size if s < count else spare + (s - count) * size
        # The first sample only lifts the profile, so the second sets the level.
        level, total = x[start + 1], 0.0
        if degree == 1 and size <= ONE_PASS_SIZE:
            mean = tilt = squares = 0.0
            for i in range(2, size):
                total += x[np.uint64(start + i)] - level
                mean += total * basis[0, i]
                tilt += total * basis[1, i]
                squares += total**2
            trend = (mean**2 + tilt**2) / size
            variance = squares / size - trend
        else:
            profile[0] = 0.0
            for i in range(1, size):
                total += x[np.uint64(start + i)] - level
                profile[i] = total
            variance, trend = _detrend(profile, basis)
        residue = FLAT_SPREAD**2 * (level**2 + trend) * size
        variances[s] = variance if variance > residue else 0.0
    if not spare:
        for s in range(count):
            variances[count + s] = variances[s]


@kernel
def in_safe_units(rows: Floats) -> tuple[Floats, Floats]:
    """Each row over a power of two near its largest magnitude, or zeros if flat; and those powers.

    The division is exact and keeps squares finite. Unlike centring, it keeps the small values of a
    series that spans many orders of magnitude.
    """
    scaled, units = np.empty(rows.shape), np.empty(len(rows))
    for r in range(len(rows)):
        low, high = range_of(rows[r])
        units[r] = 2.0 ** np.floor(np.log2(max(-low, high, 1e-300)))
        gain = 0.0 if is_rounding(low, high) else 1 / units[r]
        for i in range(rows.shape[1]):
            scaled[r, i] = rows[r, i] * gain
    return scaled, units


@kernel
def fluctuation_curves(rows: Floats, sizes: Indices, degree: int) -> tuple[Floats, Floats]:
    """Each row's exponent, and its root mean :func:`segment_variances` at each size.

    Where no segment fluctuates, that is NaN.
    """
    scaled, units = in_safe_units(rows)
    curves, log_sizes = np.empty((len(rows), len(sizes))), np.empty(len(sizes))
    for k, size in enumerate(sizes):
        basis, profile, log_sizes[k] = gram_polynomials(size, degree), np.empty(size), np.log(size)
        variances = np.empty(2 * (rows.shape[1] // size))
        for r in range(len(rows)):
            _fill_variances(scaled[r], basis, profile, variances)
            total = 0.0
            for variance in variances:
                total += variance
            curves[r, k] = np.sqrt(total / len(variances)) if total else np.nan
    exponents, logs = np.empty(len(rows)), np.empty(len(sizes))
    for r in range(len(rows)):
        for k in range(len(sizes)):
            logs[k] = np.log(curves[r, k])
            curves[r, k] *= units[r]
        exponents[r] = slope(log_sizes, logs)
    return exponents, curves


@kernel(fastmath={"reassoc", "contract"})
def _detrend(profile: Floats, basis: Floats) -> tuple[float, float]:
    """Subtract the trend in place; return the mean squares of the rest and of the trend."""
    trend = rest = 0.0
    for k in range(len(basis)):
        weight = rest = 0.0
        for i in range(len(profile)):
            weight += profile[i] * basis[k, i]
        for i in range(len(profile)):
            profile[i] -= weight * basis[k, i]
            rest += profile[i] ** 2
        trend += weight**2
    return rest / len(profile), trend / len(profile)


@kernel
def log_moments(variances: Floats, q: Floats) -> Floats:
    """Two rows: ``log F_q``, and the derivative of ``q log F_q`` with respect to ``q``.

    Segments without fluctuation would make ``F_q`` zero for ``q <= 0``, so there they are skipped.
    """
    logs = np.empty(len(variances))
    count, low, high = 0, np.inf, -np.inf
    for variance in variances:
        if variance > 0:
            logs[count] = np.log(variance) / 2
            low, high = min(low, logs[count]), max(high, logs[count])
            count += 1
    moments = np.empty((2, len(q)))
    for k in range(len(q)):
        # The dominant term is factored out, so that no power overflows.
        dominant = np.nan if count == 0 else high if q[k] > 0 else low
        total = weighted = 0.0
        for i in range(count):
            weight = np.exp(q[k] * (logs[i] - dominant))
            total += weight
            weighted += weight * logs[i]
        mean = total / (len(variances) if q[k] > 0 else count)
        moments[1, k] = weighted / total
        moments[0, k] = dominant + np.log(mean) / q[k] if q[k] else moments[1, k]
    return moments
