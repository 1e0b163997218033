"""Each network with its defaults: chaotic or not, on new runs of chaos15, in windows of 100."""

from _harness import report
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.pipeline import make_pipeline

from sklchaos import (
    ChaosDatasetLoader,
    CNN2DClassifier,
    CNNClassifier,
    LSTMClassifier,
    MLPClassifier,
    RecurrencePlot,
    SegmentClassifier,
    Segmenter,
    segment,
)

WINDOW = 100
NETWORKS = {
    "LSTMClassifier": LSTMClassifier(random_state=0),
    "CNNClassifier": CNNClassifier(random_state=0),
    "RecurrencePlot, CNN2DClassifier": make_pipeline(
        RecurrencePlot(), CNN2DClassifier(random_state=0)
    ),
    "MLPClassifier, raw samples": MLPClassifier(random_state=0),
}

if __name__ == "__main__":
    train = ChaosDatasetLoader("chaos15", n_runs=20, random_state=0).load()
    test = ChaosDatasetLoader("chaos15", n_runs=20, random_state=1).load()
    rows = []
    for name, network in NETWORKS.items():
        model = SegmentClassifier(network, Segmenter(WINDOW)).fit(train.X, train.y, train.runs)
        windows = segment(test.X, test.y, window=WINDOW)
        predicted = model.predict(windows.X)
        rows.append(
            {
                "Network": name,
                "Accuracy": f"{accuracy_score(windows.y, predicted):.3f}",
                "Balanced accuracy": f"{balanced_accuracy_score(windows.y, predicted):.3f}",
                "Vote of ten windows": f"{model.score(test.X, test.y):.3f}",
            }
        )
    report("network_accuracy", rows, blind=False)
