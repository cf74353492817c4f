"""Principal components."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.matrices import compact, dense
from leaml_cli.numerics.sharing import shared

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
    values, vectors = (a[..., ::-1] for a in gram_eigenvectors(X))
    count = int(np.clip(np.sum(values > _LEAST_VARIANCE * values[0]), 1, count))
    mean, directions = X.mean(axis=0), vectors[:, :count]
    if X.shape[1] > X.shape[0]:
        rows, centre = centred(X)
        directions = rows.T @ directions - np.outer(centre, directions.sum(axis=0))
        directions /= np.maximum(np.linalg.norm(directions, axis=0), 1e-100)
    return Projection(mean, directions.copy())


@shared
def gram_eigenvectors(X: Matrix) -> tuple[Array, Array]:
    """Of centred X's columns, or of its rows if they are fewer. The values ascend."""
    (n, d), (rows, centre) = X.shape, centred(X)
    if d <= n:
        products = dense(rows.T @ rows) - n * np.outer(centre, centre)
    else:
        along = rows @ centre
        products = dense(rows @ rows.T) - along - along[:, None] + centre @ centre
    return linalg.eigh(products.T, driver="evd", overwrite_a=True, check_finite=False)


def centred(X: Matrix) -> tuple[Matrix, Array]:
    """Rows, and the mean that is still to be taken from them. Sparse rows stay sparse."""
    mean = X.mean(axis=0)
    return (X - mean, np.zeros_like(mean)) if isinstance(X, np.ndarray) else (X, mean)
