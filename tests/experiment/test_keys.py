"""A stored cell is reused exactly when nothing that made it has changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import leaml_cli
from tests.project import MINE, example

OWN = {"name": "Own", "class": "my:Own"}
SOURCE = (
    "class Own:\n    def fit_transform(self, X, L):\n        return L / L.sum(axis=1)[:, None]\n"
)


@pytest.fixture
def checkout(project):
    """Runs the study with a copy of leaml, after an edit to that copy."""
    package, root = Path(leaml_cli.__file__).parent, project.folder / "checkout"
    shutil.copytree(package, root / "leaml_cli", ignore=lambda *_: ["__pycache__"])
    for name in ("data", "configs"):
        (root / name).symlink_to(package.parent / name)

    def run(file, old, new):
        text = (path := root / "leaml_cli" / file).read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")
        command = [sys.executable, "-m", "leaml_cli", "run", "study.yaml", "--jobs", "1"]
        environment = os.environ | {"PYTHONPATH": str(root)}
        return subprocess.run(command, env=environment, capture_output=True, text=True).stderr

    return run


def test_the_source_counts_as_far_as_it_shapes_the_cell(project, checkout):
    project.config(["Softmax", "LP"])
    project.run()
    assert "0 cells fitted" in checkout(
        "datasets/readers/delimited.py", "import", "# a note\nimport"
    )
    assert "1 cells fitted" in checkout(
        "enhancers/lp.py", "(1 - alpha) * L\n", "(1.1 - alpha) * L\n"
    )
    assert "2 cells fitted" in checkout("experiment/datasets.py", "logical=L,", "logical=1 - L,")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"scale": "zscore"}),
        ({}, {"normalise": "softmax"}),
        ({}, {"per_dataset": {"mine": {"alpha": 0.1}}}),
        *(
            (
                {"tune": {"grid": {"alpha": [0.1]}, "use_truth": True}},
                {"tune": {"use_truth": True} | t},
            )
            for t in ({"grid": {"alpha": [0.2]}}, {"grid": {"alpha": [0.1]}, "metric": "kl"})
        ),
    ],
    ids=["scale", "normalise", "per_dataset", "grid", "metric"],
)
def test_each_setting_of_a_method_is_in_the_key(project, before, after):
    project.config([{"name": "LP"} | before, "Softmax"])
    project.run()
    project.config([{"name": "LP"} | after, "Softmax"])
    assert "1 cells fitted, 1 reused" in project.run()


def test_the_split_is_in_the_key(project):
    project.config(["Prior"], task="mll", split={"kind": "holdout", "repeats": 2})
    assert "2 cells fitted" in project.run()
    assert len(project.cells()) == 2
    project.config(["Prior"], task="mll", split={"kind": "holdout", "train": 0.7})
    assert "1 cells fitted, 0 reused" in project.run()


def test_the_truth_is_in_the_key_and_the_files_form_is_not(project):
    project.config(["Softmax"])
    project.run()
    example().assign(remark="x").to_csv("mine.csv", sep=";", index=False)
    project.config(["Softmax"], [MINE | {"ignore": "remark"}])
    assert "0 cells fitted" in project.run()
    table = example()
    table.loc[0, ["joy", "fear"]] += [1e-4, -1e-4]
    table.assign(remark="x").to_csv("mine.csv", index=False)
    assert "1 cells fitted" in project.run()


def test_a_helper_reached_through_sys_path_or_imported_late_is_in_the_key(project):
    Path("lib").mkdir()
    for name in ("lib/far.py", "late.py"):
        project.write(name, "")
    top = "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/lib')\nimport far\n"
    project.write("my.py", top + SOURCE.replace("return", "import late; return"))
    project.config([OWN, "LP"])
    project.run()
    for name in ("lib/far.py", "late.py"):
        project.write(name, "EDITED = True")
        assert "1 cells fitted, 1 reused" in project.run()


def test_prune_deletes_only_what_the_config_no_longer_uses(project):
    project.config(["Softmax", "LP", "Uniform"])
    project.run()
    project.config(["Softmax", "LP"])
    assert "Would delete 1 unused" in project.run("--prune", "--dry-run")
    assert "Deleted 1 unused" in project.run("--prune", "--method", "LP")
    assert len(project.cells()) == 2
    assert "0 cells fitted, 2 reused" in project.run()
