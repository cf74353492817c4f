"""Rated rows and votes, in `leaml enhance` and in a config."""

import numpy as np
import pandas as pd
import pytest

from leaml_cli.enhancers import BayesLE
from leaml_cli.store.results import Run
from tests.project import FEATURES, LABELS, example, logical_example

ENHANCE = ("enhance", "train.csv", "--labels", ",".join(LABELS), "-o", "out.csv")
IDS = [f"p{i}" for i in range(60)]


@pytest.fixture(autouse=True)
def files(project):
    logical_example().assign(id=IDS).to_csv("train.csv", index=False)


def said(result):
    return " ".join(result.stderr.split())


def test_without_rated_rows_it_says_what_is_a_guess(project):
    text = said(project.leaml(*ENHANCE, "--contradictions", 2))
    assert "Judging by their number on each row, the labels are" in text
    assert "From its features alone" in text
    assert "peakedness is a guess" in text
    assert "The features contradict" in text


@pytest.mark.parametrize("factor", [1, 100])
def test_rated_rows_are_matched_by_identifier_and_label_name(project, factor):
    rows, truth = [31, 2, 17, 50, 8], example()[LABELS]
    rated = (factor * truth).assign(id=IDS).iloc[rows, ::-1]
    pd.concat([rated, pd.DataFrame({"id": ["p9"]})]).to_csv("rated.csv", index=False)
    text = said(project.leaml(*ENHANCE, "--rated", "rated.csv"))
    assert "Cross-validated on 5 rated rows" in text
    assert "guess" not in text
    data = logical_example()
    expected = BayesLE().fit_transform(data[FEATURES], data[LABELS], rated=truth.iloc[rows])
    assert pd.read_csv("out.csv")[LABELS].to_numpy() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("p99,1,2,3", "has no rows for 'p99'"),
        ("p1,1,2,3\np1,3,2,1", "rated twice"),
        ("p1,0.2,,0.3", "for every label"),
        ("p1,0,0,0", "not all 0"),
        ("p1,1,1,0", "only 0 and 1"),
    ],
)
def test_bad_rated_rows_are_refused(project, rows, message):
    project.write("rated.csv", f"id,joy,fear,anger\n{rows}\n")
    assert message in said(project.leaml(*ENHANCE, "--rated", "rated.csv", code=2))


def test_rated_rows_need_a_method_that_uses_them(project):
    project.write("rated.csv", "id,joy,fear,anger\np1,1,2,3\n")
    result = project.leaml(*ENHANCE, "--rated", "rated.csv", "--method", "LP", code=2)
    assert "LP cannot use rated rows" in said(result)


def test_counts_are_evidence_and_are_not_binarised(project):
    data, rng = example(), np.random.default_rng(0)
    data[LABELS] = rng.multinomial(rng.integers(1, 9, 60), data[LABELS])
    data.to_csv("train.csv", index=False)
    assert "counts of votes, 1 to 8 a row" in said(project.leaml(*ENHANCE))
    expected = BayesLE().fit_transform(data[FEATURES], data[LABELS])
    assert pd.read_csv("out.csv").to_numpy() == pytest.approx(expected, abs=1e-4)


def test_a_rated_column_is_marked_and_not_scored_on_its_rated_rows(project):
    project.config(["BayesLE", {"name": "BayesLE", "rated": 10}])
    project.run()
    run = Run.open(project.folder / "results/study")
    plain, rated = (run.predictions("mine", name) for name in ("BayesLE", "BayesLE (rated=10)"))
    assert (len(plain.rows), len(rated.rows)) == (60, 50)
    assert (abs(rated.scores - rated.truth).max(axis=1) > 1e-6).all()
    assert "BayesLE (rated=10) (ours)¶" in project.leaml("table", "--metric", "kl").stdout
    assert "(shown rated rows)" in project.leaml("table", "--format", "csv").stdout
