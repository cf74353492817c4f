import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_series_equal
from scipy.io import loadmat, savemat
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from leaml_cli.classifiers import CLASSIFIERS
from leaml_cli.datasets.binarise import binarise
from leaml_cli.evaluation.metrics import score_classification
from leaml_cli.learners import KNN
from leaml_cli.store.results import Run
from leaml_cli.tasks.splits import Split
from tests.project import FEATURES, LABELS, example, logical_example

MINE = {"name": "Mine", "class": "my:Mine"}
HALVES = {"kind": "holdout"}
TRAIN, TEST = Split(**HALVES).rows(0, 60, seed=0)
X, D = example()[FEATURES].to_numpy(), example()[LABELS].to_numpy()


def write_method(project, body, top=""):
    project.write(
        "my.py", f"{top}\nclass Mine:\n    def fit_transform(self, X, L):\n        {body}\n"
    )


def predictions(project, method):
    return Run.open(project.folder / "results/study").predictions("mine", method)


def test_editing_a_method_or_its_helper_refits_it_alone(project):
    project.write("helper.py", "POWER = 1")
    write_method(project, "return (1 + L) ** helper.POWER", top="import helper")
    project.config([MINE | {"normalise": "sum"}, "LP"])
    project.run()
    before = project.scores()["mine", "Mine", 0, "cheb"]
    assert "0 cells fitted" in project.run()
    project.write("helper.py", "POWER = 2")
    assert "1 cells fitted, 1 reused" in project.run()
    assert project.scores()["mine", "Mine", 0, "cheb"] != before


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "ZeroDivisionError: division by zero (my.py, line 4)"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("return 2 * L", "Row 1 of the output is not a distribution"),
        ("return L.T", "should have 60 rows and 3 columns"),
        ("return L * float('nan')", "NaN or infinite"),
        ("pass", "The output has shape ()"),
    ],
)
def test_a_faulty_method_fails_with_the_cause(project, body, message):
    write_method(project, body)
    project.config([MINE, "LP"])
    assert message in project.run(code=1)
    assert len(project.cells()) == 1


def test_a_method_that_prints_and_writes_to_its_input_harms_no_other(project):
    project.config(["LP"])
    project.run("--results", "alone")
    write_method(project, "print('hello'); X[:] = 0; L[:] = 1; return L / 3")
    project.config([MINE, "LP", MINE | {"label": "Again", "normalise": "sum"}])
    assert project.leaml("run", "study.yaml", "--jobs", 1).stdout == ""
    assert_series_equal(project.scores()["mine", "LP"], project.scores("alone")["mine", "LP"])


def test_scikit_learn_estimators_classify(project):
    logical_example().to_csv("mine.csv", index=False)
    classes = [
        "linear_model:LogisticRegression",
        "tree:DecisionTreeClassifier",
        "svm:SVR",
        "svm:SVC",
    ]
    methods = [{"name": name.split(":")[1], "class": f"sklearn.{name}"} for name in classes]
    project.config([*methods, "Prior"], task="mll", split=HALVES)
    project.run()
    joy = LogisticRegression().fit(X[TRAIN], logical_example().joy[TRAIN])
    scores = predictions(project, "LogisticRegression").scores
    assert scores[:, 0] == pytest.approx(joy.decision_function(X[TEST]))
    hamming = project.scores()["mine", :, 0, "hamming"]
    assert (hamming.drop("Prior") < hamming["Prior"]).all()


def test_predictions_made_elsewhere_enter_from_files(project):
    project.config(["Softmax"])
    project.leaml("export", "study.yaml", "-o", "given")
    given = loadmat("given/mine.mat")
    assert {name for name in given if name[0] != "_"} == {"features", "labels"}
    theirs = softmax(given["labels"].astype(float), axis=1)
    savemat("mine.mat", {"D": theirs})
    np.savetxt("mine-bare.csv", theirs, delimiter=",")
    pd.DataFrame(theirs, columns=LABELS)[LABELS[::-1]].to_csv("mine-named.csv", index=False)
    patterns = ["{dataset}.mat", "{dataset}-bare.csv", "{dataset}-named.csv"]
    project.config(["Softmax", *({"name": str(i), "files": f} for i, f in enumerate(patterns))])
    project.run()
    assert project.scores()["mine", :, 0, "kl"].to_numpy() == pytest.approx(
        [project.scores()["mine", "Softmax", 0, "kl"]] * 4
    )
    savemat("mine.mat", {"D": theirs[1:]})
    assert "mine.mat" in project.run(code=1)


