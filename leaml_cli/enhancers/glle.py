"""Graph Laplacian label enhancement."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.kernel_enhancer import KernelEnhancer
from leaml_cli.estimator import NonNegative, Positive, method
from leaml_cli.numerics.distances import paired_distances
from leaml_cli.numerics.kernel_descent import Operator
from leaml_cli.numerics.matrices import from_rows
from leaml_cli.numerics.neighbours import nearest, require_rows
from leaml_cli.numerics.sharing import shared


@method
class GLLE(KernelEnhancer):
    """A kernel model of the labels, kept smooth over a neighbour graph.

    The defaults are those of the authors' code. Their paper has k = None and width = 1.

    k: each row's neighbours, itself counted. None is one more than the number of labels.
    width: the width of the Gaussian on the graph's edges, in z-scores.
    smoothing: λ, the weight of the graph penalty.
    steps: the steps of L-BFGS. Stopping early is what regularises the model.
    exact_below: with fewer model weights than this, (rows + 1) x labels, the exact minimiser is
        returned, as by the authors' dense BFGS.
    random_state: the seed of the starting weights.
    """

    source = "Xu, Tao and Geng, IJCAI 2018"

    k: Annotated[int, Field(ge=2)] | None = 20
    width: Positive = 10.0
    smoothing: NonNegative = 0.01

    def _penalty(self, X: Matrix, L: Array) -> Operator:
        G = graph_laplacian(X, self.k or L.shape[1] + 1, self.width)
        return lambda F: self.smoothing * (G @ F)


@shared
def graph_laplacian(X: Matrix, k: int, width: float) -> sparse.csr_array:
    """G = diag(A1) - A, where A joins two rows if either is among the other's k nearest."""
    n = X.shape[0]
    require_rows(k, n, k)
    neighbours = nearest(X, k - 1)
    squares = paired_distances(X, np.repeat(np.arange(n), k - 1), X, neighbours.ravel())
    A = from_rows(neighbours, np.exp(-squares / (2 * width**2)), n)
    A = A.maximum(A.T)
    return sparse.csr_array(sparse.diags_array(A.sum(axis=1)) - A)
