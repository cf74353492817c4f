"""What the large-data approximations cost in accuracy: python -m benchmarks.approximations

Each method runs just past its limit, by default and then with the limit lifted.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
from tabulate import tabulate

from benchmarks.inputs import NEW_ROWS, generate_truth
from leaml_cli.classifiers import CLASSIFIERS
from leaml_cli.datasets.binarise import binarise
from leaml_cli.enhancers import ENHANCERS
from leaml_cli.evaluation.metrics import score_classification, score_distributions
from leaml_cli.models.roles import Classifying

_LIMITS = (
    "enhancers.lp.DENSE_ROWS",
    "enhancers.bayes.regression.LEARNING_ROWS",
    "numerics.kernels._WIDTH_SAMPLE",
    "numerics.low_rank.DENSE_ROWS",
    "numerics.elimination.DENSE_ROWS",
    "numerics.kernel_ridge.EXACT_ROWS",
    "numerics.neighbours.EXACT_ROWS",
)
_ENHANCERS = dict.fromkeys(("LP", "GLLE", "LESC", "KM", "MDLRML", "PLEA", "LDML-R"), 12_000)
_ENHANCERS |= {"BayesLE": 30_000, "ML": 150_000}
_CLASSIFIERS = {"ML2": 8000, "LKLR": 8000, "MLFE": 3000, "KernelBlend": 6000}


@contextmanager
def _exactly() -> Iterator[None]:
    with ExitStack() as stack:
        for limit in _LIMITS:
            stack.enter_context(patch(f"leaml_cli.{limit}", 10**9))
        yield


def _enhancer(name: str, rows: int) -> list[object]:
    X, D = generate_truth(rows)
    default = ENHANCERS[name]().fit_transform(X, binarise(D))
    with _exactly():
        exact = ENHANCERS[name]().fit_transform(X, binarise(D))
    errors = (score_distributions(*pair)["cheb"] for pair in ((D, exact), (D, default)))
    return [name, f"{rows:,}", *errors, score_distributions(exact, default)["cheb"]]


def _classifier(name: str, rows: int) -> list[object]:
    X, D = generate_truth(rows + NEW_ROWS)
    L, model = binarise(D), CLASSIFIERS[name]()
    default = Classifying(model).fit(X[:rows], L[:rows]).predict(X[rows:])
    if "exact_rows" in model.get_params():
        model.set_params(exact_rows=rows)
    with _exactly():
        exact = Classifying(model).fit(X[:rows], L[:rows]).predict(X[rows:])
    losses = (score_classification(L[rows:], *output)["hamming"] for output in (exact, default))
    return [name, f"{rows:,}", *losses, np.mean(exact[1] != default[1])]


if __name__ == "__main__":
    for measure, cases, header in (
        (_enhancer, _ENHANCERS, ["Chebyshev, exact", "By default", "Between the two"]),
        (_classifier, _CLASSIFIERS, ["Hamming loss, exact", "By default", "Decisions changed"]),
    ):
        table = [measure(*case) for case in cases.items()]
        print(tabulate(table, ["Method", "Rows", *header], "github", ".4f"), end="\n\n", flush=True)
