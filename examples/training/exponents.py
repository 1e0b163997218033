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
from joblib import Memory
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import log_expit, logit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits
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
from sklchaos.diagnosis._opinion import ask_model
from sklchaos.diagnosis._verdict import MAX_ODDS
from sklchaos.measures._lyapunov import _weighing, find_waves, make_plan, prepare_series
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
    *(("timed", name) for name in ("henon", "logistic")),
    *(("other", name) for name in (*OTHERS, *LOOKALIKES)),
]
# The penalties on standardised weights, and the degrees of freedom of the errors' t distribution.
ODDS_PENALTY, VALUE_PENALTY, FREEDOM = 3.0, 6.0, 4
COVERAGE = 0.96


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
        if kind == "shaken" and len(x) % 8 == 0:  # Several channels get no fit through noise.
            yield np.array([x[1:], x[:-1]]), label == "chaotic", exponent


def _with_exponents(kind: str, name: str, rng: Generator) -> Iterator[tuple[Floats, str, float]]:
    def lengths(count: int, is_flow: bool) -> Any:
        return log_uniform(rng, 600 if is_flow else 60, 12_000, count).clip(max=4000).astype(int)

    if kind == "timed":
        yield from ((x[:9000], "chaotic", rate) for x, rate in chaotically_timed(name, rng))
    elif kind == "shaken":
        is_flow = bool(SHAKEN[name].cycle)
        yield from SHAKEN[name](rng, lengths(30 if is_flow else 60, is_flow))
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
    """A row of evidence for each series of a family."""
    rng, rows = np.random.default_rng([SEED, zlib.crc32(" ".join(source).encode())]), []
    with np.errstate(all="ignore"), threadpool_limits(1):
        for x, is_chaotic, exponent in draw(*source, rng):
            z = prepare_series(x, None, None)
            curve = fit_divergence(make_plan(z, None, None, transverse=True))
            growth = None if curve.fit.reason in SETTLED else model_growth(z, curve.plan)
            signs = find_signs(z, curve, find_waves(z[0])) if growth else None
            opinion = ask_model(z[0]) if z.shape[1] >= 100 else None
            row = {"family": " ".join(source), "is_chaotic": is_chaotic, "exponent": exponent}
            rows.append(row | {"growth": growth, "signs": signs, "opinion": opinion})
    return rows


def fit_weights(terms: Floats, is_chaotic: Any, estimates: Floats, truth: Floats) -> Floats:
    """The ``(terms, 4)`` weights. The first term is constant, and ``truth`` is a log or NaN."""
    mean, spread = terms.mean(axis=0), terms.std(axis=0) + 1e-3
    mean[0], spread[0] = 0, 1
    scaled = (terms - mean) / spread
    odds = LogisticRegression(C=1 / ODDS_PENALTY, max_iter=500).fit(scaled[:, 1:], is_chaotic)
    known = ~np.isnan(truth)
    weights = np.c_[
        np.r_[odds.intercept_, odds.coef_[0]],
        _fit_values(scaled[known], estimates[known] - truth[known, None]),
    ]
    weights /= spread[:, None]
    weights[0] -= mean @ weights
    return weights


def _fit_values(scaled: Floats, misses: Floats) -> Floats:
    """The scores of the shares and of the margin, by the likelihood of the weighed misses."""
    absent, misses = np.isnan(misses), np.nan_to_num(misses)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(-1, 3)
        scores = scaled @ weights
        logits = np.c_[np.zeros(len(scores)), scores[:, :2]]
        shares = softmax(np.where(absent, -np.inf, logits), axis=1)
        miss, size = np.vecdot(shares, misses), np.exp(scores[:, 2])
        pull = (FREEDOM + 1) * miss / (FREEDOM * size**2 + miss**2)
        value = scores[:, 2] + (FREEDOM + 1) / 2 * np.log1p((miss / size) ** 2 / FREEDOM)
        by_share = pull[:, None] * shares * (misses - miss[:, None])
        gradient = scaled.T @ np.c_[by_share[:, 1:], 1 - pull * miss]
        gradient[1:] += 2 * VALUE_PENALTY * weights[1:]
        return value.sum() + VALUE_PENALTY * np.sum(weights[1:] ** 2), gradient.ravel()

    return minimize(loss, np.zeros(3 * scaled.shape[1]), jac=True).x.reshape(-1, 3)


