"""Accuracy of the Lyapunov exponent with default settings, on systems it was not developed on.

Run: python examples/benchmarks/lyapunov_accuracy.py [--development | --save]
"""

import sys

import numpy as np
import pandas as pd
from _harness import report
from scipy import signal

from sklchaos import datasets
from sklchaos.measures import correlation_dimension, largest_lyapunov

# The dissipative systems of the catalogue with an exponent below 1 per sample, dealt out in
# alphabetical order. Exponents are from the equations: tangent vectors over two million steps.
# fmt: off
DEVELOPMENT = {
    "act": 0.16135, "burke_shaw": 2.25978, "chua": 0.3314, "cusp": 0.50239,
    "delayed_logistic": 0.18274, "double_scroll": 0.07841, "duffing_two_well": 0.15708,
    "forced_brusselator": 0.01383, "halvorsen": 0.78667, "holmes_cubic": 0.59463,
    "kaplan_yorke": 0.69315, "lorenz": 0.90487, "mackey_glass": 0.00516, "pinchers": 0.46798,
    "rabinovich_fabrikant": 0.19292, "ricker": 0.38428, "rossler": 0.07146,
    "shaw_van_der_pol": 0.11983, "simplest_piecewise": 0.0356, "sinai": 0.95947,
    "sine_circle": 0.354, "sprott_c": 0.16271, "sprott_e": 0.07852, "sprott_g": 0.03375,
    "sprott_i": 0.01239, "sprott_k": 0.03648, "sprott_m": 0.04353, "sprott_o": 0.04869,
    "sprott_q": 0.10674, "sprott_s": 0.18791, "thomas": 0.03642, "ueda": 0.107,
}
HELD_OUT = {
    "burgers": 0.12106, "chen": 2.04092, "complex_butterfly": 0.13426, "damped_pendulum": 0.13847,
    "diffusionless_lorenz": 0.20917, "driven_van_der_pol": 0.19552,
    "duffing_van_der_pol": 0.09579, "hadley": 0.17318, "henon": 0.419, "ikeda": 0.50855,
    "logistic": 0.69315, "lozi": 0.47048, "moore_spiegel": 0.08676, "predator_prey": 0.19668,
    "rayleigh_duffing": 0.09238, "rigid_body": 0.14286, "rucklidge": 0.19264,
    "simplest_cubic": 0.08365, "simplest_quadratic": 0.05549, "sine": 0.6891, "sprott_b": 0.21043,
    "sprott_d": 0.10227, "sprott_f": 0.11719, "sprott_h": 0.1172, "sprott_j": 0.07497,
    "sprott_l": 0.06097, "sprott_n": 0.07663, "sprott_p": 0.08635, "sprott_r": 0.06299,
    "tent": 0.69315, "tinkerbell": 0.18982, "windmi": 0.07647,
}
# Correlation dimensions of held-out systems, from transcriptions of Sprott (2003), Appendix A.
DIMENSIONS = {
    "burgers": 1.462, "chen": 2.147, "complex_butterfly": 2.491, "damped_pendulum": 2.764,
    "diffusionless_lorenz": 2.169, "driven_van_der_pol": 2.19, "duffing_van_der_pol": 2.333,
    "hadley": 2.162, "henon": 1.22, "ikeda": 1.69, "logistic": 1.0, "lozi": 1.384,
    "moore_spiegel": 2.309, "predator_prey": 1.903, "rayleigh_duffing": 2.194, "rigid_body": 2.069,
    "rucklidge": 2.108, "simplest_cubic": 2.174, "simplest_quadratic": 2.187, "sine": 1.0,
    "tent": 1.0, "tinkerbell": 1.329, "windmi": 2.035,
}
# fmt: on
METHODS = ("auto", "jacobian", "transverse", "rosenstein", "kantz")
SAMPLES_PER_CYCLE, LENGTH = (10, 15, 22, 33, 50), 4000
NOISE = (0.0, 0.02)


def chaotic_series(systems):
    """Yield the kind, the samples per cycle, the true exponent per sample, and the series."""
    for name, exponent in systems.items():
        system = datasets.catalogue()[name]
        variable = int(name == "damped_pendulum")  # its angle is unbounded
        pilot = datasets.simulate(name, LENGTH)[variable]
        # A cycle is the period of the sine that has the same ratio of amplitude to speed.
        cycle = 2 * np.pi * system.dt * pilot.std() / np.diff(pilot).std()
        for seed, rate in enumerate(SAMPLES_PER_CYCLE):
            dt = 1 if system.kind == "map" else cycle / rate
            x = datasets.simulate(name, LENGTH, dt=dt, random_state=seed)[variable]
            yield system.kind, rate, exponent * dt, x


def estimates(series, method, noise, length=LENGTH):
    rows = []
    for seed, (kind, rate, truth, x) in enumerate(series):
        observed = datasets.add_noise(x[:length], noise, random_state=seed) if noise else x[:length]
        result = largest_lyapunov(observed, method=method)
        rows.append((kind, rate, *np.divide([result.exponent, *result.interval], truth)))
    return pd.DataFrame(rows, columns=["kind", "rate", "ratio", "low", "high"])


