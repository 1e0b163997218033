"""The formats other than text, written by the libraries that define them."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat, wavfile

from sklchaos.datasets import read_recording

WAVES = np.sin(np.arange(1000) * np.array([[0.05], [0.11]]))


@pytest.mark.parametrize("array", [WAVES, WAVES.T, WAVES[0], (WAVES * 100).astype(np.int16)])
def test_npy_has_time_on_its_longer_axis(tmp_path, array):
    np.save(tmp_path / "x.npy", array)
    expected = array.T if array.shape == (1000, 2) else np.atleast_2d(array)
    assert_array_equal(read_recording(tmp_path / "x.npy").signal, expected)


@pytest.mark.parametrize("array", [np.ones((2, 3, 4)), np.array([{}]), np.ones(4, complex)])
def test_npy_that_is_no_recording(tmp_path, array):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(ValueError, match=r"x\.npy"):
        read_recording(tmp_path / "x.npy")


@pytest.fixture
def edf(tmp_path):
    edfio = pytest.importorskip("edfio")
    signals = [
        edfio.EdfSignal(WAVES[0], 100, label="EEG"),
        edfio.EdfSignal(WAVES[1], 100, label="EOG"),
        edfio.EdfSignal(WAVES[0, ::4], 25, label="Breath"),
    ]
    edfio.Edf(signals, annotations=[edfio.EdfAnnotation(2.5, 1, "spindle")]).write(
        tmp_path / "a.EDF"
    )
    return tmp_path / "a.EDF"


def test_edf_channels_of_one_rate(edf):
    recording = read_recording(edf, channels=["EOG", "EEG"])
    assert_allclose(recording.signal, WAVES[::-1], atol=1e-4)
    assert (recording.dt, recording.channel_names) == (0.01, ["EOG", "EEG"])
    assert recording.annotations[["sample", "label"]].to_numpy().tolist() == [[250, "spindle"]]
    assert read_recording(edf, channels="Breath").dt == 0.04


def test_edf_of_mixed_rates_needs_a_choice(edf):
    with pytest.raises(ValueError, match=r"channels=\['Breath'\] for 25 Hz.*resample_to=0.01"):
        read_recording(edf)
    recording = read_recording(edf, resample_to=0.02)
    assert_allclose(recording.signal[:, :-20], WAVES[[0, 1, 0], :-40:2], atol=0.01)
    assert recording.annotations["sample"].tolist() == [125]


@pytest.mark.parametrize("keep", [0, 100, 600, -100])
def test_edf_cut_short(edf, keep):
    edf.write_bytes(edf.read_bytes()[:keep])
    with pytest.raises(ValueError, match=r"a\.EDF"):
        read_recording(edf, channels="EEG")


@pytest.mark.parametrize("name", ["r1", "r1.hea", "r1.dat"])
def test_wfdb_with_annotations(tmp_path, name):
    wfdb = pytest.importorskip("wfdb")
    wfdb.wrsamp("r1", 250, ["mV"] * 2, ["II", "V5"], WAVES.T, fmt=["16"] * 2, write_dir=tmp_path)
    wfdb.wrann("r1", "atr", np.array([31, 157]), ["N", "V"], write_dir=tmp_path)
    recording = read_recording(tmp_path / name, channels=["V5", "II"])
    assert_allclose(recording.signal, WAVES[::-1], atol=1e-4)
    assert (recording.dt, recording.channel_names) == (0.004, ["V5", "II"])
    assert recording.annotations[["sample", "label"]].to_numpy().tolist() == [[31, "N"], [157, "V"]]


def test_size_limit_comes_before_reading(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**31 + 1)  # sparse, so it takes no disk
    with pytest.raises(ValueError, match=r"limit is 2,147,483,648.*max_bytes"):
        read_recording(tmp_path / "huge.csv")


def test_wrong_requests(tmp_path):
    np.save(tmp_path / "x.npy", WAVES)
    with pytest.raises(ValueError, match=r"no channel 'II'.*\['ch0', 'ch1'\]"):
        read_recording(tmp_path / "x.npy", channels="II")
    with pytest.raises(ValueError, match="Pass dt= too"):
        read_recording(tmp_path / "x.npy", resample_to=0.1)
    with pytest.raises(ValueError, match="ChaosDatasetLoader"):
        read_recording(tmp_path)
    with pytest.raises(FileNotFoundError, match="absent"):
        read_recording(tmp_path / "absent.csv")


FRAME = pd.DataFrame({"time (ms)": 4 * np.arange(1000), "EEG (uV)": WAVES[0], "EOG": WAVES[1]})
DESCRIBED = {"data": WAVES.T, "fs": 250, "channels": np.array(["EEG", "EOG"])}


def save_hdf5(path):
    with pytest.importorskip("h5py").File(path, "w") as file:
        file.create_dataset("night/signal", data=WAVES, compression="gzip").attrs["srate"] = 250
        file["night/ch_names"] = ["EEG", "EOG"]


def save_mat73(path):
    """MATLAB's layout: a header of 512 bytes, transposed arrays, and characters as numbers."""
    with pytest.importorskip("h5py").File(path, "w", userblock_size=512) as file:
        names = np.array([list(b"EEG"), list(b"EOG")], np.uint16)
        for name, values in {"data": WAVES, "Fs": np.array([[250.0]]), "channels": names}.items():
            file[name] = values.T
            file[name].attrs["MATLAB_class"] = np.bytes_("char" if name == "channels" else "double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def save_sheet(path):
    pytest.importorskip("openpyxl")
    with pd.ExcelWriter(path) as book:
        FRAME.to_excel(book, index=False, startrow=2, startcol=1)
        book.sheets["Sheet1"]["B1"] = "Night 1"
        pd.DataFrame({"gain": [2]}).to_excel(book, sheet_name="Notes")


def save_parquet(path):
    pytest.importorskip("pyarrow")
    FRAME.set_index("time (ms)").to_parquet(path)


WRITERS = {
    "a.csv": lambda path: FRAME.to_csv(path, index=False),
    "a.csv.gz": lambda path: FRAME.to_csv(path, index=False),
    "a.csv.bz2": lambda path: FRAME.to_csv(path, index=False),
    "a.xlsx": save_sheet,
    "a.parquet": save_parquet,
    "a.npz": lambda path: np.savez_compressed(path, **DESCRIBED),
    "a.mat": lambda path: savemat(path, DESCRIBED, do_compression=True),
    "struct.mat": lambda path: savemat(path, {"EEG": DESCRIBED}),
    "new.mat": save_mat73,
    "a.h5": save_hdf5,
}


@pytest.fixture(params=WRITERS)
def saved(request, tmp_path):
    WRITERS[request.param](tmp_path / request.param)
    return tmp_path / request.param


def test_every_format_gives_the_samples_rate_and_names(saved):
    recording = read_recording(saved)
    assert_allclose(recording.signal, WAVES, rtol=1e-14)
    assert (recording.dt, recording.channel_names) == (0.004, ["EEG", "EOG"])


def test_every_format_keeps_to_the_size_limit(saved):
    with pytest.raises(ValueError, match="the limit is 15,000"):
        read_recording(saved, max_bytes=15_000)


@pytest.mark.parametrize("content", [b"", b"\0\1\2" * 99, None])
def test_an_empty_or_damaged_file_is_named(saved, content):
    whole = saved.read_bytes()
    saved.write_bytes(whole[: len(whole) // 2] + b"\0" if content is None else content)
    with pytest.raises(ValueError, match=rf"{saved.name}: it is (empty|damaged)") as error:
        read_recording(saved)
    assert str(error.value).isprintable()


def test_small_files_that_unpack_to_much_are_refused(tmp_path):
    zeros = np.zeros(200_000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"0\n" * 200_000))
    savemat(tmp_path / "a.mat", {"inside": {"x": zeros}}, do_compression=True)
    np.savez_compressed(tmp_path / "a.npz", x=zeros)
    with pytest.importorskip("h5py").File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", (10**12,), float, chunks=True)
    pd.DataFrame({"x": zeros}).to_parquet(tmp_path / "a.parquet")
    book = pytest.importorskip("openpyxl").Workbook()
    book.active["A1"] = book.active["XFD500"] = 1
    book.save(tmp_path / "a.xlsx")
    for path in tmp_path.iterdir():
        assert path.stat().st_size < 100_000
        with pytest.raises(ValueError, match="unpacks to"):
            read_recording(path, max_bytes=100_000)


@pytest.mark.parametrize("save", [savemat, lambda path, arrays: np.savez(path, **arrays)])
def test_several_arrays_are_listed(tmp_path, save):
    path = tmp_path / ("a.mat" if save is savemat else "a.npz")
    save(path, {"X1_DE_time": WAVES[0], "X1_FE_time": WAVES[1], "t": np.arange(1000) / 50, "n": 3})
    with pytest.raises(
        ValueError, match=r"'X1_DE_time' \(float64, shape \(1000,\)\), 'X1_FE.*key="
    ):
        read_recording(path)
    recording = read_recording(path, key=["*_FE_*", "X1_DE_time"])
    assert_array_equal(recording.signal, WAVES[::-1])
    assert recording.dt == 0.02


def test_several_sheets_are_listed(tmp_path):
    pytest.importorskip("openpyxl")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for name, wave in zip(["rest", "walk"], WAVES[:, :30], strict=True):
            times = pd.date_range("2024-03-14 23:59:59", periods=30, freq="100ms")
            pd.DataFrame({"when": times, "x": wave}).to_excel(book, sheet_name=name)
    with pytest.raises(ValueError, match=r"sheets \['rest', 'walk'\].*key="):
        read_recording(tmp_path / "a.xlsx")
    recording = read_recording(tmp_path / "a.xlsx", key="walk")
    assert_allclose(recording.signal, WAVES[1:, :30])
    assert recording.dt == 0.1


@pytest.mark.parametrize(
    "samples",
    [
        WAVES.T.astype(np.float32),
        np.rint(WAVES.T * 32767).astype(np.int16),
        np.rint(WAVES.T * (2**31 - 1)).astype(np.int32),
        np.rint(WAVES.T * 127 + 128).astype(np.uint8),
    ],
)
def test_wav_has_one_scale_at_every_depth(tmp_path, samples):
    wavfile.write(tmp_path / "a.wav", 8000, samples)
    recording = read_recording(tmp_path / "a.wav")
    assert_allclose(recording.signal, WAVES, atol=2 / 128**samples.itemsize + 1e-7)
    assert recording.dt == 1 / 8000


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-01-01", periods=1000, freq="4ms", tz="UTC"),
        pd.timedelta_range(0, periods=1000, freq="4ms"),
        pd.Index(np.arange(1000) / 250),
    ],
)
def test_a_frame_is_timed_by_its_index(index):
    recording = read_recording(FRAME.iloc[:, 1:].set_axis(index))
    assert_array_equal(recording.signal, WAVES)
    assert (recording.dt, recording.units) == (0.004, ["uV", None])


