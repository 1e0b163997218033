"""Tests of many columns at once, with the subject as the unit.

A ``Contrast`` reduces each subject to one score and asks one question of those scores. ``estimate``
answers it for every column, and ``correct`` allows for all the columns and contrasts together.
"""

from sklchaos._inference._contrasts import (
    FEWEST_SUBJECTS,
    Cells,
    Contrast,
    compare_classes,
    follow_number,
)
from sklchaos._inference._correction import Corrected, correct
from sklchaos._inference._counts import Rows, with_missed_tails
from sklchaos._inference._effects import detectable_effect, effect_sizes
from sklchaos._inference._outliers import far_out
from sklchaos._inference._regression import Estimates, estimate, is_testable
