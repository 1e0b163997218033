"""What the random generators share: seeds, and the limit on their output."""

from typing import Any

import numpy as np

from sklchaos._core.checks import check_integer

Seed = int | np.random.Generator | None

MAX_VALUES = 500_000_000


def log_uniform(rng: np.random.Generator, low: Any, high: Any, size: Any = None) -> Any:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def check_size(length: int, n_runs: int | None, per_run: int = 1) -> tuple[int, ...]:
    """Return the shape of the output, where ``n_runs=None`` is one series without a run axis."""
    length = check_integer("length", length)
    runs = () if n_runs is None else (check_integer("n_runs", n_runs),)
    values = length * (n_runs or 1) * per_run
    if values > MAX_VALUES:
        raise ValueError(
            f"This would make {values:,} values, and the limit is {MAX_VALUES:,} (4 GB). "
            "Ask for fewer runs or a shorter length, in several calls with different seeds."
        )
    return (*runs, length)
