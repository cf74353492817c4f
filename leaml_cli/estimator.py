"""What every method shares: declared parameters, their checks, and checked input."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, TypeVar, dataclass_transform, get_type_hints

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, TypeAdapter, ValidationError
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from leaml_cli.arrays import Array, Matrix
from leaml_cli.errors import InputError
from leaml_cli.names import suggest

Count = Annotated[int, Field(ge=1)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Tolerance = Annotated[float, Field(ge=1e-12, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]

Origin = Literal["published", "reconstruction", "baseline", "ours"]

_T = TypeVar("_T")


@dataclass_transform(eq_default=False, kw_only_default=True)
def method(cls: type[_T]) -> type[_T]:
    """Make a class's annotated attributes its keyword parameters."""
    if vars(cls).get("_has_made_init"):
        del cls.__init__
    return dataclass(eq=False, repr=False, kw_only=True)(cls)


@method
class Method(BaseEstimator):
    """A scikit-learn estimator whose parameters' annotations are also their checks."""

    source: ClassVar[str] = ""
    origin: ClassVar[Origin] = "published"
    takes_any_units: ClassVar[bool] = False  # if so, `scale: auto` leaves its features alone
    # Where the defaults of `leaml enhance`, `fit` and `predict` differ from an experiment's.
    file_defaults: ClassVar[Mapping[str, Any]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        """A subclass that sets a parameter as a class attribute changes its default."""
        super().__init_subclass__(**options)
        inherited = {field.name: field.type for field in fields(cls) if field.name in vars(cls)}
        if inherited and "__init__" not in vars(cls):
            own, cls.__annotations__ = cls.__annotations__, inherited
            method(cls)._has_made_init = True
            cls.__annotations__ = inherited | own

    @classmethod
    def check_params(cls, params: Mapping[str, Any], *, convert: bool = False) -> dict[str, Any]:
        """`params`, or an error that names the one at fault. `convert` takes 1e3 for 1000."""
        hints = get_type_hints(cls, include_extras=True)
        types = {field.name: hints[field.name] for field in fields(cls)}
        checked = {}
        for name, value in params.items():
            if name not in types:
                raise InputError(f"Unknown parameter {name!r}. {suggest(name, types)}")
            plain = value.item() if isinstance(value, np.generic) else value
            strict = not convert or isinstance(plain, bool)
            try:
                checked[name] = _adapter(types[name]).validate_python(plain, strict=strict)
            except ValidationError as error:
                wanted = (e["msg"].removeprefix("Input should be ") for e in error.errors())
                raise InputError(
                    f"{name} is {value!r}, but should be {' or '.join(wanted)}."
                ) from None
        return checked

    def memory(self, rows: int, features: int, labels: int) -> int:
        """Roughly the bytes that fitting needs, beyond the data itself."""
        return 8 * rows * 10 * labels

    def _check_training(self, X: ArrayLike, L: ArrayLike) -> tuple[Matrix, Array]:
        """Copies of the features, dense or CSR, and of the labels, all finite float64."""
        self.check_params({f.name: getattr(self, f.name) for f in fields(self)})
        features = self._check_features(X, reset=True)
        labels = np.array(L.toarray() if sparse.issparse(L) else L, np.float64, order="C")  # type: ignore[union-attr]
        if labels.ndim != 2 or labels.shape[0] != features.shape[0] or not labels.size:
            raise InputError(
                f"The labels have shape {labels.shape}, but should have {features.shape[0]} rows, "
                "like the features, and a column for each label."
            )
        self._check_labels(labels)
        names = getattr(L, "columns", [f"label{j + 1}" for j in range(labels.shape[1])])
        self.label_names_ = np.array(list(map(str, names)), dtype=object)
        return features, labels

    def _check_labels(self, L: Array) -> None:
        if (other := L[(L != 0) & (L != 1)]).size:
            raise InputError(f"Logical labels are 0 or 1, but one is {other[0]:g}.")

    def _check_features(self, X: ArrayLike, *, reset: bool) -> Matrix:
        form = {"accept_sparse": "csr", "dtype": np.float64, "order": "C"}
        X = validate_data(self, X, reset=reset, copy=reset, **form)
        return sparse.csr_array(X) if sparse.issparse(X) else X

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)
