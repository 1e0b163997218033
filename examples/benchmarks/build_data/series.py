"""Single series from the laboratory and from nature, most of them out of R packages."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import rdata

from .recipe import Files, github_file, made_from

EDM = "SugiharaLab/rEDM"
# The record of the tide has no gap in its last hours.
TIDE_HOURS = 1018


def r_object(path: Path) -> Any:
    """The one object in a data file of an R package."""
    with warnings.catch_warnings(action="ignore"):  # of R classes that have no match in Python
        (content,) = rdata.read_rda(path).values()
    return content


@made_from(
    github_file("reservoirpy/reservoirpy", "reservoirpy/datasets/santafe_laser.npy", "0af79a414850")
    | github_file("thalitanazare/scic-lle", "Wolf-Data/chua/Chua_ai0_6_10.dat", "46166913fde5")
)
def lab_chaos(raw: Path) -> Files:
    yield "santafe_laser_A.txt", np.load(raw / "santafe_laser.npy")
    yield "chua_circuit.txt", np.loadtxt(raw / "Chua_ai0_6_10.dat")[:20_000]


@made_from(
    github_file("cran/TSA", "data/star.rda", "053bc5d6ed87")
    | github_file("cran/oce", "data/sealevel.rda")
    | github_file(
        "statsmodels/statsmodels",
        "statsmodels/datasets/sunspots/src/sunspots_monthly.dat",
        "90d37adf5670",
    )
)
def natural(raw: Path) -> Files:
    yield "variable_star.txt", np.asarray(r_object(raw / "star.rda"))
    tide = np.asarray(r_object(raw / "sealevel.rda").data["elevation"])
    yield "tide_halifax_2003.txt", tide[-TIDE_HOURS:]
    # A whole year is a line of its number and twelve months, between headings and notes.
    lines = map(str.split, (raw / "sunspots_monthly.dat").read_text().splitlines())
    years = [words[1:] for words in lines if len(words) == 13 and words[0].isdigit()]
    yield "sunspots_monthly.txt", np.array(years, float).ravel()


@made_from(
    github_file("cran/graphicalExtremes", "data/danube.rda")
    | github_file("jlizier/jidt", "demos/data/SFI-heartRate_breathVol_bloodOx.txt")
    | github_file(EDM, "data/paramecium_didinium.RData", "b3c3617ae66b")
    | github_file(EDM, "data/sardine_anchovy_sst.RData", "e24168ca4fe3")
    | github_file(EDM, "data/Thrips.RData", "e24168ca4fe3")
)
def causal(raw: Path) -> Files:
    danube = r_object(raw / "danube.rda")
    edges = np.asarray(danube["flow_edges"], int) - 1  # R counts from 1
    yield "danube.npz", {"X": np.asarray(danube["data_raw"], np.float32).T, "edges": edges}
    yield "santafe_B.txt", raw / "SFI-heartRate_breathVol_bloodOx.txt"
    yield "paramecium_didinium.csv", r_object(raw / "paramecium_didinium.RData")
    yield "sardine_anchovy_sst.csv", r_object(raw / "sardine_anchovy_sst.RData")
    yield "thrips_block.csv", r_object(raw / "Thrips.RData")
