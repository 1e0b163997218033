"""Fit the weights of the exponent's evidence: ``python -m examples.training.exponents``.

Each series gives its evidence once. The fits on that table take seconds, and the validation
figures come from fits that left the series' family out.
"""

import argparse
import json
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from joblib import Memory
from numpy.random import Generator
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits
from torch.nn.functional import softplus
from tqdm.auto import tqdm

from examples.training.corpus.dynamics import LATENT
from examples.training.corpus.families import EQUATIONS, RANDOM_EQUATIONS, TRAINING
from examples.training.corpus.instrument import record
from examples.training.corpus.lookalikes import FORCED
from examples.training.corpus.observation import clean_series, training_series
from examples.training.corpus.pulse_trains import chaotically_timed
from examples.training.corpus.shaken import HELD_OUT_SHAKEN, SHAKEN
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats, standardize
from sklchaos.datasets import add_noise, catalogue, simulate
from sklchaos.datasets._simulation import log_uniform
from sklchaos.measures._lyapunov import _weighing, find_train, make_plan, prepare_series
from sklchaos.measures._lyapunov._automatic import MAX_MARGIN, NEEDED_ODDS, SETTLED
from sklchaos.measures._lyapunov._fit import fit_divergence
from sklchaos.measures._lyapunov._model import model_growth
from sklchaos.measures._lyapunov._signs import find_signs

SEED = 0
# None of these is held out in a benchmark.
# fmt: off
CATALOGUED = (
    "act", "burke_shaw", "chua", "cusp", "delayed_logistic", "double_scroll", "forced_brusselator",
    "halvorsen", "holmes_cubic", "kaplan_yorke", "mackey_glass", "pinchers", "rabinovich_fabrikant",
    "ricker", "rossler", "simplest_piecewise", "sinai", "sine_circle", "sprott_c", "sprott_e",
    "sprott_i", "sprott_m", "sprott_o", "sprott_s", "ueda", "folded_towel", "hyperjerk",
    "mackey_glass_30", "dissipative_standard", "nose_hoover",
)
DRAWN = (
    "quadratic_map+2", "quadratic_map+3", "cubic_map", "quintic_map", "tanh_network_map",
    "convection", "jerk", "forced_oscillator", "sine_network_flow", "forced_cubic",
    "forced_plane_map", "blowflies", "lorenz96+5", "food_chain", "rikitake", "torus_breakdown",
    "circle_map", "intermittent_map", "chialvo_map", "coupled_logistic+2", "logistic_cascade",
    "rossler_cascade", "chirikov", "hindmarsh_rose",
)
LOOKALIKES = (
    "late_pulses", "knocks", "wandering_chord", "morris_lecar", "forced_ricker", "forced_henon",
)
# fmt: on
OTHERS = [
    name
    for name in TRAINING
    if name in FORCED or (name not in EQUATIONS and name not in RANDOM_EQUATIONS)
]
SOURCES = [
    *(("catalogued", name) for name in CATALOGUED),
    *(("drawn", name) for name in DRAWN),
    *(("shaken", name) for name in SHAKEN if name not in HELD_OUT_SHAKEN),
    *(("timed", name) for name in ("henon", "logistic", "cusp", "holmes_cubic")),
    *(("other", name) for name in (*OTHERS, *LOOKALIKES)),
]
# The share of the series of which a short, noisy part is measured too.
WORN_SHARE = 0.6
# The penalties on standardised weights: of the odds, the margin and the four shares.
PENALTIES = (1.5, 30.0, 3.0, 3.0, 3.0, 3.0)
# The degrees of freedom of the misses' t distribution.
FREEDOM = 4
COVERAGE = 0.95


