"""leaml fit, and leaml predict from its file."""

import io
import json
import os
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from pandas.testing import assert_frame_equal
from sklearn.preprocessing import FunctionTransformer

from leaml_cli.classifiers import CLASSIFIERS, KernelBlend
from leaml_cli.learners import LEARNERS
from leaml_cli.models import saving
from tests.project import example, logical_example

LABELS = ("--labels", "joy,fear,anger")
STORED = Path(__file__).with_name("stored_models")


@pytest.fixture(autouse=True)
def files(project):
    logical_example().assign(kind=list("abc") * 20).to_csv("train.csv", index=False)
    new = logical_example(6, seed=1).assign(kind=list("cab") * 2)
    new.loc[2, "x1"] = np.nan
    new.iloc[:, ::-1].to_csv("new.csv", index=False)


def predicted(project, model, *options, code=0):
    said = project.leaml("predict", model, "new.csv", *options, "-o", "out.csv", code=code).stderr
    return said if code else (pd.read_csv("out.csv"), said)


def rewrite(**parts):
    with np.load("m.model") as file:
        content = dict(file) | {key: np.frombuffer(value, np.uint8) for key, value in parts.items()}
    with Path("m.model").open("wb") as file:
        np.savez(file, **content)


@pytest.mark.parametrize("method", [*CLASSIFIERS, "sklearn.svm:SVC"])
def test_a_saved_model_predicts_as_one_step_does_without_its_file(project, method):
    options = (*LABELS, "--method", method, "--scale", "zscore")
    expected, _ = predicted(project, "train.csv", *options)
    said = project.leaml("fit", "train.csv", *options, "-o", "m.model").stderr
    Path("train.csv").unlink()
    found, more = predicted(project, "m.model")
    assert_frame_equal(found, expected)
    assert "again" not in said + more or ":" in method


@pytest.mark.parametrize("method", LEARNERS)
def test_so_does_a_saved_learner_of_columns_in_other_units(project, method):
    for name, table in (("train.csv", example()), ("new.csv", example(6, seed=1))):
        table.assign(x1=1000 * table.x1).to_csv(name, index=False)
    expected, _ = predicted(project, "train.csv", *LABELS, "--method", method)
    said = project.leaml("fit", "train.csv", *LABELS, "--method", method, "-o", "m.model").stderr
    Path("train.csv").unlink()
    found, more = predicted(project, "m.model")
    assert_frame_equal(found, expected)
    assert "again" not in said + more


def test_it_is_fitted_again_with_a_note_only_when_the_method_has_changed(project, monkeypatch):
    project.leaml("fit", "train.csv", *LABELS, "-o", "m.model")
    with monkeypatch.context() as patch:
        patch.setattr(KernelBlend, "_fit", None)
        expected, _ = predicted(project, "m.model")
    monkeypatch.setattr(saving, "version", lambda name: "99")
    found, said = predicted(project, "m.model")
    assert "have changed since" in said
    assert_frame_equal(found, expected)
    project.leaml("fit", "m.model", "-o", "m.model")
    assert "have changed" not in predicted(project, "m.model")[1]


@pytest.mark.parametrize("param", ["C=.inf", "class_weight={0: 1, 1: 5}"])
def test_parameters_that_json_would_change_are_kept(project, param):
    options = (*LABELS, "--method", "sklearn.linear_model:LogisticRegression", "--param", param)
    expected, _ = predicted(project, "train.csv", *options)
    project.leaml("fit", "train.csv", *options, "-o", "m.model")
    project.leaml("fit", "m.model", "-o", "m.model")
    assert_frame_equal(predicted(project, "m.model")[0], expected)


def test_a_users_class_is_imported_by_name(project):
    fit, predict = (
        "def fit(s, X, L): s.p = L.mean(0)",
        "def predict(s, X): return [s.p] * len(X)",
    )
    project.write("my.py", f"class Own:\n    {fit}\n    {predict}")
    project.leaml("fit", "train.csv", *LABELS, "--method", "my:Own", "-o", "m.model")
    found, said = predicted(project, "m.model")
    assert (found.joy.tolist(), "again" in said) == ([logical_example().joy.mean()] * 6, False)
    Path("my.py").unlink()
    assert "Cannot import my" in predicted(project, "m.model", code=2)


def test_a_cut_foreign_or_later_file_gets_a_clear_error(project):
    project.leaml("fit", "train.csv", *LABELS, "--method", "Prior", "-o", "m.model")
    assert "--method was settled" in predicted(project, "m.model", "--method", "ML2", code=2)
    whole = Path("m.model").read_bytes()
    for content in (whole[: len(whole) // 2], b"", b"\x80\x04K\x01.", skops.io.dumps([1])):
        Path("bad.model").write_bytes(content)
        assert "not a model that `leaml fit` saved" in predicted(project, "bad.model", code=2)
    rewrite(fitted=skops.io.dumps(FunctionTransformer(os.getcwd)))
    assert "getcwd, which leaml does not trust" in predicted(project, "m.model", code=2)
    rewrite(leaml_model=json.dumps({"format": 99, "leaml": "9.0"}).encode())
    assert "Upgrade leaml" in predicted(project, "m.model", code=2)


def test_the_output_may_be_a_link_a_pipe_or_standard_output(project):
    command = ("enhance", "train.csv", *LABELS, "--method", "Share", "-o")
    expected = project.leaml(*command, "-").stdout
    assert len(pd.read_csv(io.StringIO(expected))) == 60
    Path("real.csv").touch(0o600)
    Path("link.csv").symlink_to("real.csv")
    project.leaml(*command, "link.csv")
    assert Path("link.csv").is_symlink()
    assert Path("real.csv").read_text("utf-8-sig") == expected
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600
    os.mkfifo("pipe")
    read = []
    (reader := threading.Thread(target=lambda: read.append(Path("pipe").read_text()))).start()
    project.leaml(*command, "pipe")
    reader.join()
    assert read == [expected]


@pytest.mark.parametrize("model", sorted(STORED.glob("*.model")), ids=lambda path: path.stem)
def test_a_model_of_each_released_format_still_predicts(project, model):
    logical_example(30, seed=1).to_csv("new.csv", index=False)
    project.leaml("predict", model, "new.csv", "-o", "out.csv")
    assert_frame_equal(pd.read_csv("out.csv"), pd.read_csv(model.with_suffix(".csv")))


def test_every_format_has_a_stored_model():
    formats = {saving.load(path).description.format for path in STORED.glob("*.model")}
    assert formats == set(range(1, saving.MODEL_FORMAT + 1))
