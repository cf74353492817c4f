"""Each learner against a slow, literal version of its equations, or another library."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from scipy.spatial.distance import cdist, pdist
from scipy.special import expit, log_expit, logit, rel_entr, softmax
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from leaml_cli import learners
from leaml_cli.errors import InputError
from leaml_cli.learners import aa_bp, cpnn, pt_svm, struct_rf
from leaml_cli.learners.penalised import objective
from leaml_cli.numerics.adam import Adam
from leaml_cli.numerics.linear import Linear

rng = np.random.default_rng(0)
N, C = 40, 4
X, NEW = rng.normal(size=(N, 3)), rng.normal(size=(7, 3))
D = softmax(X @ rng.normal(0, 0.6, (3, C)) + rng.normal(0, 0.3, (N, C)), axis=1)
W = rng.normal(0, 0.3, (3, C))
ONES = np.column_stack([X, np.ones(N)])


def slopes(function, at):
    steps = 1e-6 * np.eye(at.size).reshape(-1, *at.shape)
    return np.reshape([(function(at + h) - function(at - h)) / 2e-6 for h in steps], at.shape)


def lrr(W, P):
    R = 0
    for i, u, v in product(range(N), range(C), range(C)):
        t, gap = (np.sign(D[i, u] - D[i, v]) + 1) / 2, 100 * (P[i, u] - P[i, v])
        R -= (D[i, u] - D[i, v]) ** 2 * (t * log_expit(gap) + (1 - t) * log_expit(-gap))
    return 50 * R / (2 * N * C**2) + 2 / 2 * (W**2).sum()


def dpa(W, P):
    spread = ((D.var(axis=1) - P.var(axis=1)) ** 2).sum()
    return -0.5 / C * (stats.rankdata(D, axis=1) * P).sum() + 9 * spread + 2 / 2 * (W**2).sum()


def llc(W, P):
    pairs = [(W[:, j], W[:, k]) for j in range(C) for k in range(j)]
    signed = sum(np.sign(np.corrcoef(a, b)[0, 1]) * np.linalg.norm(a - b) for a, b in pairs)
    return 0.7 * signed + 0.1 * (W**2).sum()


def ldm(W, P):
    def missed(rows):
        for j in range(C):
            others = np.delete(np.arange(C), j)
            away = D[rows][:, others] - D[rows][:, [j]]
            G = away.T @ away
            z = np.linalg.solve(G + 1e-3 * G.trace() * np.eye(C - 1), np.ones(C - 1))
            yield ((P[rows, j] - P[rows][:, others] @ z / z.sum()) ** 2).sum()

    groups = KMeans(2, n_init=1, random_state=0).fit_predict(D)
    local = sum(missed(groups == 0)) + sum(missed(groups == 1))
    return 1e-3 / 2 * (W**2).sum() + 2 * sum(missed(groups >= 0)) + 3 * local


@pytest.mark.parametrize(
    ("learner", "penalty"),
    [
        (learners.SABFGS(), lambda W, P: 0),
        (learners.LDLLRR(ranking=50, ridge=2), lrr),
        (learners.LDLDPA(ranking=0.5, variance=9, ridge=2), dpa),
        (learners.LDLLC(correlation=0.7), llc),
        (learners.LDLLDM(overall=2, local=3, clusters=2), ldm),
    ],
)
def test_the_penalised_objectives_and_their_gradients(learner, penalty):
    def literal(W):
        P = softmax(X @ W, axis=1)
        return rel_entr(D, P).sum() + penalty(W, P)

    value, gradient = objective(X, D, learner._penalties(D))(W.T.ravel())
    assert value == pytest.approx(literal(W), rel=1e-6)
    assert_allclose(gradient.reshape(C, -1).T, slopes(literal, W), atol=1e-4)


def test_iterative_scaling_solves_each_equation_and_tends_to_the_optimum():
    totals = abs(X).sum(axis=1)

    def delta(k, j):
        def gap(d):
            return X[:, k] @ (np.exp(d * np.sign(X[:, k]) * totals) / C - D[:, j])

        return np.clip(optimize.brentq(gap, -9, 9), -1 / totals.max(), 1 / totals.max())

    expected = [[delta(k, j) for j in range(C)] for k in range(3)]
    assert_allclose(learners.SAIIS(steps=1).fit(X, D).weights_, expected, atol=1e-5)
    best = learners.SABFGS().fit(X, D).predict(NEW)
    assert_allclose(learners.SAIIS(steps=300).fit(X, D).predict(NEW), best, atol=1e-4)


def test_scl_gradients():
    centres, codes, mix = D[:2], rng.uniform(0.5, 1, (N, 2)), rng.normal(size=(2, C))

    def literal(theta, mix, codes):
        P = softmax(X @ theta + codes @ mix, axis=1)
        sizes, apart = (theta**2).sum() + (mix**2).sum(), cdist(P, centres, "sqeuclidean")
        return rel_entr(D, P).sum() + 0.2 * sizes + 3 * (codes * apart).sum() + (0.1 / codes).sum()

    arrays = (array.T for array in (D, centres, W, mix, codes))
    found = [g.T for g in learners.LDLSCL(ridge=0.2, local=3)._gradients(Linear(X), *arrays, 0.1)]
    assert_allclose(found[0], slopes(lambda a: literal(a, mix, codes), W), atol=1e-5)
    assert_allclose(found[1], slopes(lambda a: literal(W, a, codes), mix), atol=1e-5)
    assert_allclose(found[2], slopes(lambda a: literal(W, mix, a), codes), atol=1e-5)


def test_backpropagation():
    layers = [W, rng.normal(size=(C, C)), rng.normal(size=C)]

    def literal(first, second, bias):
        return ((softmax(expit(X @ first) @ second + bias, axis=1) - D) ** 2).sum() / 2

    for k, found in enumerate(aa_bp.gradients(X, D, *layers)):
        expected = slopes(lambda a, k=k: literal(*layers[:k], a, *layers[k + 1 :]), layers[k])
        assert_allclose(found, expected, atol=1e-6)


def test_adam_by_hand():
    adam = Adam([x := np.zeros(1)], 0.1)
    adam.step([np.array([2.0])])
    adam.step([np.array([-1.0])])
    assert x == pytest.approx(-0.1 - 0.1 * (0.08 / 0.19) / (0.004996 / 0.001999) ** 0.5)


def test_ldlsf_reaches_the_constrained_minimum():
    R = np.corrcoef(D.T)
    G = np.diag(R.sum(axis=1)) - R

    def literal(flat):
        F = ONES @ flat.reshape(4, C)
        # A row's cheapest split into W₁ + W₂ is all W₁, where λ₂ is that much the larger.
        return ((F - D) ** 2).sum() / 2 + 0.05 * abs(flat).sum() + 0.05 * np.trace(F @ G @ F.T)

    sums = {"type": "eq", "fun": lambda flat: flat.reshape(4, C).sum(axis=1) - [0, 0, 0, 1]}
    best = optimize.minimize(literal, np.full(4 * C, 0.1), constraints=sums, tol=1e-12).x
    model = learners.LDLSF(specific=0.05, common=9, correlation=0.05, rho=1, steps=3000)
    assert_allclose(model.fit(X, D).weights_.ravel(), best, atol=2e-4)


def test_ldsvr_reaches_the_minimum():
    scaled = X / np.ptp(X, axis=0)
    K = np.exp(-cdist(scaled, scaled, "sqeuclidean") / (2 * pdist(scaled).mean() ** 2))
    values, vectors = np.linalg.eigh(K)
    phi = np.column_stack([(vectors * np.sqrt(values.clip(0)))[:, -25:], np.ones(N)])

    def literal(flat):
        w = flat.reshape(-1, C)
        u = np.linalg.norm(logit(D) - phi @ w, axis=1)
        return (w[:-1] ** 2).sum() / 2 + 5 * (np.maximum(u / 4 - 0.1, 0) ** 2).sum()

    P = expit(phi @ optimize.minimize(literal, np.zeros(26 * C)).x.reshape(-1, C))
    found = learners.LDSVR(C=5).fit(X, D).predict(X)
    assert_allclose(found, P / P.sum(axis=1, keepdims=True), atol=1e-3)


def test_pt_bayes():
    reference = GaussianNB(var_smoothing=0.1)
    reference.fit(X.repeat(C, axis=0), np.tile(range(C), N), sample_weight=D.ravel())
    diagonal = learners.PTBayes(covariance="diagonal").fit(X, D)
    assert_allclose(diagonal.predict(NEW), reference.predict_proba(NEW), atol=1e-8)
    added = 0.1 * X.var(axis=0).max() * np.eye(3)
    spreads = [np.cov(X.T, aweights=d, bias=True) + added for d in D.T]
    P = np.transpose(
        [
            d.sum() * stats.multivariate_normal(d @ X / d.sum(), spread).pdf(NEW)
            for d, spread in zip(D.T, spreads, strict=True)
        ]
    )
    full = learners.PTBayes().fit(X, D)
    assert_allclose(full.predict(NEW), P / P.sum(axis=1, keepdims=True), atol=1e-8)


@pytest.mark.parametrize(("steps", "slack"), [(2000, 0.005), (learners.PTSVM.steps, 0.1)])
def test_the_machines_are_libsvms(steps, slack):
    a, b = C * D[:, [0]], C * D[:, [1]]
    reference = SVC(kernel="linear", tol=1e-8)
    reference.fit(np.vstack([X, X]), np.repeat([1, 0], N), np.r_[a, b][:, 0])
    found = ONES @ pt_svm.fit_machines(ONES, a, b, steps)
    assert_allclose(found[:, 0], reference.decision_function(X), atol=slack)


def test_platt_sigmoids_and_coupling():
    a, b, F = 1e4 * D[:, [0]], 1e4 * D[:, [1]], X[:, [0]]
    reference = LogisticRegression(C=1e9, tol=1e-9)
    reference.fit(np.vstack([F, F]), np.repeat([1, 0], N), np.r_[a, b][:, 0])
    expected = [reference.coef_[0], reference.intercept_]
    assert_allclose(pt_svm.fit_sigmoids(F, a, b), expected, atol=1e-3)
    u, v = np.triu_indices(C, 1)
    assert_allclose(pt_svm.couple(D[:, u] / (D[:, u] + D[:, v]), C), D)


def test_structrf_takes_the_split_of_most_information():
    values, sizes = rng.integers(0, 9, (3, 90)), np.array([50, 40])
    classes = values[1] + values[2] + rng.normal(0, 2, 90) > 8
    gains, features, cuts = struct_rf.best_splits(values, classes, sizes, leaf=5)
    for k, rows in enumerate((slice(50), slice(50, 90))):
        stump = DecisionTreeClassifier(criterion="entropy", max_depth=1, min_samples_leaf=5)
        tree = stump.fit(values.T[rows], classes[rows]).tree_
        gain = (tree.n_node_samples * tree.impurity) @ [1, -1, -1] * np.log(2)
        assert (features[k], cuts[k]) == (tree.feature[0], int(tree.threshold[0]))
        assert gains[k] == pytest.approx(gain)


def test_structrf_parts_two_clusters_and_its_leaves_hold_their_means():
    side = X[:, 1] > 0.2
    truth = np.where(side[:, None], [0.7, 0.1, 0.1, 0.1], [0.1, 0.2, 0.3, 0.4]) * 0.9 + 0.1 * D
    expected = np.where(side[:, None], truth[side].mean(axis=0), truth[~side].mean(axis=0))
    model = learners.StructRF(trees=3, share=1, depth=1, features=3).fit(X, truth)
    assert_allclose(model.predict(X), expected, atol=1e-6)


def test_kernel_blend_learns_a_curve_and_stays_at_the_mean_without_one():
    rows = rng.normal(size=(500, 3))
    truth = softmax(np.sin(2 * rows), axis=1)
    blend, mean = learners.KernelBlend(trees=20), truth[:400].mean(axis=0)
    error = abs(blend.fit(rows[:400], truth[:400]).predict(rows[400:]) - truth[400:]).mean()
    assert error < 0.2 * abs(mean - truth[400:]).mean()
    assert abs(blend.fit(rows[:400], truth[399::-1]).predict(rows[400:]) - mean).mean() < 0.02


def test_kernel_blend_gives_absent_labels_zero():
    rows = rng.normal(size=(300, 3))
    side = rows[:, :1] > 0
    rows[:, :1] += 3 * side
    truth = softmax(np.c_[rows[:, 1:], rows[:, 1:]], axis=1) * 2 * np.c_[side, side, ~side, ~side]
    assert (learners.KernelBlend(trees=20).fit(rows, truth).predict(rows)[truth == 0] == 0).all()


def test_large_features_keep_their_precision_beside_an_offset():
    random = np.random.default_rng(0)
    rows, weights = 1e6 + random.normal(size=(3000, 100)), random.normal(size=(C, 100))
    linear, pull = Linear(rows), random.normal(size=(C, 3000))
    assert_allclose(linear.scores(weights), weights @ rows.T, rtol=0, atol=1e-4)
    assert_allclose(linear.gradient(pull), pull @ rows, rtol=0, atol=1e-3)


def cpnn_predictions(weights):
    units = [[expit(weights[:, :-1] @ np.r_[x, j]) for j in range(1, C + 1)] for x in ONES]
    return softmax(units @ weights[:, -1], axis=1)


def test_cpnn_scores_each_row_with_each_labels_number():
    model = learners.CPNN().fit(X, D)
    assert_allclose(model.predict(X), cpnn_predictions(model.weights_), atol=1e-10)
    assert model.score(X, D) > 0.9 > learners.Mean().fit(X, D).score(X, D)


def test_cpnn_gradient():
    weights = np.random.default_rng(0).normal(size=(5, 6))
    expected = slopes(lambda a: rel_entr(D, cpnn_predictions(a)).sum(), weights)
    assert_allclose(cpnn.gradient(ONES, D.T, weights), expected, atol=1e-6)


def ldlf_trees(model, weights):
    def below(node, width, tree):
        if width == 8:
            return model.leaves_[tree, :, node - 8]
        left = expit(ONES @ weights[model.outputs_[node, tree]])[:, None]
        children = [below(node + side * width, 2 * width, tree) for side in (1, 2)]
        return left * children[0] + (1 - left) * children[1]

    return np.array([below(1, 1, tree) for tree in range(2)])


def test_ldlf_sends_each_row_down_every_path():
    model = learners.LDLF(trees=2, depth=4, steps=300, batch=20).fit(X, D)
    assert_allclose(model.predict(X), ldlf_trees(model, model.map_).mean(axis=0), atol=1e-5)
    assert model.score(X, D) > 0.88 > learners.Mean().fit(X, D).score(X, D)


def test_ldlf_gradient():
    model = learners.LDLF(trees=2, depth=4, steps=20).fit(X, D)
    model.map_ = model.map_.astype(float)
    expected = slopes(lambda a: rel_entr(D, ldlf_trees(model, a)).sum() / (2 * N), model.map_)
    assert_allclose(model._gradient(ONES, D.T), expected, atol=1e-7)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_ldlsf_refuses_features_whose_sizes_would_give_nan():
    with pytest.raises(InputError, match="scale: zscore"):
        learners.LDLSF().fit(np.column_stack([X, np.full(N, 1.7e12)]), D)
