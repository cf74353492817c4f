"""Each enhancer against a slow, literal version of its equations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from leaml_cli.enhancers import (
    FCM,
    GLLE,
    KM,
    LDML,
    LDMLR,
    LEAML,
    LESC,
    LP,
    MDLRML,
    ML,
    PLEA,
    Softmax,
    Uniform,
)
from tests.numerics import literal
from tests.numerics.samples import labelled

X, L = labelled()
Y, (n, c) = 2 * L - 1, L.shape
W = literal.weights(X, 10, 1e-3)
M, B = literal.cost(W), literal.alignment(X, 20, 8)


def softmax(F):
    return special.softmax(F, axis=1)


def lin(F):
    return F / F.sum(axis=1, keepdims=True)


def embedding(A):
    return np.linalg.eigh(A)[1][:, 1:9] * np.sqrt(n)


def test_baselines():
    labels = [[1, 0, 0], [1, 1, 0]]
    assert_allclose(Uniform().fit_transform(X[:2], labels), 1 / 3)
    expected = [np.array([np.e, 1, 1]) / (np.e + 2), np.array([np.e, np.e, 1]) / (2 * np.e + 1)]
    assert_allclose(Softmax().fit_transform(X[:2], labels), expected)


@pytest.mark.parametrize(("alpha", "width"), [(0.5, 1.0), (0.9, 0.3)])
@pytest.mark.parametrize(("output", "finish"), [("linear", lin), ("softmax", softmax)])
def test_lp(alpha, width, output, finish):
    A = np.exp(-cdist(X, X, "sqeuclidean") / (2 * width**2)) - np.eye(n)
    np.fill_diagonal(A, 0)
    P, F = A / np.sqrt(np.outer(A.sum(axis=1), A.sum(axis=1))), L
    for _ in range(300):
        F = alpha * P @ F + (1 - alpha) * L
    found = LP(alpha=alpha, width=width, output=output).fit_transform(X, L)
    assert_allclose(found, finish(F), atol=2e-5)


def test_lp_where_the_affinities_underflow():
    # Each pair hears only itself: P swaps its rows, and F = (2L_i + L_partner)/3.
    found = LP().fit_transform([[0], [1e3], [1e5], [1.02e5]], np.eye(4))
    assert_allclose(found, np.kron(np.eye(2), [[2, 1], [1, 2]]) / 3, atol=1e-6)


def test_ml():
    expected = softmax(mu := literal.label_manifold(literal.weights(X, c + 1, 1e-9), Y))
    assert_allclose(ML(tolerance=1e-9, output="softmax").fit_transform(X, L), expected, atol=1e-6)
    chances = 1 / (1 + np.exp(-mu))
    expected = chances / chances.sum(axis=1, keepdims=True)
    assert_allclose(ML(tolerance=1e-9).fit_transform(X, L), expected, atol=1e-6)
    assert_allclose(ML(output="softmax").fit_transform(X, L), softmax(mu), atol=5e-3)


def laplacian(Z, k, width):
    A = np.zeros((len(Z), len(Z)))
    for i, near in enumerate(literal.neighbours(Z, k - 1)):
        for j in near:
            A[i, j] = A[j, i] = np.exp(-np.sum((Z[i] - Z[j]) ** 2) / (2 * width**2))
    return np.diag(A.sum(axis=1)) - A


KERNEL_METHODS = {
    "GLLE": (GLLE, {}, lambda Z: 0.01 * laplacian(Z, 20, 10)),
    "GLLE as in its paper": (
        GLLE,
        {"k": None, "width": 1.0},
        lambda Z: 0.01 * laplacian(Z, c + 1, 1),
    ),
    "LESC": (LESC, {}, lambda Z: literal.cost(literal.low_rank_representation(Z, 0.1))),
}


@pytest.mark.parametrize("name", KERNEL_METHODS)
def test_kernel_methods_on_small_data_are_exact(name):
    method, parameters, penalty = KERNEL_METHODS[name]
    F = np.linalg.solve(np.eye(n) + penalty(literal.z_scores(X)), L)
    assert_allclose(method(**parameters).fit_transform(X, L), softmax(F), atol=1e-4)


@pytest.mark.parametrize("name", ["GLLE", "LESC"])
def test_kernel_methods_stop_where_scipys_lbfgs_does(name):
    method, _, penalty = KERNEL_METHODS[name]
    points, labels = labelled(400)
    Z = literal.z_scores(points)
    K, G = np.column_stack([literal.kernel(Z), np.ones(400)]), penalty(Z)

    def objective(theta):
        F = K @ theta.reshape(-1, c)
        return np.sum((F - labels) ** 2 + F * (G @ F)), 2 * (K.T @ (F - labels + G @ F)).ravel()

    start, options = (
        np.random.default_rng(0).random(401 * c),
        {"maxiter": 300, "maxcor": 20, "ftol": 0},
    )
    theta = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    expected = softmax(K @ theta.reshape(-1, c))
    converged = softmax(np.linalg.solve(np.eye(400) + G, labels))
    found = method(exact_below=0).fit_transform(points, labels)
    # Unconverged steps amplify rounding, so no two implementations agree closely.
    assert np.abs(found - expected).mean() < np.abs(converged - expected).mean() / 3


def incremental_features():
    u = [M[:, j] for j in range(c)]
    for t in range(1, 201):
        z, current = M[:, 0], M
        for j in range(min(c, t)):
            u[j] = (t - 1) / t * u[j] + current @ u[j] / np.linalg.norm(u[j]) / t  # Eq. 11
            v = u[j] / np.linalg.norm(u[j])
            z = z - (z @ v) * v  # Eq. 12
            current = np.outer(z, z)  # Eq. 13
    return np.transpose(u)


FEATURES = {
    "incremental": incremental_features,
    "dominant": lambda: np.linalg.eigh(M)[1][:, -c:],
    "smallest": lambda: np.linalg.eigh(M)[1][:, :c],
    "regression": lambda: np.linalg.solve(np.eye(n) + M, L),
}


@pytest.mark.parametrize(
    "reading",
    [
        *({"eigenvectors": name} for name in FEATURES),
        {"propagation": "row", "rho": 0.2},
        {"label_factor": False, "intercept": True},
        {"solver": "iis", "eigenvectors": "dominant"},
    ],
    ids=str,
)
def test_leaml(reading):
    leaml = LEAML(**reading)
    U = FEATURES[leaml.eigenvectors]()
    through = W.T if leaml.propagation == "column" else W
    g = [np.maximum(leaml.rho * L[i] + (1 - leaml.rho) * L.T @ through[i], 0) for i in range(n)]
    G = lin(np.array([row if row.any() else L[i] for i, row in enumerate(g)]))
    U = U / np.linalg.norm(U, axis=0) * np.sqrt(n)
    expected = literal.maxent(U, G, gate=L if leaml.label_factor else 1, intercept=leaml.intercept)
    assert_allclose(leaml.fit_transform(X, L), expected, atol=2e-3)


def test_mdlrml():
    K, f = literal.kernel(embedding(B)), np.zeros((n, c))
    for _ in range(30):  # Reweighted least squares, with α = β = 0.5.
        u = np.linalg.norm(Y - f, axis=1)
        a = np.maximum(u - 0.01, 0) / u
        H = np.diag(a) + M
        system = np.block([[np.eye(n) + H @ K, H @ np.ones((n, 1))], [np.ones((1, n)), 0]])
        theta = np.linalg.solve(system, np.vstack([a[:, None] * Y, np.zeros(c)]))
        f = K @ theta[:n] + theta[n]
    assert_allclose(MDLRML().fit_transform(X, L), lin(special.expit(f)), atol=1e-4)


def test_plea():
    U, mu = embedding(B), literal.label_manifold(W, Y)
    design = np.column_stack([U, np.ones(n)])

    def loss(theta):
        return np.linalg.norm(mu - design @ theta.reshape(-1, c), axis=1).sum()

    fitted = design @ minimize(loss, np.zeros(9 * c)).x.reshape(-1, c)
    assert_allclose(
        PLEA(tolerance=1e-8).fit_transform(X, L), literal.maxent(U, softmax(fitted)), atol=5e-3
    )


@pytest.mark.parametrize(("method", "R"), [(LDML, 0 * B), (LDMLR, B)], ids=["LDML", "LDML-R"])
def test_ldml(method, R):
    U = embedding(M)
    theta = literal.svr(H := literal.kernel(U), Y, R=R)
    expected = literal.maxent(U, softmax(H @ theta[:n] + theta[n]))
    # The iteration stops short of a minimum, at a place that depends on each sign on the way.
    assert_allclose(method().fit_transform(X, L), expected, atol=0.01)


@pytest.mark.parametrize("method", [MDLRML, PLEA, LDML, LDMLR])
def test_the_fitted_model_scores_a_row_by_its_own_features(method):
    fitted = method().fit(X, L)
    assert_allclose(fitted.model_.predict(fitted.features_[3:4]), fitted.distributions_[3:4])


@pytest.mark.parametrize("shares", [False, True])
def test_fcm(shares):
    m = lin(np.random.default_rng(0).random((n, c)))
    for _ in range(300):
        distances = cdist(X, [np.average(X, axis=0, weights=m[:, k] ** 2) for k in range(c)])
        m = 1 / ((distances[:, :, None] / distances[:, None, :]) ** 2).sum(axis=2)
    labels = np.column_stack([L[:, :-1], np.eye(n)[0]])  # A rare label, whose counts stay below 1.
    A = labels.T @ m
    A = A / A.sum(axis=0) if shares else A
    F = [[max(min(A[j, k], m[i, k]) for k in range(c)) for j in range(c)] for i in range(n)]
    assert_allclose(FCM(shares=shares).fit_transform(X, labels), softmax(F), atol=1e-4)


def test_km():
    K, F = literal.kernel(X), np.zeros((n, c))
    for j in range(c):
        S = np.flatnonzero(L[:, j])
        squares = np.array([K[i, i] - 2 * K[i, S].mean() + K[np.ix_(S, S)].mean() for i in S])
        F[S, j] = 1 - np.sqrt(squares / (squares.max() + 0.01))
    assert_allclose(KM(output="softmax").fit_transform(X, L), softmax(F), atol=1e-5)
    assert_allclose(KM().fit_transform(X, L), F / F.sum(axis=1, keepdims=True), atol=1e-3)
