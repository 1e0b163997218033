"""Verdicts and exponents on signals that imitate chaos, and on chaos that is hard to recognise.

The families are left out of training, except with ``--development``.

Run: python examples/benchmarks/lookalikes.py [--development | --save]
"""

import sys
import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
from _harness import report

from examples.training.corpus.dynamics import RECORDED
from examples.training.corpus.families import EQUATIONS, RANDOM_EQUATIONS
from examples.training.corpus.lookalikes import LARGE
from examples.training.corpus.observation import clean_series
from examples.training.corpus.pulse_trains import chaotically_timed
from sklchaos.datasets import add_noise
from sklchaos.datasets._simulation import log_uniform
from sklchaos.diagnosis._verdict import judge
from sklchaos.measures import largest_lyapunov, lyapunov_spectrum

SEED, LENGTH, SHORT, NOISE = 2, 4000, 500, (0, 0.02, 0.05, 0.1)
# For each kind, the held-out families and then those of development.
# fmt: off
KINDS = {
    "Pulses at random times": (("limping_steps", "refractory_spikes"), ("late_pulses", "knocks")),
    "Wandering pitch": (("gearbox", "bowed_string"), ("wandering_chord",)),
    "Noise-driven neurons": (("sodium_potassium", "rulkov_at_rest"), ("morris_lecar", "excitable")),
    "Strange, not chaotic": (
        ("forced_gauss_map", "forced_neuron_map", "forced_pendulum", "forced_diode_circuit"),
        ("forced_ricker", "forced_henon"),
    ),
    "High-dimensional chaos": (("ginzburg_landau", "ikeda_delay+long"), ("lorenz96+12",)),
}
TIMING_MAPS = ("lozi", "tinkerbell", "ikeda", "sine"), ("henon", "logistic")
DRAWN = {
    "Maps": (
        ("quadratic_map+4", "sine_network_map", "kinked_network_map", "chebyshev_map",
         "gaussian_map", "stage_structured"),
        ("quadratic_map+2", "quadratic_map+3", "cubic_map", "quintic_map", "tanh_network_map"),
    ),
    "Flows": (
        ("hadley", "windmi", "colpitts", "shimizu_morioka", "forced_cycle", "cubic_delay"),
        ("convection", "jerk", "forced_oscillator", "sine_network_flow"),
    ),
}
DRIVEN = ("forced_gauss_map", "forced_neuron_map"), ("forced_cubic", "forced_plane_map")
# fmt: on
PART = int("--development" in sys.argv)


def generator(family):
    return np.random.default_rng([SEED, zlib.crc32(family.encode())])


def lookalikes(family, count=30):
    """The family's series of the kind in question, at 8 to 100 samples a cycle."""
    rng = generator(family)
    drawn = clean_series(family, rng, np.full(count, LENGTH), log_uniform(rng, 8, 100, count))
    wanted = ("high-dimensional",) if family in LARGE else ("stochastic", "strange")
    return [x for x, label in drawn if label in wanted]


def verdicts(series, is_chaos, length=None):
    rows = []
    for index, x in enumerate(series):
        x = add_noise(x[:length], NOISE[index % len(NOISE)], random_state=index)
        verdict, evidence = judge(x)
        is_wrong = verdict.label != "inconclusive" and (verdict.label == "chaotic") != is_chaos
        rows.append(
            {
                "Called chaotic": verdict.label == "chaotic",
                "Inconclusive": verdict.label == "inconclusive",
                "Positive exponent": not length and evidence.estimate.exponent > 0,
                "sure": verdict.label != "inconclusive" and verdict.probabilities.max() >= 0.9,
                "wrong": is_wrong,
            }
        )
    return pd.DataFrame(rows)


def verdict_row(kind, table, short):
    shares = table[["Called chaotic", "Inconclusive", "Positive exponent"]].mean()
    return {
        "Kind": kind,
        "Series": len(table),
        **{name: f"{share:.1%}" for name, share in shares.items()},
        **{
            f"Sure and wrong, {name}": f"{(part.sure & part.wrong).sum()} of {part.sure.sum()}"
            for name, part in (("whole", table), (f"{SHORT} samples", short))
        },
    }


def drawn_chaos(family, count=8):
    """Chaotic series with random parameters, each with the exponent of its equations."""
    rng, equations = generator(family), (EQUATIONS | RANDOM_EQUATIONS)[family]
    chaos = replace(equations, shares={"chaotic": 1.0})
    lengths, samplings = np.full(count, LENGTH), log_uniform(rng, 10, 50, count)
    drawn = chaos.with_exponents(rng, lengths, samplings, RECORDED[chaos.system.kind])
    return [(x, exponent) for x, _, exponent in drawn]


def exponent_row(name, series, estimate):
    """``estimate`` gives an exponent and its interval. Errors are of those that were given."""
    ratios = pd.DataFrame([np.divide(estimate(x), truth) for x, truth in series]).dropna()
    row = {"Series": name, "Count": len(series), "Given": f"{len(ratios) / len(series):.0%}"}
    if ratios.empty:
        return row
    exponent, low, high = ratios.T.to_numpy()
    return row | {
        "Median error": f"{np.median(np.abs(exponent - 1)):.1%}",
        "Off by a factor of 2": f"{np.mean((exponent < 0.5) | (exponent > 2)):.1%}",
        "Interval covers": f"{np.mean((low <= 1) & (high >= 1)):.0%}",
    }


def by_divergence(x):
    result = largest_lyapunov(x)
    return result.exponent, *result.interval


def by_spectrum(x):
    result = lyapunov_spectrum(x)
    return result.exponents[0], *result.intervals[0]


def main():
    timed = [
        each for name in TIMING_MAPS[PART] for each in chaotically_timed(name, generator(name))
    ]
    groups = {
        kind: [x for family in families[PART] for x in lookalikes(family)]
        for kind, families in KINDS.items()
    }
    groups["Pulses at chaotic times or sizes"] = [x for x, _ in timed]
    chaos = ("High-dimensional chaos", "Pulses at chaotic times or sizes")
    tables = {
        kind: [verdicts(series, kind in chaos, length) for length in (None, SHORT)]
        for kind, series in groups.items()
    }
    others = [pair for kind, pair in tables.items() if kind not in chaos]
    pooled = {
        name: [pd.concat(each) for each in zip(*pairs, strict=True)]
        for name, pairs in (("All that are not chaotic", others), ("All", tables.values()))
    }
    rows = [verdict_row(kind, *pair) for kind, pair in (tables | pooled).items()]
    report("lookalike_verdicts", rows, blind=False)

    drawn = {
        kind: [each for family in families[PART] for each in drawn_chaos(family)]
        for kind, families in DRAWN.items()
    }
    both = drawn["Maps"] + drawn["Flows"]
    noisy = [(add_noise(x, 0.03, random_state=k), truth) for k, (x, truth) in enumerate(both)]
    cases = drawn | {"Maps and flows": both, "The same, 3% noise": noisy, "Chaotic pulses": timed}
    cases["Driven maps"] = [each for family in DRIVEN[PART] for each in drawn_chaos(family)]
    rows = [exponent_row(name, series, by_divergence) for name, series in cases.items()]
    rows.append(exponent_row("Maps and flows, by the spectrum", both[::2], by_spectrum))
    report("lookalike_exponents", rows, blind=False)


if __name__ == "__main__":
    main()
