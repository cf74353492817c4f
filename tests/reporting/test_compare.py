"""leaml compare and leaml audit, on the shipped reference results."""

import io

import numpy as np
import pandas as pd
import pytest

from leaml_cli.evaluation.scores import Score
from leaml_cli.papers import conventions
from leaml_cli.shipped_files import REFERENCE
from tests.reporting.runs import grid_cells, write_run


@pytest.fixture
def cells(project):
    text = project.leaml("compare", "--format", "csv").stdout
    table = pd.read_csv(io.StringIO(text))
    assert {"xu-2020", "xu-2021", "zheng-2023", "jia-2023-lrr"} <= set(table.paper)
    table = table[table.paper.isin(["leaml-2023", "lklr-2019"])]
    return table.set_index(["method", "dataset", "metric"]).sort_index()


def test_every_printed_cell_has_a_verdict(cells):
    # The printed LKLR column stands beside two of ours.
    assert cells.paper.value_counts().to_dict() == {"leaml-2023": 784, "lklr-2019": 360}
    assert "not run" not in set(cells.verdict)
    assert cells.verdict["LP", "Yeast_cold", "cheb"] == "reproduced"
    assert cells.verdict["LEAML", "SJAFFE", "cheb"] == "differs"
    assert cells.verdict["LEAML", "Yeast_spoem", "cheb"] == "printed value impossible"


def test_other_conventions_explain_cells_but_do_not_replace_them(cells):
    for place, convention, proper in [
        (("LP", "Natural_Scene", "kl"), "reversed KL", 0.619),
        (("LP", "Yeast_cold", "clark"), "softmax output", 0.503),
        (("ML-kNN", "enron", "coverage"), "ties by index, point moved", 16.311),
        (("LKLR-balanced", "corel5k", "one_error"), "transposed", 0.995),
    ]:
        cell = cells.loc[place]
        assert (cell.verdict, cell.convention) == ("differs", convention)
        assert cell.ours == pytest.approx(proper, abs=0.002)
        assert cell.by_convention == pytest.approx(cell.printed, rel=0.01)
    assert "uniform on row 1253" in cells.remarks["MDLRML", "SBU_3DFE", "cheb"]


def test_a_printed_zero_is_exact():
    zero = Score("scene", "LKLR", "one_error", 0.0, decimals=0)
    assert conventions.miss(0.0, zero) == 0
    assert conventions.miss(0.2, zero) > 1


def test_a_similarity_is_judged_by_its_error():
    printed = Score("d", "m", "cosine", 0.999, decimals=3)
    assert conventions.miss(0.99, printed) == pytest.approx(8.5)


def test_conventions_by_hand():
    D, P = np.array([[0.5, 0.5], [1, 0]]), np.array([[0.25, 0.75], [0.5, 0.5]])
    assert conventions.reversed_kl(D, P) == pytest.approx(0.25 * np.log(0.5) + 0.75 * np.log(1.5))
    relevant, tied = np.array([[1, 0, 0], [0, 0, 1], [0, 0, 0]]) == 1, np.zeros((3, 3))
    assert conventions.coverage_by_index(relevant, tied) == pytest.approx((2 + 0 - 1) / 3)


def test_the_yardstick_is_labelled_and_never_ranked(project):
    summary = project.leaml("compare", "--summary").stdout
    assert "Yardstick (uses truth)" in summary
    assert "Table 14 cannot be checked" in summary
    assert "ardstick" not in project.leaml("table", "--experiment", "le").stdout


def test_a_run_that_repeats_no_paper(project):
    write_run(project.folder / "results/mine", grid_cells({"A": [0.1]}))
    assert "leaml run le" in project.leaml("compare", code=2).stderr


def test_audit(project):
    assert project.leaml("audit", "leaml-2023").stdout.startswith("23 violations")
    for name in ("le", "mll"):
        ours = project.leaml("audit", REFERENCE / name / "scores.csv")
        assert ours.stdout.startswith("No violations")


def test_the_summary_comes_first(project):
    assert project.leaml("compare", "--experiment", "le-later").stdout.startswith("How the shipped")
