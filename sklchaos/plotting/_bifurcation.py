"""The long-run values of a system against one parameter, above its largest Lyapunov exponent."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_choice, check_integer
from sklchaos._core.series import Floats
from sklchaos.datasets import System, catalogue, lyapunov_spectrum, simulate
from sklchaos.measures._cycles import peaks
from sklchaos.plotting._base import BLUE, GREY, ORANGE, Display, label_axes


class BifurcationDisplay(Display):
    """A bifurcation diagram, with the largest Lyapunov exponent below it.

    Parameters
    ----------
    values : array-like of shape (values,)
        The values of the parameter.
    orbits : sequence of array-like
        For each value, the points to draw: a map's states, or a flow's peaks.
    exponents : array-like of shape (values,), optional
        The largest exponent at each value. NaN is left out.
    labels : (str, str), default=("Parameter", "State")
        The labels of the horizontal and the vertical axis.
    unit : str, default="step"
        The unit of time of the exponents.

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
        Where the diagram was drawn.
    exponent_ax_ : matplotlib.axes.Axes or None
        The axes of the exponents, which take the bottom of the space of ``ax_``.

    Examples
    --------
    >>> from sklchaos.plotting import BifurcationDisplay
    >>> BifurcationDisplay.from_system("logistic", "r", [3.2, 4.0]).exponents.round(1)
    array([-0.9,  0.7])
    """

    _figure_size = (7.0, 5.0)

    def __init__(
        self,
        values: ArrayLike,
        orbits: Any,
        exponents: ArrayLike | None = None,
        *,
        labels: tuple[str, str] = ("Parameter", "State"),
        unit: str = "step",
    ) -> None:
        self.values, self.orbits = np.asarray(values, dtype=float), orbits
        self.exponents = None if exponents is None else np.asarray(exponents, dtype=float)
        self.labels, self.unit = labels, unit

    @classmethod
    def from_system(
        cls,
        system: str | System,
        parameter: str,
        values: ArrayLike,
        *,
        variable: int = 0,
        parameters: Mapping[str, float] | None = None,
        length: int | None = None,
        n_exponents: int = 150,
        ax: Any = None,
    ) -> Self:
        """Simulate a system along one parameter, and compute the exponent from its equations.

        Parameters
        ----------
        system : str or System
            A name from :func:`~sklchaos.datasets.catalogue`, or your own system.
        parameter : str
            The name of the parameter to vary.
        values : array-like of shape (values,)
            Its values.
        variable : int, default=0
            Which variable to draw.
        parameters : dict, optional
            Other parameters that differ from their defaults.
        length : int, optional
            The samples of each run: by default 300 for a map and 2,000 for a flow.
        n_exponents : int, default=150
            At how many of the values, evenly spread, to compute the exponent. This takes most of
            the time; 0 leaves the exponents out.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        """
        if not isinstance(system, System):
            check_choice("system", system, catalogue())
        model = system if isinstance(system, System) else catalogue()[system]
        grid, is_map = np.ravel(np.asarray(values, dtype=float)), model.kind == "map"
        check_integer("variable", variable, minimum=0, maximum=len(model.start) - 1)
        count = min(check_integer("n_exponents", n_exponents, minimum=0), len(grid))
        length = (300 if is_map else 2000) if length is None else length
        fixed = dict(parameters or {})
        swept: dict[str, ArrayLike] = {**fixed, parameter: grid}
        runs = simulate(model, length, parameters=swept, n_runs=len(grid), random_state=0)
        orbits = list(runs[:, variable]) if is_map else [_peaks(run) for run in runs[:, variable]]
        exponents = np.full(len(grid), np.nan)
        for i in np.linspace(0, len(grid) - 1, count).round().astype(int):
            at = {**fixed, parameter: grid[i]}
            exponents[i] = lyapunov_spectrum(model, parameters=at, length=300, n_exponents=1)[0]
        names = model.variables  # one name for all, if the equations take a vector
        name = names[variable] if len(names) == len(model.start) else f"{names[0]}[{variable}]"
        labels = (parameter, name if is_map else f"Peaks of {name}")
        unit = "step" if is_map else "time unit"
        return cls(grid, orbits, exponents if count else None, labels=labels, unit=unit).plot(ax)

    def _draw(self, ax: Any) -> None:
        points = np.concatenate(list(self.orbits))
        columns = np.repeat(self.values, [len(orbit) for orbit in self.orbits])
        size = float(np.clip(300 / np.sqrt(max(1, len(points))), 0.8, 4))
        ax.plot(columns, points, ".", color=BLUE, ms=size, mew=0, alpha=0.5, rasterized=True)
        ax.margins(x=0.01)
        label_axes(ax, *self.labels)
        self.exponent_ax_ = None
        if self.exponents is None:
            return
        below = self.exponent_ax_ = _split_off_bottom(ax, share=0.3)
        known = np.isfinite(self.exponents)
        below.axhline(0, color=GREY, linewidth=0.8)
        below.plot(self.values[known], self.exponents[known], color=ORANGE, linewidth=1)
        # A superstable cycle's exponent is unbounded below, and would flatten the rest.
        low, high = below.get_ylim()
        if (self.exponents > 0).any():
            top = 1.15 * self.exponents[known].max()
            below.set_ylim(max(low, -2 * top), min(high, top))
        label_axes(below, self.labels[0], f"λ (nats / {self.unit})")
        ax.set_xlabel("")
        ax.tick_params(labelbottom=False)


def _split_off_bottom(ax: Any, share: float) -> Any:
    """Shrink ``ax``, and return new axes below it that the figure's layout takes into account."""
    if ax.get_subplotspec() is None:
        top, bottom = ax.get_position().splity(share)[::-1]
        ax.set_position(top)
        return ax.figure.add_axes(bottom.bounds, sharex=ax)
    rows = ax.get_subplotspec().subgridspec(2, 1, height_ratios=[1 - share, share], hspace=0.04)
    ax.set_subplotspec(rows[0])
    return ax.figure.add_subplot(rows[1], sharex=ax)


def _peaks(x: Floats) -> Floats:
    """The heights of the local maxima, from parabolas; the last value if there are none."""
    heights = peaks(np.ascontiguousarray(x))[1]
    return heights if len(heights) else x[-1:]
