"""What a config may say."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from leaml_cli.datasets.binarise import Binariser
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import METRICS
from leaml_cli.experiment.yaml_file import Document, read_yaml
from leaml_cli.models.preparation import Scale
from leaml_cli.names import find, fold, resolve, suggest
from leaml_cli.shipped_files import CONFIGS
from leaml_cli.tasks import find_task
from leaml_cli.tasks.base import Task
from leaml_cli.tasks.degrading import Degrade
from leaml_cli.tasks.splits import Split, Unsplit


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _entries(value: Any) -> Any:
    """A bare name stands for an entry with that name, and one entry for a list of one."""
    return [item if isinstance(item, dict) else {"name": item} for item in _listed(value)]


def _keys(section: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]


def _metric(name: Any) -> Any:
    return resolve(name, METRICS, "metric") if isinstance(name, str) else name


Name = Annotated[str, Field(min_length=1)]
MetricName = Annotated[str, BeforeValidator(_metric)]
Grid = Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], Field(min_length=1)]
Rope = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, ser_json_inf_nan="strings")

    @model_validator(mode="before")
    @classmethod
    def _empty_means_absent(cls, content: Any) -> Any:
        """`params:` with its lines commented out is no mistake."""
        if not isinstance(content, dict):
            return content
        keys = _keys(cls)
        return {k: v for k, v in content.items() if v is not None or k not in keys}


class Tune(_Section):
    grid: Grid
    metric: MetricName | None = None
    folds: Annotated[int, Field(ge=2)] = 3
    use_truth: bool = False


class MethodEntry(_Section):
    name: Name
    label: Name | None = None
    class_: Annotated[str | None, Field(alias="class")] = None
    params: dict[str, Any] = {}
    scale: Scale = "auto"
    normalise: Literal["softmax", "sum"] | None = None
    files: Name | None = None
    threshold: float | None = None
    per_dataset: dict[str, dict[str, Any]] = {}
    sweep: Grid | None = None
    tune: Tune | None = None
    rated: Annotated[int, Field(ge=1)] | None = None

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if self.files:
            allowed = {"name", "label", "files", "threshold", "normalise"}
            if other := sorted(self.model_fields_set - allowed):
                raise InputError(f"Predictions read from files take no {other[0].rstrip('_')}.")
        elif self.threshold is not None:
            raise InputError("threshold is for scores that are read from files.")
        fixed = {*self.params, *(name for params in self.per_dataset.values() for name in params)}
        swept, tuned = set(self.sweep or ()), set(self.tune.grid if self.tune else ())
        if twice := sorted(fixed & swept | fixed & tuned | swept & tuned):
            raise InputError(f"{twice[0]} may be fixed, swept or tuned, but only one of these.")
        return self

    @property
    def settings(self) -> dict[str, Any]:
        keys = {"scale", "normalise", "threshold", "tune"}
        return self.model_dump(include=keys, exclude_defaults=True)


Entries = Annotated[list[MethodEntry], BeforeValidator(_entries), Field(min_length=1)]


_FOR_ANY_TASK = ("name", "task", "seed", "datasets", "metrics", "rope")


class Config(_Section):
    name: Name
    task: Annotated[str, AfterValidator(lambda name: find_task(name, ()).name)]
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    datasets: Annotated[list[DataSpec], BeforeValidator(_entries), Field(min_length=1)]
    methods: Entries = []
    learners: Entries = [MethodEntry(name="MaxEnt")]
    metrics: Annotated[list[MetricName], BeforeValidator(_listed)] = []
    split: Split = Split(kind="holdout", repeats=10)
    binarise: Annotated[list[Binariser], BeforeValidator(_listed)] = []
    degrade: Degrade | None = None
    rope: dict[MetricName, Rope] = {}

    @field_validator("rope", mode="before")
    @classmethod
    def _one_rope_for_all(cls, rope: Any) -> Any:
        return rope if isinstance(rope, dict) else {m: rope for m in METRICS if m != "seconds"}

    @field_validator("name")
    @classmethod
    def _name_is_a_folder(cls, name: str) -> str:
        if fold(name) == "reference":
            raise InputError("'reference' is kept for the shipped results. Choose another name.")
        if re.search(r'^[.\s]|[.\s]$|[/\\:*?"<>|\x00-\x1f]', name) or len(name.encode()) > 200:
            raise InputError(
                f"{name!r} cannot name the run's folder. Keep it short, with no dot at either end "
                'and none of / \\ : * ? " < > |.'
            )
        return name

    @model_validator(mode="after")
    def _sections_suit_the_task(self) -> Self:
        if self.kind.keys[0] not in self.model_fields_set:
            raise InputError(f"The key {self.kind.keys[0]!r} is missing.")
        for key in sorted(self.model_fields_set - {*_FOR_ANY_TASK, *self.kind.keys}):
            raise InputError(f"task: {self.task} has no use for {key!r} here. Remove it.")
        for name in set(self.metrics) - {"seconds"}:
            self.kind.check_metric(name)
        return self

    @property
    def kind(self) -> Task:
        return find_task(self.task, self.model_fields_set)

    @property
    def metric_names(self) -> tuple[str, ...]:
        return (
            tuple(name for name in dict.fromkeys(self.metrics) if name != "seconds")
            or self.kind.metrics
        )

    @property
    def splitter(self) -> Split | Unsplit:
        return self.kind.splitter(self.split)

    @property
    def splits(self) -> int:
        return self.splitter.count

    def as_run(self) -> dict[str, Any]:
        """What was written, and the defaults that decide which rows are scored."""
        written = self.model_dump(mode="json", by_alias=True, exclude_unset=True)
        return written | {"seed": self.seed} | self.splitter.as_run


@dataclass(frozen=True)
class ConfigFile:
    config: Config
    document: Document

    @property
    def folder(self) -> Path:
        return self.document.path.parent

    @property
    def shipped(self) -> bool:
        return self.folder.resolve() == CONFIGS.resolve()

    def seen_from(self, folder: Path) -> str:
        path = self.document.path.resolve()
        return (
            f"the shipped {path.stem}" if self.shipped else os.path.relpath(path, folder.resolve())
        )


def read_config(name_or_path: str | Path) -> ConfigFile:
    """The config in a file, or the shipped one of that name."""
    document = read_yaml(_locate(Path(name_or_path)))
    if not isinstance(document.content, dict):
        raise InputError(
            f"{document.path} should have the keys task, datasets and methods. "
            "`leaml init` writes an example."
        )
    try:
        name = document.content.get("name")
        named = document.content | {"name": document.path.stem if name is None else name}
        config = Config.model_validate(named)
    except ValidationError as error:
        # A mistyped key comes first, since it explains a missing one.
        problems = sorted(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
        raise InputError("\n".join(_explain(p, document) for p in problems[:5])) from None
    return ConfigFile(config, document)


def _locate(path: Path) -> Path:
    if path.is_file():
        return path
    shipped = {config.stem: config for config in sorted(CONFIGS.glob("*.yaml"))}
    if name := find(str(path), shipped):
        return shipped[name]
    beside = [str(other) for other in sorted(path.parent.glob("*.y*ml"))]
    raise InputError(
        f"{path} is neither a file nor a shipped config. {suggest(str(path), [*beside, *shipped])}"
    )


_SECTIONS: dict[str | int, type[BaseModel]] = {
    "datasets": DataSpec,
    "methods": MethodEntry,
    "learners": MethodEntry,
    "tune": Tune,
    "split": Split,
    "degrade": Degrade,
    "binarise": Binariser,
}


def _explain(error: ErrorDetails, document: Document) -> str:
    location, found = error["loc"], error["input"]
    key = next((step for step in reversed(location) if str(step).isidentifier()), "the config")
    match error["type"]:
        case "extra_forbidden":
            section = next((_SECTIONS[s] for s in location[-2::-1] if s in _SECTIONS), Config)
            text = f"Unknown key {location[-1]!r}. {suggest(str(location[-1]), _keys(section))}"
        case "missing":
            text = f"The key {key!r} is missing."
        case "value_error":
            text = str(error["ctx"]["error"])
        case "string_type" if isinstance(found, int | float):
            text = f"{key} should be text, but reads as {found!r}. Put it in quotes."
        case "too_short" | "string_too_short":
            text = f"{key} is empty."
        case "model_type" | "dict_type":
            text = f"{key} is {found!r}, but should be a mapping, written {{key: value}}."
        case _:
            text = f"{key} is {found!r}, but {error['msg'].removeprefix('Input ')}."
    return f"{document.place(location)}: {text}"
