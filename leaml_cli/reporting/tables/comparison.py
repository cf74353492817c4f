"""The tables that `leaml compare` prints."""

import csv
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from leaml_cli.evaluation.metrics import METRICS
from leaml_cli.evaluation.signed_rank import Posterior, signed_rank
from leaml_cli.papers.comparison import Comparison, Judgement, Verdict
from leaml_cli.papers.conventions import miss
from leaml_cli.papers.published import PUBLISHED
from leaml_cli.reporting.study import Study
from leaml_cli.reporting.tables.ranked import heading
from leaml_cli.reporting.tables.table import Table, listing, number

_JUDGED = (Verdict.REPRODUCED, Verdict.DIFFERS, Verdict.IMPOSSIBLE)
_YARDSTICK = (
    "The yardstick uses the truth: kernel ridge from the features and logical labels, trained on "
    "the true distributions of 80% of the rows and scored on the rest, in five folds. It is no "
    "method, and no proven bound."
)


def cell_table(comparison: Comparison, cells: Iterable[Judgement]) -> Table:
    paper, rows = comparison.pairing.paper, []
    records: list[dict[str, object]] = []
    for cell in cells:
        printed, why = cell.printed, cell.explanation
        remarks = [f"{why.convention}: {number(why.value)}"] if why else []
        rows.append(
            [
                *(printed.metric, cell.dataset, _label(comparison, cell.method)),
                *(number(cell.ours), printed.text, cell.verdict.removeprefix("printed value ")),
                "; ".join(remarks + cell.remarks),
            ]
        )
        records.append(
            {
                "paper": paper.name,
                "dataset": cell.dataset,
                "method": cell.method,
                "metric": printed.metric,
                "ours": cell.ours,
                "printed": printed.value,
                "verdict": cell.verdict,
                "convention": why and why.convention,
                "by_convention": why and why.value,
                "remarks": "; ".join(cell.remarks),
                "yardstick_using_truth": _yardstick(comparison, cell),
            }
        )
    table = Table(
        name=f"{paper.name}-cells",
        caption=f"Our values, from {_study(comparison).source}, beside those of {paper.name}.",
        header=["Metric", "Data set", "Method", "Ours", "Printed", "Verdict", "Explanation"],
        rows=rows,
        records=records,
        words={0, 1, 2, 5, 6},
    )
    return _study(comparison).stamped(table)


def overview(comparison: Comparison, cells: list[Judgement]) -> list[Table]:
    """The summary by method, and what else there is to say about the paper."""
    cells = [cell for cell in cells if METRICS[cell.printed.metric].kind != "cost"]
    tables = [_summary(comparison, cells), _reach(comparison, cells)]
    return [_study(comparison).stamped(table) for table in tables if table.rows]


def _summary(comparison: Comparison, cells: list[Judgement]) -> Table:
    pairing, manifest = comparison.pairing, comparison.pairing.run.manifest
    columns = ["Cells", "Reproduced", "Differs", "Impossible", "Explained"]

    def tally(own: list[Judgement]) -> list[int]:
        verdicts = Counter(cell.verdict for cell in own)
        return [len(own), *(verdicts[v] for v in _JUDGED), sum(bool(c.explanation) for c in own)]

    tallies = {
        method: tally([cell for cell in cells if cell.method == method])
        for method in dict.fromkeys(cell.method for cell in cells)
    }
    notes = [
        f"Reproduced: within {comparison.tolerance * 100:g}% of the printed error (1 − value where "
        "higher is better), after rounding. Impossible: not reproduced, and one of two printed "
        "values that no distributions can have together. Explained: not reproduced, but within "
        "that tolerance under another convention. Times are not judged.",
        *filter(None, [pairing.paper.remark]),
        *(
            f"{ours} stands beside the printed {printed}."
            for ours, printed in (pairing.datasets | pairing.methods).items()
            if ours != printed and any(ours in (cell.dataset, cell.method) for cell in cells)
        ),
        *_study(comparison)
        .only(methods=[m for m in pairing.methods if m in _study(comparison).methods])
        .legend(),
        *comparison.derived.notes,
    ]
    if pairing.paper.split and manifest.config["split"]["kind"] != pairing.paper.split:
        notes.append("This run does not use the paper's split.")
    if pairing.paper.name == "leaml-2023":
        notes.append(_table_11(comparison))
    return Table(
        name=f"{pairing.paper.name}-summary",
        caption=f"How {_study(comparison).source} compares with {pairing.paper.citation}.",
        header=["Method", *columns],
        rows=[[_label(comparison, method), *map(str, row)] for method, row in tallies.items()],
        footer=[["All", *map(str, tally(cells))]],
        records=[
            {"paper": pairing.paper.name, "method": method}
            | {name.lower().replace(" ", "_"): n for name, n in zip(columns, row, strict=True)}
            for method, row in tallies.items()
        ],
        notes=notes,
    )


