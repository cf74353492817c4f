"""LDLF: a forest of soft trees over one linear map."""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from leaml_cli.arrays import Array, Matrix
from leaml_cli.estimator import Count, Positive, method
from leaml_cli.learners.base import Learner
from leaml_cli.numerics.matrices import blocks
from leaml_cli.numerics.training import Neural, distributions, network, train

_STEPS_BETWEEN_UPDATES, _LEAF_UPDATES, _LEAF_ROWS = 100, 20, 4096


@method
class LDLF(Learner, Neural):
    """Soft trees, whose splits take gradient steps and whose leaves are updated between them.

    trees: the size of the forest.
    depth: a tree's levels, with its leaves.
    steps: about how many of Adam's steps are taken. The paper takes 25,000 plain ones.
    rate: Adam's learning rate.
    batch: the rows in a step.
    device: where PyTorch works, such as "cuda".
    random_state: seeds the weights, the trees and the batches.
    """

    source = "Shen, Zhao, Guo and Yuille, NeurIPS 2017"

    trees: Count = 5
    depth: Annotated[int, Field(ge=2, le=12)] = 7
    steps: Count = 2500
    rate: Positive = 0.01
    batch: Count = 128

    def _fit(self, X: Matrix, D: Array) -> None:
        self.leaves_: Tensor
        (n, c), leaves = D.shape, 2 ** (self.depth - 1)

        def loss(x: Tensor, d: Tensor) -> Tensor:
            return -(d * (self._reach(x) @ self.leaves_ + 1e-12).log()).sum(dim=2).mean()

        @torch.no_grad()
        def update_leaves(steps: int = 0) -> None:
            if steps % _STEPS_BETWEEN_UPDATES == 0:
                rows = torch.randperm(n)[:_LEAF_ROWS]
                reach, wanted = self._reach(x[rows]), d[rows]
                for _ in range(_LEAF_UPDATES):
                    q = self.leaves_ * (reach.mT @ (wanted / (reach @ self.leaves_))) + 1e-12
                    self.leaves_ = q / q.sum(dim=2, keepdim=True)

        with self._seeded():
            x, d = self._tensor(X), self._tensor(D)
            self.map_ = network(X.shape[1], leaves).to(self.device)
            self.outputs_ = torch.stack([torch.randperm(leaves)[1:] for _ in range(self.trees)])
            self.turns_ = _turns(self.depth).to(self.device)
            self.leaves_ = torch.full((self.trees, leaves, c), 1 / c, device=self.device)
            update_leaves()
            adam = torch.optim.Adam(self.map_.parameters(), self.rate, fused=True)
            epochs = -(-self.steps // -(-n // self.batch))
            train(loss, [x, d], adam, epochs, self.batch, update_leaves)
            update_leaves()

    def _reach(self, x: Tensor) -> Tensor:
        """The (trees, rows, leaves) probabilities that a row reaches a leaf."""
        f = self.map_(x)
        # ln σ(f) = f + ln σ(-f), so a path's sum is over its nodes, and again over its left turns.
        paths = x.new_zeros(2, self.trees, f.shape[1], f.shape[1])
        paths[:, torch.arange(self.trees)[:, None], self.outputs_] = self.turns_[:, None]
        return (functional.logsigmoid(-f) @ paths[0] + f @ paths[1]).clamp(min=-40).exp()

    def _predict(self, X: Matrix) -> Array:
        with torch.no_grad():
            parts = [self._reach(self._tensor(X[r])) @ self.leaves_ for r in blocks(*X.shape)]
        return distributions(torch.cat(parts, dim=1).mean(dim=0).log())


def _turns(depth: int) -> Tensor:
    """(2, inner nodes, leaves): whether a leaf's path passes a node, and whether it turns left."""
    leaves = 2 ** (depth - 1)
    turns, leaf = torch.zeros(2, leaves - 1, leaves), torch.arange(leaves)
    for below in range(depth - 1):
        child = (leaves + leaf) >> below
        turns[0, child // 2 - 1, leaf], turns[1, child // 2 - 1, leaf] = 1, 1.0 - child % 2
    return turns
