"""Pickled estimators: the version of their format, and what those of earlier releases need.

Format 1 is that of release 0.1.0, and carries no version. Format 2 is that of release 0.2.0.
"""

import importlib
import inspect
import re
import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any

from sklchaos._core.descriptions.description import Description

FORMAT_VERSION = 3
VERSION_KEY = "_sklchaos_format_version"

State = dict[str, Any]

# Modules that pickles of format 1 name, and where their contents are now. Measures are among them
# because a FunctionTransformer may hold one.
MOVED = {
    "classifiers._column_scaler": "_learners.format_1",
    "classifiers._guided_kernel": "_learners.format_1",
    "classifiers._kernel_ridge": "_learners.format_1",
    **dict.fromkeys(
        [
            f"measures._{name}"
            for name in (
                "box_counting", "correlation_dimension", "dfa", "embedding", "embedding_curves",
                "higuchi", "lempel_ziv", "lyapunov_spectrum", "microstates", "ordinal",
                "prediction", "recurrence_matrix", "rescaled_range", "rqa", "rqa_measures",
                "rqa_pairs", "sample_entropy", "spectral_entropy", "surrogate_test", "surrogates",
                "time_reversal", "zero_one",
            )
        ],
        "measures",
    ),
    "datasets._effects": "datasets",
}  # fmt: skip


def _without_dither(state: State) -> None:
    state["dither"] = False


def _keep_rqa(state: State) -> None:
    _without_dither(state)
    if state["radius"] is not None and state["theiler"] == "auto":
        state["theiler"] = 1


def _keep_entropies(state: State) -> None:
    state["ties"] = "first"
    if isinstance(state["measures"], str) and state["measures"] == "all":
        state["measures"] = "default"


# By class name: what turns its state of format 1 into today's. A parameter that is new gets its
# default without an entry here. The bank and its classifier add their own, which need their code.
UPGRADES: dict[str, Callable[[State], None]] = {
    "EntropyFeatures": _keep_entropies,
    "MicrostateFeatures": _without_dither,
    "RecurrencePlot": _without_dither,
    "RQAFeatures": _keep_rqa,
}


def _changed_fractal_measure(state: State) -> str | None:
    if state["dimension"] == "auto" and re.search("correlation|all", str(state["measures"])):
        return "the correlation dimension of a series that is not stationary"
    return None


# By class name: the measures that a fix has changed for a state of format 1, if it uses any.
CHANGED_MEASURES: dict[str, Callable[[State], str | None]] = {
    "BeatSegmenter": lambda state: "where R peaks are found in a noisy or arrhythmic ECG",
    "DiagnosisClassifier": lambda state: "the diagnosis, which now answers to events and exponents",
    "FractalFeatures": _changed_fractal_measure,
    "LyapunovFeatures": lambda state: state["method"] and "the largest Lyapunov exponent",
}
# Functions that a fix has changed, and for which input. Unlike a transformer, they keep no setting.
CHANGED_FUNCTIONS = {
    "correlation_dimension": "a series that is not stationary",
    "lyapunov_spectrum": "every series",
    **dict.fromkeys(
        ["approximate_entropy", "multiscale_entropy", "sample_entropy"],
        "coarsely quantised samples",
    ),
    **dict.fromkeys(
        ["ordinal_distribution", "permutation_entropy", "statistical_complexity"], "equal samples"
    ),
    **dict.fromkeys(
        ["cross_rqa", "joint_rqa", "microstates", "recurrence_matrix", "rqa", "sliding_rqa"],
        "a fixed radius or quantised samples",
    ),
}


def _keep_exponents_per_sample(state: State) -> None:
    """dt=1 was the default, and meant "per sample" whatever the recordings stated."""
    state["_step"] = state["dt"]
    state["dt"] = None if state["dt"] == 1 else state["dt"]


def _changed_dither(state: State) -> str | None:
    is_by_rate = state["radius"] is None and state["recurrence_rate"] is not None
    if state["dither"] and (is_by_rate or state["dither"] != "auto"):
        return "the recurrences of a long series that is clipped or rests on one value"
    return None


# The same two tables for a state of format 2, or one of format 1 that has been brought to it.
UPGRADES_OF_2: dict[str, Callable[[State], None]] = {
    "EntropyFeatures": _without_dither,
    "LyapunovFeatures": _keep_exponents_per_sample,
    "RecurrenceNetworkFeatures": lambda state: state.update(theiler=1),
}
CHANGED_SINCE_2: dict[str, Callable[[State], str | None]] = {
    "RecurrenceFeatures": _changed_dither,
    "RecurrencePlot": _changed_dither,
}


class StoredModelWarning(UserWarning):
    """A loaded estimator uses a measure whose values a fix has changed since it was fitted.

    Examples
    --------
    >>> import warnings
    >>> from sklchaos import StoredModelWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", StoredModelWarning)
    """


class StoredMixin:
    """Writes the format's version into a pickle, and upgrades or refuses other versions."""

    def __getstate__(self) -> State:
        return {**super().__getstate__(), VERSION_KEY: FORMAT_VERSION}  # type: ignore[dict-item]

    def __setstate__(self, state: State) -> None:
        state = dict(state)
        version = state.pop(VERSION_KEY, 1)
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was stored by a later release of sklchaos, in format "
                f"version {version}; this one reads up to {FORMAT_VERSION}. Upgrade sklchaos."
            )
        if version < FORMAT_VERSION:
            _upgrade(type(self), state, version)
        vars(self).update(state)


def _upgrade(kind: type, state: State, version: int) -> None:
    if "n_channels_in_" in state:
        # Events and waves were not told apart, and columns were numbered whatever the channels.
        known = replace(state.get("description_", Description()), events=None)
        state.update(description_=known, _numbers_channels=True)
    # DiagnosisClassifier comes trained, and fit leaves no trace in it.
    is_fitted = any(name.endswith("_") for name in state) or kind.__name__ == "DiagnosisClassifier"
    bases = [base for base in kind.__mro__ if base.__module__.startswith("sklchaos.")]
    notices = []
    for upgrades, changed in [(UPGRADES, CHANGED_MEASURES), (UPGRADES_OF_2, CHANGED_SINCE_2)][
        version - 1 :
    ]:
        for name in (base.__name__ for base in bases):
            if is_fitted and name in changed and (measures := changed[name](state)):
                notices.append(measures)
            if name in upgrades:
                upgrades[name](state)
    if notices:
        _warn_of_change(kind.__name__, " and ".join(dict.fromkeys(notices)), version)
    for base in bases:
        for name, parameter in inspect.signature(base).parameters.items():
            if parameter.default is not parameter.empty:
                state.setdefault(name, parameter.default)


def _warn_of_change(name: str, measures: str, version: int = 1) -> None:
    warnings.warn(
        f"This {name} was stored with sklchaos 0.{version}.0. A fix has since changed {measures}, "
        "so its answers may differ. Fit it again, with any later steps.",
        StoredModelWarning,
        stacklevel=4,
    )


class _MovedModule(ModuleType):
    """Stands under an old name, where pickle looks for a class or a function."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in CHANGED_FUNCTIONS:
            _warn_of_change("model", f"{name} for {CHANGED_FUNCTIONS[name]}")
        home = MOVED[self.__name__.removeprefix("sklchaos.")]
        return getattr(importlib.import_module(f"sklchaos.{home}"), name)


sys.modules.update({f"sklchaos.{old}": _MovedModule(f"sklchaos.{old}") for old in MOVED})
