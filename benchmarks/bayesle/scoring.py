"""What BayesLE's benchmarks share."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.bayesle import BayesLE
from leaml_cli.evaluation.metrics import METRICS, score_distributions


def as_error(metric: str, value: float) -> float:
    return 1 - value if METRICS[metric].higher_is_better else value


def errors(truth: Array, estimate: Array) -> pd.Series:
    """The six metrics, with 1 - value for the two similarities."""
    return pd.Series({m: as_error(m, v) for m, v in score_distributions(truth, estimate).items()})


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.log(list(values)).mean()))


def two_errors(truth: Array, estimate: Array) -> Array:
    """The Chebyshev distance and the KL divergence."""
    divergence = rel_entr(truth, np.maximum(estimate, np.finfo(float).eps)).sum(axis=1)
    return np.array([abs(truth - estimate).max(axis=1).mean(), divergence.mean()])


def coverage(model: BayesLE, truth: Array) -> float:
    """The share of the unrated rows' true degrees that lie inside their 90% intervals."""
    lower, upper = model.intervals(0.9)
    return np.delete((lower <= truth) & (truth <= upper), model.rated_rows_, axis=0).mean()


def with_rated(
    model: BayesLE, X: Matrix, L: Array, truth: Array, count: int, seed: int
) -> tuple[BayesLE, Array]:
    """The model fitted with `count` random rated rows, and the other rows."""
    rated, others = np.split(np.random.default_rng(seed).permutation(len(L)), [count])
    return model.fit(X, L, rated=dict(zip(rated, truth[rated], strict=True))), others


def show(table: pd.DataFrame, digits: int = 3) -> None:
    print(table.to_markdown(floatfmt=f".{digits}f"), end="\n\n", flush=True)
