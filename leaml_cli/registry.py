"""The shipped methods of one role, by name. A method is imported only when it is asked for."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from leaml_cli.errors import InputError

if TYPE_CHECKING:
    from leaml_cli.estimator import Method

_EXTRAS = {"torch": "neural"}


class Registry(Mapping[str, "type[Method]"]):
    """`places` gives "module:Class" within `package`, for each name. `base` is their base class."""

    def __init__(self, package: str, base: str, places: dict[str, str]) -> None:
        self.package, self.places = package, places
        self.classes = {place.partition(":")[2]: place for place in (base, *places.values())}

    def __getitem__(self, name: str) -> "type[Method]":
        return self._load(self.places[name], name)

    def __contains__(self, name: object) -> bool:
        return name in self.places

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

    @property
    def without_extras(self) -> list[str]:
        """The names of those that a plain installation can run."""
        return [name for name, place in self.places.items() if not _needs_extra(place)]

    @property
    def exported(self) -> list[str]:
        """The package's `__all__`: the classes that a plain installation can import."""
        return [name for name, place in self.classes.items() if not _needs_extra(place)]

    def attribute(self, name: str) -> Any:
        """The package's `__getattr__`, which lets its classes be imported from it."""
        if name not in self.classes:
            raise AttributeError(f"module {self.package!r} has no attribute {name!r}")
        return self._load(self.classes[name], name)

    def _load(self, place: str, name: str) -> Any:
        module, _, cls = place.partition(":")
        try:
            return getattr(import_module(f"{self.package}.{module}"), cls)
        except ModuleNotFoundError as error:
            if (extra := _EXTRAS.get(error.name or "")) is None:
                raise
            raise InputError(
                f'{name} needs {error.name}. Install leaml with its "{extra}" extra.'
            ) from None


def _needs_extra(place: str) -> bool:
    return place.partition(".")[0] in _EXTRAS.values()
