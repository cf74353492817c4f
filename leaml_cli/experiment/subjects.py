"""The rows of a run's tables: each data set under each rule for making its logical labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.datasets.binarise import Binariser, binarise
from leaml_cli.datasets.dataset import Dataset
from leaml_cli.datasets.download import fetch, is_present
from leaml_cli.datasets.loading import file_digest, input_files, load
from leaml_cli.datasets.registry import REGISTRY, Entry
from leaml_cli.datasets.spec import PATHS, DataSpec
from leaml_cli.errors import InputError
from leaml_cli.experiment.config import Config, ConfigFile
from leaml_cli.experiment.fingerprint import digest, source_digest
from leaml_cli.experiment.fitting import Inputs, Output
from leaml_cli.names import find, resolve
from leaml_cli.notes import collect_notes
from leaml_cli.numerics.matrices import compact, entries
from leaml_cli.store.cells import Predictions
from leaml_cli.store.manifest import DatasetRecord
from leaml_cli.tasks.splits import Rows

_NO_TRUTH = (
    "It has no true distributions, so an enhancer cannot be scored on it. Use `task: mll`, or "
    "`leaml enhance`."
)


@dataclass(frozen=True)
class Loaded:
    """A subject's data. It hands out what a cell may see, and keeps the truth that scores it."""

    data: Dataset
    L: Array
    truth: Array | None
    config: Config
    record: DatasetRecord

    @property
    def size(self) -> int:
        """A rough measure of the work that it makes."""
        return len(self.L) ** 2 * (20 + self.L.shape[1])

    @property
    def bytes(self) -> int:
        return entries(self.data.X).nbytes + 8 * self.L.size

    def rows(self, split: int) -> Rows:
        n, config = len(self.L), self.config
        if config.task == "le":
            return Rows(np.arange(n), np.arange(n))
        return config.split.rows(split, n, config.seed, self.data.n_train, self.data.ordered)

    def inputs(self, split: int, with_truth: bool = False) -> Inputs:
        X, L, truth = self.data.X, self.L.astype(float), self.truth if with_truth else None
        if self.config.task == "le":
            return Inputs(X, L, truth=truth)
        train, test = self.rows(split)
        return Inputs(X[train], L[train], X[test], None if truth is None else truth[train])

    def rated(self, split: int, count: int) -> dict[int, Array]:
        """The truth of `count` seeded training rows, by their place among those."""
        train = self.rows(split).train
        drawn = np.random.default_rng([self.config.seed, 11]).permutation(len(train))[:count]
        return {} if self.truth is None else {int(i): self.truth[train[i]] for i in drawn}

    def predictions(self, split: int, output: Output, rated: int = 0) -> Predictions:
        truth, test = self.L if self.config.task == "mll" else self.truth, self.rows(split).test
        assert truth is not None
        if rated and self.config.task == "le":
            test = np.delete(test, list(self.rated(split, rated)))
            return Predictions(test, truth[test], output.scores[test])
        return Predictions(test, truth[test], output.scores, output.decisions)


@dataclass(frozen=True)
class Subject:
    name: str
    listed_as: str
    spec: DataSpec
    entry: Entry | None  # the registry's set that it is, or stands in for
    binariser: Binariser | None
    checksums: dict[str, str]
    key: str

    def named(self, record: DatasetRecord) -> DatasetRecord:
        """A stored record under today's names, which are no part of a cell's key."""
        usual = not self.spec.path and (self.binariser is None or self.binariser.standard)
        names = {"name": self.name, "registered": self.entry and self.entry.name}
        return record.model_copy(update=names | {"standard": usual, "checksums": self.checksums})

    def load(self, config: Config) -> Loaded:
        try:
            return self._load(config)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def _load(self, config: Config) -> Loaded:
        with collect_notes(private=True) as notes:
            data = load(self.spec)
        data = replace(data, X=compact(data.X))
        if self.entry:
            data = replace(data, n_train=self.entry.n_train, ordered=self.entry.ordered)
        L, truth = data.logical, data.truth
        if truth is None and (config.task != "mll" or self.binariser):
            raise InputError(_NO_TRUTH)
        if truth is not None:
            L = binarise(truth, self.binariser, config.seed) if self.binariser or L is None else L
            truth = truth / truth.sum(axis=1, keepdims=True)
        assert L is not None
        folder = f"{self.spec.path.parent}/" if self.spec.path else "\0"
        record = DatasetRecord(
            name=self.name,
            rows=len(L),
            features=data.X.shape[1],
            label_names=data.label_names,
            cardinality=L.sum() / len(L),
            distinct_label_sets=len(np.unique(np.packbits(L, axis=1), axis=0)),
            notes=[text.removeprefix(folder) for text in notes],
        )
        loaded = Loaded(data, L, truth, config, self.named(record))
        loaded.rows(0)  # a split that cannot be made is refused before any work
        return loaded


def make_subjects(file: ConfigFile, use: Mapping[str, Path]) -> list[Subject]:
    """No data is parsed: a subject's key comes from its files' checksums."""
    config = file.config
    stand_ins = {
        resolve(n, [s.name for s in config.datasets], "data set"): p for n, p in use.items()
    }
    source = source_digest([input_files.__module__, binarise.__module__])
    subjects: list[Subject] = []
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
            elif entry and entry.task == "mll" and config.task != "mll":
                raise InputError(_NO_TRUTH)
            checksums, content = _identify(spec, entry)
            for binariser in config.binarise or (None,):
                usual = binariser is None or (binariser.standard and len(config.binarise) == 1)
                name = spec.name if usual or not binariser else f"{spec.name} ({binariser.label})"
                if find(name, [subject.name for subject in subjects]):
                    raise InputError("It is listed twice. Remove one, or give it another name.")
                key = digest(source, content, binariser and binariser.model_dump())
                subjects.append(Subject(name, listed_as, spec, entry, binariser, checksums, key))
    return subjects


def _identify(spec: DataSpec, entry: Entry | None) -> tuple[dict[str, str], object]:
    """The files' checksums by name, and all that the data's content depends on."""
    split = entry and (entry.n_train, entry.ordered)
    if entry and not spec.path:
        checksums = {file.name: file.sha256 for file in entry.files}
        return checksums, (checksums, split, entry.generated, entry.task, entry.rows, entry.labels)
    files = input_files(spec)
    sums = {role: file_digest(path) for role, path in files.items()}
    options = spec.model_dump(exclude={"name", *PATHS})
    return {path.name: sums[role] for role, path in files.items()}, (sums, split, options)


def obtain(subjects: Iterable[Subject]) -> tuple[set[str], str]:
    """Download what is missing. Gives the subjects that still cannot be had, and the reason."""
    needed = {s.name: s.spec.name for s in subjects if not s.spec.path}
    try:
        fetch(dict.fromkeys(name for name in needed.values() if not is_present(name)))
    except InputError as error:
        return {subject for subject, name in needed.items() if not is_present(name)}, str(error)
    return set(), ""
