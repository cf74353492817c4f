"""Under default settings, no method is misled by the units of a user's columns."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from leaml_cli.datasets import loading
from leaml_cli.datasets.binarise import binarise
from leaml_cli.enhancers import LP
from leaml_cli.experiment.config import read_config
from leaml_cli.experiment.plan import make_plan
from leaml_cli.learners import KNN
from leaml_cli.models.model import Model
from leaml_cli.models.roles import ROLES
from leaml_cli.models.units import CommonUnit
from leaml_cli.numerics.matrices import dense
from leaml_cli.store.results import Run
from leaml_cli.tasks import task_of
from leaml_cli.tasks.base import Given
from tests.project import FEATURES, LABELS, example

Z, D = stats.zscore(example(90)[FEATURES].to_numpy()), example(90)[LABELS].to_numpy()
SURVEY = Z * [12, 15_000, 0.5, 3e7] + [40, 50_000, 3, 1.7e9]  # age, income, a rating, a timestamp


@pytest.mark.parametrize(
    ("role", "name"), [(r, name) for r in ROLES for name in ROLES[r].shipped.without_extras]
)
def test_every_method_does_as_well_in_everyday_units(role, name):
    model = Model(role, name, scale="auto").with_params({})
    y = D if role == "learner" else 1.0 * binarise(D)
    found, expected = (task_of(role).predict(model, Given(X, y, X)).scores for X in (SURVEY, Z))
    assert abs(found - expected).mean() <= 0.15 * expected.std() + 1e-9


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_each_kind_of_column_by_hand(form):
    # A measurement, a tick, a mostly zero amount, a constant and an empty column.
    X = np.array([[10.0, 1, 0, 7, 0], [30, 1, 0, 7, 0], [10, 1, 0, 7, 0], [30, 0, -500, 7, 0]])
    new = form(np.array([[0.0, 1, 1000, 7, 0], [50, 0, 0, 8, 2]]))
    scaled = CommonUnit().fit(form(X)).transform(new)
    assert type(scaled) is type(new)
    assert dense(scaled) == pytest.approx(np.array([[-2, 1, 2, 0, 0], [3, 0, 0, 1, 2]]))


@pytest.mark.parametrize(
    ("X", "needed"),
    [
        (Z + np.array([0, 0, 0, 2020]), True),
        (Z * 1e-3, True),
        (Z * [2, 1, 1, 1e-3], True),
        (Z, False),
        (Z * [5, 2, 1, 0.3], False),
        (Z * [0.1, 0.01, 1e-3, 1e-4], False),
        (np.eye(90), False),
        (np.ones((5, 2)), False),
    ],
    ids=["year", "tiny", "drowned", "z", "components", "shares", "ticks", "constant"],
)
def test_features_of_an_ordinary_size_are_left_alone(X, needed):
    assert (CommonUnit().fit_transform(X) is not X) == needed


@pytest.fixture
def survey(project):
    pd.DataFrame(np.c_[SURVEY, D], columns=FEATURES + LABELS).to_csv("mine.csv", index=False)
    return project


def stored(method, dataset="mine"):
    return Run.open(Path("results/study")).predictions(dataset, method)


def test_run_and_enhance_standardise_and_say_so_unless_told_not_to(survey):
    survey.config(["LP", {"name": "LP", "scale": "none", "label": "raw"}, "BayesLE"])
    assert "Note: LP on mine: The features were standardised" in survey.run()
    for column, options, X in (("LP", (), Z), ("raw", ("--scale", "none"), SURVEY)):
        expected = LP().fit_transform(X, binarise(D))
        assert stored(column).scores == pytest.approx(expected)
        survey.leaml(
            "enhance", "mine.csv", "--labels", -3, "--method", "LP", *options, "-o", "o.csv"
        )
        assert pd.read_csv("o.csv").to_numpy() == pytest.approx(expected)


def test_the_test_rows_have_no_say(survey):
    survey.config(["Share"], task="ldl", split={"kind": "holdout"}, learners=["KNN"])
    survey.run()
    test = stored("Truth").rows
    train = np.delete(np.arange(90), test)
    X = stats.zmap(SURVEY, SURVEY[train])
    assert stored("Truth").scores == pytest.approx(KNN().fit(X[train], D[train]).predict(X[test]))


def test_a_users_class_gets_the_files_own_numbers(survey):
    body = "def fit_transform(s, X, L): return X[:, :3] > 1000"
    survey.write("my.py", f"class Own:\n    {body}")
    survey.config([{"name": "Own", "class": "my:Own"}])
    survey.run()
    assert (stored("Own").scores == [0, 1, 0]).all()


def test_a_known_set_stays_as_the_literature_has_it(project, monkeypatch):
    data = loading.load(name := "synthetic-linear")
    data.X[:, 0] *= 1000
    monkeypatch.setattr(loading, "generate", lambda **_: data)
    tuned = {"name": "LP", "tune": {"grid": {"alpha": [0.1, 0.9]}}}
    project.config([tuned], [name], task="ldl", split={"kind": "holdout"}, learners=["KNN"])
    assert "standardised" not in project.run()
    # Tuning keeps its notes to itself, so its learner is looked at.
    assert make_plan(read_config("study.yaml")).cells[0].teacher.tuning.learner.scale == "none"
    project.config(["LP"], [name])
    project.run()
    expected = LP().fit_transform(data.X, binarise(data.truth))
    assert stored("LP", name).scores == pytest.approx(expected)
