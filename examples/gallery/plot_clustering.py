"""
Find kinds, with no labels
==========================

Eighty recordings of a smart watch, sktime's BasicMotions [Bagnall2018]_, go in without their labels
and without a number of clusters. We look at the labels only afterwards. See
:doc:`/guide/clustering`.
"""

import matplotlib.pyplot as plt
import pandas as pd
from sktime.datasets import load_basic_motions

from sklchaos import ChaosClusterer

X, activities = load_basic_motions(return_type="numpy3D")
clusterer = ChaosClusterer().fit(X)
print(pd.crosstab(activities, clusterer.labels_, rownames=["activity"], colnames=["cluster"]))

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
clusterer.plot(ax=left)
clusterer.plot(color_by=activities, ax=right)
left.set_title("The clusters that it found")
right.set_title("What the wearer did")
plt.show()
