"""
A return map, before and after noise reduction
==============================================

Each peak of the Lorenz system decides the next. Noise hides that rule, and local projection
brings it back.
"""

import matplotlib.pyplot as plt

from sklchaos.datasets import add_noise, simulate
from sklchaos.measures import return_map
from sklchaos.plotting import SectionDisplay
from sklchaos.preprocessing import reduce_noise

z = simulate("lorenz", 10_000)[2]
noisy = add_noise(z, 0.1, random_state=0)
signals = {"Clean": z, "With 10% noise": noisy, "After reduce_noise": reduce_noise(noisy)}

_, axes = plt.subplots(1, 3, figsize=(9, 3.3), sharex=True, sharey=True, layout="constrained")
for ax, (title, signal) in zip(axes, signals.items(), strict=True):
    SectionDisplay(return_map(signal)).plot(ax)
    ax.set_title(title)
plt.show()