SAMPLES = [f"{value:.3e}" for value in WAVES[0, :60]]
TEKTRONIX = ["Record Length,60,", "Sample Interval,1e-5,", ",,", "Source,CH1,", "Vertical Units,V,"]
SCOPES = {
    "Rigol": "X,CH1,Start,Increment,\nSequence,Volt,-3e-4,1.0e-05\n"
    + "".join(f"{i},{v},\n" for i, v in enumerate(SAMPLES)),
    "later Rigol": "CH1,t0 =-3e-04, tInc = 1.0e-05,\n" + "".join(f"{v},,\n" for v in SAMPLES),
    "Tektronix": "".join(
        f"{(TEKTRONIX + [',,'] * 60)[i]}, {(i - 30) / 1e5:.8f}, {v},\n"
        for i, v in enumerate(SAMPLES)
    ),
    "Keysight": "x-axis,1\nsecond,Volt\n"
    + "".join(f"{(i - 30) / 1e5:+.6E},{v}\n" for i, v in enumerate(SAMPLES)),
    "Siglent": "Record Length,Analog:60\nSample Interval,Analog:1.0E-05\nSource,CH1\nSecond,Volt\n"
    + "".join(f"{i / 1e5},{v}\n" for i, v in enumerate(SAMPLES)),
    "PicoScope": "Time,Channel A\n(us),(mV)\n\n"
    + "".join(f"{i * 10.0},{v}\n" for i, v in enumerate(SAMPLES)),
}


