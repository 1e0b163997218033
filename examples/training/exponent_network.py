"""Fit the networks that weigh the evidence of an exponent. ``exponents.py`` gathers that.

One network judges the series in whose models errors grow, and one those in which they are damped.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from sklearn.model_selection import GroupKFold
from torch.nn.functional import softplus

from sklchaos.measures._lyapunov import _weighing
from sklchaos.measures._lyapunov._automatic import (
    DAMPED_ODDS,
    DAMPED_SCALE,
    MAX_MARGIN,
    NEEDED_ODDS,
)

# Several small networks are averaged, which makes one with all their hidden units.
NETWORKS, UNITS, STEPS = 3, 8, 150
# The penalty on the hidden layer's standardised weights, and on those of each output: the two
# odds, the margin, the bias and the four shares. They did best on families that were left out.
PENALTY, PENALTIES = 9.0, (3.0, 3.0, 30.0, 1500.0, 5.0, 5.0, 5.0, 5.0)
# The degrees of freedom of the misses' t distribution.
FREEDOM = 4
COVERAGE = 0.95


class Rows(NamedTuple):
    """Tensors with a row for each series. Exponents are per step."""

    inputs: Any
    labels: Any  # whether it is chaotic, and whether it is a stable map that shocks drive, or NaN
    estimates: Any
    rates: Any  # along the series
    truth: Any  # or NaN

    @property
    def is_damped(self) -> Any:
        return self.rates < 0

    def take(self, rows: Any) -> "Rows":
        return Rows(*(each[rows] for each in self))


def rows_of(table: pd.DataFrame) -> tuple[list[str], Rows]:
    """The names of the inputs after the constant, and the tensors."""
    terms = pd.DataFrame(map(_weighing.describe, table.growth, table.signs))
    estimates = list(map(_weighing.estimates_of, table.growth, table.signs))
    rates, steps = np.transpose([(growth.along_series, growth.step) for growth in table.growth])
    # A flow's cycle and a rotation are neutral, so their negative exponents are no measurements.
    is_map = (terms.is_flow == 0).to_numpy()
    is_shaken = table.family.str.startswith("shaken") & is_map
    is_stable = is_shaken & (table.exponent < -0.02)
    labels = np.c_[table.is_chaotic, np.where(table.may_be_stable & is_map, np.nan, is_stable)]
    # A negative exponent's interval may hold zero, so it must also reach weakly positive ones.
    is_measured = np.where(rates > 0, table.is_chaotic, is_shaken & (table.exponent < 0.1))
    truth = np.where(is_measured, table.exponent, np.nan)
    columns = np.c_[np.ones(len(terms)), terms], labels, estimates, rates, truth * steps
    tensors = (torch.tensor(np.array(each, dtype=np.float32)) for each in columns)
    return list(terms), Rows(*tensors)


def scores_of(inputs: Any, hidden: Any, output: Any) -> Any:
    return torch.cat([inputs, (inputs @ hidden).tanh()], dim=1) @ output


def misses_of(scores: Any, rows: Rows) -> Any:
    """The errors on the interval's scale: that of ``DAMPED_SCALE``, or logarithmic."""
    shares = scores[:, 4:].masked_fill(rows.estimates.isnan(), -np.inf).softmax(dim=1)
    found = rows.rates * ((shares * rows.estimates.nan_to_num()).sum(dim=1) + scores[:, 3]).exp()
    damped = (rows.truth / DAMPED_SCALE).asinh() - (found / DAMPED_SCALE).asinh()
    return torch.where(found < 0, damped, (rows.truth / found).clamp(min=1e-3).log())


