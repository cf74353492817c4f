"""Which of a run's rows and columns repeat a paper's."""

from dataclasses import dataclass
from typing import Self

from leaml_cli.names import find
from leaml_cli.papers.published import PAPERS, Paper
from leaml_cli.store.results import Run


@dataclass(frozen=True)
class Pairing:
    paper: Paper
    run: Run
    datasets: dict[str, str]  # the printed name of each of our data sets
    methods: dict[str, str]  # and of each of our methods

    @classmethod
    def of(cls, paper: Paper, run: Run) -> Self:
        manifest = run.manifest
        if manifest.task != paper.task or "degrade" in manifest.config:
            return cls(paper, run, {}, {})
        printed_datasets = {score.dataset for score in paper.scores}
        printed_methods = {score.method: score.method for score in paper.scores} | {
            **paper.variants
        }
        datasets = {
            record.name: printed
            for record in manifest.datasets
            # Labels made by another rule are another experiment. A stand-in shows its own name.
            if (record.standard or paper.allows_stand_ins)
            and (printed := find(record.registered or "", printed_datasets))
        }
        methods = {
            record.name: printed_methods[record.method]
            for record in manifest.methods
            if record.method in printed_methods
            and find(record.name, [record.method])
            and record.truth == "unused"
            and not record.rated
        }
        return cls(paper, run, datasets, methods)

    @property
    def cells(self) -> list[tuple[str, str]]:
        """The (data set, method) pairs that were both run and printed."""
        return list(
            dict.fromkeys(
                (cell.dataset, cell.method)
                for cell in self.run.manifest.cells
                if cell.dataset in self.datasets and cell.method in self.methods
            )
        )


def pairings(runs: list[Run]) -> list[Pairing]:
    """For each paper, the first of the runs that repeats most of it, if any repeats some."""
    best = (
        max((Pairing.of(paper, run) for run in runs), key=lambda pairing: len(pairing.cells))
        for paper in PAPERS.values()
    )
    return [pairing for pairing in best if pairing.cells]
