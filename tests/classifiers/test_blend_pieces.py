"""KernelBlend's pieces, against refits and independent implementations."""

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge

from leaml_cli.classifiers.blend.boosting import Boosting
from leaml_cli.classifiers.blend.forest import Forest
from leaml_cli.classifiers.blend.kernels import Gaussian, Laplacian
from leaml_cli.classifiers.blend.logistic import fit_logistic, log_loss
from leaml_cli.classifiers.blend.ridge import RIDGES, KernelRidge, batches
from leaml_cli.classifiers.blend.stacking import Scores, Stack, rivalry, soft_logit
from leaml_cli.classifiers.blend.threshold import cautious_threshold
from leaml_cli.classifiers.blend.views import Views
from leaml_cli.numerics.matrices import dense

KERNELS = pytest.mark.parametrize(
    ("kernel", "metric"), [(Gaussian(2), "sqeuclidean"), (Laplacian(3), "cityblock")]
)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def coin_flips(random, probabilities):
    return (random.random(probabilities.shape) < probabilities).astype(float)


@pytest.fixture
def problem(random):
    """45 training rows, two of them the same, their labels, and 5 new rows."""
    X = random.normal(size=(50, 4))
    X[1] = X[0]
    return X[:45], coin_flips(random, expit(3 * X[:45, :3])), X[45:]


def plain_kernel(kernel, metric, X, queries):
    return np.exp(-kernel.sharpness * cdist(queries, X, metric) / cdist(X, X, metric).mean())


def refit(K, Y, ridge, kept, rows):
    """The scores at kernel `rows` of a fit to the `kept` rows, from the bordered system."""
    ones = np.ones((len(kept), 1))
    system = np.block([[K[np.ix_(kept, kept)] + ridge * np.eye(len(kept)), ones], [ones.T, 0]])
    solution = np.linalg.solve(system, np.vstack([Y[kept], np.zeros(Y.shape[1])]))
    return rows[:, kept] @ solution[:-1] + solution[-1]


def refit_without(K, Y, ridge, parts):
    everyone = np.arange(len(Y))
    return np.vstack([refit(K, Y, ridge, np.delete(everyone, part), K[part]) for part in parts])


@KERNELS
def test_closed_forms_equal_refits(problem, kernel, metric):
    X, Y, new = problem
    model, K = KernelRidge(kernel, X, Y, batched=True), plain_kernel(kernel, metric, X, X)
    by_ridge = [refit_without(K, Y, ridge, np.arange(45)[:, None]) for ridge in RIDGES]
    best = np.argmin([((scores - Y) ** 2).sum() for scores in by_ridge])
    assert model.ridge == RIDGES[best]
    assert model.held_out == pytest.approx(by_ridge[best], abs=1e-4)
    assert len(batches(45)) == 15
    by_batch = refit_without(K, Y, model.ridge, batches(45))
    assert model.batch_held_out == pytest.approx(by_batch, abs=1e-4)
    whole = refit(K, Y, model.ridge, np.arange(45), plain_kernel(kernel, metric, X, new))
    assert model(new) == pytest.approx(whole, abs=1e-4)


@KERNELS
def test_landmarks_equal_ridge_on_nystroem_features(problem, kernel, metric):
    X, Y, new = problem
    model = KernelRidge(kernel, X, Y, landmarks=12, batched=True)
    chosen = cdist(model.centres, X).argmin(axis=1)
    K = plain_kernel(kernel, metric, X, np.vstack([X, new]))[:, chosen]
    values, vectors = np.linalg.eigh(K[chosen] + 1e-4 * np.eye(12))
    features, of_new = np.split(K @ vectors / np.sqrt(values), [45])
    reference = Ridge(alpha=model.ridge)
    assert model(new) == pytest.approx(reference.fit(features, Y).predict(of_new), abs=1e-4)
    for row in range(0, 45, 9):
        reference.fit(np.delete(features, row, 0), np.delete(Y, row, 0))
        assert model.held_out[row] == pytest.approx(reference.predict(features)[row], abs=1e-4)


@pytest.mark.parametrize("rows", [2, 14, 16, 1000, 25_000])
def test_batches_cover_the_rows_and_stay_small(rows):
    parts = [np.arange(rows)[part] for part in batches(rows)]
    assert np.array_equal(np.concatenate(parts), np.arange(rows))
    assert max(map(len, parts)) <= min(500, rows - 1)


@pytest.mark.parametrize("labels", [3, 12])
def test_a_rows_own_labels_do_not_reach_its_out_of_bag_scores(random, labels):
    X, Y = random.random((40, 5)), coin_flips(random, np.full((40, labels), 0.5))
    flipped = np.vstack([1 - Y[:1], Y[1:]])
    first, second = (Forest(X, L, 20, np.random.default_rng(1)).held_out for L in (Y, flipped))
    assert np.array_equal(first[0], second[0])
    assert not np.array_equal(first[1:], second[1:])


