"""Multi-label learning with feature-induced labelling information enrichment."""

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.regressing import RegressingClassifier
from leaml_cli.estimator import Count, Fraction, NonNegative, Positive, method
from leaml_cli.numerics.label_manifold import label_manifold
from leaml_cli.numerics.sparse_coding import sparse_weights
from leaml_cli.numerics.weights import ReconstructionCost


@method
class MLFE(RegressingClassifier):
    """The multi-output SVR, fitted to labels that the rows' sparse codes also rebuild.

    sparsity: each row's λ, as a share of the least λ that would leave its code empty.
    exact_rows: the most training rows for which a row is coded by all the others.
    candidates: the nearest rows that code a row past that.
    c1: C₁, the SVR's price of errors beyond ε.
    c2: C₂, its price of a score with the wrong sign.
    c3: C₃, its price of a row whose scores have a positive sum.
    epsilon: ε, the error that costs nothing.
    """

    source = "Zhang, Zhong and Zhang, AAAI 2018"

    sparsity: Fraction = 0.01
    exact_rows: Count = 1500
    candidates: Count = 100
    c1: Positive = 2.0
    c3: NonNegative = 1.0

    def _fit(self, X: Matrix, L: Array) -> None:
        W = sparse_weights(X, self.sparsity, None if len(L) <= self.exact_rows else self.candidates)
        self._regress(X, label_manifold(ReconstructionCost(W), 2 * L - 1, 1, 2), self.c3)

    def memory(self, rows: int, features: int, labels: int) -> int:
        coding = 60 * rows * (rows if rows <= self.exact_rows else self.candidates)
        return max(coding, super().memory(rows, features, labels))
