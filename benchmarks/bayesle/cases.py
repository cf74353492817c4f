"""Data sets with 0/1 labels and true distributions, on which BayesLE is fitted and judged."""

from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.bayesle.raters import WAYS
from benchmarks.bayesle.simulator import simulate, tagged
from leaml_cli.arrays import Array, Matrix
from leaml_cli.datasets.loading import load
from leaml_cli.numerics.distributions import normalise

_RATED_BY_PEOPLE = ("SJAFFE", "SBU_3DFE", "Movie", "Natural_Scene")
_ROWS = 2500


class Case(NamedTuple):
    name: str
    source: str  # cases of one source share their items or their raters
    way: str  # "natural", or one of WAYS
    rule: str  # the rule that a user who knew the way would give
    X: Matrix
    L: Array
    truth: Array


def natural(folder: Path) -> list[Case]:
    """The sets whose labels people made: .npz files with features, logicalLabel and labels."""
    cases = []
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as file:
            X, L, D = (file[key].astype(float) for key in ("features", "logicalLabel", "labels"))
        rule = "rater" if path.stem.endswith("rater") else "agreed"
        cases.append(Case(path.stem, path.stem.split("_")[0], "natural", rule, X, L, normalise(D)))
    return cases


def relabelled(real: list[Case], first: int = 0, generated: int = 10) -> Iterator[Case]:
    """Real and generated truths, each labelled in every simulated way. Blank rows are dropped."""
    rng = np.random.default_rng(first)
    truths = [(c.name, c.source, c.X, c.truth) for c in {c.source: c for c in real}.values()]
    for name in _RATED_BY_PEOPLE:
        data = load(name)
        truths.append((name, name, data.X, data.truth))
    # People's distributions are seldom as flat as the flattest that the simulator makes.
    likely = (s for s in map(simulate, count(first)) if 0.6 < s.scale < 2.5)
    wide = islice((s for s in likely if s.truth.shape[1] > 5), generated)
    truths += [(f"{s.family} {i}", "generated", s.X, s.truth) for i, s in enumerate(wide)]
    truths += [(f"{c} tags", "generated", *tagged(rng, c)) for c in (25, 50, 120, 400)]
    for name, source, X, truth in truths:
        D = normalise(truth[:_ROWS].astype(float))
        for way, (rule, label) in WAYS.items():
            L = label(rng, D).astype(float)
            kept = np.flatnonzero(L.any(axis=1))
            if way != "top 2 or 3" or D.shape[1] > 4:
                yield Case(name, source, way, rule, X[kept], L[kept], D[kept])
