import shutil
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sklchaos import ChaosDatasetLoader
from sklchaos.datasets import read_recording

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def load(path, **options):
    return ChaosDatasetLoader(path, **options).load()


def write(folder, *names):
    """File number i holds i, 9, 7 at a step of 0.5."""
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"time,x\n0,{number}\n0.5,9\n1,7\n")
    return folder


def rows(data):
    """File number, label and group of each row."""
    return [
        (x[0], data.target_names[label], group)
        for x, label, group in zip(data.X, data.codes, data.groups, strict=True)
    ]


def test_subfolders_give_labels_and_each_file_can_be_a_group(tmp_path, capsys):
    write(tmp_path, "ill/r10.csv", "ill/r2.CSV", "well/r1.txt", "README.txt", "well/._r1.txt")
    data = load(tmp_path, verbose=True, groups="file")
    assert rows(data) == [
        (1, "ill", "ill/r2.CSV"),
        (0, "ill", "ill/r10.csv"),
        (2, "well", "well/r1.txt"),
    ]
    assert (data.X.shape, data.dt) == ((3, 3), 0.5)
    assert "3/3" in capsys.readouterr().err


@pytest.mark.parametrize("base", [".", "study"])
def test_second_level_gives_groups_in_a_folder_or_a_zip(tmp_path, base):
    folder = write(tmp_path / "study", "ill/ann/1.csv", "ill/bob/1.csv", "well/ann/1.csv")
    archive = shutil.make_archive(
        tmp_path / "copy", "zip", folder if base == "." else tmp_path, base
    )
    expected = [(0, "ill", "ann"), (1, "ill", "bob"), (2, "well", "ann")]
    assert rows(load(folder)) == rows(load(archive)) == expected


def test_train_and_test_folders_are_a_split(tmp_path):
    data = load(write(tmp_path, "train/a/1.csv", "train/b/1.csv", "test/a/1.csv"))
    assert data.target_names == ["a", "b"]
    assert [data.X[part, 0].tolist() for part in data.split] == [[0, 1], [2]]


def test_pattern(tmp_path):
    write(tmp_path, "als_07_a.csv", "als_07_b.csv", "control_11_a.csv")
    pattern = r"(?P<label>[a-z]+)_(?P<group>\d+)"
    expected = [(0, "als", "07"), (1, "als", "07"), (2, "control", "11")]
    assert rows(load(tmp_path, pattern=pattern)) == expected
    with pytest.raises(ValueError, match=r"notes\.csv does not match"):
        load(write(tmp_path, "notes.csv"), pattern=pattern)
    assert rows(load(tmp_path, pattern=pattern, files="*_?.csv")) == expected


def test_table(tmp_path):
    write(tmp_path, "a.csv", "more/b.csv")
    expected = [(0, "NA", "007"), (1, "ill", "8")]
    table = pd.DataFrame({"file": ["b", "a.csv"], "label": ["ill", "NA"], "group": ["8", "007"]})
    assert rows(load(tmp_path, table=table)) == expected
    with pytest.warns(UserWarning, match=r"left out, first a\.csv"):
        assert rows(load(tmp_path, table=table[:1])) == expected[1:]
    with pytest.raises(ValueError, match="'c' names 0 recordings"):
        load(tmp_path, table=table.replace("b", "c"))
    text = "\ufeffFile;Label;Subject\r\nmore\\b.csv;ill;8\r\na.csv;NA;007\r\n;;\r\n"
    (tmp_path / "labels.csv").write_bytes(text.encode())
    assert rows(load(tmp_path)) == rows(load(tmp_path, table="labels.csv")) == expected


@pytest.mark.parametrize("has_header", [True, False])
def test_published_zips_of_the_benchmark(tmp_path, has_header):
    runs = {"CHA_2": np.random.default_rng(0).normal(size=(2, 3, 50)), "QPS_1": np.ones((2, 1, 50))}
    for system, values in runs.items():
        with zipfile.ZipFile(tmp_path / f"{system}.zip", "w") as archive:
            for number, run in enumerate(values):
                table = pd.DataFrame(run.T).add_prefix("x")
                archive.writestr(
                    f"{system}/{number}.csv", table.to_csv(index=False, header=has_header)
                )
    one = load(tmp_path / "CHA_2.zip")
    assert_array_equal(one.X, runs["CHA_2"])
    assert one.target_names == ["CHA_2"]
    with pytest.raises(ValueError, match='channels="separate"'):
        load(tmp_path)
    data = load(tmp_path, channels="separate", groups="file")
    assert_array_equal(data.X, np.vstack([values.reshape(-1, 50) for values in runs.values()]))
    assert (data.codes.tolist(), data.target_names) == ([0] * 6 + [1] * 2, list(runs))
    assert np.unique(data.groups, return_counts=True)[1].tolist() == [3, 3, 1, 1]


