"""The tables of tests: Friedman, Bonferroni-Dunn and Nemenyi, and Bayesian signed-rank."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Self

from leaml_cli.errors import InputError
from leaml_cli.evaluation import ranks
from leaml_cli.evaluation.friedman import friedman
from leaml_cli.evaluation.scores import Grid
from leaml_cli.evaluation.signed_rank import DRAWS, Posterior, signed_rank
from leaml_cli.names import resolve
from leaml_cli.reporting.study import Study
from leaml_cli.reporting.tables.ranked import gap_notes, heading
from leaml_cli.reporting.tables.table import GAP, Table, listing, number, strong


class UntestableError(InputError):
    """There are too few methods or data sets to test."""


@dataclass(frozen=True)
class Significance:
    """The tests of a study's metrics, around one control method."""

    study: Study
    grids: list[Grid]
    control: str
    rope: float | None = None
    alpha: float = ranks.ALPHA
    control_was_best: bool = False

    @classmethod
    def of(
        cls,
        study: Study,
        metrics: Iterable[str] = (),
        control: str | None = None,
        rope: float | None = None,
        alpha: float = ranks.ALPHA,
    ) -> Self:
        """With no `control` named, it is the user's own method, or else the best ranked."""
        if not 0 < alpha < 1:
            raise InputError(f"alpha is {alpha}, but should be between 0 and 1.")
        asked = [study.grid(name) for name in metrics or study.metrics]
        if not (grids := [grid for grid in asked if grid.testable]):
            needs = f"The tests need at least two methods on two data sets, in {study.source}."
            raise UntestableError(" ".join([needs, *gap_notes(asked[0])]))
        judges = [grid for grid in grids if grid.metric.kind != "cost"] or grids
        ranked = [m for m in study.methods if any(m in grid.average_ranks for grid in judges)]
        if control is not None:
            if (control := resolve(control, study.methods, "method")) not in ranked:
                raise InputError(f"{control} is not ranked, so cannot be the control.")
            return cls(study, grids, control, rope, alpha)
        own = [method for method in ranked if "user" in study.methods[method]]
        best = min(
            own or ranked,
            key=lambda m: (fmean(g.average_ranks.get(m, g.shape[1]) for g in judges), m),
        )
        return cls(study, grids, best, rope, alpha, control_was_best=len(own) != 1)

    def rope_of(self, grid: Grid) -> float:
        return grid.metric.rope if self.rope is None else self.rope

    def bonferroni_dunn(self, grid: Grid) -> float:
        return ranks.bonferroni_dunn(grid.shape[1], grid.shape[0], self.alpha)

    def nemenyi(self, grid: Grid) -> float:
        return ranks.nemenyi(grid.shape[1], grid.shape[0], self.alpha)

    @cached_property
    def posteriors(self) -> dict[str, dict[str, Posterior]]:
        """The control against each other method, by metric and then by method."""
        return {
            grid.metric.name: {
                other: signed_rank(grid.gains(self.control, other), self.rope_of(grid))
                for other in grid.average_ranks
                if other != self.control and self.control in grid.average_ranks
            }
            for grid in self.grids
        }

    def tables(self) -> list[Table]:
        makers = (_friedman, _bonferroni_dunn, _nemenyi, _bayesian)
        return [self.study.stamped(make(self)) for make in makers]


def significance_tables(
    study: Study,
    metrics: Iterable[str] = (),
    control: str | None = None,
    rope: float | None = None,
    alpha: float = ranks.ALPHA,
) -> list[Table]:
    """The tables that `leaml stats` prints."""
    return Significance.of(study, metrics, control, rope, alpha).tables()


def _friedman(tests: Significance) -> Table:
    rows, records = [], []
    for grid in tests.grids:
        test, (n, k) = friedman(grid.ranks, tests.alpha), grid.shape
        p = "< 1e-16" if test.p_value < 1e-16 else f"{test.p_value:.2g}"
        figures = (number(test.statistic, 3), number(test.critical, 3), p, test.distribution)
        verdict = "yes" if test.significant else "no"
        rows.append([heading(grid.metric), str(k), str(n), *figures, verdict])
        records.append({"metric": grid.metric.name, "methods": k, "datasets": n} | vars(test))
    gaps: dict[str, list[str]] = {}
    for grid in tests.grids:
        for note in gap_notes(grid):
            gaps.setdefault(note, []).append(grid.metric.name)
    return Table(
        name="friedman",
        caption=(
            f"Friedman test in Iman and Davenport's F form, at α = {tests.alpha}, "
            f"from {tests.study.source}."
        ),
        header=[
            "Metric",
            "Methods",
            "Data sets",
            "F",
            "Critical value",
            "p",
            "From",
            "Ranks differ",
        ],
        rows=rows,
        records=records,
        notes=[*(f"{listing(of)}: {note}" for note, of in gaps.items()), _independence(tests)],
    )


