"""coupling_network beside tigramite's PCMCI, and on recorded series.

Usage: python coupling_networks.py {random,speed,recorded} [DATA] [--save]

DATA holds the folder causal.
"""

import sys
import time
import warnings
from pathlib import Path

import _random_networks as networks
import numpy as np
import pandas as pd
from _harness import report

from sklchaos.measures import coupling_network

KINDS = {
    "Linear": networks.linear,
    "Linear, with seasons": networks.seasonal,
    "Nonlinear": networks.nonlinear,
    "Logistic maps": networks.logistic,
    "Logistic maps, 10% noise": networks.noisy_logistic,
    "Hénon maps": networks.henon,
    "Lorenz systems": networks.lorenz,
}
# Variables, samples and the number of networks.
SIZES = (5, 200, 6), (10, 500, 2), (20, 500, 1)
LONGEST_LAG, FALSE_RATE = 5, 0.03


def pcmci(X, test=None):
    """The least p-value over the lags, as (causes, effects)."""
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    method = PCMCI(DataFrame(X.T), test or ParCorr())
    return method.run_pcmci(tau_min=1, tau_max=LONGEST_LAG, pc_alpha=0.2)["p_matrix"][..., 1:].min(
        2
    )


def random():
    for name, make in KINDS.items():
        truth, ours, claimed, theirs = [], [], [], []
        for size, length, count in SIZES:
            for seed in range(count):
                X, links = make(np.random.default_rng([271828, size, seed]), size, length)
                pairs, apart = coupling_network(X).pairs, ~np.eye(size, dtype=bool)
                truth += [tuple(pair) in links for pair in np.argwhere(apart).tolist()]
                ours += list(pairs["p_alone"])
                claimed += list(pairs["p_value"] <= 0.05)
                theirs += list(pcmci(X)[apart])
        truth, ours, claimed, theirs = map(np.array, (truth, ours, claimed, theirs))

        def found(p_values, rate, truth=truth):
            return f"{np.mean(p_values[truth] < np.quantile(p_values[~truth], rate)):.0%}"

        yield {
            "Network": name,
            "Absent links claimed": f"{claimed[~truth].mean():.1%}",
            "True links found": f"{claimed[truth].mean():.0%}",
            "PCMCI, at that rate": found(theirs, claimed[~truth].mean()),
            "Found at 3%": found(ours, FALSE_RATE),
            "PCMCI at 3%": found(theirs, FALSE_RATE),
        }


def speed():
    from tigramite.independence_tests.cmiknn import CMIknn

    X, _ = networks.nonlinear(np.random.default_rng(0), 5, 200)
    calls = {
        "coupling_network": lambda: coupling_network(X),
        "PCMCI, partial correlation": lambda: pcmci(X),
        "PCMCI, nearest neighbours": lambda: pcmci(
            X, CMIknn(sig_samples=20, sig_blocklength=1, workers=1)
        ),
    }
    for name, call in calls.items():
        began = time.process_time()
        call()
        yield {"Method": name, "Seconds": f"{time.process_time() - began:.2g}"}


def recorded():
    folder = Path(sys.argv[2]) / "causal"
    sleep = np.loadtxt(folder / "santafe_B.txt", comments="%")[2350:3550]
    tables = {
        "Sleep": pd.DataFrame(sleep, columns=["heart", "chest", "oxygen"]),
        "Predator and prey": pd.read_csv(folder / "paramecium_didinium.csv").iloc[:, 1:],
        "Fish and sea": pd.read_csv(folder / "sardine_anchovy_sst.csv").iloc[:, 1:],
        "Thrips and weather": pd.read_csv(folder / "thrips_block.csv").iloc[:, 2:5],
    }
    for name, table in tables.items():
        links = coupling_network(table).links
        found = ", ".join(f"{link.cause} → {link.effect}" for link in links.itertuples())
        yield {"Series": name, "Links": found or "none"}

    danube = np.load(folder / "danube.npz")
    flow, edges = max(danube.values(), key=np.size), danube["edges"] - danube["edges"].min()
    network = coupling_network(np.log(flow if len(flow) < len(flow.T) else flow.T)[:, :3650])
    reach = np.zeros((len(network.names),) * 2, bool)
    reach[tuple(edges.T)] = True
    direct = reach.copy()
    for _ in reach:
        reach |= reach @ direct
    links = tuple(network.links[side].map(network.names.index) for side in ("cause", "effect"))
    yield {
        "Series": "Danube, 10 years of log discharge",
        "Links": f"{len(network.links)}: {direct[links].sum()} of the {len(edges)} reaches, "
        f"{(reach & ~direct)[links].sum()} further downstream, {reach.T[links].sum()} upstream, "
        f"{(~reach & ~reach.T)[links].sum()} between branches; "
        f"{len(network.simultaneous)} simultaneous pairs",
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table = {each.__name__: each for each in (random, speed, recorded)}[sys.argv[1]]
    report(
        f"networks_of_causes_{table.__name__}",
        list(table()),
        blind=None if table is speed else False,
    )
