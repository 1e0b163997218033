"""Fit the verdict's second stage: ``python -m examples.training.verdict``.

Run it after the model or the exponent has changed. Each member of the ensemble leaves out some
families, and its answers on those are the validation figures.
"""

import zlib
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from examples.training.corpus.dynamics import LATENT, VISIBLE_GROWTH
from examples.training.corpus.families import EQUATIONS, RANDOM_EQUATIONS, TRAINING
from examples.training.corpus.instrument import record
from examples.training.corpus.lookalikes import FORCED, LARGE
from examples.training.corpus.observation import clean_series, draw_sampling, training_series
from examples.training.corpus.published import ORBIT_LENGTH, PUBLISHED
from examples.training.corpus.pulse_trains import chaotically_timed
from examples.training.corpus.seasons import HELD_OUT_SEASONS, SEASONS
from examples.training.corpus.shaken import HELD_OUT_SHAKEN, SHAKEN
from examples.training.gathering import LOOKALIKES, gather_all
from sklchaos._core.series import Floats, is_flat, standardize
from sklchaos.datasets import add_noise
from sklchaos.datasets._simulation import log_uniform, varied
from sklchaos.diagnosis._evidence import gather, verdict_terms
from sklchaos.diagnosis._model import CLASSES, PATH

SEED = 0
DRIVEN = SHAKEN | SEASONS
SOURCES = [
    *(("recorded", name) for name in TRAINING + LOOKALIKES),
    *(("clean", name) for name in TRAINING + LOOKALIKES if name in (*FORCED, *LARGE, *LOOKALIKES)),
    *(("driven", name) for name in DRIVEN if name not in HELD_OUT_SHAKEN + HELD_OUT_SEASONS),
    *(("published", name) for name in PUBLISHED),
    *product(("timed", "shuffled"), ("henon", "logistic", "cusp", "holmes_cubic")),
    *(("jolted", name) for name in ("independent", "resonant", "waveform", "henon")),
    *(("spliced", name) for name in ("tones", "torus", "waveform", "modulated_waveform")),
]
N_MEMBERS, HIDDEN, STEPS = 5, 32, 400
# The penalty on the weights, which keeps the verdict near the model's opinion.
PENALTY = 4e-3
# These small kinds count several times. Pulses more often lack a rule than have one.
WEIGHTS = {"timed": 2, "shuffled": 4, "spliced": 2}
# To call a stable system chaotic is this many times worse than the reverse.
STABLE_WEIGHT = 3
# One in this many smooth noises stands for a large chaotic system.
HIDDEN_CHAOS = 3
TEST_LENGTH = 700


def draw(kind: str, name: str) -> Iterator[tuple[Floats, str]]:
    """Yield the series of one family with their classes."""
    rng = np.random.default_rng([SEED, zlib.crc32(f"verdict {kind} {name}".encode())])
    if kind == "recorded":
        # Nearly all series from equations need an exponent, which takes most of the time.
        count = 80 if name not in EQUATIONS | RANDOM_EQUATIONS else 40 if name in FORCED else 24
        yield from (each[:2] for each in training_series(name, count, rng))
    elif kind == "clean":  # Look-alikes mislead most when they are nearly clean.
        lengths = log_uniform(rng, 400, 5000, 36).astype(int)
        clean = clean_series(name, rng, lengths, log_uniform(rng, 8, 60, len(lengths)))
        yield from ((_noisy(rng, x), label) for x, label in clean if label != LATENT)
    elif kind == "driven":
        family = DRIVEN[name]
        # Noisy rotations and seasons mislead the model most.
        count = 300 if "sine_of" in name or "rotation" in name else 90 if family.clocks else 60
        sizes = (600, 4000, 80) if family.cycle else (100, 1500, count)
        for x, label, _ in family(rng, log_uniform(rng, *sizes).astype(int)):
            yield _observed(rng, x, label, 0.15), label
    elif kind == "published":  # These show how far the model can be trusted on new systems.
        lengths = log_uniform(rng, 150, 3000, 26).astype(int)
        samplings = draw_sampling(rng, lengths, 12, fewest=6)
        with np.errstate(all="ignore"):
            runs = list(
                varied(PUBLISHED[name]).with_exponents(rng, lengths, samplings, ORBIT_LENGTH)
            )
        for x, label, exponent in runs:
            if label != "chaotic" or exponent * len(x) > VISIBLE_GROWTH:
                yield _observed(rng, x, label, 0.5), label
    elif kind == "jolted":  # A huge artefact at an end leaves the model little else to see.
        for x, *_ in training_series(name, 36, rng):
            jolt = log_uniform(rng, 20, 5000) * (np.arange(len(x)) < log_uniform(rng, 21, 60))
            yield (x + jolt)[:: rng.choice([1, -1])], "transient"
    elif kind == "spliced":  # Each lost block of samples parts the neighbours of a regular signal.
        lengths = log_uniform(rng, 600, 4000, 54).astype(int)
        for x, label in clean_series(name, rng, lengths, log_uniform(rng, 10, 60, len(lengths))):
            starts = rng.integers(len(x), size=(int(log_uniform(rng, 2, 25)), 1))
            lost = (starts + np.arange(rng.integers(5, 25))) % len(x)
            yield _noisy(rng, np.delete(x, lost.ravel())), label
    else:  # Beside their shuffled twins, such pulses teach that only their order counts.
        label = "stochastic" if kind == "shuffled" else "chaotic"
        for k, (x, _) in enumerate(chaotically_timed(name, rng, 120, shuffled=kind == "shuffled")):
            # Most are short: a few pulses cannot show their rule, and must leave room for it.
            length = log_uniform(rng, 300, 20_000 if k < 48 else 1200)
            yield _noisy(rng, x[: int(length)]), label


