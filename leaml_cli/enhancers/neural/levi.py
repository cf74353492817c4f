"""LEVI: label enhancement by variational inference, as its authors' code has it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.enhancers.neural.training import Neural, distributions, network, standard_kl, train
from leaml_cli.estimator import Count, NonNegative, method
from leaml_cli.numerics.matrices import dense


@method
class LEVI(Enhancer, Neural):
    """An autoencoder of the features and labels, whose last coordinates are the labels' logits.

    alpha: the weight of the prior.
    beta: the weight of the error in the rebuilt features.
    hidden: the width of the layers.
    latent: the size of the code, which is at least the number of labels.
    epochs: the passes over the rows.
    batch: the rows in a step.
    device: where PyTorch works, such as "cuda".
    random_state: seeds the weights, the batches and the noise.
    """

    source = "Xu, Shu, Liu and Geng, ICML 2020"

    alpha: NonNegative = 1.0
    beta: NonNegative = 1.0
    hidden: Count = 150
    latent: Count = 50
    epochs: Count = 150
    batch: Count = 128

    def _enhance(self, X: Matrix, L: Array) -> Array:
        X, c, h = dense(X), L.shape[1], self.hidden
        d, latent = X.shape[1], max(self.latent, c)
        with self._seeded():
            x, labels = self._tensor((X - X.min()) / (X.max() - X.min() or 1)), self._tensor(L)
            drop = _Dropout()
            encoder = network(d + c, h, nn.ELU(), drop, h, nn.Tanh(), drop, 2 * latent)
            decoder = network(latent, h, nn.Tanh(), drop, h, nn.ELU(), drop, d, nn.Sigmoid())
            model = nn.ModuleList([encoder, decoder]).apply(_start).to(self.device)

            def loss(both: Tensor) -> Tensor:
                mean, spread = encoder(both).chunk(2, dim=1)
                deviation = functional.softplus(spread) + 1e-6
                z = mean + deviation * torch.randn_like(mean)
                return (
                    functional.binary_cross_entropy_with_logits(z[:, -c:], both[:, d:])
                    + self.alpha * standard_kl(mean, deviation).mean()
                    + self.beta * functional.mse_loss(decoder(z), both[:, :d])
                )

            adam = torch.optim.Adam(model.parameters(), 1e-3, weight_decay=1e-5, fused=True)
            train(loss, [both := torch.hstack([x, labels])], adam, self.epochs, self.batch)
        return distributions(encoder.eval()(both)[:, latent - c : latent].sigmoid())


class _Dropout(nn.Module):
    """nn.Dropout(0.1), from uniform numbers, which a CPU draws several times faster."""

    def forward(self, x: Tensor) -> Tensor:
        return x * torch.rand_like(x).ge_(0.1).div_(0.9) if self.training else x


def _start(layer: nn.Module) -> None:
    if isinstance(layer, nn.Linear):
        nn.init.xavier_normal_(layer.weight)
        nn.init.constant_(layer.bias, 0.01)
