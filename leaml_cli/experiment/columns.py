"""A config's methods, checked and expanded into the columns of its tables."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from math import prod
from typing import Any

from leaml_cli.errors import InputError
from leaml_cli.experiment.config import ConfigFile, MethodEntry
from leaml_cli.experiment.prediction_files import PredictionFiles
from leaml_cli.experiment.workers import ModelMaker
from leaml_cli.models.model import Model
from leaml_cli.models.tuning import Tuning, combinations, spell
from leaml_cli.names import find, fold
from leaml_cli.numerics.digests import digest
from leaml_cli.store.manifest import MethodRecord
from leaml_cli.tasks.base import Shown, Task

MAX_SETTINGS = 10_000
_TRUTH = MethodRecord(name="Truth", method="Truth", origin="baseline", truth="trained")


@dataclass(frozen=True, eq=False)
class Column:
    record: MethodRecord
    task: Task
    model: Model | PredictionFiles
    tuning: Tuning | None = None
    per_dataset: dict[str, Model] = field(default_factory=dict)
    teacher: "Column | None" = None  # the enhancer whose distributions this learner trains on

    @cached_property
    def shown(self) -> Shown:
        own = Shown(self.record.truth == "tuned", self.record.rated)
        return Shown() if self.teacher else own

    def model_for(self, dataset: str) -> Model | PredictionFiles:
        return self.per_dataset.get(find(dataset, self.per_dataset) or "", self.model)


def make_columns(file: ConfigFile) -> list[Column]:
    task = file.config.kind
    with closing(ModelMaker(file.folder, file.config.seed)) as maker:
        lists = [_listed(file, key, stage, maker) for key, stage in task.stages().items()]
    columns = reduce(lambda teachers, learners: list(_paired(task, teachers, learners)), lists)
    for name, count in Counter(fold(column.record.name) for column in columns).items():
        if count > 1:
            raise InputError(
                f"{file.document.place(task.keys[:1])}: {count} columns would be named "
                f"{find(name, [c.record.name for c in columns])!r}. Give each a `label` of its own."
            )
    return columns


def _listed(file: ConfigFile, key: str, task: Task, maker: ModelMaker) -> list[Column]:
    config, columns = file.config, []
    entries: list[MethodEntry] = getattr(config, key)
    names = Counter(fold(entry.label or entry.name) for entry in entries)
    for index, entry in enumerate(entries):
        with file.document.blaming(key, index, about=entry.label or entry.name):
            task.check_output(entry.normalise, entry.threshold, bool(entry.files))
            if entry.files:
                files = PredictionFiles(file.folder, entry.files, entry.threshold, entry.normalise)
                files.check(len(config.datasets) * max(1, len(config.binarise)), config.splits)
                name, settings = entry.label or entry.name, entry.settings
                record = MethodRecord(
                    name=name, method=entry.files, settings=settings, origin="user"
                )
                columns.append(Column(record, config.kind, files))
            else:
                columns += _fitted(entry, task, maker, ambiguous=names[fold(entry.name)] > 1)
    return columns


def _fitted(entry: MethodEntry, task: Task, maker: ModelMaker, ambiguous: bool) -> Iterator[Column]:
    plain = maker.find(entry.class_ or entry.name, task.role, own=bool(entry.class_))
    plain = replace(plain, scale=entry.scale, normalise=entry.normalise)
    if entry.rated:
        maker.call(Model.check_takes_rated, plain)
    label = entry.label or (entry.name if plain.code else plain.name)
    if ambiguous and not entry.label:
        differences = entry.params | entry.model_dump(
            include={"scale", "rated"}, exclude_defaults=True
        )
        parts = ", ".join(filter(None, (spell(differences), "tuned" if entry.tune else "")))
        label = f"{label} ({parts})" if parts else label
    grid = entry.tune.grid if entry.tune else {}
    if prod(map(len, [*grid.values(), *(entry.sweep or {}).values()])) > MAX_SETTINGS:
        raise InputError(f"It has more than {MAX_SETTINGS:,} settings to try. Use fewer values.")

    def having(params: dict[str, Any]) -> Model:
        return maker.call(Model.with_params, plain, entry.params | params)

    tuning = None
    if tune := entry.tune:
        grid = {name: [having({name: v}).params[name] for v in grid[name]] for name in grid}
        default = task.tuning_metric(tune.use_truth)
        task.check_metric(tune.metric or default, like=default)
        tuning = Tuning(combinations(grid), tune.metric or default, tune.folds)
    for swept in combinations(entry.sweep or {}):
        model = having(swept)
        record = MethodRecord(
            name=f"{label} ({spell(swept)})" if swept else label,
            method=model.name,
            params={name: value for name, value in model.params.items() if name not in grid},
            settings=entry.settings | ({"code": digest(model.code.files)} if model.code else {}),
            origin="user" if model.code else model.cls.origin,
            truth="tuned" if tune and tune.use_truth else "unused",
            rated=entry.rated or 0,
            sweep_of=label if swept else None,
            swept=swept,
        )
        per_dataset = {name: having(swept | own) for name, own in entry.per_dataset.items()}
        yield Column(record, task, model, tuning, per_dataset)


def _paired(task: Task, teachers: list[Column], learners: list[Column]) -> Iterator[Column]:
    """Each learner after each enhancer, and each learner trained on the truth."""
    fitted = [
        [c for c in columns if isinstance(c.model, Model)] for columns in (teachers, learners)
    ]
    for learner in fitted[1]:
        assert isinstance(learner.model, Model)
        suffix = f" + {learner.record.name}" if len(fitted[1]) > 1 else ""
        for teacher in fitted[0]:
            if teacher.tuning:
                teacher = replace(teacher, tuning=replace(teacher.tuning, learner=learner.model))
            record = _teaching(teacher.record, learner.record, suffix)
            yield replace(learner, record=record, task=task, teacher=teacher)
        yield replace(learner, record=_teaching(_TRUTH, learner.record, suffix))
    yield from (c for c in (*teachers, *learners) if isinstance(c.model, PredictionFiles))


def _teaching(teacher: MethodRecord, learner: MethodRecord, suffix: str) -> MethodRecord:
    taught = {"learner": learner.model_dump(include={"method", "params", "settings"})}
    names = {
        "name": teacher.name + suffix,
        "sweep_of": teacher.sweep_of and teacher.sweep_of + suffix,
    }
    return teacher.model_copy(update=names | {"settings": (teacher.settings or {}) | taught})
