"""What a report opens with: who leads, by how much, and whether that is significant."""

import numpy as np

from leaml_cli.evaluation import ranks
from leaml_cli.evaluation.friedman import friedman
from leaml_cli.evaluation.scores import Grid
from leaml_cli.evaluation.signed_rank import signed_rank
from leaml_cli.reporting.study import Study
from leaml_cli.reporting.tables.ranked import heading
from leaml_cli.reporting.tables.table import GAP, Table, count, listing, number


def findings(
    study: Study, grids: list[Grid], rope: float | None, alpha: float
) -> tuple[str, list[Table]]:
    """A sentence, and a row for each metric."""
    grids = [grid for grid in grids if grid.metric.kind != "cost" and len(grid.average_ranks) > 1]
    if not grids:
        return "", []
    leads: dict[str, list[str]] = {}
    for grid in grids:
        best = min(grid.average_ranks.values())
        first = [study.label(m) for m, rank in grid.average_ranks.items() if rank == best]
        who = f"{first[0]} has" if len(first) == 1 else f"{listing(first)} share"
        leads.setdefault(who, []).append(grid.metric.name)
    text = " ".join(f"{who} the best average rank on {listing(of)}." for who, of in leads.items())
    n, k = grids[0].shape
    table = Table(
        name="findings",
        caption=f"The two best of {k} methods on {count(n, 'data set')}, with their average ranks.",
        header=[
            "Metric",
            "First",
            "Second",
            "Error",
            "Better on",
            "P(win)",
            "Significantly ahead of",
        ],
        rows=[_row(study, grid, rope, alpha) for grid in grids],
        records=[],
        notes=[
            "Error: the first's against the second's, in geometric mean over the data sets. For a "
            "similarity it is 1 − value. P(win): the signed-rank test's probability that the first "
            "is better by more than the rope, the least difference that matters. Significantly "
            f"ahead: by the Friedman and Nemenyi tests, at α = {alpha}.",
            *study.legend(),
        ],
        words={0, 1, 2, 6},
    )
    return text, [table]


def _row(study: Study, grid: Grid, rope: float | None, alpha: float) -> list[str]:
    rank, (n, k) = grid.average_ranks, grid.shape
    first, second = sorted(rank, key=rank.__getitem__)[:2]
    gains, ahead, of_use = grid.gains(first, second), "too few data sets to test", GAP
    if grid.testable:
        cd = ranks.nemenyi(k, n, alpha) if friedman(grid.ranks, alpha).significant else np.inf
        behind = sum(ranks.differ(rank[first], other, cd) for other in rank.values())
        ahead = f"{behind} of {k - 1}" + (", but not the second" if 0 < behind < k - 1 else "")
        of_use = number(signed_rank(gains, grid.metric.rope if rope is None else rope).win, 2)
    names = [f"{study.label(method)} ({rank[method]:.2f})" for method in (first, second)]
    better = f"{np.sum(gains > 0)} of {n}"
    return [heading(grid.metric), *names, _change(grid, first, second), better, of_use, ahead]


def _change(grid: Grid, first: str, second: str) -> str:
    errors = np.array([grid.values(first), grid.values(second)])
    if grid.metric.higher_is_better:
        errors = grid.metric.bounds[1] - errors if grid.metric.kind != "other" else 0 * errors
    if not (np.isfinite(errors) & (errors > 0)).all():
        return GAP
    return f"{np.exp(np.log(errors[0] / errors[1]).mean()) - 1:+.1%}"
