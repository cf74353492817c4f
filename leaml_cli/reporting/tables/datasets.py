"""The tables of `leaml datasets`: the LEAML paper's Table 2, and the LKLR paper's Table 1."""

import math

import numpy as np

from leaml_cli.datasets.download import folders, is_present
from leaml_cli.datasets.loading import load
from leaml_cli.datasets.registry import REGISTRY, Entry
from leaml_cli.reporting.tables.table import Table, number

_DECIMALS = {"Cardinality": 3, "Density": 3}


def dataset_tables() -> list[Table]:
    """Nothing is downloaded, so a missing set lacks the figures that need its labels."""
    notes = [
        "Cardinality is the mean number of relevant labels in a row, and density their share.",
        f"Files are looked for in {', then '.join(map(str, folders()))}. `leaml fetch` downloads "
        "the missing ones.",
    ]
    return [
        _table("le", "Label-distribution data sets, for task: le and ldl.", "distributions", []),
        _table("mll", "Multi-label data sets, for task: mll.", "labels", notes),
    ]


def _table(name: str, caption: str, holds: str, notes: list[str]) -> Table:
    records = [_record(entry) for entry in REGISTRY.values() if entry.holds == holds]
    header = list(records[0])
    rows = [
        [v if isinstance(v, str) else number(v, _DECIMALS.get(k, 0)) for k, v in record.items()]
        for record in records
    ]
    words = {0, len(header) - 2, len(header) - 1}
    return Table(name, caption, header, rows, [{**r} for r in records], (), notes, words)


def _record(entry: Entry) -> dict[str, str | float]:
    record: dict[str, str | float] = {"Data set": entry.name, "Rows": entry.rows}
    if entry.n_train:
        record |= {"Train": entry.n_train, "Test": entry.rows - entry.n_train}
    record |= {"Features": entry.features or "text", "Labels": entry.labels}
    present = is_present(entry.name)
    if entry.holds == "labels":
        L = load(entry.name).logical if present else None
        count, sets = (
            (math.nan,) * 2 if L is None else (L.sum() / len(L), len(np.unique(L, axis=0)))
        )
        record |= {"Cardinality": count, "Density": count / entry.labels, "Label sets": sets}
    files = "none needed" if entry.generated else "on disk" if present else "missing"
    return record | {
        "Files": files,
        "Credit": "; ".join(filter(None, (entry.credit, entry.licence))),
    }
