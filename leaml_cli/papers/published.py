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
_FILES = ("leaml-2023", "lklr-2019", "other-le-papers", "ldl-papers")
_SHARED_FILES = {"le": "other-le-papers", "ldl": "ldl-papers"}


@dataclass(frozen=True)
class Paper:
    """A paper whose experiment leaml repeats."""

    name: str
    citation: str
    task: str
    remark: str = ""
    split: str | None = None  # its kind of split, where we can repeat that very one
    # Whether a set that was read from another file is still compared.
    allows_stand_ins: bool = False
    # Our columns that stand beside a printed column of another name.
    variants: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def scores(self) -> list[Score]:
        return _shipped(self.name)

    @property
    def in_depth(self) -> bool:
        """Whether other ways of scoring are tried, to explain its cells."""
        return self.name in _FILES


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
            split="paper",
            allows_stand_ins=True,
            variants={"LKLR-balanced": "LKLR"},
        ),
        Paper("xu-2020", "Xu, Shu, Liu and Geng, the LEVI paper, ICML 2020, Table 3", "le"),
        Paper("xu-2021", "Xu, Liu and Geng, Label enhancement, TKDE 2021, Table 3", "le"),
        Paper("zheng-2023", "Zheng, Zhu and Tang, the LIBLE paper, CVPR 2023, Table 2", "le"),
        Paper("geng-2016-via-pyldl", "Geng, TKDE 2016, as PyLDL's README reports it", "ldl"),
        Paper("geng-hou-2015", "Geng and Hou, the LDSVR paper, IJCAI 2015", "ldl"),
        Paper("shen-2017", "Shen, Zhao, Guo and Yuille, the LDLF paper, NeurIPS 2017", "ldl"),
        Paper(
            "jia-2021-scl",
            "Jia et al., the LDL-SCL paper, TKDE 2021",
            task="ldl",
            remark="The paper tunes its parameters for each data set, and we do not.",
            variants={"LDL-SCL": "Adam-LDL-SCL"},
        ),
        Paper(
            "jia-2023-lrr",
            "Jia, Shen, Li, Lu and Zhu, the LDL-LRR paper, TKDE 2023",
            task="ldl",
            remark="The paper tunes its parameters for each data set, and we do not.",
        ),
        Paper("gonzalez-2021-ssg", "González et al., Information Sciences 544, 2021", "ldl"),
        Paper("gonzalez-2021-df", "González et al., Information Fusion 66, 2021", "ldl"),
    )
}


def scores_of(source: str | Path, metric: str | None = None) -> list[Score]:
    """The scores in a file, or those of a shipped paper, by its name."""
    if (path := Path(source)).exists():
        return read_scores(path, metric=metric)
    names = dict.fromkeys((*PAPERS, *_FILES))
    if (name := find(str(source).removesuffix(".csv"), names)) is None:
        raise InputError(
            f"There is no file {source}. The shipped figures are named {', '.join(names)}."
        )
    return _shipped(name)


def _shipped(name: str) -> list[Score]:
    if name in _FILES:
        return read_scores(PUBLISHED / f"{name}.csv")
    return read_scores(PUBLISHED / f"{_SHARED_FILES[PAPERS[name].task]}.csv", source=name)
