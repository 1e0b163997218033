"""A multilayer perceptron for feature tables."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from sklchaos._core.checks import check_choice
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.recording_list import RecordingList
from sklchaos._core.estimators import with_constructor
from sklchaos._core.subjects import subjects_and_files
from sklchaos.classifiers._network import NetworkClassifier, check_widths


@with_constructor
class MLPClassifier(NetworkClassifier):
    """A multilayer perceptron for a table of features, one row per recording.

    Unlike scikit-learn's, it scales its input, has dropout and an activation per layer, and
    accepts the NaN that marks an undefined measure, reading it as the column's mean.
    It reads the subjects from the index of a pandas table. Needs ``sklchaos[deep]``.

    Parameters
    ----------
    hidden : sequence of int, default=(256, 128)
        Units in each hidden layer.
    activation : str or sequence of str, default="relu"
        ``"relu"``, ``"selu"``, ``"tanh"`` or ``"identity"``, for all hidden layers or for each.
    dropout : float, default=0.1
        Share of units dropped after each hidden layer.
    scaling : "global" or None, default="global"
        Standardise each column over the training data. With None, NaN is read as 0.
    {training}

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklchaos import MLPClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> network = MLPClassifier(epochs=5, random_state=0).fit(X[::2], y[::2])
    >>> network.score(X[1::2], y[1::2]) > 0.9
    True
    """

    hidden: Sequence[int] = (256, 128)
    _: KW_ONLY
    activation: str | Sequence[str] = "relu"
    dropout: float = 0.1
    scaling: str | None = "global"
    epochs: int = 100
    batch_size: int | str = "auto"
    learning_rate: float = 0.003
    validation_fraction: float = 0.1
    patience: int | None = 12
    class_weight: Any = None
    device: str = "cpu"
    random_state: Any = None
    verbose: bool = False

    _scalings = ("global", None)

    def _examples(self, X: Any, reset: bool) -> Any:
        if isinstance(X, list | tuple) and X and isinstance(X[0], Recording):
            X = RecordingList(X)  # which knows how to become an array, or why it cannot
        table = validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")
        subjects, files = subjects_and_files(X)
        return table[:, None], files if subjects is None else subjects

    def _layers(self, torch_layers: Any, shape: tuple[int, ...]) -> list[Any]:
        hidden = check_widths("hidden", self.hidden)
        names = self.activation
        names = [names] * len(hidden) if isinstance(names, str) else list(names)
        if len(names) != len(hidden):
            raise ValueError(f"activation has {len(names)} name(s) for {len(hidden)} layer(s).")
        for name in names:
            check_choice("activation", name, torch_layers.ACTIVATIONS)
        return torch_layers.dense(shape[0], hidden, names, self.dropout, len(self.classes_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
