"""LDL-LRR: maximum entropy that keeps the order of each row's labels."""

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.estimator import Count, NonNegative, method
from leaml_cli.learners.penalised import PenalisedLearner, Penalties
from leaml_cli.numerics.matrices import blocks

_STEEPNESS = 100


@method
class LDLLRR(PenalisedLearner):
    """Maximum entropy, with a logistic loss on the order of each pair of a row's labels.

    ranking: λ, the weight of that loss, which is divided by 2nc² as in the paper.
    ridge: β, the weight of ½‖W‖².
    steps: the most L-BFGS steps.
    """

    source = "Jia, Shen, Li, Lu and Zhu, TKDE 2023"
    has_intercept = True

    ranking: NonNegative = 1e-3
    ridge: NonNegative = 1.0
    steps: Count = 500

    def _penalties(self, D: Array) -> Penalties:
        n, c = D.shape
        u, v = np.triu_indices(c, 1)
        pairs = np.eye(c, dtype=np.float32)[u] - np.eye(c, dtype=np.float32)[v]
        truth, weight = D.T.astype(np.float32), self.ranking / (n * c**2)  # each pair counts twice

        def disorder(P: Array) -> tuple[float, Array]:
            value, gradient = 0.0, np.empty_like(P)
            for rows in blocks(n, len(pairs), 2**15):
                gaps = pairs @ truth[:, rows]
                signs, squares = np.sign(gaps), gaps * gaps
                wrong = (pairs @ P[:, rows].astype(np.float32)) * (-_STEEPNESS * signs)
                odds = np.exp(np.clip(wrong, -30, 30))
                value += float(np.vdot(squares, np.maximum(np.log(1 + odds), wrong)))
                gradient[:, rows] = pairs.T @ (squares * signs * odds / (1 + odds))
            return weight * value, -_STEEPNESS * weight * gradient

        return Penalties(self.ridge, on_predictions=disorder if self.ranking else None)
