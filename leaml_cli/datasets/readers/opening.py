"""Opening a user's file: plain, compressed, or standard input."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TextIO

from leaml_cli.errors import InputError
from leaml_cli.names import suggest

MOST_BYTES = 4_000_000_000
STANDARD_INPUT = Path("-")
DELIMITERS = (",", ";", "\t", "|", " ")
_ADVICE = (
    "Save it as UTF-8, or name its encoding: `encoding: cp1252` in a config, or --encoding cp1252."
)
_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# After this many bytes, a compressed file is judged by how much it has grown so far.
_TELLING_BYTES, _MOST_GROWTH = 200_000_000, 2000


def check_file(path: Path) -> None:
    """Refuse a file that is absent or too large, without reading it."""
    if path == STANDARD_INPUT:
        return
    if not path.exists():
        beside = sorted(other.name for other in path.parent.glob(f"*{path.suffix}"))
        hint = f" {suggest(path.name, beside)}" if beside and path.suffix else ""
        raise InputError(f"There is no file {path}.{hint}")
    check_size(path, sum(part.stat().st_size for part in parts_of(path)))


def parts_of(path: Path) -> list[Path]:
    """The file, or the files of a folder."""
    return sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]


def check_size(path: Path, size: float) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{path} holds {size / 1e9:.1f} GB, and the limit is {MOST_BYTES / 1e9:g} GB. "
            "Use a sample of its rows, or call the methods from Python."
        )


def inner_name(path: Path) -> Path:
    """The name without the ending of its compression."""
    return path.with_suffix("") if path.suffix.lower() in (*_UNPACKERS, ".zip") else path


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[IO[bytes], str]]:
    """The unpacked content, in which one can seek, and the ending that says what it is."""
    packing, suffix = path.suffix.lower(), inner_name(path).suffix.lower()
    if path.is_file() and inner_name(path) == path:
        with path.open("rb") as file:
            yield file, suffix
        return
    with TemporaryFile() as copy:
        if path == STANDARD_INPUT:
            _copy(path, sys.stdin.buffer, copy)
        elif packing == ".zip":
            with zipfile.ZipFile(path) as archive:
                member = _only_member(path, archive)
                suffix = Path(member.filename).suffix.lower()
                _copy(path, archive.open(member), copy)
        else:
            with path.open("rb") as raw:
                unpack = _UNPACKERS.get(packing)
                _copy(path, unpack(raw) if unpack else raw, copy, raw if unpack else None)
        copy.seek(0)
        yield copy, suffix


def _only_member(path: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [m for m in archive.infolist() if not (m.is_dir() or "__MACOSX" in m.filename)]
    if len(members) != 1:
        raise InputError(f"{path} holds {len(members)} files. Unpack it, and name the one to read.")
    check_size(path, members[0].file_size)
    return members[0]


def _copy(path: Path, source: IO[bytes], copy: IO[bytes], packed: IO[bytes] | None = None) -> None:
    while piece := source.read(2**24):
        copy.write(piece)
        check_size(path, size := copy.tell())
        if packed and size > _TELLING_BYTES:
            if (growth := size / packed.tell()) > _MOST_GROWTH:
                raise InputError(
                    f"{path} unpacks to more than the limit of {_MOST_GROWTH:,} times its size. "
                    "Unpack it yourself."
                )
            check_size(path, 0.95 * growth * path.stat().st_size)


@contextmanager
def as_text(
    path: Path, file: IO[bytes], encoding: str | None = None, advice: str = _ADVICE
) -> Iterator[TextIO]:
    """UTF-8, or UTF-16 with its byte-order mark as Excel writes it, unless `encoding` is given."""
    marked = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    file.seek(0)
    encoding = encoding or ("utf-16" if marked else "utf-8")
    text = io.TextIOWrapper(file, "utf-8-sig" if encoding == "utf-8" else encoding)
    try:
        yield text
    except UnicodeError:
        raise InputError(f"{path} is not text in the encoding {encoding}. {advice}") from None
    finally:
        text.detach().seek(0)
