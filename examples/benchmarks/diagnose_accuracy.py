"""Error rates of the diagnosis on the families of systems that its training left out."""

import zlib

import numpy as np
import pandas as pd
from _harness import report

from examples.training.corpus.dynamics import LATENT
from examples.training.corpus.families import EQUATIONS, HELD_OUT
from examples.training.corpus.observation import clean_series, draw_sampling
from sklchaos.datasets import add_drift, add_noise, quantize, random_walk, simulate
from sklchaos.diagnosis._verdict import judge

SEED = 1
KINDS = ("chaotic", "regular", "stochastic")
KIND_OF = {"periodic": "regular", "quasiperiodic": "regular"}
MAPS = [name for name, family in EQUATIONS.items() if family.system.kind == "map"]
# The lengths and noise levels that the detailed tables pool.
POOLED = ((4000, 0), (4000, 0.1), (4000, 0.3), (1000, 0.1))
# Percent correct at each noise level, from Table 2 of Toker, Sommer and D'Esposito (2020).
TOKER_NOISE = (0, 0.1, 0.2, 0.3, 0.4)
TOKER = {
    "lorenz": (100, 100, 97, 82, 36),
    "generalized_henon": (100, 100, 100, 100, 93),
    "freitas": (78, 83, 98, 98, 74),
    "kicked_sine_map": (55, 3, 22, 5, 78),
    "random_walk": (100, 98, 100, 100, 100),
}


def held_out(length, count, sampling=None):
    """Clean series as (family, series, label); by default with at least 25 cycles."""
    series = []
    for family in HELD_OUT:
        rng = np.random.default_rng([SEED, length, zlib.crc32(family.encode())])
        lengths = np.full(count, length)
        samplings = np.full(count, sampling) if sampling else draw_sampling(rng, lengths, 25)
        for x, label in clean_series(family, rng, lengths, samplings):
            series.append((family, x, "chaotic" if label == LATENT else label))
    return series


def answers(series, noise, worn=False):
    rng, rows = np.random.default_rng(SEED), []
    for family, x, truth in series:
        x = add_noise(x, noise, random_state=rng)
        verdict, _ = judge(quantize(add_drift(x, 0.5, random_state=rng)) if worn else x)
        rows.append(
            {
                "family": family,
                "truth": truth,
                "label": verdict.label,
                "confidence": verdict.probabilities.max(),
                "likeliest_right": verdict.likeliest == truth,
                "noise_error": np.nan
                if verdict.label == "stochastic"
                else abs(verdict.noise - noise),
            }
        )
    table = pd.DataFrame(rows)
    table["kind"] = table.truth.replace(KIND_OF)
    table["right"] = table.kind == table.label.replace(KIND_OF)
    return table


def calibration_error(table):
    bins = table.groupby((table.confidence * 10).clip(upper=9).astype(int))
    return (bins.confidence.sum() - bins.likeliest_right.sum()).abs().sum() / len(table)


def summary(case, table):
    recall = table.groupby("kind").right.mean()
    return {
        "Case": case,
        "Series": len(table),
        "Balanced accuracy": f"{recall[list(KINDS)].mean():.3f}",
        **{kind.capitalize(): f"{recall[kind]:.2f}" for kind in (*KINDS, "transient")},
        "Inconclusive": f"{(table.label == 'inconclusive').mean():.1%}",
        "Wrongly chaotic": f"{(table.label[table.kind != 'chaotic'] == 'chaotic').mean():.1%}",
    }


def by_length_and_noise():
    rows, tables = [], {}
    for length, count in ((4000, 14), (1000, 14), (300, 14)):
        series = held_out(length, count)
        for noise in (0, 0.1, 0.3):
            tables[length, noise] = table = answers(series, noise)
            case = f"{length:,} samples, {noise:.0%} noise"
            rows.append(summary(case, table))
        if length == 4000:
            rows.append(
                summary("4,000, 10%, drift and 8 bits", answers(series[::2], 0.1, worn=True))
            )
    for sampling in (3, 300):
        table = answers(held_out(4000, 7, sampling), 0.1)
        rows.append(summary(f"4,000, 10%, {sampling} samples a cycle", table))
    report("diagnose_accuracy", rows, blind=False)
    return tables


def in_detail(tables):
    clean, pooled = tables[4000, 0], pd.concat([tables[case] for case in POOLED])
    flows = clean[(clean.kind == "regular") & ~clean.family.isin(MAPS)]
    told_apart = (flows.label == flows.truth).groupby(flows.truth).mean().mean()
    sure = pooled[(pooled.confidence >= 0.9) & (pooled.label != "inconclusive")]
    figures = [
        ("Periodic against quasi-periodic flows, 4,000 clean samples", told_apart),
        ("Expected calibration error, in ten bins", calibration_error(pooled)),
        ("Mean probability of the likeliest label", pooled.confidence.mean()),
        ("Share in which the likeliest label is right", pooled.likeliest_right.mean()),
        ("Mean absolute error of the noise level", pooled.noise_error.mean()),
        ("Share of the verdicts of 90% or more that are wrong", 1 - sure.right.mean()),
    ]
    rows = [{"Figure": name, "Value": f"{x:.3f}"} for name, x in figures]
    report("diagnose_quality", rows, blind=False)

    rows = [
        {
            "Family": family,
            "Truth": kind,
            "Series": len(part),
            "Right": f"{part.right.mean():.2f}",
            "Commonest other answer": part.label[~part.right].mode().get(0, ""),
        }
        for (family, kind), part in pooled.groupby(["family", "kind"])
    ]
    report("diagnose_worst", sorted(rows, key=lambda row: row["Right"])[:6], blind=False)


def against_toker(runs=10, length=10_000):
    rng, lengths = np.random.default_rng(SEED), np.full(runs, length)
    options = {"n_runs": runs, "random_state": rng}
    henon, published = EQUATIONS["generalized_henon"].system, {"a": 1.76, "b": 0.1}
    systems = {
        "lorenz": simulate("lorenz", length, dt=0.01, **options)[:, 0],
        "generalized_henon": simulate(henon, length, parameters=published, **options)[:, 0],
        "random_walk": random_walk(length, **options),
    }
    for name in ("freitas", "kicked_sine_map"):
        systems[name] = [x for x, _ in clean_series(name, rng, lengths, lengths)]
    ours = {}
    for name in TOKER:
        truth = "chaotic" if name in ("lorenz", "generalized_henon") else "stochastic"
        series = [(name, x, truth) for x in systems[name]]
        ours[name] = [100 * answers(series, noise).right.mean() for noise in TOKER_NOISE]
    pairs = {name: (ours[name], TOKER[name]) for name in TOKER}
    pairs["Mean"] = np.mean(list(pairs.values()), axis=0)
    rows = [
        {"System": name}
        | {
            f"{noise:.0%} noise": f"{a:.0f} ({b:.0f})"
            for noise, a, b in zip(TOKER_NOISE, *pair, strict=True)
        }
        for name, pair in pairs.items()
    ]
    report("diagnose_toker", rows, blind=False)


if __name__ == "__main__":
    in_detail(by_length_and_noise())
    against_toker()
