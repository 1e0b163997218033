"""Delay embedding, neighbours, and local and global models. It builds on ``_signal``."""

from sklchaos.measures._state_space._analogues import find_analogues
from sklchaos.measures._state_space._dynamics import (
    Dynamics,
    delay_rows,
    fit_dynamics,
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

__all__ = [
    "CHEBYSHEV",
    "EUCLIDEAN",
    "LANES",
    "MANHATTAN",
    "MAX_SEARCH_LENGTH",
    "MIN_FORECAST_STATES",
    "NO_NOISE",
    "SAME_STATE",
    "Dynamics",
    "Embedding",
    "EmbeddingCurve",
    "EmbeddingWarning",
    "Forecaster",
    "GlobalModel",
    "SectionResult",
    "below",
    "blocks",
    "chebyshev",
    "choose_basis",
    "choose_delay",
    "choose_dimension",
    "choose_embedding",
    "choose_projection",
    "choose_theiler",
    "common_embedding",
    "delay_curve",
    "delay_rows",
    "dimension_curve",
    "embedding_of",
    "find_analogues",
    "fit_dynamics",
    "fit_global_model",
    "fit_through_noise",
    "fitting_delay",
    "load",
    "local_forecasts",
    "local_linear_weights",
    "manhattan",
    "nearest_neighbors",
    "noise_level",
    "poincare_section",
    "prediction_error",
    "project_locally",
    "return_map",
    "singular_length_needed",
    "singular_spectra",
    "singular_spectrum",
    "squared_euclidean",
    "store",
    "trace_dimensions",
    "transpose",
    "without_search",
]
