"""
Find what drives what
=====================

statsmodels brings fifty years of the US economy by quarter, from the Federal Reserve Bank of St.
Louis and the Bureau of Labor Statistics. Which changes help to foretell which others, given all the
rest? See :doc:`/guide/coupling`.
"""

import matplotlib.pyplot as plt
import numpy as np
from statsmodels.datasets import macrodata

from sklchaos.measures import coupling_network
from sklchaos.plotting import CrossMappingDisplay

names = {
    "realcons": "consumption",
    "realinv": "investment",
    "realdpi": "income",
    "realgovt": "government",
    "unemp": "unemployment",
}
levels = macrodata.load_pandas().data[list(names)].rename(columns=names)
growth = np.log(levels).diff().dropna()

network = coupling_network(growth)
print(network)

_, axes = plt.subplot_mosaic("AN;BN;CN", figsize=(10, 4.2), layout="constrained")
for key, name in zip("ABC", ["consumption", "investment", "unemployment"], strict=True):
    axes[key].plot(1959 + growth.index / 4, 100 * growth[name], color="#0072B2", linewidth=1)
    axes[key].set(title=f"Growth of {name} (%)")
network.plot(axes["N"])
plt.show()

# %%
# A cause without a correlation
# -----------------------------
# Two simulated populations follow the logistic map, and the first weakly holds back the second.
# Cross mapping estimates the true cause ever better as its library of states grows. The other
# direction has no skill.

first, second = [0.4], [0.2]
for _ in range(1500):
    second.append(second[-1] * (3.7 - 3.7 * second[-1] - 0.1 * first[-1]))
    first.append(first[-1] * (3.8 - 3.8 * first[-1]))

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
pair = ("first", "second")
shown = CrossMappingDisplay.from_series(first, second, names=pair, ax=left)
CrossMappingDisplay(shown.forth, shown.back, curve="lag", names=pair).plot(right)
plt.show()
