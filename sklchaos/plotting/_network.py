"""The links of a coupling network, as arrows."""

from typing import Any

import numpy as np

from sklchaos.measures._coupling import CouplingNetwork
from sklchaos.plotting._base import BLUE, GREY, Display

# An arrow bends by this share of its length, so that opposite ones stay apart.
BEND = 0.15


class NetworkDisplay(Display):
    """The channels on a circle, with an arrow from each cause to its effect.

    An arrow's width grows with the link's value, and its label is the lag in samples. A dotted
    line joins channels that move together within one sample.

    Parameters
    ----------
    network : CouplingNetwork
        From :func:`~sklchaos.measures.coupling_network`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos.measures import coupling_network
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> len(coupling_network([x, np.roll(x, 2) + noise]).plot().ax_.patches)
    1
    """

    _figure_size = (5.5, 5.5)

    def __init__(self, network: CouplingNetwork) -> None:
        self.network = network

    def _draw(self, ax: Any) -> None:
        from matplotlib.patches import FancyArrowPatch

        names, links = self.network.names, self.network.links
        angles = 2 * np.pi * np.arange(len(names)) / len(names)
        places = dict(zip(names, np.column_stack([-np.cos(angles), np.sin(angles)]), strict=True))
        for name, place in places.items():
            ax.plot(*place, "o", color=GREY, markersize=9)
            side = ("right", "center", "left")[1 + int(np.sign(place[0].round(1)))]
            ax.text(*1.12 * place, name, ha=side, va="center", parse_math=False)
        for first, second in self.network.simultaneous[["first", "second"]].to_numpy():
            ax.plot(*np.transpose([places[first], places[second]]), ":", color="0.7", zorder=0)
        style: dict[str, Any] = {
            "arrowstyle": "-|>",
            "mutation_scale": 16,
            "shrinkA": 8,
            "shrinkB": 8,
        }
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        for cause, effect, lag, value in links[["cause", "effect", "lag", "value"]].to_numpy():
            start, end = places[cause], places[effect]
            width = 0.8 + 2.5 * np.sqrt(value / links["value"].max())
            arc = f"arc3,rad={BEND}"
            ax.add_patch(
                FancyArrowPatch(
                    start, end, connectionstyle=arc, color=BLUE, linewidth=width, **style
                )
            )
            middle = (start + end) / 2 + BEND / 2 * (end - start)[::-1] * [1, -1]
            ax.text(*middle, str(lag), ha="center", va="center", size="small", bbox=box)
        ax.set(xlim=(-1.4, 1.4), ylim=(-1.25, 1.25), aspect="equal")
        ax.set_axis_off()
