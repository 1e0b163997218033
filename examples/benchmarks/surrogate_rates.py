"""How often each surrogate test rejects at the 5% level, where its null holds and where not."""

import numpy as np
from _harness import report
from scipy.signal import lfilter, sawtooth

from sklchaos.datasets import simulate
from sklchaos.measures import surrogate_test

LENGTH, TRIALS, TRIALS_FOR_POWER = 1000, 500, 20
rng = np.random.default_rng(0)


def autoregressive(*coefficients):
    return lfilter([1], [1, *np.negative(coefficients)], rng.normal(size=2 * LENGTH))[LENGTH:]


def cycle(drift=0.0):
    """A sawtooth at 10 to 50 samples a cycle, with 10% noise and a phase that may diffuse."""
    period = rng.uniform(10, 50)
    steps = 2 * np.pi / period + drift / np.sqrt(period) * rng.normal(size=LENGTH)
    x = sawtooth(steps.cumsum(), width=0.9)
    return x + 0.1 * x.std() * rng.normal(size=LENGTH)


def chaos(system):
    return simulate(system, LENGTH, noise=0.02, random_state=rng)[0]


METHODS = ["shuffle", "fourier", "iaaft", "pseudo_periodic"]
LINEAR, CYCLIC = ["fourier", "iaaft"], ["pseudo_periodic"]
# Each signal, with the nulls that are true of it.
SIGNALS = {
    "White noise": (autoregressive, METHODS),
    "AR(1), 0.95": (lambda: autoregressive(0.95), LINEAR),
    "AR(2), broad peak": (lambda: autoregressive(1.6, -0.8), LINEAR),
    "AR(2), broad peak, cubed": (lambda: autoregressive(1.6, -0.8) ** 3, ["iaaft"]),
    "AR(2), coherent over 20 cycles": (lambda: autoregressive(1.9, -0.995), LINEAR),
    "Noisy cycle": (cycle, CYCLIC),
    "Noisy cycle, phase drifts 0.2 rad a cycle": (lambda: cycle(0.2), CYCLIC),
    "Lorenz": (lambda: chaos("lorenz"), []),
    "Rössler": (lambda: chaos("rossler"), []),
    "Logistic map": (lambda: chaos("logistic"), []),
}


def rejection_rate(draw, method, trials):
    tests = (
        surrogate_test(draw(), method=method, n_surrogates=19, random_state=rng)
        for _ in range(trials)
    )
    return f"{np.mean([test.pvalue <= 0.05 for test in tests]):.1%}"


false_alarms, power = [], []
for name, (draw, nulls) in SIGNALS.items():
    if nulls:
        rates = {method: rejection_rate(draw, method, TRIALS) for method in nulls}
        false_alarms.append({"Signal": name, **rates})
    if nulls in ([], CYCLIC):
        others = [method for method in METHODS if method not in nulls]
        power.append(
            {"Signal": name} | {m: rejection_rate(draw, m, TRIALS_FOR_POWER) for m in others}
        )
report("surrogate_false_alarms", false_alarms, blind=False)
report("surrogate_power", power, blind=False)
