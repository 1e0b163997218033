"""The records of the MIT-BIH Arrhythmia Database, with the beats that cardiologists marked."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from sklchaos import Recording, read_recording
from sklchaos.datasets._named._mitbih import BEATS

# Records that are paced, or have fibrillation, flutter or a sick sinus for long stretches.
NO_SINUS_RHYTHM = {102, 104, 107, 201, 202, 203, 207, 210, 217, 219, 221, 222, 232}


def records(data: Path, *, sinus_only: bool = False) -> Iterator[tuple[Recording, pd.DataFrame]]:
    """Lead MLII of each record, and those of its annotations that are beats."""
    for header in sorted((data / "mitdb").glob("*.hea")):
        if not (sinus_only and int(header.stem) in NO_SINUS_RHYTHM):
            ecg = read_recording(header, channels="MLII")
            yield ecg, ecg.annotations[ecg.annotations["label"].isin(BEATS)]
