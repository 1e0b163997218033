"""Which measures differ between groups or conditions: the table, the tests and the methods."""

from sklchaos.statistics._differences import Differences
from sklchaos.statistics._find import find_differences

__all__ = ["Differences", "find_differences"]
