"""Many systems in their regular and their chaotic regimes, for learning what chaos looks like."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator
from tqdm.auto import tqdm

from sklchaos._core.checks import check_choice, check_integer
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats, standardize
from sklchaos.datasets._dataset import Dataset
from sklchaos.datasets._simulation import (
    SYSTEMS,
    Seed,
    add_noise,
    check_size,
    chirp,
    chord,
    colored_noise,
    log_uniform,
    modes,
    modulated_waveform,
    relaxation,
    resonant_ar,
    ringing,
    sensor,
    tones,
    torus,
    varied,
    waveform,
)

DESCRIPTION = """Catalogue systems at random parameters, beside tones, transients and noises.

The label of a system's series comes from the Lyapunov exponents of its equations at those
parameters. Orbits on the border between two classes are left out. Each series is a random
observable at a random sampling rate, scale and offset.
"""
CLASSES = ("chaotic", "periodic", "quasiperiodic", "transient", "stochastic")
SHARES = {"chaotic": 0.55, "periodic": 0.35, "quasiperiodic": 0.1}
MIN_LENGTH, MAX_LENGTH = 50, 20_000
# The samples in a cycle, and the cycles that a series has at least.
SAMPLING, MIN_CYCLES = (6, 100), 2
# Two names that the catalogue has for one system each. The second of each pair is simulated.
TWINS = {"sprott_a": "nose_hoover", "sprott_b": "diffusionless_lorenz"}
# Maps that look like noise, and systems that diffuse without bound.
UNSUITED = ("lcg", "gauss", "arnold_cat", "labyrinth", "chaotic_web")

Labelled = tuple[Floats, str, float]


def _colored(rng: Generator, length: int, cycle: float) -> Floats:
    return colored_noise(length, rng.choice([0, rng.uniform(-1, 3)]), random_state=rng)


def _resonant(rng: Generator, length: int, cycle: float) -> Floats:
    return resonant_ar(length, cycle, np.exp(-log_uniform(rng, 0.2, 3) / cycle), random_state=rng)


SIGNALS: dict[str, tuple[Callable[[Generator, int, float], Floats], str]] = {
    "waveform": (waveform, "periodic"),
    "chord": (chord, "periodic"),
    "tones": (tones, "quasiperiodic"),
    "torus": (torus, "quasiperiodic"),
    "modulated_waveform": (modulated_waveform, "quasiperiodic"),
    "chirp": (chirp, "transient"),
    "ringing": (ringing, "transient"),
    "modes": (modes, "transient"),
    "relaxation": (relaxation, "transient"),
    "colored_noise": (_colored, "stochastic"),
    "resonant_noise": (_resonant, "stochastic"),
}
# Each of those groups stands for a whole class, and so gets this many times ``n_runs``.
SIGNAL_WEIGHT = 2
# These shares of the steady waves pass a nonlinear sensor, or become pulses, so that no shape is a
# sign of chaos.
DISTORTED_SHARE, PULSED_SHARE = 0.2, 0.12


def load_regimes(
    *,
    length: int = 1000,
    n_runs: int = 120,
    noise: float = 0.0,
    exclude: str | Sequence[str] = (),
    target: str = "chaotic",
    random_state: Seed = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Dataset:
    """Simulate many systems in their regular and their chaotic regimes, to train a test for chaos.

    Systems of the :func:`catalogue` run at randomly moved parameters and sampling rates, and the
    Lyapunov exponents of their equations label each series. Beside them are periodic waveforms,
    sums of tones, transients and noises. Scale and offset are random, and teach nothing. The
    group is the system, so a split by groups tests on systems that the model has not seen.

    Parameters
    ----------
    length : int, default=1000
        Samples in a series, from 50 to 20,000. Use that of the signals that you will judge.
    n_runs : int, default=120
        About how many series a system gives. One that lacks a regime gives fewer.
    noise : float, default=0.0
        Added white noise, as a share of each series' standard deviation.
    exclude : str or list of str, optional
        Groups to leave out: names from :func:`catalogue`, or ``"waveform"``, ``"chord"``,
        ``"tones"``, ``"torus"``, ``"modulated_waveform"``, ``"chirp"``, ``"ringing"``, ``"modes"``,
        ``"relaxation"``, ``"colored_noise"`` and ``"resonant_noise"``.
        The other groups' series stay the same.
    target : {"chaotic", "class", "exponent"}, default="chaotic"
        Whether ``y`` is 1 for chaos, is one of five classes, or is the largest exponent in nats per
        sample. Transients and noises have no exponent, and are then left out.
    random_state : int or Generator, optional
        Seeds the simulation.
    n_jobs : int, optional
        The number of joblib workers. It does not change the result.
    verbose : bool, default=False
        Show a progress bar.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> from sklchaos.datasets import catalogue, load_regimes
    >>> others = [name for name in catalogue() if name != "henon"]
    >>> data = load_regimes(length=200, n_runs=10, exclude=others, random_state=0)
    >>> sorted(set(data.y[data.groups == "henon"].tolist()))
    [0, 1]
    """
    check_choice("target", target, ("chaotic", "class", "exponent"))
    check_integer("length", length, minimum=MIN_LENGTH, maximum=MAX_LENGTH)
    names = _choose(exclude)
    check_size(length, check_integer("n_runs", n_runs, minimum=4), len(names))
    add_noise(np.arange(2.0), noise)  # A bad level is refused before the long wait.
    seed = int(np.random.default_rng(random_state).integers(2**63))
    work = partial(_simulate, seed=seed, length=length, n_runs=n_runs, noise=noise)
    done = parallel_map(work, names, n_jobs, "threads")
    blocks = list(tqdm(done, total=len(names), unit="system", disable=not verbose))
    if target == "exponent":
        blocks = [[row for row in block if np.isfinite(row[2])] for block in blocks]
    groups = np.repeat(names, [len(block) for block in blocks])
    if not len(groups):
        raise ValueError("No series is left. Exclude fewer groups, or raise n_runs.")
    X, labels, y = map(np.array, zip(*(row for block in blocks for row in block), strict=True))

    target_names = ["exponent"]
    if target == "chaotic":
        target_names, y = ["not chaotic", "chaotic"], (labels == "chaotic").astype(int)
    elif target == "class":
        target_names = [label for label in CLASSES if label in labels]
        y = np.array([target_names.index(label) for label in labels])
    return Dataset(X, y, groups, target_names, 1.0, DESCRIPTION, has_rate=False)


def _choose(exclude: str | Sequence[str]) -> list[str]:
    excluded = [exclude] if isinstance(exclude, str) else list(exclude)
    for name in excluded:
        check_choice("exclude", name, [*SYSTEMS, *SIGNALS], "datasets.catalogue() lists systems.")
    skipped = {*UNSUITED, *TWINS, *(TWINS.get(name, name) for name in excluded)}
    # The catalogue's other systems are large or delayed, and would take most of the time.
    systems = [name for name, each in SYSTEMS.items() if len(each.start) < 4 and not each.delayed]
    return [name for name in (*systems, *SIGNALS) if name not in skipped]


def _simulate(name: str, seed: int, length: int, n_runs: int, noise: float) -> list[Labelled]:
    # One stream for each group, so that leaving one out does not change the others.
    rng, rows = np.random.default_rng([seed, zlib.crc32(name.encode())]), []
    with np.errstate(all="ignore"):  # Many draws of the parameters diverge.
        drawn = list(_draw(name, rng, length, n_runs))
    for x, label, exponent in drawn:
        z = add_noise(standardize(x), noise, random_state=rng)
        offset = rng.choice([0, 1, 1]) * log_uniform(rng, 0.1, 10) * rng.normal()
        rows.append(
            (rng.choice([-1, 1]) * log_uniform(rng, 1e-4, 1e4) * (z + offset), label, exponent)
        )
    return rows


def _draw(name: str, rng: Generator, length: int, n_runs: int) -> Iterator[Labelled]:
    count = SIGNAL_WEIGHT * n_runs if name in SIGNALS else n_runs
    cycles = log_uniform(rng, SAMPLING[0], min(SAMPLING[1], length / MIN_CYCLES), count)
    if name in SIGNALS:
        make, label = SIGNALS[name]
        exponent = 0.0 if label.endswith("periodic") else np.nan
        for x in (make(rng, length, cycle) for cycle in cycles):
            yield x if label == "transient" else _distorted(rng, x), label, exponent
        return
    family = replace(varied(SYSTEMS[name]), shares=SHARES)
    recorded, is_flow = max(8000, 6 * length), family.system.kind == "flow"
    for x, label, exponent in family.with_exponents(rng, np.full(count, length), cycles, recorded):
        if np.isfinite(exponent):
            yield _distorted(rng, x) if is_flow else x, label, exponent
    if is_flow and not family.drives:
        yield from ((x, "transient", np.nan) for x in family.transients(rng, length, count // 6))


def _distorted(rng: Generator, x: Floats) -> Floats:
    if (chance := rng.random()) < PULSED_SHARE:
        return np.exp(rng.choice([-1, 1]) * rng.uniform(3, 8) * (x - x.mean()) / np.ptp(x))
    return sensor(rng, x) if chance > 1 - DISTORTED_SHARE else x
