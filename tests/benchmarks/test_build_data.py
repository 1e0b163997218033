"""Each recipe gets small files in the formats and folders of its archives."""

import io
import shutil
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import pytest
import rdata
import wfdb
from numpy.testing import assert_allclose, assert_array_equal

from examples.benchmarks import _recorded_tasks as tasks
from examples.benchmarks.build_data import RECIPES, archives, fingerprints, recipe, recordings
from examples.benchmarks.build_data.__main__ import main


class Site:
    """A folder of downloads. What is written under ``NAME/`` is zipped as ``NAME.zip``."""

    def __init__(self, root):
        self.downloads, self.data = root / "downloads", root / "data"

    def path(self, name):
        (self.downloads / name).parent.mkdir(parents=True, exist_ok=True)
        return self.downloads / name

    def text(self, name, text):
        self.path(name).write_text(text)

    def annotate(self, name, samples, symbols, **options):
        path = self.path(name)
        options["write_dir"] = str(path.parent)
        wfdb.wrann(path.stem, path.suffix[1:], np.array(samples), list(symbols), **options)

    def build(self, name):
        for folder in [path for path in self.downloads.iterdir() if path.is_dir()]:
            shutil.make_archive(folder, "zip", folder)
        recipe.build(RECIPES[name], self.downloads, self.data / name)
        promised = pd.read_csv(fingerprints.PUBLISHED).query("folder == @name")["file"]
        assert set(promised) <= {path.name for path in (self.data / name).iterdir()}
        return self.data / name

    def run(self, *options):
        return main([str(self.downloads), str(self.data), *options])


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def write_problems(site, names, tag, train, test):
    for name in names.split():
        for part, cases in ("TRAIN", train), ("TEST", test):
            site.text(f"{name}/{name}_{part}.ts", f"@problemName {name}\n{tag}\n@data\n{cases}")