def test_forest_gives_the_frequencies_of_pure_leaves(random):
    X = np.repeat([[0.0], [1.0]], 20, axis=0)
    forest = Forest(X, np.hstack([X, 1 - X]), 30, random)
    assert forest(np.array([[-0.1], [1.1]])) == pytest.approx(np.array([[0, 1], [1, 0]]))
    assert forest.held_out == pytest.approx(np.hstack([X, 1 - X]))


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_boosting_finds_each_labels_own_feature(random, store):
    X = coin_flips(random, np.full((900, 100), 0.3))
    truth = expit(4 * X[:, [7, 50]] - 2)
    model = Boosting(store(X[:600]), coin_flips(random, truth[:600]), random)
    assert np.abs(model(store(X[600:])) - truth[600:]).mean() < 0.03
    assert np.abs(model.held_out - truth[:600]).mean() < 0.04


def test_boosting_claims_no_skill_on_noise(random):
    X, Y = random.random((100, 500)), coin_flips(random, np.full((100, 20), 0.5))
    assert metrics.roc_auc_score(Y, Boosting(X, Y, random).held_out) < 0.55


def test_logistic_equals_scikit_learns(random):
    terms = random.normal(size=(4, 300))
    y = coin_flips(random, expit(terms[0] - 2 * terms[1]))
    w = fit_logistic(terms, y, np.zeros(300), np.full(4, 2.0))
    reference = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-10).fit(terms.T, y)
    assert w == pytest.approx(reference.coef_[0], abs=1e-3)
    expected = metrics.log_loss(y, expit(w @ terms), normalize=False)
    assert log_loss(w @ terms, y) == pytest.approx(expected)


def test_logistic_recovers_from_a_confidently_wrong_offset():
    y = np.tile([0.0, 1.0], 50)
    w = fit_logistic(np.ones((1, 100)), y, np.full(100, 30.0), np.array([1e-3]))
    assert w == pytest.approx([-30], abs=0.01)


def test_soft_logit_is_the_logit_inside_and_keeps_order_outside():
    inside = np.linspace(0.1, 0.9, 9)
    assert soft_logit(inside, 0.005) == pytest.approx(logit(inside), abs=1e-3)
    assert (np.diff(soft_logit(np.linspace(-3, 4, 200), 0.1)) > 0).all()


def test_rivalry_by_hand():
    best, total = rivalry(np.array([[0.5, 0.2, -1], [0.4, 0.4, 0.1]]))
    assert best == pytest.approx(np.array([[0.2, 0.5, 0.5], [0.4, 0.4, 0.4]]))
    assert total == pytest.approx(np.array([[0.2, 0.5, 0.7], [0.5, 0.5, 0.8]]))
    assert np.array_equal(rivalry(np.array([[0.7]])), np.zeros((2, 1, 1)))


def test_stack_calibrates_a_timid_learner_and_ignores_a_useless_one(random):
    logits = random.normal(-1, 2, (3000, 4))
    truth = expit(logits)
    scores = Scores([random.random(truth.shape)], [expit(logits / 3)], np.full(truth.shape, 0.3))
    assert np.abs(Stack(scores, coin_flips(random, truth))(scores) - truth).mean() < 0.025


def test_stack_infers_a_label_from_a_correlated_one(random):
    P = random.random((2000, 3))
    Y = coin_flips(random, P)
    Y[:, 2], P[:, 2] = Y[:, 0], 0.5
    scores = Scores([], [P], np.full(P.shape, 0.5))
    assert np.corrcoef(Stack(scores, Y)(scores)[:, 2], P[:, 0])[0, 1] > 0.9


def test_threshold_rises_only_for_clear_evidence_and_at_a_small_cost(random):
    P = random.random((4000, 3))
    Y = coin_flips(random, P)
    assert cautious_threshold(P, P, Y) == 0.5
    misleading = np.where(Y == 1, 0.1, P)
    raised = cautious_threshold(P, misleading, Y)
    assert raised > 0.5
    assert ((raised <= P) != Y).sum() <= 1.02 * ((P >= 0.5) != Y).sum()
    assert cautious_threshold(P[:5], misleading[:5], Y[:5]) == 0.5


def test_levels_are_quantiles_in_filled_columns_and_squashed_in_rare_ones(random):
    filled = random.integers(1, 6, 20) ** 3
    rare = np.r_[1, -3, np.zeros(18)]
    X = np.column_stack([rare, np.full(20, 7), filled])
    levels = Views(X).levels(X)
    ranks = stats.rankdata(filled)
    assert levels[:, 0] == pytest.approx((ranks - ranks.min()) / 20)
    assert levels[:, 1] == pytest.approx(np.r_[1 / 3, -3 / 5, np.zeros(18)])
    assert levels.shape == (20, 2)


def test_tfidf_of_words_equals_scikit_learns(random):
    from sklearn.feature_extraction.text import TfidfTransformer

    X = sparse.csr_array(coin_flips(random, np.tile(np.linspace(0.05, 0.15, 30), (200, 1))))
    views = Views(X)
    assert views.is_sparse
    assert dense(views.weighted(views.levels(X))) == pytest.approx(
        dense(TfidfTransformer().fit_transform(X))
    )


def test_boosting_on_a_sample_of_wide_data_still_finds_each_labels_feature(monkeypatch):
    monkeypatch.setattr("leaml_cli.classifiers.blend.boosting._MOST_CELLS", 0)
    random = np.random.default_rng(0)
    X = sparse.csr_array(1.0 * (random.random((1500, 400)) < 0.1))
    Y = dense(X[:, [7, 300]])
    assert ((Boosting(X, Y, random).held_out > 0.5) == Y).all()
