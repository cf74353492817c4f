"""A config's cells, each with the key under which it is stored."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from leaml_cli.errors import InputError
from leaml_cli.experiment.columns import Column, make_columns
from leaml_cli.experiment.config import Config, ConfigFile
from leaml_cli.experiment.fingerprint import digest, source_digest
from leaml_cli.experiment.fitting import Recipe, Step, spell
from leaml_cli.experiment.prediction_files import PredictionFiles
from leaml_cli.experiment.subjects import Subject, make_subjects
from leaml_cli.names import resolve

MAX_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Cell:
    subject: Subject
    column: Column
    split: int
    key: str

    @property
    def recipe(self) -> Recipe | PredictionFiles:
        return self.column.recipe_for(self.subject.listed_as)

    @property
    def notes(self) -> list[str]:
        """What sets this cell apart from the rest of its column."""
        recipe, usual = self.recipe, self.column.record.params
        if recipe is self.column.recipe or not (isinstance(recipe, Recipe) and recipe.method):
            return []
        own = {k: v for k, v in recipe.method.params.items() if usual.get(k, v) != v}
        return [f"The config sets {spell(own)} for this data set."] if own else []


@dataclass(frozen=True)
class Plan:
    config: Config
    folder: Path
    subjects: list[Subject]
    columns: list[Column]
    cells: list[Cell]

    def select(self, datasets: Iterable[str] = (), methods: Iterable[str] = ()) -> list[Cell]:
        """The cells of the named data sets and methods. Naming none means all."""
        rows = _picked(datasets, {s.name: (s.listed_as,) for s in self.subjects}, "data set")
        groups = {c.record.name: (c.record.sweep_of, c.record.method) for c in self.columns}
        columns = _picked(methods, groups, "method")
        return [c for c in self.cells if c.subject.name in rows and c.column.record.name in columns]


def make_plan(file: ConfigFile, use: Mapping[str, Path] | None = None) -> Plan:
    """`use` gives files to take some of the config's data sets from."""
    config = file.config
    columns = make_columns(file)
    count = len(config.datasets) * max(1, len(config.binarise)) * len(columns) * config.splits
    if count > MAX_CELLS:
        raise InputError(
            f"{file.document.path} asks for {count:,} cells, and the limit is {MAX_CELLS:,}. "
            "Use fewer repeats or sweep values, or divide the study between configs."
        )
    subjects = make_subjects(file, use or {})
    for index, entry in enumerate(config.methods):
        with file.document.blaming("methods", index, "per_dataset", about=entry.name):
            for name in entry.per_dataset:
                resolve(name, [subject.listed_as for subject in subjects], "data set")
    # More repeats add splits, and change none.
    splitting = None if config.task == "le" else (config.split.options | {"repeats": None})
    # The metrics matter to a fit only where they tune it.
    pipeline = source_digest([Recipe.__module__], skip=("leaml_cli.evaluation",))
    common = digest(config.task, config.seed, splitting, pipeline)
    cells = [
        Cell(subject, column, split, digest(common, subject.key, _identity(column, subject, split)))
        for subject in subjects
        for column in columns
        for split in range(config.splits)
    ]
    return Plan(config, file.folder, subjects, columns, cells)


def _identity(column: Column, subject: Subject, split: int) -> Any:
    recipe = column.recipe_for(subject.listed_as)
    if isinstance(recipe, PredictionFiles):
        return column.source, split, recipe.identity(subject.name, split)
    steps = [_step_identity(step) for step in recipe.steps]
    search = recipe.search and (asdict(recipe.search), list(recipe.search.grid))
    return column.source, split, steps, search, column.record.truth, column.record.rated


def _step_identity(step: Step) -> Any:
    return step.cls.__module__, step.cls.__qualname__, step.params, step.scale, step.normalise


def _picked(
    asked: Iterable[str], groups: Mapping[str, tuple[str | None, ...]], kind: str
) -> set[str]:
    """The names asked for. One that is no name itself may be that of a group, such as a sweep."""
    known = dict.fromkeys([*groups, *(g for of in groups.values() for g in of if g)])
    picked: set[str] = set()
    for name in (resolve(name, known, kind) for name in asked):
        picked |= {name} if name in groups else {n for n, of in groups.items() if name in of}
    return picked or set(groups)
