"""Write ``sample.npz``, which takes minutes to simulate: ``python -m tests.diagnosis.make_sample``.

It has a series or two of every family, none of which the model or the verdict was fitted to.
"""

from pathlib import Path

import numpy as np

from examples.training.corpus.families import FAMILIES
from examples.training.verdict import DRIVEN, SOURCES, split
from sklchaos._core.series import standardize

PATH = Path(__file__).with_name("sample.npz")


def main():
    sources = [("recorded", name) for name in FAMILIES] + [("driven", name) for name in DRIVEN]
    sources += [source for source in SOURCES if source[0] not in ("recorded", "clean", "driven")]
    rows = [(*source, label, x) for source in sources for x, label in split(source)[1]]
    kinds, families, labels, series = zip(*rows, strict=True)
    np.savez_compressed(
        PATH,
        kinds=kinds,
        families=families,
        labels=labels,
        values=np.concatenate([standardize(x) for x in series]).astype(np.float16),
        ends=np.cumsum([len(x) for x in series]),
    )


if __name__ == "__main__":
    main()
