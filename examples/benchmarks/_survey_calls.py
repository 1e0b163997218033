"""For the survey of speed: each way of calling a public name, and its input at any size."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier, is_clusterer, is_regressor
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.pipeline import make_pipeline
from sktime.transformations.series.detrend import Detrender

import sklchaos
from sklchaos import Recording, measures, preprocessing
from sklchaos import sktime as adapters
from sklchaos.datasets import load_epochs, simulate


class Size(NamedTuple):
    rows: int = 8
    channels: int = 1
    length: int = 2000
    form: str = "array"  # or "recordings", or "unequal"

    def changes_from(self, usual):
        """Which of its rows, channels and form differ."""
        changed = {n for n in ("rows", "channels") if getattr(self, n) != getattr(usual, n)}
        return changed | {self.form} - {"array"}


class Call(NamedTuple):
    label: str
    prepare: Callable  # takes a Size, and gives the call to be timed
    takes: set  # the differences from the usual input that apply to it
    learns: bool = False  # whether it needs several rows


USUAL = Size()
ONE_SERIES, BATCH = {"recordings", "channels"}, {"recordings", "channels", "rows", "unequal"}
DT = 0.01

NO_SERIES = {"WindowFeatures", "complexity_bounds", "kaplan_yorke_dimension", "read_recording"}
OF_PAIRS = {
    "cross_mapping", "cross_rqa", "joint_rqa", "mutual_information", "phase_synchrony",
    "transfer_entropy",
}  # fmt: skip
OF_TWO_CHANNELS = {"CouplingFeatures", "coupling_network"}
OF_INTERVALS = {"HRVFeatures", "IntervalCleaner"}
OF_PULSES = {"BeatSegmenter", "CycleNormalizer", "PolarityCorrector", "cut_beats", "find_cycles"}
FOREST = {"n_estimators": 10, "random_state": 0}
SETTINGS = {
    **{f"{name}Classifier": {"epochs": 1} for name in ("CNN2D", "CNN", "LSTM", "MLP")},
    **{name: {"dt": DT} for name in (*OF_PULSES, "SpectralFeatures")},
    **{name: {"window": 50} for name in ("Segmenter", "segment", "sliding_rqa")},
    "BandpassFilter": {"dt": DT, "low": 0.5, "high": 10},
    "FromSktime": {"estimator": Detrender()},
    "HRVFeatures": {"unit": "ms"},
    "OrdinalClassifier": {
        "estimator": make_pipeline(sklchaos.EntropyFeatures(), ExtraTreesRegressor(**FOREST))
    },
    "Resampler": {"dt": DT, "new_dt": 2 * DT},
    "SegmentClassifier": {
        "estimator": ExtraTreesClassifier(**FOREST),
        "segmenter": sklchaos.Segmenter(50),
    },
    "SegmentRegressor": {
        "estimator": ExtraTreesRegressor(**FOREST),
        "segmenter": sklchaos.Segmenter(50),
    },
}


@cache
def public():
    """The functions and classes that take series, by name."""
    found = {n: getattr(p, n) for p in (measures, preprocessing, sklchaos) for n in p.__all__}
    others = {"FromSktime": adapters.FromSktime, "Monitor": sklchaos.Monitor}
    return {"load_epochs": load_epochs, **others} | {
        name: value
        for name, value in found.items()
        if name not in NO_SERIES
        and (
            inspect.isfunction(value)
            or (inspect.isclass(value) and issubclass(value, BaseEstimator))
        )
    }


@cache
def source():
    """Two variables of a noisy chaotic flow."""
    return simulate("halvorsen", 500_000, noise=0.02, random_state=0)[:2]


def signal(name, size, row=0):
    """``(channels, time)`` from the source, made into the kind of input that ``name`` is for."""
    count = size.channels * (2 if name in OF_PAIRS | OF_TWO_CHANNELS else 1)
    starts = (row * count + np.arange(count)) // 2 * (size.length + 7)
    times = (starts[:, None] + np.arange(size.length)) % source().shape[1]
    x = source()[(row + np.arange(count)[:, None]) % 2, times]
    if name in {*OF_INTERVALS, "BoxCountingFeatures", "box_counting_spectrum"}:
        return 800 + 8 * x
    if name in OF_PULSES:
        return np.exp(-((np.arange(size.length) % 80 - 40) ** 2) / 4) + 0.005 * x
    if name in ("GapFiller", "fill_gaps"):
        x[0, size.length // 2 : size.length // 2 + 5] = np.nan
    return x


def in_form(name, x, size, **known):
    if size.form != "recordings":
        return x[0] if len(x) == 1 else x
    return Recording(x, units="ms", **known) if name in OF_INTERVALS else Recording(x, DT, **known)


def series(name, size):
    return in_form(name, signal(name, size), size)


def batch(name, size, for_sktime=False):
    """An array, Recordings of named subjects, or a list with lengths within a quarter."""
    shares = np.linspace(0.75, 1.25, size.rows) if size.form == "unequal" else np.ones(size.rows)
    lengths = (shares * size.length).astype(int)
    X = [signal(name, size._replace(length=n), row) for row, n in enumerate(lengths)]
    if size.form == "array":
        return (
            np.stack(X)[:, 0]
            if size.channels == 1 and name == "MLPClassifier" and not for_sktime
            else np.stack(X)
        )
    if for_sktime:
        return [pd.DataFrame(x.T) for x in X]
    return [in_form(name, x, size, group=row) for row, x in enumerate(X)]


def labels(name, size):
    return np.resize(
        ["chaotic", "periodic"] if name == "DiagnosisClassifier" else [0, 1], size.rows
    )


def function_call(name, size):
    x = signal(name, size)
    given = [in_form(name, part, size) for part in np.split(x, 2 if name in OF_PAIRS else 1)]
    return partial(
        public()[name], *([given] if name == "segment" else given), **SETTINGS.get(name, {})
    )


def estimator_calls(name):
    """Transforming, or fitting and predicting: directly, and through the sktime adapter."""
    make = partial(public()[name], **SETTINGS.get(name, {}))
    model, adapter = make(), None
    if is_classifier(model) or is_regressor(model):
        adapter = adapters.SktimeClassifier if is_classifier(model) else adapters.SktimeRegressor
    elif is_clusterer(model):
        adapter = adapters.SktimeClusterer
    elif isinstance(model, sklchaos.WindowFeatures):
        adapter = adapters.SktimeTransformer

    def fit(size):
        return partial(make().fit, batch(name, size), labels(name, size))

    @cache
    def fitted(size, for_sktime):
        model = adapter(make()) if for_sktime else make()
        return model.fit(batch(name, size, for_sktime), labels(name, size))

    def use(method, size, for_sktime=False):
        model = fitted(size._replace(rows=USUAL.rows), for_sktime)
        return partial(getattr(model, method), X=batch(name, size, for_sktime))

    takes = BATCH - {"channels"} if name in OF_INTERVALS else BATCH
    main = "predict" if hasattr(model, "predict") else "transform"
    if main == "predict":
        yield Call("fit", fit, takes, learns=True)
    yield Call(main, partial(use, main), takes)
    for method in ("explain", "is_familiar"):
        if hasattr(model, method) and not is_clusterer(model):
            yield Call(method, partial(use, method), {"rows"})
    if adapter:
        yield Call(f"sktime {main}", partial(use, main, for_sktime=True), {"rows"})


def forecast(size):
    x = series("", size)
    return lambda: sklchaos.ChaosForecaster().fit(x).predict(100)


def sktime_forecast(size):
    y = pd.Series(series("", size))
    return lambda: adapters.SktimeForecaster().fit(y).predict(np.arange(1, 101))


@cache
def classifier(channels):
    """One of windows of a second."""
    size = Size(20, channels, round(1 / DT))
    return sklchaos.ChaosClassifier().fit(batch("", size), labels("", size))


def timeline(size):
    return partial(sklchaos.classify_along, classifier(size.channels), series("", size), 1, dt=DT)


def monitor(size, with_model):
    """Chunks of a second."""
    model, x = classifier(size.channels) if with_model else None, signal("", size)
    chunks = [in_form("", chunk, size) for chunk in np.split(x, round(size.length * DT), axis=1)]
    return lambda: list(map(sklchaos.Monitor(model, dt=DT).update, chunks))


def epochs(size):
    """Epochs of a second, and a change of label every two."""
    onsets = np.arange(0, size.length * DT, 2)
    events = pd.DataFrame(
        {"onset": onsets, "duration": 2.0, "label": np.resize(["a", "b"], len(onsets))}
    )
    X = [Recording(x, DT, group=row, annotations=events) for row, x in enumerate(batch("", size))]
    return partial(load_epochs, X, 1)


def study(function, size):
    return partial(function, batch("", size), labels("", size))


def comparison(X, y):
    model = make_pipeline(sklchaos.EntropyFeatures(), ExtraTreesClassifier(**FOREST))
    return sklchaos.compare({"model": model}, X, y, cv=4, verbose=False)


OWN_CALLS = {
    "ChaosForecaster": [
        Call("fit and predict", forecast, ONE_SERIES),
        Call("sktime fit and predict", sktime_forecast, set()),
    ],
    "Monitor": [
        Call("update, with a classifier", partial(monitor, with_model=True), ONE_SERIES),
        Call("update, for changes", partial(monitor, with_model=False), ONE_SERIES),
    ],
    "classify_along": [Call("function", timeline, ONE_SERIES)],
    "compare": [Call("function", partial(study, comparison), BATCH - {"unequal"}, True)],
    "find_differences": [
        Call("function", partial(study, sklchaos.find_differences), BATCH - {"unequal"}, True)
    ],
    "load_epochs": [Call("function", epochs, {"rows", "channels"})],
}


def calls_of(name):
    if name in OWN_CALLS:
        return OWN_CALLS[name]
    if inspect.isfunction(public()[name]):
        return [Call("function", partial(function_call, name), ONE_SERIES)]
    return estimator_calls(name)
