"""EEG as MNE and BIDS keep it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklchaos import ChaosDatasetLoader
from sklchaos.datasets import load_files, read_recording

mne, edfio = pytest.importorskip("mne"), pytest.importorskip("edfio")

NAMES = ["Fz", "Cz", "Pz"]
EEG = np.random.default_rng(0).normal(size=(3, 3000)) * 1e-5
EVENTS = pd.DataFrame(
    {"onset": [1.5, 11.5, 14], "duration": [9, 9, 1], "trial_type": ["open", "closed", "BAD_blink"]}
)


def annotated_raw(first=700):
    raw = mne.io.RawArray(EEG, mne.create_info(NAMES, 100, "eeg"), first, verbose="error")
    return raw.set_annotations(mne.Annotations(*EVENTS.to_numpy().T.tolist()))


@pytest.mark.parametrize(
    ("name", "writer"), [("a_raw.fif", "mne"), ("a.vhdr", "pybv"), ("a.set", "eeglabio")]
)
def test_formats_that_mne_reads(tmp_path, name, writer):
    pytest.importorskip(writer)
    # EEGLAB's format has no first sample, and MNE 1.8 writes its events as if it had.
    raw = annotated_raw(0 if writer == "eeglabio" else 700)
    if writer == "mne":
        raw.save(tmp_path / name, verbose="error")
    else:
        raw.export(tmp_path / name, verbose="error")
    recording = read_recording(tmp_path / name)
    assert_allclose(recording.signal, EEG, atol=1e-10)
    assert (recording.dt, recording.channel_names, recording.units) == (0.01, NAMES, ["V"] * 3)
    assert recording.bad_spans.tolist() == [[1400, 1500]]
    data = load_files(tmp_path, epoch=3, during=["open", "closed"])
    assert data.origins["onset"].tolist() == [1.5, 4.5, 7.5, 17.5]
    assert data.y.tolist() == ["open"] * 3 + ["closed"]


def test_raws_are_cut_by_condition_and_labelled_by_diagnosis():
    raws = [annotated_raw(), annotated_raw()]
    assert ChaosDatasetLoader(raws[0], epoch=4).load().y.tolist() == ["open", "closed"]
    options = {"epoch": 4, "during": "open", "target": ["ill", "well"]}
    data = ChaosDatasetLoader(raws, **options).load()
    assert (data.y.tolist(), data.groups) == (["ill", "ill", "well", "well"], None)
    assert_allclose(data.X[1], EEG[:, 550:950])
    assert ChaosDatasetLoader(raws, groups=[7, 8], **options).load().groups.tolist() == list("7788")


def test_triggers_and_twins_in_an_edf_file(tmp_path):
    labels = ["T8-P8", "Status", "T8-P8", "Event marker", "DIG DTRIG"]
    signals = [edfio.EdfSignal(EEG[0] * 1e6, 100, label=label) for label in labels]
    edfio.Edf(signals).write(tmp_path / "a.edf")
    assert read_recording(tmp_path / "a.edf").channel_names == ["T8-P8", "T8-P8.1"]
    assert read_recording(tmp_path / "a.edf", channels="Status").channel_names == ["Status"]


def bids(root, tasks=("rest",)):
    people = {"participant_id": ["sub-01", "sub-02", "sub-03"], "age": [31, 45, 52]}
    frame = pd.DataFrame(people).assign(group=["control", "patient", "patient"])
    frame.to_csv(root / "participants.tsv", sep="\t", index=False)
    (root / "dataset_description.json").write_text("{}")
    for task in tasks:
        events = EVENTS.assign(led_offset=29, value=[1, 2, 3])
        events.to_csv(root / f"task-{task}_events.tsv", sep="\t", index=False)
        for who, base in [
            *((who, root) for who in people["participant_id"]),
            ("sub-01", root / "derivatives/clean"),
        ]:
            folder = base / who / "eeg"
            folder.mkdir(parents=True, exist_ok=True)
            names = [*NAMES, "DC1"]
            signals = [edfio.EdfSignal(EEG[i % 3] * 1e6, 100, label=n) for i, n in enumerate(names)]
            edfio.Edf(signals).write(folder / f"{who}_task-{task}_eeg.edf")
            status = ["good", "bad" if who == "sub-01" else "good", "good", "good"]
            channels = pd.DataFrame(
                {"name": names, "type": ["EEG"] * 3 + ["TRIG"], "status": status}
            )
            channels.to_csv(folder / f"{who}_task-{task}_channels.tsv", sep="\t", index=False)
            (folder / f"{who}_electrodes.tsv").write_text("name\tx\nFz\t0.5\nCz\t0.1\n")
            (folder.parent / f"{who}_scans.tsv").write_text("filename\n")
    return root


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lazy", [False, True])
def test_bids_participants_bad_channels_and_bad_spans(tmp_path, lazy):
    data = load_files(bids(tmp_path), covariates="age", lazy=lazy)
    assert data.y.tolist() == ["control", "patient", "patient"]
    assert (data.groups.tolist(), data.channel_names) == (["sub-01", "sub-02", "sub-03"], NAMES)
    first = data.recordings[0]
    assert (first.channel_names, first.missing_channels) == (["Fz", "Pz"], ("Cz",))
    assert (first.bad_spans.tolist(), first.covariates) == ([[1400, 1500]], {"age": 31})
    assert_allclose(data.X[0], EEG * 1e6 * [[1], [np.nan], [1]], atol=0.01)
    assert read_recording(tmp_path / first.file).missing_channels == ("Cz",)
    with pytest.warns(UserWarning, match="Only bad channels are left of sub-01"):
        assert len(load_files(tmp_path, channels="Cz").y) == 2


def test_bids_epochs(tmp_path):
    assert load_files(bids(tmp_path), epoch=4).y.tolist() == ["open", "closed"] * 3
    assert load_files(tmp_path, epoch=4, target="value").y.tolist() == [1, 2] * 3
    for during in "closed", {"value": 2}:
        data = load_files(tmp_path, epoch=3, during=during)
        assert data.y.tolist() == ["control", "patient", "patient"]
        assert data.origins["onset"].tolist() == [17.5] * 3
    with pytest.raises(ValueError, match="annotations are open, closed"):
        load_files(tmp_path, epoch=3, during="shut")


def test_bids_tasks_or_diagnoses(tmp_path):
    with pytest.raises(ValueError, match="target='group' or target='task'"):
        load_files(bids(tmp_path, ["count", "rest"]))
    assert load_files(tmp_path, target="task").y.tolist() == ["count", "rest"] * 3
    assert len(load_files(tmp_path, files="*task-rest*").y) == 3


def test_a_split_fif_file_is_one_recording(tmp_path):
    raw = mne.io.RawArray(np.tile(EEG, 50), mne.create_info(NAMES, 100, "eeg"), verbose="error")
    raw.save(tmp_path / "a_raw.fif", split_size="2MB", verbose="error")
    assert len(list(tmp_path.iterdir())) > 1
    assert_allclose(load_files(tmp_path).X, [np.tile(EEG, 50)], atol=1e-10)


def test_a_file_of_epochs_is_not_called_damaged(tmp_path):
    epochs = mne.make_fixed_length_epochs(annotated_raw(), 2, preload=True, verbose="error")
    epochs.save(tmp_path / "a-epo.fif", verbose="error")
    with pytest.raises(ValueError, match=r"no continuous recording.*mne\.read_epochs"):
        read_recording(tmp_path / "a-epo.fif")


def test_marks_of_one_sample_hold_and_a_cut_spoils_its_epoch(tmp_path):
    marks = mne.Annotations([0, 15, 22], [0.01, 0.01, 9], ["open", "closed", "boundary"])
    annotated_raw().set_annotations(marks, emit_warning=False).save(tmp_path / "a_raw.fif")
    data = load_files(tmp_path, epoch=5)
    assert data.y.tolist() == ["open"] * 3 + ["closed"] * 2
    assert data.origins["onset"].tolist() == [0, 5, 10, 15, 25]
