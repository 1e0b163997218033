"""Findings in plain words: how the training recordings differ with the target."""

from sklchaos._learners.explanation._explanation import Explanation, explain
from sklchaos._learners.explanation._naming import name_columns
from sklchaos._learners.explanation._search import Evidence, gather_evidence
