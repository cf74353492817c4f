"""Joining runs that were made apart, such as on two machines, into one."""

import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from leaml_cli.errors import InputError
from leaml_cli.evaluation.scores import Score
from leaml_cli.notes import note
from leaml_cli.store.cells import cell_path
from leaml_cli.store.manifest import FORMAT, CellRecord, DatasetRecord, Manifest, MethodRecord
from leaml_cli.store.results import Run
from leaml_cli.store.store import write_tables
from leaml_cli.tasks import find_task

# Runs that differ in one of these scored other rows, or other labels.
_SETTINGS = ("seed", "split", "degrade")
_SAME_SCORE = 1e-9


def merge(runs: Sequence[Run], folder: Path) -> Manifest:
    """Write the runs' cells into a new folder. Where runs share a cell, they must agree on it."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Name a new folder.")
    agreed = _Agreement()
    datasets: dict[str, DatasetRecord] = {}
    methods: dict[str, MethodRecord] = {}
    cells: dict[tuple[str, str, int], tuple[Run, CellRecord]] = {}
    scores: dict[tuple[str, ...], tuple[Run, Score]] = {}
    for run in runs:
        manifest = run.manifest
        agreed.on(run, "the task", find_task(manifest.task, manifest.config))
        for key in _SETTINGS:
            agreed.on(run, f"the {key}", _setting(manifest, key))
        for data in manifest.datasets:
            facts = data.model_dump(exclude={"notes", "checksums", "summary"})
            agreed.on(run, f"the data set {data.name}", (facts, sorted(data.checksums.values())))
            datasets.setdefault(data.name, data)
        for method in (
            m for m in manifest.methods if any(c.method == m.name for c in manifest.cells)
        ):
            facts = method.model_dump(exclude={"sweep_of", "swept", "settings"})
            agreed.on(run, f"the method {method.name}", facts)
            if method.settings is not None:
                agreed.on(run, f"the settings or the code of {method.name}", method.settings)
            methods.setdefault(method.name, method)
        for cell in manifest.cells:
            cells.setdefault((cell.dataset, cell.method, cell.split), (run, cell))
        for score in run.scores():
            first, kept = scores.setdefault((*score[:3], score.split), (run, score))
            if score.metric != "seconds" and abs(score.value - kept.value) > _SAME_SCORE:
                _tell_of_two(
                    first, run, cells[score.dataset, score.method, int(score.split)], score
                )
    merged = _manifest(runs, folder.name, datasets, methods, cells)
    for run, cell in cells.values():
        if (path := cell_path(run.folder, cell.key)).is_file():
            (folder / "cells").mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, cell_path(folder, cell.key))
    write_tables(folder, merged, (score for _, score in scores.values()))
    return merged


class _Agreement:
    def __init__(self) -> None:
        self._first: dict[str, tuple[Run, Any]] = {}

    def on(self, run: Run, subject: str, value: Any) -> None:
        first, expected = self._first.setdefault(subject, (run, value))
        if value != expected:
            raise InputError(
                f"{first.folder} and {run.folder} differ in {subject}, so their scores cannot "
                "stand in one table. Make the configs agree, or give the two different names."
            )


def _setting(manifest: Manifest, key: str) -> Any:
    """More repeats add splits, and change none."""
    value = manifest.config.get(key)
    return value | {"repeats": None} if isinstance(value, dict) else value


def _tell_of_two(first: Run, second: Run, kept: tuple[Run, CellRecord], score: Score) -> None:
    """One key with two scores is the machines' rounding. Two keys are two different fits."""
    cell = kept[1]
    if not any(other.key == cell.key for other in second.manifest.cells):
        raise InputError(
            f"{first.folder} and {second.folder} have different results for {score.method} on "
            f"{score.dataset}, from other code or settings. Give one of them another `label`."
        )
    note(f"Some cells are in both runs with other scores. Those of {first.folder} were kept.")


def _manifest(
    runs: Sequence[Run],
    name: str,
    datasets: dict[str, DatasetRecord],
    methods: dict[str, MethodRecord],
    cells: dict[tuple[str, str, int], tuple[Run, CellRecord]],
) -> Manifest:
    manifests = [run.manifest for run in runs]
    failures = {(f.dataset, f.method, f.split): f for m in manifests for f in m.failures}
    failed = {f.method for place, f in failures.items() if place not in cells}
    methods |= {
        m.name: m for each in manifests for m in each.methods if m.name in failed - methods.keys()
    }
    machines = [manifest.machine for manifest in manifests]
    if several := any(machine != machines[0] for machine in machines):
        note("The runs were made on different machines, so their seconds are not comparable.")
    return manifests[0].model_copy(
        update={
            "format": min(FORMAT, *(manifest.format for manifest in manifests)),
            "name": name,
            "finished": datetime.now(UTC),
            "config_path": "merged runs",
            "splits": max(manifest.splits for manifest in manifests),
            "metrics": list(dict.fromkeys(name for m in manifests for name in m.metrics)),
            "datasets": list(datasets.values()),
            "methods": list(methods.values()),
            "cells": [cell for _, cell in cells.values()],
            "failures": [failure for place, failure in failures.items() if place not in cells],
            "machine": {"machines": "several"} if several else machines[0],
        }
    )
