"""EEG, EMG, pulses and a walk, from other places than PhysioNet."""

from pathlib import Path

import numpy as np
import pandas as pd

from .recipe import Files, find, github_file, github_zip, made_from
from .series import r_object

BONN_SETS = "ZONFS"
BONN_MIRROR = "https://github.com/cesium-ml/cesium-data/raw/main/andrzejak"
N_GESTURES = 7
RUNNERS = ["01_TYPE01", "03_TYPE02", "04_TYPE02", "06_TYPE02", "08_TYPE02", "11_TYPE02"]


@made_from({f"{label}.zip": f"{BONN_MIRROR}/{label}.zip" for label in BONN_SETS})
def bonn_eeg(raw: Path) -> Files:
    """One set's files end in ``.TXT``, the others' in ``.txt``."""
    paths = [path for label in BONN_SETS for path in find(raw, f"{label}[0-9][0-9][0-9].*")]
    X = [np.loadtxt(path, np.int16) for path in paths]
    yield "bonn.npz", {"X": X, "y": [path.name[0] for path in paths], "fs": 173.61}


@made_from(github_file("cran/eegkitdata", "data/eegdata.rda"))
def eeg_alcohol(raw: Path) -> Files:
    """The table has a row for each sample, in order. One trial stands in it twice."""
    table = r_object(raw / "eegdata.rda").drop_duplicates(["subject", "trial", "channel", "time"])
    trials, channels = table.drop_duplicates(["subject", "trial"]), table["channel"].unique()
    arrays = {
        "X": table["voltage"].to_numpy(np.float32).reshape(len(trials), len(channels), -1),
        "y": trials["group"].tolist(),
        "subject": trials["subject"].tolist(),
        "trial": trials["trial"].tolist(),
        "channels": channels.tolist(),
    }
    yield "eegdata.npz", arrays | {"fs": 256}


@made_from(github_zip("UlysseCoteAllard/MyoArmbandDataset"))
def emg_myo(raw: Path) -> Files:
    """The first round of each person, cut to the shortest gesture. The gestures take turns."""
    paths = find(raw, "EvaluationDataset/*/training0/classe_*.dat")
    gestures = [np.fromfile(path, "<i2").reshape(-1, 8).T for path in paths]
    length = min(gesture.shape[1] for gesture in gestures)
    arrays = {
        "X": np.array([gesture[:, :length] for gesture in gestures], np.int8),
        "y": [int(path.stem.removeprefix("classe_")) % N_GESTURES for path in paths],
        "subject": [path.parts[-3] for path in paths],
    }
    yield "myo.npz", arrays | {"fs": 200}


@made_from({"PPG-BP.zip": "https://figshare.com/ndownloader/files/9441097"})
def ppg_bp(raw: Path) -> Files:
    """Three waves of each person, cut to the usual 2.1 s."""
    (sheet,) = find(raw, "PPG-BP dataset.xlsx")
    people, waves = pd.read_excel(sheet, header=1), sheet.with_name("0_subject")
    X = [
        [np.loadtxt(waves / f"{person}_{take}.txt")[:2100] for take in (1, 2, 3)]
        for person in people["subject_ID"]
    ]
    yield "ppg.npz", {"X": np.array(X, np.int16), "subject": people["subject_ID"], "fs": 1000}
    yield "subjects.csv", people


@made_from(github_zip("udacity/nd320-c4-wearable-data-project-starter"))
def ppg_troika(raw: Path) -> Files:
    for name in (f"{kind}_{runner}.mat" for kind in ("DATA", "REF") for runner in RUNNERS):
        yield name, find(raw, name)[0]


@made_from(
    github_file("PIA-Group/BioSPPy", "examples/ppg.txt", "691d0e705e81")
    | github_file(
        "paulvangentcom/heartrate_analysis_python", "heartpy/data/data2.csv", "6f8305c43511"
    )
)
def ppg(raw: Path) -> Files:
    yield "biosppy_ppg.txt", raw / "ppg.txt"
    yield "heartpy_data2.csv", raw / "data2.csv"


@made_from(github_file("SjoerdBruijn/LocalDynamicStability", "testdata.mat", "5e2a33fa18e7"))
def gait_treadmill(raw: Path) -> Files:
    yield "testdata.mat", raw / "testdata.mat"
