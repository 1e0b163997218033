"""The curves from which the delay and the dimension are chosen."""

from typing import Any, Self

from numpy.typing import ArrayLike

from sklchaos._core.checks import check_choice
from sklchaos.measures import EmbeddingCurve, delay_curve, dimension_curve
from sklchaos.plotting._base import BLUE, ORANGE, Display, add_legend, label_axes

DELAY, DIMENSION = "Delay (samples)", "Embedding dimension"
AXES = {
    "mutual_information": (DELAY, "Mutual information (nats)"),
    "autocorrelation": (DELAY, "Autocorrelation"),
    "false_neighbors": (DIMENSION, "Share of false neighbours"),
    "cao": (DIMENSION, "Cao's E1"),
}


class EmbeddingDisplay(Display):
    """A criterion against the delay or the dimension, with the choice marked.

    Parameters
    ----------
    curve : EmbeddingCurve
        From :func:`~sklchaos.measures.delay_curve` or :func:`~sklchaos.measures.dimension_curve`.

    Examples
    --------
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.plotting import EmbeddingDisplay
    >>> x = simulate("henon", 1000)[0]
    >>> EmbeddingDisplay.from_series(x, method="false_neighbors").curve.choice
    2
    """

    def __init__(self, curve: EmbeddingCurve) -> None:
        self.curve = curve

    @classmethod
    def from_series(
        cls, x: ArrayLike, *, method: str = "mutual_information", ax: Any = None, **options: Any
    ) -> Self:
        """Compute the curve of one criterion and draw it.

        Parameters
        ----------
        x : array-like of shape (time,)
            The series.
        method : str, default="mutual_information"
            That or ``"autocorrelation"`` for the delay; ``"false_neighbors"`` or ``"cao"`` for the
            dimension.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            ``delay`` and ``max_dimension``, for :func:`~sklchaos.measures.dimension_curve`.
        """
        check_choice("method", method, AXES)
        if AXES[method][0] == DELAY:
            return cls(delay_curve(x, method=method, **options)).plot(ax)
        return cls(dimension_curve(x, method=method, **options)).plot(ax)

    def _draw(self, ax: Any) -> None:
        curve = self.curve
        marker = "o" if len(curve.values) <= 25 else None
        ax.plot(curve.candidates, curve.values, color=BLUE, marker=marker, markersize=4)
        choice = ax.axvline(curve.choice, color=ORANGE, linestyle="--" if curve.met else ":")
        verdict = "Chosen" if curve.met else "No criterion met; fallback"
        add_legend(ax, [choice], [f"{verdict}: {curve.choice}"])
        ax.locator_params(axis="x", integer=True)
        label_axes(ax, *AXES[curve.method])