def errors_of(ratios):
    """A refusal counts as a miss."""
    errors = (ratios - 1).abs().fillna(np.inf)
    median = errors.median()
    return {
        "Median error": f"{median:.1%}" if np.isfinite(median) else "refused",
        "Within 25%": f"{(errors <= 0.25).mean():.0%}",
        "Refused": f"{ratios.isna().mean():.0%}",
    }


def summary(table):
    answered = table.dropna()
    half_widths = (answered.high - answered.low) / answered.ratio / 2
    return {
        **errors_of(table.ratio),
        "Interval covers": f"{((answered.low <= 1) & (answered.high >= 1)).mean():.0%}",
        "Median half-width": f"{half_widths.median():.0%}",
    }


def regular_and_random(rng):
    """One draw of each signal that has no positive exponent."""
    period = np.exp(rng.uniform(np.log(10), np.log(50)))
    phase = 2 * np.pi * np.arange(LENGTH) / period
    cycle = sum(rng.uniform(0.2, 1) / k * np.sin(k * phase + rng.uniform(0, 6)) for k in (1, 2, 3))
    torus = np.sin(phase) + rng.uniform(0.3, 1) * np.sin(rng.uniform(0.3, 0.9) * phase)
    radius = 1 - 10 ** rng.uniform(-2.5, -0.7)
    fast, coherent = rng.uniform(2.2, 10), 1 - 10 ** rng.uniform(-3.3, -1.5)
    band = signal.butter(
        3, 2 / period * (1 + np.r_[-1, 1] * rng.uniform(0.02, 0.3)), "band", output="sos"
    )
    signals = {
        "White noise": rng.normal(size=LENGTH),
        "Coloured noise": datasets.colored_noise(LENGTH, rng.uniform(0.5, 2.5), random_state=rng),
        "AR(2) noise": datasets.resonant_ar(LENGTH, period, radius, random_state=rng),
        "AR(2) noise, fast and narrow": datasets.resonant_ar(
            LENGTH, fast, coherent, random_state=rng
        ),
        "Band-pass noise": signal.sosfilt(band, rng.normal(size=LENGTH)),
    }
    square = signal.square(phase, rng.uniform(0.2, 0.5))
    for name, x in (("Periodic", cycle), ("Square wave", square), ("Quasi-periodic", torus)):
        signals[name] = x
        signals[f"{name}, noisy"] = datasets.add_noise(x, rng.uniform(0.01, 0.3), random_state=rng)
    return signals


def false_alarms(draws=20):
    rng = np.random.default_rng(0)
    alarms = [
        {"Signal": name} | {m: largest_lyapunov(x, method=m).interval[0] > 0 for m in METHODS}
        for _ in range(draws)
        for name, x in regular_and_random(rng).items()
    ]
    counts = pd.DataFrame(alarms).groupby("Signal", sort=False).sum()
    return counts.map(lambda count: f"{count} of {draws}").reset_index().to_dict("records")


def dimension_errors(series):
    published = np.repeat(
        [DIMENSIONS.get(name, np.nan) for name in HELD_OUT], len(SAMPLES_PER_CYCLE)
    )
    known = [(x, value) for (*_, x), value in zip(series, published, strict=True) if value > 0]
    for noise in NOISE:
        ratios = pd.Series(
            correlation_dimension(datasets.add_noise(x, noise, random_state=seed)).value / value
            for seed, (x, value) in enumerate(known)
        )
        yield {
            "Noise": f"{noise:.0%}",
            **errors_of(ratios),
            "Median bias": f"{ratios.median() - 1:+.0%}",
        }


def main():
    systems = DEVELOPMENT if "--development" in sys.argv else HELD_OUT
    series = list(chaotic_series(systems))
    tables = {(m, noise): estimates(series, m, noise) for noise in NOISE for m in METHODS}
    rows = [
        {"Method": method, "Noise": f"{noise:.0%}", **summary(table)}
        for (method, noise), table in tables.items()
    ]
    report("lyapunov_accuracy", rows, blind=False)

    clean, maps = tables[METHODS[0], 0.0], [item for item in series if item[0] == "map"]
    parts = {"Maps": clean[clean.kind == "map"]}
    for rate, part in clean[clean.kind != "map"].groupby("rate"):
        parts[f"Flows, {rate} samples a cycle"] = part
    parts["All, 1,000 samples"] = estimates(series[::2], METHODS[0], 0.0, 1000)
    for noise in (0.05, 0.1):
        parts[f"All, {noise:.0%} noise"] = estimates(series[::2], METHODS[0], noise)
    for length in (200, 50):
        parts[f"Maps, {length} samples"] = estimates(maps, METHODS[0], 0.0, length)
    rows = [{"Series": name, **summary(part)} for name, part in parts.items()]
    report("lyapunov_conditions", rows, blind=False)
    report("lyapunov_false_alarms", false_alarms(), blind=False)
    if systems is HELD_OUT:
        report("correlation_dimension_accuracy", list(dimension_errors(series)), blind=False)


if __name__ == "__main__":
    main()
