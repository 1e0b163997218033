"""Signals that imitate chaos, made without the library and without its training corpus."""

import numpy as np
from scipy import signal


def beats(intervals, rng, odd_share=0.0):
    """A sharp wave and a round one at each beat, or now and then an early, inverted one."""
    times = np.cumsum(intervals)[:, None]
    age = np.arange(int(times[-1, 0]) + 50) - times
    usual = np.exp(-((age / 2.5) ** 2)) + 0.3 * np.exp(-(((age - 22) / 7) ** 2))
    odd = -1.2 * np.exp(-(((age + 25) / 6) ** 2))
    x = np.where(rng.random(times.shape) < odd_share, odd, usual).sum(axis=0)
    return x + 0.01 * rng.normal(size=len(x))


def wandering_tone(rng):
    slow = np.convolve(rng.normal(size=4119), np.bartlett(120), "valid")
    return np.sin(np.cumsum(0.3 + 0.035 * slow / slow.std())) + 0.02 * rng.normal(size=4000)


def two_wandering_tones(rng):
    slow = signal.sosfilt(signal.butter(4, 0.01, output="sos"), rng.normal(size=(2, 5000)))[
        :, 1000:
    ]
    speeds = np.array([[0.5], [0.21]]) * (1 + 0.1 * slow / slow.std())
    return [1, 0.7] @ np.sin(speeds.cumsum(axis=1))


def excited_neuron(rng):
    v, w, x = -1.0, -0.6, []
    for kick in 0.1 * rng.normal(size=16_000):
        v, w = v + 0.2 * (v - v**3 / 3 - w) + kick, w + 0.016 * (v + 1.05)
        x.append(v)
    return np.array(x[::4])


def strange_not_chaotic(rng):
    """The map of Grebogi, Ott, Pelikan and Yorke, whose exponent is negative."""
    x, gain = [0.4], rng.uniform(2.4, 3.4)
    for phase in 2 * np.pi * (rng.random() + np.arange(4200) * (5**0.5 - 1) / 2):
        x.append(gain * np.cos(phase) * np.tanh(x[-1]))
    return np.array(x[200:])


LOOKALIKES = {
    "beats at random times": lambda rng: beats(rng.normal(100, 10, 50), rng),
    "many such beats": lambda rng: beats(rng.normal(70, 7, 150), rng),
    "ectopic beats": lambda rng: beats(rng.normal(100, 2, 50), rng, 0.12),
    "wandering tone": wandering_tone,
    "two wandering tones": two_wandering_tones,
    "excited neuron": excited_neuron,
    "strange, not chaotic": strange_not_chaotic,
}