@pytest.mark.parametrize("text", SCOPES.values(), ids=SCOPES)
def test_oscilloscope_exports(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    recording = read_recording(tmp_path / "a.csv")
    assert_array_equal(recording.signal, [list(map(float, SAMPLES))])
    assert recording.dt == pytest.approx(1e-5)


def test_edf_in_latin_1(edf):
    content = edf.read_bytes().replace(b"spindle", "Gerät 1".encode("latin-1"))
    units = 256 + 4 * 96
    edf.write_bytes(content[:units] + "µV".encode("latin-1") + content[units + 2 :])
    recording = read_recording(edf, channels="EEG")
    assert_allclose(recording.signal, WAVES[:1], atol=1e-4)
    assert recording.units == ["µV"]
    events = recording.annotations[["onset", "duration", "label"]]
    assert events.to_numpy().tolist() == [[2.5, 1, "Gerät 1"]]


@pytest.mark.parametrize(("place", "byte"), [(176, 255), (176, 14), (145, 8)])
def test_wrong_tags_in_a_matlab_file_do_not_crash(tmp_path, place, byte):
    savemat(tmp_path / "a.mat", {"x": WAVES, "fs": 250})
    content = bytearray((tmp_path / "a.mat").read_bytes())
    content[place] = byte
    (tmp_path / "a.mat").write_bytes(content)
    with pytest.raises(ValueError, match="wrong tags"):
        read_recording(tmp_path / "a.mat")


@pytest.mark.parametrize("kind", ["Edf", "Bdf"])
def test_edf_samples_equal_edfios(tmp_path, kind, monkeypatch):
    monkeypatch.setattr("sklchaos.datasets._files._formats._biosignals.BLOCK_BYTES", 1500)
    edfio, path = pytest.importorskip("edfio"), tmp_path / f"a.{kind.lower()}"
    signals = [getattr(edfio, f"{kind}Signal")(70 * x - 9, 100, label=f"E{x[1]:.2}") for x in WAVES]
    getattr(edfio, kind)(signals, annotations=[]).write(path)
    theirs = getattr(edfio, f"read_{kind.lower()}")(path).signals
    assert_array_equal(read_recording(path).signal, [signal.data for signal in theirs])


def test_hdf5_scales_and_the_unit_of_its_rate(tmp_path):
    with pytest.importorskip("h5py").File(tmp_path / "a.h5", "w") as file:
        file["x"], file["dt"] = np.rint(1000 * WAVES[0]).astype(np.int16), 0.5
        file["x"].attrs["scale_factor"], file["dt"].attrs["units"] = 0.001, "ms"
    recording = read_recording(tmp_path / "a.h5")
    assert_allclose(recording.signal, WAVES[:1], atol=1e-3)
    assert recording.dt == 0.0005


def test_an_arrays_own_rate(tmp_path):
    savemat(tmp_path / "a.mat", {"fs_acc": 50, "fs": 250, "eeg": WAVES[0], "acc": WAVES[1, :200]})
    assert [read_recording(tmp_path / "a.mat", key=k).dt for k in ("eeg", "acc")] == [0.004, 0.02]
