"""The tables that say what a run was made of, and how."""

from collections.abc import Iterable, Sequence

import yaml

from leaml_cli.reporting.study import Study
from leaml_cli.reporting.tables.table import Table, listing
from leaml_cli.store.manifest import Manifest


def dataset_table(study: Study, manifest: Manifest) -> Table:
    header = ["Data set", "Rows", "Features", "Labels", "Cardinality", "Density", "Label sets"]
    rows = [
        [
            *(d.name, str(d.rows), str(d.features or "text"), str(len(d.label_names))),
            *(f"{d.cardinality:.3f}", f"{d.cardinality / len(d.label_names):.3f}"),
            str(d.distinct_label_sets),
        ]
        for d in manifest.datasets
        if d.name in study.datasets
    ]
    note = "Cardinality is the mean number of relevant labels in a row, and density their share."
    return Table("datasets", f"The data sets of {study.source}.", header, rows, [], notes=[note])


def making(study: Study, manifest: Manifest) -> list[Table]:
    config = manifest.config
    facts = {
        "Finished": f"{manifest.finished:%Y-%m-%d %H:%M %Z}",
        "Task": manifest.task,
        "Seed": str(config.get("seed", 0)),
        "Split": _spelled(config.get("split", {})) or "none: all rows are scored",
        "Cells": f"{len(manifest.cells)} stored, {len(manifest.failures)} failed",
        "Software": ", ".join(map(" ".join, manifest.libraries.items())),
        "Machine": _spelled(manifest.machine),
    }
    methods = [
        (study.label(m.name), m.method, _spelled(m.params))
        for m in manifest.methods
        if m.name in study.methods
    ]
    sums = [(d.name, *file) for d in manifest.datasets for file in d.checksums.items()]
    notes = [(d.name, "", text) for d in manifest.datasets for text in d.notes]
    notes += [(cell.dataset, cell.method, text) for cell in manifest.cells for text in cell.notes]
    failures = [(f.dataset, f.method, f.message) for f in manifest.failures]
    tables = [
        _words("run", "The run.", ["", ""], facts.items()),
        _words("failures", "Failed cells.", ["Where", "Why"], _grouped(failures)),
        _words("methods", "Methods.", ["Column", "Method", "Parameters"], methods),
        _words("notes", "Notes made during the run.", ["Where", "Note"], _grouped(notes)),
        _words("checksums", "Data files.", ["Data set", "File", "Checksum"], sums),
    ]
    return [table for table in tables if table.rows]


def config_text(manifest: Manifest) -> str:
    return yaml.safe_dump(
        manifest.config, sort_keys=False, allow_unicode=True, default_flow_style=None
    )


def _words(name: str, caption: str, header: list[str], rows: Iterable[Sequence[str]]) -> Table:
    return Table(name, caption, header, list(rows), [], words=set(range(len(header))))


def _spelled(values: dict) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def _grouped(remarks: list[tuple[str, str, str]]) -> list[tuple[str, str]]:
    """Each text once, after the methods and data sets that it is about."""
    places: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
    for dataset, method, text in remarks:
        datasets, methods = places.setdefault(text, ({}, {}))
        datasets[dataset] = methods[method] = None
    return [
        (" on ".join(filter(None, (listing(methods, 3), listing(datasets, 3)))), text)
        for text, (datasets, methods) in places.items()
    ]
