"""A Gibbs sampler of the scores z and scales s that could have given each row its labels.

Write w = exp(s·z), and let t be the mass rule's threshold. The relevant labels' surplus

    G = (1 - t)·Σ(relevant w) - t·Σ(other w)

is positive when they hold more than t of the mass. The rule gives a row its labels exactly when

    (1) no other label outranks a relevant one,
    (2) G > 0: the relevant labels are enough, and
    (3) G ≤ the least relevant w: one fewer would not be.

All three are linear in any one w, so each score's conditional law is a truncated Gaussian.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.mass.covariance import Covariance
from leaml_cli.enhancers.bayes.mass.scales import SCALE_BITS, SCALES, draw_scales
from leaml_cli.numerics.matrices import blocks

# Limits on s·z that keep float32 clear of overflow and of its slow, tiny numbers.
_EXPONENT = 60
_TINY = np.float32(1e-30)
_FAR = np.float32(1e30)
_LABELS_AT_ONCE = 32
# Beyond this many scores the chains take fewer steps, but never less than a quarter.
_FULL_EFFORT = 1_500_000


def affordable(steps: int, scores: int) -> int:
    return round(steps * np.clip(_FULL_EFFORT / scores, 0.25, 1))


def fits_mass_rule(L: Array, threshold: float) -> Array:
    """The rows whose count the rule can give. None gets more labels than a nearly uniform row."""
    counts = L.sum(axis=1)
    return (counts >= 1) & (counts <= np.ceil(round(threshold * L.shape[1], 9)))


class Chain:
    """One Markov chain for each row. A row whose count breaks the rule is held to (1) alone."""

    def __init__(self, L: Array, threshold: float, rng: Generator) -> None:
        self.counted, self.threshold, self.rng = fits_mass_rule(L, threshold), threshold, rng
        relevant = np.ascontiguousarray(L.T, dtype=np.float32)
        self.weight = relevant - np.float32(threshold)
        # Adding one of these before a minimum or maximum is a much faster mask than np.where.
        self.hide_others, self.hide_relevant = (1 - relevant) * _FAR, relevant * _FAR
        self.hide_uncounted = ~self.counted * _FAR
        # The chains start at the mean scores of a Gaussian's top share, and of the rest.
        share = relevant.mean(axis=0).clip(1e-6, 1 - 1e-6)
        gap = np.exp(-(ndtri(share) ** 2) / 2) / (2 * np.pi) ** 0.5 / (share * (1 - share))
        self.z = (relevant - share) * gap
        self.s: Array | None = None

    def move_scores(self, mean: Array, covariance: Covariance) -> None:
        """Redraw each score under its Gaussian prior, by one slice-sampling step.

        Before the first `move_scales`, only (1) applies.
        """
        z, (A, B) = self.z, covariance.precision()
        diagonal = 1 - (A * B).sum(axis=1, keepdims=True)
        depth = self.rng.standard_exponential(z.shape, np.float32)
        depth *= (2 * covariance.rest / diagonal).astype(np.float32)
        place = self.rng.random(z.shape, np.float32)
        A, B, own = (part.astype(np.float32) for part in (A / diagonal, B, 1 / diagonal))
        residual, limits = z - mean, _Limits(self)
        factors = B.T @ residual
        for block in blocks(len(z), 1, _LABELS_AT_ONCE):
            # The other blocks act through the factors, so that a pass is linear in the labels.
            factors -= B[block].T @ residual[block]
            outside = A[block] @ factors
            inside = np.diag(own[block, 0]) - A[block] @ B[block].T
            for i, j in enumerate(range(block.start, block.stop)):
                offset = inside[i] @ residual[block] - outside[i]
                centre, reach = z[j] - offset, np.sqrt(offset**2 + depth[j])
                low, high = limits.of(j)
                # The present score stays allowed, even where rounding has pushed it out.
                low = np.minimum(np.maximum(low, centre - reach), z[j])
                high = np.maximum(np.minimum(high, centre + reach), z[j])
                z[j] = low + place[j] * (high - low)
                residual[j] = z[j] - mean[j]
                limits.settle(j)
            factors += B[block].T @ residual[block]
        z -= z.mean(axis=0)

    def allowed_scales(self) -> tuple[Array, Array]:
        """(first, stop): the scales at which (2) and (3) hold are SCALES[first:stop]."""
        rows = self.z.shape[1]
        first, stop = np.zeros(rows, int), np.full(rows, len(SCALES))
        if not self.counted.any():
            return first, stop
        z = self.z - self.z.max(axis=0)
        least = (z + self.hide_others).min(axis=0)

        def surplus(s: Array) -> Array:
            return np.einsum("ji,ji->i", self.weight, _exp(s * z))

        lower = np.minimum(_bisect(lambda s: surplus(s) <= 0, rows), len(SCALES) - 1)
        upper = _bisect(lambda s: surplus(s) <= _exp(np.minimum(least, 0) * s), rows)
        # A range that falls between two points of the grid takes the next one.
        upper = np.maximum(upper, lower + 1)
        return np.where(self.counted, lower, first), np.where(self.counted, upper, stop)

    def move_scales(self, law: Array, allowed: tuple[Array, Array]) -> None:
        self.s = draw_scales(law, *allowed, self.rng).astype(np.float32)

    def distributions(self) -> Array:
        w = _exp(self.s * (self.z - self.z.max(axis=0)))
        return w / w.sum(axis=0)


class _Limits:
    """The range that (1)-(3) leave to each score in turn, during one pass over the labels.

    It needs a minimum, a maximum and a sum over all labels but one. Each is split into the labels
    already redrawn and those still to come, so a pass is linear in the labels.
    """

    def __init__(self, chain: Chain) -> None:
        self.chain, z = chain, chain.z
        self.s = chain.s if chain.counted.any() else None
        self.least = _later(np.minimum, z + chain.hide_others, _FAR)
        self.most = _later(np.maximum, z - chain.hide_relevant, -_FAR)
        self.least_so_far, self.most_so_far, self.surplus_so_far = _FAR, -_FAR, np.float32(0)
        if self.s is not None:
            self.top = z.max(axis=0)
            self.surplus = _later(np.add, chain.weight * self._mass(z), 0)

    def of(self, j: int) -> tuple[Array, Array]:
        chain = self.chain
        if_relevant, if_other = chain.hide_others[j], chain.hide_relevant[j]
        least = np.minimum(self.least[j], self.least_so_far)
        most = np.maximum(self.most[j], self.most_so_far)
        low, high = most - 2 * if_relevant, least + 2 * if_other  # (1)
        if self.s is None:
            return low, high
        rest, weight = self.surplus[j] + self.surplus_so_far, chain.weight[j]
        enough = -rest / weight  # (2)
        too_many = (self._mass(least) - rest) / weight  # (3), by another relevant label
        own = rest / np.float32(chain.threshold)  # (3), by this label
        floor = np.maximum(np.maximum(enough, own) - if_relevant, too_many - if_other)
        ceiling = np.minimum(too_many + if_relevant, enough + if_other)
        low = np.maximum(low, self._score(floor) - chain.hide_uncounted)
        return low, np.minimum(high, self._score(ceiling) + chain.hide_uncounted)

    def settle(self, j: int) -> None:
        chain, z = self.chain, self.chain.z[j]
        self.least_so_far = np.minimum(self.least_so_far, z + chain.hide_others[j])
        self.most_so_far = np.maximum(self.most_so_far, z - chain.hide_relevant[j])
        if self.s is not None:
            self.surplus_so_far = self.surplus_so_far + chain.weight[j] * self._mass(z)

    def _mass(self, z: Array) -> Array:
        return _exp(self.s * (z - self.top))

    def _score(self, w: Array) -> Array:
        return np.log(np.maximum(w, _TINY)) / self.s + self.top


def _exp(x: Array) -> Array:
    return np.exp(x.clip(-_EXPONENT, _EXPONENT, out=x), out=x)


def _later(combine: np.ufunc, values: Array, neutral: float | np.floating) -> Array:
    """Row j combines the rows of `values` after j. `combine.accumulate` is slow on this axis."""
    result = np.empty_like(values)
    result[-1] = neutral
    for j in range(len(values) - 1, 0, -1):
        combine(result[j], values[j], out=result[j - 1])
    return result


def _bisect(holds: Callable[[Array], Array], rows: int) -> Array:
    """For each row, at how many SCALES a test holds that fails from some scale on."""
    scales, count = SCALES.astype(np.float32), np.zeros(rows, int)
    for step in 2 ** np.arange(SCALE_BITS)[::-1]:
        count += step * holds(scales[count + step - 1])
    return count
