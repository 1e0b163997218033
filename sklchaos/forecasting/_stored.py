"""Forecasters of release 0.2.0: the local model or one autoregression, with nothing taken out."""

import numpy as np

from sklchaos._core.storage.stored import State
from sklchaos.forecasting._baseline import Baseline
from sklchaos.forecasting._blend import Blend
from sklchaos.forecasting._members import Member, Recipe
from sklchaos.forecasting._mixture import Mixture
from sklchaos.forecasting._reading import Stretch
from sklchaos.forecasting._runs import Runs
from sklchaos.forecasting._scale import scale_of
from sklchaos.forecasting._terms import Clock


def upgrade(state: State) -> None:
    """Put the stored models where today's forecaster looks for them. Nothing is fitted again."""
    if "_dynamics" not in state:
        return
    dynamics, scale = state["_dynamics"], state.pop("_scale")
    runs, linear = Runs.whole(dynamics.values), dynamics.linear
    members = [Member(Recipe(), Clock(), model, np.empty((0, 1))) for model in linear.models]
    blends = [Blend(runs.channel(c), member) for c, member in enumerate(members)]
    linear.__dict__.update(runs=runs, blends=blends, reach=linear.window)
    if dynamics is not linear:
        local = dynamics.model
        mixture = Mixture([local], None, dynamics.horizon, runs.length)
        baseline = Baseline.none(len(members))
        dynamics.__dict__.update(
            name="local", runs=runs, local=local, mixture=mixture, baseline=baseline
        )
    state.update(
        bounds=None,
        bounds_=np.outer([-np.inf, np.inf], np.ones(len(members))),
        n_inputs_in_=0,
        _scales=(scale, scale_of(runs.inputs)),
        _heights=-scale.apply(np.zeros((len(members), 1)))[:, 0],
        _runs=runs,
        _end=Stretch(runs, np.empty((0, 0)), None),
        _input_description=None,
    )
