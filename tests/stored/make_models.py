"""Run by a released commit: fit one of each estimator, and store it with its answers."""

import pickle
import sys
import warnings
from pathlib import Path

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import sklchaos as sc
from sklchaos import datasets, features, measures, preprocessing
from sklchaos.sktime import SktimeClassifier, SktimeTransformer

warnings.simplefilter("ignore")
rng, y = np.random.default_rng(0), np.arange(24) % 3
t = np.arange(400)
waves = np.sin(np.outer(0.15 + 0.05 * y, t) + rng.uniform(0, 6, (24, 1)))
ONE = (waves + 0.1 * rng.normal(size=waves.shape))[:, None]
TWO = np.concatenate([ONE, rng.normal(size=ONE.shape).cumsum(axis=2)], axis=1)
UNEQUAL = [x[:, : 400 - 7 * row] for row, x in enumerate(ONE)]
ROUNDED = np.round(3 * ONE)
ECG = np.exp(-((t % 80 - 40) ** 2) / 4) + 0.01 * ONE
CHAOS = datasets.simulate("henon", 600, n_runs=24, random_state=0)[:, :1]

forest, quick = RandomForestClassifier(5, random_state=0), {"epochs": 2, "random_state": 0}
rqa = make_pipeline(sc.Segmenter(200), sc.DelayEmbedding(), sc.RQAFeatures(), forest)
entropies = sc.EntropyFeatures()
MODELS = {
    "chaos": (sc.ChaosClassifier(n_estimators=20), ONE),
    "chaos, two channels": (sc.ChaosClassifier("thorough", n_estimators=20), TWO),
    "chaos, unequal lengths": (sc.ChaosClassifier("fast", n_estimators=20), UNEQUAL),
    "chaos, ties": (sc.ChaosClassifier(n_estimators=20), ROUNDED),
    "bank": (sc.ChaosFeatures(), TWO),
    "bank, ties": (sc.ChaosFeatures("thorough"), ROUNDED),
    "bank, pooled": (make_pipeline(sc.Segmenter(100), sc.ChaosFeatures(pooling=["max"])), ONE),
    "pipeline": (rqa, ONE),
    "search": (GridSearchCV(rqa, {"segmenter__window": [100, 200]}, cv=2), ONE),
    "rqa": (sc.RQAFeatures(), ONE),
    "rqa, radius": (sc.RQAFeatures(3, 2, radius=0.5), ONE),
    "rqa, ties": (sc.RQAFeatures(2, 1), ROUNDED),
    "microstates": (sc.MicrostateFeatures(), ONE),
    "entropy": (entropies, TWO),
    "entropy, ties": (entropies, ROUNDED),
    "fractal": (sc.FractalFeatures(), CHAOS),
    "lyapunov": (sc.LyapunovFeatures(), CHAOS),
    "nonlinearity": (sc.NonlinearityFeatures(), ONE),
    "box counting": (sc.BoxCountingFeatures(), ONE**2),
    "singular spectrum": (features.SingularSpectrumFeatures(), ONE),
    "tsfresh": (sc.TSFreshFeatures(measures="minimal", fdr_level=0.5), TWO),
    "cleaning": (
        make_pipeline(
            preprocessing.BandpassFilter(0.01),
            preprocessing.PolarityCorrector(0.01),
            preprocessing.Resampler(0.01, 0.015),
            preprocessing.AmplitudeScaler(),
        ),
        ECG,
    ),
    "beats": (make_pipeline(sc.BeatSegmenter(0.01), sc.TSFreshFeatures(measures="minimal")), ECG),
    "segments": (sc.SegmentClassifier(forest, sc.Segmenter(50)), UNEQUAL),
    "ordinal": (sc.OrdinalClassifier(RandomForestRegressor(5, random_state=0)), ONE[:, 0]),
    "cnn": (sc.CNNClassifier(**quick), TWO),
    "lstm": (sc.LSTMClassifier(**quick), UNEQUAL),
    "mlp": (sc.MLPClassifier(**quick), ONE[:, 0]),
    "images": (make_pipeline(sc.RecurrencePlot(16), sc.CNN2DClassifier(**quick)), ONE),
    "diagnosis": (sc.DiagnosisClassifier(), CHAOS),
    "sktime classifier": (SktimeClassifier(rqa), ONE),
    "sktime transformer": (SktimeTransformer(make_union(sc.FractalFeatures())), ONE),
    "function": (FunctionTransformer(datasets.quantize, kw_args={"bits": 4}), ONE),
    "measure": (FunctionTransformer(measures.higuchi_dimension), ONE[:, 0]),
}


