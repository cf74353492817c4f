"""Principal components."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.matrices import compact, dense

_LEAST_VARIANCE = 1e-10


@dataclass(frozen=True)
class Projection:
    mean: Array  # (d,)
    directions: Array  # (d, r)

    def __call__(self, X: Matrix) -> Array:
        if isinstance(X, np.ndarray):
            return (X - self.mean) @ self.directions
        return X @ self.directions - self.mean @ self.directions


def principal_components(X: Matrix, count: int) -> Projection:
    """The leading directions of centred X: `count`, or as many as vary, but at least one."""
    X = compact(X)
    (n, d), mean = X.shape, X.mean(axis=0)
    # Sparse rows are centred in the products, so that they stay sparse.
    rows, centre = (X - mean, np.zeros(d)) if isinstance(X, np.ndarray) else (X, mean)
    if d <= n:
        products = dense(rows.T @ rows) - n * np.outer(centre, centre)
    else:
        along = rows @ centre
        products = dense(rows @ rows.T) - along - along[:, None] + centre @ centre
    values, vectors = (a[..., ::-1] for a in linalg.eigh(products, driver="evd"))
    count = int(np.clip(np.sum(values > _LEAST_VARIANCE * values[0]), 1, count))
    directions = vectors[:, :count]
    if d > n:
        directions = rows.T @ directions - np.outer(centre, directions.sum(axis=0))
        directions /= np.maximum(np.linalg.norm(directions, axis=0), 1e-100)
    return Projection(mean, np.ascontiguousarray(directions))
