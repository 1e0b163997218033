"""
The road to chaos
=================

As the parameter of the logistic map grows, its cycle doubles again and again until the motion is
chaotic. The Lyapunov exponent, computed from the equation, is positive exactly there. The dots on
it are estimates from 2,000 samples alone: where the motion is periodic, there is none.
"""

import matplotlib.pyplot as plt
import numpy as np

from sklchaos.datasets import simulate
from sklchaos.measures import largest_lyapunov
from sklchaos.plotting import BifurcationDisplay

display = BifurcationDisplay.from_system("logistic", "r", np.linspace(3.4, 4, 600))

values = np.linspace(3.41, 3.99, 15)
runs = simulate("logistic", 2000, parameters={"r": values}, n_runs=len(values), random_state=0)
estimates = [largest_lyapunov(run).exponent for run in runs]
display.exponent_ax_.plot(values, estimates, "k.", label="Estimated from the series")
display.exponent_ax_.legend(loc="lower right", fontsize="small")
plt.show()
