"""The shared pieces as their equations read: dense, looped and slow."""

import numpy as np
from scipy.optimize import lsq_linear, minimize
from scipy.spatial.distance import cdist, pdist
from scipy.special import log_softmax, softmax


def neighbours(X, k, queries=None):
    lists = []
    for i, q in enumerate(X if queries is None else queries):
        others = [j for j in range(len(X)) if queries is not None or j != i]
        lists.append(sorted(others, key=lambda j: (np.sum((X[j] - q) ** 2), j))[:k])
    return np.array(lists)


def weights(X, k, ridge, queries=None):
    rows = X if queries is None else queries
    W = np.zeros((len(rows), len(X)))
    for i, near in enumerate(neighbours(X, k, queries)):
        G = (X[near] - rows[i]) @ (X[near] - rows[i]).T
        w = np.linalg.solve(G + (ridge * np.trace(G) or 1) * np.eye(k), np.ones(k))
        W[i, near] = w / w.sum()
    return W


def cost(W):
    R = np.eye(len(W)) - W
    return R.T @ R


def alignment(X, k, d):
    B = np.zeros((len(X), len(X)))
    for i, near in enumerate(neighbours(X, k - 1)):
        patch = [i, *near]
        V, s, _ = np.linalg.svd(X[patch] - X[patch].mean(axis=0), full_matrices=False)
        G = np.column_stack([np.full(k, k**-0.5), V[:, :d][:, s[:d] ** 2 > 1e-9 * s[0] ** 2]])
        B[np.ix_(patch, patch)] += np.eye(k) - G @ G.T
    return B


def kernel(X, queries=None):
    squares = cdist(X if queries is None else queries, X, "sqeuclidean")
    return np.exp(-squares / (2 * pdist(X).mean() ** 2))


def z_scores(X):
    return (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)


def label_manifold(W, Y, lower=1.0, upper=np.inf):
    R, zeros = np.eye(len(W)) - W, np.zeros(len(W))
    fits = [lsq_linear(R * y, zeros, (lower, upper), "bvls", max_iter=1000) for y in Y.T]
    return Y * np.transpose([fit.x for fit in fits])


def maxent(U, G, ridge=1e-4, gate=1.0, intercept=True):
    """The fitted distributions."""
    if intercept:
        U = np.column_stack([U, np.ones(len(U))])

    def logits(theta):
        return gate * (U @ theta.reshape(U.shape[1], -1))

    def loss(theta):
        return -np.sum(G * log_softmax(logits(theta), axis=1)) / len(G) + ridge / 2 * theta @ theta

    start = np.zeros(U.shape[1] * G.shape[1])
    return softmax(logits(minimize(loss, start, method="BFGS", tol=1e-7).x), axis=1)


def low_rank_representation(X, beta):
    """C, by the authors' inexact augmented Lagrangian."""
    Z = X.T
    Q = np.linalg.qr(X)[0][:, : np.linalg.matrix_rank(X)]
    A, mu = Z @ Q, 1e-6
    S, L2, E, L1 = np.zeros(Q.T.shape), np.zeros(Q.T.shape), np.zeros(Z.shape), np.zeros(Z.shape)
    while True:
        left, values, right = np.linalg.svd(S + L2 / mu, full_matrices=False)
        J = left * np.maximum(values - 1 / mu, 0) @ right
        S = np.linalg.solve(np.eye(len(S)) + A.T @ A, A.T @ (Z - E) + J + (A.T @ L1 - L2) / mu)
        T = Z - A @ S + L1 / mu
        E = T * np.maximum(0, 1 - beta / (mu * np.linalg.norm(T, axis=0)))
        if max(np.abs(Z - A @ S - E).max(), np.abs(S - J).max()) < 1e-8:
            return Q @ S
        L1, L2, mu = L1 + mu * (Z - A @ S - E), L2 + mu * (S - J), 1.1 * mu


def svr(H, U, c1=1, c3=0, R=None):
    """Θ above b for the multi-output SVR with a sign penalty, and with tr(PᵀRP) added."""
    (n, q), S = U.shape, np.sign(U)
    R = np.zeros((n, n)) if R is None else R

    def objective(theta):
        P = H @ theta[:n] + theta[n]
        beyond = np.maximum(np.linalg.norm(U - P, axis=1) - 1e-3, 0)
        penalty = np.trace(theta[:n].T @ H @ theta[:n]) / 2 + np.trace(P.T @ R @ P)
        signs = 10 * np.maximum(-S * P, 0).sum() + c3 * np.maximum(P.sum(axis=1), 0).sum()
        return penalty + c1 * np.sum(beyond**2) / 2 + signs

    theta = np.ones((n + 1, q))
    while True:
        P = H @ theta[:n] + theta[n]
        u = np.linalg.norm(U - P, axis=1)
        A = c1 * np.diag(2 * np.maximum(u - 1e-3, 0) / u)
        T, push = A + 2 * R, 10 * S * (S * P < 0) - c3 * (P.sum(axis=1, keepdims=True) > 0)
        system = np.block([[np.eye(n) + T @ H, T @ np.ones((n, 1))], [np.ones((1, n)), 0]])
        goal = np.linalg.solve(system, np.vstack([A @ U + push, np.zeros(q)]))
        before, step = objective(theta), 1.0
        while objective(theta + step * (goal - theta)) > before:
            step /= 10
        theta = theta + step * (goal - theta)
        if before - objective(theta) < 1e-5 * before:
            return theta
