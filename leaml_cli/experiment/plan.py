"""A config's cells. A cell is one column of the tables on one split of one data set."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from leaml_cli.errors import InputError
from leaml_cli.experiment.columns import Column, make_columns
from leaml_cli.experiment.config import ConfigFile
from leaml_cli.experiment.datasets import ListedDataset, list_datasets
from leaml_cli.experiment.jobs import perform
from leaml_cli.experiment.prediction_files import PredictionFiles
from leaml_cli.models.model import Model
from leaml_cli.models.source import source_digest
from leaml_cli.models.tuning import Tuning, spell
from leaml_cli.names import resolve, resolve_all
from leaml_cli.numerics.digests import digest

MAX_CELLS = 200_000


@dataclass(frozen=True)
class Cell:
    dataset: ListedDataset
    column: Column
    split: int

    @property
    def model(self) -> Model | PredictionFiles:
        model = self.column.model_for(self.dataset.listed_as)
        return self.dataset.suited(model) if isinstance(model, Model) else model

    @property
    def tuning(self) -> Tuning | None:
        if (tuning := self.column.tuning) and tuning.learner:
            return replace(tuning, learner=self.dataset.suited(tuning.learner))
        return tuning

    @property
    def teacher(self) -> "Cell | None":
        """The enhancement that this cell's learner trains on. It is stored, for every learner."""
        return Cell(self.dataset, teacher, self.split) if (teacher := self.column.teacher) else None

    @property
    def view(self) -> str:
        """Cells of one data set with the same view are given, and scored on, the same arrays."""
        return f"{type(self.column.task).__name__} {self.split} {self.column.shown}"

    def key(self, views: Mapping[str, str]) -> str:
        """The name under which it is stored. `views` has the digest of each view's arrays."""
        model, tuning, teacher = self.model, self.tuning, self.teacher
        made = (
            model.identity()
            if isinstance(model, Model)
            else model.identity(self.dataset, self.split)
        )
        search = tuning and (tuning.settings, tuning.metric, tuning.folds)
        judge = tuning and tuning.learner and tuning.learner.identity()
        source = _task_source(type(self.column.task).__module__, bool(tuning))
        return digest(views[self.view], source, made, search, judge, teacher and teacher.key(views))

    @property
    def notes(self) -> list[str]:
        """What sets this cell apart from the rest of its column."""
        model, usual = self.model, self.column.model
        notes = self.teacher.notes if self.teacher else []
        if isinstance(model, Model) and isinstance(usual, Model) and model.params != usual.params:
            own = {k: v for k, v in model.params.items() if (k, v) not in usual.params.items()}
            notes.append(f"The config sets {spell(own)} for this data set.")
        return notes


@cache
def _task_source(task_module: str, tuned: bool) -> str:
    """The metrics matter to a fit only where they tune it."""
    return source_digest(
        [task_module, perform.__module__], skip=() if tuned else ("leaml_cli.evaluation",)
    )


@dataclass(frozen=True)
class Plan:
    file: ConfigFile
    datasets: list[ListedDataset]
    columns: list[Column]
    cells: list[Cell]

    def select(self, datasets: Iterable[str] = (), methods: Iterable[str] = ()) -> list[Cell]:
        """The cells of the named data sets and methods. Naming none means all."""
        rows = _picked(datasets, {d.name: (d.listed_as,) for d in self.datasets}, "data set")
        groups = {c.record.name: (c.record.sweep_of, c.record.method) for c in self.columns}
        columns = _picked(methods, groups, "method")
        return [c for c in self.cells if c.dataset.name in rows and c.column.record.name in columns]


def make_plan(file: ConfigFile, use: Mapping[str, Path] | None = None) -> Plan:
    """`use` gives files to take some of the config's data sets from."""
    config, columns = file.config, make_columns(file)
    count = len(config.datasets) * max(1, len(config.binarise)) * len(columns) * config.splits
    if count > MAX_CELLS:
        raise InputError(
            f"{file.document.path} asks for {count:,} cells, and the limit is {MAX_CELLS:,}. "
            "Use fewer repeats or sweep values, or divide the study between configs."
        )
    datasets = list_datasets(file, use or {})
    for key in ("methods", "learners"):
        for index, entry in enumerate(getattr(config, key)):
            with file.document.blaming(key, index, "per_dataset", about=entry.name):
                for name in entry.per_dataset:
                    resolve(name, [data.listed_as for data in datasets], "data set")
    cells = [Cell(d, c, split) for d in datasets for c in columns for split in range(config.splits)]
    return Plan(file, datasets, columns, cells)


def _picked(
    asked: Iterable[str], groups: Mapping[str, tuple[str | None, ...]], kind: str
) -> set[str]:
    """The names asked for. One that is no name itself may be that of a group, such as a sweep."""
    known = dict.fromkeys([*groups, *(g for of in groups.values() for g in of if g)])
    picked: set[str] = set()
    for name in resolve_all(asked, known, kind):
        picked |= {name} if name in groups else {n for n, of in groups.items() if name in of}
    return picked or set(groups)
