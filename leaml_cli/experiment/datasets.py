"""A config's data sets. Each is listed once for every rule that makes its 0/1 labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from leaml_cli.datasets.binarise import Binariser, relabel
from leaml_cli.datasets.dataset import Dataset
from leaml_cli.datasets.download import fetch, is_present
from leaml_cli.datasets.loading import file_digest, input_files, load
from leaml_cli.datasets.registry import REGISTRY, Entry
from leaml_cli.datasets.spec import PATHS, DataSpec
from leaml_cli.datasets.summary import omissions, summarise
from leaml_cli.errors import InputError, about
from leaml_cli.experiment.config import Config, ConfigFile
from leaml_cli.models.model import Model
from leaml_cli.models.source import folder_digest
from leaml_cli.names import find, resolve
from leaml_cli.notes import collect_notes
from leaml_cli.numerics.digests import digest, read_only
from leaml_cli.numerics.matrices import compact
from leaml_cli.store.manifest import DatasetRecord
from leaml_cli.tasks.base import Fold


@dataclass(frozen=True, eq=False)
class ListedDataset:
    name: str  # in the tables
    spec: DataSpec
    listed_as: str  # in the config
    entry: Entry | None  # the registry's set that it is, or stands in for
    binariser: Binariser | None
    config: Config
    checksums: dict[str, str]
    key: str  # of all that reading and splitting it depend on

    @property
    def on_disk(self) -> bool:
        return bool(self.spec.path) or is_present(self.spec.name)

    def suited(self, model: Model) -> Model:
        """The literature takes a known set's features as they are, so its scores need that too."""
        return replace(model, scale="none") if self.entry and model.scale == "auto" else model

    def named(self, record: DatasetRecord) -> DatasetRecord:
        """A stored record under today's names, which are no part of any key."""
        usual = not self.spec.path and (self.binariser is None or self.binariser.standard)
        names = {"name": self.name, "registered": self.entry and self.entry.name}
        return record.model_copy(update=names | {"standard": usual, "checksums": self.checksums})

    def load(self) -> tuple[Dataset, DatasetRecord]:
        """With its 0/1 labels made, and its arrays read-only."""
        with about(self.name), collect_notes(private=True) as notes:
            data = load(self.spec)
            self.config.kind.check_data(has_truth=data.truth is not None)
            notes += omissions(data)
            if self.entry:
                data = replace(data, n_train=self.entry.n_train, ordered=self.entry.ordered)
            summary, data = summarise(self.name, data), self._labelled(data)
            L = np.asarray(data.logical)
            read_only([data.X, L, data.truth])
            self.fold(data, 0)  # a split that cannot be made is refused before any work
        folder = f"{self.spec.path.parent}/" if self.spec.path else "\0"
        return data, DatasetRecord(
            name=self.name,
            rows=len(L),
            features=data.X.shape[1],
            label_names=data.label_names,
            cardinality=L.sum() / len(L),
            distinct_label_sets=len(np.unique(np.packbits(L, axis=1), axis=0)),
            summary=summary,
            notes=[text.removeprefix(folder) for text in notes],
        )

    def _labelled(self, data: Dataset) -> Dataset:
        L, truth = data.logical, data.truth
        if self.binariser or L is None:
            L, truth = relabel(data, self.binariser, self.config.seed)
        return self.config.kind.answered(replace(data, X=compact(data.X), logical=L, truth=truth))

    def fold(self, data: Dataset, split: int) -> Fold:
        assert data.logical is not None
        config = self.config
        rows = config.splitter.rows(split, len(data.logical), config.seed, data)
        groups = None if data.groups is None else data.groups[rows.train]
        return Fold(
            data.inputs, data.logical, data.truth, rows, config.seed, config.degrade, groups
        )


def list_datasets(file: ConfigFile, use: Mapping[str, Path]) -> list[ListedDataset]:
    """No data is parsed. `use` gives files to take some of the sets from."""
    config = file.config
    stand_ins = {resolve(n, [s.name for s in config.datasets], "data set"): use[n] for n in use}
    settings = config.model_dump(exclude={"name", "datasets", "methods", "learners", "rope"})
    found: list[ListedDataset] = []
    for index, listed in enumerate(config.datasets):
        with file.document.blaming("datasets", index, about=listed.name):
            spec, entry = listed.relative_to(file.folder), None
            if not listed.path:
                entry = REGISTRY[resolve(listed.name, REGISTRY, "data set")]
                spec = DataSpec(name=entry.name)
            listed_as = spec.name
            if path := stand_ins.get(listed.name):
                name = path.stem if not find(path.stem, REGISTRY) else f"{path.stem} (own file)"
                spec = spec.model_copy(update={"name": name, "path": path})
            elif entry:
                config.kind.check_data(has_truth=entry.holds != "labels")
            files = {
                role: (path.name, file_digest(path)) for role, path in input_files(spec).items()
            }
            checksums = dict(
                files.values() if spec.path or not entry else (f[::2] for f in entry.files)
            )
            reading = digest(
                folder_digest(),
                settings,
                files,
                entry,
                spec.name,
                spec.model_dump(exclude={"name", *PATHS}),
            )
            for rule in config.binarise or (None,):
                usual = rule is None or (rule.standard and len(config.binarise) == 1)
                name = spec.name if usual or not rule else f"{spec.name} ({rule.label})"
                if find(name, [other.name for other in found]):
                    raise InputError("It is listed twice. Remove one, or give it another name.")
                key = digest(reading, rule and rule.model_dump())
                found.append(
                    ListedDataset(name, spec, listed_as, entry, rule, config, checksums, key)
                )
    return found


def obtain(datasets: Iterable[ListedDataset]) -> str:
    """Download what is missing. If some cannot be had, the reason why."""
    try:
        fetch(dict.fromkeys(data.spec.name for data in datasets if not data.on_disk))
    except InputError as error:
        return str(error)
    return ""