def draw(kind: str, name: str, rng: Generator) -> Iterator[tuple[Floats, bool, float]]:
    """Yield series, whether each is chaotic, and its exponent per sample if that is known."""
    if kind == "other":
        drawn = [each[:2] for each in training_series(name, 7, rng)]
        if name in LOOKALIKES or name.startswith(("wandering", "irregular")):
            # These fool an estimate most when they are long and nearly clean.
            clean = clean_series(name, rng, np.full(16, 4000), log_uniform(rng, 8, 60, 16))
            levels = rng.choice([0, 0.01, 0.04], len(clean))
            for (x, label), level in zip(clean, levels, strict=True):
                drawn.append((add_noise(x, level, random_state=rng), label))
        for x, label in drawn:
            if label not in ("changing", "brief", LATENT):
                yield x, label == "chaotic", np.nan
        return
    for x, label, exponent in _with_exponents(kind, name, rng):
        if x.ndim == 1 and rng.random() < 0.12:
            x = record(rng, standardize(x), label)[0]
        else:
            level = rng.choice([0, log_uniform(rng, 0.01, 0.2)], p=[0.4, 0.6])
            x = add_noise(x, level, random_state=rng)
        yield x, label == "chaotic", exponent
        if kind == "shaken" and rng.random() < 0.15:  # Several channels get no fit through noise.
            yield np.array([x[1:], x[:-1]]), label == "chaotic", exponent


def _with_exponents(kind: str, name: str, rng: Generator) -> Iterator[tuple[Floats, str, float]]:
    def lengths(count: int, is_flow: bool, longest: int = 12_000) -> Any:
        return log_uniform(rng, 600 if is_flow else 60, longest, count).clip(max=4000).astype(int)

    if kind == "timed":
        yield from ((x[:9000], "chaotic", rate) for x, rate in chaotically_timed(name, rng))
    elif kind == "shaken":
        is_flow = bool(SHAKEN[name].cycle)
        yield from SHAKEN[name](rng, lengths(30, True) if is_flow else lengths(70, False, 2500))
    elif kind == "drawn":
        shares = {"chaotic": 0.8, "periodic": 0.1, "quasiperiodic": 0.1}
        family = replace((EQUATIONS | RANDOM_EQUATIONS)[name], shares=shares)
        wanted = lengths(20, family.system.kind == "flow"), log_uniform(rng, 8, 50, 20)
        yield from family.with_exponents(rng, *wanted, 16_000)
    else:
        system = catalogue()[name]
        for run, length in enumerate(lengths(10, system.kind == "flow")):
            dt = system.dt * (log_uniform(rng, 0.6, 3) if system.kind == "flow" else 1)
            state = simulate(name, length, dt=dt, random_state=rng)
            x = state if run == 0 else state[rng.integers(len(state))]
            yield x, "chaotic", (system.exponent or 0) * dt


def gather(source: tuple[str, str]) -> list[dict[str, Any]]:
    """A row of evidence for each series of a family, and for short, noisy parts of some."""
    rng, rows = np.random.default_rng([SEED, zlib.crc32(" ".join(source).encode())]), []
    with np.errstate(all="ignore"), threadpool_limits(1):
        for x, is_chaotic, exponent in list(draw(*source, rng)):
            row = {"family": " ".join(source), "is_chaotic": is_chaotic, "exponent": exponent}
            rows.append(row | evidence_of(x))
            length = int(log_uniform(rng, 200, 2000))
            if source[0] != "shaken" and x.shape[-1] > length and rng.random() < WORN_SHARE:
                worn = add_noise(x[..., :length], rng.uniform(0, 0.35), random_state=rng)
                rows.append(row | evidence_of(worn))
    return rows


def evidence_of(x: Floats) -> dict[str, Any]:
    z = prepare_series(x, None, None)
    curve = fit_divergence(make_plan(z, None, None, transverse=True))
    growth = None if curve.fit.reason in SETTLED else model_growth(z, curve.plan)
    return {
        "length": z.shape[1],
        "growth": growth,
        "signs": find_signs(z, curve, find_train(z[0])) if growth else None,
    }


def misses_of(scores: Any, estimates: Any, truth: Any) -> Any:
    """The errors on the scale of the interval. ``truth`` is a multiple of ``along_series``."""
    shares = scores[:, 2:].masked_fill(estimates.isnan(), -np.inf).softmax(dim=1)
    factor = (shares * estimates.nan_to_num()).sum(dim=1)
    ratio, is_damped = truth[:, 0] / factor.exp(), truth[:, 1] > 0
    return torch.where(is_damped, ratio - 1, ratio.clamp(min=1e-3).log())


