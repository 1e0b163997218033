"""The tables of the migration guide: each peer's call beside ours, both run on one series.

The calls are text, so that the guide shows exactly what ran. Needs the ``peers`` dependency group.
Usage: python examples/benchmarks/peer_calls.py [--save]
"""

import warnings
from functools import partial

import EntropyHub as eh
import infomeasure as im
import neurokit2 as nk
import nolds
import numpy as np
import ordpy
import pandas as pd
import pyEDM
from _harness import report
from pyrqa.computation import RQAComputation
from pyrqa.neighbourhood import FixedRadius
from pyrqa.settings import Settings
from pyrqa.time_series import TimeSeries
from pyunicorn.timeseries import (
    CrossRecurrencePlot,
    RecurrenceNetwork,
    RecurrencePlot,
    VisibilityGraph,
)
from sklearn.feature_selection import mutual_info_regression
from ts2vg import HorizontalVG, NaturalVG

from sklchaos import measures
from sklchaos.datasets import simulate

x = simulate("lorenz", 2000, dt=0.05, random_state=0)[0]
settings = Settings(
    TimeSeries(x, embedding_dimension=3, time_delay=3), neighbourhood=FixedRadius(3)
)
ours = {"dimension": 3, "delay": 3, "radius": 3, "normalize": False, "theiler": 1}
NAMES = {
    **{name: getattr(measures, name) for name in measures.__all__},
    "x": x,
    "np": np,
    "nk": nk,
    "nolds": nolds,
    "rqa_table": nk.complexity_rqa(x, dimension=3, delay=3, tolerance=3)[0],
    "sizes": [10, 20, 40, 80, 200, 400],
    "result": RQAComputation.create(settings, verbose=False).run(),
    "plot": RecurrencePlot(x, dim=3, tau=3, threshold=3, silence_level=2),
    "r": measures.rqa(x, **ours),
    "u": measures.rqa(x, **ours, metric="chebyshev", min_white=1),
    "network": RecurrenceNetwork(x, dim=3, tau=3, threshold=3, silence_level=2),
    "n": measures.recurrence_network(x, dimension=3, delay=3, radius=3, theiler=1, normalize=False),
    "a": np.round(x / 5),
    "b": np.round(np.roll(x, 4) / 5),
    **{
        peer.__name__: partial(peer, silence_level=2)
        for peer in (CrossRecurrencePlot, RecurrencePlot, VisibilityGraph)
    },
    "HorizontalVG": HorizontalVG,
    "NaturalVG": NaturalVG,
}

