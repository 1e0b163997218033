"""Random networks. Each maker returns (series, time), and the links as {(cause, effect): lag}."""

import numpy as np
from scipy.integrate import odeint

TRANSIENT = 200
CURVES = (
    lambda x: x,
    lambda x: x + 5 * x**2 * np.exp(-(x**2) / 20) / 3,
    lambda x: 2 * np.tanh(2 * x),
    lambda x: 2 * np.abs(x),
    lambda x: 2 * np.sin(2 * x),
)


def random_links(rng, size, longest):
    """As many links as variables, none in both directions."""
    pairs = np.transpose(np.triu_indices(size, 1))
    chosen = rng.permuted(rng.permutation(pairs)[:size], axis=1)
    return {(int(a), int(b)): int(rng.integers(1, longest + 1)) for a, b in chosen}


def stochastic(rng, size, length, curves=CURVES[:1], season=0.0):
    """Autoregressions that drive each other through the curves, drawn until they are stable."""
    while True:
        links, memory = random_links(rng, size, 3), rng.uniform(0, 0.9, size)
        gains = rng.choice([-1, 1], size) * rng.uniform(0.15, 0.4, size)
        shapes = rng.choice(curves, size)
        x = rng.normal(size=(size, TRANSIENT + length))
        x += season * np.sin(np.pi * np.arange(x.shape[1]) / 6 + rng.uniform(0, 7, (size, 1)))
        for t in range(3, x.shape[1]):
            x[:, t] = (x[:, t] + memory * x[:, t - 1]).clip(-1e3, 1e3)
            for ((cause, effect), lag), gain, shape in zip(
                links.items(), gains, shapes, strict=True
            ):
                x[effect, t] += gain * shape(x[cause, t - lag])
        if np.abs(x).max() < 50:
            return x[:, TRANSIENT:], links


def linear(rng, size, length):
    return stochastic(rng, size, length)


def seasonal(rng, size, length):
    return stochastic(rng, size, length, season=2.0)


def nonlinear(rng, size, length):
    return stochastic(rng, size, length, CURVES)


def logistic(rng, size, length, noise=0.0):
    """Competing populations, as in Sugihara's example."""
    links, rates = random_links(rng, size, 2), rng.uniform(3.7, 3.8, size)
    gains, x = rng.uniform(0.03, 0.15, size), rng.uniform(0.2, 0.7, (size, TRANSIENT + length))
    for t in range(2, x.shape[1]):
        growth = rates * (1 - x[:, t - 1])
        for ((cause, effect), lag), gain in zip(links.items(), gains, strict=True):
            growth[effect] -= gain * x[cause, t - lag]
        x[:, t] = np.abs(x[:, t - 1] * growth)
    x = x[:, TRANSIENT:]
    return x + noise * x.std(axis=1, keepdims=True) * rng.normal(size=x.shape), links


def noisy_logistic(rng, size, length):
    return logistic(rng, size, length, noise=0.1)


def henon(rng, size, length):
    links, x = random_links(rng, size, 1), rng.uniform(0, 0.3, (size, TRANSIENT + length))
    mixing = np.zeros((size, size))
    for cause, effect in links:
        mixing[effect, cause] = 1
    mixing *= rng.uniform(0.1, 0.3, (size, 1)) / np.maximum(mixing.sum(axis=1, keepdims=True), 1)
    mixing += np.diag(1 - mixing.sum(axis=1))
    for t in range(2, x.shape[1]):
        x[:, t] = (1.4 - (mixing @ x[:, t - 1]) ** 2 + 0.3 * x[:, t - 2]).clip(-2, 2)
    return x[:, TRANSIENT:], links


def lorenz(rng, size, length):
    """Lorenz systems that pull at each other's first variable, which alone is seen."""
    links, pull = random_links(rng, size, 1), np.zeros((size, size))
    for cause, effect in links:
        pull[effect, cause] = rng.uniform(0.5, 2)
    pull -= np.diag(pull.sum(axis=1))

    def field(state, _):
        x, y, z = state.reshape(3, -1)
        return np.concatenate([10 * (y - x) + pull @ x, x * (28 - z) - y, x * y - 8 / 3 * z])

    times = 0.05 * np.arange(TRANSIENT + length)
    return odeint(field, rng.normal(5, 3, 3 * size), times, rtol=1e-6)[TRANSIENT:, :size].T, links
