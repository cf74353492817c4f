"""0/1 labels as votes of uncertain weight, added to what was expected of the row."""

from typing import NamedTuple

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.expectation import Expectation
from leaml_cli.numerics.distributions import softmax


class Reading(NamedTuple):
    """How much each clue counts."""

    frequency: float
    features: float
    companions: float
    ticks: float  # ln of the weight of a usual row's ticks, where the expectation weighs 1
    growth: float  # that weight grows as the number of ticks to this power


def usual_count(L: Array) -> float:
    """The mean number of labels on the rows that have any."""
    counts = L.sum(axis=1)
    return float(counts[counts > 0].mean()) if counts.any() else 1.0


def read_ticks(reading: Reading, expectation: Expectation, L: Array, usual: float) -> Array:
    """The mean of a Dirichlet law about the expectation, once the row's ticks are added to it."""
    expected = softmax(
        reading.frequency * expectation.frequency
        + reading.features * expectation.features
        + reading.companions * expectation.companions
    )
    counts = L.sum(axis=1, keepdims=True)
    some = np.maximum(counts, 1)
    each = np.exp(reading.ticks) * (some / usual) ** reading.growth / some
    return (expected + each * L) / (1 + each * counts)
