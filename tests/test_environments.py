"""Other processes, other processors, and folders that cannot be written."""

import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

import sklchaos
from sklchaos import ChaosClassifier, DelayEmbedding, RQAFeatures, Segmenter

X = np.sin(np.random.default_rng(0).normal(0, 0.3, (12, 600)).cumsum(axis=1))
y = np.arange(12) % 2


def run_python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_import_compiles_nothing_and_loads_no_extra():
    code = """
import sys
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    import sklchaos, sklchaos.plotting
extras = {"torch", "matplotlib", "sktime", "tsfresh", "xgboost", "pyrqa", "wfdb", "edfio", "pooch"}
extras |= {"scipy.signal"}  # it would double the time of the import
print(len(compiled.buffer), extras & sys.modules.keys())
"""
    assert run_python(code).strip() == "0 set()"


def test_kernels_run_with_no_folder_for_their_cache():
    # Root can write anywhere, so the refusal comes from the call that tries a folder.
    code = """
import tempfile
def refuse(*args, **kwargs):
    raise PermissionError
tempfile.TemporaryFile = refuse
from sklchaos.measures._recurrence._bit_rows import cutoff_of
print(cutoff_of(3.0, 0), cutoff_of.stats.cache_path)
"""
    assert run_python(code).split() == ["9.0", "None"]


def test_only_compiling_is_announced(tmp_path):
    code = """
import logging, sys
logging.basicConfig(stream=sys.stdout)
from sklchaos.measures._recurrence._bit_rows import cutoff_of
cutoff_of(3.0, 0), cutoff_of(3, 0)
"""
    said = [run_python(code, NUMBA_CACHE_DIR=str(tmp_path)).count("compiling") for _ in range(2)]
    assert said == [1, 0]


@pytest.mark.parametrize("mark", ["kernel", "also_in_kernels"])
def test_editing_a_callee_recompiles_its_callers(tmp_path, mark):
    header = "from sklchaos._core.jit import also_in_kernels, kernel\n"
    caller = "from sklchaos.callee import inner\n@kernel\ndef outer(): return inner()\n"
    (tmp_path / "caller.py").write_text(header + caller)
    code = """
import sys, sklchaos
sklchaos.__path__.append(sys.argv[1])
from sklchaos.caller import outer
print(outer())
"""
    for value in ("1", "22"):
        (tmp_path / "callee.py").write_text(f"{header}@{mark}\ndef inner(): return {value}\n")
        assert run_python(code, tmp_path).strip() == value


@pytest.mark.skipif(sys.platform == "win32", reason="needs an alarm signal")
def test_ctrl_c_in_a_kernel_that_returns_arrays_stays_a_keyboard_interrupt():
    code = """
import signal, numpy as np
from sklchaos.measures._state_space._neighbors import build_tree
points = np.random.default_rng(0).normal(size=(3, 300_000))
build_tree(points)
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.01)
    while True:
        build_tree(points)
except KeyboardInterrupt:
    print("stopped")
"""
    assert run_python(code).strip() == "stopped"


def test_editing_an_imported_constant_recompiles(tmp_path):
    reader = "from sklchaos.limits import LIMIT\n@kernel\ndef read(): return LIMIT\n"
    (tmp_path / "reader.py").write_text("from sklchaos._core.jit import kernel\n" + reader)
    code = "import sys, sklchaos; sklchaos.__path__.append(sys.argv[1]); import sklchaos.reader"
    for value in ("1", "22"):
        (tmp_path / "limits.py").write_text(f"LIMIT = {value}\n")
        assert run_python(f"{code}; print(sklchaos.reader.read())", tmp_path).strip() == value


@pytest.mark.parametrize("zipped", [False, True])
def test_nothing_is_left_in_the_installed_package(tmp_path, zipped):
    site = tmp_path / "site"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(sklchaos.__file__).parent, site / "sklchaos", ignore=ignored)
    path = shutil.make_archive(site, "zip", site) if zipped else site
    before = set(site.rglob("*"))
    code = """
import sys
sys.path.insert(0, sys.argv[1])
import sklchaos
sklchaos.measures.permutation_entropy([1, 3, 2, 5, 4] * 20)
print(sklchaos.__file__)
"""
    environment = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    assert run_python(code, path, **environment).startswith(str(path))
    assert set(site.rglob("*")) == before


