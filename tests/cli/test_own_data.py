"""leaml enhance and leaml predict"""

import errno
import os
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse
from scipy.io import savemat

from leaml_cli.classifiers import KernelBlend, MLkNN
from leaml_cli.datasets.binarise import binarise
from leaml_cli.enhancers import LP, BayesLE
from leaml_cli.experiment import own_data
from tests.project import FEATURES, LABELS, example, logical_example

TABLE = logical_example()
X, L = TABLE[FEATURES].to_numpy(), TABLE[LABELS].to_numpy()
OPTIONS = ("--labels", "joy,fear,anger", "-o", "out.csv")


@pytest.fixture(autouse=True)
def files(project):
    TABLE.to_csv("train.csv", index=False)


def written():
    return pd.read_csv("out.csv", dtype={"id": str})


def test_enhance_writes_bayesle_distributions_in_input_order(project):
    assert project.leaml("enhance", "train.csv", *OPTIONS).stdout == ""
    assert list(written()) == LABELS
    assert written().to_numpy() == pytest.approx(BayesLE().fit_transform(X, L))


def test_mat_and_arff_files_need_no_options(project):
    savemat("d.mat", {"features": X, "labels": L})
    header = "".join(f"@attribute {name} numeric\n" for name in TABLE)
    rows = TABLE.to_csv(index=False, header=False)
    project.write("d.arff", f"@relation 'd: -C -3'\n{header}@data\n{rows}")
    for name in ("d.mat", "d.arff"):
        project.leaml("enhance", name, "-o", "out.csv", "--method", "lp", "--param", "alpha=1e-1")
        assert written().to_numpy() == pytest.approx(LP(alpha=0.1).fit_transform(X, L))


def test_intervals_surround_the_degrees(project):
    project.leaml("enhance", "train.csv", *OPTIONS, "--intervals")
    degrees, lower, upper = np.split(written().to_numpy(), 3, axis=1)
    assert list(written())[3::3] == ["joy_lower", "joy_upper"]
    assert ((lower <= degrees) & (degrees <= upper) & (lower < upper)).all()
    said = project.leaml("enhance", "train.csv", *OPTIONS, "--intervals", "--method", "LP", code=2)
    assert "gives no intervals" in said.stderr


def test_the_method_never_sees_the_true_distributions(project):
    D = example()[LABELS].to_numpy()
    results = []
    for labels in (
        {"labels": D},
        {"labels": binarise(D)},
        {"logicalLabel": binarise(D), "D": D[::-1]},
    ):
        savemat("d.mat", {"features": X, **labels})
        project.leaml("enhance", "d.mat", "-o", "out.csv")
        results.append(written())
    assert_frame_equal(results[0], results[1])
    assert_frame_equal(results[0], results[2])
    example().assign(
        label1=binarise(D)[:, 0], label2=binarise(D)[:, 1], label3=binarise(D)[:, 2]
    ).to_csv("both.csv")
    said = project.leaml("enhance", "both.csv", "--labels", "label*", "-o", "out.csv").stderr
    assert "the labels in another form: joy, fear, anger" in said
    assert_frame_equal(results[0], written().iloc[:, 1:])


def test_identifiers_are_carried_and_stay_text(project):
    ids = ["007", "=1+1", "é", *map(str, range(57))]
    TABLE.assign(id=ids).rename(columns={"joy": "@joy"}).to_csv("train.csv", index=False)
    project.leaml("enhance", "train.csv", "--labels", "@joy,fear,anger", "-o", "out.csv")
    assert list(written()) == ["id", "'@joy", "fear", "anger"]
    assert list(written().id[:3]) == ["007", "'=1+1", "é"]


def test_predict_matches_columns_by_name(project):
    new = logical_example(rows=5, seed=1).assign(id=list("abcde"), extra=1)
    new[["extra", "id", *FEATURES[::-1]]].to_csv("new.csv", index=False)
    project.leaml("predict", "train.csv", "new.csv", *OPTIONS)
    assert list(written()) == ["id", *LABELS, *(f"{name}_predicted" for name in LABELS)]
    model, rows = KernelBlend(decide="f1").fit(X, L), new[FEATURES].to_numpy()
    expected = np.hstack([model.label_scores(rows), model.predict(rows)])
    assert written().iloc[:, 1:].to_numpy() == pytest.approx(expected)
    new.drop(columns="x2").to_csv("new.csv", index=False)
    assert (
        "no column 'x2'"
        in project.leaml("predict", "train.csv", "new.csv", *OPTIONS, code=2).stderr
    )


def test_new_rows_are_encoded_and_filled_as_the_training_rows_were(project):
    TABLE.assign(kind=["1", "b", "c"] * 20).to_csv("train.csv", index=False)
    project.write("new.csv", "kind,x1,x2,x3,x4\n1,0.5,,0,0")
    project.leaml("predict", "train.csv", "new.csv", *OPTIONS, "--method", "ML-kNN")
    model = MLkNN().fit(np.hstack([X, np.tile(np.eye(3), (20, 1))]), L)
    expected = model.label_scores([[0.5, X[:, 1].mean(), 0, 0, 1, 0, 0]])
    assert written()[LABELS].to_numpy() == pytest.approx(expected)


