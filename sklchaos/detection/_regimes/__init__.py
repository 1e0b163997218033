"""The tests of a change, the search with them, and the states of the regimes that they part."""

from sklchaos.detection._regimes._findings import groups_of, merge
from sklchaos.detection._regimes._search import MIN_STRETCH
from sklchaos.detection._regimes._states import label_states
from sklchaos.detection._regimes._watch import SHORTEST, Watch
