"""The Gram matrix of each row's neighbourhood, seen from that row."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.matrices import DENSE_ROWS, blocks, compact, dense, row_size, stored_like


def local_grams(
    X: Matrix, neighbours: Array, queries: Matrix | None = None, budget: int = 2**18
) -> Iterator[tuple[slice, Array]]:
    """Blocks of rows i, each with G_i[a, b] = (x_a - q_i)·(x_b - q_i) over i's k neighbours."""
    X = compact(X)
    n, (m, k) = X.shape[0], neighbours.shape
    if sparse.issparse(X) and queries is None and n <= min(DENSE_ROWS, 4 * k * k):
        # Such large neighbourhoods overlap so much that one table of products is cheaper.
        products = dense(X @ X.T)
        for rows in blocks(m, k * k, budget):
            yield rows, _looked_up(products, np.arange(m)[rows, None], neighbours[rows])
        return
    centres = X if queries is None else stored_like(queries, X)
    for rows in blocks(m, k * max(k, row_size(X)), budget):
        owners = np.repeat(np.arange(rows.start, rows.stop), k)
        yield rows, _grams(X[neighbours[rows].ravel()] - centres[owners], k)


def _looked_up(products: Array, own: Array, neighbours: Array) -> Array:
    grams = products.take(neighbours[:, :, None] * len(products) + neighbours[:, None, :])
    cross = products[own, neighbours]
    grams -= cross[:, :, None]
    grams -= (cross - products[own, own])[:, None, :]
    return grams


def _grams(differences: Matrix, k: int) -> Array:
    """The (m, k, k) Gram matrices of each k consecutive rows."""
    m, d = differences.shape[0] // k, differences.shape[1]
    if isinstance(differences, np.ndarray):
        stacked = differences.reshape(m, k, d)
        return stacked @ stacked.mT
    # With columns of its own for each group, one sparse product gives just the diagonal blocks.
    rows, columns = differences.tocoo().coords
    used, columns = np.unique(rows.astype(np.int64) // k * d + columns, return_inverse=True)
    apart = sparse.csr_array((differences.data, columns, differences.indptr), (m * k, len(used)))
    product = (apart @ apart.T).tocoo()
    grams = np.zeros((m * k, k))
    grams[product.row, product.col % k] = product.data
    return grams.reshape(m, k, k)
