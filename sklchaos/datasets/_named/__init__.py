"""The data sets that are loaded by name."""

from sklchaos.datasets._named._chaos15 import load_chaos15
from sklchaos.datasets._named._mitbih import load_mitbih
from sklchaos.datasets._named._regimes import load_regimes
from sklchaos.datasets._named._studies import load_cascades, load_lorenz_rho, load_sinusoids
