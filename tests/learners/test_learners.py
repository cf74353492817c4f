import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor

from leaml_cli.errors import InputError
from leaml_cli.learners import KNN, LEARNERS, MaxEnt

rng = np.random.default_rng(0)
X, NEW, D = rng.normal(size=(200, 4)), rng.normal(size=(9, 4)), rng.dirichlet([1, 2, 3], 200)
PLAIN = list(LEARNERS.values())


def test_knn_agrees_with_scikit_learn():
    expected = KNeighborsRegressor(5).fit(X, D).predict(NEW)
    assert_allclose(KNN(k=5).fit(X, D).predict(NEW), expected)


def test_maxent_is_logistic_regression_with_the_degrees_as_weights():
    def design(rows):
        return np.column_stack([(rows - X.mean(axis=0)) / X.std(axis=0), np.ones(len(rows))])

    reference = LogisticRegression(C=1 / 5, fit_intercept=False, tol=1e-10)
    reference.fit(design(X).repeat(3, axis=0), np.tile([0, 1, 2], 200), sample_weight=D.ravel())
    expected = reference.predict_proba(design(NEW))
    assert_allclose(MaxEnt(ridge=5).fit(X, D).predict(NEW), expected, atol=1e-5)


@pytest.mark.parametrize("learner", PLAIN)
def test_learners_take_sparse_features_and_only_distributions(learner):
    predicted = learner().fit(sparse.csr_array(X), D).predict(sparse.csr_array(NEW))
    assert_allclose(predicted.sum(axis=1), 1)
    with pytest.raises(InputError, match="Row 1 of the labels is not a distribution"):
        learner().fit(X, 0.6 * D)


@pytest.mark.parametrize("learner", PLAIN)
def test_score_is_the_intersection_and_the_input_is_not_kept(learner):
    features, degrees = X.copy(), D.copy()
    model = learner().fit(features, y=degrees)
    predicted = model.predict(X)
    features[:], degrees[:] = 0, 0
    assert model.score(X, D) == pytest.approx(1 - abs(predicted - D).sum(axis=1).mean() / 2)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("learner", PLAIN)
@pytest.mark.parametrize(
    ("features", "degrees"),
    [
        (np.ones((20, 2)), D[:20]),
        (X[:20], np.tile([0.5, 0.5, 0], (20, 1))),
        (X[:20], np.eye(3)[D[:20].argmax(axis=1)]),
        (1e9 * X[:20], D[:20]),
        (sparse.random_array((12, 80), density=0.03, rng=0).tocsr(), D[:12]),
    ],
    ids=["constant features", "constant degrees", "one-hot", "huge", "wide and sparse"],
)
def test_awkward_data_still_gives_distributions(learner, features, degrees):
    P = learner().fit(features, degrees).predict(features)
    assert (P >= 0).all()
    assert_allclose(P.sum(axis=1), 1)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_maxent_is_the_same_under_scikit_learns_pandas_output(form):
    expected = MaxEnt().fit(form(X), D).predict(form(NEW))
    with config_context(transform_output="pandas"):
        assert_allclose(MaxEnt().fit(form(X), D).predict(form(NEW)), expected)
