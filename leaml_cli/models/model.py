"""A method with its parameters and its preparation, ready to be fitted."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from sklearn.pipeline import Pipeline

from leaml_cli.arrays import Inputs
from leaml_cli.errors import InputError
from leaml_cli.estimator import Method
from leaml_cli.models.preparation import Scale, preparation
from leaml_cli.models.roles import ROLES, Normalise
from leaml_cli.models.source import source_digest
from leaml_cli.models.user_code import UserCode, find_user_code
from leaml_cli.names import find, resolve, suggest


@dataclass(frozen=True)
class Model:
    role: str
    name: str  # a shipped method's name, or "module:Name"
    code: UserCode | None = None  # for the latter
    params: dict[str, Any] = field(default_factory=dict)
    scale: Scale = "none"
    normalise: Normalise = None
    seed: int = 0

    @property
    def cls(self) -> Any:
        return self.code.load() if self.code else ROLES[self.role].shipped[self.name]

    @property
    def source(self) -> str:
        """A digest of the method's own code."""
        return self.code.digest if self.code else _shipped_source(self.cls.__module__)

    def identity(self) -> tuple[Any, ...]:
        """All that decides what the model does with its data."""
        return self.role, self.name, self.source, self.params, self.scale, self.normalise, self.seed

    def pipeline(self, X: Inputs) -> Pipeline:
        """A new, unfitted pipeline for rows like X. Its predictions are a `Prediction`."""
        last = ROLES[self.role](self.cls(**self.params), self.normalise)
        as_given = self.scale == "auto" and getattr(self.cls, "takes_any_units", True)
        first = preparation(X, "none" if as_given else self.scale)
        return Pipeline([("prepare", first), ("method", last)])

    def memory(self, rows: int, features: int, labels: int) -> int:
        """Roughly the bytes that fitting needs. Of others' code, only a dense X is foreseen."""
        if self.code:
            return 8 * rows * features
        return self.cls(**self.params).memory(rows, features, labels)

    def with_params(self, given: Mapping[str, Any]) -> Self:
        """With these parameters, checked. A method that takes a seed gets the model's."""
        accepted = inspect.signature(cls := self.cls).parameters
        params = ({"random_state": self.seed} if "random_state" in accepted else {}) | dict(given)
        if issubclass(cls, Method) and accepted.keys() == {each.name for each in fields(cls)}:
            checked = cls(**cls.check_params(params, convert=True)).get_params(deep=False)
            return replace(
                self, params=params | {k: checked[k] for k in params} if self.code else checked
            )
        if all(p.kind != p.VAR_KEYWORD for p in accepted.values()):
            for name in sorted(params.keys() - accepted):
                raise InputError(f"Unknown parameter {name!r}. {suggest(name, accepted)}")
        _try_to_make(cls, params)
        return replace(self, params=params)

    def check_takes_rated(self) -> None:
        methods = (getattr(self.cls, name, None) for name in ("fit", "fit_transform"))
        if not any(f and "rated" in inspect.signature(f).parameters for f in methods):
            raise InputError(f"{self.name} cannot use rated rows. BayesLE can.")


@cache
def _shipped_source(module: str) -> str:
    return source_digest([module])


def shipped_model(name: str, role: str) -> Model:
    if not find(name, ROLES[role].shipped):
        for other in ROLES.values():
            if known := find(name, other.shipped):
                raise InputError(
                    f"{known} is one of the {other.name}s, but this takes one of the {role}s. "
                    "`leaml methods` lists them."
                )
    return Model(role, resolve(name, ROLES[role].shipped, role))


def user_model(target: str, role: str, folder: Path) -> Model:
    model, interfaces = Model(role, target, find_user_code(target, folder)), ROLES[role].interfaces
    if not any(all(hasattr(model.cls, name) for name in names) for names in interfaces.values()):
        raise InputError(
            f"To serve as {role}, {model.cls.__name__} needs {next(iter(interfaces))}."
        )
    return model


def _try_to_make(cls: type, params: dict[str, Any]) -> None:
    try:
        made = cls(**params)
    except Exception as error:
        raise InputError(f"Cannot make {cls.__name__}. {type(error).__name__}: {error}") from None
    if cls.__module__.startswith("sklearn."):
        try:
            made.fit(None, None)  # it checks its parameters before it looks at the data
        except Exception as error:
            if type(error).__name__ == "InvalidParameterError":
                raise InputError(str(error)) from None
