"""Every kind of annotation gives the same epochs."""

import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklchaos import ChaosDatasetLoader
from sklchaos.datasets import Recording, load_epochs, read_recording

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

TIME = np.arange(1800) / 10
WAVE = np.sin(TIME)
STAGES = ["W", "W", "N1", "N2", "N2", "W"]
EVENTS = pd.DataFrame(
    {"onset": [0, 60, 90, 150], "duration": [60, 30, 60, 30], "label": ["W", "N1", "N2", "W"]}
)
ENDS = EVENTS["onset"] + EVENTS["duration"]
NIGHT = Recording(TIME, 0.1, annotations=EVENTS)


def load(path, epoch=30, **options):
    options = options if "pattern" in options else {"groups": "file"} | options
    return ChaosDatasetLoader(path, epoch=epoch, **options).load()


def check(data, nights=1):
    assert data.y.tolist() == STAGES * nights
    assert_allclose(data.X, np.tile(WAVE.reshape(6, -1), (nights, 1)), atol=1e-4)
    assert_allclose(data.origins["onset"], np.tile(np.arange(0, 180, 30), nights))
    assert len(set(data.groups)) == nights


def save_csv(path, start=0, **columns):
    path.parent.mkdir(exist_ok=True)
    pd.DataFrame({"time (s)": TIME + start, "x": WAVE, **columns}).to_csv(path, index=False)


def save_edf(path, has_signal=True, events=None, **header):
    edfio = pytest.importorskip("edfio")
    marks = None if events is None else [edfio.EdfAnnotation(*row) for row in events.to_numpy()]
    signals = [edfio.EdfSignal(WAVE, 10, label="EEG")] * has_signal
    edfio.Edf(signals, annotations=marks, **header).write(path)


def test_edf_annotations(tmp_path):
    lights = pd.DataFrame({"onset": [12.5], "duration": [0], "label": ["Lights off"]})
    for name in "ab":
        save_edf(tmp_path / f"{name}.edf", events=pd.concat([EVENTS, lights]))
    check(load(tmp_path), 2)
    check(load(read_recording(tmp_path / "a.edf")))


def test_hypnograms_in_their_own_edf_files(tmp_path):
    for night in "12":
        save_edf(tmp_path / f"SC400{night}E0-PSG.edf", starttime=datetime.time(23, 59, 30))
    save_edf(tmp_path / "SC4001EC-Hypnogram.edf", False, EVENTS)
    later = EVENTS.assign(onset=EVENTS["onset"] - 60)
    save_edf(tmp_path / "SC4002EH-Hypnogram.edf", False, later, starttime=datetime.time(0, 0, 30))
    check(load(tmp_path), 2)
    assert len(set(load(tmp_path, pattern=r"SC4(?P<group>\d\d)").groups)) == 1
    psg = read_recording(tmp_path / "SC4001E0-PSG.edf")
    check(load(psg, annotations=tmp_path / "SC4001EC-Hypnogram.edf"))


def test_wfdb_rhythms(tmp_path):
    wfdb = pytest.importorskip("wfdb")
    wfdb.wrsamp("r", 10, ["mV"], ["II"], WAVE[:, None], fmt=["16"], write_dir=tmp_path)
    marks = [(10 * onset, "+", f"({label}") for onset, _, label in EVENTS.to_numpy()]
    samples, symbols, notes = zip(
        *sorted(marks + [(i, "N", "") for i in range(5, 1800, 8)]), strict=True
    )
    wfdb.wrann(
        "r", "atr", np.array(samples), list(symbols), aux_note=list(notes), write_dir=tmp_path
    )
    check(load(tmp_path))


def clock(seconds):
    return [
        f"{datetime.datetime(2024, 3, 14, 23, 59) + datetime.timedelta(seconds=s):%X}"
        for s in seconds
    ]