def test_columns_are_matched_by_name(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n5,2\n3,1\n")
    (tmp_path / "b.csv").write_text("Y,X\n2,5\n1,3\n")
    assert_array_equal(load(tmp_path).X, [[[5, 3], [2, 1]]] * 2)


@pytest.mark.parametrize("labels", [["2", "10", "-1"], ["load2", "load10", "Rest"]])
def test_the_names_of_the_classes_come_in_scikit_learns_order(tmp_path, labels):
    for label in labels:
        (tmp_path / label).mkdir()
        np.savetxt(tmp_path / label / "a.txt", [0.5, 0.1, 0.9])
    data = load(tmp_path)
    assert data.target_names == list(map(str, np.unique(data.y)))
    assert_array_equal(np.unique(data.y)[data.codes], data.y)


def test_mixed_rates(tmp_path):
    for rate in (50, 100):
        t = np.arange(4 * rate) / rate
        np.savetxt(tmp_path / f"{rate}.txt", np.c_[t, np.sin(6 * t)])
    with pytest.warns(UserWarning, match="differ in sampling"):
        data = load(tmp_path)
    assert data.dt.tolist() == [one.dt for one in data.recordings] == [0.02, 0.01]
    with pytest.raises(ValueError, match=r"resample_to=0\.02\."):
        _ = data.X
    data = load(tmp_path, resample_to=0.02)
    assert data.dt == 0.02
    assert np.abs(data.X[0] - data.X[1]).max() < 0.01


@pytest.mark.parametrize("name", ["BasicMotions", "JapaneseVowels"])
def test_sktime_files_read_as_sktime_reads_them(name):
    datasets = pytest.importorskip("sktime.datasets")
    path = Path(find_spec("sktime").origin).parent / f"datasets/data/{name}/{name}_TRAIN.ts"
    X, y = datasets.load_from_tsfile(str(path))
    data = load(path)
    assert [data.target_names[label].lower() for label in data.codes] == list(y)
    for ours, theirs in zip(data.X, X.to_numpy(), strict=True):
        assert_array_equal(ours, np.stack(theirs))


def test_ucr_files(tmp_path):
    (tmp_path / "Toy_TRAIN.tsv").write_text("10\t.5\t.6\t.1\n2\t.7\t.2\tNaN\n2\t.1\t.2\t.4\n")
    (tmp_path / "Toy_TEST.tsv").write_text("2\t.3\t.2\t.9\n2\t.3\t.1\t.8\n")
    data = load(tmp_path)
    assert [x.tolist() for x in data.X[2:4]] == [[0.5, 0.6, 0.1], [0.7, 0.2]]
    assert (data.target_names, data.codes.tolist()) == (["2", "10"], [0, 0, 1, 0, 0])
    assert data.y.tolist() == [2, 2, 10, 2, 2]
    assert [part.tolist() for part in data.split] == [[2, 3, 4], [0, 1]]
    with pytest.raises(ValueError, match="data set of 3 series"):
        read_recording(tmp_path / "Toy_TRAIN.tsv")


def test_ts_may_be_plain_columns(tmp_path):
    assert rows(load(write(tmp_path, "als/1.ts"), groups="file")) == [(0, "als", "als/1.ts")]


def test_zip_is_refused_by_its_unpacked_size(tmp_path):
    with zipfile.ZipFile(tmp_path / "zeros.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "0\n" * 100_000)
    with pytest.raises(ValueError, match=r"zeros\.zip: it unpacks to 200,000 bytes"):
        load(tmp_path / "zeros.zip", max_bytes=10_000)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "None of the 0 file"),
        (["a/1.csv", "b/1.csv", "stray.csv"], r"stray\.csv lies beside the subfolders"),
        (["1.csv", "1.txt"], "one recording in two formats"),
        (["fake.zip"], r"fake\.zip: it is damaged"),
        (["a/1.csv", "b/1.csv", "c/1.acq"], r"c has only files of an unknown format.* 1\.acq"),
        (["train/a/1.csv", "test/a/1.csv", "more/a/1.csv"], "more lies beside .* a split"),
        (["fold1/1.csv", "fold2/1.csv"], "do not look like classes"),
        (["subject1/1.csv", "subject2/1.csv"], "do not look like classes.*target=0"),
        (["Heart failure/1.csv", "heart_failure/2.csv"], "may be one class.*aliases="),
        (["a/1.npy"], r"Cannot read a/1\.npy in "),
    ],
)
def test_errors_name_the_file(tmp_path, names, message):
    with pytest.raises(ValueError, match=message):
        load(write(tmp_path, *names))


