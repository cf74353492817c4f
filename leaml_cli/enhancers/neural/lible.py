"""LIBLE: the label information bottleneck, as its authors' code has it."""

from math import log

import torch
from sklearn.preprocessing import StandardScaler
from torch import Tensor, nn
from torch.nn import functional

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.enhancers.neural.training import Neural, distributions, network, standard_kl, train
from leaml_cli.estimator import Count, NonNegative, method
from leaml_cli.numerics.matrices import dense


@method
class LIBLE(Enhancer, Neural):
    """A noisy code of the features that predicts the labels, and degrees regressed on that code.

    alpha: the weight of the gap between the degrees and the labels.
    beta: the weight of the prior.
    hidden: the width of the layers and of the code.
    pretraining: the passes over the rows that train the code alone.
    epochs: the passes that then train everything.
    batch: the rows in a step.
    sample: whether the output comes from one noisy code, as the authors' does, or from its mean.
    device: where PyTorch works, such as "cuda".
    random_state: seeds the weights, the batches and the noise.
    """

    source = "Zheng, Zhu and Tang, CVPR 2023"

    alpha: NonNegative = 1e-3
    beta: NonNegative = 1.0
    hidden: Count = 256
    pretraining: Count = 200
    epochs: Count = 100
    batch: Count = 128
    sample: bool = True

    def _enhance(self, X: Matrix, L: Array) -> Array:
        h, c, unit = self.hidden, L.shape[1], nn.Sigmoid()
        with self._seeded():
            data = [self._tensor(StandardScaler().fit_transform(dense(X))), self._tensor(L)]
            encoder, labels = network(X.shape[1], h, unit, h, unit, 2 * h), network(h, c)
            degrees, gap = (network(h, h, unit, -(-h // 2), unit, outputs) for outputs in (c, 1))
            model = nn.ModuleList([encoder, labels, degrees, gap]).to(self.device)

            def loss(x: Tensor, l: Tensor, whole: bool = True) -> Tensor:
                mean, spread = encoder(x).chunk(2, dim=1)
                code = _noisy(mean)
                prior = standard_kl(mean, functional.softplus(spread) + 1e-6).sum() / len(x)
                value = (functional.cross_entropy(labels(code), l) + self.beta * prior) / log(2)
                if not whole:
                    return value
                squares = gap(code).square() + 1e-12
                misses = (l - degrees(code)).square() / squares + squares.log()
                return value + self.alpha * misses.mean() / 2

            def slow_down(steps: int) -> None:
                adam.param_groups[0]["lr"] = 1e-3 * 0.9 ** (steps // 20)

            adam = torch.optim.Adam(model[:2].parameters(), 5e-3, fused=True)
            train(lambda x, l: loss(x, l, whole=False), data, adam, self.pretraining, self.batch)
            adam = torch.optim.Adam(model.parameters(), 1e-3, fused=True)
            train(loss, data, adam, self.epochs, self.batch, slow_down)
            mean = encoder(data[0])[:, :h]
            return distributions(degrees(_noisy(mean) if self.sample else mean))


def _noisy(mean: Tensor) -> Tensor:
    """The authors' code scales the noise by the mean, where their paper has the deviation."""
    return mean * (1 + torch.randn_like(mean))
