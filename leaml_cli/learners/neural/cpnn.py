"""CPNN: the conditional probability neural network."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Count, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.matrices import blocks
from leaml_cli.numerics.training import Neural, distributions, network, train


@method
class CPNN(Learner, Neural):
    """One network scores a row's features with a label's number, so the labels' order matters.

    hidden: the number of sigmoid units.
    steps: the steps of RPROP.
    device: where PyTorch works, such as "cuda".
    random_state: seeds the first weights.
    """

    source = "Geng, Yin and Zhou, TPAMI 2013"

    hidden: Count = 50
    steps: Count = 100

    def _fit(self, X: Matrix, D: Array) -> None:
        def loss(x: Tensor, d: Tensor) -> Tensor:
            return functional.cross_entropy(self._scores(x), d)

        with self._seeded():
            self.layers_ = network(X.shape[1] + 1, self.hidden, nn.Sigmoid(), 1).to(self.device)
            rprop = torch.optim.Rprop(self.layers_.parameters(), lr=0.1)
            train(loss, [self._tensor(X), self._tensor(D)], rprop, self.steps)

    def _scores(self, x: Tensor) -> Tensor:
        # The features' part of the first layer is the same for every label.
        numbers = torch.arange(1, len(self.label_names_) + 1, device=x.device)
        weight, bias, *_ = self.layers_.parameters()
        shared = functional.linear(x, weight[:, :-1], bias)
        return self.layers_[1:](shared[:, None] + numbers[:, None] * weight[:, -1])[..., 0]

    def _predict(self, X: Matrix) -> Array:
        with torch.no_grad():
            parts = [self._scores(self._tensor(X[rows])) for rows in blocks(*X.shape)]
        return distributions(torch.vstack(parts))

    def memory(self, rows: int, features: int, labels: int) -> int:
        return 16 * rows * labels * self.hidden + super().memory(rows, features, labels)