def frames(folder, **tables):
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)
    return folder


A, B = [0.5, -1.5, 2.5], [3.0, 1.0, 2.0]


def test_recordings_carry_the_description_and_share_the_samples(tmp_path):
    write(tmp_path, "ill/ann/1.csv", "ill/bob/1.csv", "well/ann/1.csv")
    data = load(tmp_path, units="mV")
    assert (data.y.tolist(), data.codes.tolist()) == (["ill", "ill", "well"], [0, 0, 1])
    (bob,) = data.recordings[data.groups == "bob"]
    assert (bob.dt, bob.channel_names, bob.units, bob.group) == (0.5, ["x"], ["mV"], "bob")
    assert np.shares_memory(bob.signal, data.X[1])
    assert str(data).splitlines() == [
        "Dataset(3 recordings, 2 classes, 2 groups)",
        "  labels:     the folders at level 0: ill (2), well (1)",
        "  groups:     the folders at level 1: ann, bob",
        "  rate:       column 'time', taken as seconds: 2 Hz",
        "  channels:   x (mV)",
    ]


def test_files_without_a_rate(tmp_path):
    data = load(frames(tmp_path, a={"x": A}, b={"x": B}))
    assert (data.dt, data.recordings[0].dt) == (1, None)
    frames(tmp_path, a={"time": [0, 4, 8], "x": A}, b={"time": [0, 4, 8], "x": B})
    with pytest.warns(UserWarning, match="time_unit="):
        assert load(tmp_path).dt is None
    frames(tmp_path, b={"time": [0, 8, 16], "x": B})
    with pytest.raises(ValueError, match=r"advance by 4 and those in b.csv by 8"):
        load(tmp_path)


def test_units_are_converted_with_their_channels(tmp_path):
    first = {"EEG (µV)": A, "belt [cm]": B}
    second = {"Belt (mm)": np.multiply(B, 10), "EEG (mV)": np.divide(A, 1000)}
    data = load(frames(tmp_path, a=first, b=second))
    np.testing.assert_allclose(data.X, [[A, B]] * 2)
    assert (data.channel_names, data.units) == (["EEG", "belt"], ["µV", "cm"])
    np.testing.assert_allclose(load(tmp_path, channels="separate").X, [A, B, B, A])


@pytest.mark.parametrize(
    ("first", "second", "message", "way_out"),
    [
        ({"ecg": A}, {"eeg": A}, "by position if only the names differ", {"channels": 0}),
        ({"x": A, "y": B}, {"x": A, "z": B}, r"has \['x', 'z'\]", {"channels": "x"}),
        ({"x (mV)": A}, {"x": A}, "b.csv states no unit", {"units": "mV"}),
        ({"x": A, "y (V)": B}, {"x": A, "y (Pa)": B}, "no multiple of V", {"channels": "x"}),
        ({"x": A, "k2": 1}, {"x": A, "k2": 2}, "'k2' is constant in every file", {"channels": "x"}),
    ],
)
def test_files_that_disagree_are_refused(tmp_path, first, second, message, way_out):
    frames(tmp_path, a=first, b=second)
    with pytest.raises(ValueError, match=message):
        load(tmp_path)
    assert_array_equal(load(tmp_path, **way_out).X, [A, A])


def test_positions_do_not_hide_swapped_channels(tmp_path):
    with pytest.raises(ValueError, match="by name"):
        load(frames(tmp_path, a={"x": A, "y": B}, b={"y": B, "x": A}), channels=0)


@pytest.mark.parametrize(
    "parts",
    [
        ["train/{}", "val/{}", "test/{}"],
        ["Training set/{}", "Validation set/{}", "Testing set/{}"],
        ["data/{}/TRAIN", "data/{}/dev", "data/{}/TEST"],
        ["{}_train", "{}_valid", "{}_test"],
    ],
)
def test_spellings_of_a_split(tmp_path, parts):
    data = load(write(tmp_path, *(f"{part.format(k)}/1.csv" for part in parts for k in "ab")))
    assert data.target_names == ["a", "b"]
    found = [sorted(data.X[rows, 0]) for rows in (data.split[0], data.validation, data.split[1])]
    assert found == [[0, 1], [2, 3], [4, 5]]


