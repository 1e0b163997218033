"""
Forecast a series
=================

One forecaster, with no settings, continues three series. statsmodels brings the yearly sunspots (US
National Geophysical Data Center) and the weekly CO₂ of Mauna Loa (C. D. Keeling and T. P. Whorf).
The third is a simulated chaotic system with 2% noise. See :doc:`/guide/forecasting`.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from statsmodels.datasets import co2, sunspots

from sklchaos import ChaosForecaster, fill_gaps
from sklchaos.datasets import simulate

chaos = simulate("rossler", 2400, noise=0.02, random_state=0)[0]
spots = sunspots.load_pandas().data["SUNACTIVITY"]
tasks = {
    "Sunspots": (spots.set_axis(pd.date_range("1700", periods=len(spots), freq="YS")), 33),
    "CO₂ (ppm)": (co2.load_pandas().data["co2"], 260),
    "Rössler system": (pd.Series(chaos), 400),
}

_, axes = plt.subplots(3, figsize=(9, 6), layout="constrained")
for ax, (name, (series, horizon)) in zip(axes, tasks.items(), strict=True):
    forecaster = ChaosForecaster().fit(series[:-horizon])
    future = series.index[-horizon:]
    lower, upper = forecaster.predict_interval(horizon)
    ax.plot(series[-2 * horizon :], "k", linewidth=0.7, label="Truth")
    ax.plot(future, forecaster.predict(horizon), color="#0072B2", label="Forecast")
    ax.fill_between(future, lower, upper, color="#0072B2", alpha=0.2, label="90% interval")
    ax.set(ylabel=name)
axes[1].legend(ncols=3, loc="upper left")
plt.show()

# %%
# Fill a gap, and make a new signal
# ---------------------------------
# See :doc:`/guide/gaps`.

broken = chaos[:2000].copy()
broken[1000:1060] = np.nan

_, (top, bottom) = plt.subplots(2, figsize=(9, 4), layout="constrained")
top.plot(np.arange(1000, 1060), fill_gaps(broken)[1000:1060], "#0072B2", linewidth=3, label="Fill")
top.plot(np.arange(900, 1160), chaos[900:1160], "k", linewidth=0.7, label="Truth")
top.set_title("A gap of two cycles")
top.legend(ncols=2, loc="lower left", fontsize="small")
bottom.plot(np.asarray(forecaster.sample(600, random_state=0)), color="#0072B2")
bottom.set(title="A new signal with the same dynamics", xlabel="Sample")
plt.show()
