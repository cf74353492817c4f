"""Loading a data set, be it the registry's or a user's."""

import hashlib
from dataclasses import replace
from pathlib import Path

from leaml_cli.datasets.dataset import Dataset
from leaml_cli.datasets.download import fetch, on_disk
from leaml_cli.datasets.files import read_dataset
from leaml_cli.datasets.generated import generate
from leaml_cli.datasets.readers.arff_header import xml_beside
from leaml_cli.datasets.readers.opening import check_file, inner_name, parts_of
from leaml_cli.datasets.registry import REGISTRY, Entry
from leaml_cli.datasets.spec import PATHS, DataSpec
from leaml_cli.errors import InputError
from leaml_cli.names import resolve


def load(spec: DataSpec | str) -> Dataset:
    """A set's contents. A registered set is downloaded if it is missing."""
    spec = DataSpec(name=spec) if isinstance(spec, str) else spec
    if spec.path:
        return read_dataset(spec)
    entry = REGISTRY[resolve(spec.name, REGISTRY, "data set")]
    if entry.generated:
        data = generate(rows=entry.rows, labels=entry.labels, holds=entry.holds, **entry.generated)
    else:
        data = _read_registered(entry)
    # Published distributions are binarised by the literature's rule, whatever else the file has.
    logical = None if data.truth is not None else data.logical
    return replace(data, logical=logical, n_train=entry.n_train, ordered=entry.ordered)


def _read_registered(entry: Entry) -> Dataset:
    spec = registered_files(entry).model_copy(update=entry.reading)
    if entry.layout == "raters in columns":
        from leaml_cli.datasets.readers.brighter import read_brighter

        return read_dataset(spec, read_brighter(spec), vetted=True)
    return read_dataset(spec, vetted=True)


def registered_files(entry: Entry) -> DataSpec:
    """Where a registered set's files are, once they have passed their checksums."""
    fetch([entry.name])
    paths = {}
    for file in entry.files:
        path = on_disk(file)
        assert path
        if file_digest(path) != file.sha256:
            raise InputError(
                f"{path} is not the published file: its checksum differs. Remove it and run "
                f"`leaml fetch {entry.name}`, or use it as data of your own, with a `path`."
            )
        paths[
            "xml" if path.suffix == ".xml" else "test_path" if "-test" in path.name else "path"
        ] = path
    return DataSpec.model_validate({"name": entry.name, **paths})


def input_files(spec: DataSpec) -> dict[str, Path]:
    """Every file that reading a user's set opens, by what it is for."""
    files = {key: path for key in PATHS if (path := getattr(spec, key))}
    for key, path in list(files.items()):
        check_file(path)
        if (
            inner_name(path).suffix.lower() == ".arff"
            and not spec.xml
            and (xml := xml_beside(path))
        ):
            files[f"{key}.xml"] = xml
    return files


def file_digest(path: Path) -> str:
    found = hashlib.sha256()
    for part in parts_of(path):
        with part.open("rb") as file:
            hashlib.file_digest(file, lambda: found)
    return found.hexdigest()
