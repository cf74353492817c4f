"""Our value beside each printed one, with a verdict."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from statistics import fmean

from leaml_cli.evaluation.metrics import METRICS
from leaml_cli.evaluation.scores import Score
from leaml_cli.papers.audit import Violation, audit
from leaml_cli.papers.conventions import miss
from leaml_cli.papers.explanations import Derived, derived_figures
from leaml_cli.papers.pairing import Pairing

TOLERANCE = 0.05


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    DIFFERS = "differs"
    IMPOSSIBLE = "printed value impossible"
    TIME = "another machine"


@dataclass(frozen=True)
class Explanation:
    """Another convention, under which our predictions give the printed value."""

    convention: str
    value: float


@dataclass(frozen=True)
class Judgement:
    dataset: str
    method: str
    printed: Score
    ours: float
    verdict: Verdict
    explanation: Explanation | None
    remarks: list[str]


@dataclass(frozen=True, eq=False)
class Comparison:
    pairing: Pairing
    tolerance: float = TOLERANCE

    @cached_property
    def derived(self) -> Derived:
        return derived_figures(self.pairing) if self.pairing.paper.in_depth else Derived()

    @cached_property
    def cells(self) -> list[Judgement]:
        """Every printed cell that was run, once for each of our columns that repeats it."""
        return [
            self._judge(dataset, method, printed)
            for printed in self.pairing.paper.scores
            for dataset in _ours(printed.dataset, self.pairing.datasets)
            for method in _ours(printed.method, self.pairing.methods)
            if (dataset, method, printed.metric) in self._means
        ]

    @cached_property
    def _means(self) -> dict[tuple[str, str, str], float]:
        splits: dict[tuple[str, str, str], list[float]] = {}
        for score in self.pairing.run.scores():
            if score.dataset in self.pairing.datasets and score.method in self.pairing.methods:
                splits.setdefault(score[:3], []).append(score.value)
        return {cell: fmean(values) for cell, values in splits.items()}

    @cached_property
    def _violations(self) -> list[Violation]:
        return audit(self.pairing.paper.scores).violations

    def _judge(self, dataset: str, method: str, printed: Score) -> Judgement:
        ours = self._means[dataset, method, printed.metric]
        broken = [f"breaks {v.rule}" for v in self._violations if printed in v.scores]
        timed = METRICS[printed.metric].kind == "cost"
        # Of two cells that cannot both be right, one that we reproduce is not at fault.
        if not timed and miss(ours, printed) <= self.tolerance:
            return Judgement(dataset, method, printed, ours, Verdict.REPRODUCED, None, [])
        otherwise = Verdict.TIME if timed else Verdict.DIFFERS
        verdict = Verdict.IMPOSSIBLE if broken else otherwise
        matches = [
            (float(gap), explanation)
            for explanation in self._alternatives(dataset, method, printed)
            if (gap := miss(explanation.value, printed)) <= self.tolerance
        ]
        nearest = min(matches, key=lambda match: match[0])[1] if matches else None
        remarks = [*broken, *([] if timed else self._coincidences(dataset, printed))]
        return Judgement(dataset, method, printed, ours, verdict, nearest, remarks)

    def _alternatives(self, dataset: str, method: str, printed: Score) -> Iterator[Explanation]:
        for convention, scores in (
            self.derived.alternatives.get(dataset, {}).get(method, {}).items()
        ):
            if (value := scores.get(printed.metric)) is None:
                continue
            moves = printed.metric == "coverage" and value > 0
            if moves and (places := round(math.log10(value / printed.value))):
                yield Explanation(f"{convention}, point moved", value / 10**places)
            else:
                yield Explanation(convention, value)

    def _coincidences(self, dataset: str, printed: Score) -> Iterator[str]:
        """What the printed value agrees with, whatever our predictions are."""
        if row := self.derived.uniform_rows.get(dataset, {}).get(printed.method):
            yield f"matches uniform on row {row}"
        labels = self.derived.labels_with_both_classes.get(dataset)
        if labels and printed.metric == "one_error":
            whole = round(printed.value * labels)
            if round(whole / labels, 4) == round(printed.value, 4):
                yield f"is {whole}/{labels} of the labels"


def _ours(printed: str, names: dict[str, str]) -> list[str]:
    return [name for name, stands_for in names.items() if stands_for == printed]
