"""Delay embedding, neighbours, and local and global models. It builds on ``_signal``."""

from sklchaos.measures._state_space._analogues import find_analogues
from sklchaos.measures._state_space._dynamics import (
    Dynamics,
    delay_rows,
    find_seasons,
    fit_dynamics,
    fit_lasting_shocks,
    fit_season,
    fit_through_noise,
)
from sklchaos.measures._state_space._embedding import (
    Embedding,
    EmbeddingWarning,
    choose_delay,
    choose_dimension,
    choose_embedding,
    choose_theiler,
    common_embedding,
    embedding_of,
    fitting_delay,
    without_search,
)
from sklchaos.measures._state_space._embedding_curves import (
    EmbeddingCurve,
    Example,
    delay_curve,
    dimension_curve,
    trace_dimensions,
)
from sklchaos.measures._state_space._global_model import (
    GlobalModel,
    choose_basis,
    fit_global_model,
)
from sklchaos.measures._state_space._lanes import (
    CHEBYSHEV,
    EUCLIDEAN,
    LANES,
    MANHATTAN,
    below,
    chebyshev,
    load,
    manhattan,
    roughly_below,
    squared_euclidean,
    store,
    transpose,
)
from sklchaos.measures._state_space._local_models import (
    local_forecasts,
    local_linear_weights,
)
from sklchaos.measures._state_space._local_projection import (
    NO_NOISE,
    choose_projection,
    noise_level,
    project_locally,
)
from sklchaos.measures._state_space._neighbors import (
    MAX_SEARCH_LENGTH,
    SAME_STATE,
    blocks,
    nearest_neighbors,
)
from sklchaos.measures._state_space._prediction import (
    MIN_FORECAST_STATES,
    Forecaster,
    prediction_error,
)
from sklchaos.measures._state_space._sections import SectionResult, poincare_section, return_map
from sklchaos.measures._state_space._singular_spectrum import (
    singular_length_needed,
    singular_spectra,
    singular_spectrum,
)
from sklchaos.measures._state_space._stretching import BLOCKS, SETTLING, mean_stretching, stretching