def test_a_class_may_be_called_test(tmp_path):
    data = load(write(tmp_path, "control/1.csv", "test/1.csv"))
    assert (data.target_names, data.split) == (["control", "test"], None)


def test_a_split_that_shares_a_subject_says_so(tmp_path):
    with pytest.warns(UserWarning, match="both sides of data.split, first ann"):
        load(write(tmp_path, "train/a/ann/1.csv", "train/b/bob/1.csv", "test/a/ann/2.csv"))


def test_unread_files_are_named(tmp_path):
    write(tmp_path, "a/1.csv", "a/1.json", "a/2.lvm", "b/1.csv", "figures/1.png", "b/Thumbs.db")
    with pytest.warns(UserWarning, match=r"1 file\(s\) are not read: a/2\.lvm"):
        assert len(load(tmp_path).X) == 2
    assert len(load(tmp_path, files=["*.CSV", "*.lvm"]).X) == 3


def test_classes_are_merged_and_dropped(tmp_path):
    write(tmp_path, "a/1.csv", "b/1.csv", "c/1.csv")
    assert load(tmp_path, classes=["a", "c"]).y.tolist() == ["a", "c"]
    assert load(tmp_path, classes={"one": ["a", "b"]}).y.tolist() == ["one", "one"]
    assert load(tmp_path, classes={"a": "b", "c": None}).y.tolist() == ["b", "b"]
    with pytest.raises(ValueError, match="none of the labels: a, b, c"):
        load(tmp_path, classes=["d"])


def test_ucr_file_with_one_series_a_class(tmp_path):
    series = np.random.default_rng(0).normal(size=(18, 40))
    np.savetxt(tmp_path / "F_TRAIN.tsv", np.c_[1:19, series], delimiter="\t")
    data = load(tmp_path / "F_TRAIN.tsv")
    assert_array_equal(data.X, series)
    assert data.y.tolist() == list(range(1, 19))
    # With more rows than columns, the first column numbers the samples of one recording.
    np.savetxt(tmp_path / "walk_train.tsv", np.c_[1:41, series.T], delimiter="\t")
    assert_array_equal(read_recording(tmp_path / "walk_train.tsv").signal, series)


def test_numeric_targets(tmp_path):
    text = "@problemName toy\n@targetLabel true\n@data\n1,2,4:27.5\n3,1,2:28\n"
    (tmp_path / "toy.ts").write_text(text)
    data = load(tmp_path / "toy.ts")
    assert (data.y.tolist(), repr(data)) == (
        [27.5, 28.0],
        "Dataset(2 recordings, numeric targets, 2 groups)",
    )
    folder = write(tmp_path / "runs", "rho_9.5.csv", "rho_28.csv")
    assert load(folder, pattern=r"rho_(?P<label>[\d.]+)\.csv").y.tolist() == [9.5, 28.0]
    (folder / "labels.csv").write_text("file;rho\nrho_9.5.csv;9,5\nrho_28.csv;-1\n")
    assert load(folder).y.tolist() == [9.5, -1.0]


def test_a_multi_segment_record_is_one_recording(tmp_path):
    wfdb = pytest.importorskip("wfdb")
    signal = np.sin(np.arange(400))
    (tmp_path / "r.hea").write_text("r/2 1 100 400\nr_0 200\nr_1 200\n")
    for part, half in enumerate(signal.reshape(2, -1, 1)):
        wfdb.wrsamp(f"r_{part}", 100, ["mV"], ["I"], half, fmt=["16"], write_dir=tmp_path)
    np.testing.assert_allclose(load(tmp_path).X, [signal], atol=1e-4)


def test_arrays_named_x_and_y_are_a_data_set(tmp_path):
    X = np.random.default_rng(0).normal(size=(3, 20))
    np.savez(tmp_path / "a.npz", X=X, y=["a", "b", "a"], subject=[7, 7, 8], fs=50)
    data = load(tmp_path / "a.npz")
    assert_array_equal(data.X, X)
    assert (data.y.tolist(), data.groups.tolist(), data.dt) == (list("aba"), list("778"), 0.02)
    np.savez(tmp_path / "a.npz", X=X.T, y=np.arange(20) // 10)
    with pytest.raises(ValueError, match="may be recordings or samples"):
        load(tmp_path / "a.npz")
