"""The files that benchmarks read."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io, sparse
from scipy.special import softmax

from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.loading import load
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.numerics.matrices import dense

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
    X, L = generate(rows + new_rows)
    np.savez(path := folder / f"{rows}+{new_rows}.npz", X=X, L=L, n_train=rows, sparse=False)
    return path


def real_arrays(folder: Path, name: str) -> Path:
    data = load(DataSpec(name=name))
    L = data.logical if data.truth is None else binarise(data.truth)
    facts = {"n_train": data.n_train or len(L), "sparse": sparse.issparse(data.X)}
    np.savez(path := folder / f"{name}.npz", X=dense(data.X), L=L, **facts)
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
        case ".csv":
            table.to_csv(path, index=False)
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
