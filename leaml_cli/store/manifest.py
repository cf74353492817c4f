"""The contents of run.json: how a run was made, and where its cells are."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

# Format 2 only adds fields, so these classes read format 1 as it is.
FORMAT = 2


class DatasetRecord(BaseModel):
    name: str
    # The registry's set that this is, or stands in for; None for a user's own data.
    registered: str | None = None
    # False for a stand-in, or for labels made by another rule than the literature's.
    standard: bool = False
    checksums: dict[str, str] = {}
    rows: int
    features: int
    label_names: list[str]
    cardinality: float
    distinct_label_sets: int
    summary: list[str] = []
    notes: list[str] = []


class MethodRecord(BaseModel):
    name: str
    # A shipped method's name, "module:Name", or the pattern of its prediction files.
    method: str
    params: dict[str, Any] = {}
    # All else that makes the column, such as its scale, tuning and learner. Earlier runs lack it.
    settings: dict[str, Any] | None = None
    origin: Literal["published", "reconstruction", "baseline", "ours", "user"]
    # "tuned": parameters chosen by the truth, so marked. "trained": fitted to it, so not ranked.
    truth: Literal["unused", "tuned", "trained"] = "unused"
    # The number of rows whose truth it was shown, and on which it is not scored.
    rated: int = 0
    # For one column of a sweep: the entry that it came from, and its values.
    sweep_of: str | None = None
    swept: dict[str, Any] = {}

    @property
    def use_of_truth(self) -> str:
        return " ".join([self.truth] * (self.truth != "unused") + ["rated"] * bool(self.rated))


class CellRecord(BaseModel):
    dataset: str
    method: str
    split: int
    key: str
    notes: list[str] = []


class Failure(BaseModel):
    dataset: str
    method: str
    split: int
    message: str


class Manifest(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="strings")  # or a parameter of .inf would be null

    format: int = FORMAT
    name: str
    task: str
    finished: datetime
    config: dict[str, Any]
    config_path: str = ""
    metrics: list[str] = []
    # The config's rope for the signed-rank test, by metric.
    rope: dict[str, float] = {}
    splits: int = 1
    datasets: list[DatasetRecord]
    methods: list[MethodRecord]
    cells: list[CellRecord] = []
    failures: list[Failure] = []
    libraries: dict[str, str] = {}
    machine: dict[str, str | int | float] = {}
