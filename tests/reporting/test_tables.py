"""leaml table and leaml stats, on runs with chosen scores."""

import io
import subprocess
import sys

import pandas as pd
import pytest

from leaml_cli.reporting import Study, ranked_table, render, significance_tables
from tests.reporting.runs import grid_cells, write_run

COLUMNS = {"A": [0.1, 0.2, 0.3, 0.1], "B": [0.2, 0.1, 0.4, 0.3], "C": [0.3, 0.3, 0.4, 0.5]}


def store(project, columns=COLUMNS, metric="cheb", name="study", **options):
    return write_run(project.folder / "results" / name, grid_cells(columns, metric), **options)


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def frame(text):
    return pd.read_csv(io.StringIO(text))


def test_the_papers_layout(project):
    store(project)
    result = project.leaml("table", "--metric", "CHEB")
    lines = words(result.stdout)
    assert lines[0].startswith("Chebyshev distance ↓, from experiment study.")
    assert "d2 0.2000(2) *0.1000(1) 0.3000(3)" in lines
    assert "d3 *0.3000(1) 0.4000(2.5) 0.4000(2.5)" in lines
    assert "Average rank *1.25 1.88 2.88" in lines
    # χ² = 4·(1.25² + 1.875² + 2.875² - 12) = 5.375, and F = 3χ²/(8 - χ²).
    assert "Friedman F = 6.143, critical value 6.143 (α = 0.05, 3 methods, 4 data sets)." in lines
    assert "Source: experiment study" in result.stderr


def test_markdown_and_latex_mark_the_best(project):
    store(project)
    assert "**0.1000(1)**" in project.leaml("table", "--format", "markdown").stdout
    latex = project.leaml("table", "--format", "latex").stdout
    assert r"d2 & 0.2000(2) & \textbf{0.1000(1)} & 0.3000(3) \\" in latex
    assert r"$\downarrow$" in latex


def test_csv_has_full_precision_and_only_the_table(project):
    store(project, {"A": [1 / 3, 0.2], "B": [0.5, 0.1]})
    table = frame(project.leaml("table", "--format", "csv").stdout).set_index("dataset")
    assert table.loc["d1", "A"] == 1 / 3
    assert table["B rank"].tolist() == [2, 1, 1.5]


def test_splits_show_mean_and_deviation(project):
    store(project, {"A": [[0.1, 0.3]], "B": [[0.4, 0.4]]})
    assert "d1 *0.2000±0.1414(1) 0.4000±0.0000(2)" in words(project.leaml("table").stdout)


def test_a_missing_cell_shows_and_is_explained(project):
    store(project, COLUMNS | {"B": [0.2, None, 0.4, 0.3]})
    for command in ("table", "stats"):
        text = project.leaml(command).stdout
        assert "use 3 of the 4 data sets, and leave out d2 (no value for B)" in text
    assert "d2 0.2000 – 0.3000" in words(project.leaml("table").stdout)


def test_an_error_and_its_complement_rank_and_test_alike(project):
    errors = Study.from_run(store(project, name="errors"))
    flipped = {method: [1 - value for value in values] for method, values in COLUMNS.items()}
    likeness = Study.from_run(store(project, flipped, "cosine"))
    assert errors.grid("cheb").average_ranks == likeness.grid("cosine").average_ranks
    ours, theirs = (significance_tables(s, control="A", rope=0.05) for s in (errors, likeness))
    for one, other in zip(ours, theirs, strict=True):
        assert [row[1:] for row in one.rows] == [row[1:] for row in other.rows]


def test_readers_take_the_latest_run_that_has_the_metric(project):
    store(project, name="old", day=1)
    store(project, name="new", day=2)
    store(project, metric="hamming", name="newest", day=3)
    assert "experiment new." in project.leaml("table", "--metric", "cheb").stdout
    assert "experiment old." in project.leaml("table", "--experiment", "OLD").stdout
    assert "cheb?" in project.leaml("table", "--metric", "chep", code=2).stderr


def test_with_no_run_the_reference_is_shown(project):
    result = project.leaml("table", "--metric", "cheb", "--format", "csv")
    assert "shipped reference" in result.stderr
    assert len(frame(result.stdout)) == 15
    assert "no run in" in project.leaml("table", "--results", "elsewhere", code=2).stderr


def test_uses_of_the_truth_are_marked_and_training_on_it_is_not_ranked(project):
    store(project, methods={"A": {"truth": "trained"}, "B": {"truth": "tuned"}})
    text = project.leaml("table").stdout
    assert "d1 0.1000 *0.2000(1) 0.3000(2)" in words(text)
    assert "‡ Parameters chosen by the truth: B." in text
    assert "B (tuned on the truth)" in frame(project.leaml("table", "--format", "csv").stdout)


def test_quoted_columns_are_marked(project):
    store(project)
    project.write("theirs.csv", "dataset,method,metric,value\nD1,Z,cheb,0.05\nd2,Z,cheb,0.5\n")
    text = project.leaml("table", "--quote", "theirs.csv").stdout
    assert "Z (quoted, theirs)" in text
    assert "d1 0.1000(2) 0.2000(3) 0.3000(4) *0.0500(1)" in words(text)


def test_an_unknown_metric_needs_its_direction(project):
    project.write("s.csv", "dataset,method,metric,value\nd,A,f1,0.9\nd,B,f1,0.8\n")
    assert "--higher" in project.leaml("table", "--scores", "s.csv", code=2).stderr
    text = project.leaml("table", "--scores", "s.csv", "--higher", "f1").stdout
    assert "d *0.9000(1) 0.8000(2)" in words(text)


@pytest.mark.parametrize(
    ("form", "name", "written"),
    [
        ("latex", "a_b & <c> 100%", r"a\_b \& \textless{}c\textgreater{} 100\%"),
        ("latex", r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("markdown", "a|*b* <c>", r"a\|\*b\* \<c\>"),
        ("csv", "=1+1", "'=1+1"),
    ],
)
def test_names_stay_text(form, name, written):
    scores = pd.DataFrame({"dataset": [name], "method": name, "metric": "kl", "value": 0.1})
    text = render(ranked_table(Study.from_frame(scores), "kl"), form)
    assert text.count(written) >= 2
    assert name not in text.replace(written, "")


def test_stats_on_the_papers_own_figures(project):
    def stats(paper, *more):
        return frame(project.leaml("stats", "--scores", paper, "--format", "csv", *more).stdout)

    table = stats("leaml-2023", "--metric", "cheb", "--control", "leaml")
    assert table.statistic.dropna().tolist() == pytest.approx([60.173], abs=5e-4)
    table = stats("lklr-2019").query("table == 'bonferroni_dunn'")
    assert set(table.cd.round(3)) == {1.766}


def test_one_data_set_cannot_be_tested(project):
    store(project, {"A": [0.1], "B": [0.2]})
    assert "two methods on two data sets" in project.leaml("stats", code=2).stderr


def test_output_is_utf_8_whatever_the_system_prefers(project, monkeypatch):
    store(project)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    output = subprocess.check_output([sys.executable, "-m", "leaml_cli", "table"])
    assert output.decode().startswith("Chebyshev distance ↓")
