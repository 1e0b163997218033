"""Try each estimate on artificial gaps, and weigh them by how they did there."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sklchaos._core.series import Floats
from sklchaos.forecasting._gaps._bridges import Bridges, Gap, Match
from sklchaos.forecasting._local import all_true_ahead
from sklchaos.forecasting._search import (
    LONGEST_SHARE,
    TRIAL_NOISE,
    is_clear_gain,
)
from sklchaos.measures._signal import spread_indices

Estimate = Callable[[Gap], Floats]

N_TRIALS = 32
# Errors are averaged over this many equal parts of a gap, and each part has its own weights.
PARTS = 8
SIDE_WINDOWS = (1, 2, 4, 8, 16, 32, 64, 128, 256)
NOISES = (1e-10, 1e-8, 1e-6, 1e-3, 1e-2, 1e-1)
# An estimate with twice the error of another has 2**-SHARPNESS of its weight.
SHARPNESS = 6
# Forecasts from each side take a second to set up. They are tried on gaps of at least this many
# samples, if the other estimates leave this error in standard deviations.
MIN_FORECAST_GAP, WORTH_FORECASTS = 4, 0.05
# Analogues are tried if this many gaps' lengths of samples are known, and this many samples.
MIN_KNOWN_GAPS, MIN_LOCAL_LENGTH = 4, 48
# A part of a gap is unknown if the error there is this share of the error of the series' mean.
NO_SKILL = 0.9
# Other cycles join if they leave this share of the error at most. They may give few trials.
SEASONAL_GAIN = 0.7
# Fewer gaps that stray from the season may just be unusual cycles.
FEWEST_WITNESSES = 3
# A gap is unlike its trials if its flanks are this many times harder to fill than in nine of ten
# far from it. That takes so many trials, and an error that matters, in standard deviations.
UNUSUAL, FEWEST_TRIALS, LEAST_ERROR = 3.0, 8, 0.1


class Plan(NamedTuple):
    """Estimates, with their weights as ``(estimates, parts)``.

    The first is the linear one. With several channels the second is that from the partners.
    """

    estimates: list[Estimate]
    weights: Floats
    unknown_share: float  # of a gap; NaN if the series had no room for a trial
    is_record: Callable[[Floats], bool] | None = None

    def fill(self, gap: Gap) -> Floats:
        fills = np.array([estimate(gap) for estimate in self.estimates])
        parts = (np.arange(gap.length) + 0.5) * PARTS / gap.length - 0.5
        weights = np.array([np.interp(parts, np.arange(PARTS), row) for row in self.weights])
        weights[np.isnan(fills)] = 0
        if self.is_record and self.is_record(fills[1]):
            weights[2:] = 0  # analogues cannot leave the range, whatever their trials say
        return np.nansum(weights * fills, axis=0) / weights.sum(axis=0).clip(min=1e-300)


def plan_for(bridges: Bridges, gaps: Sequence[Gap]) -> Plan:
    """Plan for gaps of about one length."""
    plan = _plan_by_surroundings(bridges, gaps)
    return _with_season(plan, bridges, gaps, bridges.season.period) if bridges.season else plan


def unusual_gaps(bridges: Bridges, gaps: Sequence[Gap]) -> list[Gap]:
    """Those among gaps of about one length for which trials elsewhere cannot vouch."""
    trials = _trials(bridges, gaps)
    errors = np.array([bridges.error_beside(trial) for trial in trials])
    starts = np.array([trial.place.start for trial in trials])

    def is_unusual(gap: Gap) -> bool:
        far = errors[np.isfinite(errors) & (np.abs(starts - gap.start) > 3 * gap.length)]
        if len(far) < FEWEST_TRIALS:
            return False
        return bool(bridges.error_beside(gap) > max(UNUSUAL * np.quantile(far, 0.9), LEAST_ERROR))

    return list(filter(is_unusual, gaps))


def _plan_by_surroundings(bridges: Bridges, gaps: Sequence[Gap]) -> Plan:
    trials = _trials(bridges, gaps)
    if not trials:
        return Plan([bridges.linear], np.ones((1, PARTS)), np.nan)
    errors_of = partial(_errors, bridges, trials)

    def plan_of(errors: dict[Estimate, Floats]) -> tuple[Plan, Floats]:
        typical = np.array([_mean_by_part(each) for each in errors.values()])
        plan = Plan(list(errors), _weights(typical), np.nan)
        return plan, errors_of(plan.fill)

    errors: dict[Estimate, Floats] = {bridges.linear: errors_of(bridges.linear)}
    if len(bridges.values) > 1:
        errors[bridges.from_partners] = errors_of(bridges.from_partners)
    plan, linear_errors = plan_of(errors)
    left, longest = linear_errors, max(gap.length for gap in gaps)
    if bridges.known[0].sum() >= max(MIN_LOCAL_LENGTH, MIN_KNOWN_GAPS * longest):
        errors |= _best_match(bridges, errors_of)
        local, local_errors = plan_of(errors)
        if longest >= MIN_FORECAST_GAP and local_errors.mean() > WORTH_FORECASTS:
            errors |= {side: errors_of(side) for side in (bridges.forwards, bridges.backwards)}
            local, local_errors = plan_of(errors)
        # Logarithms, or a few hard trials would hide a gain in all the others.
        logs = [np.log(each.mean(axis=1) + 1e-15) for each in (linear_errors, local_errors)]
        if is_clear_gain(logs[0] - logs[1]):
            plan, left = local, local_errors
    if len(bridges.values) > 1:
        plan = plan._replace(is_record=bridges.is_record)
    return plan._replace(unknown_share=_unknown_share(left, errors_of))


def _with_season(plan: Plan, bridges: Bridges, gaps: Sequence[Gap], period: float) -> Plan:
    """Try the plan in the gaps' own season, and add the other cycles if they do far better."""
    known, trials = bridges.known[0], []
    cycles = np.arange(-int(bridges.size / period), bridges.size / period)
    seen = np.append(0, np.cumsum(known))
    copied = spread_indices(len(gaps), N_TRIALS)
    for gap in (gaps[i] for i in copied):
        places = gap.start + np.rint(cycles * period).astype(np.intp)
        places = places[(places >= 0) & (places + gap.length <= bridges.size)]
        places = places[seen[places + gap.length] - seen[places] > gap.length / 2]
        places = places[spread_indices(len(places), max(2, N_TRIALS // len(copied)))]
        trials += [gap._replace(shift=place - gap.start) for place in places.tolist()]
    if not trials:
        return plan
    errors_of = partial(_errors, bridges, trials)
    # A season that was seen only once foretells itself, but no other cycle as well as that.
    least = np.median(np.abs(bridges.without_season[0][known]))
    seasonal = np.maximum(_mean_by_part(errors_of(bridges.from_other_cycles)), least)
    usual = _mean_by_part(errors_of(plan.fill))
    # Trials lie on samples that the models were fitted to, and may flatter them. If the fills of
    # the real gaps keep far from the season, and no other channel tells why, they err by that much.
    alone = [gaps[i] for i in copied if np.isnan(bridges.from_partners(gaps[i])).all()]
    if len(alone) >= FEWEST_WITNESSES:
        apart = [_by_part(np.abs(plan.fill(g) - bridges.from_other_cycles(g))) for g in alone]
        usual = np.fmax(usual, np.median(apart, axis=0) - seasonal)
    if seasonal.mean() > SEASONAL_GAIN * usual.mean():
        return plan
    plan = Plan([plan.fill, bridges.from_other_cycles], _weights(np.array([usual, seasonal])), 0)
    return plan._replace(unknown_share=_unknown_share(errors_of(plan.fill), errors_of))


def _errors(bridges: Bridges, trials: list[Gap], estimate: Estimate) -> Floats:
    """As ``(trials, parts)``. Where the truth is unknown, no estimate errs."""
    x, known = bridges.x, bridges.known[0]
    return np.array([_by_part(np.abs(estimate(t) - x[t.place]) * known[t.place]) for t in trials])


def _weights(errors: Floats) -> Floats:
    return (errors + 1e-15) ** -float(SHARPNESS)


def _unknown_share(errors: Floats, errors_of: Callable[[Estimate], Floats]) -> float:
    of_the_mean = errors_of(lambda gap: np.zeros(gap.length))
    return float(np.mean(errors.mean(axis=0) > NO_SKILL * of_the_mean.mean(axis=0)))


def _trials(bridges: Bridges, gaps: Sequence[Gap]) -> list[Gap]:
    """Copies of the gaps, spread over the places where they and a sample each side are known."""
    room = all_true_ahead(bridges.known[0], max(gap.length for gap in gaps) + 2)
    places = 1 + np.flatnonzero(room)
    places = places[spread_indices(len(places), N_TRIALS)]
    copied = np.resize(spread_indices(len(gaps), N_TRIALS), len(places))
    pairs = zip(copied.tolist(), places.tolist(), strict=True)
    return [gaps[i]._replace(shift=place - gaps[i].start) for i, place in pairs]


def _best_match(
    bridges: Bridges, errors_of: Callable[[Estimate], Floats]
) -> dict[Estimate, Floats]:
    """Choose the window, then the noise, then the window again."""
    errors: dict[Match, Floats] = {}

    def loss(match: Match) -> float:
        if match not in errors:
            errors[match] = errors_of(partial(bridges.from_both_sides, match=match))
        return float(np.log(np.nan_to_num(errors[match], nan=1).mean(axis=1) + 1e-15).mean())

    windows = [window for window in SIDE_WINDOWS if window <= LONGEST_SHARE * bridges.size]
    best = min((Match(window, TRIAL_NOISE) for window in windows), key=loss)
    best = min((best._replace(noise=noise) for noise in (TRIAL_NOISE, *NOISES)), key=loss)
    near = [window for window in windows if best.window / 2 <= window <= 2 * best.window]
    best = min((best._replace(window=window) for window in near), key=loss)
    return {partial(bridges.from_both_sides, match=best): errors[best]}


def _by_part(errors: Floats) -> Floats:
    return np.repeat(errors, PARTS).reshape(PARTS, -1).mean(axis=1)


def _mean_by_part(errors: Floats) -> Floats:
    """The mean over the trials in which the estimate could be made, or a huge error if none."""
    made = errors[~np.isnan(errors).any(axis=1)]
    return made.mean(axis=0) if len(made) else np.full(PARTS, 1e6)