def test_ucr_keeps_the_split_the_labels_and_the_score_on_that_split(site):
    write_problems(site, archives.UCR, "@classLabel true -1 1", "1,2,3:1\n4,5,6:-1", "7,8,9:-1")
    site.text("HC2_accuracy.csv", "Resamples:,0,1\nACSF1,0.9,0.8\n")
    site.text("Catch22_accuracy.csv", "Resamples:,0,1\nACSF1,0.7,0.6\n")
    folder = site.build("ucr")
    task = tasks.ucr_problem(folder / "Worms.npz")
    assert task.X.tolist() == [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    assert task.y.tolist() == [1, -1, -1]
    assert [part.tolist() for part in task.splits[0]] == [[0, 1], [2]]
    published = pd.read_csv(folder / "published_accuracy.csv", index_col=[1, 0])
    scores = published["accuracy_official_split"].to_dict()
    assert scores == {("HC2", "ACSF1"): 0.9, ("Catch22", "ACSF1"): 0.7}


def test_uea_has_channels_and_named_classes(site):
    write_problems(site, archives.UEA, "@classLabel true a b", "1,2:3,4:b\n0,1:1,0:a", "5,6:7,8:b")
    task = tasks.ucr_problem(site.build("uea") / "ERing.npz")
    assert task.X[2].tolist() == [[5, 6], [7, 8]]
    assert task.y.tolist() == ["b", "a", "b"]


def test_tser_has_numbers_for_targets(site):
    write_problems(site, archives.TSER, "@targetLabel true", "1,2,3:0.5\n4,5,6:2", "7,8,9:3")
    with np.load(site.build("tser") / "Covid3Month.npz") as file:
        assert file["X_train"].shape == (2, 1, 3)
        assert [*file["y_train"], *file["y_test"]] == [0.5, 2, 3]


def test_change_points_are_those_of_every_other_series(site):
    datasets = "time-series-segmentation-benchmark/top/tssb/datasets"
    site.text(f"{datasets}/desc.txt", "A,10,2,3\nB,10,1\nC,20")
    for name in "ABC":
        site.text(f"{datasets}/{name}.txt", "1\n2\n3\n4\n")
    folder = site.build("change_points")
    assert (folder / "truth.csv").read_text() == "series,change_points\nA,2 3\nC,\n"
    assert np.load(folder / "series.npz")["C"].tolist() == [1, 2, 3, 4]


def test_an_anomaly_is_read_from_its_name_and_meets_its_published_result(site):
    files = f"{Path(archives.ANOMALY_ZIP).stem}/top/UCR_Anomaly_FullData"
    for number in range(1, 251):
        separator = " " if number == 204 else "\n"  # a few files are one long line
        site.text(f"{files}/{number:03}_UCR_Anomaly_ecg_2_5_7.txt", separator.join("123"))
    pd.DataFrame({"match": np.arange(1, 251) == 3}).to_csv(site.path("discord_ACF.csv"))
    folder = site.build("ucr_anomaly")
    truth = pd.read_csv(folder / "truth.csv")
    assert len(truth) == 100
    assert truth[truth["hit_discord_ACF"]].to_numpy().tolist() == [["003_ecg", 2, 5, 7, True]]
    assert np.load(folder / "series.npz")["204_ecg"].tolist() == [1, 2, 3]


def test_attractors_are_the_ends_of_three_variables(site):
    trajectory = np.arange(4001 * 4, dtype=np.int16).reshape(-1, 4)
    for name in RECIPES["attractors"].sources:
        np.save(site.path(name), trajectory)
    ends = np.load(site.build("attractors") / "trajectories.npz")["Laser"]
    assert ends.shape == (3, 4000)
    assert ends[:, 0].tolist() == [4, 5, 6]


def test_mitdb_has_the_records_with_the_usual_lead(site):
    for name, lead in ("100", "MLII"), ("102", "V5"), ("x_108", "MLII"):
        folder = str(site.path("mitdb/top/RECORDS").parent)
        wfdb.wrsamp(name, 360, ["mV"], [lead], np.eye(9, 1), fmt=["212"], write_dir=folder)
        site.annotate(f"mitdb/top/{name}.atr", [3], "N")
    assert {path.name for path in site.build("mitdb").iterdir()} == {
        f"100.{suffix}" for suffix in ("hea", "dat", "atr")
    }


def test_intervals_lie_between_beats_and_have_the_rhythm_of_their_end(site):
    site.annotate("afdb/files/04015.qrs", [5, 200, 450, 600], "NNNN")
    site.annotate("afdb/files/04015.atr", [300, 400, 500], "+++", aux_note=["(N", "(AFIB", "(J"])
    site.annotate("nsr2db/top/nsr001.ecg", [100, 150, 220, 330], "N~VN")
    site.annotate("chf2db/top/chf201.ecg", [90, 170], "NN")
    folder = site.build("rr_intervals")
    with np.load(folder / "afdb.npz") as file:
        assert_allclose(file["rr"] / file["fs"], [0.78, 1, 0.6])
        assert file["rhythm_names"][file["rhythm"]].tolist() == ["N", "AFIB", "J"]
    task = tasks.heart_failure(folder / "nsr_vs_chf.npz", beats=2, runs_each=2)
    assert (128 * task.X).tolist() == [[100, 120], [120, 110], [90, 80], [90, 80]]
    assert task.y.tolist() == ["nsr", "nsr", "chf", "chf"]


def test_eeg_is_cut_and_decimated_without_aliasing(site):
    def wave(hertz, rate, seconds):
        return 20 * np.sin(2 * np.pi * hertz * np.arange(seconds * rate) / rate)

    x = wave(10, 500, 61) + wave(110, 500, 61)
    edf = edfio.Edf([edfio.EdfSignal(x, 500, label=f"EEG {number}") for number in range(21)])
    for take in 1, 2:
        edf.write(site.path(f"eegmat/top/Subject07_{take}.edf"))
    site.text("eegmat/top/subject-info.csv", "Subject,Age\nSubject07,21\n")
    with np.load(site.build("eeg_arithmetic") / "all.npz") as file:
        assert file["X"].shape == (2, 19, 7500)
        assert_allclose(file["X"][0, 0, 20:-20] / 10, wave(10, 125, 60)[20:-20], atol=0.2)
        assert file["y"].tolist() == ["rest", "arithmetic"]
        assert file["subject"].tolist() == ["Subject07"] * 2


def test_bonn_has_its_sets_in_order_whatever_the_case_of_the_suffix(site):
    for number, name in enumerate(["Z001.txt", "O001.txt", "N001.TXT", "F001.txt", "S001.txt"]):
        site.text(f"{name[0]}/{name[0]}/{name}", f"{number}\r\n-12\r\n")
    with np.load(site.build("bonn_eeg") / "bonn.npz") as file:
        assert "".join(file["y"]) == "ZONFS"
        assert file["X"].tolist() == [[number, -12] for number in range(5)]


def test_a_trial_that_stands_twice_is_kept_once(site):
    rows = [
        (subject, subject[3], trial, channel, time, 100.0 * trial + 10 * position + time)
        for subject, trial in [("co2a1", 0), ("co2a1", 0), ("co2a1", 2), ("co2c1", 2)]
        for position, channel in enumerate(["FP1", "AF1"])
        for time in range(3)
    ]
    table = pd.DataFrame(rows, columns=["subject", "group", "trial", "channel", "time", "voltage"])
    factors = dict.fromkeys(["subject", "group", "channel"], "category")
    rdata.write_rda(site.path("eegdata.rda"), {"eegdata": table.astype(factors)})
    with np.load(site.build("eeg_alcohol") / "eegdata.npz") as file:
        assert file["y"].tolist() == ["a", "a", "c"]
        assert file["channels"].tolist() == ["FP1", "AF1"]
        assert file["X"][1].tolist() == [[200, 201, 202], [210, 211, 212]]


def test_gestures_are_of_the_first_round_and_numbered_in_turn(site):
    person = "MyoArmbandDataset/top/EvaluationDataset/Male3"
    for name, length in [
        ("training0/classe_1", 3),
        ("training0/classe_9", 2),
        ("Test0/classe_0", 1),
    ]:
        np.arange(-8, 8 * length - 8, dtype="<i2").tofile(site.path(f"{person}/{name}.dat"))
    with np.load(site.build("emg_myo") / "myo.npz") as file:
        assert file["y"].tolist() == [1, 2]
        assert file["subject"].tolist() == ["Male3"] * 2
        assert file["X"][0, :2].tolist() == [[-8, 0], [-7, 1]]


def test_pulse_waves_follow_the_table_of_people(site):
    people = pd.DataFrame({"subject_ID": [10, 2], "Age(year)": [45, 50]})
    people.to_excel(site.path("PPG-BP/Data File/PPG-BP dataset.xlsx"), startrow=1, index=False)
    for person, take in np.ndindex(11, 4):
        length = 4200 if take == 2 else 2100
        site.text(f"PPG-BP/Data File/0_subject/{person}_{take}.txt", f"{person}{take}.0\t" * length)
    folder = site.build("ppg_bp")
    assert np.load(folder / "ppg.npz")["X"][..., -1].tolist() == [[101, 102, 103], [21, 22, 23]]
    pd.testing.assert_frame_equal(pd.read_csv(folder / "subjects.csv"), people)


def test_files_that_the_benchmarks_read_as_they_are_are_copied(site):
    runs = [f"{kind}_{runner}.mat" for kind in ("DATA", "REF") for runner in recordings.RUNNERS]
    for name in [*runs, "DATA_02_TYPE02.mat"]:
        site.text(f"nd320-c4-wearable-data-project-starter/top/troika/{name}", name)
    for name in "als1.ts", "hunt5.ts", "als1.hea":
        site.text(f"gaitndd/top/{name}", name)
    for name in "ppg.txt", "data2.csv", "testdata.mat":
        site.text(name, name)
    for folder, expected in {
        "ppg_troika": dict(zip(runs, runs, strict=True)),
        "gaitndd": {"als1.ts": "als1.ts"},
        "ppg": {"biosppy_ppg.txt": "ppg.txt", "heartpy_data2.csv": "data2.csv"},
        "gait_treadmill": {"testdata.mat": "testdata.mat"},
    }.items():
        assert {path.name: path.read_text() for path in site.build(folder).iterdir()} == expected


def s4_with_elevation(values):
    """An S4 object with a slot ``data``, in R's text format. rdata reads these but writes none."""
    tag, end = "1026 1 262153", 254
    elevation = f"14 {len(values)} {' '.join(map(str, values))}"
    names = f"{tag} 5 names 16 1 262153 9 elevation {end}"
    slots = f"{tag} 4 data 531 1 {elevation} {names} {end}"
    return f"RDA2 A 2 197636 131840 {tag} 8 sealevel 537 {slots} {end} ".replace(" ", "\n")


def test_natural_series_come_from_r_and_from_a_printed_table(site):
    rdata.write_rda(site.path("star.rda"), {"star": np.array([25.0, 28, 31])})
    site.text("sealevel.rda", s4_with_elevation(range(1020)))
    months = " ".join(map(str, range(12)))
    site.text(
        "sunspots_monthly.dat", f"Year {months}\n---\n2007 {months}\n\n2008 {months}\n2009 1\n"
    )
    folder = site.build("natural")
    assert np.loadtxt(folder / "variable_star.txt").tolist() == [25, 28, 31]
    assert_array_equal(np.loadtxt(folder / "tide_halifax_2003.txt"), range(2, 1020))
    assert np.loadtxt(folder / "sunspots_monthly.txt").tolist() == [*range(12)] * 2


def test_the_danube_has_a_row_for_each_gauge_counted_from_zero(site):
    danube = {"data_raw": np.array([[1.0, 2], [3, 4], [5, 6]]), "flow_edges": np.array([[2.0, 1]])}
    rdata.write_rda(site.path("danube.rda"), {"danube": danube})
    site.text("SFI-heartRate_breathVol_bloodOx.txt", "% heart, chest, oxygen\n76.53 8320 7771\n")
    for name in "paramecium_didinium", "sardine_anchovy_sst", "Thrips":
        rdata.write_rda(site.path(f"{name}.RData"), {name: pd.DataFrame({name: [1.5, 2.5]})})
    folder = site.build("causal")
    with np.load(folder / "danube.npz") as file:
        assert file["X"].tolist() == [[1, 3, 5], [2, 4, 6]]
        assert file["edges"].tolist() == [[1, 0]]
    assert (folder / "thrips_block.csv").read_text() == "Thrips\n1.5\n2.5\n"


def laboratory_files():
    laser = io.BytesIO()
    np.save(laser, [[86], [141]])
    return {"santafe_laser.npy": laser.getvalue(), "Chua_ai0_6_10.dat": b"0.5\n-1.5\n"}


def test_what_is_missing_is_named_with_its_address_and_nothing_is_fetched(
    site, capsys, monkeypatch
):
    monkeypatch.delattr(recipe.pooch, "retrieve")
    assert not site.run()
    printed = capsys.readouterr().out
    assert f"{site.downloads / 'mitdb.zip'}  from  https://physionet.org/content/mitdb" in printed
    assert printed.count("not built") == len(RECIPES)
    assert not site.data.exists()


def test_a_failed_download_stops_no_other_and_is_tried_again(site, capsys, monkeypatch):
    files, asked = laboratory_files(), []

    def retrieve(url, known_hash, fname, path):
        asked.append(fname)
        if len(asked) == 1:
            raise OSError("The server is busy.")
        site.path(fname).write_bytes(files[fname])

    monkeypatch.setattr(recipe.pooch, "retrieve", retrieve)
    assert not site.run("--only", "lab_chaos", "--download")
    assert "The server is busy" in capsys.readouterr().out
    site.run("--only", "lab_chaos", "--download")
    assert asked == [*files, "santafe_laser.npy"]
    assert np.loadtxt(site.data / "lab_chaos" / "santafe_laser_A.txt").tolist() == [86, 141]


@pytest.mark.parametrize("chua, is_same", [("2,1.00001", True), ("2,1.01", False), ("3,1", False)])
def test_other_values_than_the_tables_had_are_reported(site, capsys, monkeypatch, chua, is_same):
    for name, content in laboratory_files().items():
        site.path(name).write_bytes(content)
    site.text("prints.csv", f"folder,file,n_values,mean_size\nlab_chaos,chua_circuit.txt,{chua}\n")
    monkeypatch.setattr(fingerprints, "PUBLISHED", site.path("prints.csv"))
    assert site.run("--only", "lab_chaos") == is_same
    assert ("chua_circuit.txt" in capsys.readouterr().out) != is_same


def test_an_archive_of_another_layout_leaves_no_half_folder(site):
    site.text(f"nd320-c4-wearable-data-project-starter/DATA_{recordings.RUNNERS[0]}.mat", "")
    with pytest.raises(FileNotFoundError, match="no file DATA_03_TYPE02"):
        site.build("ppg_troika")
    assert not any(site.data.iterdir())


def test_no_two_downloads_share_a_name():
    names = [name.lower() for each in RECIPES.values() for name in each.sources]
    assert len(set(names)) == len(names)
