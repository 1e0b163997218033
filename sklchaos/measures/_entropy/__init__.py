"""Entropies and complexities. It builds on ``_signal``."""

from sklchaos.measures._entropy._complexity_bounds import complexity_bounds
from sklchaos.measures._entropy._dispersion import count_words, dispersion_entropy
from sklchaos.measures._entropy._fuzzy import MAX_POWER, fuzzy_entropy
from sklchaos.measures._entropy._lempel_ziv import lempel_ziv_complexities, lempel_ziv_complexity
from sklchaos.measures._entropy._multiscale import Entropy, block_sizes, multiscale_entropy
from sklchaos.measures._entropy._ordinal import (
    MAX_PATTERN,
    TIES,
    ordinal_distribution,
    ordinal_shares,
    permutation_entropy,
    statistical_complexity,
)
from sklchaos.measures._entropy._pattern_counts import pattern_shares
from sklchaos.measures._entropy._sample_entropy import approximate_entropy, sample_entropy
from sklchaos.measures._entropy._shannon import (
    complexities,
    complexity_of,
    entropies,
    shannon_entropy,
)
from sklchaos.measures._entropy._spectral_entropy import spectral_entropies, spectral_entropy
from sklchaos.measures._entropy._template_matches import count_matches
from sklchaos.measures._entropy._weighted_permutation import weighted_permutation_entropy
