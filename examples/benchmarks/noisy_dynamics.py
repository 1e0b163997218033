"""Verdicts and exponents for systems with noisy dynamics, left out of training.

Run: python examples/benchmarks/noisy_dynamics.py [--save]
"""

import zlib

import numpy as np
import pandas as pd
from _harness import report

from examples.training.corpus.seasons import HELD_OUT_SEASONS, SEASONS
from examples.training.corpus.shaken import HELD_OUT_SHAKEN, SHAKEN, wrapped_angle
from sklchaos.datasets import add_noise
from sklchaos.datasets._simulation import log_uniform
from sklchaos.diagnosis._verdict import judge
from sklchaos.measures import largest_lyapunov

SEED, NOISE = 3, (0, 0, 0.02, 0.05)


def series():
    """Yield the kind, the series and its exact exponent."""
    for name in HELD_OUT_SHAKEN + HELD_OUT_SEASONS:
        family = (SHAKEN | SEASONS)[name]
        rng = np.random.default_rng([SEED, zlib.crc32(name.encode())])
        lengths = [4000] * 24 if family.cycle else [150, 400, 1000] * 20
        for x, label, exponent in family(rng, lengths):
            kind = "Chaotic" if label == "chaotic" else "Stable"
            kind += " flows" if family.cycle else " seasonal maps" if family.clocks else " maps"
            kind += ", uneven season" if name in SEASONS else ""
            yield kind, add_noise(x, rng.choice(NOISE), random_state=rng), exponent
    rng = np.random.default_rng(SEED)
    for _ in range(40):
        steps = rng.uniform(0.5, 3) + log_uniform(rng, 0.03, 0.4) * rng.normal(size=800)
        yield "Sines of random rotations", np.sin(steps.cumsum()), 0.0
    yield from (("Random angles", wrapped_angle(rng, 3000), 0.0) for _ in range(20))


def summary(kind, table):
    given = table.dropna()
    row = {
        "Kind": kind,
        "Series": len(table),
        "Called chaotic": f"{(table.label == 'chaotic').mean():.1%}",
        "Positive exponent": f"{(table.exponent > 0).mean():.1%}",
        "Negative exponent": f"{(table.exponent < 0).mean():.1%}",
    }
    if len(given) < 10 or not given.truth.any():
        return row
    return row | {
        "Median error": f"{(given.exponent / given.truth - 1).abs().median():.0%}",
        "Interval covers": f"{given.truth.between(given.low, given.high).mean():.0%}",
    }


def main():
    rows = []
    for kind, x, truth in series():
        result = largest_lyapunov(x)
        rows.append((kind, judge(x)[0].label, truth, result.exponent, *result.interval))
    table = pd.DataFrame(rows, columns=["kind", "label", "truth", "exponent", "low", "high"])
    report("noisy_dynamics", [summary(*group) for group in table.groupby("kind")], blind=False)


if __name__ == "__main__":
    main()
