"""The scores that tables are made from, with what is known about their methods."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, get_args

from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import METRICS, Metric, known_metric
from leaml_cli.evaluation.scores import Grid, Score
from leaml_cli.names import find, fold, resolve, resolve_all
from leaml_cli.reporting.tables.table import Table, listing
from leaml_cli.store.manifest import MethodRecord
from leaml_cli.store.results import Run

if TYPE_CHECKING:
    from pandas import DataFrame

Mark = Literal["user", "ours", "reconstruction", "tuned", "trained", "rated", "quoted", "unmatched"]

# By task, the methods whose results here are far from what their papers print.
_UNMATCHED = {
    "le": ("FCM", "ML", "MDLRML", "PLEA", "LDML-R", "LEAML"),
    "mll": ("LKLR", "ML2", "MLNB"),
    "ldl": ("PT-Bayes", "PT-SVM", "AA-BP"),
}
_SIGNS = {
    "ours": " (ours)",
    "reconstruction": "†",
    "unmatched": "≠",
    "tuned": "‡",
    "trained": "§",
    "rated": "¶",
}
_SPELT: dict[Mark, str] = {
    "tuned": " (tuned on the truth)",
    "trained": " (trained on the truth)",
    "rated": " (shown rated rows)",
}
_MEANINGS = {
    "reconstruction": "† Reconstructed from an incomplete description",
    "unmatched": "≠ Known not to reproduce its printed results",
    "tuned": "‡ Parameters chosen by the truth",
    "trained": "§ Trained on the truth, and not ranked",
    "rated": "¶ Shown the truth of a few rows, and scored on the others",
    "quoted": "Quoted, not run here",
}


@dataclass(frozen=True)
class Study:
    name: str
    source: str  # for captions: "experiment le"
    scores: list[Score]
    datasets: list[str]
    methods: Mapping[str, set[Mark]]
    run: Run | None = None
    # The directions of metrics that leaml does not know.
    higher_is_better: Mapping[str, bool] = field(default_factory=dict)

    @classmethod
    def from_run(cls, run: Run | str | Path) -> Self:
        """A stored run, or the one in a folder such as results/le."""
        run = run if isinstance(run, Run) else Run.open(Path(run))
        manifest, scores = run.manifest, run.scores()
        tried = {score.method for score in scores} | {f.method for f in manifest.failures}
        methods = {m.name: _marks(m, manifest.task) for m in manifest.methods if m.name in tried}
        datasets = [d.name for d in manifest.datasets] + [f.dataset for f in manifest.failures]
        source = f"{'the shipped reference ' if run.shipped else ''}experiment {manifest.name}"
        return cls(manifest.name, source, scores, list(dict.fromkeys(datasets)), methods, run)

    @classmethod
    def from_file(cls, path: str | Path, metric: str | None = None) -> Self:
        """A table with the columns dataset, method, metric and value, or a shipped paper's name."""
        from leaml_cli.papers.published import scores_of

        study = cls.from_scores(scores_of(path, metric), Path(path).stem, Path(path).name)
        if Path(path).name == "scores.csv" and Path(path).with_name("run.json").is_file():
            made = Run.open(Path(path).parent).manifest
            marks = {m.name: _marks(m, made.task) for m in made.methods if m.name in study.methods}
            return replace(study, source=str(path), methods={**study.methods, **marks})
        return study

    @classmethod
    def from_frame(cls, frame: "DataFrame", name: str = "scores") -> Self:
        """A data frame with the columns dataset, method, metric and value, and perhaps split."""
        from leaml_cli.evaluation.score_file import frame_scores

        return cls.from_scores(frame_scores(frame, name), name, name)

    @classmethod
    def from_scores(cls, scores: list[Score], name: str, source: str) -> Self:
        datasets = list(dict.fromkeys(score.dataset for score in scores))
        marks = {score.method: _uses_of_truth(score) for score in scores}
        return cls(name, source, scores, datasets, marks)

    def joined(self, other: "Study") -> Self:
        """The scores of two files as one study. A score that is in both must be the same."""

        def spelt(name: str, known: Iterable[str]) -> str:
            return find(name, known) or name

        scores = {(*score[:3], score.split): score for score in self.scores}
        datasets = {name: spelt(name, self.datasets) for name in other.datasets}
        methods = {name: spelt(name, self.methods) for name in other.methods}
        for score in other.scores:
            score = score._replace(dataset=datasets[score.dataset], method=methods[score.method])
            first = scores.setdefault((*score[:3], score.split), score)
            if score.metric != "seconds" and not math.isclose(first.value, score.value):
                raise InputError(
                    f"{self.source} and {other.source} give different values of {score.metric} for "
                    f"{score.method} on {score.dataset}. Rename the method in one of them."
                )
        both = self.from_scores(
            list(scores.values()), self.name, f"{self.source} and {other.source}"
        )
        for study in (self, other):
            for name, marks in study.methods.items():
                both.methods[spelt(name, both.methods)].update(marks)
        return both

    def quoting(self, other: "Study") -> Self:
        """This study with another's methods as further columns, marked as quoted."""
        names = {method: f"{method} (quoted, {other.name})" for method in other.methods}
        datasets = {name: find(name, self.datasets) for name in other.datasets}
        metrics = {name: find(name, self.metrics) for name in other.metrics}
        quoted = [
            score._replace(dataset=dataset, method=names[score.method], metric=metric)
            for score in other.scores
            if (dataset := datasets[score.dataset]) and (metric := metrics[score.metric])
        ]
        if not quoted:
            raise InputError(f"{other.source} shares no data set and metric with {self.source}.")
        if twice := [name for name in names.values() if name in self.methods]:
            raise InputError(f"There would be two columns named {twice[0]!r}.")
        marks: dict[str, set[Mark]] = {
            name: {"quoted", *other.methods[method] & _SPELT.keys()}
            for method, name in names.items()
        }
        return replace(self, scores=self.scores + quoted, methods={**self.methods, **marks})

    def only(self, datasets: Iterable[str] = (), methods: Iterable[str] = ()) -> Self:
        """The named data sets and methods, in that order. Naming none means all."""
        rows = dict.fromkeys(resolve_all(datasets, self.datasets, "data set") or self.datasets)
        columns = dict.fromkeys(resolve_all(methods, self.methods, "method") or self.methods)
        scores = [s for s in self.scores if s.dataset in rows and s.method in columns]
        if self.scores and not scores:
            raise InputError(f"Those methods have no score on those data sets in {self.source}.")
        marks = {name: self.methods[name] for name in columns}
        return replace(self, scores=scores, datasets=list(rows), methods=marks)

    def directed(self, higher: Iterable[str] = (), lower: Iterable[str] = ()) -> Self:
        """This study, told for which of its own metrics higher is better, and for which lower."""
        directions = dict(self.higher_is_better)
        for names, direction in ((higher, True), (lower, False)):
            for name in map(self.metric_name, names):
                if directions.setdefault(name, direction) != direction:
                    raise InputError(f"Higher and lower cannot both be better for {name}.")
        return replace(self, higher_is_better=directions)

    @cached_property
    def metrics(self) -> list[str]:
        """Those that have a score or, where every cell failed, those that were to be scored."""
        found = list(dict.fromkeys(score.metric for score in self.scores))
        return found or (self.run.manifest.metrics if self.run else [])

    def metric_name(self, name: str) -> str:
        if (known := known_metric(name)) and known not in self.metrics:
            raise InputError(f"There is no {known} in {self.source}, only {listing(self.metrics)}.")
        return known or resolve(name, self.metrics, "metric")

    def grid(self, metric: str) -> Grid:
        name = self.metric_name(metric)
        if name not in METRICS and name not in self.higher_is_better:
            raise InputError(
                f"{name!r} is not one of leaml's metrics, so say which way is better: "
                f"--higher {name!r} or --lower {name!r}."
            )
        found = METRICS.get(name) or Metric(name, name, False, rope=0)
        if name in self.higher_is_better:
            found = replace(found, higher_is_better=self.higher_is_better[name])
        if self.run and name in self.run.manifest.rope:
            found = replace(found, rope=self.run.manifest.rope[name])
        unranked = [method for method, marks in self.methods.items() if "trained" in marks]
        return Grid.of(self.scores, found, self.datasets, list(self.methods), unranked)

    def label(self, method: str) -> str:
        """A method's name with its marks."""
        return method + "".join(_SIGNS[mark] for mark in _SIGNS if mark in self.methods[method])

    def plain_label(self, method: str) -> str:
        """Its name for CSV, where no note explains a sign, and only use of the truth is marked."""
        return method + "".join(
            text for mark, text in _SPELT.items() if mark in self.methods[method]
        )

    def legend(self) -> list[str]:
        """What the marks in the labels mean."""
        return [
            f"{meaning}: {listing(marked)}."
            for mark, meaning in _MEANINGS.items()
            if (marked := [method for method, marks in self.methods.items() if mark in marks])
        ]

    def stamped(self, table: Table) -> Table:
        """CSV has no caption, so there each row of shipped results says what it is."""
        if not (self.run and self.run.shipped):
            return table
        return replace(table, records=[row | {"source": self.source} for row in table.records])

    def sharing_features(self) -> list[str]:
        """The data sets that are known not to be independent."""
        return [name for name in self.datasets if fold(name).startswith("yeast_")]


def _marks(record: MethodRecord, task: str) -> set[Mark]:
    found = [record.origin, record.truth, "rated" if record.rated else ""]
    found += ["unmatched"] * (record.method in _UNMATCHED.get(task, ()))
    return {mark for mark in get_args(Mark) if mark in found}


def _uses_of_truth(score: Score) -> set[Mark]:
    """What a file of scores says. Those of format 1 say nothing, but call that column Truth."""
    uses = "trained" if score.method.partition(" + ")[0] == "Truth" else score.truth
    return {mark for mark in _SPELT if mark in uses.split()}