def test_classifier_scores_from_files_follow_the_exported_splits(project):
    logical_example().to_csv("mine.csv", index=False)
    split = {"kind": "kfold", "folds": 2}
    project.config(["Prior"], task="mll", split=split)
    project.leaml("export", "study.yaml", "-o", "given")
    for fold in range(2):
        given = loadmat(f"given/mine-{fold}.mat")
        assert "test_labels" not in given
        prior = np.tile(given["train_labels"].mean(axis=0), (len(given["test_features"]), 1))
        np.savetxt(f"mine-{fold}.txt", prior)
    theirs = {"name": "Theirs", "files": "{dataset}-{split}.txt", "threshold": 0.5}
    project.config(["Prior", theirs], task="mll", split=split)
    project.run()
    assert_series_equal(project.scores()["mine", "Theirs"], project.scores()["mine", "Prior"])


def test_a_sweep_expands_into_labelled_columns(project):
    project.config([{"name": "LP", "sweep": {"alpha": [0.1, 0.5]}}, "LP", "Softmax"])
    assert "2 cells fitted" in project.run("--method", "LP (alpha=0.1)", "--method", "Softmax")
    project.run()
    scores = project.scores()["mine", :, 0, "cheb"]
    assert scores["LP (alpha=0.5)"] == scores["LP"] != scores["LP (alpha=0.1)"]
    assert project.manifest()["methods"][0]["swept"] == {"alpha": 0.1}


def test_tuning_by_the_truth_picks_the_best_and_is_marked(project):
    grid = {"alpha": [0.1, 0.5, 0.9]}
    tuned = {"name": "LP", "label": "Tuned", "tune": {"grid": grid, "use_truth": True}}
    project.config([{"name": "LP", "sweep": grid}, tuned])
    assert "Tuning chose alpha=" in project.run()
    scores = project.scores()["mine", :, 0, "cheb"]
    assert scores["Tuned"] == scores.drop("Tuned").min()
    assert "truth" in project.leaml("table", "--metric", "cheb").stdout


def test_a_classifier_is_tuned_on_its_training_rows_alone(project):
    table, values = logical_example(), [1, 3, 9]
    L = table[LABELS].to_numpy()

    def precision(k, fold):
        fit, held = (TRAIN[rows] for rows in Split(kind="kfold", folds=3).rows(fold, 30, seed=0))
        model = CLASSIFIERS["ML-kNN"](k=k).fit(X[fit], L[fit])
        scores = model.label_scores(X[held])
        return score_classification(L[held], scores, model.margins(scores) > 0)["average_precision"]

    best = max(values, key=lambda k: sum(precision(k, fold) for fold in range(3)))
    table.loc[TEST, LABELS] = 1 - L[TEST]
    table.to_csv("mine.csv", index=False)
    project.config([{"name": "ML-kNN", "tune": {"grid": {"k": values}}}], task="mll", split=HALVES)
    assert f"Tuning chose k={best}, by average_precision" in project.run()


def test_scaling_makes_a_method_blind_to_units(project):
    project.config([{"name": "LP", "scale": "zscore"}])
    project.run("--results", "before")
    example().assign(x1=1000 * example().x1 + 5).to_csv("mine.csv", index=False)
    project.run()
    assert_series_equal(project.scores(), project.scores("before"))


def test_ldl_enhances_the_training_rows_and_predicts_the_others(project):
    tuned = {"name": "LP", "tune": {"grid": {"alpha": [0.1, 0.9]}}}
    project.config(["Softmax", tuned], task="ldl", split=HALVES, learners=["KNN", "MaxEnt"])
    assert "6 cells fitted" in project.run()
    for name, targets in {"Softmax": softmax(1.0 * binarise(D), axis=1), "Truth": D}.items():
        stored = predictions(project, f"{name} + KNN")
        assert stored.scores == pytest.approx(KNN().fit(X[TRAIN], targets[TRAIN]).predict(X[TEST]))
        assert stored.truth == pytest.approx(D[TEST])


def test_the_starter_study_reaches_a_latex_table(project):
    project.leaml("init", "new")
    project.leaml("run", "new/study.yaml", "--jobs", 1)
    table = project.leaml("table", "--metric", "cheb", "--format", "latex").stdout
    assert all(word in table for word in ("\\toprule", "Mine", "GLLE", "mine"))
    assert "Nothing was written" in project.leaml("init", "new", code=2).stderr
