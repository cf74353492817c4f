"""Merging runs, reading several files of scores, and two configs of one name."""

import json
import shutil
from pathlib import Path

import pytest
from pandas.testing import assert_series_equal

from leaml_cli.store.results import Run
from tests.project import MINE, example

OTHER = MINE | {"name": "other", "path": "other.csv"}
OWN = {"name": "Own", "class": "my:Own", "tune": {"grid": {"alpha": [0.1, 0.9]}}}
TUNED = {"name": "LP", "tune": {"grid": {"alpha": [0.1, 0.9]}, "use_truth": True}}


@pytest.fixture(autouse=True)
def other(project):
    example(seed=1).to_csv("other.csv", index=False)


def test_merged_runs_equal_one_run_and_their_cells_are_reused(project):
    project.config(["Softmax", "LP"], [MINE, OTHER])
    project.run("--results", "whole")
    project.run("--results", "a", "--dataset", "mine")
    project.run("--results", "b", "--method", "LP")
    project.run("--results", "b", "--dataset", "other")
    project.leaml("merge", "a/study", "b/study", "-o", "results/study")
    assert_series_equal(project.scores(), project.scores("whole"))
    assert Run.open(Path("results/study")).predictions("other", "LP") is not None
    assert "0 cells fitted, 4 reused" in project.run()
    again = project.leaml("merge", "a/study", "b/study", "-o", "results/study", code=2)
    assert "is not empty" in again.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "differ in the seed"),
        ({"datasets": [OTHER | {"name": "mine"}]}, "differ in the data set mine"),
        ({"methods": [{"name": "LP", "params": {"alpha": 0.1}}]}, "differ in the method LP"),
        ({"methods": [{"name": "LP", "scale": "zscore"}]}, "the settings or the code of LP"),
        (
            {"methods": [{"name": "LP", "per_dataset": {"mine": {"alpha": 0}}}]},
            "different results for LP on mine",
        ),
    ],
)
def test_runs_that_disagree_are_not_merged(project, change, message):
    project.config()
    project.run("--results", "a")
    project.config(**change)
    project.run("--results", "b")
    assert message in project.leaml("merge", "a/study", "b/study", "-o", "both", code=2).stderr
    assert not Path("both").exists()


@pytest.mark.parametrize(
    "change",
    [
        {"methods": [OWN | {"scale": "zscore"}]},
        {"methods": [OWN | {"normalise": "softmax"}]},
        {"methods": [OWN | {"tune": {"grid": {"alpha": [0.1, 0.5]}}}]},
        {"learners": ["Mean"]},
        {"learners": [{"name": "KNN", "params": {"k": 3}}]},
        "edited",
    ],
    ids=["scale", "normalise", "grid", "learner", "its params", "source"],
)
def test_a_column_must_be_made_in_one_way_on_every_data_set(project, change):
    study = {"methods": [OWN], "learners": ["KNN"], "task": "ldl", "split": {"kind": "holdout"}}
    project.write("my.py", source := "from leaml_cli.enhancers import LP\nclass Own(LP): pass")
    project.config(**study)
    project.run("--results", "a")
    if change == "edited":
        project.write("my.py", source.replace("pass", "width = 2"))
    project.config(datasets=[OTHER], **study | ({} if change == "edited" else change))
    project.run("--results", "b")
    said = project.leaml("merge", "a/study", "b/study", "-o", "both", code=2).stderr
    assert "differ in the settings or the code of Own" in said


def test_a_run_that_recorded_no_settings_still_merges(project):
    project.config()
    project.run("--results", "a")
    manifest = json.loads((path := Path("a/study/run.json")).read_bytes())
    for method in manifest["methods"]:
        del method["settings"]
    path.write_text(json.dumps(manifest))
    project.config(datasets=[OTHER])
    project.run("--results", "b")
    assert "4 cells" in project.leaml("merge", "a/study", "b/study", "-o", "both").stderr


def test_several_files_of_scores_keep_their_marks(project):
    for name, methods in {"a": ["Softmax"], "b": [TUNED]}.items():
        project.config(methods, task="ldl", split={"kind": "holdout"})
        project.run("--results", name)
        shutil.copy(f"{name}/study/scores.csv", f"{name}.csv")
    table = project.leaml(
        "table", "--metric", "kl", "--scores", "a.csv", "--scores", "b.csv"
    ).stdout
    assert table.splitlines()[2].split()[2:] == ["Softmax", "Truth§", "LP‡"]
    assert "(3)" not in table


def test_a_config_that_takes_anothers_folder_says_so(project):
    project.config(datasets=["synthetic-flat"])
    project.run()
    Path("b").mkdir()
    shutil.copy("study.yaml", "b")
    assert "the tables of another config, study.yaml" in project.leaml("run", "b/study.yaml").stderr


def test_prune_spares_the_cells_of_the_config_that_had_the_folder(project):
    project.config(["LP"], ["synthetic-flat"])
    project.run()
    Path("b").mkdir()
    project.write("b/study.yaml", "{task: le, datasets: [synthetic-flat], methods: [Share]}")
    for options in (["--dry-run"], []):
        said = project.leaml("run", "b/study.yaml", "--prune", *options).stderr
        assert "Nothing was deleted, since the folder held study.yaml" in said
    assert "0 cells fitted, 1 reused" in project.run()
