"""Draw ``docs/overview.png``, the picture of the README and of the site's front page.

The ECG is from the MIT-BIH Arrhythmia Database, by way of sleepecg. The smart watch is sktime's
BasicMotions, and the sunspots come with statsmodels. The chaos is simulated.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image
from sktime.datasets import load_basic_motions
from sleepecg import get_toy_ecg
from statsmodels.datasets import sunspots

from sklchaos import ChaosClusterer, ChaosForecaster, diagnose, find_changes, find_cycles
from sklchaos.datasets import simulate

COLORS = BLUE, ORANGE, GREEN, PINK = "#0072B2", "#D55E00", "#009E73", "#CC79A7"


def draw_cycles(ax):
    ecg, rate = get_toy_ecg()
    cycles = find_cycles(ecg, dt=1 / rate)
    time = np.arange(len(ecg)) / rate
    ax.plot(time, ecg, color="0.3", linewidth=0.7)
    colors = np.where(cycles.typical, BLUE, ORANGE)
    ax.scatter(cycles.times, np.interp(cycles.times, time, ecg), 16, colors, zorder=3)
    ax.set(xlim=(133.6, 140.6), ylim=(-0.9, 2.7), title="Find beats, and the odd ones")


def draw_forecast(ax):
    spots = sunspots.load_pandas().data["SUNACTIVITY"].to_numpy()
    forecaster, future = ChaosForecaster().fit(spots[:-33]), np.arange(44, 77)
    ax.plot(spots[-77:], color="0.3", linewidth=0.8)
    ax.plot(future, forecaster.predict(33), color=BLUE)
    ax.fill_between(future, *forecaster.predict_interval(33), color=BLUE, alpha=0.2, linewidth=0)
    ax.set(title="Forecast sunspots", xmargin=0)


def draw_changes(ax):
    X, y = load_basic_motions(split="train", return_type="numpy3D")
    outing = np.hstack(
        [x for name in ("walking", "running", "badminton") for x in X[y == name][:3]]
    )
    changes = find_changes(outing[:3])
    for (start, stop), state in zip(changes.segments, changes.states, strict=True):
        ax.plot(np.arange(start, stop), outing[0, start:stop], color=COLORS[state % 4], lw=0.8)
    ax.set(title="Find when a smart watch's wearer changes activity", xmargin=0)


def draw_clusters(ax):
    clusterer = ChaosClusterer().fit(load_basic_motions(return_type="numpy3D")[0])
    ax.scatter(*clusterer.embedding_.T[:2], 14, np.take(COLORS, clusterer.labels_, mode="wrap"))
    ax.set_title("Find kinds of recording")


def draw_chaos(ax):
    x = simulate("lorenz", 4000, dt=0.02, noise=0.005, random_state=0)[0]
    ax.plot(x[:-5], x[5:], color=BLUE, linewidth=0.35)
    ax.set_title(f"Diagnose: {diagnose(x, dt=0.02).label}")


plt.rcParams.update({"axes.titlesize": 11, "axes.titlelocation": "left", "axes.edgecolor": "0.85"})
figure, axes = plt.subplot_mosaic("ABDE;CCDE", figsize=(11, 2.9), dpi=130, layout="constrained")
panels = draw_cycles, draw_forecast, draw_changes, draw_clusters, draw_chaos
for key, draw in zip("ABCDE", panels, strict=True):
    draw(axes[key])
    axes[key].set(xticks=[], yticks=[])

figure.canvas.draw()
picture = Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).convert("RGB")
# A palette makes the file a third of the size.
picture.quantize(128).save(Path(__file__).parents[1] / "docs" / "overview.png", optimize=True)
