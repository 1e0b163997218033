"""Readers of users' files and folders."""

from sklchaos.datasets._files._folders import Classes, class_of, load_epochs, load_files, scan_files
from sklchaos.datasets._files._read import read_recording
from sklchaos.datasets._files._reading import listed