def _observed(rng: Generator, x: Floats, label: str, worn_share: float) -> Floats:
    return record(rng, standardize(x), label)[0] if rng.random() < worn_share else _noisy(rng, x)


def _noisy(rng: Generator, x: Floats) -> Floats:
    level = rng.choice([0, log_uniform(rng, 0.005, 0.12)], p=[0.4, 0.6])
    return add_noise(x, level, random_state=rng)


def split(source: tuple[str, str]) -> list[list[tuple[Floats, str]]]:
    """A family's series for the fit, and for the tests one of each class that is common in it."""
    drawn = [(x, label) for x, label in draw(*source) if not is_flat(x)]
    misfits = pd.Series([abs(len(x) - TEST_LENGTH) for x, _ in drawn])
    classes = misfits.groupby([label for _, label in drawn]) if drawn else []
    aside = {gaps.idxmin() for _, gaps in classes if len(gaps) > len(drawn) / 4}
    return [[each for k, each in enumerate(drawn) if (k in aside) == part] for part in (0, 1)]


def describe(source: tuple[str, str]) -> pd.DataFrame:
    """The terms of each series of a family, and its class."""
    with threadpool_limits(1):
        drawn = split(source)[0]
        table = pd.DataFrame([verdict_terms(gather(x)) for x, _ in drawn], dtype=float)
    return table.assign(kind=source[0], family=source[1], label=[label for _, label in drawn])


def fit(table: pd.DataFrame) -> tuple[dict[str, Any], Floats]:
    """The arrays to ship, and each series' probabilities from the member that left it out."""
    terms = table.drop(columns=["kind", "family", "label"]).fillna(0)
    values, y = terms.to_numpy("f4"), table.label.map(CLASSES.index).to_numpy(copy=True)
    # A weakly shaken cycle, or a beat that varies in size alone, may as well be called regular.
    said = values[:, : len(CLASSES)].argmax(axis=1)
    is_regular = np.char.endswith(np.array(CLASSES)[said], "periodic")
    is_either = table.kind.isin(["driven", "shuffled"]) & (table.label == "stochastic")
    y = np.where(is_regular & is_either, said, y)
    # A large system can put out any smooth Gaussian noise, so some of that must count as one.
    is_smooth = (table.label == "stochastic") & (table.smoothness > 1) & (table.skewness < 0.5)
    y[np.flatnonzero(is_smooth & ~is_either)[::HIDDEN_CHAOS]] = CLASSES.index("high-dimensional")
    folds = pd.factorize(table.family)[0] % N_MEMBERS
    weights = np.array([WEIGHTS.get(kind, 1) for kind in table.kind])
    weights[is_either & (table.kind == "driven")] = STABLE_WEIGHT

    mean, spread = values.mean(axis=0), values.std(axis=0) + 0.1
    scaled, prior = torch.tensor((values - mean) / spread), torch.tensor(values[:, : len(CLASSES)])
    unseen, members = np.empty(prior.shape), []
    for k in range(N_MEMBERS):
        torch.manual_seed(SEED + k)
        known = np.repeat(np.arange(len(table)), (folds != k) * weights)
        network = _fit_member(scaled[known], prior[known], torch.tensor(y[known]))
        unseen[folds == k] = (prior + network(scaled)).softmax(dim=1).detach()[folds == k]
        layers = [[each.detach().numpy().T for each in part.parameters()] for part in network[::2]]
        layers[0][0] = layers[0][0] / spread[:, None]
        layers[0][1] = layers[0][1] - mean @ layers[0][0]
        members.append(layers)
    arrays = {
        f"verdict_{part}{layer}": np.array([member[layer][index] for member in members])
        for layer in range(3)
        for index, part in enumerate(("weights", "bias"))
    }
    return arrays | {"verdict_terms": np.array(list(terms))}, unseen


def _fit_member(scaled: Any, prior: Any, y: Any) -> Any:
    nn = torch.nn
    network = nn.Sequential(
        nn.Linear(scaled.shape[1], HIDDEN), nn.ReLU(),
        nn.Linear(HIDDEN, HIDDEN), nn.ReLU(),
        nn.Linear(HIDDEN, len(CLASSES)),
    )  # fmt: skip
    optimizer = torch.optim.Adam(network.parameters(), weight_decay=PENALTY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, total_steps=STEPS)
    for _ in range(STEPS):
        rows = torch.randint(len(y), (1024,))
        optimizer.zero_grad()
        nn.functional.cross_entropy(prior[rows] + network(scaled[rows]), y[rows]).backward()
        optimizer.step()
        schedule.step()
    return network


def main() -> None:
    table = pd.concat(gather_all(describe, SOURCES, __doc__), ignore_index=True)
    arrays, unseen = fit(table)
    np.savez_compressed(PATH.with_stem("verdict"), **arrays)
    answers = np.array(CLASSES)[unseen.argmax(axis=1)]
    print("Validation, on the families that each member left out:")
    print(pd.crosstab([table.kind, table.label], answers, colnames=["answer"]).to_string())


if __name__ == "__main__":
    main()
