"""The figures that papers print. data/published/README.md has the full citations."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from leaml_cli.errors import InputError
from leaml_cli.evaluation.score_file import read_scores
from leaml_cli.evaluation.scores import Score
from leaml_cli.names import find
from leaml_cli.shipped_files import DATA

PUBLISHED = DATA / "published"
_FILES = ("leaml-2023", "lklr-2019", "other-le-papers")
_OTHER_PAPERS = ("xu-2020", "xu-2021", "zheng-2023")


@dataclass(frozen=True)
class Paper:
    """A paper whose experiment leaml repeats."""

    name: str
    citation: str
    task: str
    remark: str
    # Whether a set that was read from another file is still compared.
    allows_stand_ins: bool = False
    # Our columns that stand beside a printed column of another name.
    variants: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def scores(self) -> list[Score]:
        return scores_of(PUBLISHED / f"{self.name}.csv")


PAPERS = {
    paper.name: paper
    for paper in (
        Paper(
            "leaml-2023",
            "Tan, Chen, Geng and Ji, A novel label enhancement algorithm based on manifold "
            "learning, Pattern Recognition, 2023, Tables 3-9",
            task="le",
            remark="Our copy of the paper lacks Tables 12-13, so its Table 14 cannot be checked.",
        ),
        Paper(
            "lklr-2019",
            "Tan and Ji, LKLR: a local tangent space-alignment kernel least-squares regression "
            "algorithm, Tsinghua Science and Technology 24(4), 2019, Tables 2-3",
            task="mll",
            remark="The paper's order of rows is unknown for emotions and image, so their splits "
            "are not ours.",
            allows_stand_ins=True,
            variants={"LKLR-balanced": "LKLR"},
        ),
    )
}


def scores_of(source: str | Path, metric: str | None = None) -> list[Score]:
    """The scores in a file, or those of a shipped paper, by its name."""
    if (path := Path(source)).exists():
        return read_scores(path, metric=metric)
    name = find(str(source).removesuffix(".csv"), (*_FILES, *_OTHER_PAPERS))
    if name is None:
        raise InputError(
            f"There is no file {source}. The shipped figures are named "
            f"{', '.join((*_FILES, *_OTHER_PAPERS))}."
        )
    if name in _FILES:
        return read_scores(PUBLISHED / f"{name}.csv")
    return read_scores(PUBLISHED / "other-le-papers.csv", source=name)
