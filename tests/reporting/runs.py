"""Stored runs with chosen contents."""

import csv
from datetime import UTC, datetime

import numpy as np

from leaml_cli.evaluation.metrics import score_classification, score_distributions
from leaml_cli.output import guard_formula
from leaml_cli.store.cells import Summary, cell_path, write_cell
from leaml_cli.store.manifest import CellRecord, DatasetRecord, Manifest, MethodRecord
from leaml_cli.store.results import Run


def write_run(folder, cells, methods=None, day=1, **fields):
    """`cells` maps (data set, method) to a list of splits: Predictions, or just their scores."""
    folder.mkdir(parents=True)
    datasets, records, rows = {}, [], [["dataset", "method", "split", "metric", "value"]]
    for (dataset, method), splits in cells.items():
        for split, cell in enumerate(splits):
            labels = 3 if isinstance(cell, dict) else cell.truth.shape[1]
            datasets[dataset] = DatasetRecord(
                name=dataset,
                registered=dataset,
                standard=True,
                rows=20,
                features=4,
                label_names=[f"y{j}" for j in range(labels)],
                cardinality=1.5,
                distinct_label_sets=4,
            )
            key = f"{len(records):032x}"
            records.append(CellRecord(dataset=dataset, method=method, split=split, key=key))
            if not isinstance(cell, dict):
                summary = Summary(dataset=datasets[dataset], seconds=None, notes=[])
                write_cell(cell_path(folder, key), cell, summary)
            names = [guard_formula(dataset), guard_formula(method), split]
            rows += [[*names, metric, float(value)] for metric, value in _scores(cell).items()]
    with (folder / "scores.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    manifest = Manifest(
        **{"task": "le", "config": {}} | fields,
        name=folder.name,
        finished=datetime(2025, 1, day, tzinfo=UTC),
        splits=max(map(len, cells.values())),
        datasets=list(datasets.values()),
        methods=[
            MethodRecord(
                **{"name": name, "method": name, "origin": "published"}
                | (methods or {}).get(name, {})
            )
            for name in dict.fromkeys(method for _, method in cells)
        ],
        cells=records,
    )
    (folder / "run.json").write_text(manifest.model_dump_json(), encoding="utf-8")
    return Run.open(folder)


def grid_cells(columns, metric="cheb"):
    """Cells from each method's values on the data sets d1, d2, ... None is a gap."""
    return {
        (f"d{i + 1}", method): [{metric: split} for split in np.atleast_1d(value)]
        for i, row in enumerate(zip(*columns.values(), strict=True))
        for method, value in zip(columns, row, strict=True)
        if value is not None
    }


def _scores(cell):
    if isinstance(cell, dict):
        return cell
    if cell.decisions is None:
        return score_distributions(cell.truth, cell.scores) | {"seconds": 1 + cell.scores.max()}
    return score_classification(cell.truth, cell.scores, cell.decisions)
