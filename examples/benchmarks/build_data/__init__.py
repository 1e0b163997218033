"""Build the folder of recordings that the benchmarks read, from the public archives' own files."""

from . import archives, physionet, recordings, series

# Each folder of DATA, and how it is made.
RECIPES = {
    "attractors": archives.attractors,
    "bonn_eeg": recordings.bonn_eeg,
    "causal": series.causal,
    "change_points": archives.change_points,
    "eeg_alcohol": recordings.eeg_alcohol,
    "eeg_arithmetic": physionet.eeg_arithmetic,
    "emg_myo": recordings.emg_myo,
    "gait_treadmill": recordings.gait_treadmill,
    "gaitndd": physionet.gaitndd,
    "lab_chaos": series.lab_chaos,
    "mitdb": physionet.mitdb,
    "natural": series.natural,
    "ppg": recordings.ppg,
    "ppg_bp": recordings.ppg_bp,
    "ppg_troika": recordings.ppg_troika,
    "rr_intervals": physionet.rr_intervals,
    "tser": archives.tser,
    "ucr": archives.ucr,
    "ucr_anomaly": archives.ucr_anomaly,
    "uea": archives.uea,
}
