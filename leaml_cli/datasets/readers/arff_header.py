"""An ARFF file's declarations, and which of its attributes are labels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from leaml_cli.datasets.readers.opening import inner_name
from leaml_cli.errors import InputError

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"""{QUOTED}|%.*|[{{}},'"]|[^\s{{}},%]+""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_MEKA_OPTION = re.compile(r"(?:^|[\s:])-C\s*(-?\d{1,9})\b")


@dataclass
class Header:
    relation: str = ""
    # For each attribute: None if it is numeric, and otherwise its values. Those of a string or a
    # date are not declared, but gathered from the rows.
    attributes: dict[str, list[str] | None] = field(default_factory=dict)
    strings: set[str] = field(default_factory=set)
    lines: int = 0
    rest: str = ""  # a first row may stand on the line of @data


def tokens(line: str) -> list[str]:
    """A line's values, still quoted, and its braces and commas, up to any comment."""
    found = _TOKEN.findall(line)
    if "'" in found or '"' in found:
        raise ValueError("a quote is not closed")
    return found[:-1] if found and found[-1].startswith("%") else found


def unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def read_header(path: Path, lines: Iterable[str]) -> Header:
    """Read `lines` as far as @data."""
    header = Header()
    for header.lines, line in enumerate(lines, 1):
        try:
            if not (words := tokens(line)):
                continue
            keyword = words[0].lower()
            if keyword == "@data" and header.attributes:
                header.rest = line.strip()[len(keyword) :]
                return header
            if keyword == "@relation":
                header.relation = " ".join(map(unquote, words[1:]))
            elif keyword == "@attribute":
                _declare(header, words[1:])
            else:
                raise ValueError(f"expected @attribute, but found {words[0][:40]!r}")
        except ValueError as error:
            raise InputError(f"{path}, line {header.lines}: {error}.") from None
    raise InputError(f"{path} has no @data line.")


def _declare(header: Header, words: list[str]) -> None:
    if len(words) < 2:
        raise ValueError("an attribute needs a name and a type")
    name, kind = unquote(words[0]), words[1].lower()
    if name in header.attributes:
        raise ValueError(f"{name!r} is declared twice")
    if kind in ("numeric", "real", "integer"):
        header.attributes[name] = None
    elif kind in ("string", "date"):
        header.attributes[name] = []
        header.strings.add(name)
    elif kind == "{" and words[-1] == "}":
        values = [unquote(word) for word in words[2:-1] if word != ","]
        if not values or len(set(values)) < len(values):
            raise ValueError(
                f"{name!r} should list its values, each once, quoting any with a space"
            )
        header.attributes[name] = values
    else:
        raise ValueError(
            f"{name!r} has the type {words[1][:40]!r}, but should be numeric, string, date or "
            "{a,b,...}"
        )


def xml_beside(path: Path) -> Path | None:
    """Mulan's list of labels, which a set's training, test and sparse files share."""
    stem = inner_name(path).stem
    stems = (stem, re.sub(r"(?i)([-_](train|tra|test|tst|sparse)([-_]?\d+)?)+$", "", stem))
    return next((xml for s in stems if (xml := path.with_name(f"{s}.xml")).is_file()), None)


def declared_labels(path: Path, header: Header, xml: Path | None) -> list[str] | None:
    """The labels, in the ARFF's order. An XML file wins over MEKA's -C, which can be stale."""
    names = list(header.attributes)
    if xml is None:
        count = int(match[1]) if (match := _MEKA_OPTION.search(header.relation)) else 0
        return (names[:count] if count > 0 else names[count:]) if count else None
    try:
        labels = {e.get("name") for e in ElementTree.parse(xml).iterfind(".//{*}label")}
    except (ElementTree.ParseError, LookupError) as error:
        raise InputError(f"{xml} is not XML: {error}.") from None
    if not labels:
        raise InputError(f"{xml} lists no labels.")
    for name in sorted(map(str, labels - set(names))):
        raise InputError(f"{xml} lists the label {name!r}, which {path} does not declare.")
    return [name for name in names if name in labels]
