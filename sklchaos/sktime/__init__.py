"""Adapters to and from sktime. They need ``sklchaos[sktime]``."""

from sklchaos._core.optional import require

require("sktime", "sktime")

from sklchaos.evaluation import grouped_folds  # noqa: E402
from sklchaos.forecasting._sktime import SktimeForecaster  # noqa: E402
from sklchaos.sktime._adapters import (  # noqa: E402
    SktimeClassifier,
    SktimeRegressor,
    SktimeTransformer,
)
from sklchaos.sktime._clusterer import SktimeClusterer  # noqa: E402
from sklchaos.sktime._from_sktime import FromSktime  # noqa: E402

__all__ = [
    "FromSktime",
    "SktimeClassifier",
    "SktimeClusterer",
    "SktimeForecaster",
    "SktimeRegressor",
    "SktimeTransformer",
    "grouped_folds",
]
