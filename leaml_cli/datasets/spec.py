"""How a config or a command names a data set, and says how to read it."""

import codecs
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from leaml_cli.datasets.readers.opening import inner_name
from leaml_cli.errors import InputError

PATHS = ("path", "test_path", "label_path", "test_label_path", "xml")


def _names(value: Any) -> Any:
    """One name stands for a list of one, and a heading such as 2024 is still a name."""
    items = value if isinstance(value, list | tuple) else [value]
    return [str(item) if type(item) in (int, float) else item for item in items]


class DataSpec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    name: Annotated[str, Field(min_length=1)]
    path: Path | None = None
    test_path: Path | None = None
    label_path: Path | None = None
    test_label_path: Path | None = None
    xml: Path | None = None
    # Columns or variables by name; or n for the first n columns, and -n for the last n.
    labels: int | list[str] | None = None
    features: Annotated[list[str], BeforeValidator(_names)] = []
    ignore: Annotated[list[str], BeforeValidator(_names)] = []
    text: Annotated[list[str], BeforeValidator(_names)] = []
    id: str | None = None
    rater: str | None = None
    group: str | None = None
    separator: Annotated[str, Field(min_length=1)] | None = None
    labels_are: Literal["votes", "weights"] | None = None
    unknown: Literal["irrelevant", "drop"] | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    transposed: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_file(cls, content: Any) -> Any:
        if isinstance(content, dict) and isinstance(content.get("path"), str | Path):
            return {"name": inner_name(Path(content["path"])).stem, **content}
        return content

    @field_validator("labels", mode="before")
    @classmethod
    def _count_or_names(cls, labels: Any) -> Any:
        if labels is None or (type(labels) is int and labels):
            return labels
        names = _names(labels)
        if not (labels and all(isinstance(name, str) for name in names)):
            raise InputError(
                f"labels reads as {labels!r}, but should list names or give a count. "
                "Put names such as yes and no in quotes."
            )
        return names

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}. Try cp1252 or utf-8.") from None
        return encoding and codecs.lookup(encoding).name

    @model_validator(mode="after")
    def _options_have_their_files(self) -> Self:
        if self.path is None and (options := sorted(self.model_fields_set - {"name", "path"})):
            raise InputError(f"{options[0]} is for a data set with a path.")
        if bool(self.test_label_path) != bool(self.test_path and self.label_path):
            raise InputError("test_label_path goes with test_path and label_path: give all three.")
        if self.rater and (not self.id or self.label_path):
            raise InputError(
                "rater needs id, the column that names the item, and the labels in the same file."
            )
        return self

    def relative_to(self, folder: Path) -> Self:
        given = {key: path for key in PATHS if (path := getattr(self, key))}
        return self.model_copy(update={k: folder / p.expanduser() for k, p in given.items()})

    @property
    def wanted(self) -> list[str]:
        """The names that the file's header is expected to hold."""
        labels = self.labels if isinstance(self.labels, list) else []
        return [
            *labels,
            *self.features,
            *self.text,
            *filter(None, (self.id, self.rater, self.group)),
        ]
