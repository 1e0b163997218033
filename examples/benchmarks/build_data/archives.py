"""Collections of problems: for classification, regression, change points, anomalies, forecasts."""

from pathlib import Path

import numpy as np
import pandas as pd

from sklchaos.datasets import load_files

from .recipe import Files, find, github_file, github_zip, made_from

UCR = """
ACSF1 Adiac ArrowHead BME Beef CBF Computers DistalPhalanxOutlineAgeGroup
DistalPhalanxOutlineCorrect DistalPhalanxTW ECG200 Earthquakes Epilepsy FaceAll FaceFour FacesUCR
GunPoint GunPointAgeSpan GunPointMaleVersusFemale GunPointOldVersusYoung Herring ItalyPowerDemand
LargeKitchenAppliances Lightning2 Lightning7 MedicalImages MiddlePhalanxOutlineAgeGroup
MiddlePhalanxOutlineCorrect MiddlePhalanxTW OSULeaf OliveOil PhalangesOutlinesCorrect
PigAirwayPressure PigArtPressure PigCVP ProximalPhalanxOutlineAgeGroup ProximalPhalanxOutlineCorrect
ProximalPhalanxTW RefrigerationDevices ScreenType ShapesAll SmallKitchenAppliances SmoothSubspace
Strawberry SyntheticControl Trace UMD Wine Worms WormsTwoClass
"""
UEA = "BasicMotions ERing FingerMovements Libras NATOPS PenDigits RacketSports StandWalkJump"
TSER = "CardanoSentiment Covid3Month FloodModeling1 FloodModeling3"
ANOMALIES = """
001 003 005 007 009 011 014 020 022 024 026 028 030 032 034 036 037 039 041 043 045 047 048 050 052
054 055 057 060 062 064 066 068 070 072 073 075 076 080 082 085 086 088 089 091 093 099 100 102 103
104 109 111 113 115 117 119 121 128 130 132 134 136 138 140 142 144 145 147 149 151 153 155 156 158
160 162 163 165 168 170 172 174 176 178 180 181 183 184 190 193 194 196 197 199 204 209 229 244 249
"""
ATTRACTORS = """
Aizawa Arneodo ArnoldWeb BeerRNN BickleyJet BlinkingRotlet Bouali BurkeShaw CaTwoPlusQuasiperiodic
CellularNeuralNetwork ChenLee CircadianRhythm Colpitts Dadras DoubleGyre Duffing Finance
ForcedBrusselator ForcedVanDerPol GlycolyticOscillation Hadley HastingsPowell HindmarshRose HyperBao
HyperJha HyperLu HyperQi HyperWang HyperYan IkedaDelay IsothermalChemical JerkCircuit Laser LiuChen
Lorenz84 LorenzBounded LorenzStenflo LuChenCheng MackeyGlass MultiChua NoseHoover OscillatingFlow
PehlivanWei Qi RabinovichFabrikant RikitakeDynamo Rucklidge SaltonSea ScrollDelay SprottA SprottC
SprottDelay SprottF SprottH SprottJ SprottK SprottM SprottO SprottQ SprottS SwingingAtwood
ThomasLabyrinth Tsucs2 VallisElNino WangSun YuWang ZhouChen
"""
ANOMALY_ZIP = "UCR_TimeSeriesAnomalyDatasets2021.zip"
TSML = "time-series-machine-learning/tsml-eval"


def problem_zips(names: str) -> dict[str, str]:
    site = "https://timeseriesclassification.com/aeon-toolkit"
    return {f"{name}.zip": f"{site}/{name}.zip" for name in names.split()}


def problems(raw: Path, names: str, *, keep_channel_axis: bool) -> Files:
    for name in names.split():
        arrays = {}
        for part in "train", "test":
            data = load_files(find(raw / name, f"{name}_{part.upper()}.ts")[0], verbose=False)
            X = data.X[:, None] if keep_channel_axis and data.X.ndim == 2 else data.X
            arrays |= {f"X_{part}": X.astype(np.float32), f"y_{part}": np.array(data.y.tolist())}
        yield f"{name}.npz", arrays


def published(raw: Path, score: str, problem: str, method: str) -> pd.DataFrame:
    """Each file has a row for each problem, and its resample 0 is the archive's own split."""
    scores = {
        path.stem.rpartition("_")[0]: pd.read_csv(path, index_col=0)["0"]
        for path in find(raw, f"*_{score}.csv")
    }
    table = pd.concat(scores, names=[method, problem]).swaplevel()
    return table.rename(f"{score}_official_split").reset_index()


@made_from(
    problem_zips(UCR)
    | github_file(TSML, "results/classification/Univariate/HC2_accuracy.csv", "573f6491b80a")
    | github_file(TSML, "results/classification/Univariate/Catch22_accuracy.csv", "8e37eb88a3b5")
)
def ucr(raw: Path) -> Files:
    yield from problems(raw, UCR, keep_channel_axis=False)
    yield "published_accuracy.csv", published(raw, "accuracy", "dataset", "classifier")


@made_from(problem_zips(UEA))
def uea(raw: Path) -> Files:
    yield from problems(raw, UEA, keep_channel_axis=True)


@made_from(problem_zips(TSER))
def tser(raw: Path) -> Files:
    yield from problems(raw, TSER, keep_channel_axis=True)


@made_from(github_zip("ermshaua/time-series-segmentation-benchmark", "5668c44d0f9e"))
def change_points(raw: Path) -> Files:
    """Every other series. A line of the list has the name, a window and the change points."""
    (listing,) = find(raw, "datasets/desc.txt")
    rows = [line.split(",") for line in listing.read_text().split()[::2]]
    truth = {name: " ".join(points) for name, _, *points in rows}
    series = {name: np.loadtxt(listing.with_name(f"{name}.txt"), np.float32) for name in truth}
    yield "series.npz", series
    yield "truth.csv", pd.DataFrame(truth.items(), columns=["series", "change_points"])


@made_from(
    {ANOMALY_ZIP: f"https://www.cs.ucr.edu/~eamonn/time_series_data_2018/{ANOMALY_ZIP}"}
    | github_file(
        "ermshaua/window-size-selection",
        "experiments/anomaly_detection/discord/discord_ACF.csv",
        "cbb43b1ee918",
    )
)
def ucr_anomaly(raw: Path) -> Files:
    """A file's name holds its truth. The matrix profile's results are in the order of the files."""
    hits, series, rows = pd.read_csv(raw / "discord_ACF.csv")["match"], {}, []
    for number in ANOMALIES.split():
        (path,) = find(raw, f"UCR_Anomaly_FullData/{number}_UCR_Anomaly_*.txt")
        key, *samples = path.stem.replace("_UCR_Anomaly", "").rsplit("_", 3)
        series[key] = np.loadtxt(path, np.float32)
        rows.append([key, *samples, hits[int(number) - 1]])
    columns = ["key", "train_end", "anomaly_start", "anomaly_end", "hit_discord_ACF"]
    yield "series.npz", series
    yield "truth.csv", pd.DataFrame(rows, columns=columns)


def trajectory_files() -> dict[str, str]:
    sources = {}
    for name in ATTRACTORS.split():
        sources |= github_file(
            "y-z-zhang/parroting", f"data/trajectories/{name}.npy", "35e388f441f3"
        )
    return sources


@made_from(trajectory_files())
def attractors(raw: Path) -> Files:
    """The last 4,000 samples of the first three variables."""
    ends = {name: np.load(raw / f"{name}.npy")[-4000:, :3].T for name in ATTRACTORS.split()}
    yield "trajectories.npz", ends
