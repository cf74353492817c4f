"""A config's methods, checked and expanded into the columns of its tables."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import prod
from pathlib import Path
from typing import Any

from leaml_cli.errors import InputError
from leaml_cli.estimator import Method
from leaml_cli.evaluation.metrics import METRICS, score_distributions
from leaml_cli.experiment.catalogue import (
    Role,
    check_interface,
    check_takes_rated,
    resolved_params,
    shipped_method,
)
from leaml_cli.experiment.config import Config, ConfigFile, LearnerEntry, MethodEntry, Tuning
from leaml_cli.experiment.fingerprint import digest, source_digest
from leaml_cli.experiment.fitting import Recipe, Search, Step, combinations, spell
from leaml_cli.experiment.prediction_files import PredictionFiles
from leaml_cli.experiment.user_code import load_class
from leaml_cli.names import find, fold
from leaml_cli.store.manifest import MethodRecord

MAX_SETTINGS = 10_000


@dataclass(frozen=True)
class Column:
    record: MethodRecord
    recipe: Recipe | PredictionFiles
    source: str  # a digest of the code behind it
    per_dataset: dict[str, dict[str, Any]] = field(default_factory=dict)

    def recipe_for(self, dataset: str) -> Recipe | PredictionFiles:
        name = find(dataset, self.per_dataset)
        if name and isinstance(self.recipe, Recipe) and (step := self.recipe.method):
            return replace(self.recipe, method=replace(step, params=self.per_dataset[name]))
        return self.recipe


@dataclass(frozen=True)
class Chosen:
    """A class that was asked for by name."""

    name: str
    method: str
    cls: type
    source: str
    shipped: bool

    @classmethod
    def of(cls, name: str, target: str | None, role: Role, folder: Path) -> "Chosen":
        if target is None:
            name, shipped = shipped_method(name, role)
            return cls(name, name, shipped, source_digest([shipped.__module__]), shipped=True)
        loaded, source = load_class(target, folder)
        check_interface(loaded, role)
        return cls(name, target, loaded, source, shipped=False)


def make_columns(file: ConfigFile) -> list[Column]:
    config, columns = file.config, []
    names = Counter(fold(entry.label or entry.name) for entry in config.methods)
    for index, entry in enumerate(config.methods):
        with file.document.blaming("methods", index, about=entry.label or entry.name):
            if entry.files:
                columns.append(_from_files(entry, file))
            else:
                columns += _fitted(entry, file, ambiguous=names[fold(entry.name)] > 1)
    if config.task == "ldl":
        columns = list(_with_learners(columns, file))
    for name, count in Counter(fold(column.record.name) for column in columns).items():
        if count > 1:
            raise InputError(
                f"{file.document.place(['methods'])}: {count} columns would be named "
                f"{find(name, [c.record.name for c in columns])!r}. Give each a `label` of its own."
            )
    return columns


def _from_files(entry: MethodEntry, file: ConfigFile) -> Column:
    assert entry.files
    files = PredictionFiles(file.folder, entry.files, entry.threshold, entry.normalise)
    config = file.config
    files.check(
        len(config.datasets) * max(1, len(config.binarise)), config.splits, config.task == "mll"
    )
    record = MethodRecord(name=entry.label or entry.name, method=entry.files, origin="user")
    return Column(record, files, source_digest([PredictionFiles.__module__]))


def _fitted(entry: MethodEntry, file: ConfigFile, ambiguous: bool) -> Iterator[Column]:
    config = file.config
    classifies = config.task == "mll"
    if classifies and entry.normalise:
        raise InputError("normalise is for methods that give distributions.")
    role: Role = "classifier" if classifies else "enhancer"
    chosen = Chosen.of(entry.name, entry.class_, role, file.folder)
    if entry.rated:
        check_takes_rated(chosen.cls)
    label = entry.label or chosen.name
    if ambiguous and not entry.label:
        differences = entry.params | ({} if entry.scale == "none" else {"scale": entry.scale})
        differences |= {"rated": entry.rated} if entry.rated else {}
        parts = ", ".join(filter(None, (spell(differences), "tuned" if entry.tune else "")))
        label = f"{label} ({parts})" if parts else label
    grid = entry.tune.grid if entry.tune else {}
    if prod(map(len, [*grid.values(), *(entry.sweep or {}).values()])) > MAX_SETTINGS:
        raise InputError(f"It has more than {MAX_SETTINGS:,} settings to try. Use fewer values.")

    def params(given: dict[str, Any]) -> dict[str, Any]:
        return resolved_params(chosen.cls, entry.params | given, config.seed)

    grid = {name: [params({name: v})[name] for v in values] for name, values in grid.items()}
    search = _search(entry.tune, grid, config) if entry.tune else None
    source = chosen.source
    if search:
        source = digest(source, source_digest([score_distributions.__module__]))
    for swept in combinations(entry.sweep or {}):
        step = Step(chosen.cls, params(swept), entry.scale, entry.normalise)
        record = MethodRecord(
            name=f"{label} ({spell(swept)})" if swept else label,
            method=chosen.method,
            params={name: value for name, value in step.params.items() if name not in grid},
            origin=chosen.cls.origin
            if chosen.shipped and issubclass(chosen.cls, Method)
            else "user",
            truth="tuned" if entry.tune and entry.tune.use_truth else "unused",
            rated=entry.rated or 0,
            sweep_of=label if swept else None,
            swept=swept,
        )
        per_dataset = {name: params(swept | given) for name, given in entry.per_dataset.items()}
        yield Column(record, Recipe(step, classifies, search=search), source, per_dataset)


def _search(tune: Tuning, grid: dict[str, list[Any]], config: Config) -> Search:
    if config.task == "mll" and tune.use_truth:
        raise InputError("use_truth is for enhancers. A classifier is tuned on its training rows.")
    if config.task == "le" and not tune.use_truth:
        raise InputError(
            "Recovery has no held-out rows, so only the true distributions could choose these "
            "parameters. To do that, as the literature does, add `use_truth: true`; tables will "
            "mark the column. Or compare the settings with `sweep`."
        )
    default = "cheb" if tune.use_truth else "average_precision"
    suitable = [name for name, metric in METRICS.items() if metric.kind == METRICS[default].kind]
    if (metric := tune.metric or default) not in suitable:
        raise InputError(f"Tuning here cannot use {metric}. Choose from {', '.join(suitable)}.")
    return Search(grid, metric, tune.folds, config.seed)


def _with_learners(columns: list[Column], file: ConfigFile) -> Iterator[Column]:
    """Each enhancer followed by each learner, and each learner trained on the truth."""
    record = MethodRecord(name="Truth", method="Truth", origin="baseline", truth="trained")
    reference = Column(record, Recipe(method=None), source="")
    entries = file.config.learners
    for index, entry in enumerate(entries):
        with file.document.blaming("learners", index, about=entry.label or entry.name):
            label, learner, source = _learner(entry, file)
        suffix = f" + {label}" if len(entries) > 1 else ""
        for column in (*columns, reference):
            if isinstance(column.recipe, Recipe):
                old = column.record
                names = {
                    "name": old.name + suffix,
                    "sweep_of": old.sweep_of and old.sweep_of + suffix,
                }
                yield replace(
                    column,
                    record=old.model_copy(update=names),
                    recipe=replace(column.recipe, learner=learner),
                    source=digest(column.source, source),
                )
    yield from (column for column in columns if isinstance(column.recipe, PredictionFiles))


def _learner(entry: LearnerEntry, file: ConfigFile) -> tuple[str, Step, str]:
    chosen = Chosen.of(entry.name, entry.class_, "learner", file.folder)
    params = resolved_params(chosen.cls, entry.params, file.config.seed)
    step = Step(chosen.cls, params, entry.scale, entry.normalise)
    return entry.label or chosen.name, step, chosen.source
