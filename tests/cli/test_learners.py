"""The standard experiment of label-distribution learning, through the command line."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from leaml_cli.evaluation.paired import paired_p_value
from leaml_cli.tasks.degrading import Degrade
from tests.project import LABELS, example, logical_example

STUDY = """
    task: ldl
    split: {kind: kfold, folds: 5}
    datasets: [{name: mine, path: mine.csv, labels: [joy, fear, anger]}]
    learners: [Mean, SA-BFGS, {name: AA-kNN, sweep: {k: [3, 5]}}]
"""


@pytest.mark.parametrize(
    ("form", "win", "loss"),
    [("text", "•", "◦"), ("markdown", "•", "◦"), ("latex", "bullet", "circ")],
)
def test_a_control_marks_wins_and_losses(project, form, win, loss):
    project.write("study.yaml", STUDY)
    project.run()
    options = "--metric", "kl", "--format", form, "--method", "Mean,SA-BFGS", "--control"
    for control, mark, tally in (("SA-BFGS", win, "1/0/0"), ("Mean", loss, "0/0/1")):
        lines = project.leaml("table", *options, control).stdout.splitlines()
        assert mark in next(line for line in lines if "mine" in line)
        assert tally in next(line for line in lines if "Win/tie/loss" in line)


def test_the_corrected_test_is_the_default_and_is_stricter(project):
    gains = [0.01, 0.02, 0.03, 0.005, 0.035]
    rows = [f"d,A,kl,0.1,{i}\nd,B,kl,{0.1 + gain},{i}" for i, gain in enumerate(gains)]
    project.write("s.csv", "\n".join(["dataset,method,metric,value,split", *rows]))
    for options, outcome in (((), "tie"), (("--test", "plain"), "win")):
        shown = project.leaml(
            "table", "--scores", "s.csv", "--control", "A", "--format", "csv", *options
        )
        assert pd.read_csv(io.StringIO(shown.stdout))["A against B"][0] == outcome
    plain = stats.ttest_1samp(gains, 0)
    assert paired_p_value(np.array(gains)) == pytest.approx(plain.pvalue)
    # With five folds, the variance grows by (1/5 + 1/4) / (1/5) = 1.5².
    expected = 2 * stats.t(4).sf(plain.statistic / 1.5)
    assert paired_p_value(np.array(gains), 1 / 4) == pytest.approx(expected)


def test_one_split_cannot_be_tested(project):
    project.config()
    project.run()
    assert "two or more splits" in project.leaml("table", "--control", "LP", code=2).stderr


def test_degrading_spoils_what_is_taught_and_not_what_is_scored(project):
    project.write("study.yaml", STUDY + "    degrade: {missing: 1}\n")
    project.run()
    scores = project.scores().xs("cheb", level="metric").groupby("method").mean()
    uniform = abs(example()[LABELS] - 1 / 3).max(axis=1).mean()
    assert scores.to_numpy() == pytest.approx(uniform)


def test_degrading():
    D = np.random.default_rng(0).dirichlet(np.full(20, 50), 500)
    hidden, noisy = Degrade(missing=0.3).apply(D, 0), Degrade(noise=0.01).apply(D, 0)
    assert np.mean(hidden != D) == pytest.approx(0.3, abs=0.02)
    assert np.std(noisy - D) == pytest.approx(0.01, rel=0.05)
    assert np.r_[hidden, noisy].sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("votes", [False, True])
def test_distributions_and_votes_are_predicted_as_distributions(project, votes):
    table, new = example(150), example(30, seed=1)
    if votes:
        table[LABELS] = np.random.default_rng(0).multinomial(30, table[LABELS])
        table.loc[0, LABELS] = 0
    table.to_csv("train.csv", index=False)
    new.to_csv("new.csv", index=False)
    project.leaml("fit", "train.csv", "--labels", ",".join(LABELS), "-o", "m.model")
    assert "again" not in project.leaml("predict", "m.model", "new.csv", "-o", "p.csv").stderr
    P = pd.read_csv("p.csv")
    assert list(P) == LABELS
    assert abs(P - new[LABELS]).to_numpy().mean() < 0.08


@pytest.mark.parametrize(("task", "method", "rows"), [("le", "Share", 57), ("mll", "Prior", 60)])
def test_rows_with_no_vote_are_left_out_only_where_degrees_are_scored(project, task, method, rows):
    table = example()
    table[LABELS] = np.random.default_rng(0).multinomial(9, table[LABELS])
    table.loc[:2, LABELS] = 0
    table.to_csv("mine.csv", index=False)
    project.config([method], task=task)
    assert ("3 rows have no vote" in project.run()) == (rows < 60)
    assert project.manifest()["datasets"][0]["rows"] == rows


def test_a_rule_that_lacks_its_votes_says_so(project):
    logical_example().to_csv("mine.csv", index=False)
    project.config(["Prior"], task="mll", binarise={"rule": "top_k"})
    assert "binarise needs distributions or votes" in project.run(code=2)
    table = example()
    table[LABELS] = np.random.default_rng(0).multinomial(3, table[LABELS])
    table.to_csv("mine.csv", index=False)
    project.config(["Share"], binarise={"rule": "majority", "raters": 3})
    assert "No row has a vote" in project.run(code=2)


@pytest.mark.parametrize(
    ("method", "decides"),
    [("my:Own", False), ("sklearn.linear_model:Ridge", False), ("sklearn.svm:SVC", True)],
)
def test_a_users_class_learns_a_files_distributions_unless_it_classifies(project, method, decides):
    fit, predict = "def fit(s, X, D): s.p = D.mean(0)", "def predict(s, X): return [s.p] * len(X)"
    project.write("my.py", f"class Own:\n    {fit}\n    {predict}")
    options = "--labels", ",".join(LABELS), "--method", method
    project.leaml("fit", "mine.csv", *options, "-o", "m.model")
    project.leaml("predict", "m.model", "mine.csv", "-o", "p.csv")
    P = pd.read_csv("p.csv")
    assert ("joy_predicted" in P) == decides
    if not decides:
        assert P.sum(axis=1).to_numpy() == pytest.approx(1)
        assert P.mean().to_numpy() == pytest.approx(example()[LABELS].mean(), abs=0.005)
