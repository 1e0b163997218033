"""The share of 10% white noise that local projection leaves, beside the best linear filter."""

import numpy as np
from _harness import report
from scipy.ndimage import uniform_filter1d

from sklchaos.datasets import add_noise, simulate
from sklchaos.preprocessing import reduce_noise

LENGTH = 5000
DESIGN_SYSTEMS = ["henon", "logistic", "lorenz", "rossler"]
OTHER_SYSTEMS = [
    "lozi", "tinkerbell", "generalized_henon", "chua", "ueda", "mackey_glass", "hyperchaotic_jerk",
]  # fmt: skip

rows = []
for name in DESIGN_SYSTEMS + OTHER_SYSTEMS:
    x = simulate(name, LENGTH, random_state=1)[0]
    noisy = add_noise(x, 0.1, random_state=1)
    noise = (noisy - x).std()
    power = uniform_filter1d(np.abs(np.fft.rfft(x - x.mean())) ** 2 / LENGTH, 15)
    gain = power / (power + noise**2)
    filtered = x.mean() + np.fft.irfft(gain * np.fft.rfft(noisy - x.mean()))
    rows.append(
        {
            f"System, {LENGTH:,} samples": name,
            "reduce_noise": f"{(reduce_noise(noisy) - x).std() / noise:.2f}",
            "Best linear filter": f"{(filtered - x).std() / noise:.2f}",
            "Blind": "no" if name in DESIGN_SYSTEMS else "yes",
        }
    )
report("noise_reduction", rows)
