"""KernelBlend on data as users bring it."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import f1_score, roc_auc_score

from leaml_cli.classifiers.kernel_blend import KernelBlend
from leaml_cli.errors import InputError


def table(rows, kind="dense"):
    """Features, labels, and the probabilities that the labels were drawn from."""
    random = np.random.default_rng(0)
    if kind == "dense":
        X = random.normal(size=(rows, 6))
        logits = np.column_stack([3 * X[:, 0], 3 * X[:, 1] * X[:, 2], 2 * X[:, 3] ** 2 - 3])
    else:
        X = random.poisson(np.r_[np.full(6, 0.3), np.full(74, 0.05)], (rows, 80)).astype(float)
        logits = 5 * (X[:, :3] + X[:, 3:6]) - 3
    return X, (random.random(logits.shape) < expit(logits)).astype(int), expit(logits)


def fit(X, L, **params):
    return KernelBlend(trees=20, **params).fit(X, L)


KINDS = pytest.mark.parametrize("kind", ["dense", "words"])


@KINDS
def test_scores_are_close_to_the_true_probabilities(kind):
    X, L, truth = table(1000, kind)
    model = fit(X[:600], L[:600])
    assert np.abs(model.label_scores(X[600:]) - truth[600:]).mean() < 0.08
    assert (model.threshold_, model.notes_) == (0.5, [])


@KINDS
def test_landmarks_are_noted_and_change_little(kind):
    X, L, _ = table(900, kind)
    exact, sampled = (fit(X[:600], L[:600], exact_rows=n, landmarks=300) for n in (600, 599))
    assert exact.notes_ == []
    assert sampled.notes_ == ["The kernels are approximated through 300 sampled rows."]
    change = exact.label_scores(X[600:]) - sampled.label_scores(X[600:])
    assert 0 < np.abs(change).mean() < 0.02


@KINDS
def test_a_rows_scores_depend_on_no_other_new_row(kind):
    X, L, _ = table(90, kind)
    model = pickle.loads(pickle.dumps(fit(X[:80], L[:80])))
    alone = np.vstack([model.label_scores(row[None]) for row in X[80:]])
    together = model.label_scores(np.vstack([X[80:], 1e6 * X[:5]]))
    assert together[:10] == pytest.approx(alone, abs=1e-10)


@KINDS
def test_storage_does_not_matter(kind):
    X, L, _ = table(90, kind)
    expected = fit(X[:80], L[:80]).label_scores(X[80:])
    model = fit(sparse.csr_matrix(X[:80]), L[:80])
    assert model.label_scores(X[80:]) == pytest.approx(expected, abs=1e-9)
    assert model.label_scores(sparse.csr_array(X[80:])) == pytest.approx(expected, abs=1e-9)


@KINDS
def test_units_and_constant_columns_do_not_matter(kind):
    X, L, _ = table(100, kind)
    # Powers of two scale without rounding, which could tip a tie in a tree.
    units = 2.0 ** np.linspace(-600, 600, X.shape[1]).round()
    other = np.column_stack([X * units, np.r_[np.full(80, 0.1), np.arange(20)]])
    first, second = (fit(A[:80], L[:80]).label_scores(A[80:]) for A in (X, other))
    assert second == pytest.approx(first, abs=1e-4)


def test_a_wild_value_does_not_spoil_the_fit():
    X, L, _ = table(500)
    clean = roc_auc_score(L[300:], fit(X[:300], L[:300]).label_scores(X[300:]))
    X[0], X[1, 0] = 1e12, -1e9
    assert roc_auc_score(L[300:], fit(X[:300], L[:300]).label_scores(X[300:])) > clean - 0.01


@KINDS
@pytest.mark.parametrize("rows", [2, 3, 6, 60])
def test_a_label_that_no_row_has_or_every_row(kind, rows):
    X, L, _ = table(100, kind)
    L[:, 0], L[:, 1] = 0, 1
    model = fit(X[:rows], L[:rows])
    scores = model.label_scores(X)
    assert ((scores > 0) & (scores < 1)).all()
    assert ((model.margins(scores) > 0)[:, :2] == [0, 1]).all()


@pytest.mark.parametrize("value", [0, 1])
def test_a_single_label_that_never_varies(value):
    X = table(30)[0]
    assert (fit(X, np.full((30, 1), value)).predict(X) == value).all()


def test_four_rows_in_two_clear_groups():
    X, L = [[0, 0], [0.1, 0.2], [5, 5], [5.2, 5.1]], [[1, 0], [1, 0], [0, 1], [0, 1]]
    assert fit(X, L).predict([[0.1, 0], [5.1, 5.1]]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("X", [np.zeros((200, 3)), np.ones((200, 3)), sparse.csr_array((200, 3))])
def test_features_that_never_vary_give_the_label_frequencies(X):
    L = np.random.default_rng(0).random((200, 3)) < [0.1, 0.4, 0.8]
    scores = fit(X, L).label_scores([[0, 0, 0], [9, -9, 1]])
    assert scores == pytest.approx(np.tile(L.mean(axis=0), (2, 1)), abs=0.05)


def test_one_row_is_refused():
    with pytest.raises(InputError, match="at least 2, but there is 1"):
        fit([[1.0]], [[1]])


def test_batches_that_predict_each_other_poorly_raise_the_threshold():
    random = np.random.default_rng(0)
    batch = np.arange(900) // 60
    X = random.normal(size=(15, 5))[batch] + random.normal(0, 0.5, (900, 5))
    L = random.random((900, 30)) < np.where(random.random((15, 30)) < 0.15, 0.65, 0.02)[batch]
    model = fit(X, L)
    assert model.threshold_ > 0.5
    assert f"a probability of {model.threshold_:g}" in model.notes_[0]
    order = random.permutation(900)
    assert fit(X[order], L[order]).threshold_ == 0.5


def test_a_given_threshold_is_used():
    X, L, _ = table(60)
    model = fit(X, L, threshold=0.2)
    assert np.array_equal(model.predict(X), model.label_scores(X) >= 0.2)


def test_deciding_for_f1_leaves_no_row_bare_and_finds_more_labels():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 8))
    L = np.eye(8)[(X + 2 * rng.normal(size=X.shape)).argmax(axis=1)]
    fewest, best = (
        KernelBlend(decide=d).fit(X[:600], L[:600]).predict(X[600:]) for d in ("hamming", "f1")
    )
    assert best.any(axis=1).all()
    assert f1_score(L[600:], best, average="micro") > 1.5 * f1_score(
        L[600:], fewest, average="micro"
    )
    assert np.mean(fewest != L[600:]) < np.mean(best != L[600:])