SIDECARS = {
    "{}_events.tsv": EVENTS.rename(columns={"label": "trial_type"}).to_csv(sep="\t", index=False),
    "{}_annotations.csv": EVENTS.assign(duration=ENDS)
    .set_axis(["Start", "End", "Stage"], axis=1)
    .to_csv(),
    "{}.events.csv": pd.DataFrame(
        {"start (ms)": 1000 * EVENTS["onset"], "stop": 1000 * ENDS, "what": EVENTS["label"]}
    ).to_csv(index=False),
    "{}_labels.csv": pd.DataFrame(
        {"sample": 10 * EVENTS["onset"], "label": EVENTS["label"]}
    ).to_csv(index=False),
    "{}_labels.txt": EVENTS.assign(duration=ENDS).to_csv(sep="\t", index=False, header=False),
    "{}_scoring.csv": pd.DataFrame({"Time": clock(range(0, 180, 30)), "Stage": STAGES}).to_csv(
        index=False
    ),
    "{}_hypnogram.txt": "\n".join(STAGES),
    "{}-stages.csv": pd.DataFrame({"epoch": range(1, 7), "stage": STAGES}).to_csv(index=False),
    "hypnograms/{}.csv": "stage\n" + "\n".join(STAGES),
    "{}.txt": "\n".join(np.repeat(STAGES, 30)),
}


@pytest.mark.parametrize("name", SIDECARS)
def test_annotations_beside_each_recording(tmp_path, name):
    for night in "night1", "night10":
        save_edf(tmp_path / f"{night}.edf", starttime=datetime.time(23, 59))
        (tmp_path / name.format(night)).parent.mkdir(exist_ok=True)
        (tmp_path / name.format(night)).write_text(SIDECARS[name])
    check(load(tmp_path), 2)


@pytest.mark.parametrize("name", ["events.csv", "Labels.csv"])
def test_one_table_of_events_for_all_files(tmp_path, name):
    table = pd.concat([EVENTS.assign(file=night) for night in ("a", "b.csv")])
    save_csv(tmp_path / "a.csv")
    save_csv(tmp_path / "b.csv")
    check(load(tmp_path, annotations=table), 2)
    table.to_csv(tmp_path / name, index=False)
    check(load(tmp_path), 2)
    with pytest.raises(ValueError, match="which of the 2 recordings"):
        load(tmp_path, annotations=EVENTS, files=["a.csv", "b.csv"], table=False)


def test_a_label_column(tmp_path):
    for who in "ann", "bob", "cy":
        save_csv(tmp_path / who / "night.csv", stage=np.repeat(STAGES, 300))
    data = load(tmp_path, groups=None)
    check(data, 3)
    assert data.groups[::6].tolist() == ["ann", "bob", "cy"]
    assert load(tmp_path, resample_to=0.5).y.tolist() == STAGES * 3
    with pytest.raises(ValueError, match="Pass epoch="):
        ChaosDatasetLoader(tmp_path / "ann").load()
    save_csv(tmp_path / "own.csv", depth=np.repeat([0, 0, 1, 2, 2, 0], 300))
    assert load(tmp_path / "own.csv", target="depth").y.tolist() == [0, 0, 1, 2, 2, 0]


def test_without_annotations_epochs_have_their_files_label(tmp_path):
    save_csv(tmp_path / "ill" / "1.csv")
    save_csv(tmp_path / "well" / "1.csv")
    data = load(tmp_path, 80)
    assert (data.X.shape, data.y.tolist()) == ((4, 800), ["ill", "ill", "well", "well"])
    assert data.groups.tolist() == ["ill/1.csv"] * 2 + ["well/1.csv"] * 2


def test_onsets_by_the_recordings_own_clock(tmp_path):
    save_csv(tmp_path / "a.csv", start=1000)
    check(load(tmp_path, annotations=EVENTS))
    check(load(tmp_path, annotations=EVENTS.assign(onset=EVENTS["onset"] + 1000)))
    save_csv(tmp_path / "a.csv", start=10)
    with pytest.raises(ValueError, match="from the first sample or by the recording's clock"):
        load(tmp_path, annotations=EVENTS[1:])


def labelled(data):
    assert_allclose(data.X[:, 0], data.origins["onset"])
    return dict(zip(data.X[:, 0].round(6), data.y, strict=True))


def test_an_epoch_that_spans_two_labels():
    assert labelled(load_epochs(NIGHT, 40)) == {0: "W"}
    assert "dropped 3 where the label changes" in str(load_epochs(NIGHT, 40))
    # The epoch at 40 s is split evenly, so no label leads.
    assert labelled(load_epochs(NIGHT, 40, min_share=0.5)) == {0: "W", 80: "N2", 120: "N2"}
    merged = load_epochs(NIGHT, 40, classes={"wake": ["W"], "sleep": ["N1", "N2"]})
    assert labelled(merged) == {0: "wake", 80: "sleep"}


