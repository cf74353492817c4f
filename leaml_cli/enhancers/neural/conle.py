"""ConLE: contrastive label enhancement, as PyLDL reads it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.enhancers.neural.training import Neural, distributions, network, train
from leaml_cli.estimator import Count, NonNegative, Positive, method


@method
class ConLE(Enhancer, Neural):
    """Codes of a row's features and of its labels are drawn together, and give its degrees.

    alpha: the weight of the squared distance from the labels, summed over all rows.
    beta: the weight of a label that is off coming within `margin` of one that is on.
    margin: ε, that least gap.
    temperature: τ, which divides the codes' cosines.
    hidden: the width of the layers and of the codes.
    steps: about how many steps of gradient descent are taken, in whole passes over the rows.
    batch: the rows that are contrasted in a step.
    device: where PyTorch works, such as "cuda".
    random_state: seeds the weights and the batches.
    """

    source = "Wang et al., IJCAI 2023, as PyLDL reads it"
    origin = "reconstruction"

    alpha: NonNegative = 1e-3
    beta: NonNegative = 1e-3
    margin: NonNegative = 0.05
    temperature: Positive = 0.5
    hidden: Count = 64
    steps: Count = 1000
    batch: Count = 256

    def _enhance(self, X: Matrix, L: Array) -> Array:
        (n, c), h = L.shape, self.hidden
        with self._seeded():
            data = [self._tensor(X), self._tensor(L)]
            shapes = (X.shape[1], h), (c, h), (2 * h, c)
            model = nn.ModuleList(network(a, h, nn.LeakyReLU(), b) for a, b in shapes)
            of_features, of_labels, head = model.to(self.device)

            def loss(x: Tensor, l: Tensor) -> Tensor:
                Z, Q = of_features(x), of_labels(l)
                D = head(torch.hstack([Z, Q])).softmax(dim=1)
                overlap = (D * (1 - l)).amax(dim=1) - (D * l + 1 - l).amin(dim=1) + self.margin
                return (
                    contrast(Z, Q, self.temperature)
                    + self.alpha * n / len(x) * (l - D).square().sum()
                    + self.beta * overlap.relu().mean()
                )

            epochs = -(-self.steps // -(-n // self.batch))
            train(loss, data, torch.optim.SGD(model.parameters(), 1e-3), epochs, self.batch)
        return distributions(head(torch.hstack([of_features(data[0]), of_labels(data[1])])))


def contrast(Z: Tensor, Q: Tensor, temperature: float) -> Tensor:
    """con(Z, Q) + con(Q, Z): each row's two codes against the codes of all other rows."""
    n, codes = len(Z), functional.normalize(torch.vstack([Z, Q]))
    # Less 1/τ, the most that a scaled cosine can be, so that exp cannot overflow.
    similar = (codes / temperature @ codes.T - 1 / temperature).exp()
    own = ((codes[:n] * codes[n:]).sum(dim=1).repeat(2) - 1) / temperature
    itself = ((codes.square().sum(dim=1) - 1) / temperature).exp()
    return ((similar.sum(dim=1) - itself - own.exp()).clamp(min=1e-6).log() - own).sum() / n