def fit_weights(terms: Any, is_chaotic: Any, estimates: Any, truth: Any) -> Any:
    """The ``(terms, 6)`` weights, by the likelihood of labels and misses. Term 0 is constant."""
    mean, spread = terms.mean(dim=0), terms.std(dim=0) + 0.1
    mean[0], spread[0] = 0, 1
    scaled, known = (terms - mean) / spread, ~truth[:, 0].isnan()
    weights = torch.zeros((len(mean), len(PENALTIES)), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], 1, 200, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Any:
        optimizer.zero_grad()
        scores = scaled @ weights
        miss, size = misses_of(scores[known], estimates[known], truth[known]), scores[known, 1]
        value = (size + (FREEDOM + 1) / 2 * ((miss / size.exp()) ** 2 / FREEDOM).log1p()).sum()
        value = value + softplus((1 - 2 * is_chaotic) * scores[:, 0]).sum()
        (value := value + (weights[1:] ** 2 @ torch.tensor(PENALTIES)).sum()).backward()
        return value

    optimizer.step(loss)
    fitted = weights.detach() / spread[:, None]
    fitted[0] -= mean @ fitted
    return fitted


def fit(table: pd.DataFrame) -> tuple[dict[str, list[float]], pd.DataFrame]:
    """The weights by name, and the answers of fits that left each family out."""
    pairs = list(zip(table.growth, table.signs, strict=True))
    terms = pd.DataFrame([_weighing.describe(*pair) for pair in pairs]).drop(columns="is_bound")
    rates = np.array([growth.along_series / growth.step for growth in table.growth])
    is_known = np.where(rates > 0, table.is_chaotic, table.family.str.startswith("shaken"))
    truth = np.c_[np.where(is_known, table.exponent / rates, np.nan), rates < 0]
    columns = terms, table.is_chaotic, [_weighing.estimates_of(*pair) for pair in pairs], truth
    data = [torch.tensor(np.array(each, dtype=np.float32)) for each in columns]
    scores = torch.empty((len(table), len(PENALTIES)))
    for train, test in GroupKFold(5).split(table, groups=table.family):
        scores[test] = data[0][test] @ fit_weights(*(each[train] for each in data))
    odds, sizes = scores[:, 0].numpy(), scores[:, 1].exp().numpy()
    miss = misses_of(scores, *data[2:]).numpy()
    # The likelihood gives the scale of the misses. Those of unseen families make it an interval.
    is_given = np.where(rates > 0, odds > NEEDED_ODDS, odds < 0)
    factor = np.nanquantile((np.abs(miss) / sizes)[is_given], COVERAGE)
    weights = fit_weights(*data).double().numpy()
    weights[0, 1] += np.log(factor)
    unseen = table.assign(rate=rates, odds=odds, miss=miss, margin=factor * sizes)
    return dict(zip(terms, weights.round(4).tolist(), strict=True)), unseen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n-jobs", type=int, default=2)
    parser.add_argument("--cache", type=Path, help="keep the evidence here; delete it on a change")
    options = parser.parse_args()
    cached = Memory(options.cache, verbose=0).cache(gather)
    done = parallel_map(cached, SOURCES, options.n_jobs, prefer="processes")
    train(pd.DataFrame([row for rows in tqdm(done, total=len(SOURCES)) for row in rows]))


def train(table: pd.DataFrame) -> pd.DataFrame:
    """Save the weights, and print and return the answers on the families that were left out."""
    rates = table.growth.map(lambda growth: growth.along_series if growth else np.nan)
    weights, parts = zip(fit(table[rates >= 0]), fit(table[rates < 0]), strict=True)
    unseen = pd.concat(parts)
    text = json.dumps({"growing": weights[0], "damped": weights[1]})
    _weighing.PATH.write_text(text.replace('], "', '],\n "').replace('}, "', '},\n"') + "\n")
    given = unseen[(unseen.rate > 0) & (unseen.odds > NEEDED_ODDS) & (unseen.margin < MAX_MARGIN)]
    print("Series with a positive exponent, by whether they are chaotic:")
    print((given.is_chaotic.value_counts() / table.is_chaotic.value_counts()).to_string())
    misses = given.miss.dropna().abs()
    print(f"Median log error {misses.median():.3f}, over ln 2 {np.mean(misses > np.log(2)):.1%}")
    print(f"Coverage {np.mean(misses < given.margin[misses.index]):.1%}")
    return unseen


if __name__ == "__main__":
    main()
