"""From the columns of a table, whatever its format, to recordings."""

from sklchaos.datasets._files._tables._convert import table_readings
from sklchaos.datasets._files._tables._dates import is_moment, iso_moments, parse_moments
from sklchaos.datasets._files._tables._ramps import MIN_ROWS
from sklchaos.datasets._files._tables._table import Column, Table, number_text
