"""The files that benchmarks read."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io, sparse
from scipy.special import softmax
from sklearn.datasets import dump_svmlight_file

from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.loading import load
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.numerics.matrices import dense, from_rows

FEATURES, LABELS = 100, 10
LABEL_NAMES = [f"label{j}" for j in range(LABELS)]
NEW_ROWS = 1000


def generate(rows: int) -> tuple[np.ndarray, np.ndarray]:
    X, D = generate_truth(rows)
    return X, binarise(D)


def generate_truth(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Features near a curved 12-dimensional surface, and distributions that depend on it."""
    rng = np.random.default_rng(2718)
    bend, weigh = rng.normal(0, 0.4, (12, FEATURES)), rng.normal(0, 0.3, (12, LABELS))
    Z = rng.normal(size=(rows, 12))
    X = np.tanh(Z @ bend) + rng.normal(0, 0.3, (rows, FEATURES))
    return X, softmax(Z @ weigh + rng.normal(0, 0.5, (rows, LABELS)), axis=1)


def generated_arrays(folder: Path, rows: int, new_rows: int = 0) -> Path:
    X, D = generate_truth(rows + new_rows)
    np.savez(
        path := folder / f"{rows}+{new_rows}.npz",
        X=X,
        L=binarise(D),
        D=D,
        n_train=rows,
        sparse=False,
    )
    return path


def real_arrays(folder: Path, name: str) -> Path:
    data = load(DataSpec(name=name))
    L = data.logical if data.truth is None else binarise(data.truth)
    facts = {"n_train": data.n_train or len(L), "sparse": sparse.issparse(data.X)}
    np.savez(
        path := folder / f"{name}.npz",
        X=dense(data.X),
        L=L,
        D=L if data.truth is None else data.truth,
        **facts,
    )
    return path


def generated_file(folder: Path, rows: int, suffix: str) -> Path:
    """The generated data as a user would have it."""
    if (path := folder / f"data{rows}{suffix}").exists():
        return path
    X, L = generate(rows)
    names = [f"x{j}" for j in range(FEATURES)]
    table = pd.DataFrame(X.round(6), columns=names).join(pd.DataFrame(L, columns=LABEL_NAMES))
    match suffix:
        case ".npz":
            np.savez(path, features=X, labels=L)
        case ".mat":
            io.savemat(path, {"features": X, "labels": L})
        case ".csv" | ".csv.gz":
            table.to_csv(path, index=False)
        case ".jsonl":
            table.to_json(path, orient="records", lines=True)
        case ".svm":
            dump_svmlight_file(X.round(6), L, str(path), multilabel=True)
        case ".xlsx":
            table.to_excel(path, index=False)
        case ".parquet":
            table.to_parquet(path)
        case ".arff":
            header = [f"@relation 'data: -C -{LABELS}'"]
            header += [f"@attribute {name} numeric" for name in names]
            header += [f"@attribute {name} {{0,1}}" for name in LABEL_NAMES]
            path.write_text("\n".join([*header, "@data", table.to_csv(index=False, header=False)]))
    return path


def tagged(rows: int, features: int, labels: int) -> tuple[sparse.csr_array, np.ndarray]:
    """Sparse words and tags, about 20 of each to a row at most, drawn from the row's topic."""
    rng = np.random.default_rng(2718)
    topics = rng.integers(50, size=rows)

    def drawn(width: int) -> sparse.csr_array:
        count = min(20, 1 + width // 5)
        ranks = (width ** rng.random((rows, count))).astype(int)
        columns = (
            ranks + topics[:, None] * (width // 50 + 1) * (rng.random(ranks.shape) < 0.6)
        ) % width
        return from_rows(columns, np.ones(columns.shape), width).tocoo().tocsr().sign()

    return drawn(features), dense(drawn(labels).astype(np.int8))


def tagged_file(folder: Path, rows: int, features: int, labels: int) -> Path:
    X, L = tagged(rows, features, labels)
    path = folder / f"tagged{rows}x{features}x{labels}.mat"
    io.savemat(path, {"features": X, "labels": sparse.csr_array(L, dtype=float)})
    return path


def text_file(folder: Path, rows: int) -> Path:
    """Texts of made-up words, each with a list of tags."""
    X, L = tagged(rows, 20_000, 28)
    rng = np.random.default_rng(1)
    words = np.array(
        ["".join(rng.choice(list("etaoinshrdlucm"), rng.integers(2, 8))) for _ in range(20_000)]
    )
    texts = [" ".join(words[row]) for row in np.split(X.indices, X.indptr[1:-1])]
    table = pd.DataFrame(
        {"text": texts, "tags": [",".join(f"t{j}" for j in np.flatnonzero(r)) for r in L]}
    )
    table.to_csv(path := folder / f"texts{rows}.csv", index=False)
    return path


def votes_file(folder: Path, rows: int) -> Path:
    X, D = generate_truth(rows)
    np.savez(
        path := folder / f"votes{rows}.npz",
        features=X,
        labels=np.random.default_rng(0).multinomial(5, D),
    )
    return path


def sweep_config(folder: Path, values: int) -> Path:
    method = {"name": "Softmax", "sweep": {"sharpness": [k / values for k in range(values)]}}
    config = {
        "task": "le",
        "datasets": ["synthetic-linear", "synthetic-curved"],
        "methods": [method],
    }
    (path := folder / f"sweep{values}.yaml").write_text(json.dumps(config))
    return path
