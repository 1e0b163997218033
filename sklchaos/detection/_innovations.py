"""Whether a stretch that is like no other still follows from the samples before it.

A ring-down has two ends, and chaos has rare orbits. These have no close match, and yet they do not
break the series' rule of motion. So that rule is learnt from the series. If it leaves only white
noise, in the stretch as elsewhere, nothing has happened.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sklchaos._core.parallel import slices
from sklchaos._core.series import Floats, Indices
from sklchaos.detection._nearest import References
from sklchaos.detection._views import ROUNDING, running_sums
from sklchaos.measures._signal import spread_indices
from sklchaos.measures._state_space import GlobalModel, choose_basis, fit_global_model

Mask = NDArray[np.bool_]

# A sample is forecast from this many before it, by a model with at most this many centres.
PAST, CENTRES, ROWS_A_CENTRE = 16, 64, 8
# Its nonlinear terms see one of these numbers of samples.
NONLINEAR_PASTS = (4, PAST)
# The model learns from at least and at most so many samples. Its form is chosen on fewer.
MIN_ROWS, MAX_ROWS, SAMPLED_ROWS = 128, 8192, 2048
# A slow cycle shows only in means of many samples. Each look takes this many times more.
COARSER = 8
# A nonlinear model counts if a linear one errs this many times more. That of an ECG seldom does,
# and would learn an ectopic beat. Noise that we add ourselves hides most of the gain.
NONLINEAR_GAIN, BLURRED_GAIN = 1.5, 1.1
# Rare orbits fill less than this share of a series.
MAX_RARE = 0.05
# Chaos amplifies noise, most where orbits part, which is where the rare ones begin.
AMPLIFIED = 2.0
# In standard errors. A rule counts if less than this share of the rest of the series is as far off.
SURPRISE, MAX_SURPRISED = 5.0, 0.05
# A series is exact if its orbits miss each other by this many mean errors, which so many windows
# show. It gets at most this much noise, and this share of it may still be surprising.
EXACT, PILOT, MAX_BLUR, MAX_SURPRISED_EXACT = 1.5, 128, 0.03, 0.33
# The edges of a span are this rough, and those of a fault are what no rule foretells.
MARGIN = 32
# The spans of chaos are judged at most this many times.
MAX_FAULTS = 4
# Samples at the start or after a gap have no forecast. This share of a span must have one.
LEAST_JUDGED = 0.75


class Form(NamedTuple):
    """How a sample is forecast. With one centre the model is all but linear."""

    n_centres: int
    past: int  # the samples that its nonlinear terms see

    def fit(self, windows: Floats) -> GlobalModel:
        pasts, is_seen = windows[:, :-1], np.arange(PAST) >= PAST - self.past
        basis = choose_basis(pasts, self.n_centres, is_seen.astype(np.float64))
        return fit_global_model(basis, basis(pasts), windows[:, -1:])


LINEAR = Form(1, PAST)


def follows_the_rule(z: Floats, n_normal: int, spans: list[tuple[int, int]]) -> Mask:
    """For each span of a standardised channel, whose first ``n_normal`` samples are normal."""
    follows, z, left = np.zeros(len(spans), bool), z.copy(), list(range(len(spans)))
    for _ in range(min(len(spans), MAX_FAULTS)):
        excess, has_learnt = _excess(z, n_normal, [spans[number] for number in left])
        follows[left] = excess < 1
        if follows[left].all() or not has_learnt:
            break
        # A fault spoils the model that learns it, so the others are judged again without it.
        start, stop = spans[left.pop(excess.argmax())]
        z[max(n_normal, start - MARGIN) : stop + MARGIN] = np.nan
    return follows


def _excess(z: Floats, n_normal: int, spans: list[tuple[int, int]]) -> tuple[Floats, bool]:
    """Each span's surprise over what is allowed, and whether a model has learnt from the spans."""
    widened = [(max(n_normal, start - MARGIN), stop + MARGIN) for start, stop in spans]
    is_rest = np.arange(len(z)) < (n_normal or len(z))
    for start, stop in widened:
        is_rest[start:stop] = False
    are_rare = np.diff(spans).sum() < MAX_RARE * (len(z) - n_normal)
    excess, scale, is_chaos = np.zeros(len(spans)), 1, False
    while excess.min() < 1 and (rows := Rows.of(z, is_rest, scale)):
        rows, form, is_exact = rows_and_form(rows)
        # A model that sees the spans may learn a fault in them. Chaos alone needs it to, since a
        # rare orbit lies where a nonlinear model has no other data.
        sees_spans = bool(are_rare and form != LINEAR)
        is_chaos |= sees_spans and scale == 1
        surprises, usual = _surprises(rows, form, sees_spans)
        own = [surprises[a // scale : b // scale + PAST].max(initial=0) for a, b in widened]
        allowed = max(SURPRISE, usual.max()) * (AMPLIFIED if is_chaos else 1)
        excess = np.maximum(excess, np.divide(own, allowed))
        if scale == 1:
            is_white = np.mean(usual > SURPRISE) < (
                MAX_SURPRISED_EXACT if is_exact else MAX_SURPRISED
            )
            judged = np.array([np.mean(surprises[a:b] > 0) for a, b in spans])
            excess += (judged < LEAST_JUDGED) | (not is_white)
        scale *= COARSER
    return excess + (scale == 1), is_chaos


class Rows(NamedTuple):
    """Means of some samples, each as the last value of a window that holds its past."""

    z: Floats  # after PAST + 1 gaps
    known: Indices  # the windows without a gap
    rest: Indices  # those of them that touch no span

    @classmethod
    def of(cls, z: Floats, is_rest: Mask, scale: int) -> Self | None:
        """None if the rest is too short to learn from."""
        if (count := len(z) // scale) < PAST + MIN_ROWS:
            return None
        z = np.r_[np.full(PAST + 1, np.nan), z[: count * scale].reshape(count, scale).mean(axis=1)]
        in_rest = np.pad(is_rest[: count * scale].reshape(count, scale).all(axis=1), (PAST, 0))
        known = np.flatnonzero(sliding_window_view(np.isfinite(z[1:]), PAST + 1).all(axis=1))
        rest = known[np.convolve(in_rest, np.ones(PAST + 1), "valid")[known] > PAST]
        return cls(z, known, rest) if len(rest) >= MIN_ROWS else None

    def windows(self) -> Floats:
        return sliding_window_view(self.z[1:], PAST + 1)

    def sample(self) -> Floats:
        return self.windows()[self.rest[spread_indices(len(self.rest), SAMPLED_ROWS)]]


def rows_and_form(rows: Rows) -> tuple[Rows, Form, bool]:
    """The rows, with noise if they are exact chaos; their form; and whether they are.

    Without noise, the errors are the model's own. They are not white, and are largest on rare
    orbits. So chaos is judged no more exactly than its orbits return.
    """
    form, error = _best_form(rows.sample(), NONLINEAR_GAIN)
    places = rows.rest[spread_indices(len(rows.rest), MAX_ROWS)]
    states, some = rows.windows()[places, 1:].astype(np.float32), spread_indices(len(places), PILOT)
    distances = References(states, places, 0 * places).distances(states[some], places[some], PAST)
    if (blur := min(MAX_BLUR, np.median(distances) / np.sqrt(PAST))) > EXACT * error:
        noisy = rows._replace(z=rows.z + np.random.default_rng(0).normal(0, blur, len(rows.z)))
        for nonlinear in _best_form(noisy.sample(), BLURRED_GAIN)[0], form:
            if nonlinear != LINEAR:
                return noisy, nonlinear, True
    return rows, form, False


def _surprises(rows: Rows, form: Form, sees_spans: bool) -> tuple[Floats, Floats]:
    """How far the errors about each window are from white noise.

    That is 0 where there is no forecast. The second result is the same for the rest alone.
    """
    errors = usual = forecast_errors(rows.windows(), rows.rest, form)
    if sees_spans:  # A fault would spoil this model elsewhere too, so it does not set the scale.
        errors = forecast_errors(rows.windows(), rows.known, form)
    size, surprises = usual[rows.rest].std() + ROUNDING, np.zeros(len(errors))
    surprises[rows.known] = _scan(errors[rows.known] / size)
    return surprises, _scan(usual[rows.rest] / size)


def forecast_errors(windows: Floats, learnt: Indices, form: Form) -> Floats:
    """Of forecasting the last value of each window, by a model of some of them."""
    basis, weights, _ = form.fit(windows[learnt[spread_indices(len(learnt), MAX_ROWS)]])
    parts = (windows[part] for part in slices(len(windows), MAX_ROWS))
    return np.hstack([part[:, -1] - basis(part[:, :-1]) @ weights[:, 0] for part in parts])


def _best_form(windows: Floats, gain: float) -> tuple[Form, float]:
    """With its error. A map forgets within a few samples, and more of them only hide its rule."""
    most = min(CENTRES, len(windows) // ROWS_A_CENTRE)
    errors = {(form := Form(most, past)): form.fit(windows).error for past in NONLINEAR_PASTS}
    best, linear = min(errors, key=errors.__getitem__), LINEAR.fit(windows).error
    return (best, errors[best]) if linear > gain * errors[best] else (LINEAR, linear)


def _scan(errors: Floats) -> Floats:
    """The largest normal deviate of the mean, size or correlation of the errors about each."""
    sums = running_sums(np.array([errors, errors * np.roll(errors, 1), errors**2]))
    worst, window = np.abs(errors), 4
    while window <= len(errors) // 4:
        mean, product, square = (sums[:, window:] - sums[:, :-window]) / window
        size = (np.cbrt(square) - 1 + 2 / (9 * window)) * np.sqrt(4.5)  # Wilson and Hilferty
        deviates = np.sqrt(window) * np.abs([mean, product / np.maximum(square, 1), size]).max(
            axis=0
        )
        middle = worst[window // 2 :][: len(deviates)]
        np.maximum(middle, deviates, out=middle)
        window *= 2
    return worst
