"""Time every public measure and estimator with its defaults, through each way of calling it.

Run: python examples/benchmarks/speed_survey.py [NAME ...] [--quick] [--save]

The names are found from the package, so a new one is timed without being listed here. With names,
only those are timed, and ``--save`` replaces only their rows. ``--quick`` leaves out the peers and
the slower cases.
"""

import inspect
import sys
import time
import warnings
from functools import partial

import pandas as pd
from _harness import RESULTS, report
from _survey_calls import USUAL, calls_of, public
from threadpoolctl import threadpool_limits

QUICK = "--quick" in sys.argv
# Calls are repeated for this many seconds. One that would take over `PATIENCE` is left out.
BUDGET, PATIENCE = 0.02, 1.0 if QUICK else 8.0
# A call that takes longer than this for each series gets a batch of one.
SLOW = 0.03
PEER = "Times the speed of the fastest peer"
# What each column changes in the usual input, and how many times the work that is.
VARIANTS = {
    "Length / 10": (lambda size: size._replace(length=size.length // 10), 1),
    "Length × 10": (lambda size: size._replace(length=size.length * 10), 10),
    "Rows × 10": (lambda size: size._replace(rows=size.rows * 10), 10),
    "Channels × 10": (lambda size: size._replace(channels=10), 10),
    "Recordings": (lambda size: size._replace(form="recordings"), 1),
    "Unequal lengths": (lambda size: size._replace(form="unequal"), 1),
}


def seconds(prepare, is_warm=True):
    """The least processor time of the call that ``prepare`` gives, and none for a refusal."""
    times, cold = [], not is_warm
    try:
        call = prepare()
        # A first call may compile, and a long one needs no repeat.
        while sum(times[cold:]) < BUDGET:
            start = time.process_time()
            call()
            times.append(time.process_time() - start)
    except Exception as error:  # one failure must not cost the whole table
        print(f"  {type(error).__name__}: {error}"[:120], file=sys.stderr)
        return "" if isinstance(error, ValueError) else "failed"
    return min(times)


def figure(value):
    """Two digits, or a whole number."""
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def row_of(call):
    """The usual time of a series, and each variant's time as a multiple of the usual one."""
    size = USUAL if call.learns else USUAL._replace(rows=1)
    usual = seconds(partial(call.prepare, size), is_warm=False)
    if isinstance(usual, str):
        return usual, {"ms": usual}
    if "rows" in call.takes and usual < SLOW:
        size, usual = USUAL, seconds(partial(call.prepare, USUAL))
    row = {"ms": figure(1000 * usual / size.rows)}
    for column, (vary, work) in VARIANTS.items():
        if vary(size).changes_from(size) <= call.takes - ({"unequal"} if size.rows == 1 else set()):
            own = seconds(partial(call.prepare, vary(size))) if work * usual < PATIENCE else "slow"
            row[column] = own if isinstance(own, str) else figure(own / usual)
    return usual, row


def against_peers(name, call, usual):
    from _survey_peers import PEERS

    timed = {
        peer: seconds(partial(partial, function, *call.prepare(USUAL).args), is_warm=False)
        for peer, function in PEERS.get(name, {}).items()
    }
    timed = {peer: own for peer, own in timed.items() if not isinstance(own, str)}
    if not timed or isinstance(usual, str):
        return ""
    return f"{figure(min(timed.values()) / usual)}, {min(timed, key=timed.get)}"


def survey(names):
    for name in names or sorted(public(), key=str.lower):
        print(name, f"at {time.process_time():.0f} s", file=sys.stderr, flush=True)
        for call in calls_of(name):
            usual, row = row_of(call)
            if inspect.isfunction(public()[name]) and not QUICK:
                row[PEER] = against_peers(name, call, usual)
            yield {"Name": name, "Call": call.label, **row}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    chosen = [word for word in sys.argv[1:] if not word.startswith("--")]
    with threadpool_limits(1):
        table = pd.DataFrame(survey(chosen))
    table = table.reindex(columns=["Name", "Call", "ms", *VARIANTS, PEER])
    are_functions = table["Call"] == "function"
    parts = {
        "survey_functions": table[are_functions].drop(columns=["Call", "Unequal lengths"]),
        "survey_estimators": table[~are_functions].iloc[:, :-1],
    }
    for title, part in parts.items():
        if chosen and "--save" in sys.argv:
            saved = pd.read_csv(RESULTS / f"{title}.csv", dtype=str)
            part = pd.concat([saved[~saved["Name"].isin(chosen)], part])
            part = part.sort_values("Name", key=lambda names: names.str.lower(), kind="stable")
        report(title, part.to_dict("records"))
