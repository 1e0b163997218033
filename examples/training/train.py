"""Rebuild the shipped model from its seed: ``python -m examples.training.train``.

Each member of the ensemble leaves out a sixth of the training families. Its answers on those
fit the calibration and are the validation figures.
"""

import argparse
import warnings
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Memory
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.cluster import MiniBatchKMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from examples.training.corpus.families import TRAINING, series_wanted
from examples.training.corpus.observation import training_series
from sklchaos._core.parallel import parallel_map
from sklchaos._core.series import Floats
from sklchaos.diagnosis._features import feature_vector
from sklchaos.diagnosis._model import CLASSES, PATH, Model

SEED = 0
N_MEMBERS = 6
HIDDEN, NOISE_HIDDEN = (192, 96), (64, 32)
STAGES, PENALTY = 12, 0.12
# Features get this much uniform noise in training. More would bias the noise level to its mean.
BLUR, NOISE_BLUR = 0.4, 0.2
# The temperature is fitted on single members, and their mean errs less than any one of them.
ENSEMBLE_SHARPENING = 0.75
# The share of each class's training series that would count as unlike the rest.
NOVEL_SHARE = 0.0005
# Stored with their features, so that a test notices when the features no longer fit the model.
PROBE_FAMILIES = ("rossler", "chua", "henon", "resonant", "pulses", "tones", "waveform", "ringing")


def build_corpus(n_jobs: int | None, cache: Path | None = None) -> tuple[Floats, pd.DataFrame]:
    """The features of all training series, and a table of their family, label and noise."""
    describe = Memory(cache, verbose=0).cache(describe_family)
    done = parallel_map(describe, TRAINING, n_jobs, prefer="processes")
    rows = [row for rows in tqdm(done, total=len(TRAINING), unit="family") for row in rows]
    about = pd.DataFrame([row[1:] for row in rows], columns=["family", "label", "noise", "length"])
    return np.array([row[0] for row in rows]), about


def describe_family(name: str) -> list[tuple[Any, ...]]:
    rng = np.random.default_rng([SEED, zlib.crc32(name.encode())])
    with threadpool_limits(1):
        return [
            (feature_vector(x).astype(np.float32), name, label, noise, len(x))
            for x, label, noise in training_series(name, series_wanted(name), rng)
        ]


def fit_model(
    features: Floats, about: pd.DataFrame, n_jobs: int | None = None
) -> tuple[Model, Floats]:
    """The model, and each series' calibrated probabilities from the member that left it out."""
    model = Model({"mean": features.mean(axis=0), "spread": features.std(axis=0) + 1e-3})
    scaled, y = model.scale(features), about["label"].map(CLASSES.index).to_numpy()
    folds = _folds(about)
    # Noise is not told apart from a stochastic signal, so it is learnt on the others.
    known = (about["label"] != "stochastic").to_numpy()
    tasks = [(MLPClassifier, scaled[folds != k], y[folds != k], k) for k in range(N_MEMBERS)]
    tasks.append((MLPRegressor, scaled[known], np.sqrt(about["noise"][known].to_numpy("f4")), 0))
    *members, noise = parallel_map(_fit_network, tasks, n_jobs, prefer="processes")
    for name, networks in (("class", members), ("noise", [noise])):
        for layer in range(len(HIDDEN) + 1):
            model.arrays[f"{name}_weights{layer}"] = np.array([n.coefs_[layer] for n in networks])
            model.arrays[f"{name}_bias{layer}"] = np.array([n.intercepts_[layer] for n in networks])

    unseen = model.logits(scaled)[folds, np.arange(len(y))].astype(float)
    # The Brier score: under the log loss, a few confident errors would flatten all other answers.
    truth = np.eye(len(CLASSES))[y]
    fit = minimize_scalar(
        lambda t: np.square(softmax(unseen / t, axis=1) - truth).mean(), bounds=(0.3, 5)
    )
    model.arrays["temperature"] = ENSEMBLE_SHARPENING * fit.x
    clusters = MiniBatchKMeans(256, max_iter=10, random_state=SEED).fit(scaled)
    model.arrays["prototypes"] = clusters.cluster_centers_
    distances = pd.Series(model.distance(scaled)).groupby(y)
    model.arrays["novel_distance"] = distances.quantile(1 - NOVEL_SHARE).to_numpy()
    return model, softmax(unseen / fit.x, axis=1)


def _folds(about: pd.DataFrame) -> Any:
    """Deal the families of each main label round the members, so that all see every class."""
    main = about.groupby("family")["label"].agg(lambda labels: labels.mode()[0])
    order = main.sort_values(kind="stable").index
    folds = about["family"].map(dict(zip(order, np.arange(len(order)) % N_MEMBERS, strict=True)))
    return folds.to_numpy()


def _fit_network(task: tuple[Any, Floats, Any, int]) -> Any:
    """Train in stages of falling learning rate, each on freshly blurred features."""
    kind, X, y, member = task
    rng = np.random.default_rng([SEED, member])
    hidden, blur = (HIDDEN, BLUR) if kind is MLPClassifier else (NOISE_HIDDEN, NOISE_BLUR)
    network = kind(
        hidden_layer_sizes=hidden,
        alpha=PENALTY,
        batch_size=512,
        max_iter=2,
        warm_start=True,
        random_state=np.random.RandomState(rng.integers(2**32)),
    )
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        for rate in np.linspace(2e-3, 5e-5, STAGES):
            blurred = X + blur * (2 * rng.random(X.shape, dtype=np.float32) - 1)
            network.set_params(learning_rate_init=rate).fit(blurred, y)
    return network


def save(model: Model, about: pd.DataFrame, path: Path) -> None:
    rng = np.random.default_rng(SEED)
    probes = [next(training_series(name, 40, rng))[0].astype(np.float32) for name in PROBE_FAMILIES]
    np.savez_compressed(
        path,
        **model.arrays,
        families=np.array(sorted(set(about["family"]))),
        probes=np.concatenate(probes),
        probe_ends=np.cumsum([len(x) for x in probes]),
        probe_features=[feature_vector(x.astype(float)) for x in probes],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=PATH)
    parser.add_argument("--n-jobs", type=int, default=2)
    parser.add_argument(
        "--cache", type=Path, help="keep the features here; delete it when they or a family change"
    )
    options = parser.parse_args()
    features, about = build_corpus(options.n_jobs, options.cache)
    model, unseen = fit_model(features, about, options.n_jobs)
    save(model, about, options.output)
    answers = np.array(CLASSES)[unseen.argmax(axis=1)]
    print("Validation, on the families that each member left out:")
    print(pd.crosstab(about["label"], answers, colnames=["answer"]).to_string())


if __name__ == "__main__":
    main()
