"""One timed piece of work, by leaml or by a peer: python tasks.py TASK ARGUMENT...

Each task imports and loads first, and returns the call to be timed. That call runs once, so
nothing is warm. The peers' environment runs this file too, so imports stay inside the tasks.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

Work = Callable[[], object]


def _arrays(path: str) -> tuple[Any, Any, int]:
    """Features, logical labels and the number of training rows."""
    file = np.load(path)
    X = file["X"]
    return sparse.csr_matrix(X) if file["sparse"] else X, file["L"], int(file["n_train"])


def _differences() -> tuple[Any, Any]:
    return tuple(np.random.default_rng(0).normal(size=(2, 14)))


def enhancer(name: str, path: str) -> Work:
    from leaml_cli.enhancers import ENHANCERS

    X, L, _ = _arrays(path)
    return lambda: ENHANCERS[name]().fit_transform(X, L)


def peer_enhancer(name: str, path: str) -> Work:
    os.environ["KERAS_BACKEND"] = "torch"
    from pyldl import algorithms

    model, (X, L, _) = getattr(algorithms, name)(), _arrays(path)
    return lambda: model.fit_transform(X, L.astype(float))


def classifier(name: str, path: str) -> Work:
    from leaml_cli.classifiers import CLASSIFIERS

    X, L, n = _arrays(path)
    return lambda: CLASSIFIERS[name]().fit(X[:n], L[:n]).predict(X[n:])


def peer_classifier(name: str, path: str) -> Work:
    from skmultilearn.adapt import MLkNN

    X, L, n = _arrays(path)
    return lambda: {"ML-kNN": MLkNN}[name](k=10).fit(X[:n], L[:n].astype(int)).predict(X[n:])


def reader(path: str, labels: str = "") -> Work:
    import leaml_cli.datasets.readers.arff
    import leaml_cli.datasets.readers.delimited  # noqa: F401 (imports are not timed)
    from leaml_cli.datasets.loading import load
    from leaml_cli.datasets.spec import DataSpec

    options = {"labels": labels.split(",")} if labels else {}
    return lambda: load(DataSpec(name="data", path=path, **options))


def peer_reader(path: str) -> Work:
    import arff

    is_sparse = Path(path).read_text().rstrip().endswith("}")
    form = arff.COO if is_sparse else arff.DENSE
    return lambda: arff.loads(Path(path).read_text(), encode_nominal=True, return_type=form)


def signed_rank() -> Work:
    from leaml_cli.evaluation.signed_rank import signed_rank

    a, b = _differences()
    return lambda: signed_rank(a - b, rope=0.01)


def peer_signed_rank() -> Work:
    from baycomp import SignedRankTest

    a, b = _differences()
    return lambda: SignedRankTest.probs(a, b, rope=0.01, prior=0.6, nsamples=50_000)


def metrics(kind: str, rows: str, labels: str) -> Work:
    from leaml_cli.evaluation.metrics import score_classification, score_distributions

    A, B = np.random.default_rng(0).dirichlet(np.ones(int(labels)), (2, int(rows)))
    if kind == "le":
        return lambda: score_distributions(A, B)
    truth, decisions = (2 * A.mean() < A).astype(np.int8), (2 * B.mean() < B).astype(np.int8)
    return lambda: score_classification(truth, B, decisions)


if __name__ == "__main__":
    work = globals()[sys.argv[1]](*sys.argv[2:])
    print("ready", flush=True)
    start = time.perf_counter()
    work()
    print(time.perf_counter() - start)
