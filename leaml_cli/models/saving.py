"""The file of a saved model. Loading it runs no code from it.

It is an .npz of plain arrays: a description in JSON, the training rows, and the fitted pipeline as
skops stores it. The first two are enough to fit it again, so it outlives the code that wrote it.
"""

import json
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import yaml
from pydantic import BaseModel, field_serializer, field_validator
from scipy import sparse
from sklearn.pipeline import Pipeline

from leaml_cli import __version__
from leaml_cli.datasets.dataset import Dataset, Feature, Identifiers
from leaml_cli.datasets.readers.opening import check_file
from leaml_cli.datasets.spec import PATHS, DataSpec
from leaml_cli.errors import InputError
from leaml_cli.models.model import Model
from leaml_cli.models.preparation import Scale
from leaml_cli.models.source import source_digest
from leaml_cli.notes import note
from leaml_cli.numerics.digests import digest
from leaml_cli.output import replacing

MODEL_FORMAT = 2  # format 1 has no scale "auto", and its parameters are JSON
# The only code that a file may name, beside what skops itself trusts and the user's own modules.
_TRUSTED = (
    *(f"leaml_cli.{name}." for name in ("classifiers", "learners", "enhancers", "numerics")),
    *(f"leaml_cli.models.{name}." for name in ("roles", "preparation", "text", "units")),
    *("sklearn.tree._tree.Tree", "scipy.sparse._", "functools.partial", "numpy.dtype"),
)
_FACTS = ("label_names", "features", "named", "n_train", "columns", "label_columns", "decimal")


class Description(BaseModel):
    format: int = MODEL_FORMAT
    leaml: str = __version__
    role: str
    method: str
    params: dict[str, Any]
    scale: Scale
    seed: int
    code: str  # a digest of the code that fitted it
    reading: dict[str, Any]  # the options with which the training file was read
    label_names: list[str]
    features: list[Feature]
    named: bool
    id: str | None
    columns: list[str]
    label_columns: list[str]
    decimal: str | None
    texts: list[list[str]] | None
    n_train: int | None

    @field_serializer("params", when_used="json")
    def _as_yaml(self, params: dict[str, Any]) -> str:
        """JSON has no infinity, and would make the keys of {0: 1, 1: 5} text."""
        return yaml.safe_dump(params, sort_keys=False)

    @field_validator("params", mode="before")
    @classmethod
    def _from_yaml(cls, params: Any) -> Any:
        return yaml.safe_load(params) if isinstance(params, str) else params


@dataclass(frozen=True)
class SavedModel:
    description: Description
    data: Dataset
    fitted: bytes

    @property
    def spec(self) -> DataSpec:
        return DataSpec(name="model", path=Path("model"), **self.description.reading)


def save(path: Path, model: Model, spec: DataSpec, data: Dataset, fitted: bytes | None) -> None:
    description = Description(
        **{key: getattr(model, key) for key in ("role", "params", "scale", "seed")},
        **{key: getattr(data, key) for key in _FACTS},
        method=model.name,
        code=_code(model),
        reading=spec.model_dump(exclude={"name", *PATHS}, exclude_defaults=True),
        texts=None if data.texts is None else data.texts.tolist(),
        id=data.ids and data.ids.name,
    )
    X = data.X
    arrays = (
        {"X": X}
        if isinstance(X, np.ndarray)
        else {"X": X.data, "indices": X.indices, "indptr": X.indptr, "shape": X.shape}
    )
    arrays |= {
        key: value for key in ("logical", "truth") if (value := getattr(data, key)) is not None
    }
    texts = {"leaml_model": description.model_dump_json().encode(), "fitted": fitted or b""}
    parts: dict[str, Any] = {key: np.frombuffer(text, np.uint8) for key, text in texts.items()}
    with replacing(path) as file:
        np.savez(file, **parts, **arrays)


def load(path: Path) -> SavedModel:
    check_file(path)
    try:
        with path.open("rb") as stream, np.load(stream) as file:
            content = json.loads(file["leaml_model"].tobytes())
            if content["format"] > MODEL_FORMAT:
                raise InputError(
                    f"{path} is in the later format of leaml {content['leaml']}. Upgrade leaml."
                )
            about, X = Description.model_validate(content), file["X"]
            if "indptr" in file:
                X = sparse.csr_array((X, file["indices"], file["indptr"]), tuple(file["shape"]))
                X.check_format()
            ids = None if about.id is None else Identifiers(about.id, [])
            texts = None if about.texts is None else np.array(about.texts, object)
            facts = {key: getattr(about, key) for key in _FACTS}
            data = Dataset(X, file.get("logical"), file.get("truth"), ids=ids, texts=texts, **facts)
            return SavedModel(about, data, file["fitted"].tobytes())
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, RuntimeError, yaml.YAMLError):
        raise InputError(
            f"{path} is not a model that `leaml fit` saved, or it is damaged or cut short."
        ) from None


def is_model(path: Path) -> bool:
    """Whether the file is, or once was, a saved model. Its description comes first."""
    with path.open("rb") as file:
        return b"leaml_model.npy" in file.read(64)


def freeze(pipeline: Pipeline, model: Model) -> bytes | None:
    """The fitted pipeline as bytes, if they can be loaded again without trusting them."""
    import skops.io

    try:
        _load(fitted := skops.io.dumps(pipeline), model)
    except Exception as error:  # a user's class may hold anything
        note(f"The fitted state cannot be saved safely, so each use will fit it again. {error}")
        return None
    return fitted


def thaw(saved: SavedModel, model: Model) -> Pipeline | None:
    """The fitted pipeline, unless it has to be fitted again."""
    if not saved.fitted:
        note("The model holds no fitted state, so it was fitted again on its training rows.")
    elif saved.description.code != _code(model):
        note(
            "The method or its libraries have changed since the model was saved, so it was fitted "
            "again on the rows that it holds. To spare that time, run `leaml fit MODEL -o NEW`."
        )
    else:
        return _load(saved.fitted, model)
    return None


def _load(fitted: bytes, model: Model) -> Pipeline:
    import skops.io

    own = (f"{model.cls.__module__}.",) if model.code and model.code.files else ()
    try:
        names = skops.io.get_untrusted_types(data=fitted)
        foreign = [name for name in names if not _is_defined_in(name, (*_TRUSTED, *own))]
        if not foreign:
            return skops.io.loads(fitted, trusted=names)
    except (ValueError, KeyError, TypeError, AttributeError, ImportError, BadZipFile) as error:
        raise InputError(f"The model's fitted state is damaged: {error}") from None
    raise InputError(f"The model names {foreign[0]}, which leaml does not trust.")


def _is_defined_in(name: str, places: tuple[str, ...]) -> bool:
    """A trusted module's own names are trusted, and not those that it imports."""
    module, _, attribute = name.rpartition(".")
    return (
        name.startswith(places) and getattr(import_module(module), attribute).__module__ == module
    )


def _code(model: Model) -> str:
    libraries = [version(name) for name in ("numpy", "scipy", "scikit-learn", "skops")]
    return digest(model.source, source_digest([Model.__module__]), libraries)
