"""Runs stored by released versions open whole. Never rewrite `stored`: add a folder to it."""

import io
import shutil
from pathlib import Path

import pandas as pd
import pytest

from leaml_cli.evaluation.metrics import score_classification, score_distributions
from leaml_cli.store.manifest import FORMAT
from leaml_cli.store.results import Run

STORED = Path(__file__).with_name("stored")
each_run = pytest.mark.parametrize(
    "run", sorted(STORED.glob("*/*")), ids=lambda run: f"{run.parent.name}-{run.name}"
)


def scores_of(run):
    return pd.read_csv(run / "scores.csv").set_index(["metric", "dataset", "method"]).value


def test_every_format_has_stored_runs():
    assert {path.name for path in STORED.iterdir()} == {f"format-{n + 1}" for n in range(FORMAT)}


@each_run
def test_tables_show_the_stored_scores(project, run):
    shutil.copytree(run, project.folder / "results" / run.name)
    for metric, scores in scores_of(run).groupby("metric"):
        text = project.leaml("table", "--metric", metric, "--format", "csv").stdout
        table = pd.read_csv(io.StringIO(text), index_col=0)
        table.columns = table.columns.str.replace(r" \(.*\)", "", regex=True)  # a column's mark
        for (_, dataset, method), value in scores.items():
            assert table.loc[dataset, method] == value


@each_run
def test_stored_predictions_give_the_stored_scores(run):
    scores, opened = scores_of(run), Run.open(run)
    cells = opened.manifest.cells
    assert len(cells) == 4
    for cell in cells:
        found = opened.predictions(cell.dataset, cell.method, cell.split)
        if found.decisions is None:
            metrics = score_distributions(found.truth, found.scores)
        else:
            metrics = score_classification(found.truth, found.scores, found.decisions)
        for metric, value in scores.xs((cell.dataset, cell.method), level=(1, 2)).items():
            assert metric == "seconds" or metrics[metric] == pytest.approx(value)


@each_run
def test_every_command_opens_it(project, run):
    shutil.copytree(run, project.folder / "results" / run.name)
    project.leaml("report")
    assert "Average rank" in Path("report/index.html").read_text("utf-8")
    if run.name != "ldl":  # it ranks one method
        assert "Friedman" in project.leaml("stats").stdout


def test_an_earlier_formats_run_is_kept_whole_when_its_folder_is_reused(project):
    shutil.copytree(old := STORED / "format-1/le", folder := project.folder / "results/study")
    project.config()
    assert "from an earlier leaml" in project.run()
    kept = project.folder / "results/study-format-1"
    for path in (path.relative_to(old) for path in old.rglob("*.*")):
        assert (kept / path).read_bytes() == (old / path).read_bytes()
        assert (folder / path).exists()
    assert "earlier leaml" not in project.run()
