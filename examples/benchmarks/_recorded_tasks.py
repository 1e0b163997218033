"""Classification tasks on real recordings, with fixed splits.

The data folder holds the files that docs/benchmarks/chaos_classifier.rst describes.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import PredefinedSplit, StratifiedKFold

N_FOLDS = 5
# Ten problems whose classes differ in their dynamics more than in their shape.
DYNAMICAL_PROBLEMS = (
    "ACSF1 Computers Earthquakes ECG200 Lightning2 PigAirwayPressure RefrigerationDevices "
    "SmallKitchenAppliances Worms WormsTwoClass"
)


class Task(NamedTuple):
    name: str
    X: np.ndarray
    y: np.ndarray
    splits: list[tuple[np.ndarray, np.ndarray]]
    groups: np.ndarray | None = None


def clinical_tasks(folder: Path) -> Iterator[Task]:
    yield bonn_eeg(folder / "bonn_eeg" / "bonn.npz")
    yield atrial_fibrillation(folder / "rr_intervals" / "afdb.npz")
    yield heart_failure(folder / "rr_intervals" / "nsr_vs_chf.npz")


def subject_tasks(folder: Path) -> Iterator[Task]:
    """Studies of many channels, in five folds by subject."""
    file = np.load(folder / "eeg_alcohol" / "eegdata.npz")
    yield _by_subject("Alcoholism, 64 EEG channels", file["X"], file["y"], file["subject"])
    file = np.load(folder / "eeg_arithmetic" / "all.npz")
    pieces = np.stack(np.split(file["X"], 6, axis=2), axis=1)
    yield _by_subject("Mental arithmetic, 19 EEG channels", pieces, file["y"], file["subject"])
    file = np.load(folder / "emg_myo" / "myo.npz")
    pieces = np.stack([file["X"][..., start : start + 100] for start in (200, 500, 800)], axis=1)
    yield _by_subject("Gestures, 8 EMG channels", pieces, file["y"], file["subject"])


def _by_subject(name: str, pieces: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> Task:
    X = pieces.reshape(-1, *pieces.shape[-2:]).astype(float)
    groups = np.unique(subjects, return_inverse=True)[1].repeat(len(X) // len(y))
    return Task(name, X, y.repeat(len(X) // len(y)), patient_folds(groups), groups)


def ucr_problems(folder: Path) -> Iterator[Task]:
    """Every problem of one channel in the folder."""
    problems = map(ucr_problem, sorted((folder / "ucr").glob("*.npz")))
    return (problem for problem in problems if problem.X.ndim == 2)


def bonn_eeg(path: Path) -> Task:
    """Five kinds of EEG. The folds are stratified, as the source does not identify people."""
    file = np.load(path)
    folds = StratifiedKFold(N_FOLDS, shuffle=True, random_state=0).split(file["X"], file["y"])
    return Task("Bonn EEG", file["X"].astype(float), file["y"], list(folds))


def atrial_fibrillation(path: Path, beats: int = 64, step: int = 640) -> Task:
    """Every tenth run of 64 beat intervals, if it is all normal or all fibrillation."""
    file = np.load(path)
    edges = file["offsets"][1:-1]
    seconds = np.split(file["rr"] / file["fs"], edges)
    rhythms = np.split(file["rhythm_names"][file["rhythm"]], edges)
    runs, labels, patients = [], [], []
    for patient, (intervals, rhythm) in enumerate(zip(seconds, rhythms, strict=True)):
        for first in range(0, len(intervals) - beats, step):
            run = slice(first, first + beats)
            if rhythm[first] in ("N", "AFIB") and (rhythm[run] == rhythm[first]).all():
                runs.append(intervals[run])
                labels.append(rhythm[first])
                patients.append(patient)
    return Task(
        "Atrial fibrillation",
        np.array(runs),
        np.array(labels),
        patient_folds(patients),
        np.array(patients),
    )


def heart_failure(path: Path, beats: int = 1000, runs_each: int = 6) -> Task:
    """Six runs of 1,000 uncleaned beat intervals, evenly spread over each patient's day."""
    file = np.load(path)
    seconds, edges = file["rr"] / file["fs"], file["offsets"]
    firsts = np.linspace(edges[:-1], edges[1:] - beats, runs_each, axis=1).astype(int)
    runs = seconds[firsts.reshape(-1, 1) + np.arange(beats)]
    patients = np.repeat(np.arange(len(firsts)), runs_each)
    return Task("Heart failure", runs, file["y"][patients], patient_folds(patients), patients)


def ucr_problem(path: Path) -> Task:
    """A problem of the UCR archive, split as the archive splits it."""
    file = np.load(path)
    X, y = (np.concatenate([file[f"{part}_train"], file[f"{part}_test"]]) for part in "Xy")
    test_fold = np.where(np.arange(len(y)) < len(file["y_train"]), -1, 0)
    return Task(path.stem, X.astype(float), y, list(PredefinedSplit(test_fold).split()))


def patient_folds(patients) -> list[tuple[np.ndarray, np.ndarray]]:
    """Patients take turns at the folds, so none is on both sides of a split."""
    return list(PredefinedSplit(np.asarray(patients) % N_FOLDS).split())