PYRQA = [
    (f"result.{theirs}", f"r.{name}")
    for name, theirs in {
        "rr": "recurrence_rate",
        "det": "determinism",
        "l": "average_diagonal_line",
        "lmax": "longest_diagonal_line",
        "div": "divergence",
        "entr": "entropy_diagonal_lines",
        "lam": "laminarity",
        "tt": "trapping_time",
        "vmax": "longest_vertical_line",
        "ventr": "entropy_vertical_lines",
        "ratio": "ratio_determinism_recurrence_rate",
        "w": "average_white_vertical_line",
        "wmax": "longest_white_vertical_line",
        "wentr": "entropy_white_vertical_lines",
    }.items()
]
PYUNICORN = [
    (f"plot.{theirs}()", f"u.{name}")
    for name, theirs in {
        "rr": "recurrence_rate",
        "det": "determinism",
        "l": "average_diaglength",
        "lmax": "max_diaglength",
        "entr": "diag_entropy",
        "lam": "laminarity",
        "tt": "trapping_time",
        "vmax": "max_vertlength",
        "ventr": "vert_entropy",
        "w": "mean_recurrence_time",
        "wmax": "max_white_vertlength",
        "wentr": "white_vert_entropy",
    }.items()
]
GRAPHS = [
    ("network.transitivity()", "n.transitivity"),
    ("network.transitivity_dim_single_scale()", "n.transitivity_dimension"),
    ("network.global_clustering()", "n.clustering"),
    ("network.assortativity()", "n.assortativity"),
    ("network.degree().mean()", "n.mean_degree"),
    ("VisibilityGraph(x).global_clustering()", "visibility_graph(x).clustering"),
    ("NaturalVG().build(x).degrees.mean()", "visibility_graph(x).mean_degree"),
    (
        "HorizontalVG().build(x).degrees.mean()",
        'visibility_graph(x, kind="horizontal").mean_degree',
    ),
    (
        "RecurrencePlot(a, threshold=0.5).determinism()",
        'rqa(a, metric="categorical", theiler=1).det',
    ),
    (
        "CrossRecurrencePlot(a, b, threshold=0.5).CR.diagonal(2).mean()",
        'diagonal_profile(a, b, max_lag=2, metric="categorical").rates[-1]',
    ),
]
NOLDS = [
    (
        "nolds.sampen(x, tolerance=0.2 * x.std())",
        "sample_entropy(x)",
        "``emb_dim`` is ``dimension``. Our ``radius`` is in standard deviations.",
    ),
    (
        'nolds.dfa(x, sizes, overlap=False, fit_exp="poly")',
        "dfa(x, scales=sizes).alpha",
        "We cut segments from both ends, and our scales start at 10. By default nolds overlaps "
        "them and fits at random (RANSAC).",
    ),
    (
        'nolds.hurst_rs(x, sizes, fit="poly")',
        "rescaled_range(x, scales=sizes)",
        "Its standard deviation divides by N - 1, ours by N, and its correction has the further "
        "factor (n - 0.5) / n at scale n. Uncorrected and with ``unbiased=False`` the two are "
        "equal.",
    ),
    (
        'nolds.lyap_r(x, tau=0.05, fit="poly")',
        "largest_lyapunov(x, dt=0.05).exponent",
        "The true value is 0.906. nolds fits the first 20 lags; we choose our own settings, and "
        "return NaN without exponential growth.",
    ),
    (
        "nolds.lyap_e(x, tau=0.05)[0]",
        "lyapunov_spectrum(x, dt=0.05).exponents[0]",
        "We choose the embedding and the neighbours from the series.",
    ),
    (
        'nolds.corr_dim(x, 5, fit="poly")',
        "float(correlation_dimension(x))",
        "The true value is about 2.06. We skip neighbours in time and find the scaling region.",
    ),
]
NEUROKIT = [
    (
        "nk.entropy_sample(x)[0]",
        "sample_entropy(x)",
        "Its standard deviation divides by N - 1, ours by N. No match gives NaN here.",
    ),
    ("nk.entropy_approximate(x)[0]", "approximate_entropy(x)", "As for sample entropy."),
    ("nk.entropy_permutation(x)[0]", "permutation_entropy(x)", "Both are scaled to at most 1."),
    (
        "nk.entropy_permutation(x, corrected=False)[0]",
        "permutation_entropy(x, normalize=False) / np.log(2)",
        "Its entropies are in bits here, ours in nats.",
    ),
    (
        "nk.entropy_spectral(x)[0]",
        "spectral_entropy(x)",
        "It uses Welch's spectrum, and we the periodogram.",
    ),
    (
        'nk.complexity_lempelziv(x, symbolize="median")[0]',
        "lempel_ziv_complexity(x)",
        "By default it splits the values at the mean.",
    ),
    ("nk.fractal_higuchi(x, k_max=10)[0]", "higuchi_dimension(x)", "``k_max`` is ``max_delay``."),
    (
        "nk.fractal_dfa(x, scale=sizes, overlap=False)[0]",
        "dfa(x, scales=sizes).alpha",
        "By default its segments overlap. It cuts them from one end and we from both, which "
        "matters where a scale does not divide the length, and most on short series.",
    ),
    (
        "nk.complexity_delay(x)[0]",
        "choose_delay(x)",
        "Both seek the first minimum of the mutual information, but estimate it differently.",
    ),
    (
        'nk.complexity_dimension(x, delay=3, method="fnn")[0]',
        "choose_dimension(x, delay=3)",
        "Its default is Cao's method, and ours false neighbours.",
    ),
    (
        "nk.complexity_lyapunov(x, delay=3, dimension=5)[0] / 0.05",
        "largest_lyapunov(x, dt=0.05).exponent",
        "It is per sample, and fitted over a fixed number of lags.",
    ),
    ('rqa_table["Determinism"][0]', "r.det", "Diagonal lines follow the same rules."),
    ('rqa_table["RecurrenceRate"][0]', "r.rr", "It leaves out the main diagonal."),
    ('rqa_table["Laminarity"][0]', "r.lam", "It counts lines on one side of the main diagonal."),
]

