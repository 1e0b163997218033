"""Why a model gave one recording its answer: which properties, channels and moments decided."""

from sklchaos._learners.reasons._inquiry import Question, find_reasons, typical_rows
from sklchaos._learners.reasons._reasons import Reasons
