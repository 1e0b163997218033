"""From many files to a data set: scan their names, resolve who is who, then read them."""

from sklchaos.datasets._files._folders._labels import Classes, class_of
from sklchaos.datasets._files._folders._load import load_epochs, load_files, scan_files
