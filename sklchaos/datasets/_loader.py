"""From a name, or a path, to labelled recordings."""

import inspect
import os
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, overload

import pandas as pd

from sklchaos._core.checks import check_choice
from sklchaos._core.descriptions.recording import Recording
from sklchaos._core.descriptions.sources import is_from_mne
from sklchaos.datasets._dataset import Dataset
from sklchaos.datasets._files import load_epochs, load_files, read_recording, scan_files
from sklchaos.datasets._named import (
    load_cascades,
    load_chaos15,
    load_lorenz_rho,
    load_mitbih,
    load_regimes,
    load_sinusoids,
)
from sklchaos.datasets._simulation import Seed

LOADERS: dict[str, Callable[..., Dataset]] = {
    "regimes": load_regimes,
    "chaos15": load_chaos15,
    "cascades": load_cascades,
    "lorenz_rho": load_lorenz_rho,
    "sinusoids": load_sinusoids,
    "mitbih": load_mitbih,
}


class ChaosDatasetLoader:
    """Load a data set by name, or your own files by path.

    Parameters
    ----------
    name : str, path, DataFrame or Recording
        One of :meth:`names`, or a folder, a zip, a file or a DataFrame of recordings. With
        ``epoch=``, also a Recording, MNE's ``Raw``, or a list of them.
    random_state : int or Generator, optional
        Seeds simulated data.
    n_jobs : int, optional
        The number of joblib workers. It does not change the result.
    verbose : bool, optional
        Whether long work shows a progress bar. By default only reading files does, once it has
        taken a second.
    **options
        The options of the function that does the loading.

    See Also
    --------
    sklchaos.datasets.load_files : Your own files: see :doc:`/guide/files`.
    sklchaos.datasets.load_epochs : Labelled epochs of a Recording: see :doc:`/guide/epochs`.
    sklchaos.datasets.load_regimes : ``"regimes"``, many systems in regular and chaotic regimes.
    sklchaos.datasets.load_chaos15 : ``"chaos15"``, the 15-system benchmark.
    sklchaos.datasets.load_cascades : ``"cascades"``, multifractal cascades in 11 Hurst classes.
    sklchaos.datasets.load_lorenz_rho : ``"lorenz_rho"``, the Lorenz system in nine classes of rho.
    sklchaos.datasets.load_sinusoids : ``"sinusoids"``, windows of three noisy sinusoids.
    sklchaos.datasets.load_mitbih : ``"mitbih"``, heartbeats of the MIT-BIH Arrhythmia Database.

    Examples
    --------
    >>> from sklchaos import ChaosDatasetLoader
    >>> data = ChaosDatasetLoader("chaos15", n_runs=20, random_state=0).load()
    >>> data.X.shape, data.target_names
    ((660, 1000), ['not chaotic', 'chaotic'])
    """

    def __init__(
        self,
        name: str | os.PathLike[str] | pd.DataFrame | Recording | Sequence[Recording],
        *,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
        **options: Any,
    ) -> None:
        self.name = name
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.options = options
        self._loader()

    @staticmethod
    def names() -> list[str]:
        """Return the names of the data sets."""
        return list(LOADERS)

    def scan(self) -> pd.DataFrame:
        """Show the label, the subject and the split that each file gets, without loading.

        Edit the table and pass it back as ``table=``. Files are opened only where their names
        and the folder's tables leave something open.

        Returns
        -------
        DataFrame
            ``file``, ``label``, ``group`` and ``split``, then ``label_source``, ``group_source``
            and ``split_source``. A cell is empty where nothing states it, and where the rows or
            epochs of one file differ.
        """
        if getattr(self._loader(), "func", None) is not load_files:
            raise ValueError("scan() is for your own files. Call load() for this data set.")
        return scan_files(self.name, verbose=self.verbose, **self.options)  # type: ignore[arg-type]

    @overload
    def load(self, part: None = None) -> Dataset: ...

    @overload
    def load(self, part: str) -> Any: ...

    def load(self, part: str | None = None) -> Any:
        """Simulate or read the data.

        Parameters
        ----------
        part : {"X", "y"}, optional
            Return this alone, as sktime's benchmarks ask for it: ``X`` is then three-dimensional,
            or a list of DataFrames where the lengths differ. Both come from one loading.

        Returns
        -------
        Dataset
            With ``recordings``, ``X``, ``y``, ``groups`` and more.
        """
        if part is None:
            loader = self._loader()
            shared = {key: getattr(self, key) for key in ("random_state", "n_jobs", "verbose")}
            taken = inspect.signature(loader).parameters
            return loader(**self.options, **{k: v for k, v in shared.items() if k in taken})
        check_choice("part", part, ("X", "y"))
        if part == "y":
            return self._loaded.y
        X = self._loaded.X
        if isinstance(X, list):
            return [pd.DataFrame(recording.T) for recording in X]
        return X[:, None] if X.ndim == 2 else X

    def get_tags(self) -> dict[str, str]:
        """Return the name under which sktime's benchmarks list the data set."""
        return {
            "name": Path(self.name).name if isinstance(self.name, str | os.PathLike) else "data"
        }

    def __repr__(self) -> str:
        options = "".join(f", {key}={value!r}" for key, value in self.options.items())
        name = "DataFrame" if hasattr(self.name, "columns") else repr(self.name)
        return f"ChaosDatasetLoader({name}{options}, random_state={self.random_state!r})"

    @cached_property
    def _loaded(self) -> Dataset:
        return self.load()

    def _loader(self) -> Callable[..., Dataset]:
        name: Any = self.name
        is_text = isinstance(name, str | os.PathLike)
        if isinstance(name, str) and name in LOADERS:
            loader, known = LOADERS[name], []
        elif is_text and not Path(name).expanduser().exists():
            way_out = f"Choose from {', '.join(LOADERS)}, or give a path that exists."
            check_choice("data set", name, LOADERS, way_out)
        elif is_text or hasattr(name, "columns"):
            loader = partial(load_files, name)
            known = [*inspect.signature(read_recording).parameters][1:]
        elif (
            isinstance(name, Recording | Sequence) or is_from_mne(name)
        ) and "epoch" in self.options:
            loader, known = partial(load_epochs, name), []
        else:
            raise ValueError(
                "The loader takes a name, a path, a DataFrame, or Recordings with epoch=. Got "
                f"{type(name).__name__}."
            )
        known = [
            option for option in inspect.signature(loader).parameters if "_options" not in option
        ] + known
        for option in self.options:
            check_choice("option", option, known, f"Choose from {', '.join(dict.fromkeys(known))}.")
        return loader
