"""False findings, power, coverage and the check against surrogates of find_differences.

Run: python examples/benchmarks/differences.py [errors] [power] [spectrum] [--save]
"""

import sys
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
from _harness import report
from scipy import signal, stats

from sklchaos import find_differences
from sklchaos._inference import correct, effect_sizes
from sklchaos.statistics._study import Study

N_STUDIES, N_COLUMNS, N_PERMUTATIONS = 1000, 20, 999
N_SPECTRUM_STUDIES, N_SUBJECTS, LENGTH = 20, 30, 1000


@dataclass
class Design:
    """A table of columns with variance 1, whose first differs by ``effect``."""

    sizes: tuple[int, int] = (15, 15)
    kind: str = "groups"
    noise: str = "normal"
    spread: float = 1.0
    rows: int = 1
    counts: tuple[int, int] | None = None  # each group's rows a subject, all of one distribution
    confounded: bool = False
    correlation: float = 0.3
    effect: float = 0.0

    def studies(self):
        """Each table with its target and its tests. Twenty share one draw of the covariates."""
        rng = np.random.default_rng(0)
        n, second = sum(self.sizes), np.repeat([0, 1], self.sizes)
        people = np.arange(n) % (self.sizes[0] if self.kind in ("pairs", "mixed") else n)
        for _ in range(N_STUDIES // 20):
            y = {"number": rng.normal(size=n), "three": people % 3}.get(self.kind, second)
            age, site = rng.normal(size=n) + 2 * second, rng.binomial(2, 0.35 + 0.3 * second)
            rows = np.repeat(np.arange(n), rng.integers(1, 2 * self.rows, n))
            rows = np.repeat(np.arange(n), np.take(self.counts, second)) if self.counts else rows
            known = pd.DataFrame({"y": y, "arm": people % 3 == 0, "age": age, "site": site})
            known = known.iloc[rows].reset_index(drop=True)
            factors, covariates = ["y", "arm"][: 1 + (self.kind == "mixed")], ["age", "site"]
            study = Study.of(
                pd.Series(people[rows]), known[factors], known[covariates * self.confounded]
            )
            for _ in range(20):
                table = self.noise_of(second, rng) + self.confounded * (age + (site == 1))[:, None]
                if self.kind in ("pairs", "mixed"):
                    table = table / 2**0.5 + 3 * rng.normal(size=table.shape)[people]
                table[:, 0] += self.effect * y
                table = table[rows] + (self.rows > 1) * rng.normal(size=(len(rows), N_COLUMNS))
                if self.counts:
                    table = self.noise_of(second[rows], rng)
                    table[:, 0] += self.effect * y[rows]
                means = study.cell_means(table)
                yield means if self.counts else table, y, tests_of(study, table, means, rng)

    def noise_of(self, second, rng):
        table = self.correlation**0.5 * rng.normal(size=(len(second), 1))
        table = table + (1 - self.correlation) ** 0.5 * rng.normal(size=(len(second), N_COLUMNS))
        if self.noise == "heavy":
            table /= np.sqrt(rng.chisquare(3, table.shape))
        if self.noise == "skewed":
            table = (np.exp(table) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1))
        return table * np.where(second, self.spread, 1)[:, None]


def tests_of(study, table, cells, rng):
    """The numbers of find_differences without its tables and words, which would take longer."""
    contrasts = [comparison.contrast for comparison in study.comparisons]
    found = [study.test(contrast, table) for contrast in contrasts]
    _, low, high = np.hstack(list(map(effect_sizes, contrasts, found)))
    corrected = correct(contrasts, found, cells, N_PERMUTATIONS, 0.05, rng).p_value.ravel()
    return SimpleNamespace(
        p_value=found[0].p_value, is_finding=corrected <= 0.05, low=low, high=high
    )


WITHOUT_EFFECT = {
    "15 and 15": Design(),
    "4 and 4": Design((4, 4)),
    "Adjusted for age and site": Design(confounded=True),
    "About 10 rows a subject": Design(rows=10),
    "Heavy tails (t with 3 degrees)": Design(noise="heavy"),
    "30 and 8, the 8 with 4 times the spread": Design((30, 8), spread=4),
    "30 and 8, log-normal": Design((30, 8), noise="skewed"),
    "30 and 8, log-normal, 4 times the spread": Design((30, 8), noise="skewed", spread=4),
    "15 and 15, log-normal, 4 times the spread": Design(noise="skewed", spread=4),
    "8 and 5, log-normal, 3 times the spread": Design((8, 5), noise="skewed", spread=3),
    "10 rows a subject against 1, log-normal": Design(noise="skewed", counts=(10, 1)),
    "The same in 30 and 8": Design((30, 8), noise="skewed", counts=(10, 1)),
    "The same in 15 pairs": Design(kind="pairs", noise="skewed", counts=(10, 1)),
    "Three groups of 10": Design(kind="three"),
    "15 pairs": Design(kind="pairs"),
    "20 pairs, log-normal changes": Design((20, 20), kind="pairs", noise="skewed", spread=10),
    "10 pairs, log-normal changes": Design((10, 10), "pairs", "skewed", spread=10, correlation=0),
    "Mixed, 10 and 5 pairs": Design(kind="mixed"),
    "A number, 30 subjects": Design(kind="number"),
}
WITH_EFFECT = {
    "15 and 15, independent columns": Design(effect=1.2, correlation=0),
    "15 and 15, columns correlated by 0.6": Design(effect=1.2, correlation=0.6),
    "15 and 15, heavy tails": Design(effect=1.0, noise="heavy"),
    "15 and 15, log-normal": Design(effect=1.2, noise="skewed"),
    "30 and 8, log-normal, the 8 lower": Design((30, 8), effect=-1.2, noise="skewed"),
    "10 rows a subject against 1": Design(effect=-0.9, counts=(10, 1)),
    "The same, log-normal, the single rows lower": Design(
        effect=-0.9, noise="skewed", counts=(10, 1)
    ),
    "30 and 10": Design((30, 10), effect=1.2),
    "24 and 4": Design((24, 4), effect=3.0),
    "15 pairs": Design(kind="pairs", effect=1.0),
    "A number, 40 subjects": Design((20, 20), kind="number", effect=0.55),
}


