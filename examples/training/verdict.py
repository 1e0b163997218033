"""Fit the weights of the verdict's evidence: ``python -m examples.training.verdict``."""

import json
import zlib

import numpy as np
from sklearn.linear_model import LogisticRegression

from examples.training.exponents import SEED, SOURCES, draw
from sklchaos.diagnosis._opinion import ask_model
from sklchaos.diagnosis._verdict import OPEN_TO_CHAOS, PATH, judge, verdict_terms


def main() -> None:
    terms, truth = [], []
    for source in SOURCES:
        rng = np.random.default_rng([SEED, zlib.crc32(" ".join(source).encode())])
        for x, is_chaotic, _ in draw(*source, rng):
            evidence = judge(x)[1] if x.ndim == 1 else None
            if evidence and (opinion := ask_model(x)).probabilities[0] > OPEN_TO_CHAOS:
                terms.append(verdict_terms(opinion, evidence.estimate.odds, len(x)))
                truth.append(is_chaotic)
    weights = LogisticRegression(fit_intercept=False).fit(terms, truth).coef_[0]
    PATH.write_text(json.dumps(weights.round(4).tolist()) + "\n")


if __name__ == "__main__":
    main()
