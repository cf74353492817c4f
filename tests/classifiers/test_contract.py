"""What holds for every classifier."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils import get_tags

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
        scores = model.fit(features, labels).label_scores(NEW)
        assert_array_equal(model.predict(NEW), model.margins(scores) > 0)
        return score_classification(NEW_L, scores, model.margins(scores) > 0)["average_precision"]

    features, labels = X.copy(), L.copy()
    features.flags.writeable = labels.flags.writeable = False
    assert precision(classifier) >= precision(Prior()) + 0.1 * (not isinstance(classifier, Prior))


def test_refits_clones_and_pickles_agree(classifier):
    first = classifier.fit(X, L).label_scores(NEW)
    assert_array_equal(pickle.loads(pickle.dumps(classifier)).label_scores(NEW), first)
    assert_array_equal(clone(classifier).fit(X.tolist(), L == 1).label_scores(NEW), first)
    classifier.fit(*labelled(40, 5, 3, seed=1))
    assert_array_equal(classifier.fit(X, L).label_scores(NEW), first)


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
    expected = classifier.fit(rows, L[:60]).label_scores(rows[:1])
    found = classifier.fit(sparse.csr_array(rows), L[:60]).label_scores(sparse.csr_array(rows))
    assert_allclose(found[:1], expected, atol=1e-6)


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_gives_finite_scores(classifier, case):
    features, labels = AWKWARD[case]
    scores = classifier.fit(features, labels).label_scores(features)
    assert scores.shape == labels.shape
    assert np.isfinite(scores).all()


@pytest.mark.parametrize("rows", [1, 3])
def test_few_rows_work_or_name_the_cause(classifier, rows):
    try:
        outcome = np.isfinite(classifier.fit(X[:rows], L[:rows]).label_scores(NEW)).all()
    except InputError as error:
        outcome = f"there are {rows}" in str(error) or "there is 1" in str(error)
    assert outcome


def test_every_parameter_is_checked(classifier):
    for name in classifier.get_params():
        with pytest.raises(InputError, match=name):
            clone(classifier).set_params(**{name: "nonsense"}).fit(X, L)


def test_large_data_is_planned_without_a_square_matrix(classifier):
    assert 0 < classifier.memory(25_000, 100, 10) < 4.9e9


def test_scikit_learns_conventions(classifier):
    frame = pd.DataFrame(L, columns=list("abcd"))
    assert classifier.fit(X, y=frame).label_names_.tolist() == list("abcd")
    decisions = classifier.predict(NEW)
    assert_array_equal(classifier.decision_function(NEW) > 0, decisions)
    assert classifier.score(NEW, NEW_L) == (decisions == NEW_L).all(axis=1).mean()
    assert get_tags(classifier).classifier_tags.multi_label
    if hasattr(classifier, "predict_proba"):
        chances = classifier.predict_proba(NEW)
        assert ((chances >= 0) & (chances <= 1)).all()
        assert abs(chances.mean() - NEW_L.mean()) < 0.1


def test_which_classifiers_give_probabilities():
    found = {name for name, cls in CLASSIFIERS.items() if hasattr(cls, "predict_proba")}
    assert found == {"KernelBlend", "ML-kNN", "MLNB", "Prior", "RandomForest"}


def test_it_keeps_no_reference_to_its_input(classifier):
    features, labels = X.copy(), L.astype(float)
    before = classifier.fit(features, labels).label_scores(NEW)
    features[:], labels[:] = 0, 0
    assert_array_equal(classifier.label_scores(NEW), before)


def test_it_works_in_scikit_learns_search():
    search = GridSearchCV(CLASSIFIERS["ML-kNN"](), {"k": [1, 15]}, scoring="roc_auc", cv=3)
    assert search.fit(X, L).best_params_ == {"k": 15}
