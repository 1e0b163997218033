"""A study that stays on disk gives the rows that it gives in memory."""

import gzip
import pickle
import shutil
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklchaos.datasets import LazySignal, load_files

edfio = pytest.importorskip("edfio")

WAVES = np.random.default_rng(0).normal(size=(2, 2, 2000))


def save_edf(path, waves, kind="Edf", slow=1):
    signals = [
        getattr(edfio, f"{kind}Signal")(
            wave[::step], 100 / step, label=name, physical_dimension="mV"
        )
        for wave, name, step in zip(waves, ["C3", "C4"], [1, slow], strict=True)
    ]
    getattr(edfio, kind)(signals).write(path.with_suffix(f".{kind.lower()}"))


def save_wfdb(path, waves):
    options = {"fs": 100, "kind": "physical", "formats": "16", "units": ["mV"] * 2}
    pytest.importorskip("wfdb").write_signals(path, waves.T, channel_names=["C3", "C4"], **options)


def save_fif(path, waves):
    mne = pytest.importorskip("mne")
    raw = mne.io.RawArray(waves / 1000, mne.create_info(["C3", "C4"], 100, "eeg"), verbose="error")
    raw.save(f"{path}_raw.fif", verbose="error")


def save_csv(path, waves):
    times = pd.Index(np.arange(2000) / 100, name="time (s)")
    pd.DataFrame(waves.T, times, ["C3 (mV)", "C4 (mV)"]).to_csv(path.with_suffix(".csv"))


def study(folder, save, waves=WAVES):
    for label, signal in zip("ab", waves, strict=True):
        (folder / label).mkdir()
        save(folder / label / "r", signal)
    return folder


@pytest.mark.parametrize(
    "save", [save_edf, lambda *given: save_edf(*given, "Bdf"), save_wfdb, save_fif, save_csv]
)
def test_lazy_rows_equal_the_samples(tmp_path, save):
    options = {"epoch": 2.5, "step": 1.25, "channels": ["C4", "C3"], "units": "uV"}
    data = load_files(study(tmp_path, save), lazy=True, **options)
    rows = pickle.loads(pickle.dumps(data.recordings))
    assert all(isinstance(row.signal, LazySignal) for row in rows)
    expected = [1000 * x[::-1, i : i + 250] for x in WAVES for i in range(0, 1751, 125)]
    assert_allclose([row.signal[:, :] for row in rows], expected, atol=0.2)
    assert_array_equal(data.X, load_files(tmp_path, **options).X)


@pytest.mark.parametrize("dt", [0.01, 0.04, 1 / 64])
def test_resampling_by_pieces_equals_resampling_whole(tmp_path, dt):
    study(tmp_path, lambda *given: save_edf(*given, slow=4))
    lazy, eager = (load_files(tmp_path, epoch=3, resample_to=dt, lazy=on).X for on in (True, False))
    assert_allclose(lazy, eager, atol=1e-3)


@pytest.mark.parametrize("save", [save_wfdb, save_fif, save_csv])
def test_epochs_with_gaps_are_dropped_on_disk_too(tmp_path, save):
    waves = WAVES.copy()
    waves[0, 1, 700] = np.nan
    data = load_files(study(tmp_path, save, waves), epoch=5, lazy=True)
    assert data.origins["onset"].tolist() == [0, 10, 15, 0, 5, 10, 15]


@pytest.mark.parametrize("save", [save_edf, save_wfdb, save_csv])
def test_a_file_that_has_changed_or_gone_is_named(tmp_path, save):
    row = load_files(study(tmp_path, save), lazy=True).recordings[0]
    path = min((tmp_path / "a").iterdir())
    path.write_bytes(path.read_bytes() + b"\n")
    with pytest.raises(OSError, match=f"{path.name} has changed"):
        np.asarray(row.signal)
    path.unlink()
    with pytest.raises(FileNotFoundError, match=f"{path.name} is gone"):
        np.asarray(row.signal)


def test_a_large_study_is_opened_without_its_samples(tmp_path, monkeypatch):
    study(tmp_path, save_edf, np.tile(WAVES, 500))
    assert isinstance(load_files(tmp_path).recordings[0].signal, np.ndarray)
    monkeypatch.setattr("sklchaos.datasets._files._folders._study.MAX_EAGER_BYTES", 20_000_000)
    tracemalloc.start()
    data = load_files(tmp_path, epoch=1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4_000_000  # the samples take eight times as much
    assert_allclose(data.recordings[-1].signal[:, -2000:], WAVES[1], atol=1e-3)


def test_packed_files_can_be_used_after_loading(tmp_path):
    (tmp_path / "study").mkdir()
    folder = study(tmp_path / "study", save_edf)
    archive = shutil.make_archive(tmp_path / "copy", "zip", folder)
    (folder / "a/r.edf.gz").write_bytes(gzip.compress((folder / "a/r.edf").read_bytes()))
    (folder / "a/r.edf").unlink()
    for path in archive, folder:
        assert_allclose(load_files(path, lazy=True).X, WAVES, atol=1e-3)


def test_a_wfdb_record_with_two_samples_a_frame_and_no_stated_length(tmp_path):
    pytest.importorskip("wfdb")
    (tmp_path / "r.hea").write_text("r 1 50\nr.dat 16x2 1(0)/mV 16 0 0 0 0 I\n")
    np.arange(400, dtype="<i2").tofile(tmp_path / "r.dat")
    (recording,) = load_files(tmp_path, lazy=True).recordings
    assert (recording.dt, recording.signal[0, 7:12].tolist()) == (0.01, [7, 8, 9, 10, 11])
