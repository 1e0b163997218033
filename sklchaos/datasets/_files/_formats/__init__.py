"""One reader for each file format."""

from sklchaos.datasets._files._formats._biosignals import read_edf, wfdb_parts
from sklchaos.datasets._files._formats._content import (
    check_unpacked_size,
    check_zip,
    format_of,
    parsing,
    without_format,
)
from sklchaos.datasets._files._formats._dispatch import SUFFIXES, read_source
from sklchaos.datasets._files._formats._words import Words, read_words
