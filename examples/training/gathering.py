"""What the fits of the exponent's and the verdict's weights share: gathering their evidence."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from joblib import Memory
from tqdm.auto import tqdm

from sklchaos._core.parallel import parallel_map

# The model of the diagnosis has seen none of these, and no benchmark holds them out.
LOOKALIKES = (
    "late_pulses", "knocks", "wandering_chord", "morris_lecar", "forced_ricker", "forced_henon",
)  # fmt: skip


def gather_all(gather: Callable[[Any], Any], sources: Sequence[Any], usage: str) -> list[Any]:
    """What ``gather`` gives for each source, with the workers and the cache of the command line."""
    parser = argparse.ArgumentParser(description=usage)
    parser.add_argument("--n-jobs", type=int, default=2)
    parser.add_argument("--cache", type=Path, help="keep the evidence here; delete it on a change")
    options = parser.parse_args()
    cached = Memory(options.cache, verbose=0).cache(gather)
    done = parallel_map(cached, sources, options.n_jobs, prefer="processes")
    return list(tqdm(done, total=len(sources), unit="family"))
