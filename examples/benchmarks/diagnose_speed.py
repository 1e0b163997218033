"""Time of a full diagnosis, and of the batch label against ChaosFeatures, on 4,000 samples."""

from _harness import best_time, report

from sklchaos import ChaosFeatures, DiagnosisClassifier, diagnose
from sklchaos.datasets import simulate

X = simulate("lorenz", 4000, dt=0.05, n_runs=4, noise=0.1, random_state=0)[:, 0]
features = ChaosFeatures().fit(X)
full = best_time(lambda: diagnose(X[0]), budget=2)
label = best_time(lambda: DiagnosisClassifier().predict(X), budget=2) / len(X)
table = best_time(lambda: features.transform(X), budget=2) / len(X)
report(
    "diagnose_speed",
    [
        {"Task": "Full report", "Measured": f"{full:.2f} s"},
        {"Task": "Batch label", "Measured": f"{label * 1e3:.1f} ms a series"},
        {
            "Task": "Batch label over ChaosFeatures",
            "Measured": f"{label / table:.1f} times",
        },
    ],
)
