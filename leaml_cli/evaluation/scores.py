"""Scores in long form, and one metric's scores as a ranked grid."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from leaml_cli.evaluation.metrics import Metric
from leaml_cli.evaluation.ranks import rank_rows


class Score(NamedTuple):
    dataset: str
    method: str
    metric: str
    value: float
    split: str = ""
    decimals: int | None = None  # as printed; None for a value at full precision
    truth: str = ""  # the use that its method made of the truth: "tuned", "trained" or "rated"

    @property
    def rounding(self) -> float:
        """How far printing may have moved the value."""
        return 0.0 if self.decimals is None else 0.5 * 10.0**-self.decimals

    @property
    def text(self) -> str:
        if self.decimals is None or not 0 <= self.decimals <= 8:
            return f"{self.value:.6g}"
        return f"{self.value:.{self.decimals}f}"


@dataclass(frozen=True)
class Grid:
    """One metric, as (data sets, methods) arrays over the splits. A gap is NaN.

    Ranks are taken on the data sets for which every ranked method has a value.
    """

    metric: Metric
    datasets: list[str]
    methods: list[str]
    mean: NDArray
    std: NDArray
    splits: NDArray
    unranked: Collection[str] = ()

    @classmethod
    def of(
        cls,
        scores: Iterable[Score],
        metric: Metric,
        datasets: list[str],
        methods: list[str],
        unranked: Collection[str] = (),
    ) -> Self:
        cells: dict[tuple[str, str], list[float]] = {}
        for score in scores:
            if score.metric == metric.name:
                cells.setdefault((score.dataset, score.method), []).append(score.value)
        mean, std = np.full((2, len(datasets), len(methods)), np.nan)
        splits = np.zeros(mean.shape, dtype=int)
        for i, j in np.ndindex(mean.shape):
            if values := cells.get((datasets[i], methods[j])):
                mean[i, j], splits[i, j] = sum(values) / len(values), len(values)
                if len(values) > 1 and np.isfinite(mean[i, j]):
                    std[i, j] = np.std(values, ddof=1)
        return cls(metric, datasets, methods, mean, std, splits, unranked)

    @cached_property
    def ranked(self) -> NDArray:
        """Which methods are ranked."""
        return (self.splits.sum(axis=0) > 0) & [name not in self.unranked for name in self.methods]

    @cached_property
    def complete(self) -> NDArray:
        """Which data sets they are ranked on."""
        return np.logical_and(self.splits[:, self.ranked].all(axis=1), self.ranked.any())

    @property
    def shape(self) -> tuple[int, int]:
        """How many data sets and methods are ranked."""
        return int(self.complete.sum()), int(self.ranked.sum())

    @property
    def testable(self) -> bool:
        return min(self.shape) >= 2

    @cached_property
    def ranks(self) -> NDArray:
        """The ranks, of shape `self.shape`."""
        return rank_rows(self.mean[self.complete][:, self.ranked], self.metric.higher_is_better)

    @cached_property
    def average_ranks(self) -> dict[str, float]:
        if not self.complete.any():
            return {}
        names = (name for name, ranked in zip(self.methods, self.ranked, strict=True) if ranked)
        return dict(zip(names, self.ranks.mean(axis=0).tolist(), strict=True))

    def values(self, method: str) -> NDArray:
        """A method's values on the ranked data sets."""
        return self.mean[self.complete, self.methods.index(method)]

    def gains(self, method: str, other: str) -> NDArray:
        """By how much `method` is better than `other` on each ranked data set."""
        # An infinite loss, as KL can be, is just a very large one.
        a, b = (np.clip(self.values(name), -1e300, 1e300) for name in (method, other))
        return a - b if self.metric.higher_is_better else b - a
