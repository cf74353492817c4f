"""Finding and opening stored runs."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from leaml_cli.errors import InputError
from leaml_cli.evaluation.scores import Score
from leaml_cli.names import resolve
from leaml_cli.output import unguard_formula
from leaml_cli.shipped_files import REFERENCE
from leaml_cli.store.cells import Predictions, cell_path, read_cell
from leaml_cli.store.manifest import FORMAT, Manifest

DEFAULT_RESULTS = Path("results")
_PAPERS_RUNS = ("le", "mll")


class DamagedError(InputError):
    """A run's manifest cannot be read."""


@dataclass(frozen=True)
class Run:
    """One folder of results."""

    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> Self:
        path = folder / "run.json"
        try:
            content = json.loads(path.read_bytes())
            if isinstance(content, dict) and content.get("format", 1) not in range(1, FORMAT + 1):
                raise InputError(
                    f"{path} has format {content['format']}, and this leaml reads up to "
                    f"{FORMAT}. Upgrade leaml."
                )
            return cls(folder, Manifest.model_validate(content))
        except (json.JSONDecodeError, UnicodeDecodeError, ValidationError):
            raise DamagedError(
                f"{path} is damaged. Run its config again: the stored cells will be reused."
            ) from None

    @property
    def scores_path(self) -> Path:
        return self.folder / "scores.csv"

    def scores(self) -> list[Score]:
        try:
            with self.scores_path.open(encoding="utf-8", newline="") as file:
                _, *rows = csv.reader(file)
            return [
                Score(unguard_formula(data), unguard_formula(method), metric, float(value), split)
                for data, method, split, metric, value, *_ in rows
            ]
        except (ValueError, csv.Error):
            raise InputError(
                f"{self.scores_path} is damaged or was edited. Run its config again, or read it "
                "with --scores."
            ) from None

    @property
    def shipped(self) -> bool:
        return self.folder.parent.resolve() == REFERENCE.resolve()

    def predictions(self, dataset: str, method: str, split: int = 0) -> Predictions | None:
        """A cell's stored predictions. Failed cells and the reference results have none."""
        for cell in self.manifest.cells:
            if (cell.dataset, cell.method, cell.split) == (dataset, method, split):
                stored = read_cell(cell_path(self.folder, cell.key))
                return stored[0] if stored else None
        return None


def find_runs(results: Path | None = None, experiment: str | None = None) -> list[Run]:
    """The runs under `results`, latest first, or the one named `experiment`.

    With no `results` given and no run in ./results, these are the shipped reference results, with
    the two papers' first.
    """
    folders = _run_folders(results or DEFAULT_RESULTS)
    if not folders and results in (None, DEFAULT_RESULTS / "reference"):
        folders = _run_folders(REFERENCE)
    if not folders:
        raise InputError(
            f"There is no run in {results or DEFAULT_RESULTS}. Make one with `leaml run CONFIG`."
        )
    if experiment is not None:
        return [Run.open(folders[resolve(experiment, folders, "experiment")])]
    runs = [Run.open(folder) for folder in folders.values()]
    if all(run.shipped for run in runs):
        return sorted(runs, key=lambda run: run.manifest.name not in _PAPERS_RUNS)
    return sorted(runs, key=lambda run: run.manifest.finished, reverse=True)


def _run_folders(results: Path) -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(results.glob("*/run.json"))}