y = simulate("lorenz", 2000, dt=0.05, random_state=0)[1]
NAMES |= {
    "y": y,
    "ordpy": ordpy,
    "im": im,
    "eh": eh,
    "mutual_info_regression": mutual_info_regression,
    "edm": pyEDM.CCM(
        pd.DataFrame({"t": np.arange(2000), "x": x, "y": y}),
        "y",
        "x",
        libSizes=[100, 1990],
        E=3,
        seed=0,
        parallel=False,
    ),
    "c": measures.cross_mapping(x, y, dimension=3, delay=1, lag=-2, theiler=1, library_sizes=[100]),
}
COUPLING = [
    ('edm["y:x"][1]', "c.value", "Its ``columns`` is the effect and its ``target`` the cause."),
    ('edm["y:x"][0]', "c.skill_by_size[0]", "Both draw libraries at random."),
    (
        'im.transfer_entropy(x / x.std(), y / y.std(), approach="ksg", k=4)',
        "transfer_entropy(x, y, dimension=1, delay=1, lag=1, theiler=1).value",
        "By default we take a longer past, and choose the delay and the lag.",
    ),
    (
        "mutual_info_regression(x[:, None], y, n_neighbors=4)[0]",
        "mutual_information(x, y, theiler=1).value",
        "By default we skip neighbours in time.",
    ),
]
ORDINAL = [
    (
        "ordpy.weighted_permutation_entropy(x)",
        "weighted_permutation_entropy(x)",
        "``dx`` is ``dimension``.",
    ),
    ("ordpy.complexity_entropy(x, dx=4)[1]", "statistical_complexity(x)", "``taux`` is ``delay``."),
    (
        "ordpy.permutation_entropy(x.round())",
        'permutation_entropy(x.round(), ties="first")',
        "By default we estimate the order of equal samples.",
    ),
    (
        "ordpy.maximum_complexity_entropy(4)[:, 1].max()",
        "complexity_bounds(np.linspace(0, 1, 9999))[1].max()",
        "We give the bounds at any entropy.",
    ),
    ("eh.FuzzEn(x / x.std())[0][-1]", "fuzzy_entropy(x)", "It takes the series in its own units."),
    ("eh.DispEn(x, c=6, Norm=True)[0]", "dispersion_entropy(x)", "``c`` is ``n_classes``."),
]
NEUROKIT += [
    (
        "nk.entropy_fuzzy(x)[0]",
        "fuzzy_entropy(x, power=1)",
        "Our default squares the distance, as the paper does.",
    ),
    (
        "nk.entropy_dispersion(x, dimension=2)[0]",
        "dispersion_entropy(x) / np.log(2)",
        "It divides bits by the largest value in nats, so it can exceed 1.",
    ),
]


def value(call):
    return f"{float(eval(call, NAMES)):.4g}"


def row(theirs, own, *note):
    cells = {"Their call": f"``{theirs}``", "Our call": f"``{own}``"}
    cells |= {"Theirs": value(theirs), "Ours": value(own)}
    return cells | dict(zip(["Convention"], note, strict=False))


warnings.simplefilter("ignore")  # the peers' advice on their own settings
tables = {
    "pyrqa": PYRQA,
    "pyunicorn": PYUNICORN,
    "graphs": GRAPHS,
    "nolds": NOLDS,
    "neurokit": NEUROKIT,
    "coupling": COUPLING,
    "ordinal": ORDINAL,
}
for peer, calls in tables.items():
    report(f"calls_{peer}", [row(*call) for call in calls])
