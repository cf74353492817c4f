import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

from leaml_cli.notes import collect_notes
from leaml_cli.numerics import kernel_descent as descent
from leaml_cli.numerics.kernels import mean_distance, rbf_kernel
from leaml_cli.numerics.low_rank import kernel_factor, kernel_operator
from leaml_cli.numerics.matrices import dense, unit_variance
from leaml_cli.numerics.representation import low_rank_representation
from tests.numerics import literal
from tests.numerics.samples import labelled, words

X = labelled()[0]


@pytest.mark.parametrize("rows", [X, X + 1e6, words()])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_the_kernel_matches_its_formula(rows, store):
    width = mean_distance(store(rows))
    assert width == pytest.approx(pdist(rows).mean())
    assert_allclose(rbf_kernel(store(rows), width), literal.kernel(rows), atol=1e-8)
    new = rows[:5] + 0.25
    assert_allclose(
        rbf_kernel(store(rows), width, store(new)), literal.kernel(rows, new), atol=1e-8
    )
    assert_allclose(kernel_operator(store(rows)).toarray(), literal.kernel(rows), atol=1e-5)


def test_a_kernel_of_low_rank_is_factored_whole_and_extends_to_new_rows():
    points = labelled(520, 3)[0]
    known, new = points[:500], points[500:]
    with collect_notes() as notes:
        factor, kernel_map = kernel_factor(known, 400)
    assert factor.shape[1] < 200
    assert not notes
    assert_allclose(factor @ factor.T, literal.kernel(known), atol=1e-3)
    assert_allclose(kernel_map(known), factor, atol=1e-6)
    assert_allclose(kernel_map(new) @ factor.T, literal.kernel(known, new), atol=1e-3)


def test_a_rank_that_is_too_low_is_noted_with_what_it_misses():
    with collect_notes() as notes:
        factor, _ = kernel_factor(X, 10)
    assert f"{1 - np.sum(factor**2) / len(X):.1e} of its trace" in notes[0]


@pytest.mark.parametrize("rows", [X, words(200, 60)])
def test_unit_variance_is_the_z_score_but_for_its_mean(rows):
    scaled = dense(unit_variance(np.column_stack([rows, np.full(len(rows), 0.1)])))
    assert_allclose(
        scaled[:, :-1] - scaled[:, :-1].mean(axis=0), literal.z_scores(rows), atol=1e-12
    )
    assert not scaled[:, -1].any()


@pytest.mark.parametrize("beta", [0.01, 0.1, 10.0])
@pytest.mark.parametrize("rows", [X, labelled(20, 30)[0], words(200, 60)])
def test_low_rank_representation_matches_the_authors_iteration(rows, beta):
    U, S = low_rank_representation(unit_variance(rows), beta)
    assert_allclose(
        U @ S.T, literal.low_rank_representation(literal.z_scores(rows), beta), atol=2e-3
    )


def test_lbfgs_takes_scipys_steps():
    random = np.random.default_rng(0)
    H, b = np.diag(np.geomspace(1, 30, 80)), random.standard_normal((80, 1))

    def objective(x):
        return x @ H @ x / 2 - b[:, 0] @ x, H @ x - b[:, 0]

    # SciPy's first step has unit length. At this scale that is the exact line search.
    b *= (b.T @ H @ b).item() / np.linalg.norm(b) ** 3
    options = {"maxiter": 25, "maxcor": 20, "ftol": 0, "gtol": 0}
    expected = minimize(objective, np.zeros(80), jac=True, method="L-BFGS-B", options=options).x
    assert_allclose(
        descent.lbfgs(H.__matmul__, b, np.zeros_like(b), 25)[:, 0], expected, atol=1e-10
    )
    assert np.abs(expected - np.linalg.solve(H, b[:, 0])).max() > 1e-6


def test_descent_in_the_lanczos_basis_equals_descent_in_full(monkeypatch):
    points, labels = labelled(400)
    # Only a few steps can be compared: later ones amplify rounding.
    arguments = points, lambda F: F, labels, 5, 0
    reduced = descent.kernel_descent(*arguments)
    monkeypatch.setattr(descent, "_DEPTH", 400)
    assert_allclose(reduced, descent.kernel_descent(*arguments), atol=1e-4)


@pytest.mark.parametrize("rows", [1, 128, 129, 300])
def test_half_a_kernel_multiplies_as_the_whole_does(rows):
    points, labels = (part[:rows] for part in labelled(300))
    K = kernel_operator(points)
    whole = literal.kernel(points) if rows > 1 else np.ones((1, 1))
    assert_allclose(K.toarray(), whole, atol=1e-5)
    assert_allclose(K @ labels.astype(np.float32), whole @ labels, rtol=1e-5)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_a_huge_constant_column_changes_no_kernel(store):
    rows = store(np.column_stack([X / 1000, np.full(len(X), 1e15 / 3)]))
    assert mean_distance(rows) == pytest.approx(pdist(X).mean() / 1000)
    assert_allclose(kernel_operator(rows).toarray(), literal.kernel(X), atol=1e-5)
