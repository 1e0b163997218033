"""Whether the end of a channel has broken with what came before.

A model that is fitted to the whole series absorbs a part of a late turn, and vouches for the
rest. So it is fitted again without the end, which must then be no surprise to it.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import stats

from sklchaos.forecasting._blend import Blend
from sklchaos.forecasting._linear import MIN_LENGTH, NOISE_FLOOR
from sklchaos.forecasting._members import Member, fit_member
from sklchaos.forecasting._recent._sequels import Break, explain_break
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._terms import warps_of

# The ends that are tried, in samples. At least so many times as many must come before.
SPANS, BEFORE = (6, 9, 13, 20, 30, 45, 65, 100), 2
# Earlier samples than these say little about the end, and would take long.
LATEST = 2_000
# Gaussian shocks pass for a break this often in each test.
FALSE_BREAKS = 2e-5
# Real shocks come in bursts, so the end must also outdo every earlier stretch by this factor.
RECORD = 1.5


class Surprise(NamedTuple):
    """How a ``member`` that was fitted before ``start`` fares from there on."""

    evidence: float  # over what Gaussian shocks give by chance
    start: int
    member: Member
    spread: float  # of its shocks before


def latest_break(blend: Blend, past: Runs, height: float) -> Break | None:
    """The plainest break at the end of one channel, if it has any."""
    past, surprises, leader = past.latest(LATEST), [], blend.members[0]
    recipes = [leader.recipe._replace(warp=warp) for warp in warps_of(past.values[0], height)]
    if not leader.recipe.period:
        # A trend that has turned looks like a slow random motion, or like growth that ends.
        recipes += [recipe._replace(trend=True, differenced=None) for recipe in recipes]
    for span in SPANS:
        before = past.until(max(0, past.length - span))
        if before.known.sum() < max(BEFORE * span, 2 * MIN_LENGTH, 2 * leader.window):
            break
        lines, window = leader.clock.lines, leader.window
        members = [fit_member(r, lines, before, window) for r in dict.fromkeys(recipes)]
        surprises.append(_judged(min(members, key=partial(_raw_error, before)), before, past))
    if not any(surprises):
        return None
    _, start, member, spread = max(filter(None, surprises), key=lambda each: each.evidence)
    # A stretch of a random walk can pass for a trend, which the rest then seems to break.
    slopes = [each.recipe.warp.slope(past.values[0]) for each in (member, leader)]
    rival = np.sqrt(np.nanmean(leader.shocks_of(past) ** 2)) * slopes[0] / slopes[1]
    return explain_break(member, past, start, spread, rival)


def _raw_error(runs: Runs, member: Member) -> float:
    """The size of its shocks, comparable between warps."""
    return float(member.model.spread(1)[0] / member.recipe.warp.slope(runs.values[0]))


def _judged(member: Member, before: Runs, past: Runs) -> Surprise | None:
    """Whether the mean, the size or the last of the shocks after ``before`` is past its limit."""
    shocks, span = member.shocks_of(past, before), past.length - before.length
    is_known = np.isfinite(shocks)
    old, new = (part[np.isfinite(part)] for part in np.split(shocks, [before.length]))
    if not len(new) or len(old) < BEFORE * span:
        return None
    # The fit has made the old shocks too small, and leaves doubt about the clock.
    terms = member.clock.terms(0, past.length, before.length) * is_known
    seen, total = terms[:, : before.length], terms[:, before.length :].sum(axis=1)
    doubt = total @ np.linalg.pinv(seen @ seen.T, 1e-10) @ total
    spent = len(terms) + int(np.count_nonzero(member.model.polynomial))
    freedom = max(1, len(old) - spent)
    spread = float(np.sqrt(old @ old / freedom * (1 + spent / len(old)))) + NOISE_FLOOR
    sums, squares = (np.convolve(values, np.ones(len(new)), "valid") for values in (old, old**2))
    shift = abs(new.sum()) / stats.t.isf(FALSE_BREAKS, freedom) / np.sqrt(len(new) + doubt)
    swell = new.std() / np.sqrt(stats.f.isf(FALSE_BREAKS, len(new), freedom))
    shift *= abs(new.sum()) > RECORD * np.abs(sums).max()
    swell *= new.var() > RECORD**2 * squares.max() / len(new)
    # A jump in the last sample has had no time to add up.
    jump = abs(new[-1]) / stats.t.isf(FALSE_BREAKS, freedom)
    jump *= abs(new[-1]) > RECORD * np.abs(old).max()
    evidence = float(np.max([shift, swell, jump]) / spread)
    return Surprise(evidence, before.length, member, spread) if evidence > 1 else None
