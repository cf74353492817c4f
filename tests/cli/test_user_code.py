"""A user's code behaves as it does when imported, and cannot harm the run."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_series_equal

from tests.project import LABELS, example

CASES = Path(__file__).with_name("cases")
OWN = {"name": "Own", "class": "my:Own", "normalise": "sum"}


def write(project, body="pass", top=""):
    method = f"def fit_transform(self, X, L):\n        {body}\n        return L + 1"
    project.write("my.py", f"{top}\nclass Own:\n    {method}")
    project.config([OWN, "LP"])


def test_a_class_that_breaks_leaves_a_gap_and_not_its_old_values(project):
    write(project)
    project.config([OWN])
    project.run()
    old = f"{project.scores()['mine', 'Own', 0, 'cheb']:.4f}"
    write(project, "1 / 0")
    project.config([OWN])
    project.run(code=1)
    table = project.leaml("table", "--metric", "cheb").stdout
    assert old not in table
    assert "for want of any value: Own" in table


def test_a_subclass_of_a_shipped_method_cannot_change_its_input(project):
    project.config(["LP"])
    project.run("--results", "alone")
    project.write(
        "my.py",
        """
        from __future__ import annotations
        from leaml_cli.enhancers import LP

        class Own(LP):
            alpha: float = 0.2

            def fit_transform(self, X, L):
                X *= 10
                return super().fit_transform(X, L)
        """,
    )
    project.config(
        [OWN, "LP", {"name": "LP", "label": "Narrow", "params": {"alpha": 0.2, "width": 0.1}}]
    )
    project.run()
    assert_series_equal(project.scores()["mine", "LP"], project.scores("alone")["mine", "LP"])
    assert_series_equal(project.scores()["mine", "Own"], project.scores()["mine", "Narrow"])


def test_the_global_generators_are_seeded(project):
    write(project, "L += np.random.rand(*L.shape) + random.random()", "import random, numpy as np")
    project.run()
    first = project.scores()
    project.run("--force")
    assert_series_equal(project.scores(), first, check_exact=True)


def test_a_module_may_log_change_folder_warn_and_use_a_pool(project):
    top = "import multiprocessing, os, warnings\nLOG = open('log.txt', 'a')\ndef one(x): return 1"
    body = (
        "LOG.write('unflushed'); os.chdir('..'); warnings.warn('')\n"
        "        with multiprocessing.Pool(1) as pool: assert pool.map(one, [5]) == [1]"
    )
    write(project, body, top)
    assert "Own on mine: UserWarning" in project.run()
    assert len(project.cells()) == 2
    assert Path("log.txt").read_text() == "unflushed"


def test_a_lazy_modules_class_is_found(project):
    write(project)
    project.write("lazy.py", "def __getattr__(name):\n    import my\n    return getattr(my, name)")
    project.config([OWN | {"class": "lazy:Own"}])
    assert "1 cells fitted" in project.run()


def test_a_regressor_that_also_transforms_gives_its_predictions(project):
    project.config([OWN | {"class": "sklearn.cross_decomposition:PLSRegression"}, "Uniform"])
    project.run()
    cheb = project.scores()["mine", :, 0, "cheb"]
    assert cheb["Own"] < cheb["Uniform"]


def test_a_label_that_no_training_row_has_ranks_last(project):
    file = CASES / "unseen-label.csv"
    options = ("--labels", "a,b,never", "--method", "sklearn.svm:SVC", "-o", "out.csv")
    project.leaml("predict", file, file, *options)
    scores = pd.read_csv("out.csv")
    assert (scores.never < scores[["a", "b"]].min(axis=1)).all()


def test_prediction_files_are_matched_by_identifier(project):
    data = {"name": "data", "path": str(CASES / "data.csv"), "labels": list("abcd")}
    project.config([{"name": "Theirs", "files": str(CASES / "shuffled-predictions.csv")}], [data])
    project.run()
    assert project.scores()["data", "Theirs", 0, "cheb"] < 0.0001


def test_predictions_from_an_export_of_other_rows_are_refused(project):
    def configure(seed):
        theirs = {"name": "Theirs", "files": "theirs.txt", "threshold": 0.5}
        project.config([theirs], task="mll", split={"kind": "holdout"}, seed=seed)

    configure(0)
    project.leaml("export", "study.yaml", "-o", "given")
    np.savetxt("theirs.txt", example()[LABELS][:30])
    project.run()
    configure(1)
    assert "export of other rows" in project.run(code=1)
    project.leaml("export", "study.yaml", "-o", "again")
    assert "export of other rows" in project.run(code=1)
    np.savetxt("theirs.txt", example()[LABELS][30:])
    project.run()


@pytest.mark.parametrize("command", ["enhance", "fit"])
def test_a_users_class_cannot_end_a_command_in_silence(project, command):
    project.write(
        "my.py", "import os\nclass Own:\n    def fit(self, X, L): os._exit(0)\n    predict = fit"
    )
    options = ("--labels", ",".join(LABELS), "--method", "my:Own", "-o", "out.csv")
    assert "crashed" in project.leaml(command, "mine.csv", *options, code=2).stderr


def test_what_a_module_changes_in_its_process_reaches_no_other_method(project):
    spoil = "import leaml_cli.enhancers.baselines as b\nb.softmax = lambda L: L * 0 + 1 / 3"
    write(project, top=spoil)
    project.write("other.py", "from leaml_cli.enhancers import Softmax")
    swept = {"name": "Softmax", "sweep": {"sharpness": [1, 2, 3]}}
    others = [swept, swept | {"name": "Other", "class": "other:Softmax"}]
    project.config(others)
    project.run("--results", "alone")
    project.config([OWN, *others])
    for jobs in (1, 2):
        project.leaml("run", "study.yaml", "--jobs", jobs, "--force")
        assert_series_equal(project.scores().drop("Own", level="method"), project.scores("alone"))


def test_a_modules_choice_of_pandas_output_holds_for_its_own_code_alone(project):
    top = (
        "import sklearn.preprocessing as p, sklearn\nsklearn.set_config(transform_output='pandas')"
    )
    write(project, "assert X.flags and p.StandardScaler().fit_transform(X).columns.size", top)
    project.config([OWN | {"scale": "zscore"}])
    assert "1 cells fitted" in project.run()
