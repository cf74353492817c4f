import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.linalg import subspace_angles
from sklearn.manifold import locally_linear_embedding

from leaml_cli.notes import collect_notes
from leaml_cli.numerics import elimination
from leaml_cli.numerics.alignment import tangent_alignment
from leaml_cli.numerics.eigen import largest_eigenvectors, smallest_eigenvectors
from leaml_cli.numerics.label_manifold import label_manifold
from leaml_cli.numerics.weights import ReconstructionCost, reconstruction_weights
from tests.numerics import literal
from tests.numerics.samples import labelled, words

X, L = labelled()


@pytest.mark.parametrize(("rows", "k"), [(X, 5), (X, 15), (words(), 3), (words(), 12)])
def test_weights_match_the_equations(rows, k):
    found = reconstruction_weights(rows, k, ridge=1e-3)
    assert_allclose(found.toarray(), literal.weights(rows, k, 1e-3), atol=1e-9)
    found = reconstruction_weights(rows[9:], k, rows[:9], ridge=1e-3)
    assert_allclose(found.toarray(), literal.weights(rows[9:], k, 1e-3, rows[:9]), atol=1e-9)


@pytest.mark.parametrize(("k", "ridge"), [(12, 1e-9), (13, 1e-3)])
def test_the_default_ridge_is_large_only_with_more_neighbours_than_features(k, ridge):
    assert_allclose(reconstruction_weights(X, k).toarray(), literal.weights(X, k, ridge), atol=1e-7)


def test_duplicate_rows_get_finite_weights_and_never_their_own():
    W = reconstruction_weights(np.array([[0.0, 1]] * 3 + [[-1, 2], [3, 3]]), 2).toarray()
    assert_allclose(W[:3, :3], (1 - np.eye(3)) / 2)
    assert_allclose(W.sum(axis=1), 1)
    assert not W.diagonal().any()


@pytest.mark.parametrize(
    "rows", [X, np.repeat(X[:15], 4, axis=0), words() * np.linspace(1, 2, 120)]
)
def test_alignment_matches_the_equations_and_is_semi_definite(rows):
    B = tangent_alignment(rows, 8, 3).toarray()
    assert_allclose(B, literal.alignment(rows, 8, 3), atol=1e-8)
    assert np.linalg.eigvalsh(B)[0] > -1e-10


@pytest.mark.parametrize("rows", [20, 300])
def test_the_embedding_is_scikit_learns(rows):
    points = labelled(rows)[0]
    U = smallest_eigenvectors(ReconstructionCost(reconstruction_weights(points, 8, ridge=1e-3)), 3)
    expected, _ = locally_linear_embedding(
        points, n_neighbors=8, n_components=3, eigen_solver="dense"
    )
    assert_allclose(np.abs(U.T @ expected), np.eye(3), atol=1e-4)


@pytest.mark.parametrize("factorable", [True, False])
def test_eigenvectors_without_a_dense_factor(monkeypatch, factorable):
    B = tangent_alignment(labelled(400)[0], 20, 3)
    monkeypatch.setattr(elimination, "DENSE_ROWS", 100)
    if not factorable:
        monkeypatch.setattr(elimination, "_MOST_BANDED_FLOPS", 0)
    expected = np.linalg.eigh(B.toarray())[1][:, 1:4]
    assert subspace_angles(smallest_eigenvectors(B, 3), expected).max() < 1e-3


def test_unconverged_eigenvectors_are_noted(monkeypatch):
    monkeypatch.setattr(elimination, "DENSE_ROWS", 100)
    monkeypatch.setattr(elimination, "_MOST_BANDED_FLOPS", 0)
    curve = np.linspace(0, 1, 1000)[:, None]
    with collect_notes() as notes:
        smallest_eigenvectors(tangent_alignment(curve, 5, 1), 2)
    assert "eigenvectors are approximate" in notes[0]


def test_an_arbitrary_embedding_is_noted():
    islands = np.vstack([X[:15] + 100 * i for i in range(6)])
    M = ReconstructionCost(reconstruction_weights(islands, 5))
    with collect_notes() as notes:
        U = smallest_eigenvectors(M, 2)
    assert "not unique" in notes[0]
    assert_allclose(M @ U, 0, atol=1e-8)
    assert_allclose(U.sum(axis=0), 0, atol=1e-8)


def test_largest_eigenvectors_come_largest_first():
    assert_allclose(
        np.abs(largest_eigenvectors(sparse.diags_array([1.0, 5, 2, 4]), 2)),
        np.eye(4)[:, [1, 3]],
        atol=1e-12,
    )


@pytest.mark.parametrize("upper", [np.inf, 2.0])
@pytest.mark.parametrize(
    "form", [literal.cost, ReconstructionCost, lambda W: sparse.csr_array(literal.cost(W))]
)
def test_label_manifold_matches_bounded_least_squares(form, upper):
    W, Y = literal.weights(X, 5, 1e-3), 2 * L - 1
    found = label_manifold(form(W), Y, 1.0, upper, tolerance=1e-9)
    assert_allclose(found, literal.label_manifold(W, Y, 1.0, upper), atol=1e-5)


def test_a_label_with_one_class_stays_at_the_margin():
    Y = np.column_stack([np.ones(60), 2 * L[:, 0] - 1, -np.ones(60)])
    mu = label_manifold(ReconstructionCost(reconstruction_weights(X, 5)), Y, 0.5)
    assert_allclose(mu[:, ::2], 0.5 * Y[:, ::2])
    assert (mu * Y >= 0.5).all()


@pytest.mark.parametrize("seed", range(3))
def test_eliminating_loose_rows_solves_exactly(seed):
    random = np.random.default_rng(seed)
    links = sparse.random_array((300, 300), density=0.01, rng=random)
    A, R = sparse.csr_array(links.T @ links + 0.1 * sparse.eye_array(300)), random.random((300, 3))
    assert elimination._loose_rows(A).mean() > 0.1
    assert_allclose(elimination.inverse(A)(R), np.linalg.solve(A.toarray(), R), atol=1e-10)


@pytest.mark.parametrize("count", [3, 40])
def test_few_and_many_smallest_eigenvectors_are_the_dense_ones(count):
    M = ReconstructionCost(reconstruction_weights(labelled(300)[0], 10, ridge=1e-3))
    expected = np.linalg.eigh(M.toarray())[1][:, 1 : count + 1]
    assert subspace_angles(smallest_eigenvectors(M, count), expected).max() < 1e-3
