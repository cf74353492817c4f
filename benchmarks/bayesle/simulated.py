"""BayesLE on simulated labels that no constant was fitted to.

python -m benchmarks.bayesle.simulated

Each figure is an error ratio: the geometric mean of an error over that of softmax(L).
"""

import numpy as np
import pandas as pd

from benchmarks.bayesle.cases import relabelled
from benchmarks.bayesle.natural import ratios
from benchmarks.bayesle.scoring import show, with_rated
from leaml_cli.enhancers.bayesle import BayesLE
from leaml_cli.numerics.sharing import SharedWork

_FLAT = 0.4  # the mean top degree below which a truth counts as flat


def main() -> None:
    rows = []
    for case in relabelled([], first=1000, generated=24):
        if case.source != "generated":
            continue
        shape = "flat" if case.truth.max(axis=1).mean() < _FLAT else "peaked"
        fits = {
            "": (BayesLE().fit(case.X, case.L), slice(None)),
            ", 10 rated": with_rated(BayesLE(), case.X, case.L, case.truth, 10, seed=0),
        }
        rows += [(case.way, shape + k, np.log(ratios(case, *f)).mean()) for k, f in fits.items()]
    table = pd.DataFrame(rows, columns=["way", "truth", "log"])
    show(np.exp(table.pivot_table("log", "way", "truth", sort=False, margins=True)), 2)


if __name__ == "__main__":
    with SharedWork(2**28).charge():
        main()
