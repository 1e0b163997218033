"""Random studies in random layouts load right, or do so with an option that the refusal gives."""

import ast
import datetime
import re
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest

from sklchaos import ChaosDatasetLoader

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PEOPLE = ["ann", "bob", "cy", "dee", "eve", "flo", "gus", "hal", "ida", "jo"]
SUBJECTS = [
    PEOPLE.__getitem__,
    "sub-{:02}".format,
    "S{}".format,
    "Subject {}".format,
    "1{:02}".format,
]
CLASSES = [["ill", "well"], ["control", "patient"], ["pre", "post"], ["drug", "placebo", "sham"]]
TAKES = [["1", "2"], ["a", "b", "c"], ["day1", "day2"], ["bench", "floor"], ["L", "R"], ["x0"]]
# Where neither the paths nor the files have the label, a table has.
LAYOUTS = [
    "{label}/{who}/{take}",
    "{who}/{label}/{take}",
    "{label}/{take}/{who}",
    "{label}/{who}_{take}",
    "{label}/{who}{take}",
    "{label}/{who}/{take}/signal",
    "{label}/{who}_{take}/signal",
    "study/{label}/csv/{who}/{take}",
    "{who}/r{i}",
    "{take}/r{i}",
    "r{i}",
]
OPTION = re.compile(r"\b(target|groups|pattern|files)=('(?:[^'\\]|\\.)*'|\d+)")


def lay_out(folder, rng):
    """Write a study. Each file starts with its row of the returned truth."""

    def pick(choices):
        return choices[rng.integers(len(choices))]

    name_of, classes, takes, layout = map(pick, (SUBJECTS, CLASSES, TAKES, LAYOUTS))
    is_paired, people = rng.random() < 0.4, range(rng.integers(6, 11))
    rows = [
        {"who": name_of(n), "label": label, "take": take}
        for n, (k, label), take in product(people, enumerate(classes), takes)
        if is_paired or n % len(classes) == k
    ]
    inside = [c for c in ("label", "who") if rng.random() < 0.15]
    titles = {
        "label": pick(["label", "class", "diagnosis"]),
        "who": pick(["subject", "Patient ID"]),
    }
    suffix, extra = (
        pick([".csv", ".txt", ".tsv"]),
        pick(["", "", "notes.txt", "README.md", "a.png"]),
    )
    for i, row in enumerate(rows):
        row["file"] = layout.format(i=i, **row) + suffix
        lines = [["x", *(titles[c] for c in inside)]]
        lines += [[str(value), *(row[c] for c in inside)] for value in (i + 0.5, -1.5, 9.25)]
        (folder / row["file"]).parent.mkdir(parents=True, exist_ok=True)
        (folder / row["file"]).write_text("".join("\t".join(line) + "\n" for line in lines))
    truth = pd.DataFrame(rows)
    if ("{label}" not in layout and "label" not in inside) or rng.random() < 0.2:
        columns = ["file", "label", *pick([[], ["who"], ["who", "take"]])]
        truth[columns].rename(columns=titles).to_csv(folder / "labels.csv", index=False)
    if extra:
        (folder / extra).write_text("Recorded in room 3\nby the night shift\n")
    return truth


def verdict(folder, truth, **options):
    data = ChaosDatasetLoader(folder, **options).load()
    own = truth.iloc[data.X[:, 0].astype(int)]
    if len(own) != len(truth) or data.y.tolist() != own["label"].tolist():
        return "wrong"
    if data.groups is None:
        return "unknown"
    return (
        "right" if (pd.factorize(data.groups)[0] == pd.factorize(own["who"])[0]).all() else "wrong"
    )


def follow_advice(folder, truth, options):
    """The best that a user gets who passes nothing but what the refusals name."""
    try:
        return verdict(folder, truth, **options)
    except ValueError as error:
        assert "The first rows of loader.scan()" in str(error)
        offered = [{key: ast.literal_eval(value)} for key, value in OPTION.findall(str(error))]
        offered = [more for more in offered if more.keys().isdisjoint(options)]
        results = [follow_advice(folder, truth, options | more) for more in offered]
        return next((best for best in ("right", "unknown") if best in results), "refused")


