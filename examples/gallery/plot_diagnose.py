"""
Is this signal chaotic?
=======================

:func:`~sklchaos.diagnose` answers in one call. The first signal is the Lorenz system, recorded with
5% noise by an 8-bit converter. See :doc:`/guide/diagnose`.
"""

import matplotlib.pyplot as plt
from statsmodels.datasets import elnino

from sklchaos import diagnose
from sklchaos.datasets import quantize, simulate
from sklchaos.measures import surrogates

x = quantize(simulate("lorenz", 4000, dt=0.03, noise=0.05, random_state=0)[0])
report = diagnose(x, dt=0.03)
print(report)
report.plot()

# %%
# A surrogate has the same values and the same spectrum, but no dynamics behind them.

report = diagnose(surrogates(x, 1, random_state=0)[0], dt=0.03)
print(report)
report.plot()

# %%
# A real recording
# ----------------
# The temperature of the sea off Peru, by month from 1950 to 2010, comes with statsmodels (US
# National Oceanic and Atmospheric Administration). The seasons rule it. Read the report's last line
# too: sixty years are too few to rule out a weak chaos.

temperature = elnino.load_pandas().data.drop(columns="YEAR").to_numpy().ravel()
report = diagnose(temperature)
print(report)
report.plot()
plt.show()
