"""The shipped methods of each role, and checked parameters for any class."""

import inspect
from collections.abc import Mapping
from typing import Any, Literal

from leaml_cli.errors import InputError
from leaml_cli.estimator import Method
from leaml_cli.names import find, resolve, suggest

Role = Literal["enhancer", "classifier", "learner"]
ROLES: tuple[Role, ...] = ("enhancer", "classifier", "learner")


def shipped_methods(role: Role) -> Mapping[str, type[Method]]:
    # Imported by role, since a run needs only its own.
    if role == "enhancer":
        from leaml_cli.enhancers import ENHANCERS

        return ENHANCERS
    if role == "classifier":
        from leaml_cli.classifiers import CLASSIFIERS

        return CLASSIFIERS
    from leaml_cli.learners import LEARNERS

    return LEARNERS


def shipped_method(name: str, role: Role) -> tuple[str, type[Method]]:
    """A shipped method's proper name and its class."""
    methods = shipped_methods(role)
    if not find(name, methods):
        for other in ROLES:
            if known := find(name, shipped_methods(other)):
                raise InputError(
                    f"{known} is one of the {other}s, but this takes one of the {role}s. "
                    "`leaml methods` lists them."
                )
    name = resolve(name, methods, role)
    return name, methods[name]


def check_interface(cls: type, role: Role) -> None:
    if role == "enhancer" and hasattr(cls, "fit_transform"):
        return
    if not (hasattr(cls, "fit") and hasattr(cls, "predict")):
        wanted = "fit_transform(X, L)" if role == "enhancer" else "fit and predict"
        raise InputError(f"To serve as {role}, {cls.__name__} needs {wanted}.")


def resolved_params(cls: type, given: Mapping[str, Any], seed: int) -> dict[str, Any]:
    """The arguments that `cls` is made with. A method that takes a seed gets the run's."""
    accepted = inspect.signature(cls).parameters
    params = ({"random_state": seed} if "random_state" in accepted else {}) | dict(given)
    if issubclass(cls, Method):
        return cls(**cls.check_params(params, convert=True)).get_params(deep=False)
    if all(p.kind != p.VAR_KEYWORD for p in accepted.values()):
        for name in sorted(params.keys() - accepted):
            raise InputError(f"Unknown parameter {name!r}. {suggest(name, accepted)}")
    try:
        model: Any = cls(**params)
        if cls.__module__.startswith("sklearn."):
            model._validate_params()
    except Exception as error:
        raise InputError(f"Cannot make {cls.__name__}. {type(error).__name__}: {error}") from None
    return params


def check_takes_rated(cls: type) -> None:
    if "rated" not in inspect.signature(getattr(cls, "fit", cls)).parameters:
        raise InputError(f"{cls.__name__} cannot use rated rows. BayesLE can.")