@pytest.mark.parametrize("seed", range(3))
def test_random_studies(tmp_path, seed):
    rng, outcomes = np.random.default_rng(seed), Counter()
    for number in range(25):
        folder = tmp_path / str(number)
        truth = lay_out(folder, rng)
        outcome = follow_advice(folder, truth, {})
        assert outcome in ("right", "unknown"), truth["file"].tolist()
        outcomes[outcome] += 1
        table = ChaosDatasetLoader(folder).scan()
        known = truth.set_index("file").loc[table["file"]]
        table = table.assign(label=known["label"].tolist(), group=known["who"].tolist())
        assert verdict(folder, truth, table=table) == "right"
    assert outcomes["right"] >= 12


def write(folder, *names, text="x\n0.5\n9.5\n1.5\n"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_scan_opens_no_file_where_names_suffice(tmp_path):
    write(tmp_path, "train/ill/ann/1.edf", "train/well/bob/1.edf", "test/ill/cy/1.edf", text="junk")
    assert ChaosDatasetLoader(tmp_path).scan().iloc[0].to_dict() == {
        "file": "test/ill/cy/1.edf",
        "label": "ill",
        "group": "cy",
        "split": "test",
        "label_source": "the folders at level 1",
        "group_source": "the folders at level 2",
        "split_source": "the folders at level 0",
    }


def test_a_scan_shows_a_doubt_and_loading_stops(tmp_path):
    write(tmp_path, "subject1/a.csv", "subject2/a.csv")
    with pytest.warns(UserWarning, match="do not look like classes"):
        table = ChaosDatasetLoader(tmp_path).scan()
    assert table[["label_source", "group"]].iloc[0].tolist() == ["in doubt", "subject1"]
    with pytest.raises(ValueError, match=r"(?s)target=False.*subject2/a\.csv +subject2"):
        ChaosDatasetLoader(tmp_path).load()
    assert len(ChaosDatasetLoader(tmp_path, target=False).load().target_names) == 1


def test_an_edited_scan_outranks_the_options_that_made_it(tmp_path):
    folder = write(tmp_path / "study", "a_S1.csv", "a_S2.csv", "b_S3.csv")
    (folder / "labels.csv").write_text("file,fs,age\na_S1,10,30\na_S2,10,40\nb_S3,10,50\n")
    options = {"pattern": "{label}_{group}", "covariates": "age"}
    table = ChaosDatasetLoader(folder, **options).scan()
    table.loc[1, ["label", "group"]] = ["b", "S1"]
    table.to_csv(tmp_path / "checked.csv")
    data = ChaosDatasetLoader(folder, table=tmp_path / "checked.csv", **options).load()
    assert (data.y.tolist(), data.groups.tolist()) == (list("abb"), ["S1", "S1", "S3"])
    assert (data.dt, data.covariates["age"].tolist()) == (0.1, [30, 40, 50])


def test_a_lone_group_column_may_be_the_class_or_the_subject(tmp_path):
    write(tmp_path, "a.csv", "b.csv")
    (tmp_path / "labels.csv").write_text("file,group\na,control\nb,patient\n")
    with pytest.raises(ValueError, match="target="):
        ChaosDatasetLoader(tmp_path).load()
    data = ChaosDatasetLoader(tmp_path, target="group").load()
    assert (data.y.tolist(), data.groups) == (["control", "patient"], None)


@pytest.mark.parametrize(
    ("layout", "names", "options"),
    [
        ("{label}/{who}/{name}.csv", ["ECG", "EDA"], {}),
        ("{label}/{who}/walk_{name}.csv", ["acc_x", "acc_y"], {}),
        ("{label}/{who}/{name}.csv", ["Cz", "P3"], {}),
        ("{label}/{who}/{name}/walk.csv", ["ECG", "EDA"], {}),
        ("{label}/{who}/{name}.csv", ["hip", "knee"], {"pattern": "{channel}.csv"}),
    ],
)
def test_a_file_for_each_channel(tmp_path, layout, names, options):
    people = [("ill", "ann"), ("ill", "bob"), ("well", "cy")]
    X = np.random.default_rng(0).normal(size=(3, 2, 30))
    for (i, (label, who)), (k, name) in product(enumerate(people), enumerate(names)):
        text = pd.DataFrame({"time (s)": np.arange(30) / 10, "value": X[i, k]}).to_csv(index=False)
        write(tmp_path, layout.format(label=label, who=who, name=name), text=text)
    data = ChaosDatasetLoader(tmp_path, **options).load()
    np.testing.assert_array_equal(data.X, X)
    assert (data.channel_names, data.groups.tolist()) == (names, ["ann", "bob", "cy"])
    assert len(set(ChaosDatasetLoader(tmp_path, groups="file", **options).load().groups)) == 3
    write(tmp_path, layout.format(label="ill", who="ann", name=names[1]), text=text[:200])
    with pytest.raises(ValueError, match="cover different times"):
        ChaosDatasetLoader(tmp_path, **options).load()
    chosen = ChaosDatasetLoader(tmp_path, channels=names[0], **options).load()
    np.testing.assert_array_equal(chosen.X, X[:, 0])


@pytest.mark.parametrize("names", [["P3", "P4", "C3"], ["af1", "af2"], ["ecg1", "ecg2"]])
def test_numbered_files_are_no_channels(tmp_path, names):
    write(tmp_path, *(f"{label}/{name}.csv" for label in ("ill", "well") for name in names))
    assert ChaosDatasetLoader(tmp_path).load().X.shape == (2 * len(names), 3)


def test_classes_are_no_channels(tmp_path):
    write(tmp_path, "ann_x.csv", "ann_y.csv")
    assert ChaosDatasetLoader(tmp_path, pattern="{group}_{label}").load().y.tolist() == ["x", "y"]


def test_an_unknown_name_among_channels_is_asked_about(tmp_path):
    write(tmp_path, "ECG.csv", "EDA.csv", "belt.csv")
    with pytest.raises(ValueError, match=r"pattern='\{channel\}\.\*'"):
        ChaosDatasetLoader(tmp_path).load()
    data = ChaosDatasetLoader(tmp_path, pattern="{channel}.*").load()
    assert data.channel_names == ["ECG", "EDA", "belt"]


def test_an_edited_scan_renames_the_channels(tmp_path):
    write(tmp_path, "ann_ECG.csv", "bob_EDA.csv")
    write(tmp_path, "ann_EDA.csv", "bob_ECG.csv", text="x\n7.5\n1.5\n2.5\n")
    table = ChaosDatasetLoader(tmp_path).scan().assign(channel=["heart", "skin", "skin", "heart"])
    data = ChaosDatasetLoader(tmp_path, table=table).load()
    assert (data.channel_names, data.X[:, :, 0].tolist()) == (["heart", "skin"], [[0.5, 7.5]] * 2)
    with pytest.raises(ValueError, match="differ in their label"):
        ChaosDatasetLoader(tmp_path, table=table.assign(label=list("abbb"))).load()


def test_channels_that_start_apart_are_refused(tmp_path):
    edfio = pytest.importorskip("edfio")
    for name, hour in ("ECG", 9), ("EDA", 11):
        edf = edfio.Edf([edfio.EdfSignal(np.arange(9.0), 1)], starttime=datetime.time(hour))
        edf.write(tmp_path / f"{name}.edf")
        write(tmp_path, f"{name}.csv", text=f"14954373{hour:02}.000000\n4.000000\n0.5\n0.25\n")
    for files in "*.edf", "*.csv":
        with pytest.raises(ValueError, match="cover different times"):
            ChaosDatasetLoader(tmp_path, files=files).load()


@pytest.mark.parametrize(
    ("names", "table", "message"),
    [
        (["ann/pre", "ann/post", "bob/pre"], "", "pattern='{group}/{label}'"),
        (["1.1/a", "1.10/a"], "", "may be one class"),
        (["a", "b"], "file,label,fs\na,0,250\nb,1,250\n", "250 Hz, and column 't .s.' 2 Hz"),
        (["a", "b"], "file,label\na,0.5\nb,-999\n", "b.csv has no label"),
        (list("abc"), "file,group,task\na,ill,x\nb,ill,y\nc,well,x\n", "or target='group'"),
    ],
)
def test_doubtful_studies_are_refused(tmp_path, names, table, message):
    write(tmp_path, *(f"{name}.csv" for name in names), text="t (s),x\n0,5\n0.5,9\n1,7\n")
    write(tmp_path, *["labels.csv"] * bool(table), text=table)
    with pytest.raises(ValueError, match=message):
        ChaosDatasetLoader(tmp_path).load()
