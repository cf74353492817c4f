import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from leaml_cli.numerics import maxent
from leaml_cli.numerics.distributions import normalise, softmax
from leaml_cli.numerics.maxent import fit_maxent
from tests.numerics import literal
from tests.numerics.samples import labelled

U, L = labelled(features=3)
G = softmax(L)


@pytest.mark.parametrize("solver", ["quasi-newton", "iis"])
@pytest.mark.parametrize("gate", [1.0, L])
@pytest.mark.parametrize("intercept", [True, False])
def test_each_solver_reaches_the_optimum(solver, gate, intercept):
    model = fit_maxent(U, G, gate=gate, intercept=intercept, solver=solver)
    expected = literal.maxent(U, G, gate=gate, intercept=intercept)
    assert_allclose(model.predict(U, gate), expected, atol=1e-3)


@pytest.mark.parametrize("whitened", [0, 100])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_with_one_label_a_row_it_is_logistic_regression(monkeypatch, store, whitened):
    monkeypatch.setattr(maxent, "_MOST_WHITENED", whitened)
    classes = U.argmax(axis=1)
    expected = LogisticRegression(C=1 / (0.01 * len(U)), fit_intercept=False, tol=1e-10).fit(
        U, classes
    )
    model = fit_maxent(store(U), np.eye(3)[classes], ridge=0.01, intercept=False)
    assert_allclose(model.weights, expected.coef_.T, atol=1e-3)


def test_a_label_that_never_occurs_keeps_finite_weights():
    model = fit_maxent(U, np.column_stack([G, np.zeros(len(G))]))
    assert 0 < model.predict(U)[:, -1].max() < 0.01


def test_a_row_that_clips_to_nothing_falls_back():
    scores, labels = (
        np.array([[3.0, -1, 1], [-1, 0, -2], [0, 0, 0]]),
        np.array([[1.0, 0, 0], [0, 1, 1], [0, 0, 0]]),
    )
    assert_allclose(normalise(scores, labels), [[0.75, 0, 0.25], [0, 0.5, 0.5], [1 / 3] * 3])
