"""Names for the array types that pass between modules."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.typing import NDArray
from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Array | csr_array


@dataclass(frozen=True)
class WithText:
    """Rows that have free text beside their numbers. A model makes features of the text."""

    numbers: Matrix
    texts: Array  # (n, t), of str

    def __getitem__(self, rows: Array | slice) -> "WithText":
        return WithText(self.numbers[rows], self.texts[rows])


Inputs: TypeAlias = Matrix | WithText