def _reach(comparison: Comparison, cells: list[Judgement]) -> Table:
    """One metric's printed values beside the yardstick, and counts over all the metrics."""
    cells = [cell for cell in cells if _yardstick(comparison, cell) is not None]
    metric = METRICS[cells[0].printed.metric if cells else "cheb"]
    shown = {(c.dataset, c.method): c for c in cells if c.printed.metric == metric.name}
    datasets, methods = (list(dict.fromkeys(key[axis] for key in shown)) for axis in (0, 1))

    def beyond(method: str) -> str:
        own = [cell for cell in cells if cell.method == method]
        return f"{sum(_is_beyond(comparison, cell) for cell in own)}/{len(own)}"

    return Table(
        name=f"{comparison.pairing.paper.name}-yardstick",
        caption=f"{heading(metric)} as printed, beside a yardstick that uses the truth.",
        header=["Data set", "Yardstick (uses truth)", *methods],
        rows=[
            [
                dataset,
                number(comparison.derived.yardstick[dataset][metric.name]),
                *(shown[dataset, method].printed.text for method in methods),
            ]
            for dataset in datasets
        ],
        footer=[["Beyond it", "", *map(beyond, methods)]],
        records=[],
        notes=[
            _YARDSTICK,
            "Beyond it: the printed cells that are better than the yardstick by more than the "
            f"tolerance, over {listing(dict.fromkeys(cell.printed.metric for cell in cells))}.",
        ],
    )


def _table_11(comparison: Comparison) -> str:
    """The LEAML paper's signed-rank table, recomputed from its own Tables 3-8."""
    printed = Study.from_scores(comparison.pairing.paper.scores, "", "")
    grids = {metric: printed.grid(metric) for metric in printed.metrics}
    with (PUBLISHED / "leaml-2023-bayes.csv").open(encoding="utf-8") as file:
        table = list(csv.DictReader(file))

    def tests(rope: float) -> list[Posterior]:
        return [signed_rank(grids[r["metric"]].gains("LEAML", r["against"]), rope) for r in table]

    gap = max(
        abs(getattr(posterior, outcome) - float(row[outcome]))
        for posterior, row in zip(tests(0.0001), table, strict=True)
        for outcome in ("win", "tie", "lose")
    )
    ties = sum(posterior.verdict == "tie" for posterior in tests(0.01))
    return (
        f"Table 11, recomputed from the printed values: at a rope of 0.0001 its {len(table)} cells "
        f"are within {gap:.3f} of the print. At the stated rope of 0.01, {ties} become ties."
    )


def _yardstick(comparison: Comparison, cell: Judgement) -> float | None:
    return comparison.derived.yardstick.get(cell.dataset, {}).get(cell.printed.metric)


def _is_beyond(comparison: Comparison, cell: Judgement) -> bool:
    printed, value = cell.printed, comparison.derived.yardstick[cell.dataset][cell.printed.metric]
    better = (printed.value > value) == METRICS[printed.metric].higher_is_better
    return bool(better and miss(value, printed) > comparison.tolerance)


@lru_cache(maxsize=16)
def _study(comparison: Comparison) -> Study:
    return Study.from_run(comparison.pairing.run)


def _label(comparison: Comparison, method: str) -> str:
    study = _study(comparison)
    return study.label(method) if method in study.methods else method
