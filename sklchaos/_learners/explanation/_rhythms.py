"""Telling the rhythm that differs from the bands that only make room for it.

The bank has each band's share of the power. Shares add up to 1, so a rhythm that grows lowers the
share of every other band, and the test is often strongest in a quiet one.
"""

import numpy as np

from sklchaos._core.series import Floats, Indices
from sklchaos._inference import Contrast, estimate
from sklchaos._learners.explanation._vocabulary import PLAIN, RHYTHM, Property

# Column names round the edges of their bands, by up to this share.
ROUNDING = 0.03


def joined_bands(described: list[Property], channels: Indices) -> tuple[Indices, list[Property]]:
    """The columns whose band adjoins that of the next, and the two as one band.

    A rhythm's frequency differs between people, so no single band may hold it for all of them.
    A wide band also shows a mere tilt of the spectrum, so it is not preferred as a narrow one is.
    """
    firsts, joined = [], []
    for column in np.flatnonzero(channels[:-1] == channels[1:]).tolist():
        first, second = described[column : column + 2]
        if first.phrase == second.phrase == RHYTHM and first.periods and second.periods:
            is_longer = second.periods[0] > first.periods[0]
            if is_longer and abs(second.periods[0] / first.periods[1] - 1) < ROUNDING:
                firsts.append(column)
                periods = first.periods[0], second.periods[1]
                joined.append(first._replace(periods=periods, plainness=PLAIN))
    return np.array(firsts, np.intp), joined


def rank_bands(contrast: Contrast, log_shares: Floats, merit: Floats) -> Floats:
    """Deal out the merits of one channel's bands again, by the power that each gained or lost.

    The typical band is taken as unchanged. One that changed much as it did gets no merit.
    """
    step = 2 * contrast.x.std() if contrast.effect_name == "r" else 1
    ratio = np.nan_to_num(estimate(contrast, log_shares).coefficient) * step
    own = ratio - np.median(ratio)
    # This is the band's part in the divergence between the spectra: its change times its log ratio.
    moved = np.exp(log_shares.mean(axis=0)) * own * np.sinh(np.clip(own / 2, -20, 20))
    ranked = np.argsort(moved)
    ranked = ranked[((merit > 0) & (own * ratio > ratio**2 / 2))[ranked]]
    dealt = np.zeros(len(merit))
    dealt[ranked] = np.sort(merit[ranked]) + 1e-9 * np.arange(len(ranked))
    return dealt