def fit_network(rows: Rows, seed: int) -> tuple[Any, Any]:
    """The two layers for standardised inputs, by the likelihood of labels and misses."""
    count, known, labelled = rows.inputs.shape[1], ~rows.truth.isnan(), ~rows.labels.isnan()
    hidden = torch.randn((count, UNITS), generator=torch.Generator().manual_seed(seed)) / count**0.5
    # In these units all weights have the same penalty, so that the optimiser settles sooner.
    output, scale = torch.zeros((count + UNITS, len(PENALTIES))), torch.tensor(PENALTIES) ** -0.5
    weights, measured = [hidden.requires_grad_(), output.requires_grad_()], rows.take(known)
    optimizer = torch.optim.LBFGS(weights, 1, STEPS, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Any:
        optimizer.zero_grad()
        scores = scores_of(rows.inputs, hidden, output * scale)
        miss, size = misses_of(scores[known], measured), scores[known, 2]
        value = (size + (FREEDOM + 1) / 2 * ((miss / size.exp()) ** 2 / FREEDOM).log1p()).sum()
        value = value + softplus((1 - 2 * rows.labels[labelled]) * scores[:, :2][labelled]).sum()
        (value := value + PENALTY * (hidden**2).sum() + (output[1:] ** 2).sum()).backward()
        return value

    optimizer.step(loss)
    return hidden.detach(), output.detach() * scale


def fit_layers(rows: Rows) -> tuple[Any, Any]:
    """The layers of the networks' mean, for the inputs as they are."""
    mean, spread = rows.inputs.mean(dim=0), rows.inputs.std(dim=0) + 0.1
    scaling = torch.diag(1 / spread)
    scaling[0] = -mean / spread
    scaling[0, 0] = 1
    scaled = rows._replace(inputs=rows.inputs @ scaling)
    hidden, outputs = zip(*(fit_network(scaled, seed) for seed in range(NETWORKS)), strict=True)
    direct = scaling @ sum(each[:-UNITS] for each in outputs)
    output = torch.cat([direct, *(each[-UNITS:] for each in outputs)]) / NETWORKS
    return scaling @ torch.cat(hidden, dim=1), output


def fit_side(table: pd.DataFrame, rows: Rows) -> tuple[Any, Any, pd.DataFrame]:
    """The layers for one sign of growth, and the answers of fits that left each family out."""
    scores = torch.empty((len(table), len(PENALTIES)))
    for seen, unseen in GroupKFold(4).split(table, groups=table.family):
        scores[unseen] = scores_of(rows.inputs[unseen], *fit_layers(rows.take(seen)))
    odds = torch.where(rows.is_damped, scores[:, 1], scores[:, 0]).numpy()
    needed = DAMPED_ODDS if rows.is_damped[0] else NEEDED_ODDS
    size, miss = scores[:, 2].exp().numpy(), misses_of(scores, rows).abs().numpy()
    # The likelihood gives the scale of the misses. Those of unseen families make it an interval.
    factor = np.nanquantile((miss / size)[odds > needed], COVERAGE)
    hidden, output = (each.numpy() for each in fit_layers(rows))
    output[0, 2] += np.log(factor)
    answers = {"odds": odds, "margin": factor * size, "miss": miss}
    answers["is_given"] = (odds > needed) & (rows.is_damped.numpy() | (factor * size < MAX_MARGIN))
    return hidden, output, table.assign(is_damped=rows.is_damped.numpy(), **answers)


def train(table: pd.DataFrame) -> pd.DataFrame:
    """Save the weights, and print and return the answers on the families that were left out."""
    names, rows = rows_of(table)
    sides = (
        fit_side(table[side.numpy()], rows.take(side)) for side in (~rows.is_damped, rows.is_damped)
    )
    hidden, output, answers = zip(*sides, strict=True)
    np.savez(_weighing.PATH, names=names, hidden=hidden, output=output)

    unseen = pd.concat(answers)
    print(unseen.groupby(["is_chaotic", "is_damped"]).is_given.agg(["mean", "size"]))
    given = unseen[unseen.is_given & ~unseen.is_damped].dropna(subset="miss")
    print(f"Median log error: {given.miss.median():.3f}")
    print(f"Off by a factor of two: {np.mean(given.miss > np.log(2)):.1%}")
    print(f"Coverage: {np.mean(given.miss < given.margin):.1%}")
    return unseen
