"""
Find which measures differ
==========================

The outline of a leaf is a series: its distance from the centre, all the way round. These are two
species from sktime's OSULeaf [Dau2019]_. Each leaf gives one series, and so counts as one subject.
See :doc:`/guide/differences`.
"""

import textwrap

import matplotlib.pyplot as plt
import numpy as np
from sktime.datasets import load_osuleaf

from sklchaos import find_differences

X, species = load_osuleaf(split="train", return_type="numpy2D")
chosen = np.isin(species, ["1", "4"])
X, species = X[chosen], np.char.add("species ", species[chosen])

result = find_differences(X, species, groups=np.arange(len(X)))

figure, axes = plt.subplot_mosaic("AC;BC", figsize=(10, 3.8), layout="constrained")
for key, name, color in zip("AB", np.unique(species), ["#0072B2", "#D55E00"], strict=True):
    axes[key].plot(X[species == name][0], color=color)
    axes[key].set(title=f"A leaf of {name}", ylabel="Distance")
axes["B"].set_xlabel("Position on the outline")
result.plot(ax=axes["C"])
plt.show()

# %%
# The findings, and every leaf's value
# ------------------------------------

print(result)
result.plot_subjects()
plt.show()

# %%
# The methods, for a paper
# ------------------------

print(textwrap.fill(result.methods.partition("\n\n")[0], 90))
