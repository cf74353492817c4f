"""Adam (Kingma and Ba, 2015), for gradients that are written by hand."""

from collections.abc import Sequence

import numpy as np

from leaml_cli.arrays import Array


class Adam:
    """Moves the arrays in place."""

    def __init__(self, arrays: Sequence[Array], rate: float) -> None:
        self._state = [(array, np.zeros_like(array), np.zeros_like(array)) for array in arrays]
        self._rate, self._steps = rate, 0

    def step(self, gradients: Sequence[Array]) -> None:
        self._steps = t = self._steps + 1
        for (array, mean, square), gradient in zip(self._state, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            array -= self._rate / (1 - 0.9**t) * mean / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
