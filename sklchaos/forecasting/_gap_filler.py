"""Gap filling as a step of a pipeline."""

from dataclasses import KW_ONLY, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils import Tags
from tqdm.auto import tqdm

from sklchaos._core.batch import Batch
from sklchaos._core.descriptions.context import Context
from sklchaos._core.descriptions.marks import without_marks
from sklchaos._core.estimators import SeriesTransformer, with_constructor
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats
from sklchaos._core.storage.stored import CHANGED_SINCE_2, UPGRADES_OF_2
from sklchaos.forecasting._gaps import MaxGap, check_max_gap, fill_channels


@with_constructor
class GapFiller(SeriesTransformer):
    """Fill the NaN of each recording from its own dynamics, as :func:`fill_gaps` does.

    Nothing is learnt across recordings, so nothing leaks between folds. Put it before the
    segmenter: a window alone shows little of the dynamics.

    Parameters
    ----------
    max_gap : int or "auto", default="auto"
        The longest gap to fill, in samples. "auto" refuses one that cannot be inferred.
    bounds : "auto", None or (low, high), default="auto"
        The values that no fill passes, as for :class:`ChaosForecaster`.
    n_jobs : int, optional
        The number of joblib workers that share the recordings.
    verbose : bool, default=False
        Whether to show a progress bar.

    Examples
    --------
    >>> import numpy as np
    >>> from sklchaos import GapFiller
    >>> X = np.sin(np.outer([0.2, 0.3], np.arange(300)))
    >>> broken = X.copy()
    >>> broken[0, 100:120] = np.nan
    >>> np.allclose(GapFiller().fit_transform(broken), X, atol=1e-3)
    True
    """

    max_gap: MaxGap = "auto"
    _: KW_ONLY
    bounds: Any = "auto"
    n_jobs: int | None = None
    verbose: bool = False

    def _learn(self, recordings: Batch, y: Any) -> None:
        check_max_gap(self.max_gap)

    def _transform(self, recordings: Batch) -> Any:
        recordings.require_room("Put this step before the segmenter, or pass fewer recordings.")
        work = partial(
            _fill_recording,
            max_gap=self.max_gap,
            bounds=self.bounds,
            dt=recordings.description.dt,
            context=recordings.context,
        )
        filled = parallel_map(work, enumerate(recordings), self.n_jobs)
        progress = tqdm(filled, total=len(recordings), unit="recording", disable=not self.verbose)
        output = self._hand_on(recordings.restore(list(progress)), recordings)
        if recordings.context.marked is not None:
            output[:] = [replace(r, annotations=without_marks(r.annotations)) for r in output]
        return output

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _fill_recording(
    item: tuple[int, Any], max_gap: MaxGap, bounds: Any, dt: float | None, context: Context
) -> Floats:
    index, windows = item[0], np.array(item[1], np.float64)
    # A channel that is marked bad stays missing.
    present = ~(np.isnan(windows).all(axis=(0, 2)) & context.is_marked(index))
    try:
        windows[:, present] = [
            fill_channels(window, max_gap, bounds, dt) for window in windows[:, present]
        ]
    except ValueError as error:
        raise ValueError(f"{context.name(index)}: {error}") from None
    return windows


UPGRADES_OF_2["GapFiller"] = lambda state: state.update(bounds=None)
CHANGED_SINCE_2["GapFiller"] = lambda state: "the fills, most of all those within a season"
