"""What a user should know before trusting an estimate, in plain sentences."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.calibration import Calibration
from leaml_cli.enhancers.bayes.expectation import Expectation
from leaml_cli.enhancers.bayes.rules import DESCRIPTIONS
from leaml_cli.evaluation.distribution_metrics import cheb
from leaml_cli.numerics.distributions import normalise, softmax
from leaml_cli.numerics.matrices import blocks

_FEW_RATED = 5


class Contradiction(NamedTuple):
    row: int
    marked: int  # the row's label that the features support least
    suggested: int  # the label that it lacks and that they support most
    margin: float  # the share that they give to `suggested`, less that of `marked`


def describe_rules(weights: Mapping[str, float], told: bool) -> str:
    if told:
        return f"As you said, the labels were read as {DESCRIPTIONS[next(iter(weights))]}."
    likely = sorted((name for name in weights if weights[name] >= 0.05), key=lambda n: -weights[n])
    parts = " or ".join(f"{DESCRIPTIONS[name]} ({weights[name]:.0%})" for name in likely)
    return f"Judging by their number on each row, the labels are {parts}."


def describe_votes(V: Array) -> str:
    fewest, most = V.sum(axis=1).min(), V.sum(axis=1).max()
    number = f"{most:,.0f}" if fewest == most else f"{fewest:,.0f} to {most:,.0f}"
    return (
        f"The labels were read as counts of votes, {number} a row. How peaked the rows are was "
        "learnt from how often a row's votes agree."
    )


def describe_features(expectation: Expectation, L: Array) -> str:
    rows = np.flatnonzero(L.any(axis=1))
    if not len(rows):
        return "No row has a label."
    favourites = expectation.predicted.argmax(axis=1)
    own = L[rows] == L[rows].max(axis=1, keepdims=True)  # with votes, the labels that have most
    hits, blind = np.mean(own[np.arange(len(rows)), favourites[rows]]), own.mean(axis=0).max()
    if hits <= blind and expectation.skill < 0.01:
        return "The features do not predict the labels, so the estimates rest on the labels alone."
    kind = "own" if L.max() == 1 else "most voted"
    return (
        f"From its features alone, a held-out row's likeliest label is among its {kind} in "
        f"{hits:.0%} of the rows. The commonest label is in {blind:.0%}."
    )


def describe_guess(P: Array) -> str:
    return (
        f"A row's top degree averages {P.max(axis=1).mean():.2f}. That peakedness is a guess, "
        "since 0/1 labels cannot show it. To settle it, rate about ten rows chosen at random, and "
        "give them as --rated FILE, or as rated= in Python."
    )


def describe_check(calibration: Calibration, L: Array) -> str:
    """The cross-validated error, beside that of estimates that need no model."""
    truth, L = calibration.truth, L[calibration.rows]
    estimates = (calibration.held_out, normalise(0 * L), softmax(np.sign(L)), normalise(L))
    ours, *others = (cheb(truth.T, P.T).mean() for P in estimates)
    return (
        f"Cross-validated on {len(L):,} rated row{'s' * (len(L) > 1)}, a row's worst degree is off "
        f"by {ours:.3f} on average. Equal degrees are off by {others[0]:.3f}, the labels' softmax "
        f"by {others[1]:.3f}, and the labels over their sum by {others[2]:.3f}."
        + (" So few rows say little: rate about ten." if len(L) < _FEW_RATED else "")
    )


def contradictions(expectation: Expectation, L: Array, count: int) -> list[Contradiction]:
    """The rows whose features most prefer a label that they lack to one that they have."""
    margins, pairs = np.empty(len(L)), np.empty((2, len(L)), int)
    for rows in blocks(*L.shape):
        shares, marked = expectation.predicted[rows], L[rows] > 0
        has = np.where(marked, np.maximum(shares, 0), np.inf)
        # A label that is merely common is no contradiction: the features must speak for it.
        lacks = np.where(~marked & (shares > np.exp(expectation.frequency)), shares.clip(0, 1), 0)
        margins[rows] = lacks.max(axis=1) - has.min(axis=1)
        pairs[:, rows] = has.argmin(axis=1), lacks.argmax(axis=1)
    worst = np.argsort(-margins, kind="stable")[:count].tolist()
    return [
        Contradiction(row, *pairs[:, row].tolist(), float(margins[row]))  # type: ignore[call-arg]
        for row in worst
        if margins[row] > 0
    ]
