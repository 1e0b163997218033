"""Whether the end of a channel has broken with what came before.

A model that is fitted to the whole series absorbs a part of a late turn, and vouches for the
rest. So it is fitted again without the end, which must then be no surprise to it.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import stats

from sklchaos._core.series import Floats
from sklchaos.forecasting._blend import Blend
from sklchaos.forecasting._linear import MIN_LENGTH, NOISE_FLOOR
from sklchaos.forecasting._members import Member, fit_member
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._terms import Warp

# The ends that are tried, in samples. At least so many times as many must come before.
SPANS, BEFORE = (6, 9, 13, 20, 30, 45, 70), 3
# Earlier samples than these say little about the end, and would take long.
LATEST = 2_000
# Gaussian shocks pass for a break this often in each test.
FALSE_BREAKS = 2e-5
# Real shocks come in bursts, so the end must also outdo every earlier stretch by this factor.
RECORD = 1.5


class Break(NamedTuple):
    """The last ``span`` samples were ``loudness`` times as noisy, or left their course."""

    evidence: float  # over what Gaussian shocks give by chance
    span: int
    loudness: float
    member: Member  # fitted without them

    def courses(self, past: Runs, inputs: Floats, horizon: int) -> Floats:
        """What follows ``past`` if it goes on leaving the former forecast: less and more so."""
        member, start, leads = self.member, past.length - self.span, self.span + horizon
        drive = member.drive(past.until(start), inputs[:, : start + leads])
        former = member.recipe.warp.undo(member.run(past, np.array([start]), drive, leads)[0])
        misses = past.values[0, start:] - former[: self.span]
        seen, coming = np.split(np.arange(leads) - (self.span - 1) / 2, [self.span])
        slope = seen @ misses / (seen @ seen)
        doubt = np.std(misses - slope * seen, ddof=2) / np.linalg.norm(seen)
        return (
            former[self.span :] + misses.mean() + np.outer([slope - doubt, slope + doubt], coming)
        )


def latest_break(blend: Blend, past: Runs) -> Break | None:
    """The plainest break at the end of one channel, if it has any."""
    past, breaks, leader = past.latest(LATEST), [], blend.members[0]
    recipes = [leader.recipe]
    if not leader.recipe.period:
        # A trend that has turned looks like a slow random motion, or like growth that ends.
        straight = leader.recipe._replace(trend=True, differenced=None)
        recipes += [straight, straight._replace(warp=Warp())]
    for span in SPANS:
        before = past.until(past.length - span)
        if before.known.sum() < max(BEFORE * span, 2 * MIN_LENGTH, 2 * leader.window):
            break
        lines, window = leader.clock.lines, leader.window
        members = [fit_member(r, lines, before, window) for r in dict.fromkeys(recipes)]
        breaks.append(_judged(min(members, key=partial(_raw_error, before)), before, past))
    return max(filter(None, breaks), key=lambda each: each.evidence, default=None)


def _raw_error(runs: Runs, member: Member) -> float:
    """The size of its shocks, comparable between warps."""
    return float(member.model.spread(1)[0] / member.recipe.warp.slope(runs.values[0]))


def _judged(member: Member, before: Runs, past: Runs) -> Break | None:
    """Whether the mean or the size of the shocks after ``before`` is past its limits."""
    shocks, span = member.shocks_of(past, before), past.length - before.length
    is_known = np.isfinite(shocks)
    old, new = (part[np.isfinite(part)] for part in np.split(shocks, [before.length]))
    if len(new) < span / 2 or len(old) < BEFORE * span:
        return None
    # The fit has made the old shocks too small, and leaves doubt about the clock.
    terms = member.clock.terms(0, past.length, before.length) * is_known
    seen, total = terms[:, : before.length], terms[:, before.length :].sum(axis=1)
    doubt = total @ np.linalg.pinv(seen @ seen.T, 1e-10) @ total
    spent = len(terms) + np.count_nonzero(member.model.polynomial)
    freedom = max(1, len(old) - spent)
    spread = np.sqrt(old @ old / freedom * (1 + spent / len(old))) + NOISE_FLOOR
    sums, squares = (np.convolve(values, np.ones(len(new)), "valid") for values in (old, old**2))
    shift = abs(new.sum()) / stats.t.isf(FALSE_BREAKS, freedom) / np.sqrt(len(new) + doubt)
    swell = new.std() / np.sqrt(stats.f.isf(FALSE_BREAKS, len(new), freedom))
    shift *= abs(new.sum()) > RECORD * np.abs(sums).max()
    swell *= new.var() > RECORD**2 * squares.max() / len(new)
    if max(shift, swell) <= spread:
        return None
    loudness = new.std() / np.sqrt(np.nanmean(shocks**2)) if swell > spread else 1.0
    return Break(max(shift, swell) / spread, span, max(1.0, loudness), member)