def fit(table: pd.DataFrame) -> tuple[dict[str, list[float]], pd.DataFrame]:
    """The weights by name, and the answers of fits that left each family out."""
    table = table[[bool(growth and growth.along_series > 0) for growth in table.growth]]
    pairs = list(zip(table.growth, table.signs, strict=True))
    terms = pd.DataFrame([_weighing.describe(*pair) for pair in pairs])
    estimates = np.array([_weighing.estimates_of(*pair) for pair in pairs])
    per_step = table.exponent * [growth.step for growth in table.growth]
    truth = np.log(per_step.where(table.is_chaotic)).to_numpy()
    data = terms.to_numpy(), table.is_chaotic.to_numpy(), estimates, truth
    scores = np.empty((len(table), 4))
    for train, test in GroupKFold(5).split(table, groups=table.family):
        scores[test] = data[0][test] @ fit_weights(*(each[train] for each in data))
    miss = _weighing.combine(scores[:, 1:3], estimates) - truth
    # The likelihood gives the scale of the misses. Those of unseen families make it an interval.
    ratios = (np.abs(miss) / np.exp(scores[:, 3]))[scores[:, 0] > NEEDED_ODDS]
    factor, weights = np.nanquantile(ratios, COVERAGE), fit_weights(*data)
    weights[0, 3] += np.log(factor)
    unseen = table.assign(odds=scores[:, 0], miss=miss, margin=factor * np.exp(scores[:, 3]))
    return dict(zip(terms, weights.round(4).tolist(), strict=True)), unseen


def fit_verdict(unseen: pd.DataFrame) -> Floats:
    """The slope and the intercept by which those odds move the log odds of the diagnosis."""
    rows = unseen.dropna(subset="opinion")
    before = logit(np.clip([opinion.probabilities[0] for opinion in rows.opinion], 0.01, 0.99))
    terms = np.c_[rows.odds.clip(-MAX_ODDS, MAX_ODDS), np.ones(len(rows))]
    signs = np.where(rows.is_chaotic, 1, -1)
    return minimize(lambda w: -log_expit(signs * (before + terms @ w)).sum(), np.zeros(2)).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n-jobs", type=int, default=2)
    parser.add_argument("--cache", type=Path, help="keep the evidence here; delete it on a change")
    options = parser.parse_args()
    cached = Memory(options.cache, verbose=0).cache(gather)
    done = parallel_map(cached, SOURCES, options.n_jobs, prefer="processes")
    table = pd.DataFrame([row for rows in tqdm(done, total=len(SOURCES)) for row in rows])
    weights, unseen = fit(table)
    lines = ",\n".join(f' "{name}": {json.dumps(row)}' for name, row in weights.items())
    _weighing.PATH.write_text(f"{{\n{lines}\n}}\n")

    given = unseen[(unseen.odds > NEEDED_ODDS) & (unseen.margin < MAX_MARGIN)]
    print("Series with an exponent, by whether they are chaotic:")
    print((given.is_chaotic.value_counts() / table.is_chaotic.value_counts()).to_string())
    misses = given.miss.dropna().abs()
    print(f"Median log error {misses.median():.3f}, over ln 2 {np.mean(misses > np.log(2)):.1%}")
    print(f"Coverage {np.mean(misses < given.margin[misses.index]):.1%}")
    print(f"ODDS_SLOPE and ODDS_INTERCEPT of the diagnosis: {fit_verdict(unseen).round(2)}")


if __name__ == "__main__":
    main()
