"""Made-up records in the database's format, from a folder and from a server on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklchaos import ChaosDatasetLoader
from sklchaos.datasets import read_recording
from sklchaos.measures._cycles import beat_context

wfdb = pytest.importorskip("wfdb")
LEADS = {"102": ["V5", "V2"], "114": ["V5", "MLII"], "201": ["MLII", "V1"], "202": ["MLII", "V1"]}


def load(**options):
    return ChaosDatasetLoader("mitbih", **options).load()


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mitdb")
    samples = np.array([20, 300, 450, 600, 900, 1190])
    for name, leads in LEADS.items():
        digital = np.zeros((1200, 2), dtype=int)
        digital[samples] = [200 if lead == "MLII" else -50 for lead in leads]
        scale = {"fmt": ["212"] * 2, "adc_gain": [200] * 2, "baseline": [0] * 2}
        wfdb.wrsamp(name, 360, ["mV"] * 2, leads, d_signal=digital, write_dir=folder, **scale)
        wfdb.wrann(name, "atr", samples, list("NN+/AN"), write_dir=folder)
    sums = [f"{hashlib.sha256(p.read_bytes()).hexdigest()} {p.name}\n" for p in folder.iterdir()]
    (folder / "SHA256SUMS.txt").write_text("".join(sums))
    return folder


@pytest.fixture
def server(database, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.lstrip("/")
            self.server.requests.append(name)
            content = (database / name).read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write((self.server.faults.get(name) or [bytes]).pop()(content))

        def log_message(self, *args):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("sklchaos.datasets._named._mitbih.RETRY_WAITS", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults = [], {}
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_beats_are_cut_from_the_named_lead_and_grouped_by_patient(database):
    data = load(path=database)
    assert (data.X.shape, data.dt, data.target_names) == ((6, 252), 1 / 360, ["N", "/"])
    assert_array_equal(data.X[:, 90], 1.0)
    assert data.y.tolist() == [0, 1] * 3
    assert data.groups.tolist() == ["114"] * 2 + ["201"] * 4


def test_choices(database):
    data = load(path=database, records=[102], lead="V2", classes="A", before=0.1, after=0.1)
    assert (data.X.shape, data.X[0, 36], data.target_names) == ((1, 72), -0.25, ["A"])
    with pytest.raises(ValueError, match="not 'MLII'"):
        load(path=database, records=[102])
    with pytest.raises(ValueError, match="no record 999"):
        load(path=database, records=[999])


def test_download_happens_once(database, server, tmp_path):
    assert_array_equal(load(url=server.url, cache=tmp_path).X, load(path=database).X)
    assert len(server.requests) == 13
    load(url=server.url, cache=tmp_path)
    assert len(server.requests) == 13


@pytest.mark.parametrize("name", ["SHA256SUMS.txt", "201.dat"])
@pytest.mark.parametrize("fault", [lambda b: b[: len(b) // 2], lambda b: b"?" * len(b)])
def test_a_broken_download_leaves_nothing_broken(database, server, tmp_path, name, fault):
    server.faults[name] = [fault] * 3
    options = {"url": server.url, "cache": tmp_path, "records": [201]}
    with pytest.raises(OSError, match=name):
        load(**options)
    for kept in (tmp_path / "mitdb").iterdir():
        assert kept.read_bytes() == (database / kept.name).read_bytes()
    server.faults.clear()
    assert_array_equal(load(**options).X, load(path=database, records=[201]).X)


def test_a_download_is_tried_again(database, server, tmp_path):
    server.faults["201.dat"] = [lambda content: content[:10]] * 2
    data = load(url=server.url, cache=tmp_path, records=201)
    assert_array_equal(data.X, load(path=database, records="201").X)
    assert server.requests.count("201.dat") == 3


def test_aami_classes_and_the_standard_split(database):
    data = load(path=database, classes="aami")
    assert [data.target_names[code] for code in data.y] == list("NQS") * 3
    assert [data.origins["file"][rows].unique().tolist() for rows in data.split] == [
        ["114", "201"],
        ["202"],
    ]
    for mapping in {"odd": ["A", "/"]}, {"A": "odd", "/": "odd"}:
        own = load(path=database, classes=mapping)
        assert (own.target_names, len(own.X), len(own.split[1])) == (["odd"], 6, 2)
    with pytest.raises(ValueError, match=r"symbols.* or the AAMI classes"):
        load(path=database, classes=["N", "S", "V"])


def test_covariates_come_from_all_beats_whichever_are_kept(database):
    record = read_recording(database / "201")
    expected = beat_context(record.signal[0], np.array([20, 300, 600, 900, 1190]), record.dt)
    (beat,) = load(path=database, records=201, classes=["A"]).recordings
    assert (beat.dt, beat.units, beat.group) == (1 / 360, ["mV"], "201")
    assert_array_equal(list(beat.covariates.values()), expected.iloc[3])
