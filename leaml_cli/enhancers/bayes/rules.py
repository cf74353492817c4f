"""Which rule made the logical labels, and so what a row's label count says."""

from typing import Literal

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.notes import note

Rule = Literal["mass", "top_k", "unknown"]

# Exact ties and slips break the mass rule in a few rows of data that otherwise follows it.
TOLERATED_SHARE = 0.05


def most_labels(labels: int, threshold: float) -> int:
    """The count that the mass rule gives to a nearly uniform row. No other row gets more."""
    return int(np.ceil(round(threshold * labels, 9)))


def fits_mass_rule(L: Array, threshold: float) -> Array:
    """The rows whose label count the mass rule can give."""
    counts = L.sum(axis=1)
    return (counts >= 1) & (counts <= most_labels(L.shape[1], threshold))


def detect_rule(L: Array, threshold: float) -> Rule:
    counts = np.unique(L.sum(axis=1))
    # Under the mass rule a count varies with the row's peakedness, unless all rows are flat.
    if len(counts) == 1 and 0 < counts[0] != most_labels(L.shape[1], threshold):
        note(f"Every row has {counts[0]:g} of the labels, so BayesLE reads them as the top k.")
        return "top_k"
    if (broken := 1 - fits_mass_rule(L, threshold).mean()) > TOLERATED_SHARE:
        note(
            f"{broken:.0%} of the rows have no label, or more than the mass rule allows, so "
            "BayesLE uses only the labels' order."
        )
        return "unknown"
    return "mass"


def counted_rows(L: Array, rule: Rule, threshold: float) -> Array:
    """The rows whose label count is evidence of their scale."""
    if rule != "mass":
        return np.zeros(len(L), bool)
    counted = fits_mass_rule(L, threshold)
    if not counted.all():
        note(
            f"The mass rule cannot give the label count of {np.sum(~counted):,} of the "
            f"{len(L):,} rows. For those, BayesLE uses only the labels' order."
        )
    return counted
