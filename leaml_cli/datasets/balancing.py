"""Dividing rows into parts that keep groups whole, and give each part its share of each label."""

import numpy as np
from numpy.random import Generator

from leaml_cli.arrays import Array
from leaml_cli.errors import InputError


def balanced_parts(
    n: int, L: Array | None, groups: Array | None, shares: list[float], rng: Generator
) -> Array:
    """Each row's part, by iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011).

    Groups with the rarest labels are placed first, each in the part that most lacks its labels.
    """
    group = np.arange(n) if groups is None else np.unique(groups, return_inverse=True)[1]
    if (count := group.max() + 1) < len(shares):
        raise InputError(f"{count} groups cannot make {len(shares)} parts.")
    # A last label, which every row has, balances the sizes.
    marks = np.ones((n, 1), np.int32) if L is None else np.c_[L, np.ones(n, np.int32)]
    held = np.zeros((count, marks.shape[1]), np.int32)
    np.add.at(held, group, marks)
    totals = held.sum(axis=0)
    rarest = np.where(held > 0, totals, n + 1).argmin(axis=1)
    wanted, part = np.outer(shares, totals), np.empty(count, int)
    urgency = 1 / np.maximum(totals, 1)
    urgency[-1] *= 3
    # Among groups of equal rarity the larger tend to come first, so that the parts can even out.
    sizes = held[:, -1] * rng.uniform(1, 4, count)
    for unit in np.lexsort((-sizes, rarest, totals[rarest])).tolist():
        part[unit] = (wanted @ (held[unit] * urgency)).argmax()
        wanted[part[unit]] -= held[unit]
    return part[group]
