"""Headers of several rows, and numbers that are no samples."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklchaos.datasets import read_recording

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

X = np.random.default_rng(0).normal(size=(4, 40)).round(3)
ROWS = pd.DataFrame(X.T).to_csv(index=False, header=False)
TIMED = pd.DataFrame({"time (s)": np.arange(40) / 10, "x": X[0]})
SIDES = ["left acc", "left gyr", "right acc", "right gyr"]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "a.csv").write_text(text)
        return read_recording(tmp_path / "a.csv", **options)

    return read


@pytest.mark.parametrize(
    ("head", "options", "names"),
    [
        ("left,left,right,right\nacc,gyr,acc,gyr\n", {}, SIDES),
        ("left,,right,\nacc,gyr,acc,gyr\ng,deg/s,g,deg/s\n", {}, SIDES),
        ("a,b,c,d\n40,40,40,40\n", {}, list("abcd")),
        ("a,b,c,d\ngain,9,9,9\n", {"skip_rows": 2}, list("abcd")),
        ("x,y,x,y\n", {}, ["x", "y", "x.1", "y.1"]),
        ("a,b,c,d\nSmp,Avg,Max,Min\n", {"header_lines": 1}, list("abcd")),
        (
            "a,b,c,d\n256,256,256,256\nraw,raw,raw,raw\n",
            {"header_lines": 1, "skip_rows": 3},
            list("abcd"),
        ),
    ],
)
def test_names_in_several_rows(read, head, options, names):
    recording = read(head + ROWS, **options)
    assert_array_equal(recording.signal, X)
    assert recording.channel_names == names


@pytest.mark.parametrize("index", [None, "time"])
def test_what_pandas_writes_for_two_levels(read, index):
    columns = pd.MultiIndex.from_product([["left", "right"], ["acc", "gyr"]])
    recording = read(pd.DataFrame(X.T, pd.Index(np.arange(40) / 10, name=index), columns).to_csv())
    assert_array_equal(recording.signal, X)
    assert (recording.channel_names, recording.dt) == (SIDES, 0.1)


def test_an_unclear_row_of_names_is_asked_for(read):
    text = "a,b,c,d\nDeg C,mV,V,pct\nSmp,Avg,Avg,Min\n" + ROWS
    with pytest.raises(ValueError, match=r"header_lines=1 for \['a'.*unit_line="):
        read(text)
    recording = read(text, header_lines=1, unit_line=2)
    assert (recording.channel_names, recording.units[1]) == (list("abcd"), "mV")
    assert_array_equal(recording.signal, X)


@pytest.mark.parametrize("top", ["40\n", "40\n250\n"])
def test_a_count_above_the_samples(read, top):
    assert_array_equal(read(top + "\n".join(map(str, X[0]))).signal, X[:1])
    whole = top + "\n".join(str(int(800 + 9 * x)) for x in X[0])
    with pytest.raises(ValueError, match=f"may count the samples.*skip_rows={len(top.split())} "):
        read(whole)
    assert read(whole, skip_rows=len(top.split())).signal.size == 40


def test_a_sample_that_equals_the_count_stays(read):
    assert read("40\n" + "\n".join(str(int(40 + 9 * x)) for x in X[0])).signal.size == 41


@pytest.mark.parametrize("placeholder", [-9999, 9999, -999.25, -99.9, -32768, 9.96921e36])
def test_placeholders(read, placeholder):
    text = TIMED.assign(x=np.where(X[0] > 1, placeholder, X[0])).to_csv(index=False)
    with pytest.warns(UserWarning, match="missing=") as said:
        assert_array_equal(read(text).signal[0], np.where(X[0] > 1, np.nan, X[0]))
    advised = float(str(said[0].message).split("missing=")[1].split()[0])
    assert np.isnan(read(text, missing=advised).signal).sum() == (X[0] > 1).sum()
    assert placeholder in read(text, missing=[]).signal


def test_two_placeholders_in_one_column(read):
    with pytest.warns(UserWarning, match="missing="):
        signal = read(TIMED.assign(x=[-9999, -998, *X[0, 2:]]).to_csv(index=False)).signal
    assert_array_equal(signal, [[np.nan, np.nan, *X[0, 2:]]])


def test_a_signal_may_reach_999_or_be_clipped_there(read):
    clipped = np.minimum(np.rint(900 + 90 * X[0]), 999)
    for x in clipped, 999 + np.arange(40) % 4, 32767 * (X[0] > 0):
        assert_array_equal(read(TIMED.assign(x=x).to_csv(index=False)).signal[0], x)


def test_a_word_for_a_gap_and_lines_below_the_samples(read):
    text = TIMED.assign(x=TIMED["x"].mask(X[0] > 1)).to_csv(index=False, na_rep="OVER") + "mean,0\n"
    with pytest.raises(ValueError, match="missing="):
        read(text, skip_last=1)
    recording = read(text, skip_last=1, missing="OVER")
    assert_array_equal(recording.signal[0], np.where(X[0] > 1, np.nan, X[0]))


@pytest.mark.parametrize("cut", ["4", "4\n", "4.0,", "4.0,-", "4.0,1.5e-"])
def test_a_last_line_that_is_cut_short(read, cut):
    assert_array_equal(read(TIMED.to_csv(index=False) + cut).signal, X[:1])


@pytest.mark.parametrize("name", ["Marker0", "STI 014", "status", "Trigger (V)", "event_code"])
def test_triggers(read, name):
    pulses = np.arange(40) % 3 * (5 + X[1] / 99 if "V" in name else 1)
    assert read(TIMED.assign(**{name: pulses}).to_csv(index=False)).channel_names == ["x"]


def test_a_marker_on_the_body_is_a_signal(read):
    assert read(TIMED.assign(Marker1=X[1]).to_csv(index=False)).channel_names == ["x", "Marker1"]


def test_side_notes_are_no_channels(read):
    frame = TIMED.assign(**{"": np.nan, "mean": [0.5, *[np.nan] * 39]})
    assert read(frame.to_csv(index=False)).channel_names == ["x"]


def test_small_currents():
    frame = TIMED.rename(columns={"x": "I (pA)"})
    assert_allclose(read_recording(frame, units="nA").signal, X[:1] / 1000)
    with pytest.raises(ValueError, match="no multiple of kPa"):
        read_recording(frame, units="kPa")


@pytest.mark.parametrize("start", ["1659-01-01", "2896-10-10"])
def test_dates_beyond_the_range_of_nanoseconds(read, start):
    frame = pd.DataFrame({"x": X[0]}, pd.date_range(start, periods=40, unit="s", name="date"))
    assert read_recording(frame).dt == read(frame.to_csv()).dt == 86400


def test_formulas_without_results(tmp_path):
    pytest.importorskip("openpyxl")
    TIMED.assign(x="=A2*2").to_excel(tmp_path / "a.xlsx", index=False)
    with pytest.raises(ValueError, match="formulas were never calculated"):
        read_recording(tmp_path / "a.xlsx")


@pytest.mark.parametrize("mark", ["MATLAB_empty", "MATLAB_object_decode", "MATLAB_sparse"])
def test_matlabs_stand_ins_are_no_signal(tmp_path, mark):
    with pytest.importorskip("h5py").File(tmp_path / "a.mat", "w") as file:
        file["ecg"], file["other/ir"] = X[0], np.arange(6, dtype=np.uint64)
        file["other" if "sparse" in mark else "other/ir"].attrs[mark] = 1
    assert_array_equal(read_recording(tmp_path / "a.mat").signal, X[:1])
