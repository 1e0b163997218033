"""A recipe turns downloaded files into one folder of DATA."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import pooch

# Named arrays are saved as .npz, a table as .csv and one array as text. A path is copied.
Content = dict[str, np.ndarray] | pd.DataFrame | np.ndarray | Path
Files = Iterator[tuple[str, Content]]


class Recipe(NamedTuple):
    """The address of each download by its file name, and what makes files of them once unpacked."""

    sources: dict[str, str]
    make: Callable[[Path], Files]


def made_from(sources: dict[str, str]) -> Callable[[Callable[[Path], Files]], Recipe]:
    return lambda make: Recipe(sources, make)


def github_file(repository: str, path: str, commit: str = "HEAD") -> dict[str, str]:
    return {Path(path).name: f"https://github.com/{repository}/raw/{commit}/{path}"}


def github_zip(repository: str, commit: str = "HEAD") -> dict[str, str]:
    return {f"{Path(repository).name}.zip": f"https://github.com/{repository}/archive/{commit}.zip"}


def find(folder: Path, pattern: str) -> list[Path]:
    """The files at any depth, since archives differ in the folders that they wrap around them."""
    if paths := sorted(folder.rglob(pattern)):
        return paths
    raise FileNotFoundError(f"The downloads hold no file {pattern}. Has their layout changed?")


def missing(recipe: Recipe, downloads: Path) -> dict[str, str]:
    return {name: url for name, url in recipe.sources.items() if not (downloads / name).is_file()}


def download(recipe: Recipe, downloads: Path) -> None:
    """One dead address does not stop the others."""
    for name, url in missing(recipe, downloads).items():
        try:
            pooch.retrieve(url, known_hash=None, fname=name, path=downloads)
        except OSError as error:
            print(f"Could not download {name}: {error}")


def build(recipe: Recipe, downloads: Path, target: Path) -> None:
    """The target appears only when whole: a benchmark would take half of one for all there is."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as scratch:
        raw, made = Path(scratch, "raw"), Path(scratch, "made")
        raw.mkdir()
        made.mkdir()
        for name in recipe.sources:
            if name.endswith(".zip"):
                shutil.unpack_archive(downloads / name, raw / Path(name).stem)
            else:
                shutil.copyfile(downloads / name, raw / name)
        for name, content in recipe.make(raw):
            _write(made / name, content)
        made.rename(target)


def _write(path: Path, content: Content) -> None:
    if isinstance(content, dict):
        np.savez_compressed(path, allow_pickle=False, **content)
    elif isinstance(content, pd.DataFrame):
        content.to_csv(path, index=False)
    elif isinstance(content, np.ndarray):
        np.savetxt(path, content, fmt="%.7g")
    else:
        shutil.copyfile(content, path)