def _bonferroni_dunn(tests: Significance) -> Table:
    study, control, (n, k) = tests.study, tests.control, tests.grids[0].shape
    rows = []
    records: list[dict[str, object]] = []
    for method in study.methods:
        rows.append(row := [study.label(method)])
        for grid in tests.grids:
            rank, cd = grid.average_ranks.get(method), tests.bonferroni_dunn(grid)
            if rank is None:
                row.append(GAP)
                continue
            differs = ranks.differ(rank, grid.average_ranks.get(control, rank), cd)
            mark = " •" if rank > grid.average_ranks.get(control, rank) else " ◦"
            best = rank == min(grid.average_ranks.values())
            row.append(strong(number(rank, 2) + mark * differs, best))
            records.append(
                _record(tests, grid, method) | {"rank": rank, "cd": cd, "differs": differs}
            )
    quantile = ranks.bonferroni_dunn_quantile(k, tests.alpha)
    return Table(
        name="bonferroni_dunn",
        caption=(
            f"Average ranks, from {study.source}. • {control} is better than this method, and ◦ "
            f"worse, by the Bonferroni-Dunn test at α = {tests.alpha}."
        ),
        header=["Method", *(heading(grid.metric, short=True) for grid in tests.grids)],
        rows=rows,
        footer=[["CD", *(number(tests.bonferroni_dunn(grid), 3) for grid in tests.grids)]],
        records=records,
        notes=[
            f"For {k} methods on {n} data sets, CD = {tests.bonferroni_dunn(tests.grids[0]):.3f}, "
            f"from the quantile q = {quantile:.3f}.",
            *_control_notes(tests),
            *study.legend(),
        ],
    )


def _nemenyi(tests: Significance) -> Table:
    study, rows = tests.study, []
    records: list[dict[str, object]] = []
    letters: dict[str, dict[str, str]] = {}
    for grid in tests.grids:
        groups = ranks.groups(grid.average_ranks, cd := tests.nemenyi(grid))
        letters[grid.metric.name] = {}
        for method, rank in grid.average_ranks.items():
            names = "".join(_letter(i) for i, group in enumerate(groups) if method in group)
            letters[grid.metric.name][method] = names or "none"
            records.append(
                {"metric": grid.metric.name, "method": study.plain_label(method)}
                | {"rank": rank, "cd": cd, "groups": names}
            )
    for method in study.methods:
        rows.append([study.label(method), *(of.get(method, GAP) for of in letters.values())])
    return Table(
        name="nemenyi",
        caption=(
            f"Nemenyi test at α = {tests.alpha}, from {study.source}. Two methods differ if they "
            "share no letter; group a has the best ranks."
        ),
        header=["Method", *(heading(grid.metric, short=True) for grid in tests.grids)],
        rows=rows,
        footer=[["CD", *(number(tests.nemenyi(grid), 3) for grid in tests.grids)]],
        records=records,
    )


def _bayesian(tests: Significance) -> Table:
    study, rows = tests.study, []
    records: list[dict[str, object]] = []
    for method in (method for method in study.methods if method != tests.control):
        rows.append(row := [study.label(method)])
        for grid in tests.grids:
            if (p := tests.posteriors[grid.metric.name].get(method)) is None:
                row.append(GAP)
                continue
            row.append(f"{p.verdict} [{p.win:.3f}, {p.tie:.3f}, {p.lose:.3f}]")
            records.append(
                _record(tests, grid, method)
                | {"rope": tests.rope_of(grid), "win": p.win, "tie": p.tie, "lose": p.lose}
                | {"verdict": p.verdict}
            )
    ropes = {grid.metric.name: f"{tests.rope_of(grid):g}" for grid in tests.grids}
    stated = ", ".join(
        set(ropes.values()) if len(set(ropes.values())) == 1 else map(" ".join, ropes.items())
    )
    return Table(
        name="bayesian",
        caption=(
            f"Bayesian signed-rank test of {tests.control} against each method, from "
            f"{study.source}: the likeliest outcome, and the probabilities of [win, tie, lose]. "
            f"Rope: {stated}."
        ),
        header=["Against", *(heading(grid.metric, short=True) for grid in tests.grids)],
        rows=rows,
        records=records,
        notes=[
            f"A win means that {tests.control} is better. {DRAWS:,} draws.",
            _independence(tests),
        ],
    )


def _record(tests: Significance, grid: Grid, method: str) -> dict[str, object]:
    label = tests.study.plain_label
    return {"metric": grid.metric.name, "method": label(method), "control": label(tests.control)}


def _letter(index: int) -> str:
    return chr(ord("a") + index % 26) + (str(index // 26) if index >= 26 else "")


def _control_notes(tests: Significance) -> list[str]:
    chosen = (
        f"{tests.control} is the control because it ranks best, and a control chosen by the "
        "results flatters itself. Name one with --control."
    )
    return [chosen] if tests.control_was_best else []


def _independence(tests: Significance) -> str:
    shared = len(tests.study.sharing_features())
    but = f", but the {shared} Yeast sets share one feature matrix" if shared > 1 else ""
    return f"The tests assume independent data sets{but}."
