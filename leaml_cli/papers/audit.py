"""Finding scores that no predictions could have.

Each rule holds for any two distributions, and is linear or convex, so holds for averages too.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import multimode

from leaml_cli.evaluation.metrics import METRICS
from leaml_cli.evaluation.scores import Score

# Distributions that were kept in single precision sum to 1 only this closely.
_SLACK = 1e-6


@dataclass(frozen=True)
class Rule:
    text: str
    metrics: tuple[str, ...]
    # Whether it can hold, given the (lowest, highest) value that each printed figure stands for.
    can_hold: Callable[..., bool]


def _range(metric: str) -> Rule:
    low, high = METRICS[metric].bounds
    text = f"{metric} ≥ {low}" if math.isinf(high) else f"{low} ≤ {metric} ≤ {high}"
    return Rule(text, (metric,), lambda value: value[1] >= low and value[0] <= high)


RULES = (
    # 1 - intersection is all the mass that has to move, and cheb is one label's part of it.
    Rule(
        "cheb + intersection ≤ 1",
        ("cheb", "intersection"),
        lambda cheb, intersection: cheb[0] + intersection[0] <= 1,
    ),
    # They are the 2-norm and the 1-norm of one vector.
    Rule(
        "clark ≤ canberra", ("clark", "canberra"), lambda clark, canberra: clark[0] <= canberra[1]
    ),
    # Pinsker's inequality, which holds whichever way round KL is taken.
    Rule(
        "kl ≥ 2(1 − intersection)²",
        ("kl", "intersection"),
        lambda kl, intersection: kl[1] >= 2 * (1 - min(1, max(0, intersection[1]))) ** 2,
    ),
    *map(_range, METRICS),
)


@dataclass(frozen=True)
class Violation:
    """Scores of one method on one data set, of which at least one is wrong."""

    rule: str
    scores: tuple[Score, ...]


@dataclass(frozen=True)
class Audit:
    violations: list[Violation]
    checks: int


def audit(scores: Sequence[Score], decimals: int | None = None) -> Audit:
    """Check every rule that the scores allow, giving each the benefit of its rounding.

    A figure is trusted to the decimals that it shows, but to no more than `decimals`: by default
    the number that most of its metric's figures show.
    """
    shown: dict[str, list[int]] = {}
    for score in scores:
        if score.decimals is not None:
            shown.setdefault(score.metric, []).append(score.decimals)
    trusted = {m: min(multimode(shown[m])) if decimals is None else decimals for m in shown}

    def interval(score: Score) -> tuple[float, float]:
        most = trusted.get(score.metric, decimals)
        margin = max(score.rounding, score._replace(decimals=most).rounding) + _SLACK
        return score.value - margin, score.value + margin

    cells: dict[tuple[str, str, str], dict[str, Score]] = {}
    for score in scores:
        cells.setdefault((score.dataset, score.method, score.split), {})[score.metric] = score
    violations, checks = [], 0
    for rule in RULES:
        for cell in cells.values():
            if all(metric in cell for metric in rule.metrics):
                checks += 1
                involved = tuple(cell[metric] for metric in rule.metrics)
                if not rule.can_hold(*map(interval, involved)):
                    violations.append(Violation(rule.text, involved))
    return Audit(violations, checks)