def test_dropping_overlap_and_background():
    assert labelled(load_epochs(NIGHT, 30, classes={"W": None, "N1": "N2"})) == dict.fromkeys(
        [60, 90, 120], "N2"
    )
    assert labelled(load_epochs(NIGHT, 50, step=10, classes=["N2"])) == {90: "N2", 100: "N2"}
    with pytest.warns(UserWarning, match="No epoch is N2"):
        rest = load_epochs(NIGHT, 60, classes=["N2"], background="other")
    assert labelled(rest) == {0: "other"}
    with pytest.warns(UserWarning, match="background="):
        load_epochs(NIGHT, 30, annotations=EVENTS[2:3])


def test_epochs_follow_scoring_that_starts_late():
    late = EVENTS.assign(onset=EVENTS["onset"] + 7)
    assert list(labelled(load_epochs(NIGHT, 30, annotations=late))) == [7, 37, 67, 97, 127]


def test_epochs_with_a_gap_are_dropped():
    night = Recording(np.where(TIME == 61, np.nan, TIME), 0.1, group="ann", annotations=EVENTS)
    data = load_epochs(night, 30)
    assert (list(labelled(data)), set(data.groups)) == ([0, 30, 90, 120, 150], {"ann"})


@pytest.mark.parametrize("seed", range(5))
def test_labels_equal_those_of_each_sample(seed):
    rng = np.random.default_rng(seed)
    edges = np.sort(rng.choice(1800, 12, replace=False))
    labels = rng.choice(["a", "b"], 11)
    events = pd.DataFrame({"onset": edges[:-1] / 10, "end": edges[1:] / 10, "label": labels})
    samples = np.repeat(["none", *labels, "none"], np.diff([0, *edges, 1800])).reshape(-1, 50)
    expected = {5 * i: row[0] for i, row in enumerate(samples) if len(set(row)) == 1}
    assert labelled(load_epochs(NIGHT, 5, annotations=events, background="none")) == expected


@pytest.mark.parametrize(
    ("annotations", "message"),
    [
        (pd.DataFrame({"stage": STAGES * 2}), "12 labels without onsets"),
        (EVENTS.assign(onset=EVENTS["onset"] * 1000), "outside the recording's 180 s"),
        (pd.DataFrame({"onset": np.sqrt(range(999)), "label": "QRS"}), "mark instants"),
        (pd.concat([EVENTS, EVENTS[:1].assign(label="apnoea")]), "both 'W' and 'apnoea'"),
        (EVENTS.assign(label=["Wake", "N1", "N2", "wake"]), "may be one class"),
        (EVENTS.assign(duration=5), "No epoch of 30 s"),
    ],
)
def test_doubtful_annotations_are_refused(annotations, message):
    with pytest.raises(ValueError, match=message):
        load_epochs(NIGHT, 30, annotations=annotations)


def test_a_recording_without_its_annotations_is_refused(tmp_path):
    save_edf(tmp_path / "night1.edf")
    save_edf(tmp_path / "night2.edf")
    (tmp_path / "night1_hypnogram.txt").write_text("\n".join(STAGES))
    with pytest.raises(ValueError, match=r"night2\.edf as epochs: it has no annotations"):
        load(tmp_path)


def test_epochs_do_not_go_without_labels_in_silence(tmp_path):
    save_edf(tmp_path / "night1.edf")
    with pytest.raises(ValueError, match="No annotations or labels"):
        load(tmp_path)
    (tmp_path / "night2_hypnogram.txt").write_text("\n".join(STAGES))
    with pytest.raises(ValueError, match="named after no recording"):
        load(tmp_path)
    (tmp_path / "night1.edf").rename(tmp_path / "ann.edf")
    with pytest.raises(ValueError, match="pass it as annotations="):
        load(tmp_path)
    check(load(tmp_path, annotations="night2_hypnogram.txt"))


def test_a_hypnograms_date_counts(tmp_path):
    edfio = pytest.importorskip("edfio")

    def on(day):
        return edfio.Recording(startdate=datetime.date(2024, 3, day))

    save_edf(tmp_path / "a-PSG.edf", recording=on(1), starttime=datetime.time(23, 59))
    later = EVENTS.assign(onset=EVENTS["onset"] - 60)
    save_edf(tmp_path / "a-Hypnogram.edf", False, later, recording=on(2))
    check(load(tmp_path))
    save_edf(tmp_path / "a-Hypnogram.edf", False, later, recording=on(3))
    with pytest.raises(ValueError, match=r"24\.0 h after"):
        load(tmp_path)


