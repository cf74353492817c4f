"""One timed piece of work, by leaml or by a peer: python tasks.py TASK ARGUMENT...

Each task imports and loads first, and returns the call to be timed. That call runs once, so
nothing is warm. The peers' environment runs this file too, so imports stay inside the tasks.
"""

import json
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


def _ours(cls: Any, params: str) -> Any:
    _finish_importing_torch()
    return cls(**json.loads(params))


def _pyldl(name: str) -> Any:
    os.environ["KERAS_BACKEND"] = "torch"
    from pyldl import algorithms

    _finish_importing_torch()
    return getattr(algorithms, name.replace("-", "_"))()


def _finish_importing_torch() -> None:
    """Its first optimiser imports a great deal more."""
    if torch := sys.modules.get("torch"):
        torch.optim.Adam([torch.zeros(1)]).step()


def enhancer(name: str, path: str, params: str = "{}") -> Work:
    from leaml_cli.enhancers import ENHANCERS

    model, (X, L, _) = _ours(ENHANCERS[name], params), _arrays(path)
    return lambda: model.fit_transform(X, L)


def peer_enhancer(name: str, path: str, options: str) -> Work:
    model, (X, L, _) = _pyldl(name), _arrays(path)
    return lambda: model.fit_transform(X, L.astype(float), **json.loads(options))


def _fold(path: str) -> tuple[Any, Any, Any]:
    """Training features and distributions, and new features."""
    (X, _, n), D = _arrays(path), np.load(path)["D"]
    n = n if n < len(D) else n * 9 // 10
    return X[:n], D[:n], X[n:]


def learner(name: str, path: str, params: str = "{}") -> Work:
    from leaml_cli.learners import LEARNERS

    model, (X, D, new) = _ours(LEARNERS[name], params), _fold(path)
    return lambda: model.fit(X, D).predict(new)


def peer_learner(name: str, path: str, options: str) -> Work:
    model, (X, D, new) = _pyldl(name), _fold(path)
    return lambda: (model.fit(X, D, **json.loads(options)), model.predict(new))


def blend(path: str, out: str) -> Work:
    from leaml_cli.classifiers import KernelBlend

    X, L, n = _arrays(path)
    return lambda: np.savez(out, P=KernelBlend().fit(X[:n], L[:n]).predict_proba(X[n:]))


def peer_booster(name: str, path: str, out: str) -> Work:
    """The best of three settings, by log loss on a third of the training rows, is fitted to all."""
    from catboost import CatBoostClassifier
    from lightgbm import LGBMClassifier
    from mlrl.boosting.learners import BoomerClassifier
    from scipy.special import expit
    from sklearn.multiclass import OneVsRestClassifier

    def chances(k: int, X: Any, L: Any, new: Any) -> Any:
        if name == "LightGBM":
            trees = LGBMClassifier(learning_rate=0.05, num_leaves=(4, 12, 31)[k], verbose=-1)
            return OneVsRestClassifier(trees).fit(X, L).predict_proba(new)
        if name == "CatBoost":
            fixed = {"loss_function": "MultiLogloss", "allow_const_label": True, "border_count": 32}
            trees = CatBoostClassifier(300, 0.1, (3, 4, 6)[k], allow_writing_files=False, **fixed)
            return trees.fit(X, L, verbose=False).predict_proba(new)
        rules = BoomerClassifier(max_rules=(300, 1000, 2000)[k]).fit(X, L)
        return expit(rules.predict(new, predict_scores=True))

    def work() -> None:
        train, held = np.split(np.random.default_rng(0).permutation(n), [2 * n // 3])
        tried = [chances(k, X[train], L[train], X[held]) for k in range(3)]
        best = np.argmax([np.log(abs(1 - L[held] - P) + 1e-9).sum() for P in tried])
        start = time.perf_counter()
        np.savez(out, P=chances(best, X[:n], L[:n], X[n:]), seconds=time.perf_counter() - start)

    X, L, n = _arrays(path)
    X, L = X.toarray() if sparse.issparse(X) else X, L.astype(int)
    return work


def classifier(name: str, path: str) -> Work:
    from leaml_cli.classifiers import CLASSIFIERS

    model, (X, L, n) = CLASSIFIERS[name](), _arrays(path)
    return lambda: model.fit(X[:n], L[:n]).predict(X[n:])


def peer_classifier(name: str, path: str) -> Work:
    from skmultilearn.adapt import MLkNN

    X, L, n = _arrays(path)
    return lambda: {"ML-kNN": MLkNN}[name](k=10).fit(X[:n], L[:n].astype(int)).predict(X[n:])


def reader(path: str, labels: str = "") -> Work:
    import scipy.optimize  # noqa: F401

    import leaml_cli.datasets.readers.arff
    import leaml_cli.datasets.readers.delimited  # noqa: F401 (imports are not timed)
    from leaml_cli.datasets.loading import load
    from leaml_cli.datasets.spec import DataSpec

    options = {"labels": labels.split(",")} if labels else {}
    return lambda: load(DataSpec(name="data", path=path, **options))


def parser(path: str) -> Work:
    """Without the checks of what the columns mean, which the peer does not make."""
    import leaml_cli.datasets.readers.arff  # noqa: F401
    from leaml_cli.datasets.readers.formats import read_file
    from leaml_cli.datasets.spec import DataSpec

    return lambda: read_file(Path(path), DataSpec(name="data", path=path))


def peer_parser(path: str) -> Work:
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
