"""The scikit-learn side of the networks: examples, weights, the validation split and voting."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted

from sklchaos._core.batch import group_codes
from sklchaos._core.checks import check_choice, check_integer, check_positive
from sklchaos._core.optional import require
from sklchaos._core.series import Floats
from sklchaos._core.storage.stored import StoredMixin
from sklchaos._learners.network_scaling import channel_moments, scale
from sklchaos._learners.targets import check_labels, encode_labels
from sklchaos._learners.windows import blocks, check_training_size, window_outputs

MAX_BATCH_VALUES = 2**23
MAX_WEIGHTS = 10**8
# On fewer examples than this, the validation loss is mostly noise and would stop training early.
MIN_VALIDATION = 20

TRAINING_PARAMETERS = """epochs : int, default=100
        The most passes over the training data.
    batch_size : int or "auto", default="auto"
        Examples per step of Adam. ``"auto"`` is an eighth of them, and from 8 to 64.
    learning_rate : float, default=0.003
        Adam's first step size.
    validation_fraction : float, default=0.1
        Share of each class's recordings, or groups, held out to watch the loss. None are held
        out if that would give fewer than 20 examples.
    patience : int or None, default=12
        Stop after this many epochs without a lower validation loss, and keep the best weights.
        Each third of the wait halves the learning rate. None runs all epochs at one rate.
    class_weight : "balanced", dict or None, default=None
        Weight of each class in the loss.
    device : str, default="cpu"
        Where to train, such as ``"cuda"``. Prediction runs on the CPU.
    random_state : int, RandomState or None, default=None
        Seeds the weights, the split, the batches and dropout. No global generator is used.
    verbose : bool, default=False
        Show a progress bar with the losses.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of the columns of ``predict_proba``.
    history_ : DataFrame
        One row per epoch: ``loss``, and ``validation_loss`` and ``validation_accuracy`` if
        examples were held out.
    best_epoch_ : int
        The row of ``history_`` that the weights come from.
    weights_ : dict of ndarray
        The fitted weights, which belong to no device."""


class NetworkClassifier(StoredMixin, ClassifierMixin, BaseEstimator):
    """Base of the networks. A subclass cuts its input into examples and lists its layers."""

    scaling: str | None
    dropout: float
    epochs: int
    batch_size: int | str
    learning_rate: float
    validation_fraction: float
    patience: int | None
    class_weight: Any
    device: str
    random_state: Any
    verbose: bool

    _scalings: Sequence[str | None] = ("both", "window", "global", None)
    __metadata_request__fit: ClassVar = {"groups": True}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__doc__:
            # Python 3.13 and later strip a docstring's indentation.
            indent = "\n    " if "\n    {training}" in cls.__doc__ else "\n"
            shared = TRAINING_PARAMETERS.replace("\n    ", indent)
            cls.__doc__ = cls.__doc__.replace("{training}", shared)

    def _examples(self, X: Any, reset: bool) -> tuple[Sequence[Any], Any]:
        """Check ``X``. Return each recording's examples, channels first, and the rows' groups."""
        raise NotImplementedError

    def _layers(self, torch_layers: Any, shape: tuple[int, ...]) -> list[Any]:
        """Check the architecture's parameters, and return its layers for inputs of ``shape``."""
        raise NotImplementedError

    def fit(self, X: Any, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Train a new network.

        Parameters
        ----------
        X : array or list of arrays
            One recording per row.
        y : array of shape (recordings,)
            Class labels.
        groups : array of shape (recordings,), optional
            Rows of one group stay on one side of the validation split. The default is the
            Recordings' groups.

        Returns
        -------
        self
            The fitted network.
        """
        torch = require("torch", "deep")
        from sklchaos._learners.training import Examples, train

        self._check_training_parameters()
        y = check_labels(y)
        recordings, own_groups = self._examples(X, reset=True)
        groups = group_codes(own_groups if groups is None else groups, len(recordings))
        self.classes_, targets = encode_labels(y, len(recordings))
        counts = np.array([len(examples) for examples in recordings])
        batch_size = self._checked_batch_size(counts.sum(), recordings[0][0].size)
        # A recording's examples share its weight, so a long one counts no more than a short one.
        weights = compute_sample_weight(self.class_weight, self.classes_[targets]) / counts

        self.mean_, self.scale_ = channel_moments(recordings)
        inputs = np.concatenate([self._scale(b).astype(np.float32) for b in blocks(recordings)])
        self.input_shape_ = inputs.shape[1:]
        weights = np.repeat(weights, counts)
        parts = inputs, np.repeat(targets, counts), (weights / weights.mean()).astype(np.float32)

        seed = self.random_state
        rng = np.random.default_rng(seed.randint(2**31) if hasattr(seed, "randint") else seed)
        held = np.repeat(hold_out(targets, groups, self.validation_fraction, rng), counts)
        validate = held.sum() >= MIN_VALIDATION
        self.weights_, history, self.best_epoch_ = train(
            self._skeleton(),
            Examples(*(part[~held] if validate else part for part in parts)),
            Examples(*(part[held] for part in parts)) if validate else None,
            loss=partial(torch.nn.functional.cross_entropy, reduction="none"),
            metrics={"accuracy": lambda logits, classes: logits.argmax(dim=1) == classes},
            epochs=self.epochs,
            batch_size=batch_size,
            learning_rate=self.learning_rate,
            patience=self.patience,
            device=self.device,
            seed=int(rng.integers(2**63)),
            verbose=self.verbose,
        )
        self.history_ = pd.DataFrame(history).rename_axis("epoch")
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Give each recording's class probabilities, as the mean over its windows.

        Parameters
        ----------
        X : array or list of arrays
            One recording per row.

        Returns
        -------
        ndarray of shape (recordings, classes)
            Columns follow ``classes_``.
        """
        check_is_fitted(self, "weights_")
        require("torch", "deep")
        from sklchaos._learners.training import predictor

        recordings, _ = self._examples(X, reset=False)
        forward = predictor(self._skeleton(), self.weights_)
        logits = window_outputs(recordings, lambda block: forward(self._scale(block)))
        return np.array([softmax(windows, axis=1).mean(axis=0) for windows in logits])

    def predict(self, X: Any) -> NDArray[Any]:
        """Give each recording's most probable class.

        Parameters
        ----------
        X : array or list of arrays
            One recording per row.

        Returns
        -------
        ndarray of shape (recordings,)
            Labels from ``classes_``.
        """
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def _scale(self, block: Floats) -> Floats:
        return scale(block, self.scaling, self.mean_, self.scale_)

    def _skeleton(self) -> Any:
        from sklchaos._learners import layers

        skeleton = layers.skeleton(lambda: self._layers(layers, self.input_shape_))
        if (size := sum(weight.numel() for weight in skeleton.parameters())) > MAX_WEIGHTS:
            raise ValueError(
                f"The network would have {size:,} weights, and the limit is {MAX_WEIGHTS:,}. "
                "Use narrower layers or shorter windows."
            )
        return skeleton

    def _check_training_parameters(self) -> None:
        check_choice("scaling", self.scaling, self._scalings)
        check_integer("epochs", self.epochs)
        check_positive("learning_rate", self.learning_rate)
        if self.patience is not None:
            check_integer("patience", self.patience)
        for name in ("dropout", "validation_fraction"):
            if getattr(self, name) != 0:
                check_positive(name, getattr(self, name), below=1)

    def _checked_batch_size(self, n_examples: int, example_size: int) -> int:
        if self.batch_size == "auto":
            batch_size = int(np.clip(n_examples // 8, 8, 64))
        else:
            batch_size = check_integer("batch_size", self.batch_size)
        check_training_size(n_examples * example_size)
        if (values := min(batch_size, n_examples) * example_size) > MAX_BATCH_VALUES:
            raise ValueError(
                f"A batch would hold {values:,} values, and the limit is {MAX_BATCH_VALUES:,}. "
                "Lower batch_size, or cut shorter windows with Segmenter."
            )
        return batch_size


def check_widths(name: str, widths: Any) -> list[int]:
    """Return the widths of layers as a list. A single integer is one layer."""
    return [check_integer(name, n) for n in (widths if np.iterable(widths) else [widths])]


def hold_out(
    targets: NDArray[np.intp], groups: ArrayLike | None, fraction: float, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Mark ``fraction`` of each class's groups, or nothing if a class would be left untrained."""
    ids = np.arange(len(targets)) if groups is None else groups
    _, first, ids = np.unique(ids, return_index=True, return_inverse=True)
    chosen = np.zeros(len(first), dtype=bool)
    for target in np.unique(targets):
        members = np.flatnonzero(targets[first] == target)
        chosen[rng.permutation(members)[: math.floor(fraction * len(members) + 0.5)]] = True
    held = chosen[ids]
    usable = np.isin(targets, targets[~held]).all() and len(np.unique(targets[held])) > 1
    return held & usable
