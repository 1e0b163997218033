"""Subjects are found where people put them. Where that is in doubt, the loader asks."""

import re

import numpy as np
import pandas as pd
import pytest

from sklchaos.datasets import ChaosDatasetLoader, load_files, read_recording

pytestmark = pytest.mark.filterwarnings("error")

SUBJECTS = ["ann", "ann", "bob", "bob", "cy", "cy", "dee", "dee"]
LABELS = ["ill"] * 4 + ["well"] * 4
FILES = [f"r{number}.csv" for number in range(8)]


def study(folder, layout="r{i}.csv", columns=None, table=None, name="labels.csv"):
    """Write eight files, each of which starts with its number. Returns their paths."""
    paths = []
    for i, (label, who) in enumerate(zip(LABELS, SUBJECTS, strict=True)):
        facts = {"i": i, "label": label, "who": who, "n": i // 2, "k": i % 2}
        facts |= {"m": i // 2 % 2, "task": ["rest", "walk"][i % 2], "side": "LR"[i % 2]}
        facts["letter"] = "klmnopqr"[i]
        paths.append(layout.format(**facts))
        (folder / paths[-1]).parent.mkdir(parents=True, exist_ok=True)
        extra = {header: cell.format(**facts) for header, cell in (columns or {}).items()}
        pd.DataFrame({"x": [i, 0.5, 9.5], **extra}).to_csv(folder / paths[-1], index=False)
    if table is not None:
        frame = pd.DataFrame({"file": paths, **table})
        (frame.to_excel if name.endswith("xlsx") else frame.to_csv)(folder / name, index=False)
    return paths


def check(data, labels=LABELS, groups=SUBJECTS):
    order = np.argsort(data.X[:, 0])
    assert data.y[order].tolist() == labels
    assert (
        pd.factorize(data.groups[order])[0].tolist() == pd.factorize(np.array(groups))[0].tolist()
    )


@pytest.mark.parametrize(
    "layout",
    [
        "{label}/{who}/{k}.csv",
        "study/raw/{label}/csv/{who}/{k}.csv",
        "{label}/session{k}/{who}/a.csv",
        "{label}/{who}/day{k}/a.csv",
        "{label}/{label}/{who}/{k}.csv",
        "subject{n}/{label}/{k}.csv",
        "sub-0{n}/ses-{k}/{label}/a.csv",
        "{label}/Subject {n} run {k}.csv",
        "{label}/{label}_{n}/{k}.csv",
        "{label}/00{n}/{task}_take{k}.csv",
        "{label}/{who}/Subject {n} take {k}.csv",
        "{label}/walk{k}/{who}/a.csv",
        "{label}/day{k}/sub-{who}_task-rest.csv",
    ],
)
def test_subjects_in_paths(tmp_path, layout):
    study(tmp_path, layout)
    check(load_files(tmp_path))


def test_a_template_does_not_swallow_the_take(tmp_path):
    study(tmp_path, "{label}_{who}_take{k}.csv")
    with pytest.raises(ValueError, match=r"more parts .* '\{label\}_\{group\}_\*'"):
        load_files(tmp_path, pattern="{label}_{group}")
    check(load_files(tmp_path, pattern="{label}_{group}_*"))


def test_a_template_warns_of_numbers_that_begin_again_in_each_class(tmp_path):
    study(tmp_path, "{label}_{m}_take{k}.csv")
    with pytest.warns(UserWarning, match="same number under several labels") as caught:
        load_files(tmp_path, pattern="{label}_{group}_*")
    anew, same = re.findall(r"pattern=r'(.+?)'", str(caught[0].message))
    check(load_files(tmp_path, pattern=anew))
    assert len(set(load_files(tmp_path, pattern=same).groups)) == 2


def test_one_subject_a_class(tmp_path):
    study(tmp_path, "{label}/{label}y/{i}.csv")
    check(load_files(tmp_path), groups=LABELS)


@pytest.mark.parametrize(
    "layout",
    [
        "{label}/csv/{i}.csv",
        "{label}/{label}_trial_{i}.csv",
        "{label}/S{n}_trial{k}.csv",
        "{label}/{who}_{k}.csv",
        "{label}/10{n}{k}.csv",
        "{label}/session{k}/{who}.csv",
        "{label}/2024-03-0{i}/a.csv",
        "{label}/bench{k}/{who}.csv",
        "{label}/bench{k}/{n}.csv",
        "{label}/P0{n}V{k}/eeg.csv",
        "{label}/00{i}_{who}/eeg.csv",
        "{label}/00{i}/{who}.csv",
        "{label}/00{i}/eeg.csv",
        "{label}/exp{i}/data.csv",
        "{label}/00{m}{k}/eeg.csv",
        "{label}/exp{m}{k}/eeg.csv",
        "{label}/00{m}/{task}_take{k}.csv",
        "{label}/{label[0]}{k}/{who}.csv",
        "{label}/{label}_{m}/{k}.csv",
        "{label}/{label}{m}/{k}.csv",
        "{label}/{who}{task}/x.csv",
        "{label}/{task}{who}/x.csv",
        "{label}/{who[0]}{who[1]}{task}/x.csv",
        "{label}/{who[0]}{who[1]}{side}/x.csv",
    ],
)
def test_subjects_that_nothing_states_stay_unknown(tmp_path, layout):
    paths = study(tmp_path, layout)
    data = load_files(tmp_path)
    assert data.groups is None
    assert {(one.file, one.group) for one in data.recordings} == {(path, None) for path in paths}
    check(load_files(tmp_path, groups="file"), groups=FILES)


@pytest.mark.parametrize("cell", ["", "n/a", "unknown"])
def test_one_file_without_a_subject_makes_all_unknown(tmp_path, cell):
    study(tmp_path, table={"label": LABELS, "subject": [*SUBJECTS[:-1], cell]})
    data = load_files(tmp_path)
    assert data.groups is None
    assert "None is stated for r7.csv" in str(data)


def test_rows_of_one_file_stay_together(tmp_path):
    for name in "ab":
        np.savez(tmp_path / f"{name}.npz", X=np.arange(60.0).reshape(3, 20) % 7, y=[0, 1, 0])
    assert load_files(tmp_path).groups is None
    assert load_files(tmp_path, groups="file").groups.tolist() == ["a.npz"] * 3 + ["b.npz"] * 3
    assert len(set(load_files(tmp_path / "a.npz").groups)) == 3
    trials = pd.DataFrame({"trial": np.arange(40) // 20, "x": np.sin(np.arange(40))})
    with pytest.raises(ValueError, match="would be one group"):
        load_files(trials, groups="file")
    assert load_files(trials, groups="trial").groups.tolist() == ["0", "1"]


@pytest.mark.parametrize(
    "header",
    ["subject", "Patient ID", "subject_id", "SubjectID", "Participant No.", "pid", "group"],
)
def test_subject_column_of_a_table(tmp_path, header):
    study(tmp_path, table={"label": LABELS, header: SUBJECTS, "sex": list("ffmmmmff")})
    data = load_files(tmp_path)
    check(data)
    assert f"column {header!r} of labels.csv" in str(data)
    assert data.covariates is None


@pytest.mark.parametrize("name", ["Labels.csv", "LABELS.CSV", "metadata.csv", "labels.xlsx"])
def test_names_of_a_table(tmp_path, name):
    pytest.importorskip("openpyxl")
    study(tmp_path, table={"Diagnosis": LABELS, "patient": SUBJECTS}, name=name)
    check(load_files(tmp_path))


@pytest.mark.parametrize(
    "spell",
    [str.upper, lambda p: p[5:], lambda p: p[:-4], lambda p: "C:\\me\\" + p.replace("/", "\\")],
)
def test_spellings_of_a_file_in_a_table(tmp_path, spell):
    paths = study(tmp_path, "data/r{i}.csv")
    table = pd.DataFrame({"Name": map(spell, paths), "class": LABELS, "subject": SUBJECTS})
    text = "My study\n\n" + table.to_csv(sep=";").replace("bob", "Jörg")
    (tmp_path / "labels.csv").write_bytes(text.encode("cp1252"))
    check(load_files(tmp_path))


@pytest.mark.parametrize("layout", ["{label}/{who}/{k}.csv", "{who}/{k}.csv", "sub-{n}_{k}.csv"])
def test_subjects_in_paths_beside_a_table(tmp_path, layout):
    study(tmp_path, layout, table={"label": LABELS})
    check(load_files(tmp_path))


def test_a_table_with_a_row_for_each_subject(tmp_path):
    study(tmp_path, "sub-0{n}/sub-0{n}_run-{k}.csv")
    rows = [f"sub-0{n}\t{label}\t{30 + n}\n" for n, label in enumerate([*LABELS[::2], "ill"])]
    (tmp_path / "participants.tsv").write_text("participant_id\tgroup\tage\n" + "".join(rows))
    check(load_files(tmp_path))
    data = load_files(tmp_path, target="group", covariates="age")
    check(data)
    assert data.recordings[3].covariates == {"age": 31}
    ages = load_files(tmp_path, target="age", groups="participant_id").y
    assert ages.tolist() == [30, 30, 31, 31, 32, 32, 33, 33]


def test_subjects_and_labels_inside_the_files(tmp_path):
    study(tmp_path, columns={"label": "{label}", "subject_id": "{n}"})
    check(load_files(tmp_path))


def test_subjects_in_edf_headers(tmp_path):
    edfio = pytest.importorskip("edfio")
    for i, (label, who) in enumerate(zip(LABELS, SUBJECTS, strict=True)):
        (tmp_path / label).mkdir(exist_ok=True)
        signal = edfio.EdfSignal(np.array([i, 9.0]), 2)
        edf = edfio.Edf([signal], patient=edfio.Patient(code=who), annotations=[])
        edf.write(tmp_path / label / f"{i}.edf")
    check(load_files(tmp_path))


def test_folders_that_part_a_patients_code_are_no_subjects(tmp_path):
    edfio = pytest.importorskip("edfio")
    for i, (label, who) in enumerate(zip(LABELS, SUBJECTS, strict=True)):
        (folder := tmp_path / label / "klmnopqr"[i]).mkdir(parents=True)
        signal, patient = edfio.EdfSignal(np.array([i, 9.0]), 2), edfio.Patient(code=who)
        edfio.Edf([signal], patient=patient, annotations=[]).write(folder / "a.edf")
    assert load_files(tmp_path).groups is None


def test_accents_as_macos_stores_them(tmp_path):
    paths = study(tmp_path, "Jo\u0308rg{i}.csv")
    files = [path.replace("o\u0308", "ö") for path in paths]
    table = pd.DataFrame({"file": files, "label": LABELS, "subject": SUBJECTS})
    check(load_files(tmp_path, table=table))


def test_a_cohort_is_no_subject(tmp_path):
    study(tmp_path, table={"label": LABELS, "group": ["am", "pm"] * 4, "subject": SUBJECTS})
    check(load_files(tmp_path))


@pytest.mark.parametrize(
    ("setting", "message", "way_out"),
    [
        (
            {"table": {"label": LABELS, "patient": SUBJECTS, "machine": list("ab") * 4}},
            "groups='patient' or groups='machine'",
            {"groups": "patient"},
        ),
        (
            {"table": {"diagnosis": LABELS, "task": list("ab") * 4, "patient": SUBJECTS}},
            "target='diagnosis' or target='task'",
            {"target": "diagnosis"},
        ),
        (
            {"table": {"label": LABELS, "subject": ["Ann", *SUBJECTS[1:]]}},
            "'Ann' and 'ann' may be one subject",
            {"aliases": {"Ann": "ann"}},
        ),
        (
            {"table": {"label": LABELS, "subject": ["S01", "1", *SUBJECTS[2:]]}},
            "may be one subject",
            {"aliases": {1: "S01"}},
        ),
        (
            {"table": {"label": ["Ill", *LABELS[1:]], "subject": SUBJECTS}},
            "may be one class",
            {"aliases": {"Ill": "ill"}},
        ),
        (
            {"layout": "S{n}/{k}.csv", "table": {"label": LABELS, "group": ["am", "pm"] * 4}},
            "groups='group' or groups=0",
            {"groups": 0},
        ),
        ({"layout": "{label}/{who}/Subject 0{k}.csv"}, "or groups=1", {"groups": 1}),
        ({"layout": "{label}/{who}/Subject 0{i}.csv"}, "or groups=1", {"groups": 1}),
        ({"layout": "{label}/{who}/Subject 0{k}/a.csv"}, "2 or groups=1", {"groups": 1}),
        ({"layout": "{who}/{label}/{k}.csv"}, "target=0 or target=1", {"target": 1}),
        ({"layout": "{label}/bench{k}/{who}/a.csv"}, "groups=1 or groups=2", {"groups": 2}),
        (
            {"layout": "{label}/{letter}/x.csv", "columns": {"subject": "{who}"}},
            "groups=1 or groups='subject'",
            {"groups": "subject"},
        ),
    ],
)
def test_doubt_names_the_option_that_settles_it(tmp_path, setting, message, way_out):
    study(tmp_path, **setting)
    with pytest.raises(ValueError, match=message):
        load_files(tmp_path)
    check(load_files(tmp_path, **way_out))


def test_each_file_can_be_declared_a_subject(tmp_path):
    study(tmp_path, table={"label": LABELS, "rpm": [900, 1200] * 4, "fs": [100] * 8})
    data = load_files(tmp_path, groups="file")
    check(data, groups=FILES)
    assert data.dt == 0.01


def test_a_covariate_of_two_words_is_coded_and_shown(tmp_path):
    columns = {"age": [np.nan, *range(7)], "sex": [*"MFMFMFM", "n/a"]}
    study(tmp_path, "{label}/{who}/{i}.csv", table={"label": LABELS, **columns})
    data = load_files(tmp_path, covariates=["age", "sex"])
    np.testing.assert_array_equal(data.covariates.T, [columns["age"], [1, 0] * 3 + [1, np.nan]])
    assert "age, sex (F = 0, M = 1)" in str(data)
    men = load_files(tmp_path, covariates="sex", classes=["well"]).covariates
    assert men["sex"].tolist()[:3] == [1, 0, 1]


def test_more_categories_are_named_one_by_one(tmp_path):
    study(tmp_path, table={"label": LABELS, "site": list("abcabcab")})
    for wrong in "site", "site=d":
        with pytest.raises(ValueError, match=r"covariates=\['site=b', 'site=c'\]"):
            load_files(tmp_path, covariates=wrong)
    options = {"covariates": ["site=b", "site=c"]}
    for table in None, ChaosDatasetLoader(tmp_path, **options).scan():
        numbers = load_files(tmp_path, table=table, **options).covariates
        assert numbers[:3].to_numpy().tolist() == [[0, 0], [1, 0], [0, 1]]


def test_one_file_states_no_subject_by_its_patients_code(tmp_path):
    edfio = pytest.importorskip("edfio")
    signal, patient = edfio.EdfSignal(np.array([0, 9.0]), 2), edfio.Patient(code="0")
    edfio.Edf([signal], patient=patient, annotations=[]).write(tmp_path / "Subject00_1.edf")
    assert read_recording(tmp_path / "Subject00_1.edf").group is None
    assert load_files(tmp_path).groups.tolist() == ["Subject00"]


def test_a_table_without_a_header(tmp_path):
    study(tmp_path)
    pd.DataFrame(zip(FILES, LABELS, strict=True)).to_csv(
        tmp_path / "labels.csv", index=False, header=False
    )
    check(load_files(tmp_path, groups="file"), groups=FILES)


def test_a_group_column_that_repeats_the_class_is_asked_about(tmp_path):
    study(tmp_path, "{label}/{who}/{k}.csv", table={"group": LABELS})
    with pytest.raises(ValueError, match="target='group'"):
        load_files(tmp_path)
    check(load_files(tmp_path, target="group"))