def test_a_files_own_test_rows_are_predicted_and_never_train(project):
    savemat("d.mat", {"train_X": X[:40], "train_Y": L[:40], "test_X": X[40:], "test_Y": L[40:]})
    project.leaml("predict", "d.mat", "d.mat", "-o", "out.csv", "--method", "Prior")
    assert written().to_numpy()[:, :3] == pytest.approx(np.tile(L[:40].mean(axis=0), (20, 1)))


def test_an_input_is_never_overwritten(project):
    before = Path("train.csv").read_bytes()
    Path("out.csv").symlink_to("train.csv")
    assert "is an input" in project.leaml("enhance", "train.csv", *OPTIONS, code=2).stderr
    assert (
        "is an input" in project.leaml("predict", "mine.csv", "train.csv", *OPTIONS, code=2).stderr
    )
    assert Path("train.csv").read_bytes() == before


def test_a_full_disk_leaves_the_earlier_output_whole(project, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    project.write("out.csv", "earlier")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in project.leaml("enhance", "train.csv", *OPTIONS, code=2).stderr
    assert Path("out.csv").read_text() == "earlier"
    assert not list(Path().glob("*.partial"))


def test_a_fit_too_large_for_memory_is_refused(project, monkeypatch):
    monkeypatch.setattr(own_data, "available_memory", lambda: 1000)
    assert "needs about" in project.leaml("enhance", "train.csv", *OPTIONS, code=2).stderr


def test_few_rows_name_k_the_count_and_the_file(project):
    TABLE[:3].to_csv("few.csv", index=False)
    said = project.leaml("enhance", "few.csv", *OPTIONS, "--method", "LEAML", code=2).stderr
    assert all(part in said for part in ("few.csv", "k = 10", "there are 3"))


def test_methods_lists_origins_and_describes_one(project):
    lines = {tuple(line.split()[:2]) for line in project.leaml("methods").stdout.splitlines()}
    assert {("LKLR", "reconstruction"), ("BayesLE", "ours"), ("LP", "published")} <= lines
    assert "nearly the uniform distribution" in project.leaml("methods", "leaml").stdout


def test_a_class_gets_the_same_features_from_every_command(project):
    """Mostly zeros, with a gap, so that there is something to prepare."""
    words = pd.DataFrame(np.eye(30)[np.arange(60) % 30] * X[:, :1]).add_prefix("w")
    words.iloc[0, 1] = np.nan
    words.join(example()[LABELS]).to_csv("mine.csv", index=False)
    source = """
        import pickle
        from sklearn.dummy import DummyRegressor

        class Spy(DummyRegressor):
            def fit(self, X, y):
                with open("seen", "wb") as file:
                    pickle.dump(X, file)
                return super().fit(X, y)

            def predict(self, X):
                P = super().predict(X)
                return P / P.sum(axis=1, keepdims=True)
    """
    project.write("my.py", source)
    project.config([{"name": "Spy", "class": "my:Spy", "scale": "maxabs"}])
    project.run()
    expected = pickle.loads(Path("seen").read_bytes())
    assert sparse.issparse(expected)
    for command in (["enhance"], ["fit"], ["predict", "mine.csv"]):
        Path("seen").unlink()
        project.leaml(*command, "mine.csv", *OPTIONS, "--method", "my:Spy", "--scale", "maxabs")
        seen = pickle.loads(Path("seen").read_bytes())
        assert type(seen) is type(expected)
        assert (seen != expected).nnz == 0


def test_new_rows_may_come_in_a_sparse_file(project):
    savemat("d.mat", {"features": X, "labels": L})
    results = []
    for form in (np.array, sparse.csc_array):
        savemat("new.mat", {"features": form(X[:5] * [1, 0, 0, 0])})
        project.leaml("predict", "d.mat", "new.mat", "-o", "out.csv", "--method", "sklearn.svm:SVC")
        results.append(written())
    assert_frame_equal(*results)


@pytest.mark.parametrize("header", [True, False])
def test_where_rows_are_dropped_the_output_says_which_it_has(project, header):
    table = TABLE.astype(float)
    table.loc[[1, 4], "joy"] = np.nan
    table.to_csv("train.csv", index=False, header=header)
    options = "--labels", -3, "--unknown", "drop", "-o", "out.csv"
    project.leaml("enhance", "train.csv", *options, "--method", "Share")
    rows = written().input_row - 1
    assert list(rows[:4]) == [0, 2, 3, 5]
    assert (written().to_numpy()[:, 1:] > 0.01)[L[rows] > 0].all()
    project.leaml("predict", "train.csv", "train.csv", *options, "--method", "Prior")
    assert written().shape == (60, 6)
