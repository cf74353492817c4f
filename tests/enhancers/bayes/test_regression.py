import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from leaml_cli.enhancers.bayes.regression import Regression, unit_range


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(80, 12))


def test_held_out_predictions_match_refitting_without_each_row(X):
    rng = np.random.default_rng(1)
    y = np.sin(X[:, 0]) + X[:, 1] + rng.normal(0, 0.5, 80)
    y -= y.mean()
    held_out, _ = Regression(X).fit(y[None])

    distances, centring = pdist(X), np.eye(80) - 1 / 80
    K = centring @ np.exp(-0.5 * (squareform(distances) / distances.mean()) ** 2) @ centring
    priors = [ratio * K * 80 / np.trace(K) + np.eye(80) for ratio in np.geomspace(1e-3, 1e3, 43)]
    C = min(priors, key=lambda C: 80 * np.log(y @ np.linalg.solve(C, y)) + np.linalg.slogdet(C)[1])
    C = C + 1  # the intercept
    others = ~np.eye(80, dtype=bool)
    expected = [C[i, o] @ np.linalg.solve(C[o][:, o], y[o]) for i, o in enumerate(others)]
    assert held_out[0] == pytest.approx(expected, abs=1e-3)


def test_a_label_of_pure_noise_is_not_fitted(X):
    rng = np.random.default_rng(2)
    y = np.array([3 * X[:, 0], np.zeros(80)]) + rng.normal(0, 0.3, (2, 80))
    held_out = Regression(X).fit(y)[0]
    assert np.corrcoef(held_out[0], y[0])[0, 1] > 0.95
    assert held_out[1].std() < 0.15


def test_a_copy_of_a_learning_row_gets_that_rows_fitted_value(X, monkeypatch):
    monkeypatch.setattr("leaml_cli.enhancers.bayes.regression.LEARNING_ROWS", 100)
    regression = Regression(np.vstack([X, X]))
    held_out, weights = regression.fit(X[regression.rows % 80, :2].T)
    fitted = weights[:, :-1] @ regression.basis.vectors.T + weights[:, -1:]
    twins = (regression.rows + 80) % 160
    unseen = ~np.isin(twins, regression.rows)
    predictions = regression.extend(held_out, weights)
    assert predictions[:, twins[unseen]] == pytest.approx(fitted[:, unseen], abs=1e-3)
    assert (predictions[:, regression.rows] == held_out).all()


def test_unit_range():
    X = np.array([[1.0, 7, -4], [3, 7, 4]])
    assert unit_range(X).tolist() == [[0.5, 0, -0.5], [1.5, 0, 0.5]]
