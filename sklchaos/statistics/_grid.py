"""The other settings under which a finding is tried."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from sklchaos._core.checks import check_choice
from sklchaos.statistics._branches import Branch
from sklchaos.statistics._catalogue import frozen, settings_of

MAX_SETTINGS = 1000
# The values that another paper might as well have chosen, beside the one in use.
NEIGHBOURS: dict[str, Callable[[Any], list[Any]]] = {
    "dimension": lambda m: [m + 1],
    "pattern_dimension": lambda m: [m + 1, m + 2],
    "radius": lambda r: [round(0.75 * r, 12), round(1.25 * r, 12)],
    "recurrence_rate": lambda rate: [rate / 2, min(2 * rate, (1 + rate) / 2)],
    "n_classes": lambda count: [count - 2, count + 2],
    "degree": lambda degree: [degree + 1],
    "max_delay": lambda delay: [max(delay // 2, 2), 2 * delay],
    "resolution": lambda spacing: [2 * spacing],
}

Changes = list[dict[str, Any]]


def grids_of(branches: list[Branch], vary: Any) -> list[dict[str, Changes]]:
    """For each branch, the changes to its steps under each setting, by the setting's words."""
    if vary is None:
        return [_settings(branch, _default_grid(branch)) for branch in branches]
    if not isinstance(vary, Mapping):
        raise TypeError(
            f'vary must be a grid such as {{"radius": [0.15, 0.2, 0.25]}}, got {vary!r}.'
        )
    if len(ParameterGrid(vary)) > MAX_SETTINGS:
        raise ValueError(
            f"vary holds {len(ParameterGrid(vary)):,} settings. The limit is {MAX_SETTINGS:,}."
        )
    places = [_places(branch) for branch in branches]
    known = sorted({key for own in places for key, *_ in own})
    grids: list[dict[str, tuple[list[int], Any]]] = [{} for _ in branches]
    for key, values in vary.items():
        way_out = f"These features depend on {[name for name in known if '__' not in name]}."
        check_choice("setting in vary,", key, known, way_out)
        # A radius of None means that a rate is used, so that is not the radius that was meant.
        is_set = any(name == key and value is not None for own in places for name, _, value in own)
        for grid, own in zip(grids, places, strict=True):
            steps = [
                k for name, k, value in own if name == key and (value is not None or not is_set)
            ]
            if steps:
                grid[key] = steps, values
    return [_settings(branch, grid) for branch, grid in zip(branches, grids, strict=True)]


def _places(branch: Branch) -> list[tuple[str, int, Any]]:
    """Each key that names a parameter of the branch, with its step's number and its value."""
    places = []
    for number, (label, step) in enumerate(branch.steps):
        used = settings_of(step)
        for name, value in frozen(step).get_params().items():
            if name in used or "__" in name:
                places += [(key, number, value) for key in (name, f"{label}__{name}")]
    return places


def _default_grid(branch: Branch) -> dict[str, tuple[list[int], Any]]:
    last, label = len(branch.steps) - 1, branch.steps[-1][0]
    return {
        key: ([last], sorted([value, *NEIGHBOURS[name](value)]))
        for key, number, value in _places(branch)
        if number == last and not key.startswith(f"{label}__") and isinstance(value, Real)
        if (name := key.rpartition("__")[2]) in NEIGHBOURS
    }


def _settings(branch: Branch, grid: dict[str, tuple[list[int], Any]]) -> dict[str, Changes]:
    if not grid:
        return {}
    settings = {}
    for setting in ParameterGrid({key: values for key, (_, values) in grid.items()}):
        changes: Changes = [{} for _ in branch.steps]
        for key, value in setting.items():
            for number in grid[key][0]:
                label, step = branch.steps[number]
                name = key.removeprefix(f"{label}__")
                if not np.array_equal(frozen(step).get_params()[name], value):
                    changes[number][name] = value
        settings[", ".join(f"{key}={value}" for key, value in setting.items())] = changes
    return settings
