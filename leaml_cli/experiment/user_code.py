"""Loading a class that a config names as "module:Name"."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from leaml_cli.errors import InputError
from leaml_cli.experiment.fingerprint import digest, source_digest, source_files
from leaml_cli.names import suggest


def load_class(target: str, folder: Path) -> tuple[type, str]:
    """The class, from a module in `folder` or an installed one, and a digest of its source."""
    module_name, _, class_name = target.partition(":")
    module_name = module_name.removesuffix(".py")
    if not all(part.isidentifier() for part in (*module_name.split("."), class_name)):
        raise InputError(f'{target!r} does not name a class. Write it as "my_module:MyClass".')
    try:
        local = [m for m in source_files([module_name], folder) if not m.startswith("leaml_cli")]
        with importing_from(folder), _unregistered(local), redirect_stdout(sys.stderr):
            module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Cannot import {module_name}, from {folder.resolve()} or the installed packages. "
            f"{type(error).__name__}: {error}"
        ) from None
    classes = {name: value for name, value in vars(module).items() if isinstance(value, type)}
    if class_name not in classes:
        raise InputError(f"{module_name} has no class {class_name}. {suggest(class_name, classes)}")
    if module_name in local:
        return classes[class_name], source_digest([module_name], folder)
    return classes[class_name], _installed_digest(classes[class_name])


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    # Python would take cached bytecode for a file edited within the same second.
    entry, writes_bytecode = str(folder.resolve()), sys.dont_write_bytecode
    sys.path.insert(0, entry)
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(entry)
        sys.dont_write_bytecode = writes_bytecode


@contextmanager
def _unregistered(modules: list[str]) -> Iterator[None]:
    """Import these modules afresh, and leave them out of sys.modules afterwards.

    Their classes are then pickled whole, so workers run the code that was digested, on any machine.
    """
    shadowed = {name: sys.modules.pop(name) for name in modules if name in sys.modules}
    try:
        yield
    finally:
        for name in modules:
            sys.modules.pop(name, None)
        sys.modules.update(shadowed)


def _installed_digest(cls: type) -> str:
    package = sys.modules[cls.__module__.partition(".")[0]]
    file = Path(getattr(sys.modules[cls.__module__], "__file__", None) or "")
    if not file.is_file():
        raise InputError(f"{cls.__name__} has no source file, so its results cannot be tracked.")
    if package.__name__ == "sklearn":  # its version stands for its hundreds of modules
        return digest(package.__version__)
    root = file.parents[cls.__module__.count(".") + (file.name == "__init__.py")]
    version = getattr(package, "__version__", None)
    return digest(version, source_digest([cls.__module__], root, within=package.__name__))
