"""Checks of whether a model still holds for the samples that it is to continue."""

from sklchaos.forecasting._recent._breaks import LATEST, latest_break
from sklchaos.forecasting._recent._history import widths_on_history
from sklchaos.forecasting._recent._sequels import Break