def errors(name, design):
    results = [(t.is_finding.any(), np.mean(t.low * t.high < 0)) for *_, t in design.studies()]
    found, covered = np.mean(results, axis=0)
    return {
        "No effect": name,
        "Any finding": f"{found:.1%}",
        "Intervals that hold 0": f"{covered:.1%}",
    }


def holm_finds_first(p_values):
    stronger = np.sort(p_values[p_values <= p_values[0]])
    return np.all(stronger * (N_COLUMNS - np.arange(len(stronger))) <= 0.05)


def power(name, design):
    counts, truth = np.zeros(4), design.effect
    truth /= np.hypot(1, truth) if design.kind == "number" else 1
    if design.counts:  # Cohen's d is in standard deviations of the subjects' means
        truth /= np.average(np.divide(1, design.counts), weights=design.sizes) ** 0.5
    for table, y, tests in design.studies():
        if design.kind == "number":
            p_values = stats.pearsonr(table, y[:, None]).pvalue
        else:
            test = stats.ttest_rel if design.kind == "pairs" else stats.ttest_ind
            p_values = test(table[y == 1], table[y == 0]).pvalue
        holm = [holm_finds_first(p) for p in (tests.p_value, p_values)]
        counts += [tests.is_finding[0], *holm, tests.low[0] < truth < tests.high[0]]
    labels = [
        "Found",
        "By Holm on the same tests",
        "By Holm on Student's",
        "Interval holds the effect",
    ]
    return {"One effect": name} | {
        k: f"{n / N_STUDIES:.1%}" for k, n in zip(labels, counts, strict=True)
    }


def memory(x, second, rng):
    return signal.lfilter([1], [1, -0.5 - 0.3 * second], x)


def low_pass(x, second, rng):
    return signal.sosfilt(signal.butter(4, 0.06 + 0.03 * second, output="sos"), x)


def power_law(x, second, rng):
    spectrum = np.fft.rfft(x)
    return np.fft.irfft(spectrum * np.arange(1, len(spectrum) + 1) ** (-0.7 - 0.5 * second))


def drifting(x, second, rng):
    return memory(x, second, rng).cumsum()


def rhythm(x, second, rng):
    wave = np.sin(rng.uniform(0.45, 0.55) * np.arange(len(x)) + rng.uniform(0, 7))
    return memory(x, 0, rng) + (1 + 2 * second) * wave


def skewed(x, second, rng):
    return np.exp(0.8 * stats.zscore(memory(x, second, rng)))


def coarse(x, second, rng):
    return np.round(4 * stats.zscore(memory(x, second, rng)))


def stairs(x, second, rng):
    return np.round(10 * stats.zscore(low_pass(x, second, rng)))


def chaos(x, second, rng):
    """The logistic map, shuffled in the first group, under 20% noise."""
    orbit = [rng.random()]
    for _ in x[1:]:
        orbit.append(3.999 * orbit[-1] * (1 - orbit[-1]))
    return stats.zscore(orbit if second else rng.permutation(orbit)) + 0.2 * x


SIGNALS = {
    "Autoregressive memory": memory,
    "Cut-off of a low-pass filter": low_pass,
    "Exponent of a power law": power_law,
    "Memory of a random walk's steps": drifting,
    "Strength of a rhythm": rhythm,
    "Memory, seen through an exponential": skewed,
    "Memory, coarsely quantised": coarse,
    "Cut-off, coarsely quantised": stairs,
    "Not the spectrum: chaos against its shuffle": chaos,
}


def spectrum(name, make):
    verdicts, y = [], np.arange(N_SUBJECTS) % 2
    for rng in map(np.random.default_rng, range(N_SPECTRUM_STUDIES)):
        X = [make(rng.normal(size=2 * LENGTH), second, rng)[-LENGTH:] for second in y]
        findings = find_differences(X, y, checks="spectrum", n_permutations=N_PERMUTATIONS).findings
        nonlinear = findings[~findings["measure"].isin(["mean", "standard_deviation"])]
        verdicts.append(nonlinear["beyond_spectrum"].to_numpy(bool))
    return {
        "The groups differ in": name,
        "Findings": sum(map(len, verdicts)),
        "Called beyond the spectrum": f"{np.concatenate(verdicts).mean():.1%}",
    }


if __name__ == "__main__":
    parts = {
        "errors": (errors, WITHOUT_EFFECT),
        "power": (power, WITH_EFFECT),
        "spectrum": (spectrum, SIGNALS),
    }
    for part in [name for name in parts if name in sys.argv] or parts:
        run, cases = parts[part]
        report(f"differences_{part}", [run(*case) for case in cases.items()], blind=False)