def described(X, names=("Fz", "Cz"), dt=0.01):
    return [
        sc.Recording(x, dt, names, units="uV", group=row // 2, covariates={"age": row % 5})
        for row, x in enumerate(X)
    ]


def since_format_2():
    """Descriptions, and the estimators that came with them."""
    pandas, intervals = (
        {"transform": "pandas"},
        0.8 + 0.02 * ONE[:, 0] + rng.normal(0, 0.01, (24, 400)),
    )
    named = make_pipeline(sc.DelayEmbedding(2, 1), sc.EntropyFeatures(), StandardScaler(), forest)
    steps = sc.BandpassFilter(low=1, high=20), sc.Resampler(new_dt=0.02), sc.Segmenter(50)
    events = [sc.Recording(x, 0.8, times=x.cumsum()) for x in intervals]
    return {
        "described, chaos": (sc.ChaosClassifier(n_estimators=20), described(TWO)),
        "described, columns": (clone(named).set_output(**pandas), described(TWO)),
        "described, bank": (sc.ChaosFeatures("fast").set_output(**pandas), described(TWO)),
        "described, steps": (
            make_pipeline(*steps, sc.FractalFeatures(measures="higuchi")),
            described(TWO),
        ),
        "described, segments": (
            sc.SegmentClassifier(clone(named), sc.Segmenter(100)),
            described(TWO),
        ),
        "described, images": (
            make_pipeline(sc.RecurrencePlot(16), sc.CNN2DClassifier(**quick)),
            described(TWO),
        ),
        "described, sktime": (SktimeClassifier(named), described(TWO)),
        "described, slopes": (sc.LyapunovFeatures(method=None), described(CHAOS, ["x"], 0.5)),
        "described, events": (make_pipeline(sc.Segmenter(200), sc.EntropyFeatures()), events),
        "regressor": (sc.ChaosRegressor(n_estimators=20), TWO),
        "segment regressor": (sc.SegmentRegressor(RandomForestRegressor(5), sc.Segmenter(50)), ONE),
        "anomalies": (sc.ChaosAnomalyDetector(), ONE),
        "forecaster": (sc.ChaosForecaster(), CHAOS[:, 0]),
        "gaps": (sc.GapFiller(), np.where(t % 97 == 50, np.nan, ONE)),
        "noise": (sc.NoiseReducer(3), ONE),
        "intervals": (preprocessing.IntervalCleaner(), intervals),
        "hrv": (sc.HRVFeatures(), intervals),
        "coupling": (
            sc.CouplingFeatures(measures="phase_synchrony").set_output(**pandas),
            described(TWO),
        ),
        "recurrence network": (sc.RecurrenceNetworkFeatures(), ONE),
        "visibility": (sc.VisibilityFeatures(), ONE),
    }


folder = Path(sys.argv[1])
MODELS |= since_format_2() if hasattr(sc, "Recording") else {}
for name, (model, X) in MODELS.items():
    methods = "predict_proba", "score_samples", "predict", "transform"
    method = next(method for method in methods if hasattr(model, method))
    train, new = {"measure": (X[0], X[1]), "forecaster": (X[0], 20)}.get(name, (X[:18], X[18:]))
    model.fit(train, None if name in ("diagnosis", "measure", "forecaster") else y[:18])
    (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
    joblib.dump(model, folder / f"{name}.joblib")
    answers = getattr(model, method)(new)
    answers = list(answers) if isinstance(answers, list) else answers
    (folder / f"{name}.answers").write_bytes(pickle.dumps((method, new, answers)))
