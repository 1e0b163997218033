"""Tell chaotic from regular signals by their dynamics. Prints scores and saves a picture."""

import matplotlib.pyplot as plt
from sklearn.metrics import ConfusionMatrixDisplay, accuracy_score

from sklchaos import ChaosClassifier, ChaosDatasetLoader, segment
from sklchaos.datasets import catalogue
from sklchaos.measures import recurrence_matrix

# Learn from a few systems, each in its regular and its chaotic regimes. More of them teach more.
known = ["act", "burke_shaw", "chen", "chua", "hadley", "henon", "rigid_body", "thomas"]
known += [f"sprott_{letter}" for letter in "cdfghknps"]
others = [name for name in catalogue() if name not in known]
train = ChaosDatasetLoader("regimes", length=200, n_runs=240, exclude=others, random_state=0).load()

# What the test holds out decides what the score means. New runs of a known system would be easy.
test = ChaosDatasetLoader("chaos15", n_runs=4, random_state=0).load()
X, y, _ = segment(test.X, test.y, window=200)
predicted = ChaosClassifier(amplitude=False).fit(train.X, train.y).predict(X[:, 0])
print(f"Accuracy {accuracy_score(y, predicted):.3f} on windows of 15 unseen systems")

figure, (*plots, scores) = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
for ax, system in zip(plots, ("OSC_1", "CHA_2"), strict=True):
    row = list(test.groups).index(system)
    ax.imshow(recurrence_matrix(test.X[row, -400:], dimension=3, delay=5), "binary", origin="lower")
    title = f"{system}: {test.target_names[test.y[row]]}"
    ax.set(title=title, xlabel="Time (samples)", ylabel="Time (samples)")
ConfusionMatrixDisplay.from_predictions(
    y, predicted, display_labels=test.target_names, ax=scores, cmap="Blues", colorbar=False
)
scores.set_title("ChaosClassifier on unseen systems")
figure.savefig("quickstart.png", dpi=120)
print("Saved quickstart.png")
