"""Recurrence plots and what is counted in them. It builds on ``_state_space``."""

from sklchaos.measures._recurrence._categories import as_codes, holds_categories, read_series
from sklchaos.measures._recurrence._graph_measures import GRAPH_MEASURES
from sklchaos.measures._recurrence._microstates import MicrostateResult, count_states, microstates
from sklchaos.measures._recurrence._network import RecurrenceNetworkResult, recurrence_network
from sklchaos.measures._recurrence._pictures import (
    MAX_PICTURE_SIZE,
    MAX_PIXELS,
    recurrence_density,
    recurrence_matrix,
)
from sklchaos.measures._recurrence._profile import DiagonalProfileResult, diagonal_profile
from sklchaos.measures._recurrence._rqa import BACKENDS, rqa, sliding_rqa
from sklchaos.measures._recurrence._rqa_bands import rqa_batch
from sklchaos.measures._recurrence._rqa_measures import RQA_MEASURES, RQAResult
from sklchaos.measures._recurrence._rqa_pairs import cross_rqa, joint_rqa
from sklchaos.measures._recurrence._rqa_pyrqa import rqa_with_pyrqa
from sklchaos.measures._recurrence._settings import (
    LineSettings,
    PlotOptions,
    PlotSettings,
    Threshold,
    column_names,
    embedding_for_metric,
    line_settings,
    plot_settings,
)
from sklchaos.measures._recurrence._visibility import (
    MIN_VISIBILITY_LENGTH,
    VISIBILITY_KINDS,
    VisibilityGraphResult,
    visibility_graph,
)
