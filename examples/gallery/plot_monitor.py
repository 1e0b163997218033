"""
Monitor a live signal
=====================

A classifier learns four activities from a smart watch, sktime's BasicMotions [Bagnall2018]_. Other
recordings then arrive a second at a time. At the end the sensor fails, and the monitor says
"unknown" where a plain classifier would name an activity. So it does for a few sound windows that
are unlike its 40 training recordings. See :doc:`/guide/timelines`.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sktime.datasets import load_basic_motions

from sklchaos import ChaosClassifier, Monitor

model = ChaosClassifier().fit(*load_basic_motions(split="train", return_type="numpy3D"))

X, y = load_basic_motions(split="test", return_type="numpy3D")
recorded = [x for name in ("standing", "walking", "running") for x in X[y == name][:3]]
live = np.hstack([*recorded, np.zeros((6, 200))])

monitor = Monitor(model, step=20, dt=0.1)
rows = pd.concat(monitor.update(chunk) for chunk in np.split(live, 110, axis=1))
print(rows.head(3).round(2).to_string())

_, (top, bottom) = plt.subplots(2, figsize=(9, 4), sharex=True, layout="constrained")
top.plot(np.arange(live.shape[1]) / 10, live[0], color="#0072B2", linewidth=0.7)
top.set(ylabel="Acceleration, x")
bottom.plot(rows["end"], rows["label"], "o", color="#D55E00", markersize=4)
bottom.set(xlabel="Time (s)", title="The label of the last ten seconds", ymargin=0.15)
plt.show()
