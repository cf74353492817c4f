"""The trainer of the methods that need PyTorch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from leaml_cli.arrays import Matrix
from leaml_cli.errors import InputError
from leaml_cli.estimator import Method, Seed, method
from leaml_cli.numerics.matrices import dense
from leaml_cli.progress import tracked


@method
class Neural(Method):
    device: str = "cpu"
    random_state: Seed = 0

    def _tensor(self, X: Matrix) -> Tensor:
        return torch.tensor(dense(X).astype(np.float32), device=self.device)

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        """The caller's random numbers go on afterwards as they would have."""
        try:
            device = torch.empty(0, device=self.device).device
        except (RuntimeError, AssertionError):
            raise InputError(f"PyTorch cannot use the device {self.device!r} here.") from None
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            torch.manual_seed(self.random_state)
            # Weights that decay to nothing would slow a CPU down many times over.
            torch.set_flush_denormal(True)
            try:
                yield
            finally:
                torch.set_flush_denormal(False)

    def memory(self, rows: int, features: int, labels: int) -> int:
        return 24 * rows * features + 8_000 * (rows + features) + 300_000_000


def network(*parts: int | nn.Module) -> nn.Sequential:
    """Layers from their widths: network(4, 8, nn.Tanh(), 2) has 4 inputs and 2 outputs."""
    layers, width = nn.Sequential(), parts[0]
    for part in parts[1:]:
        if isinstance(part, int) and isinstance(width, int):
            part, width = nn.Linear(width, part), part
        assert isinstance(part, nn.Module)
        layers.append(part)
    return layers


def train(
    loss: Callable[..., Tensor],
    data: list[Tensor],
    optimiser: torch.optim.Optimizer,
    epochs: int,
    batch: int,
    after_step: Callable[[int], None] | None = None,
) -> None:
    """Minimise `loss`, which takes the same rows of each of `data`: shuffled batches, or all."""
    steps = 0
    for _ in tracked(range(epochs), "Training"):
        parts = [[each] for each in data]
        if batch < len(data[0]):
            order = torch.randperm(len(data[0]))
            parts = [list(each[order].split(batch)) for each in data]
        for rows in zip(*parts, strict=True):
            optimiser.zero_grad()
            loss(*rows).backward()
            optimiser.step()
            steps += 1
            if after_step:
                after_step(steps)


def distributions(logits: Tensor) -> np.ndarray:
    return logits.detach().cpu().double().softmax(dim=1).numpy()


def standard_kl(mean: Tensor, deviation: Tensor) -> Tensor:
    """Each coordinate's KL divergence of a Gaussian from the standard one."""
    return (mean.square() + deviation.square() - 1) / 2 - deviation.log()
