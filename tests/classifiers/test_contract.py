"""What holds for every classifier."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

from leaml_cli.classifiers import CLASSIFIERS, Prior
from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import score_classification
from leaml_cli.store.results import Run
from leaml_cli.tasks.splits import Split
from tests.numerics.samples import AWKWARD, labelled, words
from tests.project import FEATURES, LABELS, logical_example

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

(X, NEW), (L, NEW_L) = (np.split(array, [120]) for array in labelled(180))


@pytest.fixture(params=CLASSIFIERS)
def classifier(request):
    return CLASSIFIERS[request.param]()


def test_it_learns_and_leaves_its_input_alone(classifier):
    def precision(model):
        scores = model.fit(features, labels).decision_function(NEW)
        assert_array_equal(model.predict(NEW), model.decide(scores))
        return score_classification(NEW_L, scores, model.decide(scores))["average_precision"]

    features, labels = X.copy(), L.copy()
    features.flags.writeable = labels.flags.writeable = False
    assert precision(classifier) >= precision(Prior()) + 0.1 * (not isinstance(classifier, Prior))


def test_refits_clones_and_pickles_agree(classifier):
    first = classifier.fit(X, L).decision_function(NEW)
    assert_array_equal(pickle.loads(pickle.dumps(classifier)).decision_function(NEW), first)
    assert_array_equal(clone(classifier).fit(X.tolist(), L == 1).decision_function(NEW), first)
    classifier.fit(*labelled(40, 5, 3, seed=1))
    assert_array_equal(classifier.fit(X, L).decision_function(NEW), first)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_rows_scores_depend_on_neither_test_labels_nor_other_test_rows(project, name):
    def predictions():
        table.to_csv("mine.csv", index=False)
        project.run()
        return Run.open(project.folder / "results/study").predictions("mine", name)

    table, test = logical_example(), Split(kind="holdout").rows(0, 60, seed=0).test
    table.loc[test[0], "x1"] = np.nan
    project.config([{"name": name, "scale": "zscore"}], task="mll", split={"kind": "holdout"})
    before = predictions()
    table.loc[test, LABELS] = 1 - table.loc[test, LABELS]
    table.loc[test[5:], FEATURES] = 50 + 100 * table.loc[test[5:], FEATURES]
    after = predictions()
    assert_array_equal(after.truth, 1 - before.truth)
    assert_allclose(after.scores[:5], before.scores[:5], atol=1e-9)
    assert_array_equal(after.decisions[:5], before.decisions[:5])


@pytest.mark.parametrize("rows", [X[:60], words(60)], ids=["filled", "mostly zeros"])
def test_sparse_and_dense_features_agree(classifier, rows):
    expected = classifier.fit(rows, L[:60]).decision_function(rows[:1])
    found = classifier.fit(sparse.csr_array(rows), L[:60]).decision_function(sparse.csr_array(rows))
    assert_allclose(found[:1], expected, atol=1e-6)


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_gives_finite_scores(classifier, case):
    features, labels = AWKWARD[case]
    scores = classifier.fit(features, labels).decision_function(features)
    assert scores.shape == labels.shape
    assert np.isfinite(scores).all()


@pytest.mark.parametrize("rows", [1, 3])
def test_few_rows_work_or_name_the_cause(classifier, rows):
    try:
        outcome = np.isfinite(classifier.fit(X[:rows], L[:rows]).decision_function(NEW)).all()
    except InputError as error:
        outcome = f"there are {rows}" in str(error) or "there is 1" in str(error)
    assert outcome


def test_every_parameter_is_checked(classifier):
    for name in classifier.get_params():
        with pytest.raises(InputError, match=name):
            clone(classifier).set_params(**{name: "nonsense"}).fit(X, L)


def test_large_data_is_planned_without_a_square_matrix(classifier):
    assert 0 < classifier.memory(25_000, 100, 10) < 4.9e9