def test_a_pattern_or_the_annotations_may_label_the_epochs(tmp_path):
    save_edf(tmp_path / "ill_ann.edf", events=EVENTS)
    with pytest.raises(ValueError, match="annotations=False for the pattern"):
        load(tmp_path, pattern="{label}_{group}")
    assert set(load(tmp_path, pattern="{label}_{group}", annotations=False).y) == {"ill"}
    check(load(tmp_path, pattern="{label}_{group}", annotations=True))


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_a_bids_like_name_does_not_hide_a_plain_table_of_events(tmp_path, suffix):
    save_edf(tmp_path / "sub-01_eeg.edf")
    (tmp_path / f"sub-01_events.{suffix}").write_text(SIDECARS["{}_annotations.csv"])
    check(load(tmp_path))


def test_a_duration_outranks_other_columns():
    events = pd.concat([EVENTS["onset"].rename("cue_onset") - 9, EVENTS], axis=1)
    assert load_epochs(NIGHT, 30, annotations=events.assign(cue_offset=1)).y.tolist() == STAGES


@pytest.mark.parametrize(
    "arousal",
    [[(100, 0, "(arousal"), (104, 0, "arousal)")], [(100, 4, "Arousal")], [(100, 0, "Arousal")]],
)
def test_an_arousal_does_not_end_a_stage(arousal):
    events = pd.concat([EVENTS.assign(duration=0), pd.DataFrame(arousal, columns=EVENTS.columns)])
    assert load_epochs(NIGHT, 30, annotations=events).y.tolist() == STAGES


def test_a_bad_span_spoils_its_epoch_unless_it_is_a_class(tmp_path):
    marks = pd.DataFrame([(61, 2, "BAD_blink"), (100, 0, "bad cut")], columns=EVENTS.columns)
    data = load_epochs(NIGHT, 30, annotations=pd.concat([EVENTS, marks]))
    assert list(labelled(data)) == [0, 30, 120, 150]
    news = EVENTS.replace("N2", "bad_news")
    assert set(load_epochs(NIGHT, 30, annotations=news, classes=["bad_news"]).y) == {"bad_news"}
    save_csv(tmp_path / "a.csv", label=np.repeat(["good", "bad"], 900))
    assert load(tmp_path, 90).y.tolist() == ["good", "bad"]


def test_a_recording_without_the_condition_is_named():
    others = [Recording(TIME, 0.1, annotations=EVENTS.replace("N2", name)) for name in ("n2", "R")]
    with pytest.raises(ValueError, match="may be one condition"):
        load_epochs([NIGHT, others[0]], 30, during="N2")
    with pytest.warns(UserWarning, match="in recording 1"):
        assert len(load_epochs([NIGHT, others[1]], 30, during="N2").y) == 2


@pytest.mark.parametrize("stages", [["W", "SWS", "N2", "Wach"], ["0", "Stadium 2", "", "5"]])
def test_stages_of_any_spelling_hold_across_an_arousal(stages):
    marks = pd.DataFrame({"onset": [0, 60, 90, 150, 100], "stage": [*stages, "Arousal"]})
    expected = dict(zip(range(0, 180, 30), np.repeat(stages, [2, 1, 2, 1]), strict=True))
    data = load_epochs(NIGHT, 30, annotations=marks)
    assert labelled(data) == {onset: stage for onset, stage in expected.items() if stage}


def test_a_column_of_dates_counts(tmp_path):
    on = pytest.importorskip("edfio").Recording(startdate=datetime.date(2024, 3, 14))
    save_edf(tmp_path / "a.edf", recording=on, starttime=datetime.time(23, 59))
    table = pd.DataFrame({"start": clock(range(0, 180, 30)), "stage": STAGES})
    check(load(tmp_path, annotations=table.assign(date="2024-03-14")))
    with pytest.raises(ValueError, match="dates are not those of the recording, 2024-03-14"):
        load(tmp_path, annotations=table.assign(date="2024-03-16"))


def test_a_class_named_bad_marks_no_span(tmp_path):
    save_csv(tmp_path / "a.csv", label=np.repeat(["good", "bad"], 900))
    recording = read_recording(tmp_path / "a.csv")
    assert (recording.is_marked, len(recording.bad_spans)) == (False, 0)
    assert load_epochs(recording, 90).y.tolist() == ["good", "bad"]


