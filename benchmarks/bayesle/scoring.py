"""What the simulated and the real benchmark share."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayesle import BayesLE
from leaml_cli.evaluation.metrics import METRICS, score_distributions


def as_error(metric: str, value: float) -> float:
    return 1 - value if METRICS[metric].higher_is_better else value


def errors(truth: Array, estimate: Array) -> pd.Series:
    """The six metrics, with 1 - value for the two similarities."""
    return pd.Series({m: as_error(m, v) for m, v in score_distributions(truth, estimate).items()})


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.log(list(values)).mean()))


def coverage(model: BayesLE, truth: Array) -> Mapping[str, float]:
    """The share of true degrees inside their intervals, among all and among those above 0."""
    shares = {}
    for level in (0.5, 0.9):
        lower, upper = model.intervals(level)
        inside = (lower <= truth) & (truth <= upper)
        shares[f"in {level:.0%}"] = inside.mean()
    return {**shares, "in 90%, not 0": inside[truth > 0].mean()}


def show(table: pd.DataFrame, digits: int = 3) -> None:
    print(table.to_markdown(floatfmt=f".{digits}f"), end="\n\n", flush=True)
