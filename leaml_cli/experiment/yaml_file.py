"""YAML as people type it: 1e-3 is a number, 010 is ten, and a repeated key is a mistake."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from leaml_cli import errors
from leaml_cli.errors import InputError

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_VALUES = 100_000  # once aliases are expanded

_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.SafeLoader):
    pass


# PyYAML's numbers and dates are YAML 1.1's; these are the decimal numbers of YAML 1.2.
_Loader.yaml_implicit_resolvers = {
    first: [r for r in resolvers if r[0].removeprefix(_TAG) in ("bool", "null", "merge")]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver(f"{_TAG}int", re.compile(r"[-+]?\d[\d_]*$"), list("-+0123456789"))
_Loader.add_implicit_resolver(
    f"{_TAG}float",
    re.compile(r"[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|\.inf)$"),
    list("-+.0123456789"),
)
_Loader.add_constructor(f"{_TAG}int", lambda _, node: int(node.value.replace("_", "")))


@dataclass(frozen=True)
class Document:
    path: Path
    content: Any
    root: yaml.Node | None

    def place(self, location: Sequence[str | int]) -> str:
        """The file and line of the value at `location`, or of the nearest one that holds it."""
        node, line = self.root, 0
        for step in location:
            if isinstance(node, yaml.MappingNode):
                children = {key.value: (key, value) for key, value in node.value}
            elif isinstance(node, yaml.SequenceNode):
                children = {index: (item, item) for index, item in enumerate(node.value)}
            else:
                break
            if step in children:
                key, node = children[step]
                line = key.start_mark.line
        return f"{self.path}, line {line + 1}"

    def blaming(self, *location: str | int, about: str) -> AbstractContextManager[None]:
        """Say where in the file an error inside the block comes from."""
        return errors.about(f"{self.place(location)}: {about}")


def read_yaml(path: Path) -> Document:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the {MAX_BYTES:,} bytes that a config may have.")
    content = path.read_bytes()
    try:
        _check_depth(content)
        loader = _Loader(content)
        if (root := loader.get_single_node()) is None:
            return Document(path, None, None)
        _check_nodes(root)
        _keep_names(root)
        return Document(path, loader.construct_document(root), root)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = ", ".join(filter(None, (error.context, error.problem)))
        hint = " Indent with spaces, not tabs." if "'\\t'" in problem else ""
        if "\N{NO-BREAK SPACE}".encode() in content:
            hint += " The file has no-break spaces, as pasted text often does: use plain ones."
        raise InputError(f"{path}{line}: {problem}.{hint}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from None


def parse_value(text: str) -> Any:
    """A value from the command line, read as it would be in a config."""
    try:
        _check_depth(text.encode())
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError):
        raise InputError(f"Cannot read the value {text!r}. Write it as in a config.") from None


def _check_depth(content: bytes) -> None:
    depth = 0
    for event in yaml.parse(content, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _refusal(f"values are nested more than {MAX_DEPTH} deep", event)


def _check_nodes(root: yaml.Node) -> None:
    """Walk the document with its aliases expanded, as whoever reads it will."""
    pending, count = [(root, 0)], 0
    while pending:
        node, depth = pending.pop()
        count += 1
        if count > MAX_VALUES or depth > MAX_DEPTH:
            raise _refusal(
                f"with its aliases expanded, the config has more than {MAX_VALUES:,} values or "
                f"{MAX_DEPTH} levels",
                node,
            )
        if isinstance(node, yaml.SequenceNode):
            pending += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            _check_keys([key for key, _ in node.value])
            pending += [(part, depth + 1) for pair in node.value for part in pair]


def _keep_names(root: yaml.Node) -> None:
    """A data set named 47e812, or a column headed 1.10, keeps that name."""
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    for listed in (value for key, value in pairs if key.value == "datasets"):
        for entry in listed.value if isinstance(listed, yaml.SequenceNode) else [listed]:
            for key, value in entry.value if isinstance(entry, yaml.MappingNode) else []:
                listing = isinstance(value, yaml.SequenceNode)
                for name in value.value if listing else [value] * (key.value != "labels"):
                    name.tag = (
                        f"{_TAG}str" if name.tag in (f"{_TAG}int", f"{_TAG}float") else name.tag
                    )


def _check_keys(keys: list[yaml.Node]) -> None:
    seen: dict[str, yaml.Node] = {}
    for key in keys:
        if isinstance(key, yaml.ScalarNode) and seen.setdefault(key.value, key) is not key:
            first = seen[key.value].start_mark.line + 1
            raise _refusal(f"{key.value!r} is set twice, here and on line {first}", key)


def _refusal(problem: str, where: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=where.start_mark)
