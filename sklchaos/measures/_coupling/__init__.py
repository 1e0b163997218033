"""Whether and how two series are coupled. It builds on ``_state_space``."""

from sklchaos.measures._coupling._cross_mapping import (
    CrossMappingResult,
    SynchronyWarning,
    cross_mapping,
)
from sklchaos.measures._coupling._mutual_information import mutual_information
from sklchaos.measures._coupling._network import CouplingNetwork, coupling_network
from sklchaos.measures._coupling._pair import coupling_length, delay_and_theiler, longest_delay
from sklchaos.measures._coupling._phase_synchrony import phase_synchrony
from sklchaos.measures._coupling._time_shifts import MAX_SURROGATES, CouplingResult
from sklchaos.measures._coupling._transfer_entropy import (
    LONGEST_LAG,
    TransferEntropyResult,
    transfer_entropy,
)
