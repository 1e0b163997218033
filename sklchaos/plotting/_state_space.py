"""Pictures of the states of a series: its attractor and its recurrence plot."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sklchaos._core.checks import check_choice
from sklchaos._core.series import as_channels, delay_vectors, dt_of, embedding_span, standardize
from sklchaos.measures import choose_embedding, recurrence_density
from sklchaos.measures._recurrence import embedding_for_metric, read_series
from sklchaos.measures._signal import autocorrelation, excerpt, turning_time
from sklchaos.measures._state_space import embedding_of
from sklchaos.plotting._base import BLUE, Display, label_axes, time_unit

MAX_STATES = 50_000
# With fewer samples to an eighth of a cycle, lines between states would hide the attractor.
SMOOTH_TURN = 1.5


class AttractorDisplay(Display):
    """The path of a system through two or three coordinates: a line for a flow, dots for a map.

    Parameters
    ----------
    states : array-like of shape (2, time) or (3, time)
        The coordinates. The middle 50,000 states are drawn. Three need 3D axes.
    labels : sequence of str, optional
        The name of each coordinate.

    Examples
    --------
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.plotting import AttractorDisplay
    >>> AttractorDisplay.from_series(simulate("henon", 2000)[0]).ax_.get_ylabel()
    'x[n + 1]'
    """

    _figure_size = (4.5, 4.2)

    def __init__(self, states: ArrayLike, *, labels: Sequence[str] | None = None) -> None:
        self.states = as_channels(states)
        check_choice("The number of coordinates", len(self.states), (2, 3))
        self.labels = labels or [f"Channel {c}" for c in range(len(self.states))]

    @classmethod
    def from_series(
        cls, x: ArrayLike, *, dimension: int = 2, delay: int | str = "auto", ax: Any = None
    ) -> Self:
        """Draw one channel against its delayed copies, or the first channels against each other.

        Parameters
        ----------
        x : array-like of shape (time,) or (channels, time)
            The series.
        dimension : {2, 3}, default=2
            The number of coordinates drawn.
        delay : int or "auto", default="auto"
            The delay in samples, for one channel.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        """
        check_choice("dimension", dimension, (2, 3))
        values = as_channels(x)
        if len(values) > 1:
            names = [str(name) for name in getattr(x, "columns", [])][:dimension]
            return cls(values[:dimension], labels=names).plot(ax)
        pair = choose_embedding(values[0], dimension, delay)
        states = delay_vectors(excerpt(values, MAX_STATES + embedding_span(*pair)), *pair, 3)
        labels = ["x[n]", *(f"x[n + {k * pair.delay}]" for k in range(1, dimension))]
        return cls(states, labels=labels).plot(ax)

    def _projection(self) -> str | None:
        return "3d" if len(self.states) == 3 else None

    def _draw(self, ax: Any) -> None:
        if len(self.states) == 3 and ax.name != "3d":
            raise ValueError('Three coordinates need axes made with projection="3d".')
        states = excerpt(self.states, MAX_STATES)
        ink = float(np.clip(60 / np.sqrt(states.shape[1]), 0.2, 2))
        if turning_time(autocorrelation(standardize(states))) >= SMOOTH_TURN:
            ax.plot(*states, color=BLUE, linewidth=ink / 2, alpha=0.8, rasterized=True)
        else:
            ax.plot(*states, ".", color=BLUE, markersize=3 * ink, mew=0, rasterized=True)
        label_axes(ax, *self.labels[:2])
        if len(states) == 3:
            ax.set_zlabel(self.labels[2], parse_math=False)
            ax.set_box_aspect(None, zoom=0.85)
            ax.locator_params(nbins=4)


class RecurrenceDisplay(Display):
    """A recurrence plot: dark where the states at two times are close.

    Parameters
    ----------
    image : array-like of shape (rows, columns)
        A recurrence matrix, or the share of recurrent cells under each pixel.
    duration : float, optional
        The time that the columns span. The default is their number.
    unit : str, default="samples"
        The unit of time.

    Examples
    --------
    >>> from sklchaos.datasets import simulate
    >>> from sklchaos.plotting import RecurrenceDisplay
    >>> x = simulate("lorenz", 2000, dt=0.02)[0]
    >>> RecurrenceDisplay.from_series(x, dt=0.02, unit="s").ax_.get_xlabel()
    'Time (s)'
    """

    _figure_size = (5.0, 4.2)

    def __init__(
        self, image: ArrayLike, *, duration: float | None = None, unit: str = "samples"
    ) -> None:
        self.image, self.duration, self.unit = np.asarray(image), duration, unit
        if self.image.ndim != 2 or not self.image.size:
            raise ValueError(
                f"image must be a matrix, got shape {self.image.shape}. For a series, use "
                "RecurrenceDisplay.from_series."
            )

    @classmethod
    def from_series(
        cls,
        x: ArrayLike,
        *,
        dt: float | None = None,
        unit: str | None = None,
        size: int = 800,
        dimension: int | str = "auto",
        delay: int | str = "auto",
        ax: Any = None,
        **options: Any,
    ) -> Self:
        """Draw the recurrence plot of a series of any length, without building its matrix.

        Parameters
        ----------
        x : array-like of shape (time,) or (channels, time)
            The series.
        dt : float, optional
            The sampling interval. By default that of a :class:`~sklchaos.Recording`, or else 1.
        unit : str, optional
            The unit of ``dt``.
        size : int, default=800
            The most pixels along a side. A pixel over many cells shows the share that recur.
        dimension, delay : int or "auto", default="auto"
            The embedding, as in :func:`~sklchaos.measures.rqa`.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            ``radius``, ``recurrence_rate``, ``metric``, ``normalize`` and ``dither``, as in
            :func:`~sklchaos.measures.rqa`.
        """
        dt, (values, metric) = (
            dt_of(x, dt),
            read_series(x, options.pop("metric", "euclidean"), True),
        )
        copies, gap = embedding_of(values, *embedding_for_metric(dimension, delay, metric))
        states = values.shape[1] - embedding_span(copies, gap)
        pixels = min(size, max(1, states))
        image = recurrence_density(
            values, pixels, dimension=copies, delay=gap, metric=metric, **options
        )
        return cls(image, duration=states * dt, unit=time_unit(dt, unit)).plot(ax)

    def _draw(self, ax: Any) -> None:
        rows, columns = self.image.shape
        width = self.duration or columns
        is_binary = self.image.dtype == bool or np.isin(self.image, (0, 1)).all()
        # The main diagonal would otherwise set the scale, and leave a long series' plot pale.
        darkest = 1 if is_binary else np.quantile(self.image[self.image > 0], 0.99)
        extent = (0, width, 0, width * rows / columns)
        picture = ax.imshow(
            self.image, cmap="Greys", vmin=0, vmax=darkest, origin="lower", extent=extent
        )
        if not is_binary:
            ax.figure.colorbar(picture, ax=ax, shrink=0.8, label="Share of recurrent pairs")
        label_axes(ax, f"Time ({self.unit})", f"Time ({self.unit})")
