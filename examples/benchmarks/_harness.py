"""What the benchmarks share: one thread, fair timing, and tables that the docs include."""

import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from threadpoolctl import threadpool_limits

RESULTS = Path(__file__).parents[2] / "docs" / "results"


def best_time(call: Callable[[], object], budget: float = 0.5) -> float:
    """Shortest wall time of ``call`` on one thread, over repeats that fill ``budget`` seconds.

    The first call compiles and warms caches, so it never stands alone: there are at least two.
    """
    times: list[float] = []
    spent = 0.0
    with threadpool_limits(1):
        while len(times) < 2 or spent < budget:
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
            spent += times[-1] if len(times) > 1 else 0
    return min(times)


def best_times(*calls: Callable[[], object], budget: float = 0.5, rounds: int = 5) -> list[float]:
    """The ``best_time`` of each call, taken in turns so that no slow spell hits one alone."""
    times = [[best_time(call, budget / rounds) for call in calls] for _ in range(rounds)]
    return [min(of_call) for of_call in zip(*times, strict=True)]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


_MEASURED = """
import re, time
def resident(field):
    return int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1024
{setup}
open("/proc/self/clear_refs", "w").write("5")  # forget the peak so far
before, start = resident("VmRSS"), time.perf_counter()
{code}
print(time.perf_counter() - start, resident("VmHWM") - before)
"""


def in_new_process(setup: str, code: str) -> Cost:
    """Time of ``code`` after ``setup``, and the peak of resident memory above it. Linux only."""
    program = _MEASURED.format(setup=setup, code=code)
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    return Cost(*map(float, output.split()[-2:]))


def wait_after_ctrl_c(setup: str, code: str, after: float) -> float:
    """Seconds from a Ctrl-C, so many seconds into ``code``, to the end of the process."""
    # A shell starts its background jobs with Ctrl-C ignored, and their children inherit that.
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    program = f"{listen}\n{setup}\nprint(flush=True)\n{code}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as process:
        process.stdout.readline()
        time.sleep(after)
        process.send_signal(signal.SIGINT)
        start = time.perf_counter()
    assert process.returncode == -signal.SIGINT, "The code ended before the Ctrl-C."
    return time.perf_counter() - start


def report(name: str, rows: list[dict[str, object]], blind: bool | None = None) -> None:
    """Print the rows as a table. With ``--save`` on the command line, write it for the docs too.

    ``blind`` says whether the data played no part in design or tuning. Where rows differ in that,
    each has its own ``"Blind"`` of ``"yes"`` or ``"no"``. Tables of speed have neither.
    """
    table = pd.DataFrame(rows).fillna("")
    if blind is not None:
        table["Blind"] = "yes" if blind else "no"
    print(f"\n{table.to_string(index=False)}", flush=True)
    if "--save" in sys.argv:
        table.to_csv(RESULTS / f"{name}.csv", index=False)
