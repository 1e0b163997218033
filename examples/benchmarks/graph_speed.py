"""Speed of the graphs and of categorical recurrence beside their peers, on one thread.

python examples/benchmarks/graph_speed.py [--save]

Each pair of calls must return the same numbers before it is timed.
"""

from functools import partial

import numpy as np
from _harness import best_time, report
from pyunicorn.timeseries import CrossRecurrencePlot, RecurrenceNetwork, RecurrencePlot
from ts2vg import HorizontalVG, NaturalVG

from sklchaos.datasets import simulate
from sklchaos.measures import diagonal_profile, recurrence_network, rqa, visibility_graph

LENGTH, MAX_LAG = 5000, 100
LORENZ = simulate("lorenz", LENGTH, dt=0.02, noise=0.05, random_state=0)[0]
NOISE = np.random.default_rng(0).normal(size=LENGTH)
CODES, OTHER = np.random.default_rng(0).integers(8, size=(2, LENGTH)).astype(float)
PLOT = {"dimension": 3, "delay": 5, "normalize": False}
RADIUS = recurrence_network(LORENZ, **PLOT).radius


def summary(graph):
    return graph.transitivity, graph.clustering, graph.assortativity


def our_network():
    return summary(recurrence_network(LORENZ, radius=RADIUS, theiler=1, **PLOT))


def pyunicorn_network():
    network = RecurrenceNetwork(LORENZ, dim=3, tau=5, threshold=RADIUS, silence_level=2)
    return network.transitivity(), network.global_clustering(), network.assortativity()


def our_visibility(x, kind):
    return summary(visibility_graph(x, kind=kind))


def ts2vg_visibility(x, builder):
    graph = builder().build(x).as_igraph()
    clustering = graph.transitivity_avglocal_undirected(mode="zero")
    return graph.transitivity_undirected(), clustering, graph.assortativity_degree()


def our_categories():
    result = rqa(CODES, metric="categorical", theiler=1)
    return result.rr, result.det, result.lam


def pyunicorn_categories():
    plot = RecurrencePlot(CODES, threshold=0.5, silence_level=2)
    return plot.recurrence_rate(), plot.determinism(), plot.laminarity()


def our_profile():
    return diagonal_profile(CODES, OTHER, max_lag=MAX_LAG, metric="categorical").rates


def pyunicorn_profile():
    matrix = CrossRecurrencePlot(CODES, OTHER, threshold=0.5, silence_level=2).recurrence_matrix()
    return [matrix.diagonal(lag).mean() for lag in range(-MAX_LAG, MAX_LAG + 1)]


def contests():
    yield "Recurrence network, Lorenz", our_network, "pyunicorn", pyunicorn_network
    for kind, builder in (("natural", NaturalVG), ("horizontal", HorizontalVG)):
        for name, x in (("Lorenz", LORENZ), ("noise", NOISE)):
            ours, theirs = partial(our_visibility, x, kind), partial(ts2vg_visibility, x, builder)
            yield f"{kind.title()} visibility, {name}", ours, "ts2vg with igraph", theirs
    yield "Categorical RQA, 8 codes", our_categories, "pyunicorn", pyunicorn_categories
    yield "Diagonal profile, 201 lags", our_profile, "pyunicorn", pyunicorn_profile


rows = []
for name, ours, peer, theirs in contests():
    np.testing.assert_allclose(ours(), theirs(), rtol=1e-4)  # pyunicorn computes in float32
    own_time, peer_time = best_time(ours, 0.2), best_time(theirs, 0.2)
    rows.append(
        {
            "Measure": name,
            "sklchaos (ms)": f"{1e3 * own_time:.3g}",
            "Peer": peer,
            "Peer (ms)": f"{1e3 * peer_time:,.1f}",
            "Times faster": f"{peer_time / own_time:.1f}",
        }
    )
report("graph_speed", rows)