def test_fitted_models_load_in_a_new_process(tmp_path):
    steps = Segmenter(200), DelayEmbedding(), RQAFeatures(), RandomForestClassifier(5)
    models = [make_pipeline(*steps).fit(X, y), ChaosClassifier().fit(X, y)]
    path = tmp_path / "models.pickle"
    path.write_bytes(pickle.dumps([(model, -X, model.predict_proba(-X)) for model in models]))
    code = """
import pickle, sys
print([bool((m.predict_proba(X) == p).all()) for m, X, p in pickle.load(open(sys.argv[1], "rb"))])
"""
    assert run_python(code, path).strip() == "[True, True]"


@pytest.mark.parametrize("backend", ["threading", "loky", "multiprocessing"])
def test_every_joblib_backend_gives_the_same_rows(backend):
    features = RQAFeatures(3, 2, n_jobs=2).fit(X)
    expected = features.transform(X)
    with joblib.parallel_config(backend=backend):
        np.testing.assert_array_equal(features.transform(X), expected)


@pytest.mark.parametrize("start", ["thread", "fork", "spawn"])
def test_concurrent_workers_share_one_cache(start, tmp_path):
    expected = RQAFeatures(3, 2, n_jobs=2).fit_transform(X)
    features = RQAFeatures(3, 2, n_jobs=2, memory=tmp_path).fit(X)
    pool = ThreadPoolExecutor if start == "thread" else multiprocessing.get_context(start).Pool
    with pool(2) as workers:
        np.testing.assert_array_equal(
            list(workers.map(features.transform, [X] * 4)), [expected] * 4
        )
    assert len(list(tmp_path.rglob("*.*"))) == len(X)


def test_a_killed_process_leaves_a_sound_cache(tmp_path):
    many = np.random.default_rng(0).normal(size=(3000, 40)).cumsum(axis=1)
    features = RQAFeatures(1, radius=0.5, memory=tmp_path).fit(many)
    process = multiprocessing.get_context("fork").Process(target=partial(features.transform, many))
    process.start()
    while process.is_alive() and not any(tmp_path.rglob("*.npy")):
        time.sleep(0.001)
    process.kill()
    process.join()
    expected = RQAFeatures(1, radius=0.5).fit_transform(many)
    np.testing.assert_array_equal(features.transform(many), expected)


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_damaged_compiled_code_is_made_again(tmp_path, ending):
    code = """
from sklchaos._core.scales import flat_rows, np
print(flat_rows(np.eye(2)), flat_rows.stats.cache_hits.total())
"""
    assert run_python(code, NUMBA_CACHE_DIR=str(tmp_path)).split() == ["[False", "False]", "0"]
    for file in tmp_path.rglob(f"*.{ending}"):
        content = file.read_bytes()
        file.write_bytes(
            content[:99] + bytes(len(content) // 2) + content[99 + len(content) // 2 :]
        )
    for hits in "01":
        assert run_python(code, NUMBA_CACHE_DIR=str(tmp_path)).split() == ["[False", "False]", hits]


def test_kernels_run_without_numbas_internals():
    code = """
import numba.core.caching, numba.core.registry, numpy as np
kept = numba.core.registry.__dict__.pop("CPUDispatcher")
files = numba.core.caching.__dict__.pop("IndexDataCacheFile")
import importlib.util, sys
home = importlib.util.find_spec("sklchaos").submodule_search_locations[0]
spec = importlib.util.spec_from_file_location("extras", home + "/_core/numba_extras.py")
spec.loader.exec_module(extras := importlib.util.module_from_spec(spec))
numba.core.registry.CPUDispatcher, numba.core.caching.IndexDataCacheFile = kept, files
def pair(x) -> tuple[int, int]:
    return x, x
extras.add_extras(kernel := numba.njit(pair))
print(kernel(1), type(kernel) is kept)
"""
    assert run_python(code).strip() == "(1, 1) True"


def test_predicting_from_threads_leaves_the_warning_filters_alone():
    X = np.random.default_rng(0).normal(size=(12, 100))
    model = ChaosClassifier("fast", n_estimators=5).fit(X, np.arange(12) % 2)
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: model.predict(X), range(100)))
    assert warnings.filters == before
