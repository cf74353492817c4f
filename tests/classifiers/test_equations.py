"""Each classifier against a slow, literal version of its equations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, optimize, sparse, stats
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier

from leaml_cli import classifiers, enhancers
from leaml_cli.classifiers import bp_mll, mlnb
from leaml_cli.classifiers.enhancing import best_threshold
from leaml_cli.evaluation.metrics import score_classification
from leaml_cli.numerics import kernel_ridge, sparse_coding
from leaml_cli.numerics.label_manifold import label_manifold
from leaml_cli.numerics.matrices import dense
from leaml_cli.numerics.principal import principal_components
from leaml_cli.numerics.sparse_coding import sparse_weights
from tests.numerics import literal
from tests.numerics.samples import labelled, words

(X, NEW), (L, _) = (np.split(array, [60]) for array in labelled(80))
(n, q), Y = L.shape, 2 * L - 1


def scores(model):
    return model.fit(X, L).label_scores(NEW)


def assert_svr(found, U, rows=X, new=NEW, **prices):
    theta = literal.svr(literal.kernel(rows), U, **prices)
    # The iteration stops short of a minimum, at a place that depends on each sign on the way.
    assert np.abs(found - literal.kernel(rows, new) @ theta[:n] - theta[n]).mean() < 0.01


@pytest.mark.parametrize(("rows", "new"), [(X, NEW), np.split(words(), [60])], ids=["real", "ties"])
def test_ml_knn(rows, new):
    expected = np.empty((len(new), q))
    for j, y in enumerate(L.T):
        prior, counts = (1 + y.sum()) / (2 + n), y[literal.neighbours(rows, 10)].sum(axis=1)
        for i, r in enumerate(y[literal.neighbours(rows, 10, new)].sum(axis=1)):
            p, other = ((1 + np.sum(counts[y == v] == r)) / (11 + np.sum(y == v)) for v in (1, 0))
            expected[i, j] = prior * p / (prior * p + (1 - prior) * other)
    assert_allclose(classifiers.MLkNN().fit(rows, L).label_scores(new), expected)


def test_ml2():
    mu = literal.label_manifold(literal.weights(X, q + 1, 1e-9), Y)
    assert_svr(scores(classifiers.ML2(tolerance=1e-8)), mu)


def test_lklr_balanced():
    U = Y.copy()
    for y in U.T:
        smaller, larger = sorted((y > 0, y < 0), key=sum)
        y[smaller] *= larger.sum() / smaller.sum()
    assert_svr(scores(classifiers.LKLRBalanced()), U)


def test_lklr():
    B, pca = literal.alignment(X, 15, 3), PCA(8).fit(X)
    Z, K = pca.transform(X), np.linalg.eigvalsh(B)[-1] * np.eye(n) - B
    u = linalg.eigh(Z.T @ K @ Z, Z.T @ Z)[1][:, -5:]  # Eq. 13
    model = classifiers.LKLR(components=8, k=15, d=3, dimensions=5, tolerance=1e-8)
    assert_svr(scores(model), label_manifold(B, Y, tolerance=1e-8), Z @ u, pca.transform(NEW) @ u)


def admm(A, x):
    z, u = np.zeros((2, A.shape[1]))
    limit, t, norm = 0.01 * np.abs(A.T @ x).max(), 1e-4 * np.sqrt(len(z)), np.linalg.norm
    for _ in range(1000):
        w = np.linalg.solve(A.T @ A + np.eye(len(z)), A.T @ x + z - u)
        h = (w + z) / 2
        old, z = z, np.sign(h + u) * np.maximum(np.abs(h + u) - limit, 0)
        u = u + h - z
        if norm(w - z) < t + 0.01 * max(norm(w), norm(z)) and norm(z - old) < t + 0.01 * norm(u):
            break
    return z


def codes(rows, candidates=n - 1):
    W = np.zeros((n, n))
    for i, others in enumerate(literal.neighbours(rows, candidates)):
        W[i, others] = admm(rows[others].T, rows[i])
    return W


@pytest.mark.parametrize("rows", [X, words(60)], ids=["filled", "mostly zeros"])
@pytest.mark.parametrize("candidates", [20, n - 1])
def test_sparse_codes(rows, candidates):
    assert_allclose(
        dense(sparse_weights(rows, 0.01, candidates)), codes(rows, candidates), atol=1e-3
    )


def test_mlfe():
    assert_svr(scores(classifiers.MLFE()), literal.label_manifold(codes(X), Y, 1, 2), c1=2, c3=1)


def test_the_low_rank_svr_is_close_and_noted(monkeypatch):
    exact = scores(classifiers.ML2())
    monkeypatch.setattr(kernel_ridge, "EXACT_ROWS", 10)
    monkeypatch.setattr(kernel_ridge, "_LARGE_DATA_RANK", 50)
    assert np.abs(scores(model := classifiers.ML2()) - exact).mean() < 0.03
    assert "rank 50" in " ".join(model.notes_)


@pytest.mark.parametrize("rows", [X + 1e4, X[:8], words(60), words(200)], ids=np.shape)
def test_principal_components_agree_with_scikit_learn(rows):
    found = principal_components(sparse.csr_array(rows), 4)(rows)
    assert_allclose(abs(found), abs(PCA(4, svd_solver="full").fit_transform(rows)), atol=1e-6)


def log_odds(Z, labels, new):
    def side(rows):
        return np.log(1 + len(rows)) + stats.norm(rows.mean(0), rows.std(0, ddof=1)).logpdf(
            new
        ).sum(1)

    return np.transpose([side(Z[y == 1]) - side(Z[y == 0]) for y in labels.T])


def test_mlnb():
    found, pca = scores(model := classifiers.MLNB(share=0.5)), PCA(6).fit(X)
    Z, new = (pca.transform(rows)[:, model.mask_] for rows in (X, NEW))
    assert_allclose(found, log_odds(Z, L, new), atol=1e-8)


def test_mlnbs_search_finds_the_mask_of_least_held_out_loss():
    Z = stats.zscore(PCA(6).fit_transform(X))
    folds = mlnb._Folds(np.stack([Z**2, Z, Z**0], 2), L, np.random.default_rng(0))
    masks = np.array(list(np.ndindex((2,) * 6)), bool)[1:]
    S = np.empty((n, q))
    for held in np.array_split(np.random.default_rng(0).permutation(n), 10):
        picked = Z[:, masks[40]]
        S[held] = log_odds(np.delete(picked, held, 0), np.delete(L, held, 0), picked[held])
    metrics, losses = score_classification(L, S, S >= 0), folds.losses(masks)
    assert losses[40] == pytest.approx((metrics["hamming"] + metrics["ranking_loss"]) / 2)
    best = mlnb._search(folds.losses, 6, 100, np.random.default_rng(0))
    assert folds.losses(best[None])[0] == pytest.approx(losses.min())


def test_a_step_of_bp_mll_descends_its_pairwise_loss():
    x, y = X[:1, :5], np.array([[1.0, 0, 1, 0]])
    model = classifiers.BPMLL(hidden=0.6, epochs=1, batch=1, decay=0).fit(X[:, :5], L)
    arrays = [array for layer in model.layers_ for array in layer]

    def flat():
        return np.concatenate([array.ravel() for array in arrays], dtype=float)

    def loss(theta):
        W1, b1, W2, b2 = np.split(theta, [15, 18, 30])
        (o,) = np.tanh(np.tanh(x @ W1.reshape(5, 3) + b1) @ W2.reshape(3, 4) + b2)
        return np.mean([np.exp(o[l] - o[k]) for k in (0, 2) for l in (1, 3)])

    expected = flat() - 0.05 * optimize.approx_fprime(flat(), loss)
    model._train(x, y, np.random.default_rng(0))
    assert_allclose(flat(), expected, atol=1e-6)


def test_thresholds_make_the_fewest_errors():
    S = (L + np.random.default_rng(0).normal(0, 0.7, L.shape)).round(1)

    def fewest(scores, labels):
        return min(np.sum((scores >= t) != labels) for t in [*scores.ravel(), np.inf])

    assert np.sum((best_threshold(S, L) <= S) != L) == fewest(S, L)
    S += np.arange(q) / 100
    errors = ((bp_mll.row_thresholds(S, L)[:, None] <= S) != L).sum(axis=1)
    assert_array_equal(errors, list(map(fewest, S, L)))


@pytest.mark.parametrize("name", ["LEAML", "MDLRML", "PLEA", "LDML-R"])
def test_an_enhancer_classifies_through_reconstruction_weights(name):
    classifier = classifiers.CLASSIFIERS[name]()
    enhancer = enhancers.ENHANCERS[name](**classifier.get_params()).fit(X, L)
    features = literal.weights(X, 10, 1e-3, NEW) @ enhancer.features_
    assert_allclose(scores(classifier), enhancer.model_.predict(features), atol=1e-8)


def test_the_yardsticks():
    assert_allclose(scores(classifiers.Prior())[0], L.mean(axis=0))
    theirs = np.array(RandomForestClassifier(random_state=0).fit(X, L).predict_proba(NEW))[..., 1].T
    assert np.abs(scores(classifiers.RandomForest()) - theirs).mean() < 0.02


def test_strides_end_where_single_rounds_do(monkeypatch):
    rows = np.random.default_rng(0).random((320, 150))
    strided = sparse_weights(rows, 0.01)
    monkeypatch.setattr(sparse_coding, "_LARGE", 400)
    single = sparse_weights(rows, 0.01)
    assert 0 < np.linalg.norm(strided - single) < 0.01 * np.linalg.norm(single)
