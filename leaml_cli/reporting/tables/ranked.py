"""The papers' table of one metric: data sets by methods, with value(rank) in each cell."""

import numpy as np

from leaml_cli.evaluation.friedman import friedman
from leaml_cli.evaluation.metrics import Metric
from leaml_cli.evaluation.ranks import ALPHA
from leaml_cli.evaluation.scores import Grid
from leaml_cli.reporting.study import Study
from leaml_cli.reporting.tables.table import GAP, Table, count, listing, number, strong


def ranked_table(study: Study, metric: str, decimals: int | None = None) -> Table:
    grid = study.grid(metric)
    if decimals is None:
        decimals = 3 if grid.metric.kind == "cost" else 4
    ranks = np.full(grid.mean.shape, np.nan)
    ranks[np.ix_(grid.complete, grid.ranked)] = grid.ranks
    best = ranks == np.fmin.reduce(ranks, axis=1, keepdims=True)
    spread = bool(np.isfinite(grid.std).any())

    def cell(i: int, j: int) -> str:
        text = number(grid.mean[i, j], decimals)
        text += "" if np.isnan(grid.std[i, j]) else f"±{grid.std[i, j]:.{decimals}f}"
        return strong(text + ("" if np.isnan(ranks[i, j]) else f"({ranks[i, j]:g})"), best[i, j])

    columns = range(len(grid.methods))
    averages = [grid.average_ranks.get(method, np.nan) for method in grid.methods]
    least = min(grid.average_ranks.values(), default=0)
    names = [study.plain_label(method) for method in grid.methods]
    parts = {"": grid.mean, **({" std": grid.std} if spread else {}), " rank": ranks}
    records: list[dict[str, object]] = [
        {"dataset": dataset}
        | {names[j] + part: values[i, j] for part, values in parts.items() for j in columns}
        for i, dataset in enumerate(grid.datasets)
    ]
    records.append({"dataset": "Average rank"} | {f"{names[j]} rank": averages[j] for j in columns})
    shown = f"Mean ± standard deviation over {grid.splits.max()} splits" if spread else "Values"
    table = Table(
        name=grid.metric.name,
        caption=f"{heading(grid.metric)}, from {study.source}. {shown}, with ranks in brackets.",
        header=["Data set", *map(study.label, grid.methods)],
        rows=[[name, *(cell(i, j) for j in columns)] for i, name in enumerate(grid.datasets)],
        footer=[["Average rank", *(strong(number(rank, 2), rank == least) for rank in averages)]],
        records=records,
        notes=[_friedman_note(grid), *gap_notes(grid), *_split_notes(study, grid), *study.legend()],
    )
    return study.stamped(table)


def heading(metric: Metric, short: bool = False) -> str:
    return f"{metric.name if short else metric.title} {'↑' if metric.higher_is_better else '↓'}"


def gap_notes(grid: Grid) -> list[str]:
    """What the ranks and tests were computed on, if not on everything."""
    notes = []
    if empty := [
        m for m, splits in zip(grid.methods, grid.splits.T, strict=True) if not splits.any()
    ]:
        notes.append(f"Not ranked, for want of any value: {listing(empty)}.")
    gaps = []
    for i in np.flatnonzero(~grid.complete):
        missing = [grid.methods[j] for j in np.flatnonzero(grid.ranked & (grid.splits[i] == 0))]
        lacking = listing(missing, 3) if grid.splits[i].any() else "any method"
        gaps.append(f"{grid.datasets[i]} (no value for {lacking})")
    if gaps and grid.ranked.any():
        notes.append(
            f"{GAP} is a missing value. Ranks and tests use {grid.shape[0]} of the "
            f"{count(len(grid.datasets), 'data set')}, and leave out {listing(gaps, 6)}."
        )
    return notes


def _friedman_note(grid: Grid) -> str:
    if not grid.testable:
        return "The Friedman test needs at least two methods on two data sets."
    test, (n, k) = friedman(grid.ranks), grid.shape
    return (
        f"Friedman F = {number(test.statistic, 3)}, critical value {number(test.critical, 3)} "
        f"(α = {ALPHA}, {k} methods, {n} data sets)."
    )


def _split_notes(study: Study, grid: Grid) -> list[str]:
    most = grid.splits.max(axis=1)
    short = [
        f"{grid.methods[j]} on {grid.datasets[i]} ({grid.splits[i, j]} of {most[i]})"
        for i, j in np.argwhere((grid.splits > 0) & (grid.splits < most[:, None]))
        if "quoted" not in study.methods[grid.methods[j]]
    ]
    return [f"Averaged over fewer splits: {listing(short, 6)}."] if short else []
