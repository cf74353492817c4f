"""A symmetric matrix of which only half is computed and held."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from leaml_cli.arrays import Array
from leaml_cli.numerics.matrices import blocks

_BAND_ROWS = 128


@dataclass(frozen=True)
class Symmetric:
    """Bands of a few rows, each from its diagonal to the last column."""

    bands: list[Array]

    @classmethod
    def empty(cls, n: int, dtype: DTypeLike) -> Self:
        widths = np.arange(n, 0, -_BAND_ROWS)
        ends = np.cumsum(np.minimum(widths, _BAND_ROWS) * widths)
        # One allocation gets large pages, which are far quicker to fill.
        parts = np.split(np.empty(ends[-1], dtype), ends[:-1])
        return cls([part.reshape(-1, width) for part, width in zip(parts, widths, strict=True)])

    def __len__(self) -> int:
        return self.bands[0].shape[1]

    def __iter__(self) -> Iterator[tuple[slice, Array]]:
        """Each band, after the rows that it holds."""
        for band in self.bands:
            start = len(self) - band.shape[1]
            yield slice(start, start + len(band)), band

    def __matmul__(self, V: Array) -> Array:
        product = np.zeros(V.shape, np.result_type(V, self.bands[0]))
        for rows, band in self:
            product[rows] += band @ V[rows.start :]
            product[rows.stop :] += band[:, len(band) :].T @ V[rows]
        return product

    def toarray(self, dtype: DTypeLike | None = None) -> Array:
        whole = np.empty((len(self), len(self)), dtype or self.bands[0].dtype)
        for rows, band in self:
            whole[rows, rows.start :] = band
        return mirror(whole)


def mirror(A: Array) -> Array:
    """Copy A's upper triangle over its lower, in tiles that stay in the cache."""
    tiles = list(blocks(len(A), 1, _BAND_ROWS))
    for place, rows in enumerate(tiles):
        A[rows, rows] = np.triu(A[rows, rows]) + np.triu(A[rows, rows], 1).T
        for columns in tiles[:place]:
            A[rows, columns] = A[columns, rows].T
    return A