@pytest.mark.parametrize("header", ["start_epoch", "epoch_start", "onset_beat", "start (page)"])
def test_onsets_that_count_something_else_are_no_seconds(header):
    marks = pd.DataFrame({header: [0, 2, 3, 5], "label": EVENTS["label"]})
    with pytest.raises(ValueError, match=r"unit of column .* 'onset \(s\)'"):
        load_epochs(NIGHT, 30, annotations=marks)
    seconds = marks.assign(**{header: 30 * marks[header]}).rename(columns={header: "onset (s)"})
    assert load_epochs(NIGHT, 30, annotations=seconds).y.tolist() == STAGES


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("rows", [[0, 1, 2, 3], [2], [0, 2]])
def test_an_end_may_be_the_last_sample(first, rows):
    columns = {"start_sample": 10 * EVENTS["onset"] + first, "end_sample": 10 * ENDS - 1 + first}
    events = pd.DataFrame(columns | {"label": EVENTS["label"]}).iloc[rows]
    data = load_epochs(NIGHT, 30, annotations=events, background="-")
    expected = load_epochs(NIGHT, 30, annotations=EVENTS.iloc[rows], background="-")
    assert (labelled(data), len(data.y)) == (labelled(expected), 6)


def test_an_end_in_whole_seconds_may_be_included_or_not():
    events = pd.DataFrame({"start": EVENTS["onset"], "end": ENDS - 1, "label": EVENTS["label"]})
    with pytest.raises(ValueError, match=r"'duration', in seconds: end - start \+ 1"):
        load_epochs(NIGHT, 30, annotations=events)
    events["duration"] = events["end"] - events["start"] + 1
    assert load_epochs(NIGHT, 30, annotations=events).y.tolist() == STAGES


def test_two_columns_without_a_header_may_count_seconds_or_epochs(tmp_path):
    (tmp_path / "a.csv").write_text("0,W\n2,N1\n3,N2\n")
    with pytest.raises(ValueError, match="it has no header"):
        load_epochs(NIGHT, 30, annotations=tmp_path / "a.csv")


def test_a_glob_chooses_the_annotations_and_the_files_bad_spans_stay(tmp_path):
    save_edf(tmp_path / "a.edf", events=pd.DataFrame([(61, 2, "BAD_blink")]))
    EVENTS.to_csv(tmp_path / "a_scoring.csv", index=False)
    assert load(tmp_path, annotations="*_scoring.csv").y.tolist() == ["W", "W", "N2", "N2", "W"]


def test_any_event_in_brackets_lies_inside_its_stage():
    cough = pd.DataFrame([(100, 0, "(cough"), (104, 0, "cough)")], columns=EVENTS.columns)
    events = pd.concat([EVENTS.assign(duration=0), cough])
    assert load_epochs(NIGHT, 30, annotations=events, classes=STAGES).y.tolist() == STAGES


@pytest.mark.parametrize(
    "mark", ["Sleep stage ?", "?", "Movement time", "MT", "Unscored|9", "Not scored", "Artefact"]
)
def test_unscored_epochs_are_no_class(mark):
    night = Recording(TIME, 0.1, annotations=EVENTS.replace("N1", mark))
    scored = {0: "W", 30: "W", 90: "N2", 120: "N2", 150: "W"}
    for options in {}, {"background": "W"}, {"classes": ["N2"], "background": "W"}:
        assert labelled(data := load_epochs(night, 30, **options)) == scored
        assert mark in data.sources["left out"]
    assert labelled(load_epochs(night, 30, classes=["W", mark]))[60] == mark


def test_movement_is_a_class_where_nobody_sleeps():
    events = EVENTS.replace({"W": "rest", "N1": "movement", "N2": "artefact"})
    assert len(load_epochs(NIGHT, 30, annotations=events).target_names) == 3


def test_a_stray_code_among_numbered_stages_is_asked_about():
    events = EVENTS.assign(label=["0", "9", "2", "5"])
    with pytest.raises(ValueError, match=r"classes=\['0', '2', '5'\] to drop"):
        load_epochs(NIGHT, 30, annotations=events)
    for classes in ["0", "2", "5"], ["0", "2", "5", "9"]:
        assert load_epochs(NIGHT, 30, annotations=events, classes=classes).target_names == classes


def test_events_that_label_no_epoch_draw_a_warning():
    in_minutes = pd.DataFrame({"onset": [1], "duration": [1], "label": ["seizure"]})
    with pytest.warns(UserWarning, match="all are the background"):
        ChaosDatasetLoader(NIGHT, epoch=30, annotations=in_minutes, background="normal").load()
